//! The commit routine, which creates, changes, deletes and renames one file or many.
//!
//! Staging writes and syncs each new file under a temporary name. Installing checks each old file
//! once more, renames, and syncs the folders. If one operation fails, the earlier ones are undone.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs::{self, OpenOptions};
use std::io::ErrorKind;
use std::mem;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::change::{CommitError, CommitOptions, FileChange, Mode, NotTakenBack, is_part_written};
use super::error::DiskError;
use super::held::{Held, room_for};
use super::journal::Journal;
use super::platform;
use super::schedule::{Operation, Schedule, held};
use super::seam::{Step, attempt};
use super::source::Source;
use super::sync::{sync_files, sync_folders_of};
use super::temp::{
    TempFile, remove_file, remove_folder, rename_to_free_name, temp_path, write_pieces,
};

const SCHEDULED: &str = "an operation is scheduled only for a change that has its files";

/// A commit that is ready. No file has changed yet, and dropping this leaves no trace.
pub(crate) struct Staged<'a> {
    changes: Vec<FileChange<'a>>,
    schedule: Schedule,
    remove_if_empty: Vec<PathBuf>,
    journal: Option<Journal>,
    /// For each change, its new file: first as `temps`, and as `placed` once it has its name.
    temps: Vec<Option<TempFile>>,
    placed: Vec<Option<Held>>,
    /// What there is to take back, in the order in which it was done.
    done: Vec<Operation>,
}

/// A commit that is made. Files that it created stay locked until this is dropped, and those that
/// it replaced until their [`Held`] is.
pub(crate) struct Installed {
    /// One for each change.
    pub outcomes: Vec<Outcome>,
    _created: Vec<Option<Held>>,
}

/// What falls short in a change that is made.
#[derive(Debug, Default)]
pub(crate) struct Outcome {
    /// Why it may not outlast a power cut.
    pub unsynced: Option<Rc<DiskError>>,
    /// The file system has no locks, so only the last check kept other writers' work safe.
    pub unlocked: bool,
    /// It was written in place while another process had it open for writing.
    pub has_writer: bool,
}

/// [`stage`], then [`Staged::install`].
pub(crate) fn commit(
    changes: Vec<FileChange>,
    options: &CommitOptions,
) -> Result<Installed, CommitError> {
    stage(changes, options)?.install()
}

/// Prepares `changes`, which are sorted by path.
pub(crate) fn stage<'a>(
    changes: Vec<FileChange<'a>>,
    options: &CommitOptions,
) -> Result<Staged<'a>, CommitError> {
    let schedule = Schedule::new(&changes, options)?;
    let journal = options.journal.zip(schedule.operations.first()).map(|(folder, first)| {
        Journal::begin(folder, &changes, &schedule).map_err(CommitError::at(first.index()))
    });
    let mut staged = Staged {
        journal: journal.transpose()?,
        remove_if_empty: options.remove_if_empty.to_vec(),
        temps: changes.iter().map(|_| None).collect(),
        placed: changes.iter().map(|_| None).collect(),
        done: Vec::new(),
        changes,
        schedule,
    };
    staged.write_temps()?;
    Ok(staged)
}

