//! The place in a file that is most like a string that is not in it.
//!
//! White space is ignored until the place is found. One linear pass picks the window that shares
//! the most three-byte runs with the string; edit distance then fixes the start within it.

use crate::text::{LineNumber, count_breaks};

/// Larger files are not searched for a near match.
pub(crate) const MAX_SEARCHED_BYTES: usize = 32 << 20;

/// Edit distance is quadratic, so it sees only this much of the string's start.
const COMPARED_BYTES: usize = 600;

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
    let needle: Vec<u8> = solid(wanted).map(|(_, byte)| byte).collect();
    if needle.is_empty() || text.len() > MAX_SEARCHED_BYTES {
        return None;
    }
    let (window, shared_runs) = best_window(text, &needle);
    let head = &needle[..needle.len().min(COMPARED_BYTES)];
    let region: Vec<_> =
        solid(text).skip(window.saturating_sub(head.len())).take(3 * head.len()).collect();
    let (distance, start) = best_start(head, &region)?;
    let percent = if head.len() == needle.len() {
        100 * (head.len() - distance) / head.len()
    } else {
        100 * shared_runs / needle.len()
    };
    (percent >= LEAST_PERCENT)
        .then(|| first_difference(text, text.floor_char_boundary(start), wanted, percent.min(99)))
}

/// The bytes of `text` that are not white space, with their offsets.
fn solid(text: &str) -> impl Iterator<Item = (usize, u8)> {
    text.bytes().enumerate().filter(|(_, byte)| !byte.is_ascii_whitespace())
}

/// A 16-bit hash of each byte with the two before it.
fn runs(bytes: impl Iterator<Item = u8>) -> impl Iterator<Item = usize> {
    bytes.scan([0; 4], |run, byte| {
        *run = [0, run[2], run[3], byte];
        Some((u32::from_be_bytes(*run).wrapping_mul(0x9e37_79b1) >> 16) as usize)
    })
}

/// The start, in solid bytes, of the first window that shares the most runs, and how many.
fn best_window(text: &str, needle: &[u8]) -> (usize, usize) {
    let mut missing = vec![0_i32; 1 << 16];
    runs(needle.iter().copied()).for_each(|run| missing[run] += 1);
    let text_runs = || runs(solid(text).map(|(_, byte)| byte));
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
fn best_start(needle: &[u8], region: &[(usize, u8)]) -> Option<(usize, usize)> {
    // Both are read backwards, so that the free end of the comparison is the start.
    let mut distances: Vec<usize> = (0..=needle.len()).collect();
    let starts = region.iter().rev().map(|&(offset, byte)| {
        let mut diagonal = 0;
        for (i, &wanted) in needle.iter().rev().enumerate() {
            let best = (diagonal + usize::from(wanted != byte))
                .min(distances[i].min(distances[i + 1]) + 1);
            diagonal = std::mem::replace(&mut distances[i + 1], best);
        }
        (distances[needle.len()], offset)
    });
    // A stretch that starts on an equal byte beats one that starts on the line before it.
    starts
        .zip(region.iter().rev())
        .min_by_key(|&((distance, offset), &(_, byte))| (distance, byte != needle[0], offset))
        .map(|(start, _)| start)
}

/// Lays `wanted` over `text` so that its first solid byte is at `start`, and compares line by line.
fn first_difference(text: &str, start: usize, wanted: &str, percent: usize) -> NearMatch {
    let indent = &wanted[..wanted.len() - wanted.trim_ascii_start().len()];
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
        (0, before) => {
            line_start + before.strip_suffix(indent).unwrap_or(before.trim_ascii_end()).len()
        }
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
