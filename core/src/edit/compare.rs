//! Two whole versions come with no splices, so their changes are found by comparing.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

use crate::edit::rewrite::Rewrite;
use crate::edit::splice::{SharedGap, Splice, Splices};
use crate::text::lines::Text;

/// Past this many lines, text that is nearly all repeats takes seconds to compare.
const MAX_REPETITIVE_LINES: usize = 20_000;

/// Text with fewer than one distinct line in this many is such text.
const REPEATS: usize = 32;

/// The change from `old` to exactly `new`. It is one of the shortest, and says nothing certain of
/// which line became which.
pub(crate) fn rewrite<'t>(old: &'t Text, new: &Text) -> Rewrite<'t> {
    Rewrite::between(old, new, diff(&InternedInput::new(old.as_str(), new.as_str())))
}

/// The runs of `old` and `new` that differ, in ascending pairs.
pub(crate) fn differing_runs(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut input = InternedInput::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    diff(&input)
}

fn diff(input: &InternedInput<&str>) -> Vec<(Range<usize>, Range<usize>)> {
    let lines = input.before.len() + input.after.len();
    if lines > MAX_REPETITIVE_LINES && lines > REPEATS * input.interner.num_tokens() as usize {
        return vec![(0..input.before.len(), 0..input.after.len())];
    }
    let mut diff = Diff::compute(Algorithm::Myers, input);
    diff.postprocess_lines(input);
    let wide = |lines: Range<u32>| lines.start as usize..lines.end as usize;
    diff.hunks().map(|hunk| (wide(hunk.before), wide(hunk.after))).collect()
}

/// The hunks of `rewrite`, which made `new`, as splices.
pub(crate) fn splices<'t>(rewrite: &Rewrite<'t>, new: &Text) -> Option<Splices<'t>> {
    let old = rewrite.old();
    // A diff counts a lone BOM as a line, and a text does not.
    let inside = |lines: &Range<usize>| lines.start..lines.end.min(old.line_count());
    let splices = rewrite.hunks().iter().map(|hunk| {
        Splice::new(inside(&hunk.old_lines), new.lines(hunk.new_lines.clone()).collect())
    });
    Splices::new(old, splices.collect(), SharedGap::InOrder).ok()
}
