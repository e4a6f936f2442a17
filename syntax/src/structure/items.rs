//! Which nodes of each language are definitions, and what they are called.
//!
//! The grammars' own tag queries would cost more to compile than a whole call takes; see
//! docs/syntax.md.

use ast_grep_language::SupportLang::*;
use hledit_core::DefinitionKind::{self, *};
use tree_sitter::Node;

use super::naming::{
    c_declaration, child_of, dart_function, elixir_call, first_of, hcl_labels, plain_name,
    script_binding, type_name, zig_binding,
};
use crate::lang::language::Language;
use crate::lang::parse::Source;

/// What a node defines.
pub(crate) struct Defined<'n> {
    pub(crate) kind: DefinitionKind,
    /// The node that spells the name.
    pub(crate) title: Node<'n>,
    /// With any qualifier that it is written with, as in `Stack.push` for `void Stack::push()`.
    pub(crate) name: String,
}

/// The kinds of node whose field `name` names a definition. Grammars that share one of these words
/// mean the same by it.
fn by_name_field(node_kind: &str) -> Option<DefinitionKind> {
    Some(match node_kind {
        "abstract_method_signature"
        | "compact_constructor_declaration"
        | "constructor_declaration"
        | "destructor_declaration"
        | "function_declaration"
        | "function_definition"
        | "function_item"
        | "function_signature"
        | "function_signature_item"
        | "generator_function_declaration"
        | "local_function_statement"
        | "macro_definition"
        | "method"
        | "method_declaration"
        | "method_definition"
        | "method_elem"
        | "method_signature"
        | "modifier_definition"
        | "preproc_function_def"
        | "protocol_function_declaration"
        | "singleton_method" => Function,

        "abstract_class_declaration"
        | "alias_declaration"
        | "annotation_type_declaration"
        | "associatedtype_declaration"
        | "class_declaration"
        | "class_definition"
        | "concept_definition"
        | "contract_declaration"
        | "data_family"
        | "data_type"
        | "delegate_declaration"
        | "enum_declaration"
        | "enum_definition"
        | "enum_item"
        | "error_declaration"
        | "event_definition"
        | "extension_type_declaration"
        | "interface_declaration"
        | "library_declaration"
        | "mixin_declaration"
        | "newtype"
        | "object_definition"
        | "protocol_declaration"
        | "record_declaration"
        | "struct_declaration"
        | "struct_item"
        | "trait_declaration"
        | "trait_definition"
        | "trait_item"
        | "type_alias"
        | "type_alias_declaration"
        | "type_definition"
        | "type_family"
        | "type_item"
        | "type_spec"
        | "type_synonym"
        | "typealias_declaration"
        | "union_item"
        | "user_defined_type_definition" => Type,

        "internal_module"
        | "mod_item"
        | "module"
        | "namespace_declaration"
        | "namespace_definition"
        | "package_object" => Module,

        "extension_declaration" | "given_definition" | "instance" => Impl,

        "const_item" | "constant_variable_declaration" | "static_item" => Constant,

        "associated_type"
        | "class_parameter"
        | "const_spec"
        | "enum_case"
        | "enum_constant"
        | "enum_entry"
        | "enum_member_declaration"
        | "enum_variant"
        | "enumerator"
        | "field_declaration"
        | "full_enum_case"
        | "initialized_identifier"
        | "preproc_def"
        | "property_signature"
        | "simple_enum_case"
        | "state_variable_declaration"
        | "static_final_declaration"
        | "struct_member"
        | "container_field"
        | "val_declaration"
        | "var_declaration"
        | "var_spec"
        | "variable_assignment" => Variable,
        _ => return None,
    })
}

