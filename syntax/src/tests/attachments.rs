use std::path::Path;

use hledit_core::{LineNumber, Rows, SharedGap, Splice, Splices, Structure, SyntaxNotice, Text};

use super::text;
use crate::Parsed;
use crate::structure::detached::detached;

/// `marked` as each of the ways in which people save a file.
fn savings(marked: &str) -> [Text; 4] {
    let plain = marked.replace(['«', '»', '▸'], "");
    [&plain, &plain.replace('\n', "\r\n"), plain.trim_end(), &format!("\u{feff}{plain}")].map(text)
}

fn lines_with(mark: char, marked: &str) -> impl Iterator<Item = usize> {
    marked.lines().enumerate().filter(move |(_, line)| line.contains(mark)).map(|(index, _)| index)
}

/// Each line with `▸` names the block from `«` to `»`.
#[test]
fn a_block_has_what_is_attached_to_it() {
    for (name, marked) in [
        ("a.c", "int a;\n«▸/** A. */\n▸__attribute__((pure))\n▸int f(void) {\n}»\n"),
        ("a.c", "/**********/\n«▸int f(void);»\n"),
        ("a.c", "int a;\n///< Of a.\n«▸int b;»\n"),
        ("a.cpp", "«▸//! A.\n▸template <class T>\n  requires C<T>\n▸[[nodiscard]]\n▸T f() {\n}»\n"),
        ("a.cpp", "«▸template <class T>\n▸template <class U>\n▸void A<T>::f(U) {}»\n"),
        ("a.cpp", "«▸template <\n  class T>\n▸struct A {\n};»\nint x;\n"),
        ("a.cpp", "«▸template <class T>\n▸CONSTEXPR\nT f() {\n}»\n"),
        ("a.cs", "class A {\n«▸/// <summary>\n/// A.\n▸[Pure] [B]\n▸int F() => 1;»\n}\n"),
        ("a.dart", "class A {\n«▸/// A.\n▸@override\n▸int f() {\n}»\n}\n"),
        ("a.ex", "@x 1\n«▸@doc \"\"\"\nA.\n\"\"\"\n▸@spec f() :: a\n▸def f do\nend»\n"),
        ("a.go", "package a\n// Other.\n\n«▸// F.\n//\n//go:noinline\n▸func F() {\n}»\n"),
        ("a.go", "package a\ntype T struct {\n«▸// A.\n▸a int»\n}\n"),
        ("a.go", "package a\nfunc f() {\n// Why.\n«▸g()»\n}\n"),
        ("a.go", "// Copyright X.\n// All rights.\n«▸package a»\n"),
        ("a.go", "package a\n«▸//go:embed a\n▸var a string»\n"),
        ("a.go", "package a\n«▸// #include <a.h>\n▸import \"C\"»\n"),
        ("a.hs", "module A where\n\n«▸-- | A.\n-- More.\n▸data A = A»\n"),
        ("a.java", "class A {\n«▸/**\n * A.\n */\n▸@A(\n1)\n▸@B void f() {\n}»\n}\n"),
        ("a.js", "// X.\n\n\n/** Tools. */\n«// @ts-ignore\n▸import a from 'a';»\n"),
        ("a.js", "/** @jest-environment jsdom */\n«▸test();»\n"),
        ("a.c", "/** Tools. */\n«▸#include <a.h>»\n"),
        ("a.js", "/** @license X */\n«▸import a from 'a';»\n"),
        ("a.js", "a();\n\n/** Other. */\n«▸/** F. */\n// Why.\n▸function f() {}»\n"),
        ("a.js", "a();\n\n/** Other. */\n\n// Why.\n«▸function f() {}»\n"),
        ("a.js", "a();\n\n/** @typedef {string} T */\n«▸function f() {}»\n"),
        ("a.js", "a(); /** Of a. */\n«▸b();»\n"),
        ("a.js", "function f() {\n«▸/** Of nothing. */»\n}\n"),
        ("a.kt", "class A {\n«▸/** A. */\n▸@Test\n▸fun f() {\n}»\n}\n"),
        ("a.lua", "«▸--- F.\n-- @param a\n▸function f(a)\nend»\n"),
        ("a.nix", "{\n«▸/** A. */\n▸a = 1;»\n}\n"),
        ("a.php", "<?php\n«▸/** A. */\n▸#[Pure]\n▸function f() {\n}»\n"),
        ("a.py", "# Part two.\n«▸@a  # why\n# How.\n\n▸@b(\n  1)\n▸def f():\n  pass»\n"),
        ("a.py", "@a\n«▸# How.»\ndef f(): pass\n"),
        ("a.rb", "class A\n«▸# F.\n▸sig { void }\n▸private def f\nend»\nend\n"),
        ("a.rb", "# frozen_string_literal: true\n«▸class A\nend»\n"),
        ("a.rs", "//! Crate.\n#![a]\n«▸/// A.\n/// B.\n\n▸#[a]\n▸fn f() {\n}»\nfn g() {}\n"),
        ("a.rs", "/// A.\n«▸/// B.»\nfn f() {}\n"),
        ("a.rs", "enum E {\n// Why.\n«▸/// A.\n▸#[a]\n▸A,»\nB,\n}\n"),
        ("a.scala", "object A {\n«▸/** A. */\n▸@tailrec\n▸def f = 1»\n}\n"),
        ("a.sol", "contract A {\n«▸/// @notice A.\n▸function f() public {}»\n}\n"),
        ("a.swift", "«▸/// A.\n▸@MainActor\n▸func f() {\n}»\n"),
        ("a.ts", "class A {\n«▸/** A. */\n▸@Get()\n▸f() {\n}»\n}\n"),
        ("a.ts", "«▸/** A. */\n▸@Component({\n})\n▸export class A {}»\n"),
        ("a.ts", "/// <reference path=\"a\" />\n«// @ts-ignore\n▸f();»\n"),
        ("a.zig", "«▸/// A.\n▸pub fn f() void {}»\n"),
    ] {
        let want =
            lines_with('«', marked).next().unwrap()..lines_with('»', marked).next().unwrap() + 1;
        for text in savings(marked) {
            let parsed = Parsed::new(Path::new(name), &text).unwrap();
            for line in lines_with('▸', marked) {
                assert_eq!(
                    parsed.block(LineNumber::of(line)),
                    Ok(want.clone()),
                    "{line} of {marked}"
                );
            }
        }
    }
}

