//! The log of each path. The core makes out from these which file is which.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use hledit_core::Revision;
use hledit_core::plan::{
    self, CallId, CallState, Event, FileId, Fingerprint, Lineage, PathChange, PathKey, Seen,
};

use super::backend::{EDITED, PATH_LOG};
use super::log::{Log, MAX_LOG_BYTES, parse};
use super::open::{OpenStore, key_of, now};
use super::records::PathLine;
use crate::diagnostic::store_error::StoreError;
use crate::disk::{Receipt, Verdict, rescue_abandoned};
use crate::files::protect::is_secret;
use crate::files::version::Version;

/// The versions that the changes in a path's `log` lead from, through or to.
pub(super) fn edited_revisions(log: &[u8]) -> HashSet<Revision> {
    let changes = log.split(|&byte| byte == b'\n').filter_map(|line| match parse(line)? {
        PathLine::Change(change, _) => Some(change),
        _ => None,
    });
    let steps = changes.flat_map(|change| change.exit.into_iter().chain(change.steps));
    steps.flat_map(|step| [step.before, step.after]).flatten().collect()
}

pub(super) fn state_of(verdict: Verdict) -> CallState {
    match verdict {
        Verdict::Made => CallState::Made,
        Verdict::Void => CallState::Void,
    }
}

impl OpenStore {
    fn path_log(&self, key: &PathKey) -> Result<Log<'_>, StoreError> {
        self.log(key.as_str(), PATH_LOG)
    }

    /// Keeps a version whose tag is handed out. If that fails, the call that needs it says so.
    pub fn keep(&self, path: &Path, version: &Version) {
        if self.put_unless_secret(path, version) {
            _ = self
                .note_seen(path, Seen { revision: version.revision(), time: now(), view: None });
        }
    }

    /// Stores a version that no undo needs, and says whether it did.
    pub fn put_unless_secret(&self, path: &Path, version: &Version) -> bool {
        !self.is_off() && !is_secret(path) && self.put(path, version).is_ok()
    }

    /// Notes that a caller has been shown a version.
    pub fn note_seen(&self, path: &Path, seen: Seen) -> Result<(), StoreError> {
        let key = key_of(path);
        let last = self.path_log(&key)?.newest_first().next().transpose()?.flatten();
        let is_known =
            |last: Seen| last.revision == seen.revision && last.view.or(seen.view).is_none();
        if matches!(last, Some(PathLine::Seen(last)) if is_known(last)) {
            return Ok(());
        }
        // A reader holds no lock, so it leaves the trimming to the next change for as long as it can.
        self.path_log(&key)?.add_within(&PathLine::Seen(seen), 2 * MAX_LOG_BYTES)
    }

    /// Records a change that is about to be made, under the lock of the file if it exists.
    pub fn begin_change(
        &self,
        key: &PathKey,
        change: PathChange,
        receipt: Option<Receipt>,
        is_first: bool,
    ) -> Result<(), StoreError> {
        if is_first {
            self.backend()?.append(key.as_str(), EDITED, b"")?;
        }
        self.path_log(key)?.add_within(&PathLine::Change(change.into(), receipt), MAX_LOG_BYTES)
    }

    /// If this fails the change looks killed, and the file itself tells what became of it.
    pub fn mark_change(&self, path: &Path, call: CallId, state: CallState) {
        _ = self.path_log(&key_of(path)).and_then(|log| log.add(&PathLine::Mark(call, state)));
    }

    /// Whether the log of its call says that `change` was made, though that of its path has no mark.
    fn confirms(&self, change: &PathChange) -> bool {
        let call = self.call(change.call).ok().flatten().filter(|it| it.state == CallState::Made);
        let mut files = call.iter().flat_map(|it| &it.record.files);
        files.any(|it| (it.file, it.after) == (Some(change.files.left), change.after))
    }

    /// What `look` makes of the events of the path with this `key`, which it gets newest first. `judge`
    /// says what became of the last change, if that was killed.
    fn with_events<T>(
        &self,
        key: &PathKey,
        judge: impl FnOnce(CallId, &Receipt) -> Option<Verdict>,
        look: impl FnOnce(&mut dyn Iterator<Item = Event>) -> T,
    ) -> Result<T, StoreError> {
        let (mut marks, mut judge, mut fault) = (HashMap::new(), Some(judge), None);
        let (lines, mut calls) = (self.path_log(key)?.newest_first(), HashSet::new());
        let lines = lines.map_while(|line| line.map_err(|error| fault = Some(error)).ok());
        let outcome = look(&mut lines.filter_map(|line| match line? {
            PathLine::Seen(seen) => Some(Event::Seen(seen)),
            PathLine::Change(change, receipt) => {
                let judge = judge.take();
                let judged = || judge?(change.call, &receipt?).map(state_of);
                let is_last = calls.insert(change.call);
                let told = || (is_last && self.confirms(&change)).then_some(CallState::Made);
                let state = marks.remove(&change.call).or_else(judged).or_else(told);
                Some(Event::Change(change, state.unwrap_or(CallState::Begun)))
            }
            PathLine::Mark(call, state) => {
                marks.entry(call).or_insert(state);
                None
            }
        }));
        fault.map_or(Ok(outcome), Err)
    }

    /// The file that `path` stands for, if it has had a change. `live` is what it holds now.
    ///
    /// This is asked before a new change is staged. That will destroy the evidence of what a killed
    /// change did, so the verdict goes on record here, and what others wrote to its files is saved.
    pub fn occupant(
        &self,
        path: &Path,
        live: Option<Revision>,
    ) -> Result<Option<FileId>, StoreError> {
        let judge = |call, receipt: &Receipt| {
            rescue_abandoned(receipt, path);
            receipt
                .verdict(path)
                .inspect(|&verdict| self.mark_change(path, call, state_of(verdict)))
        };
        self.with_events(&key_of(path), judge, |events| plan::occupant(events, live))
    }

    /// The call that took `file` from `path`, which now holds `live`, to another.
    pub fn departure(
        &self,
        path: &Path,
        live: Option<Revision>,
        file: FileId,
    ) -> Result<Option<CallId>, StoreError> {
        let judge = |_, receipt: &Receipt| receipt.verdict(path);
        self.with_events(&key_of(path), judge, |events| plan::departure(events, live, file))
    }

    /// Whether a change at `path` may have answered `request`. This is much quicker than to read them.
    pub fn mentions(&self, path: &Path, request: Fingerprint) -> bool {
        let log = self.backend().and_then(|it| it.get(key_of(path).as_str(), PATH_LOG));
        let mention = log.ok().flatten().zip(serde_json::to_vec(&request).ok());
        mention.is_some_and(|(log, number)| memchr::memmem::find(&log, &number).is_some())
    }

    /// The past of `file`, or else of the file that `path` stands for. `live` is what that holds now.
    pub fn lineage(
        &self,
        path: &Path,
        file: Option<FileId>,
        live: Option<Revision>,
    ) -> Result<Lineage, StoreError> {
        let own = key_of(path);
        Lineage::trace(own.clone(), file, live, |key| {
            let judge = |_, receipt: &Receipt| (*key == own).then(|| receipt.verdict(path))?;
            self.with_events(key, judge, |all| all.collect())
        })
    }
}
