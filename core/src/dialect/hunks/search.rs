//! The places that one hunk may take, given its rows, its anchors and its markers.

use std::collections::HashMap;
use std::iter;
use std::ops::Range;
use std::rc::Rc;

use super::anchors::{AnchorIndex, Scope};
use super::blob::Base;
use super::hunk::PatchHunk;
use super::index::{End, LineIndex, MatchLevel, Needle};
use super::miss::miss;
use super::outcome::{HunkFault, HunkRemark};
use super::section::{Format, Hunks};
use crate::text::lines::{Text, excerpt};

/// How many lines the searches for one file may read, beyond 16 for each line of the file.
pub(super) const WORK_LIMIT: usize = 1 << 27;

/// Reading this much of a long line counts as reading one more line.
const BYTES_PER_WORK: usize = 256;

/// This many old rows that are not blank place a hunk even if its anchor or its pin is wrong.
const TELLING_ROWS: usize = 3;

/// One way to read a hunk: as written, or without an empty last row.
pub(super) struct Reading<'p> {
    pub hunk: &'p PatchHunk,
    pub old: Vec<&'p str>,
    pub is_shortened: bool,
}

/// The part of the file that is searched.
#[derive(Clone)]
enum Region {
    All,
    /// A match shares a line with one of the anchor's blocks.
    Blocks(Rc<Scope>),
    /// A match ends below the anchor's first line.
    Below(Rc<Scope>),
}

/// The places that a hunk may take.
enum Candidates {
    /// Just this one.
    At(usize),
    /// The end of the file, wherever the other hunks are.
    Tail,
    /// The lines of its anchor, for a hunk with no old rows.
    Anchors(Rc<Scope>),
    Matches(Needle, Region),
}

/// The best places of one hunk, and the first of them that is still open.
pub(super) struct Choice<'p> {
    pub reading: &'p Reading<'p>,
    pub level: MatchLevel,
    candidates: Candidates,
    pub start: usize,
    pub remarks: Vec<HunkRemark>,
}

impl Choice<'_> {
    /// The lines that the hunk takes up if it starts at `start`.
    pub fn lines(&self, start: usize) -> Range<usize> {
        let is_anchor = matches!(self.candidates, Candidates::Anchors(_));
        start..start + self.reading.old.len() + usize::from(is_anchor)
    }

    /// Whether it goes at the end of the file, and so takes no part in the order of the hunks.
    pub fn is_appended(&self) -> bool {
        matches!(self.candidates, Candidates::Tail)
    }
}

/// Why the search stopped, and the lines to show.
pub(super) type Refusal = (HunkFault, Vec<Range<usize>>);

/// The searches of one file, which share their indexes and one limit on their work.
pub(super) struct Searcher<'p> {
    pub text: &'p Text,
    pub base: Base,
    pub hunks: &'p Hunks,
    /// For each hunk, the index of the line that settles its twins.
    pub hints: Vec<Option<usize>>,
    /// For each hunk, its readings, best first.
    pub readings: &'p [Vec<Reading<'p>>],
    /// By level. Each is made when first needed, so an exact patch costs at most one pass.
    indexes: [Option<LineIndex<'p>>; MatchLevel::ALL.len()],
    anchors: Option<AnchorIndex>,
    scopes: HashMap<&'p [String], Rc<Scope>>,
    work_left: usize,
}

impl<'p> Searcher<'p> {
    pub fn new(
        (text, base): (&'p Text, Base),
        hunks: &'p Hunks,
        readings: &'p [Vec<Reading<'p>>],
        work_limit: usize,
    ) -> Self {
        let (indexes, scopes) = Default::default();
        let work_left = work_limit + 16 * text.line_count();
        let hints = vec![None; readings.len()];
        Self { text, base, hunks, hints, readings, indexes, anchors: None, scopes, work_left }
    }

