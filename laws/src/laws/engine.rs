//! `Fs` as an [`Editor`], on a real folder.

use std::fs;
use std::path::PathBuf;

use hledit_engine::{
    EditBatchError, EditRequest, EditResult, Fs, RollbackRequest, Store, ToText, UndoRequest,
    WriteRequest,
};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::history::{Answer, Editor, Reported};
use crate::model::lower::Language;
use crate::model::target::Edit;
use crate::model::text::tag;
use crate::model::workspace::{Call, NAMES, Target};

const DRY_RUN_WARNING: &str = "Dry run: nothing was written — reissue without dry_run to apply";

/// What a verb returns.
pub type Reply = Result<Vec<EditResult>, EditBatchError>;

/// An `Fs` with a folder and a store of its own.
pub struct Engine {
    folder: TempDir,
    /// It is confined to [`Self::root`].
    pub fs: Fs,
    /// The ID of each call so far, if it has one.
    ids: Vec<Option<String>>,
}

impl Default for Engine {
    fn default() -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let (root, store) = (folder.path().join("root"), folder.path().join("store"));
        fs::create_dir(&root).expect("a folder");
        Self { folder, fs: Fs::new().cwd(root).store(Store::at(store)), ids: Vec::new() }
    }
}

/// The results of a reply, be it a refusal or not.
pub fn results(reply: &Reply) -> &[EditResult] {
    reply.as_ref().unwrap_or_else(|refusal| &refusal.applied)
}

/// `preview`: the reply to a dry run is the real one, but for its marks and the call's ID.
pub fn preview(dry: &Reply, real: &Reply) {
    let (mut previewed, mut expected) = (json!(results(dry)), json!(results(real)));
    for result in previewed.as_array_mut().expect("results") {
        let mut last = |list: &str| result[list].as_array_mut().and_then(Vec::pop);
        assert_eq!(last("warnings"), Some(DRY_RUN_WARNING.into()), "preview");
        assert_eq!(last("notices").map(|it| it["code"].clone()), Some("dry_run".into()), "preview");
        assert_eq!(result["dry_run"], true, "preview");
    }
    for result in
        [&mut previewed, &mut expected].into_iter().flat_map(Value::as_array_mut).flatten()
    {
        let fields = result.as_object_mut().expect("a result");
        fields.retain(|name, value| {
            !["dry_run", "call_id"].contains(&&**name) && *value != json!([])
        });
    }
    let refusal = |reply: &Reply| {
        let refusal = reply.as_ref().err()?;
        Some(json!([refusal.error.code(), refusal.error.path(), refusal.skipped]))
    };
    assert_eq!((previewed, refusal(dry)), (expected, refusal(real)), "preview");
}

fn tag_of(version: &Option<String>) -> Option<String> {
    version.as_ref().map(|version| tag(version.as_bytes()))
}

fn engine_target(Target { slot, version, edit }: &Target) -> hledit_engine::Target {
    let path = NAMES[*slot];
    let target = match edit {
        Edit::Ops(ops) => hledit_engine::Target::ops(path, ops),
        Edit::Content { old, new, all: false } => hledit_engine::Target::replace(path, old, new),
        Edit::Content { old, new, all: true } => hledit_engine::Target::replace_all(path, old, new),
    };
    tag_of(version).into_iter().fold(target, hledit_engine::Target::file_hash)
}

fn answer(call: &Call, reply: &Reply) -> Answer {
    let report = |result: &EditResult| {
        let tag = result.file_hash.map(|tag| tag.to_string());
        assert_eq!(result.header, tag.as_ref().map(|it| format!("¶{}#{it}", result.path)));
        Reported {
            slot: NAMES.iter().position(|name| *name == result.path).expect("one of the files"),
            tag,
            diff: result.diff.clone().unwrap_or_default(),
            first_changed_line: result.first_changed_line,
            recovered: result.notices.iter().any(|notice| notice.code == "recovered"),
        }
    };
    let refusal = reply.as_ref().err().map(|refusal| {
        let code = refusal.error.code();
        assert!(refusal.to_text().starts_with(&format!("error[{code}]: ")));
        // The refused target is the first whose path `skipped` lacks.
        let Call::Edit { targets, .. } = call else { return (None, code) };
        let (done, skipped) = (refusal.applied.len(), &refusal.skipped);
        let others = |failed| (done..targets.len()).filter(move |&index| index != failed);
        let fits = |&failed: &usize| others(failed).map(|it| NAMES[targets[it].slot]).eq(skipped);
        let failed: Vec<usize> = (done..targets.len()).filter(fits).collect();
        assert!(!failed.is_empty(), "model: {skipped:?}");
        (Some(failed[0]).filter(|_| failed.len() == 1), code)
    });
    Answer { results: results(reply).iter().map(report).collect(), refusal }
}

impl Engine {
    /// The folder.
    pub fn root(&self) -> PathBuf {
        self.folder.path().join("root")
    }

    /// `None` if the call has no dry run and one is asked for.
    fn reply(&self, call: &Call, dry_run: bool) -> Option<Reply> {
        Some(match call {
            Call::Edit { targets, atomic, verbatim } => {
                let request = EditRequest::new(targets.iter().map(engine_target));
                self.fs.apply(request.atomic(*atomic).verbatim(*verbatim).dry_run(dry_run))
            }
            Call::Undo(call) => {
                self.fs.undo(UndoRequest::new(self.ids[*call].as_ref()?).dry_run(dry_run))
            }
            _ if dry_run => return None,
            Call::Write { slot, content, version } => {
                let request = WriteRequest::new(NAMES[*slot], content);
                self.fs.write(request.file_hash(tag_of(version).as_deref())).map(|it| vec![it])
            }
            Call::Rollback { slot, to, guard } => {
                let request = RollbackRequest::new(NAMES[*slot]).to(tag_of(to).as_deref());
                self.fs.rollback(request.file_hash(tag_of(guard).as_deref())).map(|it| vec![it])
            }
        })
    }
}

impl Editor for Engine {
    const LANGUAGE: Language = Language::Unknown;

    fn live(&self, slot: usize) -> Option<String> {
        fs::read_to_string(self.root().join(NAMES[slot])).ok()
    }

    fn put(&mut self, slot: usize, content: Option<&str>) {
        let path = self.root().join(NAMES[slot]);
        match content {
            Some(content) => fs::write(path, content).expect("a file"),
            None => _ = fs::remove_file(path),
        }
    }

    fn read(&mut self, slot: usize) {
        _ = self.fs.read(NAMES[slot]);
    }

    fn preview(&self, call: &Call) -> Option<Answer> {
        self.reply(call, true).map(|reply| answer(call, &reply))
    }

    fn send(&mut self, call: &Call) -> Answer {
        let dry = self.reply(call, true);
        let real = self.reply(call, false).expect("a call that made steps has an ID");
        dry.inspect(|dry| preview(dry, &real));
        self.ids.push(results(&real).iter().find_map(|result| result.call_id.clone()));
        let entries = fs::read_dir(self.root()).expect("a folder").count();
        assert_eq!(entries, (0..NAMES.len()).filter_map(|slot| self.live(slot)).count(), "litter");
        answer(call, &real)
    }
}
