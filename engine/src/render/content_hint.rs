//! The rest of the message of a content edit or a hunk that failed: where its text is, or nearly is.

use std::fmt::Write;

use hledit_core::{ContentError, HunkError, HunkFault, LineDifference, LineNumber, NearMatch};

use super::wording::{MAX_LISTED, first_few};

/// Where the old string of a failed content edit is, or nearly is.
pub(crate) fn content_hint(error: &ContentError) -> String {
    match error {
        ContentError::NoMatch(Some(near)) => near_hint(near),
        ContentError::Ambiguous(lines) => places_hint(lines),
        _ => String::new(),
    }
}

/// What is wrong with the `old_str` of the text editor tool, which has no way to replace all.
pub(crate) fn old_str_fault(error: &ContentError) -> &'static str {
    match error {
        ContentError::EmptyOld => "old_str is empty; quote the text to replace, or use insert",
        ContentError::Ambiguous(_) => {
            "old_str occurs more than once; quote more of its surroundings"
        }
        _ => "old_str is not in the file",
    }
}

/// Where the rows of a refused hunk are, or nearly are, and how to correct it.
pub(crate) fn hunk_hint(HunkError { fault, places, .. }: &HunkError) -> String {
    let starts = Vec::from_iter(places.iter().map(|lines| LineNumber::of(lines.start)));
    match fault {
        HunkFault::NoMatch(Some(near)) => near_hint(near),
        HunkFault::Ambiguous { .. } => format!(
            "; add more rows of context, or name the function or class that it is in after `@@`{}",
            places_hint(&starts)
        ),
        HunkFault::UnevenIndent => "; indent its rows as the file does".to_owned(),
        _ => String::new(),
    }
}

fn near_hint(NearMatch { percent, line, differences, .. }: &NearMatch) -> String {
    let mut lines = Vec::from_iter(differences.iter().map(|difference| difference.line));
    lines.dedup();
    let mut hint = format!(
        ". The closest text is at line {line}, {percent}% similar; they differ at line{} {} (- yours, + the file's):",
        if lines.len() > 1 { "s" } else { "" },
        first_few(lines.iter())
    );
    for LineDifference { wanted, found, .. } in differences.iter().take(MAX_LISTED) {
        for (sign, line, other) in [('-', wanted, found), ('+', found, wanted)] {
            if let Some(line) = line {
                _ = write!(hint, "\n{sign}{}", visible(line, other.as_deref().unwrap_or_default()));
            }
        }
    }
    hint
}

fn places_hint(lines: &[LineNumber]) -> String {
    format!(". It is at lines {}", first_few(lines.iter()))
}

/// `line` around its first difference from `other`, naming what the eye would miss: a tab, a no-break
/// space, a curly quote, another Unicode form, a space at the end.
fn visible(line: &str, other: &str) -> String {
    const BEFORE: usize = 60;
    const AFTER: usize = 120;
    const MAX_NAMED: usize = 8;
    let same = line
        .floor_char_boundary(line.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count());
    let (start, end) = (
        line.floor_char_boundary(same.saturating_sub(BEFORE)),
        line.floor_char_boundary(same + AFTER),
    );
    let same_end: usize = line[same..]
        .chars()
        .rev()
        .zip(other[same..].chars().rev())
        .take_while(|(a, b)| a == b)
        .map(|(c, _)| c.len_utf8())
        .sum();
    let (differing, trailing) = (same..line.len() - same_end, line.trim_end_matches(' ').len());
    let (mut text, mut named) = (if start > 0 { "…" } else { "" }.to_owned(), 0);
    for (at, c) in line[start..end].char_indices().map(|(at, c)| (start + at, c)) {
        let code = format!("<U+{:04X}", u32::from(c));
        _ = match c {
            '\t' => write!(text, "{code} tab>"),
            '\u{a0}' => write!(text, "{code} no-break space>"),
            ' ' if at >= trailing.max(same) => write!(text, "{code} space>"),
            _ if c.is_control() => write!(text, "{code}>"),
            _ if !c.is_ascii() && differing.contains(&at) && named < MAX_NAMED => {
                named += 1;
                write!(text, "{c}{code}>")
            }
            _ => write!(text, "{c}"),
        };
    }
    text + if end < line.len() { "…" } else { "" }
}
