//! Operations on files, the clipboard, shifts, and taking calls back.

use super::*;
use crate::tests::sandbox::version;
use crate::{FileEvent, LineNumber, LowerError, Revision, Splice};

#[test]
fn files_are_created_deleted_and_renamed() {
    check(
        "f= a|b; g= x",
        &[
            ("h: create:/+n/insert tail:/+o", "a|b; g= x; h= n|o"),
            ("h: create:", "a|b; g= x; h= "),
            ("g-: create:/+n", "Exists"),
            ("h: create:/+1| n", "Ops"),
            ("h: delete 1", "Unreadable"),
            ("h0: erase 1", "Unreadable"),
            ("f: erase 1", "Ops"),
            ("f: delete file", "g= x"),
            ("f= a|b|c; f0: delete file", "Overwrite"),
            ("f: delete file & f-: create:/+n", "n; g= x"),
            ("f: delete 1/rename to h & h-: insert tail:/+c", "g= x; h= b|c"),
            ("f: rename to g", "Exists"),
            ("f: rename to f", "Exists"),
            ("f: rename to h & f-: delete 1", "Unreadable"),
            ("f: rename to h & f-: create:/+n", "n; g= x; h= a|b"),
            ("g: delete file & f: rename to g", "g= a|b"),
            ("f: rename to h & g: rename to f & h-: rename to g", "x; g= a|b"),
            ("f= a|b|c; f0: rename to h", "g= x; h= a|b|c"),
            ("h! n", "a|b; g= x; h= n"),
            ("f-! n", "Exists"),
            ("h0! n", "Missing"),
        ],
    );
}

#[test]
fn a_renamed_file_keeps_its_history() {
    check(
        "f= a|b|c",
        &[
            ("f: replace 1:/+A/rename to g; g: replace 3:/+C; g0: delete 2", "g= A|C"),
            ("f: rename to g & g0: delete 1 & g0: delete 3", "g= b"),
            ("f: rename to g; g: delete 1; g0: rename to h", "h= b|c"),
        ],
    );
}

#[test]
fn a_deletion_or_a_rename_is_not_made_twice() {
    let swap = "f0: rename to h & g1: rename to f & h-: rename to g";
    check(
        "f= a|b; g= x",
        &[
            ("f: delete file; f0: delete file", "Already"),
            ("f: delete file; f= a|c; f0: delete file", "MadeOnce"),
            ("f: delete file; f0: delete 1", "Unreadable"),
            ("rm f; f0: delete file", "Unreadable"),
            ("f: rename to h; f0: rename to h", "Already"),
            ("f: rename to h; rm h; f= a|b|c; f0: rename to h", "MadeOnce"),
            ("f: insert head:/+n & f-: rename to h; f= a|b|c; f0: insert head:/+n", "MadeOnce"),
            ("f: rename to h & f-: create:/+n; rm h; f0: rename to h", "Already"),
            ("f: rename to h; h: delete 1/rename to f; f0: rename to h", "MadeOnce"),
            (&format!("{swap}; {swap}"), "Already"),
            (
                "f: insert tail:/+n; f: delete file & g: rename to f; f0: insert tail:/+n",
                "MadeOnce",
            ),
            ("f: rename to h; undo 0; f: delete 1; f0: rename to h", "g= x; h= b"),
        ],
    );
}

#[test]
fn a_paste_takes_all_since_the_last() {
    check(
        "f= a|b|c; g= x\r|y\r",
        &[
            ("f: cut 3/copy 1 & g: paste after 1", "a|b; g= x\r|c\r|a\r|y\r"),
            ("f: cut 1 & g: cut 1 & h: create:/+n/paste tail", "b|c; g= y\r; h= n|a|x"),
            ("f: cut 1/paste tail/cut 2 & g: paste head", "c|a; g= b\r|x\r|y\r"),
            ("f: copy 1..2/replace 1:/+A/paste before 3", "A|b|a|b|c; g= x\r|y\r"),
            ("g: cut 2/delete file & f: paste head", "y|a|b|c"),
            ("f: cut 1", "NotPasted"),
            ("f: paste tail", "NothingToPaste"),
            ("f: cut 1 & g: paste tail & g: paste head", "NothingToPaste"),
            ("f: cut 1..2/paste after 1", "Overlap"),
            ("g: cut 3/delete file & f: paste head", "Range"),
        ],
    );
    let script = Script::run("f= a|b; g= x; f: cut 1 & g: copy 1 & f: insert tail:/+c");
    assert_eq!((script.refusal().target, script.refusal().file), (1, G));
    assert_eq!(script.sandbox.live(F), Some("a\nb\n"));
}

