//! Running the sections of a patch made of hunks.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use hledit_core::plan::{Edit, Mode, Notice, RowChecks};
use hledit_core::{FileAction, FileSection, PatchFault};

use super::{copy, diff_paths};
use crate::api::refusal::EditBatchError;
use crate::api::request::{MAX_TARGETS, within};
use crate::api::result::EditResult;
use crate::call::Call;
use crate::diagnostic::{Error, ErrorKind};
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
fn prepare(call: &Call, mut sections: Vec<FileSection>) -> Result<(Vec<Job>, Vec<PathBuf>), Error> {
    within(sections.len(), MAX_TARGETS, "files in one patch")?;
    let (scope, root) = (&call.scope, call.scope.root());
    diff_paths::resolve(scope, &mut sections).map_err(ErrorKind::from)?;
    let commits = Vec::from_iter(sections.iter().map(|section| section.diff.map(|it| it.commit)));
    let (mut jobs, mut folders, mut named) = (Vec::new(), BTreeSet::new(), Named::new());
    for (section, &commit) in sections.into_iter().zip(&commits) {
        let outside = section.refusal(PatchFault::Outside);
        let job = section_job(call, section, &named)?;
        if commit.is_some() && job.places().any(|place| !place.path.starts_with(root)) {
            return Err(ErrorKind::from(outside).into());
        }
        // As for git, the folders that a diff leaves empty go.
        if commit.is_some() && job.vacates() {
            let above = job.file.path.ancestors().skip(1);
            folders.extend(above.take_while(|folder| *folder != root).map(PathBuf::from));
        }
        job.places().for_each(|place| _ = named.entry(place.path.clone()).or_insert(commit));
        jobs.push(job);
    }
    displace(&mut jobs, &commits);
    Ok((jobs, Vec::from_iter(folders)))
}

/// The paths that the sections so far change, each with the first commit that does.
type Named = HashMap<PathBuf, Option<usize>>;

fn section_job(call: &Call, section: FileSection, named: &Named) -> Result<Job, Error> {
    let scope = &call.scope;
    if let Some(diff) = section.diff.filter(|diff| diff.is_copy)
        && let FileAction::Update { hunks, move_to: Some(to), executable } = &section.action
    {
        let (path, refuse) = (&section.path, |fault| ErrorKind::from(section.refusal(fault)));
        let source = Place::of(scope, path).and_then(|it| it.not_a_symlink(scope));
        let source = source.map_err(|kind| kind.at(path))?;
        if !source.path.starts_with(scope.root()) {
            return Err(refuse(PatchFault::Outside).into());
        } else if named.get(&source.path).is_some_and(|&first| first != Some(diff.commit)) {
            return Err(refuse(PatchFault::CopySource).into());
        }
        let to = Place::to_create(scope, to).map_err(|kind| kind.at(to))?;
        let job = copy::job(call, (&source, to), hunks, *executable).map_err(|it| it.at(path))?;
        return Ok(job.ok_or_else(|| refuse(PatchFault::CopySource))?);
    }
    let FileSection { mut path, mut action, mut notices, starred_path, .. } = section;
    if let Some(starred) = starred_path.filter(|starred| scope.exists(starred)) {
        (path, notices) = (starred, Vec::new());
    }
    if let FileAction::Update { hunks, move_to: None, executable } = &action
        && let Some(content) = hunks.content_if_missing()
        && scope.resolve(&path).is_ok_and(|path| !path.exists() && !named.contains_key(&path))
    {
        action = FileAction::Add { content, executable: *executable == Some(true) };
    }
    let mut job = job(scope, &path, action).map_err(|kind| kind.at(&path))?;
    job.notices.extend(notices.into_iter().map(Notice::Hunk));
    Ok(job)
}

/// Lets a job put its file where a later job of the same commit takes one away.
fn displace(jobs: &mut [Job], commits: &[Option<usize>]) {
    // For each path that a commit has named: the job that filled it, if that is the only one so far.
    let mut fillers = HashMap::new();
    for (index, &commit) in commits.iter().enumerate().filter(|(_, commit)| commit.is_some()) {
        let job = &jobs[index];
        let fills = job.rename_to.is_some() || matches!(*job.edit, Edit::Write(_));
        if fills {
            fillers.entry((commit, job.destination().path.clone())).or_insert(Some(index));
        }
        if !matches!(*job.edit, Edit::Write(_))
            && let Some(Some(filler)) = fillers.insert((commit, job.file.path.clone()), None)
            && job.vacates()
        {
            jobs[filler].displaces = Some(index);
        }
    }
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
            // A rename that changes only the letter case of a folder is refused, not dropped.
            let is_recased = |to: &Place| {
                to.shown != file.shown && to.shown.to_lowercase() == file.shown.to_lowercase()
            };
            let to = (to.map(|to| to.respelled(&file.path))).filter(|to| {
                to.path != file.path || is_recased(to) || is_link_to(scope, to, &file)
            });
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
