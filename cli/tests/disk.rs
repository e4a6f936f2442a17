//! What happens on disk, between real processes: races, kills, metadata and odd files.
#![cfg(unix)]

mod support;

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use support::{BINARY, Project, reply};

/// Eight writers, half through each protocol, add `count` rows, and retry until each is acknowledged.
fn race(count: usize) {
    let (project, next) = (Project::new(), AtomicUsize::new(0));
    project.put("log", "end\n");
    let add = |writer: usize, row: &str| match writer % 2 {
        0 => project.json(&["batch", "log"], &project.batch_request("log", row)),
        _ => project
            .json(&["edit", "--json"], &format!("{}\ninsert tail:\n+{row}", project.header("log"))),
    };
    thread::scope(|scope| {
        for writer in 0..8 {
            let (add, next) = (&add, &next);
            scope.spawn(move || {
                for number in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                    .take_while(|&number| number < count)
                {
                    let answer = std::iter::repeat_with(|| add(writer, &number.to_string()))
                        .find(|answer| answer["error"] != "stale")
                        .unwrap();
                    assert_eq!(answer["ok"], true, "{answer}");
                }
            });
        }
    });
    let mut found: Vec<usize> = project
        .text("log")
        .lines()
        .filter(|&line| line != "end")
        .map(|line| line.parse().unwrap())
        .collect();
    found.sort_unstable();
    assert!(found.into_iter().eq(0..count));
    assert_eq!(project.file_count(), 1);
}

#[test]
fn parallel_writers_lose_nothing() {
    race(200);
}

#[test]
#[ignore = "takes minutes"]
fn ten_thousand_parallel_edits_lose_nothing() {
    race(10_000);
}

#[test]
fn atomic_edits_in_opposite_orders_do_not_deadlock() {
    let project = Project::new();
    let headers = ["f", "g", "h"]
        .map(|name| project.put(name, ""))
        .map(|path| project.header(path.to_str().unwrap()));
    thread::scope(|scope| {
        for writer in 0..12 {
            let mut sections =
                headers.each_ref().map(|header| format!("{header}\ninsert tail:\n+{writer}\n"));
            sections.rotate_left(writer % 3);
            let project = &project;
            scope.spawn(move || {
                assert!(project.run(&["edit", "--atomic"], sections.concat()).status.success())
            });
        }
    });
    assert_eq!(project.text("f").lines().count(), 12);
    assert_eq!([project.text("g"), project.text("h")], [project.text("f"), project.text("f")]);
}

#[test]
fn a_kill_leaves_the_old_file_or_the_new() {
    let (project, old) = (Project::new(), "an ordinary line of text\n".repeat(200_000));
    project.put("f", &old);
    let request = project.batch_request("f", "new");
    for pause in 0..20 {
        project.put("f", &old);
        let mut child = project.command(BINARY).args(["batch", "f"]).spawn().unwrap();
        child.stdin.take().unwrap().write_all(request.as_bytes()).unwrap();
        thread::sleep(Duration::from_millis(3 * pause));
        child.kill().and_then(|()| child.wait()).unwrap();
        let text = project.text("f");
        assert!(text.strip_prefix("new\n").unwrap_or(&text) == old, "a torn file");
    }
    assert_eq!(project.json(&["batch", "f"], &project.batch_request("f", "next"))["ok"], true);
    assert_eq!(project.file_count(), 1);
}

#[test]
fn a_write_past_the_size_quota_changes_nothing() {
    let (project, old) = (Project::new(), "line\n".repeat(20_000));
    project.put("f", &old);
    let answer = reply(
        &project
            .shell("trap '' XFSZ; ulimit -f 8; hledit batch f", project.batch_request("f", "new")),
    );
    assert_eq!(
        (answer["error"].as_str(), project.text("f"), project.file_count()),
        (Some("io"), old, 1)
    );
}

