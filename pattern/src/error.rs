//! Why a pattern is refused.

use crate::tree::{MAX_COPIES, MAX_HEIGHT};

pub(crate) const MAX_PATTERN_BYTES: usize = 64 * 1024;
const MAX_FRAGMENT_CHARS: usize = 40;

/// Why a pattern is refused. Each string is the offending fragment, cut to 40 characters.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PatternError {
    /// The pattern has no characters.
    #[error("pattern is empty")]
    Empty,
    /// The pattern has this many bytes, which is over 64 KiB.
    #[error("pattern is {0} bytes long; the limit is {MAX_PATTERN_BYTES}")]
    TooLong(usize),
    /// The compiled pattern would take too much memory.
    #[error("pattern is too large to compile")]
    TooLarge,
    /// Groups and repeats are nested over 1,000 deep.
    #[error("pattern nests more than {MAX_HEIGHT} deep")]
    TooDeep,
    /// A `(` is never closed.
    #[error("missing closing ) for `{0}`")]
    UnclosedGroup(String),
    /// A `)` closes nothing.
    #[error("unexpected ) at `{0}`")]
    UnopenedGroup(String),
    /// A `(?` starts neither flags nor a well-named group.
    #[error("invalid or unsupported group `{0}`")]
    InvalidGroup(String),
    /// A `[` is never closed.
    #[error("missing closing ] for `{0}`")]
    UnclosedClass(String),
    /// A range in a class runs backwards.
    #[error("invalid character range `{0}`")]
    InvalidRange(String),
    /// A POSIX or Unicode class has no such name.
    #[error("unknown character class `{0}`")]
    UnknownClass(String),
    /// A backslash starts no escape that RE2 knows.
    #[error("invalid escape `{0}`")]
    InvalidEscape(String),
    /// A repeat operator follows nothing, or another repeat operator.
    #[error("nothing to repeat before `{0}`")]
    NothingToRepeat(String),
    /// The counts are out of order, or make over 1,000 copies together with the repeats inside.
    #[error("invalid repeat count `{0}`: out of order, or over {MAX_COPIES} copies in all")]
    InvalidCount(String),
    /// A replacement names a group that its pattern does not have.
    #[error(
        "the new text has `{0}`, and the pattern has no such group; for a dollar sign, write `$$`"
    )]
    UnknownGroup(String),
    /// A replacement has a backslash before the number of a group.
    #[error(
        "the new text has `\\{0}`; for the group write `${0}`, and for that very text `\\${{}}{0}`"
    )]
    BackslashGroup(usize),
}

/// As much of `text` as an error carries.
pub(crate) fn fragment(text: &str) -> String {
    match text.char_indices().nth(MAX_FRAGMENT_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
