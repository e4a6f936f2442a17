//! What the planner answers.

use std::ops::Range;
use std::rc::Rc;

use super::excerpt::HunkExcerpt;
use super::request::{Mode, Version};
use crate::dialect::content::ContentError;
use crate::dialect::hunks::{HunkError, HunkNotice};
use crate::dialect::ops::{LowerError, OpsError};
use crate::edit::diff::FileEvent;
use crate::history::carry::Conflict;
use crate::history::steps::Step;
use crate::syntax::{SyntaxNotice, SyntaxRefusal};
use crate::text::hash::{FileHash, Revision, Tag};
use crate::text::lines::LineNumber;

/// What a call would do. A dry run reports it, and a real one commits its changes first.
pub struct Plan<V: Version> {
    /// One for each target before the refused one; none if the call is all or nothing and refused.
    pub outcomes: Vec<Outcome>,
    /// The net change of each path that those targets touch, in the order of the request's files.
    pub changes: Vec<FileChange<V>>,
    /// Why the call stopped early, if it did.
    pub refusal: Option<Refusal<V>>,
}

/// What becomes of one path.
pub struct FileChange<V> {
    /// An index into the request's files.
    pub file: usize,
    /// What is there now.
    pub old: Option<Rc<V>>,
    /// What is to be there. It may equal `old`, when targets cancel out or only the mode changes.
    pub new: Option<Rc<V>>,
    /// The path whose file `new` continues: this one, another after a rename, or none if it is new.
    pub origin: Option<usize>,
    /// The permissions that it is to have.
    pub mode: Option<Mode>,
    /// To be recorded in the path's history.
    pub steps: Vec<Step>,
    /// If `new` is another file than `old`, the steps by which `old` was deleted or renamed. They are
    /// to be recorded before `steps`, and are [former](super::History::after) ones if `new` was renamed here.
    pub displaced: Vec<Step>,
    /// The versions between `old` and `new` that are to be stored.
    pub between: Vec<Rc<V>>,
    /// The first target that had a part in it.
    pub first_target: usize,
}

/// What one target did.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The path that the file has afterwards.
    pub file: usize,
    /// The path that it had before, if that is another.
    pub renamed_from: Option<usize>,
    /// Whether it came, went or stayed.
    pub event: FileEvent,
    /// Its content afterwards.
    pub revision: Option<Revision>,
    /// Whether its bytes, name or mode changed.
    pub is_change: bool,
    /// A unified diff; empty if there is nothing to show.
    pub diff: String,
    /// Where the first change stands in the new text, from 1.
    pub first_changed_line: Option<usize>,
    /// Its changes, from the top down.
    pub hunks: Vec<HunkExcerpt>,
    /// How many matches there were, if it replaces all.
    pub matches: Option<usize>,
    /// What the caller should know.
    pub notices: Vec<Notice>,
}

/// Something that the caller should know of a target that was carried out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// The tag was stale, and the edit was carried.
    Recovered {
        /// The stale tag.
        from: Tag,
        /// How far its lines had moved, if all had moved alike.
        shift: Option<i64>,
    },
    /// A carried `replace_all` left occurrences that its snapshot did not have.
    OccurrencesLeft,
    /// A block op took these lines of the tagged version.
    Block(Range<usize>),
    /// A replace starts or ends with a copy of the line just outside it.
    EdgeRepeat {
        /// Which end.
        edge: Edge,
        /// The lines that it replaced.
        lines: Range<usize>,
        /// The line that is now there twice.
        beside: LineNumber,
    },
    /// A comment such as `// ... rest unchanged ...` took the place of many lines.
    Placeholder {
        /// Where it is, in the new text.
        line: LineNumber,
        /// How many lines went.
        removed: usize,
    },
    /// Lines were shifted in a file with strings of several lines, and no parser could say where those are.
    StringsUnknown,
    /// A whole new content has no BOM, and the old one had.
    BomLost,
    /// A whole new content has no CRLF, and the old one had.
    CrlfLost,
    /// A whole new content had LF, and its new file has the CRLF that the project asks for.
    CrlfAdded,
    /// An old string matched at another indentation, and the new one was shifted alike.
    Reindented {
        /// Where it matched.
        line: LineNumber,
        /// How many spaces or tabs each line gained; negative if it lost them.
        width: isize,
    },
    /// A content edit took away the final newline.
    FinalNewlineLost,
    /// The bytes changed, and the texts are equal, since one of them does not decode.
    BytesOnly,
    /// A file that was gone is back with the permissions of a new file.
    NewPermissions,
    /// Of where or how a hunk of a patch landed.
    Hunk(HunkNotice),
    /// From the file's language.
    Syntax(SyntaxNotice),
}

