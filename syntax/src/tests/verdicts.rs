use std::path::Path;

use hledit_core::Repair;

use super::review::{edit, probe};
use super::text;
use crate::check::verdict::{Judge, Verdict};
use crate::lang::limits::Budget;

/// The warnings for a new file with `content`.
fn written(name: &str, content: &str) -> String {
    let ops = format!("insert head:\n+{}", content.replace('\n', "\n+"));
    edit(name, "", &ops, Repair::Never).1
}

/// Each text is valid, and is invalid without any one of its parts between `«` and `»`.
fn assert_parts_are_needed(name: &str, texts: &[&str]) {
    let unmarked = |text: &str| text.replace(['«', '»'], "");
    for text in texts {
        assert_eq!(written(name, &unmarked(text)), "", "{name}: {text}");
        for (start, _) in text.match_indices('«') {
            let (_, rest) = text[start..].split_once('»').unwrap();
            let broken = unmarked(&format!("{}{rest}", &text[..start]));
            assert!(written(name, &broken).starts_with("syntax_error"), "{name}: {broken}");
        }
    }
}

#[test]
fn scripts() {
    assert_parts_are_needed("a.js", &["f(a«,» b, /[«]»/v«)»;", "// @flow\nlet a: ?T = 1;"]);
    assert_parts_are_needed("a.mjs", &["await import(«'»a')"]);
    assert_parts_are_needed("a.d.ts", &["export const a«:» number;"]);
    assert_parts_are_needed("a.tsx", &["<a b«=»{{ c: 1 }}>d & e«</a>»;"]);
    assert_parts_are_needed(
        "a.ts",
        &[
            "interface A { b«:» B«;» c?«:» C, /* d */ d(): void\n  in_e: E }",
            "type A = (b: B) «=»> new () «=»> { c«:» C };",
            "@a() class B { constructor(@c() private d«:» D) {} accessor e = 1; }",
        ],
    );
}

#[test]
fn python() {
    assert_parts_are_needed(
        "a.py",
        &[
            "«def f():\n  »yield from a",
            "«async »def f():\n  await a\n  def g(b=await c): yield from d",
            "«async »def f():\n  async with a: [b async for b in c]",
            "def f(): return (await a for a in b)",
            "await a",
            "«for a in b:\n  »break",
            "«while a:\n  for b in c: pass\n  else: »continue",
            "def f(a, a«2»): f'{a[\"b\"«]»}'",
            "try: a\nexcept B, C«:» pass",
            "try: a\nexcept« B»: pass\nexcept: pass",
        ],
    );
}

#[test]
fn rust() {
    assert_parts_are_needed(
        "a.rs",
        &[
            "fn a() { let gen = c\"b«\"»«;» if let Some(b) = c && d {} }",
            "fn async() { try!(a)«;» dyn }",
            "// A table.\n[1«,» 2]",
            "#[cfg(a b)«]» mod c;",
        ],
    );
}

#[test]
fn go() {
    let body = [
        "for i := 0«;» i < n; i++ {«}»",
        "for k«,» v := range map[string]T{\"a\"«:» {1«,» 2}} {}",
        "if v, ok := a.(*B«)»; ok && v == (T{}) {} else if c {} else {}",
        "switch v := a.(type) {\ncase int, []byte«:»\ndefault«:»\n}",
        "select {\ncase v := «<-c»:\ncase c <- 1:\n}",
        "go func(a, b int, c ...string) (err error) { return }«()»",
        "a «=» b[1:2:3][:]",
        "f(\n1«,»\n)",
        "Loop:\nvar a, b = '\\'«'», `\n«`»",
        "a := 1e+3 + 0x1p-2 + .5 + new(1 + 2«)»",
    ];
    let top = [
        "«import» (\n. \"a\"\nb \"c\"\n)",
        "type A[K comparable, V ~int | *B] struct {\n*C\nD[K]\ne«,» f [2]V `g`\n}",
        "type A interface { b(c int«)» (d, e); ~int | F }",
        "«func» (a *A[T]) b[U any](c func(int) <-chan T)",
    ];
    let body = body.map(|body| format!("func f() {{\n{body}\n}}"));
    for text in body.iter().map(String::as_str).chain(top) {
        assert_parts_are_needed("a.go", &[&format!("«package a\n»{text}")]);
    }
    assert_eq!(probe("a.go", "func a() {\n\tb()\n}\n", "replace 2:\n+\tc()"), None);
    assert_eq!(probe("a.go", "func a() {\n\tb()\n}\n", "replace 2:\n+\tc(1 2)"), Some(2));
}

