//! These hold a file's lock as another hledit would, so that a call is certain to be waiting.

use std::fs::{self, File};
use std::time::Duration;

use super::*;

/// Sends an edit that turns the file's `old` into `new`, and gives the lock that it waits for.
fn blocked_edit(project: &Project, session: &mut Session, name: &str) -> File {
    let lock = File::open(project.put(name, "old\n")).unwrap();
    let header = project.header(name);
    lock.lock().unwrap();
    let ops = "replace 1:\n+new";
    session.post("edit_lines", json!({"path": name, "file_hash": header, "ops": ops}));
    lock
}

/// Once this is answered the server has read all that came before, and answered none of it.
fn ping(session: &mut Session) {
    session.request("ping", json!({}));
    assert_eq!(session.reply()["id"], session.sent);
}

#[test]
fn calls_on_a_file_keep_their_order_under_any_spelling() {
    let project = Project::new();
    let mut session = Session::start(&project);
    project.put("other", "free\n");
    let lock = blocked_edit(&project, &mut session, "sub/f");
    std::os::unix::fs::symlink("sub/f", project.path("link")).unwrap();
    std::os::unix::fs::symlink("sub", project.path("folder")).unwrap();
    for path in [json!("link"), json!("folder/f"), json!("sub/../sub/f")] {
        session.post("read", json!({"path": path}));
    }
    session.post("read", json!({"path": project.path("sub/f")}));
    session.post("grep", json!({"pattern": "old|new", "paths": ["sub"]}));
    assert!(session.call("read", json!({"path": "other"})).unwrap().contains("free"));
    drop(lock);
    for text in &session.texts(6)[1..] {
        assert!(text.contains("1| new\n"), "{text}");
    }
    session.end();
}

/// Sends `first`, which must wait for the lock on `f`, then each of `later`, and gives the
/// texts of the later ones. A call that did not wait for `first` would be answered before `ping`.
fn after(
    project: &Project,
    session: &mut Session,
    first: (&str, Value),
    later: &[(&str, Value)],
) -> Vec<String> {
    let lock = File::open(project.path("f")).unwrap();
    lock.lock().unwrap();
    for (name, arguments) in [first].iter().chain(later) {
        session.post(name, arguments.clone());
    }
    (0..20).for_each(|_| ping(session));
    drop(lock);
    let mut texts = session.texts(1 + later.len());
    let first = texts.remove(0);
    assert!(!first.starts_with("error"), "{first}");
    texts
}

fn read(path: &str) -> (&'static str, Value) {
    ("read", json!({"path": path}))
}

#[test]
fn calls_wait_for_a_rename_a_paste_and_an_undo() {
    let project = Project::new();
    let mut session = Session::start(&project);
    let on = |path, ops: &str| json!({"path": path, "file_hash": project.header(path), "ops": ops});

    project.put("f", "moved\n");
    let rename = ("edit_lines", on("f", "rename to g"));
    let create = ("write", json!({"path": "f", "content": "cut\nkept\n"}));
    let texts = after(&project, &mut session, rename, &[read("g"), create, read("f")]);
    assert!(texts[0].contains("1| moved\n") && texts[2].contains("1| cut\n"), "{texts:?}");

    let paste = ("edit_lines", on("f", &format!("cut 1\n{}\npaste tail", project.header("g"))));
    let texts = after(&project, &mut session, paste, &[read("g")]);
    assert!(texts[0].ends_with("1| moved\n2| cut\n"), "{texts:?}");

    let calls: Value = serde_json::from_str(&project.stdout(&["history", "--json"], "")).unwrap();
    let undo = ("undo", json!({"call_id": calls["calls"][0]["call_id"]}));
    let texts = after(&project, &mut session, undo.clone(), &[read("g"), undo]);
    assert!(texts[0].ends_with("1| moved\n") && texts[1].starts_with("error"), "{texts:?}");
    session.end();
}

