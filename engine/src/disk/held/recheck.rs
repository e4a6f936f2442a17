//! Finding out whether a program that takes no lock has been at a held file.

use std::fs::Metadata;
use std::io::Seek;
use std::time::Duration;

use super::{Held, Writers, link_count};
use crate::disk::error::DiskError;
use crate::disk::lock::Backoff;
use crate::disk::platform;
use crate::disk::seam::{Step, attempt};
use crate::disk::source::CHUNK_BYTES;

/// How long a writer is waited for just before the rename. It may only be passing by.
const LATE_WRITER_WAIT: Duration = Duration::from_millis(50);

impl Held {
    fn has_size_and_time(&self, live: &Metadata) -> bool {
        (live.len(), live.modified().ok()) == (self.metadata.len(), self.metadata.modified().ok())
    }

    fn has_writer_now(&self) -> Result<bool, DiskError> {
        Ok(self.writers != Writers::Unknown
            && platform::has_writer(&self.source()?.file, &self.path))
    }

    /// The file's metadata, if its size and time suggest that nobody has written it.
    pub(in crate::disk) fn looks_unchanged(&self) -> Result<Option<Metadata>, DiskError> {
        Ok(self.source()?.metadata_at(&self.path)?.filter(|live| self.has_size_and_time(live)))
    }

    /// As [`Self::recheck`], but a file that looks unchanged is not read.
    pub(in crate::disk) fn glance(&self, expected: &[u8]) -> Result<Metadata, DiskError> {
        self.looks_unchanged()?.map_or_else(|| self.recheck(expected), Ok)
    }

    /// Refuses unless the path still names this file and it holds exactly `expected`.
    pub(in crate::disk) fn recheck(&self, mut expected: &[u8]) -> Result<Metadata, DiskError> {
        let source = self.source()?;
        attempt(Step::Recheck, || (&source.file).rewind())?;
        let mut buffer = vec![0; CHUNK_BYTES.min(expected.len() + 1)];
        while let chunk @ [_, ..] = source.read_chunk(&mut buffer)? {
            expected = expected.strip_prefix(chunk).ok_or(DiskError::Changed)?;
        }
        source.metadata_at(&self.path)?.filter(|_| expected.is_empty()).ok_or(DiskError::Changed)
    }

    pub(in crate::disk) fn await_late_writers(&self) -> Result<(), DiskError> {
        let mut backoff = Backoff::new(LATE_WRITER_WAIT);
        while self.has_writer_now()? {
            backoff.pause_or(DiskError::OpenForWriting)?;
        }
        Ok(())
    }

    /// The check that counts, of a file that has left its path. A writer is not waited for, as
    /// others may meanwhile begin to use the file that has taken its place.
    pub(in crate::disk) fn examine_displaced(
        &self,
        expected: &[u8],
    ) -> Result<Metadata, DiskError> {
        if self.has_writer_now()? { Err(DiskError::OpenForWriting) } else { self.recheck(expected) }
    }

    /// Whether a displaced file still has no writer, and the size and time that it had.
    pub(in crate::disk) fn is_untouched(&self) -> bool {
        let live = || self.source().ok()?.file.metadata().ok();
        matches!(self.has_writer_now(), Ok(false))
            && live().is_some_and(|live| self.has_size_and_time(&live))
    }

    /// As [`Self::check_like_its_copy`]. Later looks then compare with `live`.
    pub(in crate::disk) fn accept(&mut self, live: Metadata) -> Result<(), DiskError> {
        self.check_like_its_copy(&live).map(|()| self.metadata = live)
    }

    /// Refuses a file that has gained a name, a mode or an owner that its replacement lacks.
    pub(in crate::disk) fn check_like_its_copy(&self, live: &Metadata) -> Result<(), DiskError> {
        let access = |metadata| (platform::mode(metadata), platform::owner(metadata));
        match link_count(&self.source()?.file, live)? {
            links @ 2.. => Err(DiskError::HardLinks(links)),
            _ if access(live) != access(&self.metadata) => Err(DiskError::Changed),
            _ => Ok(()),
        }
    }
}