#[test]
fn a_replacement_keeps_the_kinds_that_its_rows_do_not_bring() {
    let rust = "/// Old.\n#[a]\n// Why.\n#[b(1)]\n▸fn f() {}\n";
    let cpp = "/// Old.\ntemplate <class T>\n[[a]]\n▸void f() {}\n";
    let go = "package a\n// Old.\n//go:noinline\n▸func f() {}\n";
    for (name, marked, rows, want, lost) in [
        ("a.rs", rust, "fn g() {}", "/// Old.\n#[a]\n// Why.\n#[b(1)]\nfn g() {}\n", ""),
        ("a.rs", rust, "/// New.\nfn g() {}", "/// New.\n#[a]\n// Why.\n#[b(1)]\nfn g() {}\n", ""),
        ("a.rs", rust, "#[b( 1 )]\nfn g() {}", "/// Old.\n// Why.\n#[b( 1 )]\nfn g() {}\n", "#[a]"),
        ("a.rs", rust, "#[a] fn g() {}", "/// Old.\n// Why.\n#[a] fn g() {}\n", "#[b(1)]"),
        (
            "a.rs",
            "/// Old.\n▸fn f() {}\n",
            "// Why.\nfn g() {}",
            "/// Old.\n// Why.\nfn g() {}\n",
            "",
        ),
        ("a.rs", "enum E {\n#[a]\n▸A,\n}\n", "#[a]\nB(u8),", "enum E {\n#[a]\nB(u8),\n}\n", ""),
        ("a.rs", "▸/// A.\n#[a]\nfn f() {}\n", "/// B.\nfn g() {}", "/// B.\nfn g() {}\n", "#[a]"),
        ("a.rs", "▸/// A.\n/// B.\n#[a]\nfn f() {}\n", "/// C.", "/// C.\n#[a]\nfn f() {}\n", ""),
        (
            "a.cpp",
            cpp,
            "/// New.\n[[a]]\nvoid g() {}",
            "/// New.\ntemplate <class T>\n[[a]]\nvoid g() {}\n",
            "",
        ),
        (
            "a.cpp",
            cpp,
            "template <int N>\nvoid g() {}",
            "/// Old.\ntemplate <int N>\n[[a]]\nvoid g() {}\n",
            "",
        ),
        (
            "a.go",
            go,
            "// New.\nfunc g() {}",
            "package a\n// New.\n//go:noinline\nfunc g() {}\n",
            "",
        ),
        ("a.py", "@a\n▸@b\ndef f(): pass\n", "@c\ndef g(): pass", "@a\n@c\ndef g(): pass\n", ""),
        (
            "a.py",
            "@a\n▸@b\ndef f(): pass\n",
            "@a\n@c\ndef g(): pass",
            "@a\n@c\ndef g(): pass\n",
            "",
        ),
        (
            "a.py",
            "@a\n▸def f(): pass\n",
            "def h(): pass\n\n@a\nasync def f(): h()",
            "def h(): pass\n\n@a\nasync def f(): h()\n",
            "",
        ),
        (
            "a.rs",
            "/// Old.\n#[a]\n▸pub(crate) fn f() {}\n",
            "// For f(x).\n#[b]\npub(crate) fn h() {}\n/// New.\npub(crate) fn f() {}",
            "// For f(x).\n#[b]\npub(crate) fn h() {}\n/// New.\n#[a]\npub(crate) fn f() {}\n",
            "",
        ),
        (
            "a.go",
            "package a\n// Old.\n▸func (a A) f() {}\n",
            "func (a A) h() {}\nfunc (a A) f() {}",
            "package a\nfunc (a A) h() {}\n// Old.\nfunc (a A) f() {}\n",
            "",
        ),
        ("a.py", "@a\n▸def f(): pass\n", "# b\ndef f(): pass", "@a\n# b\ndef f(): pass\n", ""),
        ("a.py", "@a\n▸def f(): pass\n", "def g():\n  f()", "@a\ndef g():\n  f()\n", ""),
        ("a.py", "▸@a\ndef f(): pass\n", "def g(): pass", "def g(): pass\n", ""),
        (
            "a.py",
            "class A:\n  @a\n  ▸def f(): pass\n",
            "  @b(\n  )\n  def g(): pass",
            "class A:\n  @b(\n  )\n  def g(): pass\n",
            "@a",
        ),
        (
            "a.ts",
            "class A {\n@A()\n▸a = 1;\n}\n",
            "/** B. */\nb = 2;",
            "class A {\n/** B. */\n@A()\nb = 2;\n}\n",
            "",
        ),
        (
            "a.ts",
            "class A {\n@A()\n▸f() {}\n}\n",
            "@A()\ng() {}\n}",
            "class A {\n@A()\ng() {}\n}\n}\n",
            "",
        ),
        (
            "a.java",
            "class A {\n@A\n▸void f() {}\n}\n",
            "@B\nA() {}",
            "class A {\n@B\nA() {}\n}\n",
            "@A",
        ),
        ("a.cs", "enum E {\n[A]\n▸X = 1,\n}\n", "[A]\nY = 2,", "enum E {\n[A]\nY = 2,\n}\n", ""),
        (
            "a.ex",
            "▸@spec f :: a\ndef f, do: 1\n",
            "@spec f :: b",
            "@spec f :: b\ndef f, do: 1\n",
            "",
        ),
    ] {
        let line = LineNumber::of(lines_with('▸', marked).next().unwrap());
        for text in savings(marked) {
            let parsed = Parsed::new(Path::new(name), &text).unwrap();
            let found = parsed.replace_block(line, &rows.lines().collect()).unwrap();
            let (above, below) = (0..found.lines.start, found.lines.end..text.line_count());
            let lines = text.lines(above).chain(found.rows.iter()).chain(text.lines(below));
            assert_eq!(lines.collect::<Rows>(), want.lines().collect(), "{rows}");
            let named = found.notices.iter().map(|notice| match notice {
                SyntaxNotice::DecoratorLost { text, .. } => text.as_str(),
                other => panic!("{other:?}"),
            });
            assert_eq!(named.collect::<String>(), lost, "{rows}");
        }
    }
}

