//! The code, the level and the words of each notice.

use hledit_core::plan::{self, Edge};

use super::hunks::hunk_message;
use super::search::search_message;
use super::syntax::syntax_message;
use crate::api::result::{Notice, NoticeLevel};
use crate::diagnostic::notice::NoticeKind;
use crate::render::rows::numbers;

fn note(code: &'static str, message: impl Into<String>) -> Notice {
    Notice { code, level: NoticeLevel::Note, message: message.into() }
}

fn warning(code: &'static str, message: impl Into<String>) -> Notice {
    Notice { code, level: NoticeLevel::Warning, message: message.into() }
}

pub(super) fn notice(kind: &NoticeKind) -> Notice {
    match kind {
        NoticeKind::Plan(notice) => of_plan(notice),
        NoticeKind::Search(notice) => warning(notice.code(), search_message(notice)),
        NoticeKind::OtherFile(path, notice) => {
            warning(notice.code(), format!("{path:?}: {}", syntax_message(notice)))
        }
        NoticeKind::Unsynced(error) => warning(
            "unsynced",
            format!("The change is made, but may not outlast a power cut: {error}"),
        ),
        NoticeKind::Unlocked => warning(
            "unlocked",
            "This file system has no locks, so the file was only checked again just before it was replaced",
        ),
        NoticeKind::OpenForWriting => warning(
            "open_for_writing",
            "Another process has the file open for writing. Unless it only appends, it may write over this change",
        ),
        NoticeKind::NoJournal(error) => warning(
            "no_journal",
            format!(
                "The call was checked whole before it was written, but has no journal against a crash: {error}"
            ),
        ),
        NoticeKind::NotUndoable(error) => {
            warning("no_undo", format!("There is no undo or rollback of this change: {error}"))
        }
        NoticeKind::NoLspNotes(why) => warning("no_lsp_notes", format!("no LSP notes: {why}")),
        NoticeKind::DryRun => {
            note("dry_run", "Dry run: nothing was written — reissue without dry_run to apply")
        }
    }
}

fn of_plan(notice: &plan::Notice) -> Notice {
    let lost = |code, what| {
        warning(
            code,
            format!("The file had {what}, and the new content has none; `edit` would keep that"),
        )
    };
    match notice {
        plan::Notice::Recovered { from, shift } => {
            let place = match shift {
                None => "where its lines are now".to_owned(),
                Some(0) => "at the same line numbers".to_owned(),
                Some(shift) => format!("where its lines are now ({shift:+})"),
            };
            note(
                "recovered",
                format!(
                    "The file had changed since {from}; the edit was recovered {place}. Other numbers that you read may have moved too"
                ),
            )
        }
        plan::Notice::OccurrencesLeft => {
            warning("match_left", "Occurrences that the other writer added were not replaced")
        }
        plan::Notice::Block(lines) => {
            note("block", format!("block {0} is lines {0}..{1}", lines.start + 1, lines.end))
        }
        plan::Notice::EdgeRepeat { edge, lines, beside } => {
            let (edge, old) = (if *edge == Edge::First { "first" } else { "last" }, numbers(lines));
            warning(
                "edge_repeat",
                format!(
                    "The {edge} row for old {old} repeats old line {beside} beside it, so that line is there twice now"
                ),
            )
        }
        plan::Notice::Placeholder { line, removed } => warning(
            "placeholder",
            format!(
                "Line {line} looks like a placeholder, and {removed} lines went where it stands; if they were to stay, undo this"
            ),
        ),
        plan::Notice::StringsUnknown => warning(
            "strings_unknown",
            "No parser could tell which lines are inside a string, so any such lines were shifted too",
        ),
        plan::Notice::BomLost => lost("bom_lost", "a BOM"),
        plan::Notice::CrlfLost => lost("crlf_lost", "CRLF line ends"),
        plan::Notice::FinalNewlineLost => warning(
            "final_newline_lost",
            "The old text took in the file's final newline, and the new text has none",
        ),
        plan::Notice::Hunk(notice) => warning(notice.code(), hunk_message(notice)),
        plan::Notice::BytesOnly => warning(
            "bytes_only",
            "The file's bytes changed, in a way that its rows cannot show without the right encoding",
        ),
        plan::Notice::NewPermissions => warning(
            "new_permissions",
            "The file was gone, and the store has only its bytes: it has the permissions of a new file",
        ),
        plan::Notice::Syntax(notice) => warning(notice.code(), syntax_message(notice)),
    }
}
