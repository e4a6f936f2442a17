//! Taking steps back in a file that has changed since, byte for byte.

use std::ops::Range;

use crate::edit::line_map::LineMap;
use crate::edit::splice::{SharedGap, Splice, Splices};
use crate::history::align::WORK_LIMIT;
use crate::history::drift::Drift;
use crate::history::steps::Step;
use crate::text::lines::{Text, raw_lines};

/// The map from the version after `steps` back to the one before, if each of them knows its lines.
pub(super) fn inverse_map(steps: &[Step]) -> Option<LineMap> {
    let mut maps =
        steps.iter().filter(|step| step.before != step.after).map(|it| it.lines.as_ref());
    let first = maps.next().flatten()?.clone();
    Some(maps.try_fold(first, |all, next| Some(all.compose(next?)))?.inverse())
}

/// The exact edit that turns `after` back into `before`, and the lines that nobody may have changed if it
/// is to be carried. `None` if `steps` do not fit the two texts.
pub(super) fn inverse<'t>(
    steps: &[Step],
    after: &'t Text,
    before: &Text,
) -> Option<(Splices<'t>, Vec<Range<usize>>)> {
    let (map, intact) =
        inverse_map(steps).map_or_else(|| aligned(after, before), |it| (it, Vec::new()));
    // A line that stayed may still have gained or lost a terminator or the BOM.
    let mut runs = Vec::new();
    for (old, new, len) in map.kept_runs(after.line_count()) {
        let sides = [after.bytes_of(&(old..old + len)), before.bytes_of(&(new..new + len))];
        let pairs = (0..).zip(raw_lines(sides[0]).zip(raw_lines(sides[1])));
        runs.extend(pairs.filter(|(_, (a, b))| a == b).map(|(at, _)| (old + at, new + at, 1)));
    }
    let exact = LineMap::keeping(runs, (after.line_count(), before.line_count()));
    let list = exact.changes().iter().map(|change| {
        let rows = before.lines(change.new.clone()).collect();
        Splice::new(change.old.clone(), rows).exactly(before.bytes_of(&change.new))
    });
    Splices::new(after, list.collect(), SharedGap::InOrder).ok().map(|it| (it, intact))
}

/// The lines that two texts share, and those runs of them that may have been paired with their twins,
/// each with its neighbours. If two sections were swapped, the alignment swaps only their heads back,
/// and would leave a later change of one body under the other head.
fn aligned(after: &Text, before: &Text) -> (LineMap, Vec<Range<usize>>) {
    let (drift, count) = (Drift::between(after, before, WORK_LIMIT), after.line_count());
    let is_in_doubt = |line: usize| drift.may_be_a_twin(&(line..line + 1));
    let runs = drift.lines.kept_runs(count).map(|(start, _, len)| start..start + len);
    let runs =
        runs.filter(|run| !run.is_empty() && (is_in_doubt(run.start) || is_in_doubt(run.end - 1)));
    let intact = runs.map(|run| run.start.saturating_sub(1)..count.min(run.end + 1)).collect();
    (drift.lines, intact)
}
