//! Reading a store of format 1, which docs/store.md describes.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use hledit_core::Revision;
use hledit_core::plan::{CallId, PathKey, Step, StepId};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::diagnostic::store_error::StoreError;
use crate::store::folder::{if_present, list};
use crate::store::log::parse;
use crate::store::records::StoredPath;

/// The entries of a path's folder, other than its versions.
pub(super) const LOGS: [&str; 3] = ["steps", "undo", "viewed"];

pub(super) struct Store {
    pub paths: Vec<PathFolder>,
    /// The commits of each call that were not void.
    pub calls: Vec<Vec<Logged<Commit>>>,
    pub previews: Vec<Vec<(PathKey, Revision)>>,
}

pub(super) struct PathFolder {
    pub key: PathKey,
    /// Each with when it was last seen.
    pub versions: Vec<(SystemTime, Revision)>,
    /// The edits of a release that kept no logs. They came before all the others.
    pub undo_stack: Vec<Step>,
    pub changes: Vec<Logged<Change>>,
    /// When the log of the changes was last written.
    pub logged_at: Option<SystemTime>,
    /// What the text editor tool last showed, and when.
    pub viewed: Option<(SystemTime, Revision)>,
}

/// A record that is not void.
pub(super) struct Logged<R> {
    pub call: CallId,
    pub record: R,
    pub is_made: bool,
}

#[derive(Deserialize)]
pub(super) struct Change {
    pub time: SystemTime,
    pub before: Option<Revision>,
    pub after: Option<Revision>,
    pub from: Option<PathKey>,
    #[serde(default)]
    pub moved_away: bool,
    #[serde(default)]
    pub displaced: Vec<Step>,
    pub steps: Vec<Step>,
}

#[derive(Deserialize)]
pub(super) struct Commit {
    pub time: SystemTime,
    pub files: Vec<FileChange>,
    #[serde(default)]
    pub folders: Vec<StoredPath>,
    pub encoding: Option<String>,
    pub reversal: Option<Reversal>,
}

#[derive(Deserialize)]
pub(super) struct FileChange {
    pub path: StoredPath,
    pub renamed_from: Option<StoredPath>,
    pub before: Option<Revision>,
    pub after: Option<Revision>,
    pub mode: Option<u32>,
    pub owner: Option<(u32, u32)>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Reversal {
    Rollback,
    Undo(CallId),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line<R> {
    Record(CallId, R),
    Mark(CallId, Mark),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mark {
    Made,
    Void,
}

fn bytes(path: &Path) -> Result<Vec<u8>, StoreError> {
    Ok(if_present(|| fs::read(path))?.unwrap_or_default())
}

/// Oldest first.
fn log<R: DeserializeOwned>(path: &Path) -> Result<Vec<Logged<R>>, StoreError> {
    let mut records: Vec<Logged<R>> = Vec::new();
    for line in bytes(path)?.split(|&byte| byte == b'\n').filter_map(parse) {
        match line {
            Line::Record(call, record) => records.push(Logged { call, record, is_made: false }),
            Line::Mark(call, mark) => {
                match (records.iter().rposition(|it| it.call == call), mark) {
                    (Some(last), Mark::Made) => records[last].is_made = true,
                    (Some(last), Mark::Void) => _ = records.remove(last),
                    (None, _) => {}
                }
            }
        }
    }
    Ok(records)
}

/// Lines of two revisions, of which the first is dashes if the edit created the file.
fn undo_stack(bytes: &[u8]) -> Vec<Step> {
    let step = |(index, line): (usize, &[u8])| {
        let (before, after) = str::from_utf8(line).ok()?.split_once(' ')?;
        let before = match before.trim_matches('-') {
            "" => None,
            _ => Some(Revision::from_hex(before)?),
        };
        let id = StepId(CallId::default(), index);
        Some(Step::between(id, before, Some(Revision::from_hex(after)?)))
    };
    bytes.split(|&byte| byte == b'\n').enumerate().filter_map(step).collect()
}

fn path_folder(folder: &Path, key: PathKey) -> Result<PathFolder, StoreError> {
    let (entries, [steps, undo, viewed]) = (list(folder)?, LOGS);
    let time = |name: &str| entries.iter().find(|it| it.name == name).map(|it| it.used_at);
    let versions =
        entries.iter().filter_map(|it| Some((it.used_at, Revision::from_hex(&it.name)?)));
    let view = Revision::from_hex(&String::from_utf8_lossy(&bytes(&folder.join(viewed))?));
    Ok(PathFolder {
        key,
        versions: versions.collect(),
        undo_stack: undo_stack(&bytes(&folder.join(undo))?),
        changes: log(&folder.join(steps))?,
        logged_at: time(steps),
        viewed: time(viewed).zip(view),
    })
}

pub(super) fn read(root: &Path) -> Result<Store, StoreError> {
    let files = root.join("files");
    let keys = list(&files)?.into_iter().filter_map(|entry| PathKey::try_from(entry.name).ok());
    let paths = keys.map(|key| path_folder(&files.join(key.as_str()), key));
    let calls = list(&files.join("calls"))?.into_iter();
    let calls = calls.map(|entry| log(&files.join("calls").join(entry.name)));
    Ok(Store {
        paths: paths.collect::<Result<_, _>>()?,
        calls: calls.collect::<Result<_, _>>()?,
        previews: log(&files.join("previews/tags"))?.into_iter().map(|it| it.record).collect(),
    })
}
