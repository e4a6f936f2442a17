//! `history`: the versions of one file, or the recent calls. `forget` removes versions.

use std::path::Path;

use hledit_core::plan::{CallState, CallerId};

use crate::api::result::{
    CallEntry, Calls, FileEntry, FileOperation, Forgotten, History, HistoryEntry,
};
use crate::call::Call;
use crate::diagnostic::{ArgumentError, CallBrief, ErrorKind, HistoryNotice, Notice};
use crate::disk::Access;
use crate::store::{FileRecord, Index, RecordedCall, Reversal};
use crate::transaction::{Files, Past};

const MAX_VERSIONS: usize = 100;
const MAX_CALLS: usize = 20;
const MAX_FILES_OF_CALL: usize = 20;

pub(crate) fn versions(call: &Call, shown: &str) -> Result<History, ErrorKind> {
    let path = call.scope.resolve(shown)?;
    let mut files = Files::open(call, [&*path], Access::Preview)?;
    files.check_readable(&path)?;
    let past = Past::of(call, &files, &path, None)?;
    let versions = past.restorable()?.into_iter().map(|(revision, kept)| HistoryEntry {
        file_hash: revision.tag(),
        revision,
        bytes: kept.len,
        seen_at: kept.seen,
        current: past.live.as_ref().is_some_and(|live| live.revision() == revision),
    });
    Ok(History { path: shown.to_owned(), versions: versions.take(MAX_VERSIONS).collect() })
}

pub(crate) fn forget_all(call: &Call) -> Result<Forgotten, ErrorKind> {
    // The store also holds what is outside any one root.
    if call.is_confined {
        return Err(ErrorKind::Denied);
    }
    call.store.forget_all()?;
    Ok(Forgotten { path: None, versions: None })
}

pub(crate) fn forget(call: &Call, shown: &str) -> Result<Forgotten, ErrorKind> {
    let path = call.scope.resolve(shown)?;
    if path.is_dir() {
        return Err(ArgumentError::Value { key: "path", wanted: "a file, and not a folder" }.into());
    }
    let files = Files::open(call, [&*path], Access::Preview)?;
    let versions = call.store.forget(&Past::of(call, &files, &path, None)?.lineage)?;
    Ok(Forgotten { path: Some(shown.to_owned()), versions: Some(versions) })
}

/// The last calls that were made in the working tree or changed files in it, or those of one caller.
pub(crate) fn recent_calls(call: &Call, caller: Option<&str>) -> Result<Calls, ErrorKind> {
    let (store, tree) = (&call.store, call.tree());
    // Some of those that are listed may have changed nothing.
    let count = 2 * MAX_CALLS;
    let ids = match caller {
        None => store.calls_near(tree, count)?,
        Some(name) => {
            let index = Index::Caller(tree, (!name.is_empty()).then(|| CallerId::of(name)));
            store.listed(index)?.take(count).flatten().map(|listed| listed.call).collect()
        }
    };
    let is_here = |RecordedCall { record, state, .. }: &RecordedCall| {
        let is_own = record.tree.as_ref().is_some_and(|it| it.as_ref() == tree);
        let is_shown = |path: &Path| (is_own || path.starts_with(tree)) && call.scope.admits(path);
        *state != CallState::Void
            && (record.paths().any(is_shown) || is_own && record.files.is_empty())
    };
    let calls = ids.into_iter().filter_map(|id| store.call(id).ok()?).filter(is_here);
    Ok(Calls { calls: calls.take(MAX_CALLS).map(|recorded| entry(call, &recorded)).collect() })
}

/// The recent calls with their callers, if there are any.
pub(super) fn recent_calls_notice(call: &Call) -> Option<Notice> {
    let briefs = recent_calls(call, None).ok()?.calls.into_iter().map(|entry| CallBrief {
        id: entry.call_id,
        caller: entry.caller,
        first_path: entry.files.into_iter().next().map(|file| file.path),
    });
    let briefs = Some(Vec::from_iter(briefs)).filter(|briefs| !briefs.is_empty());
    briefs.map(HistoryNotice::RecentCalls).map(Notice::History)
}

fn entry(call: &Call, recorded @ RecordedCall { id, record, .. }: &RecordedCall) -> CallEntry {
    let name = |path: &Path| call.scope.admits(path).then(|| call.scope.shown_name(path));
    let file = |file: &FileRecord| {
        let operation = match (&file.renamed_from, file.before, file.after) {
            (Some(_), ..) => FileOperation::Renamed,
            (_, None, _) => FileOperation::Created,
            (_, _, None) => FileOperation::Deleted,
            _ => FileOperation::Changed,
        };
        let renamed_from = file.renamed_from.as_ref().and_then(|from| name(from.as_ref()));
        Some(FileEntry { path: name(file.path.as_ref())?, operation, renamed_from })
    };
    CallEntry {
        call_id: id.to_string(),
        made_at: record.time,
        caller: record.caller.clone(),
        files: record.files.iter().filter_map(file).take(MAX_FILES_OF_CALL).collect(),
        total_files: record.files.len(),
        undone: call.store.is_undone(recorded),
        undoes: record.reversal.iter().flat_map(Reversal::calls).next().map(ToString::to_string),
    }
}
