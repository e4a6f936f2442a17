//! The one edit primitive: sorted, disjoint line splices against one snapshot.

use std::collections::HashSet;
use std::ops::Range;

use crate::text::lines::{BOM, Text, count_breaks, is_unterminated};

/// Past this many splices in one edit, lines that stay the same are no longer kept out of them
/// unless their terminators need that. A splice costs about 100 bytes, and a match can be one.
pub(crate) const MAX_SEPARATE_SPLICES: usize = 1 << 14;

/// New lines, which have no terminators until they land in a file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rows {
    /// Each row is followed by one LF; a CR before it is text.
    joined: String,
    len: usize,
}

impl Rows {
    /// Adds a row, or several if `row` holds LFs.
    pub fn push(&mut self, row: &str) {
        self.joined.push_str(row);
        self.joined.push('\n');
        self.len += count_breaks(row.as_bytes()) + 1;
    }

    /// The rows in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.joined.split_terminator('\n')
    }

    /// The rows, each followed by LF.
    pub(crate) fn joined(&self) -> &str {
        &self.joined
    }

    /// How many rows there are.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

impl<S: AsRef<str>> FromIterator<S> for Rows {
    fn from_iter<I: IntoIterator<Item = S>>(iter: I) -> Self {
        let mut rows = Self::default();
        iter.into_iter().for_each(|row| rows.push(row.as_ref()));
        rows
    }
}

/// What a splice stays with when other changes move the lines around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intent {
    /// It belongs with the lines at and around it.
    Lines,
    /// An insert that names the line above its gap, and follows that line if it is moved.
    AfterLine,
    /// An insert that names the line below its gap, and follows that line if it is moved.
    BeforeLine,
    /// It belongs at the top, whatever is there.
    Head,
    /// It belongs at the bottom, whatever is there.
    Tail,
}

/// How the rows of a splice end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Terminators {
    /// As the last line that they replace does, or else the nearest line to their gap.
    Local,
    /// Each row is an old line at another indentation, and ends as that line did.
    OfOldLines,
    /// These are the rows byte for byte: with their terminators, and at the top with any BOM.
    Exact(Box<str>),
}

/// Lines of a snapshot and the rows that take their place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    /// The indexes of the consumed lines; an empty range is the gap before its start.
    pub old: Range<usize>,
    /// What goes there.
    pub rows: Rows,
    pub(crate) intent: Intent,
    /// The two halves of a move, its deletion and its insert, have the same number here.
    pub(crate) move_id: Option<usize>,
    pub(crate) terminators: Terminators,
    /// Whether the file is to end in a newline, if this splice reaches its end. With `None`, it
    /// ends as it did.
    pub(crate) final_newline: Option<bool>,
}

impl Splice {
    /// Replaces the lines `old` with `rows`.
    pub fn new(old: Range<usize>, rows: Rows) -> Self {
        Self::with_intent(old, rows, Intent::Lines)
    }

    pub(crate) fn with_intent(old: Range<usize>, rows: Rows, intent: Intent) -> Self {
        Self {
            old,
            rows,
            intent,
            move_id: None,
            terminators: Terminators::Local,
            final_newline: None,
        }
    }

    /// This splice, with its rows written as exactly `bytes`.
    pub(crate) fn exactly(self, bytes: &str) -> Self {
        Self { terminators: Terminators::Exact(bytes.into()), ..self }
    }

    pub(crate) fn is_exact(&self) -> bool {
        matches!(self.terminators, Terminators::Exact(_))
    }

    /// Whether this splice of `text` can replace the equal `lines` of `other`. Exact bytes need the
    /// same terminators there, and must neither split a line nor misplace a BOM.
    pub(crate) fn fits(&self, text: &Text, other: &Text, lines: &Range<usize>) -> bool {
        let Terminators::Exact(bytes) = &self.terminators else { return true };
        let start = other.start_of(lines.start);
        text.bytes_of(&self.old) == other.bytes_of(lines)
            && text.terminator_near(self.old.end) == other.terminator_near(lines.end)
            && (!is_unterminated(bytes) || lines.end == other.line_count())
            && (!bytes.starts_with(BOM) || (self.old.start == 0) == (start == 0))
            && !is_unterminated(&other.as_str()[..start])
            && (start > 0 || !lines.is_empty() || !other.as_str().starts_with(BOM))
    }

    /// This splice without the rows at either end that repeat the lines that it consumes.
    pub(crate) fn trimmed(&self, text: &Text) -> Self {
        let head = text
            .lines(self.old.clone())
            .zip(self.rows.iter())
            .take_while(|(line, row)| line == row)
            .count();
        let start = self.old.start + head;
        let from_end =
            (start..self.old.end).rev().zip(self.rows.iter().rev().take(self.rows.len - head));
        let tail = from_end.take_while(|&(index, row)| text.line(index) == Some(row)).count();
        let rows = self.rows.iter().take(self.rows.len - tail).skip(head).collect();
        Self::new(start..self.old.end - tail, rows)
    }

    /// If there is a row for each line, the runs of those that differ; else the whole splice.
    fn changed_runs(self, text: &Text) -> Vec<Self> {
        if self.old.len() != self.rows.len() {
            return vec![self];
        }
        let mut runs: Vec<Self> = Vec::new();
        let pairs = self.old.clone().zip(text.lines(self.old.clone())).zip(self.rows.iter());
        for ((index, _), row) in pairs.filter(|((_, line), row)| line != row) {
            let run = runs.pop_if(|run| run.old.end == index);
            let mut run = run.unwrap_or_else(|| Self::new(index..index, Rows::default()));
            run.old.end += 1;
            run.rows.push(row);
            runs.push(run);
        }
        runs
    }

