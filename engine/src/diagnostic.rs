//! Refusals and notices, as data.

pub(crate) mod argument_error;
pub(crate) mod current;
pub(crate) mod error;
pub(crate) mod notice;
pub(crate) mod search_notice;
