//! `undo`: taking back whole calls, and keeping what anyone has done since.

use std::collections::HashSet;
use std::path::Path;

use hledit_core::FileHash;
use hledit_core::plan::{
    self, CallFacts, CallState, CallsFault, Edit, Mode, NamedText, Staleness, git_diff,
};

use super::history::recent_calls_notice;
use super::reply::reply;
use super::retrace::{Retraced, Trail, hold, named_call, place, refusal, span};
use crate::api::refusal::EditBatchError;
use crate::api::request::UndoRequest;
use crate::api::result::EditResult;
use crate::call::Call;
use crate::diagnostic::argument_error::ArgumentError;
use crate::diagnostic::error::Error;
use crate::diagnostic::history::{HistoryError, HistoryNotice};
use crate::diagnostic::kind::ErrorKind;
use crate::diagnostic::notice::Notice;
use crate::diagnostic::stale::StaleReason;
use crate::store::{Index, RecordedCall, Reversal, StoreError};
use crate::transaction::{self, Atomicity, Files, Job, Options};

type Undone = Result<Vec<EditResult>, EditBatchError>;

/// `new_call` makes a call in an encoding, since each call is taken back in the one that it named.
pub(crate) fn undo<'a>(
    new_call: impl Fn(Option<&str>) -> Result<Call<'a>, ErrorKind>,
    request: &UndoRequest,
) -> Undone {
    let call = &new_call(None)?;
    let take_back = |calls: &[RecordedCall]| {
        let call = new_call(calls.iter().rev().find_map(|it| it.record.encoding.as_deref()))?;
        take_back(&call, calls, request.dry_run)
    };
    let (id, undone) = match (&request.call_id, &request.since) {
        (None, None) => return undo_last(call, |recorded| take_back(&[recorded])),
        (Some(written), None) => {
            let recorded = named_call(call, written)?;
            let is_undone = call.store.is_undone(&recorded);
            (recorded.id, if is_undone { None } else { take_back(&[recorded])? })
        }
        (None, Some(written)) => {
            let first = named_call(call, written)?;
            let calls = span(call, Some(&first))?;
            let is_open = |it: &RecordedCall| {
                let undone = it.record.reversal.as_ref().map(Reversal::calls).unwrap_or_default();
                let is_own = |id| calls.iter().any(|it| it.id == id);
                (undone.is_empty() || !undone.iter().copied().all(is_own))
                    && !call.store.is_undone(it)
            };
            (first.id, if calls.iter().any(is_open) { take_back(&calls)? } else { None })
        }
        (Some(_), Some(_)) => {
            return Err(ArgumentError::Value { key: "since", wanted: "the only ID" }.into());
        }
    };
    undone.ok_or_else(|| ErrorKind::AlreadyUndone(id.to_string()).into())
}

/// Takes back the caller's newest call in the working tree of which anything is left.
fn undo_last(
    call: &Call,
    take_back: impl Fn(RecordedCall) -> Result<Option<Vec<EditResult>>, EditBatchError>,
) -> Undone {
    let (caller, tree) = (call.caller_id(), call.tree());
    let index = if caller.is_some() { Index::Caller(tree, caller) } else { Index::Tree(tree) };
    let load = |id| call.store.call(id).ok().flatten();
    let calls = call.store.listed(index)?.map(|listed| load(listed?.call));
    let calls = calls.filter(|it| it.as_ref().is_none_or(|it| it.state != CallState::Void));
    let facts = calls.map(|recorded| {
        recorded.map(|it| CallFacts {
            id: it.id,
            caller: it.record.caller_id(),
            is_reversal: it.record.reversal.is_some(),
            is_undone: it.record.reversal.is_none() && call.store.is_undone(&it),
        })
    });
    let listing = |kind: ErrorKind| Error::from(kind).noting(recent_calls_notice(call));
    for choice in plan::undo_choices(caller, facts) {
        let recorded = choice.and_then(|id| load(id).ok_or(CallsFault::Lost));
        let recorded = recorded.map_err(|fault| match fault {
            CallsFault::AnotherCaller => listing(HistoryError::AnotherCaller.into()),
            _ => listing(HistoryError::LastCallLost.into()),
        })?;
        if let Some(results) = take_back(recorded)? {
            return Ok(results);
        }
    }
    Err(listing(ErrorKind::NoCallToUndo).into())
}

