//! What to tell of a hunk that matches nowhere.

use std::collections::HashMap;
use std::iter;
use std::ops::Range;

use super::hunk::{PatchHunk, Sign};
use super::outcome::HunkFault;
use crate::dialect::near::nearest;
use crate::text::lines::{Text, count_breaks, excerpt, with_lf};

/// Why a hunk that matches nowhere does not, and the lines that are most like it.
pub(super) fn miss(text: &Text, hunk: &PatchHunk, old: &[&str]) -> (HunkFault, Vec<Range<usize>>) {
    if let Some((index, line)) = list_row(text, hunk) {
        return (HunkFault::ListRow(excerpt(line)), iter::once(index..index + 1).collect());
    }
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

/// A line of the file that starts with `-`, which `hunk` quotes with no sign of its own before it.
fn list_row<'t>(text: &'t Text, hunk: &'t PatchHunk) -> Option<(usize, &'t str)> {
    // For each removed row: whether it is a line, and the first line that is a dash and then it.
    let removed = || hunk.rows().filter(|it| it.0 == Sign::Removed).map(|(_, row)| row.trim_end());
    let mut rows: HashMap<_, _> = removed().map(|row| (row, (false, None))).collect();
    for (index, line) in text.lines(0..text.line_count()).enumerate() {
        rows.entry(line.trim_end()).and_modify(|(is_a_line, _)| *is_a_line = true);
        if let Some(row) = line.trim_end().strip_prefix('-') {
            rows.entry(row).and_modify(|(_, dashed)| _ = dashed.get_or_insert((index, line)));
        }
    }
    removed().find_map(|row| rows[row].1.filter(|_| !rows[row].0))
}
