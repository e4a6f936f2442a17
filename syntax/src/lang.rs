//! Languages, their grammars and parsing within limits. Every other module builds on this one.

pub(crate) mod conflicts;
pub(crate) mod fragment;
mod hazards;
pub(crate) mod kinds;
pub(crate) mod language;
pub(crate) mod limits;
pub(crate) mod lines;
pub(crate) mod parse;
pub(crate) mod walk;
