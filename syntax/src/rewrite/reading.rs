//! Whether some bytes of a rewritten text are read as one node.

use std::cell::OnceCell;
use std::ops::Range;

use ast_grep_language::SupportLang::*;
use tree_sitter::Node;

use crate::lang::kinds::{is_comment, is_literal};
use crate::lang::language::Language;
use crate::lang::limits::Budget;
use crate::lang::walk::{children, walk};
use crate::rewrite::nodes::{Found, Nodes};
use crate::rewrite::trees::Trees;

/// Bytes of a new text that should be one node.
#[derive(Clone, Debug)]
pub(crate) struct Span {
    pub(crate) bytes: Range<usize>,
    pub(crate) role: Role,
    /// Where its match starts in the old text.
    pub(crate) origin: usize,
    /// Whether it was a value, so that it must not be read as a block, as in `() => {a: 1}`.
    pub(crate) is_value: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// All that a match became.
    Result,
    Capture,
}

/// How a span was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reading {
    /// As it was meant.
    Right,
    /// Otherwise, which may be what the template's author wants: `mut x` for `x`.
    Loose,
    /// Part of it binds to something outside it.
    Wrong,
}

/// `bytes` without the white space at either end.
pub(crate) fn trimmed(bytes: Range<usize>, text: &str) -> Range<usize> {
    let rest = text[bytes.clone()].trim_start();
    let start = bytes.end - rest.len();
    start..start + rest.trim_end().len()
}

