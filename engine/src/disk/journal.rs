//! The journal of a commit, from which a later call can finish or undo it after a crash.
//!
//! It is on disk before any file is staged, and goes after the last rename is synced. Its writer
//! holds its lock throughout, so whoever gets that lock and still finds it knows that the writer
//! died. docs/store.md gives the format, which later releases must go on reading.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::change::{FileChange, Mode};
use super::error::{DiskError, LOCK_WAIT};
use super::lock::{Backoff, Lock, lock_file};
use super::platform;
use super::schedule::{Operation, Schedule};
use super::seam::{Durable, Step, attempt, sync};
use super::sync::{create_lasting_folder, sync_folders_of};
use super::temp::{remove_file, remove_folder, remove_if_abandoned, unique_name};
use crate::files::digest;

pub(super) const EXTENSION: &str = "journal";

const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// A journal's first line is a list of these, in the order in which they are installed. The old
/// and new bytes of each follow.
#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub path: PathBuf,
    /// Where the new file is before it is installed, or the deleted one afterwards.
    pub staged: PathBuf,
    pub old: Option<Blob>,
    pub new: Option<Blob>,
    /// The entry whose old file the new one continues.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub method: Option<Method>,
    /// The folders that are made for it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<PathBuf>,
}

/// How a change that has no staged file is made.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Method {
    Rename,
    InPlace,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Blob {
    sha256: String,
    len: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
}

impl Blob {
    fn of(pieces: &[&[u8]], mode: Option<Mode>) -> Self {
        let len = pieces.iter().map(|piece| piece.len() as u64).sum();
        Self { sha256: digest::of_pieces(pieces).hex(), len, mode }
    }

    fn read(&self, journal: &mut impl Read) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        journal.take(self.len).read_to_end(&mut bytes)?;
        if digest::of(&bytes).hex() == self.sha256 {
            Ok(bytes)
        } else {
            Err(ErrorKind::InvalidData.into())
        }
    }
}

/// An entry's old and new bytes; `None` where there is no file.
pub(super) type Contents = [Option<Vec<u8>>; 2];

pub(super) struct Journal {
    pub path: PathBuf,
    pub entries: Vec<Entry>,
    lock: Option<(File, Lock)>,
}

impl Journal {
    /// Writes and syncs the journal of a commit in `folder`, and locks it.
    pub fn begin(
        folder: &Path,
        changes: &[FileChange],
        schedule: &Schedule,
    ) -> Result<Self, DiskError> {
        let path = folder.join(unique_name()).with_extension(EXTENSION);
        let mut journal = Self { path, entries: Vec::new(), lock: None };
        let order = journal.list(changes, schedule);
        create_lasting_folder(Step::Journal, folder)?;
        let file = attempt(Step::Journal, || platform::create_private_file(&journal.path))?;
        // It is written in place: one that was cut short fails its hashes, and had nothing staged.
        let write = || {
            let mut writer = BufWriter::with_capacity(64 << 10, &file);
            serde_json::to_writer(&mut writer, &journal.entries)?;
            writer.write_all(b"\n")?;
            for FileChange { old, new, .. } in order.iter().map(|&index| &changes[index]) {
                old.iter().try_for_each(|old| writer.write_all(old.bytes))?;
                new.iter().flat_map(|new| &new.pieces).try_for_each(|new| writer.write_all(new))?;
            }
            writer.flush()
        };
        let lock = lock_file(&file, &journal.path).and_then(|lock| {
            attempt(Step::Journal, write)?;
            sync(Step::Journal, Durable::File(&file))?;
            sync(Step::Journal, Durable::Folder(folder))?;
            Ok(lock)
        });
        journal.lock = Some((file, lock.inspect_err(|_| _ = remove_file(&journal.path))?));
        Ok(journal)
    }

    /// Fills in the entries, and gives the index of each one's change.
    fn list(&mut self, changes: &[FileChange], schedule: &Schedule) -> Vec<usize> {
        let mut order = Vec::new();
        let mut folders: HashMap<usize, Vec<PathBuf>> = HashMap::new();
        for operation in schedule.folders.iter().chain(&schedule.operations) {
            match *operation {
                Operation::Place(index) | Operation::Remove(index) => order.push((index, None)),
                Operation::Overwrite(index) => order.push((index, Some(Method::InPlace))),
                Operation::Move { from, to } => {
                    order.extend([from, to].map(|index| (index, Some(Method::Rename))));
                }
                Operation::MakeFolder(index, ref folder) => {
                    folders.entry(index).or_default().push(folder.clone());
                }
                Operation::RemoveFolder(..) => {}
            }
        }
        let position: HashMap<_, _> = order.iter().map(|&(index, _)| index).zip(0..).collect();
        let entry = |&(index, method): &(usize, Option<Method>)| {
            let FileChange { path, old, new } = &changes[index];
            let source = schedule.models[index].filter(|&model| model != index);
            Entry {
                path: path.to_path_buf(),
                staged: self.staged_path(&schedule.temp_folders[index], index),
                old: old
                    .as_ref()
                    .map(|old| Blob::of(&[old.bytes], Some(Mode::Exact(old.held.mode())))),
                new: new
                    .as_ref()
                    .map(|new| Blob::of(&new.pieces, schedule.new_mode(changes, index))),
                moved_from: source.and_then(|source| position.get(&source).copied()),
                method,
                folders: folders.remove(&index).unwrap_or_default(),
            }
        };
        self.entries = order.iter().map(entry).collect();
        order.into_iter().map(|(index, _)| index).collect()
    }

