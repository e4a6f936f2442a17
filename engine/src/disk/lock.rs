//! Holding a file against other hledit processes, from the first read to the rename.

use std::fs;
use std::io::{ErrorKind, Seek};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use super::seam::{Step, attempt};
use super::{CHUNK_BYTES, DiskError, Source, platform};

/// How long one holder of a lock is waited for.
pub(super) const PATIENCE: Duration = Duration::from_secs(10);

const FIRST_PAUSE: Duration = Duration::from_micros(100);
const LONGEST_PAUSE: Duration = Duration::from_millis(4);

/// What a file is opened for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    /// To see what a write would do. No lock is taken.
    Preview,
    Write,
}

/// A file that may be replaced. The system drops the lock when its process dies.
pub(crate) struct Held {
    /// With symlinks resolved.
    pub(super) path: PathBuf,
    pub(super) source: Source,
    access: Access,
    _lock: Option<platform::Lock>,
}

impl Held {
    pub fn open(path: &Path, access: Access) -> Result<Self, DiskError> {
        if access == Access::Preview {
            return Ok(Self {
                path: path.to_owned(),
                source: Source::open(path)?,
                access,
                _lock: None,
            });
        }
        loop {
            let source = Source::open_with(path, || platform::open_to_lock(path))?;
            let (deadline, mut pause) = (Instant::now() + PATIENCE, FIRST_PAUSE);
            // The lock's holder renames a new file into place; then that is the one to lock.
            while is_at(&source, path)? {
                if let Some(lock) = attempt(Step::Lock, || platform::try_lock(&source.file, path))?
                {
                    if !is_at(&source, path)? {
                        break;
                    }
                    return Ok(Self { path: path.to_owned(), source, access, _lock: Some(lock) });
                }
                if Instant::now() > deadline {
                    return Err(DiskError::Busy);
                }
                thread::sleep(pause);
                pause = (pause * 2).min(LONGEST_PAUSE);
            }
        }
    }

    /// A file that was just made, and locked before it had its name.
    pub(super) fn created(path: &Path, source: Source) -> Self {
        Self { path: path.to_owned(), source, access: Access::Write, _lock: None }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn read(&self) -> Result<Vec<u8>, DiskError> {
        attempt(Step::Read, || (&self.source.file).rewind())?;
        self.source.read()
    }

    /// Refuses a file that should not be written, or whose identity a rename would not keep.
    pub fn check_replaceable(&self) -> Result<(), DiskError> {
        let file = &self.source.file;
        let metadata = attempt(Step::Recheck, || file.metadata())?;
        match attempt(Step::Recheck, || platform::link_count(file, &metadata))? {
            links @ 2.. => Err(DiskError::HardLinks(links)),
            _ if platform::is_mount_point(file) => Err(DiskError::BindMount),
            _ if metadata.permissions().readonly() || !platform::may_write(&self.path) => {
                Err(DiskError::ReadOnly)
            }
            // A real write finds these out by trying.
            _ if self.access == Access::Preview => {
                let folder = self.path.parent().unwrap_or(&self.path);
                attempt(Step::Create, || platform::foresee_sibling(folder))?;
                attempt(Step::CarryMetadata, || platform::foresee_owner(&metadata, folder))
            }
            _ => Ok(()),
        }
    }

    /// Refuses unless the path still names this file, and it holds exactly `expected`.
    ///
    /// A writer that takes no lock can still slip in between this and the rename.
    pub fn recheck(&self, mut expected: &[u8]) -> Result<(), DiskError> {
        attempt(Step::Recheck, || (&self.source.file).rewind())?;
        let mut buffer = vec![0; CHUNK_BYTES.min(expected.len() + 1)];
        while let chunk @ [_, ..] = self.source.read_chunk(&mut buffer)? {
            expected = expected.strip_prefix(chunk).ok_or(DiskError::Changed)?;
        }
        if !expected.is_empty() || !is_at(&self.source, &self.path)? {
            return Err(DiskError::Changed);
        }
        self.check_replaceable()
    }
}

fn is_at(source: &Source, path: &Path) -> Result<bool, DiskError> {
    let named = attempt(Step::Recheck, || {
        Ok((fs::symlink_metadata(path)?.is_symlink(), platform::is_at(&source.file, path)?))
    });
    match named {
        // The path was resolved, so a symlink there is someone's change, and is not followed.
        Ok((true, _)) => Err(DiskError::Changed),
        Ok((false, same)) => Ok(same),
        Err(error) if error.is(ErrorKind::NotFound) => Ok(false),
        Err(error) => Err(error),
    }
}
