//! The anchor protocol (hledit 3.2), which is stateless.

pub(crate) mod batch;
pub(crate) mod line;
pub(crate) mod page;
pub(crate) mod wire;
