//! Matching a pattern token by token, where the grammar gives its text another tree.
//!
//! A pattern is parsed once, mostly as an expression, and a grammar gives the same text other nodes
//! in a type, an import or a `match` arm. There it is matched token by token.

use ast_grep_core::NodeMatch;
use ast_grep_core::matcher::PatternNode;
use ast_grep_core::meta_var::{MetaVarEnv, MetaVariable};
use ast_grep_core::tree_sitter::StrDoc;
use tree_sitter::Node;

use crate::lang::kinds::is_comment;
use crate::lang::language::Language;
use crate::rewrite::capture::Metavariable;
use crate::rewrite::matching::{Match, Miss};
use crate::rewrite::pattern::may_match;
use crate::rewrite::trees::Code;

/// A comparison opens at most this many nodes for one piece, so that a long chain costs no more.
const MAX_OPENED: usize = 16;

enum Piece {
    Token(String),
    Hole(Metavariable),
}

/// A pattern as a row of tokens and metavariables.
pub(crate) struct TokenPattern {
    pieces: Vec<Piece>,
    /// Whether the template can stand for a type. `$A | null` may mean only the operator.
    suits_types: bool,
    /// Whether the template changes only the path that the pattern starts with, which suits any place.
    changes_path: bool,
    /// Whether the template is one name, which in Python's `case` would take any value.
    is_name: bool,
}

impl TokenPattern {
    /// `None` for a pattern that is one token, or has no name or literal to know it by.
    pub(crate) fn new(pattern: &PatternNode, pat: &str, out: &str) -> Option<Self> {
        let mut pieces = Vec::new();
        flatten(pattern, &mut pieces);
        let is_path = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | ':');
        let (pat, out) = (pat.trim(), out.trim());
        let suits_types = starts_with_name(pattern) && !out.is_empty();
        let changes_path = suits_types
            && out.starts_with(is_path)
            && pat.trim_start_matches(is_path) == out.trim_start_matches(is_path);
        let is_known = pieces.len() > 1 && !may_match(pattern, "");
        is_known.then_some(Self { pieces, suits_types, changes_path, is_name: !out.contains('.') })
    }

    /// Whether `node` is of a kind that may have the text of an expression, and is none.
    pub(crate) fn is_other_reading(node: Node) -> bool {
        const WORDS: [&str; 6] =
            ["type", "pattern", "identifier", "_name", "template_function", "scoped_"];
        node.child_count() > 1 && WORDS.iter().any(|word| node.kind().contains(word))
    }

    /// The match at `node` of `text`. Code that nearly is one, or that the template may not suit,
    /// [goes on](Miss::GoesOn), so that it is pointed out.
    pub(crate) fn at<'t>(&self, node: Code<'t>, text: &str) -> Result<Match<'t>, Miss> {
        let (inner, bytes) = (node.get_inner_node(), node.range());
        let text = text.get(..bytes.end).ok_or(Miss::Differs)?;
        if matches!(&self.pieces[0], Piece::Token(first) if !text[bytes.start..].starts_with(first))
        {
            return Err(Miss::Differs);
        }
        let (pending, env) = (vec![node.clone()], MetaVarEnv::new());
        let mut scan = Scan { text, pending, env, stop: bytes.start, has_more: false };
        scan.take(&self.pieces).ok_or(Miss::Differs)?;
        let Scan { env, stop, has_more, .. } = scan;
        // A node inside this one has its own turn.
        if inner.descendant_for_byte_range(bytes.start, stop) != Some(inner) {
            return Err(Miss::Differs);
        }
        let (is_whole, is_other) = (stop == bytes.end, Self::is_other_reading(inner));
        let is_type = !inner.kind().contains("pattern") && inner.kind() != "dotted_name";
        let is_suited = self.changes_path || (self.suits_types && is_type && is_whole);
        let would_bind = || {
            let is_value = inner.kind() == "dotted_name" && is_whole;
            self.is_name
                && is_value
                && inner.parent().is_some_and(|it| {
                    it.kind().ends_with("_pattern") && it.kind() != "class_pattern"
                })
        };
        match (is_other, has_more) {
            (true, false) if is_suited && !would_bind() => {
                Ok(Match { found: NodeMatch::new(node, env), stop, dropped: Vec::new() })
            }
            (true, _) => Err(Miss::GoesOn),
            (false, true) if is_whole => Err(Miss::GoesOn),
            (false, _) => Err(Miss::Differs),
        }
    }
}

fn flatten(pattern: &PatternNode, pieces: &mut Vec<Piece>) {
    let hole = |name: &String, many| Piece::Hole(Metavariable { name: name.clone(), many });
    match pattern {
        PatternNode::Internal { children, .. } => {
            children.iter().for_each(|child| flatten(child, pieces));
        }
        PatternNode::Terminal { text, .. } if !text.trim().is_empty() => {
            pieces.push(Piece::Token(text.clone()));
        }
        PatternNode::MetaVar { meta_var: MetaVariable::Capture(name, _) } => {
            pieces.push(hole(name, false));
        }
        PatternNode::MetaVar { meta_var: MetaVariable::MultiCapture(name) } => {
            pieces.push(hole(name, true));
        }
        _ => {}
    }
}

