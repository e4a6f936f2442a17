//! How the lines of one version correspond to those of the next, without their text.

use std::collections::HashMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::edit::splice::{Splices, overlap};

/// The lines that differ between two versions. All other lines are the same lines in both.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Vec<Stored>", try_from = "Vec<Stored>")]
pub struct LineMap {
    /// Sorted and disjoint on both sides, and as far apart on one side as on the other.
    changes: Vec<Region>,
}

/// Lines of the old version, and those that stand in their place in the new.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Region {
    pub old: Range<usize>,
    pub new: Range<usize>,
    /// If the old lines were moved, the index of the change whose new lines they are.
    moved_to: Option<usize>,
    /// If the old lines were cut for a later target to paste, the name of that target's file.
    pasted_in: Option<Box<str>>,
}

/// A region as it is stored: first old line, old line count, new line count, `moved_to`, and
/// `pasted_in` if it has one.
#[derive(Serialize, Deserialize)]
struct Stored(
    u32,
    u32,
    u32,
    Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")] Option<Box<str>>,
);

impl Region {
    fn new(old: Range<usize>, new: Range<usize>) -> Self {
        Self { old, new, moved_to: None, pasted_in: None }
    }
}

impl LineMap {
    /// What `splices` do to the lines of their text.
    pub(crate) fn of(splices: &Splices) -> Self {
        let list = splices.as_slice();
        let inserts = list.iter().enumerate().filter(|(_, splice)| splice.old.is_empty());
        let destinations: HashMap<_, _> =
            inserts.filter_map(|(index, splice)| Some((splice.move_id?, index))).collect();
        Self::from_sizes(list.iter().map(|splice| {
            let moved_to = splice.move_id.and_then(|id| destinations.get(&id).copied());
            let is_whole = |&to: &usize| list[to].rows.len() == splice.old.len();
            (splice.old.clone(), splice.rows.len(), moved_to.filter(is_whole))
        }))
    }

    /// As [`Self::of`], where lines that `splices` cut and do not paste go to the file `name`.
    pub(crate) fn of_cutting(splices: &Splices, name: Option<&str>) -> Self {
        let mut map = Self::of(splices);
        for (region, splice) in map.changes.iter_mut().zip(splices.as_slice()) {
            let is_cut =
                splice.move_id.is_some() && !splice.old.is_empty() && region.moved_to.is_none();
            region.pasted_in = name.filter(|_| is_cut).map(Box::from);
        }
        map
    }

    /// The name of the file that some of `lines` were cut for, if they were.
    pub(crate) fn pasted_in(&self, lines: &Range<usize>) -> Option<&str> {
        let below = self.changes[self.count_above(lines)..].iter();
        below.take_while(|it| overlap(&it.old, lines)).find_map(|it| it.pasted_in.as_deref())
    }

    /// The map in which only `runs` stay: ascending `(old start, new start, length)`.
    pub(crate) fn keeping(
        runs: impl IntoIterator<Item = (usize, usize, usize)>,
        (old_count, new_count): (usize, usize),
    ) -> Self {
        let (mut changes, mut old_end, mut new_end) = (Vec::new(), 0, 0);
        for (old, new, len) in runs.into_iter().chain([(old_count, new_count, 0)]) {
            if (old, new) != (old_end, new_end) {
                changes.push(Region::new(old_end..old, new_end..new));
            }
            (old_end, new_end) = (old + len, new + len);
        }
        Self { changes }
    }

    /// The map of ascending changes, each given as its old lines, new length and `moved_to`.
    pub(crate) fn from_sizes(
        sizes: impl Iterator<Item = (Range<usize>, usize, Option<usize>)>,
    ) -> Self {
        let (mut old_end, mut new_end) = (0, 0);
        let changes = sizes.map(|(old, new_len, moved_to)| {
            let start = new_end + (old.start - old_end);
            (old_end, new_end) = (old.end, start + new_len);
            Region { moved_to, ..Region::new(old, start..new_end) }
        });
        Self { changes: changes.collect() }
    }

    pub(crate) fn changes(&self) -> &[Region] {
        &self.changes
    }

    /// The runs of lines that stay, as [`Self::keeping`] takes them. Some may be empty.
    pub(crate) fn kept_runs(
        &self,
        old_count: usize,
    ) -> impl Iterator<Item = (usize, usize, usize)> {
        let starts = self.changes.iter().map(|change| (change.old.end, change.new.end));
        let ends = self.changes.iter().map(|change| change.old.start).chain([old_count]);
        let starts = [(0, 0)].into_iter().chain(starts);
        starts.zip(ends).map(|((old, new), end)| (old, new, end.saturating_sub(old)))
    }

    /// The map from the new version back to the old.
    pub(crate) fn inverse(&self) -> Self {
        let swap = |Region { old, new, .. }: &Region| Region::new(new.clone(), old.clone());
        let mut changes: Vec<_> = self.changes.iter().map(swap).collect();
        for (index, change) in self.changes.iter().enumerate() {
            if let Some(destination) = change.moved_to {
                changes[destination].moved_to = Some(index);
            }
        }
        Self { changes }
    }

