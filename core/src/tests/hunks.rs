use super::{numbered, text};
use crate::{
    FileAction, FileSection, HunkFault, HunkRemark, Hunks, MatchLevel, PatchFault, is_patch,
    parse_patch,
};

fn hunks(section: FileSection) -> Hunks {
    match section.action {
        FileAction::Update { hunks, .. } | FileAction::Delete { quoted: Some(hunks) } => hunks,
        other => panic!("{other:?} has no hunks"),
    }
}

fn bare(diff: &str) -> Hunks {
    hunks(FileSection::update("f", diff, None).unwrap())
}

fn unified(diff: &str) -> Hunks {
    hunks(parse_patch(&format!("--- a/f\n+++ b/f\n{diff}")).unwrap().remove(0))
}

/// The new text, or the refusal's code.
fn outcome(raw: &str, hunks: &Hunks) -> String {
    hunks
        .locate(&text(raw))
        .map_or_else(|error| error.code().to_string(), |it| it.splices.apply().to_text())
}

fn check(parse: fn(&str) -> Hunks, cases: &[(&str, &str, &str)]) {
    for (raw, diff, expected) in cases {
        assert_eq!(outcome(raw, &parse(diff)), *expected, "{diff:?} on {raw:?}");
    }
}

fn remarks(raw: &str, diff: &str) -> Vec<(u64, HunkRemark)> {
    let notices = bare(diff).locate(&text(raw)).unwrap().notices;
    notices.into_iter().map(|notice| (notice.line.get(), notice.remark)).collect()
}

fn fault(raw: &str, diff: &str) -> (HunkFault, Vec<(usize, usize)>) {
    let error = bare(diff).locate(&text(raw)).unwrap_err();
    (error.fault, error.places.iter().map(|lines| (lines.start, lines.end)).collect())
}

/// Each section as its path and a short form of its action.
fn sections(patch: &str) -> Vec<String> {
    let short = |FileSection { path, action, .. }| match action {
        FileAction::Add { content, executable } => format!("A {path} {content:?} {executable}"),
        FileAction::Delete { .. } => format!("D {path}"),
        FileAction::Update { move_to, executable, .. } => {
            format!("M {path} {move_to:?} {executable:?}")
        }
    };
    assert!(is_patch(patch), "{patch:?}");
    parse_patch(patch).unwrap().into_iter().map(short).collect()
}

fn parse_fault(patch: &str) -> (u64, PatchFault) {
    let error = parse_patch(patch).unwrap_err();
    (error.line.get(), error.fault)
}