#[test]
fn shifts_spare_blank_lines_and_strings() {
    for (lines, ops, result) in [
        ("a||'s| |b|c", "indent 1..5 by 2", "  a||'s| |  b|c"),
        ("a|\tb", "indent 1..2 by 2", "\t\ta|\t\t\tb"),
        ("\ta|b", "indent 2 by 1", "\ta| b"),
        ("   a||'s|  b", "dedent 1..4 by 2", " a||'s|b"),
        ("\t\ta", "dedent 1 by 1", "\ta"),
        ("\u{feff}a\r|b|c\r|d$", "indent 1..4 by 1", "\u{feff} a\r| b| c\r| d$"),
        ("a|\u{feff}b", "indent 2 by 1", "a| \u{feff}b"),
        ("a| b|c", "indent block 1 by 1", " a|  b|c"),
        ("a| b|c", "move block 1 after 3", "c|a| b"),
        ("a||c", "move block 2 after 3", "Syntax"),
        ("a|b", "indent 1..2 by 1/delete 2", "Overlap"),
    ] {
        check(&format!("f= {lines}"), &[(&format!("f: {ops}"), result)]);
    }
    let script = Script::run("f=   a| b; f: dedent 1..2 by 2");
    let is_at_line_2 =
        |error: &_| matches!(error, LowerError::Margin { line, .. } if *line == LineNumber::of(1));
    assert!(matches!(&script.refusal().fault, Fault::Lower(error) if is_at_line_2(error)));
}

#[test]
fn an_undo_takes_back_a_whole_call() {
    let start = "\u{feff}a\r|b|c$; g= x";
    let calls = [
        "f: delete 1/insert tail:/+d & f-: move 1 after 2 & g: replace 1:/+y",
        "f: delete 1/rename to h & g: delete file",
        "f: cut 2 & h: create:/paste tail",
        "f: rename to h & g: rename to f & h-: rename to g",
        "g: delete file & f: rename to g",
        "f: rename to h & f-: create:/+n",
        "f: delete file & f-: create:/+n",
        "f! n",
    ];
    for call in calls {
        check(&format!("f= {start}"), &[(&format!("{call}; undo 0"), start)]);
        let script = Script::run(&format!("f= {start}; {call}; undo 0"));
        assert!(script.sandbox.undo(0).is_empty(), "{call}");
    }
}

#[test]
fn an_undo_keeps_what_was_done_since() {
    check(
        "f= a|b|c|d|e",
        &[
            ("f: replace 2:/+B; f= a|B|c|d|e|n; undo 0", "a|b|c|d|e|n"),
            ("f: replace 2:/+B; f: replace 1:/+A/replace 3:/+C; undo 0", "A|b|C|d|e"),
            ("f: delete 4 & f-: insert head:/+n/+o & f-: delete 1; f: delete 3; undo 0", "a|c|d|e"),
            ("f: move 1 after 4; f: replace 2:/+C; undo 0", "a|b|C|d|e"),
            ("f: replace 1:/+A/replace 4:/+D; f: move 4..5 before 1; undo 0", "d|e|a|b|c"),
            ("f! a|B|c|d|e; f= a|B|c|d; undo 0", "a|b|c|d"),
            ("f: delete 2/rename to g; g: delete 4; undo 0", "a|b|c|d"),
            ("f: rename to g; g= n; undo 0", "n"),
            ("f: replace 2:/+B; f= a|N|c|d|e; undo 0", "Doubt"),
            ("f: replace 2:/+B; f: delete 2; undo 0", "EarlierCall"),
            ("f: delete 2; rm f; undo 0", "Missing"),
            ("g: create:/+n; g= n|o; undo 0", "Overwrite"),
            ("f: delete file; f= n; undo 0", "Occupied"),
            ("f: rename to g; f= n; undo 0", "Occupied"),
            // An exact undo knows its lines too, moves included.
            ("f: move 1 after 5; undo 0; f1: replace 5:/+X", "X|b|c|d|e"),
            ("f: delete 2 & f-: delete 3/insert head:/+n; undo 0; f1: replace 3:/+X", "a|b|X|d|e"),
            ("f: delete 2 & f-: delete 3/insert head:/+n; undo 0; f1: delete 1", "EarlierCall"),
        ],
    );
}

