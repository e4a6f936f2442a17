//! What a rewrite matches in macros, types and imports, and what it says that it left.

use std::path::Path;

use hledit_core::{LeftIn, LineNumber, SyntaxNotice};

use super::meaning::{check, rewrite};
use super::text;
use crate::{Found, Language, Rewriter, Searcher};

#[test]
fn the_arguments_of_rust_macros_are_code() {
    let in_function = |code: &str| format!("fn t() {{ é!(\"é\"); {code} }}");
    for code in [
        "assert!(g(1), \"g(_)\");",
        "vec![g(1); g(2)];",
        "a::b! { x = g(1), }",
        "assert_eq!(vec![format!(\"{}\",\ng(1))], g(2));",
        "m!\n(g(1)); m!(); m!(g(2));",
    ] {
        let [before, after] =
            [code, &code.replace("g(", "h(")].map(|it| in_function(&it.replace("h(_", "g(_")));
        check(&[("a.rs", "g($A)", "h($A)", &before, &after)]);
    }
    check(&[
        ("a.rs", "[$A]", "[$A, 0]", "fn t() { m!(a); m!([b]); }", "fn t() { m!(a); m!([b, 0]); }"),
        (
            "a.rs",
            "g($A)",
            "m!(g($A))",
            "fn t() { g(1); n!(g(2)); }",
            "fn t() { m!(g(1)); n!(m!(g(2))); }",
        ),
        ("a.rs", "dbg!($A)", "$A", "fn t() { m!(dbg!(a) * 2); }", "fn t() { m!(a * 2); }"),
    ]);
}

#[test]
fn likely_matches_that_were_left_are_named() {
    let (call, member) = ([("g($A)", "h($A)")], [("$A.old($$$B)", "$A.new($$$B)")]);
    let deep = format!("fn t() {{ {}g(1){}; }}", "m!(".repeat(9), ")".repeat(9));
    let cases: [(_, _, &[_], _); _] = [
        (
            "a.rs",
            "m! { => g(1) }\nm! { => \"g(1)\", x.g(1), gg(1) }\nm!(g\n(1) =>);",
            &call,
            "Macro 1,3; Qualified 2",
        ),
        ("a.rs", "macro_rules! m {\n  ($a:expr) => { g($a) };\n}", &call, "Macro 2"),
        ("a.rs", "fn t() { stringify!(g(1)); m!(g(1, 2)); } // g(1)", &call, "Macro 1"),
        ("a.rs", "fn t() { g(m!(=> g(1))); }", &call, "Macro 1"),
        ("a.rs", "fn t() { g(m!(g(1)));\ng(g(2)); }", &call, "match_left 1,2"),
        ("a.rs", &deep, &call, "Macro 1"),
        (
            "a.rs",
            "fn t(n: u8) {\n  m!(\"{n:?} n\"); f(\"{n}\");\nm!(\"n\"); }",
            &[("n", "w")],
            "FormatString 2",
        ),
        ("a.c", "#define M(x) g(x)\nvoid t() { g(1); }\n", &call, "Macro 1"),
        ("a.c", "int n;\n#define M (n + 1)\n", &[("n", "w")], "Macro 2"),
        ("a.rb", "g(1)\ng(2) { x }\ng(3, 4)\n", &call, "match_left 2"),
        ("a.kt", "fun t() {\n  g(1) { x }\n}\n", &call, "match_left 2"),
        ("a.sol", "function t() {\n  assembly { x := g(1) }\n}\n", &call, "Unparsed 2"),
        ("a.scala", "import a.B\nimport c.a.B\n", &[("a.B", "d.B")], "Qualified 2; Unparsed 1"),
        ("a.swift", "let a = 1 + g(2)\nlet b = g(1, 2)\n", &call, "Unparsed 1"),
        (
            "a.js",
            "class A {\n  old() {}\n}\nlet old = a.old(1);\nb.old;",
            &member,
            "Declaration 2,5",
        ),
        ("a.py", "class A:\n  def old(s): 'old'\na.old()  # old\n", &member, "Declaration 2"),
        ("a.rs", "impl A {\n  fn old(&self) {}\n}\n", &member, "Declaration 2"),
        ("a.java", "class A {\n  void old() { a.old(); }\n}\n", &member, "Declaration 2"),
        ("a.js", "function log() { console.log(1); }", &[("console.log($A)", "out.info($A)")], ""),
        (
            "a.py",
            "def old(s): pass\na.old()\n",
            &[member[0], ("def old(s): pass", "def new(s): pass")],
            "",
        ),
        ("a.js", "a();\nf(f(1));", &[("a()", "a(\n)"), ("f($A)", "g($A)")], "match_left 2"),
    ];
    for (name, code, ops, want) in cases {
        assert_eq!(rewrite(name, code, ops).1, want, "{code}");
    }
}