/// One end of a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    /// The top.
    First,
    /// The bottom.
    Last,
}

/// A target that was refused.
pub struct Refusal<V: Version> {
    /// Its index.
    pub target: usize,
    /// Why.
    pub fault: Fault<V::Error>,
    /// The path at fault: the target's own, or the one that it would move to.
    pub file: usize,
    /// What that path holds once the plan's changes are made.
    pub current: Option<Rc<V>>,
    /// The lines of `current` that a retry should see.
    pub lines: Vec<Range<usize>>,
    /// Whether the fault was found in an older version than `current`.
    pub is_of_older_version: bool,
}

/// Why a target was refused.
#[derive(Debug)]
pub enum Fault<E> {
    /// The file is absent or unreadable.
    Unreadable,
    /// The path is taken.
    Exists,
    /// The ops do not parse.
    Ops(OpsError),
    /// The ops do not fit the file.
    Lower(LowerError),
    /// A content edit does not fit the file.
    Content(ContentError),
    /// The hunks of a patch do not fit the file.
    Hunks(HunkError),
    /// A block could not be found.
    Syntax(SyntaxRefusal),
    /// This line of the new text looks pasted from a reply.
    Pasted(String),
    /// The new text has a NUL.
    Nul,
    /// The result would be over the size limit.
    TooLarge,
    /// The new text cannot be written.
    Version(E),
    /// The file is not the version that is named here.
    Stale(FileHash, Staleness),
}

/// Why a target for an older version cannot go ahead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Staleness {
    /// It met an obstacle on its way.
    Conflict(Conflict),
    /// It deals with the whole file, a step records it, and the file is as that left it.
    Already,
    /// It deals with the whole file and a step records it, but the file has changed since.
    MadeOnce,
    /// Its version, or one on the way from there, is not among the snapshots.
    Unknown,
    /// It has no tag, and follows targets that were written against different versions.
    Numbers,
    /// Its old string is not once in its version, and is once in the current one.
    OnlyInCurrent,
    /// It would replace or delete the whole file.
    Overwrite,
    /// The file is gone.
    Missing,
    /// It takes back a deletion or a rename, and the path is taken.
    Occupied,
}

impl<E> Fault<E> {
    /// The lines that the caller should see again.
    pub(super) fn lines(&self) -> Vec<Range<usize>> {
        let one = |line: LineNumber| line.index()..line.index() + 1;
        let lines = match self {
            Self::Lower(LowerError::Range { number: 0, .. }) => 0..1,
            Self::Lower(LowerError::Range { line_count, .. }) => {
                line_count.saturating_sub(1)..*line_count
            }
            Self::Lower(LowerError::StaleAnchor { current, .. }) => one(current.line()),
            Self::Lower(LowerError::Overlap { lines, .. }) => lines.clone(),
            Self::Lower(LowerError::Margin { line, .. }) => one(*line),
            Self::Content(ContentError::NoMatch(Some(near))) => return near.differing_lines(),
            Self::Content(ContentError::InNotebook(line)) => one(*line),
            Self::Content(ContentError::Ambiguous(lines)) => {
                return lines.iter().copied().map(one).collect();
            }
            Self::Hunks(error) => return error.places.clone(),
            Self::Stale(_, Staleness::Conflict(conflict)) => conflict.near.clone(),
            _ => return Vec::new(),
        };
        vec![lines]
    }
}

impl<E> From<LowerError> for Fault<E> {
    fn from(error: LowerError) -> Self {
        Self::Lower(error)
    }
}
