//! Which files a call may reach, how they are found, and how their bytes are decoded.

pub(crate) mod codec;
pub(crate) mod conventions;
mod current;
pub(crate) mod listing;
pub(crate) mod names;
pub(crate) mod origin;
pub(crate) mod permit;
pub(crate) mod protect;
mod repository;
pub(crate) mod scope;
mod small_file;
pub(crate) mod suggest;
pub(crate) mod tree;
pub(crate) mod version;
pub(crate) mod walk;
