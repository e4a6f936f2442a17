//! Nodes whose end is only the parser's guess, because it had to recover from an error.

use std::collections::HashMap;
use std::ops::Range;

use tree_sitter::Node;

use super::parse::{Source, children, indent_of, lines_of, walk};

/// What error recovery did to one tree.
#[derive(Default)]
pub(super) struct Misparse {
    /// The lines of each error node.
    errors: Vec<Range<usize>>,
    /// By node id, the first line on which it has a `;` or `}` that the parser skipped, outside its
    /// own braces. A C prototype with macros can swallow the items after it in this way.
    skipped_ends: HashMap<usize, usize>,
}

impl Misparse {
    pub(super) fn of(source: &Source) -> Self {
        let mut found = Self::default();
        // From the root down: each node, and whether braces keep its errors from moving its end.
        let mut path: Vec<(Node, bool)> = Vec::new();
        walk(source.tree.root_node(), |node, depth| {
            path.truncate(depth);
            let is_skipped = path.last().is_some_and(|(parent, _)| parent.is_error());
            if is_skipped && source.text_of(node).ends_with([';', '}']) {
                for (outer, _) in path.iter().rev().take_while(|(_, is_braced)| !is_braced) {
                    if found.skipped_ends.contains_key(&outer.id()) {
                        break;
                    }
                    found.skipped_ends.insert(outer.id(), lines_of(node).end - 1);
                }
            }
            found.errors.extend(node.is_error().then(|| lines_of(node)));
            if node.has_error() {
                let has_brace = || children(node).iter().any(|child| child.kind() == "{");
                path.push((node, !node.is_error() && has_brace()));
            }
            node.has_error()
        });
        found
    }

    /// Whether the line at `index` is in an error node.
    pub(super) fn covers(&self, index: usize) -> bool {
        self.errors.iter().any(|lines| lines.contains(&index))
    }

    /// Whether `node` may end elsewhere than the tree says.
    pub(super) fn doubts_end(&self, node: Node, source: &Source) -> bool {
        let overruns =
            self.skipped_ends.get(&node.id()).is_some_and(|&line| line + 1 < lines_of(node).end);
        let last_child = |node: &Node<'_>| node.child_count().checked_sub(1);
        let made_up = std::iter::successors(Some(node), |node| node.child(last_child(node)?))
            .take_while(Node::has_error)
            .take(8)
            .find(Node::is_missing);
        // A macro may stand for a statement with its semicolon, so a missing one alone is no doubt.
        overruns || made_up.is_some_and(|end| end.kind() != ";" || is_continued(node, source))
    }
}

/// Whether the line after `node` is indented under its first.
fn is_continued(node: Node, source: &Source) -> bool {
    let rest = source.text.get(node.end_byte()..).unwrap_or_default();
    let next_line = rest.trim_start_matches([' ', '\t', '\r']).strip_prefix('\n');
    next_line.is_some_and(|line| indent_of(line).len() > node.start_position().column)
}
