//! What an actor meant to do, and what it was told.

use std::ops::Range;

use crate::simulation::line::{Line, Name};

#[derive(Clone, Debug)]
pub struct Action {
    pub actor: Name,
    pub intent: Intent,
    pub is_atomic: bool,
    pub outcome: Outcome,
    /// A power cut came before the round was over, or it met an error and died before it could say so.
    pub may_lack_record: bool,
    /// The turn in which it began, which is also its number.
    pub began: usize,
    /// `None` if it may take effect later still, as when a later call finishes the work of a dead one.
    pub ended: Option<usize>,
}

#[derive(Clone, Debug)]
pub enum Intent {
    Edit(Vec<Part>),
    /// An edit that leaves no record.
    Batch(Part),
    Undo(Undo),
    /// By an outside writer, to a file in which it found the first of these lines.
    Append(Name, Vec<Line>, Vec<Line>),
    /// By an outside writer, of a file in which it found these lines.
    Rewrite(Name, Option<Vec<Line>>, Rewrite),
}

/// What a call does to one file. Positions count in the view.
#[derive(Clone, Debug)]
pub struct Part {
    pub name: Name,
    pub view: usize,
    pub change: Change,
}

#[derive(Clone, Debug)]
pub enum Change {
    /// Names lines, or a gap, by number.
    Splice(Range<usize>, Vec<Line>),
    /// Names them by quoting the text of the last range, which holds them.
    Quote(Range<usize>, Vec<Line>, Range<usize>),
    /// To a gap.
    Move(Range<usize>, usize),
    /// Gives the whole new text.
    Write(Range<usize>, Vec<Line>),
    /// The same, and makes the file if there is none.
    Put(Range<usize>, Vec<Line>),
    /// Puts back another view.
    Restore(usize),
    Create(Vec<Line>),
    Delete,
    Rename(Name),
}

/// A call is named by its number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Undo {
    Last,
    LastOf(Name),
    Call(usize),
    Since(usize),
}

#[derive(Clone, Debug)]
pub enum Rewrite {
    Splice(Range<usize>, Vec<Line>),
    /// The splice that an atomic call over several files owes. The call may be finished, and the
    /// change is then the call's.
    Echo(Range<usize>, Vec<Line>),
    Reformat(Range<usize>),
    Swap(Range<usize>, Range<usize>),
    /// Puts back a view.
    CheckOut(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// So many of its parts were acknowledged.
    Done {
        parts: usize,
        is_on_record: bool,
    },
    Refused,
    /// It died, or said that it had stopped half way. It may still owe all or nothing.
    Unknown {
        is_whole: bool,
    },
}

impl Intent {
    pub fn parts(&self) -> &[Part] {
        match self {
            Self::Edit(parts) => parts,
            Self::Batch(part) => std::slice::from_ref(part),
            _ => &[],
        }
    }
}

impl Action {
    /// The file that it writes with no regard for the store.
    pub fn unrecorded_write(&self) -> Option<Name> {
        match self.intent {
            Intent::Append(name, ..) | Intent::Rewrite(name, ..) => Some(name),
            Intent::Batch(Part { name, .. }) => Some(name),
            Intent::Edit(_) | Intent::Undo(_) => None,
        }
    }

    /// Whether it has not answered, and a later call may finish its work on several files.
    pub fn owes_several_files(&self) -> bool {
        let parts = self.intent.parts();
        let changes_name = |part: &Part| {
            matches!(part.change, Change::Create(_) | Change::Delete | Change::Rename(_))
        };
        (self.is_atomic || parts.iter().any(changes_name))
            && self.ended.is_none()
            && parts.len() > 1
    }

    /// Whether it must have taken effect before `other`. A call does not change two files in one
    /// instant, so writers of different files may see it in either order.
    pub fn precedes(&self, other: &Self) -> bool {
        let files = self.unrecorded_write().zip(other.unrecorded_write());
        self.ended.is_some_and(|ended| ended < other.began)
            && files.is_none_or(|(one, other)| one == other)
    }
}
