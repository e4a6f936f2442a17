//! The verbs, one file each.

pub mod anchor;
pub(crate) mod diff;
pub(crate) mod edit;
pub(crate) mod grep;
pub(crate) mod history;
pub(crate) mod read;
pub(crate) mod record;
pub(crate) mod reply;
mod retrace;
pub(crate) mod text_editor;
pub(crate) mod undo;
pub(crate) mod whole;
