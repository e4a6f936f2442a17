//! Hash-anchored file editing for coding agents.
//!
//! An agent reads a file and gets a tag with its lines, then sends edits against that tag. An edit
//! lands where it was meant, on the version that was read or on a later one that leaves no doubt,
//! or it is refused with all that the retry needs.
//!
//! [`Fs`] has the verbs. [`Fs::edit`] takes a model's JSON arguments as they come, and
//! [`Fs::apply`] a typed [`EditRequest`]. Results serialise to JSON, and [`ToText`] gives the compact
//! text to hand back to a model. A refusal is an [`Error`], inside an [`EditBatchError`] if the call
//! was one that writes. The stateless hledit 3.2 protocol is in [`anchor`].
//!
//! ```
//! use hledit_engine::{Fs, Store, ToText, WriteRequest};
//!
//! let project = tempfile::tempdir()?;
//! let fs = Fs::new().cwd(project.path()).store(Store::memory());
//! fs.write(WriteRequest::new("greet.py", "def greet():\n    print('hi')\n"))?;
//!
//! let read = fs.read("greet.py")?;
//! assert_eq!(read[0].content, "1| def greet():\n2|     print('hi')\n");
//!
//! let results = fs.edit(serde_json::json!({"targets": [{
//!     "path": "greet.py",
//!     "file_hash": read[0].file_hash,
//!     "ops": "replace 2:\n+    print('hello')",
//! }]}))?;
//! assert!(results.to_text().ends_with("was 2:     print('hi')\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `syntax` | on | Blocks, symbols, the syntax probe, repair and structural edits |
//! | `lsp` | on | `Fs::with_lsp` |
//! | `fast-hash` | on | SHA-256 in assembly, for processors without SHA extensions |
//! | `async` | off | `Fs::into_async` |

mod api;
#[cfg(feature = "async")]
mod async_fs;
mod call;
mod diagnostic;
mod disk;
mod files;
mod fs;
mod render;
mod rows;
#[cfg(all(unix, any(test, feature = "simulation")))]
#[doc(hidden)]
pub mod simulation;
mod store;
mod syntax;
#[cfg(test)]
mod tests;
mod transaction;
mod verbs;

pub use api::caller::{caller_from_environment, unique_caller};
pub use api::cancel::Cancellation;
pub use api::lenient::without_filler;
pub use api::refusal::{EditBatchError, RefusalReply};
pub use api::request::{
    AstEdit, DiffRequest, EditRequest, GrepRequest, HistoryRequest, MAX_REQUEST_BYTES,
    OutsideChange, Part, PatchRequest, ReadRequest, RollbackRequest, Search, Target, TextEdit,
    TextEditorRequest, UndoRequest, WriteRequest,
};
pub use api::result::{
    CallEntry, Calls, DefinitionPlace, Diff, EditResult, FileEntry, FileOperation, Forgotten,
    GrepResult, History, HistoryEntry, PatchAnswer, PatchResult, ReadResult, TextEditorResult,
};
pub use api::schema;
#[cfg(feature = "async")]
pub use async_fs::AsyncFs;
pub use diagnostic::{
    ArgumentError, Current, Diagnostic, EncodingError, Error, ErrorKind, FileFault, Hint,
    HistoryError, NoticeLevel, PathSlip, Protection, StaleReason, Terms, TextEditorError,
};
pub use disk::DiskError;
pub use files::permit::Permit;
pub use files::tree::working_tree;
pub use fs::Fs;
pub use hledit_core::{
    Anchor, Code, ContentError, FileHash, Header, HunkError, HunkFault, LineDifference, LineNumber,
    LowerError, MAX_FILE_BYTES, NearMatch, OpsError, OpsFault, PatchError, PatchFault,
    PatternError, Revision, Tag, TextError,
};
#[cfg(feature = "lsp")]
pub use hledit_lsp::Lsp;
pub use hledit_lsp::{LspNote, LspNotes};
pub use render::ToText;
pub use store::{Store, StoreError};
pub use verbs::anchor;
