//! Refusals of the tag protocol.

use hledit_core::{
    ContentError, FileHash, HunkError, LineNumber, LowerError, OpsError, PatchError, PatternError,
    RebaseError, TextError,
};

use crate::api::result::EditResult;
use crate::diagnostic::argument_error::ArgumentError;
use crate::diagnostic::current::Current;
use crate::diagnostic::search_notice::SearchNotice;
use crate::disk::DiskError;
use crate::files::version::EncodingError;
use crate::render::content_hint::{content_hint, hunk_hint, old_str_fault};
use crate::store::StoreError;

/// A refusal. Its `Display` has all that a retry needs, the file's current header and rows included.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    path: Option<String>,
    current: Option<Current>,
    search_notices: Vec<SearchNotice>,
    suits_in_place: bool,
}

/// What was wrong.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The arguments are not a request.
    #[error(transparent)]
    Argument(#[from] ArgumentError),
    /// The request is past a limit.
    #[error("more than {limit} {what}")]
    #[non_exhaustive]
    Limit {
        /// The limit.
        limit: usize,
        /// What it counts.
        what: &'static str,
    },
    /// The path is outside the root, or not allowed.
    #[error("this path is outside the root, or on no allow list, or on the block list")]
    Denied,
    /// The file could not be read or replaced.
    #[error(transparent)]
    Disk(#[from] DiskError),
    /// The file is not text.
    #[error("{0}{hint}", hint = if *.0 == TextError::Encoding { "; name its encoding with --encoding LABEL, such as windows-1252" } else { "" })]
    Text(#[from] TextError),
    /// The new text has a NUL.
    #[error("the new text holds a NUL, which would make the file binary")]
    NewTextBinary,
    /// The file's encoding cannot carry the file or the new text.
    #[error(transparent)]
    Encoding(#[from] EncodingError),
    /// A read starts outside the file.
    #[error("offset {offset} is outside the file's {line_count} lines, numbered from 1")]
    #[non_exhaustive]
    Offset {
        /// As given.
        offset: u64,
        /// How many lines there are.
        line_count: usize,
    },
    /// A search pattern is not valid.
    #[error(transparent)]
    Pattern(#[from] PatternError),
    /// Ops do not parse.
    #[error(transparent)]
    Ops(#[from] OpsError),
    /// Ops do not fit the file.
    #[error(transparent)]
    Lower(#[from] LowerError),
    /// New text looks pasted from `read`.
    #[error(
        "{0:?} looks pasted from a read, with its `N| ` label or its cut mark; send the whole text of the line alone, or set verbatim"
    )]
    PastedLabels(String),
    /// A content edit does not fit the file.
    #[error("{0}{hint}", hint = content_hint(.0))]
    Content(#[from] ContentError),
    /// An envelope or a unified diff does not parse.
    #[error(transparent)]
    Patch(#[from] PatchError),
    /// The hunks of a patch do not fit the file.
    #[error("{0}{hint}", hint = hunk_hint(.0))]
    Hunks(#[from] HunkError),
    /// A patch adds a file, or moves one, where there is one.
    #[error("the file exists; update it, or to replace it put a `*** Delete File` for it first")]
    PatchOntoFile,
    /// A call of the text editor tool does not fit the file.
    #[error(transparent)]
    TextEditor(#[from] TextEditorError),
    /// A block, symbol or structural pattern could not be resolved.
    #[error("{message}")]
    #[non_exhaustive]
    Syntax {
        /// The refusal's stable code.
        code: &'static str,
        /// What was wrong, and the way to do it instead.
        message: String,
    },
    /// A replace found an old string in none of its files.
    #[error("{old:?} is in none of these files; name one file to see its closest text")]
    #[non_exhaustive]
    InNoFile {
        /// The start of the old string.
        old: String,
    },
    /// A replace found an old string, which must occur once, in several files.
    #[error(
        "{old:?} is in {files} files; name one, quote more of its surroundings, or replace all"
    )]
    #[non_exhaustive]
    InSeveralFiles {
        /// The start of the old string.
        old: String,
        /// How many files hold it.
        files: usize,
    },
    /// A structural edit matched nowhere.
    #[error(
        "the pattern matches nothing in {searched} source files ({skipped} more could not be read); {}",
        if *searched == 0 { "check the paths" } else { "it must be a whole syntax node, such as `f($A)`, or `$A.name` for a field or method" }
    )]
    #[non_exhaustive]
    NoStructuralMatch {
        /// How many files were searched.
        searched: usize,
        /// How many could not be.
        skipped: usize,
    },
    /// The file is not the version that was named.
    #[error("the file is no longer version {}, and {reason}", named.tag())]
    #[non_exhaustive]
    Stale {
        /// The version that the request named.
        named: FileHash,
        /// Why the request cannot go ahead even so.
        reason: StaleReason,
    },
    /// `write` without a tag met a file.
    #[error("the file exists; to overwrite it, give its current tag")]
    Exists,
    /// A file is at the path that a creation or a rename needs.
    #[error("the file exists; edit it under its tag, or delete it earlier in the same call")]
    PathTaken,
    /// An earlier target of the call deleted or renamed the file.
    #[error("an earlier target of this call deleted or renamed this file")]
    Removed,
    /// The last thing that happened to the file was a rename, by the call with this ID.
    #[error("the file was renamed away from this path; to bring it back: undo {0}")]
    RenamedAway(String),
    /// No call under the root is left to undo.
    #[error("no call that changed files under this folder is left to undo")]
    NoCallToUndo,
    /// The store has no call with this ID.
    #[error("the snapshot store has no call {0}; `history` with no path lists those it has")]
    UnknownCall(String),
    /// Nothing is left of the call with this ID.
    #[error("the call {0} has already been undone")]
    AlreadyUndone(String),
    /// No edit of the file is on record.
    #[error("there is no edit of this file to undo")]
    NothingToUndo,
    /// `rollback` needs a version that the store does not have.
    #[error("the snapshot store has no version {} of this file; `history` lists those it has", .0.tag())]
    UnknownVersion(FileHash),
    /// The caller called it off.
    #[error("the call was cancelled")]
    Cancelled,
    /// The call needs the snapshot store.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// An atomic edit stopped part of the way, and could be neither finished nor undone.
    #[error(
        "an atomic edit is only partly written ({0}); the next call on one of its files tries again to settle it"
    )]
    Unsettled(Error),
    /// A change of several files failed, with no journal, and one of them could not be put back.
    #[error(
        "the call failed, and a file that it had written could not be put back ({0}); read its files again"
    )]
    PartlyWritten(Error),
}