#[test]
fn data() {
    assert_parts_are_needed("a.json", &["{\"a\"«:» [1e+21, \"\\ud800\",« 2»]}", ""]);
    assert_parts_are_needed(".vscode/tasks.json", &["/* a «*/» [1«,» 2,]"]);
    assert_parts_are_needed("a.json5", &["{a«:» 'b', c: +.5}"]);
    assert_parts_are_needed("a.jsonl", &["{}«\n»[]"]);
    assert_parts_are_needed("a.toml", &["[a«]»\nb «=» { c = 1 }\n[a«.d»]"]);
    assert_parts_are_needed(
        "a.yml",
        &["a: «&b »1\nc: *b", "a:\n  b: [\n    # c\n    'd'\n  «]»", "a:\n  b: \"c\nd«\"»"],
    );
}

/// Each text starts with a line that only libyaml reads, and has no final newline.
#[test]
fn no_yaml_makes_libyaml_panic() {
    let judge = Judge::of(Path::new("a.yaml"), &text("")).unwrap();
    let is_valid = |end: &str| {
        let verdict = judge.verdict(&format!("a:\n  b: 'c\nd'\ne: {end}"), Budget::for_review());
        matches!(verdict.expect(end), Verdict::Valid)
    };
    for end in ["|\n  f", "[!f, !!str, !, g]", "[!<f,g>, '!<',!h,i]"] {
        assert!(is_valid(end), "{end}");
    }
    assert!(!is_valid("\"f\\"));
    let parts = ["[", "{", "]", "!", "!<f>", ",", "\"", "\\", "|\n ", "f", ": ", "? ", "%"];
    for number in 0..parts.len().pow(3) {
        let part = |place| parts[number / parts.len().pow(place) % parts.len()];
        is_valid(&[0, 1, 2].map(part).concat());
    }
}

#[test]
fn shell() {
    assert_parts_are_needed(
        "a.sh",
        &[
            "if a; «then» b; elif c; then d; else e; «fi»",
            "for a in $(b \"c)«\"»«)»; «do» d done; «done»",
            "case a «in»\n(b|c) d ;«;»\n*«)» e\n;«;»\n«esac»",
            "a() { b \"${c#'}'}\" $((1 << 2)«)»; «}»",
            "cat <<-'END' # it's\n\t(don't\n\tEND\na=(b 'c«'»)",
            "[[ $a =~ ^(b|c)$ ]] && d \\\n; e",
            "for ((i = 0; i < 3; i++)) { a; «}»\nselect a in { b\n{ c; «}»",
            "if «a; »then\n  # b\n  «c»\nelse «>d; »fi",
            "while a; do «(b) »done; c() { «((d)) »}; echo do done",
            "coproc a {\n  b\n«}»\ncoproc { c; «}»\ncoproc d done",
            "if a; then cat <<E\n  E\nit's \\\nE\nit's\n«E\n»fi",
            "a=$(cat <<E\nb\n«E»)",
            "case a in b «|» c«)» d;; (if) ;; esac\nfor e «in» f; do g; done",
            "((a) | b«)»",
            "case a in b) c=(d«)» ;; e) ;; esac",
            "#!/bin/zsh\nfor a (b c) {",
        ],
    );
}