/// Refuses unless the call may write all of `paths` on the store's word.
fn admit<'p>(call: &Call, paths: impl Iterator<Item = &'p Path>) -> Result<(), Error> {
    let paths = Vec::from_iter(paths);
    paths.iter().try_for_each(|path| place(call, path).map(drop))?;
    Ok(call.check_reach(paths.into_iter())?)
}

/// Adds to `options` what takes back the work of `calls` on folders.
fn add_folders<'c>(
    call: &Call,
    calls: impl DoubleEndedIterator<Item = &'c RecordedCall>,
    options: &mut Options,
) -> Result<(), Error> {
    for RecordedCall { record, .. } in calls.rev() {
        // A call touches only the folders above its files, which have been admitted.
        let above: HashSet<_> = record.paths().flat_map(|path| path.ancestors().skip(1)).collect();
        let is_inner = |folder: &Path| above.contains(folder) && !call.tree().starts_with(folder);
        let made = record.folders.iter().map(AsRef::as_ref).filter(|it| is_inner(it));
        options.remove_if_empty.extend(made.map(Into::into));
        let removed = record.removed_folders.iter().filter(|(it, _)| is_inner(it.as_ref()));
        options
            .restore
            .extend(removed.map(|(it, properties)| (it.as_ref().into(), properties.clone())));
        for moved in record.moved_folders.iter().rev() {
            if ![&moved.from, &moved.to].iter().all(|it| above.contains(it.as_path())) {
                return Err(ErrorKind::from(StoreError::Damaged).into());
            }
            call.check_reach([&*moved.from, &*moved.to].into_iter())?;
            options.moved_folders.push(moved.reversed());
        }
    }
    Ok(())
}

/// `None` if nothing is left of `calls`: each of their files was rolled back, or never changed.
fn take_back(
    call: &Call,
    calls: &[RecordedCall],
    dry_run: bool,
) -> Result<Option<Vec<EditResult>>, EditBatchError> {
    let mut trails = Trail::all(calls);
    let mut options = Options {
        dry_run,
        atomicity: Atomicity::Implied,
        reversal: Some(Reversal::Undo(calls.iter().map(|it| it.id).collect())),
        ..Options::default()
    };
    let mut files = hold(call, &mut trails, options.access(), |trails| {
        admit(call, trails.iter().flat_map(Trail::paths))
    })?;
    let (mut jobs, mut gone, mut standing) = (Vec::new(), Vec::new(), HashSet::new());
    let mut live_paths = HashSet::new();
    for trail in &trails {
        if files.is_unread(&trail.path) {
            let shown = call.scope.shown_name(&trail.path);
            files.check_readable(&trail.path).map_err(|kind| kind.at(&shown))?;
        }
        let Some(retraced) = Retraced::of(call, &files, trail)? else { continue };
        // A file whose log was lost has a new ID from then on, and so a second trail.
        if retraced.live().is_some() && !live_paths.insert(&trail.path) {
            return Err(ErrorKind::from(HistoryError::LostFromSpan).into());
        }
        standing.extend(retraced.calls.iter().copied());
        let job =
            job(call, &files, &retraced).map_err(|error| with_way_out(call, &retraced, error))?;
        let Some(job) = job else {
            gone.push(place(call, &trail.path)?);
            continue;
        };
        if job.tag.is_none() {
            let path = &job.file.path;
            let properties = retraced.changes.iter().rev().find_map(|it| it.properties.clone());
            options
                .returning
                .extend(trail.file.map(|file| (path.clone(), (file, trail.path.clone()))));
            options.restore.extend(properties.map(|properties| (path.clone(), properties)));
        }
        jobs.push((job, trail));
    }
    add_folders(call, calls.iter().filter(|it| standing.contains(&it.id)), &mut options)?;
    if jobs.is_empty() {
        let progress = (!gone.is_empty()).then(|| transaction::run_idle(call, gone, &options));
        return progress.map(|it| reply(call, (&[], &options), it, Vec::new())).transpose();
    }
    // A file that comes back is then another file than one that leaves its path.
    jobs.sort_by_key(|(job, _)| job.tag.is_some());
    let (jobs, trails): (Vec<_>, Vec<_>) = jobs.into_iter().unzip();
    let mut progress = transaction::run_held(call, &mut files, &jobs, &options);
    if let Some((index, error)) = progress.failure.take() {
        let error = match Retraced::of(call, &files, trails[index]) {
            Ok(Some(retraced)) => with_way_out(call, &retraced, error),
            _ => error,
        };
        progress.failure = Some((index, error));
    }
    reply(call, (&jobs, &options), progress, Vec::new()).map(Some)
}

