//! All that is particular to Linux, macOS and the other Unixes. `windows.rs` has the same items.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use rustix::fs::{Access, OFlags};
use rustix::io::Errno;
use rustix::process::{Gid, Resource, Rlimit, getegid, geteuid, getgroups, getrlimit, setrlimit};
use xattr::FileExt;

/// The lock is on the open file itself, so there is no lock file to leave behind.
pub(crate) struct Lock;

/// Options under which opening a FIFO does not wait for its writer.
pub(crate) fn options() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.custom_flags((OFlags::NONBLOCK | OFlags::NOCTTY).bits() as i32);
    options
}

/// Whether a file that is open can be renamed over or removed.
pub(crate) const REPLACES_OPEN_FILES: bool = true;

/// NFS locks only what is open for writing.
pub(crate) fn lock_needs_write_access(error: &io::Error) -> bool {
    Errno::from_io_error(error) == Some(Errno::BADF)
}

pub(crate) fn lacks_locks(error: &io::Error) -> bool {
    let unsupported = [Errno::NOSYS, Errno::NOLCK, Errno::NOTSUP, Errno::OPNOTSUPP];
    Errno::from_io_error(error).is_some_and(|errno| unsupported.contains(&errno))
}

pub(crate) fn try_lock(file: &File, _: &Path) -> io::Result<Option<Lock>> {
    match file.try_lock() {
        Ok(()) => Ok(Some(Lock)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Whether any process has the file open for writing. `file` itself must not be.
///
/// Linux grants a read lease only on a file with no writer. Where it grants none at all, as on
/// another user's file, the answer is no.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "neither std nor rustix has leases")]
pub(crate) fn has_writer(file: &File, _: &Path) -> bool {
    use std::os::fd::AsRawFd;
    const F_SETSIG: libc::c_int = 10;
    // NFS, CIFS and SMB2, which also refuse a lease whenever the server has not granted one.
    const REMOTE: [u32; 3] = [0x6969, 0xff53_4d42, 0xfe53_4d42];
    let fcntl = |command, argument: libc::c_int| {
        // SAFETY: the descriptor is open, and these commands take an integer.
        match unsafe { libc::fcntl(file.as_raw_fd(), command, argument) } {
            -1 => Err(io::Error::last_os_error()),
            _ => Ok(()),
        }
    };
    // A writer that comes during the lease raises SIGIO, which would end the process. SIGURG is
    // ignored by default. The end of each lease resets the choice.
    let leased = fcntl(F_SETSIG, libc::SIGURG)
        .and_then(|()| fcntl(libc::F_SETLEASE, libc::F_RDLCK))
        .map(|()| _ = fcntl(libc::F_SETLEASE, libc::F_UNLCK));
    leased.is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
        && file_system_kind(file).is_some_and(|kind| !REMOTE.contains(&kind))
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn has_writer(_: &File, _: &Path) -> bool {
    false
}

#[cfg(target_os = "linux")]
fn file_system_kind(file: &File) -> Option<u32> {
    Some(rustix::fs::fstatfs(file).ok()?.f_type as u32)
}

/// The file system, and the file within it.
pub(crate) fn file_id(_: &File, metadata: &Metadata) -> io::Result<(u64, u64)> {
    Ok((metadata.dev(), metadata.ino()))
}

pub(crate) fn is_same_file(
    open: (&File, &Metadata),
    named: (&Path, &Metadata),
) -> io::Result<bool> {
    Ok((open.1.dev(), open.1.ino()) == (named.1.dev(), named.1.ino()))
}

/// Whether one rename can move a file between two folders.
pub(crate) fn is_same_mount(from: &Path, to: &Path) -> bool {
    #[cfg(target_os = "linux")]
    let mount = |folder: &Path| {
        use rustix::fs::{AtFlags, CWD, StatxFlags, statx};
        statx(CWD, folder, AtFlags::empty(), StatxFlags::MNT_ID).ok().map(|stat| stat.stx_mnt_id)
    };
    #[cfg(not(target_os = "linux"))]
    let mount = |_: &Path| ();
    let place = |folder| (fs::metadata(folder).ok().map(|found| found.dev()), mount(folder));
    from == to || place(from) == place(to)
}

pub(crate) fn mode(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o7777
}

pub(crate) fn owner(metadata: &Metadata) -> Option<(u32, u32)> {
    Some((metadata.uid(), metadata.gid()))
}

pub(crate) fn set_owner(file: &File, (user, group): (u32, u32)) -> io::Result<()> {
    fchown(file, Some(user), Some(group))
}

pub(crate) fn set_mode(file: &File, bits: u32) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(bits))?;
    // The system drops setgid without a word when the caller is not in the group.
    if bits & 0o7000 != 0 && mode(&file.metadata()?) != bits {
        return Err(io::Error::other(format!("mode {bits:o} was not kept")));
    }
    Ok(())
}

/// Makes a call that renames or removes a file. Here another program cannot block that.
pub(crate) fn retry_while_blocked(mut call: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    call()
}

pub(crate) fn rename_to_free_name(from: &Path, to: &Path) -> io::Result<()> {
    let mut name = tempfile::TempPath::try_from_path(from)?;
    name.disable_cleanup(true);
    let Err(tempfile::PathPersistError { error, .. }) = name.persist_noclobber(to) else {
        return Ok(());
    };
    // Some shared folders have neither such a rename nor the hard link that stands in for it. There
    // a file that appears between the look and the rename is lost.
    let unsupported = [Errno::PERM, Errno::NOSYS, Errno::NOTSUP, Errno::OPNOTSUPP];
    match Errno::from_io_error(&error) {
        Some(errno) if !unsupported.contains(&errno) => Err(error),
        _ if fs::symlink_metadata(to).is_ok() => Err(ErrorKind::AlreadyExists.into()),
        _ => fs::rename(from, to),
    }
}

/// False if the file system cannot. A sandbox's filter may say so with `EPERM`, and where that
/// means what it says, the plain rename says it again.
#[cfg(any(target_os = "linux", target_vendor = "apple"))]
pub(crate) fn exchange(one: &Path, other: &Path) -> io::Result<bool> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    let unsupported = [Errno::INVAL, Errno::NOSYS, Errno::NOTSUP, Errno::OPNOTSUPP, Errno::PERM];
    match renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE) {
        Err(errno) if unsupported.contains(&errno) => Ok(false),
        outcome => Ok(outcome.map(|()| true)?),
    }
}

