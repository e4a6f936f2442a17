//! Which files a call may reach, how they are found, and how their bytes are decoded.

pub(crate) mod digest;
pub(crate) mod scope;
pub(crate) mod suggest;
pub(crate) mod version;
pub(crate) mod walk;
