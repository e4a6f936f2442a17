//! All that is particular to Windows. `unix.rs` has the same items.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use hledit_core::Revision;
use winapi_util::file::information;
use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_INVALID_FUNCTION, ERROR_NOT_SUPPORTED, ERROR_SHARING_VIOLATION,
};
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GROUP_SECURITY_INFORMATION, GetFileSecurityW,
    GetSecurityDescriptorLength, OWNER_SECURITY_INFORMATION, SetFileSecurityW,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_DELETE_ON_CLOSE, FILE_SHARE_DELETE, FILE_SHARE_READ,
    MoveFileExW,
};

/// How long a virus scanner, an indexer or a reader may keep a file from being renamed or removed.
const BLOCKED_WAIT: Duration = Duration::from_secs(2);

/// How long the lock's file may be in the middle of its removal.
const REMOVAL_WAIT: Duration = Duration::from_millis(200);

/// NTFS can replace an open file if every handle agrees; FAT, SMB shares and Wine never can.
pub(crate) const REPLACES_OPEN_FILES: bool = false;

/// A lock on the file itself would shut readers out here. This is an unshared sibling, which the
/// system removes when its handle closes, also after a kill.
pub(crate) struct Lock {
    _sibling: File,
}

pub(crate) fn options() -> OpenOptions {
    OpenOptions::new()
}

fn is_error(error: &io::Error, codes: &[u32]) -> bool {
    error.raw_os_error().is_some_and(|code| codes.contains(&(code as u32)))
}

/// Repeats `call` for up to `total` while it fails with one of `codes`.
fn retry<T>(
    codes: &[u32],
    total: Duration,
    mut call: impl FnMut() -> io::Result<T>,
) -> io::Result<T> {
    let start = Instant::now();
    loop {
        match call() {
            Err(error) if is_error(&error, codes) && start.elapsed() < total => {
                thread::sleep((start.elapsed() / 8).max(Duration::from_millis(1)));
            }
            outcome => return outcome,
        }
    }
}

/// Makes a call that renames or removes a file, again if another program has the file open.
pub(crate) fn retry_while_blocked(call: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    retry(&[ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION], BLOCKED_WAIT, call)
}

pub(crate) fn lock_needs_write_access(_: &io::Error) -> bool {
    false
}

/// In a folder that cannot be written there is no place for a lock.
pub(crate) fn lacks_locks(error: &io::Error) -> bool {
    is_error(error, &[ERROR_ACCESS_DENIED])
}

pub(crate) fn try_lock(_: &File, path: &Path) -> io::Result<Option<Lock>> {
    try_lock_name(path)
}

/// The lock goes by name, so a rename does not end it.
pub(crate) fn try_lock_name(path: &Path) -> io::Result<Option<Lock>> {
    let name = Revision::of(path.file_name().unwrap_or_default().as_encoded_bytes()).tag();
    let sibling = path.with_file_name(format!(".hledit-{name}.lock"));
    let mut options = options();
    options.write(true).create(true).share_mode(0).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    match retry(&[ERROR_ACCESS_DENIED], REMOVAL_WAIT, || options.open(&sibling)) {
        Ok(file) => Ok(Some(Lock { _sibling: file })),
        Err(error) if is_error(&error, &[ERROR_SHARING_VIOLATION]) => Ok(None),
        Err(error) => Err(error),
    }
}

pub(crate) fn is_lock_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.starts_with(b".hledit-") && name.ends_with(b".lock")
}

/// Whether any process has the file open for writing: then it cannot be opened without sharing that.
pub(crate) fn has_writer(_: &File, path: &Path) -> bool {
    let opened = options().read(true).share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE).open(path);
    opened.is_err_and(|error| is_error(&error, &[ERROR_SHARING_VIOLATION]))
}

/// The volume, and the file within it.
pub(crate) fn file_id(file: &File, _: &Metadata) -> io::Result<(u64, u64)> {
    let information = information(file)?;
    Ok((information.volume_serial_number(), information.file_index()))
}

pub(crate) fn is_same_file(
    open: (&File, &Metadata),
    named: (&Path, &Metadata),
) -> io::Result<bool> {
    // Both are in one folder, so on one volume. Wine forgets that of a file that was renamed while open.
    let index = |file: &File| information(file).map(|it| it.file_index());
    Ok(named.1.is_file() && index(open.0)? == index(&File::open(named.0)?)?)
}

pub(crate) fn open_folder(path: &Path) -> io::Result<File> {
    options().read(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)
}

pub(crate) fn is_same_mount(from: &Path, to: &Path) -> bool {
    let volume = |path| {
        let folder = open_folder(path).ok()?;
        Some(information(&folder).ok()?.volume_serial_number())
    };
    from == to || volume(from) == volume(to)
}

pub(crate) fn mode(metadata: &Metadata) -> u32 {
    if metadata.permissions().readonly() { 0o444 } else { 0o644 }
}

/// Here the owner is among the [`attributes`].
pub(crate) fn owner(_: &Metadata) -> Option<(u32, u32)> {
    None
}

pub(crate) fn set_owner(_: &File, _: (u32, u32)) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

pub(crate) fn set_mode(file: &File, bits: u32) -> io::Result<()> {
    let (mut permissions, read_only) = (file.metadata()?.permissions(), bits & 0o222 == 0);
    if permissions.readonly() == read_only {
        return Ok(());
    }
    permissions.set_readonly(read_only);
    file.set_permissions(permissions)
}

fn wide(path: &Path) -> Vec<u16> {
    path.as_os_str().encode_wide().chain([0]).collect()
}

