use std::fmt::Write;
use std::path::Path;

use hledit_core::Definition;

use super::{samples, text};
use crate::{Outline, SyntaxError, may_define, search_word};

/// The line numbers of the items called `name` in a sample.
fn find(file: &str, name: &str) -> Result<String, SyntaxError> {
    let text = text(samples().find(|sample| sample.0 == file).unwrap().1);
    let symbols = Outline::new(Path::new(file), &text, None)?.find(name)?;
    let ranges =
        symbols.iter().map(|symbol| format!("{}..{}", symbol.lines.start + 1, symbol.lines.end));
    Ok(ranges.collect::<Vec<_>>().join(" "))
}

#[test]
fn generic_call_signatures_need_no_semicolons() {
    let signature = "  /** A doc. */\n  <A extends (...a: Array<any>) => any>(a: A): A & B\n";
    let code =
        format!("const f: {{\n{signature}{signature}}} = function(a) {{}}\nfunction g() {{}}\n");
    let outline = Outline::new(Path::new("a.ts"), &text(&code), None).unwrap();
    assert_eq!((outline.unread().len(), outline.named("g")[0].lines.start), (0, 6));
}

#[test]
fn a_near_name_comes_before_its_members() {
    let names = ["Sphinx._init_env", "Sphinx", "other"].map(String::from);
    assert_eq!(crate::closest_names("Sphnix", names.into())[0], "Sphinx");
}

#[test]
fn outline_of_each_sample() {
    let mut table = String::new();
    for (name, content) in samples() {
        let text = text(content);
        let Ok(outline) = Outline::new(Path::new(name), &text, None) else { continue };
        writeln!(table, "{name}").unwrap();
        for symbol in outline.listed() {
            let title = text.line(symbol.title).unwrap();
            writeln!(table, "{:3}..{:<2}| {title}", symbol.lines.start + 1, symbol.lines.end)
                .unwrap();
        }
    }
    insta::assert_snapshot!(table);
}

#[test]
fn items_are_found_by_name() {
    let cases = [
        ("a.c", "name", "8..16"),
        ("a.c", "point_t", "3..5"),
        ("a.c", "MAX", "2..2"),
        ("a.c", "hook", "6..6"),
        ("a.cpp", "Box", "2..13"),
        ("a.cpp", "geo::Box::get", "7..10"),
        ("a.cpp", "Box::~Box", "6..6 14..16"),
        ("a.cpp", "Box::operator<", "11..11"),
        ("a.cs", "Shop.Cart.Add", "6..10"),
        ("a.cs", "Cart.count", "4..4"),
        ("a.go", "Push", "11..18"),
        ("a.go", "Stack.Push", "11..18"),
        ("a.go", "(*Stack).Push", "11..18"),
        ("a.go", "Max", "3..3"),
        ("a.java", "A", "1..14"),
        ("a.java", "A.A", "4..4"),
        ("a.java", "A.toString", "5..9"),
        ("a.js", "A.run", "2..5"),
        ("a.js", "A.old", "14..14"),
        ("a.js", "go", "9..13"),
        ("a.js", "LIMIT", "8..8"),
        ("a.md", "Guide v1.0", "3..17"),
        ("a.md", "## Install", "10..17"),
        ("a.md", "Guide v1.0.Install", "10..17"),
        ("a.md", "Other", "19..21"),
        ("a.py", "go", "11..19 22..23"),
        ("a.py", "A.go", "11..19"),
        ("a.py", "go.inner", "19..19"),
        ("a.rb", "Shop::Cart#add", "4..13"),
        ("a.rb", "Cart.build", "14..14"),
        ("a.rb", "<=>", "15..15"),
        ("a.rs", "Point", "2..9"),
        ("a.rs", "impl Point", "10..20"),
        ("a.rs", "Point::fmt", "11..19"),
        ("a.rs", "fmt", "11..19 22..22"),
        ("a.ts", "A", "1..9"),
        ("a.ts", "A.find", "5..8"),
        ("a.ts", "N.f", "17..17"),
        ("a.tsx", "App", "1..7"),
    ];
    let wrong: Vec<_> =
        (cases.iter().map(|&(file, name, want)| (file, name, want, find(file, name))))
            .filter(|(.., want, found)| found.as_deref() != Ok(want))
            .collect();
    assert_eq!(wrong, []);
}