#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
pub(crate) fn exchange(_: &Path, _: &Path) -> io::Result<bool> {
    Ok(false)
}

pub(crate) fn link_count(_: &File, metadata: &Metadata) -> io::Result<u64> {
    Ok(metadata.nlink())
}

/// Before Linux 5.8 this cannot be told, and the rename itself refuses.
#[cfg(target_os = "linux")]
pub(crate) fn is_mount_point(file: &File) -> bool {
    use rustix::fs::{AtFlags, StatxAttributes, StatxFlags, statx};
    statx(file, "", AtFlags::EMPTY_PATH, StatxFlags::empty())
        .is_ok_and(|stat| stat.stx_attributes.contains(StatxAttributes::MOUNT_ROOT))
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn is_mount_point(_: &File) -> bool {
    false
}

/// A rename needs only the folder's permission, so the file's is asked for apart.
pub(crate) fn may_write(path: &Path) -> bool {
    rustix::fs::access(path, Access::WRITE_OK).is_ok()
}

pub(crate) fn foresee_sibling(folder: &Path) -> io::Result<()> {
    Ok(rustix::fs::access(folder, Access::WRITE_OK)?)
}

/// In a sticky folder, only the owner of the file or of the folder can remove or rename a file.
pub(crate) fn foresee_removal(file: &Metadata, folder: &Path) -> io::Result<()> {
    let (folder, user) = (fs::metadata(folder)?, geteuid().as_raw());
    if folder.mode() & 0o1000 == 0 || [0, file.uid(), folder.uid()].contains(&user) {
        Ok(())
    } else {
        Err(Errno::PERM.into())
    }
}

/// Only root can give a new file another owner, or a group that is neither its own nor the folder's.
pub(crate) fn foresee_owner(file: &Metadata, folder: &Path) -> io::Result<()> {
    let is_ours = |group: &Gid| group.as_raw() == file.gid();
    let keeps_group = is_ours(&getegid())
        || getgroups()?.iter().any(is_ours)
        || fs::metadata(folder)?.gid() == file.gid();
    if geteuid().is_root() || geteuid().as_raw() == file.uid() && keeps_group {
        Ok(())
    } else {
        Err(Errno::PERM.into())
    }
}

/// A file that will be given a mode is `private` until then. Any other follows the umask.
pub(crate) fn create_sibling(path: &Path, _like: Option<&Path>, private: bool) -> io::Result<File> {
    if private { create_private_file(path) } else { File::create_new(path) }
}

/// The extended attributes. Linux keeps access lists among them; that of macOS gets the empty name.
pub(crate) fn attributes(file: &File, _path: &Path) -> io::Result<Vec<(Vec<u8>, Vec<u8>)>> {
    let names = match file.list_xattr() {
        Err(error) if error.kind() == ErrorKind::Unsupported => return Ok(Vec::new()),
        listed => listed?,
    };
    // The system sets these itself, from the content or from the program that wrote it.
    let carried = names.filter(|name| {
        !["security.ima", "security.evm", "com.apple.provenance"].iter().any(|own| name == own)
    });
    let found = carried
        .map(|name| Ok((name.as_bytes().to_vec(), file.get_xattr(name)?.unwrap_or_default())));
    #[cfg(target_os = "macos")]
    let found = found.chain(match exacl::getfacl(_path, None)? {
        entries if entries.is_empty() => None,
        entries => Some(exacl::to_string(&entries).map(|text| (Vec::new(), text.into_bytes()))),
    });
    found.collect()
}

/// Sets one of the [`attributes`], or with no value removes it.
pub(crate) fn set_attribute(
    file: &File,
    _path: &Path,
    name: &[u8],
    value: Option<&[u8]>,
) -> io::Result<()> {
    #[cfg(target_os = "macos")]
    if name.is_empty() {
        let entries = exacl::from_str(&String::from_utf8_lossy(value.unwrap_or_default()))?;
        return exacl::setfacl(&[_path], &entries, None);
    }
    let name = OsStr::from_bytes(name);
    value.map_or_else(|| file.remove_xattr(name), |value| file.set_xattr(name, value))
}

pub(crate) fn open_folder(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).custom_flags(OFlags::DIRECTORY.bits() as i32).open(path)
}

