//! Telling the store of a commit. That comes before the commit, so that whatever reaches the disk
//! can be undone, wherever the process is killed.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use hledit_core::Revision;
use hledit_core::plan::{
    Arrival, CallState, FileChange, FileId, Fingerprint, Handover, PathChange, Succession,
    successions,
};

use super::job::Options;
use crate::call::Call;
use crate::disk::{Properties, Receipt, Restore};
use crate::files::version::Version;
use crate::store::{CallRecord, FileRecord, StoreError, key_of, now};

/// One of a plan's changes, with what the disk had at its path.
pub(super) struct PlannedChange<'a> {
    pub planned: &'a FileChange<Version>,
    pub path: &'a Path,
    pub old_mode: Option<u32>,
    /// Only of a file that is deleted.
    pub old_properties: Option<Properties>,
    /// As [`PathChange::request`].
    pub request: Option<Fingerprint>,
}

/// The folders that are missing above the files that `changes` create.
fn missing_folders<'a>(changes: &[PlannedChange<'a>]) -> BTreeSet<&'a Path> {
    let created = changes.iter().filter(|it| it.planned.old.is_none() && it.planned.new.is_some());
    created.flat_map(|it| it.path.ancestors().skip(1).take_while(|up| !up.is_dir())).collect()
}

fn revision(version: &Option<Rc<Version>>) -> Option<Revision> {
    version.as_ref().map(|version| version.revision())
}

/// The record of a commit of `call`, with no files in it yet.
pub(super) fn call_record(call: &Call, options: &Options) -> CallRecord {
    CallRecord {
        time: now(),
        caller: call.caller.map(Into::into),
        tree: Some(call.tree().into()),
        encoding: call.encoding.clone(),
        reversal: options.reversal.clone(),
        ..CallRecord::default()
    }
}

/// What must be found out for a commit's record before anything is staged.
pub(super) struct Recorder<'a> {
    call: &'a Call<'a>,
    changes: &'a [PlannedChange<'a>],
    new_folders: BTreeSet<&'a Path>,
    occupants: Vec<Result<Option<FileId>, StoreError>>,
}

impl<'a> Recorder<'a> {
    pub fn new(call: &'a Call, changes: &'a [PlannedChange]) -> Self {
        let occupant = |it: &PlannedChange| call.store.occupant(it.path, revision(&it.planned.old));
        let occupants = changes.iter().map(occupant).collect();
        Self { call, changes, new_folders: missing_folders(changes), occupants }
    }

    /// Records the commit as begun. `receipt` gives that of the change with an index. Gives, for each
    /// change, why it could not be undone, if the store failed it.
    pub fn begin(
        self,
        options: &Options,
        removed_folders: Restore,
        receipt: impl Fn(usize) -> Option<Receipt>,
    ) -> Vec<Option<StoreError>> {
        let Self { call, changes, new_folders, occupants } = self;
        let store = &call.store;
        if store.is_off() {
            return changes.iter().map(|_| Some(StoreError::Off)).collect();
        }
        let indexes: HashMap<_, _> = changes.iter().map(|it| it.planned.file).zip(0..).collect();
        let origin_of = |change: &PlannedChange| indexes.get(&change.planned.origin?).copied();
        let (mut faults, mut handovers) = (Vec::new(), Vec::new());
        let is_unknown = Vec::from_iter(occupants.iter().map(Result::is_err));
        for ((index, change @ PlannedChange { planned, path, .. }), occupant) in
            changes.iter().enumerate().zip(occupants)
        {
            let mut fault = planned.old.as_ref().and_then(|old| store.put_whole(path, old).err());
            planned
                .between
                .iter()
                .chain(&planned.new)
                .for_each(|version| _ = store.put_whole(path, version));
            let arrival = match (origin_of(change), options.returning.get(*path)) {
                (Some(origin), _) if origin != index => Arrival::Renamed(origin),
                (None, Some((file, last))) => Arrival::Restored(*file, key_of(last)),
                (None, None) if !planned.displaced.is_empty() => Arrival::Created,
                _ => Arrival::None,
            };
            let occupant = occupant.map_err(|error| fault = Some(error)).unwrap_or_default();
            handovers.push(Handover { key: key_of(path), occupant, arrival });
            faults.push(fault);
        }
        let successions = successions(call.id, &handovers);
        let record = CallRecord {
            files: file_records(changes, &successions, origin_of),
            folders: new_folders.into_iter().map(Into::into).collect(),
            removed_folders: removed_folders
                .into_iter()
                .map(|(path, it)| (path.as_path().into(), it))
                .collect(),
            moved_folders: options.moved_folders.clone(),
            ..call_record(call, options)
        };
        let time = record.time;
        let sequence = store.begin_commit(call.id, record).map_err(|error| faults[0] = Some(error));
        let paths = changes.iter().zip(handovers).zip(successions);
        for (index, ((PlannedChange { planned, request, .. }, path), files)) in paths.enumerate() {
            // With a new ID, the log would say that the file which earlier calls changed is gone.
            if is_unknown[index] {
                continue;
            }
            // A path that its file has only left has no other steps than those by which it left.
            let (exit, steps) = match planned.new.is_none() && files.moved {
                true => (planned.steps.clone(), Vec::new()),
                false => (planned.displaced.clone(), planned.steps.clone()),
            };
            let change = PathChange {
                call: call.id,
                sequence: sequence.unwrap_or(u64::MAX),
                caller: call.caller_id(),
                time,
                before: revision(&planned.old),
                after: revision(&planned.new),
                files,
                exit,
                steps,
                request: *request,
                view: options.view.zip(revision(&planned.new)).map(|(it, new)| it.after(new)),
            };
            if let Err(error) =
                store.begin_change(&path.key, change, receipt(index), path.occupant.is_none())
            {
                faults[index].get_or_insert(error);
            }
        }
        faults
    }
}

/// Says what became of the commit that [`Recorder::begin`] recorded.
pub(super) fn end(call: &Call, changes: &[PlannedChange], state: CallState) {
    call.store.end_commit(call.id, changes.iter().map(|change| change.path), state);
}

/// One record for each file that came, went or changed. A path may have seen one go and another come.
fn file_records(
    changes: &[PlannedChange],
    successions: &[Succession],
    origin_of: impl Fn(&PlannedChange) -> Option<usize>,
) -> Vec<FileRecord> {
    let continued: HashSet<_> = changes.iter().filter_map(|it| it.planned.origin).collect();
    let mut records = Vec::new();
    for (change @ PlannedChange { planned, path, .. }, files) in changes.iter().zip(successions) {
        if planned.old.is_some() && !continued.contains(&planned.file) {
            records.push(FileRecord {
                file: Some(files.found),
                path: (*path).into(),
                renamed_from: None,
                before: revision(&planned.old),
                after: None,
                mode: change.old_mode,
                properties: change.old_properties.clone(),
            });
        }
        let origin = origin_of(change).map(|origin| &changes[origin]);
        // Targets that cancel out still make a call with an ID, which `undo` must take.
        records.extend(planned.new.as_ref().map(|new| FileRecord {
            file: Some(files.left),
            path: (*path).into(),
            renamed_from: origin.map(|it| it.path).filter(|from| from != path).map(Into::into),
            before: origin.and_then(|origin| revision(&origin.planned.old)),
            after: Some(new.revision()),
            mode: planned.mode.and(origin).and_then(|origin| origin.old_mode),
            properties: None,
        }));
    }
    records
}