#[test]
fn an_edit_that_parts_an_item_from_its_attachments_is_pointed_out() {
    let tests = "#[test]\nfn a() {}\n#[test]\nfn b() {}\n";
    let python = "x = 1\n@a(\n  1\n)\ndef f(x):\n  pass\n";
    for (name, content, lines, rows, want) in [
        ("a.rs", tests, 1..1, "fn c() {}", Some(1)),
        ("a.rs", tests, 3..4, "fn c() {}\nfn b() {}", Some(3)),
        ("a.rs", tests, 1..2, "", Some(1)),
        ("a.rs", tests, 1..1, "fn c() {}\n#[test]", None),
        ("a.rs", tests, 1..1, "#[cfg(\nunix)]", None),
        ("a.rs", tests, 1..2, "fn c() {}", None),
        ("a.rs", tests, 1..3, "", None),
        ("a.rs", tests, 2..2, "fn c() {}", None),
        ("a.rs", "/// A.\n/// B.\nfn a() {}\n", 1..1, "fn c() {}", Some(1)),
        ("a.rs", "// A.\nfn a() {}\n", 1..1, "fn c() {}", None),
        ("a.py", python, 4..4, "def g(): pass", Some(2)),
        ("a.py", python, 4..5, "def g(): pass\ndef f(y):", Some(2)),
        ("a.py", python, 4..5, "def f(y):\n  g()", None),
        ("a.py", python, 3..3, "  , 2", None),
        ("a.ts", "/**\n * A.\n */\nfunction a() {}\n", 3..3, "b();", Some(1)),
        ("a.ts", "/**\n * A.\n */\nfunction a() {}\n", 2..2, "More.", None),
        ("a.go", "package a\n// A.\nfunc A() {}\n", 2..2, "var b int", Some(2)),
        ("a.go", "package a\nfunc A() {\n// Why.\nb()\n}\n", 3..3, "c()", None),
        ("a.cpp", "template <class T>\nvoid a();\n", 1..1, "void b();", Some(1)),
    ] {
        for text in savings(content) {
            let splice = Splice::new(lines.clone(), rows.lines().collect());
            let splices = Splices::new(&text, vec![splice], SharedGap::Refuse).unwrap();
            let notices = detached(Path::new(name), &splices).unwrap_or_default();
            let lines = notices.iter().map(|notice| match notice {
                SyntaxNotice::Parted { line, .. } => line.get(),
                other => panic!("{other:?}"),
            });
            assert_eq!(
                Vec::from_iter(lines),
                Vec::from_iter(want),
                "{rows:?} in {:?}",
                text.as_str()
            );
        }
    }
}

