use std::collections::HashSet;
use std::fmt::Write;
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use ast_grep_language::SupportLang;
use hledit_core::LineNumber;

use super::{samples, text};
use crate::lang::limits::{Budget, Unparsed};
use crate::lang::parse::Source;
use crate::{Language, Parsed, SyntaxError};

fn blocks(name: &str, content: &str) -> Vec<Result<Range<usize>, SyntaxError>> {
    let text = text(content);
    let parsed = Parsed::new(Path::new(name), &text).unwrap();
    (0..text.line_count()).map(|index| parsed.starting_at(LineNumber::of(index))).collect()
}

#[test]
fn every_language_has_a_sample() {
    let languages: HashSet<_> =
        samples().map(|(name, _)| Language::of(Path::new(name)).unwrap()).collect();
    assert_eq!(languages.len(), SupportLang::all_langs().len() + 1);
}

#[test]
fn each_line_of_each_sample() {
    let mut table = String::new();
    for (name, content) in samples() {
        writeln!(table, "{name}").unwrap();
        for ((number, line), block) in (1..).zip(content.lines()).zip(blocks(name, content)) {
            let end = match block {
                Ok(lines) => format!("..{}", lines.end),
                Err(SyntaxError::SharedLine { .. }) => " shared".to_owned(),
                Err(_) => String::new(),
            };
            writeln!(table, "{}", format!("{number:3}{end:7}| {line}").trim_end()).unwrap();
        }
    }
    insta::assert_snapshot!(table);
}

#[test]
fn terminators_and_a_bom_make_no_difference() {
    for (name, content) in samples() {
        let plain = blocks(name, content);
        assert_eq!(blocks(name, &content.replace('\n', "\r\n")), plain, "{name} with CRLF");
        assert_eq!(blocks(name, content.trim_end()), plain, "{name} unterminated");
        assert_eq!(blocks(name, &format!("\u{feff}{content}")), plain, "{name} with a BOM");
    }
}

#[test]
fn other_code_on_the_first_or_last_line_is_refused() {
    let shared = |start, shared| {
        Err(SyntaxError::SharedLine {
            start: LineNumber::of(start),
            shared: LineNumber::of(shared),
        })
    };
    assert_eq!(blocks("a.js", "a(); b();\n")[0], shared(0, 0));
    assert_eq!(blocks("a.py", "a = 1; b = 2\n")[0], shared(0, 0));
    assert_eq!(blocks("a.js", "run(() => {\n}); next();\n")[0], shared(0, 1));
    assert_eq!(blocks("a.js", "f(a,\n  b);\n")[1], shared(1, 1));
}

#[test]
fn a_block_with_no_closer_does_not_take_the_rest_of_the_file() {
    let found = blocks("a.rs", "fn a() {\n    1;\nfn b() {}\n");
    assert_eq!(found[0], Err(SyntaxError::Broken(LineNumber::of(0))));
    assert_eq!(found[2], Ok(2..3));
}

#[test]
fn an_end_that_error_recovery_moved_is_not_trusted() {
    let broken = Err(SyntaxError::Broken(LineNumber::of(0)));
    let swallows = "extern int a (int x)\n     __THROW __nonnull ((1, 4));\n\n\
        extern int b (int x)\n     __THROW __nonnull ((1));\n\nint c (void)\n{\n}\n";
    assert_eq!(blocks("a.h", swallows)[0], broken);
    for (name, content) in [
        ("a.c", "int a = b\n    int c;\n"),
        ("a.cpp", "struct B {\n  int x;\n}\n\nint g() {\n  return 1;\n}\n"),
        ("a.py", "def f():\n    a(1\n\ndef g():\n    b()\n"),
        ("a.py", "if x:\n    a()\nelse\n    b()\nc()\n"),
        ("a.rs", "fn f() {\n    a(\"x);\n}\n\nfn g() {\n    b(\"y\");\n}\n"),
        ("a.js", "function f() {\n  if (a)\n    b()\n  }\n}\n"),
        ("a.sh", "f()\n  if a; then\n    b\n  fi\n}\n"),
        ("a.go", "func f()\n\ta()\n}\n"),
    ] {
        assert_eq!(blocks(name, content)[0], broken, "{content}");
    }
    for content in [
        "fn f() {\n    foo(a)\n    bar(b);\n}\n",
        "impl A {\n    fn f() {\n        if x {\n            a();\n    }\n    fn g() {}\n}\n",
        "fn f() {\n    if x {\n        a();\n}\n",
    ] {
        let broken = Err(SyntaxError::Broken(LineNumber::of(1)));
        assert_eq!(blocks("a.rs", content)[1], broken, "{content}");
    }
}

