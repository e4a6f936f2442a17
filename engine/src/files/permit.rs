//! Limits that a front end sets by a function, such as the rules of its host's sandbox.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// What may be done with a file. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Permit {
    /// It is neither read nor written.
    Nothing,
    /// It may be read.
    Read,
    /// It may be changed too.
    Write,
}

type Judge = dyn Fn(&Path) -> Permit + Send + Sync;

#[derive(Clone, Default)]
pub(crate) struct Restriction(pub Option<Arc<Judge>>);

impl Restriction {
    pub fn permits(&self, path: &Path, wanted: Permit) -> bool {
        self.0.as_ref().is_none_or(|judge| judge(path) >= wanted)
    }
}

impl fmt::Debug for Restriction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "Restricted" } else { "Unrestricted" })
    }
}
