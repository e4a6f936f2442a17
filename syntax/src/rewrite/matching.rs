//! Whether a match is all that its pattern says. ast-grep passes over tokens that a pattern leaves
//! out, and over all that follows a node's last child in it, so that `$S[:]` matches `s[:3]`. That
//! suits a search, but a rewrite would drop the code.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use ast_grep_core::matcher::PatternNode;
use ast_grep_core::meta_var::{MetaVarEnv, MetaVariable};
use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_core::{Matcher, NodeMatch, Pattern};
use tree_sitter::Node;

use crate::lang::kinds::{is_comment, is_string};
use crate::lang::language::Language;
use crate::lang::walk::{children, walk};
use crate::rewrite::capture::Metavariable;
use crate::rewrite::form::{Form, is_comma, list_name};

/// A match whose pattern accounts for all of its code.
pub(crate) struct Match<'t> {
    pub(crate) found: NodeMatch<'t, StrDoc<Language>>,
    /// The byte at which it ends; its node may go on with a separator or a further clause.
    pub(crate) stop: usize,
    /// The comments and keywords in it that the pattern leaves out.
    pub(crate) dropped: Vec<Node<'t>>,
}

/// Why a node is no match.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Miss {
    Differs,
    /// It starts as the pattern does, and then has more, such as a block after a call.
    GoesOn,
}

/// Of a pattern's `$$$` lists, this many may each be empty. The forms double with every one.
const MAX_OPTIONAL_LISTS: usize = 6;

/// A pattern, and what is left of it where lists are empty.
///
/// ast-grep wants every comma of a pattern, so `f($A, $$$R)` also has the form `f($A)`.
pub(crate) struct Forms {
    /// The whole pattern first.
    forms: Vec<Form>,
    written: String,
}

impl Forms {
    /// `written` is the source of `pattern`.
    pub(crate) fn new(pattern: Pattern, written: &str) -> Self {
        let mut names = Vec::new();
        separated_lists(&pattern.node, &mut names);
        let mut patterns = vec![pattern];
        for name in names.iter().take(MAX_OPTIONAL_LISTS) {
            let mut shorter = patterns.clone();
            shorter.iter_mut().for_each(|pattern| remove_list(&mut pattern.node, name));
            patterns.extend(shorter);
        }
        Self { forms: patterns.into_iter().map(Form::new).collect(), written: written.to_owned() }
    }

    pub(crate) fn whole(&self) -> &Pattern {
        &self.forms[0].whole
    }

    /// The match at `node` of `text`.
    pub(crate) fn at<'t>(
        &self,
        node: &ast_grep_core::Node<'t, StrDoc<Language>>,
        text: &str,
    ) -> Result<Match<'t>, Miss> {
        let at = |form| Match::at(node.clone(), (form, &self.written), text);
        self.forms[1..].iter().fold(at(&self.forms[0]), |found, shorter| {
            found.or_else(|miss| at(shorter).map_err(|other| miss.max(other)))
        })
    }
}

/// Adds to `names` those of the lists in `pattern` that stand among commas.
fn separated_lists(pattern: &PatternNode, names: &mut Vec<String>) {
    let PatternNode::Internal { children, .. } = pattern else { return };
    let has_comma = children.iter().any(is_comma);
    for child in children {
        let name = list_name(child).filter(|name| has_comma && !names.iter().any(|it| it == name));
        names.extend(name.map(str::to_owned));
        separated_lists(child, names);
    }
}

/// Takes the list `name` out of `pattern`, with the comma before it, or else the one after.
fn remove_list(pattern: &mut PatternNode, name: &str) {
    let PatternNode::Internal { children, .. } = pattern else { return };
    while let Some(at) = children.iter().position(|child| list_name(child) == Some(name)) {
        children.remove(at);
        let mut beside = at.checked_sub(1).into_iter().chain([at]);
        if let Some(comma) = beside.find(|&at| children.get(at).is_some_and(is_comma)) {
            children.remove(comma);
        }
    }
    children.iter_mut().for_each(|child| remove_list(child, name));
}

/// A node's kind, and its text unless the kind says it all.
type Token<'a> = (u16, &'a str);

/// What a pattern is made of.
#[derive(Default)]
struct Parts<'a> {
    tokens: HashMap<Token<'a>, usize>,
    longest_token: usize,
    /// The ids of the nodes that metavariables hold.
    captured: HashSet<usize>,
    seen: HashSet<Metavariable>,
}

impl<'a> Parts<'a> {
    fn add(
        &mut self,
        pattern: &'a PatternNode,
        found: &NodeMatch<StrDoc<Language>>,
        text: &'a str,
    ) {
        let metavariable = match pattern {
            PatternNode::Internal { children, .. } => {
                return children.iter().for_each(|child| self.add(child, found, text));
            }
            PatternNode::Terminal { text, is_named, kind_id } => {
                return self.expect((*kind_id, if *is_named { text } else { "" }));
            }
            PatternNode::MetaVar { meta_var: MetaVariable::Capture(name, _) } => {
                Metavariable { name: name.clone(), many: false }
            }
            PatternNode::MetaVar { meta_var: MetaVariable::MultiCapture(name) } => {
                Metavariable { name: name.clone(), many: true }
            }
            // `compile` has given these names.
            PatternNode::MetaVar { .. } => return,
        };
        let nodes = metavariable.nodes(found);
        if self.seen.insert(metavariable) {
            return self.captured.extend(nodes.iter().map(|node| node.node_id()));
        }
        // Of a repeated metavariable, a match holds one place; the others have the same tokens.
        for node in nodes {
            walk(node.get_inner_node(), |node, _| {
                let is_token = node.child_count() == 0 || is_string(node);
                if is_token {
                    self.expect(token(node, text));
                }
                !is_token
            });
        }
    }