#[expect(unsafe_code, reason = "std's rename overwrites")]
pub(crate) fn rename_to_free_name(from: &Path, to: &Path) -> io::Result<()> {
    let (from, to) = (wide(from), wide(to));
    // SAFETY: both names end in NUL.
    let moved = unsafe { MoveFileExW(from.as_ptr(), to.as_ptr(), 0) != 0 };
    if moved { Ok(()) } else { Err(io::Error::last_os_error()) }
}

pub(crate) fn exchange(_: &Path, _: &Path) -> io::Result<bool> {
    Ok(false)
}

pub(crate) fn link_count(file: &File, _: &Metadata) -> io::Result<u64> {
    Ok(information(file)?.number_of_links())
}

pub(crate) fn is_mount_point(_: &File) -> bool {
    false
}

/// A program that shares the file with no writer is waited for later, at the rename.
pub(crate) fn may_write(path: &Path) -> bool {
    !options()
        .write(true)
        .open(path)
        .is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
}

/// Access lists are not evaluated ahead of the write.
pub(crate) fn foresee_sibling(_: &Path) -> io::Result<()> {
    Ok(())
}

pub(crate) fn foresee_owner(_: &Metadata, _: &Path) -> io::Result<()> {
    Ok(())
}

pub(crate) fn foresee_removal(_: &Metadata, _: &Path) -> io::Result<()> {
    Ok(())
}

/// A replacement starts as a copy, which brings the attributes and alternate streams along.
pub(crate) fn create_sibling(path: &Path, like: Option<&Path>, _private: bool) -> io::Result<File> {
    let file = File::create_new(path)?;
    let Some(like) = like else { return Ok(file) };
    drop(file);
    let open = || options().read(true).write(true).open(path);
    let emptied = retry_while_blocked(|| fs::copy(like, path).map(drop))
        .and_then(|()| retry(&[ERROR_SHARING_VIOLATION], BLOCKED_WAIT, open))
        .and_then(|file| file.set_len(0).map(|()| file));
    emptied.inspect_err(|_| _ = fs::remove_file(path))
}

const WHOLE_DESCRIPTOR: u32 =
    OWNER_SECURITY_INFORMATION | GROUP_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;

/// The file's owner, group and access list, as one attribute with the empty name.
#[expect(unsafe_code, reason = "std has no call for security descriptors")]
pub(crate) fn attributes(_: &File, path: &Path) -> io::Result<Vec<(Vec<u8>, Vec<u8>)>> {
    // An access list is under 64 KiB. `u32` gives the descriptor its alignment.
    let (name, mut buffer, mut needed) = (wide(path), vec![0_u32; 17 << 10], 0);
    let (len, start) = (size_of_val(buffer.as_slice()) as u32, buffer.as_mut_ptr().cast());
    // SAFETY: the name ends in NUL, and the buffer has `len` bytes.
    if unsafe { GetFileSecurityW(name.as_ptr(), WHOLE_DESCRIPTOR, start, len, &mut needed) } == 0 {
        let error = io::Error::last_os_error();
        // FAT has no access lists.
        let has_none = is_error(&error, &[ERROR_NOT_SUPPORTED, ERROR_INVALID_FUNCTION]);
        return if has_none { Ok(Vec::new()) } else { Err(error) };
    }
    // SAFETY: the system has filled the buffer with a descriptor.
    let used = unsafe { GetSecurityDescriptorLength(start) } as usize;
    Ok(vec![(Vec::new(), buffer.iter().flat_map(|word| word.to_ne_bytes()).take(used).collect())])
}

/// Sets the access list, and the owner and the group if the user has the right to set them.
#[expect(unsafe_code, reason = "std has no call for security descriptors")]
pub(crate) fn set_attribute(
    _: &File,
    path: &Path,
    name: &[u8],
    value: Option<&[u8]>,
) -> io::Result<()> {
    let Some(value) = value.filter(|_| name.is_empty()) else { return Ok(()) };
    let (words, _) = value.as_chunks();
    let (name, mut words) =
        (wide(path), Vec::from_iter(words.iter().copied().map(u32::from_ne_bytes)));
    // SAFETY: the name ends in NUL, and the words are a descriptor that `attributes` gave.
    let set =
        |parts| unsafe { SetFileSecurityW(name.as_ptr(), parts, words.as_mut_ptr().cast()) != 0 };
    let is_set = [WHOLE_DESCRIPTOR, DACL_SECURITY_INFORMATION].into_iter().any(set);
    if is_set { Ok(()) } else { Err(io::Error::last_os_error()) }
}

pub(crate) fn sync_file(file: &File) -> io::Result<()> {
    file.sync_all()
}

pub(crate) fn sync_file_system(_: &File) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

/// Windows promises no way to sync a folder. NTFS takes this one, and a refusal tells nothing.
pub(crate) fn sync_folder(path: &Path) -> io::Result<()> {
    _ = options()
        .write(true)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
        .open(path)
        .and_then(|folder| folder.sync_all());
    Ok(())
}

pub(crate) fn create_private_file(path: &Path) -> io::Result<File> {
    File::create_new(path)
}

pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// A folder inherits its access list, which under the user's profile is private.
pub(crate) fn is_private_folder(path: &Path) -> io::Result<bool> {
    Ok(fs::symlink_metadata(path)?.is_dir())
}

pub(crate) fn temporary_state_folder() -> PathBuf {
    std::env::temp_dir().join("hledit")
}

/// Handles have no limit that matters.
pub(crate) fn allow_open_files(count: usize) -> usize {
    count
}
