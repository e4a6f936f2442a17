//! `history`: the versions of one file, or the recent calls.

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use crate::api::result::{CallEntry, Calls, FileEntry, FileOperation, History, HistoryEntry};
use crate::call::Call;
use crate::diagnostic::kind::ErrorKind;
use crate::disk::Access;
use crate::store::{FileRecord, RecordedCall, Reversal};
use crate::transaction::Files;

const MAX_VERSIONS: usize = 100;
const MAX_CALLS: usize = 20;
const MAX_FILES_OF_CALL: usize = 20;

fn seconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

pub(crate) fn versions(call: &Call, shown: &str) -> Result<History, ErrorKind> {
    let path = call.scope.resolve(shown)?;
    let mut files = Files::open(call, [&*path], Access::Preview)?;
    files.check_readable(&path)?;
    let (lineage, live) = (files.lineage(call, &path)?, files.live(&path));
    let versions = lineage.versions().take(MAX_VERSIONS).map(|kept| HistoryEntry {
        file_hash: kept.revision.tag(),
        revision: kept.revision,
        bytes: kept.len,
        seen_at: seconds(kept.seen),
        current: live.is_some_and(|live| live.revision() == kept.revision),
    });
    Ok(History { path: shown.to_owned(), versions: versions.collect() })
}

pub(crate) fn calls(call: &Call) -> Result<Calls, ErrorKind> {
    let calls = call.store.calls()?.filter(|recorded| is_under_root(call, recorded));
    Ok(Calls { calls: calls.take(MAX_CALLS).map(|recorded| entry(call, recorded)).collect() })
}

/// Whether `recorded` changed a file under the root that this call may reach.
pub(crate) fn is_under_root(call: &Call, recorded: &RecordedCall) -> bool {
    let is_inside = |path: &Path| path.starts_with(call.scope.root()) && call.scope.admits(path);
    recorded.record.files.iter().any(|it| is_inside(it.path.as_ref()) || is_inside(it.old_path()))
}

fn entry(call: &Call, RecordedCall { id, record, is_undone, .. }: RecordedCall) -> CallEntry {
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
        made_at: seconds(record.time),
        files: record.files.iter().filter_map(file).take(MAX_FILES_OF_CALL).collect(),
        total_files: record.files.len(),
        undone: is_undone,
        undoes: match record.reversal {
            Some(Reversal::Undo(other)) => Some(other.to_string()),
            _ => None,
        },
    }
}
