//! The laws of the engine, on a real folder.

use std::fs;
use std::path::PathBuf;

use hledit_core::BatchMode;
use hledit_engine::{
    EditRequest, EditResult, Fs, RollbackRequest, Search, Store, ToText, WriteRequest, anchor,
};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::Input;
use super::page::{Query, parse_reply, same_page};
use super::rewrite::{diff_applies, readable};
use crate::model::request::Request;
use crate::model::target::Edit;
use crate::model::text::{File, revision, tag};
use crate::model::workspace::{self, Slot, Target};
use crate::model::{Code, batch};

/// The name of each slot.
pub const NAMES: [&str; 2] = ["f", "g"];

const DRY_RUN_WARNING: &str = "Dry run: nothing was written — reissue without dry_run to apply";

/// Something that happens to the folder. A number is a slot, and a version stands for its tag.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the fields are the arguments of the verbs")]
pub enum Event {
    /// Someone else writes or removes the file.
    Outside(usize, Option<String>),
    Read(usize),
    Edit {
        targets: Vec<Target>,
        atomic: bool,
        verbatim: bool,
        only_preview: bool,
    },
    Write {
        slot: usize,
        content: String,
        version: Option<String>,
    },
    Rollback {
        slot: usize,
        to: Option<String>,
        guard: Option<String>,
    },
    Page(usize, Query),
    Batch(usize, Request),
}

/// An `Fs` on a folder of its own, and the model of both.
pub struct Session {
    folder: TempDir,
    fs: Fs,
    /// The model.
    pub slots: [Slot; 2],
    events: Input<Vec<Event>>,
}

/// The results of a call, and its refusal's code, `failed_path` and `skipped`.
type Answer = (Vec<EditResult>, Option<(Code, Option<String>, Vec<String>)>);

fn answer(fs: &Fs, request: EditRequest) -> Answer {
    match fs.apply(request) {
        Ok(results) => {
            assert!(results.is_empty() || results.to_text().starts_with('¶'));
            (results, None)
        }
        Err(refusal) => {
            assert!(refusal.to_text().starts_with(&format!("error[{}]: ", refusal.error.code())));
            let failed = refusal.failed_path().map(str::to_owned);
            (refusal.applied, Some((refusal.error.code(), failed, refusal.skipped)))
        }
    }
}

/// `preview`: the answer to a dry run is the real one, but for its marks.
pub fn preview(dry: &Answer, real: &Answer) {
    let mut expected = json!(real.0);
    for result in expected.as_array_mut().expect("results") {
        result["dry_run"] = true.into();
        result["warnings"].as_array_mut().expect("warnings").push(DRY_RUN_WARNING.into());
    }
    assert_eq!((json!(dry.0), &dry.1), (expected, &real.1), "preview");
}

/// `fresh-read` and `diff-applies`, for a result that turned `before` into `after`.
fn true_result(result: &EditResult, before: Option<&str>, after: Option<&str>) {
    let tag = after.map(|after| tag(after.as_bytes()));
    assert_eq!(result.file_hash.map(|it| it.to_string()), tag, "fresh-read");
    assert_eq!(result.header, tag.map(|tag| format!("¶{}#{tag}", result.path)), "fresh-read");
    assert_eq!(result.diff.is_none(), before == after);
    let diff = result.diff.as_deref().unwrap_or("");
    diff_applies(before.unwrap_or(""), diff, result.first_changed_line, after.unwrap_or(""));
}

fn tag_of(version: &Option<String>) -> Option<String> {
    version.as_ref().map(|version| tag(version.as_bytes()))
}

fn arguments(targets: &[Target], atomic: bool, verbatim: bool) -> EditRequest {
    let targets = targets.iter().map(|Target { slot, version, edit }| {
        let path = NAMES[*slot];
        let target = match edit {
            Edit::Ops(ops) => hledit_engine::Target::ops(path, ops),
            Edit::Content { old, new, all: false } => {
                hledit_engine::Target::replace(path, old, new)
            }
            Edit::Content { old, new, all: true } => {
                hledit_engine::Target::replace_all(path, old, new)
            }
        };
        tag_of(version).into_iter().fold(target, hledit_engine::Target::file_hash)
    });
    EditRequest::new(targets).atomic(atomic).verbatim(verbatim)
}

