//! From the planner's answers to what a verb reports.

use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;

use hledit_core::Revision;
use hledit_core::plan::{Conflict, Edit, Fault, Obstacle, Outcome, Refusal, Staleness};

use super::changes::Changes;
use super::files::Files;
use super::gather::Gathered;
use super::job::Job;
use crate::call::Call;
use crate::diagnostic::current::Current;
use crate::diagnostic::error::Error;
use crate::diagnostic::kind::ErrorKind;
use crate::diagnostic::notice::Notice;
use crate::diagnostic::stale::StaleReason;
use crate::disk::DiskError;
use crate::files::origin::Origin;
use crate::files::version::Version;
use crate::transaction::report::Report;

/// How far a call got.
#[derive(Default)]
pub(crate) struct Progress {
    /// One for each job that was carried out, or would be.
    pub reports: Vec<Report>,
    /// The index of the job that was refused, and why.
    pub failure: Option<(usize, Error)>,
    pub changes: Changes,
    /// The versions that an undo would need, each with the index of a report for its file.
    pub(super) replaced: Vec<(usize, PathBuf, Revision)>,
    /// Whether the store has failed a change, so that the call cannot be undone as a whole.
    pub(super) is_unrecorded: bool,
}

impl Progress {
    pub fn refused(index: usize, error: Error) -> Self {
        Self { failure: Some((index, error)), ..Self::default() }
    }

    /// Adds the progress of the jobs that come next.
    pub(super) fn extend(&mut self, next: Self) {
        let done = self.reports.len();
        self.reports.extend(next.reports);
        self.changes.extend(next.changes, done);
        self.failure = next.failure.map(|(index, error)| (done + index, error));
        self.is_unrecorded |= next.is_unrecorded;
        let replaced = next.replaced.into_iter();
        self.replaced.extend(replaced.map(|(index, path, old)| (done + index, path, old)));
    }
}

pub(super) fn report(job: &Job, mut outcome: Outcome) -> Report {
    let notices = job.notices.iter().cloned().chain(outcome.notices.drain(..));
    Report {
        shown: job.destination().shown.clone(),
        path: job.destination().path.clone(),
        renamed_from: outcome.renamed_from.map(|_| job.file.shown.clone()),
        notices: notices.map(Notice::Plan).collect(),
        outcome,
        call: None,
        lsp_notes: None,
    }
}

/// Warns once of each changed file that was not meant to be edited by hand.
pub(super) fn tell_origins(files: &Files, reports: &mut [Report]) {
    let mut told = HashSet::new();
    for Report { outcome, notices, .. } in reports {
        let old = files.entries[outcome.renamed_from.unwrap_or(outcome.file)].version.as_ref();
        let is_edited =
            |old: &&Rc<Version>| outcome.revision.is_some_and(|it| it != old.revision());
        let old = old.filter(is_edited).filter(|_| told.insert(outcome.file));
        notices.extend(old.and_then(|old| Origin::of(old.text.body())).map(
            |origin| match origin {
                Origin::LfsPointer => Notice::LfsPointer,
                Origin::Generated => Notice::Generated,
            },
        ));
    }
}

