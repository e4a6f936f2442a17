//! The kinds and names of definitions that take more than one field of a node to find.

use hledit_core::DefinitionKind::{self, *};
use tree_sitter::Node;

use crate::lang::parse::Source;
use crate::lang::walk::{children, walk};

/// A name that is given a value, which makes it a function or a class if the value is one.
pub(super) fn script_binding(node: Node<'_>) -> Option<(DefinitionKind, Node<'_>)> {
    let (name, value) = match node.kind() {
        "variable_declarator" | "public_field_definition" => ("name", "value"),
        "field_definition" => ("property", "value"),
        "assignment_expression" => ("left", "right"),
        "pair" => ("key", "value"),
        _ => return None,
    };
    let name = node.child_by_field_name(name).filter(|name| !name.kind().ends_with("_pattern"))?;
    let is_function = |value: Node| {
        matches!(value.kind(), "arrow_function" | "function_expression" | "generator_function")
    };
    match node.child_by_field_name(value) {
        Some(value) if is_function(value) => Some((Function, name)),
        Some(value) if value.kind() == "class" => Some((Type, name)),
        _ => Some((Variable, name)),
    }
}

/// C puts the name innermost. It is a function's if the declarator just around it is a call.
pub(super) fn c_declaration(node: Node<'_>) -> Option<(DefinitionKind, Node<'_>)> {
    let (mut around, mut name) = (node, node.child_by_field_name("declarator")?);
    while name.kind().ends_with("_declarator") {
        let inner = name.child_by_field_name("declarator").or_else(|| name.named_child(0))?;
        (around, name) = (name, inner);
    }
    let kind = match (node.kind(), around.kind()) {
        ("type_definition", _) => Type,
        ("function_definition", _) | (_, "function_declarator") => Function,
        _ => Variable,
    };
    Some((kind, name))
}

/// `T` in `&mut a::T<U>`.
pub(super) fn type_name(mut node: Node<'_>) -> Node<'_> {
    while let Some(inner) =
        ["type", "name", "trait"].iter().find_map(|field| node.child_by_field_name(field))
    {
        node = inner;
    }
    node
}

pub(super) fn first_of<'n>(root: Node<'n>, kind: &str) -> Option<Node<'n>> {
    let mut found = None;
    walk(root, |node, _| {
        found = found.or(Some(node).filter(|node| node.kind() == kind));
        found.is_none()
    });
    found
}

/// The first child of `node` that is of `kind`.
pub(super) fn child_of<'n>(node: Node<'n>, kind: &str) -> Option<Node<'n>> {
    node.children(&mut node.walk()).find(|child| child.kind() == kind)
}

/// Elixir's definitions are calls of macros: `def name(a) when a > 0`.
pub(super) fn elixir_call<'n>(
    call: Node<'n>,
    source: &Source,
) -> Option<(DefinitionKind, Node<'n>)> {
    let kind = match source.text_of(call.child_by_field_name("target")?) {
        "def" | "defp" | "defmacro" | "defmacrop" | "defguard" | "defguardp" | "defdelegate" => {
            Function
        }
        "defmodule" | "defprotocol" => Module,
        "defimpl" => Impl,
        "type" | "typep" | "opaque" if source.text[..call.start_byte()].ends_with('@') => Type,
        _ => return None,
    };
    let head = child_of(call, "arguments")?.named_child(0)?;
    let head = head.child_by_field_name("left").unwrap_or(head);
    Some((kind, head.child_by_field_name("target").unwrap_or(head)))
}

/// A Dart function, whose name is in a signature. A constructor's may have two parts: `Box.empty`.
pub(super) fn dart_function(node: Node<'_>) -> Option<Node<'_>> {
    let signature = |node: &Node<'_>| node.kind().ends_with("_signature");
    let outer = children(node).into_iter().find(signature)?;
    let inner = children(outer).into_iter().find(signature).unwrap_or(outer);
    let name = inner.children_by_field_name("name", &mut inner.walk()).last();
    name.or_else(|| inner.child_by_field_name("operator"))
}

/// A Zig type is the value of a constant.
pub(super) fn zig_binding(node: Node<'_>) -> Option<(DefinitionKind, Node<'_>)> {
    child_of(node, "const").or_else(|| child_of(node, "var"))?;
    let is_type = children(node).iter().any(|value| value.kind().ends_with("_declaration"));
    Some((if is_type { Type } else { Variable }, child_of(node, "identifier")?))
}

/// The name of an HCL block: `resource.aws_instance.web` for `resource "aws_instance" "web"`.
pub(super) fn hcl_labels(block: Node, source: &Source) -> String {
    let labels = children(block).into_iter().take_while(|part| part.kind() != "block_start");
    labels.map(|label| source.text_of(label).trim_matches('"')).collect::<Vec<_>>().join(".")
}

/// `A.f` for `A<T>::f`, `(*A).f`, `A.prototype.f` or `"A.f"`.
pub(crate) fn plain_name(written: &str) -> String {
    let written: String = written.trim_matches(['"', '\'']).chars().take(500).collect();
    let (path, operator) = written.split_at(written.find("operator").unwrap_or(written.len()));
    let mut depth = 0;
    let outside_generics = |&c: &char| {
        depth += i32::from(c == '<');
        let outside = depth == 0;
        depth -= i32::from(c == '>');
        outside
    };
    // A name that starts with a bracket is an operator in Ruby.
    let path = if path.starts_with(['<', '>']) {
        path.to_owned()
    } else {
        path.chars().filter(outside_generics).collect()
    };
    path.replace("(*", "").replace(").", ".").replace("::", ".").replace(".prototype.", ".")
        + operator
}

/// The level and the text of a Markdown heading.
pub(crate) fn heading(node: Node, source: &Source) -> Option<(usize, String)> {
    if !matches!(node.kind(), "atx_heading" | "setext_heading") {
        return None;
    }
    let level = children(node).iter().find_map(|part| {
        let rest = part.kind().strip_prefix("atx_h").or(part.kind().strip_prefix("setext_h"))?;
        rest.get(..1)?.parse().ok()
    })?;
    let title = node
        .child_by_field_name("heading_content")
        .map_or("", |title| source.text_of(title))
        .trim();
    let unclosed = title.trim_end_matches('#');
    Some((level, if unclosed.ends_with(' ') { unclosed.trim_end() } else { title }.to_owned()))
}