impl Staged<'_> {
    fn write_temps(&mut self) -> Result<(), CommitError> {
        for folder in mem::take(&mut self.schedule.folders) {
            self.perform(&folder).map_err(CommitError::at(folder.index()))?;
        }
        let operations = self.schedule.operations.iter();
        let placed = operations.filter(|it| matches!(it, Operation::Place(_)));
        let placed = Vec::from_iter(placed.map(Operation::index));
        let room = room_for(placed.len()).max(1);
        for batch in placed.chunks(room) {
            self.write_batch(batch)?;
            if placed.len() > room {
                for &index in batch {
                    self.temps[index].as_mut().expect(SCHEDULED).held.park();
                }
            }
        }
        Ok(())
    }

    fn write_batch(&mut self, batch: &[usize]) -> Result<(), CommitError> {
        let mut files = Vec::new();
        for &index in batch {
            let (change, folder) = (&self.changes[index], &self.schedule.temp_folders[index]);
            let path = match &self.journal {
                Some(journal) => journal.staged_path(folder, index),
                None => temp_path(folder, change.path),
            };
            let new = change.new.as_ref().expect(SCHEDULED);
            let model = self.schedule.models[index].and_then(|model| held(&self.changes, model));
            let mut temp = TempFile::write(path, &new.pieces, model, new.mode)
                .map_err(CommitError::at(index))?;
            if self.journal.is_some() {
                temp.leave_to_journal();
            }
            files.push((index, temp.held.source().map_err(CommitError::at(index))?));
            self.temps[index] = Some(temp);
        }
        sync_files(&files).map_err(|(index, error)| CommitError::at(index)(error))
    }

    /// Makes all the changes, or none.
    pub fn install(mut self) -> Result<Installed, CommitError> {
        let operations = mem::take(&mut self.schedule.operations);
        if let Err(error) = self.perform_all(&operations) {
            return Err(CommitError { not_taken_back: self.take_back(), ..error });
        }
        let done = mem::take(&mut self.done);
        let unsynced = sync_folders_of(paths(&self.changes, &done));
        let mut outcomes: Vec<_> = (0..self.changes.len()).map(|_| Outcome::default()).collect();
        for operation in &done {
            let (index, folders) = (operation.index(), paths(&self.changes, [operation]));
            let mut failures = folders.filter_map(|path| unsynced.get(path.parent()?));
            let files = [held(&self.changes, index), self.placed[index].as_ref()];
            outcomes[index].unlocked = files.into_iter().flatten().any(Held::went_unlocked);
            outcomes[index].has_writer = matches!(operation, Operation::Overwrite(_))
                && held(&self.changes, index).is_some_and(Held::has_writer);
            outcomes[index].unsynced = outcomes[index].unsynced.take().or(failures.next().cloned());
        }
        drop(unsynced);
        if let Some(journal) = self.journal.take() {
            journal.end_made();
        }
        for (change, placed) in self.changes.iter_mut().zip(&mut self.placed) {
            match (&mut change.old, &change.new) {
                (Some(old), None) => old.held.drop_lock_file(),
                (Some(old), Some(_)) => {
                    placed.take().into_iter().for_each(|new| old.held.pass_to(new))
                }
                (None, _) => {}
            }
        }
        self.remove_if_empty.sort_by_key(|folder| Reverse(folder.components().count()));
        self.remove_if_empty.retain(|folder| remove_folder(folder).is_ok());
        sync_folders_of(self.remove_if_empty.iter().map(PathBuf::as_path));
        Ok(Installed { outcomes, _created: mem::take(&mut self.placed) })
    }

    fn perform_all(&mut self, operations: &[Operation]) -> Result<(), CommitError> {
        // Each operation checks its own file. This finds most outside writes before the first.
        for index in operations.iter().skip(1).map(Operation::index) {
            if let Some(old) = &self.changes[index].old
                && !old.held.looks_unchanged().map_err(CommitError::at(index))?
            {
                old.held.recheck(old.bytes).map_err(CommitError::at(index))?;
            }
        }
        // Before a renamed file loses its old name, its new folder and its copy must be safe from a
        // power cut. So far only folders have been made.
        let mut is_unsynced = !self.done.is_empty();
        for operation in operations {
            match *operation {
                Operation::MakeFolder(..) => is_unsynced = true,
                Operation::Place(index) if self.journal.is_none() => {
                    is_unsynced |= self.schedule.models[index].is_some_and(|from| from != index);
                }
                Operation::Move { .. } | Operation::Remove(_) if mem::take(&mut is_unsynced) => {
                    sync_folders_of(paths(&self.changes, &self.done));
                }
                _ => {}
            }
            let woken = self.old_file(operation).map_or(Ok(()), Held::wake);
            let performed = woken.and_then(|()| self.perform(operation));
            performed.map_err(CommitError::at(operation.index()))?;
            self.rest(operation);
        }
        Ok(())
    }

    fn old_file(&mut self, operation: &Operation) -> Option<&mut Held> {
        let index = match *operation {
            Operation::Move { from, .. } => from,
            Operation::MakeFolder(..) | Operation::RemoveFolder(..) => return None,
            _ => operation.index(),
        };
        self.changes[index].old.as_mut().map(|old| &mut *old.held)
    }

    fn rest(&mut self, operation: &Operation) {
        self.old_file(operation).into_iter().for_each(Held::rest);
        self.placed[operation.index()].iter_mut().for_each(Held::rest);
    }

    fn perform(&mut self, operation: &Operation) -> Result<(), DiskError> {
        let index = operation.index();
        let (path, aside) = (self.changes[index].path, self.aside(index));
        match operation {
            Operation::Place(_) => {
                let old = self.changes[index].old.as_mut();
                old.iter().try_for_each(|old| old.held.recheck_to_replace(old.bytes))?;
                let mut temp = self.temps[index].take().expect(SCHEDULED);
                temp.wake()?;
                self.placed[index] = Some(temp.place(path, old.map(|old| &mut *old.held))?);
            }
            Operation::Overwrite(_) => {
                let mode = self.schedule.new_mode(&self.changes, index);
                let FileChange { old: Some(old), new: Some(new), .. } = &self.changes[index] else {
                    unreachable!("{SCHEDULED}")
                };
                old.held.recheck(old.bytes)?;
                // Even a write that fails may have changed the file.
                self.done.push(operation.clone());
                return overwrite(old.held, &new.pieces, mode);
            }
            Operation::Move { from, .. } => {
                let old = self.changes[*from].old.as_ref().expect(SCHEDULED);
                old.held.recheck(old.bytes)?;
                rename_to_free_name(old.held.path(), path)?;
            }
            Operation::Remove(_) => {
                let old = self.changes[index].old.as_mut().expect(SCHEDULED);
                old.held.recheck_to_discard(old.bytes)?;
                old.held.make_way();
                aside
                    .map_or_else(|| remove_file(path), |aside| rename_to_free_name(path, &aside))?;
            }
            Operation::MakeFolder(_, folder) => {
                match attempt(Step::CreateFolder, || fs::create_dir(folder)) {
                    // Another call has just made it.
                    Err(error) if error.is(ErrorKind::AlreadyExists) && folder.is_dir() => {
                        return Ok(());
                    }
                    made => made?,
                }
            }
            Operation::RemoveFolder(_, folder) => {
                let inside =
                    self.changes.iter_mut().filter(|change| change.path.starts_with(folder));
                inside.flat_map(|change| &mut change.old).for_each(|old| old.held.drop_lock_file());
                remove_folder(folder)?;
            }
        }
        self.done.push(operation.clone());
        Ok(())
    }

    /// Where a deleted file waits for the end of the commit, so that a crash cannot cost it its
    /// metadata. With no journal, nothing would clear that away after a kill.
    fn aside(&self, index: usize) -> Option<PathBuf> {
        let journal = self.journal.as_ref().filter(|_| self.changes[index].new.is_none())?;
        Some(journal.staged_path(&self.schedule.temp_folders[index], index))
    }

    /// Undoes all that was done, last first, but for files that someone has written since.
    fn take_back(&mut self) -> Option<Box<NotTakenBack>> {
        self.temps.clear();
        let done = mem::take(&mut self.done);
        let mut failure = None;
        for operation in done.iter().rev() {
            let undone = self.undo(operation);
            self.rest(operation);
            let Err(cause) = undone else {
                // A file must be safe at its old name before its copy or its new folder goes.
                if matches!(operation, Operation::Move { .. } | Operation::Remove(_)) {
                    sync_folders_of(paths(&self.changes, [operation]));
                }
                continue;
            };
            let is_theirs = matches!(cause, DiskError::Changed);
            failure = Some(Box::new(NotTakenBack { index: operation.index(), cause }));
            // Going on could remove the copy of a file whose original did not come back.
            if !is_theirs {
                self.journal = None;
                break;
            }
        }
        sync_folders_of(paths(&self.changes, &done));
        if let Some(journal) = self.journal.take() {
            journal.end_undone();
        }
        failure
    }

    fn undo(&mut self, operation: &Operation) -> Result<(), DiskError> {
        let index = operation.index();
        let FileChange { path, old, new } = &self.changes[index];
        let new_bytes = || new.as_ref().expect(SCHEDULED).pieces.concat();
        let undone = match operation {
            Operation::Place(_) => {
                let placed = self.placed[index].as_mut().expect(SCHEDULED);
                placed.wake()?;
                placed.recheck(&new_bytes())?;
                if old.is_some() {
                    return self.restore(index);
                }
                placed.make_way();
                remove_file(path).inspect(|()| placed.drop_lock_file())
            }
            Operation::Overwrite(_) => {
                let old = old.as_ref().expect(SCHEDULED);
                match old.held.read()? {
                    live if live == old.bytes
                        && new.as_ref().is_some_and(|new| new.mode.is_none()) =>
                    {
                        Ok(())
                    }
                    live if is_part_written(&live, old.bytes, &new_bytes()) => {
                        overwrite(old.held, &[old.bytes], Some(Mode::Exact(old.held.mode())))
                    }
                    _ => Err(DiskError::Changed),
                }
            }
            Operation::Move { from, .. } => rename_to_free_name(path, self.changes[*from].path),
            Operation::Remove(_) => match self.aside(index) {
                Some(aside) => rename_to_free_name(&aside, path),
                None => self.restore(index),
            },
            // One that is not empty holds someone's files, or some that the journal will remove.
            Operation::MakeFolder(_, folder) => remove_folder(folder).or(Ok(())),
            Operation::RemoveFolder(_, folder) => {
                attempt(Step::CreateFolder, || fs::create_dir(folder))
            }
        };
        undone.map_err(
            |error| if matches!(error, DiskError::Exists) { DiskError::Changed } else { error },
        )
    }

    /// Writes the old file of change `index` again, over the new one if there is one.
    fn restore(&mut self, index: usize) -> Result<(), DiskError> {
        let FileChange { path, old, .. } = &self.changes[index];
        let (old, placed) = (old.as_ref().expect(SCHEDULED), &mut self.placed[index]);
        // On Windows the new file still has the lock of the temporary name, which is needed again.
        placed.iter_mut().for_each(Held::drop_lock_file);
        let model = Some(&*old.held).filter(|old| old.source().is_ok()).or(placed.as_ref());
        let temp = temp_path(&self.schedule.temp_folders[index], path);
        let temp = TempFile::write(temp, &[old.bytes], model, Some(Mode::Exact(old.held.mode())))?;
        sync_files(&[(index, temp.held.source()?)]).map_err(|(_, error)| error)?;
        let restored = temp.place(path, placed.as_mut())?;
        placed.insert(restored).park();
        Ok(())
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
        Operation::Overwrite(_) => [None, None],
    };
    operations.into_iter().flat_map(names).flatten().collect::<BTreeSet<_>>().into_iter()
}

/// Writes `pieces` into the file itself, and syncs it.
fn overwrite(held: &Held, pieces: &[&[u8]], mode: Option<Mode>) -> Result<(), DiskError> {
    let open = || OpenOptions::new().write(true).open(held.path());
    let writer = Source::checked(attempt(Step::Overwrite, open)?)?;
    held.source()?.metadata_at(held.path())?.ok_or(DiskError::Changed)?;
    write_pieces(Step::Overwrite, &writer.file, pieces)?;
    // Only a file that shrinks is cut, so that what is appended to a log meanwhile mostly stays.
    let len = pieces.iter().map(|piece| piece.len() as u64).sum();
    if len < writer.metadata.len() {
        attempt(Step::Overwrite, || writer.file.set_len(len))?;
    }
    // A write can clear setuid. The mode is set only if it differs, as only the owner may set it.
    attempt(Step::CarryMetadata, || {
        let bits = platform::mode(&writer.file.metadata()?);
        let wanted = mode.map(|mode| mode.applied_to(bits)).filter(|&wanted| wanted != bits);
        wanted.map_or(Ok(()), |wanted| platform::set_mode(&writer.file, wanted))
    })?;
    sync_files(&[(0, Rc::new(writer))]).map_err(|(_, error)| error)
}
