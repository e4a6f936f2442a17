//! Running a call's jobs, as one commit or as several.
//!
//! Many files in one commit share their syncs. A call that need not be atomic is cut into segments
//! of a bounded size, so that it neither locks nor reads all its files at once.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use hledit_core::plan::{self, CallState, Plan};

use super::admit;
use super::changes::Changes;
use super::commit::{CommitFailure, commit};
use super::files::Files;
use super::gather::gather;
use super::job::{Atomicity, Job, Options, Place};
use super::outcome::{Progress, explain, report, tell_origins};
use super::record::call_record;
use super::report::Report;
use super::resend;
use super::reviews::Reviews;
use crate::call::Call;
use crate::diagnostic::current::Current;
use crate::diagnostic::kind::ErrorKind;
use crate::diagnostic::notice::Notice;
use crate::disk::Deferral;
use crate::store::{StoreError, key_of};

const SEGMENT_FILES: usize = 1024;
const SEGMENT_BYTES: u64 = 64 << 20;

/// Runs `jobs` in order, up to the first that is refused.
pub(crate) fn run(call: &Call, jobs: &[Job], options: &Options) -> Progress {
    if let Some((index, error)) = admit::refusal(&call.scope, jobs, options) {
        return Progress::refused(index, error);
    }
    let is_whole = options.atomicity != Atomicity::InOrder;
    if let (Atomicity::Required, [first, ..]) = (options.atomicity, jobs)
        && let Err(error) = call.store.journal_folder()
    {
        return Progress::refused(0, ErrorKind::from(error).at(&first.file.shown));
    }
    let segments = if is_whole { vec![jobs] } else { segments(jobs, SEGMENT_FILES) };
    // Once one segment is made, a signal waits for the others.
    let _deferral = (segments.len() > 1 && !options.dry_run).then(Deferral::begin);
    checked(call, run_segments(call, segments, options))
}

/// As [`run`], all or nothing, for a verb that had to look at the `files` to know its jobs.
pub(crate) fn run_held(
    call: &Call,
    files: &mut Files,
    jobs: &[Job],
    options: &Options,
) -> Progress {
    if let Some((index, error)) = admit::refusal(&call.scope, jobs, options) {
        return Progress::refused(index, error);
    }
    let progress = plan_and_commit(call, files, jobs, options);
    files.unlock();
    checked(call, progress.unwrap_or_else(|failed| Progress::refused(failed.job, failed.error)))
}

/// Makes a call that changes nothing, for an undo that finds the files that it would remove `gone`.
/// It goes on record all the same, so that the next undo goes further back.
pub(crate) fn run_idle(call: &Call, gone: Vec<Place>, options: &Options) -> Progress {
    if !options.dry_run {
        if let Err(error) = call.store.begin_commit(call.id, call_record(call, options)) {
            return Progress::refused(0, error.into());
        }
        call.store.end_commit(call.id, std::iter::empty(), CallState::Made);
    }
    Progress { reports: gone.into_iter().map(Report::of_no_file).collect(), ..Progress::default() }
}

/// Warns of the names that the call broke, and of each file whose old version it has itself pushed
/// out of the store. No undo is offered of a call that is not on record whole.
fn checked(call: &Call, mut progress: Progress) -> Progress {
    #[cfg(feature = "syntax")]
    super::names::warn(call, &progress.changes, &mut progress.reports);
    for (index, path, revision) in
        progress.replaced.iter().filter(|_| call.store.may_have_overflowed())
    {
        if call.store.kept(&[key_of(path)]).is_ok_and(|kept| !kept.contains_key(revision)) {
            progress.reports[*index].notices.push(Notice::NotUndoable(StoreError::Evicted.into()));
            progress.is_unrecorded = true;
        }
    }
    if progress.is_unrecorded {
        progress.reports.iter_mut().for_each(|report| report.call = None);
    }
    progress
}

fn run_segments(call: &Call, segments: Vec<&[Job]>, options: &Options) -> Progress {
    let mut progress = Progress::default();
    for jobs in segments.into_iter().filter(|jobs| !jobs.is_empty()) {
        progress.extend(run_segment(call, jobs, options));
        if progress.failure.is_some() {
            break;
        }
    }
    progress
}

