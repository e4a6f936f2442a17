//! Carrying out a plan's changes.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use hledit_core::plan::{self, CallState, Edit};

use super::files::Files;
use super::job::{Atomicity, Job, Options};
use super::layout::Layout;
use super::outcome::Progress;
use super::record::{self, PlannedChange, Recorder};
use super::resend::Tagless;
use crate::call::Call;
use crate::diagnostic::argument_error::ArgumentError;
use crate::diagnostic::error::Error;
use crate::diagnostic::kind::ErrorKind;
use crate::diagnostic::notice::Notice;
use crate::disk::{self, CommitError, CommitOptions, Deferral, DiskError, Held, Restore};
use crate::files::version::Version;
use crate::store::StoreError;

type Planned = plan::FileChange<Version>;

/// A commit that failed.
pub(super) struct CommitFailure {
    /// The index of the first job that had a part in the change at fault.
    pub job: usize,
    pub error: Error,
    /// Whether the jobs before it could still be carried out by themselves.
    pub spares_earlier_jobs: bool,
}

/// Makes `planned`, or in a dry run checks it, and adds to the reports what the caller should know.
pub(super) fn commit(
    call: &Call,
    files: &mut Files,
    (jobs, planned): (&[Job], &[Planned]),
    requests: &HashMap<&Path, Tagless>,
    options: &Options,
    progress: &mut Progress,
) -> Result<(), CommitFailure> {
    let paths: Vec<_> = planned.iter().map(|it| files.entries[it.file].path.clone()).collect();
    let continued: HashSet<_> = planned.iter().filter_map(|it| it.origin).collect();
    let changes = planned.iter().zip(&paths).map(|(planned, path)| {
        let held = files.entries[planned.file].held.as_ref();
        let deleted = held.filter(|_| !continued.contains(&planned.file));
        let old_properties = deleted.and_then(|held| held.properties().ok());
        let request = requests.get(path.as_path()).map(|it| it.request);
        PlannedChange { planned, path, old_mode: held.map(Held::mode), old_properties, request }
    });
    let changes = Vec::from_iter(changes);
    if options.is_already_made {
        let store_faults = Recorder::new(call, &changes).begin(options, Restore::new(), |_| None);
        record::end(call, &changes, CallState::Made);
        finish(call, &changes, store_faults, progress);
        return Ok(());
    }
    let layout = Layout::new(&changes, &options.moved_folders).map_err(|index| {
        let wanted = "apart from the folders that the call renames";
        let error = ErrorKind::from(ArgumentError::Value { key: "path", wanted });
        let error = error.at(shown(jobs, &paths[index]));
        CommitFailure { job: planned[index].first_target, error, spares_earlier_jobs: false }
    })?;
    let (journal, no_journal) = journal(call, planned.len(), options);
    progress.reports[0].notices.extend(no_journal.map(|error| Notice::NoJournal(error.into())));
    let commit_options = CommitOptions {
        journal: journal.as_deref(),
        in_place: call.in_place,
        keeps_appended: true,
        remove_if_empty: &options.remove_if_empty,
        restore: Some(&options.restore),
        moved_folders: &layout.moved_folders,
        call: Some(call.id),
    };
    let failure = |error| failure(jobs, (&changes, &layout), error, &commit_options);
    let on_disk = layout.disk_changes(files, &changes);
    if options.dry_run {
        return disk::check(&on_disk, &commit_options).map_err(failure);
    }

    // A signal also waits for the store to hear how the commit ended.
    let _deferral = Deferral::begin();
    let recorder = Recorder::new(call, &changes);
    let staged = disk::stage(on_disk, &commit_options).map_err(failure)?;
    let receipts = staged.receipts();
    let receipt = |index: usize| receipts[layout.on_disk[index]].clone();
    let store_faults = recorder.begin(options, staged.removed_folders().clone(), receipt);
    let installed = match call.check_cancelled() {
        Ok(()) => staged.install(|| record::end(call, &changes, CallState::Made)),
        Err(kind) => {
            record::end(call, &changes, CallState::Void);
            let error = kind.at(&jobs[0].file.shown);
            return Err(CommitFailure { job: 0, error, spares_earlier_jobs: false });
        }
    };
    let installed = installed.map_err(|error| {
        // A change that stays must stay on record. The call then looks killed, which is the truth.
        match &error.not_taken_back {
            None => record::end(call, &changes, CallState::Void),
            // With no journal left to settle, nothing else would show which files it changed.
            Some(left)
                if (journal.is_none() || matches!(left.cause, DiskError::Changed))
                    && layout.moved_folders.is_empty() =>
            {
                for (change, index) in changes.iter().zip(&layout.on_disk) {
                    let state = match (left.standing.contains(index), &left.cause) {
                        (false, _) => CallState::Void,
                        (true, DiskError::Changed) => CallState::Made,
                        // It may be half taken back. With no mark, the next call looks at its files.
                        (true, _) => continue,
                    };
                    call.store.mark_change(change.path, call.id, state);
                }
            }
            Some(_) => {}
        }
        failure(error)
    })?;
    let outcomes = layout.on_disk.iter().map(|&index| &installed.outcomes[index]);
    for (change, outcome) in changes.iter().zip(outcomes) {
        let notices = &mut progress.reports[change.planned.first_target].notices;
        notices.extend(outcome.unsynced.as_ref().map(|why| Notice::Unsynced(why.to_string())));
        notices.extend(outcome.unlocked.then_some(Notice::Unlocked));
        notices.extend(outcome.has_writer.then_some(Notice::OpenForWriting));
        notices.extend(outcome.kept.as_ref().map(|it| Notice::Kept(call.scope.shown_name(it))));
    }
    finish(call, &changes, store_faults, progress);
    Ok(())
}

