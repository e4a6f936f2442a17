//! Requests and results: the one description of what a call takes and gives.

pub(crate) mod args;
pub(crate) mod cancel;
pub(crate) mod refusal;
pub(crate) mod request;
pub(crate) mod result;