#[test]
fn an_envelope_in_its_wrappings() {
    let patch = "*** Begin Patch\n*** Add File: n\n+1\n\n+2\n\n*** Delete File: d\n*** End Patch\n";
    let expected = [r#"A n "1\n\n2\n" false"#, "D d"];
    for wrapped in [
        patch.to_owned(),
        patch.replace('\n', "\r\n"),
        format!("\u{feff}\n  {patch}\n\n"),
        format!("<<'EOF'\n{patch}EOF\n"),
        format!("apply_patch <<\"END\"\n{patch}END"),
        format!("```diff\n{patch}```\n"),
        format!("{patch}*** End Patch"),
        patch.replace("*** Add", "*** Environment ID: 7\n*** Add"),
        patch.replace("*** Delete", "*** End Patch\n*** Begin Patch\n*** Delete"),
    ] {
        assert_eq!(sections(&wrapped), expected, "{wrapped:?}");
    }
    assert!(!is_patch("¶f#00000000\ndelete 1") && !is_patch("delete 1") && !is_patch(""));
}

#[test]
fn a_malformed_envelope_names_its_line() {
    let inside = |body| parse_fault(&format!("*** Begin Patch\n{body}*** End Patch\n"));
    assert_eq!(inside(""), (2, PatchFault::NoFiles));
    assert_eq!(inside("*** Rename File: f\n"), (2, PatchFault::NotASection));
    assert_eq!(inside("*** Add File:\n"), (2, PatchFault::NoPath));
    assert_eq!(inside("*** Add File: f\n+a\nb\n"), (4, PatchFault::NotAnAddedRow));
    assert_eq!(inside("*** Delete File: f\n-a\n"), (3, PatchFault::NotASection));
    assert_eq!(inside("*** Update File: f\n@@\n\n"), (2, PatchFault::NoHunks));
    assert_eq!(inside("*** Update File: f\n-a\nb\n+c\n"), (4, PatchFault::NotARow));
    assert_eq!(inside("*** Update File: f\n*** Move to: g\n*** Move to: h\n").0, 4);
    assert_eq!(parse_fault("*** Begin Patch\n*** Add File: f\n+a\n"), (3, PatchFault::CutOff));
    assert_eq!(parse_fault("\n*** Add File: f\n+a\n*** End Patch"), (2, PatchFault::NoStart));
    assert_eq!(parse_fault("*** Begin Patch\n*** End Patch\nDone."), (3, PatchFault::AfterEnd));
    let too_many = format!("*** Begin Patch{}", "\n@@".repeat(1_000_001));
    assert_eq!(parse_fault(&too_many), (1_000_002, PatchFault::TooManyHunks));
    assert_eq!(parse_fault("hello"), (1, PatchFault::NoStart));
}

#[test]
fn bare_diffs() {
    let created = |diff| FileSection::create("f", diff).map(|section| section.action);
    let add = |content: &str| Ok(FileAction::Add { content: content.into(), executable: false });
    assert_eq!(created("+a\n+b"), add("a\nb\n"));
    assert_eq!(created("@@\n+a\n+\n*** End Patch\n"), add("a\n"));
    assert_eq!(created(""), add(""));
    assert!(created("+a\n*** Add File: g\n+b").is_err());
    assert!(FileSection::update("f", "-a\n*** Update File: g\n-b", None).is_err());
    check(bare, &[("a\n", "--- a/f\n+++ b/f\n@@\n-a\n+b\n*** End Patch", "b\n")]);
}

#[test]
fn rows_of_an_envelope() {
    check(
        bare,
        &[
            ("*** End Patch\na\n", " *** End Patch\n-a\n+b", "*** End Patch\nb\n"),
            ("a\n\nb\n", " a\n\n-b\n+c", "a\n\nc\n"),
            ("a\nb\n", "-a\n+A\n\n@@\n-b\n+B\n\n", "A\nB\n"),
            ("a\nb\n", "@@\n@@\n-b\n+B\n*** End of File\n\n@@\n", "a\nB\n"),
            ("a\n", " a\n \n+b\n+", "a\n\nb\n"),
            ("a\n", "-a\n-\n+b\n+", "b\n"),
            ("", "-\n+b", "b\n"),
            ("a\na\n\n", "-a\n+b\n\n*** End of File", "a\nb\n\n"),
            ("a\n", "-\n+b", "no_match"),
            ("\u{feff}a\r\nb", "-\u{feff}a\n+\u{feff}A\n b\n+c", "\u{feff}A\r\nb\r\nc"),
        ],
    );
}

#[test]
fn anchors() {
    let twins = "def a():\n  x\ndef ab(\n  p,\n):\n  x\n";
    check(
        bare,
        &[
            (twins, "@@ def a\n-  x", "def a():\ndef ab(\n  p,\n):\n  x\n"),
            (twins, "@@ def ab( @@\n-  x", "def a():\n  x\ndef ab(\n  p,\n):\n"),
            (twins, "@@ de\n-  x", "ambiguous"),
            (twins, "@@ def c\n-  p,", "no_match"),
            (twins, "@@ def ab\n def a():\n-  x", "no_match"),
            ("f {\n  x\n}\ng {\n  x\n}\n", "@@ f {\n }\n+n", "f {\n  x\n}\nn\ng {\n  x\n}\n"),
            ("# A\nx\n# B\nx\n", "@@ # A\n-x", "# A\n# B\nx\n"),
            ("m\n  x\nc\n  m\n    x\n", "@@   m\n+n", "m\n  x\nc\n  m\nn\n    x\n"),
            ("A\n m\n  x\nB\n m\n  x\n", "@@ A\n@@ m\n-  x", "A\n m\nB\n m\n  x\n"),
            ("f\n x\ng\n x\nh\n x\n", "@@ g\n- x\n@@ f\n- x", "f\ng\nh\n x\n"),
            ("f\n x\n y\n", "@@ f\n- x\n+ X\n@@ f\n- y\n+ Y", "f\n X\n Y\n"),
        ],
    );
    assert_eq!(remarks(twins, "@@ def a():\n-  p,"), [(4, HunkRemark::OutsideAnchor)]);
}

#[test]
fn a_hunk_of_context_narrows_the_next_to_its_block() {
    check(
        bare,
        &[
            ("f\n  x\ng\n  x\n", "@@\n f\n@@\n-  x", "f\ng\n  x\n"),
            ("f\n  x\n  x\ng\n", "@@\n f\n@@\n-  x", "ambiguous"),
            ("f\n  x\nf\n  x\n", "@@\n f\n@@\n-  x", "ambiguous"),
            ("f\nx\nx\n", "@@\n f\n@@\n-x", "ambiguous"),
            ("x\nf\n", "@@\n f\n@@\n-x", "no_match"),
        ],
    );
}

#[test]
fn three_exact_rows_outweigh_a_wrong_marker() {
    let raw = "a\nb\nc\nd\n";
    assert_eq!(remarks(raw, "@@ z\n a\n-b\n c"), [(1, HunkRemark::AnchorIgnored("z".into()))]);
    assert_eq!(remarks(raw, " a\n-b\n c\n*** End of File"), [(1, HunkRemark::EndIgnored)]);
    assert_eq!(fault(raw, "@@ z\n a\n-b"), (HunkFault::NoAnchor("z".into()), vec![(0, 2)]));
    assert_eq!(fault(raw, " a\n-b \n c\n*** End of File"), (HunkFault::NotAtEnd, vec![(0, 3)]));
}

#[test]
fn loose_matches_say_what_differed() {
    let loose = HunkRemark::Loose;
    assert_eq!(remarks("a\nb \n", " a\n-b"), [(2, loose(MatchLevel::TrailingSpace))]);
    assert_eq!(remarks("a\n“b”\n", "-a\n \"b\""), [(2, loose(MatchLevel::Punctuation))]);
    assert_eq!(remarks("  a\n", "-a\n+b"), [(1, HunkRemark::Shifted(2))]);
    assert_eq!(remarks("a\n", "-a\n "), [(2, HunkRemark::NoLastBlank)]);
    assert_eq!(remarks("a\n", "+b"), [(1, HunkRemark::Prepended)]);
    assert_eq!(remarks("a\n\nb\n", " a\n-b"), [(1, HunkRemark::BlanksLeftOut)]);
    assert_eq!(remarks("a\n", "+b\n*** End of File"), []);
}

#[test]
fn rows_that_are_there_already_get_a_notice() {
    assert_eq!(remarks("a\nb\n", " a\n+b"), [(1, HunkRemark::Repeated)]);
    assert_eq!(remarks("a\nb\n", "+a\n b"), [(2, HunkRemark::Repeated)]);
    assert_eq!(remarks("a\n}\n", " a\n+}"), []);
    assert_eq!(remarks("a\nb\n", " a\n+c"), []);
}

#[test]
fn new_rows_take_the_files_indentation() {
    check(
        bare,
        &[
            ("\ta\n\n\t\tb\n", " a\n \n-\tb\n+\tc\n+\n+d", "\ta\n\n\t\tc\n\n\td\n"),
            ("a\n", "-    a\n+      b", "  b\n"),
            ("a\n", "-    a\n+  b", "no_match"),
            ("\ta\n", "-    a\n+    b", "no_match"),
            ("  a\n    b\n", " a\n-b\n+c", "no_match"),
            ("    a\n", "    a\n+    b", "    a\n    b\n"),
            ("    a\n", "-     a\n+     b", "    b\n"),
            ("a\n  b\n  c\n", " a\n  b\n-  c\n+  C", "a\n  b\n  C\n"),
            ("  a\nb\nc\nd\n", " a\n b\n-c\n+C\n d", "  a\nb\nC\nd\n"),
            ("  a\nb\nc\nd\n", "-a\n+A\n b\n c\n d", "no_match"),
            ("  a\nb\nc\n", " a\n b\n-c\n+C", "no_match"),
            ("  a\n    b\n", " a\n-b", "  a\n"),
        ],
    );
}

#[test]
fn refusals_carry_the_rows_to_show() {
    let ambiguous = |count, more| HunkFault::Ambiguous { count, more };
    assert_eq!(fault("x\ny\nx\n", "-x"), (ambiguous(2, false), vec![(0, 1), (2, 3)]));
    assert_eq!(fault(&"x\n".repeat(50), "-x").0, ambiguous(20, true));
    assert_eq!(fault("x\nm\nx \n", "-m\n@@\n-x"), (ambiguous(2, false), vec![(0, 1), (2, 3)]));
    assert_eq!(fault("z\na\nnew\n", " a\n-old\n+new"), (HunkFault::Applied, vec![(1, 3)]));
    let (near, places) = fault("z\nfirst = 1\nsecond = 2\n", " first = 1\n-secnod = 2");
    assert!(matches!(near, HunkFault::NoMatch(Some(it)) if it.differences[0].line.get() == 3));
    assert_eq!(places, [(1, 3)]);
    check(bare, &[("a\n", " a\n+b\n@@\n a\n+b", "overlap"), ("a\n", "-a\n@@\n-a\n+b", "overlap")]);
}

#[test]
fn context_is_in_no_splice() {
    let old = text(&numbered(9));
    let located = bare(" 1\n-2\n+two\n 3\n+x\n 4\n-5\n+5").locate(&old).unwrap();
    let ranges: Vec<_> = located.splices.as_slice().iter().map(|it| it.old.clone()).collect();
    assert_eq!(ranges, [1..2, 3..3]);
}

#[test]
fn work_stays_linear_on_equal_lines() {
    // No allowance beyond the few passes that every file gets.
    let within = |raw: &str, diff: &str| {
        bare(diff).locate_within(&text(raw), 0).map(|_| ()).map_err(|error| error.code().as_str())
    };
    let equal = "x\n".repeat(20_000);
    let half = " x\n".repeat(10_000);
    assert_eq!(within(&format!("{equal}y\n"), &format!("{half}-y")), Ok(()));
    assert_eq!(within(&equal, &format!("{half}+y")), Err("ambiguous"));
    assert_eq!(within(&equal, &"@@\n x\n-x\n".repeat(10_000)), Ok(()));
    assert_eq!(
        within(&format!("{equal}y\n").repeat(2), &format!("{half}{half}-x")),
        Err("no_match")
    );
    let braces = text(&"}\n".repeat(20_000));
    let error = bare("@@ }\n+y").locate_within(&braces, 100 * 20_000).unwrap_err();
    assert_eq!(error.code(), "ambiguous");
    // Each hunk reads the whole file in vain before it matches loosely.
    let pairs = format!("a\n{}b\n", "a \nb \n".repeat(500));
    assert_eq!(within(&format!("b\nz\n{pairs}z\na\n"), &"@@\n a\n-b\n".repeat(400)), Err("limit"));
}

#[test]
fn headers_of_a_unified_diff() {
    let hunk = "@@ -1 +1 @@\n-a\n+b\n";
    for header in [
        "--- a/d/f g\t\n+++ b/d/f g\t\n",
        "--- d/f g\t2020-01-01 10:00:00\n+++ d/f g\t2020-01-02 10:00:00\n",
        "--- d/f g.orig\n+++ d/f g\n",
        "diff -ru old/d/f g new/d/f g\n--- old/d/f g\n+++ new/d/f g\n",
        "diff --git i/d/f g w/d/f g\nindex 1..2 100644\n--- i/d/f g\t\n+++ w/d/f g\t\n",
        "diff --git a/d/f g b/d/f g\n",
        "--- \"a/d/f\\040g\"\n+++ \"b/d/f\\040g\"\n",
    ] {
        assert_eq!(sections(&format!("{header}{hunk}")), ["M d/f g None None"], "{header:?}");
    }
    let git = "diff --git a/a b \"b/\\303\\251\\t\"\nold mode 100644\nnew mode 100755\n\
        similarity index 100%\nrename from a b\nrename to \"\\303\\251\\t\"\n\
        diff --git a/e b/e\nnew file mode 100755\nindex 0..1\n\
        diff --git a/g b/g\ndeleted file mode 100644\n\
        --- /dev/null\n+++ b/n\n@@ -0,0 +1,2 @@\n+1\r\n+2\n\\ No newline at end of file\n\
        --- m\t1970-01-01 00:00:00\n+++ m\t2020-01-01 00:00:00\n@@ -0,0 +1 @@\n+1\n";
    assert_eq!(
        sections(git),
        [
            r#"M a b Some("é\t") Some(true)"#,
            r#"A e "" true"#,
            "D g",
            r#"A n "1\r\n2" false"#,
            r#"A m "1\n" false"#,
        ]
    );
    let id = "0".repeat(40);
    let mail =
        format!("From {id} Mon\n\n- a point\n---\n f | 2\n\n--- a/f\n+++ b/f\n{hunk}-- \n2.39\n\n");
    assert_eq!(sections(&mail.repeat(2)), ["M f None None"; 2]);
}

#[test]
fn a_diff_that_cannot_be_applied_is_refused_by_name() {
    let git = |rest| parse_fault(&format!("diff --git a/f b/f\n{rest}\n"));
    assert_eq!(git("index 1..2\nBinary files a/f and b/f differ"), (3, PatchFault::Binary));
    assert_eq!(git("GIT binary patch"), (2, PatchFault::Binary));
    assert_eq!(git("new file mode 120000"), (2, PatchFault::Unsupported("symlink")));
    assert_eq!(git("index 1..2 160000"), (2, PatchFault::Unsupported("submodule")));
    assert_eq!(git("copy from f"), (1, PatchFault::NoPath));
    assert_eq!(git("index 1..2"), (1, PatchFault::NoHunks));
    assert_eq!(git("@@\n-a\nb\n+c"), (4, PatchFault::NotARow));
    assert_eq!(git("@@\n-a\n```\n+c"), (5, PatchFault::NoFileHeader));
    assert_eq!(parse_fault("--- a/f\n+++ b/g\n@@\n-a\n"), (1, PatchFault::TwoNames));
    assert_eq!(parse_fault("@@ -1 +1 @@\n-a\n"), (1, PatchFault::NoFileHeader));
}

#[test]
fn numbers_are_hints_and_counts_settle_only_lookalikes() {
    check(
        unified,
        &[
            ("x\ny\nx\n", "@@ -3,9 +1 @@ y\n-x\n+z\n", "x\ny\nz\n"),
            ("x\ny\nx\n", "@@ -2 +2 @@\n-x\n+z\n", "ambiguous"),
            ("a\nb\n", "@@ -1,0 +2 @@\n+z\n", "ambiguous"),
            ("a\n\nb\n", "@@ -2,1 +2,2 @@\n+z\n\n", "a\nz\n\nb\n"),
            ("-- a\nb\nc\n", "@@ -1 +1 @@\n--- a\n+++ z\n@@ -3 +3 @@\n-c\n+C\n", "++ z\nb\nC\n"),
            ("-- a\nb\n", "@@ -1,2 +1,2 @@\n--- a\n+++ a\n b\n", "++ a\nb\n"),
        ],
    );
    let miscounted = "--- f\n+++ f\n@@ -1,2 +1,2 @@\n-a\n+b\n--- g\n+++ g\n@@ -1 +1 @@\n-a\n+b\n";
    assert_eq!(sections(miscounted).len(), 2);
}

#[test]
fn terminators_and_the_final_newline_in_a_unified_diff() {
    check(
        unified,
        &[
            ("a\r\nb\r\n", "@@\n a\n-b\n+c\n", "a\r\nc\r\n"),
            ("a\r\nb\r\n", "@@\n a\r\n-b\r\n+b\n", "a\r\nb\n"),
            ("a\nb\n", "@@\n a\r\n-b\r\n+c\r\n", "a\nc\n"),
            ("x\nx\r\n", "@@\n-x\r\n+y\r\n", "x\ny\r\n"),
            ("\u{feff}a\n", "@@\n-\u{feff}a\n+a\n", "a\n"),
            ("a\r\nb", "@@\n-b\n\\ No newline at end of file\n+b\n", "a\r\nb\r\n"),
            ("a\r\nb\r\n", "@@\n-b\n+c\n\\ No newline at end of file\n", "a\r\nc"),
            ("a\nb", "@@\n a\n-b\n\\ No newline at end of file\n", "a\n"),
            ("a\nb", "@@\n a\n-b\n+c\n", "a\nc"),
        ],
    );
    let saved_on_windows = parse_patch("--- f\r\n+++ f\r\n@@\r\n-a\r\n+b\r\n").unwrap().remove(0);
    assert_eq!(outcome("a\n", &hunks(saved_on_windows)), "b\n");
}

#[test]
fn an_index_line_proves_the_base_by_either_hash() {
    // The IDs are from `git hash-object`, in a repository of each format.
    for (id, expected) in [
        ("422c2b7", "a\nz\nb\n"),
        ("55531aae34a8", "a\nz\nb\n"),
        ("1234abc", "ambiguous"),
        ("0000000", "ambiguous"),
    ] {
        let diff = format!(
            "diff --git a/f b/f\nindex {id}..fedcba9\n--- a/f\n+++ b/f\n@@ -1,0 +2 @@\n+z\n"
        );
        assert_eq!(
            outcome("a\nb\n", &hunks(parse_patch(&diff).unwrap().remove(0))),
            expected,
            "{id}"
        );
    }
}

#[test]
fn huge_numbers_and_counts_are_only_wrong() {
    let huge = usize::MAX;
    for header in
        [format!("-{huge},2 +{huge},2"), format!("-1,{huge} +1,{huge}"), "-0,1 +0,1".into()]
    {
        assert_eq!(outcome("a\nb\n", &unified(&format!("@@ {header} @@\n a\n-b\n+c\n"))), "a\nc\n");
    }
}

#[test]
fn a_deletion_must_quote_the_whole_file() {
    let deletion =
        hunks(parse_patch("--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n").unwrap().remove(0));
    assert_eq!(outcome("a\n", &deletion), "");
    assert_eq!(outcome("a\nb\n", &deletion), "no_match");
}
