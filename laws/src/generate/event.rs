//! What may happen next to a folder.

use super::Choices;
use crate::laws::session::Event;
use crate::model::target::Edit;
use crate::model::text::File;
use crate::model::workspace::{Slot, Target};

impl Choices<'_> {
    /// The live version, or one that the store has.
    fn version(&mut self, slot: &Slot) -> Option<String> {
        let recent = &slot.kept[slot.kept.len().saturating_sub(4)..];
        if !recent.is_empty() && self.one_in(3) {
            Some(self.pick(recent))
        } else {
            slot.live.clone()
        }
    }

    fn targets(&mut self, slots: &[Slot], first: usize) -> Vec<Target> {
        let mut targets: Vec<Target> = Vec::new();
        for _ in 0..self.pick(&[1, 1, 2, 2, 3, 4]) {
            let slot = if self.one_in(4) { self.up_to(slots.len() - 1) } else { first };
            let version = self.version(&slots[slot]).unwrap_or_default();
            let edit = match self.edit(&File::new(&version)) {
                // This would refuse the call before any target has its turn.
                Edit::Content { old, .. } if old.is_empty() => Edit::Ops("insert tail:\n+a".into()),
                edit => edit,
            };
            let earlier = targets.iter().find(|target| target.slot == slot);
            targets.push(match earlier {
                Some(earlier) if self.one_in(12) => earlier.clone(),
                Some(_) if self.one_in(3) => Target { slot, version: None, edit },
                _ => Target { slot, version: Some(version), edit },
            });
        }
        targets
    }

    /// An event for a folder whose model is `slots`.
    pub fn event(&mut self, slots: &[Slot]) -> Event {
        let slot = usize::from(self.one_in(4));
        let live = slots[slot].live.as_deref();
        let file = File::new(live.unwrap_or(""));
        let maybe_version = |it: &mut Self| it.version(&slots[slot]).filter(|_| it.one_in(3));
        match self.up_to(19) {
            // The model aligns files in cubic time.
            _ if file.lines.len() > 40 => Event::Outside(slot, Some(self.file(8))),
            0..=3 if live.is_none() => Event::Outside(slot, Some(self.file(8))),
            0..=2 => Event::Outside(slot, Some(self.drifted(&file))),
            3 => Event::Outside(slot, self.version(&slots[slot]).filter(|_| self.one_in(2))),
            4 | 5 => Event::Read(slot),
            6 => Event::Write { slot, content: self.file(8), version: self.version(&slots[slot]) },
            7 => Event::Write { slot, content: self.drifted(&file), version: maybe_version(self) },
            8..=10 => {
                let to = maybe_version(self).filter(|version| slots[slot].kept.contains(version));
                Event::Rollback { slot, to, guard: maybe_version(self) }
            }
            11 => Event::Page(slot, self.query(live.unwrap_or(""))),
            12 if !file.lines.is_empty() => Event::Batch(slot, self.batch(&file)),
            _ => Event::Edit {
                targets: self.targets(slots, slot),
                atomic: self.one_in(4),
                verbatim: self.one_in(2),
                only_preview: self.one_in(6),
            },
        }
    }
}
