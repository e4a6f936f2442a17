//! Lists in a rewrite: empty ones, and those of several lines.

use super::meaning::check;

#[test]
fn a_list_may_be_empty() {
    let rest = |name, before, after| (name, "f($A, $$$R)", "g($A, $$$R)", before, after);
    check(&[
        rest("a.py", "f(a); f(a,); f(a, b); f()", "g(a); g(a); g(a, b); f()"),
        rest("a.go", "package m\nfunc t() { f(a) }\n", "package m\nfunc t() { g(a) }\n"),
        rest("a.kt", "val x = f(a)\n", "val x = g(a)\n"),
        rest("a.swift", "let x = f(a)\n", "let x = g(a)\n"),
        rest("a.java", "class A { int x = f(a); }", "class A { int x = g(a); }"),
        rest("a.php", "<?php f($a);", "<?php g($a);"),
        ("a.js", "f($$$A, z)", "g($$$A, y)", "f(z); f(a, z);", "g(y); g(a, y);"),
        ("a.js", "f($A, $$$R, z)", "g($$$R, $A)", "f(a, z);", "g(a);"),
        ("a.js", "f($$$A)", "g(1, $$$A)", "f();", "g(1);"),
        ("a.js", "f($A, $$$R)", "g(\n  $A,\n  $$$R,\n)", "f(a);\n", "g(\n  a,\n);\n"),
        ("a.js", "f($A, $$$R)", "g($A, $$$R, $$$R)", "f(a);", "g(a);"),
        ("a.py", "f($A, $$$R)", "g(($A, $$$R))", "f(a)", "g((a,))"),
        ("a.py", "T[$A, $$$R]", "U[$A, $$$R]", "x: T[a] = 1", "x: U[a] = 1"),
        (
            "a.py",
            "def f($A, $$$R): $$$B",
            "def g($A, $$$R): $$$B",
            "def f(s): pass",
            "def g(s): pass",
        ),
        ("a.rs", "m!($A, $$$R)", "n!($A, $$$R)", "fn t() { m!(a + 1); }", "fn t() { n!(a + 1); }"),
    ]);
}

#[test]
fn a_list_leaves_the_last_items_to_what_follows_it() {
    let turn = |name, before, after| (name, "f($$$A, $B)", "g($B, $$$A)", before, after);
    check(&[
        turn("a.py", "f(); f(a); f(a, b); f(a, b, c,)", "f(); g(a); g(b, a); g(c, a, b)"),
        turn("a.js", "f(a, /* x */ b, c);", "g(c, a, /* x */ b);"),
        turn("a.go", "package m\nvar x = f(a, b, c)\n", "package m\nvar x = g(c, a, b)\n"),
        turn("a.php", "<?php f($a, $b, $c);", "<?php g($c, $a, $b);"),
        (
            "a.js",
            "f($$$A, h($X))",
            "g($X, $$$A)",
            "f(h(1), h(2)); f(h(1), 2);",
            "g(2, h(1)); f(h(1), 2);",
        ),
        (
            "a.js",
            "f($$$A, $X, $X)",
            "g($$$A)",
            "f(1, 2, 3, 3); f(3, 3, 1);",
            "g(1, 2); f(3, 3, 1);",
        ),
        (
            "a.js",
            "f($$$A, [$$$B, $C])",
            "g($C, $$$B, $$$A)",
            "f(1, [2], [3, 4, 5]);",
            "g(5, 3, 4, 1, [2]);",
        ),
        (
            "a.js",
            "f([$$$A], $$$A, $B)",
            "g($B)",
            "f([1, 2], 1, 2, 3); f([1], 2, 3);",
            "g(3); f([1], 2, 3);",
        ),
        (
            "a.py",
            "return $$$A, $B",
            "return $B",
            "def f():\n  return 1, 2, 3\n",
            "def f():\n  return 3\n",
        ),
        (
            "a.rs",
            "m!($$$A, $B)",
            "n!($B, $$$A)",
            "fn t() { m!(a, b, c + 1); }",
            "fn t() { n!(c + 1, a, b); }",
        ),
    ]);
}

#[test]
fn a_list_keeps_one_element_to_a_line() {
    let add = |name, before, after| (name, "f($A, $$$B)", "go($A, c, $$$B)", before, after);
    check(&[
        add(
            "a.py",
            "x = f(\n  a,\n  b=1,\n  d=2,\n)\n",
            "x = go(\n  a,\n  c,\n  b=1,\n  d=2,\n)\n",
        ),
        add("a.py", "if x:\n\tf(\n\t\ta\n\t\t, b)\n", "if x:\n\tgo(\n\t\ta, c, b)\n"),
        add("a.py", "f(\n  a,\n)\n", "go(\n  a,\n  c,\n)\n"),
        add("a.py", "f(\n  a, b\n)\n", "go(\n  a, c, b\n)\n"),
        add(
            "a.py",
            "x = f(a,\n      b,\n      d)\n",
            "x = go(a,\n       c,\n       b,\n       d)\n",
        ),
        add(
            "a.py",
            "f(  # $A\n  a,  # one\n  # two\n  b,  # three\n)\n",
            "go(  # $A\n  a,  # one\n  c,\n  # two\n  b,  # three\n)\n",
        ),
        add(
            "a.js",
            "{\n  f(\n    {\n      a,\n    },\n    b\n  );\n}",
            "{\n  go(\n    {\n      a,\n    },\n    c,\n    b\n  );\n}",
        ),
        add("a.py", "f(a, b,\n  d)\n", "go(a,\n   c,\n   b,\n   d)\n"),
        ("a.py", "f($$$A)", "go($$$A, z)", "f(a,\n  b)\n", "go(a,\n   b,\n   z)\n"),
        add("a.js", "f(a, {\n  b,\n});", "go(a, c, {\n  b,\n});"),
        add(
            "a.rs",
            "fn t() {\n  m!(f(\n    a,\n    b,\n  ));\n}",
            "fn t() {\n  m!(go(\n    a,\n    c,\n    b,\n  ));\n}",
        ),
        (
            "a.js",
            "f($A, $B)",
            "g($B, ',', h($A))",
            "f(\n  a, // one\n  b,\n);",
            "g(\n  b,\n  ',',\n  h(a), // one\n);",
        ),
        ("a.js", "f($$$A)", "g($$$A, z)", "f(\n  a,\n  b,\n);", "g(\n  a,\n  b,\n  z,\n);"),
        ("a.js", "f($A, $$$B)", "$A.g($$$B)", "f(\n  a,\n  b,\n  c,\n);", "a.g(\n  b,\n  c,\n);"),
        (
            "a.js",
            "f($A, $$$B)",
            "g($A, [$$$B])",
            "f(\n  a,\n  b,\n  c\n);",
            "g(\n  a,\n  [\n    b,\n    c\n  ]\n);",
        ),
        (
            "a.js",
            "$X.f($A, $B)",
            "$X.g($B, $A)",
            "x\n  .f(\n    a,\n    b,\n  );",
            "x\n  .g(\n    b,\n    a,\n  );",
        ),
        (
            "a.go",
            "f($A, $B)",
            "[]T{$A, $B}",
            "package m\nvar x = f(\n\ta,\n\tb,\n)\n",
            "package m\nvar x = []T{\n\ta,\n\tb,\n}\n",
        ),
    ]);
}
