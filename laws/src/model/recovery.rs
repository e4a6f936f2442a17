//! The chapter "Stale tags".

use super::lower::{Side, Step};
use super::splice::Change;
use super::text::File;

/// For each line of the snapshot, the index of the live line that it is kept as.
type Kept = Vec<Option<usize>>;

/// `table[i][j]` is the most pairs of `snapshot[i..]` and `live[j..]`, without the pair `banned`.
fn most_pairs(snapshot: &[&str], live: &[&str], banned: Option<(usize, usize)>) -> Vec<Vec<usize>> {
    let mut table = vec![vec![0; live.len() + 1]; snapshot.len() + 1];
    for i in (0..snapshot.len()).rev() {
        for j in (0..live.len()).rev() {
            let pairs = snapshot[i] == live[j] && banned != Some((i, j));
            let paired = if pairs { table[i + 1][j + 1] + 1 } else { 0 };
            table[i][j] = paired.max(table[i + 1][j]).max(table[i][j + 1]);
        }
    }
    table
}

/// `stale-resend`: whether some shortest way from `snapshot` to `live` leads through `result`.
pub fn is_on_the_way(snapshot: &File, result: &File, live: &File) -> bool {
    let distance = |from: &File, to: &File| {
        from.lines.len() + to.lines.len() - 2 * most_pairs(&from.texts(), &to.texts(), None)[0][0]
    };
    distance(snapshot, result) + distance(result, live) == distance(snapshot, live)
}

/// `stale-range`: a pair is in every longest alignment if banning it costs a pair.
fn kept_lines(snapshot: &[&str], live: &[&str]) -> Kept {
    let table = most_pairs(snapshot, live, None);
    let mut kept = vec![None; snapshot.len()];
    let (mut i, mut j) = (0, 0);
    while table[i][j] > 0 {
        if snapshot[i] == live[j] {
            kept[i] = (most_pairs(snapshot, live, Some((i, j)))[0][0] < table[0][0]).then_some(j);
            (i, j) = (i + 1, j + 1);
        } else if table[i + 1][j] == table[i][j] {
            i += 1;
        } else {
            j += 1;
        }
    }
    kept
}

/// A snapshot, the live file, and how their lines pair up.
#[derive(Debug)]
pub struct Drift<'a> {
    /// The version that the edit was written for.
    pub snapshot: &'a File,
    /// The file as it is now.
    pub live: &'a File,
    /// The live number of each line by its number in the snapshot, the two edges included.
    numbers: Vec<Option<usize>>,
}

impl<'a> Drift<'a> {
    /// Takes cubic time.
    pub fn new(snapshot: &'a File, live: &'a File) -> Self {
        let (old, new) = (snapshot.texts(), live.texts());
        let mut numbers = vec![Some(0)];
        numbers.extend(kept_lines(&old, &new).into_iter().map(|kept| kept.map(|index| index + 1)));
        numbers.push(Some(new.len() + 1));
        Self { snapshot, live, numbers }
    }

    /// Whether the lines on both sides of the gap below line `above` are kept and still adjacent.
    pub fn is_intact(&self, above: usize) -> bool {
        self.numbers[above].is_some_and(|number| self.numbers[above + 1] == Some(number + 1))
    }

    /// `stale-range` and `stale-insert`: where the change starts in the live file.
    fn place(&self, change: &Change) -> Option<usize> {
        let carried = (change.start + 1..change.end).all(|gap| self.is_intact(gap))
            && (self.is_intact(change.start) || self.is_intact(change.end));
        let is_certain = carried && !self.is_near_a_copy(change);
        self.numbers[change.start + 1].filter(|_| is_certain).map(|number| number - 1)
    }

