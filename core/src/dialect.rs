//! The ways to say an edit. Each dialect parses, and lowers to splices.

pub(crate) mod content;
pub(crate) mod hunks;
mod indent;
pub(crate) mod near;
pub(crate) mod ops;
pub(crate) mod pasted;
pub(crate) mod patch;
pub(crate) mod reindent;
pub(crate) mod substitution;
