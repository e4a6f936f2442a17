//! Structural patterns: finding their matches, and rewriting them by a template.

mod byte_edits;
mod capture;
mod deletion;
mod finder;
mod form;
mod grouping;
mod leftovers;
mod lists;
mod macros;
mod matching;
mod members;
mod needle;
mod neighbours;
mod nodes;
mod notes;
mod op;
mod pattern;
mod reading;
mod rename;
pub(crate) mod rewriter;
pub(crate) mod searcher;
mod template;
mod token_pattern;
mod trees;
