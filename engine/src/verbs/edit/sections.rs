//! Running the sections of a patch made of hunks.

use std::collections::BTreeSet;
use std::path::PathBuf;

use hledit_core::plan::{Edit, Mode, RowChecks};
use hledit_core::{FileAction, FileSection};

use crate::api::refusal::EditBatchError;
use crate::api::request::{MAX_TARGETS, within};
use crate::api::result::EditResult;
use crate::call::Call;
use crate::diagnostic::error::Error;
use crate::diagnostic::kind::ErrorKind;
use crate::files::scope::Scope;
use crate::transaction::{self, Job, Options, Place};
use crate::verbs::reply::reply;

pub(super) fn run(
    call: &Call,
    sections: Vec<FileSection>,
    mut options: Options,
) -> Result<Vec<EditResult>, EditBatchError> {
    let jobs;
    (jobs, options.remove_if_empty) = prepare(call, sections)?;
    if options.row_checks == RowChecks::On {
        options.row_checks = RowChecks::WarnOnly;
    }
    let progress = transaction::run(call, &jobs, &options);
    reply(call, (&jobs, &options), progress, Vec::new()).map_err(|refusal| {
        let error = refusal.error.map_kind(|kind| match kind {
            ErrorKind::Exists | ErrorKind::PathTaken => ErrorKind::PatchOntoFile,
            kind => kind,
        });
        EditBatchError { error, ..refusal }
    })
}

/// The jobs, and the folders that are to go if the jobs leave them empty.
fn prepare(call: &Call, sections: Vec<FileSection>) -> Result<(Vec<Job>, Vec<PathBuf>), Error> {
    within(sections.len(), MAX_TARGETS, "files in one patch")?;
    let (mut jobs, mut folders, root) = (Vec::new(), BTreeSet::new(), call.scope.root());
    for FileSection { path, action, prunes_folders, .. } in sections {
        let job = job(&call.scope, &path, action).map_err(|kind| kind.at(&path))?;
        if prunes_folders && job.vacates() {
            let above = job.file.path.ancestors().skip(1);
            let above = above.take_while(|folder| folder.starts_with(root) && *folder != root);
            folders.extend(above.map(PathBuf::from));
        }
        jobs.push(job);
    }
    Ok((jobs, Vec::from_iter(folders)))
}

fn job(scope: &Scope, shown: &str, action: FileAction) -> Result<Job, ErrorKind> {
    match action {
        FileAction::Add { content, executable } => {
            let job = Job::new(Place::to_create(scope, shown)?, None, Edit::Write(content));
            Ok(Job { mode: executable.then_some(Mode::Executable(true)), ..job })
        }
        FileAction::Delete { quoted } => {
            let file = Place::of(scope, shown)?.not_a_symlink(scope)?;
            Ok(Job::new(file, None, quoted.map_or(Edit::Delete, Edit::Hunks)))
        }
        FileAction::Update { hunks, move_to, executable } => {
            let file = Place::of(scope, shown)?;
            let to = move_to.map(|to| Place::to_create(scope, &to)).transpose()?;
            let to = to.filter(|to| to.path != file.path || is_link_to(scope, to, &file));
            let rename_to = to.map(|to| to.not_a_symlink(scope)).transpose()?;
            let file = if rename_to.is_some() { file.not_a_symlink(scope)? } else { file };
            let edit = if hunks.is_empty() { Edit::Keep } else { Edit::Hunks(hunks) };
            let mode = executable.map(Mode::Executable);
            Ok(Job { rename_to, mode, ..Job::new(file, None, edit) })
        }
    }
}

/// Whether two names of one file are a symlink and its target, and so not the same name.
fn is_link_to(scope: &Scope, one: &Place, other: &Place) -> bool {
    let is_symlink = |place: &Place| scope.root().join(&place.shown).is_symlink();
    is_symlink(one) != is_symlink(other)
}
