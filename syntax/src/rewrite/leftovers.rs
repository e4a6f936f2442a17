//! The likely matches that a rewrite has left in a file.

use std::ops::Range;

use ast_grep_language::SupportLang::{C, Cpp, Dart, Lua, Php, Rust, Scala, Swift};
use hledit_core::LeftIn;
use tree_sitter::Node;

use crate::lang::kinds::{is_comment, is_literal, is_member_name};
use crate::lang::language::Language;
use crate::rewrite::trees::Trees;

/// What the words at some place of the new text were searched as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sought {
    /// The needle of a pattern that the file's grammar can read.
    Pattern,
    /// The start of a pattern, after a qualifier: `fmt.wrap(` for `wrap($A)`.
    Qualified,
    /// The name that a pattern calls: `wrap` for `wrap($A)`.
    Callee,
    /// A pattern that is one name.
    Name,
    /// The old name of a member. `is_marked` if the grammar tells members from other names.
    Member { is_marked: bool },
}

/// Why `bytes`, where a search found what it sought, were left; `None` if they are no match.
pub(crate) fn left_in(bytes: Range<usize>, sought: Sought, trees: &Trees) -> Option<LeftIn> {
    let (text, language) = (&*trees.source.text, trees.source.language);
    let (before, after) = (&text[..bytes.start], &text[bytes.end..]);
    let path = trees.path_to(&bytes);
    let token = *path.last()?;
    let is_in = |kinds: &[&str]| path.iter().any(|node| kinds.contains(&node.kind()));
    if path.iter().any(|node| is_comment(*node)) {
        return None;
    } else if is_literal(token) || token.kind().ends_with("_content") {
        let is_placeholder = before.ends_with('{') && after.starts_with(['}', ':']);
        let is_in_macro = is_in(&["token_tree"]) || trees.roots().next() != path.first().copied();
        let is_formatted = sought == Sought::Name && language.is(Rust) && is_in_macro;
        return (is_formatted && is_placeholder).then_some(LeftIn::FormatString);
    }
    // Marks belong to the token in Elixir's `size: 1` and Ruby's `:size` and `@size`.
    let word = trees.source.text_of(token).trim_end_matches(": ").trim_start_matches([':', '@']);
    let is_whole_token = word.len() == bytes.len() && token.is_named();
    match sought {
        Sought::Qualified => {
            // A comment above may end in a full stop.
            let sign = before.trim_end().len();
            let is_code = !trees.path_to(&(sign - 1..sign)).into_iter().any(is_comment);
            is_code.then_some(LeftIn::Qualified)
        }
        Sought::Callee => {
            let call = path.iter().rev().nth(1).filter(|it| it.kind().contains("call"))?;
            let arguments = call.child(1).filter(|_| call.child(0) == Some(token))?;
            let is_list = after.trim_start().starts_with(['(', '<', '.', '?', ':', '&']);
            (!is_list || arguments.kind() == "generator_expression").then_some(LeftIn::OtherCall)
        }
        Sought::Name if is_whole_token => Some(LeftIn::OtherName),
        Sought::Member { is_marked } if is_whole_token => {
            let is_variable = token.kind() == "identifier"
                && !after.trim_start().starts_with(['(', '<', ':'])
                && !before.ends_with(['.', ':']);
            (!is_marked || is_member_name(token) || !is_variable).then_some(LeftIn::Declaration)
        }
        _ if is_in(&["token_tree", "token_tree_pattern", "preproc_arg"]) => Some(LeftIn::Macro),
        _ if names_unread_macro(&path, trees) => Some(LeftIn::Macro),
        _ if is_in(&["ERROR", "assembly_statement", "raw_text"]) => Some(LeftIn::Unparsed),
        // The path of a Scala import is no node.
        _ if language.is(Scala) && is_in(&["import_declaration"]) => Some(LeftIn::Unparsed),
        _ if language.is(Swift) && is_cut_from_its_call(&path) => Some(LeftIn::Unparsed),
        _ => None,
    }
}

/// Whether `before` ends in the sign between an object or a path and its next name.
pub(crate) fn follows_qualifier(before: &str, language: Language) -> bool {
    let signs: &[&str] = match language.bundled() {
        Some(C | Cpp) => &[".", "::", "->"],
        Some(Lua) => &[".", ":"],
        Some(Php) => &["::", "->", "\\"],
        _ => &[".", "::"],
    };
    let before = before.trim_end();
    // Two dots are a range or a spread, but in Dart a cascade.
    let is_range = before.ends_with(if language.is(Dart) { "..." } else { ".." });
    !is_range && signs.iter().any(|sign| before.ends_with(sign))
}

/// Whether the token that `path` leads to is the name of a macro whose arguments stay tokens.
fn names_unread_macro(path: &[Node], trees: &Trees) -> bool {
    let [.., call, name] = path else { return false };
    let is_name = call.kind() == "macro_invocation" && call.child(0) == Some(*name);
    is_name && call.child(2).is_some_and(|list| trees.arguments(&list.byte_range()).is_none())
}

/// Whether the token that `path` leads to ends an operation that was read as a callee.
fn is_cut_from_its_call(path: &[Node]) -> bool {
    let end = path.last().map(Node::end_byte);
    path.iter()
        .any(|&call| is_call_of_operation(call) && call.child(0).map(|it| it.end_byte()) == end)
}

/// Whether `node` is what Swift's grammar makes of `a + f(x)`: a call of `a + f`.
fn is_call_of_operation(node: Node) -> bool {
    const CALLEES: [&str; 4] =
        ["call_expression", "navigation_expression", "postfix_expression", "tuple_expression"];
    let callee = node.child(0).filter(|_| node.kind() == "call_expression").map(|it| it.kind());
    callee.is_some_and(|kind| kind.ends_with("_expression") && !CALLEES.contains(&kind))
}