fn run_segment(call: &Call, jobs: &[Job], options: &Options) -> Progress {
    let paths = jobs.iter().flat_map(Job::places).map(|place| place.path.as_path());
    let outcome = match Files::open(call, paths, options.access()) {
        Ok(mut files) => plan_and_commit(call, &mut files, jobs, options),
        Err(kind) => return Progress::refused(0, kind.at(&jobs[0].file.shown)),
    };
    outcome.unwrap_or_else(|CommitFailure { job, error, spares_earlier_jobs }| {
        if options.atomicity != Atomicity::InOrder || !spares_earlier_jobs {
            return Progress::refused(job, error);
        }
        // One file at a time, so that a second fault does not cost all the work again.
        let mut progress = run_segments(call, segments(&jobs[..job], 1), options);
        progress.failure.get_or_insert((job, error));
        progress
    })
}

fn plan_and_commit(
    call: &Call,
    files: &mut Files,
    jobs: &[Job],
    options: &Options,
) -> Result<Progress, CommitFailure> {
    let requests = resend::tagless(jobs);
    if let Some((index, kind)) = resend::refusal(call, files, &requests) {
        let Place { shown, path } = &jobs[index].file;
        let live = files.live(path).inspect(|live| call.store.keep(path, live));
        let current = live.map(|live| Current::of(shown, live, &[]));
        return Ok(Progress::refused(index, kind.at(shown).showing(current)));
    }
    let reviews = Reviews::default();
    let mut gathered = gather(call, files, jobs, &reviews);
    let Plan { outcomes, changes, refusal } = plan::plan(&plan::Request {
        call: call.id,
        files: &gathered.files,
        targets: &gathered.targets,
        all_or_nothing: options.atomicity != Atomicity::InOrder,
        row_checks: options.row_checks,
    });
    let reports = jobs.iter().zip(outcomes).map(|(job, outcome)| report(job, outcome)).collect();
    let mut progress = Progress { reports, ..Progress::default() };
    if options.reversal.is_none() {
        tell_origins(files, &mut progress.reports);
    }
    if !changes.is_empty() {
        commit(call, files, (jobs, &changes), &requests, options, &mut progress)?;
    }
    // Each result hands out a tag, of a file that did not change too.
    let changed: HashSet<_> = changes.iter().map(|change| change.file).collect();
    let named: HashSet<_> = progress.reports.iter().map(|report| report.outcome.file).collect();
    for entry in named.difference(&changed).map(|&file| &files.entries[file]) {
        entry.version.iter().for_each(|version| call.store.keep(&entry.path, version));
    }
    if options.dry_run {
        let changed = progress.reports.iter().filter(|report| report.outcome.is_change);
        call.store.mark_previewed(changed.filter_map(|it| Some((&*it.path, it.outcome.revision?))));
    }
    reviews.finish(&mut progress.reports);
    progress.changes = Changes::of(call, (files, &changes), &progress.reports, &reviews.readings);
    progress.failure = refusal.map(|refusal| {
        let job = &jobs[refusal.target];
        (refusal.target, explain(call, (files, &mut gathered), job, refusal))
    });
    Ok(progress)
}

/// Cuts `jobs` after about `most_files` files, at places where no file has jobs on both sides.
fn segments(jobs: &[Job], most_files: usize) -> Vec<&[Job]> {
    let last_jobs: HashMap<&Path, usize> =
        jobs.iter().enumerate().map(|(index, job)| (job.file.path.as_path(), index)).collect();
    let (mut segments, mut start, mut open_until) = (Vec::new(), 0, 0);
    let (mut files, mut bytes) = (0, 0);
    for (index, job) in jobs.iter().enumerate().take(jobs.len().saturating_sub(1)) {
        let last = last_jobs[job.file.path.as_path()];
        open_until = open_until.max(last);
        if last == index {
            files += 1;
            bytes += job.file.path.metadata().map_or(0, |metadata| metadata.len());
        }
        if open_until == index && (files >= most_files || bytes >= SEGMENT_BYTES) {
            segments.push(&jobs[start..=index]);
            (start, files, bytes) = (index + 1, 0, 0);
        }
    }
    segments.push(&jobs[start..]);
    segments
}
