//! The version that a caller assumes the file to be, when its first target had a stale tag.
//!
//! The caller wrote all its targets before it knew of any other change, so the numbers of one with
//! no tag count in the snapshot plus the targets before it. With the snapshot `a b`, the live file
//! `new a b` and the target `insert after 1: X`, the assumed version is `a X b`, and `delete 3`
//! means `b`.

use std::rc::Rc;

use super::route::Crossing;
use crate::edit::line_map::LineMap;
use crate::edit::splice::{Intent, Splices};
use crate::history::carry::{Carry, Obstacle};
use crate::text::hash::Revision;
use crate::text::lines::Text;

pub(super) struct AssumedVersion {
    pub snapshot: Revision,
    pub text: Rc<Text>,
    /// From the snapshot to `text`.
    edits: Vec<LineMap>,
    /// From `text` to the real file: the snapshot's route, with each edit made at both its ends.
    route: Vec<Crossing>,
}

impl AssumedVersion {
    pub fn new(snapshot: Revision, text: &Text, route: Vec<Crossing>) -> Self {
        Self { snapshot, text: Rc::new(text.clone()), edits: Vec::new(), route }
    }

    /// Carries an edit of the assumed version to `current`, the real file.
    pub fn carry(&self, carry: &mut Carry, current: &Text) {
        if self.route.iter().any(|crossing| matches!(crossing, Crossing::Outside(_))) {
            carry.refuse_if_shown(&self.text, current);
        }
        self.route.iter().for_each(|crossing| crossing.carry(carry));
    }

    /// An edit of the snapshot, as an edit of `text`, which is this version's.
    pub fn edit_of_snapshot<'t>(&self, written: &Splices, text: &'t Text) -> Option<Splices<'t>> {
        let mut carry = Carry::new(written, &[]);
        if !self.edits.is_empty() {
            carry.fix_ends();
        }
        self.edits.iter().for_each(|edit| carry.through_recorded(edit, Obstacle::EarlierTarget));
        carry.onto(text).ok()
    }

    /// This version after `written`, which is `real` in the real file. `None` if the route does not
    /// lead from the one to the other, as when the edit followed moved lines.
    pub fn after(mut self, written: &Splices, real: &Splices) -> Option<Self> {
        let (list, rewrite) = (written.as_slice(), written.apply());
        let mut places: Vec<_> = list.iter().map(|splice| splice.old.clone()).collect();
        for crossing in &mut self.route {
            let map = crossing.lines();
            let sizes = places.iter().zip(list).map(|(old, it)| (old.clone(), it.rows.len(), None));
            let (edit, mut parts) = (LineMap::from_sizes(sizes), Vec::new());
            for (place, splice) in places.iter_mut().zip(list) {
                let above = match splice.intent {
                    Intent::Head => 0,
                    Intent::Tail => map.changes().len(),
                    _ if map.carry(place).is_err() || map.moved(place).is_some() => return None,
                    _ => map.count_above(place),
                };
                parts.push((above, splice.rows.len() as isize - place.len() as isize));
                *place = map.shifted(place, above);
            }
            if !parts.is_sorted_by_key(|(above, _)| above) {
                return None;
            }
            match crossing {
                Crossing::Recorded(map) | Crossing::Undo(map) => {
                    *map = map.after_shared_edit(&parts)
                }
                Crossing::Outside(drift) => {
                    *drift = Rc::new(drift.after_shared_edit(&edit, &parts))
                }
            }
        }
        let expected = places.iter().zip(list.iter().map(|splice| &splice.rows));
        if !real.as_slice().iter().map(|splice| (&splice.old, &splice.rows)).eq(expected) {
            return None;
        }
        if !rewrite.hunks().is_empty() {
            self.edits.push(LineMap::of(written));
            self.text = Rc::new(Text::new(rewrite.to_text()).ok()?);
        }
        Some(self)
    }
}
