//! New content in a temporary file, beside the path that it is meant for.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use hledit_core::Revision;

use super::change::Mode;
use super::error::{DiskError, LOCK_WAIT};
use super::held::{Held, changed_if_gone};
use super::lock::{Backoff, Lock, try_lock};
use super::names::{remove_file, rename_to_free_name};
use super::platform;
use super::properties::{IfDenied, Properties};
use super::seam::{Step, attempt};
use super::source::Source;

/// Not yet synced. It is locked from the start, so that the rename passes the lock on with no gap.
pub(super) struct TempFile {
    // Declared first, so that the name is removed while the lock is still held.
    name: TempName,
    pub held: Held,
}

/// Removes its file when dropped, unless that was handed on.
struct TempName {
    path: PathBuf,
    owned: bool,
}

impl Drop for TempName {
    fn drop(&mut self) {
        if self.owned {
            _ = remove_file(&self.path);
        }
    }
}

/// The name in `folder` that every try at writing `target` uses, so that each finds what a killed
/// one left.
pub(super) fn temp_path(folder: &Path, target: &Path) -> PathBuf {
    let within = target.strip_prefix(folder).unwrap_or(target);
    let hash = Revision::of(within.as_os_str().as_encoded_bytes()).hex();
    folder.join(format!(".hledit-{}.tmp", &hash[..16]))
}

/// Hex digits that no other call, in any process, is likely to be given.
pub(crate) fn unique_name() -> String {
    format!("{:016x}", RandomState::new().hash_one(std::process::id()))
}

impl TempFile {
    /// Writes `pieces` at `path`, with `properties` and then `mode`. It stands in for the file `like`.
    pub fn write(
        path: PathBuf,
        pieces: &[&[u8]],
        like: Option<&Path>,
        properties: Option<(Properties, IfDenied)>,
        mode: Option<Mode>,
    ) -> Result<Self, DiskError> {
        let private = properties.is_some() || matches!(mode, Some(Mode::Exact(_)));
        let mut temp = Self::claim(path, like, private)?;
        let file = &temp.held.source()?.file;
        write_pieces(Step::Write, file, pieces)?;
        if let Some((mut properties, if_denied)) = properties {
            properties.mode = mode.map_or(properties.mode, |mode| mode.applied_to(properties.mode));
            attempt(Step::CarryMetadata, || properties.give_to(file, temp.held.path(), if_denied))?;
        } else if let Some(mode) = mode {
            let bits = mode.applied_to(temp.held.mode());
            attempt(Step::CarryMetadata, || platform::set_mode(file, bits))?;
        }
        temp.held.refresh()?;
        Ok(temp)
    }

    /// Makes an empty file. A name belongs to whoever holds the lock of the file that has it.
    fn claim(mut path: PathBuf, like: Option<&Path>, private: bool) -> Result<Self, DiskError> {
        let mut backoff = Backoff::new(LOCK_WAIT);
        loop {
            match attempt(Step::Create, || platform::create_sibling(&path, like, private)) {
                Ok(file) => {
                    let mut name = TempName { path: path.clone(), owned: true };
                    let source = Source::checked(file)?;
                    if let Some(lock) = try_lock(&source.file, &path)?
                        && source.metadata_at(&path)?.is_some()
                    {
                        return Ok(Self { name, held: Held::created(&path, source, lock)? });
                    }
                    // Another call took it for abandoned before it was locked.
                    name.owned = false;
                }
                Err(error) if error.is(ErrorKind::AlreadyExists) => clear_or_avoid(&mut path),
                Err(error) => return Err(error),
            }
            backoff.pause_or(DiskError::Busy)?;
        }
    }

    /// Locks a parked file again. Without its lock, another call may have taken it for abandoned.
    pub fn wake(&mut self) -> Result<(), DiskError> {
        if !self.held.is_open() {
            self.held.wake()?;
            self.held.looks_unchanged()?.ok_or(DiskError::Changed)?;
        }
        Ok(())
    }

    /// Leaves the file on disk whatever follows, for a journal that names it to remove.
    pub fn leave_to_journal(&mut self) {
        self.name.owned = false;
    }

    /// Renames the file to `path`, which is either held as `old` or must be free.
    pub fn place(self, path: &Path, old: Option<&mut Held>) -> Result<Held, DiskError> {
        match old {
            Some(old) => {
                old.make_way();
                let rename = || fs::rename(&self.name.path, path);
                attempt(Step::Rename, || platform::retry_while_blocked(rename))?;
            }
            None => rename_to_free_name(&self.name.path, path)?,
        }
        Ok(self.placed_at(path))
    }

    /// Hands on the file, which has been given `path`. Its temporary name is no longer its own.
    pub fn placed_at(mut self, path: &Path) -> Held {
        self.name.owned = false;
        self.held.moved_to(path);
        self.held
    }
}

/// Frees a temporary name that is taken, or else changes it.
fn clear_or_avoid(path: &mut PathBuf) {
    if !remove_if_abandoned(path).unwrap_or_else(|error| error.is_missing()) {
        path.set_file_name(format!(".hledit-{}.tmp", unique_name()));
    }
}

/// Takes a file from its path, to the temporary name `aside` if that can be had.
pub(super) fn set_aside(file: &mut Held, mut aside: PathBuf) -> Result<(), DiskError> {
    let mut backoff = Backoff::new(LOCK_WAIT);
    file.make_way();
    loop {
        match rename_to_free_name(file.path(), &aside) {
            Ok(()) => break,
            Err(DiskError::Exists) => clear_or_avoid(&mut aside),
            Err(error) => return Err(changed_if_gone(error)),
        }
        backoff.pause_or(DiskError::Busy)?;
    }
    file.moved_to(&aside);
    Ok(())
}

/// Removes the temporary file at `path` if its writer has died. False if that cannot be told.
pub(super) fn remove_if_abandoned(path: &Path) -> Result<bool, DiskError> {
    let open = |write| platform::options().read(true).write(write).open(path);
    let source = Source::open_with(path, || open(true).or_else(|_| open(false)))?;
    match try_lock(&source.file, path)? {
        Some(Lock::Unsupported) => Ok(false),
        Some(_lock) if source.metadata_at(path)?.is_some() => remove_file(path).map(|()| true),
        _ => Ok(true),
    }
}

pub(super) fn write_pieces(step: Step, file: &File, pieces: &[&[u8]]) -> Result<(), DiskError> {
    let mut writer = BufWriter::new(file);
    pieces.iter().try_for_each(|piece| attempt(step, || writer.write_all(piece)))?;
    attempt(step, || writer.flush())
}
