//! From targets, of ops or of old and new text, to jobs.

use std::collections::HashSet;
use std::path::PathBuf;

use hledit_core::plan::{Edit, Mode};
use hledit_core::{ContentError, Ops};

use super::folder;
use crate::api::refusal::EditBatchError;
use crate::api::request::{MAX_TARGETS, Target, TargetEdit, within};
use crate::call::Call;
use crate::diagnostic::{ArgumentError, Current, Error, ErrorKind, clipped};
use crate::disk::{FolderMove, Source};
use crate::files::version::Version;
use crate::transaction::{Job, Place};

pub(super) fn is_all_or_nothing(target: &Target) -> bool {
    matches!(&target.change, TargetEdit::Ops(source) if Ops::is_all_or_nothing(source))
}

pub(super) fn jobs(
    call: &Call,
    targets: Vec<Target>,
) -> Result<(Vec<Job>, Vec<FolderMove>), EditBatchError> {
    within(targets.len(), MAX_TARGETS, "targets in one call")?;
    if targets.is_empty() {
        return Err(ArgumentError::Mode.into());
    }
    let (mut jobs, mut seen, mut targets) = (Vec::new(), HashSet::new(), targets.into_iter());
    let mut moves = Vec::new();
    while let Some(target) = targets.next() {
        let before = jobs.len();
        let added = match folder::new_name(&call.scope, &target) {
            Some(to) => folder::rename(call, (&target.path, &to), &mut jobs, &mut moves),
            None => job(call, target, &seen).map(|job| jobs.push(job)),
        };
        if let Err(error) = added {
            let others = jobs.into_iter().map(|job| job.file.shown);
            let others = others.chain(targets.map(|target| target.path));
            let skipped = others.map(|path| clipped(&path)).collect();
            return Err(EditBatchError { error, applied: Vec::new(), skipped });
        }
        seen.extend(jobs[before..].iter().flat_map(Job::places).map(|place| place.path.clone()));
    }
    Ok((jobs, moves))
}

/// `seen` has the paths that earlier targets name, on which one with no tag can build.
fn job(call: &Call, target: Target, seen: &HashSet<PathBuf>) -> Result<Job, Error> {
    let may_create = is_all_or_nothing(&target);
    let Target { path: shown, file_hash, change } = target;
    let job = checked(call, &shown, file_hash.as_deref(), change).map_err(|it| it.at(&shown))?;
    match &*job.edit {
        _ if job.tag.is_some() || seen.contains(&job.file.path) => Ok(job),
        Edit::Ops(Ok(ops)) if ops.creates_file() => Ok(job),
        // What is wrong with a `create:` is of more use than that it has no tag.
        Edit::Ops(Err(_)) if may_create && !job.file.path.exists() => Ok(job),
        // A change of mode alone does not depend on what the file holds.
        Edit::Keep => Ok(job),
        // A binary file cannot be read, so this is where its tag comes from.
        Edit::Ops(Ok(ops)) if ops.is_of_whole_file() => {
            Err(ErrorKind::from(ArgumentError::NoTag).at(&shown).showing(header(call, &job.file)))
        }
        _ => Err(ErrorKind::from(ArgumentError::NoTag).at(&shown)),
    }
}

fn checked(
    call: &Call,
    shown: &str,
    tag: Option<&str>,
    change: TargetEdit,
) -> Result<Job, ErrorKind> {
    let edit = match change {
        TargetEdit::Ops(source) if starts_with_pattern(&source) => {
            return Err(ArgumentError::PatternInTargets.into());
        }
        TargetEdit::Content { old, .. } if old.is_empty() => {
            return Err(ContentError::EmptyOld.into());
        }
        TargetEdit::Ops(source) => Edit::Ops(Ops::parse(&source)),
        TargetEdit::Content { old, new, matches } => Edit::Content { old, new, matches },
    };
    let (scope, ops) = (&call.scope, if let Edit::Ops(Ok(ops)) = &edit { Some(ops) } else { None });
    let file = match ops {
        Some(ops) if ops.creates_file() && tag.is_some() => {
            return Err(ArgumentError::TagOnCreate.into());
        }
        Some(ops) if ops.creates_file() => Place::to_create(scope, shown)?,
        Some(ops) if ops.deletes_file() || ops.new_path().is_some() => {
            Place::of(scope, shown)?.not_a_symlink(scope)?
        }
        _ => Place::of(scope, shown)?,
    };
    let rename_to = ops.and_then(Ops::new_path);
    let rename_to =
        rename_to.map(|to| Place::to_create(scope, to)?.respelled(&file.path).not_a_symlink(scope));
    let tag = tag.map(|written| call.file_hash(written, &file.path)).transpose()?;
    let mode = ops.and_then(Ops::executable).map(Mode::Executable);
    let edit = if ops.is_some_and(Ops::only_sets_mode) { Edit::Keep } else { edit };
    Ok(Job { rename_to: rename_to.transpose()?, mode, ..Job::new(file, tag, edit) })
}

fn header(call: &Call, file: &Place) -> Option<Current> {
    let bytes = Source::open(&file.path).and_then(|source| source.read()).ok()?;
    let version = Version::decode_lossily(bytes, &call.format(&file.path)).ok()?;
    call.store.keep(&file.path, &version);
    Some(Current::of(&file.shown, &version, &[]))
}

/// Whether a metavariable stands where the first op should. In a row or a path, `$HOME` is only text.
fn starts_with_pattern(ops: &str) -> bool {
    let first = ops.trim_ascii_start().lines().next().unwrap_or_default();
    !first.starts_with('+')
        && !first.starts_with("rename to ")
        && first.split('$').skip(1).any(|name| {
            name.starts_with(|c: char| c.is_ascii_uppercase() || c == '_') || name.is_empty()
        })
}
