//! The `broad_pattern` rule.

use regex_syntax::hir::Look;

use crate::tree::{Count, Kind, Node};

/// What the rule needs to know of a part of a pattern.
#[derive(Clone, Copy, Default)]
struct Breadth {
    /// It is `.`, groups aside.
    dot: bool,
    /// It can be left out, or is a line anchor. Of a broad part, this is never asked.
    optional: bool,
    broad: bool,
}

pub(crate) fn is_broad(tree: &Node) -> bool {
    breadth(tree).broad
}

fn breadth(node: &Node) -> Breadth {
    let mut whole = Breadth::default();
    match &node.kind {
        Kind::Empty | Kind::Look(Look::StartLF | Look::EndLF | Look::Start | Look::End) => {
            whole.optional = true
        }
        Kind::Look(_) | Kind::Class(_) => {}
        Kind::Dot { .. } => whole.dot = true,
        Kind::Capture(inner, _) => whole = breadth(inner),
        Kind::Repeat(inner, Count { min, max, .. }) => {
            let inner = breadth(inner);
            whole.dot = inner.dot && (*min, *max) == (1, Some(1));
            whole.optional = inner.optional || *min == 0;
            // A counted repeat is judged as if written out: `x{2,3}` is `xxx?`, and `x{2,}` is `xx+`.
            whole.broad = match (min, max) {
                (0 | 1, None) => inner.broad || inner.dot,
                (0, Some(_)) => false,
                _ => inner.broad,
            };
        }
        Kind::Sequence(parts) => {
            whole.optional = true;
            for part in parts {
                let part = breadth(part);
                if !part.broad && !part.optional {
                    return Breadth::default();
                }
                whole.broad |= part.broad;
            }
        }
        Kind::Alternation(branches) => {
            for branch in branches {
                let branch = breadth(branch);
                whole.optional |= branch.optional;
                whole.broad |= branch.broad;
            }
        }
    }
    whole
}
