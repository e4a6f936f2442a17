//! Telling a member (an attribute, field, method, key or keyword argument) from other names.
//!
//! Some grammars give members a kind of their own. In the rest it depends on where the name stands.

use std::collections::HashSet;
use std::ops::Range;

use ast_grep_language::SupportLang::*;
use hledit_core::DefinitionKind;
use tree_sitter::Node;

use crate::lang::kinds::is_member_name;
use crate::lang::limits::{Budget, Unparsed};
use crate::lang::parse::Source;
use crate::rewrite::trees::Trees;
use crate::structure::items::classify;

/// The ids of those of `names` that are members. They are all the nodes of `trees` with one
/// spelling, in file order.
///
/// Where `this` may be left out, a bare name is a member inside a class that declares it, unless a
/// parameter or a local variable hides the member:
///
/// ```text
/// class A { int n; int get() { return n; } void set(int n) { this.n = n; } }
///               ^                     ^                           ^ members
/// ```
pub(crate) fn members(
    names: &[Node],
    trees: &Trees,
    budget: Budget,
) -> Result<HashSet<usize>, Unparsed> {
    let source = &trees.source;
    let omits_this = matches!(
        source.language.bundled(),
        Some(CSharp | Cpp | Dart | Java | Kotlin | Ruby | Scala | Solidity | Swift | Zig)
    );
    let is_python = source.language.is(Python);
    let (mut members, mut bare) = (HashSet::new(), Vec::new());
    // The bytes in which the bare name has one meaning, and whether that is the member.
    let mut scopes: Vec<(Range<usize>, bool)> = Vec::new();
    for name in names {
        budget.check_time()?;
        let mut path = trees.path_to(&name.byte_range());
        path.truncate(path.iter().position(|node| node == name).map_or(0, |at| at + 1));
        path.reverse();
        if let Some((declaration, class)) = declared_member(&path, source) {
            members.insert(name.id());
            // Python reads a class's body from the top down.
            let start = if is_python { declaration.end_byte() } else { class.start_byte() };
            scopes.extend((omits_this || is_python).then(|| (start..class.end_byte(), true)));
        } else if (is_member_name(*name) && !name.kind().starts_with("shorthand_"))
            || is_member_by_place(&path, source) == Some(true)
        {
            members.insert(name.id());
        } else if !(is_python && is_in_python_function(&path)) {
            scopes.extend(local_scope(&path).filter(|_| omits_this).map(|bytes| (bytes, false)));
            bare.push(name);
        }
    }
    scopes.sort_by_key(|(bytes, _)| (bytes.start, std::cmp::Reverse(bytes.end)));
    let (mut scopes, mut open) = (scopes.into_iter().peekable(), Vec::new());
    for name in bare {
        let at = name.start_byte();
        open.extend(std::iter::from_fn(|| scopes.next_if(|(bytes, _)| bytes.start <= at)));
        while open.pop_if(|(bytes, _)| bytes.end <= at).is_some() {}
        members.extend(open.last().filter(|(_, is_member)| *is_member).map(|_| name.id()));
    }
    Ok(members)
}

