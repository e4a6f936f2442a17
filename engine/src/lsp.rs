//! Passive feedback from language servers: what they say of a file after it was edited.

use serde::Serialize;

#[cfg(feature = "lsp")]
mod diagnostics;
#[cfg(feature = "lsp")]
mod fault;
#[cfg(feature = "lsp")]
mod pool;
#[cfg(feature = "lsp")]
mod process;
#[cfg(feature = "lsp")]
mod session;
#[cfg(feature = "lsp")]
mod settings;
#[cfg(feature = "lsp")]
mod workspace;

#[cfg(feature = "lsp")]
pub(crate) use pool::Edited;
#[cfg(feature = "lsp")]
pub use pool::Lsp;

/// What a language server says of one edited file, in line order.
///
/// Each list holds at most 20 diagnostics, and then one note that counts the rest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LspNotes {
    /// Diagnostics of the severity "error", or of none.
    pub errors: Vec<LspNote>,
    /// Diagnostics of the severity "warning".
    pub warnings: Vec<LspNote>,
}

/// One diagnostic.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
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
