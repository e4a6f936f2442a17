//! Collecting all that the planner needs to know of a call's files.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use hledit_core::FileHash;
use hledit_core::plan::{Edit, File, Found, History, Target};

use super::files::{FileEntry, Files};
use super::job::Job;
use super::past::Past;
use super::reviews::Reviews;
use crate::call::Call;
use crate::diagnostic::kind::ErrorKind;
use crate::disk::DiskError;
use crate::files::version::Version;
use crate::store::StoreError;

/// The planner's input. Its files are in the order of [`Files`], and its targets in that of the jobs.
pub(super) struct Gathered {
    pub files: Vec<File<Version>>,
    pub targets: Vec<Target<Version>>,
    /// For each job, the path at which the call found its file.
    pub origins: Vec<usize>,
    /// For each file, why the store could not give what its stale tags need.
    pub store_faults: Vec<Option<StoreError>>,
}

/// What the jobs ask of the file that was found at one path.
#[derive(Clone, Default)]
struct Needs {
    text: bool,
    tags: HashSet<FileHash>,
}

pub(super) fn gather(call: &Call, files: &Files, jobs: &[Job], reviews: &Reviews) -> Gathered {
    let mut needs = vec![Needs::default(); files.entries.len()];
    let (mut targets, mut origins, mut renamed) = (Vec::new(), Vec::new(), HashMap::new());
    let mut displaced = HashMap::new();
    for (index, job) in jobs.iter().enumerate() {
        let file = files.index_of(&job.file.path);
        let rename_to = job.rename_to.as_ref().map(|place| files.index_of(&place.path));
        // Only ops may follow a file to its new name; an undo names each file as the call found it.
        let is_undo = matches!(*job.edit, Edit::Revert(_));
        let origin = renamed.get(&file).copied().filter(|_| !is_undo).unwrap_or(file);
        let origin = displaced.remove(&index).unwrap_or(origin);
        if let Some(later) = job.displaces {
            let taken = rename_to.unwrap_or(file);
            displaced.insert(later, renamed.get(&taken).copied().unwrap_or(taken));
        }
        renamed.extend(rename_to.map(|to| (to, origin)));
        needs[origin].text |= job.edit.needs_text();
        needs[origin].tags.extend(job.tag);
        let (tag, edit, mode) = (job.tag, job.edit.clone(), job.mode);
        targets.push(Target { file, tag, edit, rename_to, mode, displaces: job.displaces });
        origins.push(origin);
    }
    let gathered = files.entries.iter().zip(needs).map(|(entry, Needs { text, mut tags })| {
        let mut file = File {
            name: call.scope.diff_name(&entry.path),
            encoding: call.format(&entry.path),
            found: found(entry, text, jobs),
            executable: files.is_executable(&entry.path),
            syntax: reviews.syntax_of(&entry.path),
            history: History::default(),
            sightings: Vec::new(),
            snapshots: HashMap::new(),
        };
        tags.retain(|tag| entry.version.as_ref().is_none_or(|live| !tag.names(&live.revision())));
        let is_needed = !tags.is_empty() && !matches!(file.found, Found::Unreadable);
        let fault =
            is_needed.then(|| add_history(call, files, &entry.path, &tags, &mut file).err());
        (file, fault.flatten())
    });
    let (files, store_faults) = gathered.unzip();
    Gathered { files, targets, origins, store_faults }
}

fn found(entry: &FileEntry, needs_text: bool, jobs: &[Job]) -> Found<Version> {
    // A folder can give way to a file, if the call takes away all that is in it.
    let is_vacated = || {
        jobs.iter().any(|it| {
            it.vacates()
                && it.file.path.parent().is_some_and(|folder| folder.starts_with(&entry.path))
        })
    };
    match (&entry.version, &entry.fault) {
        (Some(version), _) if version.is_lossy() && needs_text => Found::Unreadable,
        (Some(version), _) => Found::Present(version.clone()),
        _ if entry.is_missing() => Found::Absent,
        (_, Some(ErrorKind::Disk(DiskError::Directory))) if is_vacated() => Found::Absent,
        _ => Found::Unreadable,
    }
}

/// Adds the file's steps, and the versions on the way from each of the stale `tags`.
fn add_history(
    call: &Call,
    files: &Files,
    path: &Path,
    tags: &HashSet<FileHash>,
    file: &mut File<Version>,
) -> Result<(), StoreError> {
    let past = Past::of(call, files, path, None)?;
    let (lineage, live) = (&past.lineage, past.live.as_ref().map(|live| live.revision()));
    let mut outcome = Ok(());
    for (sighting, live) in tags.iter().filter_map(|&tag| lineage.sighting(tag).zip(live)) {
        if file.sightings.contains(&sighting) {
            continue;
        }
        file.sightings.push(sighting);
        for revision in lineage.history.needed_versions(sighting, live) {
            let (Entry::Vacant(slot), false) = (file.snapshots.entry(revision), revision == live)
            else {
                continue;
            };
            match past.version(revision) {
                Ok(version) => _ = version.map(|version| slot.insert(version)),
                Err(error) => outcome = Err(error),
            }
        }
    }
    file.history = past.lineage.history;
    outcome
}
