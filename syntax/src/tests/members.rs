//! A rename of a variable leaves members, and names them.

use super::meaning::rewrite;

/// In each text, `§` is the variable `n`, which is renamed, and a plain `n` is left.
#[test]
fn a_rename_leaves_members_in_every_language() {
    let cases = [
        ("a.py", "get(n=§); c.n = §.x\nimport a.n\nmatch §:\n  case P(n=§) | a.n: pass\nv: a.n\n"),
        (
            "a.py",
            "class A:\n  n = §\n  m = n\n  def f(s, §): s.n = §\nclass B:\n  @§.setter\n  def g(s): §\n",
        ),
        ("a.py", "class A:\n  def n(s): return §\ndef §(): pass\n"),
        ("a.java", "class A { @X(n = §) void f(int §) { this.n = §; a.n(§); g(A::n); } }"),
        (
            "a.java",
            "class A { int f() { return n; } int m, n; A(int §) { this.n = §; }\nvoid g() { n++; { int § = 1; h(§); } n++; for (int § : l) h(§); h(§ -> §); } }",
        ),
        ("a.java", "record R(int n) { int f() { return n; } }\nenum E { n }\nclass § { §() {} }"),
        ("a.rb", "§ = 1\na.n(§); a.n = §; f(n: §); a&.n\n"),
        (
            "a.rb",
            "class A\n  def n; end\n  def n=(§); @a = §; end\n  def f; g(n); § = 1; §; end\nend\n",
        ),
        (
            "a.cs",
            "class A { void F(int §) { a.n = §; a?.n(); a.n<T>(); f(n: §); f(§); var p = new P { n = § };\nvar q = new { n = § }; q = p with { n = § }; var b = x is { n: 1 }; } }",
        ),
        ("a.cs", "class A { int n { get; } int F() { g(§ => §); return n; } }"),
        ("a.kt", "fun f(§: Int) {\n  a.n = §\n  a?.n(§)\n  f(n = §)\n  g(A::n, ::§)\n}\n"),
        (
            "a.kt",
            "class A(val n: Int) {\n  fun f() = n\n  fun g() {\n    val § = 1\n    h(§)\n  }\n}\n",
        ),
        (
            "a.swift",
            "let § = 1\na.n = §\nf(n: §, .n, (n: §, 2))\nfunc g(n §: Int) {}\nclass A {\n  var n = 1\n  func f() { h(n) }\n}\n",
        ),
        (
            "a.scala",
            "def f(§: Int) = { a.n = §; f(n = §); a n § }\nclass A { val n = 1\n  def g = n }\n",
        ),
        (
            "a.dart",
            "void f(int §) { a.n = §; a?.n(); f(n: §); a..n = §; }\nclass A { int n; A(this.n); int f() => n; }",
        ),
        ("a.rb", "class A\n  attr_reader :n\n  def f; n; end\n  def g(§); @n = §; end\nend\n"),
        ("a.lua", "a.n = §; a:n(§); t = { n = §, [§] = 1, § }\n"),
        (
            "a.php",
            "<?php $a->n = $§; $a->n(); A::n(); f(n: $§); $a->$§; A::$n; class A { public $n; function n() {} }",
        ),
        ("a.ex", "§ = a.n\nf(n: §)\n@n 1\nA.§()\n"),
        ("a.go", "package m\nfunc f() { a.n = T{n: §}; _ = map[K]V{§: §}; _ = []T{{n: §}} }\n"),
        (
            "a.zig",
            "fn f(§: u8) void { a.n = §; _ = .{ .n = § }; _ = .n; }\nconst A = struct { n: u8 };",
        ),
        ("a.sol", "contract A { struct S { uint n; } function f(uint §) { a.n = §; f({n: §}); } }"),
        ("a.nix", "let § = 1; in { n = §; a.n = §.n; b = rec { § = 1; }; }"),
        ("a.tf", "n = [for § in var.n : { n = § }]\n"),
        ("a.hs", "f § = r { n = § }\n"),
        ("a.cpp", "struct A { int n; A(int §): n(§) {} int f() { return n; } };\nint § = a.n;"),
        ("a.rs", "impl A { fn n(&self, §: u8) { self.n(§); } }\nfn §() { a::§(); }"),
        ("a.tsx", "<a n={§.n} />;"),
    ];
    let mut wrong = Vec::new();
    for (name, marked) in cases {
        let (code, want) = (marked.replace('§', "n"), marked.replace('§', "w"));
        let has_member = |line: &str| line.split(|c: char| !c.is_alphabetic()).any(|it| it == "n");
        let lines = want.lines().zip(1..).filter(|(line, _)| has_member(line));
        let lines: Vec<_> = lines.map(|(_, number)| format!("{number}")).collect();
        let found = rewrite(name, &code, &[("n", "w")]);
        if found != (want, format!("OtherName {}", lines.join(","))) {
            wrong.push(format!("{name}: {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_swift_parameter_keeps_its_label() {
    let found = rewrite("a.swift", "func f(n: Int) { g(n) }\n", &[("n", "w")]);
    assert_eq!(found.0, "func f(n w: Int) { g(w) }\n");
}

#[test]
fn a_php_variable_is_not_a_property() {
    let found = rewrite("a.php", "<?php $n = 1;\nclass A { public $n; }\n", &[("$n", "$w")]);
    assert_eq!(found, ("<?php $w = 1;\nclass A { public $n; }\n".into(), "OtherName 2".into()));
}
