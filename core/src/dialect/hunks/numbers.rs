//! How far the numbers in a hunk's `@@` line can be trusted, and when they speak against its rows.
//!
//! Numbers are true of the text that the diff was made from. A model's are guesses, and a tool's go
//! stale. So they never place a hunk that has old rows; they only choose among twins, which
//! are places where the same rows match, or give a reason to refuse.

use std::iter;
use std::ops::Range;

use super::blob::Base;
use super::hunk::{HunkNumbers, PatchHunk, Sign};
use super::index::MatchLevel;
use super::outcome::HunkFault;
use super::place::Placed;
use super::search::{Refusal, Searcher};
use super::section::Format;

/// The rows of context that `diff` and git put on each side of a change, where the file has as many.
const FULL_CONTEXT: usize = 3;

/// The context at the two ends of a hunk whose counts are right. A tool writes less on one side
/// only at the edge of the file, but a model does so anywhere.
struct Margins {
    above: usize,
    below: usize,
}

impl Margins {
    fn of(searcher: &Searcher, hunk: &PatchHunk) -> Option<Self> {
        let is_context = |(sign, _): &(Sign, &str)| *sign == Sign::Context;
        let applies = searcher.hunks.format == Format::Unified
            && hunk.changes()
            && hunk.miscount() == Some((0, 0));
        applies.then(|| Self {
            above: hunk.rows().take_while(is_context).count(),
            below: hunk.rows().rev().take_while(is_context).count(),
        })
    }

    fn ends_the_file(&self) -> bool {
        self.below == 0 && self.above > 0
    }
}

fn lines(start: usize, rows: &[&str]) -> Range<usize> {
    start..start + rows.len()
}

fn two_places(one: Range<usize>, other: Range<usize>) -> Refusal {
    let mut places = vec![one, other];
    places.sort_by_key(|lines| lines.start);
    (HunkFault::Ambiguous { count: 2, more: false }, places)
}

/// The index of the line that settles the twins of `hunk`, if one does. A hunk that the file has
/// had already is refused, since it would go on to a twin.
pub(super) fn hint(
    searcher: &mut Searcher,
    hunk: &PatchHunk,
    old: &[&str],
) -> Result<Option<usize>, Refusal> {
    let Some(numbers) = hunk.numbers else { return Ok(None) };
    let start = numbers.start.saturating_sub(1);
    if searcher.base == Base::Proven {
        return Ok(Some(start));
    }
    let margins = Margins::of(searcher, hunk);
    refuse_resent(searcher, (hunk, old), numbers, margins.as_ref())?;
    let is_from_tool = searcher.hunks.is_from_tool;
    if margins.is_some_and(|it| it.ends_the_file() && (is_from_tool || it.above >= FULL_CONTEXT))
        && let Some(last) = searcher.text.line_count().checked_sub(old.len())
        && last != start
        && searcher.stands_at(last, old, MatchLevel::Text)?
    {
        if searcher.stands_at(start, old, MatchLevel::Text)? {
            return Err(two_places(lines(start, old), lines(last, old)));
        }
        return Ok(is_from_tool.then_some(last));
    }
    let has_context =
        hunk.rows().any(|(sign, row)| sign == Sign::Context && !row.trim().is_empty());
    Ok((has_context || searcher.base == Base::Unknown).then_some(start))
}

/// Refuses a hunk whose new rows stand at its number, unless it still applies there.
fn refuse_resent(
    searcher: &mut Searcher,
    (hunk, old): (&PatchHunk, &[&str]),
    numbers: HunkNumbers,
    margins: Option<&Margins>,
) -> Result<(), Refusal> {
    let (new, loosest) = (hunk.new_rows(), MatchLevel::Punctuation);
    // Blank lines stand at many a guessed number.
    let is_telling = |row: &&str| searcher.hunks.is_from_tool || !row.trim().is_empty();
    if !hunk.changes() || !new.iter().any(is_telling) {
        return Ok(());
    }
    // Where a hunk changes only what a loose match passes over, its result is such a match.
    let is_slight = old.iter().map(|row| loosest.key(row)).eq(new.iter().map(|it| loosest.key(it)));
    let (new_level, old_level) = match is_slight {
        true => (searcher.strictest(), searcher.strictest()),
        false => (MatchLevel::Text, loosest),
    };
    let old_start = numbers.start.saturating_sub(1);
    for start in [numbers.new_start.saturating_sub(1), old_start] {
        if !searcher.stands_at(start, &new, new_level)? {
            continue;
        }
        // Rows that were added at the end leave the old rows standing, but no longer at the end.
        let has_ended_the_file = margins.is_some_and(Margins::ends_the_file)
            && new.len() > old.len()
            && start + new.len() == searcher.text.line_count()
            && old_start + old.len() < searcher.text.line_count();
        let applies = searcher.stands_at(start, old, old_level)?
            || searcher.stands_at(old_start, old, old_level)?;
        if has_ended_the_file || !applies {
            return Err((HunkFault::Applied, vec![lines(start, &new)]));
        }
    }
    Ok(())
}

