//! Saving what another program wrote to a file that a commit has taken from its path.
//!
//! Nobody new can open such a file, so what it holds once its writers are gone is final. What was
//! only appended to it is appended to the file that has the path now. After any other change, or
//! while a writer stays, the whole file is kept beside that one.

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use super::error::DiskError;
use super::evidence::{Receipt, Stamp};
use super::held::WRITER_WAIT;
use super::lock::Backoff;
use super::names::{remove_file, rename_to_free_name};
use super::platform;
use super::seam::{Durable, Step, attempt, sync};
use super::source::Source;
use super::sync::sync_folders_of;
use super::temp::{temp_path, unique_name};

/// What `live` has after `known`, if it is that with more at the end. Any rewrite of an empty file
/// would look so, and does not count.
pub(super) fn appended<'a>(live: &'a [u8], known: &[u8]) -> Option<&'a [u8]> {
    live.strip_prefix(known).filter(|tail| tail.is_empty() || !known.is_empty())
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rescuer {
    /// The commit that took the file from its path.
    Commit,
    /// A later call. The commit may have died between moving lines over and removing the file.
    Recovery,
}

/// Makes the file at `aside`, which held `known` when it was at `path`, safe to remove. Gives
/// the name under which it is kept instead, if it has to be.
pub(super) fn rescue(
    aside: &Path,
    known: &[u8],
    path: &Path,
    rescuer: Rescuer,
) -> Result<Option<PathBuf>, DiskError> {
    let may_be_there = |tail: &[u8]| {
        rescuer == Rescuer::Recovery
            && fs::read(path).is_ok_and(|live| memchr::memmem::find(&live, tail).is_some())
    };
    let live = match Source::open(aside) {
        Ok(source) if !aside.is_symlink() && writers_leave(&source, aside) => Some(source.read()?),
        Err(error) if error.is_missing() && !aside.is_symlink() => return Ok(None),
        Err(error @ DiskError::Io { .. }) => return Err(error),
        _ => None,
    };
    match live.as_ref().and_then(|live| appended(live, known)) {
        Some([]) => Ok(None),
        Some(tail) if !may_be_there(tail) && append(path, tail).is_ok() => {
            remove_file(aside).map(|()| None)
        }
        _ => keep(path, |kept| rename_to_free_name(aside, kept)),
    }
}

/// As [`rescue`], for a file that has no name any more. An `open` that had found it just before
/// the rename may finish only after the file was examined.
pub(super) fn rescue_removed(
    source: &Source,
    known: &[u8],
    path: &Path,
) -> Result<Option<PathBuf>, DiskError> {
    writers_leave(source, path);
    attempt(Step::Read, || (&source.file).rewind())?;
    let live = source.read()?;
    match appended(&live, known) {
        Some(tail) if tail.is_empty() || append(path, tail).is_ok() => Ok(None),
        _ => keep(path, |kept| {
            write_and_sync(&attempt(Step::Create, || platform::create_private_file(kept))?, &live)
        }),
    }
}

/// Keeps the file that a dead commit left under the temporary name of `path`, if another program
/// wrote to it before it was examined. The next commit would remove it.
pub(crate) fn rescue_abandoned(receipt: &Receipt, path: &Path) {
    let Some(aside) = path.parent().map(|folder| temp_path(folder, path)) else { return };
    let found = Stamp::at(&aside).filter(|_| aside.ends_with(&receipt.sibling));
    let is_known =
        |found: Stamp| receipt.old.iter().chain(&receipt.new).any(|it| it.is_unwritten(found));
    if receipt.old.is_some() && found.is_some_and(|found| !is_known(found)) {
        _ = keep(path, |kept| rename_to_free_name(&aside, kept));
    }
}

fn writers_leave(source: &Source, path: &Path) -> bool {
    let mut backoff = Backoff::new(WRITER_WAIT);
    while platform::has_writer(&source.file, path) {
        if backoff.pause_or(DiskError::OpenForWriting).is_err() {
            return false;
        }
    }
    true
}

fn append(path: &Path, tail: &[u8]) -> Result<(), DiskError> {
    if path.is_symlink() {
        return Err(DiskError::Changed);
    }
    let mut options = platform::options();
    let source = Source::open_with(path, || options.append(true).open(path))?;
    write_and_sync(&source.file, tail)?;
    // Another file may have taken the path in the meantime.
    source.metadata_at(path)?.map(drop).ok_or(DiskError::Changed)
}

fn write_and_sync(mut file: &File, bytes: &[u8]) -> Result<(), DiskError> {
    attempt(Step::Write, || file.write_all(bytes))?;
    sync(Step::Sync, Durable::File(file))
}

/// The name starts as the file's does, so that it is listed beside it and ignored along with it.
fn keep(
    path: &Path,
    put: impl FnOnce(&Path) -> Result<(), DiskError>,
) -> Result<Option<PathBuf>, DiskError> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = format!("{}.kept-{}", &name[..name.floor_char_boundary(200)], &unique_name()[..8]);
    let kept = path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(path).join(name);
    put(&kept)?;
    sync_folders_of([kept.as_path()]);
    Ok(Some(kept))
}
