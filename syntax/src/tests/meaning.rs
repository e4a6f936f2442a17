//! Rewrites that keep the meaning.

use std::path::Path;

use hledit_core::SyntaxNotice;

use super::text;
use crate::{Language, Rewriter};

/// The new text, and the notices in short, as `Macro 3,4`.
pub(super) fn rewrite(name: &str, content: &str, ops: &[(&str, &str)]) -> (String, String) {
    let (language, text) = (Language::of(Path::new(name)).unwrap(), text(content));
    let (mut rewriter, mut notices) = (Rewriter::new(ops.iter().copied()).unwrap(), Vec::new());
    rewriter.prepare(&[language]).unwrap();
    let splices = rewriter.rewrite(language, &text, &mut notices).unwrap();
    let short = notices.iter().map(|notice| {
        let (kind, lines) = match notice {
            SyntaxNotice::MatchesLeft { place, lines } => (format!("{place:?}"), lines),
            SyntaxNotice::NestedMatch { lines }
            | SyntaxNotice::LongerMatch { lines }
            | SyntaxNotice::LoneBody { lines }
            | SyntaxNotice::Regrouped { lines }
            | SyntaxNotice::TokenDropped { lines, .. } => (notice.code().to_string(), lines),
            other => panic!("{other:?}"),
        };
        format!("{kind} {}", lines.iter().map(ToString::to_string).collect::<Vec<_>>().join(","))
    });
    let new = splices.map_or(content.to_owned(), |splices| splices.apply().to_text());
    (new, short.collect::<Vec<_>>().join("; "))
}

