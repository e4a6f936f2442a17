//! A change that was made, as a result and as text: the fresh header, notices, and each hunk with its
//! new numbers.

use std::collections::HashSet;
use std::fmt::Write;

use hledit_core::plan::{CallId, ExcerptRow, HunkExcerpt, Outcome};
use hledit_core::{CUT_MARK, Code, Header};

use super::notice::notice;
use super::remarks::{self, remarks};
use super::{ToText, plain_path};
use crate::api::result::EditResult;
use crate::diagnostic::Terms;
use crate::rows::{PAGE_BYTES, numbers};
use crate::transaction::report::Report;

const NO_CHANGE: &str = "no change\n";

/// The reply to a replace-all or an undo stays under this, unless its warnings need more.
const BRIEF_BYTES: usize = 1450;

/// Such a reply is a summary if it concerns more files than this.
const FEW_FILES: usize = 5;

/// A summary shows rows of this many files, and this many of each.
const EXAMPLE_FILES: usize = 3;
const EXAMPLE_ROWS: usize = 2;

/// Room for the line with which a summary ends.
const ENDING_BYTES: usize = 100;

/// `undoes` is the call that this one took back, if it is an undo.
pub(crate) fn edit_result(report: Report, undoes: Option<CallId>, terms: Terms) -> EditResult {
    let Report { shown, renamed_from, outcome, notices, call, lsp_notes, .. } = report;
    let Outcome { revision, is_change, diff, first_changed_line, hunks, matches, event, .. } =
        outcome;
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
        matches,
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
    format!("@@ {what}; shift {:+}{in_all}\n", new.end as i64 - old.end as i64)
}

/// The lines that went have another label than a row's, so that none is taken for a line of the file.
fn write_rows(hunk: &HunkExcerpt, text: &mut String) {
    hunk.old_rows.iter().for_each(|row| _ = writeln!(text, "was {}: {}", row.index + 1, line(row)));
    let mut next = hunk.new_rows.first().map(|row| row.index);
    for row in &hunk.new_rows {
        let gap = if next.replace(row.index + 1) == Some(row.index) { "" } else { "…\n" };
        _ = writeln!(text, "{gap}{}| {}", row.index + 1, line(row));
    }
}

