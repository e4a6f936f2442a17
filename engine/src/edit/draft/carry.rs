//! Finding the version that a job was written against, when that is not its draft's current one.

use std::rc::Rc;

use hledit_core::{FileHash, RebaseError, Splices};

use super::rehearsal::{Rehearsal, is_retry};
use super::{Draft, Refusal, Turn};
use crate::edit::lower::{Lowering, Resolved};
use crate::edit::recover::recover;
use crate::error::{ErrorKind, StaleReason};
use crate::version::Version;

impl Draft {
    /// The job's splices on `current`; `None` if it was written against that very version.
    pub(super) fn carry<'c>(
        &mut self,
        turn: Turn,
        lowering: &Lowering,
        current: &'c Version,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Splices<'c>>, Refusal> {
        if let Some(rehearsal) = self.rehearsal.as_ref().filter(|_| turn.job.counts_on_last()) {
            let stale = Stale { turn, lowering, current, named: rehearsal.snapshot };
            let pictured = rehearsal.text().ok_or_else(|| stale.blind(StaleReason::Numbers))?;
            let differs = pictured.bytes() != current.bytes();
            return differs.then(|| stale.recover(pictured, current, warnings)).transpose();
        }
        let named = turn.job.hash.or(self.last_result);
        let Some(named) = named.filter(|hash| !hash.names(&current.revision())) else {
            return Ok(None);
        };
        let stale = Stale { turn, lowering, current, named };
        if let Some((version, before)) = self.version(named) {
            let mut resolved = Resolved::default();
            let splices = lowering.lower(&turn.job.path, &version.text, &mut resolved)?;
            warnings.extend(resolved.warnings());
            return stale.follow(self, splices, *before).map(Some);
        }
        let snapshot = Rc::new(stale.snapshot()?);
        if self.last_result.is_none() && is_retry(turn, &snapshot, current) {
            return Err(stale.blind(StaleReason::Rebase(RebaseError::Already)));
        }
        let found = stale.recover(&snapshot, &self.named[0].0, warnings)?;
        let carried = stale.follow(self, found, 0)?;
        if self.edits.is_empty() && turn.later.iter().any(|job| job.counts_on_last()) {
            self.rehearsal.get_or_insert_with(|| Box::new(Rehearsal::of(snapshot)));
        }
        Ok(Some(carried))
    }

    /// The version of this call that `hash` names, and the number of edits before it.
    pub(super) fn version(&self, hash: FileHash) -> Option<&(Rc<Version>, usize)> {
        self.named.iter().rfind(|(version, _)| hash.names(&version.revision()))
    }
}

/// A job that was written against `named`, which `current` is not.
struct Stale<'a, 'c> {
    turn: Turn<'a>,
    lowering: &'a Lowering<'a>,
    current: &'c Version,
    named: FileHash,
}

impl<'c> Stale<'_, 'c> {
    fn snapshot(&self) -> Result<Version, Refusal> {
        let Turn { call, job, .. } = self.turn;
        let found = call.store.find(&job.path, self.named).map_err(StaleReason::Store);
        let bytes = found.map_err(|reason| self.blind(reason))?;
        let version = bytes.and_then(|bytes| Version::decode(bytes, call.codec).ok());
        version.ok_or_else(|| self.blind(StaleReason::Unknown))
    }

    /// Carries the job by comparing two texts.
    fn recover<'l>(
        &self,
        from: &Version,
        to: &'l Version,
        warnings: &mut Vec<String>,
    ) -> Result<Splices<'l>, Refusal> {
        let Turn { job, trust, .. } = self.turn;
        let from = (self.named, &from.text);
        recover(&job.path, self.lowering, trust, from, &to.text, warnings).map_err(|kind| match kind {
            ErrorKind::Stale {
                reason:
                    reason @ StaleReason::Rebase(RebaseError::Already | RebaseError::TooDifferent),
                ..
            } => self.blind(reason),
            kind => kind.into(),
        })
    }

    /// Carries `splices` through the draft's own edits, but for the first `before`.
    fn follow(
        &self,
        draft: &Draft,
        splices: Splices,
        before: usize,
    ) -> Result<Splices<'c>, Refusal> {
        let followed =
            self.lowering.narrow(splices).follow(&draft.edits[before..], &self.current.text);
        followed.map_err(|error| {
            let (reason, lines) = match error {
                RebaseError::Doubt { near, .. } => (StaleReason::EarlierTarget, Vec::from([near])),
                _ => (StaleReason::Rebase(error), Vec::new()),
            };
            Refusal { kind: ErrorKind::Stale { named: self.named, reason }, lines }
        })
    }

    /// A refusal with no alignment to go by, so the lines concerned are those that the job names.
    fn blind(&self, reason: StaleReason) -> Refusal {
        let (path, text) = (&self.turn.job.path, &self.current.text);
        let lines = match self.lowering.lower(path, text, &mut Resolved::default()) {
            Ok(splices) => splices.as_slice().iter().map(|splice| splice.old.clone()).collect(),
            Err(kind) => kind.lines(),
        };
        Refusal { kind: ErrorKind::Stale { named: self.named, reason }, lines }
    }
}
