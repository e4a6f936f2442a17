//! The quick drivers of the laws.

mod exhaustive;
mod properties;
mod regressions;
mod replay;
