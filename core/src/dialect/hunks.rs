//! Patches made of hunks: the `apply_patch` envelope, its bare diffs, and unified diffs.
//!
//! The parsers give one value, a list of [`FileSection`]s. A section has no tag, so the lines that
//! its hunks quote say where it lands: `search` lists the places of each hunk, `place` chooses the
//! one way to place them all, `numbers` weighs what the `@@` lines say, and `lower` makes the splices.
//! `locate` runs these in turn.

mod anchors;
mod blanks;
mod blob;
mod envelope;
mod fault;
mod format;
mod hunk;
mod index;
mod locate;
mod lower;
mod miss;
mod names;
mod numbers;
mod outcome;
mod place;
mod search;
mod section;
mod shift;
mod unified;

pub use fault::{PatchError, PatchFault};
pub use format::{is_patch, parse_patch};
pub use index::MatchLevel;
pub use lower::Located;
pub use outcome::{HunkError, HunkFault, HunkId, HunkNotice, HunkRemark};
pub use section::{DiffSection, FileAction, FileSection, Hunks, Naming};
