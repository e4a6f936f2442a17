//! A change that was made, as a result and as text: the fresh header, notices, and each hunk with its
//! new numbers.

use std::fmt::Write;

use hledit_core::plan::{CallId, ExcerptRow, HunkExcerpt, Outcome};
use hledit_core::{CUT_MARK, Code, Header, excerpt};

use super::notice::notice;
use super::wording::notice_line;
use super::{ToText, plain_path};
use crate::api::result::EditResult;
use crate::diagnostic::hint::Terms;
use crate::render::rows::{PAGE_BYTES, numbers};
use crate::transaction::report::Report;

const NO_CHANGE: &str = "no change\n";

/// `undoes` is the call that this one took back, if it is an undo.
pub(crate) fn edit_result(report: Report, undoes: Option<CallId>, terms: Terms) -> EditResult {
    let Report { shown, renamed_from, outcome, notices, call, lsp_notes, .. } = report;
    let Outcome { revision, is_change, diff, first_changed_line, hunks, event, .. } = outcome;
    let tag = revision.map(|revision| revision.tag());
    let notices = Vec::from_iter(notices.iter().map(|it| notice(it, terms)));
    let is_unshown = notices.iter().any(|notice| notice.code == Code::BytesOnly);
    let diff =
        if diff.is_empty() && is_unshown { "Binary files differ\n".to_owned() } else { diff };
    EditResult {
        file_hash: tag,
        header: tag.map(|_| Header { path: shown.clone(), tag }.to_string()),
        path: shown,
        renamed_from,
        first_changed_line,
        warnings: notices.iter().map(|notice| notice.message.clone()).collect(),
        dry_run: notices.iter().any(|notice| notice.code == Code::DryRun),
        notices,
        diff: is_change.then_some(diff),
        call_id: call.map(|call| call.to_string()),
        undoes: undoes.map(|call| call.to_string()),
        lsp_notes,
        hunks,
        event,
    }
}

fn heading(HunkExcerpt { old, new, lines_follow, .. }: &HunkExcerpt) -> String {
    let what = match (old.is_empty(), new.is_empty()) {
        _ if old == new => format!("changed {}", numbers(new)),
        (true, _) => format!("inserted {}", numbers(new)),
        (_, true) => format!("deleted old {}", numbers(old)),
        _ => format!("old {} is now {}", numbers(old), numbers(new)),
    };
    if old.len() == new.len() || !lines_follow {
        return format!("@@ {what}\n");
    }
    let in_all = if old.start == new.start { "" } else { " in all" };
    format!("@@ {what}; later lines shift {:+}{in_all}\n", new.end as i64 - old.end as i64)
}

/// The lines that went have another label than a row's, so that none is taken for a line of the file.
fn write_rows(hunk: &HunkExcerpt, text: &mut String) {
    let line = |row: &ExcerptRow| {
        let (start, end) =
            (if row.lacks_start { "…" } else { "" }, if row.is_cut { CUT_MARK } else { "" });
        format!("{start}{}{end}", row.text)
    };
    hunk.old_rows.iter().for_each(|row| _ = writeln!(text, "was {}: {}", row.index + 1, line(row)));
    let mut next = hunk.new_rows.first().map(|row| row.index);
    for row in &hunk.new_rows {
        let gap = if next.replace(row.index + 1) == Some(row.index) { "" } else { "…\n" };
        _ = writeln!(text, "{gap}{}| {}", row.index + 1, line(row));
    }
}

/// How much of each result is shown. The most that fits the page is used.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Detail {
    Headers,
    Headings,
    Rows,
    /// As `Rows`, but a dry run shows its diff.
    Diff,
}

impl ToText for [EditResult] {
    fn to_text(&self) -> String {
        if self.is_empty() { NO_CHANGE.to_owned() } else { to_text_within(self, PAGE_BYTES) }
    }
}

impl ToText for EditResult {
    fn to_text(&self) -> String {
        std::slice::from_ref(self).to_text()
    }
}

pub(super) fn to_text_within(results: &[EditResult], room: usize) -> String {
    const CUT: &str =
        "[cut to fit the page; read the files again before you edit by line number]\n";
    let mut text = String::new();
    for detail in [Detail::Diff, Detail::Rows, Detail::Headings, Detail::Headers] {
        text.clear();
        let mut call_note = call_note(results);
        if results.iter().all(|it| write_result(it, call_note.take(), (detail, room), &mut text)) {
            return text;
        }
    }
    let end = format!("{CUT}{}", last_words(results, room / 4));
    let fitting = &text[..text.floor_char_boundary(room - end.len())];
    format!("{}{end}", &fitting[..fitting.rfind('\n').map_or(0, |at| at + 1)])
}

