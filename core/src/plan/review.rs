//! Signs, in any language, that an edit is not what its author meant.

use super::outcome::{Edge, Notice};
use crate::edit::rewrite::Rewrite;
use crate::edit::splice::{Splices, Terminators};
use crate::text::lines::{BOM, LineNumber, Text};

/// Of each kind of notice, one target gives at most this many.
pub(super) const MAX_NOTICES: usize = 100;

/// A replace that starts or ends with a copy of the line just outside it, which the line that it
/// replaces was not: the usual sign of a range that is one line short.
pub(super) fn repeated_edges<'a>(splices: &'a Splices) -> impl Iterator<Item = Notice> + 'a {
    let (text, list) = (splices.text(), splices.as_slice());
    let is_consumed = move |index: usize| {
        list.get(list.partition_point(|splice| splice.old.end <= index))
            .is_some_and(|splice| splice.old.contains(&index))
    };
    let replaces = list
        .iter()
        .filter(|splice| !splice.old.is_empty() && splice.terminators == Terminators::Local);
    let notices = replaces.flat_map(move |splice| {
        let (old, mut rows) = (&splice.old, splice.rows.iter());
        let first = rows.next();
        let edges = [
            (Edge::First, first, old.start.checked_sub(1), old.start),
            (Edge::Last, rows.next_back().or(first), Some(old.end), old.end - 1),
        ];
        edges.into_iter().filter_map(move |(edge, row, outside, inside)| {
            let (row, outside) = (row?, outside?);
            let repeats = !row.trim().is_empty()
                && text.line(outside) == Some(row)
                && text.line(inside) != Some(row)
                && !is_consumed(outside);
            let beside = LineNumber::of(outside);
            repeats.then(|| Notice::EdgeRepeat { edge, lines: old.clone(), beside })
        })
    });
    notices.take(MAX_NOTICES)
}

/// A new comment that says "the rest is as it was", where many lines went.
pub(super) fn placeholders<'a>(rewrite: &'a Rewrite) -> impl Iterator<Item = Notice> + 'a {
    const LEAST_REMOVED: usize = 5;
    const LEAST_SHRINKAGE: usize = 3;
    // A diff of two whole texts pairs stray blank lines and braces, which cuts one change in pieces.
    let groups =
        rewrite.hunks().chunk_by(|above, below| below.old_lines.start - above.old_lines.end <= 2);
    let notices = groups.filter_map(|group| {
        let removed: usize = group.iter().map(|hunk| hunk.old_lines.len()).sum();
        let added: usize = group.iter().map(|hunk| hunk.new_lines.len()).sum();
        let is_shorter = removed >= LEAST_REMOVED && removed >= added + LEAST_SHRINKAGE;
        let old = group[0].old_bytes.start..group[group.len() - 1].old_bytes.end;
        let old = &rewrite.old().as_str()[old];
        let lines = group.iter().flat_map(|hunk| hunk.new_lines.clone().zip(hunk.new_text.lines()));
        let (index, line) =
            lines.take_while(|_| is_shorter).find(|(_, line)| is_placeholder(line))?;
        let was_there = old.lines().any(|old| old.trim() == line.trim());
        (!was_there).then_some(Notice::Placeholder { line: LineNumber::of(index), removed })
    });
    notices.take(MAX_NOTICES)
}

fn is_placeholder(line: &str) -> bool {
    const COMMENTS: [&str; 9] = ["//", "#", "/*", "{/*", "<!--", "--", ";", "%", "(*"];
    const WITH_DOTS: [&str; 8] =
        ["rest", "existing", "remaining", "previous", "other", "same", "more", "original"];
    const ALONE: [&str; 9] = [
        "unchanged",
        "rest of the",
        "existing code",
        "remains the same",
        "remain the same",
        "stays the same",
        "as before",
        "omitted",
        "for brevity",
    ];
    let line = line.trim().to_lowercase().replace('…', "...");
    let is_comment = COMMENTS.iter().any(|start| line.starts_with(start));
    let has_dots = line.contains("...");
    let mut words = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let says_so = ALONE.iter().any(|phrase| line.contains(phrase));
    if !is_comment {
        // `...rest` is JavaScript.
        return line.starts_with("... ") && says_so;
    }
    says_so
        || has_dots && (words.clone().next().is_none() || words.any(|it| WITH_DOTS.contains(&it)))
}

/// `read` shows neither a BOM nor CRLF, so a caller who writes the file back cannot know of them.
pub(super) fn lost_bom_and_crlf(old: &Text, new: &Text) -> impl Iterator<Item = Notice> {
    let is_lost = |has: fn(&str) -> bool| has(old.as_str()) && !has(new.as_str());
    let bom = is_lost(|text| text.starts_with(BOM)).then_some(Notice::BomLost);
    bom.into_iter().chain(is_lost(|text| text.contains("\r\n")).then_some(Notice::CrlfLost))
}
