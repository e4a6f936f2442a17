//! Carrying out one operation of a commit.

use std::fs::OpenOptions;
use std::io::ErrorKind;
use std::path::Path;
use std::rc::Rc;

use super::{SCHEDULED, Staged};
use crate::disk::change::{FileChange, Mode};
use crate::disk::error::DiskError;
use crate::disk::folders::make_folder;
use crate::disk::held::{Held, changed_if_gone};
use crate::disk::platform;
use crate::disk::schedule::Operation;
use crate::disk::seam::{Step, attempt};
use crate::disk::source::Source;
use crate::disk::sync::sync_files;
use crate::disk::temp::{exchange, remove_folder, rename_to_free_name, set_aside, write_pieces};

impl Staged<'_> {
    /// An operation is noted as done as soon as there is something to take back, even if it fails.
    pub(super) fn perform(&mut self, operation: &Operation) -> Result<(), DiskError> {
        let index = operation.index();
        let path = self.changes[index].path;
        match operation {
            Operation::Place(_) => return self.place(index),
            Operation::Remove(_) => return self.remove(index),
            Operation::Overwrite(_) => return self.write_in_place(index),
            Operation::Move { from, .. } => {
                let old = self.changes[*from].old.as_mut().expect(SCHEDULED);
                old.held.wake()?;
                old.held.recheck(old.bytes)?;
                rename_to_free_name(old.held.path(), path)?;
            }
            Operation::MakeFolder(_, folder) => match make_folder(folder, self.restore.get(folder))
            {
                // Another call has just made it.
                Err(error) if error.is(ErrorKind::AlreadyExists) && folder.is_dir() => {
                    return Ok(());
                }
                made => made?,
            },
            Operation::RemoveFolder(_, folder) => {
                self.held_in(folder).for_each(Held::drop_lock_file);
                remove_folder(folder)?;
            }
            Operation::MoveFolder(_, folder) => {
                if !platform::REPLACES_OPEN_FILES {
                    self.held_in(&folder.from).for_each(Held::park);
                }
                folder.perform()?;
            }
        }
        self.done.push(operation.clone());
        Ok(())
    }

    fn held_in(&mut self, folder: &Path) -> impl Iterator<Item = &mut Held> {
        let changes = self.changes.iter_mut().zip(&mut self.slots);
        changes.filter(move |(change, _)| change.path.starts_with(folder)).flat_map(
            |(change, slot)| {
                change.old.iter_mut().map(|old| &mut *old.held).chain(&mut slot.placed)
            },
        )
    }

    fn place(&mut self, index: usize) -> Result<(), DiskError> {
        let (FileChange { path, old, .. }, slot) =
            (&mut self.changes[index], &mut self.slots[index]);
        let mut temp = slot.temp.take().expect(SCHEDULED);
        temp.wake()?;
        if let Some(old) = old {
            old.held.wake()?;
            old.held.await_late_writers()?;
            old.held.check_like_its_copy(&old.held.glance(old.bytes)?)?;
            if exchange(temp.held.path(), path).map_err(changed_if_gone)? {
                old.held.moved_to(temp.held.path());
                (slot.placed, slot.is_displaced) = (Some(temp.placed_at(path)), true);
                self.done.push(Operation::Place(index));
                let live = old.held.examine_displaced(old.bytes)?;
                return old.held.check_like_its_copy(&live);
            }
            // Here a writer that takes no lock can slip in between this and the rename.
            old.held.check_like_its_copy(&old.held.recheck(old.bytes)?)?;
        }
        slot.placed = Some(temp.place(path, old.as_mut().map(|old| &mut *old.held))?);
        self.done.push(Operation::Place(index));
        Ok(())
    }

    fn remove(&mut self, index: usize) -> Result<(), DiskError> {
        let aside = self.temp_path(index);
        let old = self.changes[index].old.as_mut().expect(SCHEDULED);
        old.held.wake()?;
        old.held.await_late_writers()?;
        old.held.glance(old.bytes)?;
        set_aside(old.held, aside)?;
        self.slots[index].is_displaced = true;
        self.done.push(Operation::Remove(index));
        old.held.examine_displaced(old.bytes).map(drop)
    }

    fn write_in_place(&mut self, index: usize) -> Result<(), DiskError> {
        let mode = self.schedule.new_mode(&self.changes, index);
        let FileChange { old: Some(old), new: Some(new), .. } = &mut self.changes[index] else {
            unreachable!("{SCHEDULED}")
        };
        old.held.wake()?;
        self.journal.iter().try_for_each(|journal| journal.mark_writing(index))?;
        old.held.recheck(old.bytes)?;
        self.done.push(Operation::Overwrite(index));
        overwrite(old.held, &new.pieces, mode)
    }
}

/// Writes `pieces` into the file itself, and syncs it.
pub(super) fn overwrite(
    held: &Held,
    pieces: &[&[u8]],
    mode: Option<Mode>,
) -> Result<(), DiskError> {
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
