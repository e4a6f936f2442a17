//! Why a patch does not parse.

use crate::code::Code;
use crate::text::lines::{LineNumber, count_breaks, excerpt};

/// The most hunks in one patch.
pub(super) const MAX_HUNKS: usize = 1_000_000;

/// A patch that does not parse, and the line at fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} of the patch, {text:?}: {fault}")]
#[non_exhaustive]
pub struct PatchError {
    /// Which line of the patch it is.
    pub line: LineNumber,
    /// The start of that line.
    pub text: String,
    /// What is wrong there.
    pub fault: PatchFault,
}

/// What is wrong with a line of a patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PatchFault {
    /// The text is in neither format.
    #[error("a patch starts with `*** Begin Patch`, or is a unified diff with `--- ` and `+++ `")]
    NoStart,
    /// The envelope is not closed.
    #[error("the patch ends here with no `*** End Patch`, so it may be cut off; send all of it")]
    CutOff,
    /// Text follows the envelope.
    #[error("nothing may follow `*** End Patch`")]
    AfterEnd,
    /// The envelope holds no section.
    #[error("the patch names no file")]
    NoFiles,
    /// The line is in no section, and starts none.
    #[error("expected `*** Add File: PATH`, `*** Update File: PATH` or `*** Delete File: PATH`")]
    NotASection,
    /// A section's path is missing, or cannot be read.
    #[error("expected a path here, in UTF-8")]
    NoPath,
    /// A line of a new file has no `+`.
    #[error("each row of a new file starts with `+`")]
    NotAnAddedRow,
    /// A line of a hunk has no sign.
    #[error("each row of a hunk starts with a space, `-` or `+`, and a new hunk with `@@`")]
    NotARow,
    /// An update says nothing.
    #[error("this file has no hunk; add rows that start with a space, `-` or `+`")]
    NoHunks,
    /// `*** Move to` is not where it belongs.
    #[error("`*** Move to` stands once in an `*** Update File` section")]
    StrayMove,
    /// A hunk of a unified diff belongs to no file.
    #[error(
        "this is in no hunk of a file; a hunk follows `--- PATH` and `+++ PATH`, and each of its rows has a sign"
    )]
    NoFileHeader,
    /// A change follows a hunk whose counts are used up, so it may be a row or prose.
    #[error(
        "the hunk above has all the rows that its `@@` line counts, and this looks like one more; correct the counts, or take out what follows the hunk"
    )]
    PastCounts,
    /// The diff ends before a change that its last header counts.
    #[error(
        "the diff ends before this hunk has the rows that it counts, so it may be cut off; send all of it, or correct the counts"
    )]
    ShortOfCounts,
    /// A line says that a file differs, and no unified diff of that file follows.
    #[error(
        "this names a file that differs, and no unified hunk says how; change that file another way, and take these lines out"
    )]
    NoSection,
    /// `diff -r` tells of a file that is on one side only.
    #[error(
        "the diff does not hold this file, which is new or gone; make it with `diff -N`, or take this line out"
    )]
    OnlyIn,
    /// The source of a copy cannot be taken as it is on disk.
    #[error(
        "a copy needs a source in UTF-8 that no earlier commit of the diff changes; use git for it"
    )]
    CopySource,
    /// A name in a diff leads out of the working folder.
    #[error(
        "a diff's paths stay inside the working folder; apply it from a folder that holds this one"
    )]
    Outside,
    /// The first folder of a new file's name may be a prefix.
    #[error(
        "the first folder of this new file is not there, and may be a prefix; give every name in the diff as `a/` or `b/` and then its path"
    )]
    MaybePrefixed,
    /// Git's names may be from the top of the repository or from the working folder.
    #[error(
        "this may be a path from the top of the repository or from the working folder; apply the diff at the top, or take out its `diff --git` and `index` lines to mean this folder"
    )]
    TopOrHere,
    /// The old and new names differ, and nothing says that the file moves.
    #[error(
        "`---` and `+++` name two files; to move one, add `rename from` and `rename to` under a `diff --git` line"
    )]
    TwoNames,
    /// The patch is for a binary file.
    #[error("this is a binary patch, and only text is edited")]
    Binary,
    /// The patch is of a kind that is not applied.
    #[error("this is a {0} patch, which is not supported; use the tool that made it")]
    Unsupported(&'static str),
    /// There are too many hunks.
    #[error("a patch has at most {MAX_HUNKS} hunks")]
    TooManyHunks,
}

impl PatchError {
    pub(super) fn new((index, line): (usize, &str), fault: PatchFault) -> Self {
        Self { line: LineNumber::of(index), text: excerpt(line), fault }
    }

    /// The refusal's stable code.
    pub fn code(&self) -> Code {
        match self.fault {
            PatchFault::Binary => Code::Binary,
            PatchFault::Unsupported(_)
            | PatchFault::CopySource
            | PatchFault::NoSection
            | PatchFault::OnlyIn => Code::Invalid,
            PatchFault::Outside => Code::Denied,
            PatchFault::MaybePrefixed | PatchFault::TopOrHere => Code::Ambiguous,
            PatchFault::TooManyHunks => Code::Limit,
            _ => Code::Ops,
        }
    }
}

/// Refuses a patch with too many hunks, before any is built.
pub(super) fn check_size(patch: &str) -> Result<(), PatchError> {
    match memchr::memmem::find_iter(patch.as_bytes(), "\n@@").nth(MAX_HUNKS) {
        Some(at) => {
            let index = count_breaks(&patch.as_bytes()[..=at]);
            Err(PatchError::new((index, "@@"), PatchFault::TooManyHunks))
        }
        None => Ok(()),
    }
}
