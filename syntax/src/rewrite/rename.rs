//! Where a rename applies, and the shorthand that it must spell out.

use std::ops::Range;

use ast_grep_core::matcher::PatternNode;
use ast_grep_core::tree_sitter::LanguageExt;
use tree_sitter::Node;

use crate::lang::kinds::{is_comment, is_string};
use crate::lang::language::Language;

/// Whether `pattern` is one name.
pub(crate) fn is_name(pattern: &PatternNode, language: Language) -> bool {
    let (kind_id, is_token) = match pattern {
        PatternNode::Terminal { kind_id, .. } => (kind_id, true),
        PatternNode::Internal { kind_id, .. } => (kind_id, false),
        PatternNode::MetaVar { .. } => return false,
    };
    let grammar = language.get_ts_language();
    // PHP's `$size` has parts.
    let kind =
        grammar.node_kind_for_id(*kind_id).filter(|&kind| is_token || kind == "variable_name");
    kind.is_some_and(is_name_kind)
}

fn is_name_kind(kind: &str) -> bool {
    kind.ends_with("identifier") || matches!(kind, "name" | "variable" | "variable_name")
}

/// Whether a rename may take `node`, which is spelled as the name. It does unless the node is one of
/// the [members](super::members).
pub(crate) fn is_renamed(node: Node, text: &str) -> bool {
    let before = text[..node.start_byte()].trim_end();
    // In the tokens of a Rust macro, only the dot marks a member.
    let is_member_token = || {
        before.ends_with('.')
            && !before.ends_with("..")
            && node.parent().is_some_and(|parent| parent.kind().starts_with("token_"))
    };
    match node.kind() {
        "shorthand_field_initializer" => false,
        "hash_key_symbol" => shorthand(node, text).is_some(),
        // Dart's `"$size"`.
        "identifier_dollar_escaped" => true,
        kind if kind.starts_with("shorthand_") => true,
        // Nix's `inherit (set) size` names a member of the set.
        _ if inheritance(node).is_some_and(|it| it.kind() == "inherit_from") => false,
        // C#'s `size => size + 1`.
        "implicit_parameter" => true,
        kind => is_name_kind(kind) && !is_member_token(),
    }
}

/// The long form of a shorthand: the bytes that a rename replaces, and what goes around the new name.
pub(crate) struct Spelling {
    pub(crate) bytes: Range<usize>,
    pub(crate) before: String,
    pub(crate) after: &'static str,
}

/// How `new` is written in place of the name `node`, if that is short for more.
pub(crate) fn spelled_out(node: Node, text: &str, new: &str) -> Option<Spelling> {
    let is_interpolated = text[..node.start_byte()].ends_with('$')
        && node.parent().is_some_and(|it| {
            is_string(it) || matches!(it.kind(), "interpolation" | "template_substitution")
        });
    if is_interpolated && !new.chars().all(|c| c.is_alphanumeric() || c == '_') {
        // In `"$a.b"`, only `a` is code.
        return Some(Spelling { bytes: node.byte_range(), before: "{".to_owned(), after: "}" });
    }
    shorthand(node, text)
}

/// The long form, if `node` is a key and a variable at once, as in `{ size }`.
fn shorthand(node: Node, text: &str) -> Option<Spelling> {
    let (parent, key) = (node.parent()?, text.get(node.byte_range())?);
    let bytes = match (node.kind(), parent.kind()) {
        // C#'s `new { size }`.
        (_, "anonymous_object_creation_expression") => {
            let before = format!("{key} = ");
            let is_alone = [Node::prev_sibling, Node::next_sibling].into_iter().all(|step| {
                let mut others = std::iter::successors(step(&node), step);
                others.find(|it| !is_comment(*it)).is_none_or(|it| it.kind() != "=")
            });
            return is_alone.then(|| Spelling { bytes: node.byte_range(), before, after: "" });
        }
        // Nix's `inherit a size b;` becomes `inherit a; size = width; inherit b;`.
        (_, "inherited_attrs") => {
            let previous = node.prev_sibling().or(parent.prev_sibling())?;
            let (start, before) = match previous.kind() {
                "inherit" => (previous.start_byte(), format!("{key} = ")),
                "comment" => (node.start_byte(), format!("; {key} = ")),
                _ => (previous.end_byte(), format!("; {key} = ")),
            };
            let after = if node.next_sibling().is_some() { "; inherit" } else { "" };
            return Some(Spelling { bytes: start..node.end_byte(), before, after });
        }
        // Swift's `func f(size: Int)` becomes `func f(size width: Int)`, which keeps the label.
        ("simple_identifier", "parameter")
            if parent.child(0) == Some(node)
                && parent.child_by_field_name("name") == Some(node)
                && parent.parent()?.kind() != "subscript_declaration" =>
        {
            return Some(Spelling {
                bytes: node.byte_range(),
                before: format!("{key} "),
                after: "",
            });
        }
        // Ruby's `f(size:)`.
        ("hash_key_symbol", "pair") if parent.child_count() == 2 => parent.byte_range(),
        // Rust's `S { ref size }` becomes `S { size: ref width }`.
        ("shorthand_field_identifier", _) => parent.start_byte()..node.end_byte(),
        ("shorthand_property_identifier" | "shorthand_property_identifier_pattern", _)
        | (_, "shorthand_field_initializer") => node.byte_range(),
        _ => return None,
    };
    let modifiers = text.get(bytes.start..node.start_byte())?;
    Some(Spelling { bytes, before: format!("{key}: {modifiers}"), after: "" })
}

/// The Nix `inherit` that lists the name `node`.
fn inheritance(node: Node<'_>) -> Option<Node<'_>> {
    node.parent().filter(|parent| parent.kind() == "inherited_attrs")?.parent()
}

/// Whether `pattern` has a name that its grammar marks as a member's.
pub(crate) fn has_member(pattern: &PatternNode, language: Language) -> bool {
    match pattern {
        PatternNode::Internal { children, .. } => {
            children.iter().any(|it| has_member(it, language))
        }
        PatternNode::Terminal { kind_id, .. } => {
            let grammar = language.get_ts_language();
            matches!(
                grammar.node_kind_for_id(*kind_id),
                Some("field_identifier" | "property_identifier")
            )
        }
        PatternNode::MetaVar { .. } => false,
    }
}