/// The refusal of `job`, with the header and rows that its file has after the call.
pub(super) fn explain(
    call: &Call,
    (files, gathered): (&mut Files, &mut Gathered),
    job: &Job,
    refusal: Refusal<Version>,
) -> Error {
    let Refusal { target, fault, file, current, lines, is_of_older_version } = refusal;
    let entry = &mut files.entries[file];
    let place = if entry.path == job.file.path { &job.file } else { job.destination() };
    let is_only_previewed = |tag| {
        let is_stored =
            || call.store.lineage(&place.path, None, None).map(|it| it.sighting(tag).is_some());
        call.store.was_previewed(&place.path, tag) && is_stored().is_ok_and(|is| !is)
    };
    // A tag is the licence to overwrite, so it goes only to a caller who is shown what would be lost.
    let would_overwrite = matches!(fault, Fault::Exists) || matches!(*job.edit, Edit::Write(_));
    let kind = match fault {
        Fault::Unreadable | Fault::Exists if entry.version.is_none() && !entry.is_missing() => {
            entry.fault.take().unwrap_or(DiskError::Changed.into())
        }
        Fault::Unreadable => match (entry.fault.take(), &entry.version) {
            (Some(fault), _) => fault,
            (_, Some(version)) if version.is_lossy() => {
                version.decoding_fault(&call.format(&entry.path))
            }
            _ if matches!(*job.edit, Edit::Splices(_)) => DiskError::Changed.into(),
            _ => ErrorKind::Removed,
        },
        Fault::Exists if matches!(*job.edit, Edit::Write(_)) => ErrorKind::Exists,
        Fault::Exists => ErrorKind::PathTaken,
        Fault::Ops(error) => error.into(),
        Fault::Lower(error) => error.into(),
        Fault::Content(error) => error.into(),
        Fault::Hunks(error) => error.into(),
        Fault::Syntax(error) => error.into(),
        Fault::Pasted(line) => ErrorKind::PastedLabels(line),
        Fault::Nul => ErrorKind::NewTextBinary,
        Fault::TooLarge => DiskError::TooLarge.into(),
        Fault::Version(kind) => kind,
        Fault::Stale(named, Staleness::Unknown) => {
            let reason = match gathered.store_faults[gathered.origins[target]].take() {
                Some(error) => StaleReason::Store(error),
                None if call.store.was_previewed(&place.path, named) => StaleReason::DryRun,
                None => StaleReason::Unknown,
            };
            ErrorKind::Stale { named, reason }
        }
        Fault::Stale(named, Staleness::Overwrite) if is_only_previewed(named) => {
            ErrorKind::Stale { named, reason: StaleReason::DryRun }
        }
        Fault::Stale(named, staleness) => {
            ErrorKind::Stale { named, reason: stale_reason(staleness) }
        }
    };
    // A call that wrote the version has kept it, and one that only planned it hands out no tag for it.
    let is_current =
        |found: &&Rc<Version>| current.as_ref().is_some_and(|it| Rc::ptr_eq(it, found));
    if let Some(found) = entry.version.as_ref().filter(is_current) {
        call.store.keep(&entry.path, found);
    }
    let quoted = job.edit.old_string().unwrap_or_default();
    let current = current.and_then(|it| match would_overwrite {
        true => Current::whole(&place.shown, &it).filter(|_| !it.is_lossy()),
        false => Some(Current::around(&place.shown, &it, &lines, quoted)),
    });
    let current = current.map(|it| Current { is_newer: is_of_older_version, ..it });
    kind.at(&place.shown).showing(current)
}

pub(crate) fn stale_reason(staleness: Staleness) -> StaleReason {
    match staleness {
        Staleness::Conflict(Conflict { obstacle, written, .. }) => {
            let line = hledit_core::LineNumber::of(written.start);
            match obstacle {
                Obstacle::EarlierTarget => StaleReason::EarlierTarget,
                Obstacle::EarlierCall => StaleReason::EarlierCall(line),
                Obstacle::AnotherFile => StaleReason::AnotherFile,
                Obstacle::Copied => StaleReason::Copied(line),
                Obstacle::Already => StaleReason::Already,
                Obstacle::MadeOnce => StaleReason::MadeOnce,
                Obstacle::PastedIn(name) => StaleReason::PastedIn(line, name),
                Obstacle::Twin => StaleReason::Twin(line),
                Obstacle::Returned => StaleReason::Returned(line),
                Obstacle::Doubt => StaleReason::Doubt(line),
                Obstacle::TooDifferent => StaleReason::TooDifferent,
            }
        }
        Staleness::Already => StaleReason::Already,
        Staleness::MadeOnce => StaleReason::MadeOnce,
        Staleness::Unknown => StaleReason::Unknown,
        Staleness::Numbers => StaleReason::Numbers,
        Staleness::OnlyInCurrent => StaleReason::OnlyInCurrent,
        Staleness::Overwrite => StaleReason::Overwrite,
        Staleness::Missing => StaleReason::Missing,
        Staleness::Occupied => StaleReason::Occupied,
    }
}
