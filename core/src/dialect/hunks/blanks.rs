//! Hunks whose context leaves out blank lines.
//!
//! Their other rows are looked for in the file without its blank lines. The hunk then gains what it
//! left out as context, and is placed like any other.

use super::hunk::{PatchHunk, Sign};
use super::index::{End, LineIndex, MatchLevel};
use super::outcome::{HunkFault, HunkRemark};
use super::search::{Refusal, Searcher};
use crate::text::lines::Text;

/// The places of one hunk are compared up to here.
const MAX_PLACES: usize = 20;

fn is_blank(row: &str) -> bool {
    row.trim().is_empty()
}

/// A file without its blank lines.
pub(super) struct SolidLines<'p> {
    text: Text,
    /// The index that each of its lines has in the whole file.
    origins: Vec<usize>,
    indexes: [Option<LineIndex<'p>>; MatchLevel::ALL.len()],
}

impl<'p> SolidLines<'p> {
    /// `None` if the file has no blank line.
    pub fn of(whole: &Text) -> Option<Self> {
        let solid = MatchLevel::Text.lines(whole, 0).enumerate().filter(|it| !is_blank(it.1));
        let (origins, lines): (Vec<_>, String) = solid.unzip();
        if origins.len() == whole.line_count() {
            return None;
        }
        Some(Self { text: Text::new(lines).ok()?, origins, indexes: Default::default() })
    }

    /// `hunk` with the blank lines that the file has between its rows, if there is one way to add them.
    pub fn complete(
        &mut self,
        searcher: &mut Searcher<'p>,
        hunk: &PatchHunk,
    ) -> Result<Option<PatchHunk>, Refusal> {
        let rows = Vec::from_iter(hunk.old_rows().into_iter().filter(|row| !is_blank(row)));
        if rows.len() < 2 {
            return Ok(None);
        }
        let starts = self.strictest_places(searcher, &rows)?;
        let (mut completed, mut places) = (Vec::new(), Vec::new());
        for &start in &starts {
            let lines = &self.origins[start..start + rows.len()];
            let place = lines[0]..lines[rows.len() - 1] + 1;
            searcher.spend_on(place.clone())?;
            completed.push(with_blanks(searcher.text, hunk, lines));
            places.push(place);
        }
        let more = places.len() > MAX_PLACES;
        // Twins that lack the same lines are one hunk, which anchors or order may still settle.
        if more || completed.iter().any(|hunk| *hunk != completed[0]) {
            places.truncate(MAX_PLACES);
            return Err((HunkFault::Ambiguous { count: places.len(), more }, places));
        }
        match completed.pop() {
            Some(Err(Gap::Unclear)) => Err((HunkFault::BlanksLeftOut, places)),
            completed => Ok(completed.and_then(Result::ok)),
        }
    }

    fn strictest_places(
        &mut self,
        searcher: &mut Searcher<'p>,
        rows: &[&str],
    ) -> Result<Vec<usize>, Refusal> {
        let mut starts: Vec<usize> = Vec::new();
        for &level in &MatchLevel::ALL[MatchLevel::Text as usize..] {
            let index = self.indexes[level as usize]
                .get_or_insert_with(|| LineIndex::new(&self.text, level, searcher.quoted_rows()));
            let needle = index.needle(rows);
            while starts.len() <= MAX_PLACES {
                let from = starts.last().map_or(0, |last| last + 1);
                let (found, work) = index.find(&needle, from..usize::MAX, End::First);
                searcher.spend(work)?;
                let Some(start) = found else { break };
                starts.push(start);
            }
            if !starts.is_empty() {
                break;
            }
        }
        Ok(starts)
    }
}

/// Why the blank lines between two old rows cannot be put into a hunk.
#[derive(PartialEq)]
enum Gap {
    /// The hunk quotes more of them than there are.
    Overfull,
    /// The result depends on where they go: above or below added rows, or away with removed ones.
    Unclear,
}

/// `hunk` with the blank lines that it lacks, given the `lines` of its other old rows.
fn with_blanks(text: &Text, hunk: &PatchHunk, lines: &[usize]) -> Result<PatchHunk, Gap> {
    let (mut rows, mut lines): (Vec<(Sign, &str)>, _) = (Vec::new(), lines.iter().copied());
    // The last old row that is not blank: its index in `rows`, and its line.
    let mut above: Option<(usize, usize)> = None;
    for (sign, row) in hunk.rows() {
        if sign != Sign::Added
            && !is_blank(row)
            && let Some(line) = lines.next()
        {
            if let Some((index, line_above)) = above {
                let signs = || rows[index..].iter().map(|&(sign, _)| sign);
                let next = line_above + signs().filter(|&sign| sign != Sign::Added).count();
                let missing = line.checked_sub(next).ok_or(Gap::Overfull)?;
                let mut after_change = signs().skip_while(|&sign| sign != Sign::Context);
                let is_unclear = after_change.any(|sign| sign == Sign::Added)
                    || signs().chain([sign]).all(|sign| sign == Sign::Removed);
                if missing > 0 && is_unclear {
                    return Err(Gap::Unclear);
                }
                let blanks = MatchLevel::Text.lines(text, next).take(missing);
                rows.extend(blanks.map(|blank| (Sign::Context, blank)));
            }
            above = Some((rows.len(), line));
        }
        rows.push((sign, row));
    }
    let mut completed = hunk.with_rows(rows);
    completed.remarks.push(HunkRemark::BlanksLeftOut);
    Ok(completed)
}
