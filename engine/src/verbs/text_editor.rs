//! Anthropic's text editor tool.
//!
//! Its calls carry no tag. The log has each caller's view of each file: what the tool last showed
//! it, with its own edits made. That stands in for a tag where line numbers or a whole new content need one.

use std::ops::Range;
use std::path::Path;

use hledit_core::plan::{Edit, Lineage, RowChecks, Seen, Viewer};
use hledit_core::{ContentError, FileHash, LowerError, Matches, Ops, Revision};

use crate::api::request::{EditorCall, EditorCommand};
use crate::api::result::TextEditorResult;
use crate::call::Call;
use crate::diagnostic::{Error, ErrorKind, TextEditorError};
use crate::files::listing::Rules;
use crate::files::protect::is_secret;
use crate::files::scope::with_slashes;
use crate::files::suggest;
use crate::files::version::Version;
use crate::render;
use crate::store::{Reversal, StoreError, now};
use crate::transaction::{self, Files, Job, NextView, Options, Past, Place};
use crate::verbs::reply::reply_to_one;
use crate::verbs::retrace::{Retraced, Trail};
use crate::verbs::undo;

/// A view of a folder gives only the number of entries of a larger one in it.
const MAX_ENTRIES_BELOW: usize = 200;

pub(crate) fn run(
    call: &Call,
    EditorCall { path: shown, command, dry_run, .. }: EditorCall,
) -> Result<TextEditorResult, Error> {
    let refuse = |kind| suggest::hinted(&call.scope, ErrorKind::at(kind, &shown));
    let file = match command {
        EditorCommand::View { first, last } => {
            let text = view(call, &shown, first, last).map_err(refuse)?;
            return Ok(TextEditorResult { text, edit: None });
        }
        EditorCommand::Create(_) => Place::to_create(&call.scope, &shown),
        _ => Place::of(&call.scope, &shown),
    };
    let file = file.map_err(refuse)?;
    let mut options = Options { dry_run, row_checks: RowChecks::WarnOnly, ..Options::default() };
    let path = &file.path.clone();
    let mut files = Files::open(call, [path.as_path()], options.access()).map_err(refuse)?;
    let past = match Past::of(call, &files, path, None) {
        // A log that cannot be read may have a view, which this edit would ignore or outdate.
        Err(error) if call.store.has_folder() => return Err(refuse(error.into())),
        past => past.ok(),
    };
    let live = files.live(path).map(|live| live.revision());
    let seen = live.and_then(|_| past.as_ref()?.lineage.view(call.caller_id(), now()));
    let seen_fully = live.and_then(|_| past.as_ref()?.lineage.full_view(call.caller_id(), now()));
    let tag = seen.map(FileHash::Revision);
    let job = match command {
        EditorCommand::Create(content) => {
            Job::new(file, seen_fully.map(FileHash::Revision), Edit::Write(content))
        }
        EditorCommand::Replace { old, new } => replace(file, live, old, new),
        EditorCommand::Insert { after, text } => Job::new(file, tag, insert(after, &text)),
        _ => {
            options.reversal = Some(Reversal::Rollback);
            undo_edit(call, &files, file).map_err(in_its_own_terms)?
        }
    };
    let is_write = matches!(*job.edit, Edit::Write(_));
    let (knows_all, viewer) =
        (seen == live || is_write, viewer(call, seen_fully != seen && !is_write));
    options.view = match (past, seen) {
        _ if dry_run => None,
        _ if knows_all => Some(NextView { revision: None, viewer }),
        (Some(past), Some(seen)) => {
            let revision = advance_view(call, &past, &job, seen).map_err(|it| refuse(it.into()))?;
            revision.map(|_| NextView { revision, viewer })
        }
        _ => None,
    };
    let job = [job];
    let progress = transaction::run_held(call, &mut files, &job, &options);
    let written = progress.reports.first().and_then(|report| report.outcome.revision);
    let edit = reply_to_one(call, (&job, &options), progress).map_err(in_its_own_terms)?;
    // The record of the change has the view too, but an edit may change nothing, or go unrecorded.
    if let Some((view, written)) = options.view.zip(written) {
        _ = call.store.note_seen(path, view.after(written));
    }
    let text = render::editor_change(&edit, !knows_all && seen.is_some() && !dry_run);
    Ok(TextEditorResult { text, edit: Some(edit) })
}

fn viewer(call: &Call, is_partial: bool) -> Viewer {
    Viewer { caller: call.caller_id(), is_virtual: false, is_partial }
}