/// The job that takes back the changes of one file. `None` if they created it, and it is gone again.
pub(super) fn job(call: &Call, files: &Files, retraced: &Retraced) -> Result<Option<Job>, Error> {
    let file = place(call, retraced.path)?;
    let refuse = |kind: ErrorKind| kind.at(&call.scope.shown_name(retraced.path));
    let (mut net, old_path) =
        (retraced.net().map_err(refuse)?, retraced.old_path().map_err(refuse)?);
    let (old_place, mut live) = (place(call, old_path)?, retraced.live());
    let is_deleted = net.after.is_none() && net.before.is_some();
    let mut places = (file, Some(old_place).filter(|_| old_path != retraced.path));
    if live.is_none() {
        if retraced.first_version().is_none() && net.before.is_none() {
            return Ok(None);
        }
        // Someone may have put the file back under its old name.
        let back =
            files.live(old_path).filter(|it| Some(it.revision()) == retraced.first_version());
        live = back.filter(|_| files.is_missing(retraced.path));
        if live.is_none() && !is_deleted {
            let version = net.after.or(retraced.changes[0].after);
            return Err(refuse(refusal((version, Staleness::Missing))));
        }
        places = (places.1.unwrap_or(places.0), None);
    }
    let revert = retraced.past.with_archive(|archive| {
        let revision = live.map(|live| live.revision());
        if revision.is_some_and(|live| net.is_spent(Some(live)) || net.is_rewound(live)) {
            net.carry_to(live, archive)?;
        }
        Ok(net.revert(live, archive))
    });
    let edit = Edit::Revert(revert.map_err(|tangle| refuse(refusal(tangle)))?);
    Ok(Some(Job {
        rename_to: places.1,
        mode: retraced.first_with_mode().and_then(|record| record.mode).map(Mode::Exact),
        ..Job::new(places.0, net.after.map(FileHash::Revision), edit)
    }))
}

/// Adds the rollback that puts the old content back whole, if later changes stand in an undo's way.
fn with_way_out(call: &Call, retraced: &Retraced, error: Error) -> Error {
    let is_tangled = matches!(
        error.kind(),
        ErrorKind::Stale { reason, .. } if !matches!(reason, StaleReason::Missing | StaleReason::Occupied)
    );
    let version = |revision| retraced.past.version(revision?).ok().flatten();
    let notice = is_tangled.then(|| {
        let (to, live) = (version(retraced.first_version())?, retraced.live()?);
        let left = version(retraced.changes[0].after)?;
        let side = |text| Some(NamedText { path: "", executable: false, text });
        call.store.keep(retraced.path, live);
        Some(HistoryNotice::WayOut {
            path: call.scope.shown_name(retraced.path),
            to: to.revision().tag(),
            current: live.revision().tag(),
            lost: git_diff(side(&left.text), side(&live.text)),
        })
    });
    error.noting(notice.flatten().map(Notice::History))
}
