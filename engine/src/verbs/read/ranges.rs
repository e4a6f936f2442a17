//! The line numbers after a path, as in `f:1-20,80-95`.

use std::ops::RangeInclusive;

use crate::files::scope::Scope;

/// First and last line numbers, in the order of the first.
pub(super) type Ranges = Vec<RangeInclusive<u64>>;

/// Splits `written` into a path and its ranges, unless a file has that very name. `f:10` runs to
/// the end, and so does a compiler's `f:10:5`; in a list, a lone number is one line.
pub(super) fn split<'p>(scope: &Scope, written: &'p str) -> (&'p str, Ranges) {
    let split = |text: &'p str| {
        let (path, numbers) = text.rsplit_once(':').filter(|(path, _)| !path.is_empty())?;
        let range = |range: &str| match range.split_once('-').or_else(|| range.split_once("..")) {
            Some((first, last)) => Some(first.parse().ok()?..=last.parse().ok()?),
            None if numbers.contains(',') => range.parse().ok().map(|line| line..=line),
            None => Some(range.parse().ok()?..=u64::MAX),
        };
        let mut ranges: Ranges = numbers.split(',').map(range).collect::<Option<_>>()?;
        ranges.sort_by_key(|range| *range.start());
        (!scope.exists(text)).then_some((path, ranges))
    };
    split(written).map_or((written, vec![1..=u64::MAX]), |once| split(once.0).unwrap_or(once))
}
