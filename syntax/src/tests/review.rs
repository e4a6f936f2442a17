use std::path::Path;

use hledit_core::plan::{Edit, File, Notice, Request, RowChecks, Target, Utf8, Version, plan};
use hledit_core::{Ops, Repair, SharedGap, Splice, Splices, SyntaxNotice};

use super::{samples, text};
use crate::{Parsed, SyntaxError, Unparsed};

fn review<'t>(path: &Path, splices: Splices<'t>, repair: Repair) -> (Splices<'t>, Vec<String>) {
    let review = crate::check::review::review(path, splices, repair, None);
    (review.splices, review.notices.iter().map(shown).collect())
}

fn shown(notice: &SyntaxNotice) -> String {
    match notice {
        SyntaxNotice::Error { line, .. } => format!("syntax_error {line}"),
        other => other.code().to_string(),
    }
}

/// The file after `ops`, and the warnings.
pub(super) fn edit(name: &str, content: &str, ops: &str, repair: Repair) -> (String, String) {
    let file = File::new(name, Utf8::new(content).unwrap());
    let files = [File { syntax: Box::new(crate::FileSyntax::of(Path::new(name))), ..file }];
    let targets = [Target::new(0, None, Edit::Ops(Ops::parse(ops)))];
    let row_checks = if repair == Repair::Allowed { RowChecks::On } else { RowChecks::Off };
    let plan = plan(&Request { row_checks, ..Request::new(&files, &targets) });
    let new = plan.changes.first().and_then(|change| change.new.as_ref());
    let warnings = plan.outcomes[0].notices.iter().filter_map(|notice| match notice {
        Notice::Syntax(notice) => Some(shown(notice)),
        _ => None,
    });
    (new.map_or(content, |new| new.text().as_str()).to_owned(), Vec::from_iter(warnings).join("\n"))
}

/// The line that the probe names, for an edit that must go in as written.
pub(super) fn probe(name: &str, content: &str, ops: &str) -> Option<usize> {
    let (result, warning) = edit(name, content, ops, Repair::Allowed);
    assert_eq!(result, edit("plain", content, ops, Repair::Never).0);
    let line = || warning.strip_prefix("syntax_error ").unwrap();
    (!warning.is_empty()).then(|| line().parse().unwrap())
}

#[test]
fn every_sample_is_sound() {
    for (name, content) in samples() {
        let empty = text("");
        let all = vec![Splice::new(0..0, content.lines().collect())];
        let splices = Splices::new(&empty, all, SharedGap::Refuse).unwrap();
        assert_eq!(review(Path::new(name), splices, Repair::Allowed).1, [""; 0], "{name}");
    }
}

#[test]
fn a_new_error_is_placed() {
    assert_eq!(probe("a.js", "a();\nb();\n", "replace 2:\n+b(;"), Some(2));
    assert_eq!(probe("a.rs", "fn a() {\n    1;\n}\n", "delete 3"), Some(2));
    assert_eq!(probe("a.json", "{\n\"a\": 1,\n\"b\": 2\n}", "delete 3"), Some(3));
    assert_eq!(probe("a.toml", "a = 1\nb = 2\n", "replace 2:\n+b = = 2"), Some(2));
    assert_eq!(
        probe("a.go", "package a\nfunc f() {\n\ta()\n}\n", "replace 3:\n+\ta() b()"),
        Some(3)
    );
}

#[test]
fn an_old_error_may_move_or_change() {
    let broken = "a();\nb(;\nc();\n";
    for ops in [
        "insert head:\n+z();",
        "replace 2:\n+bb(1;",
        "move 2 after 3",
        "delete 1",
        "replace 2:\n+b();",
    ] {
        assert_eq!(probe("a.js", broken, ops), None, "{ops}");
    }
}

#[test]
fn an_old_error_does_not_hide_a_new_one() {
    let broken = "fn a() { let = 1; }\n\nfn b() {\n    1;\n}\n";
    assert_eq!(probe("a.rs", broken, "replace 4:\n+    1 +;"), Some(4));
    assert_eq!(probe("a.rs", broken, "delete 5"), Some(4));
    assert_eq!(probe("a.rs", broken, "insert tail:\n+\n+fn a() { let = 1; }"), Some(7));
}

