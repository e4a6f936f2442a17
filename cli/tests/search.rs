//! What the suite cannot show of searches and paths, since it depends on the system.

mod support;

use support::Project;

#[cfg(target_os = "linux")]
#[test]
fn a_slip_makes_no_second_file() {
    let project = Project::new();
    project.put("src/a", "");
    project.put("cafe\u{301}/menu", "");
    for (slip, meant) in [(r"src\new\b", "src/new/b"), ("caf\u{e9}/wine", "cafe\u{301}/wine")] {
        let reply = project.json(&["write", slip, "--json"], "x\n");
        assert_eq!(reply["error"], "invalid", "{reply}");
        assert!(reply["message"].as_str().unwrap().contains(meant), "{reply}");
    }
    assert_eq!(project.file_count(), 2);
    // With no such folder, a backslash is only a character.
    assert_eq!(project.json(&["write", r"a\b", "--json"], "x\n")["ok"], true);
}

#[test]
fn ignore_files_above_a_repository_stop_at_its_edge() {
    let project = Project::new();
    project.put(".gitignore", "*.md\n");
    project.put("inner/.git/HEAD", "");
    project.put("inner/a.md", "");
    project.put("plain/b.md", "");
    project.put("plain/c.txt", "");
    assert_eq!(
        project.stdout(&["grep", "--files", "inner", "plain"], ""),
        "inner/a.md\nplain/c.txt\n"
    );
}

#[test]
fn a_reply_that_is_cut_still_names_hidden_matches() {
    let project = Project::new();
    let folder = "d".repeat(200);
    for number in 0..150 {
        project.put(&format!("{folder}/{number}"), "old\n");
    }
    project.put(".env", "old\n");
    let reply = project.stdout(&["edit", ".", "--old=old", "--new=new", "--all", "--dry-run"], "");
    assert!(reply.starts_with("150 files would change") && reply.contains("not listed"), "{reply}");
    assert!(reply.contains("--hidden for .env") && reply.len() <= 25 << 10, "{reply}");
}

#[test]
fn parallel_replaces_in_the_same_files_lose_nothing() {
    let project = Project::new();
    let text = |word: &str| String::from_iter((0..8).map(|number| format!("{word}{number}\n")));
    project.put("a", text("old"));
    project.put("b", text("old"));
    std::thread::scope(|scope| {
        for number in 0..8 {
            let (project, old, new) = (&project, format!("old{number}"), format!("new{number}"));
            scope.spawn(move || {
                project.run(&["edit", ".", "--old", &old, "--new", &new, "--all"], "")
            });
        }
    });
    assert_eq!([project.text("a"), project.text("b")], [text("new"), text("new")]);
}

#[test]
fn a_replace_that_would_fill_the_memory_is_refused() {
    let project = Project::new();
    for number in 0..12 {
        project.put(&number.to_string(), "a".repeat(10_000));
    }
    let new = "b".repeat(10_000);
    let reply = project.json(&["edit", ".", "--old=a", "--new", &new, "--all", "--json"], "");
    assert_eq!(reply["error"], "limit", "{reply}");
}

#[cfg(unix)]
#[test]
fn a_symlink_in_the_home_folder_is_not_deleted_through() {
    let project = Project::new();
    let file = project.put("home/file", "a\n");
    std::os::unix::fs::symlink(&file, project.path("home/link")).unwrap();
    let header = project.header("home/link").replace("home", "~");
    let output = project.shell(&format!("HOME=$PWD/home hledit edit '{header}'"), "delete file\n");
    assert!(String::from_utf8_lossy(&output.stdout).contains("symlink") && file.exists());
}

/// Git's index of `paths`, which are sorted, in version 2 and with no checksum.
fn git_index(paths: &[&str]) -> Vec<u8> {
    let mut index = [*b"DIRC", 2u32.to_be_bytes(), (paths.len() as u32).to_be_bytes()].concat();
    for path in paths {
        let mut entry = vec![0; 60];
        entry[24..28].copy_from_slice(&0o100644u32.to_be_bytes());
        entry.extend((path.len() as u16).to_be_bytes());
        entry.extend(path.bytes());
        entry.resize((entry.len() + 1).next_multiple_of(8), 0);
        index.extend(entry);
    }
    index.extend([0; 20]);
    index
}

#[test]
fn tracked_files_that_are_ignored_are_named() {
    let project = Project::new();
    let tracked = ["a.log", "out.txt", "out/deep/kept", "out/other", "vendor/v"];
    project.put(".git/index", git_index(&tracked));
    project.put(".gitignore", "out\n*.log\n");
    project.put(".ignore", "vendor\n");
    for name in tracked.into_iter().chain(["b.log", "out/deep/built"]) {
        project.put(name, if name == "out/other" { "else\n" } else { "old\n" });
    }
    let notices = &project.json(&["grep", "old", "--json"], "")["notices"];
    assert_eq!(notices[0]["code"], "ignored_matches", "{notices}");
    assert_eq!(notices[0]["paths"], serde_json::json!(["a.log", "out/deep/kept"]));

    let reply = project.stdout(&["edit", ".", "--old=old", "--new=new", "--all", "-g!*.log"], "");
    assert!(reply.contains("name them: out/deep/kept\n"), "{reply}");
    assert_eq!([project.text("out.txt"), project.text("out/deep/kept")], ["new\n", "old\n"]);

    project.put(".git/index", "DIRC");
    assert_eq!(project.json(&["grep", "new", "--json"], "")["results"][0]["path"], "out.txt");
}

#[test]
fn deny_counts_on_both_sides_of_the_verb() {
    let project = Project::new();
    for name in ["a", "b", "c"] {
        project.put(name, "x\n");
    }
    let reply = project.json(&["--deny", "a", "grep", "--files", "--deny=b", "--json"], "");
    assert_eq!(reply["files"], serde_json::json!(["c"]));
}

#[test]
fn a_read_of_a_glob_is_refused_for_a_secret_that_it_means() {
    let project = Project::new();
    for name in [".env", "a", "tls/a", "tls/a.key"] {
        project.put(name, "x\n");
    }
    let read = |glob| project.json(&["read", glob, "--root=.", "--json"], "");
    assert_eq!(read("*")["results"][0]["path"], "a");
    assert_eq!(read(".e*")["failed_path"], ".env");
    assert_eq!(read("tls/*")["failed_path"], "tls/a.key");
}