    pub(crate) fn does_nothing(&self) -> bool {
        self.old.is_empty() && self.rows.is_empty()
    }
}

/// Whether two inserts may name the same gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SharedGap {
    /// They overlap.
    Refuse,
    /// They land in the order given.
    InOrder,
}

/// Why splices do not form an edit. The indexes are into the list as it was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SpliceError {
    /// A splice is reversed or ends past the last line.
    #[error("splice {0} is outside the file")]
    Outside(usize),
    /// Of all overlapping pairs, the first in order.
    #[error("splice {1} overlaps splice {0}")]
    Overlap(usize, usize),
}

/// An edit of one snapshot. Every way of saying an edit lowers to this.
#[derive(Clone, Debug)]
pub struct Splices<'t> {
    text: &'t Text,
    /// Inside `text`, disjoint, and sorted by position, with an insert before the range that
    /// starts at its gap.
    list: Vec<Splice>,
}

impl<'t> Splices<'t> {
    /// Sorts `list`, and refuses it unless its splices are inside `text` and disjoint.
    pub fn new(
        text: &'t Text,
        list: Vec<Splice>,
        shared_gap: SharedGap,
    ) -> Result<Self, SpliceError> {
        let outside = |splice: &Splice| {
            splice.old.start > splice.old.end || splice.old.end > text.line_count()
        };
        if let Some(index) = list.iter().position(outside) {
            return Err(SpliceError::Outside(index));
        }
        let mut sorted: Vec<_> = list.into_iter().enumerate().collect();
        sorted.sort_by_key(|(_, splice)| (splice.old.start, splice.old.end));
        let clash = |a: &Splice, b: &Splice| {
            overlap(&a.old, &b.old) || (shared_gap == SharedGap::Refuse && a.old == b.old)
        };

        // A splice that clashes at all does so with a neighbour, or starts under an earlier one.
        let mut reach = 0;
        let clashing = sorted.iter().enumerate().filter(|&(place, (_, splice))| {
            let covered = splice.old.start < reach;
            reach = reach.max(splice.old.end);
            covered || sorted.get(place + 1).is_some_and(|(_, next)| clash(splice, next))
        });
        let first_pair = clashing.map(|(_, entry)| entry).min_by_key(|(index, _)| index).and_then(
            |(first, splice)| {
                let partners =
                    sorted.iter().filter(|(index, other)| index != first && clash(splice, other));
                partners
                    .map(|&(second, _)| second)
                    .min()
                    .map(|second| SpliceError::Overlap(*first, second))
            },
        );
        match first_pair {
            Some(error) => Err(error),
            None => Ok(Self { text, list: sorted.into_iter().map(|(_, splice)| splice).collect() }),
        }
    }

    /// The snapshot that the splices are against.
    pub fn text(&self) -> &'t Text {
        self.text
    }

    /// The splices, from the top of the file down.
    pub fn as_slice(&self) -> &[Splice] {
        &self.list
    }

    /// The same edit, leaving alone the lines that it only repeats, so they keep their terminators.
    pub fn minimal(&self) -> Self {
        let mut list = Vec::new();
        for splice in &self.list {
            let mut core = splice.trimmed(self.text);
            if core.old.is_empty() && !splice.old.is_empty() {
                // What is left is an insert, which belongs with the repeated line beside it.
                let repeats_above = splice.old.start < core.old.start;
                core.intent = if repeats_above { Intent::AfterLine } else { Intent::BeforeLine };
            }
            let is_many = list.len() >= MAX_SEPARATE_SPLICES;
            if is_many && self.text.has_one_terminator(&core.old) {
                list.push(core);
            } else {
                list.extend(core.changed_runs(self.text));
            }
        }
        Self { text: self.text, list }.with_final_newline(self.final_newline())
    }

    /// Whether some lines are replaced by just those that another replace takes away. If they head
    /// twin sections, the sections may as well have changed places:
    ///
    /// ```text
    /// [a] x [b] x   becomes   [b] x [a] x
    /// ```
    pub(crate) fn exchanges_lines(&self) -> bool {
        let replaces = || self.list.iter().filter(|it| !it.old.is_empty() && !it.rows.is_empty());
        let old = |it: &Splice| Vec::from_iter(self.text.lines(it.old.clone()));
        let Some(first) = replaces().next() else { return false };
        // Most edits of many places write the same rows in each, and need no table.
        if replaces().all(|it| it.rows == first.rows) {
            return false;
        }
        let taken = HashSet::<_>::from_iter(replaces().map(old));
        replaces().any(|it| {
            let rows = Vec::from_iter(it.rows.iter());
            rows != old(it) && taken.contains(&rows)
        })
    }

    /// Whether the edit gives the file a final newline or takes it away, if it does either.
    pub(crate) fn final_newline(&self) -> Option<bool> {
        let at_the_end =
            self.list.iter().rev().take_while(|it| it.old.end == self.text.line_count());
        at_the_end.filter_map(|splice| splice.final_newline).next()
    }

    /// Has the splice at the end of the file say `final_newline`. If there is none, one is added
    /// that does nothing else.
    pub(crate) fn with_final_newline(mut self, final_newline: Option<bool>) -> Self {
        if final_newline.is_some() {
            let end = self.text.line_count();
            let last = self.list.pop_if(|last| last.old.end == end);
            let last = last.unwrap_or_else(|| Splice::new(end..end, Rows::default()));
            self.list.push(Splice { final_newline, ..last });
        }
        self
    }
}

/// Whether two ranges share a line, or one is a gap strictly inside the other.
pub(crate) fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}