impl Default for Session {
    fn default() -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        fs::create_dir(folder.path().join("root")).expect("a folder");
        let fs =
            Fs::new().cwd(folder.path().join("root")).store(Store::at(folder.path().join("store")));
        Self { folder, fs, slots: Default::default(), events: Input(Vec::new()) }
    }
}

impl Session {
    fn path(&self, slot: usize) -> PathBuf {
        self.folder.path().join("root").join(NAMES[slot])
    }

    /// The folder holds the model's files and nothing else.
    fn same_files(&self) {
        for (index, slot) in self.slots.iter().enumerate() {
            let on_disk = fs::read(self.path(index)).ok().map(|bytes| readable(&bytes).render());
            assert_eq!(on_disk, slot.live, "model: the file {}", NAMES[index]);
        }
        let entries = fs::read_dir(self.folder.path().join("root")).expect("a folder").count();
        assert_eq!(entries, self.slots.iter().filter(|slot| slot.live.is_some()).count());
    }

    /// `model`: lets the event happen to the engine and to the model.
    pub fn run(&mut self, event: &Event) {
        self.events.0.push(event.clone());
        match event {
            Event::Outside(slot, content) => {
                match content {
                    Some(content) => fs::write(self.path(*slot), content).expect("a file"),
                    None => _ = fs::remove_file(self.path(*slot)),
                }
                self.slots[*slot].live.clone_from(content);
            }
            Event::Read(slot) => self.read(*slot),
            Event::Edit { targets, atomic, verbatim, only_preview } => {
                self.edit(targets, *atomic, *verbatim, *only_preview);
            }
            Event::Write { slot, content, version } => {
                let request =
                    WriteRequest::new(NAMES[*slot], content).file_hash(tag_of(version).as_deref());
                let result = self.fs.write(request).map_err(|refusal| refusal.error.code());
                self.whole_file(*slot, result, |slot| slot.write(content, version.as_deref()));
            }
            Event::Rollback { slot, to, guard } => {
                let request = RollbackRequest::new(NAMES[*slot]).to(tag_of(to).as_deref());
                let result = self.fs.rollback(request.file_hash(tag_of(guard).as_deref()));
                let result = result.map_err(|refusal| refusal.error.code());
                self.whole_file(*slot, result, |slot| {
                    slot.rollback(to.as_deref(), guard.as_deref())
                });
            }
            Event::Page(slot, query) => self.page(*slot, query),
            Event::Batch(slot, request) => self.batch(*slot, request),
        }
        self.same_files();
    }

    fn read(&mut self, index: usize) {
        let (slot, name) = (&mut self.slots[index], NAMES[index]);
        let read = self.fs.read(name).map(|results| json!(results)).map_err(|error| error.code());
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
        slot.keep();
        let history = self.fs.history(name).map(|history| history.versions).unwrap_or_default();
        for version in &slot.kept {
            let entry =
                history.iter().find(|it| it.revision.to_string() == revision(version.as_bytes()));
            let expected = (version.len() as u64, slot.live.as_ref() == Some(version));
            assert_eq!(entry.map(|entry| (entry.bytes, entry.current)), Some(expected), "store");
        }
    }

