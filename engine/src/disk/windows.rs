//! All that is particular to Windows. `unix.rs` has the same items.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use hledit_core::Revision;
use winapi_util::file::information;
use windows_sys::Win32::Foundation::ERROR_SHARING_VIOLATION;
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GROUP_SECURITY_INFORMATION, GetFileSecurityW,
    OWNER_SECURITY_INFORMATION, SetFileSecurityW,
};
use windows_sys::Win32::Storage::FileSystem::FILE_FLAG_DELETE_ON_CLOSE;

/// A lock on the file itself would shut readers out here. This is an unshared sibling, which the
/// system removes when its handle closes, also after a kill.
pub(crate) struct Lock {
    _sibling: File,
}

pub(crate) fn options() -> OpenOptions {
    OpenOptions::new()
}

pub(crate) fn open_to_lock(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub(crate) fn try_lock(_: &File, path: &Path) -> io::Result<Option<Lock>> {
    let name = Revision::of(path.file_name().unwrap_or_default().as_encoded_bytes()).tag();
    let sibling = path.with_file_name(format!(".hledit-{name}.lock"));
    match options()
        .write(true)
        .create(true)
        .share_mode(0)
        .custom_flags(FILE_FLAG_DELETE_ON_CLOSE)
        .open(sibling)
    {
        Ok(file) => Ok(Some(Lock { _sibling: file })),
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION as i32) => Ok(None),
        // Also what a sibling gives while its removal is pending.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(None),
        Err(error) => Err(error),
    }
}

/// The lock goes by name, so a rename does not end it.
pub(crate) fn lock_new(_: &File) -> io::Result<()> {
    Ok(())
}

pub(crate) fn file_id(file: &File) -> io::Result<u64> {
    Ok(information(file)?.file_index())
}

pub(crate) fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    Ok(file_id(file)? == file_id(&File::open(path)?)?)
}

pub(crate) fn link_count(file: &File, _: &Metadata) -> io::Result<u64> {
    Ok(information(file)?.number_of_links())
}

pub(crate) fn is_mount_point(_: &File) -> bool {
    false
}

pub(crate) fn may_write(path: &Path) -> bool {
    options().write(true).open(path).is_ok()
}

/// Access lists are not evaluated ahead of the write.
pub(crate) fn foresee_sibling(_: &Path) -> io::Result<()> {
    Ok(())
}

pub(crate) fn foresee_owner(_: &Metadata, _: &Path) -> io::Result<()> {
    Ok(())
}

/// A replacement starts as a copy, which brings the attributes and alternate streams along.
pub(crate) fn create_sibling(path: &Path, like: Option<&Path>) -> io::Result<File> {
    let Some(like) = like else { return File::create_new(path) };
    let emptied = fs::copy(like, path)
        .and_then(|_| options().read(true).write(true).open(path))
        .and_then(|file| file.set_len(0).map(|()| file));
    emptied.inspect_err(|_| _ = fs::remove_file(path))
}

/// Copies the owner, the group and the access list.
#[expect(unsafe_code, reason = "std has no call for security descriptors")]
pub(crate) fn carry_metadata(from: (&File, &Path), to: (&File, &Path)) -> io::Result<()> {
    const PARTS: u32 =
        OWNER_SECURITY_INFORMATION | GROUP_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;
    let wide = |path: &Path| path.as_os_str().encode_wide().chain([0]).collect::<Vec<u16>>();
    let (from, to) = (wide(from.1), wide(to.1));
    // An access list is under 64 KiB; `u32` gives the descriptor its alignment.
    let mut descriptor = vec![0_u32; 17 << 10];
    let (len, mut needed) = (size_of_val(descriptor.as_slice()) as u32, 0);
    let descriptor = descriptor.as_mut_ptr().cast();
    // SAFETY: both names end in NUL, and the buffer has `len` bytes, which the first call fills.
    let copied = unsafe {
        GetFileSecurityW(from.as_ptr(), PARTS, descriptor, len, &mut needed) != 0
            && SetFileSecurityW(to.as_ptr(), PARTS, descriptor) != 0
    };
    if copied { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// NTFS journals a rename itself, and has no call to sync a folder.
pub(crate) fn sync_folder(_: &Path) -> io::Result<()> {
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
pub(crate) fn allow_open_files(_: usize) {}