/// Why the text editor tool refuses a call, in the terms of that tool.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TextEditorError {
    /// `old_str` is not once in the file.
    #[error("{}{}", old_str_fault(.0), content_hint(.0))]
    OldStr(ContentError),
    /// `create` met a file that the tool has not shown.
    #[error("the file exists; view it first, and `create` will then replace it")]
    Unseen,
    /// The file is not the version last seen, and the call cannot be carried.
    #[error("the file has changed since you last saw it; view it again")]
    Changed,
    /// A view starts, or an insert goes, past the last line.
    #[error("there is no line {number}; the file has {line_count} lines")]
    #[non_exhaustive]
    PastTheEnd {
        /// As given.
        number: u64,
        /// How many lines there are.
        line_count: usize,
    },
}

impl TextEditorError {
    fn code(&self) -> &'static str {
        match self {
            Self::OldStr(error) => error.code(),
            Self::Unseen => "exists",
            Self::Changed => "stale",
            Self::PastTheEnd { .. } => "range",
        }
    }
}

/// Why a request for an older version cannot go ahead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StaleReason {
    /// The edit cannot be carried to the live file.
    #[error(transparent)]
    Rebase(RebaseError),
    /// An earlier target of the same call changed the lines.
    #[error(
        "an earlier target of this call changed these lines; merge the two, or leave this one's tag out to build on that"
    )]
    EarlierTarget,
    /// An earlier call changed lines that the edit needs, which start at this one in the named version.
    #[error("an earlier edit changed the lines that this one needs, at or near its line {0}")]
    EarlierCall(LineNumber),
    /// Another writer added a copy of the text at this line of the named version.
    #[error(
        "the text at or around its line {0} has been copied since, so it no longer has one certain place"
    )]
    Copied(LineNumber),
    /// The version is of a file that has since left the path.
    #[error("it is another file: the one that you read was renamed, or gave way to a renamed one")]
    AnotherFile,
    /// The tag is that of a preview.
    #[error("never was: that tag came from a dry run, which wrote nothing")]
    DryRun,
    /// The old text is once in the live file, and not once in the named version.
    #[error(
        "the old text occurs once only in the file as it is now; send it again with the current tag"
    )]
    OnlyInCurrent,
    /// A file is at the path to which an undo would bring one back.
    #[error("another file is at this path now")]
    Occupied,
    /// The target has no tag, and follows targets that were written against different versions.
    #[error("it is not certain which version this target's line numbers count in; give it a tag")]
    Numbers,
    /// The version was never handed out for this path, or has been evicted.
    #[error("the snapshot store has no such version of it to recover from")]
    Unknown,
    /// The store cannot be used.
    #[error("the edit cannot be recovered: {0}")]
    Store(StoreError),
    /// The call would replace the whole file.
    #[error("replacing or deleting it whole would lose another writer's work")]
    Overwrite,
    /// The file is gone.
    #[error("it does not exist now")]
    Missing,
}

impl From<hledit_core::SyntaxRefusal> for ErrorKind {
    fn from(refusal: hledit_core::SyntaxRefusal) -> Self {
        Self::Syntax { code: refusal.code, message: refusal.message }
    }
}