/// One parse of a rewritten text.
pub(crate) struct Reader<'a> {
    trees: &'a Trees<'a>,
    text: &'a str,
    language: Language,
    /// The bytes that it will be asked about.
    places: &'a [Range<usize>],
    budget: Budget,
    nodes: OnceCell<Nodes>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(trees: &'a Trees<'a>, places: &'a [Range<usize>], budget: Budget) -> Self {
        let (text, language) = (&trees.source.text, trees.source.language);
        Self { trees, text, language, places, budget, nodes: OnceCell::new() }
    }

    /// Whether `bytes`, which are in parentheses, are read as a group and not as a call's arguments.
    pub(crate) fn is_group(&self, bytes: &Range<usize>) -> bool {
        if self.found(bytes, bytes) == Some(Found::Node) {
            return true;
        } else if self.found(&(bytes.start + 1..bytes.end - 1), bytes) == Some(Found::Nothing) {
            return false;
        }
        let node = self.node_around(bytes);
        let is_list = ["argument", "parameter", "token"].iter().any(|it| node.kind().contains(it));
        let is_node = node.byte_range() == *bytes && !is_list;
        let is_operand = self.lacks_precedence() && self.is_beside_operator(bytes);
        (is_node || is_operand) && !self.touches_error(bytes)
    }

    /// How `bytes`, where `span` now is, are read.
    pub(crate) fn read(&self, mut bytes: Range<usize>, span: &Span) -> Reading {
        let around = self.node_around(&bytes);
        let is_text = is_comment(around)
            || is_literal(around)
            || matches!(around.kind(), "jsx_text" | "preproc_arg" | "regex_pattern" | "token_tree");
        if is_text && (around.byte_range() != bytes || around.parent().is_some_and(is_literal)) {
            // In a format string, `{{` is a brace and no longer opens a placeholder.
            let is_escaped = self.text[..bytes.start].ends_with('{')
                && self.text[bytes.start..].starts_with('{');
            return if is_escaped { Reading::Loose } else { Reading::Right };
        }
        let last = self.node_around(&(bytes.end - 1..bytes.end));
        if is_comment(last) && last.start_byte() > bytes.start {
            // A comment that ends the template takes in the rest of the line.
            let taken = self.text.get(bytes.end..last.end_byte()).unwrap_or_default();
            if !taken.trim().is_empty() {
                return Reading::Wrong;
            }
            bytes = trimmed(bytes.start..last.start_byte(), self.text);
        }
        let first = self.node_around(&(bytes.start..bytes.start + 1));
        if is_comment(first) && first.end_byte() < bytes.end {
            bytes = trimmed(first.end_byte()..bytes.end, self.text);
        }
        let node = self.node_around(&bytes);
        let is_constructed = self.text[..bytes.start].trim_end().ends_with("new");
        // Outside brackets, a line break ends a Python statement.
        let is_cut = || {
            self.language.is(Python)
                && self.text[bytes.clone()].contains('\n')
                && self.found(&bytes, &bytes) == Some(Found::Nothing)
        };
        if is_primary(node, &bytes, self.text) && !is_constructed && !is_cut() {
            return Reading::Right;
        }
        let found = self.found(&bytes, &bytes);
        let is_statement = ["statement", "declaration", "definition", "item"]
            .iter()
            .any(|it| node.kind().ends_with(it));
        if found == Some(Found::Node) || (found == Some(Found::Statement) && !span.is_value) {
            Reading::Right
        } else if self.touches_error(&bytes) {
            Reading::Loose
        } else if node.start_byte() != bytes.start || !self.ends_with(node, &bytes) {
            self.read_parts(node, &bytes, span.role)
        } else if (found.is_some() && (span.is_value || !is_statement))
            || self.may_be_misread(node, &bytes)
        {
            Reading::Loose
        } else {
            Reading::Right
        }
    }

    /// How `bytes` are read, which are less than all of `node`.
    fn read_parts(&self, node: Node, bytes: &Range<usize>, role: Role) -> Reading {
        let mut cursor = node.walk();
        cursor.goto_first_child_for_byte(bytes.start);
        let first = Some(cursor.node());
        let mut rest =
            std::iter::successors(first, |_| cursor.goto_next_sibling().then(|| cursor.node()))
                .peekable();
        let parts: Vec<_> =
            std::iter::from_fn(|| rest.next_if(|it| it.start_byte() < bytes.end)).collect();
        let is_run = parts.first().is_some_and(|first| first.start_byte() == bytes.start)
            && parts.last().is_some_and(|&last| self.ends_with(last, bytes));
        let is_list = parts.iter().any(|part| matches!(part.kind(), "," | ";"));
        let (before, after) = self.sides(bytes);
        let is_qualified =
            before.ends_with('.') || before.ends_with("::") || after.starts_with("::");
        match rest.next() {
            // `$A, 0` in place of an argument is two arguments.
            _ if is_run && is_list && role == Role::Result => Reading::Right,
            Some(next) if is_run && next.kind().starts_with("else") => Reading::Wrong,
            _ if is_run || is_qualified => Reading::Loose,
            _ => Reading::Wrong,
        }
    }

    /// What a real parser finds at `bytes`, unless it finds an error at or beside `whole`.
    fn found(&self, bytes: &Range<usize>, whole: &Range<usize>) -> Option<Found> {
        let nodes = self.nodes.get_or_init(|| Nodes::of(self.trees, self.places, self.budget));
        nodes.at(bytes, &self.with_neighbours(whole))
    }

    /// Whether a real parser was asked, and found an error.
    pub(crate) fn met_error(&self) -> bool {
        self.nodes.get().is_some_and(Nodes::has_error)
    }

    fn node_around(&self, bytes: &Range<usize>) -> Node<'a> {
        let root = self.trees.root_at(bytes);
        root.descendant_for_byte_range(bytes.start, bytes.end).unwrap_or(root)
    }

    /// Whether `node` ends where `bytes` do, but for a `;`.
    fn ends_with(&self, node: Node, bytes: &Range<usize>) -> bool {
        let rest = self.text.get(bytes.end..node.end_byte().min(self.text.len()));
        rest.is_some_and(|rest| rest.trim_start().trim_start_matches(';').trim_start().is_empty())
    }

    /// The code before and after `bytes`.
    fn sides(&self, bytes: &Range<usize>) -> (&'a str, &'a str) {
        (self.text[..bytes.start].trim_end(), self.text[bytes.end..].trim_start())
    }

    /// `bytes` and one byte of the token on either side.
    fn with_neighbours(&self, bytes: &Range<usize>) -> Range<usize> {
        let (before, after) = self.sides(bytes);
        before.len().saturating_sub(1)..self.text.len() - after.len() + 1
    }

    fn touches_error(&self, bytes: &Range<usize>) -> bool {
        let (near, mut touches) = (self.with_neighbours(bytes), false);
        let smallest = self.node_around(&near);
        walk(smallest, |node, _| {
            let is_near =
                node.has_error() && node.start_byte() < near.end && node.end_byte() > near.start;
            touches |= is_near && (node.is_error() || node.is_missing());
            is_near && !touches
        });
        touches
    }

    /// These grammars bind operators otherwise than their languages do, so that a tree cannot show
    /// that an operation beside another is safe.
    fn lacks_precedence(&self) -> bool {
        matches!(self.language.bundled(), Some(Haskell | Hcl | Solidity | Swift))
    }

    fn is_beside_operator(&self, bytes: &Range<usize>) -> bool {
        let is_mark = |c: char| "!$%&*+-./<=>?^`|~".contains(c);
        let (before, after) = self.sides(bytes);
        let left = &before[before.trim_end_matches(is_mark).len()..];
        let right = &after[..after.len() - after.trim_start_matches(is_mark).len()];
        let is_operator = |marks: &str| {
            let assigns = marks.ends_with('=') && !["==", "!=", "/=", "<=", ">="].contains(&marks);
            !assigns && !["", ".", "->", "<-", "=>"].contains(&marks)
        };
        let is_comment = ["//", "/*", "--"].iter().any(|it| right.starts_with(it));
        let is_postfix = self.text[bytes.end..].starts_with(['.', '(', '[']);
        is_operator(left) || (is_operator(right) && !is_comment) || is_postfix
    }

    /// These grammars read `2 * b = 1` as `2 * (b = 1)`, which their languages do not.
    fn is_assigning_operand(&self, node: Node) -> bool {
        const OPERATIONS: [&str; 8] =
            ["await", "binary", "cast", "conditional", "pointer", "sizeof", "ternary", "unary"];
        let is_operation = |parent: Node| OPERATIONS.iter().any(|it| parent.kind().contains(it));
        matches!(self.language.bundled(), Some(C | Cpp | CSharp | Java))
            && node.kind() == "assignment_expression"
            && node.parent().is_some_and(is_operation)
    }

    /// Whether the language may not read `node`, which has just `bytes`, as the grammar does.
    fn may_be_misread(&self, node: Node, bytes: &Range<usize>) -> bool {
        let own = &self.text[bytes.clone()];
        let is_literal = is_literal(node) || own.parse::<f64>().is_ok_and(f64::is_sign_positive);
        let after = self.sides(bytes).1;
        // Zig's grammar reads `!a.b` as a member of the type `!a`.
        (own.starts_with('!') && self.text[bytes.end..].starts_with('.'))
            // PHP's reads `new A->b()` as a call on the new object.
            || (own.starts_with("new ") && ["->", "?->", "::"].iter().any(|it| after.starts_with(it)))
            || self.is_assigning_operand(node)
            || (self.lacks_precedence()
                && !is_literal
                && node.kind() != "apply"
                && self.is_beside_operator(bytes))
    }
}

