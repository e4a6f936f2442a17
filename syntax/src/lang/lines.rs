//! Where bytes stand on their lines.

use std::ops::Range;

pub(crate) const SPACES: [char; 2] = [' ', '\t'];

pub(crate) fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Whether `bytes` have their lines to themselves.
pub(crate) fn fills_lines(text: &str, bytes: &Range<usize>) -> bool {
    starts_line(text, bytes.start) && ends_line(text, bytes.end)
}

pub(crate) fn starts_line(text: &str, at: usize) -> bool {
    matches!(text[..at].trim_end_matches(SPACES).chars().next_back(), None | Some('\n'))
}

pub(crate) fn ends_line(text: &str, at: usize) -> bool {
    matches!(text[at..].trim_start_matches(SPACES).chars().next(), None | Some('\n'))
}
