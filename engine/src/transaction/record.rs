//! Telling the store of a commit. That comes before the commit, so that whatever reaches the disk
//! can be undone, wherever the process is killed.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::time::SystemTime;

use hledit_core::plan::FileChange;

use super::job::Options;
use crate::call::Call;
use crate::disk::Properties;
use crate::files::version::Version;
use crate::store::{CallRecord, FileRecord, Mark, StepsRecord, StoreError};

/// One of a plan's changes, with what the disk had at its path.
pub(super) struct Change<'a> {
    pub planned: &'a FileChange<Version>,
    pub path: &'a Path,
    pub old_mode: Option<u32>,
    /// Only of a file that is deleted.
    pub old_properties: Option<Properties>,
}

/// The folders that are missing above the files that `changes` create.
pub(super) fn missing_folders<'a>(changes: &[Change<'a>]) -> BTreeSet<&'a Path> {
    let created = changes.iter().filter(|it| it.planned.old.is_none() && it.planned.new.is_some());
    created.flat_map(|it| it.path.ancestors().skip(1).take_while(|up| !up.is_dir())).collect()
}

/// Gives, for each change, why it could not be undone, if the store failed it.
pub(super) fn record(
    call: &Call,
    changes: &[Change],
    new_folders: BTreeSet<&Path>,
    options: &Options,
) -> Vec<Option<StoreError>> {
    let store = &call.store;
    let keep = |Change { planned, path, .. }: &Change| {
        let fault = planned.old.as_ref().and_then(|old| store.try_keep(path, old).err());
        planned.between.iter().chain(&planned.new).for_each(|version| store.keep(path, version));
        fault
    };
    let mut faults: Vec<_> = changes.iter().map(keep).collect();
    let (time, by_file) = (SystemTime::now(), changes.iter().map(|it| (it.planned.file, it)));
    let by_file: HashMap<_, _> = by_file.collect();
    let origin_of = |change: &Change| by_file.get(&change.planned.origin?).copied();
    let record = CallRecord {
        time,
        files: file_records(changes, origin_of),
        folders: new_folders.into_iter().map(Into::into).collect(),
        encoding: call.encoding.clone(),
        reversal: options.reversal,
    };
    if let (Err(error), Some(first)) = (store.add_call(call.id, &record), faults.first_mut()) {
        first.get_or_insert(error);
    }
    let origins =
        changes.iter().map(|it| it.planned.origin.filter(|&from| from != it.planned.file));
    let moved: HashSet<_> = origins.flatten().collect();
    for (change @ Change { planned, path, .. }, fault) in changes.iter().zip(&mut faults) {
        let ends = (revision(&planned.old), revision(&planned.new));
        let renamed_from = origin_of(change).map(|origin| origin.path).filter(|from| from != path);
        let renames = (renamed_from, moved.contains(&planned.file));
        let record = StepsRecord::new(time, ends, renames, &planned.displaced, &planned.steps);
        if let Err(error) = store.add_steps(call.id, path, &record) {
            fault.get_or_insert(error);
        }
    }
    faults
}

/// Takes back [`record`], after a commit that changed nothing.
pub(super) fn void(call: &Call, changes: &[Change]) {
    changes.iter().for_each(|change| call.store.void_steps(call.id, change.path));
    call.store.mark_call(call.id, Mark::Void);
}

fn revision(version: &Option<std::rc::Rc<Version>>) -> Option<hledit_core::Revision> {
    version.as_ref().map(|version| version.revision())
}

/// One record for each file that came, went or changed. A path may have seen one go and another come.
fn file_records<'a>(
    changes: &'a [Change<'a>],
    origin_of: impl Fn(&Change) -> Option<&'a Change<'a>>,
) -> Vec<FileRecord> {
    let continued: HashSet<_> = changes.iter().filter_map(|it| it.planned.origin).collect();
    let mut records = Vec::new();
    for change @ Change { planned, path, old_mode, old_properties } in changes {
        if planned.old.is_some() && !continued.contains(&planned.file) {
            let (path, before, mode) = ((*path).into(), revision(&planned.old), *old_mode);
            let owner = old_properties.as_ref().and_then(|it| it.owner);
            records.push(FileRecord { path, renamed_from: None, before, after: None, mode, owner });
        }
        let origin = origin_of(change);
        let record = FileRecord {
            path: (*path).into(),
            renamed_from: origin.map(|it| it.path).filter(|from| from != path).map(Into::into),
            before: origin.and_then(|origin| revision(&origin.planned.old)),
            after: revision(&planned.new),
            mode: planned.mode.and(origin).and_then(|origin| origin.old_mode),
            owner: None,
        };
        // Targets that cancel out still make a call with an ID, which `undo` must take.
        if record.after.is_some() {
            records.push(record);
        }
    }
    records
}