#[test]
fn a_file_that_no_op_can_read_is_searched_by_its_words() {
    let mut rewriter = Rewriter::new([("old($A)", "new($A)")]).unwrap();
    let (html, script) = ["a.html", "a.js"].map(|it| Language::of(Path::new(it)).unwrap()).into();
    rewriter.prepare(&[html, script]).unwrap();
    let (page, mut notices) = (text("<p>old bold(1)</p>\n<script>old (1)</script>\n"), Vec::new());
    let lines = rewriter.likely_matches(page.as_str());
    assert_eq!(lines.iter().map(|line| line.get()).collect::<Vec<_>>(), [2]);
    assert!(rewriter.rewrite(html, &page, &mut notices).unwrap().is_none());
    assert_eq!(notices, [SyntaxNotice::MatchesLeft { place: LeftIn::Unparsed, lines }]);
}

#[test]
fn a_name_that_only_starts_as_the_pattern_does_is_no_match() {
    let code = "x = €€€€€€€€\ny = €€€€€€";
    check(&[("a.lua", "€€€€€€F", "w", code, code)]);
}

#[test]
fn a_metavariable_in_a_macro_call_takes_an_expression() {
    for (pat, out, before, after) in [
        (
            "eq!($A, $B)",
            "ok!($A == $B)",
            "eq!(a + 1, x.f()); eq!(a && b, -c,); eq!(a, b, c);",
            "ok!(a + 1 == x.f()); ok!((a && b) == -c); eq!(a, b, c);",
        ),
        ("dbg!($A)", "$A", "m!(dbg!(a + 1) * 2); dbg!(&mut a);", "m!((a + 1) * 2); &mut a;"),
        (
            "p!(\"{}\", $A)",
            "p($A)",
            "p!(\"{}\", a.b()); p!(\"a\", b.c);",
            "p(a.b()); p!(\"a\", b.c);",
        ),
        (
            "f($A, v![$A; $_])",
            "$A",
            "f(a.b, v![a.b; 1 + 2]); f(a, v![b; 1]);",
            "a.b; f(a, v![b; 1]);",
        ),
        (
            "m!($_, n!($A.len(), $$$B))",
            "g($A, $$$B)",
            "m!(-1, n!(a.b.len(), 1, 2));",
            "g(a.b, 1, 2);",
        ),
        ("m!($$$A)", "n!($$$A)", "m!(); m!(a => b); m!(a, b);", "n!(); n!(a => b); n!(a, b);"),
    ] {
        let [before, after] = [before, after].map(|code| format!("fn t() {{ {code} }}"));
        check(&[("a.rs", pat, out, &before, &after)]);
    }
    let code = "fn t() {\n  m!(a.b, C | D if e);\n  m!(a, b, c);\n}";
    assert_eq!(rewrite("a.rs", code, &[("m!($A, $B)", "n!($A, $B)")]).1, "Macro 2");
}

