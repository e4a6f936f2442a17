//! The one form in which callers get a refusal or a notice.

use schemars::JsonSchema;
use serde::Serialize;

use super::current::Current;
use super::hint::Hint;

/// A refusal, or something that the caller should know of a result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The stable code that SPEC.md gives it, such as `recovered`.
    pub code: &'static str,
    /// How much it matters.
    pub level: NoticeLevel,
    /// Its words, with the hints in the front end's terms. A notice has one line.
    pub message: String,
    /// The files that it names, up to 1,000. A notice of its own result's file names none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// The lines concerned, from 1, in the file as the call leaves it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<u64>,
    /// The rows that a retry needs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub current: Option<Current>,
    /// The options that the message suggests.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<Hint>,
}

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum NoticeLevel {
    /// It only informs.
    Note,
    /// The result may not be what was meant.
    Warning,
    /// The call was refused.
    Error,
}