/// Refuses a place that the header of the hunk speaks against.
pub(super) fn check_place(searcher: &mut Searcher, placed: &Placed) -> Result<(), Refusal> {
    let hunk = placed.reading.hunk;
    let is_open = searcher.hunks.format == Format::Unified && searcher.base != Base::Proven;
    let Some(numbers) = hunk.numbers.filter(|_| is_open && !placed.reading.is_shortened) else {
        return Ok(());
    };
    match Margins::of(searcher, hunk) {
        Some(margins) => check_edges(searcher, placed, numbers, &margins),
        None => check_counts(searcher, placed, numbers),
    }
}

/// Git pins a hunk to the top if it starts at line 1, and to the end if no context follows its
/// change. That holds here where the hunk is plainly a tool's, or that edge still looks like it.
fn check_edges(
    searcher: &mut Searcher,
    placed: &Placed,
    numbers: HunkNumbers,
    margins @ &Margins { above, below }: &Margins,
) -> Result<(), Refusal> {
    let (old, line_count) = (&placed.reading.old, searcher.text.line_count());
    let (place, is_from_tool) = (lines(placed.start, old), searcher.hunks.is_from_tool);
    if numbers.start <= 1 && place.start > 0 {
        let top = 0..old.len().min(place.start);
        let is_pinned = (is_from_tool && above < below)
            || (below >= FULL_CONTEXT && (above == 0 || resembles(searcher, old, top.clone())?));
        if is_pinned {
            return Err((HunkFault::NotAtTop, vec![top, place]));
        }
    }
    if margins.ends_the_file() && place.end < line_count {
        let end = (line_count - old.len()).max(place.end)..line_count;
        let (is_full, has_moved) = (above >= FULL_CONTEXT, place.start + 1 != numbers.start);
        let is_pinned = (is_from_tool && (is_full || has_moved))
            || (is_full && has_moved && resembles(searcher, old, end.clone())?);
        if is_pinned {
            return Err((HunkFault::NoContextBelow, vec![place, end]));
        }
    }
    Ok(())
}

/// Whether half of the rows that hold words are among the lines of `edge`.
fn resembles(searcher: &mut Searcher, old: &[&str], edge: Range<usize>) -> Result<bool, Refusal> {
    searcher.spend_on(edge.clone())?;
    let mut lines = Vec::from_iter(searcher.text.lines(edge).map(str::trim));
    lines.sort_unstable();
    let worded = || old.iter().filter(|row| row.contains(char::is_alphanumeric));
    let found = worded().filter(|row| lines.binary_search(&row.trim()).is_ok()).count();
    Ok(found > 0 && 2 * found >= worded().count())
}

/// Both counts are off by the same amount if blank context was trimmed from the end of a hunk, or
/// if indented prose follows it. The hunk as it is counted must then have no other place.
fn check_counts(
    searcher: &mut Searcher,
    placed: &Placed,
    numbers: HunkNumbers,
) -> Result<(), Refusal> {
    let (old, start) = (&placed.reading.old, numbers.start.saturating_sub(1));
    let miscount = placed.reading.hunk.miscount().filter(|(old, new)| old == new);
    let rival = match miscount.map(|(missing, _)| (missing > 0, missing.unsigned_abs())) {
        Some((true, missing @ ..=FULL_CONTEXT)) if placed.start == start && !old.is_empty() => {
            let counted = Vec::from_iter(old.iter().copied().chain(iter::repeat_n("\n", missing)));
            match searcher.stands_at(start, &counted, MatchLevel::TrailingSpace)? {
                true => None,
                false => searcher.first_exact(&counted)?.map(|start| lines(start, &counted)),
            }
        }
        Some((false, surplus)) if placed.start != start && numbers.old_count > 0 => {
            let mut last_rows = placed.reading.hunk.rows().rev().take(surplus);
            let counted = &old[..numbers.old_count];
            (last_rows.all(|(sign, _)| sign == Sign::Context)
                && searcher.stands_at(start, counted, MatchLevel::Text)?)
            .then(|| lines(start, counted))
        }
        _ => None,
    };
    rival.map_or(Ok(()), |rival| Err(two_places(lines(placed.start, old), rival)))
}