/// Whether the name that `path` leads out from follows a dot, or labels a value.
fn is_member_by_place(path: &[Node], source: &Source) -> Option<bool> {
    let (name, parent) = (*path.first()?, *path.get(1)?);
    let above = |steps: usize| path.get(steps).map_or("", Node::kind);
    let is_field = |field| parent.child_by_field_name(field) == Some(name);
    let is_first = name.start_byte() == parent.start_byte();
    let is_before = |sign| name.next_sibling().is_some_and(|next| next.kind() == sign);
    Some(match (source.language.bundled()?, parent.kind()) {
        (Ruby, _) if name.kind() == "simple_symbol" => true,
        (CSharp, "generic_name") => {
            is_member_by_place(&path[1..], source)? && !above(2).contains("argument")
        }
        (CSharp, "assignment_expression") => is_first && above(2) == "initializer_expression",
        (CSharp, "anonymous_object_creation_expression" | "with_initializer") => is_before("="),
        (CSharp, "subpattern") => is_before(":"),
        (CSharp | Php, "argument" | "attribute_argument" | "member_access_expression")
        | (CSharp, "member_binding_expression")
        | (Java, "method_invocation")
        | (
            Php,
            "member_call_expression"
            | "nullsafe_member_access_expression"
            | "nullsafe_member_call_expression"
            | "scoped_call_expression"
            | "scoped_property_access_expression",
        )
        | (Python, "keyword_argument")
        | (Solidity, "call_struct_argument" | "struct_field_assignment")
        | (Swift, "tuple_expression") => {
            // In PHP's `$a->$b`, `$b` is a variable, and in `A::$b` it is not.
            let is_variable = name.kind() == "variable_name" && !parent.kind().contains("property");
            let mut cursor = parent.walk();
            !is_variable && parent.children_by_field_name("name", &mut cursor).any(|it| it == name)
        }
        (Dart, "cascade_selector" | "field_formal_parameter" | "label")
        | (Haskell, "field_name")
        | (Hcl, "attribute" | "get_attr")
        | (Kotlin | Swift, "navigation_suffix")
        | (Ruby, "setter")
        | (Swift, "value_argument_label") => true,
        (Dart | Solidity, _) => is_field("property"),
        // `A.f` is a function of a module.
        (Elixir, "dot") => !is_first && parent.child(0)?.kind() != "alias",
        (Elixir, "unary_operator" | "call") => source.text[..name.start_byte()].ends_with('@'),
        // The keys of a map or an array are values.
        (Go, "literal_element") => {
            let is_key = above(2) == "keyed_element" && path[2].start_byte() == name.start_byte();
            let literal_type = path.get(4).and_then(|it| it.child_by_field_name("type"));
            is_key
                && literal_type
                    .is_none_or(|it| !it.kind().contains("map") && !it.kind().contains("array"))
        }
        (Hcl, "variable_expr") => {
            above(3) == "object_elem" && path[3].child(0)?.byte_range() == name.byte_range()
        }
        (Java, "element_value_pair") | (Python, "keyword_pattern") => is_first,
        (Java, "field_access" | "method_reference")
        | (Kotlin, "callable_reference")
        | (Lua, "dot_index_expression" | "method_index_expression")
        | (Php, "class_constant_access_expression")
        | (Python, "attribute" | "dotted_name" | "member_type")
        | (Scala | Zig, "field_expression") => {
            // Kotlin's `::f` is a function.
            !is_first && (parent.named_child_count() > 1 || source.language.is(Zig))
        }
        (Kotlin, "value_argument") => is_before("="),
        (Lua, "field") => is_first && is_before("="),
        // The first name of a binding in `let` or `rec` is a variable.
        (Nix, "attrpath") => {
            !is_first
                || !matches!(above(4), "let_expression" | "rec_attrset_expression")
                || above(2) != "binding"
        }
        (Php, "variable_name") => is_member_by_place(&path[1..], source)?,
        (Ruby, "call") => is_field("method") && !is_first,
        (Scala, "assignment_expression") => is_first && above(2) == "arguments",
        (Scala, "infix_expression") => is_field("operator"),
        (Swift, "parameter") => is_field("external_name"),
        (Swift, "prefix_expression") => parent.child(0)?.kind() == ".",
        _ => false,
    })
}

