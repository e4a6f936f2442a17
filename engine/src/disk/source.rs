//! Reading a regular file.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::Path;

use hledit_core::MAX_FILE_BYTES;

use super::error::{DiskError, check_size};
use super::platform;
use super::seam::{Step, attempt};

/// Small enough to stay in the processor's cache between the passes over it.
pub(super) const CHUNK_BYTES: usize = 128 << 10;

/// A regular file within the size limit, open for reading.
pub(crate) struct Source {
    pub(super) file: File,
    pub(super) metadata: Metadata,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, DiskError> {
        Self::open_with(path, || platform::options().read(true).open(path))
    }

    pub(super) fn open_with(
        path: &Path,
        open: impl FnOnce() -> io::Result<File>,
    ) -> Result<Self, DiskError> {
        // Merely opening a device can have effects, so the kind is checked before as well as after.
        check_kind(&attempt(Step::Read, || fs::metadata(path))?)?;
        Self::checked(attempt(Step::Read, open)?)
    }

    /// As `open`, for a path that a folder listing has just shown to be a regular file.
    pub fn open_listed(path: &Path) -> Result<Self, DiskError> {
        Self::checked(attempt(Step::Read, || platform::options().read(true).open(path))?)
    }

    pub(super) fn checked(file: File) -> Result<Self, DiskError> {
        let metadata = attempt(Step::Read, || file.metadata())?;
        check_kind(&metadata)?;
        check_size(metadata.len())?;
        Ok(Self { file, metadata })
    }

    /// The file system, and the file within it.
    pub(super) fn id(&self) -> Result<(u64, u64), DiskError> {
        let id = platform::file_id(&self.file, &self.metadata);
        id.map_err(|source| DiskError::Io { action: Step::Read.action(), source })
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
    pub(super) fn read_chunk<'b>(&self, buffer: &'b mut [u8]) -> Result<&'b [u8], DiskError> {
        let len = attempt(Step::Read, || (&self.file).read(buffer))?;
        Ok(&buffer[..len])
    }

    /// The file's metadata as it is now, if `path` still names this file.
    pub(super) fn metadata_at(&self, path: &Path) -> Result<Option<Metadata>, DiskError> {
        let named = attempt(Step::Recheck, || {
            let named = fs::symlink_metadata(path)?;
            Ok((platform::is_same_file((&self.file, &self.metadata), (path, &named))?, named))
        });
        match named {
            // The path was resolved, so a symlink there is someone's change, and is not followed.
            Ok((_, named)) if named.is_symlink() => Err(DiskError::Changed),
            Ok((same, named)) => Ok(same.then_some(named)),
            Err(error) if error.is_missing() => Ok(None),
            Err(error) => Err(error),
        }
    }
}

fn check_kind(metadata: &Metadata) -> Result<(), DiskError> {
    match metadata.file_type() {
        kind if kind.is_file() => Ok(()),
        kind if kind.is_dir() => Err(DiskError::Directory),
        _ => Err(DiskError::NotRegular),
    }
}
