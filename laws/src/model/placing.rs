//! Where a whole edit of an earlier version may land in the live one.

use super::lineage::{Trail, Whereabouts};
use super::lower::{Block, Language, Lowered, Side, Step};
use super::splice::Change;

/// Past this many choices, the model gives up.
pub const MOST_WAYS: usize = 64;

/// The way from the version that an edit was written for to the live one.
#[derive(Clone, Copy)]
pub struct Route<'a> {
    /// The versions.
    pub trail: &'a Trail,
    /// How many of them, at the end, the same call made.
    pub of_this_call: usize,
    /// The file's language.
    pub language: Language,
}

/// How an edit may be made.
pub struct Ways {
    /// Each fair way, as one change of the live file for each step. With none, it must be refused.
    pub changes: Vec<Vec<Change>>,
    /// Whether it must not be refused.
    pub is_certain: bool,
}

impl Route<'_> {
    /// `is_quoted` says whether the edit found its place by an old string. `None` if the model cannot tell.
    pub fn ways(&self, edit: &Lowered, is_quoted: bool) -> Option<Ways> {
        let mut ways = Ways { changes: vec![Vec::new()], is_certain: self.trail.is_recorded() };
        for step in &edit.steps {
            let Whereabouts { starts, is_undisturbed } = self.find(step, is_quoted)?;
            let Change { start, end, rows } = &step.change;
            let at = |&to: &usize| Change { start: to, end: to + end - start, rows: rows.clone() };
            let choices =
                ways.changes.iter().flat_map(|way| starts.iter().map(move |it| (way, it)));
            let (fit, clash): (Vec<_>, Vec<_>) =
                choices.partition(|(way, to)| !way.iter().any(|it| it.collides(&at(to))));
            ways.is_certain &= is_undisturbed && clash.is_empty();
            ways.changes =
                fit.into_iter().map(|(way, to)| [&way[..], &[at(to)]].concat()).collect();
            (ways.changes.len() <= MOST_WAYS).then_some(())?;
        }
        for lines in &edit.relied_on {
            let Whereabouts { starts, is_undisturbed } = self.trail.lines(lines);
            ways.is_certain &= is_undisturbed;
            ways.changes.retain(|_| !starts.is_empty());
        }
        for block in &edit.blocks {
            self.check_block(edit, block, &mut ways);
        }
        ways.is_certain &= !ways.changes.is_empty();
        Some(ways)
    }

    /// The version as the call found it, and those that it has made since.
    fn within_call(&self) -> Trail {
        Trail(self.trail.0[self.trail.0.len() - 1 - self.of_this_call..].to_vec())
    }

    fn find(&self, Step { change, side, .. }: &Step, is_quoted: bool) -> Option<Whereabouts> {
        if !change.is_insert() {
            return Some(self.trail.lines(&(change.start..change.end)));
        }
        if *side == Side::Head {
            return self.within_call().gap(0, Side::Head);
        }
        let mut gap = self.trail.gap(change.start, *side)?;
        // An old string that only gains lines needs the line beside them, as the call found the file.
        if let Some(line) = self.trail.named(change.start, *side).filter(|_| is_quoted)
            && self.within_call().written().find(line).is_none()
        {
            gap.starts.clear();
        }
        // No insert stays behind when an earlier call has taken its line to be pasted elsewhere.
        let earlier = &self.trail.0[1..self.trail.0.len() - self.of_this_call];
        let named = self.trail.named(change.start, *side);
        if named.is_some_and(|line| earlier.iter().any(|state| state.has_cut_away(line))) {
            gap.is_undisturbed = false;
            gap.starts.retain(|_| !self.trail.is_recorded());
        }
        Some(gap)
    }

    /// A block that has grown must not be taken in part, nor have rows put inside it.
    fn check_block(&self, edit: &Lowered, block: &Block, ways: &mut Ways) {
        let (written, live) = (self.trail.written(), self.trail.live());
        let named = live.find(written.lines[block.named]);
        let now = named.and_then(|named| self.language.block(&live.file, named));
        let whole = self.trail.lines(&block.lines).starts;
        let is_same =
            |now: &&std::ops::Range<usize>| whole == [now.start] && now.len() == block.lines.len();
        if now.as_ref().filter(is_same).is_some() {
            // A change just below it may still be taken for growth by another operation's rows.
            ways.is_certain &= edit.steps.len() + edit.relied_on.len() == 1;
            return;
        }
        ways.is_certain = false;
        let (Some(now), Some(named)) = (now, named) else { return };
        if block.is_taken {
            let has_grown = now.end - named > block.lines.end - block.named;
            ways.changes.retain(|_| !has_grown);
        } else {
            let is_below =
                |step: &Step| step.side == Side::Above && step.change.start == block.lines.end;
            let Some(index) = edit.steps.iter().position(is_below) else { return };
            ways.changes.retain(|way| !(named + 1..now.end).contains(&way[index].start));
        }
    }
}
