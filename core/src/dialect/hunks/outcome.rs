//! What the locator reports: why hunks have no place, and what was loose about the one they have.

use std::ops::Range;

use super::index::MatchLevel;
use crate::code::Code;
use crate::dialect::near::NearMatch;
use crate::text::lines::LineNumber;

/// A hunk, as a reply names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HunkId {
    /// Its place among the hunks of its file, from 1.
    pub number: usize,
    /// The line of the patch on which it starts.
    pub patch_line: LineNumber,
}

/// Why the hunks of a file were refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{fault}", .hunk.map(|it| format!("hunk {} (line {} of the patch) ", it.number, it.patch_line)).unwrap_or_default())]
#[non_exhaustive]
pub struct HunkError {
    /// The hunk at fault, if it is one.
    pub hunk: Option<HunkId>,
    /// What is wrong.
    pub fault: HunkFault,
    /// The lines of the file that the retry needs, as ascending ranges of indexes.
    pub places: Vec<Range<usize>>,
}

/// What is wrong with a hunk.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HunkFault {
    /// Its old rows are nowhere. The most similar place is advice, never a substitute.
    #[error("does not match the file")]
    NoMatch(Option<NearMatch>),
    /// Its old rows are nowhere, and its new rows are there.
    #[error("does not match the file, which already has its new rows")]
    Applied,
    /// An `index` line names the file as the diff's result.
    #[error("the diff has been applied already: its `index` line names this file as the result")]
    IsResult,
    /// A removed row is nowhere, and with its sign it is this line.
    #[error(
        "does not match the file: it reads {0:?} as a row to remove, and the file has that line with its dash, as in a list; put a space before it to keep it as context, or another `-` to remove it"
    )]
    ListRow(String),
    /// It leaves out blank lines, and the result depends on where they go.
    #[error("leaves out blank lines beside its change, which could go two ways; quote them too")]
    BlanksLeftOut,
    /// It has no old rows, and nothing proves that its number is true.
    #[error(
        "has no old rows, and a line number alone may have drifted; add a row of context above or below it"
    )]
    NoContext,
    /// It was made for the top of the file, and its old rows are elsewhere.
    #[error(
        "is numbered for the top of the file, and matches only further down; if it belongs there, give it that line's number"
    )]
    NotAtTop,
    /// It was made for the end of the file, and its old rows are elsewhere.
    #[error(
        "has no context after its change, as at the end of the file, and matches only before the end; if it belongs there, add a row of context below it"
    )]
    NoContextBelow,
    /// No line is, or starts with, this anchor.
    #[error("has the anchor {0:?}, and no line starts with that")]
    NoAnchor(String),
    /// Its old rows are only above its anchor, or above the hunk of context before it.
    #[error("matches only above the line that it should follow")]
    TooEarly,
    /// It is pinned to the end of the file, and its old rows are elsewhere.
    #[error("is marked as the end of the file, and matches only before the end")]
    NotAtEnd,
    /// It has several places.
    #[error("matches in {}{count} places", if *.more { "more than " } else { "" })]
    Ambiguous {
        /// How many were counted.
        count: usize,
        /// Whether there are others.
        more: bool,
    },
    /// Its old rows match but for indentation, and no one shift says where the new rows stand.
    #[error("matches only at another indentation, by an uneven difference")]
    UnevenIndent,
    /// It changes a line that this other hunk changes, or repeats that hunk.
    #[error("changes the same lines as hunk {}", .0.number)]
    Overlap(HunkId),
    /// It has no old rows, and its number is past the last line.
    #[error("goes after line {0}, which the file does not have")]
    PastTheEnd(usize),
    /// The diff deletes a file, and does not quote all of it.
    #[error("the diff deletes the file, which has lines that the diff does not quote")]
    NotAllQuoted,
    /// Locating would take too long.
    #[error("is past the limit on the work of locating hunks; send fewer at a time")]
    WorkLimit,
}

impl HunkError {
    /// The refusal's stable code.
    pub fn code(&self) -> Code {
        match self.fault {
            HunkFault::Ambiguous { .. } | HunkFault::NoContext => Code::Ambiguous,
            HunkFault::Overlap(_) => Code::Overlap,
            HunkFault::PastTheEnd(_) => Code::Range,
            HunkFault::WorkLimit => Code::Limit,
            _ => Code::NoMatch,
        }
    }
}

/// Something that the caller may not expect of where or how a hunk landed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HunkNotice {
    /// The hunk.
    pub hunk: HunkId,
    /// The line concerned, in the file as it was.
    pub line: LineNumber,
    /// What there is to say.
    pub remark: HunkRemark,
}

/// What a [`HunkNotice`] says.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HunkRemark {
    /// A row differs from the line, by what this level allows.
    Loose(MatchLevel),
    /// The new rows gained this many characters of indentation, or lost them if it is negative.
    Shifted(isize),
    /// The empty row at the end of the old rows is not in the file.
    NoLastBlank,
    /// The hunk has no old rows and no anchor, so it went at the end of the file.
    Appended,
    /// The same in an operation of the Responses API, where it goes at the top.
    Prepended,
    /// Its context left out blank lines, which stay.
    BlanksLeftOut,
    /// Its last change runs on past the counts of its header, and was taken whole.
    PastCounts,
    /// Stars closed a marker of the envelope, and were passed over. The line is one of the patch.
    Stars,
    /// It landed below the block of its anchor.
    OutsideAnchor,
    /// No line starts with this anchor, and the old rows alone placed the hunk.
    AnchorIgnored(String),
    /// It is marked as the end of the file, and the old rows placed it earlier.
    EndIgnored,
    /// It only adds rows, and the file had them there already.
    Repeated,
    /// It ends the diff in the middle of a change, with fewer rows than its header counts.
    MayBeCutOff,
}

impl HunkNotice {
    /// The notice's stable code.
    pub fn code(&self) -> Code {
        match self.remark {
            HunkRemark::Loose(_)
            | HunkRemark::NoLastBlank
            | HunkRemark::BlanksLeftOut
            | HunkRemark::Stars => Code::LooseMatch,
            HunkRemark::Prepended => Code::Prepended,
            HunkRemark::PastCounts => Code::Miscounted,
            HunkRemark::Shifted(_) => Code::Reindented,
            HunkRemark::Appended => Code::Appended,
            HunkRemark::OutsideAnchor => Code::OutsideAnchor,
            HunkRemark::AnchorIgnored(_) | HunkRemark::EndIgnored => Code::MarkerIgnored,
            HunkRemark::Repeated => Code::Repeated,
            HunkRemark::MayBeCutOff => Code::ShortHunk,
        }
    }
}
