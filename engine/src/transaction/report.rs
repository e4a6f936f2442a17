//! What one job did, as data.

use std::path::PathBuf;

use hledit_core::plan::{CallId, Outcome};
use hledit_lsp::LspNotes;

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