    fn edit(&mut self, targets: &[Target], atomic: bool, verbatim: bool, only_preview: bool) {
        let request = arguments(targets, atomic, verbatim);
        let dry = answer(&self.fs, request.clone().dry_run(true));
        self.same_files();

        let mut slots = self.slots.clone();
        let (mut applied, refusal) = workspace::edit(&mut slots, targets, verbatim);
        let failed = applied.len();
        if atomic && refusal.is_some() {
            applied.clear();
            slots.clone_from(&self.slots);
        } else if atomic {
            slots.iter_mut().zip(&self.slots).for_each(|(slot, earlier)| slot.merge_steps(earlier));
        }
        let name = |index: usize| NAMES[targets[index].slot].to_owned();
        let skipped = (applied.len()..targets.len()).filter(|&index| index != failed).map(name);
        assert_eq!(
            dry.1,
            refusal.map(|code| (code, Some(name(failed)), skipped.collect())),
            "model"
        );
        assert_eq!(dry.0.len(), applied.len(), "model");
        for (result, applied) in dry.0.iter().zip(&applied) {
            true_result(result, Some(&applied.before), Some(&applied.after));
            let warns = result.warnings.iter().any(|warning| warning.contains("recovered"));
            assert_eq!(warns, applied.recovered, "recovery");
        }
        if !only_preview {
            preview(&dry, &answer(&self.fs, request));
            self.slots = slots;
        }
    }

    fn whole_file(
        &mut self,
        slot: usize,
        result: Result<EditResult, Code>,
        model: impl FnOnce(&mut Slot) -> Result<(), Code>,
    ) {
        let before = self.slots[slot].live.clone();
        assert_eq!(result.as_ref().err(), model(&mut self.slots[slot]).err().as_ref(), "model");
        if let Ok(result) = result {
            true_result(&result, before.as_deref(), self.slots[slot].live.as_deref());
        }
    }

    fn page(&self, slot: usize, query: &Query) {
        let (path, offset) = (self.path(slot), query.offset as u64);
        let line = match &query.search {
            Some((needle, context)) => anchor::search(
                &path,
                &Search::new(needle).literal(true).context(*context),
                offset,
                query.limit,
            ),
            None => anchor::read_range(&path, offset, query.limit),
        };
        let file = self.slots[slot].live.as_deref().map(File::new);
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

    fn batch(&mut self, slot: usize, request: &Request) {
        let Some(live) = self.slots[slot].live.clone() else { return };
        let send = |mode| anchor::batch(&self.path(slot), request.to_json().as_bytes(), mode);
        let checked = send(BatchMode::Check);
        self.same_files();
        let real = send(BatchMode::Apply);
        let expected = batch::run(live.as_bytes(), Some(request));
        super::batch::same_reply(&File::new(&live), &real, &expected);
        match expected {
            Ok(success) => {
                assert_eq!(
                    parse_reply(&checked),
                    batch::checked(live.as_bytes(), &success.reply),
                    "preview"
                );
                self.slots[slot].live = Some(success.after);
            }
            Err(_) => assert_eq!(checked, real, "preview"),
        }
    }

    /// `preview`, `diff-applies` and `fresh-read`, for any standard input of `edit`. Both files must
    /// be there. The diffs say what the model's files become.
    pub fn any_arguments(&mut self, input: &[u8]) {
        let _input = Input(String::from_utf8_lossy(input));
        let request = match EditRequest::parse(input) {
            // In another encoding, the diff is of the decoded text.
            Ok(request) => request.encoding(None),
            Err(error) => {
                assert!(["invalid", "ops", "encoding", "limit"].contains(&error.code()), "{error}");
                return assert!(error.to_string().len() < 4096, "{error}");
            }
        };
        let dry = answer(&self.fs, request.clone().dry_run(true));
        self.same_files();
        let real = answer(&self.fs, request.dry_run(false));
        preview(&dry, &real);
        for result in &real.0 {
            let name = result.path.split(['/', '\\']).rfind(|part| NAMES.contains(part));
            let slot =
                NAMES.iter().position(|&known| Some(known) == name).expect("one of the files");
            let live = self.slots[slot].live.as_mut().expect("it is there");
            let diff = result.diff.as_deref().unwrap_or("");
            let after = crate::model::diff::apply(live, diff).expect("diff-applies").text;
            diff_applies(live, diff, result.first_changed_line, &after);
            assert_eq!(
                result.file_hash.map(|it| it.to_string()),
                Some(tag(after.as_bytes())),
                "fresh-read"
            );
            *live = after;
        }
        self.same_files();
    }
}
