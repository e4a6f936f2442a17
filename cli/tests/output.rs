//! The text that agents read, and how the process behaves around it.

mod support;

use support::{BINARY, Project};

/// Each call's arguments, split at spaces, and its stdin; `HEADER` stands for the header of `f`.
fn transcript(project: &Project, calls: &[(&str, &str)]) -> String {
    let header = project.header("f");
    let entries = calls.iter().map(|(args, stdin)| {
        let (args, stdin) = (args.replace("HEADER", &header), stdin.replace("HEADER", &header));
        format!(
            "$ {args} {stdin:?}\n{}",
            project.stdout(&args.split(' ').collect::<Vec<_>>(), &stdin)
        )
    });
    support::without_call_ids(&entries.collect::<Vec<_>>().join("\n"))
}

#[test]
fn replies() {
    let project = Project::new();
    project.put("f", (1..=12).map(|number| format!("line {number}\n")).collect::<String>());
    project.put("image", "\0");
    insta::assert_snapshot!(transcript(
        &project,
        &[
            ("read f --offset 2 --limit 2", ""),
            ("grep 1$ --context 1 --limit 4", ""),
            ("edit --dry-run", "HEADER\ndelete 1"),
            (
                "edit",
                "HEADER\nreplace 1:\n+one\ninsert after 3:\n+new\nreplace 6:\n+six\n+line 7\ndelete 9..10"
            ),
            ("edit HEADER --old 12 --new twelve", ""),
            ("rollback f", ""),
            ("write g", "a\nb\n"),
            ("rollback g", ""),
        ]
    ));
}

