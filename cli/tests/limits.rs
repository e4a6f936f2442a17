//! Past each limit the refusal is clear, within 1 GiB of memory.
#![cfg(target_os = "linux")]

mod support;

use std::fs::File;

use serde_json::json;
use support::{Project, reply};

fn assert_refused(project: &Project, command: &str, stdin: &str, code: &str, says: &str) {
    let output = project.shell(&format!("ulimit -v 1048576; {command}"), stdin);
    let answer = reply(&output);
    assert!(
        answer["error"] == code && answer["message"].as_str().unwrap().contains(says),
        "{command}: {answer}"
    );
    assert!(output.stdout.len() < 51_200, "{command}");
}

#[test]
fn input_past_a_limit_is_refused() {
    let project = Project::new();
    let content = "a\n".repeat(1000);
    project.put("f", &content);
    File::create(project.path("huge")).unwrap().set_len(1 << 40).unwrap();
    let header = project.header("f");
    let edit =
        |stdin: &str, code, says| assert_refused(&project, "hledit edit --json", stdin, code, says);

    assert_refused(&project, "hledit read huge --json", "", "limit", "256 MiB");
    assert_refused(&project, "hledit read-range huge", "", "io", "256 MiB");
    assert_refused(&project, "yes | hledit write new --json", "", "limit", "256 MiB");
    assert_refused(&project, "yes | hledit edit --json", "", "limit", "bytes in one request");
    assert_refused(&project, "yes | hledit batch f", "", "invalid", "more than 8388608 bytes");
    assert_refused(&project, &format!("hledit search f {}", "a".repeat(65_537)), "", "pattern", "");
    assert_refused(&project, "hledit grep '((a{1000}){1000}){1000}' --json", "", "pattern", "");
    edit(&format!("{header}\n{}", "delete 1\n".repeat(100_001)), "limit", "100000 operations");
    edit(&format!("{header}\ndelete 1\n").repeat(10_001), "limit", "10000 targets");
    edit(&"[".repeat(100_000), "invalid", "recursion limit");
    edit(&format!("[{}0]", "0,".repeat(20 << 20)), "limit", "JSON values");
    edit(&format!("{header}\ndelete 1..4000000000"), "range", "1000 lines");
    edit(&format!("{header}\n{}", "move 1..999 after 1000\n".repeat(100_000)), "overlap", "");
    let swell = json!({"path": "f", "file_hash": header, "old_string": "a", "new_string": "b".repeat(4 << 20), "replace_all": true});
    edit(&swell.to_string(), "limit", "256 MiB");
    assert_eq!((project.text("f"), project.file_count()), (content, 2));
}

#[test]
fn work_past_a_limit_is_given_up() {
    let project = Project::new();
    let lines: Vec<_> = (0..20_000).map(|number| format!("{number}\n")).collect();
    project.put("f", lines.concat());
    let header = project.header("f");
    project.put("f", lines.into_iter().rev().collect::<String>());
    assert_refused(
        &project,
        "hledit edit --json",
        &format!("{header}\ndelete 7"),
        "stale",
        "differ too much",
    );

    project.put("f", "total = price * count\n".repeat(1_600_000));
    let command =
        format!("hledit edit '{}' --old 'price * cuont' --new x --json", project.header("f"));
    assert_refused(&project, &command, "", "no_match", "not in the file\n");
}

#[test]
fn a_reply_stays_within_a_page() {
    let project = Project::new();
    project.put("f", "a\nb\n".repeat(20_000));
    project.put("wide", format!("{}\n", "é".repeat(3000)).repeat(100));
    let header = project.header("f");
    let many = format!(
        "{header}\ndelete 1\n{}¶f\ndelete 0\n{}",
        "¶f\ndelete 1\n".repeat(500),
        "¶f\ndelete 1\n".repeat(500)
    );
    let calls: [(&[&str], &str, &str); 5] = [
        (&["read", "f", "wide", "f"], "", "¶f#"),
        (&["grep", ".", "--limit", "99999"], "", "¶f#"),
        (&["edit", &header, "--old", "a", "--new", "c\nd", "--all", "--dry-run"], "", "¶f#"),
        (&["edit", &header, "--old", "a", "--new", "c"], "", "error[ambiguous]"),
        (&["edit", "--dry-run"], &many, "error[range]"),
    ];
    for (args, stdin, start) in calls {
        let reply = project.stdout(args, stdin);
        assert!(reply.starts_with(start) && reply.len() <= 25_600, "{args:?}: {reply:.200}");
    }
}

#[test]
fn many_targets_on_a_large_file_do_not_flood_the_store() {
    let project = Project::new();
    let content = format!("{}\n", "x".repeat(1 << 20)).repeat(24);
    project.put("f", &content);
    let patch = project.header("f") + &["\ninsert tail:\n+y\n"; 5].join("¶f");
    assert!(project.run(&["edit"], patch).status.success());
    // The first version, the last, and the two of the four between that fit in 64 MiB.
    assert_eq!(
        project.json(&["history", "f", "--json"], "")["versions"].as_array().unwrap().len(),
        4
    );
    for rest in ["y\ny\n", "y\n", ""] {
        assert!(project.run(&["rollback", "f"], "").status.success());
        assert_eq!(project.text("f").strip_prefix(&content), Some(rest));
    }
}
