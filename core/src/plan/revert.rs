//! Taking steps back in a file that has changed since, byte for byte.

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

/// The exact edit that turns `after` back into `before`. `None` if `steps` do not fit the two texts.
pub(super) fn inverse<'t>(steps: &[Step], after: &'t Text, before: &Text) -> Option<Splices<'t>> {
    let map = inverse_map(steps).unwrap_or_else(|| Drift::between(after, before, WORK_LIMIT).lines);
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
    Splices::new(after, list.collect(), SharedGap::InOrder).ok()
}
