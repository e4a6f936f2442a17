//! The purposes of file-system calls, by which an error says what was being done.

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
    MoveFolder,
    SyncFolder,
    Remove,
    Overwrite,
    Journal,
    Store,
}

impl Step {
    /// The Pi extension picks its advice by several of these phrases.
    pub(super) fn action(self) -> &'static str {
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
            Self::MoveFolder => "cannot rename the folder",
            Self::SyncFolder => "cannot synchronize the folder",
            Self::Remove => "cannot remove the file",
            Self::Overwrite => "cannot write the file in place",
            Self::Journal => "cannot use the journal in the snapshot store",
            Self::Store => "cannot use its folder",
        }
    }
}
