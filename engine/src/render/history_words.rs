//! The words for the refusals and notices that come from the log of calls.

use hledit_core::plan::MAX_SPAN_CALLS;
use hledit_core::{Code, excerpt};

use super::plain_path;
use super::wording::{MAX_LISTED, Wording, counted};
use crate::diagnostic::{CallBrief, HistoryError, HistoryNotice, Omission};

fn beyond_tree(paths: &[String], wording: &mut Wording) -> String {
    wording.paths(paths);
    let hint = wording.hint("anywhere", true);
    let paths = counted(paths.iter().map(|it| plain_path(it)), MAX_LISTED);
    format!("outside this working tree or protected: {paths}; if you trust that record, add {hint}")
}

pub(super) fn error(error: &HistoryError, wording: &mut Wording) -> String {
    match error {
        HistoryError::AnotherCaller => format!(
            "the last call in this working tree is another caller's; undo a call by its ID, \
             or name yourself with {}",
            wording.hint("caller", ())
        ),
        HistoryError::LastCallLost => {
            "the record of the last call is damaged or gone, so it cannot \
             be undone; undo an earlier call by its ID, or roll back a file"
                .into()
        }
        HistoryError::Unconfirmed(call) => format!(
            "the record of call {call} is incomplete, and does not show whether it changed this file; \
             undo another call by its ID, or roll back the file"
        ),
        HistoryError::LostFromSpan => format!(
            "the record of one of these calls is damaged or gone; start at a later one with {}",
            wording.hint("since", ())
        ),
        HistoryError::TooManyCalls => format!(
            "more than {MAX_SPAN_CALLS} calls; start at a later one with {}",
            wording.hint("since", ())
        ),
        HistoryError::RenamedSince(call) => {
            format!("another caller has renamed the file since; first undo {call}")
        }
        HistoryError::BeyondTree(paths) => {
            format!("the store's record names paths that are {}", beyond_tree(paths, wording))
        }
        HistoryError::Resent { call, is_patch: true } => format!(
            "this patch has already been applied, by the call {call}, and its change is still there; \
             to make the same change again on purpose, give the hunk other context, \
             from the file as it is now"
        ),
        HistoryError::Resent { call, is_patch: false } => format!(
            "your last call, {call}, has already made this replacement; \
             to make it again on purpose, give the file's current tag"
        ),
    }
}

/// A path as one word of a shell's command.
fn shell_word(path: &str) -> String {
    let path = if path.starts_with('-') { format!("./{path}") } else { path.to_owned() };
    match path.chars().all(|it| it.is_alphanumeric() || "_-./+,@".contains(it)) {
        true => path,
        false if path.contains(char::is_control) => plain_path(&path),
        false => format!("'{}'", path.replace('\'', r"'\''")),
    }
}

pub(super) fn by_caller(caller: Option<&str>) -> String {
    caller.map(|name| format!(" by {}", plain_path(name))).unwrap_or_default()
}

pub(super) fn notice(notice: &HistoryNotice, wording: &mut Wording) -> (Code, String) {
    match notice {
        HistoryNotice::RecentCalls(calls) => {
            let call = |CallBrief { id, caller, first_path }: &CallBrief| {
                let path = first_path.iter().map(|it| format!(" ({})", excerpt(&plain_path(it))));
                format!("{id}{}{}", by_caller(caller.as_deref()), String::from_iter(path))
            };
            let calls = counted(calls.iter().map(call), MAX_LISTED);
            (Code::RecentCalls, format!("recent calls, the last first: {calls}"))
        }
        HistoryNotice::WayOut { path, to, current, lost } => {
            let to = wording.hint("to", to.to_string());
            let tag = wording.hint("file_hash", current.to_string());
            let rows = lost.lines().skip_while(|row| !row.starts_with("@@"));
            let rows = rows
                .filter(|row| row.starts_with(['+', '-']))
                .map(|row| format!("{:?}", excerpt(row)));
            let (path, lost) = (shell_word(path), counted(rows, MAX_LISTED));
            (
                Code::WayOut,
                format!(
                    "to put the whole file back as it was: rollback {path} {to} {tag} ; that would also lose all that has changed in it since: {lost}"
                ),
            )
        }
        HistoryNotice::LeftOut(path, why) => {
            wording.paths(std::slice::from_ref(path));
            let why = match why {
                Omission::ChangedSince => {
                    "others have since changed the same lines, or moved or removed it"
                }
                Omission::Symlink => "it is a symbolic link, which moved with its folder",
                Omission::NotUtf8 => "it is not UTF-8 text",
                Omission::Unconfirmed => {
                    "the record of a call that may have changed it is incomplete"
                }
                Omission::Unread => "it cannot be read",
                Omission::VersionsGone => "the store no longer has its earlier versions",
            };
            (Code::LeftOut, format!("{} is left out of the diff: {why}", plain_path(path)))
        }
        HistoryNotice::BeyondTree(paths) => {
            (Code::LeftOut, format!("left out of the diff as {}", beyond_tree(paths, wording)))
        }
        HistoryNotice::DeniedFiles => {
            (Code::LeftOut, "files that this call may not reach are left out of the diff".into())
        }
    }
}
