//! The reply to a patch, in the words that Codex's `apply_patch` uses.

use std::fmt::Write;

use hledit_core::FileEvent;

use super::edits::{write_lsp_notes, write_notices};
use super::{ToText, plain_path};
use crate::api::refusal::EditBatchError;
use crate::api::result::{EditResult, PatchAnswer, PatchResult};
use crate::render::rows::PAGE_BYTES;

impl ToText for PatchResult {
    fn to_text(&self) -> String {
        if self.results.iter().any(|result| result.dry_run) {
            return self.results.to_text();
        }
        let mut text = "Success. Updated the following files:\n".to_owned();
        for (letter, event) in
            [('A', FileEvent::Created), ('M', FileEvent::Modified), ('D', FileEvent::Removed)]
        {
            for result in self.results.iter().filter(|result| result.event == event) {
                _ = writeln!(text, "{letter} {}", plain_path(&result.path));
            }
        }
        let room = text.len() + PAGE_BYTES / 2;
        let mut notices = self.results.iter().flat_map(notice_lines).peekable();
        while let Some(line) = notices.next_if(|_| text.len() < room) {
            text += &line;
        }
        if notices.peek().is_some() {
            _ = writeln!(text, "[and {} more notices]", notices.count());
        }
        text
    }
}

/// All that there is to say of one file, in lines that each start with its path.
fn notice_lines(result: &EditResult) -> Vec<String> {
    let mut said = String::new();
    write_notices(result, &mut said);
    write_lsp_notes(result, &mut said);
    if result.diff.is_none() {
        said += "note: The patch changes nothing here\n";
    }
    said.lines().map(|line| format!("{}: {line}\n", plain_path(&result.path))).collect()
}

impl From<Result<PatchResult, EditBatchError>> for PatchAnswer {
    fn from(outcome: Result<PatchResult, EditBatchError>) -> Self {
        match outcome {
            Ok(result) => Self { status: "completed", output: result.to_text() },
            Err(refusal) => Self { status: "failed", output: refusal.to_text() },
        }
    }
}