    /// This map and then `next`, as one. Moved lines count as changed in it.
    pub(crate) fn compose(&self, next: &Self) -> Self {
        // No file has this many lines, so the last run of each map covers all that follows.
        const BEYOND: usize = 1 << 30;
        let mut later = next.kept_runs(BEYOND).peekable();
        let mut runs = Vec::new();
        for (old, middle, len) in self.kept_runs(BEYOND) {
            while let Some(&(next_middle, new, next_len)) = later.peek() {
                let (start, end) =
                    (middle.max(next_middle), (middle + len).min(next_middle + next_len));
                if start < end {
                    runs.push((old + start - middle, new + start - next_middle, end - start));
                }
                if next_middle + next_len > middle + len {
                    break;
                }
                later.next();
            }
        }
        let ends = runs.last().map_or((0, 0), |&(old, new, len)| (old + len, new + len));
        Self::keeping(runs, ends)
    }

    /// How many changes lie above `lines`. An insert at their first gap does.
    pub(crate) fn count_above(&self, lines: &Range<usize>) -> usize {
        self.changes.partition_point(|change| change.old.end <= lines.start)
    }

    /// `lines`, shifted by the first `count` changes, which lie above them.
    pub(crate) fn shifted(&self, lines: &Range<usize>, count: usize) -> Range<usize> {
        let last = self.changes[..count].last();
        let start = last
            .map_or(lines.start, |last| last.new.end + lines.start.saturating_sub(last.old.end));
        start..start + lines.len()
    }

    /// Where `lines` are now, if they were all moved together. A gap must be between two of them.
    pub(crate) fn moved(&self, lines: &Range<usize>) -> Option<Range<usize>> {
        let change = self.changes.get(self.count_above(lines))?;
        let is_inside = overlap(&change.old, lines)
            && change.old.start <= lines.start
            && lines.end <= change.old.end;
        let destination = &self.changes[change.moved_to.filter(|_| is_inside)?];
        let start = destination.new.start + lines.start - change.old.start;
        Some(start..start + lines.len())
    }

    /// Where `lines` are in the new version. The error is what took the place of some of them.
    pub(crate) fn carry(&self, lines: &Range<usize>) -> Result<Range<usize>, Range<usize>> {
        let above = self.count_above(lines);
        match self.changes.get(above).filter(|change| overlap(&change.old, lines)) {
            Some(change) => self.moved(lines).ok_or_else(|| change.new.clone()),
            None => Ok(self.shifted(lines, above)),
        }
    }

    /// Where the line at `index` is in the new version, unless it changed.
    pub(crate) fn carry_line(&self, index: usize) -> Option<usize> {
        self.carry(&(index..index + 1)).ok().map(|lines| lines.start)
    }

    /// The new lines between the nearest unchanged ones above and below `lines`.
    pub(crate) fn around(&self, lines: &Range<usize>) -> Range<usize> {
        let first = self.changes.partition_point(|change| change.old.end < lines.start);
        let start = match self.changes.get(first) {
            Some(change) if change.old.start <= lines.start => change.new.start,
            _ => self.shifted(lines, first).start,
        };
        let count = self.changes.partition_point(|change| change.old.start <= lines.end);
        let end = match self.changes[..count].last() {
            Some(change) if change.old.end >= lines.end => change.new.end,
            _ => self.shifted(&(lines.end..lines.end), count).start,
        };
        start..end
    }

    /// The map between the two versions once the same edit has been made in both. `parts` has, for
    /// each splice from the top, how many of this map's changes lie above it and how many lines it adds.
    pub(crate) fn after_shared_edit(&self, parts: &[(usize, isize)]) -> Self {
        let (mut parts, mut shift) = (parts.iter().peekable(), 0);
        Self::from_sizes(self.changes.iter().enumerate().map(|(index, change)| {
            while let Some((_, gain)) = parts.next_if(|(above, _)| *above <= index) {
                shift += gain;
            }
            let start = change.old.start.saturating_add_signed(shift);
            (start..start + change.old.len(), change.new.len(), change.moved_to)
        }))
        .with_names(self.changes.iter().map(|change| change.pasted_in.clone()))
    }

    /// Sets `pasted_in` of each region.
    fn with_names(mut self, names: impl Iterator<Item = Option<Box<str>>>) -> Self {
        self.changes.iter_mut().zip(names).for_each(|(region, name)| region.pasted_in = name);
        self
    }
}

impl From<LineMap> for Vec<Stored> {
    fn from(map: LineMap) -> Self {
        let stored = map.changes.into_iter().map(|Region { old, new, moved_to, pasted_in }| {
            let moved_to = moved_to.map(|to| to as u32);
            Stored(old.start as u32, old.len() as u32, new.len() as u32, moved_to, pasted_in)
        });
        stored.collect()
    }
}

impl TryFrom<Vec<Stored>> for LineMap {
    type Error = &'static str;

    fn try_from(stored: Vec<Stored>) -> Result<Self, Self::Error> {
        let end = |change: &Stored| u64::from(change.0) + u64::from(change.1);
        let moves_fit = stored.iter().all(|&Stored(_, len, _, to, _)| {
            to.is_none_or(|to| stored.get(to as usize).is_some_and(|to| to.2 == len))
        });
        if !moves_fit || !stored.is_sorted_by(|above, below| end(above) <= below.0.into()) {
            return Err("the changes are out of order, or a move has no destination");
        }
        Ok(Self::from_sizes(stored.iter().map(|change @ &Stored(start, _, new_len, to, _)| {
            (start as usize..end(change) as usize, new_len as usize, to.map(|to| to as usize))
        }))
        .with_names(stored.into_iter().map(|change| change.4)))
    }
}
