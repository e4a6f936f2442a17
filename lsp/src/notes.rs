//! What goes to a server, and what comes back.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

/// A file that was just written.
#[derive(Clone, Copy, Debug)]
pub struct Edited<'a> {
    /// Absolute and resolved.
    pub path: &'a Path,
    /// The spelling for [`LspNote::path`].
    pub shown: &'a str,
    /// The new content, without a byte order mark.
    pub text: &'a str,
}

/// What a language server says of one edited file, in line order.
///
/// Each list holds at most 20 diagnostics, and then one note that counts the rest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct LspNotes {
    /// Diagnostics of the severity "error", or of none.
    pub errors: Vec<LspNote>,
    /// Diagnostics of the severity "warning".
    pub warnings: Vec<LspNote>,
}

/// One diagnostic.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct LspNote {
    /// The edited file, spelled as in the result that holds this note.
    pub path: String,
    /// The line where the diagnostic starts, from 1.
    pub line: usize,
    /// The server's words, cut to 500 characters.
    pub message: String,
    /// The checker that the server credits, or else the server's own name.
    pub source: String,
}
