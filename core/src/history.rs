//! What became of a file since it was read, and how an edit is carried through that.

pub(crate) mod align;
pub(crate) mod calls;
pub(crate) mod carry;
pub(crate) mod drift;
pub(crate) mod lineage;
pub(crate) mod log;
pub(crate) mod steps;
mod twins;
