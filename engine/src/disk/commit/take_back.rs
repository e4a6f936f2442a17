//! Undoing the operations of a commit that has failed.

use std::collections::BTreeSet;
use std::mem;
use std::path::Path;

use super::perform::overwrite;
use super::{SCHEDULED, Staged, paths};
use crate::disk::change::{FileChange, Mode, NotTakenBack, is_part_written};
use crate::disk::error::DiskError;
use crate::disk::evidence::Verdict;
use crate::disk::folders::make_folder;
use crate::disk::held::Held;
use crate::disk::names::{exchange, remove_file, remove_folder, rename_to_free_name};
use crate::disk::properties::IfDenied;
use crate::disk::rescue::{Rescuer, appended, rescue};
use crate::disk::schedule::Operation;
use crate::disk::sync::{sync_files, sync_folders_of};
use crate::disk::temp::{TempFile, set_aside, temp_path};

impl Staged<'_> {
    /// Undoes all that was done, last first, but for files that someone has rewritten since.
    pub(super) fn take_back(&mut self) -> Option<Box<NotTakenBack>> {
        self.slots.iter_mut().for_each(|slot| slot.temp = None);
        let done = mem::take(&mut self.done);
        let (mut failure, mut is_stuck) = (None, false);
        let mut standing = BTreeSet::new();
        for (at, operation) in done.iter().enumerate().rev() {
            let undone = self.undo(operation);
            self.rest(operation);
            let Err(cause) = undone else {
                // A file must be safe at its old name before its copy or its new folder goes, and
                // so must a folder before a file comes back into it.
                use Operation::{Move, MoveFolder, Remove, RemoveFolder};
                if matches!(operation, Move { .. } | Remove(_) | MoveFolder(..) | RemoveFolder(..))
                {
                    sync_folders_of(paths(&self.changes, [operation]));
                }
                continue;
            };
            // Going on could remove the copy of a file whose original did not come back.
            is_stuck = !matches!(cause, DiskError::Changed | DiskError::Exists);
            let cause = if is_stuck { cause } else { DiskError::Changed };
            failure = Some((operation.index(), cause));
            for operation in &done[if is_stuck { 0 } else { at }..=at] {
                standing.insert(operation.index());
                if let Operation::Move { from, .. } = operation {
                    standing.insert(*from);
                }
            }
            if is_stuck {
                break;
            }
        }
        let journal = self.journal.take();
        for index in 0..self.slots.len() {
            // A journal that stays has the next call settle what is displaced.
            if !(is_stuck && journal.is_some()) {
                // The exchange may have displaced another file than the held one, so it goes by name.
                if self.slots[index].is_displaced
                    && let Some(old) = &mut self.changes[index].old
                {
                    old.held.park();
                }
                is_stuck |= self.discard_displaced(index, self.changes[index].path).is_err();
            }
            self.slots[index].is_displaced = false;
        }
        sync_folders_of(paths(&self.changes, &done));
        if let Some(journal) = journal.filter(|_| !is_stuck) {
            journal.mark_verdict(Verdict::Void);
            journal.clear_and_end(Verdict::Void);
        }
        failure.map(|(index, cause)| Box::new(NotTakenBack { index, cause, standing }))
    }

    fn undo(&mut self, operation: &Operation) -> Result<(), DiskError> {
        let index = operation.index();
        let FileChange { path, old, new } = &mut self.changes[index];
        match operation {
            Operation::Place(_) => self.unplace(index),
            Operation::Overwrite(_) => {
                let (old, new) = old.as_mut().zip(new.as_ref()).expect(SCHEDULED);
                old.held.wake()?;
                match old.held.read()? {
                    live if live == old.bytes && new.mode.is_none() => Ok(()),
                    live if is_part_written(&live, old.bytes, &new.pieces.concat()) => {
                        overwrite(old.held, &[old.bytes], Some(Mode::Exact(old.held.mode())))
                    }
                    _ => Err(DiskError::Changed),
                }
            }
            Operation::Move { from, .. } => rename_to_free_name(path, self.changes[*from].path),
            Operation::Remove(_) => {
                let old = old.as_mut().expect(SCHEDULED);
                rename_to_free_name(old.held.path(), path)?;
                old.held.moved_to(path);
                self.slots[index].is_displaced = false;
                Ok(())
            }
            // One that is not empty holds someone's files, or some that the journal will remove.
            Operation::MakeFolder(_, folder) => remove_folder(folder).or(Ok(())),
            Operation::RemoveFolder(_, folder) => {
                make_folder(folder, self.removed_folders.get(folder))
            }
            Operation::MoveFolder(_, folder) => folder.reversed().perform(),
        }
    }

    /// Takes the new file of change `index` from its path, and puts the old one back.
    fn unplace(&mut self, index: usize) -> Result<(), DiskError> {
        let aside = self.temp_path(index);
        let (FileChange { path, old, new }, slot) =
            (&mut self.changes[index], &mut self.slots[index]);
        let (placed, new) = slot.placed.as_mut().zip(new.as_ref()).expect(SCHEDULED);
        let written = [new.pieces.concat(), slot.appended.clone()].concat();
        placed.wake()?;
        match old {
            Some(old) if slot.is_displaced => {
                // What was appended to the new file meanwhile will be moved to the old one. Whoever
                // has written the same bytes into it wants those.
                let live = match appended(&placed.read()?, &written).ok_or(DiskError::Changed)? {
                    [] => placed.looks_unchanged()?,
                    _ => placed.source()?.metadata_at(path)?,
                };
                live.ok_or(DiskError::Changed)?;
                exchange(old.held.path(), path)?.then_some(()).ok_or(DiskError::Changed)?;
                placed.moved_to(old.held.path());
                old.held.moved_to(path);
                slot.is_displaced = false;
            }
            Some(_) => {
                return placed.recheck(&written).map(drop).and_then(|()| self.rewrite(index));
            }
            None => placed.recheck(&written).and_then(|_| set_aside(placed, aside))?,
        }
        // It is closed first, since our own descriptor would count as a writer.
        let aside = slot.placed.take().expect(SCHEDULED).path().to_owned();
        slot.kept = rescue(&aside, &written, path, Rescuer::Commit)?;
        self.remove_unless_journalled(&aside)
    }

    fn remove_unless_journalled(&self, aside: &Path) -> Result<(), DiskError> {
        match self.journal.is_none().then(|| remove_file(aside)) {
            Some(Err(error)) if !error.is_missing() => Err(error),
            _ => Ok(()),
        }
    }

    /// Writes the old file of change `index` again, where a plain rename has replaced it.
    fn rewrite(&mut self, index: usize) -> Result<(), DiskError> {
        let FileChange { path, old, .. } = &self.changes[index];
        let (old, placed) = old.as_ref().zip(self.slots[index].placed.as_mut()).expect(SCHEDULED);
        // On Windows the new file still has the lock of the temporary name, which is needed again.
        placed.drop_lock_file();
        let model: &Held = if old.held.is_open() { old.held } else { placed };
        let properties = Some((model.properties()?, IfDenied::Refuse));
        let name = temp_path(&self.schedule.temp_folders[index], path);
        let mode = Some(Mode::Exact(old.held.mode()));
        let temp = TempFile::write(name, &[old.bytes], Some(path), properties, mode)?;
        sync_files(&[(index, temp.held.source()?)]).map_err(|(_, error)| error)?;
        let restored = temp.place(path, Some(placed))?;
        placed.pass_to(restored);
        Ok(())
    }
}
