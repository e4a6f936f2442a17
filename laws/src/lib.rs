//! The laws of hledit, a naive model, and the drivers that check one against the other.
//!
//! Each law of SPEC.md is a function in [`laws`] that panics when it is broken. The exhaustive
//! [`spaces`], the property tests and the fuzz [`targets`] only supply inputs.

pub mod generate;
pub mod laws;
pub mod model;
pub mod seeds;
pub mod spaces;
pub mod targets;
