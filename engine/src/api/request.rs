//! Typed requests. Each is built by its constructor, and has a setter for each option.

mod builder;
mod edit;
mod foreign;
mod limits;
mod read;
mod whole;

pub use edit::{AstEdit, EditEngine, EditRequest, Target, TextEdit};
pub(crate) use edit::{Change, Work};
pub(crate) use foreign::{EditorCall, EditorCommand, PatchInput};
pub use foreign::{PatchRequest, TextEditorRequest};
pub use limits::MAX_REQUEST_BYTES;
pub(crate) use limits::{MAX_TARGETS, within};
pub use read::{GrepRequest, Part, ReadRequest, Search};
pub use whole::{RollbackRequest, UndoRequest, WriteRequest};
