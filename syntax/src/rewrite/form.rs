//! Matching a list that other items follow, as in `f($$$A, $B)`.
//!
//! ast-grep ends a list at the first item that the next part of the pattern fits, and never goes back.
//! So the list is made to take the items after it too, and gives them back from its end.

use std::borrow::Cow;
use std::mem;

use ast_grep_core::matcher::PatternNode;
use ast_grep_core::meta_var::{MetaVarEnv, MetaVariable};
use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_core::{Matcher, Node, Pattern};

use crate::lang::kinds::is_comment;
use crate::lang::language::Language;
use crate::rewrite::capture::Metavariable;

type Env<'t> = MetaVarEnv<'t, StrDoc<Language>>;

/// A pattern, ready to be matched.
pub(crate) struct Form {
    pub(crate) whole: Pattern,
    /// `whole` without the items that follow its lists.
    pub(crate) head: Pattern,
    tails: Vec<Tail>,
}

/// The items that follow a list.
struct Tail {
    list: String,
    /// The name under which the head captures the list with these items.
    joined: String,
    items: Vec<Form>,
}

impl Form {
    pub(crate) fn new(whole: Pattern) -> Self {
        Self::numbered(whole, &mut 0)
    }

    fn numbered(whole: Pattern, count: &mut usize) -> Self {
        let (mut head, mut tails) = (whole.clone(), Vec::new());
        cut_tails(&mut head.node, &whole, &mut tails, count);
        Self { whole, head, tails }
    }

    /// `env` with what the metavariables capture at `node`.
    pub(crate) fn capture<'t>(
        &self,
        node: Node<'t, StrDoc<Language>>,
        env: Env<'t>,
    ) -> Option<Env<'t>> {
        let mut env = Cow::Owned(env);
        self.head.match_node_with_env(node, &mut env)?;
        let mut env = env.into_owned();
        for Tail { list, joined, items } in &self.tails {
            let mut nodes = env.get_multiple_matches(joined);
            let is_item = |node: &Node<_>| node.is_named() && !is_comment(node.get_inner_node());
            for item in items.iter().rev() {
                nodes.truncate(nodes.iter().rposition(is_item)? + 1);
                env = item.capture(nodes.pop()?, env)?;
            }
            nodes.truncate(nodes.iter().rposition(is_item).map_or(0, |last| last + 1));
            env.insert_multi(list, nodes)?;
        }
        Some(env)
    }

    /// The `$$$` that the head ends in.
    pub(crate) fn last_list(&self) -> Option<Metavariable> {
        let last = std::iter::successors(Some(&self.head.node), |pattern| match pattern {
            PatternNode::Internal { children, .. } => children.last(),
            _ => None,
        });
        Some(Metavariable { name: list_name(last.last()?)?.to_owned(), many: true })
    }
}

pub(crate) fn list_name(pattern: &PatternNode) -> Option<&str> {
    let PatternNode::MetaVar { meta_var: MetaVariable::MultiCapture(name) } = pattern else {
        return None;
    };
    Some(name)
}

pub(crate) fn is_comma(pattern: &PatternNode) -> bool {
    matches!(pattern, PatternNode::Terminal { text, .. } if text == ",")
}

/// Moves to `tails` the items that follow the last list among any siblings in `pattern`.
fn cut_tails(pattern: &mut PatternNode, whole: &Pattern, tails: &mut Vec<Tail>, count: &mut usize) {
    let PatternNode::Internal { children, .. } = pattern else { return };
    let list = children.iter().rposition(|child| list_name(child).is_some());
    let last_item = children.iter().rposition(|child| !child.is_trivial());
    if let Some((at, last)) = list.zip(last_item).filter(|(at, last)| at < last)
        && is_comma(&children[at + 1])
        && children[at..last].iter().all(|child| !child.is_trivial() || is_comma(child))
    {
        let items = children.drain(at + 1..=last).filter(|child| !child.is_trivial()).map(|node| {
            let mut item = whole.clone();
            item.node = node;
            Form::numbered(item, count)
        });
        let items = items.collect();
        *count += 1;
        // No template can spell this name.
        let joined = format!("+{count}");
        let stand_in = MetaVariable::MultiCapture(joined.clone());
        let list = mem::replace(&mut children[at], PatternNode::MetaVar { meta_var: stand_in });
        tails.extend(list_name(&list).map(|list| Tail { list: list.to_owned(), joined, items }));
    }
    children.iter_mut().for_each(|child| cut_tails(child, whole, tails, count));
}
