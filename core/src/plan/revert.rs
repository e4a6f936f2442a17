//! Taking steps back in a file that has changed since, byte for byte.

use std::ops::Range;

use crate::edit::line_map::LineMap;
use crate::edit::rewrite::Rewrite;
use crate::edit::splice::{SharedGap, Splice, Splices};
use crate::history::align::WORK_LIMIT;
use crate::history::carry::{Carry, Conflict, Obstacle};
use crate::history::drift::Drift;
use crate::history::steps::Step;
use crate::text::lines::{BOM, Text, is_unterminated, raw_lines};

/// The map from the version after `steps` back to the one before, if each of them knows its lines.
pub(super) fn inverse_map(steps: &[Step]) -> Option<LineMap> {
    let mut maps =
        steps.iter().filter(|step| step.before != step.after).map(|it| it.lines.as_ref());
    let first = maps.next().flatten()?.clone();
    Some(maps.try_fold(first, |all, next| Some(all.compose(next?)))?.inverse())
}

/// The edit that turns one version back into an earlier one.
pub(super) struct Inverse<'t> {
    pub splices: Splices<'t>,
    /// The bytes that each splice puts back, terminators included.
    restored: Vec<&'t str>,
}

fn bytes<'t>(text: &'t Text, lines: &Range<usize>) -> &'t str {
    &text.as_str()[text.start_of(lines.start)..text.start_of(lines.end)]
}

impl<'t> Inverse<'t> {
    /// `None` if `steps` do not fit the two texts.
    pub fn new(steps: &[Step], after: &'t Text, before: &'t Text) -> Option<Self> {
        let map =
            inverse_map(steps).unwrap_or_else(|| Drift::between(after, before, WORK_LIMIT).lines);
        // A line that stayed may still have gained or lost a terminator or the BOM.
        let mut runs = Vec::new();
        for (old, new, len) in map.kept_runs(after.line_count()) {
            let lines = |text, start| raw_lines(bytes(text, &(start..start + len)));
            let pairs = (0..).zip(lines(after, old).zip(lines(before, new)));
            runs.extend(pairs.filter(|(_, (a, b))| a == b).map(|(at, _)| (old + at, new + at, 1)));
        }
        let exact = LineMap::keeping(runs, (after.line_count(), before.line_count()));
        let changes = exact.changes().iter();
        let list = changes
            .clone()
            .map(|it| Splice::new(it.old.clone(), before.lines(it.new.clone()).collect()));
        Some(Self {
            splices: Splices::new(after, list.collect(), SharedGap::InOrder).ok()?,
            restored: changes.map(|change| bytes(before, &change.new)).collect(),
        })
    }

    /// The new bytes of `current`, to which `carry` has brought the splices.
    pub fn rewrite<'c>(&self, carry: &Carry, current: &'c Text) -> Result<Rewrite<'c>, Conflict> {
        let after = self.splices.text();
        let mut runs = Vec::new();
        for ((splice, lines), restored) in
            self.splices.as_slice().iter().zip(carry.lines()).zip(&self.restored)
        {
            let start = current.start_of(lines.start);
            // An alignment looks at neither terminators nor the BOM, and these bytes have both.
            let fits = bytes(after, &splice.old) == bytes(current, lines)
                && after.terminator_near(splice.old.end) == current.terminator_near(lines.end)
                && (!is_unterminated(restored) || lines.end == current.line_count())
                && (!restored.starts_with(BOM) || (splice.old.start == 0) == (start == 0))
                && !is_unterminated(&current.as_str()[..start])
                && (start > 0 || !lines.is_empty() || !current.as_str().starts_with(BOM));
            if !fits {
                let (written, near) = (splice.old.clone(), lines.clone());
                return Err(Conflict { obstacle: Obstacle::Doubt, written, near });
            }
            runs.push((lines.start, start..current.start_of(lines.end), (*restored).to_owned()));
        }
        runs.sort_by_key(|(_, bytes, _)| (bytes.start, bytes.end));
        Ok(Rewrite::from_runs(current, runs.into_iter()))
    }
}