#[test]
fn refusals() {
    let project = Project::new();
    project
        .put("f", "all:\n\tcc main.c\nit\u{2019}s 5\u{a0}kg\ncafe\u{301} au lait\nx = 1\nx = 1\n");
    let content = |old: &str| {
        format!(r#"{{"path":"f","file_hash":"HEADER","old_string":"{old}","new_string":""}}"#)
    };
    insta::assert_snapshot!(transcript(
        &project,
        &[
            ("edit", &content("    cc main.c")),
            ("edit", &content("it's 5 kg")),
            ("edit", &content("café au lait")),
            ("edit", &content("x = 1")),
            ("edit", "HEADER\nreplace 1:\nall: x"),
            ("edit", r#"{"dryrun":true,"path":"f","file_hash":"HEADER","ops":"delete 1"}"#),
            ("write f", ""),
            ("edit", "HEADER\nreplace 1:\n+first:\n¶f\ndelete 9\n¶f\ndelete 1"),
            ("edit", "HEADER\ndelete 1"),
        ]
    ));
}

#[test]
fn every_verb_has_an_example_in_its_help() {
    let project = Project::new();
    let help = project.stdout(&["--help"], "");
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let verbs: Vec<_> = listed.filter(|verb| *verb != "help").collect();
    assert!(verbs.len() > 10);
    for verb in verbs {
        let help = project.stdout(&["help", verb], "");
        assert!(
            help.split_once("Example")
                .is_some_and(|(_, example)| example.contains(&format!("hledit {verb}"))),
            "{help}"
        );
    }
    assert!(project.stdout(&["completions", "bash"], "").contains("--dry-run"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let project = Project::new();
    let mut child = project.command(BINARY).args(["write", "f"]).spawn().unwrap();
    // The verb waits for its input, so the pipe is closed before it writes.
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_reply_that_cannot_be_written_is_a_failure() {
    for verb in ["capabilities", "guide"] {
        assert_eq!(
            Project::new().shell(&format!("hledit {verb} >/dev/full"), "").status.code(),
            Some(1)
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_lost_reply_does_not_look_like_a_refusal() {
    let project = Project::new();
    let write = || project.shell("hledit write f >/dev/full", "a\n");
    let (done, refused) = (write(), write());
    assert_eq!([done.status.code(), refused.status.code()], [Some(3), Some(1)]);
    assert!(String::from_utf8_lossy(&done.stderr).contains("cannot write the reply"));
    assert_eq!(project.text("f"), "a\n");
}

#[test]
fn grep_follows_the_ignore_rules() {
    let project = Project::new();
    for name in
        ["b/kept.rs", "a.rs", "a.txt", ".hidden", "target/built.rs", "b/local.rs", ".git/config"]
    {
        project.put(name, "key\n");
    }
    project.put(".gitignore", "target/\n");
    project.put("b/.ignore", "local.rs\n");
    let found = |args: &[&str]| {
        let page = project.json(&[&["grep", "key", "--json"], args].concat(), "");
        page["results"]
            .as_array()
            .unwrap()
            .iter()
            .map(|result| result["path"].as_str().unwrap().replace('\\', "/"))
            .collect::<Vec<_>>()
    };
    assert_eq!(found(&[]), ["a.rs", "a.txt", "b/kept.rs"]);
    assert_eq!(found(&["--glob", "!*.rs"]), ["a.txt"]);
    assert_eq!(found(&["target/built.rs", "b", "b/kept.rs"]), ["b/kept.rs", "target/built.rs"]);
}

#[test]
fn an_empty_reply_says_why_it_is_empty() {
    let project = Project::new();
    project.put("f", "a\n");
    assert_eq!(project.stdout(&["grep", "a", "--skip", "1"], ""), "no more rows\n");
    assert_eq!(project.stdout(&["grep", "b"], ""), "no match\n");
    if cfg!(feature = "syntax") {
        project.put("m.js", "f(1);\n");
        let rewrite =
            |path| project.stdout(&["edit", "--pat", "f($A)", "--out", "f($A)", path], "");
        assert_eq!(rewrite("m.js"), "no change\n");
        assert!(rewrite("*.py").contains("check the paths"));
    }
}

#[test]
#[cfg(feature = "syntax")]
fn a_page_of_an_outline_always_advances() {
    let project = Project::new();
    project.put("m.js", "class A { m() {}\n  n() {} }\n");
    assert!(
        project.stdout(&["read", "m.js", "--outline", "--limit", "1"], "").contains("--offset 2")
    );
}

#[test]
fn a_refused_cut_is_not_taken_for_a_change_of_the_file() {
    let project = Project::new();
    project.put("f", "a\nb\n");
    let refusal = project.stdout(&["edit", &project.header("f")], "cut 2");
    assert!(refusal.starts_with("error[ops]") && !refusal.contains("changed"), "{refusal}");
}

#[test]
fn an_undo_gives_line_numbers_and_its_own_id() {
    let project = Project::new();
    project.put("f", "a\n-\na\n-\na\n");
    project.stdout(&["edit", "f", "--old", "a", "--new", "b", "--all"], "");
    let undone = project.stdout(&["undo"], "");
    let (_, rest) = undone.split_once("to redo it: undo ").unwrap();
    let (id, rest) = rest.split_once('\n').unwrap();
    assert_eq!(rest, "@@ changed 1, 3, 5\n");
    project.stdout(&["undo", id], "");
    assert_eq!(project.text("f"), "b\n-\nb\n-\nb\n");
}

#[test]
fn warnings_outlast_any_cut() {
    let project = Project::new();
    let names = Vec::from_iter((0..300).map(|number| format!("{}{number}", "n".repeat(100))));
    for (number, name) in names.iter().enumerate() {
        project.put(name, if number % 100 == 50 { "// @generated\nx\n" } else { "x\n" });
    }
    let check = |reply: String, most_bytes: usize| {
        assert!(reply.len() < most_bytes, "{} bytes", reply.len());
        for name in [&names[50], &names[150], &names[250]] {
            assert!(reply.contains(&format!("{name}: warning: The file says")), "{reply}");
        }
    };
    check(project.stdout(&["edit", ".", "--old", "x", "--new", "y", "--all"], ""), 1500);
    let ops = names.iter().map(|name| format!("{}\ninsert tail:\n+c\n", project.header(name)));
    check(project.stdout(&["edit"], &String::from_iter(ops)), 25_600);
    let sections = names.iter().map(|name| format!("*** Update File: {name}\n-c\n+d\n"));
    let patch = format!("*** Begin Patch\n{}*** End Patch\n", String::from_iter(sections));
    check(project.stdout(&["apply-patch"], &patch), 25_600);

    for name in &names {
        project.put(name, "// @generated\nold\n");
    }
    let reply = project.stdout(&["edit", ".", "--old", "old", "--new", "new", "--all"], "");
    assert!(reply.len() < 1500 && reply.contains("[299 more of that kind"), "{reply}");
}
