//! Which nodes of each language are items, and what they are called.

use ast_grep_language::SupportLang::{self, *};
use tree_sitter::Node;

use crate::lang::parse::Source;
use crate::lang::walk::{children, walk};

/// The languages that [`classify`] knows, and Markdown.
pub(crate) const OUTLINED: &[SupportLang] =
    &[C, CSharp, Cpp, Go, Java, JavaScript, Markdown, Python, Ruby, Rust, Tsx, TypeScript];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Function,
    /// A type, module or heading.
    Scope,
    /// A Rust `impl`, which lends its type's name to its items.
    Impl,
    /// A variable or field outside any function: found by name, and left out of the outline.
    Value,
}

/// An item's role, the node that names it, and its name, with any qualifier that it is written with.
pub(crate) type Named<'n> = (Role, Node<'n>, String);

/// Whether `parent` only adds words such as `export` or `const`, or decorators, to the item in it.
pub(crate) fn is_wrapper(parent: Node) -> bool {
    match parent.kind() {
        "ambient_declaration"
        | "decorated_definition"
        | "export_statement"
        | "expression_statement"
        | "template_declaration" => true,
        "const_declaration"
        | "lexical_declaration"
        | "type_declaration"
        | "var_declaration"
        | "variable_declaration" => {
            let only = parent.named_child(0).filter(|_| parent.named_child_count() == 1);
            only.is_some_and(|only| only.start_position().row == parent.start_position().row)
        }
        _ => false,
    }
}

pub(crate) fn classify<'n>(node: Node<'n>, source: &Source) -> Option<Named<'n>> {
    let field = |name| node.child_by_field_name(name);
    let (role, name) = match (source.language.bundled()?, node.kind()) {
        (Rust, "function_item" | "function_signature_item" | "macro_definition")
        | (Python, "function_definition")
        | (Go, "function_declaration" | "method_elem")
        | (Ruby, "method" | "singleton_method")
        | (
            Java | CSharp,
            "method_declaration"
            | "constructor_declaration"
            | "compact_constructor_declaration"
            | "destructor_declaration"
            | "local_function_statement"
            | "property_declaration",
        )
        | (
            JavaScript | TypeScript | Tsx,
            "function_declaration"
            | "generator_function_declaration"
            | "function_signature"
            | "method_definition"
            | "method_signature"
            | "abstract_method_signature",
        )
        | (C | Cpp, "preproc_function_def") => (Role::Function, field("name")?),

        (
            Rust,
            "struct_item" | "enum_item" | "union_item" | "trait_item" | "mod_item" | "type_item"
            | "const_item" | "static_item",
        )
        | (Python, "class_definition")
        | (Go, "type_spec" | "type_alias")
        | (Ruby, "class" | "module")
        | (
            Java | CSharp | JavaScript | TypeScript | Tsx,
            "class_declaration"
            | "abstract_class_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "record_declaration"
            | "struct_declaration"
            | "annotation_type_declaration"
            | "delegate_declaration"
            | "namespace_declaration"
            | "type_alias_declaration"
            | "internal_module"
            | "module",
        )
        | (Cpp, "namespace_definition" | "alias_declaration" | "concept_definition") => {
            (Role::Scope, field("name")?)
        }
        (
            C | Cpp,
            "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier",
        ) => (Role::Scope, field("body").and(field("name"))?),

        (Rust, "field_declaration" | "enum_variant" | "associated_type")
        | (Go, "const_spec" | "var_spec" | "field_declaration")
        | (C | Cpp, "preproc_def" | "enumerator") => (Role::Value, field("name")?),
        (Python | Ruby, "assignment") => {
            let is_name = |left: &Node| matches!(left.kind(), "identifier" | "constant");
            (Role::Value, field("left").filter(is_name)?)
        }
        (Java | CSharp, "field_declaration" | "constant_declaration") => {
            (Role::Value, first_of(node, "variable_declarator")?.child_by_field_name("name")?)
        }

        (Rust, "impl_item") => {
            let target = field("type")?;
            (Role::Impl, type_name(target))
        }
        (Go, "method_declaration") => {
            let (owner, name) = (first_of(field("receiver")?, "type_identifier")?, field("name")?);
            let path = format!("{}.{}", source.text_of(owner), source.text_of(name));
            return Some((Role::Function, name, path));
        }
        (JavaScript | TypeScript | Tsx, _) => script_binding(node)?,
        (
            C | Cpp,
            "function_definition" | "declaration" | "field_declaration" | "type_definition",
        ) => c_declaration(node)?,
        _ => return None,
    };
    Some((role, name, plain_name(source.text_of(name))))
}

/// A name that is given a value, which makes it a function or a class if the value is one.
fn script_binding(node: Node<'_>) -> Option<(Role, Node<'_>)> {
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
        Some(value) if is_function(value) => Some((Role::Function, name)),
        Some(value) if value.kind() == "class" => Some((Role::Scope, name)),
        _ => Some((Role::Value, name)),
    }
}

/// C puts the name innermost. It is a function's if the declarator just around it is a call.
fn c_declaration(node: Node<'_>) -> Option<(Role, Node<'_>)> {
    let (mut around, mut name) = (node, node.child_by_field_name("declarator")?);
    while name.kind().ends_with("_declarator") {
        let inner = name.child_by_field_name("declarator").or_else(|| name.named_child(0))?;
        (around, name) = (name, inner);
    }
    let role = match (node.kind(), around.kind()) {
        ("type_definition", _) => Role::Scope,
        ("function_definition", _) | (_, "function_declarator") => Role::Function,
        _ => Role::Value,
    };
    Some((role, name))
}

/// `T` in `&mut a::T<U>`.
fn type_name(mut node: Node<'_>) -> Node<'_> {
    while let Some(inner) =
        ["type", "name", "trait"].iter().find_map(|field| node.child_by_field_name(field))
    {
        node = inner;
    }
    node
}

fn first_of<'n>(root: Node<'n>, kind: &str) -> Option<Node<'n>> {
    let mut found = None;
    walk(root, |node, _| {
        found = found.or(Some(node).filter(|node| node.kind() == kind));
        found.is_none()
    });
    found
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