fn line(row: &ExcerptRow) -> String {
    let (start, end) =
        (if row.lacks_start { "…" } else { "" }, if row.is_cut { CUT_MARK } else { "" });
    format!("{start}{}{end}", row.text)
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

const MOST_DETAIL_FIRST: [Detail; 4] =
    [Detail::Diff, Detail::Rows, Detail::Headings, Detail::Headers];

impl ToText for [EditResult] {
    fn to_text(&self) -> String {
        let is_sweeping =
            |it: &EditResult| !it.dry_run && (it.matches.is_some() || it.undoes.is_some());
        if self.is_empty() {
            NO_CHANGE.to_owned()
        } else if !self.iter().all(is_sweeping) {
            to_text_within(self, PAGE_BYTES)
        } else if last_of_each_file(self).len() > FEW_FILES {
            summary(self, BRIEF_BYTES)
        } else {
            let said: usize = self.iter().flat_map(remarks).map(|it| it.line.len()).sum();
            to_text_within(self, PAGE_BYTES.min(BRIEF_BYTES + said))
        }
    }
}

impl ToText for EditResult {
    fn to_text(&self) -> String {
        std::slice::from_ref(self).to_text()
    }
}

pub(super) fn to_text_within(results: &[EditResult], room: usize) -> String {
    let mut text = String::new();
    for detail in MOST_DETAIL_FIRST {
        text.clear();
        let mut call_note = call_note(results);
        if results.iter().all(|it| write_result(it, call_note.take(), (detail, room), &mut text)) {
            return text;
        }
    }
    summary(results, room)
}

/// The totals, the warnings, and then what `room` is left for: every header, or a few, with examples.
fn summary(results: &[EditResult], room: usize) -> String {
    let files = last_of_each_file(results);
    let changed: HashSet<_> =
        results.iter().filter(|it| it.diff.is_some()).map(|it| &it.path).collect();
    let verb = if results.iter().any(|it| it.dry_run) { "would change" } else { "changed" };
    let mut text = format!("{} files {verb}", changed.len());
    _ = match results.iter().map(|it| it.matches).sum::<Option<usize>>() {
        Some(matches) => writeln!(text, ", at {matches} matches"),
        None => writeln!(text),
    };
    text.extend(call_note(results));
    let room = room.saturating_sub(ENDING_BYTES);
    text += &remarks::within(
        results.iter().flat_map(remarks).collect(),
        room.saturating_sub(text.len()),
    );

    let mut entries = Vec::from_iter(files.iter().map(|it| first_line(it)));
    for (entry, file) in
        entries.iter_mut().zip(&files).take(EXAMPLE_FILES).filter(|(_, it)| it.undoes.is_none())
    {
        let rows = file
            .hunks
            .iter()
            .flat_map(|hunk| hunk.new_rows.iter().filter(|row| hunk.new.contains(&row.index)));
        entry.extend(
            rows.take(EXAMPLE_ROWS).map(|row| format!("{}| {}\n", row.index + 1, line(row))),
        );
    }
    if text.len() + entries.iter().map(String::len).sum::<usize>() > room {
        entries.truncate(EXAMPLE_FILES);
    }
    let mut left_out = files.len();
    for entry in entries {
        if text.len() + entry.len() <= room {
            text += &entry;
            left_out -= 1;
        }
    }
    let others =
        if left_out > 0 { format!("{left_out} files are not listed; ") } else { String::new() };
    text + &format!("[{others}read a file again before you edit it by line number]\n")
}

/// The results that have each file's last header, in their order.
fn last_of_each_file(results: &[EditResult]) -> Vec<&EditResult> {
    let mut seen = HashSet::new();
    let mut last = Vec::from_iter(results.iter().rev().filter(|it| seen.insert(&it.path)));
    last.reverse();
    last
}

fn first_line(result: &EditResult) -> String {
    match &result.header {
        Some(header) => format!("{header}\n"),
        None => format!("removed {}\n", plain_path(&result.path)),
    }
}

/// What is said of the whole call, once, under the first header.
fn call_note(results: &[EditResult]) -> Option<String> {
    let id = results.iter().find_map(|result| result.call_id.as_ref());
    match (&results.first()?.undoes, id) {
        (Some(undone), Some(id)) => {
            Some(format!("note: {undone} is undone; to redo it: undo {id}\n"))
        }
        (Some(undone), None) => Some(format!("note: this is the undo of {undone}\n")),
        (None, id) => id.map(|id| format!("[undo {id}]\n")),
    }
}

/// Says whether the text is still within `room`.
fn write_result(
    result: &EditResult,
    call_note: Option<String>,
    (detail, room): (Detail, usize),
    text: &mut String,
) -> bool {
    text.push_str(&first_line(result));
    text.extend(call_note);
    if let Some(from) = &result.renamed_from {
        _ = writeln!(text, "renamed from {}", plain_path(from));
    }
    write_body(result, (detail, room), text)
}

/// All of one result but its header, in as much detail as fits a page.
pub(super) fn write_changes(result: &EditResult, text: &mut String) {
    let start = text.len();
    for detail in MOST_DETAIL_FIRST {
        text.truncate(start);
        if write_body(result, (detail, PAGE_BYTES), text) {
            break;
        }
    }
}

fn write_body(result: &EditResult, (detail, room): (Detail, usize), text: &mut String) -> bool {
    text.extend(remarks(result).into_iter().map(|remark| remark.line));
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
                    "@@ {} hunks, too many to list, in {}..{}; shift {shift:+}",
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
            let shows_rows = detail >= Detail::Rows && result.undoes.is_none();
            let has_rows =
                |hunk: &HunkExcerpt| shows_rows && hunk.old_rows.len() + hunk.new_rows.len() > 0;
            let keeps_numbers = |hunk: &HunkExcerpt| !has_rows(hunk) && hunk.old == hunk.new;
            for group in result.hunks.chunk_by(|a, b| keeps_numbers(a) && keeps_numbers(b)) {
                match group {
                    [hunk] => {
                        text.push_str(&heading(hunk));
                        if shows_rows {
                            write_rows(hunk, text);
                        }
                    }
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
    text.len() <= room
}
