//! What the logs hold. docs/store.md gives the format, which later releases must go on reading.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use hledit_core::Revision;
use hledit_core::plan::{CallId, CallState, CallerId, FileId, PathChange, Seen};
use serde::{Deserialize, Serialize};

use crate::disk::{FolderMove, Properties, Receipt};

/// A line of a path's log.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum PathLine {
    Seen(Seen),
    /// Written before the change is made, with how to tell after a kill whether it was.
    Change(Box<PathChange>, Option<Receipt>),
    /// What became of that call's last change.
    Mark(CallId, CallState),
}

/// A line of a call's log.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum CallLine {
    /// Written before the commit is made, with the call's sequence number.
    Commit(u64, Box<CallRecord>),
    /// What became of the last commit.
    Mark(CallState),
    /// That call set out to take this one back.
    Undo(CallId),
}

/// A line of a list of calls.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Listed {
    pub call: CallId,
    pub sequence: u64,
    /// In seconds since 1970.
    pub time: u64,
    /// In the list of all calls: the deepest folder that holds the files of its first commit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<StoredPath>,
}

/// One commit of a call. A call that changes very many files has several.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct CallRecord {
    /// In seconds since 1970.
    pub time: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caller: Option<String>,
    /// Its working tree, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tree: Option<StoredPath>,
    pub files: Vec<FileRecord>,
    /// The folders that it made.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<StoredPath>,
    /// The folders that it may have removed, as they were.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub removed_folders: Vec<(StoredPath, Properties)>,
    /// The folders that it renamed, in turn. Their files are among `files`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub moved_folders: Vec<FolderMove>,
    /// The label of the encoding that it named.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reversal: Option<Reversal>,
}

impl CallRecord {
    pub fn caller_id(&self) -> Option<CallerId> {
        self.caller.as_deref().map(CallerId::of)
    }

    /// Every path that it changed. Some may be there twice.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let renamed = self.files.iter().filter_map(|file| file.renamed_from.as_ref());
        self.files.iter().map(|file| &file.path).chain(renamed).map(AsRef::as_ref)
    }
}

/// What a call took back. An undo with no ID passes over such calls, and so goes further back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Reversal {
    /// An edit of one file.
    Rollback,
    /// Whole calls, oldest first.
    Undo(Vec<CallId>),
}

impl Reversal {
    pub fn calls(&self) -> &[CallId] {
        if let Self::Undo(calls) = self { calls } else { &[] }
    }
}

/// What became of one file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FileRecord {
    /// Its ID, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<FileId>,
    /// Where the call left it, or deleted it.
    pub path: StoredPath,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub renamed_from: Option<StoredPath>,
    pub before: Option<Revision>,
    pub after: Option<Revision>,
    /// The permissions that it had, if it was deleted or they were changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<u32>,
    /// All else that it had, if it was deleted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub properties: Option<Properties>,
}

impl FileRecord {
    /// Where the call found it.
    pub fn old_path(&self) -> &Path {
        self.renamed_from.as_ref().unwrap_or(&self.path).as_ref()
    }
}

/// A resolved path, which JSON holds as a string wherever it can.
#[derive(Clone, Debug, Serialize, Deserialize)]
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