    /// The strictest places of a hunk from line `from` on, and whether none above is stricter. A hunk
    /// with no place in the whole file is refused.
    pub fn choose(
        &mut self,
        number: usize,
        from: usize,
    ) -> Result<(Option<Choice<'p>>, bool), Refusal> {
        let readings = &self.readings[number];
        let (hunk, old) = (readings[0].hunk, &readings[0].old);
        let scope = self.scope(&hunk.anchors)?;
        let missing = scope.as_ref().and_then(|scope| scope.missing.clone());
        let scope = scope.filter(|scope| !scope.lines.is_empty());
        let no_anchor = |anchor: &str| HunkFault::NoAnchor(excerpt(anchor));
        // In an empty file, the one empty row that a model quotes stands for nothing.
        let is_empty = self.text.line_count() == 0;
        if let Some(reading) =
            readings.iter().find(|it| it.old.is_empty() && (is_empty || !it.is_shortened))
        {
            return match missing {
                Some(anchor) => Err((no_anchor(&anchor), Vec::new())),
                None => Ok((self.choose_gap(reading, scope, from)?, true)),
            };
        }
        let regions = match scope {
            Some(scope) => vec![Region::Blocks(scope.clone()), Region::Below(scope)],
            None => vec![Region::All],
        };
        let is_telling = old.iter().filter(|row| !row.trim().is_empty()).count() >= TELLING_ROWS;
        let as_marked = missing.is_none().then_some((hunk.is_pinned(), MatchLevel::Punctuation));
        let unmarked = (is_telling && (missing.is_some() || hunk.is_pinned()))
            .then_some((false, MatchLevel::Text));
        for (pinned, loosest) in as_marked.into_iter().chain(unmarked) {
            for region in &regions {
                let (mut choice, seen_above) =
                    self.strictest_in(number, region, pinned, loosest, from)?;
                if let Some(choice) = &mut choice {
                    let ends_early = choice.lines(choice.start).end < self.text.line_count();
                    let remarks = [
                        missing.as_deref().map(|anchor| HunkRemark::AnchorIgnored(excerpt(anchor))),
                        (hunk.is_pinned() && ends_early).then_some(HunkRemark::EndIgnored),
                    ];
                    choice.remarks.extend(remarks.into_iter().flatten());
                }
                if choice.is_some() || seen_above {
                    return Ok((choice, !seen_above));
                }
            }
        }
        let places = self.places_anywhere(number)?;
        Err(match missing {
            _ if places.is_empty() => miss(self.text, hunk, old),
            Some(anchor) => (no_anchor(&anchor), places),
            None if hunk.is_pinned() => (HunkFault::NotAtEnd, places),
            None => (HunkFault::TooEarly, places),
        })
    }

