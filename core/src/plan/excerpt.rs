//! The few lines of each change that a reply shows, so that a plan need not hold every version.

use std::iter::Chain;
use std::ops::Range;

use crate::edit::rewrite::Rewrite;
use crate::text::lines::{Text, raw_lines, without_bom, without_terminator};

/// More than this of one target's rows fits no page.
const TOTAL_BYTES: usize = 25 << 10;

const NEW_LINE_BYTES: usize = 400;
const OLD_LINE_BYTES: usize = 80;

/// A run of changed lines.
#[derive(Clone, Debug)]
pub struct HunkExcerpt {
    /// The lines that went.
    pub old: Range<usize>,
    /// The lines that came.
    pub new: Range<usize>,
    /// Whether the file goes on below them.
    pub lines_follow: bool,
    /// The first and the last of the old lines.
    pub old_rows: Vec<ExcerptRow>,
    /// The new lines that the caller did not type, and perhaps their neighbours. The middle of a
    /// long run is left out.
    pub new_rows: Vec<ExcerptRow>,
}

/// A line, or part of a long one.
#[derive(Clone, Debug)]
pub struct ExcerptRow {
    /// Its index.
    pub index: usize,
    /// Its text, around the change if it is long.
    pub text: String,
    /// Whether the line starts before `text`.
    pub lacks_start: bool,
    /// Whether `text` is less than the line.
    pub is_cut: bool,
}

/// What the caller knows of an edit, and so need not be shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Knowledge {
    /// It typed the new lines, and only numbered the old.
    Numbered,
    /// It numbered old lines, which were moved or shifted, or its rows were repaired.
    Reused,
    /// It has not seen the lines: a pattern or a replace-all chose them, or the store had them.
    Unseen,
    /// It has seen the new lines before.
    Seen,
    /// It typed the new text, and quoted the old or replaces it all.
    Typed,
}

impl Knowledge {
    fn rows_at_each_end(self) -> usize {
        match self {
            Self::Unseen => 20,
            Self::Reused | Self::Seen => 2,
            Self::Numbered | Self::Typed => 0,
        }
    }
}

pub(super) fn hunks(rewrite: &Rewrite, new_text: &Text, known: Knowledge) -> Vec<HunkExcerpt> {
    let (old_text, at_each_end) = (rewrite.old(), known.rows_at_each_end());
    let (mut bytes, mut shown) = (0, 0);
    // An indent passes over blank lines, and is one change all the same.
    let groups = rewrite.hunks().chunk_by(|above, below| {
        let between = &old_text.as_str()[above.old_bytes.end..below.old_bytes.start];
        matches!(known, Knowledge::Reused | Knowledge::Seen) && between.trim_ascii().is_empty()
    });
    let excerpts = groups.map(|group| {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let old = first.old_lines.start..last.old_lines.end;
        let new = first.new_lines.start..last.new_lines.end;
        // Where lines come or go, their neighbours show an edit that is one line off.
        let context = usize::from(old.len() != new.len());
        let end = (new.end + context).min(new_text.line_count());
        let lines = new.start.saturating_sub(context).max(shown).min(end)..end;
        shown = lines.end;
        let (mut old_rows, mut new_rows) = (Vec::new(), Vec::new());
        if bytes <= TOTAL_BYTES && known != Knowledge::Typed {
            // A changed line is shown from where it parts from its counterpart.
            let row =
                |text: &Text, own: &Range<usize>, other: (&Text, &Range<usize>), index, limit| {
                    let counterpart =
                        own.contains(&index).then(|| other.1.start + index - own.start);
                    let counterpart = counterpart.filter(|at| other.1.contains(at));
                    let other = counterpart.and_then(|at| other.0.line(at)).unwrap_or_default();
                    Some(ExcerptRow::of(index, text.line(index)?, other, limit))
                };
            let indexes = match known {
                Knowledge::Numbered => {
                    (lines.start..new.start).chain(new.end.max(lines.start)..lines.end)
                }
                _ => ends(&lines, at_each_end),
            };
            new_rows.extend(
                indexes.filter_map(|index| {
                    row(new_text, &new, (old_text, &old), index, NEW_LINE_BYTES)
                }),
            );
            let only_shifted = known == Knowledge::Reused && is_shift(rewrite, first);
            if matches!(known, Knowledge::Numbered | Knowledge::Reused) && !only_shifted {
                let mut went = old.clone();
                old_rows.extend([went.next(), went.next_back()].into_iter().filter_map(|index| {
                    row(old_text, &old, (new_text, &new), index?, OLD_LINE_BYTES)
                }));
            }
        }
        bytes += old_rows.iter().chain(&new_rows).map(|row| row.text.len() + 4).sum::<usize>();
        HunkExcerpt { lines_follow: new.end < new_text.line_count(), old, new, old_rows, new_rows }
    });
    excerpts.collect()
}

/// `lines`, without their middle if that is more than one line.
fn ends(lines: &Range<usize>, count: usize) -> Chain<Range<usize>, Range<usize>> {
    let (head, tail) = match lines.len() > 2 * count + 1 {
        true => (lines.start + count, lines.end - count),
        false => (lines.end, lines.end),
    };
    (lines.start..head).chain(tail..lines.end)
}

fn is_shift(rewrite: &Rewrite, hunk: &crate::edit::rewrite::Hunk) -> bool {
    let code = |lines| raw_lines(without_bom(lines)).map(without_terminator).map(str::trim_start);
    code(&rewrite.old().as_str()[hunk.old_bytes.clone()]).eq(code(&hunk.new_text))
}

impl ExcerptRow {
    fn of(index: usize, line: &str, other: &str, limit: usize) -> Self {
        let same = line.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
        let is_far = line.len() > limit && same > limit / 2;
        let start = if is_far { line.ceil_char_boundary(same - limit / 4) } else { 0 };
        let text = line[start..line.floor_char_boundary(start + limit)].to_owned();
        Self { index, lacks_start: start > 0, is_cut: text.len() < line.len(), text }
    }
}
