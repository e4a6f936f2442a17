//! Parsing a piece of code that is not a whole file.

use ast_grep_language::SupportLang::*;

use crate::lang::language::Language;
use crate::lang::limits::Budget;
use crate::lang::parse::Source;

/// Code to put before and after a fragment so that it is a whole file, likeliest first.
fn frames(language: Language) -> &'static [(&'static str, &'static str)] {
    match language.bundled() {
        // At the top level of these, a call reads as a declaration or a conversion.
        Some(C | Cpp) => &[("void f() {\n", "\n}"), ("void f() {\n", ";\n}"), ("", ""), ("", ";")],
        Some(Go) => &[("func f() {\n", "\n}"), ("", "")],
        Some(CSharp | Java | JavaScript | Tsx | TypeScript) => {
            &[("", ""), ("", ";"), ("class C {\n", "\n}"), ("x = ", ";"), ("x = {\n", "\n};")]
        }
        Some(Rust) => &[
            ("", ""),
            ("", ";"),
            ("type T = ", ";"),
            ("fn f() { match x {\n", "\n} }"),
            ("struct S {\n", "\n}"),
        ],
        Some(Php) => &[("<?php\n", ""), ("<?php\n", ";"), ("<?php class C {\n", "\n}")],
        Some(Dart) => {
            &[("void f() {\n", "\n}"), ("void f() {\n", ";\n}"), ("", ""), ("class C {\n", "\n}")]
        }
        Some(Solidity) => &[
            ("function f() {\n", "\n}"),
            ("function f() {\n", ";\n}"),
            ("contract C {\n", "\n}"),
            ("", ""),
        ],
        Some(Zig) => &[("fn f() void {\n", "\n}"), ("fn f() void {\n", ";\n}"), ("", "")],
        Some(Css) => &[("a {\n", ";\n}"), ("a {\n", "\n}"), ("", ""), ("a { b: ", "; }")],
        Some(Json) => &[("", ""), ("{", "}")],
        Some(Nix) => &[("", ""), ("{\n", "\n}"), ("{\n", ";\n}")],
        Some(Haskell) => &[("x = ", ""), ("", "")],
        Some(Hcl | Lua) | None => &[("", ""), ("x = ", "")],
        _ => &[("", "")],
    }
}

/// `fragment` parsed in each frame, with the byte at which it starts; those with no error first.
pub(crate) fn readings(fragment: &str, language: Language) -> Vec<(Source<'static>, usize)> {
    let budget = Budget::for_review();
    let mut readings: Vec<_> = (frames(language).iter())
        .filter_map(|(before, after)| {
            let text = format!("{before}{fragment}{after}").into();
            Some((Source::parse(language, text, None, budget).ok()?, before.len()))
        })
        .collect();
    readings.sort_by_key(|(source, _)| source.tree.root_node().has_error());
    readings
}