#[test]
fn one_more_macro_in_c_is_not_an_error() {
    let file = "API(int) DEPRECATED int a(void);\n\n\n\nint b(void) {\n  return 1;\n}\n";
    assert_eq!(probe("a.c", file, "insert tail:\n+API(int) DEPRECATED int c(void);"), None);
    assert_eq!(probe("a.c", file, "replace 6:\n+  return CALL(1;"), Some(6));
}

#[test]
fn texts_that_a_scanner_cannot_take_are_not_parsed() {
    let stairs = |line: &str| (0..600).map(|depth| " ".repeat(depth) + line).collect::<String>();
    for (name, content) in [
        ("a.py", stairs("if 'a':\n")),
        ("a.yaml", stairs("a:\n")),
        ("a.yaml", "- ".repeat(600)),
        ("a.yaml", "- a\n".repeat(32_768)),
        ("a.kt", "\"${".repeat(600)),
        ("a.rb", format!("f <<{}\na\n", "A".repeat(300))),
    ] {
        let content = text(&content);
        let refusal = Parsed::new(Path::new(name), &content).err();
        assert!(
            matches!(refusal, Some(SyntaxError::Unparsed(Unparsed::Deep | Unparsed::LongYaml))),
            "{name}"
        );
    }
}

#[test]
fn python_layout_is_checked() {
    let file = "def f():\n    a = 1\n    if a:\n        b = 2\n    else:\n        b = 3\n";
    for (ops, line) in [
        ("insert after 2:\n+      c = 1", 3),
        ("insert after 4:\n+      c = 1", 5),
        ("insert head:\n+  import a", 1),
        ("insert head:\n+if a: b\n+    c", 2),
        ("insert head:\n+try:\n+    a", 2),
        ("insert after 2:\n+\tc = 1", 3),
        ("replace 2:\n+    a =\n+    c = 1", 2),
        ("replace 2:\n+    a = 1 + # one\n+        2", 2),
        ("replace 3:\n+    if (a) and\n+       c:", 3),
        ("insert head:\n+import\n+a", 1),
        ("delete 4", 4),
        ("delete 6", 5),
        ("delete 1", 1),
        ("replace 5..6:\n+return b", 5),
    ] {
        assert_eq!(probe("a.py", file, ops), Some(line), "{ops}");
    }
}

#[test]
fn odd_but_valid_python_raises_no_alarm() {
    for rows in [
        "a = 1; \\\n    b = 2",
        "if a: \\\n  b",
        "if a:\n# comment\n        # another\n  b\n   # more\nelse: c; d",
        "\u{c}\ndef f():\n\tx = (1,\n2)\n\treturn x",
        "match a:\n    # comment\n    case 1:\n        pass\n    case _: pass",
        "if a:\n    # comment \\\n    b\n    c",
        "a = 'b' \\\n  'c' + \\\r\n  f(1,\n2)[3:\n4].d",
        "from a import (b, # c\n  d)\nwith (a as b,\n  c): x = '''\n'''",
        "@a(1,\n  2) # c\n\ndef f(a,\n  b) -> T[\n  c]: # d\n  pass",
        "try:\n    a\nexcept* E:\n    b",
        "class A:\n    @a\n    # comment\n    def f(): ...",
    ] {
        let ops = format!("insert tail:\n+{}", rows.replace('\n', "\n+"));
        assert_eq!(probe("a.py", "import a\n", &ops), None, "{rows}");
    }
}

