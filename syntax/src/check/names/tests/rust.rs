use super::check;

#[test]
fn paths_from_the_crate() {
    check(
        "@ src/lib.rs\nmod a;\nmod b;\n@ src/a.rs\n-pub fn f() {}\npub struct S { a: u8 }\n",
        &[
            ("@ src/b.rs\nuse crate::{a::{self, S,\nf as g}};", "name_gone f@src/b.rs:2"),
            ("@ src/b.rs\nfn g() { crate::a::f::<u8>(); }", "name_gone f@src/b.rs:1"),
            ("+pub use other::{f, g};\n@ src/b.rs\nuse crate::a::f;", ""),
            ("+pub use other::*;\n@ src/b.rs\nuse crate::a::f;", ""),
            ("+define!(f);\n@ src/b.rs\nuse crate::a::f;", ""),
            ("@ src/b.rs\n@ src/bin/c.rs\nuse crate::a::f;", ""),
        ],
    );
}

#[test]
fn modules() {
    check(
        "",
        &[
            (
                "@ src/lib.rs\nmod a;\n@ src/a.rs\npub mod b;\n@ src/a/b.rs > ∅",
                "file_gone @src/a.rs:1",
            ),
            (
                "@ src/lib.rs\n-mod a;\nmod b;\n@ src/a.rs\npub fn f() {}\n@ src/b.rs\nuse crate::a::f;",
                "name_gone a@src/b.rs:1",
            ),
            ("@ src/lib.rs\nmod a;\n@ src/a.rs > src/a/mod.rs", ""),
            ("@ src/lib.rs\n+#[path = \"c.rs\"]\nmod a;\n@ src/a.rs > src/c.rs", ""),
        ],
    );
}
