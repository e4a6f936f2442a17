//! The commit routine, which creates, changes, deletes and renames one file or many.
//!
//! Staging writes and syncs each new file under a temporary name. Installing exchanges each with
//! its old file, examines that one where nobody new can open it, and syncs the folders. If one
//! operation fails, the earlier ones are undone.

mod finish;
mod perform;
mod take_back;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::mem;
use std::path::{Path, PathBuf};

pub(crate) use self::finish::Installed;
use super::change::{CommitError, CommitOptions, FileChange, Restore};
use super::error::DiskError;
use super::evidence::{Receipt, Stamp};
use super::folders::FolderMove;
use super::held::{Held, room_for};
use super::journal::{Journal, Mark};
use super::properties::{IfDenied, Properties};
use super::schedule::{Operation, Schedule, held};
use super::signals::{self, Deferral};
use super::sync::{sync_files, sync_folders_of};
use super::temp::{TempFile, temp_path};

const SCHEDULED: &str = "an operation is scheduled only for a change that has its files";

/// A commit that is ready. No file has changed yet, and dropping this leaves no trace.
pub(crate) struct Staged<'a> {
    changes: Vec<FileChange<'a>>,
    /// One for each change.
    slots: Vec<Slot>,
    schedule: Schedule,
    keeps_appended: bool,
    remove_if_empty: Vec<PathBuf>,
    restore: Restore,
    removed_folders: Restore,
    journal: Option<Journal>,
    /// What there is to take back, in the order in which it was done.
    done: Vec<Operation>,
    // Declared last, so that a signal waits until all else has been cleared away.
    deferral: Deferral,
}

/// How far one change has come.
#[derive(Default)]
struct Slot {
    /// The new file, until it is `placed` at its path.
    temp: Option<TempFile>,
    placed: Option<Held>,
    /// The old file has a temporary name, where it waits for the end of the commit.
    is_displaced: bool,
    /// What was appended to the old file after it was read, and has been to the new one.
    appended: Vec<u8>,
    /// Where a file is kept that another program wrote to.
    kept: Option<PathBuf>,
}

impl Slot {
    /// What the old file, or the new one, is known to hold.
    fn known<'b>(&self, bytes: &'b [u8]) -> Cow<'b, [u8]> {
        if self.appended.is_empty() {
            bytes.into()
        } else {
            [bytes, &self.appended].concat().into()
        }
    }
}

/// [`stage`], then [`Staged::install`].
pub(crate) fn commit(
    changes: Vec<FileChange>,
    options: &CommitOptions,
) -> Result<Installed, CommitError> {
    stage(changes, options)?.install(|| ())
}

/// Prepares `changes`, which are sorted by path.
pub(crate) fn stage<'a>(
    changes: Vec<FileChange<'a>>,
    options: &CommitOptions,
) -> Result<Staged<'a>, CommitError> {
    let schedule = Schedule::new(&changes, options)?;
    let in_the_way = schedule.operations.iter().filter_map(|operation| match operation {
        Operation::RemoveFolder(_, folder) => Some(folder),
        _ => None,
    });
    let removed_folders = (in_the_way.chain(options.remove_if_empty))
        .filter_map(|folder| Some((folder.clone(), Properties::of_folder(folder).ok()?)))
        .collect();
    let deferral = Deferral::begin();
    let journal = options.journal.zip(schedule.operations.first()).map(|(folder, first)| {
        Journal::begin(folder, (&changes, &schedule), options, &removed_folders)
            .map_err(CommitError::at(first.index()))
    });
    let mut staged = Staged {
        // A journal would have the stamp of the new file as it was without those lines.
        keeps_appended: options.keeps_appended
            && journal.is_none()
            && schedule.operations.len() == 1,
        journal: journal.transpose()?,
        remove_if_empty: options.remove_if_empty.to_vec(),
        restore: options.restore.cloned().unwrap_or_default(),
        slots: changes.iter().map(|_| Slot::default()).collect(),
        done: Vec::new(),
        removed_folders,
        changes,
        schedule,
        deferral,
    };
    staged.write_temps()?;
    Ok(staged)
}

