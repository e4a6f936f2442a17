//! Whether the code around a deleted match is read as it was.
//!
//! Without `log(1)`, `x = log(1)` takes the next line for its value, and may well parse.

use std::ops::Range;

use ast_grep_language::SupportLang::*;
use tree_sitter::Node;

use crate::lang::kinds::{is_comment, is_decoration, is_lone_body};
use crate::lang::limits::{Budget, Unparsed};
use crate::lang::lines::fills_lines;
use crate::rewrite::byte_edits::ByteEdits;
use crate::rewrite::deletion::{is_statement, outermost};
use crate::rewrite::reading::trimmed;
use crate::rewrite::trees::Trees;

/// Where those of the `deleted` matches start that changed their surroundings. `edits` made `text`
/// from that of `old`.
pub(crate) fn disturbed(
    deleted: &[(Node, Range<usize>)],
    old: &Trees,
    (text, edits): (&str, &ByteEdits),
    budget: Budget,
) -> Result<Vec<usize>, Unparsed> {
    let language = old.source.language;
    let is_data = matches!(language.bundled(), None | Some(Css | Html | Json | Markdown | Yaml));
    if deleted.is_empty() || is_data {
        return Ok(Vec::new());
    }
    let gaps: Vec<_> = deleted.iter().map(|(_, bytes)| edits.place(bytes.start)).collect();
    let new = Trees::parse(language, text, budget, |list| {
        gaps.get(gaps.partition_point(|&gap| gap <= list.start)).is_some_and(|&gap| gap < list.end)
    })?;
    let mut found = Vec::new();
    for ((node, bytes), gap) in deleted.iter().zip(gaps) {
        budget.check_time()?;
        let around = Gap { old, root: new.root_at(&(gap..gap)), text, edits };
        // A lone body has its own warning.
        if !is_lone_body(language, *node)
            && (around.joins(bytes, gap) == Some(true)
                || around.alters_parent(*node, bytes) == Some(true))
        {
            found.push(bytes.start);
        }
    }
    Ok(found)
}

/// The place where a match was deleted, in the old tree and the new.
struct Gap<'a> {
    old: &'a Trees<'a>,
    /// The new tree at the gap, and the new text.
    root: Node<'a>,
    text: &'a str,
    edits: &'a ByteEdits,
}

impl Gap<'_> {
    /// Whether the tokens on either side of `gap`, where `bytes` were, meet in another kind of node.
    fn joins(&self, bytes: &Range<usize>, gap: usize) -> Option<bool> {
        let (mut start, mut end) = (gap, gap);
        let before = loop {
            let at = self.text.get(..start)?.trim_end().len().checked_sub(1)?;
            let Some(comment) = self.comment_at(at) else { break at };
            start = comment.start_byte();
        };
        let after = loop {
            let at = self.text.len() - self.text.get(end..)?.trim_start().len();
            let Some(comment) = self.comment_at(at) else { break at };
            end = comment.end_byte();
        };
        // A `;` ends the statement before it, and joins nothing.
        let is_code = *self.text.as_bytes().get(after)? != b';';
        let [first, last] = [before, after].map(|at| self.edits.origin(at));
        let old = self.old.root_at(bytes).descendant_for_byte_range(first, last + 1)?;
        let new = self.root.descendant_for_byte_range(before, after + 1)?;
        let is_kept = !self.edits.wrote(before) && !self.edits.wrote(after);
        Some(is_code && is_kept && old.kind() != new.kind())
    }

    fn comment_at(&self, at: usize) -> Option<Node<'_>> {
        let token = self.root.descendant_for_byte_range(at, at + 1)?;
        // In some grammars a comment has parts.
        let mut around = token.parent().into_iter().chain([token]);
        around.find(|it| is_comment(*it) && it.byte_range().contains(&at))
    }

    /// Whether `node`, with `bytes`, was essential: without it, its parent parses as another kind.
    fn alters_parent(&self, node: Node, bytes: &Range<usize>) -> Option<bool> {
        let (language, old_text) = (self.old.source.language, &*self.old.source.text);
        let (outer, parent) = outermost(node, bytes, (language, old_text))?;
        if parent.kind() == "assert_statement" {
            // The message would become the condition.
            return Some(parent.named_child(0) == Some(outer));
        } else if is_statement(language, outer, parent)
            || is_decoration(language, outer)
            || fills_lines(old_text, bytes)
        {
            return Some(false);
        }
        let place = |at| self.edits.place(at).min(self.text.len());
        let rest = trimmed(place(parent.start_byte())..place(parent.end_byte()), self.text);
        let is_rest = |it: &Node| {
            trimmed(it.start_byte()..it.end_byte().min(self.text.len()), self.text) == rest
        };
        let smallest = self.root.descendant_for_byte_range(rest.start, rest.end);
        let is_same = std::iter::successors(smallest, Node::parent)
            .take_while(|it| it.start_byte() <= rest.start && is_rest(it))
            .any(|it| it.kind() == parent.kind() && (parent.has_error() || !it.has_error()));
        Some(!rest.is_empty() && !is_same)
    }
}