#[test]
fn only_balance_counts_in_other_languages() {
    for (name, text) in [
        ("a.c", "«#if A\n»int a = '{' + 1'000; /* ( «*/»\n#endif\n#if 0\nit's\n#endif"),
        ("a.cpp", "auto a = f(R\"x()\")x\"«)»;"),
        ("a.cs", "class A { string b = @\"\\\"; «}»"),
        ("a.css", ".a\\( { b: url(c'd.png); e: \"}«\"» «}»"),
        ("a.dart", "var a = f('${b('c')}'«)»;"),
        ("a.ex", "def a do\n  ~r/(/\n«end»"),
        ("a.hs", "a' = f ('(' {- ) -}«)»"),
        ("a.java", "class A { String b = \"\"\"\n{\"\"\"; «}»"),
        ("a.kt", "fun a() { \"${b(\"}\")}\" «}»"),
        ("a.lua", "if a then b [[ ( ]] «end»"),
        ("a.nix", "{ a = ''{''; «}»"),
        ("a.php", "it's <?php f(<<<A\n(\nA«)»; ?> ("),
        ("a.rb", "def a\n  b if c =~ /\\(/\n  while d do e end\n«end»"),
        ("a.scala", "object A { val b = '{' «}»"),
        ("a.sol", "contract A { «}»"),
        ("a.swift", "f(\"\\(a(\")\"))\"«)»"),
        ("a.tf", "a {\n  b = <<END\n{\nEND\n«}»"),
        ("a.zig", "const a = f(\n\\\\(\n«)»;"),
    ] {
        assert_parts_are_needed(name, &[text]);
    }
}

#[test]
fn a_template_is_judged_only_around_its_values() {
    assert_parts_are_needed("a.yaml", &["a: {{ b }}:c\nd: [e«]»", "{% if a %}\nb: [\n{% endif %}"]);
    assert_parts_are_needed("a.py", &["import {{ cookiecutter.name }}\nf(«)»"]);
    assert_parts_are_needed("a.json", &["{\"a\": <%= b %>«,» \"c\": 1}"]);
}

#[test]
fn a_tag_in_a_string_makes_no_template() {
    assert_parts_are_needed("a.py", &["def f():\n  t(\"{% if a %}b{% endif %}«\"»«)»\n  c = 1"]);
    assert_parts_are_needed("a.go", &["package a\nvar t = P(\"{{range .}}b{{end}}\"«)»"]);
    assert_parts_are_needed("a.js", &["t(\"{{#each a}}b{{/each}}«\"»«)»;"]);
    assert_parts_are_needed("a.json", &["[\"{% a %}\"«,» 1]"]);
    for (name, template) in [
        ("a.py", "{{ header }}\n  a = 1"),
        ("a.py", "a = \"{% if b == \"c\" %}d{% endif %}\""),
        ("a.js", "{{ kind }} a b;"),
        ("a.rs", "const A: u8 = 1 {% if b %} + 1 {% endif %};"),
        ("a.json", "[\"a\" {% if b %}, 1{% endif %}]"),
        ("a.toml", "a = 1 {% if b %}0{% endif %}"),
        ("a.toml", "a = \"b\" {% if c %}# d{% endif %}"),
        ("a.toml", "a = [\"b\"{% if c %}, \"d\"{% endif %}]"),
    ] {
        assert_eq!(written(name, template), "", "{template}");
    }
}

#[test]
fn nesting_past_the_limit_is_skipped() {
    for name in ["a.ts", "a.py", "a.rs", "a.go", "a.yaml", "a.jsonc"] {
        assert_eq!(written(name, &"[".repeat(2001)), "syntax_unchecked", "{name}");
    }
    assert_eq!(written("a.toml", &format!("a = {}", "[".repeat(2001))), "syntax_unchecked");
    assert_eq!(written("a.ts", &"a<".repeat(201)), "syntax_unchecked");
    assert_eq!(written("a.ts", &"a?(b):c=>".repeat(201)), "syntax_unchecked");
    assert_eq!(written("a.js", &("[".repeat(2000) + &"]".repeat(2000))), "");
}

/// No count of brackets sees these, and each is far deeper than a usual stack allows.
#[test]
fn no_depth_overflows_the_stack() {
    for (name, start, level) in [
        ("a.ts", "", "!"),
        ("a.ts", "", "a=>"),
        ("a.ts", "", "new "),
        ("a.ts", "", "(/*)*/"),
        ("a.ts", "type a=", "keyof "),
        ("a.tsx", "", "<a>"),
        ("a.py", "", "-"),
        ("a.py", "", "a."),
        ("a.py", "", "lambda:"),
        ("a.rs", "const A: u8 = ", "!"),
        ("a.rs", "type A = ", "&"),
        ("a.go", "package a; var a ", "[]"),
        ("a.json", "", "["),
        ("a.c", "", "("),
    ] {
        let warning = written(name, &format!("{start}{}", level.repeat(20_000)));
        assert_eq!(warning, "syntax_error 1", "{name}: {level}");
    }
    assert_eq!(written("a.sh", &"$(".repeat(20_000)), "");
}