#[test]
fn an_error_leaves_the_end_known_if_the_indentation_agrees() {
    let function = "static int\nf()\n{\n  g(1; ;\n#if A\nerror:\n#endif\n\th();\n}\nint x;\n";
    assert_eq!(blocks("a.c", function)[0], Ok(0..9));
    assert_eq!(blocks("a.py", "@a\ndef f():\n    b = = 1\n\ndef g(): pass\n")[0], Ok(0..3));
    assert_eq!(blocks("a.c", "int a;\n/* One,\n   two. */\nint b(;\n")[0], Ok(0..1));
    assert_eq!(blocks("a.toml", "[a]\nb = 1\n[c]\nd = = 2\n")[0], Ok(0..2));
    assert_eq!(blocks("a.rs", "fn f() {\n    let = ;\n    g();\n}\nfn g() {}\n")[0], Ok(0..4));
    assert_eq!(blocks("a.c", "void f() {\n  int a = b\n  int c;\n}\n")[1], Ok(1..2));
}

#[test]
fn deep_nesting_is_walked_without_recursion() {
    let found = blocks("a.json", &("[\n".repeat(50_000) + &"]\n".repeat(50_000)));
    assert_eq!(found[49_999], Ok(49_999..50_001));
}

#[test]
fn an_html_element_with_no_content_takes_none() {
    assert_eq!(
        blocks("a.html", "<div>\n<IMG src=a>\none\ntwo\n</div>\n")[..2],
        [Ok(0..5), Ok(1..2)]
    );
}

#[test]
fn a_kotlin_property_has_its_accessors() {
    let found =
        blocks("a.kt", "class A {\n  var a: Int\n    get() = 1\n    set(v) {}\n  val b = 2\n}\n");
    assert_eq!(found[1..5], [Ok(1..4), Ok(2..3), Ok(3..4), Ok(4..5)]);
}

#[test]
fn the_rest_of_a_header_is_no_block() {
    for (name, content) in [
        ("a.c", "static int\nf(void)\n{\n}\n"),
        ("a.c", "char\n*f(int a,\n  int b);\n"),
        ("a.c", "static\nint\nf(void) {}\n"),
        ("a.c", "int\n__attribute__((pure))\nf(void)\n{\n}\n"),
        ("a.cpp", "void\nA::f() const\n{\n}\n"),
        ("a.java", "class\nA\n{\n}\n"),
    ] {
        let want = [Ok(0..content.lines().count()), Err(SyntaxError::NoBlock(LineNumber::of(1)))];
        assert_eq!(blocks(name, content)[..2], want, "{content}");
    }
    assert_eq!(blocks("a.c", "int a,\n  b,\n  c;\n")[1], Ok(1..2));
    assert_eq!(blocks("a.py", "from a import (\n  b,\n)\n")[1], Ok(1..2));
}

#[test]
fn a_header_may_be_cpp() {
    assert_eq!(blocks("a.h", "template <class T>\nclass A {\n};\n")[0], Ok(0..3));
}

#[test]
fn unknown_and_large_files_are_refused() {
    let refusal = |name, content: &str| Parsed::new(Path::new(name), &text(content)).err();
    assert_eq!(refusal("notes.txt", "a {\n}\n"), Some(SyntaxError::UnknownLanguage));
    assert_eq!(
        refusal("a.js", &" ".repeat(17 << 20)),
        Some(SyntaxError::Unparsed(Unparsed::Large(16 << 20)))
    );
}

#[test]
fn a_parse_stops_when_its_time_is_up() {
    let language = Language::of(Path::new("a.js")).unwrap();
    let spent = Budget::new(usize::MAX, Duration::ZERO);
    let parsed = Source::parse(language, "a();\n".repeat(1000).into(), None, spent);
    assert_eq!(parsed.err(), Some(Unparsed::Slow));
}
