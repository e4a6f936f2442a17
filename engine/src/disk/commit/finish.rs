//! Ending a commit whose operations have all been carried out. Nothing here can refuse it.

use std::cmp::Reverse;
use std::mem;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{SCHEDULED, Staged, paths};
use crate::disk::error::DiskError;
use crate::disk::evidence::Verdict;
use crate::disk::folders::FolderMove;
use crate::disk::held::Held;
use crate::disk::journal::Mark;
use crate::disk::names::{remove_file, remove_folder};
use crate::disk::rescue::{Rescuer, rescue, rescue_removed};
use crate::disk::schedule::{Operation, held};
use crate::disk::sync::sync_folders_of;

/// A commit that is made. Files that it created stay locked until this is dropped, and those that
/// it replaced until their [`Held`] is.
pub(crate) struct Installed {
    /// One for each change.
    pub outcomes: Vec<Outcome>,
    _created: Vec<Held>,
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
    /// Another program wrote to the old file after it was replaced, and it is kept here.
    pub kept: Option<PathBuf>,
}

impl Staged<'_> {
    pub(super) fn finish(&mut self, on_made: impl FnOnce()) -> Installed {
        let done = mem::take(&mut self.done);
        let moves = Vec::from_iter(done.iter().filter_map(Operation::folder_move));
        let follow = |path: &Path| FolderMove::follow(moves.iter().copied(), path);
        let homes = Vec::from_iter(self.changes.iter().map(|change| follow(change.path)));
        for old in self.changes.iter_mut().flat_map(|change| &mut change.old) {
            old.held.moved_to(&follow(old.held.path()));
        }
        let displaced = (0..self.slots.len()).filter(|&index| self.slots[index].is_displaced);
        let displaced = Vec::from_iter(displaced);
        // With a journal the displaced files are evidence, which stays until the verdict is safe.
        // With none they go now, so that one sync of the folder serves for both.
        if self.journal.is_none() {
            displaced.iter().for_each(|&index| _ = self.discard_displaced(index, &homes[index]));
        }
        let mut outcomes = self.sync(&done);
        let journal = self.journal.take().inspect(|journal| journal.mark_verdict(Verdict::Made));
        on_made();
        let mut is_tidy = true;
        for &index in &displaced {
            is_tidy &= self.discard_displaced(index, &homes[index]).is_ok();
        }
        let removed = displaced.iter().filter_map(|&index| held(&self.changes, index));
        // A journal that stays, or may come back, must not lose its verdict in a power cut.
        if let Some(journal) = journal
            && !(is_tidy && journal.end(removed.map(Held::path)))
            && let Err(error) = journal.mark_durably(&Mark::Verdict(Verdict::Made))
        {
            let error = Rc::new(error);
            outcomes.iter_mut().for_each(|it| _ = it.unsynced.get_or_insert(error.clone()));
        }
        for &index in &displaced {
            let (old, slot) = (self.changes[index].old.as_ref(), &mut self.slots[index]);
            let old = old.expect(SCHEDULED);
            if old.held.is_open() && !slot.is_displaced && !old.held.is_untouched() {
                let rescued = old
                    .held
                    .source()
                    .and_then(|it| rescue_removed(&it, &slot.known(old.bytes), &homes[index]));
                slot.kept = rescued.unwrap_or_default();
            }
            outcomes[index].kept = slot.kept.take();
        }
        for (change, slot) in self.changes.iter_mut().zip(&mut self.slots) {
            slot.is_displaced = false;
            match (&mut change.old, &change.new) {
                (Some(old), None) => old.held.drop_lock_file(),
                (Some(old), Some(_)) => {
                    slot.placed.take().into_iter().for_each(|new| old.held.pass_to(new))
                }
                (None, _) => {}
            }
        }
        self.remove_if_empty.sort_by_key(|folder| Reverse(folder.components().count()));
        self.remove_if_empty.retain(|folder| remove_folder(folder).is_ok());
        sync_folders_of(self.remove_if_empty.iter().map(PathBuf::as_path));
        let _created = self.slots.iter_mut().filter_map(|slot| slot.placed.take()).collect();
        Installed { outcomes, _created }
    }

    fn sync(&self, done: &[Operation]) -> Vec<Outcome> {
        let unsynced = sync_folders_of(paths(&self.changes, done));
        let mut outcomes = Vec::from_iter(self.changes.iter().map(|_| Outcome::default()));
        for operation in done {
            let (index, folders) = (operation.index(), paths(&self.changes, [operation]));
            let mut failures = folders.filter_map(|path| unsynced.get(path.parent()?));
            let files = [held(&self.changes, index), self.slots[index].placed.as_ref()];
            let outcome = &mut outcomes[index];
            outcome.unlocked = files.into_iter().flatten().any(Held::went_unlocked);
            outcome.has_writer |= matches!(operation, Operation::Overwrite(_))
                && held(&self.changes, index).is_some_and(Held::has_writer);
            outcome.unsynced = outcome.unsynced.take().or(failures.next().cloned());
        }
        outcomes
    }

    /// Removes the old file of change `index`, if that still waits under its temporary name. It
    /// stays open only if nobody has touched it so far, for a last look after the syncs.
    pub(super) fn discard_displaced(&mut self, index: usize, home: &Path) -> Result<(), DiskError> {
        let slot = &mut self.slots[index];
        let Some(old) = self.changes[index].old.as_mut().filter(|_| slot.is_displaced) else {
            return Ok(());
        };
        if !old.held.is_open() || !old.held.is_untouched() {
            old.held.park();
            let kept = rescue(old.held.path(), &slot.known(old.bytes), home, Rescuer::Commit)?;
            slot.kept = slot.kept.take().or(kept);
        }
        match remove_file(old.held.path()) {
            Err(error) if !error.is_missing() => return Err(error),
            _ => slot.is_displaced = false,
        }
        Ok(())
    }
}