#[test]
fn spaces_in_a_recipe() {
    let file = "A = 1\nall: b\n\tone\n\n# note\n\ttwo \\\n\t\tthree\ndefine B\nc:\nendef\n";
    for (ops, warns) in [
        ("replace 3:\n+    cc -o a:b", true),
        ("replace 6:\n+  @two \\", true),
        ("insert after 2:\n+ $(CC) a", true),
        ("replace 7:\n+    three", false),
        ("insert after 1:\n+  $(C)", false),
        ("insert after 2:\n+  export C=1 && d\n+  e", true),
        ("insert after 3:\n+  C := 2", true),
        ("insert after 7:\n+  C := 2\n+\tD := 3", false),
        ("insert after 3:\n+  c: d", false),
        ("insert after 3:\n+ifdef C\n+  D := 2\n+else\n+\te\n+endif", false),
        ("insert after 9:\n+  one", false),
        ("insert head:\n+.RECIPEPREFIX := $() $()\nreplace 3:\n+ one", false),
    ] {
        let want = if warns { "recipe_spaces" } else { "" };
        assert_eq!(edit("Makefile", file, ops, Repair::Allowed).1, want, "{ops}");
        assert_eq!(edit("notes", file, ops, Repair::Allowed).1, "", "{ops}");
    }
}

/// Every subset of a conflict's markers is deleted, below a heading and above another conflict.
#[test]
fn conflict_markers_go_together() {
    let conflict = "<<<<<<< a\r\n1\r\n=======\r\n2\r\n>>>>>>> b\r\n";
    let file = format!("Heading\r\n=======\r\n{conflict}{conflict}");
    for subset in 1..8 {
        let lines = [3, 5, 7].into_iter().enumerate().filter(|(bit, _)| subset >> bit & 1 == 1);
        let ops: String = lines.map(|(_, line)| format!("delete {line}\n")).collect();
        let want = if subset == 7 { "" } else { "conflict_marker" };
        assert_eq!(edit("f", &file, &ops, Repair::Allowed).1, want, "{ops}");
    }
    let half_done = "1\n=======\n2\n>>>>>>> b\n";
    assert_eq!(edit("f", half_done, "delete 2", Repair::Allowed).1, "conflict_marker");
    assert_eq!(edit("f", half_done, "delete 1", Repair::Allowed).1, "");
}

#[test]
fn a_key_that_an_edit_repeats_is_named() {
    for (name, content, ops, is_repeated) in [
        ("a.yml", "a: 1\nb: 2\n", "insert tail:\n+'a': 3", true),
        ("a.yml", "- a: 1\n- b: 2\n  a: 3\n", "delete 2", true),
        ("a.yml", "a: 1\na: 2\n", "replace 2:\n+a: 3", false),
        ("a.yml", "a: a\n", "insert tail:\n+b: {a: [a, a], 1: c, '1': c}\n+---\n+a: 1", false),
        ("a.yml", "a: &a {b: 1}\nc:\n  <<: *a\n", "insert tail:\n+  <<: *a\n+  b: *a", false),
        (
            "a.yml",
            "a: 1\n",
            "insert tail:\n+{{ if b }}\n+c: 1\n+{{ else }}\n+c: 2\n+{{ end }}",
            false,
        ),
        ("a.json", "{\n\"a\": {\"b\": 1}\n}\n", "insert after 1:\n+\"\\u0061\": 1,", true),
        ("a.json", "{\n\"a\": {\"b\": 1}\n}\n", "insert after 1:\n+\"b\": \"a\",", false),
        ("a.json5", "{\na: 1\n}\n", "insert after 1:\n+'a' /* b */: 1,", true),
        ("a.jsonl", "{\"a\": 1}\n", "insert tail:\n+{\"a\": 1}", false),
    ] {
        let want = if is_repeated { "duplicate_key" } else { "" };
        assert_eq!(edit(name, content, ops, Repair::Never).1, want, "{content} {ops}");
    }
}
