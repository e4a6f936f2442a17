//! Whether recorded changes were made to a file, after a kill or a loss in the store.

use hledit_core::Revision;
use hledit_core::plan::{CallId, CallState, Lineage};

use crate::store::{FileRecord, OpenStore, RecordedCall};
use crate::transaction::Files;

/// A call, and what it did to one file.
pub(super) type RecordedChange<'c> = (&'c RecordedCall, &'c FileRecord);

pub(super) struct Evidence<'a> {
    pub store: &'a OpenStore,
    pub files: &'a Files,
    pub lineage: &'a Lineage,
    /// What the file's path holds now.
    pub live: Option<Revision>,
}

impl Evidence<'_> {
    /// Whether the change is unproven, and is known to be void or was outlasted by the old version.
    pub fn came_to_nothing(&self, (call, record): RecordedChange) -> bool {
        let is_later = |id| self.call(id).is_some_and(|other| other.sequence > call.sequence);
        let is_outlasted = || match &record.renamed_from {
            Some(from) => !self.files.is_missing(from.as_ref()) && self.live != record.after,
            None => {
                self.live == record.before
                    || self
                        .lineage
                        .edits()
                        .any(|it| it.before == record.before && is_later(it.call))
            }
        };
        self.is_unproven(call) && (self.lineage.is_void(call.id) || is_outlasted())
    }

    /// The first call among `changes` that nothing shows to have changed this file.
    pub fn first_unproven(&self, changes: &[RecordedChange]) -> Option<CallId> {
        let unproven = changes.iter().map(|(call, _)| *call).filter(|call| self.is_unproven(call));
        // Only the file's log shows that a change at another path was one of this file.
        let strays =
            changes.windows(2).filter(|pair| pair[0].1.path.as_ref() != pair[1].1.old_path());
        // Or that the file at a path is the one that a rename put there, once its bytes are others.
        let is_other =
            self.live.is_some() && changes.last().is_some_and(|it| it.1.after != self.live);
        let renames = changes.iter().filter(|(_, it)| is_other && it.renamed_from.is_some());
        let strays = strays.map(|pair| pair[0].0).chain(renames.map(|(call, _)| *call));
        let strays = strays.filter(|call| !self.lineage.history.records(call.id));
        unproven.chain(strays).next().map(|call| call.id)
    }

    /// The first call that leaves open whether one of `changes` stands, since neither the file's log
    /// nor its own says that it was made.
    pub fn first_in_doubt(&self, changes: &[RecordedChange]) -> Option<CallId> {
        let mut doubts = changes.iter().filter_map(|(call, _)| self.lineage.doubt_about(call.id));
        doubts.find(|&id| self.call(id).is_none_or(|it| it.state != CallState::Made))
    }

    /// A call that was never marked, and that the file's log lacks, was killed before it wrote there,
    /// or lost those lines in a power cut.
    fn is_unproven(&self, call: &RecordedCall) -> bool {
        call.state != CallState::Made && !self.lineage.history.records(call.id)
    }

    fn call(&self, id: CallId) -> Option<RecordedCall> {
        self.store.call(id).ok().flatten()
    }
}
