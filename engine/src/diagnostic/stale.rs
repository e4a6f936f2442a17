//! Why a request for an older version is refused.

use hledit_core::LineNumber;

use super::store_error::StoreError;

/// Why a request for an older version cannot go ahead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StaleReason {
    /// The file shows that the edit has been made.
    #[error("this edit has already been made")]
    Already,
    /// The edit was made once, and the file may no longer show it.
    #[error(
        "this edit was already made once, and the file has changed since; if the edit is still needed, send it with the current tag"
    )]
    MadeOnce,
    /// An earlier call cut this line of the named version, or the one beside it, for the named file.
    #[error("an earlier edit cut the lines at or beside its line {0}, and pasted them in {1}")]
    PastedIn(LineNumber, String),
    /// This line of the named version has a twin, from which it can no longer be told.
    #[error(
        "the text at its line {0} stands twice, and what told the two places apart has changed or moved"
    )]
    Twin(LineNumber),
    /// Another writer left no certain place for this line of the named version.
    #[error("the text at or around its line {0} changed, or no longer has one certain place")]
    Doubt(LineNumber),
    /// The two versions are too large or too different to compare.
    #[error("the two versions differ too much to compare")]
    TooDifferent,
    /// An earlier target of the same call changed the lines.
    #[error(
        "an earlier target of this call changed these lines; merge the two, or leave this one's tag out to build on that"
    )]
    EarlierTarget,
    /// An earlier call changed lines that the edit needs, which start at this one in the named version.
    #[error("an earlier edit changed the lines that this one needs, at or near its line {0}")]
    EarlierCall(LineNumber),
    /// Another writer added a copy of the text at this line of the named version.
    #[error(
        "the text at or around its line {0} has been copied since, so it no longer has one certain place"
    )]
    Copied(LineNumber),
    /// Another writer has put back what an undo would, at this line of the named version.
    #[error(
        "lines that would go back to its line {0} are in the file again, and would stand twice"
    )]
    Returned(LineNumber),
    /// The version is of a file that has since left the path.
    #[error("it is another file: the one that you read was renamed or replaced")]
    AnotherFile,
    /// The tag is that of a preview.
    #[error("never was: that tag came from a dry run, which wrote nothing")]
    DryRun,
    /// The old text is once in the live file, and not once in the named version.
    #[error(
        "the old text occurs once only in the file as it is now; send it again with the current tag"
    )]
    OnlyInCurrent,
    /// A file is at the path to which an undo would bring one back.
    #[error("another file is at this path now")]
    Occupied,
    /// The target has no tag, and follows targets that were written against different versions.
    #[error("it is not certain which version this target's line numbers count in; give it a tag")]
    Numbers,
    /// The version was never handed out for this path, or has been evicted.
    #[error("the snapshot store has no such version of it to recover from")]
    Unknown,
    /// The store cannot be used.
    #[error("the edit cannot be recovered: {0}")]
    Store(StoreError),
    /// The call would replace the whole file.
    #[error("replacing or deleting it whole would lose another writer's work")]
    Overwrite,
    /// The file is gone.
    #[error("it does not exist now")]
    Missing,
}
