//! An outside step: what two texts alone tell of how one became the other.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use crate::edit::line_map::LineMap;
use crate::edit::splice::Splice;
use crate::history::align::kept_lines;
use crate::history::twins::Twins;
use crate::text::lines::Text;

/// A sign that the other writer copied the code around a target: a run of lines near it stands more
/// often than before.
struct CopySign {
    /// How many lines the run has, blank ones aside.
    lines: usize,
    /// The fewest characters in the run. Short ones, such as `}`, gain copies with any new code.
    chars: usize,
    /// How many lines from the target it may be.
    distance: usize,
}

/// One common line can come with any new code, so it counts only close by. Two in a row seldom do.
const COPY_SIGNS: [CopySign; 2] =
    [CopySign { lines: 1, chars: 8, distance: 2 }, CopySign { lines: 2, chars: 6, distance: 4 }];

/// An ordinary edit can change every line of a file that has fewer.
const MIN_REPLACED_LINES: usize = 3;

/// The lines that two versions certainly share, and those that may have been taken for a copy.
#[derive(Clone, Debug)]
pub(crate) struct Drift {
    pub lines: LineMap,
    /// For each of [`COPY_SIGNS`], the old lines that show it, ascending.
    copied: [Vec<usize>; 2],
    twins: Rc<Twins>,
    /// The inverses of the edits that both versions have had since they were compared, oldest first.
    shared_edits: Vec<Rc<LineMap>>,
    /// False past the work limit. Every line then counts as changed.
    pub was_compared: bool,
}

impl Drift {
    pub fn between(old: &Text, new: &Text, work_limit: usize) -> Self {
        let kept = kept_lines(old, new, work_limit);
        let runs = kept.iter().flatten().map(|&(old, new)| (old as usize, new as usize, 1));
        let lines = LineMap::keeping(runs, (old.line_count(), new.line_count()));
        let twins = kept.is_some().then(|| Twins::new(old, new, &lines, work_limit));
        Self {
            lines,
            twins: Rc::new(twins.unwrap_or_default()),
            shared_edits: Vec::new(),
            copied: if kept.is_some() { copied_lines(old, new) } else { Default::default() },
            was_compared: kept.is_some(),
        }
    }

    /// Where `lines` are now. A range needs its own lines and one neighbour; a gap needs both.
    pub fn carry(&self, lines: &Range<usize>) -> Option<Range<usize>> {
        let (above, below) = self.lines.changes().split_at(self.lines.count_above(lines));
        let lost_above = above.last().is_some_and(|change| change.old.end == lines.start);
        let lost_below = below.first().is_some_and(|change| change.old.start == lines.end);
        let in_doubt =
            if lines.is_empty() { lost_above || lost_below } else { lost_above && lost_below };
        self.lines.carry(lines).ok().filter(|_| !in_doubt)
    }

    /// Whether the alignment may have paired `lines` with a copy of them.
    pub fn is_near_a_copy(&self, lines: &Range<usize>) -> bool {
        self.copied.iter().zip(COPY_SIGNS).any(|(copied, CopySign { distance, .. })| {
            let first = copied.partition_point(|&index| index + distance < lines.start);
            copied.get(first).is_some_and(|&index| index < lines.end + distance)
        })
    }

    /// Whether the alignment may have paired `lines` with a twin that the old version has of them.
    pub fn may_be_a_twin(&self, lines: &Range<usize>) -> bool {
        let mut back = self.shared_edits.iter().rev();
        let compared = back.try_fold(lines.clone(), |lines, edit| edit.carry(&lines));
        compared.is_ok_and(|lines| self.twins.are_in_doubt(&lines))
    }

    /// The drift between the two versions after the same edit of both. `edit` is what that did to
    /// the old one, and `parts` is as [`LineMap::after_shared_edit`] takes it.
    pub fn after_shared_edit(&self, edit: &LineMap, parts: &[(usize, isize)]) -> Self {
        let copied = self.copied.each_ref().map(|copied| {
            let mut copied = Vec::from_iter(copied.iter().filter_map(|&at| edit.carry_line(at)));
            copied.sort_unstable();
            copied
        });
        let shared_edits =
            self.shared_edits.iter().cloned().chain([edit.inverse().into()]).collect();
        let (lines, twins) = (self.lines.after_shared_edit(parts), self.twins.clone());
        Self { lines, copied, twins, shared_edits, was_compared: self.was_compared }
    }
}

/// Whether `line` is long enough that another file is unlikely to have it by chance.
fn is_long(line: &&str) -> bool {
    line.trim().chars().nth(COPY_SIGNS[0].chars - 1).is_some()
}

/// Whether `old` has several long lines, and `new` has none of them at any indentation.
pub(super) fn is_replaced(old: &Text, new: &Text) -> bool {
    let long = old.lines(0..old.line_count()).filter(is_long);
    let long: HashSet<_> = long.map(str::trim).collect();
    long.len() >= MIN_REPLACED_LINES
        && !new.lines(0..new.line_count()).any(|line| long.contains(line.trim()))
}

/// The first of `splices` of whose rows `new` has half or more. Rows that `old` has too do not count,
/// nor those too short to be the sign of a copy.
pub(super) fn first_with_gained_rows(splices: &[Splice], old: &Text, new: &Text) -> Option<usize> {
    let rows = splices.iter().flat_map(|splice| splice.rows.iter()).filter(is_long);
    let mut is_gained: HashMap<_, _> = rows.map(|row| (row, false)).collect();
    old.lines(0..old.line_count()).for_each(|line| _ = is_gained.remove(line));
    new.lines(0..new.line_count())
        .for_each(|line| _ = is_gained.entry(line).and_modify(|it| *it = true));
    splices.iter().position(|splice| {
        let counted = || splice.rows.iter().filter_map(|row| is_gained.get(row));
        let gained = counted().filter(|it| **it).count();
        gained > 0 && 2 * gained >= counted().count()
    })
}

fn copied_lines(old: &Text, new: &Text) -> [Vec<usize>; 2] {
    /// The indexes of the lines that are not blank, and their texts without the indent.
    fn filled_lines(text: &Text) -> (Vec<usize>, Vec<&str>) {
        let lines =
            text.lines(0..text.line_count()).map(|line| line.trim_start_matches([' ', '\t']));
        lines.enumerate().filter(|(_, line)| !line.is_empty()).unzip()
    }
    let ((indexes, old), (_, new)) = (filled_lines(old), filled_lines(new));
    COPY_SIGNS.map(|sign| {
        let is_long =
            |run: &&[&str]| run.iter().flat_map(|it| it.chars()).nth(sign.chars - 1).is_some();
        let mut gains: HashMap<&[&str], isize> = HashMap::new();
        old.windows(sign.lines).filter(is_long).for_each(|run| *gains.entry(run).or_default() -= 1);
        for run in new.windows(sign.lines) {
            gains.entry(run).and_modify(|gain| *gain += 1);
        }
        gains.retain(|_, gain| *gain > 0);
        let runs = old.windows(sign.lines).zip(indexes.windows(sign.lines));
        let copied =
            runs.filter(|(run, _)| gains.contains_key(run)).flat_map(|(_, indexes)| indexes);
        copied.copied().collect()
    })
}
