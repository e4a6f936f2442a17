//! The words for what was wrong with a refused call.

use std::fmt;

use hledit_core::{ContentError, TextError, excerpt};

use super::content_hint::{content_hint, hunk_hint, old_str_fault};
use super::plain_path;
use super::wording::Wording;
use crate::diagnostic::{
    ArgumentError, ErrorKind, FileFault, Hint, PathSlip, Protection, TextEditorError,
};
use crate::disk::DiskError;

/// `kind`'s words, after the path that it concerns.
pub(super) fn fault(path: Option<&str>, kind: &ErrorKind, wording: &mut Wording) -> String {
    let path = path.map(|path| format!("{}: ", excerpt(&plain_path(path))));
    path.unwrap_or_default() + &words(kind, wording)
}

/// The flag is named to every caller, since it is for the user who starts hledit.
fn protected(protection: &Protection) -> String {
    let word = |text: &str| format!("'{}'", plain_path(text).replace('\'', r"'\''"));
    let (what, pattern) = match protection {
        Protection::VersionStore(it) => ("is part of a version store, and is not written", it),
        Protection::HostSettings(it) => ("holds an agent host's settings, and is not written", it),
        Protection::Secret(it) => ("may hold secrets, and is neither read nor written", it),
        Protection::Listed(it) => return format!("this path is protected by --deny {}", word(it)),
    };
    let lift = word(&format!("!{pattern}"));
    format!("this path {what}; the user can allow it by starting hledit with --deny {lift}")
}

fn words(kind: &ErrorKind, wording: &mut Wording) -> String {
    let mut nested = |FileFault { path, kind }: &FileFault| fault(path.as_deref(), kind, wording);
    match kind {
        ErrorKind::Argument(error @ ArgumentError::PathSlip { slip: PathSlip::Spaces, .. }) => {
            format!(
                "{error}, or make a second file with `write` and {}",
                wording.hint("verbatim", true)
            )
        }
        ErrorKind::Argument(error) => error.to_string(),
        ErrorKind::Protected(protection) => protected(protection),
        ErrorKind::Limit { limit, what } => format!("more than {limit} {what}"),
        ErrorKind::Restricted => "the host's sandbox does not let this file be written".into(),
        ErrorKind::Denied => {
            "this path is outside the root, or on no allow list, or on the block list".into()
        }
        ErrorKind::Disk(error @ DiskError::TwoNames) => {
            format!("{error}, and edit the other with {}", wording.hint("in_place", true))
        }
        ErrorKind::Disk(error) => error.to_string(),
        ErrorKind::Text(error @ TextError::Encoding) => format!(
            "{error}; name its encoding, such as windows-1252, with {}",
            wording.hint("encoding", ())
        ),
        ErrorKind::Text(error) => error.to_string(),
        ErrorKind::NewTextBinary => {
            "the new text holds a NUL, which would make the file binary".into()
        }
        ErrorKind::Encoding(error) => error.to_string(),
        ErrorKind::Offset { offset, line_count } => {
            format!("offset {offset} is outside the file's {line_count} lines, numbered from 1")
        }
        ErrorKind::Pattern(error) => error.to_string(),
        ErrorKind::Ops(error) => error.to_string(),
        ErrorKind::Lower(error) => error.to_string(),
        ErrorKind::PastedLabels(line) => format!(
            "{line:?} looks pasted from a read, with its `N| ` label or its cut mark; \
             send the whole text of the line alone, or add {}",
            wording.hint("verbatim", true)
        ),
        ErrorKind::Content(error @ ContentError::Ambiguous(_)) => {
            format!("{error} with {}{}", wording.hint("replace_all", true), content_hint(error))
        }
        ErrorKind::Content(error) => format!("{error}{}", content_hint(error)),
        ErrorKind::Patch(error) => error.to_string(),
        ErrorKind::Hunks(error) => format!("{error}{}", hunk_hint(error)),
        ErrorKind::PatchOntoFile => {
            "the file exists; update it, or to replace it put a `*** Delete File` for it first"
                .into()
        }
        ErrorKind::TextEditor(error) => error.to_string(),
        ErrorKind::Syntax { message, .. } => message.clone(),
        ErrorKind::InNoFile { old } => {
            format!("{old:?} is in none of these files; name one file to see its closest text")
        }
        ErrorKind::InSeveralFiles { old, files } => format!(
            "{old:?} is in {files} files; name one, quote more of its surroundings, \
             or replace all with {}",
            wording.hint("replace_all", true)
        ),
        ErrorKind::NoDefinition { name, closest } => {
            let closest = match &closest[..] {
                [] => String::new(),
                names => format!("; the closest: {}", names.join(", ")),
            };
            format!(
                "no file here defines {name:?}{closest}; `grep` also finds local names, and searches files of any language"
            )
        }
        ErrorKind::NothingToOutline => "no file here could be outlined".into(),
        ErrorKind::NoStructuralMatch { searched, skipped } => {
            let advice = match searched {
                0 => "check the paths",
                _ => {
                    "it must be a whole syntax node, such as `f($A)`, or `$A.name` for a field or method"
                }
            };
            format!(
                "the pattern matches nothing in {searched} source files \
                 ({skipped} more could not be read); {advice}"
            )
        }
        ErrorKind::Stale { named, reason } => {
            format!("the file is no longer version {}, and {reason}", named.tag())
        }
        ErrorKind::Exists => "the file exists; to overwrite it, read it and give its tag".into(),
        ErrorKind::PathTaken => {
            "the file exists; edit it under its tag, or delete it earlier in the same call".into()
        }
        ErrorKind::Removed => "an earlier target of this call deleted or renamed this file".into(),
        ErrorKind::RenamedAway(call) => {
            format!("the file was renamed away from this path; to bring it back: undo {call}")
        }
        ErrorKind::NoCallToUndo => "no call of yours in this working tree is left to undo".into(),
        ErrorKind::UnknownCall(call) => format!(
            "the snapshot store has no call {call}; `history` with no path lists those it has"
        ),
        ErrorKind::AlreadyUndone(call) => format!("the call {call} has already been undone"),
        ErrorKind::NothingToUndo => "there is no edit of this file to undo".into(),
        ErrorKind::UnknownVersion(version) => format!(
            "the snapshot store has no version {} of this file; `history` lists those it has",
            version.tag()
        ),
        ErrorKind::History(error) => super::history_words::error(error, wording),
        ErrorKind::Cancelled => "the call was cancelled".into(),
        ErrorKind::Store(error) => error.to_string(),
        ErrorKind::Unsettled(cause) => format!(
            "an atomic edit is only partly written ({}); \
             the next call on one of its files tries again to settle it",
            nested(cause)
        ),
        ErrorKind::PartlyWritten(cause) => format!(
            "the call failed, and a file that it had written could not be put back ({}); \
             read its files again",
            nested(cause)
        ),
    }
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&words(self, &mut Wording::new(Hint::as_field)))
    }
}

impl std::error::Error for ErrorKind {}

impl fmt::Display for TextEditorError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OldStr(error) => write!(f, "{}{}", old_str_fault(error), content_hint(error)),
            Self::Unseen => {
                f.write_str("the file exists; view it first, and `create` will then replace it")
            }
            Self::Changed => {
                f.write_str("the file has changed since you last saw it; view it again, whole")
            }
            Self::PastTheEnd { number, line_count } => {
                write!(f, "there is no line {number}; the file has {line_count} lines")
            }
        }
    }
}

impl std::error::Error for TextEditorError {}
