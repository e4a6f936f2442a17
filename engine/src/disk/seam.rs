//! The seam between the engine and the file system: every call of a commit, and every write to
//! the store, goes through [`attempt`], where a test can fail it.

use std::io;

use super::DiskError;

/// What a file-system call is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Root,
    Resolve,
    Read,
    Lock,
    CreateFolder,
    Create,
    Write,
    CarryMetadata,
    Sync,
    Recheck,
    Rename,
    SyncFolder,
    Remove,
    Store,
}

impl Step {
    /// The Pi extension picks its advice by several of these phrases.
    fn action(self) -> &'static str {
        match self {
            Self::Root => "cannot resolve the root folder",
            Self::Resolve => "cannot resolve target",
            Self::Read => "the file could not be read",
            Self::Lock => "cannot lock the file",
            Self::CreateFolder => "cannot create the folder",
            Self::Create => "cannot create temporary sibling",
            Self::Write => "cannot write temporary file",
            Self::CarryMetadata => "cannot preserve permissions, owner and attributes",
            Self::Sync => "cannot synchronize temporary file",
            Self::Recheck => "cannot recheck the file",
            Self::Rename => "cannot replace target",
            Self::SyncFolder => "cannot synchronize the folder",
            Self::Remove => "cannot remove the file",
            Self::Store => "cannot use its folder",
        }
    }
}

pub(crate) fn attempt<T>(step: Step, call: impl FnOnce() -> io::Result<T>) -> Result<T, DiskError> {
    #[cfg(test)]
    let call = || crate::tests::interpose(step).and_then(|()| call());
    call().map_err(|source| DiskError::Io { action: step.action(), source })
}
