//! Lists of calls in the order of their sequence numbers: of all, of each working tree, and of each
//! caller in it. They are read from the end, so a question costs the same however long they are.

use std::cmp::Reverse;
use std::path::Path;

use hledit_core::plan::{CallId, CallerId};

use super::eviction::LIFE;
use super::log::MAX_LOG_BYTES;
use super::open::{OpenStore, key_of, now};
use super::records::{CallRecord, Listed};
use crate::diagnostic::store_error::StoreError;

/// How many of the newest calls are looked through for those of other trees that reach into one.
const RECENT_CALLS: usize = 200;

/// One of the lists.
#[derive(Clone, Copy)]
pub(crate) enum Index<'a> {
    All,
    Tree(&'a Path),
    /// The calls in a tree of one caller, or those that had none.
    Caller(&'a Path, Option<CallerId>),
}

impl Index<'_> {
    /// Its folder and its name.
    pub(super) fn place(self) -> (String, String) {
        let folder = |tree| format!("tree-{}", key_of(tree).as_str());
        match self {
            Self::All => ("trees".into(), "all".into()),
            Self::Tree(tree) => (folder(tree), "all".into()),
            Self::Caller(tree, None) => (folder(tree), "none".into()),
            Self::Caller(tree, Some(caller)) => (folder(tree), caller.to_string()),
        }
    }
}

/// The deepest folder that holds all the files of `record`.
pub(super) fn common_folder(record: &CallRecord) -> Option<&Path> {
    let first = record.paths().next()?.parent();
    record.paths().fold(first, |all, path| all?.ancestors().find(|it| path.starts_with(it)))
}

impl OpenStore {
    /// Gives the call its sequence number, has `add_record` record it, and lists it.
    pub(super) fn enlist(
        &self,
        call: CallId,
        record: &CallRecord,
        add_record: impl Fn(u64) -> Result<(), StoreError>,
    ) -> Result<u64, StoreError> {
        let mut sequence = 0;
        self.backend()?.exclusively(&mut || {
            let last = self.lines(Index::All)?.find_map(Result::transpose).transpose()?;
            sequence = last.map_or(1, |last| last.sequence.saturating_add(1));
            // A call whose record fails is listed all the same, so that no undo passes over it.
            let mut outcome = add_record(sequence);
            let trees = record.tree.iter().map(AsRef::as_ref);
            let indexes =
                trees.flat_map(|it| [Index::Tree(it), Index::Caller(it, record.caller_id())]);
            for index in [Index::All].into_iter().chain(indexes) {
                let folder = common_folder(record).filter(|_| matches!(index, Index::All));
                let listed =
                    Listed { call, sequence, time: record.time, folder: folder.map(Into::into) };
                let (folder, name) = index.place();
                outcome = outcome.and(self.log(&folder, &name)?.add_within(&listed, MAX_LOG_BYTES));
            }
            self.sequence.get_or_init(|| (sequence, outcome.is_ok()));
            outcome
        })?;
        Ok(sequence)
    }

    fn lines(
        &self,
        index: Index,
    ) -> Result<impl Iterator<Item = Result<Option<Listed>, StoreError>> + use<'_>, StoreError>
    {
        let (folder, name) = index.place();
        Ok(self.log(&folder, &name)?.newest_first())
    }

    /// The calls in `index` that have not expired, newest first. A `None` is one that cannot be read.
    pub fn listed(
        &self,
        index: Index,
    ) -> Result<impl Iterator<Item = Option<Listed>> + use<'_>, StoreError> {
        let oldest = now().saturating_sub(LIFE.as_secs());
        let mut lines = self.lines(index)?;
        // A store that cannot be used must not look like one with a torn line.
        let first = lines.next().transpose()?;
        let lines = first.into_iter().chain(lines.map(|line| line.ok().flatten()));
        Ok(lines.take_while(move |line| line.as_ref().is_none_or(|it| it.time >= oldest)))
    }

    /// The newest `count` calls of `tree`, and recent ones of any tree that may have changed files in
    /// it, newest first.
    pub fn calls_near(&self, tree: &Path, count: usize) -> Result<Vec<CallId>, StoreError> {
        let mut calls = Vec::from_iter(self.listed(Index::Tree(tree))?.flatten().take(count));
        let oldest = calls.get(count - 1).map_or(0, |call| call.sequence);
        let recent = self.listed(Index::All)?.take(RECENT_CALLS).flatten();
        calls.extend(recent.take_while(|call| call.sequence > oldest).filter(|call| {
            let folder = call.folder.as_ref().map(AsRef::<Path>::as_ref);
            folder.is_some_and(|folder| folder.starts_with(tree) || tree.starts_with(folder))
        }));
        calls.sort_by_key(|call| Reverse(call.sequence));
        calls.dedup_by_key(|call| call.call);
        Ok(calls.into_iter().map(|call| call.call).collect())
    }
}
