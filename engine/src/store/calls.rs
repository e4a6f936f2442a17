//! The log of each call: what it did to which files, and what took it back.

use std::path::{Path, PathBuf};

use hledit_core::plan::{self, CallId, CallState};

use super::log::Log;
use super::open::OpenStore;
use super::paths::state_of;
use super::records::{CallLine, CallRecord};
use crate::diagnostic::store_error::StoreError;
use crate::disk::Verdict;

pub(super) const CALLS: &str = "by-id";

/// A call, with all its commits as one.
#[derive(Clone, Debug)]
pub(crate) struct RecordedCall {
    pub id: CallId,
    pub sequence: u64,
    pub record: CallRecord,
    /// It is void if all its commits are, and begun if one is.
    pub state: CallState,
    /// The calls that set out to take it back.
    undos: Vec<CallId>,
    /// The paths of its commit that is only begun, if there is one.
    begun_paths: Vec<PathBuf>,
}

impl OpenStore {
    fn call_log(&self, id: CallId) -> Result<Log<'_>, StoreError> {
        self.log(CALLS, &id.to_string())
    }

    /// Records a commit that is about to be made. Gives the call's sequence number.
    pub fn begin_commit(&self, id: CallId, record: CallRecord) -> Result<u64, StoreError> {
        let add = |sequence| {
            self.call_log(id)?.add(&CallLine::Commit(sequence, record.clone().into())).map(drop)
        };
        let sequence = match self.sequence.get() {
            Some(&(sequence, is_listed)) => {
                add(sequence).and(is_listed.then_some(sequence).ok_or(StoreError::Unlisted))
            }
            None => self.enlist(id, &record, add),
        }?;
        for &undone in record.reversal.iter().flat_map(|it| it.calls()) {
            self.call_log(undone)?.add(&CallLine::Undo(id))?;
        }
        Ok(sequence)
    }

    /// Says what became of the call's last commit, which changed `paths`.
    pub fn end_commit<'p>(
        &self,
        id: CallId,
        paths: impl Iterator<Item = &'p Path>,
        state: CallState,
    ) {
        paths.for_each(|path| self.mark_change(path, id, state));
        // If this fails the call looks killed, and the logs of its paths tell what it did.
        _ = self.call_log(id).and_then(|log| log.add(&CallLine::Mark(state)));
    }

    /// Says what settling its journal has made of a killed call's last commit.
    pub fn settle_call(&self, id: CallId, verdict: Verdict) {
        if let Ok(Some(call)) = self.call(id)
            && call.state == CallState::Begun
        {
            self.end_commit(id, call.begun_paths.iter().map(PathBuf::as_path), state_of(verdict));
        }
    }

    /// `None` if the call is not on record. It is damaged if any line of its log is torn.
    pub fn call(&self, id: CallId) -> Result<Option<RecordedCall>, StoreError> {
        let (mut commits, mut undos, mut mark) = (Vec::new(), Vec::new(), None);
        for line in self.call_log(id)?.newest_first() {
            match line?.ok_or(StoreError::Damaged)? {
                CallLine::Commit(sequence, record) => {
                    commits.push((sequence, *record, mark.take().unwrap_or(CallState::Begun)));
                }
                CallLine::Mark(state) => _ = mark.get_or_insert(state),
                CallLine::Undo(undo) => undos.push(undo),
            }
        }
        let Some((sequence, first, _)) = commits.last() else { return Ok(None) };
        let CallRecord { time, caller, tree, encoding, reversal, .. } = first.clone();
        let record = CallRecord { time, caller, tree, encoding, reversal, ..CallRecord::default() };
        let (sequence, state, begun_paths) = (*sequence, CallState::Void, Vec::new());
        let mut call = RecordedCall { id, sequence, record, state, undos, begun_paths };
        for (_, commit, state) in commits.into_iter().rev().filter(|it| it.2 != CallState::Void) {
            if state == CallState::Begun {
                call.begun_paths = commit.paths().map(Into::into).collect();
            }
            call.state = if call.state == CallState::Begun { call.state } else { state };
            call.record.files.extend(commit.files);
            call.record.folders.extend(commit.folders);
            call.record.removed_folders.extend(commit.removed_folders);
            call.record.moved_folders.extend(commit.moved_folders);
        }
        Ok(Some(call))
    }

    /// Whether an undo has taken `call` back, and has not been taken back itself. Whether a killed
    /// undo or redo did its work is left to the steps of each file.
    pub fn is_undone(&self, call: &RecordedCall) -> bool {
        let load = |id| self.call(id).ok().flatten();
        let mut has_killed_redo = false;
        let is_undone = plan::is_undone(call.id, |id| {
            let undos =
                if id == call.id { Some(call.undos.clone()) } else { load(id).map(|it| it.undos) };
            let undos = Vec::from_iter(undos.into_iter().flatten().filter_map(load));
            has_killed_redo |= id != call.id && undos.iter().any(|it| it.state == CallState::Begun);
            let made = undos.iter().filter(|it| it.state == CallState::Made);
            made.map(|it| (it.id, it.sequence)).collect()
        });
        is_undone && !has_killed_redo
    }
}
