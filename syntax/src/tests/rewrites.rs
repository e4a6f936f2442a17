use std::path::Path;

use super::text;
use crate::{Language, Rewriter, SyntaxError};

fn language(name: &str) -> Language {
    Language::of(Path::new(name)).unwrap()
}

fn rewrite(name: &str, content: &str, ops: &[(&str, &str)]) -> Result<Option<String>, SyntaxError> {
    let mut rewriter = Rewriter::new(ops.iter().copied())?;
    rewriter.prepare(&[language(name)])?;
    let text = text(content);
    Ok(rewriter
        .rewrite(language(name), &text, &mut Vec::new())?
        .map(|splices| splices.apply().to_text()))
}

/// Each pattern is rewritten to itself with `new` for `old`.
#[test]
fn everyday_fragments_match_in_each_language() {
    let cases = [
        ("a.sh", "old x\n", "old $A"),
        ("a.c", "void f() { int y = old(x); }\n", "old($A)"),
        ("a.c", "void f() { old(x, y); }\n", "old($$$A);"),
        ("a.c", "int f() { return old; }\n", "return old"),
        ("a.c", "int old(int a) { a++; return a; }\n", "int old($$$P) { $$$B }"),
        ("a.c", "void f() { if (old) { a(); b(); } }\n", "if (old) { $$$B }"),
        ("a.c", "#include <old.h>\n", "#include <old.h>"),
        ("a.cpp", "void f() { a::old(x); }\n", "a::old($A)"),
        ("a.cpp", "void f() { g(p->old(x)); }\n", "$P->old($A)"),
        ("a.h", "namespace n {\nint y = a::old(x);\n}\n", "a::old($A)"),
        ("a.h", "int y = old(x);\n", "old($A)"),
        ("a.cs", "class A { void F() { B.old(x); } }\n", "B.old($A)"),
        ("a.cs", "class A { void old() { a(); } }\n", "void old() { $$$B }"),
        ("a.css", "a { old: red; }\n", "old: $A"),
        ("a.css", "old { b: red; }\n", "old { $$$A }"),
        ("a.dart", "void f() { old(x); }\n", "old($A)"),
        ("a.ex", "old(x)\n", "old($A)"),
        ("a.go", "package a\nfunc f() { old(x) }\n", "old($A)"),
        ("a.go", "package a\nfunc f() { y := fmt.old(x) }\n", "fmt.old($A)"),
        ("a.go", "package a\nfunc f() { fmt.old(x, y) }\n", "fmt.old($$$A)"),
        ("a.go", "package a\nfunc old(a int) { b(); c() }\n", "func old($$$P) { $$$B }"),
        (
            "a.go",
            "package a\nfunc f() {\n\tif old != nil {\n\t\treturn e\n\t}\n}\n",
            "if old != nil {\n\treturn $E\n}",
        ),
        ("a.hs", "f = old x\n", "old $A"),
        ("a.tf", "a = old(x)\n", "old($A)"),
        ("a.tf", "old = 1\n", "old = $A"),
        ("a.html", "<p><old>x</old></p>\n", "<old>$A</old>"),
        ("a.java", "class A { void f() { g(old(x)); } }\n", "old($A)"),
        ("a.java", "class A { void f() { System.out.old(x); } }\n", "System.out.old($$$A)"),
        ("a.java", "class A { void old() { a(); } }\n", "void old() { $$$B }"),
        ("a.java", "class A { void f() { int old = 1; } }\n", "int old = $A"),
        ("a.js", "const old = 1;\n", "const old = $A"),
        ("a.js", "class old { a() {} b() {} }\n", "class old { $$$B }"),
        ("a.js", "class A { old(a) { b(); } }\n", "old($A) { $$$B }"),
        ("a.json", "{\"old\": [1]}\n", "\"old\": $A"),
        ("a.json", "[{\"old\": 1, \"b\": \"c\"}]\n", "{\"old\": $A, \"b\": \"$B\"}"),
        ("a.kt", "fun f() { old(x) }\n", "old($A)"),
        ("a.lua", "local y = old(x)\n", "old($A)"),
        ("a.md", "# old\n\ntext\n", "# old"),
        ("a.nix", "{ a = old x; }\n", "old $A"),
        ("a.php", "<?php $y = old($x);\n", "old($A)"),
        ("a.py", "y = old(x, z=1)\n", "old($$$A)"),
        ("a.py", "def old(a):\n    b()\n    c()\n", "def old($$$P):\n    $$$B"),
        ("a.rb", "y = old(x)\n", "old($A)"),
        ("a.rs", "fn f() { g(x.old()); }\n", "$A.old()"),
        ("a.rs", "fn f() { old!(x, y); }\n", "old!($$$A)"),
        ("a.rs", "fn f() { let old = 1; }\n", "let old = $A"),
        ("a.rs", "fn f(a: old<u8>) {}\n", "old<$T>"),
        ("a.rs", "struct old { a: u8 }\n", "struct old { $$$F }"),
        ("a.scala", "val y = old(x)\n", "old($A)"),
        ("a.sol", "contract A { function f() public { old(x); } }\n", "old($A)"),
        ("a.swift", "let y = old(x)\n", "old($A)"),
        ("a.tsx", "const a = <old b={1} />;\n", "<old b={$A} />"),
        ("a.ts", "let y: number = old(x);\n", "old($A)"),
        ("a.ts", "import { old, b } from './m';\n", "import { old, $$$A } from $M"),
        ("a.js", "export { old } from \"m\";\n", "export { old } from $M;"),
        ("a.yaml", "a:\n  old: 1\n  b: 2\n", "old: $A"),
        ("a.zig", "fn f() void { old(x); }\n", "old($A)"),
        ("a.toml", "[a]\nold = 1\n", "old = $A"),
    ];
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let mut wrong = Vec::new();
    for (name, content, pat) in cases {
        let result = rewrite(name, content, &[(pat, &pat.replace("old", "new"))]);
        if !matches!(&result, Ok(Some(new)) if squeezed(new) == squeezed(&content.replace("old", "new")))
        {
            wrong.push(format!("{name} {pat:?}: {result:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn results_are_exact() {
    let call = [("f($$$A)", "g($$$A)")];
    let cases: [(_, _, &[_], _); _] = [
        (
            "a.js",
            "\u{feff}f(1,\n2,\r\n3);\r\n// f(c)\nf()",
            &call,
            "\u{feff}g(1,\n2,\r\n3);\r\n// f(c)\ng()",
        ),
        ("a.js", "f(f(1));\n", &call, "g(f(1));\n"),
        (
            "a.rs",
            "mod m {\n  fn f() {\n    a();\n  }\n}\n",
            &[("fn f() { $$$B }", "fn g() { $$$B }")],
            "mod m {\n  fn g() {\n    a();\n  }\n}\n",
        ),
        (
            "a.py",
            "if a:\n  f(\n    b,  # why\n    c,\n  )\n",
            &call,
            "if a:\n  g(\n    b,  # why\n    c,\n  )\n",
        ),
        (
            "a.js",
            "f(1, 2,); f(); f(1);\n",
            &[("f($$$A)", "g($$$A, x)")],
            "g(1, 2, x); g(x); g(1, x);\n",
        ),
        (
            "a.py",
            "if a:\n  x()\nelse:\n  y()\n",
            &[("if $C:\n  $$$B", "if $C:\n  $$$B\n  z()")],
            "if a:\n  x()\n  z()\nelse:\n  y()\n",
        ),
        (
            "a.py",
            "with a:  # why\n  x()\n  y()\n",
            &[("with a:\n  $$$B", "$$$B")],
            "# why\nx()\ny()\n",
        ),
        (
            "a.go",
            "package a\nfunc f() {\n\tif a {\n\t\tx()\n\t}\n}\n",
            &[("if $C { $$$B }", "if !$C {\n\t$$$B\n}")],
            "package a\nfunc f() {\n\tif !a {\n\t\tx()\n\t}\n}\n",
        ),
        (
            "a.js",
            "if (a) x(); else if (b) y();\n",
            &[("if ($A) $B", "if (!$A) $B")],
            "if (!a) x(); else if (!b) y();\n",
        ),
        ("a.py", "if a:\n  f(1)\n", &[("f($A)", "f($A)\n")], "if a:\n  f(1)\n\n"),
        (
            "a.py",
            "if a:\n  f(1)\n",
            &[("f($A)", "g('''x\ny''',\n  $A)")],
            "if a:\n  g('''x\ny''',\n    1)\n",
        ),
        ("a.js", "f(1);\r\n", &[("f($A)", "a();\nb($A)")], "a();\r\nb(1);\r\n"),
        ("a.js", "a == a; a == b;\n", &[("$X == $X", "true")], "true; a == b;\n"),
        ("a.js", "f(1);\n", &[("f($A)", "$ + $5 + $a + $A")], "$ + $5 + $a + 1;\n"),
        (
            "a.js",
            "f(1, 2);\nk();\nh(3);\n",
            &[("f($A, $B)", "h($B) + h($A)"), ("h($A)", "long($A)"), ("k()", "")],
            "long(2) + long(1);\nlong(3);\n",
        ),
        (
            "a.go",
            "package a\nfunc a() {\n\tf(1)\n}\n",
            &[("f($A)", "if ok {\n\tf($A)\n}")],
            "package a\nfunc a() {\n\tif ok {\n\t\tf(1)\n\t}\n}\n",
        ),
        (
            "a.py",
            "if a:\n  f(1,\n    '''x\n  y''')\n",
            &[("f($$$A)", "with b:\n  f($$$A)")],
            "if a:\n  with b:\n    f(1,\n      '''x\n  y''')\n",
        ),
    ];
    for (name, content, ops, want) in cases {
        assert_eq!(rewrite(name, content, ops).unwrap().as_deref(), Some(want));
    }
}

#[test]
fn code_that_the_pattern_leaves_out_makes_it_no_match() {
    for (name, pat, whole, longer) in [
        ("a.py", "$S[:]", "s[:]", "s[:3]"),
        ("a.py", "$S[:]", "s[:]", "s[::]"),
        ("a.py", "d[$K]", "d[1]", "d[1,]"),
        ("a.py", "$_[$_:]", "s[1:]", "s[1:n]"),
        ("a.py", "f($A == $A)", "f(a.b == a.b)", "f(a == a == a)"),
        ("a.py", "f($$$, x)", "f(a, b, x,)", "f(a, x, b)"),
        ("a.py", "f($$$A,)", "f(a,)", "f(a, b)"),
        ("a.py", "assert $A == $B", "assert a == b", "assert a == b == c"),
        ("a.py", "import $A", "import a", "import a, b"),
        ("a.py", "with $A as $F:\n  $$$B", "with a as f:\n  x", "with a as f, b:\n  x"),
        (
            "a.py",
            "if $A:\n  f()\nelse:\n  g()",
            "if a:\n  f()\nelse:\n  g()",
            "if a:\n  f()\n  pass\nelse:\n  g()",
        ),
        ("a.py", "if $A:\n  f()", "if a:\n  f()", "if a:\n  f()\n  pass"),
        ("a.py", r"f('\n')", r"f('\n')", r"f('text\n')"),
        ("a.lua", r"f('\n')", r"f('\n')", r"f('text\n')"),
        ("a.py", r"f(f'\n{$A}')", r"f(f'\n{a}')", r"f(f'text\n{a}')"),
        ("a.py", "f($A, $A)", r"f('a\n', 'a\n')", r"f('a\n', 'b\n')"),
        ("a.rs", "f(\"a\")", "f(\"a\")", "f(b\"a\")"),
        ("a.py", "assert $A is $B", "assert a is b", "assert a is b is c"),
        ("a.rb", "f($A)", "f(a)", "f(a) do b end"),
        ("a.lua", "if $A then $$$B end", "if a then f() end", "if a then f() else g() end"),
        ("a.py", "f(µV)", "f(µV)", "f(1)"),
        ("a.rs", "&$X[..]", "&x[..]", "&x[..n]"),
        ("a.rs", "$X[$A..]", "x[1..]", "x[1..n]"),
        ("a.js", "if ($A) { return }", "if (x) { return; }", "if (x) { return 5 }"),
        ("a.js", "f(new A)", "f(new A)", "f(new A(1))"),
        ("a.sh", "ls $A", "ls a", "ls a b"),
        ("a.zig", "f(_A)", "f(_A)", "f(1)"),
    ] {
        let end = if name == "a.zig" { ";" } else { "" };
        let frame = |code: &str| match name {
            "a.rs" | "a.zig" => {
                format!("fn g() {}{{ {code}{end} }}\n", if name == "a.zig" { "void " } else { "" })
            }
            _ => format!("{code}\n"),
        };
        let rewritten = |code| rewrite(name, &frame(code), &[(pat, "gone")]).unwrap();
        assert_eq!([rewritten(whole), rewritten(longer)], [Some(frame("gone")), None], "{pat}");
    }
}

#[test]
fn a_bare_name_is_renamed_wherever_it_is_no_member() {
    for (name, content) in [
        ("a.ts", "class Old {}\nlet x: Old = new Old(y.Old_, 'Old_');\n"),
        (
            "a.rs",
            "struct Old;\nimpl Old { fn f(x: Old) { m!(Old, x.Old_(), 0..Old); Old::new(x.Old_); } }\n",
        ),
        ("a.go", "package a\ntype Old struct{ next *Old }\n// Old_\n"),
        ("a.java", "class Old { Old a = new Old(); }\n"),
        ("a.cpp", "struct Old { Old *p; };\nint y = Old::f();\n"),
        ("a.py", "class Old: pass\nOld(m.Old_)\n"),
    ] {
        let want = content.replace("Old", "New").replace("New_", "Old");
        let result = rewrite(name, &content.replace("Old_", "Old"), &[("Old", "New")]);
        assert_eq!(result, Ok(Some(want)));
    }
}

#[test]
fn text_that_is_not_a_node_must_match_too() {
    for (name, content, pat) in [
        ("a.yaml", "a: \"x\"\nb: \"old\"\n", "\"old\""),
        ("a.toml", "a = \"x\"\nb = \"old\"\n", "$K = \"old\""),
        ("a.md", "# x (1)\n\n# old (1)\n", "# old (1)"),
        ("a.css", "a { b: 2px; c: 1px; d: old(1px) old(2px); }\n", "old(1px)"),
    ] {
        let new = pat.replace("old", "new");
        let result = rewrite(name, content, &[(pat, &new)]).unwrap();
        assert_eq!(result, Some(content.replacen("old", "new", 1)), "{name}");
    }
    assert_eq!(rewrite("a.md", "See g().\n", &[("f()", "h()")]).unwrap_err().code(), "pattern");
}

/// Ops in one call give what they give one call at a time.
#[test]
fn a_body_that_cannot_hold_the_template_is_pointed_out() {
    let warns = |name, content, pat, out| {
        let (mut rewriter, mut warnings) = (Rewriter::new([(pat, out)]).unwrap(), Vec::new());
        rewriter.prepare(&[language(name)]).unwrap();
        assert!(rewriter.rewrite(language(name), &text(content), &mut warnings).unwrap().is_some());
        warnings.iter().any(|notice| notice.code() == "lone_body")
    };
    for (name, lone, roomy, pat, out) in [
        ("a.py", "if a: f(1)\n", "if a:\n  f(1)\n", "f($A)", "g($A)\nh($A)"),
        ("a.js", "if (a) f(1);\n", "if (a) { f(1); }\n", "f($A)", "g($A); h($A)"),
        ("a.js", "if (a) b(); else f(1);\n", "f(1);\n", "f($A);", ""),
        ("a.c", "void m() { while (a)\n f(1); }\n", "void m() { f(1); }\n", "f($A);", "g();\nh();"),
        ("a.rb", "f(1) if a\n", "if a\n  f(1)\nend\n", "f($A)", "g\nh"),
        ("a.kt", "fun m() { if (a) f(1) }\n", "fun m() { if (a) { f(1) } }\n", "f($A)", "g()\nh()"),
    ] {
        let found = [warns(name, lone, pat, out), warns(name, roomy, pat, out)];
        assert_eq!(found, [true, false], "{lone}");
        assert!(!warns(name, lone, pat, "g(\n  $A\n)"), "{lone}");
    }
    assert!(!warns("a.py", "if a: f(1)\n", "f($A)", "g(); h()"));
}

#[test]
fn ops_compose() {
    let ops = [
        ("f($A)", "g($A, f($A))"),
        ("g($A, $B)", "$B"),
        ("1", "f(22)"),
        ("f($A);", ""),
        ("x", "\ny\n"),
    ];
    let content = "f(1);g(x, 1);\nh(f(\nx), g(f(2), 3));\nf(x);f(3);";
    for order in 0..ops.len().pow(3) {
        let chosen = [order % 5, order / 5 % 5, order / 25].map(|index| ops[index]);
        let run =
            |text: &str, ops: &[_]| rewrite("a.js", text, ops).unwrap().unwrap_or(text.to_owned());
        let stepwise = chosen.iter().fold(content.to_owned(), |text, &op| run(&text, &[op]));
        assert_eq!(run(content, &chosen).trim_end(), stepwise.trim_end(), "{chosen:?}");
    }
}

#[test]
fn bad_ops_are_refused() {
    let deep = format!("{}1{}", "[".repeat(20_000), "]".repeat(20_000));
    for (pat, out, says) in [
        (" ", "a", "empty"),
        ("f($A)", "g($W)", "$W"),
        ("f($$$A)", "g($A)", "it binds $$$A"),
        ("f($_A)", "g($_A)", "$_A"),
        ("f($$$)", "g($$$)", "uses $$$,"),
        ("f(x$A)", "g($A)", "$A"),
        ("f($A)", "\0", "NUL"),
        ("f(((", "a", "does not parse"),
        ("f($A", "a", "does not parse"),
        ("a(); b();", "a", "does not parse"),
        ("$$$A", "a", "only a metavariable"),
        ("$EL", "a", "only a metavariable"),
        (&deep, "a", "does not parse"),
    ] {
        for name in ["a.js", "a.py", "a.rs", "a.c", "a.go", "a.java"] {
            let error =
                rewrite(name, "f(1);\n", &[(pat, out)]).expect_err(&format!("{name} {pat}"));
            assert_eq!(error.code(), "pattern");
            assert!(error.to_string().contains(says) || pat.contains("x$"), "{name}: {error}");
        }
    }
}

#[test]
fn a_pattern_needs_only_one_language() {
    let mut rewriter = Rewriter::new([("fn $F() {}", "")]).unwrap();
    rewriter.prepare(&[language("a.py"), language("a.rs")]).unwrap();
    assert!(rewriter.handles(language("a.rs")) && !rewriter.handles(language("a.py")));
}

#[test]
fn a_file_without_the_literal_is_not_parsed() {
    let too_large = " ".repeat(17 << 20);
    assert_eq!(rewrite("a.js", &too_large, &[("f($A)", "")]), Ok(None));
    assert_eq!(rewrite("a.js", &(too_large + "f"), &[("f($A)", "")]).unwrap_err().code(), "limit");
}

#[test]
fn runaway_work_is_refused() {
    let wide = format!("f(\"{}\");\n", "x".repeat(1 << 20));
    assert_eq!(
        rewrite("a.js", &wide, &[("f($A)", &"$A".repeat(100_000))]),
        Err(SyntaxError::LargeResult)
    );
    let deep = format!("{0}1{1} == {0}1{1};\n", "[".repeat(20_000), "]".repeat(20_000));
    assert_eq!(rewrite("a.js", &deep, &[("$A == $A", "true")]).unwrap_err().code(), "limit");
}
