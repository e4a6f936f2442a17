//! Carrying out one operation of a commit.

use std::fs::OpenOptions;
use std::io::ErrorKind;
use std::path::Path;
use std::rc::Rc;

use super::{SCHEDULED, Staged};
use crate::disk::change::{FileChange, Mode, NewFile, OldFile};
use crate::disk::error::DiskError;
use crate::disk::folders::make_folder;
use crate::disk::held::{Held, changed_if_gone};
use crate::disk::names::{exchange, remove_folder, rename_to_free_name};
use crate::disk::platform;
use crate::disk::schedule::Operation;
use crate::disk::seam::{Step, attempt};
use crate::disk::source::Source;
use crate::disk::sync::sync_files;
use crate::disk::temp::{set_aside, write_pieces};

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
        let (FileChange { path, old, new }, slot) =
            (&mut self.changes[index], &mut self.slots[index]);
        let mut temp = slot.temp.take().expect(SCHEDULED);
        temp.wake()?;
        if let Some(old) = old {
            old.held.wake()?;
            old.held.await_late_writers()?;
            let live = match old.held.glance(old.bytes) {
                Err(DiskError::Changed) if self.keeps_appended => {
                    slot.appended = appended_lines(old, new.as_ref().expect(SCHEDULED))?;
                    write_pieces(Step::Write, &temp.held.source()?.file, &[&slot.appended])?;
                    temp.held.refresh()?;
                    old.held.recheck(&slot.known(old.bytes))
                }
                live => live,
            };
            old.held.accept(live?)?;
            let known = slot.known(old.bytes);
            // The lines are synced only after the exchange, or more would come in the meantime.
            let unsynced = Some(&temp.held).filter(|_| !slot.appended.is_empty());
            let unsynced =
                Vec::from_iter(unsynced.map(Held::source).transpose()?.map(|it| (index, it)));
            let sync = || sync_files(&unsynced).map_err(|(_, error)| error);
            if exchange(temp.held.path(), path).map_err(changed_if_gone)? {
                old.held.moved_to(temp.held.path());
                (slot.placed, slot.is_displaced) = (Some(temp.placed_at(path)), true);
                self.done.push(Operation::Place(index));
                old.held.check_like_its_copy(&old.held.examine_displaced(&known)?)?;
                return sync();
            }
            sync()?;
            // Here a writer that takes no lock can slip in between this and the rename.
            old.held.check_like_its_copy(&old.held.recheck(&known)?)?;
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

/// What has been appended to `old` since it was read, if that follows the same last line in `new`.
fn appended_lines(old: &OldFile, new: &NewFile) -> Result<Vec<u8>, DiskError> {
    let lines = old.bytes.strip_suffix(b"\n").ok_or(DiskError::Changed)?;
    let last_line = &old.bytes[memchr::memrchr(b'\n', lines).unwrap_or(0)..];
    let live = old.held.read()?;
    let tail = live.strip_prefix(old.bytes).filter(|_| new.pieces.concat().ends_with(last_line));
    tail.map(<[u8]>::to_vec).ok_or(DiskError::Changed)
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