    pub fn staged_path(&self, folder: &Path, index: usize) -> PathBuf {
        let id = self.path.file_stem().unwrap_or_default().display();
        folder.join(format!(".hledit-{id}-{index}.tmp"))
    }

    /// Reads the entries of the journal at `path`, and gives the rest of it.
    fn open(path: PathBuf) -> io::Result<(Self, impl Read)> {
        let (mut file, mut list) = (BufReader::new(File::open(&path)?), String::new());
        file.read_line(&mut list)?;
        Ok((Self { path, entries: serde_json::from_str(&list)?, lock: None }, file))
    }

    /// The journal at `path`, if its entries can be read. One whose writer died before it had
    /// listed them has staged nothing, and is removed once it is too old to be under way.
    pub fn open_or_discard(path: PathBuf) -> Option<Self> {
        let error = match Self::open(path.clone()) {
            Ok((journal, _)) => return Some(journal),
            Err(error) => error,
        };
        if matches!(error.kind(), ErrorKind::InvalidData | ErrorKind::UnexpectedEof)
            && age(&path) > ABANDONED_AFTER
        {
            _ = remove_if_abandoned(&path);
        }
        None
    }

    /// Waits until the journal's writer is done or dead, and locks it.
    pub fn take_over(&mut self) -> Result<(), DiskError> {
        // While a waiter has it open, Windows cannot remove it.
        #[cfg(windows)]
        drop(super::lock::lock_name(&self.path)?);
        let open = || File::options().read(true).write(true).open(&self.path);
        let file = attempt(Step::Journal, open)?;
        let lock = lock_file(&file, &self.path)?;
        if matches!(lock, Lock::Unsupported) {
            // With no lock to tell, the writer has as long as a lock would be waited for.
            let mut backoff = Backoff::new(LOCK_WAIT.saturating_sub(age(&self.path)));
            while self.path.exists() && backoff.pause_or(DiskError::Busy).is_ok() {}
        }
        self.lock = Some((file, lock));
        Ok(())
    }

    /// The bytes of each entry. A damaged journal is `InvalidData`.
    pub fn contents(&self) -> Result<Vec<Contents>, DiskError> {
        attempt(Step::Journal, || {
            let (_, mut rest) = Self::open(self.path.clone())?;
            let mut read =
                |blob: &Option<Blob>| blob.as_ref().map(|blob| blob.read(&mut rest)).transpose();
            self.entries.iter().map(|entry| Ok([read(&entry.old)?, read(&entry.new)?])).collect()
        })
    }

    /// Ends a commit that installed every file, which leaves only the deleted ones to remove.
    pub fn end_made(self) {
        self.end(|entry| entry.new.is_none() && entry.method.is_none(), false);
    }

    pub fn end_undone(self) {
        self.end(|_| true, true);
    }

    /// Ends a commit that `settle` has finished.
    pub fn end_finished(self) {
        self.end(|_| true, false);
    }

    /// Removes the staged files, last first (see `settle::must_finish`), and then the journal.
    fn end(self, may_be_staged: impl Fn(&Entry) -> bool, remove_folders: bool) {
        let mut removed = Vec::new();
        for Entry { staged, .. } in self.entries.iter().rev().filter(|entry| may_be_staged(entry)) {
            match remove_file(staged) {
                // The journal stays, so that a later call tries again.
                Err(_) if staged.exists() => return,
                _ => removed.push(staged.as_path()),
            }
        }
        if remove_folders {
            removed.extend(self.remove_made_folders());
        }
        sync_folders_of(removed);
        // A journal that came back after a power cut would misjudge the files' later edits.
        if remove_file(&self.path).is_ok() {
            sync_folders_of([self.path.as_path()]);
        }
    }

    /// Removes those of the commit's folders that are empty, and gives them.
    pub fn remove_made_folders(&self) -> Vec<&Path> {
        let mut folders: Vec<&Path> =
            self.entries.iter().flat_map(|entry| &entry.folders).map(PathBuf::as_path).collect();
        folders.sort_unstable_by(|a, b| b.cmp(a));
        folders.retain(|folder| remove_folder(folder).is_ok());
        folders
    }
}

/// How long ago the file was written; zero if that cannot be told.
fn age(path: &Path) -> Duration {
    let written = fs::metadata(path).and_then(|metadata| metadata.modified());
    written.ok().and_then(|written| written.elapsed().ok()).unwrap_or_default()
}
