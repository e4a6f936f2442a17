//! Blocks, definitions and what is attached to them.

pub(crate) mod attached;
mod block;
mod conflicted;
mod definitions;
pub(crate) mod detached;
pub(crate) mod items;
mod layout;
mod naming;
pub(crate) mod outline;
pub(crate) mod parsed;
mod replacement;
mod resent;
mod strings;
