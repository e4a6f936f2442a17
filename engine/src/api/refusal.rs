//! What a refused call that writes returns.

use schemars::JsonSchema;
use serde::Serialize;

use super::result::EditResult;
use crate::diagnostic::{Current, Error, Hint};

/// A refused call that would have changed files, with what it did and did not do. The batch is
/// the call's targets; the anchor protocol's `batch` has nothing to do with it.
#[derive(Debug)]
#[non_exhaustive]
pub struct EditBatchError {
    /// The refusal of the target that failed, or of the whole call.
    pub error: Error,
    /// The targets before it, which stay applied; none in an atomic call.
    pub applied: Vec<EditResult>,
    /// The paths of the other targets.
    pub skipped: Vec<String>,
}

impl<E: Into<Error>> From<E> for EditBatchError {
    fn from(error: E) -> Self {
        Self { error: error.into(), applied: Vec::new(), skipped: Vec::new() }
    }
}

impl AsMut<Error> for EditBatchError {
    fn as_mut(&mut self) -> &mut Error {
        &mut self.error
    }
}

/// The JSON of a refused call.
#[derive(Debug, Serialize, JsonSchema)]
pub struct RefusalReply<'a> {
    /// The stable code that SPEC.md gives it, such as `stale`.
    error: &'static str,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    failed_path: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    current: Option<&'a Current>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    hints: Vec<Hint>,
    /// What the call wrote before it was refused.
    applied: &'a [EditResult],
    /// The paths of the other targets.
    skipped: &'a [String],
}

impl<'a> RefusalReply<'a> {
    /// `message` is the `Display` of the error as its call returned it.
    pub fn new(message: String, refusal: &'a EditBatchError) -> Self {
        let EditBatchError { error, applied, skipped } = refusal;
        let (failed_path, current, hints) =
            (error.path(), error.current(), error.diagnostic().hints);
        Self { error: error.code(), message, failed_path, current, hints, applied, skipped }
    }
}
