//! What goes to a server, and what comes back.

use std::ops::Range;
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
    /// What it was before the call. Without that, every diagnostic counts as new.
    pub before: Option<Before<'a>>,
}

/// The content that a call replaced.
#[derive(Clone, Copy, Debug)]
pub struct Before<'a> {
    /// Without a byte order mark.
    pub text: &'a str,
    /// The indexes of the old lines that went and of the new ones in their place, in ascending order.
    pub changes: &'a [(Range<usize>, Range<usize>)],
}

#[cfg(feature = "client")]
impl Before<'_> {
    /// The number that the new line `line` had, unless the call wrote it. Both count from 1.
    pub(crate) fn old_line(&self, line: usize) -> Option<usize> {
        let above = self.changes.partition_point(|(_, new)| new.start < line);
        match self.changes[..above].last() {
            Some((old, new)) => (line > new.end).then(|| old.end + (line - new.end)),
            None => Some(line),
        }
    }
}

/// The diagnostics that a call brought to one edited file, in line order.
///
/// Each list holds at most 20 diagnostics, and then one note that counts the rest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct LspNotes {
    /// Diagnostics of the severity "error", or of none.
    pub errors: Vec<LspNote>,
    /// Diagnostics of the severity "warning".
    pub warnings: Vec<LspNote>,
    /// How many more errors and warnings the file has, which it had before the call too.
    pub older: usize,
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
