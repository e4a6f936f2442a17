//! The block that starts on each line.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use ast_grep_language::SupportLang;
use hledit_core::{LineNumber, Text};
use tree_sitter::Node;

use crate::error::SyntaxError;
use crate::lang::kinds::{
    holds_decorations, is_bare_list, is_comment, is_decoration, is_delimiter, is_literal,
    is_stray_keyword, is_void_element, naming_part,
};
use crate::lang::language::Language;
use crate::lang::lines::indent_of;
use crate::lang::parse::Source;
use crate::lang::walk::{children, lines_of};
use crate::structure::layout;

/// What may stand on a block's first line before it, and on its last line after it.
const LIST_MARKERS: &[char] = &[',', '|', '\u{feff}'];
const SEPARATORS: &[char] = &[',', ';'];

/// How many lines may have their layout checked, so that many nested blocks cost no square.
const MAX_CHECKED_LINES: usize = 1 << 24;

/// Where each comment ends, by the byte at which it starts.
pub(crate) type CommentEnds = HashMap<usize, usize>;

/// Made in one walk, so that a look-up does not depend on the depth of the tree.
pub(crate) struct Blocks {
    language: Language,
    /// By line index, the first and outermost piece of code that starts there.
    code: HashMap<usize, Extent>,
    /// By line index, the first comment that starts there.
    comments: HashMap<usize, Extent>,
    comment_ends: CommentEnds,
    /// The lines that start inside a comment.
    in_comment: HashSet<usize>,
    /// The lines on which an error node starts.
    broken: HashSet<usize>,
    /// Where each here-document ends, by the line that it follows.
    heredocs: HashMap<usize, usize>,
    /// `None` if the file has no error; else how many more lines may have their layout checked.
    checks_left: Option<Cell<usize>>,
}

#[derive(Clone, Debug)]
struct Extent {
    bytes: Range<usize>,
    lines: Range<usize>,
    closed: bool,
    has_error: bool,
    /// Whether it is an item's name or a word before that, and so no block without the rest.
    is_in_header: bool,
}

impl Extent {
    fn new(first: Node, last: Node) -> Self {
        Self {
            bytes: first.start_byte()..last.end_byte(),
            lines: lines_of(first).start..lines_of(last).end,
            closed: !lacks_closer(last),
            has_error: last.has_error(),
            is_in_header: false,
        }
    }
}

/// Whether the parser made up the bracket that ends `node`, so that its end is a guess.
fn lacks_closer(node: Node) -> bool {
    let last_child = |node: &Node<'_>| node.child_count().checked_sub(1);
    std::iter::successors(Some(node), |node| node.child(last_child(node)?))
        .take_while(Node::has_error)
        .take(8)
        .any(|node| node.is_missing() && node.kind() != ";")
}

impl Blocks {
    pub(crate) fn new(source: &Source) -> Self {
        let mut blocks = Self {
            language: source.language,
            code: HashMap::new(),
            comments: HashMap::new(),
            comment_ends: HashMap::new(),
            in_comment: HashSet::new(),
            broken: HashSet::new(),
            heredocs: HashMap::new(),
            checks_left: source.tree.root_node().has_error().then(|| MAX_CHECKED_LINES.into()),
        };
        let mut pending = vec![source.tree.root_node()];
        while let Some(parent) = pending.pop() {
            blocks.broken.extend(parent.is_error().then(|| lines_of(parent).start));
            // The item that the decorations met next, going backwards, belong to.
            let mut item = None;
            // In Kotlin, a property's accessors stand after it.
            let mut last_accessor = None;
            let header_end = naming_part(parent).map_or(0, |name| name.end_byte());
            for node in children(parent).into_iter().rev().filter(Node::is_named) {
                let is_in_header = node.end_byte() <= header_end;
                if is_comment(node) {
                    blocks.comment_ends.insert(node.start_byte(), node.end_byte());
                    blocks.in_comment.extend(lines_of(node).skip(1));
                    offer(&mut blocks.comments, Extent::new(node, node));
                } else if is_decoration(source.language, node) {
                    let extent = Extent::new(node, item.unwrap_or(node));
                    offer(&mut blocks.code, Extent { is_in_header, ..extent });
                } else if node.kind() == "heredoc_body" {
                    blocks.heredocs.insert(lines_of(node).start, lines_of(node).end);
                } else if !is_delimiter(node) && !node.byte_range().is_empty() {
                    item = Some(node);
                    if is_stray_keyword(node, &source.text) {
                        blocks.checks_left = Some(MAX_CHECKED_LINES.into());
                    }
                    if matches!(node.kind(), "getter" | "setter") {
                        last_accessor.get_or_insert(node);
                    } else if let Some(last) =
                        last_accessor.take().filter(|_| node.kind() == "property_declaration")
                    {
                        offer(&mut blocks.code, Extent::new(node, last));
                    }
                    let transparent = node.is_error()
                        || is_bare_list(source.language, node)
                        || (source.language.is(SupportLang::Html)
                            && is_void_element(node, &source.text))
                        || source.text_of(node).starts_with(['\r', '\n']);
                    if !transparent {
                        blocks.offer_item(node, is_in_header);
                    }
                    if transparent || (lines_of(node).len() > 1 && !is_literal(node)) {
                        pending.push(node);
                    }
                }
            }
        }
        blocks
    }