/// Each case is a file's name, a pattern, a template, and code before and after. None has a notice.
pub(super) fn check(cases: &[(&str, &str, &str, &str, &str)]) {
    let mut wrong = Vec::new();
    for &(name, pat, out, before, after) in cases {
        for line_break in ["\n", "\r\n"] {
            let [before, after] = [before, after].map(|code| code.replace('\n', line_break));
            let found = rewrite(name, &before, &[(pat, out)]);
            if found != (after, String::new()) {
                wrong.push(format!("{name}: {pat} to {out} in {before:?} gives {found:?}"));
                break;
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn parentheses_go_where_they_are_needed_and_nowhere_else() {
    let code = "y = d(a + 1) + d(b) * 3 + 4 / d(c - 1) + -d(g(1 + 2))";
    let want = "y = (a + 1) * 2 + b * 2 * 3 + 4 / ((c - 1) * 2) + -(g(1 + 2) * 2)";
    for (name, frame) in [
        ("a.c", "void f() { _; }"),
        ("a.cpp", "void f() { _; }"),
        ("a.cs", "class A { void F() { _; } }"),
        ("a.dart", "void f() { _; }"),
        ("a.ex", "_"),
        ("a.go", "package a\nfunc f() { _ }"),
        ("a.java", "class A { void f() { _; } }"),
        ("a.js", "_"),
        ("a.kt", "fun f() { _ }"),
        ("a.lua", "_"),
        ("a.py", "_"),
        ("a.rb", "_"),
        ("a.rs", "fn f() { _; }"),
        ("a.rs", "fn f() { m!(n![_]); }"),
        ("a.scala", "val _"),
        ("a.tsx", "_"),
        ("a.ts", "_"),
        ("a.zig", "fn f() void { _; }"),
    ] {
        check(&[(name, "d($X)", "$X * 2", &frame.replace('_', code), &frame.replace('_', want))]);
    }
}

#[test]
fn captures_and_results_keep_their_binding() {
    check(&[
        (
            "a.js",
            "n($X)",
            "$X == null",
            "!n(a + b); n(a && b);",
            "!(a + b == null); (a && b) == null;",
        ),
        ("a.js", "s($A, $B)", "$A - $B", "s(a - b, c - d);", "a - b - (c - d);"),
        ("a.js", "n($X)", "-$X", "y = n(-a) - n(b);", "y = -(-a) - -b;"),
        (
            "a.js",
            "f($X)",
            "$X.g()",
            "y = [f(1), f(a.b), f(await c), f('')];",
            "y = [(1).g(), a.b.g(), (await c).g(), ''.g()];",
        ),
        ("a.js", "f($X)", "new $X()", "f(g()); f(a.B);", "new (g())(); new a.B();"),
        ("a.js", "f($$$X)", "$$$X * 2", "y = f(a + 1);", "y = (a + 1) * 2;"),
        (
            "a.js",
            "f($X)",
            "$X",
            "y = f(a + 1) * f(b * c) + f(d * e);",
            "y = (a + 1) * (b * c) + d * e;",
        ),
        ("a.js", "f($X)", "$X, 0", "g(f(a));", "g(a, 0);"),
        (
            "a.js",
            "f($X)",
            "log('$X', o.$X, get$X)",
            "f(a.b + 1);",
            "log('a.b + 1', o.a.b + 1, geta.b + 1);",
        ),
        ("a.js", "f($X)", "let y = $X;", "f(a + 1);", "let y = a + 1;"),
        ("a.js", "f($X)", "g($X) // why", "f(1)\nh()\n", "g(1) // why\nh()\n"),
        ("a.js", "N", "a + 1", "y = N * N; z = N;", "y = (a + 1) * (a + 1); z = a + 1;"),
        (
            "a.ts",
            "Id",
            "string | number",
            "let a: Id[], b: Id;",
            "let a: (string | number)[], b: string | number;",
        ),
        ("a.py", "e($A, $B)", "$A == $B", "e(a < b, not c)", "(a < b) == (not c)"),
        (
            "a.py",
            "return $X",
            "return f($X)",
            "def g():\n  return a, b\n",
            "def g():\n  return f((a, b))\n",
        ),
        ("a.py", "f($X)", "$X.g()", "f(a if b else c)", "(a if b else c).g()"),
        ("a.py", "f($X)", "g($X)", "f(k=1); f(*a)", "g(k=1); g(*a)"),
        (
            "a.rs",
            "e($A, $B)",
            "assert!($A == $B)",
            "fn f() { e(a && b, c + 1); }",
            "fn f() { assert!((a && b) == c + 1); }",
        ),
        ("a.cpp", "Foo", "a::Foo", "int y = Foo::bar();", "int y = a::Foo::bar();"),
        ("a.c", "Foo", "const Foo", "void f() { Foo x; }", "void f() { const Foo x; }"),
        (
            "a.php",
            "d($X)",
            "$X * 2",
            "<?php $y = d($a + 1) . d($b);",
            "<?php $y = ($a + 1) * 2 . $b * 2;",
        ),
        ("a.lua", "u($X)", "$X:upper()", "y = u('a')", "y = ('a'):upper()"),
        ("a.nix", "d $X", "g $X 1", "h (d a)", "h (g a 1)"),
        ("a.nix", "n", "g 1", "[ n ]", "[ (g 1) ]"),
        ("a.hs", "d $X", "$X + 1", "y = 2 * d a\nz = d b\n", "y = 2 * (a + 1)\nz = b + 1\n"),
        (
            "a.swift",
            "d($X)",
            "$X * 2",
            "let y = d(a + g(1))\nlet z = d(g(1))",
            "let y = (a + g(1)) * 2\nlet z = g(1) * 2",
        ),
        ("a.js", "f($X)", "() => $X", "y = f({ a: 1 });", "y = () => ({ a: 1 });"),
        (
            "a.js",
            "f($X)",
            "{ a: $X }",
            "y = () => f(1); z = f(2);",
            "y = () => ({ a: 1 }); z = { a: 2 };",
        ),
        ("a.js", "c($A, $B)", "$A ?? $B", "y = c(a || b, d);", "y = (a || b) ?? d;"),
        ("a.js", "p($A, $B)", "$A ** $B", "y = p(-a, -b);", "y = (-a) ** -b;"),
        ("a.rs", "e($A, $B)", "$A == $B", "fn f() { e(a < b, c); }", "fn f() { (a < b) == c; }"),
        (
            "a.rs",
            "f($X)",
            "$X.g()",
            "fn h() { f(&a); f(0..n); f(b as u8); }",
            "fn h() { (&a).g(); (0..n).g(); (b as u8).g(); }",
        ),
        (
            "a.js",
            "f($X)",
            "$X + 1",
            "f({}); f(function () {}); y = f({});",
            "({} + 1); (function () {} + 1); y = {} + 1;",
        ),
        ("a.js", "f($X)", "await $X", "y = f(a + b).c * f(d);", "y = (await (a + b)).c * await d;"),
        ("a.py", "f($X)", "$X & 1", "f(a ^ b) ^ f(c & d)", "(a ^ b) & 1 ^ c & d & 1"),
        (
            "a.py",
            "f($X)",
            "$X or c",
            "y = f(a or b); z = f((a + b))",
            "y = a or b or c; z = (a + b) or c",
        ),
        (
            "a.rs",
            "$A.old",
            "$A.new",
            "fn f() { (a + b).old(); a?.old::<T>(); }",
            "fn f() { (a + b).new(); a?.new::<T>(); }",
        ),
        (
            "a.rs",
            "f($X)",
            "if $X { 1 } else { 2 }",
            "fn g() { f(a) - 1; f(S { a }); }",
            "fn g() { (if a { 1 } else { 2 }) - 1; if (S { a }) { 1 } else { 2 }; }",
        ),
        ("a.swift", "n($X)", "-$X", "let y = n(a << b)", "let y = -(a << b)"),
        (
            "a.tf",
            "d($X)",
            "$X * 2",
            "y = d(a + b.c)\nz = d(a.b)\n",
            "y = (a + b.c) * 2\nz = a.b * 2\n",
        ),
        (
            "a.sol",
            "d($X)",
            "$X * 2",
            "function f() { y = d(a == b.c); }",
            "function f() { y = (a == b.c) * 2; }",
        ),
        ("a.scala", "d($X)", "$X.g", "val y = d(a :: b)", "val y = (a :: b).g"),
        ("a.php", "d($X)", "$X * 2", "<?php $y = d(A . B);", "<?php $y = (A . B) * 2;"),
        ("a.zig", "d($X)", "$X.g", "fn f() void { h(d(!a)); }", "fn f() void { h((!a).g); }"),
        ("a.swift", "$A.f()", "$A.g()", "let y = [] == (a + b).f()", "let y = [] == (a + b).g()"),
        ("a.hs", "d $X", "g $X 1", "y = a <|> d b\n", "y = a <|> g b 1\n"),
        ("a.js", "$A + $B", "$B + $A", "y = a - b + c;", "y = c + (a - b);"),
        (
            "a.py",
            "$A and $B",
            "$A or $B",
            "y = not a and b or c; z = d or a and b",
            "y = not a or b or c; z = d or (a or b)",
        ),
        ("a.sh", "old $A", "a $A | b", "old x && c\n", "a x | b && c\n"),
    ]);
}

#[test]
fn what_parentheses_cannot_mend_is_pointed_out() {
    for (pat, out, code) in [
        ("f($X)", "g($X) // why", "y = f(1) + 2;"),
        ("f()", "if (b) g()", "if (a) f(); else h();"),
        ("while ($A) $B", "if ($A) $B else z();", "while (a) if (b) c();"),
    ] {
        assert!(rewrite("a.js", code, &[(pat, out)]).1.contains("regrouped 1"), "{out}");
    }
}

#[test]
fn a_rename_spells_out_shorthand() {
    let (js, rust) =
        ("const { n, a: [b = n] } = f({ n });", "fn f(S { ref n }: S) { m!(S { n }); }");
    for (name, code, want, notices) in [
        ("a.js", js, "const { n: w, a: [b = w] } = f({ n: w });", ""),
        (
            "a.ts",
            "function f({ n = 1 }) { o.n = n; }",
            "function f({ n: w = 1 }) { o.n = w; }",
            "OtherName 1",
        ),
        (
            "a.js",
            "import { n } from 'n'; export { n };",
            "import { w } from 'n'; export { w };",
            "",
        ),
        ("a.rs", rust, "fn f(S { n: ref w }: S) { m!(S { n: w }); }", ""),
        ("a.rs", "fn f() { m!(S { n: n }); }", "fn f() { m!(S { n: w }); }", "OtherName 1"),
        ("a.rb", "n = 1\nf(n:)\n", "w = 1\nf(n: w)\n", ""),
    ] {
        assert_eq!(rewrite(name, code, &[("n", "w")]), (want.to_owned(), notices.to_owned()));
    }
}

#[test]
fn a_deletion_leaves_no_separator_and_no_empty_line() {
    let call = |name, before, after| (name, "f($$$A)", "", before, after);
    check(&[
        call("a.js", "a();\n  f(1,\n    2);\n\nb();\n", "a();\n\nb();\n"),
        call("a.js", "f(); f();\na(); f(); b(); f();\n", "a(); b();\n"),
        call("a.js", "a();\nf();\nf()", "a();"),
        call("a.js", "f();\n", ""),
        call("a.js", "switch (a) { case 1: f(); b(); }", "switch (a) { case 1: b(); }"),
        call("a.js", "\u{feff}f();\na();\n", "\u{feff}a();\n"),
        call("a.js", "{\n  f(); // why\n}\n", "{\n  // why\n}\n"),
        call("a.js", "// eslint-disable-next-line\nf();\na();\n", "a();\n"),
        call("a.js", "g([f(), a, f(), b, f(), f()]);\n", "g([a, b]);\n"),
        call("a.js", "g(\n  a,\n  f(),\n  b,\n);\n", "g(\n  a,\n  b,\n);\n"),
        call("a.js", "for (f(); ; ) { return f(); }\n", "for (; ; ) { return ; }\n"),
        call("a.js", "f()\n;[a].g()\n", ";[a].g()\n"),
        call("a.py", "f(); a = 1; f()\nif a:\n  f()\n  b()\n", "a = 1\nif a:\n  b()\n"),
        call("a.rs", "fn g() {\n  #[cfg(a)]\n  f();\n  a(); f()\n}\n", "fn g() {\n  a();\n}\n"),
        call(
            "a.go",
            "package a\nfunc g() {\n\tf()\n\tf(); a()\n}\n",
            "package a\nfunc g() {\n\ta()\n}\n",
        ),
        call("a.c", "void g() {\n  f();\n  a();\n}\n", "void g() {\n  a();\n}\n"),
        call("a.cs", "class A { void G() {\n  f();\n} }\n", "class A { void G() {\n} }\n"),
        call("a.kt", "fun g() {\n  f();\n  a()\n}\n", "fun g() {\n  a()\n}\n"),
        call("a.lua", "f();\na()\n", "a()\n"),
        call("a.php", "<?php\nf();\na();\n", "<?php\na();\n"),
        ("a.js", "if (x) { $$$B }", "$$$B", "if (x) {}\nif (x) { a(); }\n", "a();\n"),
        ("a.rs", "fn f() {}", "", "/// F.\n#[test]\nfn f() {}\nfn g() {}\n", "fn g() {}\n"),
        ("a.py", "def f(): $$$B", "", "@a\ndef f(): pass\ndef g(): pass\n", "def g(): pass\n"),
        ("a.json", "\"b\": $V", "", "{\n  \"a\": 1,\n  \"b\": 2\n}\n", "{\n  \"a\": 1\n}\n"),
        ("a.css", "top: $V", "", "a {\n  top: 0;\n  left: 0;\n}\n", "a {\n  left: 0;\n}\n"),
        ("a.sh", "f $A", "", "f a\ncase x in y) f b;; esac\n", "case x in y) ;; esac\n"),
    ]);
    for pat in ["f()", "f();"] {
        let kept = ("if (a) ;\nb();\n".to_owned(), "lone_body 1".to_owned());
        assert_eq!(rewrite("a.js", "if (a) f();\nb();\n", &[(pat, "")]), kept);
    }
}

#[test]
fn a_rewrite_to_the_same_text_changes_no_byte() {
    let code = "f( 1,2 );\nf(\n  a, // why\n  f(b, c),\n);\nasync function g() {}";
    let same = |pat| ("a.js", pat, pat, code, code);
    check(&[same("f($A, $B)"), same("f($$$A)"), same("function g() {}"), same("a")]);
}

#[test]
fn a_deletion_that_changes_the_code_around_it_is_pointed_out() {
    for (name, code, line) in [
        ("a.js", "x = f(3)\ng()\n", 1),
        ("a.js", "x =\n  f(3)\n// why\ng()\n", 2),
        ("a.js", "await f(2)\ng()\n", 1),
        ("a.js", "a = b\nf(1);\n[1].map(g)\n", 2),
        ("a.js", "x = f(1) - b;\n", 1),
        ("a.go", "package m\nfunc h() {\n\tdefer f(2)\n\tg()\n}\n", 3),
        ("a.py", "assert f(2), 'm'\n", 1),
        ("a.py", "y = (f(1), 2)\n", 1),
        ("a.c", "void g() { x = f(1); }\n", 1),
        ("a.lua", "x = f(1)\ng()\n", 1),
    ] {
        assert_eq!(rewrite(name, code, &[("f($X)", "")]).1, format!("regrouped {line}"), "{code}");
    }
    check(&[
        ("a.rs", "#[f]", "", "#[f] pub fn g() {}", "pub fn g() {}"),
        ("a.rs", "f($X)", "", "fn g() { m!(f(1), a); /* a */ f(2); }", "fn g() { m!(a); /* a */ }"),
        (
            "a.rb",
            "f($X)",
            "",
            "if a\n  f(1)\nelse\n  # b\n  f(2)\nend\n",
            "if a\nelse\n  # b\nend\n",
        ),
    ]);
}

#[test]
fn parentheses_go_where_a_grammar_is_too_lenient() {
    check(&[
        ("a.c", "d($X)", "2 * $X", "int f() { x = d(b = 1); }", "int f() { x = 2 * (b = 1); }"),
        ("a.cpp", "d($X)", "$X", "int f() { x = d(b = 1); }", "int f() { x = b = 1; }"),
        (
            "a.java",
            "d($X)",
            "!$X",
            "class A { int x = d(b = 1); }",
            "class A { int x = !(b = 1); }",
        ),
        ("a.cs", "d($X)", "!$X", "class A { int x = d(b = 1); }", "class A { int x = !(b = 1); }"),
        ("a.dart", "d($X)", "2 * $X", "var x = d(b = 1);", "var x = 2 * (b = 1);"),
        ("a.php", "d($X)", "$X->y()", "<?php $x = d(new A);", "<?php $x = (new A)->y();"),
        (
            "a.rs",
            "Box<$T>",
            "&$T",
            "fn f(a: Box<dyn A + B>, b: Box<dyn A>) {}",
            "fn f(a: &(dyn A + B), b: &dyn A) {}",
        ),
        ("a.py", "d($A)", "{$A}", "x = f\"{d(a)}\"", "x = f\"{({a})}\""),
        (
            "a.py",
            "id($X)",
            "$X",
            "y = id(a\n  .b())\nf(id(a\n  .b))\n",
            "y = (a\n  .b())\nf(a\n  .b)\n",
        ),
    ]);
}

#[test]
fn a_match_that_cannot_be_valid_does_not_spoil_the_others() {
    for (name, out, code, want) in [
        ("a.py", "$X is None", "d(*a)\nd(a) == c\n", "\n(a is None) == c\n"),
        ("a.js", "$X ?? e", "d(...a);\nd(a) || c;\n", "\n(a ?? e) || c;\n"),
    ] {
        let (new, _) = rewrite(name, code, &[("d($X)", out)]);
        assert!(new.ends_with(want), "{new}");
    }
}

#[test]
fn a_rename_keeps_keys_and_reaches_interpolations() {
    check(&[
        ("a.dart", "n", "w", "var a = \"$n ${n} n\";", "var a = \"$w ${w} n\";"),
        ("a.dart", "n", "o.w", "var a = \"$n ${n}\";", "var a = \"${o.w} ${o.w}\";"),
        ("a.kt", "n", "o.w", "val a = \"$n ${n}\"", "val a = \"${o.w} ${o.w}\""),
        ("a.cs", "n", "w", "var o = new { n, a = n };", "var o = new { n = w, a = w };"),
        ("a.nix", "n", "w", "let n = 1; in { inherit n; }", "let w = 1; in { n = w; }"),
        ("a.nix", "n", "w", "{ inherit a n b; }", "{ inherit a; n = w; inherit b; }"),
    ]);
    let code = "{ inherit (a) n; }";
    assert_eq!(rewrite("a.nix", code, &[("n", "w")]), (code.to_owned(), "OtherName 1".to_owned()));
}
