//! `rename to` under the header of a folder: one job for each file in it, so that each keeps its
//! history. The commit renames the folder itself, and links and empty folders come along.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf, is_separator};

use hledit_core::plan::Edit;
use hledit_core::{MAX_FILE_BYTES, Ops};

use crate::api::request::{MAX_TARGETS, Target, TargetEdit, within};
use crate::call::Call;
use crate::diagnostic::{ArgumentError, Error, ErrorKind};
use crate::disk::FolderMove;
use crate::files::scope::Scope;
use crate::transaction::{Job, Place};

/// The folder's new name, if `target` does nothing but rename a folder.
pub(super) fn new_name(scope: &Scope, target: &Target) -> Option<String> {
    let TargetEdit::Ops(source) = &target.change else { return None };
    let ops = Ops::parse(Some(source).filter(|_| target.file_hash.is_none())?).ok()?;
    let is_folder = || {
        target.path.ends_with(is_separator)
            || scope.resolve_folder(&target.path).is_ok_and(|path| path.is_dir())
    };
    ops.lone_new_path().filter(|_| is_folder()).map(str::to_owned)
}

/// Adds to the `jobs` so far, and to the `moves`, those that rename the folder `from`.
pub(super) fn rename(
    call: &Call,
    (from, to): (&str, &str),
    jobs: &mut Vec<Job>,
    moves: &mut Vec<FolderMove>,
) -> Result<(), Error> {
    let old = place(&call.scope, from).map_err(|kind| kind.at(from))?;
    let new = place(&call.scope, to).map_err(|kind| kind.at(to))?.respelled(&old.path);
    let folder = FolderMove { from: old.path, to: new.path };
    let files = files(call, &folder, jobs, moves).map_err(|kind| kind.at(from))?;
    if folder.is_blocked() {
        return Err(ErrorKind::PathTaken.at(to));
    }
    for path in files {
        let inside = path.strip_prefix(&folder.from).unwrap_or(&path);
        let parts = Vec::from_iter(inside.iter().map(|part| part.to_string_lossy()));
        let place = |top: &str, path| Place { shown: format!("{top}/{}", parts.join("/")), path };
        let rename_to = Some(place(&new.shown, folder.to.join(inside)));
        jobs.push(Job { rename_to, ..Job::new(place(&old.shown, path.clone()), None, Edit::Keep) });
    }
    moves.push(folder);
    Ok(())
}

fn place(scope: &Scope, written: &str) -> Result<Place, ErrorKind> {
    let shown = written.trim_end_matches(is_separator);
    if matches!(shown.rsplit(is_separator).next(), Some("" | "." | "..")) {
        return Err(invalid("the name of a folder, not `.` or `..`"));
    }
    Place { shown: shown.to_owned(), path: scope.resolve_folder(shown)? }.not_a_symlink(scope)
}

fn invalid(wanted: &'static str) -> ErrorKind {
    ArgumentError::Value { key: "path", wanted }.into()
}

/// The files that are in the folder once `jobs` have run.
fn files(
    call: &Call,
    folder: &FolderMove,
    jobs: &[Job],
    moves: &[FolderMove],
) -> Result<BTreeSet<PathBuf>, ErrorKind> {
    let overlap = |a: &Path, b: &Path| a.starts_with(b) || b.starts_with(a);
    let mut others = moves.iter().flat_map(|other| [&other.from, &other.to]);
    if folder.to.starts_with(&folder.from) && folder.to != folder.from {
        return Err(invalid("a folder that does not hold its own new name"));
    } else if others.any(|it| overlap(it, &folder.from) || overlap(it, &folder.to)) {
        return Err(invalid("apart from the other folders that the call renames"));
    } else if call.scope.root().starts_with(&folder.from) {
        return Err(invalid("a folder that does not hold the working folder"));
    }
    call.settle(|path| path.starts_with(&folder.from))?;
    let entries = folder.entries(MAX_TARGETS + 1)?;
    within(entries.len(), MAX_TARGETS, "files and folders in a folder that is renamed")?;
    let (mut files, mut bytes) = (BTreeSet::new(), 0);
    for (path, metadata) in entries {
        // A file that is too large to read has no history, and only comes along.
        if metadata.is_file() && metadata.len() <= MAX_FILE_BYTES as u64 {
            bytes += metadata.len() as usize;
            within(bytes, MAX_FILE_BYTES, "bytes in a folder that is renamed")?;
            files.insert(path);
        }
    }
    for job in jobs {
        if job.vacates() {
            files.remove(&job.file.path);
        }
        let left = Some(&job.destination().path).filter(|_| !job.edit.removes_file());
        files.extend(left.filter(|path| path.starts_with(&folder.from)).cloned());
    }
    if files.is_empty() { Err(invalid("a folder with a file in it")) } else { Ok(files) }
}
