//! What was wrong with a refused call, as values. `render` has the words.

use hledit_core::{
    Code, ContentError, FileHash, HunkError, LowerError, OpsError, PatchError, PatternError,
    TextError,
};

use super::argument_error::ArgumentError;
use super::history::HistoryError;
use super::stale::StaleReason;
use super::store_error::StoreError;
use crate::diagnostic::encoding_error::EncodingError;
use crate::diagnostic::protection::Protection;
use crate::disk::DiskError;

/// What was wrong.
#[derive(Debug)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The arguments are not a request.
    Argument(ArgumentError),
    /// The request is past a limit.
    #[non_exhaustive]
    Limit {
        /// The limit.
        limit: usize,
        /// What it counts.
        what: &'static str,
    },
    /// The path is outside the root, or not allowed.
    Denied,
    /// The front end lets the file be read, and not written.
    Restricted,
    /// The path is protected, by default or by the deny list.
    Protected(Protection),
    /// The file could not be read or replaced.
    Disk(DiskError),
    /// The file is not text.
    Text(TextError),
    /// The new text has a NUL.
    NewTextBinary,
    /// The file's encoding cannot carry the file or the new text.
    Encoding(EncodingError),
    /// A read starts outside the file.
    #[non_exhaustive]
    Offset {
        /// As given.
        offset: u64,
        /// How many lines there are.
        line_count: usize,
    },
    /// A search pattern is not valid.
    Pattern(PatternError),
    /// Ops do not parse.
    Ops(OpsError),
    /// Ops do not fit the file.
    Lower(LowerError),
    /// New text looks pasted from `read`.
    PastedLabels(String),
    /// A content edit does not fit the file.
    Content(ContentError),
    /// An envelope or a unified diff does not parse.
    Patch(PatchError),
    /// The hunks of a patch do not fit the file.
    Hunks(HunkError),
    /// A patch adds a file, or moves one, where there is one.
    PatchOntoFile,
    /// A call of the text editor tool does not fit the file.
    TextEditor(TextEditorError),
    /// A block, symbol or structural pattern could not be resolved.
    #[non_exhaustive]
    Syntax {
        /// The refusal's stable code.
        code: Code,
        /// What was wrong, and the way to do it instead.
        message: String,
    },
    /// A replace found an old string in none of its files.
    #[non_exhaustive]
    InNoFile {
        /// The start of the old string.
        old: String,
    },
    /// A replace found an old string, which must occur once, in several files.
    #[non_exhaustive]
    InSeveralFiles {
        /// The start of the old string.
        old: String,
        /// How many files hold it.
        files: usize,
    },
    /// No file of a tree defines a name.
    #[non_exhaustive]
    NoDefinition {
        /// The start of the name.
        name: String,
        /// The names that are most like it, the closest first.
        closest: Vec<String>,
    },
    /// A folder has no file in a language that has definitions.
    NothingToOutline,
    /// A structural edit matched nowhere.
    #[non_exhaustive]
    NoStructuralMatch {
        /// How many files were searched.
        searched: usize,
        /// How many could not be.
        skipped: usize,
    },
    /// The file is not the version that was named.
    #[non_exhaustive]
    Stale {
        /// The version that the request named.
        named: FileHash,
        /// Why the request cannot go ahead even so.
        reason: StaleReason,
    },
    /// `write` without a tag met a file.
    Exists,
    /// A file is at the path that a creation or a rename needs.
    PathTaken,
    /// An earlier target of the call deleted or renamed the file.
    Removed,
    /// The last thing that happened to the file was a rename, by the call with this ID.
    RenamedAway(String),
    /// The calls on record stand in the way.
    History(HistoryError),
    /// This caller has no call left to undo in the working tree.
    NoCallToUndo,
    /// The store has no call with this ID.
    UnknownCall(String),
    /// Nothing is left of the call with this ID.
    AlreadyUndone(String),
    /// No edit of the file is on record.
    NothingToUndo,
    /// `rollback` needs a version that the store does not have.
    UnknownVersion(FileHash),
    /// The caller called it off.
    Cancelled,
    /// The call needs the snapshot store.
    Store(StoreError),
    /// An atomic edit stopped part of the way, and could be neither finished nor undone.
    Unsettled(Box<FileFault>),
    /// A change of several files failed, with no journal, and one of them could not be put back.
    PartlyWritten(Box<FileFault>),
}

