//! The ops language.

mod lower;
mod parse;
mod shift;
mod tree;

pub use lower::LowerError;
pub(crate) use lower::{Blocks, Clipboard};
pub(crate) use parse::is_op;
pub use parse::{OpsError, OpsFault};
pub use tree::Ops;
