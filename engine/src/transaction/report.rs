//! What one job did, as data.

use std::path::PathBuf;

use hledit_core::FileEvent;
use hledit_core::plan::{CallId, Outcome};
use hledit_lsp::LspNotes;

use super::job::Place;
use crate::diagnostic::notice::Notice;

pub(crate) struct Report {
    /// Where the file is afterwards, as the caller wrote it and resolved.
    pub shown: String,
    pub path: PathBuf,
    pub renamed_from: Option<String>,
    /// Its own notices have moved to `notices`.
    pub outcome: Outcome,
    pub notices: Vec<Notice>,
    /// The call, if this job changed a file and `undo` can take that back.
    pub call: Option<CallId>,
    pub lsp_notes: Option<LspNotes>,
}

impl Report {
    /// Of a path that had no file, and still has none.
    pub(super) fn of_no_file(Place { shown, path }: Place) -> Self {
        let outcome = Outcome {
            file: 0,
            renamed_from: None,
            event: FileEvent::Removed,
            revision: None,
            is_change: false,
            diff: String::new(),
            first_changed_line: None,
            hunks: Vec::new(),
            matches: None,
            notices: Vec::new(),
        };
        Self {
            shown,
            path,
            renamed_from: None,
            outcome,
            notices: Vec::new(),
            call: None,
            lsp_notes: None,
        }
    }
}