#[test]
fn the_patch_tools_keep_their_order() {
    let project = Project::new();
    let serve = |set| Session::of(project.command(BINARY).args(["mcp", "--tools", set]));
    project.put("f", "a\n");
    let patch =
        |body| ("apply_patch", json!({"input": format!("*** Begin Patch\n{body}\n*** End Patch")}));
    let moving = patch("*** Update File: f\n*** Move to: g\n-a\n+b");
    let later = [patch("*** Update File: g\n-b\n+c"), patch("*** Add File: f\n+d")];
    after(&project, &mut serve("apply-patch"), moving, &later);
    assert_eq!([project.text("f"), project.text("g")], ["d\n", "c\n"]);

    let tool = "str_replace_based_edit_tool";
    let replace = |old, new| {
        (tool, json!({"command": "str_replace", "path": "f", "old_str": old, "new_str": new}))
    };
    let later = [replace("e", "last"), (tool, json!({"command": "view", "path": "./f"}))];
    let texts = after(&project, &mut serve("text-editor"), replace("d", "e"), &later);
    assert!(texts[1].contains("last"), "{texts:?}");
}

#[test]
fn a_cancelled_patch_or_undo_writes_nothing() {
    let project = Project::new();
    let made: Value =
        serde_json::from_str(&project.stdout(&["write", "f", "--json"], "a\n")).unwrap();
    let deletion = "*** Begin Patch\n*** Delete File: f\n*** End Patch";
    let insertion = json!({"command": "insert", "path": "f", "insert_line": 0, "insert_text": "b"});
    for (set, name, arguments) in [
        ("hashline", "undo", json!({"call_id": made["results"][0]["call_id"]})),
        ("apply-patch", "apply_patch", json!({"input": deletion})),
        ("text-editor", "str_replace_based_edit_tool", insertion),
    ] {
        let mut session = Session::of(project.command(BINARY).args(["mcp", "--tools", set]));
        let lock = File::open(project.path("f")).unwrap();
        lock.lock().unwrap();
        session.post(name, arguments);
        let params = json!({"requestId": session.sent});
        (0..20).for_each(|_| ping(&mut session));
        session
            .send(json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params}));
        ping(&mut session);
        drop(lock);
        session.end();
        assert_eq!(project.text("f"), "a\n", "{name}");
    }
}

#[test]
fn a_read_by_glob_or_from_home_waits_for_an_edit() {
    let project = Project::new();
    let mut session = Session::of(
        project.command(BINARY).env("HOME", project.path("")).arg("mcp").args(["--root", "."]),
    );
    project.put("f", "old\n");
    let edit = json!({"path": "f", "file_hash": project.header("f"), "ops": "replace 1:\n+new"});
    for text in after(&project, &mut session, ("edit_lines", edit), &[read("f*"), read("~/f")]) {
        assert!(text.contains("1| new\n"), "{text}");
    }
    session.end();
}

#[test]
fn waiting_calls_do_not_stop_ping() {
    let project = Project::new();
    let mut session = Session::start(&project);
    let locks: Vec<_> =
        (0..40).map(|name| blocked_edit(&project, &mut session, &name.to_string())).collect();
    ping(&mut session);
    ping(&mut session);
    drop(locks);
    assert!(session.texts(40).iter().all(|text| text.contains("was 1: old\n")));
    session.end();
}

#[test]
fn a_cancelled_call_writes_nothing() {
    let project = Project::new();
    let mut session = Session::start(&project);
    let lock = blocked_edit(&project, &mut session, "f");
    session.post("write", json!({"path": "f", "file_hash": project.header("f"), "content": ""}));
    // This one waits for the two before it, and takes no lock.
    session.post("grep", json!({"pattern": "old"}));
    session.post("write", json!({"path": "sub/created", "content": "a\n"}));
    for id in session.sent - 3..=session.sent {
        let params = json!({"requestId": id});
        session
            .send(json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params}));
    }
    ping(&mut session);
    drop(lock);
    session.end();
    assert_eq!(project.text("f"), "old\n");
    assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 1);
}

#[test]
fn a_call_is_answered_long_after_the_input_ends() {
    let project = Project::new();
    let mut session = Session::start(&project);
    let lock = blocked_edit(&project, &mut session, "f");
    drop(session.server.stdin.take());
    // Longer than `rmcp` waits by itself.
    std::thread::sleep(Duration::from_secs(6));
    drop(lock);
    assert!(session.texts(1)[0].contains("was 1: old\n"));
    session.end();
}
