//! All that is particular to Linux, macOS and the other Unixes. `windows.rs` has the same items.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, fchown};
use std::path::{Path, PathBuf};

use rustix::fs::{Access, OFlags};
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

/// NFS locks only what is open for writing. A file that cannot be is refused later, if it changes.
pub(crate) fn open_to_lock(path: &Path) -> io::Result<File> {
    options().read(true).write(true).open(path).or_else(|_| options().read(true).open(path))
}

pub(crate) fn try_lock(file: &File, _: &Path) -> io::Result<Option<Lock>> {
    match file.try_lock() {
        Ok(()) => Ok(Some(Lock)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

pub(crate) fn lock_new(file: &File) -> io::Result<()> {
    Ok(file.try_lock()?)
}

pub(crate) fn file_id(file: &File) -> io::Result<u64> {
    Ok(file.metadata()?.ino())
}

pub(crate) fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    let (open, named) = (file.metadata()?, fs::metadata(path)?);
    Ok((open.dev(), open.ino()) == (named.dev(), named.ino()))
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

/// Only root can give a new file another owner, or a group that is neither its own nor the folder's.
pub(crate) fn foresee_owner(file: &Metadata, folder: &Path) -> io::Result<()> {
    let is_ours = |group: &Gid| group.as_raw() == file.gid();
    let keeps_group = is_ours(&getegid())
        || getgroups()?.iter().any(is_ours)
        || fs::metadata(folder)?.gid() == file.gid();
    if geteuid().is_root() || geteuid().as_raw() == file.uid() && keeps_group {
        Ok(())
    } else {
        Err(rustix::io::Errno::PERM.into())
    }
}

/// A replacement is private until it has its model's mode; a new file follows the umask.
pub(crate) fn create_sibling(path: &Path, like: Option<&Path>) -> io::Result<File> {
    if like.is_some() { create_private_file(path) } else { File::create_new(path) }
}

/// The order matters: a change of owner clears setuid and capabilities, and an ACL sets mode bits.
pub(crate) fn carry_metadata(from: (&File, &Path), to: (&File, &Path)) -> io::Result<()> {
    let (old, new) = (from.0.metadata()?, to.0.metadata()?);
    if (old.uid(), old.gid()) != (new.uid(), new.gid()) {
        fchown(to.0, Some(old.uid()), Some(old.gid()))?;
    }
    // Linux keeps ACLs as attributes, and the new file may have inherited one from its folder.
    let (wanted, present) = (attributes(from.0)?, attributes(to.0)?);
    present
        .keys()
        .filter(|name| !wanted.contains_key(*name))
        .try_for_each(|name| to.0.remove_xattr(name))?;
    wanted
        .iter()
        .filter(|&(name, value)| present.get(name) != Some(value))
        .try_for_each(|(name, value)| to.0.set_xattr(name, value))?;
    #[cfg(target_os = "macos")]
    exacl::setfacl(&[to.1], &exacl::getfacl(from.1, None)?, None)?;
    to.0.set_permissions(old.permissions())?;
    // The system drops setgid without a word when the caller is not in the group.
    if to.0.metadata()?.mode() != old.mode() {
        return Err(io::Error::other(format!("mode {:o} was not kept", old.mode() & 0o7777)));
    }
    Ok(())
}

fn attributes(file: &File) -> io::Result<BTreeMap<OsString, Vec<u8>>> {
    let names = match file.list_xattr() {
        Err(error) if error.kind() == ErrorKind::Unsupported => return Ok(BTreeMap::new()),
        listed => listed?,
    };
    // The system sets these itself, from the content or from the program that wrote it.
    let carried = names.filter(|name| {
        !["security.ima", "security.evm", "com.apple.provenance"].iter().any(|own| name == own)
    });
    carried.map(|name| Ok((name.clone(), file.get_xattr(name)?.unwrap_or_default()))).collect()
}

pub(crate) fn sync_folder(path: &Path) -> io::Result<()> {
    match File::open(path)?.sync_all() {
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

/// Raises the soft limit on open files, as far as the hard limit lets, so that `count` more fit.
pub(crate) fn allow_open_files(count: usize) {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = (count as u64 + 128).min(maximum.unwrap_or(u64::MAX));
    if current.is_some_and(|current| current < wanted) {
        // If this fails, so does a later open, with the reason.
        _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum });
    }
}
