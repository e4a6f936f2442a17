//! The engine's other verbs, among the calls of a [`Run`].

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use hledit_core::BatchMode;
use hledit_engine::{EditRequest, Search, anchor};
use serde_json::{Value, json};

use super::Input;
use super::engine::{Engine, preview, results};
use super::history::{Event, Run};
use super::page::{Query, parse_reply, same_page};
use super::rewrite::{diff_applies, readable};
use crate::model::request::Request;
use crate::model::text::{File, revision, tag};
use crate::model::workspace::NAMES;
use crate::model::{batch, diff};

/// An `Fs` on a folder of its own, and the model of both.
pub type Session = Run<Engine>;

/// Every file below `folder`.
fn files_in(folder: &Path) -> BTreeMap<PathBuf, String> {
    let paths = fs::read_dir(folder).expect("a folder").map(|it| it.expect("an entry").path());
    let files = paths.flat_map(|path| match fs::read(&path) {
        Ok(bytes) => BTreeMap::from([(path, readable(&bytes).render())]),
        Err(_) => files_in(&path),
    });
    files.collect()
}

/// `path` from `root`, with no `.` or `..`.
fn resolved(root: &Path, path: &str) -> PathBuf {
    root.join(path).components().fold(PathBuf::new(), |mut whole, part| {
        match part {
            Component::ParentDir => _ = whole.pop(),
            part => whole.push(part),
        }
        whole
    })
}

impl Session {
    /// `model`, for `read` and `history`.
    pub fn read(&mut self, slot: usize) {
        self.run(&Event::Read(slot));
        let (fs, name, slot) = (&self.editor.fs, NAMES[slot], &self.model.slots[slot]);
        let read = fs.read(name).map(|results| json!(results)).map_err(|error| error.code());
        let expected = slot.live.as_ref().ok_or("io").map(|live| {
            let (file, tag) = (File::new(live), tag(live.as_bytes()));
            let rows = (1..).zip(file.texts()).map(|(number, text)| format!("{number}| {text}\n"));
            json!([{
                "path": name,
                "file_hash": tag,
                "header": format!("¶{name}#{tag}"),
                "revision": revision(live.as_bytes()),
                "total_lines": file.lines.len(),
                "content": rows.collect::<String>(),
            }])
        });
        assert_eq!(read, expected, "model");
        let history = fs.history(name).map(|history| history.versions).unwrap_or_default();
        for version in slot.kept() {
            let entry =
                history.iter().find(|it| it.revision.to_string() == revision(version.as_bytes()));
            let expected = (version.len() as u64, slot.live.as_deref() == Some(version));
            assert_eq!(entry.map(|entry| (entry.bytes, entry.current)), Some(expected), "store");
        }
    }

    /// `model`, for `read-range` and `search`.
    pub fn page(&self, slot: usize, query: &Query) {
        let (path, offset) = (self.editor.root().join(NAMES[slot]), query.offset as u64);
        let line = match &query.search {
            Some((needle, context)) => anchor::search(
                &path,
                &Search::new(needle).literal(true).context(*context),
                offset,
                query.limit,
            ),
            None => anchor::read_range(&path, offset, query.limit),
        };
        let file = self.model.slots[slot].live.as_deref().map(File::new);
        let missing = json!({"ok": false, "error": "io"});
        match file.as_ref().ok_or(missing).and_then(|file| Ok((file, query.listing(file)?))) {
            Ok((file, listing)) => same_page(file, &line, &listing),
            Err(mut refusal) => {
                let reply: Value = parse_reply(&line);
                refusal["message"] = reply["message"].clone();
                assert_eq!(reply, refusal, "model");
            }
        }
    }

    /// `model` and `preview`, for `batch`. To the tag protocol, that is another writer.
    pub fn batch(&mut self, slot: usize, request: &Request) {
        let Some(live) = self.model.slots[slot].live.clone() else { return };
        let (_input, path) = (Input((&live, request)), self.editor.root().join(NAMES[slot]));
        let send = |mode| anchor::batch(&path, request.to_json().as_bytes(), mode);
        let on_disk = || fs::read_to_string(&path).expect("the file");
        let checked = send(BatchMode::Check);
        assert_eq!(on_disk(), live, "preview");
        let (real, expected) = (send(BatchMode::Apply), batch::run(live.as_bytes(), Some(request)));
        super::batch::same_reply(&File::new(&live), &real, &expected);
        assert_eq!(&on_disk(), expected.as_ref().map_or(&live, |it| &it.after), "model");
        match expected {
            Ok(success) => {
                let expected = batch::checked(live.as_bytes(), &success.reply);
                assert_eq!(parse_reply(&checked), expected, "preview");
                self.run(&Event::Outside(slot, Some(success.after)));
            }
            Err(_) => assert_eq!(checked, real, "preview"),
        }
    }

    /// `preview`, `diff-applies`, `fresh-read` and `undo`, for any standard input of `edit`. The diffs
    /// say what the files become.
    pub fn any_arguments(self, input: &[u8]) {
        let _input = Input(String::from_utf8_lossy(input));
        let request = match EditRequest::parse(input) {
            // In another encoding, the diff is of the decoded text.
            Ok(request) => request.encoding(None),
            Err(error) => {
                assert!(
                    ["invalid", "ops", "encoding", "limit", "binary"].contains(&error.code()),
                    "{error}"
                );
                return assert!(error.to_string().len() < 4096, "{error}");
            }
        };
        let (fs, root) = (&self.editor.fs, self.editor.root());
        let start = files_in(&root);
        let dry = fs.apply(request.clone().dry_run(true));
        assert_eq!(files_in(&root), start, "preview");
        let (real, mut files) = (fs.apply(request.dry_run(false)), start.clone());
        preview(&dry, &real);
        for result in results(&real) {
            let old_path = result.renamed_from.as_ref().unwrap_or(&result.path);
            let before = files.remove(&resolved(&root, old_path)).unwrap_or_default();
            let diff = result.diff.as_deref().unwrap_or("");
            let after = diff::apply(&before, diff).expect("diff-applies").text;
            diff_applies(&before, diff, result.first_changed_line, &after);
            if let Some(reported) = result.file_hash {
                assert_eq!(reported.to_string(), tag(after.as_bytes()), "fresh-read");
                files.insert(resolved(&root, &result.path), after);
            }
        }
        assert_eq!(files_in(&root), files, "diff-applies");
        if files != start {
            fs.undo(hledit_engine::UndoRequest::last()).expect("undo");
            assert_eq!(files_in(&root), start, "undo");
        }
    }
}