/// Stores the caller's view with its edit made, and without what others wrote. An edit of text that
/// only they wrote makes no new view.
fn advance_view(
    call: &Call,
    past: &Past,
    job: &Job,
    seen: Revision,
) -> Result<Option<Revision>, StoreError> {
    let tag = if let Some(FileHash::Revision(tag)) = job.tag { Some(tag) } else { None };
    let view = match past.version(seen) {
        Err(StoreError::Damaged) => None,
        view => view?,
    };
    let edited =
        view.map(|view| past.with_archive(|it| it.replay((job.edit.clone(), tag), &[], &view)));
    let Some(Ok((view, _))) = edited else { return Ok(None) };
    match (!is_secret(&job.file.path)).then(|| call.store.put(&job.file.path, &view)) {
        // A store that takes nothing new may have missed the view in which an insert's number counts.
        Some(Err(error)) if matches!(*job.edit, Edit::Ops(_)) => Err(error),
        _ => Ok(Some(view.revision())),
    }
}

/// Takes back the caller's last edit of one file, and leaves the file's name and mode as they are.
fn undo_edit(call: &Call, files: &Files, file: Place) -> Result<Job, Error> {
    let nothing = || ErrorKind::NothingToUndo.at(&file.shown);
    let past = Past::of(call, files, &file.path, None)?;
    let id = past.lineage.last_edit_by(call.caller_id()).ok_or_else(nothing)?;
    let calls = [call.store.call(id)?.ok_or_else(nothing)?];
    let mut trail = Trail::all(&calls)
        .into_iter()
        .find(|it| it.file == past.lineage.file)
        .ok_or_else(nothing)?;
    trail.keep_at(&file.path);
    let retraced = Retraced::of(call, files, &trail)?.ok_or_else(nothing)?;
    let job = undo::job(call, files, &retraced)?.ok_or_else(nothing)?;
    Ok(Job { file, mode: job.mode.filter(|_| job.tag.is_none()), ..job })
}

fn view(call: &Call, shown: &str, first: u64, last: u64) -> Result<String, ErrorKind> {
    let folder = call.scope.resolve_folder(shown)?;
    if folder.is_dir() {
        return Ok(render::editor_folder(folder_entries(call, Path::new(shown), &folder)));
    }
    let path = call.scope.resolve(shown)?;
    let version = call.read(&path)?;
    let line_count = version.text.line_count();
    if first > line_count.max(1) as u64 {
        return Err(TextEditorError::PastTheEnd { number: first, line_count }.into());
    }
    let lines = first as usize - 1..last.min(line_count as u64) as usize;
    let (page, shown) = render::editor_view(&version.text, lines);
    let revision = version.revision();
    let lineage = || call.store.lineage(&path, None, Some(revision)).ok();
    let is_partial = shown.len() < line_count
        && lineage().is_some_and(|it| has_unseen_changes(call, (&path, &it), &version, &shown));
    call.store.put_unless_secret(&path, &version);
    let seen = Seen { revision, time: now(), view: Some(viewer(call, is_partial)) };
    let earlier_view = || lineage()?.view(call.caller_id(), now());
    match call.store.note_seen(&path, seen) {
        // The next insert would count in the earlier one.
        Err(error) if earlier_view().is_some_and(|it| it != revision) => Err(error.into()),
        _ => Ok(page),
    }
}

/// Whether `live` differs, outside the lines that are `shown`, from what the caller last saw in full.
fn has_unseen_changes(
    call: &Call,
    (path, lineage): (&Path, &Lineage),
    live: &Version,
    shown: &Range<usize>,
) -> bool {
    let seen = lineage.full_view(call.caller_id(), now());
    let Some(seen) = seen.filter(|&seen| seen != live.revision()) else { return false };
    let bytes = call.store.load(&lineage.paths, seen).ok().flatten();
    bytes.and_then(|it| Version::stored(it, seen, &call.format(path)).ok()).is_none_or(|seen| {
        let changes = seen.text.changed_lines(&live.text);
        changes.iter().any(|(_, now)| now.start < shown.start || now.end > shown.end)
    })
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

fn replace(file: Place, live: Option<Revision>, old: String, new: String) -> Job {
    // In an empty file, and only there, the empty string occurs once.
    match live.filter(|&live| old.is_empty() && live == Revision::of("")) {
        Some(empty) => Job::new(file, Some(FileHash::Revision(empty)), Edit::Write(new)),
        None => Job::new(file, None, Edit::Content { old, new, matches: Matches::Only }),
    }
}

fn insert(after: u64, text: &str) -> Edit<Version> {
    let mut ops = match after {
        0 => "insert head:\n".to_owned(),
        u64::MAX => "insert tail:\n".to_owned(),
        _ => format!("insert after {after}:\n"),
    };
    ops.extend(text.split_inclusive('\n').flat_map(|row| ["+", row]));
    Edit::Ops(Ops::parse(&ops))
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