/// What `node` defines. `parent` is the kind of its parent.
pub(crate) fn classify<'n>(node: Node<'n>, parent: &str, source: &Source) -> Option<Defined<'n>> {
    let field = |name| node.child_by_field_name(name);
    let child = |kind| child_of(node, kind);
    let named = |kind, title, name: String| Some(Defined { kind, title, name });
    let in_body = || {
        ["class_body", "enum_class_body", "template_body", "source_file", "compilation_unit"]
            .contains(&parent)
    };
    let node_kind = node.kind();
    let Some(language) = source.language.bundled() else {
        let is_key = matches!(node_kind, "pair" | "table" | "table_array_element");
        let key = is_key.then(|| node.named_child(0))??;
        return named(Key, key, key_name(key, source));
    };
    let (kind, title) = match (language, node_kind) {
        (
            C | Cpp,
            "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier",
        ) => (Type, field("body").and(field("name"))?),
        (
            C | Cpp,
            "function_definition" | "declaration" | "field_declaration" | "type_definition",
        ) => c_declaration(node)?,

        (CSharp, "property_declaration" | "event_declaration") => (Function, field("name")?),
        (CSharp, "variable_declarator") => (Variable, field("name")?),
        (CSharp, "indexer_declaration") => (Function, child("this")?),
        (CSharp, "operator_declaration") => {
            let sign = field("operator")?;
            return named(Function, sign, format!("operator{}", source.text_of(sign)));
        }
        (Java, "variable_declarator") if parent != "local_variable_declaration" => {
            (Variable, field("name")?)
        }

        (Css, "rule_set" | "keyframes_statement" | "media_statement" | "supports_statement") => {
            let head = source.text_of(node).split('{').next()?.split_whitespace().take(100);
            return named(Section, node, head.collect::<Vec<_>>().join(" "));
        }
        (Css, "declaration") if source.text_of(node).starts_with("--") => {
            (Variable, child("property_name")?)
        }

        (Dart, "function_signature") => return None,
        (Dart, "type_alias") => (Type, child("type_identifier")?),
        (
            Dart,
            "declaration"
            | "function_declaration"
            | "getter_declaration"
            | "method_declaration"
            | "setter_declaration",
        ) => (Function, dart_function(node)?),

        (Elixir, "call") => elixir_call(node, source)?,

        (Go, "method_declaration") => {
            let (owner, name) = (first_of(field("receiver")?, "type_identifier")?, field("name")?);
            let [owner, own] = [owner, name].map(|part| source.text_of(part));
            return named(Function, name, format!("{owner}.{own}"));
        }

        (Haskell, "function" | "bind" | "signature") => {
            let operator = || child("infix")?.child_by_field_name("operator");
            let name = field("name").or_else(operator)?;
            let kind =
                if parent == "local_binds" && node_kind == "bind" { Variable } else { Function };
            return named(kind, name, source.text_of(name).trim_matches(['(', ')']).to_owned());
        }
        (Haskell | Ruby, "class") => (Type, field("name")?),
        (Haskell, "data_constructor") => (Variable, first_of(node, "constructor")?),

        (Hcl, "block") => return named(Type, node, hcl_labels(node, source)),
        (Hcl, "attribute") => (Variable, child("identifier")?),

        (
            JavaScript | TypeScript | Tsx,
            "variable_declarator"
            | "public_field_definition"
            | "field_definition"
            | "assignment_expression"
            | "pair",
        ) => script_binding(node)?,

        (Json | Yaml, "pair" | "block_mapping_pair" | "flow_pair") => {
            let key = field("key")?;
            return named(Key, key, key_name(key, source));
        }

        (Kotlin, "class_declaration" | "object_declaration" | "type_alias") => {
            (Type, child("type_identifier")?)
        }
        (Kotlin, "function_declaration") => (Function, child("simple_identifier")?),
        (Kotlin, "secondary_constructor") => (Function, child("constructor")?),
        (Kotlin, "enum_entry") => (Variable, child("simple_identifier")?),
        (Kotlin, "class_parameter") => {
            (Variable, child("binding_pattern_kind").and(child("simple_identifier"))?)
        }
        (Kotlin, "property_declaration") if in_body() => {
            (Variable, child("variable_declaration")?.named_child(0)?)
        }

        (Lua, "function_declaration" | "assignment_statement" | "field") => {
            let (name, value) = match child("variable_list").zip(child("expression_list")) {
                Some((names, values)) => (names.named_child(0)?, values.named_child(0)),
                None => (field("name")?, field("value")),
            };
            let is_function = value.is_none_or(|value| value.kind() == "function_definition");
            let kind = if is_function { Function } else { Variable };
            return named(kind, name, plain_name(&source.text_of(name).replace(':', ".")));
        }

        (Nix, "binding") => {
            let is_function = field("expression")?.kind() == "function_expression";
            (if is_function { Function } else { Key }, field("attrpath")?)
        }

        (Php, "namespace_definition") => (Module, field("body").and(field("name"))?),
        (Php, "const_element") => (Variable, child("name")?),
        (Php, "property_element") => (Variable, field("name")?.named_child(0)?),

        (Python | Ruby, "assignment") => {
            let is_name = |left: &Node| matches!(left.kind(), "identifier" | "constant");
            (Variable, field("left").filter(is_name)?)
        }
        (Python, "type_alias_statement") => (Type, first_of(node, "identifier")?),

        (Rust, "impl_item") => (Impl, type_name(field("type")?)),

        (Scala, "val_definition" | "var_definition") if in_body() => {
            (Variable, field("pattern").filter(|name| name.kind() == "identifier")?)
        }

        (Solidity, "constructor_definition" | "fallback_receive_definition") => {
            (Function, node.child(0)?)
        }

        (Swift, "class_declaration") if child("extension").is_some() => (Impl, field("name")?),
        (Swift, "init_declaration" | "deinit_declaration" | "subscript_declaration") => {
            (Function, ["init", "deinit", "subscript"].into_iter().find_map(child)?)
        }
        (Swift, "property_declaration" | "protocol_property_declaration")
            if in_body() || parent == "protocol_body" =>
        {
            let kind = if child("computed_property").is_some() { Function } else { Variable };
            (kind, field("name")?.child_by_field_name("bound_identifier")?)
        }

        (Zig, "variable_declaration") => zig_binding(node)?,
        (Zig, "test_declaration") => (Function, node.named_child(0)?),

        _ => (by_name_field(node_kind)?, field("name")?),
    };
    let name = plain_name(source.text_of(title));
    (!name.is_empty()).then_some(Defined { kind, title, name })
}

