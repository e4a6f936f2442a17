//! Files on disk: reading them, locking them, and the one routine that replaces them.

mod commit;
mod lock;
mod pipeline;
#[cfg_attr(unix, path = "disk/unix.rs")]
#[cfg_attr(windows, path = "disk/windows.rs")]
pub(crate) mod platform;
pub(crate) mod seam;

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::Path;

use hledit_core::MAX_FILE_BYTES;

pub(crate) use commit::{Durability, Staged, create, unique_name};
pub(crate) use lock::{Access, Held};
pub(crate) use pipeline::HASH_ASIDE_BYTES;
use seam::{Step, attempt};

/// Small enough to stay in the processor's cache between the passes over it.
const CHUNK_BYTES: usize = 128 << 10;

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
    /// A rename cannot replace a mount point.
    #[error("the file is a bind mount, which a rename cannot replace; mount its folder instead")]
    BindMount,
    /// Another process kept the file locked.
    #[error("another process has held the file's lock for {} seconds", lock::PATIENCE.as_secs())]
    Busy,
    /// A writer that takes no lock changed the file during the call.
    #[error("the file changed while the edit was being written")]
    Changed,
}

impl DiskError {
    /// The refusal's stable code in the tag protocol.
    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::Directory => "directory",
            Self::TooLarge => "limit",
            Self::Changed => "source_changed_before_commit",
            _ => "io",
        }
    }

    pub(crate) fn is(&self, kind: io::ErrorKind) -> bool {
        matches!(self, Self::Io { source, .. } if source.kind() == kind)
    }
}

/// A regular file within the size limit, open for reading.
pub(crate) struct Source {
    file: File,
    metadata: Metadata,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, DiskError> {
        Self::open_with(path, || platform::options().read(true).open(path))
    }

    fn open_with(path: &Path, open: impl FnOnce() -> io::Result<File>) -> Result<Self, DiskError> {
        // Merely opening a device can have effects, so the kind is checked before as well as after.
        check_kind(&attempt(Step::Read, || fs::metadata(path))?)?;
        Self::checked(attempt(Step::Read, open)?)
    }

    /// As `open`, for a path that a folder listing has just shown to be a regular file.
    pub fn open_listed(path: &Path) -> Result<Self, DiskError> {
        Self::checked(attempt(Step::Read, || platform::options().read(true).open(path))?)
    }

    fn checked(file: File) -> Result<Self, DiskError> {
        let metadata = attempt(Step::Read, || file.metadata())?;
        check_kind(&metadata)?;
        check_size(metadata.len())?;
        Ok(Self { file, metadata })
    }

    /// The rest of the file.
    pub fn read(&self) -> Result<Vec<u8>, DiskError> {
        self.read_unless(|_| false)
    }

    /// The rest of the file, or only its first chunk if `hopeless` says so of that.
    pub fn read_unless(&self, hopeless: impl FnOnce(&[u8]) -> bool) -> Result<Vec<u8>, DiskError> {
        let mut bytes = Vec::with_capacity(self.metadata.len() as usize + 1);
        let read_up_to = |limit: usize, bytes: &mut Vec<u8>| {
            attempt(Step::Read, || (&self.file).take(limit as u64).read_to_end(bytes))
        };
        if read_up_to(CHUNK_BYTES, &mut bytes)? == CHUNK_BYTES && !hopeless(&bytes) {
            read_up_to(MAX_FILE_BYTES, &mut bytes)?;
        }
        check_size(bytes.len() as u64)?;
        Ok(bytes)
    }

    /// The next bytes, in `buffer`; none at the end of the file.
    fn read_chunk<'b>(&self, buffer: &'b mut [u8]) -> Result<&'b [u8], DiskError> {
        let len = attempt(Step::Read, || (&self.file).read(buffer))?;
        Ok(&buffer[..len])
    }
}

fn check_kind(metadata: &Metadata) -> Result<(), DiskError> {
    match metadata.file_type() {
        kind if kind.is_file() => Ok(()),
        kind if kind.is_dir() => Err(DiskError::Directory),
        _ => Err(DiskError::NotRegular),
    }
}

pub(crate) fn check_size(len: u64) -> Result<(), DiskError> {
    if len > MAX_FILE_BYTES as u64 { Err(DiskError::TooLarge) } else { Ok(()) }
}
