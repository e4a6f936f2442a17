//! A file's text: its lines, and the hashes that name it.

pub(crate) mod hash;
pub(crate) mod lines;
