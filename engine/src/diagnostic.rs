//! Refusals and notices, as data.
//!
//! A verb says what happened with an [`ErrorKind`](kind::ErrorKind) or a `Notice`. `render` turns
//! either into the one value that callers get, a [`Diagnostic`](value::Diagnostic).

pub(crate) mod argument_error;
pub(crate) mod current;
pub(crate) mod encoding_error;
pub(crate) mod error;
pub(crate) mod hint;
pub(crate) mod history;
pub(crate) mod kind;
pub(crate) mod notice;
pub(crate) mod protection;
pub(crate) mod stale;
pub(crate) mod store_error;
pub(crate) mod value;
