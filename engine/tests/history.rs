//! The log of calls, where a case of the suite cannot reach.

use std::fs;
use std::path::PathBuf;

use hledit_engine::{
    DiffRequest, EditRequest, Fs, OutsideChange, Store, Target, TextEdit, UndoRequest,
};
use tempfile::TempDir;
#[cfg(unix)]
use {hledit_engine::Revision, serde_json::json};

struct Project(TempDir);

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| project.put(name, text));
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join("tree").join(name)
    }

    fn put(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn text(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.path(name)).ok()
    }

    /// As a shell in `folder` has it.
    fn at(&self, folder: &str) -> Fs {
        Fs::new().cwd(self.path(folder)).unconfined().store(Store::at(self.0.path().join("state")))
    }

    fn stored(&self, entry: &str) -> PathBuf {
        self.0.path().join("state/v2/files").join(entry)
    }
}

/// Gives the call's ID.
fn replace(fs: &Fs, path: &str, old: &str, new: &str) -> String {
    let request = EditRequest::replace(TextEdit::new([(old, new)], [path]));
    fs.apply(request).unwrap().remove(0).call_id.unwrap()
}

fn undo(fs: &Fs) -> Result<(), &'static str> {
    fs.undo(UndoRequest::last()).map(drop).map_err(|refusal| refusal.error.code())
}

#[test]
fn the_working_tree_is_the_nearest_under_version_control() {
    let files = [(".git/HEAD", ""), ("f", "a"), ("d/g", "a"), ("w/.git", ""), ("w/h", "a")];
    let project = Project::new(&files);
    replace(&project.at("d"), "g", "a", "b");
    replace(&project.at(""), "f", "a", "b");
    replace(&project.at("w"), "h", "a", "b");
    assert!(
        project.at("d").diff(DiffRequest::new()).unwrap().diff.starts_with("diff --git a/d/g ")
    );
    assert_eq!(project.at("d").calls().unwrap().calls.len(), 3);
    undo(&project.at("d")).unwrap();
    assert_eq!(["f", "d/g", "w/h"].map(|name| project.text(name).unwrap()), ["a", "b", "b"]);
    assert_eq!([(); 2].map(|()| undo(&project.at(""))), [Ok(()), Err("no_match")]);
}

#[test]
fn an_undo_never_passes_over_a_torn_record() {
    let cut = |path: PathBuf| fs::write(&path, &fs::read(&path).unwrap()[..40]).unwrap();
    let cut_list = |project: &Project| {
        for tree in fs::read_dir(project.stored("")).unwrap().map(|it| it.unwrap().path()) {
            if let Ok(list) = fs::read(tree.join("none")) {
                fs::write(tree.join("all"), &list[..list.len() - 5]).unwrap();
            }
        }
    };
    for damage in 0..3 {
        let project = Project::new(&[("f", "a"), ("g", "a")]);
        let first = replace(&project.at(""), "f", "a", "b");
        let record = project.stored("by-id").join(replace(&project.at(""), "g", "a", "b"));
        match damage {
            0 => cut(record),
            1 => fs::remove_file(record).unwrap(),
            _ => cut_list(&project),
        }
        assert_eq!(undo(&project.at("")), Err("io"));
        project.at("").undo(UndoRequest::new(first)).unwrap();
        assert_eq!(["f", "g"].map(|name| project.text(name).unwrap()), ["a", "b"]);
    }
}

#[test]
fn another_programs_change_goes_on_record_as_one_call() {
    let project = Project::new(&[("f", "a\r\nb\r\n"), ("old", "o\n"), ("gone", "x\n")]);
    let fs = project.at("").caller("host");
    let header = fs.read("f").unwrap().remove(0).header;
    [("f", "top\na\nb\n"), ("new", "o\n"), ("made", "m\n")]
        .iter()
        .for_each(|(name, text)| project.put(name, text));
    ["old", "gone"].iter().for_each(|name| fs::remove_file(project.path(name)).unwrap());
    let change = |name, before: Option<&str>| {
        OutsideChange::new(name, before.map(Into::into), project.text(name).map(Into::into))
    };
    let changes = [
        change("f", Some("a\r\nb\r\n")),
        change("new", Some("o\n")).renamed_from("old"),
        change("gone", Some("x\n")),
        change("made", None),
    ];
    let wrong = OutsideChange::new("f", None, Some(b"other".into()));
    assert_eq!(fs.record([wrong]).unwrap_err().error.code(), "source_changed_before_commit");
    let results = fs.record(changes).unwrap();
    let codes = results.iter().flat_map(|result| &result.notices).map(|notice| notice.code);
    assert_eq!(Vec::from_iter(codes), ["crlf_lost"]);
    assert_eq!(fs.calls_by("host").unwrap().calls[0].total_files, 4);

    let preview = EditRequest::new([Target::ops("f", "delete 2").file_hash(header)]).dry_run(true);
    assert_eq!(fs.apply(preview).unwrap()[0].first_changed_line, Some(3));
    undo(&fs).unwrap();
    let texts =
        ["f", "old", "gone", "new", "made"].map(|name| project.text(name).unwrap_or_default());
    assert_eq!(texts, ["a\r\nb\r\n", "o\n", "x\n", "", ""]);
}

/// A journal of a commit that was killed between its renames of `f` and `other`.
#[cfg(unix)]
fn leave_journal(project: &Project, other: &str, staged: &str) {
    use std::os::unix::fs::PermissionsExt;

    let side = |text| json!({"sha256": Revision::of(text).hex(), "len": 4});
    let entry = |name, staged| json!({"path": project.path(name), "staged": project.path(staged), "old": side("old\n"), "new": side("new\n")});
    let entries = json!([entry(other, staged), entry("top/f", "top/.hledit-0-1.tmp")]);
    project.put("../state/v1/journal/0.journal", &format!("{entries}\nold\nnew\nold\nnew\n"));
    fs::set_permissions(project.path("../state/v1"), fs::Permissions::from_mode(0o700)).unwrap();
}

#[cfg(unix)]
#[test]
fn settling_trusts_no_path_of_a_journal() {
    for other in ["beside", "top/.git/config", "top/../beside"] {
        let project = Project::new(&[("top/f", "old\n"), (other, "new\n")]);
        leave_journal(&project, other, "top/.hledit-0-0.tmp");
        let refusal = project.at("top").read("f").unwrap_err().to_string();
        assert_eq!(project.text(other).unwrap(), "new\n");
        if !other.contains("..") {
            assert!(refusal.contains("anywhere"), "{refusal}");
            project.at("top").anywhere(true).read("f").unwrap();
            assert_eq!(project.text(other).unwrap(), "old\n");
        }
    }
    let project = Project::new(&[("top/f", "old\n"), ("top/g", "old\n"), ("precious", "p")]);
    leave_journal(&project, "top/g", "precious");
    assert!(project.at("top").read("f").is_err());
    assert_eq!(project.text("precious").unwrap(), "p");
}

#[test]
#[cfg(unix)]
fn a_diff_names_a_link_that_moved_with_its_folder() {
    let project = Project::new(&[("d/f", "a\n")]);
    std::os::unix::fs::symlink("f", project.path("d/link")).unwrap();
    let fs = project.at("");
    fs.apply(EditRequest::new([Target::ops("d/", "rename to e")])).unwrap();
    let diff = fs.diff(DiffRequest::new()).unwrap();
    assert!(!diff.complete && diff.notices[0].message.contains("e/link"), "{diff:?}");
}