#[test]
fn a_pattern_matches_its_text_in_types_and_imports() {
    for (name, pat, out, code) in [
        ("a.rs", "a::Old", "b::New", "use @; fn f(x: @) -> @<u8> { @::new(); @ { x } }"),
        ("a.go", "p.X", "q.X", "package m\nfunc f(a @) *@ { return @{} }\nvar y = @(1)\n"),
        ("a.ts", "React.FC", "FC", "let a: @<P> = @, b: @;"),
        ("a.cpp", "std::string", "Str", "@ f(const @& a) { return @::npos; }"),
        ("a.cpp", "std::vector", "Vec", "@<int> a;"),
        ("a.java", "a.Old", "b.New", "import @;\nclass A { @ f = new @(@.X); }"),
        ("a.cs", "a.Old", "b.New", "using @;\nclass A { @ f = new @(@.X); }"),
        ("a.kt", "a.Old", "b.New", "import @\nval x: @ = @()\n"),
        ("a.py", "os.path", "ntpath", "import @\nfrom @.a import b\n@.c()\n"),
    ] {
        check(&[(name, pat, out, &code.replace('@', pat), &code.replace('@', out))]);
    }
    check(&[
        (
            "a.py",
            "List[$T]",
            "list[$T]",
            "def f(b: List[A]) -> List[C]: List[D]",
            "def f(b: list[A]) -> list[C]: list[D]",
        ),
        (
            "a.py",
            "Opt[$T]",
            "$T | None",
            "a: Opt[b.C] = 1\nd: Opt[A, B]",
            "a: b.C | None = 1\nd: Opt[A, B]",
        ),
        ("a.py", "T[$$$A]", "t[$$$A]", "a: T[b, c[d]]", "a: t[b, c[d]]"),
        (
            "a.ts",
            "Array<$T>",
            "$T[]",
            "let a: Array<C>, b: Array<A | B>;",
            "let a: C[], b: (A | B)[];",
        ),
        ("a.ts", "$A | $B", "or($A, $B)", "let a: A | B = c | d;", "let a: A | B = or(c, d);"),
        (
            "a.cpp",
            "std::vector<$T>",
            "V<$T, A>",
            "std::vector<const int*> a;",
            "V<const int*, A> a;",
        ),
        (
            "a.rs",
            "Some($X)",
            "Just($X)",
            "fn f() { if let Some(_) = Some(1) {} }",
            "fn f() { if let Just(_) = Just(1) {} }",
        ),
        ("a.c", "f($X)", "g($X)", "int f(int a) { f(1); }", "int f(int a) { g(1); }"),
    ]);
}

#[test]
fn code_that_nearly_matches_is_named() {
    for (name, pat, out, code, want) in [
        ("a.ts", "d($X)", "e($X)", "d<T>(a);\nd?.(a);\nd<T>(a, b);", "1,2"),
        ("a.ts", "$A.has($X)", "$X in $A", "a.b?.has(x);\na?.get(x);", "1"),
        ("a.kt", "$A.has($X)", "$X in $A", "val y = a?.has(x)\n", "1"),
        ("a.py", "a.B", "B", "match x:\n  case a.B: pass\n", "2"),
        ("a.rs", "d($X)", "e($X)", "fn f() { d::<T>(a); }", "1"),
        ("a.rs", "Ok($X)", "Ok(g($X))", "fn f() { let Ok(a) = b; }", "1"),
    ] {
        let left = (code.to_owned(), format!("match_left {want}"));
        assert_eq!(rewrite(name, code, &[(pat, out)]), left);
    }
}

#[test]
fn qualified_calls_and_paths_are_named() {
    for (name, pat, code, want) in [
        ("a.py", "g($A)", "m.g(1)\n# m.g(1)\n'm.g(1)'\nm.gg(1)\n(m\n  .g(2))\n", "1,6"),
        ("a.py", "g($A, longer_word)", "m.g(1, longer_word)\n", "1"),
        ("a.rs", "g($A)", "fn t() { crate::g(1);\nself.g(2);\nm!(a::g(3)); }", "1,2,3"),
        ("a.rs", "g::A", "use crate::g::A;\n", "1"),
        ("a.ts", "g($A)", "a?.g(1);\n[...g(1, 2)]; // see.\ng(1, 2);", "1"),
        ("a.cpp", "g($A)", "void t() { a->g(1);\n::g(2); }", "1,2"),
        ("a.java", "g($A)", "class A { void t() { this.g(1); } }", "1"),
        ("a.lua", "g($A)", "a:g(1)\n", "1"),
        ("a.php", "g($A)", "<?php $a->g(1);\n\\B\\g(2);\n", "1,2"),
    ] {
        let left = (code.to_owned(), format!("Qualified {want}"));
        assert_eq!(rewrite(name, code, &[(pat, &pat.replace('g', "h"))]), left);
    }
    check(&[("a.py", "g($A)", "m.g($A)", "g(1)\n", "m.g(1)\n")]);
}

#[test]
fn a_search_finds_inner_matches_and_names_near_ones() {
    let language = Language::of(Path::new("a.ts"));
    let mut searcher = Searcher::new("g($_, $$$)").unwrap();
    searcher.prepare(language.as_slice()).unwrap();
    let code = text("// g(1)\r\ng(\r\n  g(2), 3);\r\na.g(4);\r\ng<T>(5);\r\ng();\r\n");
    let want = Found { matches: vec![1..3, 2..3], near: [3, 4].map(LineNumber::of).into() };
    assert_eq!(searcher.search(language, &code).unwrap(), want);
    assert_eq!(searcher.search(None, &code).unwrap().near.len(), 5);
}
