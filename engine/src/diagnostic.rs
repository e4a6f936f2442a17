//! Refusals and notices, as data.
//!
//! A verb says what happened with an [`ErrorKind`] or a `Notice`. `render` turns
//! either into the one value that callers get, a [`Diagnostic`].

pub(crate) mod argument_error;
pub(crate) mod current;
pub(crate) mod encoding_error;
pub(crate) mod error;
pub(crate) mod hint;
pub(crate) mod history;
pub(crate) mod kind;
pub(crate) mod notice;
pub(crate) mod protection;
pub(crate) mod stale;
pub(crate) mod store_error;
pub(crate) mod value;

pub(crate) use argument_error::MAX_PATH_BYTES;
pub use argument_error::{ArgumentError, PathSlip};
pub use current::Current;
pub use encoding_error::EncodingError;
pub use error::Error;
pub(crate) use error::{Details, clipped};
pub use hint::{Hint, Terms};
pub use history::HistoryError;
pub(crate) use history::{CallBrief, HistoryNotice, Omission};
pub use kind::{ErrorKind, FileFault, TextEditorError};
pub(crate) use notice::Notice;
pub use protection::Protection;
pub use stale::StaleReason;
pub use value::{Diagnostic, NoticeLevel};
