//! The place in a file that is most like a string that is not in it.
//!
//! White space is ignored until the place is found. One linear pass picks the window that shares
//! the most three-character runs with the string; edit distance then fixes the start within it.

use std::ops::Range;

use crate::edit::compare::differing_runs;
use crate::text::lines::{LineNumber, count_breaks};

/// Larger files are not searched for a near match.
pub(crate) const MAX_SEARCHED_BYTES: usize = 32 << 20;

/// Edit distance is quadratic, so it sees only this much of the string's start.
const COMPARED_CHARS: usize = 600;

/// How many lines above the closest text are tried as its start too.
const EARLIER_STARTS: usize = 3;

/// No more differences than this are listed.
const MAX_DIFFERENCES: usize = 100;

/// Anything less alike is noise.
const LEAST_PERCENT: usize = 40;

/// The place most like an old string that did not match.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NearMatch {
    /// How alike the two are, white space aside: below 100, since they do differ.
    pub percent: usize,
    /// Where it starts.
    pub line: LineNumber,
    /// The lines that differ, from the top down. There is at least one.
    pub differences: Vec<LineDifference>,
}

/// A line of an old string, and the other line that the file has for it. One side may have none.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LineDifference {
    /// Where it is in the file, or would be.
    pub line: LineNumber,
    /// The line of the old string.
    pub wanted: Option<String>,
    /// The line of the file; of the first, only the part from where the match starts.
    pub found: Option<String>,
}

impl NearMatch {
    /// The lines of the file that differ, as ascending runs of indexes.
    pub(crate) fn differing_lines(&self) -> Vec<Range<usize>> {
        let runs =
            self.differences.chunk_by(|above, below| below.line.get() <= above.line.get() + 1);
        runs.map(|run| run[0].line.index()..run[run.len() - 1].line.index() + 1).collect()
    }
}

pub(crate) fn nearest(text: &str, wanted: &str) -> Option<NearMatch> {
    let needle: Vec<char> = solid(wanted).map(|(_, c)| c).collect();
    if needle.is_empty() || text.len() > MAX_SEARCHED_BYTES {
        return None;
    }
    let (window, shared_runs) = best_window(text, &needle);
    let head = &needle[..needle.len().min(COMPARED_CHARS)];
    let region: Vec<_> =
        solid(text).skip(window.saturating_sub(head.len())).take(3 * head.len()).collect();
    let (distance, start) = best_start(head, &region)?;
    let percent = if head.len() == needle.len() {
        100 * (head.len() - distance) / head.len()
    } else {
        100 * shared_runs / needle.len()
    };
    (percent >= LEAST_PERCENT).then(|| {
        let from = overlay_start(text, start, wanted);
        // Among lines that look alike, a string that left some out can seem to start further down.
        let is_line_start = text[..from].ends_with('\n');
        let breaks = text[..from].rmatch_indices('\n').map(|(at, _)| at + 1).chain([0]);
        let above = breaks.skip(1).take(if is_line_start { EARLIER_STARTS } else { 0 });
        let first_line = count_breaks(&text.as_bytes()[..from]);
        let compared = (0..).zip(above).map(|(up, from)| (first_line - up - 1, from));
        let (line, differences) = compared.fold(
            (first_line, differences(wanted, &text[from..], first_line)),
            |best, (line, from)| {
                let found = differences(wanted, &text[from..], line);
                if found.len() < best.1.len() { (line, found) } else { best }
            },
        );
        NearMatch { percent: percent.min(99), line: LineNumber::of(line), differences }
    })
}

/// The characters of `text` that are not white space, with their offsets. Typographic quotes and
/// dashes come as the ASCII that a model is apt to write for them.
fn solid(text: &str) -> impl Iterator<Item = (usize, char)> {
    text.char_indices().filter(|(_, c)| !c.is_whitespace()).map(|(at, c)| match c {
        '‘' | '’' => (at, '\''),
        '“' | '”' => (at, '"'),
        '–' | '—' => (at, '-'),
        _ => (at, c),
    })
}

/// A 16-bit hash of each character with the two before it.
fn runs(chars: impl Iterator<Item = char>) -> impl Iterator<Item = usize> {
    chars.scan([0; 3], |run, c| {
        *run = [run[1], run[2], u32::from(c)];
        let hash =
            run.iter().fold(0_u32, |hash, &c| hash.wrapping_add(c).wrapping_mul(0x9e37_79b1));
        Some((hash >> 16) as usize)
    })
}

