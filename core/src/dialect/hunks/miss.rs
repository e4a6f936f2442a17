//! What to tell of a hunk that matches nowhere.

use std::ops::Range;

use super::outcome::HunkFault;
use super::section::{PatchHunk, Sign};
use crate::dialect::near::nearest;
use crate::text::lines::{Text, count_breaks, with_lf};

/// Why a hunk that matches nowhere does not, and the lines that are most like it.
pub(super) fn miss(text: &Text, hunk: &PatchHunk, old: &[&str]) -> (HunkFault, Vec<Range<usize>>) {
    let flat = with_lf(text.body());
    let joined = |rows: &[&str]| with_lf(&rows.concat()).trim_end_matches('\n').to_owned();
    let (new, wanted) = (hunk.new_rows(), joined(old));
    let lines = |start: usize, len: usize| start..(start + len).min(text.line_count());
    // Context alone, which is all that a deletion leaves, is no sign that the hunk was applied.
    let adds_text = hunk.rows().any(|(sign, row)| sign == Sign::Added && !row.trim().is_empty());
    let whole_lines = format!("\n{}\n", joined(&new));
    let padded = format!("\n{flat}\n");
    if let Some(at) = padded.find(&whole_lines).filter(|_| adds_text) {
        return (
            HunkFault::Applied,
            vec![lines(count_breaks(&padded.as_bytes()[..at]), new.len())],
        );
    }
    let near = nearest(&flat, &wanted);
    let places = near.iter().map(|near| lines(near.line.index(), old.len())).collect();
    (HunkFault::NoMatch(near), places)
}
