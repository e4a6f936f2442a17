//! The place in a file that is most like a string that is not in it.
//!
//! White space is ignored until the place is found. One linear pass picks the window that shares
//! the most three-character runs with the string; edit distance then fixes the start within it.

use crate::text::lines::{LineNumber, count_breaks};

/// Larger files are not searched for a near match.
pub(crate) const MAX_SEARCHED_BYTES: usize = 32 << 20;

/// Edit distance is quadratic, so it sees only this much of the string's start.
const COMPARED_CHARS: usize = 600;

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
    /// The first line that differs.
    pub differing_line: LineNumber,
    /// That line of the old string.
    pub wanted: String,
    /// That line of the file, from where the match starts; `None` if the file has ended.
    pub found: Option<String>,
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
    (percent >= LEAST_PERCENT).then(|| first_difference(text, start, wanted, percent.min(99)))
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

/// Lays `wanted` over `text` so that its first solid character is at `start`, and compares line by line.
fn first_difference(text: &str, start: usize, wanted: &str, percent: usize) -> NearMatch {
    let indent = &wanted[..wanted.len() - wanted.trim_start().len()];
    let blank_lines = count_breaks(indent.as_bytes());
    let line_start =
        text[..start].rmatch_indices('\n').nth(blank_lines).map_or(0, |(at, _)| at + 1);
    let from = match (blank_lines, &text[line_start..start]) {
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
    };
    let same = text[from..].bytes().zip(wanted.bytes()).take_while(|(a, b)| a == b).count();
    let agreed =
        wanted.as_bytes()[..same].iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
    let line = count_breaks(&text.as_bytes()[..from]);
    let first_line = |rest: &str| rest.split_terminator('\n').next().map(str::to_owned);
    NearMatch {
        percent,
        line: LineNumber::of(line),
        differing_line: LineNumber::of(line + count_breaks(&wanted.as_bytes()[..agreed])),
        wanted: first_line(&wanted[agreed..]).unwrap_or_default(),
        found: first_line(&text[from + agreed..]),
    }
}