/// The start, in solid characters, of the first window that shares the most runs, and how many.
fn best_window(text: &str, needle: &[char]) -> (usize, usize) {
    let mut missing = vec![0_i32; 1 << 16];
    runs(needle.iter().copied()).for_each(|run| missing[run] += 1);
    let text_runs = || runs(solid(text).map(|(_, c)| c));
    let mut leaving = std::iter::repeat_n(None, needle.len()).chain(text_runs().map(Some));
    let (mut shared, mut best) = (0, (0, 0));
    for (end, run) in (1_usize..).zip(text_runs()) {
        if let Some(gone) = leaving.next().flatten() {
            missing[gone] += 1;
            shared -= usize::from(missing[gone] > 0);
        }
        shared += usize::from(missing[run] > 0);
        missing[run] -= 1;
        if shared > best.1 {
            best = (end.saturating_sub(needle.len()), shared);
        }
    }
    best
}

/// The least edit distance from `needle` to a stretch of `region`, and that stretch's offset.
fn best_start(needle: &[char], region: &[(usize, char)]) -> Option<(usize, usize)> {
    // Both are read backwards, so that the free end of the comparison is the start.
    let mut distances: Vec<usize> = (0..=needle.len()).collect();
    let starts = region.iter().rev().map(|&(offset, c)| {
        let mut diagonal = 0;
        for (i, &wanted) in needle.iter().rev().enumerate() {
            let best =
                (diagonal + usize::from(wanted != c)).min(distances[i].min(distances[i + 1]) + 1);
            diagonal = std::mem::replace(&mut distances[i + 1], best);
        }
        (distances[needle.len()], offset)
    });
    // A stretch that starts on an equal character beats one that starts on the line before it.
    starts
        .zip(region.iter().rev())
        .min_by_key(|&((distance, offset), &(_, c))| (distance, c != needle[0], offset))
        .map(|(start, _)| start)
}

/// Where `wanted` starts when it is laid over `text` with its first character other than white space
/// at `start`.
fn overlay_start(text: &str, start: usize, wanted: &str) -> usize {
    let indent = &wanted[..wanted.len() - wanted.trim_start().len()];
    let blank_lines = count_breaks(indent.as_bytes());
    let line_start =
        text[..start].rmatch_indices('\n').nth(blank_lines).map_or(0, |(at, _)| at + 1);
    match (blank_lines, &text[line_start..start]) {
        // The string starts with the end of a line above.
        (1.., above) => {
            line_start
                + above.find('\n').map_or(0, |end| {
                    above[..end]
                        .strip_suffix(indent.split('\n').next().unwrap_or(""))
                        .map_or(0, str::len)
                })
        }
        (0, before) => line_start + before.strip_suffix(indent).unwrap_or(before.trim_end()).len(),
    }
}

/// Compares `wanted` with the start of `rest`, whose first line has the index `first_line`.
fn differences(wanted: &str, rest: &str, first_line: usize) -> Vec<LineDifference> {
    let rows = Vec::from_iter(wanted.split_terminator('\n'));
    // The string may have left out lines, so more of the file is looked at.
    let lines = Vec::from_iter(rest.split_terminator('\n').take(2 * rows.len()));
    let difference = |row: Option<usize>, line: Option<usize>, at: usize| LineDifference {
        line: LineNumber::of(first_line + at),
        wanted: row.map(|row| rows[row].to_owned()),
        found: line.map(|line| lines[line].to_owned()),
    };
    let agree = |row: usize, line: usize| {
        let may_go_on = row + 1 == rows.len() && !wanted.ends_with('\n');
        lines[line] == rows[row] || (may_go_on && lines[line].starts_with(rows[row]))
    };
    let listed = |runs: Vec<(Range<usize>, Range<usize>)>| {
        let pairs = runs.into_iter().flat_map(|(own, theirs)| {
            // The lines below the string's last are no difference.
            let count = if own.end == rows.len() { own.len() } else { own.len().max(theirs.len()) };
            (0..count).map(move |n| (own.clone().nth(n), theirs.clone().nth(n), theirs.end))
        });
        let pairs = pairs
            .filter(|&(row, line, _)| row.zip(line).is_none_or(|(row, line)| !agree(row, line)));
        Vec::from_iter(pairs)
    };
    // Among repeated lines, a diff may find more differences than there are line for line.
    let in_step = listed(vec![(0..rows.len(), 0..lines.len())]);
    let aligned = listed(differing_runs(&rows, &lines));
    let pairs = if (1..=in_step.len()).contains(&aligned.len()) { aligned } else { in_step };
    // If no line differs, the file lacks the line break after the last.
    let last = rows.len() - 1;
    let pairs = if pairs.is_empty() { vec![(Some(last), Some(last), last)] } else { pairs };
    let pairs = pairs.into_iter().take(MAX_DIFFERENCES);
    pairs.map(|(row, line, gap)| difference(row, line, line.unwrap_or(gap))).collect()
}
