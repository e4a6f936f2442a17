//! What each call did to which files, for `undo` and `history`.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hledit_core::Revision;
use hledit_core::plan::CallId;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::log::Mark;
use super::open::OpenStore;
use crate::diagnostic::store_error::StoreError;

const CALLS: &str = "calls";

/// One commit of a call. A call that changes very many files has several.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct CallRecord {
    pub time: SystemTime,
    pub files: Vec<FileRecord>,
    /// The folders that it made.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<StoredPath>,
    /// The label of the encoding that it named.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reversal: Option<Reversal>,
}

/// What a call took back. An undo with no ID passes over such calls, and so goes further back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Reversal {
    /// The last edit of one file.
    Rollback,
    /// A whole call.
    Undo(CallId),
}

/// What became of one file.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct FileRecord {
    /// Where the call left it, or deleted it.
    pub path: StoredPath,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub renamed_from: Option<StoredPath>,
    pub before: Option<Revision>,
    pub after: Option<Revision>,
    /// The permissions that it had, if it was deleted or they were changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<u32>,
    /// The user and group that it had, if it was deleted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<(u32, u32)>,
}

impl FileRecord {
    /// Where the call found it.
    pub fn old_path(&self) -> &Path {
        self.renamed_from.as_ref().unwrap_or(&self.path).as_ref()
    }
}

/// A resolved path, which JSON holds as a string wherever it can.
#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum StoredPath {
    Unicode(String),
    Other(OsString),
}

impl From<&Path> for StoredPath {
    fn from(path: &Path) -> Self {
        PathBuf::from(path).into_os_string().into_string().map_or_else(Self::Other, Self::Unicode)
    }
}

impl AsRef<Path> for StoredPath {
    fn as_ref(&self) -> &Path {
        match self {
            Self::Unicode(path) => path.as_ref(),
            Self::Other(path) => path.as_ref(),
        }
    }
}

/// A call, with all its commits as one.
pub(crate) struct RecordedCall {
    pub id: CallId,
    pub record: CallRecord,
    /// Whether it was killed or is still running, so that some files may not have been changed.
    pub is_unfinished: bool,
    /// Whether an undo has taken it back, and has not been taken back itself.
    pub is_undone: bool,
}

impl OpenStore {
    /// Records a commit that is about to be made.
    pub fn add_call(&self, call: CallId, record: &CallRecord) -> Result<(), StoreError> {
        self.log(CALLS, &call.to_string())?.add(call, record).map(drop)
    }

    /// If this fails the call looks killed, and the files themselves tell what it did.
    pub fn mark_call(&self, call: CallId, mark: Mark) {
        _ = self.log(CALLS, &call.to_string()).and_then(|log| log.mark(call, mark));
    }

    pub(super) fn is_unfinished(&self, call: CallId) -> bool {
        let records = self.log(CALLS, &call.to_string()).and_then(|log| log.read::<IgnoredAny>());
        records.is_ok_and(|records| records.iter().any(|it| !it.is_marked))
    }

    /// Only [`calls`](Self::calls) can tell whether it is undone.
    pub fn call(&self, id: CallId) -> Option<RecordedCall> {
        let commits = self.log(CALLS, &id.to_string()).ok()?.read::<CallRecord>().ok()?;
        let is_unfinished = commits.iter().any(|it| !it.is_marked);
        let record = commits.into_iter().map(|it| it.record).reduce(|mut all, next| {
            all.files.extend(next.files);
            all.folders.extend(next.folders);
            all
        })?;
        Some(RecordedCall { id, record, is_unfinished, is_undone: false })
    }

    /// Newest first.
    pub fn calls(&self) -> Result<impl Iterator<Item = RecordedCall>, StoreError> {
        let (mut entries, mut undone) = (self.backend()?.list(CALLS)?, HashSet::new());
        entries.sort_by_key(|entry| Reverse(entry.used_at));
        Ok(entries.into_iter().filter_map(move |entry| {
            let call = self.call(CallId::parse(&entry.name)?)?;
            let is_undone = undone.contains(&call.id);
            // Whether a killed undo did its work is left to the steps of each file.
            if let Some(Reversal::Undo(other)) = call.record.reversal
                && !(is_undone || call.is_unfinished)
            {
                undone.insert(other);
            }
            Some(RecordedCall { is_undone, ..call })
        }))
    }
}
