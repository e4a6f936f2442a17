//! What is wrong with the text that an edit makes, and the repairs that a parser can prove.

mod blame;
mod conflicts;
mod duplicates;
mod makefile;
pub(crate) mod names;
mod repair;
pub(crate) mod review;
pub(crate) mod verdict;