fn starts_with_name(pattern: &PatternNode) -> bool {
    match pattern {
        PatternNode::Internal { children, .. } => children.first().is_some_and(starts_with_name),
        PatternNode::Terminal { text, is_named, .. } => {
            *is_named && text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        }
        PatternNode::MetaVar { .. } => false,
    }
}

/// A comparison of pieces with a node, from left to right.
struct Scan<'t, 's> {
    /// Up to the node's end.
    text: &'s str,
    /// What is left of the node, with the next part last.
    pending: Vec<Code<'t>>,
    env: MetaVarEnv<'t, StrDoc<Language>>,
    /// Where the last piece ended.
    stop: usize,
    /// Whether it passed over code that the pattern lacks, as in `f<T>(a)` or `a?.b`.
    has_more: bool,
}

impl<'t> Scan<'t, '_> {
    fn take(&mut self, pieces: &[Piece]) -> Option<()> {
        for (index, piece) in pieces.iter().enumerate() {
            match (piece, pieces.get(index + 1)) {
                // An empty list has no comma before it.
                (Piece::Token(token), Some(Piece::Hole(Metavariable { many: true, .. })))
                    if token == ","
                        && !self.text.get(self.stop..)?.trim_start().starts_with(',') => {}
                (Piece::Token(token), _) => self.token(token)?,
                (Piece::Hole(hole), Some(Piece::Token(next))) => {
                    let past_list = match &pieces[index + 2..] {
                        [Piece::Hole(list), Piece::Token(end), ..] if list.many && next == "," => {
                            end
                        }
                        _ => next,
                    };
                    self.hole(hole, [next, past_list])?;
                }
                (Piece::Hole(hole), None) => self.hole(hole, [""; 2])?,
                (Piece::Hole(_), Some(Piece::Hole(_))) => return None,
            }
        }
        Some(())
    }

    fn token(&mut self, token: &str) -> Option<()> {
        for _ in 0..MAX_OPENED {
            let node = self.pending.pop()?;
            let (bytes, inner) = (node.range(), node.get_inner_node());
            let (own, after) = (self.text.get(bytes.clone())?, &self.text[bytes.end..]);
            // The dots of a Kotlin import are in no node.
            if self.text.get(self.stop..bytes.start) == Some(token) {
                self.stop = bytes.start;
                self.pending.push(node);
                return Some(());
            }
            let is_optional = own.strip_prefix(['?', '&']) == Some(token);
            if own == token || (is_optional && matches!(token, "." | "->")) {
                (self.stop, self.has_more) = (bytes.end, self.has_more || is_optional);
                return Some(());
            }
            let is_generic = ["type_argument", "template_argument"]
                .iter()
                .any(|it| inner.kind().starts_with(it) && !own.starts_with(token));
            let is_mark = matches!(
                (own, after.chars().next()),
                ("?.", _) | ("?", Some('.' | '[')) | ("::", Some('<'))
            );
            if is_generic || is_mark || is_comment(inner) {
                self.has_more = true;
            } else if own != "," || !after.trim_start().starts_with([')', ']', '}', '>']) {
                self.open(&node)?;
            }
        }
        None
    }

    /// Gives `hole` the largest node that one of the tokens `next` follows, or all the nodes up to it.
    fn hole(&mut self, hole: &Metavariable, next: [&str; 2]) -> Option<()> {
        let text = self.text;
        if hole.many {
            let is_inside = |node: &mut Code| {
                next[0].is_empty() || text.get(node.range()).is_none_or(|own| !next.contains(&own))
            };
            let nodes: Vec<_> = std::iter::from_fn(|| self.pending.pop_if(is_inside)).collect();
            self.stop = nodes.last().map_or(self.stop, |last| last.range().end);
            return self.env.insert_multi(&hole.name, nodes).map(drop);
        }
        for _ in 0..MAX_OPENED {
            let node = self.pending.pop()?;
            let after = text.get(node.range().end..)?.trim_start();
            let past_mark = after.strip_prefix(['?', '&', ',']).unwrap_or(after).trim_start();
            if next.iter().any(|next| after.starts_with(next) || past_mark.starts_with(next)) {
                self.stop = node.range().end;
                return self.env.insert(&hole.name, node).map(drop);
            }
            self.open(&node)?;
        }
        None
    }

    /// Puts the children of `node` next, if it has any.
    fn open(&mut self, node: &Code<'t>) -> Option<()> {
        let first = self.pending.len();
        self.pending.extend(node.children());
        self.pending[first..].reverse();
        (self.pending.len() > first).then_some(())
    }
}