    /// Whether a run of lines near the change stands more often in the live file: one line of 8
    /// characters within 2 lines of it, or two of 6 in all within 4. Blank lines and indents do not count.
    fn is_near_a_copy(&self, change: &Change) -> bool {
        let code = |file: &'a File| -> (Vec<usize>, Vec<&str>) {
            let texts = file.lines.iter().map(|line| line.text.trim_start_matches([' ', '\t']));
            texts.enumerate().filter(|(_, text)| !text.is_empty()).unzip()
        };
        let ((indexes, old), (_, new)) = (code(self.snapshot), code(self.live));
        [(1, 8, 2), (2, 6, 4)].into_iter().any(|(lines, chars, distance)| {
            let near = change.start.saturating_sub(distance)..change.end + distance;
            old.windows(lines).zip(indexes.windows(lines)).any(|(run, at)| {
                let copies = |texts: &[&str]| texts.windows(lines).filter(|it| *it == run).count();
                at.iter().any(|index| near.contains(index))
                    && run.concat().chars().count() >= chars
                    && copies(&new) > copies(&old)
            })
        })
    }

    /// `stale-twin`: whether the change's lines, or either line beside its gap, stand elsewhere in the
    /// snapshot too, and a line that tells the two places apart has changed or moved.
    pub fn has_untold_twin(&self, change: &Change) -> bool {
        let (old, new) = (self.snapshot.texts(), self.live.texts());
        let is_kept = |index: usize| self.numbers[index + 1].is_some();
        let is_new = |at: usize| !self.numbers.contains(&Some(at + 1));
        let has_moved = |index: usize| {
            !old[index].trim().is_empty()
                && (0..new.len()).any(|at| is_new(at) && new[at] == old[index])
        };
        let is_untold = |start: usize, len: usize, twin: usize| {
            let (mut above, mut below) = (0, 0);
            while above < start.min(twin) && old[start - above - 1] == old[twin - above - 1] {
                above += 1;
            }
            while start.max(twin) + below < old.len() && old[start + below] == old[twin + below] {
                below += 1;
            }
            let shared = &old[start - above..start + below];
            let chars = shared.concat().chars().filter(|c| !c.is_whitespace()).count();
            let is_gone = |index: usize| index < old.len() && !is_kept(index);
            let is_unique =
                |index: usize| old.iter().filter(|text| **text == old[index]).count() == 1;
            let is_lost = |own: usize, twins: Option<usize>| {
                let both_are_gone = twins.is_some_and(is_gone);
                is_gone(own)
                    && ((has_moved(own) && (both_are_gone || is_unique(own)))
                        || (both_are_gone && shared.len() >= 2 && chars >= 6))
            };
            let is_lost_above =
                start > above && is_lost(start - above - 1, (twin - above).checked_sub(1));
            let has_come_here = |index: usize| {
                let is_here = |at: usize| {
                    let kept = |at| self.numbers.iter().position(|it| *it == Some(at + 1));
                    let beside = [(0..at).rev().find_map(kept), (at..new.len()).find_map(kept)];
                    beside
                        .into_iter()
                        .flatten()
                        .any(|it| (start - above + 1..=start + below).contains(&it))
                };
                is_gone(index)
                    && is_unique(index)
                    && has_moved(index)
                    && (0..new.len()).any(|at| is_new(at) && new[at] == old[index] && is_here(at))
            };
            let mut twins = (twin - above).checked_sub(1).into_iter().chain([twin + below]);
            twin != start
                && below >= len
                && (is_lost_above
                    || twins.any(has_come_here)
                    || is_lost(start + below, Some(twin + below)))
        };
        let has_twin = |start: usize, len| (0..old.len()).any(|twin| is_untold(start, len, twin));
        match change.is_insert() {
            true => (change.start.saturating_sub(1)..old.len().min(change.start + 1))
                .any(|line| has_twin(line, 1)),
            false => has_twin(change.start, change.end - change.start),
        }
    }

    /// The step as a change to the live file, if it can be carried.
    pub fn carry(&self, Step { change, side, .. }: &Step) -> Option<Change> {
        let rows: Vec<&str> = change.rows.iter().map(String::as_str).collect();
        let (old, new) = (self.snapshot.texts(), self.live.texts());
        let start = match side {
            Side::Head => (!new.starts_with(&rows) || old.starts_with(&rows)).then_some(0)?,
            Side::Tail => (!new.ends_with(&rows) || old.ends_with(&rows)).then_some(new.len())?,
            _ => {
                let core = change.trimmed(self.snapshot);
                if !(core.is_insert() && core.rows.is_empty()) {
                    self.place(&core)?;
                }
                self.place(change)?
            }
        };
        Some(Change { start, end: start + change.end - change.start, rows: change.rows.clone() })
    }
}
