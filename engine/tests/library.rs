//! What only an embedder can reach: typed requests, reach, engines, stores and the async calls.

use std::fs;

use hledit_engine::*;
use serde_json::json;
use tempfile::TempDir;

fn project(files: &[(&str, &[u8])]) -> (TempDir, Fs) {
    let root = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let editor = Fs::new().cwd(root.path()).store(Store::memory());
    (root, editor)
}

fn header(editor: &Fs, path: &str) -> String {
    editor.read(path).unwrap().remove(0).header
}

#[test]
fn the_lists_narrow_every_verb() {
    let (_root, editor) =
        project(&[("src/a.rs", b"key\n"), ("src/secret/b.rs", b"key\n"), ("notes.txt", b"key\n")]);
    let editor = editor.allow(["src/"]).block(["secret/"]);
    assert_eq!(editor.grep("key").unwrap().results.len(), 1);
    assert!(editor.read("src/a.rs").is_ok());
    for path in ["notes.txt", "src/secret/b.rs", "src/../notes.txt", "../outside", "src/secret/new"]
    {
        assert_eq!(editor.read(path).unwrap_err().code(), "denied", "{path}");
        assert_eq!(editor.write(WriteRequest::new(path, "")).unwrap_err().error.code(), "denied");
        assert_eq!(editor.rollback(path).unwrap_err().error.code(), "denied");
    }
}

#[cfg(unix)]
#[test]
fn a_symlink_does_not_lead_out_of_the_root() {
    let ((root, editor), (outside, _)) = (project(&[]), project(&[("f", b"key\n")]));
    for (link, target) in [("folder", ""), ("file", "f"), ("dangling", "new")] {
        std::os::unix::fs::symlink(outside.path().join(target), root.path().join(link)).unwrap();
    }
    std::os::unix::fs::symlink("loop", root.path().join("loop")).unwrap();
    for path in ["folder/new", "folder/a/b", "file", "dangling"] {
        assert_eq!(
            editor.write(WriteRequest::new(path, "")).unwrap_err().error.code(),
            "denied",
            "{path}"
        );
    }
    assert_eq!(editor.read("loop").unwrap_err().code(), "io");
    assert!(editor.grep("key").unwrap().results.is_empty());
    assert_eq!(
        editor.grep(GrepRequest::new(Search::new("key")).paths(["folder"])).unwrap_err().code(),
        "denied"
    );
    assert!(editor.unconfined().read("file").is_ok());
}

#[test]
fn an_engine_can_be_forced() {
    let (_root, editor) = project(&[("f", b"a\n")]);
    let tag = header(&editor, "f");
    let lines =
        json!({"dry_run": true, "targets": [{"path": "f", "file_hash": tag, "ops": "delete 1"}]});
    let ast = json!({"ast": {"ops": [{"pat": "a", "out": "b"}], "paths": ["."]}});
    assert!(editor.clone().only_replace().edit(lines.clone()).is_ok());
    assert!(
        editor.clone().only_replace().edit(ast).unwrap_err().to_string().contains("only `targets`")
    );
    let content = Target::replace("f", "a", "b").file_hash(editor.read("f").unwrap()[0].file_hash);
    let refusal = editor.clone().only_replace().apply(EditRequest::new([content])).unwrap_err();
    assert_eq!(refusal.error.code(), "invalid");
    assert!(editor.only_ast().edit(lines).unwrap_err().to_string().contains("only `ast`"));
}

#[test]
fn a_store_in_memory_recovers_and_undoes_but_keeps_no_journal() {
    let (root, editor) = project(&[("f", b"a\nb\n")]);
    let request =
        EditRequest::new([Target::replace("f", "b", "B").file_hash(header(&editor, "f"))]);
    fs::write(root.path().join("f"), "top\na\nb\n").unwrap();

    let without_store = editor.clone().store(Store::off()).apply(request.clone()).unwrap_err();
    assert!(matches!(
        without_store.error.kind(),
        ErrorKind::Stale { reason: StaleReason::Store(_), .. }
    ));
    assert_eq!(without_store.error.path(), Some("f"));
    assert!(matches!(
        editor.apply(request.clone().atomic(true)).unwrap_err().error.kind(),
        ErrorKind::Store(_)
    ));

    assert_eq!(editor.apply(request).unwrap()[0].first_changed_line, Some(3));
    editor.rollback("f").unwrap();
    assert_eq!(fs::read(root.path().join("f")).unwrap(), b"top\na\nb\n");
    assert_eq!(editor.history("f").unwrap().versions.len(), 3);
}

#[test]
fn a_damaged_snapshot_costs_only_recovery() {
    let ((root, editor), (state, _)) = (project(&[("f", b"a\nb\n")]), project(&[]));
    let editor = editor.store(Store::at(state.path()));
    let request = EditRequest::new([Target::ops("f", "delete 1").file_hash(header(&editor, "f"))]);
    let folder =
        fs::read_dir(state.path().join("v2/files")).unwrap().next().unwrap().unwrap().path();
    fs::write(folder.join(Revision::of("a\nb\n").hex()), "b\na\n").unwrap();
    fs::write(root.path().join("f"), "b\na\nc\n").unwrap();
    let refusal = editor.apply(request).unwrap_err();
    assert!(
        refusal.error.code() == "stale" && refusal.to_string().contains("damaged"),
        "{refusal}"
    );
    assert!(
        editor
            .apply(EditRequest::new([Target::ops("f", "delete 1").file_hash(header(&editor, "f"))]))
            .is_ok()
    );
}