/// What is wrong with another file than the one that a refusal names.
#[derive(Debug)]
#[non_exhaustive]
pub struct FileFault {
    /// The file, if the caller may know it.
    pub path: Option<String>,
    /// What is wrong with it.
    pub kind: ErrorKind,
}

impl ErrorKind {
    pub(crate) fn of_file(self, path: Option<&str>) -> Box<FileFault> {
        Box::new(FileFault { path: path.map(Into::into), kind: self })
    }

    /// The code that SPEC.md gives this refusal.
    pub fn code(&self) -> Code {
        match self {
            Self::Argument(_) => Code::Invalid,
            Self::Limit { .. } => Code::Limit,
            Self::Denied | Self::Restricted | Self::Protected(_) => Code::Denied,
            Self::Disk(error) => error.code(),
            Self::Text(error) => error.code(),
            Self::NewTextBinary => Code::Binary,
            Self::Encoding(_) => Code::Encoding,
            Self::Offset { .. } => Code::Range,
            Self::Pattern(_) => Code::Pattern,
            Self::Ops(error) => error.code(),
            Self::Lower(error) => error.code(),
            Self::PastedLabels(_) => Code::PastedLabels,
            Self::Content(error) => error.code(),
            Self::Patch(error) => error.code(),
            Self::Hunks(error) => error.code(),
            Self::TextEditor(error) => error.code(),
            Self::InNoFile { .. } | Self::NoDefinition { .. } | Self::NothingToOutline => {
                Code::NoMatch
            }
            Self::InSeveralFiles { .. } => Code::Ambiguous,
            Self::Syntax { code, .. } => *code,
            Self::NoStructuralMatch { .. }
            | Self::NothingToUndo
            | Self::RenamedAway(_)
            | Self::NoCallToUndo
            | Self::UnknownCall(_) => Code::NoMatch,
            Self::Stale { .. } | Self::UnknownVersion(_) | Self::AlreadyUndone(_) => Code::Stale,
            Self::History(error) => error.code(),
            Self::Cancelled => Code::Cancelled,
            Self::Exists | Self::PathTaken | Self::PatchOntoFile => Code::Exists,
            Self::Store(_) | Self::Unsettled(_) | Self::PartlyWritten(_) | Self::Removed => {
                Code::Io
            }
        }
    }
}

/// Why the text editor tool refuses a call, in the terms of that tool.
#[derive(Debug)]
#[non_exhaustive]
pub enum TextEditorError {
    /// `old_str` is not once in the file.
    OldStr(ContentError),
    /// `create` met a file that the tool has not shown.
    Unseen,
    /// The file is not the version last seen, and the call cannot be carried.
    Changed,
    /// A view starts, or an insert goes, past the last line.
    #[non_exhaustive]
    PastTheEnd {
        /// As given.
        number: u64,
        /// How many lines there are.
        line_count: usize,
    },
}

impl TextEditorError {
    fn code(&self) -> Code {
        match self {
            Self::OldStr(error) => error.code(),
            Self::Unseen => Code::Exists,
            Self::Changed => Code::Stale,
            Self::PastTheEnd { .. } => Code::Range,
        }
    }
}

macro_rules! wraps {
    ($($variant:ident($leaf:ty)),*) => {$(
        impl From<$leaf> for ErrorKind {
            fn from(error: $leaf) -> Self {
                Self::$variant(error)
            }
        }
    )*};
}

wraps! {
    Argument(ArgumentError),
    Disk(DiskError),
    Text(TextError),
    Encoding(EncodingError),
    Pattern(PatternError),
    Ops(OpsError),
    Lower(LowerError),
    Content(ContentError),
    Patch(PatchError),
    Hunks(HunkError),
    TextEditor(TextEditorError),
    History(HistoryError),
    Store(StoreError)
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
