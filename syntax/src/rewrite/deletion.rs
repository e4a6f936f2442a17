//! What goes along with a match that is rewritten to nothing.

use std::cell::LazyCell;
use std::ops::Range;

use tree_sitter::Node;

use crate::lang::kinds::{is_bare_list, is_comment, is_lone_body};
use crate::lang::language::Language;
use crate::lang::lines::{SPACES, ends_line, fills_lines, starts_line};
use crate::lang::parse::Source;
use crate::structure::attached::Attachments;

/// The bytes of `text` to delete for `matches`, which are nodes with their bytes, in file order.
/// Each takes its `;` or `,`, and if that leaves its lines empty, those and its attachments.
pub(crate) fn deletions(
    matches: &[(Node, Range<usize>)],
    source: &Source,
    text: &str,
) -> Vec<Range<usize>> {
    let attachments = LazyCell::new(|| Attachments::new(source));
    let line_starts = LazyCell::new(|| {
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        std::iter::once(0).chain(breaks).collect::<Vec<_>>()
    });
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for (node, bytes) in matches {
        let mut bytes = with_separator(*node, bytes.clone(), (source.language, text), &mut ranges);
        let (first, last) = (node.start_position().row, node.end_position().row);
        if fills_lines(text, &bytes)
            && let Some(item) = attachments.around(first).filter(|item| item.line <= last)
        {
            bytes.start = line_starts[item.first_line()];
        }
        push(&mut ranges, bytes, text);
    }
    let mut tidied: Vec<Range<usize>> = Vec::new();
    for bytes in ranges.into_iter().map(|bytes| with_spaces(bytes, text)) {
        let joined = tidied.pop_if(|last| last.end >= bytes.start);
        tidied.push(joined.map_or(bytes.start, |last| last.start)..bytes.end);
    }
    // A file with no final newline stays so.
    if let Some(last) = tidied.last_mut().filter(|last| last.end == text.len())
        && !text.ends_with('\n')
        && text[..last.start].ends_with('\n')
    {
        last.start -= 1;
    }
    tidied
}

/// Adds `bytes` to `ranges`, and joins those that only spaces part.
fn push(ranges: &mut Vec<Range<usize>>, mut bytes: Range<usize>, text: &str) {
    let reach = |bytes: &Range<usize>| text[..bytes.start].trim_end_matches(SPACES).len();
    while let Some(last) = ranges.pop_if(|last| last.end >= reach(&bytes)) {
        bytes = last.start.min(bytes.start)..last.end.max(bytes.end);
    }
    ranges.push(bytes);
}

/// `bytes` of `node` with the separator after them. The last of a list takes the one before it
/// instead, which is added to `earlier`.
fn with_separator(
    node: Node,
    bytes: Range<usize>,
    (language, text): (Language, &str),
    earlier: &mut Vec<Range<usize>>,
) -> Range<usize> {
    let Some((outer, parent)) = outermost(node, &bytes, (language, text)) else {
        return bytes;
    };
    if is_lone_body(language, outer) {
        // Without its `;`, the next statement would become the body.
        return bytes.start..bytes.end - usize::from(text[bytes.clone()].ends_with(';'));
    }
    let is_code = |node: &Node| !is_comment(*node);
    let after = std::iter::successors(outer.next_sibling(), Node::next_sibling).find(is_code);
    let rest = text[bytes.end..].trim_start_matches(SPACES);
    let ends_statement =
        is_statement(language, outer, parent) && rest.starts_with(';') && !rest.starts_with(";;");
    if text[bytes.clone()].ends_with([';', ',']) {
        return bytes;
    } else if let Some(comma) = after.filter(|after| after.kind() == ",") {
        return bytes.start..comma.end_byte();
    } else if ends_statement {
        return bytes.start..text.len() - rest.len() + 1;
    }
    // Those before it may have gone, each with the separator after it.
    let deleted = |node: &Node| {
        let next = earlier.partition_point(|range| range.end <= node.start_byte());
        earlier.get(next).is_some_and(|range| range.start <= node.start_byte())
    };
    let mut before = std::iter::successors(outer.prev_sibling(), Node::prev_sibling);
    let is_separator =
        |it: &Node| it.kind() == "," || (it.kind() == ";" && !starts_line(text, bytes.start));
    if let Some(separator) = before.find(|it| is_code(it) && !deleted(it)).filter(is_separator) {
        let place = earlier.partition_point(|range| range.end <= separator.start_byte());
        let later = earlier.split_off(place);
        std::iter::once(separator.byte_range()).chain(later).for_each(|it| push(earlier, it, text));
    }
    bytes
}

/// The largest node that is no more than `bytes` of `node` and a `;`, and its parent.
pub(crate) fn outermost<'t>(
    node: Node<'t>,
    bytes: &Range<usize>,
    (language, text): (Language, &str),
) -> Option<(Node<'t>, Node<'t>)> {
    let is_all_of = |node: &Node| {
        let rest = text.get(bytes.end..node.end_byte().clamp(bytes.end, text.len()));
        node.start_byte() == bytes.start
            && rest.is_some_and(|rest| {
                matches!(rest.trim_start().trim_start_matches(';').trim_start(), "")
            })
    };
    let wrappers = std::iter::successors(Some(node), Node::parent);
    let outer = wrappers.take_while(|it| is_all_of(it) && !holds_statements(language, *it)).last();
    Some((outer?, outer?.parent()?))
}

pub(crate) fn is_statement(language: Language, node: Node, parent: Node) -> bool {
    holds_statements(language, parent)
        || (["statement", "declaration"].iter().any(|it| node.kind().ends_with(it))
            && !parent.kind().starts_with("for"))
}

fn holds_statements(language: Language, node: Node) -> bool {
    const ENDINGS: [&str; 6] =
        ["block", "body", "compound_statement", "do_group", "_case", "object_type"];
    is_bare_list(language, node)
        || ENDINGS.iter().any(|ending| node.kind().ends_with(ending))
        || node.parent().is_none()
}

/// `bytes` with their lines, if those hold nothing else; or else with the spaces on one side.
fn with_spaces(bytes: Range<usize>, text: &str) -> Range<usize> {
    let start = text[..bytes.start].trim_end_matches(SPACES).len();
    let end = text.len() - text[bytes.end..].trim_start_matches(SPACES).len();
    match (starts_line(text, bytes.start), ends_line(text, bytes.end)) {
        (true, true) => start..text.len().min(end + 1),
        (false, true) => start..end,
        (true, false) => bytes.start..end,
        _ if start < bytes.start || text[..start].ends_with(['(', '[', '{']) => bytes.start..end,
        _ => bytes,
    }
}