#[test]
fn locals_parts_of_names_and_wrong_owners_are_not_symbols() {
    for (file, name) in
        [("a.py", "a"), ("a.py", "o"), ("a.py", "B.go"), ("a.py", ""), ("a.md", "0")]
    {
        assert_eq!(find(file, name).unwrap_err().code(), "no_match", "{name}");
    }
}

#[test]
fn a_miss_names_the_closest_first() {
    let message = find("a.java", "tostring").unwrap_err().to_string();
    assert!(message.contains("the closest: A.toString,"), "{message}");
}

#[test]
fn a_miss_says_when_the_file_does_not_parse() {
    for (content, hint) in [("int a;\n", "outline"), ("int a(;\n", "does not parse")] {
        let text = text(content);
        let miss = Outline::new(Path::new("a.c"), &text, None).unwrap().find("b").unwrap_err();
        assert!(miss.to_string().contains(hint), "{miss}");
    }
}

#[test]
fn html_has_no_outline() {
    let error = find("a.html", "f").unwrap_err();
    assert!(error.to_string().contains("not available for Html"), "{error}");
}

fn outline(file: &str, code: &str) -> Outline {
    Outline::new(Path::new(file), &text(code), None).unwrap()
}

fn short(found: impl IntoIterator<Item = Definition>) -> String {
    let short = |it: Definition| {
        format!("{:?} {} {}..{}", it.kind, it.name, it.lines.start + 1, it.lines.end)
    };
    found.into_iter().map(short).collect::<Vec<_>>().join(", ")
}

#[test]
fn each_language_has_its_definitions() {
    let cases = [
        ("a.sh", "X=1\nf() {\n  local y=1\n}\n", "f X y", "Function f 2..4, Variable X 1..1"),
        (
            "a.cs",
            "class C {\n  /// Doc\n  int a, b;\n  void F() { int l; }\n}\n",
            "b l",
            "Variable C.b 2..3",
        ),
        (
            "a.css",
            "@media (x) {\n  .a > b {\n    --c: 1;\n  }\n}\n#d {}\n",
            "--c #d",
            "Variable @media (x)..a > b.--c 3..3, Section #d 6..6",
        ),
        (
            "a.dart",
            "class A {\n  A.of();\n  @override\n  int get v => 1;\n  int n = 1;\n}\ntypedef T = int;\nvoid f() {}\n",
            "of v n T f",
            "Function A.of 2..2, Function A.v 3..4, Variable A.n 5..5, Type T 7..7, Function f 8..8",
        ),
        (
            "a.ex",
            "defmodule A.B do\n  @doc \"x\"\n  def f(0), do: 1\n  def f(n) when n > 0, do: 2\n  defp g, do: 1\nend\n",
            "B B.f g",
            "Module A.B 1..6, Function A.B.f 2..4, Function A.B.g 5..5",
        ),
        (
            "a.hs",
            "-- | Doc\nf :: Int -> Int\nf 0 = 1\nf n = n\n\ndata P = Q\na <+> b = a\n",
            "f P Q <+>",
            "Function f 1..4, Type P 6..6, Variable P.Q 6..6, Function <+> 7..7",
        ),
        (
            "a.java",
            "class A {\n  int a,\n    b;\n  enum E { X }\n}\n",
            "b E.X",
            "Variable A.b 2..3, Variable A.E.X 4..4",
        ),
        ("a.json", "{\n\"a\": {\n\"b::c\": 1\n}\n}\n", "a a.b::c", "Key a 2..4, Key a.b::c 3..3"),
        (
            "a.kt",
            "/** Doc */\nclass A(val p: Int) {\n  fun go() {\n    val l = 1\n  }\n}\nval v = 1\n",
            "A p go l v",
            "Type A 1..6, Variable A.p 2..2, Function A.go 3..5, Variable v 7..7",
        ),
        (
            "a.lua",
            "local M = {}\nfunction M:m()\nend\nM.g = function() end\n",
            "M M.m g",
            "Variable M 1..1, Function M.m 2..3, Function M.g 4..4",
        ),
        (
            "a.nix",
            "let\n  f = x: x;\nin {\n  a.b = 1;\n}\n",
            "f a.b",
            "Function f 2..2, Key a.b 4..4",
        ),
        (
            "a.php",
            "<?php\nclass A {\n  public $p;\n  /** Doc */\n  function m() {}\n}\n",
            "p A::m",
            "Variable A.p 3..3, Function A.m 4..5",
        ),
        (
            "a.scala",
            "object O {\n  val n = 1\n  def go() = 1\n}\n",
            "O n go",
            "Type O 1..4, Variable O.n 2..2, Function O.go 3..3",
        ),
        (
            "a.sol",
            "contract A {\n  uint n;\n  constructor() {}\n  event E();\n}\n",
            "n constructor E",
            "Variable A.n 2..2, Function A.constructor 3..3, Type A.E 4..4",
        ),
        (
            "a.swift",
            "struct A {\n  init() {}\n}\nextension A {\n  func go() {}\n}\n",
            "A init A.go",
            "Type A 1..3, Function A.init 2..2, Function A.go 5..5",
        ),
        (
            "a.tf",
            "resource \"vm\" \"web\" {\n  size = 1\n}\n",
            "vm.web size",
            "Type resource.vm.web 1..3, Variable resource.vm.web.size 2..2",
        ),
        ("a.toml", "[a.b]\nc = 1\n\n[d]\n", "a.b b.c", "Key a.b 1..2, Key a.b.c 2..2"),
        ("a.yml", "jobs:\n  test:\n    a: 1\n\nb: 2\n", "jobs.test", "Key jobs.test 2..3"),
        (
            "a.zig",
            "/// Doc\nconst A = struct {\n  n: u8,\n  fn go() void {}\n};\n",
            "A n go",
            "Type A 1..5, Variable A.n 3..3, Function A.go 4..4",
        ),
    ];
    let mut wrong = Vec::new();
    for (file, code, names, want) in cases {
        let outline = outline(file, code);
        let found = short(names.split(' ').flat_map(|name| outline.named(name)));
        wrong.extend((found != want).then_some((file, found)));
    }
    assert_eq!(wrong, []);
}

