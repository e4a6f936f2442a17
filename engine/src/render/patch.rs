//! The reply to a patch, in the words that Codex's `apply_patch` uses.

use std::fmt::Write;

use hledit_core::FileEvent;

use super::remarks::{self, Remark, remarks};
use super::{ToText, plain_path};
use crate::api::refusal::EditBatchError;
use crate::api::result::{EditResult, PatchAnswer, PatchResult};
use crate::rows::{PAGE_BYTES, TRAILER_BYTES};

impl ToText for PatchResult {
    fn to_text(&self) -> String {
        if self.results.iter().any(|result| result.dry_run) {
            return self.results.to_text();
        }
        let said =
            remarks::within(self.results.iter().flat_map(of_section).collect(), PAGE_BYTES / 2);
        let mut text = "Success. Updated the following files:\n".to_owned();
        let mut left_out = 0;
        for (letter, event) in
            [('A', FileEvent::Created), ('M', FileEvent::Modified), ('D', FileEvent::Removed)]
        {
            for result in self.results.iter().filter(|result| result.event == event) {
                let row = format!("{letter} {}\n", plain_path(&result.path));
                match text.len() + row.len() + said.len() + TRAILER_BYTES <= PAGE_BYTES {
                    true => text += &row,
                    false => left_out += 1,
                }
            }
        }
        if left_out > 0 {
            _ = writeln!(text, "[and {left_out} more files]");
        }
        text + &said
    }
}

fn of_section(result: &EditResult) -> Vec<Remark<'_>> {
    let mut said = remarks(result);
    if result.diff.is_none() {
        let line = "note: The patch changes nothing here\n".to_owned();
        said.push(Remark { path: &result.path, kind: "no change", is_warning: false, line });
    }
    said
}

impl From<Result<PatchResult, EditBatchError>> for PatchAnswer {
    fn from(outcome: Result<PatchResult, EditBatchError>) -> Self {
        match outcome {
            Ok(result) => Self { status: "completed", output: result.to_text() },
            Err(refusal) => Self { status: "failed", output: refusal.to_text() },
        }
    }
}
