//! Requests and results: the one description of what a call takes and gives.

pub(crate) mod caller;
pub(crate) mod cancel;
mod json;
pub(crate) mod lenient;
mod limits;
pub(crate) mod refusal;
pub(crate) mod request;
pub(crate) mod result;
pub mod schema;
