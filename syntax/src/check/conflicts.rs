//! Markers of a merge conflict that an edit left without the others.

use hledit_core::Rewrite;

use crate::check::blame::carry;
use crate::lang::conflicts::{Marker, marker, scan};

/// The index of a line that `rewrite`, by adding or removing markers, leaves as a stray one.
pub(crate) fn left_alone(rewrite: &Rewrite) -> Option<usize> {
    let (old, hunks) = (rewrite.old(), rewrite.hunks());
    hunks
        .iter()
        .flat_map(|hunk| old.lines(hunk.old_lines.clone()).chain(hunk.new_text.lines()))
        .find_map(marker)?;
    let (old_whole, old_strays) = scan(old.lines(0..old.line_count()));
    let (new_whole, new_strays) = scan(rewrite.lines_from(0));
    let carried: Vec<_> = old_strays.iter().filter_map(|&(line, _)| carry(line, hunks)).collect();
    let is_new = |line: usize| carried.binary_search(&line).is_err();
    let has_changed = new_strays.len() != old_strays.len();
    let left = new_strays.into_iter().filter(|&(line, marker)| match marker {
        // Seven equals signs also underline a heading, so they count only where a conflict was.
        Marker::Middle => is_new(line) && new_whole.len() < old_whole.len(),
        _ => has_changed,
    });
    left.map(|(line, _)| line).min_by_key(|&line| !is_new(line))
}