impl Staged<'_> {
    fn write_temps(&mut self) -> Result<(), CommitError> {
        for folder in mem::take(&mut self.schedule.folders) {
            self.perform(&folder).map_err(CommitError::at(folder.index()))?;
        }
        let placed = self.schedule.operations.iter().filter(|it| matches!(it, Operation::Place(_)));
        let placed = Vec::from_iter(placed.map(Operation::index));
        let room = room_for(placed.len()).max(1);
        for batch in placed.chunks(room) {
            let mut files = Vec::new();
            for &index in batch {
                let temp = self.write_temp(index).map_err(CommitError::at(index))?;
                files.push((index, temp.held.source().map_err(CommitError::at(index))?));
                if placed.len() > room {
                    temp.held.park();
                }
            }
            sync_files(&files).map_err(|(index, error)| CommitError::at(index)(error))?;
        }
        Ok(())
    }

    fn write_temp(&mut self, index: usize) -> Result<&mut TempFile, DiskError> {
        signals::check()?;
        let FileChange { path, new: Some(new), .. } = &self.changes[index] else {
            unreachable!("{SCHEDULED}")
        };
        let model = self.schedule.models[index].and_then(|model| held(&self.changes, model));
        let properties = match self.restore.get(*path) {
            Some(former) => Some((former.clone(), IfDenied::GoWithout)),
            None => model.map(Held::properties).transpose()?.map(|it| (it, IfDenied::Refuse)),
        };
        let (name, like) = (self.temp_path(index), model.map(Held::path));
        let mut temp = TempFile::write(name, &new.pieces, like, properties, new.mode)?;
        if self.journal.is_some() {
            temp.leave_to_journal();
        }
        Ok(self.slots[index].temp.insert(temp))
    }

    /// The temporary name of change `index`, for its new file and then for its old one.
    fn temp_path(&self, index: usize) -> PathBuf {
        let folder = &self.schedule.temp_folders[index];
        match &self.journal {
            Some(journal) => journal.staged_path(folder, index),
            None => temp_path(folder, self.changes[index].path),
        }
    }

    /// The folders that the commit may remove, as they are now.
    pub fn removed_folders(&self) -> &Restore {
        &self.removed_folders
    }

    /// For each change, how to tell after a kill if it was made. A journal tells that itself.
    pub fn receipts(&self) -> Vec<Option<Receipt>> {
        let receipt = |(index, new): (usize, _)| {
            let temp = self.slots[index].temp.as_ref().map(|temp| temp.held.path().to_owned());
            let sibling = temp.unwrap_or_else(|| self.temp_path(index));
            let old = held(&self.changes, index).map(Held::stamp);
            // A file that is written in place is the same one before and after.
            (old != new).then_some(Receipt {
                sibling: sibling.file_name()?.to_str()?.into(),
                old,
                new,
            })
        };
        match self.journal {
            Some(_) => vec![None; self.changes.len()],
            None => (0..self.changes.len()).zip(self.new_stamps()).map(receipt).collect(),
        }
    }

    /// For each change, the stamp of the file that is to be at its path.
    fn new_stamps(&self) -> Vec<Option<Stamp>> {
        let mut stamps = vec![None; self.changes.len()];
        for operation in &self.schedule.operations {
            let file = match *operation {
                Operation::Place(index) => self.slots[index].temp.as_ref().map(|temp| &temp.held),
                Operation::Move { from, .. } | Operation::Overwrite(from) => {
                    held(&self.changes, from)
                }
                _ => continue,
            };
            stamps[operation.index()] = file.map(Held::stamp);
        }
        stamps
    }

    /// Makes all the changes, or none. `on_made` runs once they are synced, and before a journal goes.
    pub fn install(mut self, on_made: impl FnOnce()) -> Result<Installed, CommitError> {
        let Err(error) = self.perform_all() else { return Ok(self.finish(on_made)) };
        let not_taken_back = self.take_back();
        let mut kept = self.slots.iter_mut().enumerate();
        let kept = kept.find_map(|(index, slot)| Some((index, DiskError::Kept(slot.kept.take()?))));
        let (index, cause) = kept.unwrap_or((error.index, error.cause));
        Err(CommitError { index, cause, not_taken_back })
    }

    fn perform_all(&mut self) -> Result<(), CommitError> {
        let stamps = self.new_stamps();
        let operations = mem::take(&mut self.schedule.operations);
        let Some(first) = operations.first().map(Operation::index) else { return Ok(()) };
        // Each operation checks its own file. This finds most outside writes before the first.
        for index in operations.iter().skip(1).map(Operation::index) {
            if let Some(old) = &self.changes[index].old {
                old.held.glance(old.bytes).map_err(CommitError::at(index))?;
            }
        }
        if let Some(journal) = &self.journal {
            let ready = Mark::Ready(journal.in_order(&stamps));
            journal.mark_durably(&ready).map_err(CommitError::at(first))?;
        }
        self.deferral.before_first_rename().map_err(CommitError::at(first))?;
        // Before a renamed file loses its old name, its new folder and its copy must be safe from a
        // power cut. So must all that was done in a folder before that is renamed or removed.
        let mut is_unsynced = !self.done.is_empty();
        for operation in &operations {
            let needs_sync = match *operation {
                Operation::Move { .. } | Operation::Remove(_) => mem::take(&mut is_unsynced),
                Operation::MoveFolder(..) => true,
                Operation::RemoveFolder(..) => {
                    matches!(self.done.last(), Some(Operation::Remove(_)))
                }
                Operation::MakeFolder(..) | Operation::Place(_) | Operation::Overwrite(_) => false,
            };
            if needs_sync {
                sync_folders_of(paths(&self.changes, &self.done));
            }
            is_unsynced |= match *operation {
                Operation::Place(index) if self.journal.is_none() => {
                    self.schedule.models[index].is_some_and(|from| from != index)
                }
                _ => matches!(operation, Operation::MakeFolder(..)),
            };
            let performed = self.perform(operation);
            self.rest(operation);
            performed.map_err(CommitError::at(operation.index()))?;
        }
        Ok(())
    }

    /// Parks again the files that `operation` woke.
    fn rest(&mut self, operation: &Operation) {
        let index = match *operation {
            Operation::Move { from, .. } => from,
            _ => operation.index(),
        };
        self.changes[index].old.iter_mut().for_each(|old| old.held.rest());
        self.slots[index].placed.iter_mut().for_each(Held::rest);
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        self.take_back();
    }
}

/// The names that `operations` add to their folders, or take out of them.
fn paths<'a>(
    changes: &'a [FileChange],
    operations: impl IntoIterator<Item = &'a Operation>,
) -> impl Iterator<Item = &'a Path> {
    let names = |operation: &'a Operation| match operation {
        Operation::Place(index) | Operation::Remove(index) => [Some(changes[*index].path), None],
        Operation::Move { from, to } => [Some(changes[*from].path), Some(changes[*to].path)],
        Operation::MakeFolder(_, path) | Operation::RemoveFolder(_, path) => [Some(&**path), None],
        Operation::MoveFolder(_, FolderMove { from, to }) => [Some(&**from), Some(&**to)],
        Operation::Overwrite(_) => [None, None],
    };
    operations.into_iter().flat_map(names).flatten().collect::<BTreeSet<_>>().into_iter()
}