#[test]
fn an_undo_puts_back_exact_bytes_or_nothing() {
    for (script, result) in [
        ("f= a\r|b|c|d; f: replace 1..2:/+X; f= X|c|d|n; undo 0", "a\r|b|c|d|n"),
        ("f= a|b|c$; f: delete 3; f= n|a|b$; undo 0", "n|a|b|c$"),
        ("f= \u{feff}a|b|c; f: delete 1; f= \u{feff}b|c|n; undo 0", "\u{feff}a|b|c|n"),
        ("f= a|b|c; f: replace 2:/+B; f= a|B\r|c; undo 0", "Doubt"),
        ("f= a|b|c; f: delete 2; f= a\r|c\r; undo 0", "Doubt"),
        ("f= a|b$; f! a|B; f= a|B|n; undo 0", "Doubt"),
        ("f= \u{feff}a|b; f! A|b; f= n|A|b; undo 0", "Doubt"),
        ("f= a|b|c; f: delete 3; f= a|b$; undo 0", "Doubt"),
        ("f= a|b|c; f: delete 1; f= \u{feff}b|c; undo 0", "Doubt"),
        ("f= a|b|c; f: delete 2; f= \u{feff}a|c; undo 0", "\u{feff}a|b|c"),
        ("f= a|\u{feff}b|c; f: replace 2:/+B; f: delete 1; undo 0", "Doubt"),
    ] {
        assert_eq!(Script::run(script).result(), result, "{script:?}");
    }
}

#[test]
fn an_undo_that_changes_no_byte_has_no_diff_and_still_counts() {
    let script = Script::run("f= a|b; f: move 1 after 2; f: delete 1; undo 0");
    let outcome = &script.plan().outcomes[0];
    assert_eq!((outcome.diff.as_str(), outcome.first_changed_line), ("", None));
    assert!(script.sandbox.undo(0).is_empty());
}

#[test]
fn a_rollback_takes_back_the_last_step() {
    check(
        "f= a|b|c",
        &[
            ("f: delete 1 & f-: delete 1; rollback f", "b|c"),
            ("f: delete 1 & f-: delete 1; rollback f; rollback f", "a|b|c"),
            ("atomic f: delete 1 & f-: delete 1; rollback f", "a|b|c"),
            ("f: delete 3; atomic f: delete 1 & f-: insert head:/+a; rollback f", "a|b|c"),
            ("f: delete 1; f: rename to g; rollback g", "g= a|b|c"),
            ("f: delete 1; f= b|c|n; rollback f", "Overwrite"),
            ("g! n; rollback g", "a|b|c"),
            ("f: delete file; rollback f", "a|b|c"),
        ],
    );
}

#[test]
fn a_plan_has_the_net_change_of_each_path() {
    let summary = |call: &str| {
        let script = Script::run(&format!("f= a|b; g= x; {call}"));
        let changes = script.plan().changes.iter().map(|it| {
            let FileChange { file, origin, first_target, .. } = it;
            let counts = [it.displaced.len(), it.steps.len(), it.between.len()];
            let ends = [&it.old, &it.new].map(|end| if end.is_some() { "file" } else { "none" });
            format!("{file}: {} from {origin:?} by {first_target} {counts:?}", ends.join(" to "))
        });
        changes.collect::<Vec<_>>()
    };
    assert_eq!(
        summary("g: replace 1:/+x & f: delete 1 & f-: delete 1"),
        ["0: file to file from Some(0) by 1 [0, 2, 1]"]
    );
    assert_eq!(
        summary("g: delete 1 & g-: delete file & f: delete 1/rename to h"),
        [
            "0: file to none from None by 2 [0, 1, 0]",
            "1: file to none from None by 0 [0, 2, 1]",
            "2: none to file from Some(0) by 2 [0, 2, 0]",
        ]
    );
    assert_eq!(
        summary("g: delete file & f: rename to g & f-: create:"),
        ["0: file to file from None by 1 [1, 1, 0]", "1: file to file from Some(0) by 0 [1, 1, 0]"]
    );
    assert_eq!(
        summary("f: delete file & f-: create:"),
        ["0: file to file from Some(0) by 0 [0, 2, 0]"]
    );
    assert!(summary("h: create: & h-: delete file").is_empty());
    assert_eq!(summary("f: delete 1 & g: delete 2").len(), 1);
    assert!(summary("atomic f: delete 1 & g: delete 2").is_empty());
}