/// Whether `bytes`, inside `node`, are one pair of brackets, or a name and then only members, calls
/// and indexes, as in `a.b(c + 1)[d]`. Nothing binds more tightly, whatever a grammar makes of it.
fn is_primary(node: Node, bytes: &Range<usize>, text: &str) -> bool {
    let is_bracketed = text[bytes.start..].starts_with(['(', '[']);
    let (mut depth, mut wants_name) = (0_usize, !is_bracketed);
    let mut pending = vec![(node, "")];
    while let Some((node, parent)) = pending.pop() {
        if node.end_byte() <= bytes.start || node.start_byte() >= bytes.end || is_comment(node) {
            continue;
        } else if node.child_count() > 0 && !is_literal(node) {
            pending.extend(children(node).into_iter().rev().map(|child| (child, node.kind())));
            continue;
        }
        let token = text.get(node.byte_range()).unwrap_or_default();
        let is_name = node.is_named() && token.starts_with(|c: char| c.is_alphabetic() || c == '_');
        // JavaScript's grammar reads `await (a)` as a call.
        let is_name = (is_name && token != "await") || matches!(token, "self" | "this");
        // PHP joins strings with `.`, and Scala makes lists with `::`.
        let is_operator = ["binary", "infix", "operator"].iter().any(|it| parent.contains(it));
        match token {
            _ if depth == 0 && is_bracketed && node.start_byte() > bytes.start => return false,
            "(" | "[" if depth > 0 || !wants_name => depth += 1,
            ")" | "]" if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            "." | "::" if !wants_name && !is_operator => wants_name = true,
            _ if wants_name && is_name && !is_literal(node) => wants_name = false,
            _ => return false,
        }
    }
    depth == 0 && !wants_name
}
