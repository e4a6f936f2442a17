//! `undo`: taking back one whole call, and keeping what anyone has done since.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hledit_core::plan::{CallId, Edit, Mode, Revert, Step, StepId};
use hledit_core::{FileHash, Revision, excerpt};

use crate::api::refusal::EditBatchError;
use crate::api::request::UndoRequest;
use crate::api::result::EditResult;
use crate::call::Call;
use crate::diagnostic::argument_error::ArgumentError;
use crate::diagnostic::error::Error;
use crate::diagnostic::kind::ErrorKind;
use crate::disk::Properties;
use crate::files::version::Version;
use crate::store::{FileRecord, RecordedCall, Reversal};
use crate::transaction::{self, Atomicity, Files, Job, Options, Place};
use crate::verbs::history::is_under_root;
use crate::verbs::reply::reply;

type Undone = Result<Vec<EditResult>, EditBatchError>;

/// `new_call` makes a call in an encoding, since each call is taken back in the one that it named.
pub(crate) fn undo<'a>(
    new_call: impl Fn(Option<&str>) -> Result<Call<'a>, ErrorKind>,
    request: &UndoRequest,
) -> Undone {
    let call = &new_call(None)?;
    let mut calls = call.store.calls()?;
    let take_back = |recorded: &RecordedCall| {
        let call = new_call(recorded.record.encoding.as_deref())?;
        take_back(&call, recorded, request.dry_run)
    };
    let Some(written) = &request.call_id else {
        let is_open = |it: &RecordedCall| !it.is_undone && it.record.reversal.is_none();
        let mut open = calls.filter(|it| is_open(it) && is_under_root(call, it));
        let undone = open.find_map(|recorded| take_back(&recorded).transpose());
        return undone.unwrap_or_else(|| Err(ErrorKind::NoCallToUndo.into()));
    };
    let id =
        CallId::parse(written.trim()).ok_or_else(|| ArgumentError::CallId(excerpt(written)))?;
    let recorded = calls.find(|it| it.id == id).ok_or(ErrorKind::UnknownCall(id.to_string()))?;
    let undone = if recorded.is_undone { None } else { take_back(&recorded)? };
    undone.ok_or_else(|| ErrorKind::AlreadyUndone(id.to_string()).into())
}

/// `None` if nothing is left of the call: each of its files was rolled back, or never changed.
fn take_back(
    call: &Call,
    recorded: &RecordedCall,
    dry_run: bool,
) -> Result<Option<Vec<EditResult>>, EditBatchError> {
    let options = Options {
        dry_run,
        atomicity: Atomicity::Implied,
        reversal: Some(Reversal::Undo(recorded.id)),
        remove_if_empty: recorded
            .record
            .folders
            .iter()
            .map(|it| PathBuf::from(it.as_ref()))
            .collect(),
        restore: (recorded.record.files.iter())
            .filter_map(|file| {
                let properties =
                    Properties { mode: file.mode?, owner: Some(file.owner?), attributes: None };
                Some((PathBuf::from(file.path.as_ref()), properties))
            })
            .collect(),
        ..Options::default()
    };
    let (files, jobs) = jobs(call, recorded, &options)?;
    if jobs.is_empty() {
        return Ok(None);
    }
    let progress = transaction::run_held(call, files, &jobs, &options);
    reply(call, (&jobs, &options), progress, Vec::new()).map(Some)
}

fn jobs(
    call: &Call,
    recorded: &RecordedCall,
    options: &Options,
) -> Result<(Files, Vec<Job>), Error> {
    let place = |path: &Path| {
        Place::recorded(&call.scope, path).map_err(|kind| match kind {
            ErrorKind::Denied => kind.into(),
            _ => kind.at(&call.scope.shown_name(path)),
        })
    };
    let records = &recorded.record.files;
    let places = records.iter().map(|file| {
        let old_place = file.renamed_from.as_ref().map(|from| place(from.as_ref()));
        Ok((place(file.path.as_ref())?, old_place.transpose()?))
    });
    let places = places.collect::<Result<Vec<_>, Error>>()?;
    let paths = records.iter().flat_map(|file| [file.path.as_ref(), file.old_path()]);
    let files = Files::open(call, paths, options.access())?;
    let mut jobs = Vec::new();
    for (record, (file, rename_to)) in records.iter().zip(places) {
        let revert = revert(call, &files, recorded, record).map_err(|kind| kind.at(&file.shown))?;
        jobs.extend(revert.map(|(left, revert)| Job {
            rename_to,
            mode: record.mode.map(Mode::Exact),
            ..Job::new(file, left.map(FileHash::Revision), Edit::Revert(revert))
        }));
    }
    // A file that the call created, and that is gone again, need not hold up the rest.
    let is_gone = |job: &Job| {
        matches!(&*job.edit, Edit::Revert(it) if it.before.is_none())
            && files.is_missing(&job.file.path)
    };
    if !jobs.iter().all(is_gone) {
        jobs.retain(|job| !is_gone(job));
    }
    Ok((files, jobs))
}

/// The version that a call left of one file, and how to take that back.
type FileUndo = (Option<Revision>, Revert<Version>);

/// `None` if the file has nothing to take back.
fn revert(
    call: &Call,
    files: &Files,
    recorded: &RecordedCall,
    record: &FileRecord,
) -> Result<Option<FileUndo>, ErrorKind> {
    let (path, id) = (record.path.as_ref(), recorded.id);
    let history = files.lineage(call, path)?.history;
    // The steps at this path may be those of another file that the call put in this one's place.
    let last_step = history.in_effect().rfind(|step| step.id.0 == id);
    let is_replaced = record.after.is_none() && last_step.is_some_and(|it| it.after.is_some());
    // A power cut can take the steps of a call that changed the file.
    let looks_made = files.live(path).map(|live| live.revision()) == record.after;
    let steps = match history.records(id) && !is_replaced {
        true => history.in_effect().filter(|step| step.id.0 == id).cloned().collect(),
        false if recorded.is_unfinished && !is_replaced && !looks_made => Vec::new(),
        // The steps have been evicted, or another file has had the path since. The call's record
        // still has their two ends.
        false => {
            let former = history.former_in_effect().map(|step| step.id).filter(|it| it.0 == id);
            let ids = former.chain([StepId(id, 0)]);
            ids.map(|id| Step::between(id, record.before, record.after)).collect()
        }
    };
    if steps.is_empty() {
        return Ok(None);
    }
    // A rollback may have taken back the last of them.
    let last_change = steps.iter().rfind(|step| step.before != step.after);
    let left = last_change.map_or(record.before, |step| step.after);
    let live = files.live(path).filter(|_| left.is_some());
    if let Some(live) = live.filter(|live| [left, Some(live.revision())].contains(&record.before)) {
        // The content has nothing to take back, whatever has become of it.
        let steps = steps.iter().map(|step| Step::between(step.id, left, left)).collect();
        let revert = Revert { steps, before: Some(live.clone()), is_carried: false };
        return Ok(Some((Some(live.revision()), revert)));
    }
    let before = record.before.map(|revision| {
        let bytes = call.store.load(record.old_path(), revision)?;
        let bytes = bytes.ok_or(ErrorKind::UnknownVersion(FileHash::Revision(revision)))?;
        Ok::<_, ErrorKind>(Rc::new(Version::stored(
            bytes,
            revision,
            &call.format(record.old_path()),
        )?))
    });
    let before = before.transpose()?;
    let is_carried = before.as_ref().zip(live).is_some_and(|(old, live)| old.is_encoded_like(live));
    Ok(Some((left, Revert { steps, before, is_carried })))
}