#[test]
fn metadata_is_kept() {
    let project = Project::new();
    let path = project.put("f", "a\n");
    // Only root can give a file away; for others the owner is checked as it is.
    _ = std::os::unix::fs::chown(&path, Some(1234), Some(2345));
    fs::set_permissions(&path, Permissions::from_mode(0o2750)).unwrap();
    xattr::set(&path, "user.note", b"keep").unwrap();
    let identity = || {
        fs::metadata(&path)
            .map(|metadata| (metadata.mode(), metadata.uid(), metadata.gid()))
            .unwrap()
    };
    let before = identity();
    assert_eq!(project.json(&["batch", "f"], &project.batch_request("f", "new"))["ok"], true);
    assert!(project.run(&["edit"], project.header("f") + "\ndelete 2").status.success());
    assert_eq!(
        (project.text("f"), identity(), xattr::get(&path, "user.note").unwrap()),
        ("new\n".to_owned(), before, Some(b"keep".to_vec()))
    );
}

#[cfg(target_os = "linux")]
#[test]
fn an_acl_is_kept_and_none_is_inherited() {
    // The kernel's form: a version, then a tag, permissions and id for each entry.
    let entries: [(u16, u16, u32); 5] =
        [(1, 6, u32::MAX), (2, 4, 1234), (4, 4, u32::MAX), (16, 4, u32::MAX), (32, 0, u32::MAX)];
    let entries = entries.iter().flat_map(|(tag, mode, id)| {
        [&tag.to_le_bytes()[..], &mode.to_le_bytes(), &id.to_le_bytes()].concat()
    });
    let acl: Vec<u8> = 2_u32.to_le_bytes().into_iter().chain(entries).collect();
    let project = Project::new();
    let [with, without] = ["with", "without"].map(|name| project.put(name, "a\n"));
    xattr::set(&with, "system.posix_acl_access", &acl).unwrap();
    xattr::set(project.path(""), "system.posix_acl_default", &acl).unwrap();
    for name in ["with", "without"] {
        assert_eq!(project.json(&["batch", name], &project.batch_request(name, "new"))["ok"], true);
    }
    assert_eq!(
        [with, without].map(|path| xattr::get(path, "system.posix_acl_access").unwrap()),
        [Some(acl), None]
    );
}

