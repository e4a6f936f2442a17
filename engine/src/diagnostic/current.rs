//! The part of a file that a refusal shows, so that the retry needs no read.

use hledit_core::Tag;
use schemars::JsonSchema;
use serde::Serialize;

/// A file as a refused call leaves it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Current {
    /// The tag that the retry needs.
    #[schemars(with = "String")]
    pub file_hash: Tag,
    /// `¶path#TAG`.
    pub header: String,
    /// The `N| text` rows at and around the lines concerned, each ended by LF.
    pub content: String,
    /// The offset at which a read goes on, if rows were left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<u64>,
    /// Whether the fault was found in an older version than this.
    #[serde(skip)]
    pub(crate) is_newer: bool,
    /// The first line of each place concerned, from 1.
    #[serde(skip)]
    pub(crate) lines: Vec<u64>,
}
