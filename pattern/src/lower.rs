//! Turns the tree into the engine's.

use regex_syntax::hir::{
    Capture, Class, ClassBytes, ClassBytesRange, ClassUnicode, ClassUnicodeRange, Hir, Look,
    Repetition,
};

use crate::charset::{CharSet, MAX_CODE_POINT, bounds};
use crate::tree::{Count, Kind, Label, Node};

/// What one match may take in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    /// Nothing matches LF, every anchor holds on every line, and there are no groups.
    Line,
    Text,
}

/// An expression that matches what `tree` does, in a text that has LF for each line break.
pub(crate) fn lower_whole(tree: &Node) -> Hir {
    expression(tree, Reach::Text)
}

/// An expression that matches, in valid UTF-8, within exactly the lines that `tree` matches.
pub(crate) fn lower(tree: &Node) -> Hir {
    let hir = expression(tree, Reach::Line);
    if !hir.properties().look_set().contains(Look::WordAsciiNegate) {
        return hir;
    }
    // `\B` also holds between the bytes of one character. The engine's own cure restarts the
    // search a byte later each time, which is quadratic, so begin at a character's end instead.
    let boundary =
        Hir::alternation(vec![Hir::look(Look::StartLF), class(&CharSet::dot(), Reach::Line)]);
    Hir::concat(vec![boundary, hir])
}

fn expression(node: &Node, reach: Reach) -> Hir {
    let mut parts = Vec::new();
    append(node, reach, &mut parts);
    Hir::concat(parts)
}

/// Fills one list, which `Hir::concat` would otherwise copy again at each level of groups.
fn append(node: &Node, reach: Reach, parts: &mut Vec<Hir>) {
    match (&node.kind, reach) {
        (Kind::Empty, _) => {}
        (Kind::Look(Look::Start), Reach::Line) => parts.push(Hir::look(Look::StartLF)),
        (Kind::Look(Look::End), Reach::Line) => parts.push(Hir::look(Look::EndLF)),
        (Kind::Look(look), _) => parts.push(Hir::look(*look)),
        (Kind::Dot { takes_lf }, _) => parts.push(class(&CharSet::any(*takes_lf), reach)),
        (Kind::Class(set), _) => parts.push(class(set, reach)),
        (Kind::Capture(inner, _), Reach::Line) => append(inner, reach, parts),
        (Kind::Capture(inner, Label { number, name }), Reach::Text) => {
            let sub = Box::new(expression(inner, reach));
            parts.push(Hir::capture(Capture { index: *number, name: name.clone(), sub }));
        }
        (Kind::Sequence(inner), _) => {
            for (index, part) in inner.iter().enumerate() {
                // `\r\n` is a line break too, and the text has LF for each.
                let before_lf = || inner.get(index + 1).is_some_and(|next| is_only(next, '\n'));
                if !(reach == Reach::Text && is_only(part, '\r') && before_lf()) {
                    append(part, reach, parts);
                }
            }
        }
        (Kind::Alternation(branches), _) => {
            parts.push(Hir::alternation(branches.iter().map(|it| expression(it, reach)).collect()));
        }
        (&Kind::Repeat(ref inner, Count { min, max, greedy }), _) => {
            let sub = Box::new(expression(inner, reach));
            parts.push(Hir::repetition(Repetition { min, max, greedy, sub }));
        }
    }
}

fn is_only(node: &Node, character: char) -> bool {
    matches!(&node.kind, Kind::Class(set) if set.ranges() == [(character.into(), character.into())])
}

/// Everyday classes are spelled in bytes. That spares the engine's UTF-8 compiler, whose tables
/// cost more than all the rest of a pattern.
fn class(set: &CharSet, reach: Reach) -> Hir {
    let mut members = set.to_line_class();
    if reach == Reach::Text && set.has_lf() {
        members.push(ClassUnicodeRange::new('\n', '\n'));
    }
    let (mut ascii, mut wide) = (members.clone(), members.clone());
    ascii.intersect(&ClassUnicode::new([ClassUnicodeRange::new('\0', '\x7F')]));
    wide.difference(&ascii);
    let ascii = ascii.to_byte_class().map(|ascii| Hir::class(Class::Bytes(ascii)));
    let mut branches = Vec::from_iter(ascii);
    let tail = || bytes(0x80, 0xBF);
    match bounds(&wide).collect::<Vec<_>>()[..] {
        // As in `.`, `\S` and `[^,]`.
        [(0x80, 0xD7FF), (0xE000, MAX_CODE_POINT)] => branches.extend([
            Hir::concat(vec![bytes(0xC2, 0xDF), tail()]),
            Hir::concat(vec![bytes(0xE0, 0xEF), tail(), tail()]),
            Hir::concat(vec![bytes(0xF0, 0xF4), tail(), tail(), tail()]),
        ]),
        // What ignoring case adds to ASCII: the long s and the Kelvin sign.
        [(0x17F, 0x17F)] | [(0x212A, 0x212A)] | [(0x17F, 0x17F), (0x212A, 0x212A)] => {
            branches.extend(wide.iter().map(|c| Hir::literal(c.start().to_string().into_bytes())));
        }
        _ => return Hir::class(Class::Unicode(members)),
    }
    Hir::alternation(branches)
}

fn bytes(first: u8, last: u8) -> Hir {
    Hir::class(Class::Bytes(ClassBytes::new([ClassBytesRange::new(first, last)])))
}

#[cfg(test)]
mod tests {
    use regex_syntax::hir::HirKind;

    use super::*;
    use crate::case::Case;
    use crate::parser;

    #[test]
    fn everyday_classes_are_spelled_in_bytes() {
        let is_unicode = |source| {
            let hir = lower(&parser::parse(source, Case::Insensitive).unwrap());
            matches!(hir.kind(), HirKind::Class(Class::Unicode(_)))
        };
        for source in [".", "[^,]", r"\S", r"\w", "k", "s"] {
            assert!(!is_unicode(source), "{source}");
        }
        assert!(is_unicode("é"));
    }
}
