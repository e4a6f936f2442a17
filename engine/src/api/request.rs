//! Typed requests. Each is built by its constructor and setters, or read from JSON.

mod define;
pub(super) mod edit;
pub(super) mod modes;
pub(super) mod patch;
pub(super) mod read;
mod review;
pub(super) mod text_editor;
mod whole;

pub use super::limits::MAX_REQUEST_BYTES;
pub(crate) use super::limits::{MAX_TARGETS, not_empty, within};
pub use edit::{AstEdit, EditRequest, Target, TextEdit};
pub(crate) use edit::{EditEngine, TargetEdit, Work};
pub use patch::PatchRequest;
pub use read::{GrepRequest, Part, ReadRequest, Search};
pub use review::{DiffRequest, HistoryRequest, OutsideChange};
pub use text_editor::TextEditorRequest;
pub(crate) use text_editor::{EditorCall, EditorCommand};
pub use whole::{RollbackRequest, UndoRequest, WriteRequest};