#[cfg(feature = "syntax")]
impl From<hledit_syntax::SyntaxError> for ErrorKind {
    fn from(error: hledit_syntax::SyntaxError) -> Self {
        hledit_core::SyntaxRefusal::from(error).into()
    }
}

impl ErrorKind {
    pub(crate) fn at(self, path: &str) -> Error {
        Error(Box::new(Details {
            kind: self,
            path: Some(clipped(path)),
            current: None,
            search_notices: Vec::new(),
            suits_in_place: false,
        }))
    }
}

/// A path as a refusal repeats it: whole, unless it is too long to be one.
pub(crate) fn clipped(path: &str) -> String {
    path[..path.floor_char_boundary(crate::diagnostic::argument_error::MAX_PATH_BYTES)].to_owned()
}

impl Error {
    /// What was wrong.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// The file concerned, as the request named it.
    pub fn path(&self) -> Option<&str> {
        self.0.path.as_deref()
    }

    /// The stable code that SPEC.md gives this refusal, such as `stale`.
    pub fn code(&self) -> &'static str {
        match self.kind() {
            ErrorKind::Argument(_) => "invalid",
            ErrorKind::Limit { .. } => "limit",
            ErrorKind::Denied => "denied",
            ErrorKind::Disk(error) => error.code(),
            ErrorKind::Text(error) => error.code(),
            ErrorKind::NewTextBinary => "binary",
            ErrorKind::Encoding(_) => "encoding",
            ErrorKind::Offset { .. } => "range",
            ErrorKind::Pattern(_) => "pattern",
            ErrorKind::Ops(error) => error.code(),
            ErrorKind::Lower(error) => error.code(),
            ErrorKind::PastedLabels(_) => "pasted_labels",
            ErrorKind::Content(error) => error.code(),
            ErrorKind::Patch(error) => error.code(),
            ErrorKind::Hunks(error) => error.code(),
            ErrorKind::TextEditor(error) => error.code(),
            ErrorKind::InNoFile { .. } => "no_match",
            ErrorKind::InSeveralFiles { .. } => "ambiguous",
            ErrorKind::Syntax { code, .. } => code,
            ErrorKind::NoStructuralMatch { .. }
            | ErrorKind::NothingToUndo
            | ErrorKind::RenamedAway(_)
            | ErrorKind::NoCallToUndo
            | ErrorKind::UnknownCall(_) => "no_match",
            ErrorKind::Stale { .. }
            | ErrorKind::UnknownVersion(_)
            | ErrorKind::AlreadyUndone(_) => "stale",
            ErrorKind::Cancelled => "cancelled",
            ErrorKind::Exists | ErrorKind::PathTaken | ErrorKind::PatchOntoFile => "exists",
            ErrorKind::Store(_)
            | ErrorKind::Unsettled(_)
            | ErrorKind::PartlyWritten(_)
            | ErrorKind::Removed => "io",
        }
    }

    /// What the search for files or text passed over, or suggests.
    pub fn search_notices(&self) -> &[SearchNotice] {
        &self.0.search_notices
    }

    pub(crate) fn noting(mut self, notices: impl IntoIterator<Item = SearchNotice>) -> Self {
        self.0.search_notices.extend(notices);
        self
    }

    /// Whether the same call could write the file in place.
    pub(crate) fn suits_in_place(&self) -> bool {
        self.0.suits_in_place
    }

    pub(crate) fn suiting_in_place(mut self, suits: bool) -> Self {
        self.0.suits_in_place = suits;
        self
    }

    /// The file as it is now, with the rows concerned.
    pub fn current(&self) -> Option<&Current> {
        self.0.current.as_ref()
    }

    pub(crate) fn map_kind(mut self, change: impl FnOnce(ErrorKind) -> ErrorKind) -> Self {
        self.0.kind = change(self.0.kind);
        self
    }

    pub(crate) fn showing(mut self, current: Option<Current>) -> Self {
        self.0.current = current;
        self
    }
}

impl<K: Into<ErrorKind>> From<K> for Error {
    fn from(kind: K) -> Self {
        Self(Box::new(Details {
            kind: kind.into(),
            path: None,
            current: None,
            search_notices: Vec::new(),
            suits_in_place: false,
        }))
    }
}

/// A refused call that would have changed files, with what it did and did not do. The batch is
/// the call's targets; the anchor protocol's `batch` has nothing to do with it.
#[derive(Debug)]
#[non_exhaustive]
pub struct EditBatchError {
    /// The refusal of the target that failed, or of the whole call.
    pub error: Error,
    /// The targets before it, which stay applied; none in an atomic call.
    pub applied: Vec<EditResult>,
    /// The paths of the other targets.
    pub skipped: Vec<String>,
}

impl EditBatchError {
    /// The path of the target that failed.
    pub fn failed_path(&self) -> Option<&str> {
        self.error.path()
    }
}

impl<E: Into<Error>> From<E> for EditBatchError {
    fn from(error: E) -> Self {
        Self { error: error.into(), applied: Vec::new(), skipped: Vec::new() }
    }
}