/// The lines with `▸` start inside a string.
#[test]
fn lines_inside_strings_are_known() {
    for (name, marked) in [
        ("a.sh", "f() {\n  cat <<E\n▸  $a\n▸b\n▸E\n  x='a\n▸b'\n}\n"),
        ("a.c", "char *a = \"a\\\n▸b\"\n  \"c\";\n/* a\n b */\n"),
        ("a.cpp", "auto a = R\"(\n▸a\n▸)\";\n"),
        ("a.cs", "var a = @\"a\n▸b\";\nvar b = $\"\"\"\n▸  {a}\n▸  \"\"\";\n"),
        ("a.dart", "var a = '''\n▸a'''\n  'b';\n"),
        ("a.ex", "a = \"\"\"\n▸a\n▸\"\"\"\nb = ~r/\n▸a/x\n"),
        ("a.go", "package a\nvar a = `\n▸a`\n"),
        ("a.hs", "a = [q|\n▸a|]\n"),
        ("a.tf", "a = <<E\n▸a\n▸E\nb = 1\n"),
        ("a.html", "<div>\n<pre>\n▸a\n▸</pre>\n</div>\n"),
        ("a.java", "class A { String a = \"\"\"\n▸a\n▸\"\"\";\n}\n"),
        ("a.js", "a = `\n▸${b}\n▸`;\nb();\n"),
        ("a.kt", "val a = \"\"\"\n▸a\n▸\"\"\"\n"),
        ("a.lua", "a = [[\n▸a]]\nb = 1\n"),
        ("a.nix", "{\na = ''\n▸a\n▸'';\n}\n"),
        ("a.php", "<?php\n$a = <<<E\n▸a\n▸E;\n$b = 'a\n▸b';\n"),
        ("a.py", "a = (f'''\n▸{b}\n▸'''\n  'c')\n"),
        ("a.rb", "a = f(<<A, <<B)\n▸a\n▸A\n▸b\n▸B\nb = 'a' \\\n  'b'\n▸=begin\n▸=end\n"),
        ("a.rs", "fn f() {\n  m!(r#\"\n▸a\"#,\n  \"a\n▸b\");\n}\n"),
        ("a.scala", "val a = s\"\"\"\n▸a\"\"\"\n"),
        ("a.swift", "let a = \"\"\"\n▸a\n▸\"\"\"\n"),
        ("a.ts", "type A = `\n▸${B}`;\n"),
        ("a.toml", "a = '''\n▸a'''\nb = 1\n"),
        ("a.yaml", "a: |\n  b\n  c\nd: e\n  f\n"),
        ("a.zig", "const a =\n  \\\\a\n  \\\\b\n;\n"),
    ] {
        for text in savings(marked) {
            let found = Parsed::new(Path::new(name), &text).unwrap().string_lines();
            let found: Vec<_> = found.into_iter().flatten().collect();
            assert_eq!(found, Vec::from_iter(lines_with('▸', marked)), "{:?}", text.as_str());
        }
    }
}
