//! What can be wrong with a request before any file is looked at.

pub(crate) const MAX_PATH_BYTES: usize = 4096;

/// Why arguments are not a request.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ArgumentError {
    /// The text is not JSON, or has a key twice.
    #[error("the arguments are not valid JSON: {0}")]
    Json(String),
    /// A key is not known where it stands.
    #[error("unknown key {key:?}; the keys here are {}", known.join(", "))]
    #[non_exhaustive]
    UnknownKey {
        /// The key.
        key: String,
        /// The keys that are known there.
        known: Vec<&'static str>,
    },
    /// A key is missing, or its value is of the wrong kind.
    #[error("`{key}` must be {wanted}")]
    #[non_exhaustive]
    Value {
        /// The key.
        key: &'static str,
        /// What it must be.
        wanted: &'static str,
    },
    /// A value is none of those that its key can have.
    #[error("`{key}` must be one of {}", names.join(", "))]
    #[non_exhaustive]
    Choice {
        /// The key.
        key: &'static str,
        /// The values that it can have.
        names: &'static [&'static str],
    },
    /// There is not exactly one mode.
    #[error(
        "give exactly one of `targets` ([{{path, file_hash, ops}}]), `edits` ([{{path, file_hash, old_string, new_string}}]), `replace` ({{pairs: [{{old_string, new_string}}], paths}}) and `ast` ({{ops: [{{pat, out}}], paths}})"
    )]
    Mode,
    /// A read asks for more than one part.
    #[error("give at most one of `block`, `symbol` and `outline`")]
    Parts,
    /// The `Fs` is limited to another engine.
    #[error("this editor takes only {0}")]
    Engine(&'static str),
    /// A structural pattern stands in `targets`.
    #[error(
        "a pattern with metavariables belongs in `ast`: {{\"ast\":{{\"ops\":[{{\"pat\":…,\"out\":…}}],\"paths\":[…]}}}}"
    )]
    PatternInTargets,
    /// The first target for a file has no tag.
    #[error(
        "the first edit of a file needs its 8-digit tag, as `file_hash` or in the header: copy it from the `¶path#TAG` that `read` prints"
    )]
    NoTag,
    /// `file_hash` is not a tag, header or revision.
    #[error("{0:?} is not an 8-digit tag, a `¶path#TAG` header or a sha256: revision")]
    FileHash(String),
    /// `file_hash` is the header of another file.
    #[error("the header is that of another file, {0:?}")]
    OtherPath(String),
    /// A path is empty or too long, or cannot name a file.
    #[error("{0:?} is not the path of a file")]
    Path(String),
    /// A path names nothing, and is surely a slip for another.
    #[error("{slip}; write {}", hledit_core::excerpt(.meant))]
    #[non_exhaustive]
    PathSlip {
        /// What kind of slip it is.
        slip: PathSlip,
        /// The path that was meant.
        meant: String,
    },
    /// A file that is to be deleted or renamed, or its new name, is a symlink.
    #[error(
        "{0:?} is a symlink, and hledit deletes and renames only files; name the file that it leads to"
    )]
    Symlink(String),
    /// `create:` stands under a tag.
    #[error("a file that `create:` makes has no tag yet; leave the tag out")]
    TagOnCreate,
    /// The ID of a call is not one.
    #[error("{0:?} is not the 10-digit ID of a call; `history` with no path lists them")]
    CallId(String),
    /// A glob is not valid.
    #[error("bad glob: {0}")]
    Glob(String),
    /// An encoding label is not known.
    #[error("{0:?} is not a WHATWG encoding label, such as windows-1252 or shift_jis")]
    Encoding(String),
}

/// A way to miswrite a path that would otherwise make a second file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PathSlip {
    /// A `file:` URL.
    #[error("this is a URL, not a path")]
    Url,
    /// Backslashes after the name of a folder, where they separate nothing.
    #[error("folders are separated by / here, not by a backslash")]
    Backslashes,
    /// The same letters as an existing name, in other code points.
    #[error("this name exists in another Unicode form")]
    UnicodeForm,
    /// A new name that differs from an existing one only in its spaces.
    #[error("this name exists with other spaces in it")]
    Spaces,
}

impl ArgumentError {
    pub(crate) fn glob(error: impl std::fmt::Display) -> Self {
        Self::Glob(hledit_core::excerpt(&error.to_string()))
    }
}