    /// Offers `node`, and if it has decorations inside it, what is left of it after each.
    fn offer_item(&mut self, node: Node, is_in_header: bool) {
        offer(&mut self.code, Extent { is_in_header, ..Extent::new(node, node) });
        let language = self.language;
        let decorated = lines_of(node).len() > 1
            && node.child(0).is_some_and(|first| {
                is_decoration(language, first) || holds_decorations(language, first)
            });
        if !decorated {
            return;
        }
        let parts = children(node).into_iter().flat_map(|child| {
            if holds_decorations(language, child) { children(child) } else { vec![child] }
        });
        for part in parts.filter(|part| !is_comment(*part)) {
            offer(&mut self.code, Extent::new(part, node));
            if !is_decoration(language, part) {
                break;
            }
        }
    }

    /// The lines of the block that starts on `line`.
    pub(crate) fn at(&self, line: LineNumber, text: &Text) -> Result<Range<usize>, SyntaxError> {
        let index = line.index();
        let extent = self.code.get(&index).or_else(|| self.comments.get(&index));
        let extent = extent.filter(|it| !it.is_in_header).ok_or(SyntaxError::NoBlock(line))?;
        if !extent.closed || self.broken.contains(&index) {
            return Err(SyntaxError::Broken(line));
        }
        let mut lines = trimmed(
            extent.lines.clone(),
            extent.bytes.end,
            (self.language, text),
            &self.comment_ends,
        );
        let code_end = lines.end;
        while let Some(&end) = self.heredocs.get(&(lines.end - 1)).filter(|&&end| end > lines.end) {
            lines.end = end;
        }
        if !self.is_certain(&lines, extent.has_error, text) {
            return Err(SyntaxError::Broken(line));
        }
        let shared = |index| SyntaxError::SharedLine { start: line, shared: LineNumber::of(index) };
        let markers =
            if self.language.is(SupportLang::Markdown) { &['>', '\u{feff}'] } else { LIST_MARKERS };
        if !self.is_filler(text.start_of(index)..extent.bytes.start, markers, text) {
            return Err(shared(index));
        }
        if !self.is_filler(extent.bytes.end..text.start_of(code_end), SEPARATORS, text) {
            return Err(shared(code_end - 1));
        }
        Ok(lines)
    }

    fn is_certain(&self, lines: &Range<usize>, has_error: bool, text: &Text) -> bool {
        self.checks_left.as_ref().is_none_or(|left| {
            left.set(left.get().saturating_sub(lines.len()));
            left.get() > 0 && layout::confirms(lines, has_error, text, &self.in_comment)
        })
    }

    /// Whether `bytes` hold only white space, `marks` and whole comments.
    fn is_filler(&self, bytes: Range<usize>, marks: &[char], text: &Text) -> bool {
        let mut at = bytes.start;
        while let Some(rest) = text.as_str().get(at..bytes.end) {
            let rest = rest.trim_start_matches(|c: char| c.is_whitespace() || marks.contains(&c));
            match self.comment_ends.get(&(bytes.end - rest.len())) {
                _ if rest.is_empty() => break,
                Some(&end) if end.min(text.as_str().len()) <= bytes.end => {
                    at = end.max(bytes.end - rest.len() + 1);
                }
                _ => return false,
            }
        }
        true
    }
}

/// A node that no token closes takes in the blank lines and comments after it, and perhaps the
/// next line's margin. This gives those back, but for comments indented under its first line.
pub(crate) fn trimmed(
    lines: Range<usize>,
    end: usize,
    (language, text): (Language, &Text),
    comment_ends: &CommentEnds,
) -> Range<usize> {
    let depth = |index| indent_of(text.line(index).unwrap_or_default()).len();
    let is_spare = |index: usize| {
        let start = text.start_of(index);
        let own = text.as_str().get(start..end.min(text.start_of(index + 1))).unwrap_or("");
        let is_margin =
            |c: char| c.is_whitespace() || (c == '>' && language.is(SupportLang::Markdown));
        let comment_end = comment_ends.get(&(start + indent_of(own).len()));
        own.chars().all(is_margin)
            || (comment_end.is_some_and(|&end| end >= start + own.trim_end().len())
                && depth(index) <= depth(lines.start))
    };
    let last = (lines.start + 1..lines.end).rfind(|&index| !is_spare(index));
    lines.start..last.unwrap_or(lines.start) + 1
}

/// Keeps, for each line, the extent that starts first; of equals, the outer, which is offered first.
fn offer(by_line: &mut HashMap<usize, Extent>, extent: Extent) {
    let held = by_line.entry(extent.lines.start).or_insert_with(|| extent.clone());
    if extent.bytes.start < held.bytes.start {
        *held = extent;
    }
}
