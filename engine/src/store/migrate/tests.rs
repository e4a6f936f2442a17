//! Stores of format 1, laid out by hand from docs/store.md.

use std::cell::Cell;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, UNIX_EPOCH};

use hledit_core::Revision;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::disk::seam::hook::hooked;
use crate::store::log::line;
use crate::store::tests::age;
use crate::{EditRequest, Fs, Store, Target, UndoRequest};

struct Old {
    folder: TempDir,
}

fn hex(text: &str) -> String {
    Revision::of(text).hex()
}

fn time(seconds: u64) -> Value {
    json!({"secs_since_epoch": seconds, "nanos_since_epoch": 0})
}

impl Old {
    fn path(&self, name: &str) -> String {
        let root = self.folder.path().canonicalize().unwrap();
        root.join("tree").join(name).into_os_string().into_string().unwrap()
    }

    fn key(&self, name: &str) -> String {
        hex(&self.path(name))[..32].to_owned()
    }

    fn state(&self) -> PathBuf {
        self.folder.path().join("state")
    }

    fn fs(&self) -> Fs {
        Fs::new().cwd(self.path("")).store(Store::at(self.state()))
    }

    fn text(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.path(name)).ok()
    }

    fn add(&self, entry: &str, text: &str, seconds: u64) {
        let path = self.state().join("v1").join(entry);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, fs::read_to_string(&path).unwrap_or_default() + text).unwrap();
        let file = fs::File::options().write(true).open(path).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
    }

    fn version(&self, name: &str, text: &str, seconds: u64) {
        self.add(&format!("files/{}/{}", self.key(name), hex(text)), text, seconds);
    }

    fn record(&self, entry: &str, call: u64, mut record: Value) {
        record["time"] = time(call * 100);
        self.add(entry, &line(&json!({"record": [call, record]})).unwrap(), call * 100);
    }

    fn call(&self, call: u64, file: Value) {
        let entry = format!("files/calls/{call:010x}");
        self.record(&entry, call, json!({"files": [file]}));
        self.add(&entry, &line(&json!({"mark": [call, "made"]})).unwrap(), call * 100);
    }

    fn rename(&self, call: u64, [from, to]: [&str; 2], text: &str) {
        let (version, steps) =
            (Revision::of(text), |name| format!("files/{}/steps", self.key(name)));
        let step =
            |after| json!([{"id": [call, 1], "before": version, "after": after, "lines": []}]);
        let left = json!({"before": version, "after": null, "moved_away": true, "displaced": step(None), "steps": []});
        let came = json!({"before": null, "after": version, "from": self.key(from), "steps": step(Some(&version))});
        self.record(&steps(from), call, left);
        self.record(&steps(to), call, came);
        self.version(to, text, call * 100 - 1);
        self.call(call, json!({"path": self.path(to), "renamed_from": self.path(from), "before": version, "after": version}));
    }

    /// `early` was created and edited by a release with no logs. Then `f` was edited and renamed to `g`,
    /// `h` was renamed to `f`, and an atomic edit of `p` and `q` was killed between its two renames.
    fn new() -> Self {
        let old = Self { folder: tempfile::tempdir().unwrap() };
        fs::create_dir(old.path("")).unwrap();
        let files = [
            ("early", "2\n"),
            ("g", "top\none\nsame\n"),
            ("f", "two\nsame\n"),
            ("p", "new\n"),
            ("q", "old\n"),
        ];
        files.iter().for_each(|(name, text)| fs::write(old.path(name), text).unwrap());
        old.version("early", "1\n", 10);
        let stack = format!("{} {}\n{1} {}\n", "-".repeat(64), hex("1\n"), hex("2\n"));
        old.add(&format!("files/{}/undo", old.key("early")), &stack, 20);

        let (before, after) = ("one\nsame\n", "top\none\nsame\n");
        _ = [("f", before, 30), ("f", after, 199), ("h", "two\nsame\n", 40)]
            .map(|(name, text, at)| old.version(name, text, at));
        let step = json!({"id": [1, 1], "before": Revision::of(before), "after": Revision::of(after), "lines": [[0, 0, 1, null]]});
        let change =
            json!({"before": Revision::of(before), "after": Revision::of(after), "steps": [step]});
        old.record(&format!("files/{}/steps", old.key("f")), 1, change);
        old.call(1, json!({"path": old.path("f"), "before": Revision::of(before), "after": Revision::of(after)}));
        old.rename(2, ["f", "g"], after);
        old.rename(3, ["h", "f"], "two\nsame\n");

        let side = |text| json!({"sha256": hex(text), "len": 4});
        let entry = |name| json!({"path": old.path(name), "staged": old.path(&format!(".hledit-0-{name}.tmp")), "old": side("old\n"), "new": side("new\n")});
        old.add(
            "journal/0.journal",
            &format!("{}\nold\nnew\nold\nnew\n", json!([entry("p"), entry("q")])),
            400,
        );
        fs::set_permissions(old.state().join("v1"), fs::Permissions::from_mode(0o700)).unwrap();
        old
    }

    fn edit(&self, name: &str, version: &str) -> Result<(), &'static str> {
        let target =
            Target::ops(name, "replace 2:\n+X").file_hash(Revision::of(version).tag().to_string());
        self.fs().apply(EditRequest::new([target])).map(drop).map_err(|it| it.error.code())
    }

    fn assert_whole(&self) {
        let fs = self.fs();
        assert_eq!(fs.read("p").unwrap()[0].content, "1| old\n");
        assert_eq!(self.edit("f", "one\nsame\n"), Err("stale"));
        assert_eq!(self.edit("g", "one\nsame\n"), Ok(()));
        assert_eq!(self.text("g").unwrap(), "top\none\nX\n");
        (0..4).for_each(|_| _ = fs.undo(UndoRequest::last()).unwrap());
        let texts = ["f", "g", "h"].map(|name| self.text(name));
        assert_eq!(texts, [Some("one\nsame\n".into()), None, Some("two\nsame\n".into())]);
        fs.rollback("early").unwrap();
        assert_eq!(self.text("early").unwrap(), "1\n");
        fs.rollback("early").unwrap();
        assert_eq!(self.text("early"), None);
        assert!(!self.state().join("v1").exists());
    }
}

