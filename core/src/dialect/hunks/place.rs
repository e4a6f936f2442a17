//! Where each hunk goes: the one way to place them all in order, or else the one place of each.
//!
//! One pass puts each hunk as early as it can go after the one before it, and one pass back puts each
//! as late as it can go. Every other placing lies between the two, so there is only one if they agree.

use std::collections::HashMap;

use super::anchors::block_end;
use super::index::{End, MatchLevel};
use super::outcome::{HunkError, HunkFault, HunkId, HunkRemark};
use super::search::{Choice, Reading, Refusal, Searcher};

/// The places of an ambiguous hunk are counted up to here.
const MAX_PLACES: usize = 20;

/// A hunk and its place.
pub(super) struct Placed<'p> {
    pub id: HunkId,
    pub reading: &'p Reading<'p>,
    pub level: MatchLevel,
    /// The first line of its old rows, or the gap for a hunk that has none.
    pub start: usize,
    pub remarks: Vec<HunkRemark>,
}

/// Each hunk at its first place after the one before it.
struct InOrder<'p> {
    choices: Vec<Choice<'p>>,
    /// The hunks that have a stricter match further up.
    passed_over: Vec<usize>,
}

impl<'p> Searcher<'p> {
    /// Every hunk with its place, in the patch's order.
    pub fn place(&mut self) -> Result<Vec<Placed<'p>>, HunkError> {
        let choices = match self.earliest()? {
            Some(InOrder { choices: ordered, passed_over }) => {
                self.refuse_later_places(&ordered)?;
                if !passed_over.is_empty() {
                    self.refuse_better_places(&passed_over, &ordered)?;
                }
                ordered
            }
            None => self.unordered()?,
        };
        let placed = choices.into_iter().enumerate().map(|(number, choice)| Placed {
            id: self.hunks.id(number),
            start: choice.lines(choice.start).end - choice.reading.old.len(),
            reading: choice.reading,
            level: choice.level,
            remarks: choice.remarks,
        });
        Ok(placed.collect())
    }

    /// Runs `step`, and blames hunk `number` if it fails.
    fn for_hunk<T>(
        &mut self,
        number: usize,
        step: impl FnOnce(&mut Self) -> Result<T, Refusal>,
    ) -> Result<T, HunkError> {
        step(self).map_err(|refusal| self.hunks.blame(number, refusal))
    }

    /// `None` if some hunk has no place after the one before it.
    fn earliest(&mut self) -> Result<Option<InOrder<'p>>, HunkError> {
        let (mut choices, mut cursor, mut passed_over) = (Vec::new(), 0, Vec::new());
        for number in 0..self.hunks.list.len() {
            let (choice, is_best) = self.for_hunk(number, |this| this.choose(number, cursor))?;
            let Some(choice) = choice else { return Ok(None) };
            if !choice.is_appended() {
                cursor = choice.lines(choice.start).end;
            }
            passed_over.extend((!is_best).then_some(number));
            choices.push(choice);
        }
        Ok(Some(InOrder { choices, passed_over }))
    }

    /// Refuses the first hunk that changes something and could also go further down.
    fn refuse_later_places(&mut self, choices: &[Choice<'p>]) -> Result<(), HunkError> {
        let (mut bound, mut ambiguous) = (usize::MAX, None);
        for (number, choice) in choices.iter().enumerate().rev() {
            if choice.is_appended() {
                continue;
            }
            let room = (bound - choice.lines(0).end).saturating_add(1);
            let room = self.for_hunk(number, |this| {
                let above = number.checked_sub(1).map(|above| &choices[above]);
                let block = above.map(|above| this.block_around(above, choice)).transpose()?;
                let room = block.flatten().map_or(room, |end| end.min(room));
                bound = this.find(choice, choice.start..room, End::Last)?.unwrap_or(choice.start);
                Ok(room)
            })?;
            if bound != choice.start && choice.reading.hunk.changes() {
                ambiguous = Some((number, room));
            }
        }
        let Some((number, room)) = ambiguous else { return Ok(()) };
        self.for_hunk(number, |this| this.refuse_twins(&choices[number], room))
    }

    /// Models name a function in a hunk of context, as with an anchor. If `above` is such a hunk, has
    /// one place, and opens a block that `choice` starts in, this is where the innermost one ends.
    fn block_around(&mut self, above: &Choice, choice: &Choice) -> Result<Option<usize>, Refusal> {
        if above.reading.hunk.changes()
            || self.find(choice, choice.start + 1..usize::MAX, End::First)?.is_none()
            || self.find(above, above.start + 1..usize::MAX, End::First)?.is_some()
        {
            return Ok(None);
        }
        let rows = above.lines(above.start).zip(&above.reading.old);
        for (line, _) in rows.rev().filter(|(_, row)| !row.trim().is_empty()) {
            let (end, work) = block_end(self.text, line);
            self.spend(work)?;
            if end > Some(choice.start) {
                return Ok(end);
            }
        }
        Ok(None)
    }

    /// Refuses `choice` if it has another place that starts before `room`.
    fn refuse_twins(&mut self, choice: &Choice, room: usize) -> Result<(), Refusal> {
        let mut places = vec![choice.lines(choice.start)];
        while places.len() <= MAX_PLACES
            && let from = places[places.len() - 1].start + 1
            && let Some(start) = self.find(choice, from..room, End::First)?
        {
            places.push(choice.lines(start));
        }
        let more = places.len() > MAX_PLACES;
        places.truncate(MAX_PLACES);
        match places.len() {
            1 => Ok(()),
            count => Err((HunkFault::Ambiguous { count, more }, places)),
        }
    }

    /// A loose match in order and a strict one out of order are two readings of the patch.
    fn refuse_better_places(
        &mut self,
        passed_over: &[usize],
        ordered: &[Choice],
    ) -> Result<(), HunkError> {
        let best = match self.each_at_its_best() {
            Ok(best) => best,
            Err(error) if error.fault == HunkFault::WorkLimit => return Err(error),
            Err(_) => return Ok(()),
        };
        let lines = |choice: &Choice| choice.lines(choice.start);
        let looseness = |choice: &Choice| (choice.reading.is_shortened, choice.level);
        let mut changers = HashMap::new();
        for choice in best.iter().filter(|choice| choice.reading.hunk.changes()) {
            *changers.entry(lines(choice)).or_insert(0) += 1;
        }
        for &number in passed_over {
            let (better, loose) = (lines(&best[number]), lines(&ordered[number]));
            // A place that another hunk changes is no place for this one.
            let own = usize::from(best[number].reading.hunk.changes());
            // A hunk of context above may have ruled the stricter match out.
            let is_stricter = looseness(&best[number]) < looseness(&ordered[number]);
            if is_stricter
                && better != loose
                && changers.get(&better).is_none_or(|&count| count == own)
            {
                let fault = HunkFault::Ambiguous { count: 2, more: false };
                return self.for_hunk(number, |_| Err((fault, vec![better, loose])));
            }
        }
        Ok(())
    }

    /// Each hunk at its one place, in any order.
    fn unordered(&mut self) -> Result<Vec<Choice<'p>>, HunkError> {
        let choices = self.each_at_its_best()?;
        for (number, choice) in choices.iter().enumerate() {
            if choice.reading.hunk.changes() {
                self.for_hunk(number, |this| this.refuse_twins(choice, usize::MAX))?;
            }
        }
        Ok(choices)
    }

    /// Each hunk at the first of its strictest places. Hunks of context still bound the next that changes.
    fn each_at_its_best(&mut self) -> Result<Vec<Choice<'p>>, HunkError> {
        let (mut choices, mut from) = (Vec::new(), 0);
        for number in 0..self.hunks.list.len() {
            let choice = self.for_hunk(number, |this| match this.choose(number, from)?.0 {
                Some(choice) => Ok(choice),
                None => Err((HunkFault::TooEarly, this.places_anywhere(number)?)),
            })?;
            from = if choice.reading.hunk.changes() { 0 } else { choice.start };
            choices.push(choice);
        }
        Ok(choices)
    }
}