    fn expect(&mut self, token: Token<'a>) {
        *self.tokens.entry(token).or_default() += 1;
        self.longest_token = self.longest_token.max(token.1.len());
    }

    fn accounts_for(&mut self, node: Node, text: &'a str) -> bool {
        let token = token(node, text);
        let left = (token.1.len() <= self.longest_token).then(|| self.tokens.get_mut(&token));
        self.captured.contains(&node.id())
            || left.flatten().filter(|left| **left > 0).map(|left| *left -= 1).is_some()
    }
}

fn token<'a>(node: Node, text: &'a str) -> Token<'a> {
    (node.kind_id(), if node.is_named() { text_of(node, text) } else { "" })
}

fn text_of<'a>(node: Node, text: &'a str) -> &'a str {
    text.get(node.byte_range()).unwrap_or_default()
}

impl<'t> Match<'t> {
    /// The match at `node` of `text`. `written` is the source of `form`.
    fn at(
        node: ast_grep_core::Node<'t, StrDoc<Language>>,
        (form, written): (&Form, &str),
        text: &str,
    ) -> Result<Self, Miss> {
        let env = form.capture(node.clone(), MetaVarEnv::new()).ok_or(Miss::Differs)?;
        let (Range { start, end }, found) = (node.range(), NodeMatch::new(node.clone(), env));
        let stop = form.last_list().and_then(|list| list.span(&found)).map(|list| list.end);
        let stop = stop
            .or_else(|| Some(start + form.head.get_match_len(node)?))
            .unwrap_or(end)
            .min(text.len());
        text.get(start..stop).filter(|replaced| !replaced.is_empty()).ok_or(Miss::Differs)?;
        let Some(dropped) = left_out((&form.whole.node, written), &found, text, stop) else {
            let rest = text.get(stop..end.min(text.len())).unwrap_or_default();
            return Err(if is_separator(rest) { Miss::Differs } else { Miss::GoesOn });
        };
        Ok(Self { found, stop, dropped })
    }

    /// The bytes of `text` that it replaces, which never include its last line break.
    pub(crate) fn bytes(&self, text: &str) -> Range<usize> {
        let start = self.found.range().start;
        start..start + text[start..self.stop].trim_end_matches('\n').len()
    }
}

/// Whether `node` is a clause that goes on from a statement, as `else` does from `if`.
fn is_further_clause(node: Node) -> bool {
    let first = std::iter::successors(Some(node), |node| node.child(0)).last().unwrap_or(node);
    ["catch", "elif", "else", "elseif", "elsif", "except", "finally", "from"]
        .contains(&first.kind())
}

/// Whether `node` has text that is in none of its children, and is not in the pattern `written`.
fn hides_text(node: Node, text: &str, written: &str) -> bool {
    let children = children(node);
    let starts = std::iter::once(node.start_byte()).chain(children.iter().map(Node::end_byte));
    let ends = children.iter().map(Node::start_byte).chain([node.end_byte()]);
    let gaps = starts.zip(ends).filter_map(|(start, end)| text.get(start..end));
    gaps.flat_map(str::split_whitespace).any(|word| !is_separator(word) && !written.contains(word))
}

fn is_separator(token: &str) -> bool {
    matches!(token.trim(), "" | "," | ";" | "\\")
}

/// In Python's `d[1,]`, the comma makes the key a tuple.
fn only_separates(token: Node, text: &str) -> bool {
    let has_one_key = |parent: Node| parent.kind() == "subscript" && parent.child_count() == 5;
    is_separator(text_of(token, text))
        && !(token.kind() == "," && token.parent().is_some_and(has_one_key))
}

/// The comments and keywords of `found` that the pattern leaves out; `None` if it leaves out code.
fn left_out<'t>(
    (pattern, written): (&PatternNode, &str),
    found: &NodeMatch<'t, StrDoc<Language>>,
    text: &str,
    stop: usize,
) -> Option<Vec<Node<'t>>> {
    let (root, mut parts) = (found.get_inner_node(), Parts::default());
    parts.add(pattern, found, text);
    let is_keyword =
        |node: Node| !node.is_named() && text_of(node, text).starts_with(char::is_alphabetic);

    let next_clause = children(root)
        .into_iter()
        .find(|child| child.start_byte() >= stop && !is_comment(*child))
        .filter(|&child| is_further_clause(child))
        .map_or(usize::MAX, |child| child.start_byte());
    let (mut dropped, mut is_partial) = (Vec::new(), false);
    walk(root, |node, _| {
        let is_settled = is_partial || node.start_byte() >= next_clause;
        if is_settled || parts.accounts_for(node, text) {
            return false;
        } else if node.child_count() > 0 && !is_comment(node) {
            is_partial = hides_text(node, text, written);
            return true;
        }
        let is_replaced = node.start_byte() < stop;
        // A keyword that stands alone, such as `pass`, is a statement.
        let is_modifier =
            || is_keyword(node) && node.parent().is_some_and(|parent| parent.child_count() > 1);
        if is_replaced && (is_comment(node) || is_modifier()) {
            dropped.push(node);
        } else if !is_comment(node) && !node.is_extra() && !only_separates(node, text) {
            is_partial = true;
        }
        false
    });
    (!is_partial).then_some(dropped)
}
