//! Why a file could not be read or written, and the limits that those reasons quote.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use hledit_core::{Code, MAX_FILE_BYTES};

use super::step::Step;

/// How long one holder of a lock is waited for.
pub(super) const LOCK_WAIT: Duration = Duration::from_secs(10);

/// Why a file could not be read or replaced. In each case the file is as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DiskError {
    /// The system refused a call.
    #[error("{action}: {source}")]
    #[non_exhaustive]
    Io {
        /// What was being done.
        action: &'static str,
        /// What the system said.
        source: io::Error,
    },
    /// The path is a folder.
    #[error("it is a folder; name a file in it")]
    Directory,
    /// The path is a FIFO, a socket or a device.
    #[error("it is a non-regular file (a FIFO, socket or device)")]
    NotRegular,
    /// The file, or the result, is over the size limit.
    #[error("the file is or would be over the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    /// The file has no write permission.
    #[error("the file is read-only")]
    ReadOnly,
    /// A rename would part the file from its other names.
    #[error("file has {0} hard links, and replacing it would leave the others with the old text")]
    HardLinks(u64),
    /// One call reaches a file by two of its hard links.
    #[error("file has hard links, and this call reaches it by two of them; leave one out")]
    TwoNames,
    /// A rename cannot replace a mount point.
    #[error("the file is a bind mount, which a rename cannot replace; mount its folder instead")]
    BindMount,
    /// Another process kept the file locked.
    #[error("another process has held the file's lock for {} seconds", LOCK_WAIT.as_secs())]
    Busy,
    /// A writer that takes no lock changed the file during the call.
    #[error("the file changed while the edit was being written")]
    Changed,
    /// Another process has the file open for writing, and would go on writing to the old one.
    #[error("another process has the file open for writing, and what it writes next would be lost")]
    OpenForWriting,
    /// A file is where a new one was to be.
    #[error("the file exists")]
    Exists,
    /// Another program wrote to both the old file and the new one. One of them is at this path.
    #[error("another program wrote to the file as it was being replaced; one version is at its path and the other is kept as {}, so merge them and delete that", .0.display())]
    Kept(PathBuf),
    /// The process was asked to end before any file had changed.
    #[error("a signal asked the process to end")]
    Interrupted,
}

impl DiskError {
    /// The refusal's stable code in the tag protocol.
    pub(crate) fn code(&self) -> Code {
        match self {
            Self::Directory => Code::Directory,
            Self::TooLarge => Code::Limit,
            Self::Changed | Self::Kept(_) => Code::SourceChangedBeforeCommit,
            Self::Exists => Code::Exists,
            _ => Code::Io,
        }
    }

    pub(crate) fn is(&self, kind: io::ErrorKind) -> bool {
        matches!(self, Self::Io { source, .. } if source.kind() == kind)
    }

    /// Whether only putting a new file in this one's place was refused, and not writing it.
    pub(crate) fn is_of_replacing(&self) -> bool {
        use io::ErrorKind::{PermissionDenied, ResourceBusy};
        let steps = [Step::Create, Step::CarryMetadata, Step::Rename, Step::Remove];
        match self {
            Self::Io { action, source } => {
                steps.map(Step::action).contains(action)
                    && matches!(source.kind(), PermissionDenied | ResourceBusy)
            }
            _ => matches!(self, Self::HardLinks(_) | Self::BindMount | Self::OpenForWriting),
        }
    }

    /// Whether nothing is at the path, perhaps because a file is where one of its folders would be.
    pub(crate) fn is_missing(&self) -> bool {
        self.is(io::ErrorKind::NotFound) || self.is(io::ErrorKind::NotADirectory)
    }
}

pub(crate) fn check_size(len: u64) -> Result<(), DiskError> {
    if len > MAX_FILE_BYTES as u64 { Err(DiskError::TooLarge) } else { Ok(()) }
}
