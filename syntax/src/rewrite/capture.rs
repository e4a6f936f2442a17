//! What a metavariable holds in a match.

use std::fmt;
use std::ops::Range;

use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_core::{Node, NodeMatch};

use crate::lang::kinds::{is_bare_list, is_comment};
use crate::lang::language::Language;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Metavariable {
    pub(crate) name: String,
    /// Whether it is written `$$$NAME`.
    pub(crate) many: bool,
}

impl Metavariable {
    /// What it captured.
    pub(crate) fn nodes<'t>(
        &self,
        found: &NodeMatch<'t, StrDoc<Language>>,
    ) -> Vec<Node<'t, StrDoc<Language>>> {
        if !self.many {
            return found.get_env().get_match(&self.name).cloned().into_iter().collect();
        }
        // Where it stands for a body with no brackets, ast-grep gives it the `else` after that too.
        let mut nodes = found.get_env().get_multiple_matches(&self.name);
        let mut code = nodes
            .iter()
            .map(Node::get_inner_node)
            .enumerate()
            .filter(|(_, node)| !is_comment(*node));
        if let Some((index, _)) = code.next().filter(|(_, node)| is_bare_list(*found.lang(), *node))
            && code.next().is_some()
        {
            nodes.truncate(index + 1);
        }
        nodes
    }

    /// The bytes of what it captured, unless that is nothing.
    pub(crate) fn span(&self, found: &NodeMatch<StrDoc<Language>>) -> Option<Range<usize>> {
        let nodes = self.nodes(found);
        Some(nodes.first()?.range().start..nodes.last()?.range().end)
    }
}

impl fmt::Display for Metavariable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.many { "$$$" } else { "$" }, hledit_core::excerpt(&self.name))
    }
}
