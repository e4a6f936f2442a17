//! The lines whose margin is part of a string.

use std::ops::Range;

use ast_grep_language::SupportLang::*;
use tree_sitter::Node;

use crate::lang::kinds::{is_comment, is_string};
use crate::lang::language::Language;
use crate::lang::walk::{lines_of, walk};

/// The lines under `root` that start inside a string, in ascending ranges.
pub(crate) fn string_lines(root: Node, language: Language, text: &str) -> Vec<Range<usize>> {
    let mut inside = Vec::new();
    walk(root, |node, _| {
        let lines = lines_of(node);
        match (language.bundled(), node.kind()) {
            // These start on their first line of text, and the closing word must not move either.
            (Some(Bash), "heredoc_body" | "heredoc_end") => inside.push(lines),
            // Ruby reads `=begin` and `=end` only at the margin.
            (Some(Ruby), "comment") if lines.len() > 1 => inside.push(lines),
            _ if lines.len() == 1 || is_comment(node) => {}
            _ if keeps_margins(node, language, text) => inside.push(lines.start + 1..lines.end),
            _ => return true,
        }
        false
    });
    inside
}

fn keeps_margins(node: Node, language: Language, text: &str) -> bool {
    let is_preformatted = || {
        let name = node.child(0).and_then(|tag| text.get(tag.named_child(0)?.byte_range()));
        name.is_some_and(|name| ["pre", "textarea"].iter().any(|it| name.eq_ignore_ascii_case(it)))
    };
    match (language.bundled(), node.kind()) {
        // A YAML scalar's margin is its structure, and each line of a Zig string has its own mark.
        (Some(Yaml | Zig), _) => false,
        // Several strings in a row.
        (Some(Dart), "string_literal") | (Some(Ruby), "chained_string" | "string_array") => false,
        (Some(Elixir), "charlist" | "sigil")
        | (Some(Haskell), "quasiquote")
        | (Some(Hcl), "heredoc_template")
        | (Some(Html), "quoted_attribute_value")
        | (
            Some(Php),
            "heredoc" | "nowdoc" | "shell_command_expression" | "text" | "text_interpolation",
        )
        | (Some(Ruby), "heredoc_body" | "regex" | "subshell" | "uninterpreted")
        | (Some(Tsx | TypeScript), "template_literal_type") => true,
        (Some(Html), "element") => is_preformatted(),
        _ => is_string(node),
    }
}
