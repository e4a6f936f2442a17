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

use hledit_core::plain_path;

pub(crate) use edits::edit_result;
pub(crate) use notice::{note, notice};
pub(crate) use text_editor::{editor_change, editor_folder, editor_view};

/// A result as the command line and MCP show it.
pub trait ToText {
    /// The text, in lines that each end in LF.
    fn to_text(&self) -> String;
}
