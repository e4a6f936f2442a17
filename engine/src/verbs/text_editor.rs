//! Anthropic's text editor tool.
//!
//! Its calls carry no tag. The store remembers which version of each file the tool last showed or
//! wrote, and that version stands in for one where line numbers or a whole new content need it.

use std::path::Path;

use hledit_core::plan::{Edit, RowChecks};
use hledit_core::{ContentError, FileHash, LowerError, Matches, Ops, Revision};

use crate::api::request::{EditorCall, EditorCommand};
use crate::api::result::TextEditorResult;
use crate::call::Call;
use crate::diagnostic::error::Error;
use crate::diagnostic::kind::{ErrorKind, TextEditorError};
use crate::disk::Source;
use crate::files::listing::Rules;
use crate::files::scope::with_slashes;
use crate::files::suggest;
use crate::files::version::Version;
use crate::render;
use crate::transaction::{self, Job, Options, Place};
use crate::verbs::reply::reply_to_one;

/// A view of a folder gives only the number of entries of a larger one in it.
const MAX_ENTRIES_BELOW: usize = 200;

pub(crate) fn run(
    call: &Call,
    EditorCall { path: shown, command, dry_run, .. }: EditorCall,
) -> Result<TextEditorResult, Error> {
    let refuse = |kind| suggest::hinted(&call.scope, ErrorKind::at(kind, &shown));
    let job = match command {
        EditorCommand::View { first, last } => {
            let text = view(call, &shown, first, last).map_err(refuse)?;
            return Ok(TextEditorResult { text, edit: None });
        }
        EditorCommand::Create(content) => create(call, &shown, content),
        EditorCommand::Replace { old, new } => replace(call, &shown, old, new),
        EditorCommand::Insert { after, text } => insert(call, &shown, after, &text),
    };
    let job = [job.map_err(refuse)?];
    let options = Options { dry_run, row_checks: RowChecks::WarnOnly, ..Options::default() };
    let progress = transaction::run(call, &job, &options);
    let written = progress.reports.first().and_then(|report| report.outcome.revision);
    let edit = reply_to_one(call, (&job, &options), progress).map_err(in_its_own_terms)?;
    if let Some(revision) = written.filter(|_| !dry_run) {
        call.store.mark_viewed(&job[0].file.path, revision);
    }
    Ok(TextEditorResult { text: render::editor_change(&edit), edit: Some(edit) })
}

fn view(call: &Call, shown: &str, first: u64, last: u64) -> Result<String, ErrorKind> {
    let folder = call.scope.resolve_folder(shown)?;
    if folder.is_dir() {
        return Ok(render::editor_folder(folder_entries(call, Path::new(shown), &folder)));
    }
    let path = call.scope.resolve(shown)?;
    call.settle(|other| other == path)?;
    let version = Version::read(&Source::open(&path)?, &call.format(&path))?;
    let line_count = version.text.line_count();
    if first > line_count.max(1) as u64 {
        return Err(TextEditorError::PastTheEnd { number: first, line_count }.into());
    }
    call.store.keep(&path, &version);
    call.store.mark_viewed(&path, version.revision());
    let lines = first as usize - 1..last.min(line_count as u64) as usize;
    Ok(render::editor_view(&version.text, lines))
}

/// The paths two levels down from a folder that are not hidden. Those of folders end in a slash.
/// An ignored or a large folder comes with the number of its entries instead.
fn folder_entries(
    call: &Call,
    shown: &Path,
    path: &Path,
) -> impl Iterator<Item = (String, Option<usize>)> {
    let list = |folder: &Path| {
        let entries = suggest::entries(&call.scope, folder).into_iter();
        Vec::from_iter(entries.filter(|(name, _)| !name.starts_with('.')))
    };
    let spell = |path: &Path, is_folder| {
        with_slashes(&path.to_string_lossy()) + if is_folder { "/" } else { "" }
    };
    let rules = Rules::above(call.scope.root(), path).list(path).ok().map(|listing| listing.rules);
    list(shown).into_iter().flat_map(move |(name, is_folder)| {
        let entry = shown.join(&name);
        let mut below = if is_folder { list(&entry) } else { Vec::new() };
        let is_closed = below.len() > MAX_ENTRIES_BELOW
            || !below.is_empty()
                && rules.as_ref().is_some_and(|it| it.ignores(&path.join(name), true));
        let first = (spell(&entry, is_folder), is_closed.then(|| below.drain(..).len()));
        let below = below
            .into_iter()
            .map(move |(name, is_folder)| (spell(&entry.join(name), is_folder), None));
        [first].into_iter().chain(below)
    })
}

fn last_seen(call: &Call, file: &Place) -> Option<FileHash> {
    call.store.last_viewed(&file.path).filter(|_| file.path.exists()).map(FileHash::Revision)
}

fn create(call: &Call, shown: &str, content: String) -> Result<Job, ErrorKind> {
    let file = Place::to_create(&call.scope, shown)?;
    let tag = last_seen(call, &file);
    Ok(Job::new(file, tag, Edit::Write(content)))
}

fn replace(call: &Call, shown: &str, old: String, new: String) -> Result<Job, ErrorKind> {
    let file = Place::of(&call.scope, shown)?;
    // In an empty file, and only there, the empty string occurs once.
    if old.is_empty() && file.path.metadata().is_ok_and(|it| it.len() == 0) {
        let empty = FileHash::Revision(Revision::of(""));
        return Ok(Job::new(file, Some(empty), Edit::Write(new)));
    }
    Ok(Job::new(file, None, Edit::Content { old, new, matches: Matches::Only }))
}

fn insert(call: &Call, shown: &str, after: u64, text: &str) -> Result<Job, ErrorKind> {
    let file = Place::of(&call.scope, shown)?;
    let mut ops = match after {
        0 => "insert head:\n".to_owned(),
        u64::MAX => "insert tail:\n".to_owned(),
        _ => format!("insert after {after}:\n"),
    };
    ops.extend(text.split_inclusive('\n').flat_map(|row| ["+", row]));
    let tag = last_seen(call, &file);
    Ok(Job::new(file, tag, Edit::Ops(Ops::parse(&ops))))
}

/// The same refusal for a caller that has no tags, and other names for its arguments.
fn in_its_own_terms(error: Error) -> Error {
    // Rows of a version that was not viewed would invite numbers that count in the wrong one.
    let error =
        if matches!(error.kind(), ErrorKind::Stale { .. }) { error.showing(None) } else { error };
    error.map_kind(|kind| match kind {
        ErrorKind::Stale { .. } => TextEditorError::Changed.into(),
        ErrorKind::Lower(LowerError::Range { number, line_count, .. }) => {
            TextEditorError::PastTheEnd { number, line_count }.into()
        }
        ErrorKind::Exists => TextEditorError::Unseen.into(),
        ErrorKind::Content(
            error
            @ (ContentError::EmptyOld | ContentError::NoMatch(_) | ContentError::Ambiguous(_)),
        ) => TextEditorError::OldStr(error).into(),
        kind => kind,
    })
}
