//! The compact text that an agent reads. However large the input, it stays within one page.

mod content_hint;
mod edits;
mod history;
mod history_words;
mod hunks;
mod kind;
mod names;
mod notice;
mod patch;
pub(crate) mod read;
mod refusal;
mod remarks;
mod search;
mod syntax;
mod text_editor;
mod wording;

use hledit_core::Header;

pub(crate) use edits::edit_result;
pub(crate) use notice::{note, notice};
pub(crate) use text_editor::{editor_change, editor_folder, editor_view};

/// A result as the command line and MCP show it.
pub trait ToText {
    /// The text, in lines that each end in LF.
    fn to_text(&self) -> String;
}

/// A path, quoted as in a header if it could pass for more than a path.
fn plain_path(path: &str) -> String {
    Header { path: path.to_owned(), tag: None }.to_string().replacen('¶', "", 1)
}