#[test]
fn a_store_of_format_1_opens_whole() {
    Old::new().assert_whole();
}

#[test]
fn its_entries_expire_as_from_the_migration() {
    let old = Old::new();
    let versions = || ["early", "g"].map(|name| old.fs().history(name).unwrap().versions.len());
    assert_eq!(versions(), [1, 2]);
    age(&old.state(), 89);
    assert_eq!(versions(), [1, 2]);
    age(&old.state(), 2);
    assert_eq!(versions(), [0, 0]);
}

#[test]
fn a_copy_whose_times_are_lost_sends_no_edit_to_another_file() {
    let old = Old::new();
    old.version("f", "read\nsame\n", 25);
    for entry in fs::read_dir(old.state().join("v1/files").join(old.key("f"))).unwrap() {
        let file = fs::File::options().write(true).open(entry.unwrap().path()).unwrap();
        file.set_modified(std::time::SystemTime::now()).unwrap();
    }
    assert_eq!(old.edit("f", "read\nsame\n"), Err("stale"));
    old.assert_whole();
}

#[test]
fn a_migration_that_stops_at_any_step_loses_nothing() {
    for last in 0.. {
        let (old, count) = (Old::new(), Rc::new(Cell::new(0)));
        let counter = count.clone();
        // As after a kill, nothing more is done from that step on.
        let stop = move |_| match counter.replace(counter.get() + 1) < last {
            true => Ok(()),
            false => Err(std::io::Error::other("killed")),
        };
        _ = hooked(stop, || super::migrate(&old.state()));
        old.assert_whole();
        if count.get() <= last {
            return assert!(last > 30);
        }
    }
}