/// What must outlast a cut: the last result ends with what the whole call passed over.
fn last_words(results: &[EditResult], room: usize) -> String {
    let [_, .., last] = results else { return String::new() };
    let mut text = String::new();
    for line in last.notices.iter().rev().map(notice_line) {
        if text.len() + line.len() <= room {
            text.insert_str(0, &line);
        }
    }
    format!("the last of {} results is {}\n{text}", results.len(), excerpt(&plain_path(&last.path)))
}

/// What is said of the whole call, once, under the first header.
fn call_note(results: &[EditResult]) -> Option<String> {
    let id = results.iter().find_map(|result| result.call_id.as_ref());
    match (&results.first()?.undoes, id) {
        (Some(undone), Some(id)) => Some(format!("{undone} is undone; to redo it: undo {id}")),
        (Some(undone), None) => Some(format!("this is the undo of {undone}")),
        (None, id) => id.map(|id| format!("to take this back: undo {id}")),
    }
}

/// Says whether the text is still within `room`.
fn write_result(
    result: &EditResult,
    call_note: Option<String>,
    (detail, room): (Detail, usize),
    text: &mut String,
) -> bool {
    _ = match &result.header {
        Some(header) => writeln!(text, "{header}"),
        None => writeln!(text, "removed {}", plain_path(&result.path)),
    };
    call_note.iter().for_each(|note| _ = writeln!(text, "note: {note}"));
    result
        .renamed_from
        .iter()
        .for_each(|from| _ = writeln!(text, "renamed from {}", plain_path(from)));
    write_body(result, (detail, room), text)
}

/// All of one result but its header, in as much detail as fits a page.
pub(super) fn write_changes(result: &EditResult, text: &mut String) {
    let start = text.len();
    for detail in [Detail::Diff, Detail::Rows, Detail::Headings, Detail::Headers] {
        text.truncate(start);
        if write_body(result, (detail, PAGE_BYTES), text) {
            break;
        }
    }
}

pub(super) fn write_notices(result: &EditResult, text: &mut String) {
    text.extend(result.notices.iter().map(notice_line));
}

fn write_body(result: &EditResult, (detail, room): (Detail, usize), text: &mut String) -> bool {
    write_notices(result, text);
    match &result.diff {
        None => text.push_str(NO_CHANGE),
        // A preview is for checking, so it shows what would go as well.
        Some(diff) if result.dry_run && detail == Detail::Diff => {
            text.push_str(&diff[..diff.floor_char_boundary(room + 4)])
        }
        Some(_) if detail == Detail::Headers && result.hunks.len() > 1 => {
            if let (Some(first), Some(last)) = (result.hunks.first(), result.hunks.last()) {
                let shift = last.new.end as i64 - last.old.end as i64;
                _ = writeln!(
                    text,
                    "@@ {} hunks, too many to list, in {}..{}; later lines shift {shift:+}",
                    result.hunks.len(),
                    first.new.start + 1,
                    last.new.end
                );
            }
        }
        Some(_) => {
            if result.dry_run {
                text.push_str("[the diff is too long for a page; the JSON reply has it]\n");
            }
            // The caller has seen the lines that an undo brings back.
            let has_rows = detail >= Detail::Rows && result.undoes.is_none();
            let keeps_numbers = |hunk: &HunkExcerpt| !has_rows && hunk.old == hunk.new;
            for group in result.hunks.chunk_by(|a, b| keeps_numbers(a) && keeps_numbers(b)) {
                match group {
                    [hunk] if has_rows => {
                        text.push_str(&heading(hunk));
                        write_rows(hunk, text);
                    }
                    [hunk] => text.push_str(&heading(hunk)),
                    _ => {
                        let places = Vec::from_iter(group.iter().map(|hunk| numbers(&hunk.new)));
                        _ = writeln!(text, "@@ changed {}", places.join(", "));
                    }
                }
                if text.len() > room {
                    return false;
                }
            }
        }
    }
    write_lsp_notes(result, text);
    text.len() <= room
}

pub(super) fn write_lsp_notes(result: &EditResult, text: &mut String) {
    for notes in result.lsp_notes.iter() {
        for (level, note) in notes
            .errors
            .iter()
            .map(|note| ("error", note))
            .chain(notes.warnings.iter().map(|note| ("warning", note)))
        {
            _ = writeln!(
                text,
                "lsp {level}: line {}: {} ({})",
                note.line,
                note.message.replace('\n', " "),
                note.source
            );
        }
        if notes.older > 0 {
            _ = writeln!(text, "lsp: {} more from before this call", notes.older);
        }
    }
}