/// A key of a data file, without its quotes.
fn key_name(key: Node, source: &Source) -> String {
    source.text_of(key).chars().filter(|c| !matches!(c, '"' | '\'')).take(500).collect()
}

/// Whether `parent` only adds words such as `export` or `const`, or decorators, to the item in it.
pub(crate) fn is_wrapper(parent: Node, language: Language) -> bool {
    match (language.bundled(), parent.kind()) {
        (
            Some(CSharp | Java),
            "field_declaration"
            | "constant_declaration"
            | "event_field_declaration"
            | "variable_declaration",
        )
        | (
            Some(Dart),
            "member_declaration"
            | "top_level_variable_declaration"
            | "initialized_identifier_list"
            | "static_final_declaration_list",
        )
        | (Some(Php), "const_declaration" | "property_declaration")
        | (
            _,
            "ambient_declaration"
            | "decorated_definition"
            | "export_statement"
            | "expression_statement"
            | "template_declaration",
        ) => true,
        (
            _,
            "const_declaration"
            | "lexical_declaration"
            | "type_declaration"
            | "var_declaration"
            | "variable_declaration",
        ) => {
            let only = parent.named_child(0).filter(|_| parent.named_child_count() == 1);
            only.is_some_and(|only| only.start_position().row == parent.start_position().row)
        }
        _ => false,
    }
}
