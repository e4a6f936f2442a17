//! The last part of every verb that changes files: from a transaction's progress to the reply.

use std::collections::BTreeMap;

use hledit_core::excerpt;

use crate::api::refusal::EditBatchError;
use crate::api::result::EditResult;
use crate::call::Call;
use crate::diagnostic::{Error, Notice};
use crate::files::suggest;
use crate::render::edit_result;
use crate::store::Reversal;
use crate::transaction::changes::Changes;
use crate::transaction::report::Report;
use crate::transaction::{Job, Options, Progress};

/// `notices` concern the call as a whole, and go with its last result, or else its refusal.
pub(crate) fn reply(
    call: &Call,
    (jobs, options): (&[Job], &Options),
    progress: Progress,
    notices: Vec<Notice>,
) -> Result<Vec<EditResult>, EditBatchError> {
    let Progress { mut reports, failure, changes, .. } = progress;
    let mut passed_over = Vec::new();
    match reports.last_mut() {
        Some(last) => last.notices.extend(notices),
        None => passed_over
            .extend(notices.into_iter().filter(|it| !matches!(it, Notice::OtherFile(..)))),
    }
    if options.dry_run {
        reports.iter_mut().for_each(|report| report.notices.push(Notice::DryRun));
    } else {
        add_lsp_notes(call, (jobs, &changes), &mut reports);
    }
    let undoes = options.reversal.iter().flat_map(Reversal::calls).next().copied();
    let results =
        Vec::from_iter(reports.into_iter().map(|report| edit_result(report, undoes, call.terms)));
    let Some((failed, error)) = failure else { return Ok(results) };
    passed_over.extend(which_old_string(jobs, failed));
    let error = suggest::hinted(&call.scope, error).noting(passed_over);
    let others = jobs.iter().enumerate().skip(results.len()).filter(|(index, _)| *index != failed);
    let skipped = others.map(|(_, job)| job.file.shown.clone()).collect();
    Err(EditBatchError { error, skipped, applied: results })
}

/// A refusal names a file, which does not tell several edits of that file apart.
fn which_old_string(jobs: &[Job], failed: usize) -> Option<Notice> {
    let job = jobs.get(failed)?;
    let old = job.edit.old_string()?;
    let follows_another = jobs[..failed].iter().any(|other| other.file.path == job.file.path);
    follows_another.then(|| Notice::LaterOldString(excerpt(old)))
}

/// As [`reply`], for a call of one job.
pub(crate) fn reply_to_one(
    call: &Call,
    (job, options): (&[Job; 1], &Options),
    progress: Progress,
) -> Result<EditResult, Error> {
    let results = reply(call, (job, options), progress, Vec::new());
    results.map(|mut results| results.remove(0)).map_err(|refusal| refusal.error)
}

/// Gives the language servers' notes on each changed file to its last report.
fn add_lsp_notes(call: &Call, (jobs, changes): (&[Job], &Changes), reports: &mut [Report]) {
    let mut last_reports = BTreeMap::new();
    for (index, report) in reports.iter().enumerate().filter(|(_, it)| it.outcome.is_change) {
        last_reports.remove(&*jobs[index].file.path);
        last_reports
            .extend(report.outcome.revision.map(|_| (&*jobs[index].destination().path, index)));
    }
    let files = last_reports.iter().map(|(&path, &index)| (path, reports[index].shown.as_str()));
    let outcomes = call.lsp_notes(&Vec::from_iter(files), changes);
    for (index, outcome) in last_reports.into_values().zip(outcomes) {
        match outcome {
            Ok(notes) => reports[index].lsp_notes = Some(notes),
            Err(why) => reports[index].notices.push(Notice::NoLspNotes(why.to_string())),
        }
    }
}
