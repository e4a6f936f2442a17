//! What the grammars' names for nodes mean.

use ast_grep_language::SupportLang::*;
use tree_sitter::Node;

use crate::lang::language::Language;

pub(crate) fn is_comment(node: Node) -> bool {
    node.is_named() && (node.kind().ends_with("comment") || node.kind() == "haddock")
}

pub(crate) fn is_string(node: Node) -> bool {
    node.kind().contains("string") && node.kind() != "concatenated_string"
}

/// Whether `node` is a name that belongs to an object, such as a field's or a method's.
pub(crate) fn is_member_name(node: Node) -> bool {
    node.kind().contains("property_identifier") || node.kind().ends_with("field_identifier")
}

/// Whether `node` is an HTML element that can have no content. The grammar still gives it the text
/// that follows.
pub(crate) fn is_void_element(node: Node, source: &str) -> bool {
    const VOID: [&str; 13] = [
        "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source",
        "track", "wbr",
    ];
    let tag = node.child(0).filter(|tag| tag.kind() == "start_tag");
    let name = tag.and_then(|tag| source.get(tag.named_child(0)?.byte_range()));
    name.is_some_and(|name| VOID.iter().any(|void| name.eq_ignore_ascii_case(void)))
}

/// Whether `node` is a shell keyword that was read as a command, which shows an unreported error.
pub(crate) fn is_stray_keyword(node: Node, source: &str) -> bool {
    let is_keyword = |text| matches!(text, "done" | "else" | "esac" | "fi" | "}");
    node.kind() == "command" && source.get(node.byte_range()).is_some_and(is_keyword)
}

/// Whether the lines inside `node` are text and not code.
pub(crate) fn is_literal(node: Node) -> bool {
    let kind = node.kind();
    is_string(node)
        || kind.ends_with("_scalar")
        || kind.ends_with("code_block")
        || matches!(kind, "heredoc" | "heredoc_body" | "nowdoc" | "sigil" | "inline")
}

/// Whether `node` has a name only to mark where something else goes on or ends.
pub(crate) fn is_delimiter(node: Node) -> bool {
    matches!(
        node.kind(),
        "block_continuation"
            | "block_end"
            | "block_quote_marker"
            | "end_tag"
            | "heredoc_end"
            | "jsx_closing_element"
            | "object_end"
            | "setext_h1_underline"
            | "setext_h2_underline"
            | "tuple_end"
    )
}

/// Whether `node` is statements or entries in a row, with no bracket or keyword of its own.
pub(crate) fn is_bare_list(language: Language, node: Node) -> bool {
    let lists: &[&str] = match language.bundled() {
        Some(Elixir | Hcl) => &["body"],
        Some(Go) => &["statement_list"],
        Some(Haskell) => &[
            "alternatives",
            "class_declarations",
            "declarations",
            "imports",
            "instance_declarations",
            "local_binds",
        ],
        Some(Kotlin | Swift) => &["statements", "import_list"],
        Some(Lua | Python) => &["block"],
        Some(Markdown) => &["list", "section"],
        Some(Nix) => &["binding_set"],
        Some(Ruby) => &["body_statement", "block_body", "then"],
        Some(Scala) => &["block", "indented_block", "indented_cases"],
        Some(Yaml) => &["document", "block_node", "block_mapping", "block_sequence"],
        _ => &[],
    };
    lists.contains(&node.kind()) && node.child(0).is_some_and(|first| first.is_named())
}

/// Whether `node` is all of a body that has no room for more: one with no braces, or in Python one
/// on its header's line.
pub(crate) fn is_lone_body(language: Language, node: Node) -> bool {
    let statement = node.parent().filter(|it| it.kind() == "expression_statement").unwrap_or(node);
    let Some(parent) = statement.parent() else { return false };
    if is_bare_list(language, parent) {
        let header = parent.prev_sibling().filter(|_| language.is(Python));
        return header.is_some_and(|header| {
            header.kind() == ":" && header.end_position().row == node.start_position().row
        });
    }
    let is_field = |name| parent.child_by_field_name(name) == Some(statement);
    let is_body = matches!(parent.kind(), "else_clause" | "control_structure_body")
        || ["body", "consequence", "alternative"].into_iter().any(is_field);
    let is_case = matches!(parent.kind(), "switch_case" | "switch_default");
    is_body && !is_case && parent.child(0).is_some_and(|first| first.kind() != "{")
}

/// The part of `item` that has its name. In C that is the declarator, with the parameters.
pub(crate) fn naming_part(item: Node<'_>) -> Option<Node<'_>> {
    let field = |name| item.child_by_field_name(name);
    field("declarator").or_else(|| field("body").and_then(|_| field("name")))
}

/// Whether `node` is a decorator, attribute or annotation of what follows it.
pub(crate) fn is_decoration(language: Language, node: Node) -> bool {
    let decorations: &[&str] = match language.bundled() {
        Some(C | Cpp) => &["attribute_declaration", "attribute_specifier"],
        Some(CSharp) => &["attribute_list"],
        Some(Dart | Java | Kotlin | Scala) => &["annotation", "marker_annotation"],
        Some(JavaScript | Python | Tsx | TypeScript) => &["decorator"],
        Some(Php) => &["attribute_group"],
        Some(Rust) => &["attribute_item"],
        Some(Swift) => &["attribute"],
        _ => &[],
    };
    decorations.contains(&node.kind())
}

/// Whether `node` gathers an item's decorations, perhaps with words such as `public`.
pub(crate) fn holds_decorations(language: Language, node: Node) -> bool {
    node.kind() == if language.is(Php) { "attribute_list" } else { "modifiers" }
}