#[test]
fn a_second_spelling_of_a_character_is_never_respelt() {
    // Shift_JIS has U+7E8A at both ED 40 and FA 5C, and writes the latter.
    let (root, editor) = project(&[("f", b"\xed\x40 a\nb\n")]);
    let edit = |old, new| {
        let tag = editor
            .read(ReadRequest::new(["f"]).encoding(Some("shift_jis")))
            .unwrap()
            .remove(0)
            .header;
        editor.apply(
            EditRequest::new([Target::replace("f", old, new).file_hash(tag)])
                .encoding(Some("shift_jis")),
        )
    };
    edit("b", "あ").unwrap();
    assert_eq!(edit("a", "c").unwrap_err().error.code(), "encoding");
    // The yen sign would be written as a backslash.
    assert!(edit("あ", "¥").unwrap_err().to_string().contains("U+00A5"));
    assert_eq!(fs::read(root.path().join("f")).unwrap(), b"\xed\x40 a\n\x82\xa0\n");
}

#[test]
fn threads_that_share_an_editor_lose_nothing() {
    let (root, editor) = project(&[("f", b"")]);
    let tag = header(&editor, "f");
    std::thread::scope(|scope| {
        for number in 0..16 {
            let request = EditRequest::new([
                Target::ops("f", format!("insert tail:\n+{number}")).file_hash(&tag)
            ]);
            scope.spawn(|| editor.apply(request).unwrap());
        }
    });
    assert_eq!(fs::read_to_string(root.path().join("f")).unwrap().lines().count(), 16);
}

#[cfg(feature = "async")]
#[test]
fn the_async_calls_do_the_same_work() {
    use std::task::{Context, Poll, Waker};

    let (_root, editor) = project(&[]);
    let editor = editor.into_async();
    let mut work = std::pin::pin!(async {
        let tag = editor.write(WriteRequest::new("f", "a\n")).await?.file_hash;
        editor
            .edit(json!({"path": "f", "file_hash": tag, "old_string": "a", "new_string": "b"}))
            .await?;
        Ok::<_, String>(editor.grep("b").await.unwrap().results.remove(0).content)
    });
    let rows = loop {
        match work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(rows) => break rows,
            Poll::Pending => std::thread::yield_now(),
        }
    };
    assert_eq!(rows.as_deref(), Ok("1| b\n"));
}

#[test]
fn other_editors_formats_keep_to_the_settings() {
    let (root, editor) = project(&[("f", b"a\n"), ("secret", b"a\n")]);
    let editor = editor.block(["secret"]);
    let patch = |path| json!({"type": "update_file", "path": path, "diff": "-a\n+b"});
    let replace = |path| json!({"command": "str_replace", "path": path, "old_str": "a"});
    assert_eq!(editor.apply_patch(patch("secret")).unwrap_err().error.code(), "denied");
    assert_eq!(editor.text_editor(replace("secret")).unwrap_err().code(), "denied");
    assert_eq!(editor.text_editor(json!({"command": "view", "path": "."})).unwrap().text, "./f\n");

    let limited = editor.only_replace();
    assert_eq!(limited.apply_patch(patch("f")).unwrap_err().error.code(), "invalid");
    assert_eq!(limited.text_editor(replace("f")).unwrap_err().code(), "invalid");
    assert_eq!(fs::read(root.path().join("f")).unwrap(), b"a\n");
}

#[test]
fn a_preview_is_not_what_the_text_editor_last_saw() {
    let (root, editor) = project(&[("f", b"a\nb\n")]);
    let insert = |line, dry_run| json!({"command": "insert", "path": "f", "insert_line": line, "insert_text": "x", "dry_run": dry_run});
    editor.text_editor(json!({"command": "view", "path": "f"})).unwrap();
    assert!(editor.text_editor(insert(0, true)).unwrap().edit.unwrap().dry_run);
    fs::write(root.path().join("f"), "top\na\nb\n").unwrap();
    editor.text_editor(insert(1, false)).unwrap();
    assert_eq!(fs::read(root.path().join("f")).unwrap(), b"top\na\nx\nb\n");
}

#[test]
fn a_result_has_a_call_id_only_if_a_store_has_the_call() {
    let (_root, editor) = project(&[]);
    let create = |editor: &Fs, path| {
        editor.edit(json!({"path": path, "ops": "create:\n+a"})).unwrap().remove(0)
    };
    let recorded = create(&editor, "f");
    assert!(recorded.call_id.is_some());
    // One file needs no journal, which a store in memory could not keep.
    assert_eq!(recorded.warnings, [""; 0]);
    assert_eq!(create(&editor.store(Store::off()), "g").call_id, None);
}

#[test]
fn a_refusal_names_in_place_only_where_that_would_help() {
    let (root, editor) = project(&[("linked", b"a\n"), ("read-only", b"a\n")]);
    fs::hard_link(root.path().join("linked"), root.path().join("other")).unwrap();
    let mut permissions = fs::metadata(root.path().join("read-only")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(root.path().join("read-only"), permissions).unwrap();
    let advises = |path| {
        let edit = json!({"path": path, "file_hash": header(&editor, path), "ops": "delete 1"});
        editor.edit(edit).unwrap_err().to_text().contains("in_place")
    };
    assert_eq!(["linked", "read-only"].map(advises), [true, false]);
}
