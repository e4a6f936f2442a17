//! The way from a file's hunks to their splices: read their numbers, place them, and lower them.

use super::blanks::SolidLines;
use super::blob::Base;
use super::hunk::PatchHunk;
use super::lower::Located;
use super::numbers;
use super::outcome::{HunkError, HunkFault};
use super::place::Placed;
use super::search::{Reading, Searcher, WORK_LIMIT};
use super::section::Hunks;
use crate::text::lines::Text;

impl Hunks {
    /// Finds the one place of each hunk in `text`.
    ///
    /// This takes time close to linear in the file and the patch. Past 2^27 lines read beyond that,
    /// it is refused.
    pub fn locate<'t>(&self, text: &'t Text) -> Result<Located<'t>, HunkError> {
        self.locate_within(text, WORK_LIMIT)
    }

    pub(crate) fn locate_within<'t>(
        &self,
        text: &'t Text,
        work_limit: usize,
    ) -> Result<Located<'t>, HunkError> {
        let base = self.blobs.judge(text.as_str());
        if base == Base::Result {
            return Err(HunkError { hunk: None, fault: HunkFault::IsResult, places: Vec::new() });
        }
        self.search(text, base, work_limit, |searcher| match place(searcher) {
            Err(miss @ HunkError { fault: HunkFault::NoMatch(_), .. }) if !self.empties => {
                let whole = with_blank_lines(searcher)?.ok_or(miss)?;
                whole.search(text, base, work_limit, |again| whole.lower(text, &place(again)?))
            }
            placed => self.lower(text, &placed?),
        })
    }

    /// Runs `job` with a searcher for these hunks.
    fn search<T>(
        &self,
        text: &Text,
        base: Base,
        work_limit: usize,
        job: impl FnOnce(&mut Searcher) -> T,
    ) -> T {
        let shortened: Vec<_> = self.list.iter().map(PatchHunk::without_last_blank).collect();
        let readings = self.list.iter().zip(&shortened).map(|(hunk, shortened)| {
            let hunks = [(hunk, false)].into_iter().chain(shortened.iter().zip([true]));
            hunks.map(|(hunk, is_shortened)| Reading { hunk, old: hunk.old_rows(), is_shortened })
        });
        let readings: Vec<Vec<_>> = readings.map(Iterator::collect).collect();
        job(&mut Searcher::new((text, base), self, &readings, work_limit))
    }
}

fn place<'p>(searcher: &mut Searcher<'p>) -> Result<Vec<Placed<'p>>, HunkError> {
    let hunks = searcher.hunks;
    for (number, readings) in searcher.readings.iter().enumerate() {
        let hint = numbers::hint(searcher, readings[0].hunk, &readings[0].old);
        searcher.hints[number] = hint.map_err(|refusal| hunks.blame(number, refusal))?;
    }
    let placed = searcher.place()?;
    for (number, placed) in placed.iter().enumerate() {
        numbers::check_place(searcher, placed).map_err(|refusal| hunks.blame(number, refusal))?;
    }
    Ok(placed)
}

/// The hunks, with blank lines put into those that match nowhere without. `None` if that helps none.
fn with_blank_lines(searcher: &mut Searcher) -> Result<Option<Hunks>, HunkError> {
    let Some(mut solid) = SolidLines::of(searcher.text) else { return Ok(None) };
    let (hunks, mut whole) = (searcher.hunks, None);
    for (number, hunk) in hunks.list.iter().enumerate() {
        let blame = |refusal| hunks.blame(number, refusal);
        if !hunk.old_rows().is_empty()
            && searcher.places_anywhere(number).map_err(blame)?.is_empty()
        {
            // A tool leaves nothing out, so rows that fit with other blank lines are a twin's.
            if hunks.is_from_tool && hunk.miscount() == Some((0, 0)) {
                break;
            }
            let Some(hunk) = solid.complete(searcher, hunk).map_err(blame)? else { break };
            whole.get_or_insert_with(|| hunks.clone()).list[number] = hunk;
        }
    }
    Ok(whole)
}
