//! The hledit conformance suite, and a runner for any program that claims to follow it.
//!
//! The cases are the examples of `SPEC.md`. [`extract`] turns that document into the JSON suite,
//! which is committed and embedded here. [`run`] knows an implementation only as a process.
//!
//! ```no_run
//! use hledit_conformance::{Level, Options, run};
//!
//! let mut options = Options::new("/usr/local/bin/hledit");
//! options.levels = vec![Level::Compatible];
//! let report = run(&options);
//! assert!(report.is_success(), "{report}");
//! ```

mod check;
mod conversation;
mod diff;
mod extract;
mod fault;
mod hashes;
mod laws;
mod options;
mod pattern;
mod play;
mod program;
mod report;
mod reproduce;
mod runner;
mod schema;
mod scratch;
mod suite;
mod text;
mod transcript;
mod tree;

pub use extract::{SpecError, extract, rules};
pub use options::Options;
pub use report::Report;
pub use reproduce::reproduce;
pub use runner::{features, list, run};
pub use suite::Level;
