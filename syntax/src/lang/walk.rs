//! Walking a syntax tree without recursion.

use std::ops::Range;

use tree_sitter::Node;

/// Visits `root` and, wherever `enter` says so, the nodes below, in file order and with their depth.
pub(crate) fn walk<'n>(root: Node<'n>, mut enter: impl FnMut(Node<'n>, usize) -> bool) {
    let (mut cursor, mut depth) = (root.walk(), 0);
    loop {
        if enter(cursor.node(), depth) && cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            depth -= 1;
        }
    }
}

pub(crate) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

/// The indexes of the lines that `node` has a byte on; one line for an empty node.
pub(crate) fn lines_of(node: Node) -> Range<usize> {
    let (start, end) = (node.start_position().row, node.end_position());
    start..(end.row + usize::from(end.column > 0)).max(start + 1)
}
