//! Knowing a request that names no version when it is sent again.
//!
//! A patch or a tagless replace finds its place by text. Sent twice, it may find that text a second
//! time: in a twin of its place, or in what it wrote itself.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use hledit_core::plan::{CallId, Edit, Fingerprint, Net};

use super::files::Files;
use super::job::Job;
use super::past::Past;
use crate::call::Call;
use crate::diagnostic::history::HistoryError;
use crate::diagnostic::kind::ErrorKind;
use crate::store::Index;

/// What the jobs on one file ask, if they are all hunks or all replaces, and have no tags.
#[derive(Clone, Copy)]
pub(super) struct Tagless {
    pub request: Fingerprint,
    first_job: usize,
    is_patch: bool,
}

/// The tagless requests among `jobs`, by their paths.
pub(super) fn tagless(jobs: &[Job]) -> HashMap<&Path, Tagless> {
    let mut by_path: HashMap<&Path, Vec<usize>> = HashMap::new();
    (0..jobs.len())
        .for_each(|index| by_path.entry(&jobs[index].file.path).or_default().push(index));
    let of_jobs = |indexes: Vec<usize>| {
        let edits = indexes.iter().map(|&index| &jobs[index]).map(|job| match &*job.edit {
            _ if job.tag.is_some() || job.vacates() => None,
            Edit::Hunks(hunks) => Some((Some(hunks), None)),
            Edit::Content { old, new, .. } => Some((None, Some((old, new)))),
            Edit::Substitute(substitution, _) => Some((None, Some(substitution.texts()))),
            _ => None,
        });
        let edits: Vec<_> = edits.collect::<Option<_>>()?;
        let (request, is_patch) = (Fingerprint::of_request(&edits), edits[0].0.is_some());
        Some(Tagless { request, first_job: indexes[0], is_patch })
    };
    by_path.into_iter().filter_map(|(path, indexes)| Some((path, of_jobs(indexes)?))).collect()
}

/// The first job that repeats a call whose effect still stands, and its refusal. A patch may repeat
/// any call, and a replace only the last one of a named caller.
pub(super) fn refusal(
    call: &Call,
    files: &Files,
    requests: &HashMap<&Path, Tagless>,
) -> Option<(usize, ErrorKind)> {
    let has_replace = requests.values().any(|it| !it.is_patch);
    let last_call = call.caller_id().filter(|_| has_replace).and_then(|caller| {
        Some(call.store.listed(Index::Caller(call.tree(), Some(caller))).ok()?.next()??.call)
    });
    let repeats = requests.iter().filter(|(_, it)| it.is_patch || last_call.is_some());
    let repeats = repeats.filter_map(|(path, &Tagless { request, first_job, is_patch })| {
        let is_candidate = |other: CallId| is_patch || Some(other) == last_call;
        call.store.mentions(path, request).then_some(())?;
        let past = Past::of(call, files, path, None).ok()?;
        let mut edits = past.lineage.edits();
        let earlier = edits.find(|it| it.request == Some(request) && is_candidate(it.call))?.call;
        let error = HistoryError::Resent { call: earlier.to_string(), is_patch };
        still_stands(&past, earlier).then(|| (first_job, error.into()))
    });
    repeats.min_by_key(|&(job, _)| job)
}

/// Whether the lines that `call` wrote are still in the file.
fn still_stands(past: &Past, call: CallId) -> bool {
    past.with_archive(|archive| {
        let Ok(mut net) = Net::of(&past.lineage.history, &HashSet::from([call]), archive) else {
            return false;
        };
        net.carry_to(past.live.as_ref(), archive).is_ok() && !net.is_spent(net.after)
    })
}