#[test]
fn definitions_go_on_past_conflict_markers() {
    for (file, code, want) in [
        (
            "a.py",
            "def f():\n<\n  a\n=\n  b\n>\n  c\ndef g(): pass\n",
            "Function f 1..7, Function g 8..8",
        ),
        ("a.py", "def f():\n  a\n<\n  b\n|\n  c\n=\n>\nd\n", "Function f 1..8"),
        ("a.py", "<\ndef f(): a\n=\ndef f(): b\n>\n", "Function f 2..2, Function f 4..4"),
        (
            "a.rs",
            "mod m {\n<\nfn f(a: A) {\n=\nfn f() {\n>\n}\nfn g() {}\n}\n",
            "Module m 1..9, Function m.f 2..7, Function m.g 8..8",
        ),
        ("a.md", "# A\n<\nb\n=\nc\n>\nd\n", "Section A 1..7"),
    ] {
        let marked = |line: &str| match line {
            "<" | "|" | ">" => format!("{} side\r\n", line.repeat(7)),
            "=" => "=======\r\n".to_owned(),
            _ => format!("{line}\r\n"),
        };
        assert_eq!(
            short(outline(file, &code.lines().map(marked).collect::<String>()).listed()),
            want
        );
    }
}

#[test]
fn a_line_is_in_its_innermost_definition() {
    let outline = outline("a.py", "import a\nclass A:\n  def f(s):\n    b\n  n = 1\nc\n");
    let found =
        outline.enclosing(&[0, 3, 4, 5]).into_iter().map(|it| it.map(|it| (it.name, it.depth)));
    let want = [None, Some(("A.f".to_owned(), 1)), Some(("A".to_owned(), 0)), None];
    assert_eq!(found.collect::<Vec<_>>(), want);
}

#[test]
fn a_file_is_ruled_out_by_its_words() {
    assert_eq!(["Box<T>::get", "impl A<B>", "<=>"].map(search_word), ["get", "A", ""]);
    for (file, code, want) in [
        ("a.py", "async def go(): pass", true),
        ("a.py", "def gone(): a.go()", false),
        ("a.rs", "macro_rules! go {}", true),
        ("a.c", "int go();", true),
    ] {
        assert_eq!(may_define(Path::new(file), code, "A.go"), want, "{code}");
    }
}