    /// The places of a hunk that has no old rows.
    fn choose_gap(
        &mut self,
        reading: &'p Reading<'p>,
        scope: Option<Rc<Scope>>,
        from: usize,
    ) -> Result<Option<Choice<'p>>, Refusal> {
        let (hunk, line_count, mut remarks) = (reading.hunk, self.text.line_count(), Vec::new());
        let candidates = match (hunk.numbers.map(|numbers| numbers.start), scope) {
            _ if hunk.end_of_file || line_count == 0 => Candidates::Tail,
            (Some(line), _) if self.base != Base::Proven => {
                let near =
                    line.min(line_count).saturating_sub(1)..line.saturating_add(1).min(line_count);
                return Err((HunkFault::NoContext, vec![near]));
            }
            (Some(line), _) if line > line_count => {
                let last = line_count - 1..line_count;
                return Err((HunkFault::PastTheEnd(line), vec![last]));
            }
            (Some(line), _) => Candidates::At(line),
            (None, Some(scope)) => {
                remarks.extend(scope.strayed.then_some(HunkRemark::OutsideAnchor));
                Candidates::Anchors(scope)
            }
            (None, None) => match self.hunks.format {
                Format::Unified => return Err((HunkFault::NoContext, Vec::new())),
                Format::Operation => {
                    remarks.push(HunkRemark::Prepended);
                    Candidates::At(0)
                }
                Format::Envelope => {
                    remarks.push(HunkRemark::Appended);
                    Candidates::Tail
                }
            },
        };
        let level = self.strictest();
        let choice = Choice { reading, level, candidates, start: line_count, remarks };
        if matches!(choice.candidates, Candidates::Tail) {
            return Ok(Some(choice));
        }
        Ok(self
            .find(&choice, from..usize::MAX, End::First)?
            .map(|start| Choice { start, ..choice }))
    }

    pub fn strictest(&self) -> MatchLevel {
        if self.hunks.literal { MatchLevel::Bytes } else { MatchLevel::Text }
    }

    /// The strictest matches in `region` from line `from` on, and whether one above it is stricter,
    /// or is there at all if there are none.
    fn strictest_in(
        &mut self,
        number: usize,
        region: &Region,
        pinned: bool,
        loosest: MatchLevel,
        from: usize,
    ) -> Result<(Option<Choice<'p>>, bool), Refusal> {
        let levels = &MatchLevel::ALL[self.strictest() as usize..=loosest as usize];
        let mut seen_above = false;
        for reading in self.readings[number].iter().filter(|reading| !reading.old.is_empty()) {
            for &level in levels {
                let hinted = match self.hints[number].filter(|_| matches!(region, Region::All)) {
                    Some(start) => {
                        let end = start.saturating_add(reading.old.len());
                        ((!pinned || end >= self.text.line_count())
                            && self.stands_at(start, &reading.old, level)?)
                        .then_some(start)
                    }
                    None => None,
                };
                let candidates = match hinted {
                    Some(start) => Candidates::At(start),
                    None => Candidates::Matches(
                        self.needle(&reading.old, level, pinned),
                        region.clone(),
                    ),
                };
                let outside = match region {
                    Region::All => false,
                    Region::Blocks(scope) => scope.strayed,
                    Region::Below(scope) => scope.has_body,
                };
                let remarks = Vec::from_iter(outside.then_some(HunkRemark::OutsideAnchor));
                let choice = Choice { reading, level, candidates, start: 0, remarks };
                if let Some(start) = self.find(&choice, from..usize::MAX, End::First)? {
                    return Ok((Some(Choice { start, ..choice }), seen_above));
                }
                // The number settles which twin is meant, so the search does not go on to another.
                if hinted.is_some() {
                    return Ok((None, true));
                }
                seen_above = seen_above || self.find(&choice, 0..from, End::Last)?.is_some();
            }
        }
        Ok((None, seen_above))
    }

    /// The first strictest match of a hunk, whatever its anchors and the other hunks say.
    pub fn places_anywhere(&mut self, number: usize) -> Result<Vec<Range<usize>>, Refusal> {
        let (choice, _) =
            self.strictest_in(number, &Region::All, false, MatchLevel::Punctuation, 0)?;
        Ok(choice.iter().map(|choice| choice.lines(choice.start)).collect())
    }

    /// Whether `rows` match the lines from `start` on.
    pub fn stands_at(
        &mut self,
        start: usize,
        rows: &[&str],
        level: MatchLevel,
    ) -> Result<bool, Refusal> {
        self.spend_on(start..start.saturating_add(rows.len()))?;
        Ok(level.matches_at(self.text, start, rows))
    }

    /// The first exact match of `rows`, which must be among [`Self::quoted_rows`].
    pub fn first_exact(&mut self, rows: &[&str]) -> Result<Option<usize>, Refusal> {
        let index = self.index(MatchLevel::Text);
        let (found, work) = index.find(&index.needle(rows), 0..usize::MAX, End::First);
        self.spend(work).map(|()| found)
    }

    /// The old rows of all hunks, and the empty row.
    pub fn quoted_rows(&self) -> impl Iterator<Item = &'p str> + use<'p> {
        let rows = self.readings.iter().flatten().flat_map(|reading| reading.old.iter().copied());
        rows.chain(["\n"])
    }

    fn index(&mut self, level: MatchLevel) -> &LineIndex<'p> {
        let rows = self.quoted_rows();
        self.indexes[level as usize].get_or_insert_with(|| LineIndex::new(self.text, level, rows))
    }

    fn needle(&mut self, rows: &[&str], level: MatchLevel, pinned: bool) -> Needle {
        let index = self.index(level);
        let mut needle = index.needle(rows);
        if pinned {
            let last_start = index.line_count().saturating_sub(rows.len());
            needle.starts.start = needle.starts.start.max(last_start);
        }
        needle
    }

    fn scope(&mut self, anchors: &'p [String]) -> Result<Option<Rc<Scope>>, Refusal> {
        if anchors.is_empty() {
            return Ok(None);
        }
        if !self.scopes.contains_key(anchors) {
            let all = self.hunks.list.iter().flat_map(|hunk| &hunk.anchors);
            let index = self.anchors.get_or_insert_with(|| AnchorIndex::new(self.text, all));
            let scope = index.scope(self.text, anchors, self.work_left);
            // A scope is kept, so it costs memory as well as time.
            self.spend(scope.work + 8 * scope.lines.len())?;
            self.scopes.insert(anchors, Rc::new(scope));
        }
        Ok(self.scopes.get(anchors).cloned())
    }

    /// The first or last place of `choice` that starts in `starts`.
    pub fn find(
        &mut self,
        choice: &Choice,
        starts: Range<usize>,
        end: End,
    ) -> Result<Option<usize>, Refusal> {
        let (needle, region) = match &choice.candidates {
            Candidates::At(start) => return Ok(starts.contains(start).then_some(*start)),
            Candidates::Tail => return Ok(None),
            Candidates::Anchors(scope) => {
                let place = |line| scope.lines.partition_point(|&known| known < line);
                let lines = scope.lines.get(place(starts.start)..place(starts.end)).unwrap_or(&[]);
                return Ok(if end == End::First { lines.first() } else { lines.last() }.copied());
            }
            Candidates::Matches(needle, region) => (needle, region),
        };
        let starts = starts.start.max(needle.starts.start)..starts.end.min(needle.starts.end);
        let (whole, reach) = (0..usize::MAX, choice.reading.old.len() - 1);
        let below;
        let ranges = match region {
            Region::All => std::slice::from_ref(&whole),
            Region::Blocks(scope) => &scope.blocks[..],
            Region::Below(scope) => {
                below = scope.lines[0]..usize::MAX;
                std::slice::from_ref(&below)
            }
        };
        // A match shares a line with a range if it starts in it, or up to `reach` lines above it.
        let first = ranges.partition_point(|range| range.end <= starts.start);
        let past = ranges.partition_point(|range| range.start.saturating_sub(reach) < starts.end);
        let mut ranges = ranges.get(first..past).unwrap_or(&[]).iter();
        for range in
            iter::from_fn(|| if end == End::First { ranges.next() } else { ranges.next_back() })
        {
            let from = range.start.saturating_sub(reach).max(starts.start);
            let index = self.indexes[choice.level as usize].as_ref().expect("it made the needle");
            let (found, work) = index.find(needle, from..range.end.min(starts.end), end);
            self.spend(work)?;
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Counts the reading of `lines`, since many numbers may point at one huge line.
    pub fn spend_on(&mut self, lines: Range<usize>) -> Result<(), Refusal> {
        self.spend(
            (self.text.start_of(lines.end) - self.text.start_of(lines.start)) / BYTES_PER_WORK,
        )
    }

    pub fn spend(&mut self, work: usize) -> Result<(), Refusal> {
        self.work_left = self.work_left.checked_sub(work).ok_or((HunkFault::WorkLimit, vec![]))?;
        Ok(())
    }
}