#[test]
fn proven_slips_are_repaired() {
    let rust = "fn a() {\n    1;\n}\n";
    let python = "def f():\n    a = 1\n    b = 2\n    return b\n";
    for (name, content, ops, want) in [
        ("a.rs", rust, "replace 2:\n+    2;\n+}", "fn a() {\n    2;\n}\n"),
        ("a.rs", rust, "replace 2:\n+fn a() {\n+    2;", "fn a() {\n    2;\n}\n"),
        (
            "a.rs",
            "\u{feff}fn a() {\r\n1;\r\n}",
            "replace 2:\n+2;\n+}",
            "\u{feff}fn a() {\r\n2;\r\n}",
        ),
        ("a.rs", rust, "insert head:\n+use b;\nreplace 2:\n+2;\n+}", "use b;\nfn a() {\n2;\n}\n"),
        ("a.json", "{\n\"a\": 1\n}\n", "replace 2:\n+{\n+\"a\": 2\n+}", "{\n\"a\": 2\n}\n"),
        ("a.py", python, "replace 2:\n+a = 3", "def f():\n    a = 3\n    b = 2\n    return b\n"),
        (
            "a.py",
            python,
            "replace 2:\n+if a:\n+  a = 3",
            "def f():\n    if a:\n      a = 3\n    b = 2\n    return b\n",
        ),
        (
            "a.py",
            python,
            "replace 3:\n+        b = 3",
            "def f():\n    a = 1\n    b = 3\n    return b\n",
        ),
        (
            "a.yaml",
            "a:\n  b: 1\n  c: 2\n  d: 3\n",
            "replace 3:\n+ c: 9",
            "a:\n  b: 1\n  c: 9\n  d: 3\n",
        ),
    ] {
        let (result, warning) = edit(name, content, ops, Repair::Allowed);
        assert_eq!(result, want, "{ops}");
        assert!(warning.contains("repaired"), "{ops}: {warning}");
        assert!(edit(name, content, ops, Repair::Never).1.contains("syntax_error"), "{ops}");
    }
}

#[test]
fn without_proof_nothing_is_repaired() {
    // The file was broken, two repairs parse, and the only row is the repeat.
    assert!(probe("a.js", "{\na();\n}\nb(;\n", "replace 2:\n+c();\n+}").is_some());
    assert!(probe("a.js", "{\na();\nb();\n}\n", "replace 3:\n+a();\n+c();\n+}").is_some());
    assert!(probe("a.js", "{\na();\n}\n", "replace 2:\n+}").is_some());
}

/// Each line of each sample is replaced by itself with neighbours, and by itself shifted.
#[test]
fn an_edit_whose_result_parses_is_never_altered() {
    let (mut sound, mut repaired) = (0, 0);
    for (name, content) in samples() {
        let (lines, file, empty) = (content.lines().collect::<Vec<_>>(), text(content), text(""));
        for at in 1..lines.len() - 1 {
            let deeper = format!("  {}", lines[at]);
            for rows in [
                &lines[at - 1..=at],
                &lines[at..=at + 1],
                &lines[at - 1..=at + 1],
                &[lines[at].trim()],
                &[&deeper],
            ] {
                let list = vec![Splice::new(at..at + 1, rows.iter().collect())];
                let written = Splices::new(&file, list, SharedGap::Refuse).unwrap();
                let whole = vec![Splice::new(0..0, written.apply().to_text().lines().collect())];
                let whole = Splices::new(&empty, whole, SharedGap::Refuse).unwrap();
                let parses = review(Path::new(name), whole, Repair::Never).1.is_empty();
                let (reviewed, warnings) =
                    review(Path::new(name), written.clone(), Repair::Allowed);
                let altered = reviewed.as_slice() != written.as_slice();
                assert!(!(parses && altered), "{name}: {rows:?}");
                assert_eq!(warnings.is_empty(), parses, "{name}: {rows:?}");
                assert_eq!(altered, warnings.concat().contains("repaired"), "{name}: {rows:?}");
                sound += usize::from(parses);
                repaired += usize::from(altered);
            }
        }
    }
    assert!(sound > 500 && repaired > 100, "{sound} sound, {repaired} repaired");
}

#[test]
fn large_files_are_skipped_and_dialects_left_alone() {
    let (_, warning) = edit(
        "a.js",
        &format!("a();\n//{}\n", " ".repeat(2 << 20)),
        "replace 1:\n+a(;",
        Repair::Allowed,
    );
    assert!(warning.contains("syntax_unchecked"), "{warning}");
    assert_eq!(probe("a.scss", "a { b: c; }\n", "insert head:\n+$x: (a: 1);"), None);
}
