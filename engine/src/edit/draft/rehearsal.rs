//! A call's targets for one file, run on the stale snapshot that the first of them names. That is
//! the file as the caller pictures it, since it wrote them all before it knew of any other writer.

use std::cell::Cell;
use std::rc::Rc;

use hledit_core::{FileHash, Text};

use super::{Draft, Turn};
use crate::edit::lower::{Lowering, Resolved};
use crate::version::Version;

pub(super) struct Rehearsal {
    pub snapshot: FileHash,
    /// `None` once a job has not fitted, or has named a version from elsewhere.
    draft: Option<Draft>,
}

impl Rehearsal {
    pub fn of(snapshot: Rc<Version>) -> Self {
        Self { snapshot: FileHash::Revision(snapshot.revision()), draft: Some(Draft::of(snapshot)) }
    }

    pub fn run(&mut self, turn: Turn) {
        self.draft.take_if(|draft| {
            turn.job.hash.is_some_and(|hash| draft.version(hash).is_none())
                || draft.plan(Turn { step_room: &Cell::new(0), ..turn }).is_err()
        });
    }

    /// What the jobs so far have made of the snapshot.
    pub fn text(&self) -> Option<&Version> {
        self.draft.as_ref().map(|draft| &*draft.current)
    }
}

/// Whether `live` shows that this job has been run before with some of the later ones, though it
/// alone might be carried.
pub(super) fn is_retry(
    turn: Turn,
    first: &Lowering,
    snapshot: &Rc<Version>,
    live: &Version,
) -> bool {
    if turn.later.is_empty() {
        return false;
    }
    let Ok(splices) = first.lower(&turn.job.path, &snapshot.text, &mut Resolved::default()) else {
        return false;
    };
    // An insert at an end needs no neighbour, and a later job may have put its rows out of sight.
    let inserts_at = |gap| splices.as_slice().iter().any(|splice| splice.old == (gap..gap));
    let ends = [inserts_at(0), inserts_at(snapshot.text.line_count())];
    let mut rehearsal = Rehearsal::of(snapshot.clone());
    rehearsal.run(turn);
    turn.later.iter().enumerate().any(|(index, job)| {
        rehearsal.run(Turn { job, later: &turn.later[index + 1..], ..turn });
        rehearsal.text().is_some_and(|made| {
            let [now, then] = [live, snapshot].map(|other| shared_ends(&made.text, &other.text));
            made.bytes() == live.bytes() || (0..2).any(|end| ends[end] && now[end] > then[end])
        })
    })
}

/// For how many lines two texts agree from the top down, and from the bottom up.
fn shared_ends(a: &Text, b: &Text) -> [usize; 2] {
    let (a, b) = (a.body().lines(), b.body().lines());
    let agree = |(a, b): &(&str, &str)| a == b;
    [
        a.clone().zip(b.clone()).take_while(agree).count(),
        a.rev().zip(b.rev()).take_while(agree).count(),
    ]
}
