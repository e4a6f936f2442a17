//! What a refused call that writes returns.

use super::result::EditResult;
use crate::diagnostic::error::Error;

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

impl EditBatchError {
    /// The path of the target that failed.
    pub fn failed_path(&self) -> Option<&str> {
        self.error.path()
    }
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