/// The declaration and its class, if the name that `path` leads out from declares a member.
fn declared_member<'t>(path: &[Node<'t>], source: &Source) -> Option<(Node<'t>, Node<'t>)> {
    let (name, language) = (*path.first()?, source.language.bundled()?);
    let defined = |at: usize| classify(path[at], path.get(at + 1).map_or("", Node::kind), source);
    let (at, own) = (1..path.len()).find_map(|at| Some((at, defined(at)?)))?;
    let is_record_field = path[1].kind() == "formal_parameter"
        && path.get(3).is_some_and(|it| it.kind() == "record_declaration");
    if is_record_field && name.kind() == "identifier" {
        return Some((path[1], path[3]));
    }
    if name.kind() == "simple_symbol" {
        let call = *path.get(2)?;
        return source.text_of(call).starts_with("attr_").then(|| (call, path[at]));
    }
    let is_function = own.kind == DefinitionKind::Function;
    let may_be_member = match language {
        // Enum members and associated functions are reached by paths, which a rename follows.
        C | Cpp => is_member_name(name),
        Rust => {
            path[at].child_by_field_name("parameters")?.named_child(0)?.kind() == "self_parameter"
        }
        Ruby => is_function,
        CSharp | Dart | Java | Kotlin | Php | Python | Scala | Solidity | Swift | Zig => {
            is_function || own.kind == DefinitionKind::Variable
        }
        _ => false,
    };
    if !may_be_member || own.title.end_byte() != name.end_byte() {
        return None;
    }
    let is_anonymous_class = |at: usize| {
        path[at].kind() == "class_body"
            && path
                .get(at + 1)
                .is_some_and(|it| defined(at + 1).is_none() && it.kind() != "companion_object")
    };
    let outer = (at + 1..path.len()).find(|&at| is_anonymous_class(at) || defined(at).is_some())?;
    let is_class = defined(outer).is_none_or(|class| match class.kind {
        // A constructor is renamed with its class.
        DefinitionKind::Type | DefinitionKind::Impl => class.name != own.name,
        kind => kind == DefinitionKind::Module && language == Ruby,
    });
    is_class.then(|| (path[at], path[outer]))
}

/// Whether the name that `path` leads out from is nearer to a function than to a class.
fn is_in_python_function(path: &[Node]) -> bool {
    let mut kinds = path.iter().map(Node::kind);
    let nearest =
        kinds.find(|it| matches!(*it, "class_definition" | "function_definition" | "lambda"));
    nearest != Some("class_definition")
}

/// Where the name that `path` leads out from is in force, if it declares a parameter or a local
/// variable. One that is not seen here is left as a member, with all its uses, and so is named.
fn local_scope(path: &[Node]) -> Option<Range<usize>> {
    const BINDERS: [&str; 10] = [
        "_pattern",
        "binding",
        "catch",
        "declaration",
        "declarator",
        "enumerator",
        "for_",
        "foreach",
        "parameter",
        "resource",
    ];
    const SCOPES: [&str; 10] = [
        "block",
        "catch",
        "compound_statement",
        "constructor",
        "for_",
        "foreach",
        "function",
        "lambda",
        "method",
        "statements",
    ];
    let (name, parent) = (*path.first()?, *path.get(1)?);
    let is_field = |field| parent.child_by_field_name(field) == Some(name);
    let follows_sign =
        name.prev_sibling().is_some_and(|it| matches!(it.kind(), "=" | ":" | "in" | "<-"));
    let is_binder = match parent.kind() {
        // Ruby's.
        "assignment" => is_field("left"),
        "instanceof_expression" => is_field("name"),
        "lambda_expression" => is_field("parameters"),
        "val_definition" | "var_definition" => is_field("pattern"),
        kind => {
            is_field("bound_identifier")
                || name.kind() == "implicit_parameter"
                || (!follows_sign && BINDERS.iter().any(|word| kind.contains(word)))
        }
    };
    let is_scope = |node: &&Node| {
        let is_part = ["call", "declarator", "invocation", "parameter", "signature"];
        let kind = node.kind();
        (SCOPES.iter().any(|word| kind.contains(word)) || kind == "init_declaration")
            && !is_part.iter().any(|word| kind.contains(word))
    };
    let scope = path[1..].iter().find(is_scope).filter(|_| is_binder)?;
    Some(name.start_byte()..scope.end_byte())
}
