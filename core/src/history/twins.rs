//! Whether an alignment may have paired some lines with their twin.
//!
//! In `[prod] a b [dev] a b`, only the heads tell one `a b` from the other. If another writer swaps
//! the two sections, the longest alignment keeps both bodies where they were and changes the heads.
//! So a target is judged by its telling lines: the nearest above and below at which it differs from
//! a twin.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};
use std::iter;
use std::ops::Range;

use crate::edit::line_map::LineMap;
use crate::text::lines::Text;

/// Lines such as `}` and a blank one stand everywhere, and a change beside them is no sign of a swap.
/// It counts only if the twins share this many lines, with this many characters that are not space.
const LEAST_SHARED_LINES: usize = 2;
const LEAST_SHARED_CHARS: usize = 6;

/// What the step did to a line of the old version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fate {
    Kept,
    Changed,
    /// It is not kept and not blank, and its text is among the new lines.
    Moved,
}

#[derive(Clone, Copy, Debug)]
struct Line {
    /// The index of the first line with this text, so equal lines have equal ones.
    first: u32,
    /// The index of the next line with this text; 0 if there is none.
    next: u32,
    /// On the first line of a text, how many lines have it.
    count: u32,
    /// How many characters are not space, up to [`LEAST_SHARED_CHARS`].
    chars: u8,
    fate: Fate,
}

/// The repeated lines of the version before an outside step.
#[derive(Debug, Default)]
pub(super) struct Twins {
    lines: Vec<Line>,
    /// For a text that stood once and is among the new lines: its line, and each kept one next to those.
    arrivals: BTreeSet<(usize, usize)>,
    /// How many more pairs of lines may be compared. After that, every twin is in doubt.
    budget: Cell<usize>,
}

impl Twins {
    /// `map` leads from `old` to `new`.
    pub fn new(old: &Text, new: &Text, map: &LineMap, work_limit: usize) -> Self {
        let mut lines: Vec<Line> = Vec::with_capacity(old.line_count());
        let mut last_with_text = HashMap::new();
        for (index, text) in (0..).zip(old.lines(0..old.line_count())) {
            let first = last_with_text.insert(text, index).map_or(index, |last| {
                lines[last as usize].next = index;
                lines[last as usize].first
            });
            let chars =
                text.chars().filter(|c| !c.is_whitespace()).take(LEAST_SHARED_CHARS).count();
            lines.push(Line { first, next: 0, count: 0, chars: chars as u8, fate: Fate::Kept });
            lines[first as usize].count += 1;
        }
        let mut is_among_new = vec![false; lines.len()];
        let mut arrivals = BTreeSet::new();
        for region in map.changes() {
            for &last in new.lines(region.new.clone()).filter_map(|text| last_with_text.get(text)) {
                let first = lines[last as usize].first as usize;
                is_among_new[first] = true;
                if lines[first].count == 1 {
                    let beside =
                        region.old.start.checked_sub(1).into_iter().chain([region.old.end]);
                    arrivals.extend(beside.map(|kept| (first, kept)));
                }
            }
        }
        for index in map.changes().iter().flat_map(|region| region.old.clone()) {
            let line = &mut lines[index];
            let is_moved = line.chars > 0 && is_among_new[line.first as usize];
            line.fate = if is_moved { Fate::Moved } else { Fate::Changed };
        }
        Self { lines, arrivals, budget: Cell::new(work_limit) }
    }

    /// Whether `lines` have a twin that the step may have put in their place. A gap is judged by
    /// each of the lines beside it.
    pub fn are_in_doubt(&self, lines: &Range<usize>) -> bool {
        if lines.is_empty() {
            let beside = lines.start.saturating_sub(1)..(lines.end + 1).min(self.lines.len());
            return beside.into_iter().any(|index| self.are_in_doubt(&(index..index + 1)));
        }
        // Every twin has a copy of the rarest line, at the same offset.
        let count = |line: &Line| self.lines[line.first as usize].count;
        let own = self.lines.get(lines.clone()).unwrap_or_default();
        let rarest = own.iter().enumerate().min_by_key(|(_, line)| count(line));
        rarest.is_some_and(|(offset, line)| {
            let next = |&at: &u32| Some(self.lines[at as usize].next).filter(|&next| next > 0);
            let copies = iter::successors(Some(line.first), next);
            let mut starts = copies.filter_map(|at| (at as usize).checked_sub(offset));
            starts.any(|start| start != lines.start && self.is_confusable(lines, start))
        })
    }

    /// Whether `lines` stand at `twin` too, and the two places can no longer be told apart.
    fn is_confusable(&self, lines: &Range<usize>, twin: usize) -> bool {
        let (all, same) = (&self.lines, |(a, b): &(&Line, &Line)| a.first == b.first);
        let below = all[lines.start..].iter().zip(&all[twin..]).take_while(same).count();
        let above =
            all[..lines.start].iter().rev().zip(all[..twin].iter().rev()).take_while(same).count();
        let budget = self.budget.get().saturating_sub(above + below + 1);
        self.budget.set(budget);
        if budget == 0 || below < lines.len() {
            return budget == 0;
        }
        let shared = lines.start - above..lines.start + below;
        let is_substantial = || {
            let chars = all[shared.clone()].iter().map(|line| usize::from(line.chars));
            shared.len() >= LEAST_SHARED_LINES && chars.sum::<usize>() >= LEAST_SHARED_CHARS
        };
        let line = |index: Option<usize>| all.get(index?);
        let telling = [
            (line(shared.start.checked_sub(1)), line((twin - above).checked_sub(1))),
            (line(Some(shared.end)), line(Some(twin + below))),
        ];
        // From `[a] x y [b] c [d] x y` to `[a] [d] x y [b] c`, only the new place of `[d]` shows whose `x y` is left.
        let has_come_here = |line: &Line| {
            let [from, to] = [shared.start, shared.end].map(|kept| (line.first as usize, kept));
            line.fate == Fate::Moved && self.arrivals.range(from..to).next().is_some()
        };
        telling.into_iter().any(|(own, twins)| {
            // While the twin keeps its own telling line, it has not come to these lines' place.
            let is_twin_lost = twins.is_some_and(|line| line.fate != Fate::Kept);
            twins.is_some_and(has_come_here)
                || own.is_some_and(|own| match own.fate {
                    Fate::Kept => false,
                    Fate::Changed => is_twin_lost && is_substantial(),
                    Fate::Moved => is_twin_lost || all[own.first as usize].count == 1,
                })
        })
    }
}
