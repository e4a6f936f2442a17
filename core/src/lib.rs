//! The core of hledit: everything about an edit that needs no
//! file, clock, environment or thread.
//!
//! Start at [`plan`], which turns a call's edits into the files' new versions or a refusal, and has
//! an example. Below it, a [`Text`] is one version of a file. Each way of saying an edit ([`Ops`],
//! an old and a new string, [`Hunks`], a [`BatchRequest`], spans of a [`View`]) lowers to
//! [`Splices`] against it. Those apply to a [`Rewrite`], which has the new bytes and their diff.

#![forbid(unsafe_code)]

// The tests' sandbox is also a module of the laws crate, and names this crate as that does.
#[cfg(test)]
extern crate self as hledit_core;

mod anchor;
mod code;
mod definition;
mod dialect;
mod edit;
mod history;
mod names;
pub mod plan;
mod syntax;
#[cfg(test)]
mod tests;
mod text;

pub use anchor::batch::{
    BatchError, BatchMode, BatchReport, BatchRequest, EditFault, MAX_BATCH_BYTES, Moved, Remap,
};
pub use anchor::line::Anchor;
pub use anchor::page::{Page, PageScan};
pub use anchor::wire::{CUT_MARK, Row, Window, response_line};
pub use code::Code;
pub use definition::{Definition, DefinitionKind};
pub use dialect::content::{ContentError, MAX_COUNTED_MATCHES, Matches, replace_content};
pub use dialect::hunks::{
    DiffSection, FileAction, FileSection, HunkError, HunkFault, HunkId, HunkNotice, HunkRemark,
    Hunks, Located, MatchLevel, Naming, PatchError, PatchFault, is_patch, parse_patch,
};
pub use dialect::near::{LineDifference, NearMatch};
pub use dialect::ops::{LowerError, Ops, OpsError, OpsFault};
pub use dialect::patch::{Header, patch_sections, plain_path, split_first_section};
pub use dialect::substitution::Substitution;
pub use edit::diff::FileEvent;
pub use edit::rewrite::{Hunk, Rewrite};
pub use edit::splice::{Rows, SharedGap, Splice, SpliceError, Splices};
pub use edit::view::{SpanError, View};
pub use hledit_pattern::{Case, Extent, Pattern, PatternError, PatternSyntax, SpanPattern};
pub use names::{NameFault, NamePlace};
pub use syntax::{
    LeftIn, PlainText, Repair, Replacement, Review, RowRepair, Structure, Syntax, SyntaxNotice,
    SyntaxRefusal,
};
pub use text::hash::{FileHash, Revision, Tag};
pub use text::lines::{LineNumber, MAX_FILE_BYTES, Text, TextError, count_breaks, excerpt};
