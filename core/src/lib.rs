//! The no-I/O core of hledit: lines, hashes, splices and stale recovery.

mod pattern;

pub use pattern::{Case, Pattern, PatternError, PatternSyntax};
