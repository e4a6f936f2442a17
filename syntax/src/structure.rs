//! Blocks, definitions and what is attached to them.

pub(crate) mod attached;
mod block;
pub(crate) mod detached;
mod items;
mod layout;
pub(crate) mod outline;
pub(crate) mod parsed;
mod replacement;
mod resent;
mod strings;
