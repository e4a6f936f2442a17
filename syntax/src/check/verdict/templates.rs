//! Telling a template (Helm, Jinja, ERB, Mustache) from the language that its file is named for.

use std::ops::Range;

use super::fault::{Fault, Verdict};
use crate::lang::limits::Unparsed;

const DELIMITERS: [(&str, &str); 4] = [("{{", "}}"), ("{%", "%}"), ("{#", "#}"), ("<%", "%>")];

/// A tag's end is looked for this far from its start.
const MAX_TAG_BYTES: usize = 2000;

/// Words that start a tag which chooses or repeats the text after it.
const CONTROL_WORDS: [&str; 7] = ["block", "define", "else", "end", "if", "range", "with"];

/// How a language takes a tag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Host {
    /// A name can stand for a value, and `^^^^` only in a string or a comment.
    Code,
    /// As `Code`, but a number stands for a value.
    Data,
    /// Almost any text passes for a value, as in YAML, or only balance is judged.
    Lax,
}

struct Tag {
    bytes: Range<usize>,
    /// Whether it stands for one value or name. Any other tag can stand for any structure.
    is_value: bool,
}

/// The verdict on `text`, unless `read` finds no fault in it.
///
/// The text is a template if `read` stumbles at a tag, and no longer does once each tag that
/// stands for a value is filled in.
pub(crate) fn objection(
    text: &str,
    host: Host,
    read: impl Fn(&str) -> Result<Option<Fault>, Unparsed>,
) -> Result<Option<Verdict>, Unparsed> {
    let Some(fault) = read(text)? else { return Ok(None) };
    let tags = tags(text);
    let tags_at = |fault: &Fault| {
        let near = lines_up_to(text, fault.at);
        tags.iter().filter(move |tag| tag.bytes.start < near.end && near.start < tag.bytes.end)
    };
    if tags_at(&fault).next().is_none() {
        return Ok(Some(Verdict::Invalid(fault)));
    }
    let filler = if host == Host::Data { "1" } else { "x" };
    let filled = overwritten(text, tags.iter().filter(|tag| tag.is_value), filler);
    let Some(fault) = read(&filled)? else { return Ok(Some(Verdict::Foreign)) };
    let near: Vec<_> = tags_at(&fault).filter(|tag| !tag.is_value).collect();
    let may_be_quoted = |tag: &&Tag| {
        let between = text.get(fault.at..tag.bytes.start);
        tag.bytes.end <= fault.at || between.is_some_and(|it| it.contains(['"', '\'', '`']))
    };
    // If junk in their place makes no difference, the parser read those tags as text.
    let stands = near.is_empty()
        || (host != Host::Lax
            && near.iter().all(may_be_quoted)
            && read(&overwritten(&filled, near, "^"))?.as_ref() == Some(&fault));
    Ok(Some(if stands { Verdict::Invalid(fault) } else { Verdict::Foreign }))
}

/// `text` with `filler` in place of each byte of `tags`.
fn overwritten<'a>(text: &str, tags: impl IntoIterator<Item = &'a Tag>, filler: &str) -> String {
    let mut text = text.to_owned();
    for Tag { bytes, .. } in tags {
        text.replace_range(bytes.clone(), &filler.repeat(bytes.len()));
    }
    text
}

/// The bytes of the line of `at` and of the line of code above it, which may have misled a parser.
fn lines_up_to(text: &str, at: usize) -> Range<usize> {
    let at = text.floor_char_boundary(at);
    let mut start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    for line in text[..start].split_inclusive('\n').rev() {
        start -= line.len();
        if !line.trim().is_empty() && !line.trim_start().starts_with('#') {
            break;
        }
    }
    start..text[at..].find('\n').map_or(text.len(), |newline| at + newline)
}

/// The tags of `text`, in order and apart.
fn tags(text: &str) -> Vec<Tag> {
    let mut tags: Vec<Tag> = Vec::new();
    for (start, _) in text.match_indices(['{', '<']) {
        if tags.last().is_none_or(|last| last.bytes.end <= start) {
            tags.extend(tag_at(text, start));
        }
    }
    tags
}

fn tag_at(text: &str, start: usize) -> Option<Tag> {
    let (before, rest) = text.split_at(start);
    let (open, close) = DELIMITERS.into_iter().find(|(open, _)| rest.starts_with(open))?;
    let reach = &rest[open.len()..rest.floor_char_boundary(MAX_TAG_BYTES)];
    let inside = &reach[..reach.find(close)?];
    let is_control = match open {
        "{{" => {
            inside.starts_with(['-', '#', '/'])
                || inside
                    .split_whitespace()
                    .next()
                    .is_some_and(|word| CONTROL_WORDS.contains(&word))
        }
        "<%" => !inside.starts_with('='),
        _ => true,
    };
    // `${{ … }}` is a plain string in GitHub Actions, and `${#a}` a length in the shell.
    if before.ends_with('$') || (open == "{{" && !is_control && is_code(inside, before)) {
        return None;
    }
    let margin = before.trim_end_matches([' ', '\t']);
    let starts_line = margin.is_empty() || margin.ends_with('\n');
    let bytes = start..start + open.len() + inside.len() + close.len();
    Some(Tag { bytes, is_value: !is_control && !starts_line })
}

/// Whether doubled braces around `inside` are code, as in JSX's `a={{ b: 1 }}` and Go's `{{1, 2}}`.
fn is_code(inside: &str, before: &str) -> bool {
    let is_name = |c: char| c.is_alphanumeric() || "_.-".contains(c);
    let is_spaced = inside.starts_with([' ', '.']) || inside.contains('|');
    inside.trim().is_empty()
        || inside.contains('\n')
        || inside.trim_start().trim_start_matches(is_name).starts_with(':')
        || (before.ends_with('=') && inside.contains([':', ',']))
        || !(is_spaced || inside.chars().all(is_name))
}
