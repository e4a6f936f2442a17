//! The steps between a stored version and the one that a call found, ready to carry edits through.

use std::collections::HashMap;
use std::rc::Rc;

use super::request::{File, Version};
use crate::edit::line_map::LineMap;
use crate::history::align::WORK_LIMIT;
use crate::history::carry::{Carry, Obstacle};
use crate::history::drift::Drift;
use crate::history::steps::Sighting;
use crate::text::hash::Revision;

/// What is known of the lines across one leg of a route.
#[derive(Clone)]
pub(super) enum Crossing {
    Recorded(LineMap),
    /// A recorded step that takes back earlier ones.
    Undo(LineMap),
    Outside(Rc<Drift>),
}

impl Crossing {
    pub fn lines(&self) -> &LineMap {
        match self {
            Self::Recorded(lines) | Self::Undo(lines) => lines,
            Self::Outside(drift) => &drift.lines,
        }
    }

    pub fn carry(&self, carry: &mut Carry) {
        match self {
            Self::Recorded(lines) => carry.through_recorded(lines, Obstacle::EarlierCall),
            Self::Undo(lines) => carry.through_undo(lines),
            Self::Outside(drift) => carry.through_outside(drift),
        }
    }
}

/// The alignments that a call has made, by the two versions. Many targets may share one.
pub(super) type Drifts = HashMap<(Revision, Revision), Rc<Drift>>;

pub(super) struct Route<V> {
    /// Where it starts.
    pub snapshot: Rc<V>,
    /// Each with its two versions, if it is an outside one.
    legs: Vec<(Crossing, Option<[Rc<V>; 2]>)>,
    /// Whether the snapshot is of another file, from which no steps lead here.
    is_broken: bool,
}

impl<V: Version> Route<V> {
    /// `None` if `file` lacks a version that is needed.
    pub fn new(
        file: &File<V>,
        start: Sighting,
        found: &Rc<V>,
        drifts: &mut Drifts,
    ) -> Option<Self> {
        let version = |revision: Revision| {
            file.snapshots
                .get(&revision)
                .or((revision == found.revision()).then_some(found))
                .cloned()
        };
        let legs = file.history.route(start, found.revision());
        let work_limit =
            WORK_LIMIT / legs.iter().filter(|leg| leg.recorded.is_none()).count().max(1);
        let legs = legs.into_iter().map(|leg| match leg.recorded {
            Some((_, lines)) if leg.is_undo => Some((Crossing::Undo(lines.clone()), None)),
            Some((_, lines)) => Some((Crossing::Recorded(lines.clone()), None)),
            None => {
                let (from, to) = (version(leg.from)?, version(leg.to)?);
                let align = || Rc::new(Drift::between(from.text(), to.text(), work_limit));
                let drift = drifts.entry((leg.from, leg.to)).or_insert_with(align).clone();
                Some((Crossing::Outside(drift), Some([from, to])))
            }
        });
        let (snapshot, legs) = (version(start.revision)?, legs.collect::<Option<_>>()?);
        Some(Self { snapshot, legs, is_broken: start.is_of_another_file })
    }

    pub fn carry(&self, carry: &mut Carry) {
        if self.is_broken {
            carry.refuse(Obstacle::AnotherFile);
        }
        for (crossing, versions) in &self.legs {
            if let Some([from, to]) = versions {
                carry.refuse_if_shown(from.text(), to.text());
                carry.refuse_if_replaced(from.text(), to.text());
            }
            crossing.carry(carry);
        }
    }

    pub fn crossings(&self) -> Vec<Crossing> {
        self.legs.iter().map(|(crossing, _)| crossing.clone()).collect()
    }
}
