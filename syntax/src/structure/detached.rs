//! The warning for an edit that separates an item from what is attached to it.

use std::collections::HashSet;
use std::path::Path;

use hledit_core::{Hunk, LineNumber, Splices, SyntaxNotice, Text, excerpt};

use crate::lang::language::Language;
use crate::lang::limits::Budget;
use crate::lang::lines::indent_of;
use crate::lang::parse::Source;
use crate::structure::attached::{
    Attachment, Attachments, Item, Kind, may_start_attachment, squeezed,
};

const MAX_NOTICES: usize = 10;

/// How many lines above an edit are searched for the start of a decorator or a doc comment.
const MAX_LOOK_BACK: usize = 200;

const COMMENT_STARTS: [&str; 5] = ["//", "/*", "*", "#", "--"];

/// A notice for each item that `splices` part from an attachment. The file is parsed only if the
/// lines around a change look as if they might.
pub(crate) fn detached(path: &Path, splices: &Splices) -> Option<Vec<SyntaxNotice>> {
    let (old, rewrite) = (splices.text(), splices.minimal().apply());
    let language = Language::of(path)?;
    let suspects = rewrite.hunks().iter().filter(|hunk| may_part(hunk, old, language));
    let suspects: Vec<_> = suspects.collect();
    suspects.first()?;
    let (language, budget) = (language.refined(old), Budget::for_review());
    let before =
        Attachments::new(&Source::parse(language, old.as_str().into(), None, budget).ok()?);
    let mut items: Vec<_> = suspects
        .iter()
        .filter_map(|&hunk| Some((hunk, before.around(hunk.old_lines.start)?)))
        .collect();
    items.dedup_by_key(|(_, item)| item.line);
    items.first()?;
    let new = Source::parse(language, rewrite.to_text().into(), None, budget).ok()?;
    let after = Attachments::new(&new);

    let notices = items.into_iter().filter_map(|(hunk, item)| {
        let own: HashSet<_> = match new_line(item.line, rewrite.hunks(), old) {
            Some(line) => texts(after.around(line), usize::MAX, &new.text).collect(),
            // A diff may keep this item's `#[test]` and delete that of the next.
            None if hunk.new_lines.is_empty() && hunk.old_lines.contains(&item.line) => {
                texts(before.around(hunk.old_lines.end), hunk.old_lines.end, old.as_str()).collect()
            }
            None => return None,
        };
        let above = item.attachments.iter().filter(|it| it.lines.end <= hunk.old_lines.start);
        let is_lost = |it: &&Attachment| !own.contains(&squeezed(text_of(it, old.as_str())));
        let lost = above.filter(|it| it.kind != Kind::Comment).filter(is_lost);
        let lost =
            lost.filter_map(|it| Some((it, new_line(it.lines.start, rewrite.hunks(), old)?)));
        let (lost, line) = lost.rev().max_by_key(|(it, _)| it.kind)?;
        let text = excerpt(old.line(lost.lines.start)?.trim());
        Some(SyntaxNotice::Parted { line: LineNumber::of(line), text })
    });
    Some(notices.take(MAX_NOTICES).collect())
}

fn text_of<'t>(attachment: &Attachment, text: &'t str) -> &'t str {
    &text[attachment.pieces[0].bytes.clone()]
}

/// The texts of the attachments of `item` that are above the line `end`.
fn texts<'a>(item: Option<&'a Item>, end: usize, text: &'a str) -> impl Iterator<Item = String> {
    let attachments = item.into_iter().flat_map(|item| &item.attachments);
    attachments.filter(move |it| it.lines.end <= end).map(|it| squeezed(text_of(it, text)))
}

/// Where the old line `line` is in the new text, even if its end was changed.
fn new_line(line: usize, hunks: &[Hunk], old: &Text) -> Option<usize> {
    let next = hunks.partition_point(|hunk| hunk.old_lines.end <= line);
    match (hunks.get(next).filter(|hunk| hunk.old_lines.contains(&line)), hunks[..next].last()) {
        (Some(hunk), _) => Some(hunk.new_lines.start + row_like(old.line(line)?, hunk)?),
        (None, Some(above)) => Some(above.new_lines.end + (line - above.old_lines.end)),
        (None, None) => Some(line),
    }
}

/// The index of the first new line of `hunk` that starts as `line` does, up to a bracket or `=`.
fn row_like(line: &str, hunk: &Hunk) -> Option<usize> {
    fn head(line: &str) -> Option<&str> {
        line.split(['(', '{', '=', ':']).next().map(str::trim)
    }
    hunk.new_text.lines().position(|row| head(row) == head(line))
}

/// Whether `hunk` may put code between an item and its attachments, or delete the item alone.
fn may_part(hunk: &Hunk, old: &Text, language: Language) -> bool {
    let is_comment = |code: &str| COMMENT_STARTS.iter().any(|start| code.starts_with(start));
    let is_attachable = |code: &str| is_comment(code) || may_start_attachment(language, code);
    let at = hunk.old_lines.start;
    let below =
        old.lines(at..old.line_count().min(at + MAX_LOOK_BACK)).find(|it| !it.trim().is_empty());
    let Some(below) = below else { return false };
    let between = match hunk.old_lines.len() {
        0 => hunk.new_lines.len(),
        _ => row_like(below, hunk).unwrap_or(0),
    };
    let adds_code = !hunk.new_text.lines().take(between).all(|row| is_attachable(row.trim_start()));
    if !adds_code && !hunk.new_lines.is_empty() {
        return false;
    }
    for line in (at.saturating_sub(MAX_LOOK_BACK)..at).rev().filter_map(|index| old.line(index)) {
        let code = line.trim();
        if code.is_empty() || indent_of(line).len() > indent_of(below).len() {
            continue;
        } else if may_start_attachment(language, code) {
            return true;
        } else if !is_comment(code) && !code.starts_with([')', ']', '}', '>']) && code != "end" {
            break;
        }
    }
    false
}
