//! The parsed form of a pattern.

use regex_syntax::hir::Look;

use crate::case::Case;
use crate::charset::CharSet;

/// RE2's limit on the height of a tree. It also bounds every recursion over one.
pub(crate) const MAX_HEIGHT: u32 = 1000;
/// RE2's limit on the product of nested repeat counts.
pub(crate) const MAX_COPIES: u32 = 1000;

pub(crate) struct Node {
    pub(crate) kind: Kind,
    /// Levels from here to the deepest leaf, both included.
    pub(crate) height: u32,
    /// The most copies that counted repeats make of any one leaf.
    pub(crate) copies: u32,
}

pub(crate) enum Kind {
    Empty,
    Look(Look),
    /// Apart from `Class` because `.*` is broad and `[^\n]*` is not.
    Dot {
        takes_lf: bool,
    },
    Class(CharSet),
    Capture(Box<Node>, Label),
    Repeat(Box<Node>, Count),
    Sequence(Vec<Node>),
    Alternation(Vec<Node>),
}

#[derive(Clone, Copy)]
pub(crate) struct Count {
    pub(crate) min: u32,
    pub(crate) max: Option<u32>,
    pub(crate) greedy: bool,
}

/// What a capturing group is called.
pub(crate) struct Label {
    pub(crate) number: u32,
    pub(crate) name: Option<Box<str>>,
}

impl Node {
    pub(crate) fn leaf(kind: Kind) -> Self {
        Self { kind, height: 1, copies: 1 }
    }

    /// One node for each character of `text`.
    pub(crate) fn literals(text: &str, case: Case) -> impl Iterator<Item = Self> {
        text.chars().map(move |c| Self::leaf(Kind::Class(CharSet::literal(c.into(), case))))
    }

    pub(crate) fn captured(self, label: Label) -> Self {
        Self {
            height: self.height + 1,
            copies: self.copies,
            kind: Kind::Capture(Box::new(self), label),
        }
    }

    pub(crate) fn repeated(self, count: Count) -> Self {
        let copies = match count.max {
            Some(max) => self.copies.saturating_mul(max),
            None => self.copies.saturating_mul(count.min.max(1)),
        };
        Self {
            height: self.height + 1,
            copies: copies.max(1),
            kind: Kind::Repeat(Box::new(self), count),
        }
    }

    pub(crate) fn sequence(parts: Vec<Self>) -> Self {
        if parts.is_empty() {
            return Self::leaf(Kind::Empty);
        }
        // To RE2 a run of characters is one leaf.
        let is_text = parts.iter().all(|part| matches!(part.kind, Kind::Class(_)));
        let mut node = Self::list(parts, Kind::Sequence, |kind| match kind {
            Kind::Sequence(inner) => Some(inner),
            _ => None,
        });
        if is_text {
            node.height = 1;
        }
        node
    }

    /// The body of a group. If every branch is one character, so is the whole, and it counts as a
    /// dot when it matches what a dot does: Go finds `(.|a)*` and `([^\n])*` broad.
    pub(crate) fn alternation(branches: Vec<Self>) -> Self {
        match union(&branches) {
            Some(set) if set.covers_dot() => Self::leaf(Kind::Dot { takes_lf: set.has_lf() }),
            Some(set) => Self::leaf(Kind::Class(set)),
            None => Self::list(branches, Kind::Alternation, |kind| match kind {
                Kind::Alternation(inner) => Some(inner),
                _ => None,
            }),
        }
    }

    /// Whether some branch has a part that must match, and matches only LF or CR.
    pub(crate) fn has_line_break(&self) -> bool {
        match &self.kind {
            Kind::Empty | Kind::Look(_) | Kind::Dot { .. } => false,
            Kind::Class(set) => matches!(set.ranges(), [(0xA, 0xA)] | [(0xA, 0xA), (0xD, 0xD)]),
            Kind::Capture(inner, _) => inner.has_line_break(),
            Kind::Repeat(inner, count) => count.min > 0 && inner.has_line_break(),
            Kind::Sequence(parts) | Kind::Alternation(parts) => {
                parts.iter().any(Self::has_line_break)
            }
        }
    }

    /// Joins `items` into one level. Those that `nested` opens give their own items instead.
    fn list(
        items: Vec<Self>,
        kind: fn(Vec<Self>) -> Kind,
        nested: fn(&mut Kind) -> Option<&mut Vec<Self>>,
    ) -> Self {
        let items = match <[Self; 1]>::try_from(items) {
            Ok([only]) => return only,
            Err(items) => items,
        };
        let (mut flat, mut height, mut copies) = (Vec::new(), 1, 1);
        for mut item in items {
            copies = copies.max(item.copies);
            if let Some(inner) = nested(&mut item.kind) {
                height = height.max(item.height);
                flat.append(inner);
            } else {
                height = height.max(item.height + 1);
                flat.push(item);
            }
        }
        Self { kind: kind(flat), height, copies }
    }
}

/// What the branches match between them, if each is one character.
fn union(branches: &[Node]) -> Option<CharSet> {
    let mut ranges = Vec::new();
    for branch in branches {
        match &branch.kind {
            Kind::Class(set) => ranges.extend(set.ranges()),
            Kind::Dot { takes_lf } => ranges.extend(CharSet::any(*takes_lf).ranges()),
            _ => return None,
        }
    }
    Some(CharSet::new(ranges))
}
