//! How large a request may be.

use crate::diagnostic::{ArgumentError, ErrorKind};

/// The most bytes in the JSON arguments or the patch of one edit.
pub const MAX_REQUEST_BYTES: usize = 64 << 20;

/// The most targets, or files of a structural edit, in one call.
pub(crate) const MAX_TARGETS: usize = 10_000;

pub(crate) fn within(amount: usize, limit: usize, what: &'static str) -> Result<(), ErrorKind> {
    if amount <= limit { Ok(()) } else { Err(ErrorKind::Limit { limit, what }) }
}

pub(crate) fn not_empty<T>(key: &'static str, list: &[T]) -> Result<(), ArgumentError> {
    let wanted = "given, and not empty";
    if list.is_empty() { Err(ArgumentError::Value { key, wanted }) } else { Ok(()) }
}
