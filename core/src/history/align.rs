//! Which lines two versions of a file certainly share.
//!
//! A line is *kept* when every longest alignment pairs it with the same line. Longest alignments
//! are shortest paths through the edit graph, and all of them lie between the two outermost, so a
//! pair is in all of them exactly when it is in those two. One pass of the O(NP) algorithm of Wu,
//! Manber, Myers and Miller gives the distances from which both are traced. No common prefix or
//! suffix is trimmed first: that would hide the very ambiguity that is looked for.

use std::collections::HashMap;

use crate::text::lines::Text;

/// The edit-graph steps that a comparison may take beyond one for each line.
pub(crate) const WORK_LIMIT: usize = 1 << 25;

/// Files with more lines than this between them are not compared.
pub(crate) const LINE_LIMIT: usize = 1 << 23;

/// The kept lines, as ascending `(base, live)` index pairs, or `None` past the limits.
pub(crate) fn kept_lines(base: &Text, live: &Text, work_limit: usize) -> Option<Vec<(u32, u32)>> {
    let (base, live) = shared_lines(base, live)?;
    let swapped = base.ids.len() > live.ids.len();
    let (short, long) = if swapped { (&live.ids, &base.ids) } else { (&base.ids, &live.ids) };
    let graph = Graph::explore(short, long, work_limit)?;
    let mut partner = vec![None; short.len()];
    graph.trace(Side::Short).for_each(|(i, j)| partner[i] = Some(j));
    let in_both = graph.trace(Side::Long).filter(|&(i, j)| partner[i] == Some(j));
    let mut kept: Vec<_> = in_both
        .map(|(i, j)| if swapped { (j, i) } else { (i, j) })
        .map(|(b, l)| (base.indexes[b], live.indexes[l]))
        .collect();
    kept.reverse();
    Some(kept)
}

impl Text {
    /// The fewest lines to delete and insert to get `other`, terminators aside; `None` if the two
    /// are too large or too different to compare.
    pub fn distance(&self, other: &Self) -> Option<usize> {
        let (ours, theirs) = shared_lines(self, other)?;
        let mut sides = [ours.ids, theirs.ids];
        sides.sort_by_key(Vec::len);
        let unpaired = Graph::explore(&sides[0], &sides[1], WORK_LIMIT)?.rounds.len() - 1;
        Some(self.line_count() + other.line_count() - 2 * (sides[0].len() - unpaired))
    }
}

/// The lines of one version that the other also has somewhere.
#[derive(Default)]
struct Shared {
    /// Equal lines have equal ids.
    ids: Vec<u32>,
    indexes: Vec<u32>,
}

/// A line that only one side has is in no alignment. Leaving those out changes no answer, and
/// takes most of the distance out of ordinary drift.
fn shared_lines(base: &Text, live: &Text) -> Option<(Shared, Shared)> {
    if base.line_count() + live.line_count() > LINE_LIMIT {
        return None;
    }
    let mut ids = HashMap::with_capacity(base.line_count());
    let base_ids: Vec<u32> = (0..)
        .zip(base.lines(0..base.line_count()))
        .map(|(index, line)| *ids.entry(line).or_insert(index))
        .collect();
    let mut in_live = vec![false; base_ids.len()];
    let (mut base_shared, mut live_shared) = (Shared::default(), Shared::default());
    for (index, line) in (0..).zip(live.lines(0..live.line_count())) {
        if let Some(&id) = ids.get(line) {
            in_live[id as usize] = true;
            live_shared.extend_with(id, index);
        }
    }
    (0..)
        .zip(base_ids)
        .filter(|&(_, id)| in_live[id as usize])
        .for_each(|(index, id)| base_shared.extend_with(id, index));
    Some((base_shared, live_shared))
}

impl Shared {
    fn extend_with(&mut self, id: u32, index: u32) {
        self.ids.push(id);
        self.indexes.push(index);
    }
}

/// The sequence whose lines a traced path leaves unpaired whenever it can.
#[derive(Clone, Copy)]
enum Side {
    Short,
    Long,
}

/// The explored part of the edit graph. The point `(i, j)` has used `i` lines of `short` and `j` of
/// `long`, and lies on diagonal `j - i`; the goal lies on diagonal `excess`.
struct Graph<'a> {
    short: &'a [u32],
    long: &'a [u32],
    excess: usize,
    /// `rounds[p][p + k]` is the greatest `i` on diagonal `k` that is reached by leaving `p` lines
    /// of `short` unpaired, counting those that a point past the goal's diagonal has yet to leave.
    rounds: Vec<Vec<u32>>,
}

impl<'a> Graph<'a> {
    fn explore(short: &'a [u32], long: &'a [u32], work_limit: usize) -> Option<Self> {
        let excess = long.len() - short.len();
        let mut budget = work_limit + long.len();
        let mut rounds: Vec<Vec<u32>> = Vec::new();
        loop {
            let p = rounds.len();
            let goal = p + excess;
            let previous = rounds.last().map_or(&[][..], Vec::as_slice);
            let mut round = vec![0; goal + p + 1];
            // Both flanks close in on the goal's diagonal, which comes last.
            for slot in (0..goal).chain((goal..round.len()).rev()) {
                let after_long = if slot <= goal {
                    slot.checked_sub(1).map(|left| round[left])
                } else {
                    Some(previous[slot - 2])
                };
                let after_short =
                    if slot < goal { previous.get(slot) } else { round.get(slot + 1) };
                let start = after_long.max(after_short.map(|i| i + 1)).unwrap_or(0) as usize;
                let run = short[start..]
                    .iter()
                    .zip(&long[start + slot - p..])
                    .take_while(|(a, b)| a == b)
                    .count();
                budget = budget.checked_sub(run + 1)?;
                round[slot] = (start + run) as u32;
            }
            let arrived = round[goal] as usize == short.len();
            rounds.push(round);
            if arrived {
                return Some(Self { short, long, excess, rounds });
            }
        }
    }

    /// Whether `(i, j)` is reached with at most `unpaired` lines of `short` left out.
    fn reaches(&self, i: usize, j: usize, unpaired: usize) -> bool {
        let p = unpaired + j.saturating_sub(i + self.excess);
        let furthest = (p + j).checked_sub(i).and_then(|slot| self.rounds.get(p)?.get(slot));
        furthest.is_some_and(|&furthest| furthest as usize >= i)
    }

    /// The pairs of one outermost shortest path, last first.
    fn trace(&self, side: Side) -> impl Iterator<Item = (usize, usize)> {
        let (mut i, mut j, mut unpaired) =
            (self.short.len(), self.long.len(), self.rounds.len() - 1);
        std::iter::from_fn(move || {
            while i > 0 && j > 0 {
                let equal = self.short[i - 1] == self.long[j - 1];
                let leave_short = match side {
                    Side::Short => {
                        unpaired.checked_sub(1).is_some_and(|fewer| self.reaches(i - 1, j, fewer))
                    }
                    Side::Long if self.reaches(i, j - 1, unpaired) => {
                        j -= 1;
                        continue;
                    }
                    Side::Long => !equal,
                };
                if leave_short {
                    (i, unpaired) = (i - 1, unpaired - 1);
                } else if equal {
                    (i, j) = (i - 1, j - 1);
                    return Some((i, j));
                } else {
                    j -= 1;
                }
            }
            None
        })
    }
}
