//! A call's targets for one file, run on the stale snapshot that the first of them names. That is
//! the file as the caller pictures it, since it wrote them all before it knew of any other writer.

use std::cell::Cell;
use std::rc::Rc;

use hledit_core::{FileHash, Text};

use super::{Draft, Turn};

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

/// Whether `live` shows that this job has been run before with some of the later ones. It alone
/// might be carried, since those may have hidden or undone what it did.
pub(super) fn is_retry(turn: Turn, snapshot: &Rc<Version>, live: &Version) -> bool {
    if turn.later.is_empty() {
        return false;
    }
    let drift = snapshot.text.distance(&live.text);
    // If so, `live` has every change that `made` has, whatever else another writer did.
    let is_on_the_way = |made: &Text| {
        let there = snapshot.text.distance(made).filter(|&there| there > 0)?;
        Some(drift?.checked_sub(there)? == made.distance(&live.text)?)
    };
    let mut rehearsal = Rehearsal::of(snapshot.clone());
    rehearsal.run(turn);
    turn.later.iter().enumerate().any(|(index, job)| {
        rehearsal.run(Turn { job, later: &turn.later[index + 1..], ..turn });
        rehearsal.text().is_some_and(|made| {
            made.bytes() == live.bytes() || is_on_the_way(&made.text) == Some(true)
        })
    })
}