#[test]
fn a_fifo_is_refused_at_once() {
    let project = Project::new();
    assert!(project.shell("mkfifo pipe", "").status.success());
    let batch = r#"{"edits":[{"op":"delete","pos":"1#AAA"}]}"#;
    for (args, stdin) in [
        ("read-range pipe", ""),
        ("search pipe a", ""),
        ("batch pipe", batch),
        ("read pipe --json", ""),
        ("grep a pipe --json", ""),
        ("write pipe --json", "a"),
        ("edit --json", "¶pipe#00000000\ndelete 1"),
    ] {
        let answer = project.json(&args.split(' ').collect::<Vec<_>>(), stdin);
        assert!(
            answer["error"] == "io"
                && answer["message"].as_str().unwrap().contains("non-regular file"),
            "{answer}"
        );
    }
    assert!(project.stdout(&["grep", "a"], "").starts_with("no match\nnote: no file to search"));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs `unshare` and user namespaces"]
fn a_bind_mounted_file_is_refused() {
    let project = Project::new();
    project.put("f", "a\n");
    project.put("mounted", "");
    for flag in ["", "--check"] {
        let script =
            format!("unshare -rm sh -ec 'mount --bind f mounted; hledit batch mounted {flag}'");
        let answer = reply(&project.shell(&script, project.batch_request("f", "new")));
        assert!(
            answer["error"] == "io" && answer["message"].as_str().unwrap().contains("bind mount"),
            "{answer}"
        );
    }
    assert_eq!((project.text("f"), project.file_count()), ("a\n".to_owned(), 2));

    let edit = |flag: &str| {
        let script = format!("unshare -rm sh -ec 'mount --bind f mounted; hledit edit {flag}'");
        let patch = project.header("f").replace("¶f", "¶mounted") + "\nreplace 1:\n+b";
        String::from_utf8(project.shell(&script, patch).stdout).unwrap()
    };
    assert!(edit("").contains("--in-place"));
    assert!(!edit("--in-place").contains("error") && project.text("f") == "b\n");
}

#[test]
#[ignore = "needs root"]
fn another_users_file_is_written_in_place() {
    use std::os::unix::process::CommandExt;
    let project = Project::new();
    let (file, binary) = (project.put("d/f", ""), project.path("hledit"));
    fs::copy(BINARY, &binary).unwrap();
    for (path, mode) in [("..", 0o777), ("d/f", 0o666)] {
        fs::set_permissions(project.path(path), Permissions::from_mode(mode)).unwrap();
    }
    // The user can make a file there but not give it away; cannot rename over one; cannot make one.
    for folder_mode in [0o777, 0o1777, 0o755] {
        fs::set_permissions(project.path("d"), Permissions::from_mode(folder_mode)).unwrap();
        project.put("d/f", "a\n");
        let header = format!("d/f#{}", hledit_engine::Revision::of("a\n").tag());
        let edit = |flags: &[&str]| {
            let mut command = project.command(binary.to_str().unwrap());
            command.args(["edit", &header, "--old", "a", "--new", "b"]).args(flags);
            String::from_utf8(command.uid(65534).gid(65534).output().unwrap().stdout).unwrap()
        };
        for refusal in [edit(&["--dry-run"]), edit(&[])] {
            assert!(refusal.contains("--in-place"), "{refusal}");
        }
        edit(&["--in-place"]);
        assert_eq!((&*project.text("d/f"), fs::metadata(&file).unwrap().uid()), ("b\n", 0));
    }
}

#[test]
#[ignore = "needs root"]
fn another_users_file_comes_back_as_theirs() {
    let project = Project::new();
    let file = project.put("f", "a\n");
    std::os::unix::fs::chown(&file, Some(1234), Some(5678)).unwrap();
    fs::set_permissions(&file, Permissions::from_mode(0o4751)).unwrap();
    let patch = "*** Begin Patch\n*** Delete File: f\n*** End Patch";
    for arguments in [&["apply-patch", patch][..], &["undo"]] {
        assert!(project.command(BINARY).args(arguments).output().unwrap().status.success());
    }
    let restored = fs::metadata(&file).unwrap();
    assert_eq!((restored.uid(), restored.gid(), restored.mode() & 0o7777), (1234, 5678, 0o4751));
}

#[test]
fn the_store_is_private() {
    let project = Project::new();
    project.put("f", "secret\n");
    assert!(
        project.run(&["edit", "--atomic"], project.header("f") + "\ndelete 1").status.success()
    );
    assert_eq!(project.file_count(), 1);
    let mode = |path| fs::metadata(path).unwrap().mode() & 0o777;
    assert_eq!([mode(project.state()), mode(project.state().join("v2"))], [0o700; 2]);

    fs::set_permissions(project.state().join("v2"), Permissions::from_mode(0o755)).unwrap();
    assert!(project.stdout(&["history", "f"], "").contains("not a folder private to this user"));
}

#[test]
fn the_store_falls_back_to_a_temporary_folder() {
    let project = Project::new();
    project.put("f", "a\n");
    let script = "export TMPDIR=\"$HLEDIT_STATE_DIR\" HOME=\"$PWD/f\"; unset HLEDIT_STATE_DIR XDG_STATE_HOME; mkdir \"$TMPDIR\"; hledit read f >/dev/null; hledit history f --json";
    assert_eq!(reply(&project.shell(script, ""))["versions"][0]["current"], true);
    assert_eq!(fs::read_dir(project.state()).unwrap().count(), 1);
}

/// From 512 KiB on, a file is hashed on a second thread, and a proof is checked late.
#[test]
fn a_large_file_gets_the_same_answers() {
    let (project, old) = (Project::new(), "a\r\né\n".repeat(200_000));
    let revision = |text: &str| serde_json::json!(hledit_engine::Revision::of(text));
    project.put("f", &old);
    let page = project.json(&["search", "f", "^é$", "--offset", "399999"], "");
    assert_eq!(
        (&page["revision"], &page["totalMatches"], &page["lines"][0]["line"]),
        (&revision(&old), &200_000.into(), &400_000.into())
    );

    let request = project.batch_request("f", "new");
    for (live, flag) in [
        (old.clone() + "more\n", "--"),
        (old.clone() + "more\n", "--check"),
        ("other\n".to_owned() + &old, "--"),
    ] {
        project.put("f", &live);
        let answer = project.json(&["batch", flag, "f"], &request);
        assert_eq!(
            (&answer["error"], &answer["failed"], &answer["currentRevision"]),
            (&"stale".into(), &0.into(), &revision(&live))
        );
        assert!(
            answer["remaps"].is_null() && project.text("f") == live && project.file_count() == 1
        );
    }
    project.put("f", &old);
    assert_eq!(
        project.json(&["batch", "f"], &request)["revision"],
        revision(&format!("new\r\n{old}"))
    );
    project.put("f", old + "\0");
    assert_eq!(project.json(&["read-range", "f"], "")["error"], "binary");
}

#[test]
fn a_call_may_have_more_files_than_descriptors() {
    let project = Project::new();
    let names = Vec::from_iter((0..150).map(|number| format!("f{number}")));
    names.iter().for_each(|name| _ = project.put(name, "old\n"));
    let run = |args: &str, stdin: &str| {
        let output = project.shell(&format!("ulimit -n 48; hledit {args}"), stdin);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    };
    let all_hold = |folder: &str, text: &str| {
        assert!(names.iter().all(|name| project.text(&format!("{folder}{name}")) == text));
    };
    run("edit . --old old --new new --all", "");
    all_hold("", "new\n");
    let moves = names
        .iter()
        .map(|name| format!("*** Update File: {name}\n*** Move to: d/{name}\n@@\n-new\n+moved\n"));
    run("edit", &format!("*** Begin Patch\n{}*** End Patch\n", String::from_iter(moves)));
    all_hold("d/", "moved\n");
    run("undo", "");
    run("undo", "");
    all_hold("", "old\n");
    assert_eq!(project.file_count(), names.len());
}

#[test]
fn a_renamed_folder_takes_all_along_and_comes_back() {
    let project = Project::new();
    let script = r#"
        mkdir -p old/empty; echo a >old/f; ln -s f old/link; chmod 750 old
        list() { (cd "$1"; ls -AliR; ls -di .); }
        before=$(list old)
        printf '¶old/\nrename to lib/new\n' | hledit edit
        test "$(list lib/new)" = "$before"; test ! -e old
        hledit undo
        test "$(list old)" = "$before"; test ! -e lib"#;
    let output = project.shell(script, "");
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn an_undo_restores_the_properties_of_files_and_folders() {
    let project = Project::new();
    let (file, folder) = (project.put("keys/f", "a\n"), project.path("keys"));
    fs::set_permissions(&folder, Permissions::from_mode(0o710)).unwrap();
    [&file, &folder].iter().for_each(|path| xattr::set(path, "user.k", b"%\0\xff").unwrap());
    project.run(&["edit"], "--- a/keys/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n");
    assert!(!folder.exists());
    assert!(project.run(&["undo"], "").status.success());
    assert_eq!(fs::metadata(&folder).unwrap().mode() & 0o777, 0o710);
    for path in [file, folder] {
        assert_eq!(xattr::get(path, "user.k").unwrap().unwrap(), b"%\0\xff");
    }
}
