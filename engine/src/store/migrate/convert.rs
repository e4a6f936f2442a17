//! Working out, once, what format 1 did not record: the order of its calls, which file each change
//! was about, and where among the changes each version was seen.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::time::{Duration, SystemTime};

use hledit_core::plan::{
    Arrival, CallId, CallState, FileId, Handover, PathChange, PathKey, Seen, StepId, Succession,
    Viewer, successions,
};
use serde::Serialize;

use super::format_1::{self, Change, Commit, Logged, PathFolder, Store};
use crate::diagnostic::store_error::StoreError;
use crate::disk::Properties;
use crate::files::tree::is_under_version_control;
use crate::store::backend::{EDITED, PATH_LOG};
use crate::store::calls::CALLS;
use crate::store::index::{Index, common_folder};
use crate::store::log::line;
use crate::store::open::{PREVIEWS, key_of, now, seconds};
use crate::store::records::{CallLine, CallRecord, FileRecord, Listed, PathLine, Reversal};

/// The text of each new entry, by its folder and name.
pub(super) type Entries = HashMap<(String, String), String>;

/// A log that was written later than this after the time in its last record has been copied or
/// touched, and so have the versions beside it.
const WRITING_TIME: Duration = Duration::from_millis(20);

struct Converter {
    entries: Entries,
    sequences: HashMap<CallId, u64>,
    unfinished: HashSet<CallId>,
    /// For each call and path.
    successions: HashMap<(CallId, PathKey), Succession>,
}

pub(super) fn convert(
    Store { mut paths, mut calls, previews }: Store,
) -> Result<Entries, StoreError> {
    let commits = || calls.iter().flatten();
    let unfinished: HashSet<_> = commits().filter(|it| !it.is_made).map(|it| it.call).collect();
    paths.iter_mut().for_each(|path| drop_unmade(&mut path.changes, &unfinished));
    let changes = paths.iter().flat_map(|path| &path.changes).map(|it| (it.record.time, it.call));
    let mut order = Vec::from_iter(changes.chain(commits().map(|it| (it.record.time, it.call))));
    order.sort_by_key(|&(time, _)| time);
    let mut sequences = HashMap::new();
    for (_, call) in order {
        let next = sequences.len() as u64 + 1;
        sequences.entry(call).or_insert(next);
    }
    let successions = identify(&paths, &sequences);
    calls.retain(|commits| !commits.is_empty());
    calls.sort_by_key(|commits| sequences[&commits[0].call]);
    let mut converter = Converter { entries: Entries::new(), sequences, unfinished, successions };
    paths.into_iter().try_for_each(|path| converter.add_path(path))?;
    calls.into_iter().try_for_each(|commits| converter.add_call(commits))?;
    previews.iter().try_for_each(|run| converter.add(PREVIEWS.0, PREVIEWS.1, run))?;
    Ok(converter.entries)
}

/// Drops each change of a killed call that the next change shows was not made.
fn drop_unmade(changes: &mut Vec<Logged<Change>>, unfinished: &HashSet<CallId>) {
    for at in (1..changes.len()).rev() {
        let (Logged { call, record, .. }, next) = (&changes[at - 1], changes[at].record.before);
        if unfinished.contains(call) && next != record.after && next == record.before {
            changes.remove(at - 1);
        }
    }
}

/// Gives the files their IDs, by going through all the commits in their order.
fn identify(
    paths: &[PathFolder],
    sequences: &HashMap<CallId, u64>,
) -> HashMap<(CallId, PathKey), Succession> {
    let mut commits: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for PathFolder { key, changes, .. } in paths {
        for change in changes {
            commits
                .entry((change.record.time, sequences[&change.call]))
                .or_default()
                .push((key, change));
        }
    }
    let (mut all, mut occupants) = (HashMap::new(), HashMap::<PathKey, FileId>::new());
    let mut owners = HashMap::<StepId, FileId>::new();
    for changes in commits.into_values() {
        let call = changes[0].1.call;
        // The log of a path that a file came from may have been evicted.
        let origins = changes.iter().filter_map(|(_, change)| change.record.from.as_ref());
        let (mut indexes, mut handovers) = (HashMap::new(), Vec::new());
        for key in changes.iter().map(|&(key, _)| key).chain(origins) {
            indexes.entry(key).or_insert_with(|| {
                let occupant = occupants.get(key).copied();
                handovers.push(Handover { key: key.clone(), occupant, arrival: Arrival::None });
                handovers.len() - 1
            });
        }
        for &(key, Logged { record, .. }) in &changes {
            let undone = record.steps.iter().flat_map(|step| &step.undoes);
            let restored = undone.filter_map(|id| owners.get(id)).next();
            handovers[indexes[key]].arrival = match (&record.from, restored) {
                (Some(from), _) => Arrival::Renamed(indexes[from]),
                (None, Some(&file)) if record.before.is_none() => {
                    Arrival::Restored(file, key.clone())
                }
                _ if record.moved_away => Arrival::Created,
                _ => Arrival::None,
            };
        }
        let successions = successions(call, &handovers);
        for &(key, Logged { record, .. }) in &changes {
            let files =
                Succession { moved: record.moved_away, ..successions[indexes[key]].clone() };
            owners.extend(record.displaced.iter().map(|step| (step.id, files.found)));
            owners.extend(record.steps.iter().map(|step| (step.id, files.left)));
            occupants.insert(key.clone(), files.left);
            all.insert((call, key.clone()), files);
        }
    }
    all
}

/// The working trees that a call may have been made in: the folders above its files, up to one
/// that is under version control.
fn possible_trees<'a>(paths: impl Iterator<Item = &'a Path>) -> BTreeSet<&'a Path> {
    let mut trees = BTreeSet::new();
    for path in paths {
        for folder in path.ancestors().skip(1) {
            if !trees.insert(folder) || is_under_version_control(folder) {
                break;
            }
        }
    }
    trees
}

