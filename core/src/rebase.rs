//! Carrying one edit through one kind of step, for callers that keep no history.

use std::ops::Range;

use crate::edit::line_map::LineMap;
use crate::edit::splice::Splices;
use crate::history::align::WORK_LIMIT;
use crate::history::carry::{Carry, Conflict, Obstacle};
use crate::history::drift::Drift;
use crate::text::hash::Revision;
use crate::text::lines::{LineNumber, Text};

/// Why an edit cannot be carried to the live file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RebaseError {
    /// The edit has been made before.
    #[error("this edit has already been made")]
    Already,
    /// The text leaves doubt about where a splice belongs.
    #[error("the text at or around its line {} changed, or no longer has one certain place", LineNumber::of(old.start))]
    Doubt {
        /// The splice's lines in the snapshot.
        old: Range<usize>,
        /// The lines that stand about there now.
        near: Range<usize>,
    },
    /// The two versions are too large or too different to compare.
    #[error("the two versions differ too much to compare")]
    TooDifferent,
}

impl From<Conflict> for RebaseError {
    fn from(Conflict { obstacle, written, near }: Conflict) -> Self {
        match obstacle {
            Obstacle::Already => Self::Already,
            Obstacle::TooDifferent => Self::TooDifferent,
            _ => Self::Doubt { old: written, near },
        }
    }
}

/// Where an applied edit changed the line numbers, without its text.
#[derive(Clone, Debug)]
pub struct Footprint {
    lines: LineMap,
    /// A hash of all its rows, by which a repeat of the edit is known.
    rows: Revision,
}

impl Splices<'_> {
    /// What a later edit of the same snapshot needs in order to [follow](Self::follow) this one.
    pub fn footprint(&self) -> Footprint {
        let rows = Revision::of_pieces(self.as_slice().iter().map(|splice| splice.rows.joined()));
        Footprint { lines: LineMap::of(self), rows }
    }

    /// Carries the edit to `live`, which the known `edits` made from this snapshot. Nothing is
    /// compared, so repeated lines leave no doubt. An exact repeat of one of them is refused.
    pub fn follow<'l>(
        &self,
        edits: &[Footprint],
        live: &'l Text,
    ) -> Result<Splices<'l>, RebaseError> {
        let (mut carry, own) = (Carry::new(self, &[]), self.footprint());
        carry.fix_ends();
        for edit in edits {
            let shape = carry.lines().zip(self.as_slice()).map(|(old, it)| (old, it.rows.len()));
            let changes = edit.lines.changes().iter();
            if changes.map(|it| (&it.old, it.new.len())).eq(shape) && edit.rows == own.rows {
                return Err(RebaseError::Already);
            }
            carry.through_recorded(&edit.lines, Obstacle::EarlierCall);
        }
        Ok(carry.onto(live)?)
    }

    /// Carries the edit to `live`, which another writer made, if the text leaves no doubt.
    pub fn rebase<'l>(&self, live: &'l Text) -> Result<Splices<'l>, RebaseError> {
        let mut carry = Carry::new(self, &[]);
        carry.refuse_if_shown(self.text(), live);
        carry.through_outside(&Drift::between(self.text(), live, WORK_LIMIT));
        Ok(carry.onto(live)?)
    }
}
