//! The text of `history`: a file's versions, or the recent calls.

use std::fmt::Write;
use std::time::{SystemTime, UNIX_EPOCH};

use hledit_core::excerpt;

use super::history_words::by_caller;
use super::wording::notice_line;
use super::{ToText, plain_path};
use crate::api::result::{CallEntry, Calls, Diff, FileEntry, FileOperation, Forgotten, History};
use crate::rows::PAGE_BYTES;

/// How many of a call's files its line names.
const MAX_NAMED_FILES: usize = 5;

/// How long ago a time in seconds since 1970 was.
fn age(time: u64) -> String {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    match now.saturating_sub(time) {
        seconds @ ..120 => format!("{seconds} s ago"),
        seconds @ ..7200 => format!("{} min ago", seconds / 60),
        seconds => format!("{} h ago", seconds / 3600),
    }
}

impl ToText for History {
    fn to_text(&self) -> String {
        let (path, count) = (plain_path(&self.path), self.versions.len());
        let mut text = format!("{path}: {count} versions, the last seen first\n");
        for version in &self.versions {
            let current = if version.current { " (current)" } else { "" };
            let (tag, age) = (version.file_hash, age(version.seen_at));
            _ = writeln!(text, "{tag} {} bytes, {age}{current}", version.bytes);
        }
        text
    }
}

impl ToText for Calls {
    fn to_text(&self) -> String {
        let mut text = match self.calls[..] {
            [] => "no call has changed files in this working tree\n".to_owned(),
            _ => "recent calls, the last first; `undo ID` takes one back\n".to_owned(),
        };
        for CallEntry { call_id, made_at, caller, files, total_files, undone, undoes } in
            &self.calls
        {
            _ = write!(text, "{call_id} {}{}", age(*made_at), by_caller(caller.as_deref()));
            undoes.iter().for_each(|other| _ = write!(text, ", undo of {other}"));
            text += if *undone { " (undone): " } else { ": " };
            let named = Vec::from_iter(files.iter().take(MAX_NAMED_FILES).map(file_phrase));
            _ = match total_files - named.len() {
                0 if named.is_empty() => writeln!(text, "no change"),
                0 => writeln!(text, "{}", named.join(", ")),
                more => writeln!(text, "{} and {more} more", named.join(", ")),
            };
        }
        text
    }
}

impl Diff {
    /// The notices as lines, and then the changes of the files that are left out.
    pub fn remarks(&self) -> String {
        let heading =
            if self.as_made.is_empty() { "" } else { "Their changes, as they were made:\n" };
        String::from_iter(self.notices.iter().map(notice_line)) + heading + &self.as_made
    }
}

impl ToText for Diff {
    fn to_text(&self) -> String {
        const CUT: &str = "[cut to fit the page; ask for fewer `paths`, or `since` a later call]\n";
        let diff = if self.diff.is_empty() && self.complete { "no change\n" } else { &self.diff };
        // What is missing must outlast a cut.
        let text =
            self.remarks() + if self.complete { "" } else { "The diff of the rest:\n" } + diff;
        if text.len() <= PAGE_BYTES {
            return text;
        }
        let fitting = &text[..text.floor_char_boundary(PAGE_BYTES - CUT.len())];
        format!("{}{CUT}", &fitting[..fitting.rfind('\n').map_or(0, |at| at + 1)])
    }
}

impl ToText for Forgotten {
    fn to_text(&self) -> String {
        match self.path.as_ref().zip(self.versions) {
            Some((path, count)) => {
                format!("{}: removed {count} versions from the store\n", plain_path(path))
            }
            None => "removed all versions and calls from the store\n".to_owned(),
        }
    }
}

fn file_phrase(FileEntry { path, operation, renamed_from }: &FileEntry) -> String {
    let name = |path| excerpt(&plain_path(path));
    match (operation, renamed_from) {
        (_, Some(from)) => format!("renamed {} to {}", name(from), name(path)),
        (FileOperation::Created | FileOperation::Renamed, _) => format!("created {}", name(path)),
        (FileOperation::Deleted, _) => format!("deleted {}", name(path)),
        (FileOperation::Changed, _) => format!("changed {}", name(path)),
    }
}