#[test]
fn an_outcome_says_what_became_of_the_file() {
    let script =
        Script::run("f= a; g= x; f: rename to h & g: delete file & f-: create:/+n & h-~ a > a");
    let outcomes = script.plan().outcomes.iter();
    let outcomes: Vec<_> = outcomes
        .map(|it| (it.file, it.renamed_from, it.event, it.revision, it.is_change))
        .collect();
    let [a, n] = ["a\n", "n\n"].map(|content| Some(Revision::of(content)));
    assert_eq!(
        outcomes,
        [
            (2, Some(F), FileEvent::Modified, a, true),
            (G, None, FileEvent::Removed, None, true),
            (F, None, FileEvent::Created, n, true),
            (2, None, FileEvent::Modified, a, false),
        ]
    );
    assert_eq!(script.plan().outcomes[0].diff, "diff --git a/f b/h\nrename from f\nrename to h\n");
}

#[test]
fn edits_that_only_the_engine_makes() {
    let send = |start: &str, target: Target<Utf8>| {
        let mut script = Script::run(start);
        script.send(&[target], false);
        script
    };
    let (first, splices) = (Some("a\nb\n"), [Splice::new(0..1, ["X"].into_iter().collect())]);
    let (outside, restore) =
        ([Splice::new(5..6, Default::default())], || Edit::Restore(version("n\n")));
    for (start, version, edit, result) in [
        ("f= a|b", first, Edit::Splices(splices.to_vec()), "X|b"),
        ("f= a|b", first, Edit::Splices(outside.to_vec()), "Unreadable"),
        ("f= a|b; f= a|b|c", first, Edit::Splices(splices.to_vec()), "Overwrite"),
        ("f= a|b", first, Edit::Delete, ""),
        ("f= a|b", first, Edit::Keep, "a|b"),
        ("f= a|b", first, restore(), "n"),
        ("f= a|b", None, restore(), "n"),
        ("f= a|b; f= a", first, restore(), "Overwrite"),
        ("f= a|b; rm f", first, restore(), "Missing"),
        ("f= a|b; f: delete file", first, Edit::Delete, "Already"),
    ] {
        assert_eq!(send(start, target(F, version, edit)).result(), result, "{start}");
    }
    assert_eq!(send("g= x", target(F, None, restore())).notices(), [Notice::NewPermissions]);
    assert_eq!(send("f= x", target(F, None, restore())).notices(), []);

    let mut spliced = send("f= a|b", target(F, first, Edit::Splices(splices.to_vec())));
    spliced.event("f0: replace 1:/+X");
    assert_eq!(spliced.result(), "Already");
}

#[test]
fn a_mode_is_a_change_of_its_own() {
    let mode = Some(Mode::Executable(true));
    let mut script = Script::run("f= a|b");
    let keep = |mode| Target { mode, ..target(F, None, Edit::Keep) };
    script.send(&[keep(mode), keep(None)], false);
    let Plan { outcomes, changes, .. } = script.plan();
    assert_eq!((outcomes[0].is_change, outcomes[1].is_change), (true, false));
    assert_eq!((changes[0].mode, changes[0].steps.len()), (mode, 1));

    script.send(&[Target { mode, ..target(G, None, Edit::Write("n".into())) }], false);
    assert_eq!((script.plan().changes[0].mode, script.plan().changes[0].steps.len()), (mode, 1));

    for (mode, notices) in [(None, &[Notice::NewPermissions][..]), (Some(Mode::Exact(0o750)), &[])]
    {
        let mut script = Script::run("f= a; f: delete file");
        script.send(&[Target { mode, ..script.sandbox.undo(0).remove(0) }], true);
        assert_eq!(script.notices(), notices);
    }
    assert_eq!(Script::run("f= a; f: delete 1; undo 0").notices(), []);
}

#[test]
fn a_path_that_cannot_be_read_is_neither_edited_nor_taken() {
    let sandbox = Script::run("f= a").sandbox;
    let mut files = sandbox.files();
    files[G].found = Found::Unreadable;
    let fault = |target| {
        let refusal = sandbox.plan(&files, &[target], false, RowChecks::On).refusal.unwrap();
        (refusal.file, format!("{:?}", refusal.fault))
    };
    assert_eq!(fault(target(G, None, Edit::Write("n".into()))), (G, "Unreadable".into()));
    let rename = Target { rename_to: Some(G), ..target(F, Some("a\n"), Edit::Keep) };
    assert_eq!(fault(rename), (G, "Exists".into()));
}

#[test]
fn a_patch_deletes_a_file_only_if_it_quotes_its_lines() {
    let section =
        crate::parse_patch("--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n").unwrap().remove(0);
    let crate::FileAction::Delete { quoted: Some(hunks) } = section.action else { panic!() };
    for (start, result) in [("f= a", ""), ("f= b", "Hunks")] {
        let mut script = Script::run(start);
        script.send(&[target(F, None, Edit::Hunks(hunks.clone()))], true);
        assert_eq!(script.result(), result);
    }
}
