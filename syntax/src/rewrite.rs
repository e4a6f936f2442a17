//! Structural patterns: finding their matches, and rewriting them by a template.

mod byte_edits;
mod capture;
mod deletion;
mod grouping;
mod leftovers;
mod macros;
mod matching;
mod needle;
mod neighbours;
mod nodes;
mod notes;
mod op;
mod pattern;
mod reading;
mod rename;
pub(crate) mod rewriter;
mod template;
mod token_pattern;
mod trees;