impl Converter {
    fn add(&mut self, folder: &str, name: &str, record: &impl Serialize) -> Result<(), StoreError> {
        *self.entries.entry((folder.into(), name.into())).or_default() += &line(record)?;
        Ok(())
    }

    fn add_path(&mut self, path: PathFolder) -> Result<(), StoreError> {
        let PathFolder { key, versions, undo_stack, changes, logged_at, viewed } = path;
        let files_of =
            |change: &Logged<Change>| self.successions[&(change.call, key.clone())].clone();
        let unchanged = Handover { key: key.clone(), occupant: None, arrival: Arrival::None };
        let occupant = changes.first().map(|first| files_of(first).found);
        let first_file =
            successions(CallId::default(), &[Handover { occupant, ..unchanged }]).remove(0);
        let has_had_others = changes.iter().map(files_of).any(|files| files.found != files.left);
        let last_time = changes.last().map(|last| last.record.time + WRITING_TIME);
        // If the times are lost, a version may be of any file that has had the path.
        let is_in_doubt = has_had_others && logged_at > last_time;

        let mut lines = Vec::new();
        let early = undo_stack.into_iter().map(|step| {
            let (call, before, after) = (step.id.0, step.before, step.after);
            let (time, displaced, steps) = (SystemTime::UNIX_EPOCH, Vec::new(), vec![step]);
            let record =
                Change { time, before, after, from: None, moved_away: false, displaced, steps };
            (first_file.clone(), Logged { call, record, is_made: true })
        });
        let viewer = Some(Viewer { caller: None, is_virtual: false, is_partial: false });
        let sightings =
            versions.into_iter().map(|it| (it, None)).chain(viewed.map(|it| (it, viewer)));
        for ((time, revision), view) in sightings {
            let seen = PathLine::Seen(Seen { revision, time: seconds(time), view });
            // Even so it comes after the undo stack, whose time is 0.
            let earliest = SystemTime::UNIX_EPOCH + WRITING_TIME;
            lines.push((if is_in_doubt { earliest } else { time }, seen));
        }
        let mut place = SystemTime::UNIX_EPOCH;
        for (files, logged) in early.chain(changes.into_iter().map(|it| (files_of(&it), it))) {
            let call = logged.call;
            let Change { time, before, after, displaced: exit, steps, .. } = logged.record;
            // The log's own order counts, even if the clock was set back.
            place = place.max(time);
            let (sequence, caller, time, request) =
                (self.sequences.get(&call).copied().unwrap_or(0), None, seconds(time), None);
            let change = PathChange {
                call,
                sequence,
                caller,
                time,
                before,
                after,
                files,
                exit,
                steps,
                request,
                view: None,
            };
            lines.push((place, PathLine::Change(change.into(), None)));
            if !self.unfinished.contains(&call) {
                lines.push((place, PathLine::Mark(call, CallState::Made)));
            }
        }
        lines.sort_by_key(|&(time, _)| time);
        if lines.iter().any(|(_, line)| matches!(line, PathLine::Change(..))) {
            self.entries.insert((key.as_str().into(), EDITED.into()), String::new());
        }
        lines.iter().try_for_each(|(_, line)| self.add(key.as_str(), PATH_LOG, line))
    }

    fn add_call(&mut self, commits: Vec<Logged<Commit>>) -> Result<(), StoreError> {
        let call = commits[0].call;
        let (name, sequence, mut records) = (call.to_string(), self.sequences[&call], Vec::new());
        for Logged { record, is_made, .. } in commits {
            let record = self.call_record(call, record);
            self.add(CALLS, &name, &CallLine::Commit(sequence, record.clone().into()))?;
            if is_made {
                self.add(CALLS, &name, &CallLine::Mark(CallState::Made))?;
            }
            records.push(record);
        }
        for undone in records[0].reversal.iter().flat_map(Reversal::calls) {
            self.add(CALLS, &undone.to_string(), &CallLine::Undo(call))?;
        }
        let trees = possible_trees(records.iter().flat_map(CallRecord::paths)).into_iter();
        let indexes = trees.flat_map(|tree| [Index::Tree(tree), Index::Caller(tree, None)]);
        for index in [Index::All].into_iter().chain(indexes) {
            let folder = common_folder(&records[0]).filter(|_| matches!(index, Index::All));
            // A call expires by this time, which therefore is that of the migration.
            let listed = Listed { call, sequence, time: now(), folder: folder.map(Into::into) };
            let (folder, name) = index.place();
            self.add(&folder, &name, &listed)?;
        }
        Ok(())
    }

    fn call_record(&self, call: CallId, commit: Commit) -> CallRecord {
        let file = |format_1::FileChange { path, renamed_from, before, after, mode, owner }| {
            let files = self.successions.get(&(call, key_of(path.as_ref())));
            let file = files.map(|files| if after.is_some() { files.left } else { files.found });
            let deleted_mode = mode.filter(|_| after.is_none());
            let properties = deleted_mode.map(|mode| Properties { mode, owner, attributes: None });
            FileRecord { file, path, renamed_from, before, after, mode, properties }
        };
        CallRecord {
            time: seconds(commit.time),
            files: commit.files.into_iter().map(file).collect(),
            folders: commit.folders,
            encoding: commit.encoding,
            reversal: commit.reversal.map(|reversal| match reversal {
                format_1::Reversal::Rollback => Reversal::Rollback,
                format_1::Reversal::Undo(call) => Reversal::Undo(vec![call]),
            }),
            ..CallRecord::default()
        }
    }
}