pub(crate) fn sync_file(file: &File) -> io::Result<()> {
    let synced = file.sync_all();
    // There std asks for `F_FULLFSYNC`, which SMB and other file systems refuse.
    #[cfg(target_vendor = "apple")]
    if let Some(Errno::NOTSUP | Errno::OPNOTSUPP | Errno::INVAL | Errno::NOTTY) =
        synced.as_ref().err().and_then(Errno::from_io_error)
    {
        return Ok(rustix::fs::fsync(file)?);
    }
    synced
}

/// Writes out all of the file system that `file` is on, and fails unless that is as good as a sync
/// of each thing that was written there since `file` was opened.
///
/// `syncfs` reports failed writes from Linux 5.8 on. FUSE, overlays and network file systems
/// may not pass on the call or its errors, so there it only makes the single syncs quick.
#[cfg(target_os = "linux")]
pub(crate) fn sync_file_system(file: &File) -> io::Result<()> {
    // ext4, XFS, Btrfs and tmpfs.
    const LOCAL: [u32; 4] = [0xef53, 0x5846_5342, 0x9123_683e, 0x0102_1994];
    rustix::fs::syncfs(file)?;
    let system = rustix::system::uname();
    let release = system.release().to_string_lossy();
    let version = release.split(['.', '-']).map_while(|number| number.parse::<u32>().ok());
    let is_local = file_system_kind(file).is_some_and(|kind| LOCAL.contains(&kind));
    if version.ge([5, 8]) && is_local { Ok(()) } else { Err(ErrorKind::Unsupported.into()) }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn sync_file_system(_: &File) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

pub(crate) fn sync_folder(path: &Path) -> io::Result<()> {
    match sync_file(&File::open(path)?) {
        // Some file systems have no such call, and nothing more can be done on them.
        Err(error) if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => {
            Ok(())
        }
        outcome => outcome,
    }
}

pub(crate) fn create_private_file(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).write(true).create_new(true).mode(0o600).open(path)
}

pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Whether `path` is a folder, not a link to one, that only this user can enter.
pub(crate) fn is_private_folder(path: &Path) -> io::Result<bool> {
    let metadata = fs::symlink_metadata(path)?;
    Ok(metadata.is_dir() && metadata.uid() == geteuid().as_raw() && metadata.mode() & 0o077 == 0)
}

pub(crate) fn temporary_state_folder() -> PathBuf {
    std::env::temp_dir().join(format!("hledit-{}", geteuid().as_raw()))
}

/// Raises the soft limit on open files towards `count`, as far as the hard limit lets, and gives it.
pub(crate) fn allow_open_files(count: usize) -> usize {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let (current, wanted) = (current.unwrap_or(u64::MAX), maximum.unwrap_or(u64::MAX));
    let wanted = wanted.min(count as u64);
    let raise = || setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum }).is_ok();
    usize::try_from(if current < wanted && raise() { wanted } else { current }).unwrap_or(count)
}

pub(crate) fn is_lock_file(_: &Path) -> bool {
    false
}