/// Says in the reports whether a commit that is made can be undone.
fn finish(
    call: &Call,
    changes: &[PlannedChange],
    store_faults: Vec<Option<StoreError>>,
    progress: &mut Progress,
) {
    for (change, fault) in changes.iter().zip(store_faults) {
        let index = change.planned.first_target;
        let notices = &mut progress.reports[index].notices;
        progress.is_unrecorded |= fault.is_some();
        match (fault, &change.planned.old) {
            (Some(StoreError::Off), _) | (None, None) => {}
            (Some(error), _) => notices.push(Notice::NotUndoable(error.into())),
            (None, Some(old)) => {
                progress.replaced.push((index, change.path.into(), old.revision()))
            }
        }
    }
    let changed = progress.reports.iter_mut().filter(|report| report.outcome.is_change);
    changed.for_each(|report| report.call = Some(call.id));
}

/// The folder for the commit's journal if it is to have one, or else why it goes without.
fn journal(
    call: &Call,
    changes: usize,
    options: &Options,
) -> (Option<PathBuf>, Option<StoreError>) {
    if options.atomicity == Atomicity::InOrder && !call.in_place {
        return (None, None);
    }
    // One rename is whole or absent by itself.
    let is_needed = options.atomicity == Atomicity::Required || call.in_place || changes > 1;
    match call.store.journal_folder() {
        Ok(folder) => (is_needed.then_some(folder), None),
        Err(StoreError::NoJournal) if !is_needed => (None, None),
        Err(error) => (None, Some(error)),
    }
}

fn shown<'j>(jobs: &'j [Job], path: &Path) -> &'j str {
    let mut places = jobs.iter().flat_map(Job::places);
    places.find(|place| place.path == path).map_or("", |place| &place.shown)
}

fn failure(
    jobs: &[Job],
    (changes, layout): (&[PlannedChange], &Layout),
    error: CommitError,
    options: &CommitOptions,
) -> CommitFailure {
    let change = |index| &changes[layout.planned(index)];
    let shown = |index| shown(jobs, change(index).path);
    let job = change(error.index).planned.first_target;
    let spares_earlier_jobs = error.not_taken_back.is_none();
    let has_journal = options.journal.is_some();
    let Planned { file, origin, new, .. } = change(error.index).planned;
    let stays = new.is_some() && *origin == Some(*file);
    let suits_in_place =
        stays && !options.in_place && spares_earlier_jobs && error.cause.is_of_replacing();
    let kind = match (error.not_taken_back, error.cause) {
        (Some(left), cause) => {
            let (index, cause) = match cause {
                DiskError::Kept(_) => (error.index, cause),
                _ => (left.index, left.cause),
            };
            let cause = ErrorKind::from(cause).of_file(Some(shown(index)));
            if has_journal { ErrorKind::Unsettled(cause) } else { ErrorKind::PartlyWritten(cause) }
        }
        (None, DiskError::Exists) if matches!(*jobs[job].edit, Edit::Write(_)) => ErrorKind::Exists,
        (None, DiskError::Exists) => ErrorKind::PathTaken,
        (None, cause) => cause.into(),
    };
    let error = kind.at(shown(error.index)).suiting_in_place(suits_in_place);
    CommitFailure { job, error, spares_earlier_jobs }
}
