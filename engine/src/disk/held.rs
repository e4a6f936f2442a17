//! Holding a file against other writers, from the first read to the rename.
//!
//! A lock takes a descriptor. In a call with more files than the process may have open, the last
//! ones are *parked*: closed, and opened and locked again for their turn in the commit. Another
//! writer's change to one of those refuses the commit.

mod recheck;

use std::collections::HashSet;
use std::fs::Metadata;
use std::io::{ErrorKind, Seek};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use super::case;
use super::error::DiskError;
use super::evidence::Stamp;
use super::lock::{Backoff, Lock};
use super::platform;
use super::properties::Properties;
use super::seam::{Step, attempt};
use super::source::Source;

/// How long a call waits, over all its files, for programs that have them open for writing.
pub(super) const WRITER_WAIT: Duration = Duration::from_secs(2);

/// What a file is opened for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    /// To see what a write would do. No lock is kept.
    Preview,
    Write,
}

/// Whether another process has the file open for writing.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Writers {
    None,
    Some,
    /// Our own descriptor is open for writing, which hides any other.
    Unknown,
}

/// A file that a commit may replace, move or remove.
pub(crate) struct Held {
    /// With symlinks resolved.
    path: PathBuf,
    /// `None` while it is parked, or closed for a rename where the system needs that.
    source: Option<Rc<Source>>,
    id: (u64, u64),
    /// As it was when the lock was taken.
    metadata: Metadata,
    lock: Option<Lock>,
    writers: Writers,
    /// Whether it is parked between its uses.
    parks: bool,
}

/// What the files of one call share while they are opened.
struct Opener {
    access: Access,
    writer_wait: Backoff,
    locked: HashSet<(u64, u64)>,
}

impl Opener {
    fn new(access: Access) -> Self {
        Self { access, writer_wait: Backoff::new(WRITER_WAIT), locked: HashSet::new() }
    }

    fn open(&mut self, path: &Path) -> Result<Held, DiskError> {
        let mut writable = false;
        loop {
            let open = || platform::options().read(true).write(writable).open(path);
            let source = Source::open_with(path, open)?;
            let id = source.id()?;
            // Another name of a file that this call holds: it would wait for its own lock.
            if link_count(&source.file, &source.metadata)? > 1 && self.locked.contains(&id) {
                return Err(DiskError::TwoNames);
            }
            // A preview waits for the lock only to tell a commit that is under way from a writer.
            if self.access == Access::Preview && !platform::has_writer(&source.file, path) {
                self.locked.insert(id);
                return Held::new(path, source, None, Writers::None);
            }
            let (source, lock) = match wait_for_lock(source, path) {
                Ok(Some(locked)) => locked,
                Ok(None) => continue,
                Err(DiskError::Io { source, .. })
                    if !writable && platform::lock_needs_write_access(&source) =>
                {
                    writable = true;
                    continue;
                }
                Err(error) => return Err(error),
            };
            let writers = match writable {
                true => Writers::Unknown,
                false if platform::has_writer(&source.file, path) => Writers::Some,
                false => Writers::None,
            };
            if writers == Writers::Some && !self.writer_wait.is_over() {
                // The writer may itself be waiting for the lock.
                drop((source, lock));
                self.writer_wait.pause_or(DiskError::OpenForWriting)?;
                continue;
            }
            self.locked.insert(id);
            return match self.access {
                Access::Write => Held::new(path, source, Some(lock), writers),
                Access::Preview => Held::new(path, Source::open(path)?, None, writers),
            };
        }
    }
}

/// `None` if the lock's holder has renamed a new file into place, which is then the one to lock.
#[cfg(unix)]
fn wait_for_lock(mut source: Source, path: &Path) -> Result<Option<(Source, Lock)>, DiskError> {
    let mut backoff = Backoff::new(super::error::LOCK_WAIT);
    loop {
        let lock = super::lock::try_lock(&source.file, path)?;
        let Some(metadata) = source.metadata_at(path)? else { return Ok(None) };
        if let Some(lock) = lock {
            source.metadata = metadata;
            return Ok(Some((source, lock)));
        }
        backoff.pause_or(DiskError::Busy)?;
    }
}

#[cfg(windows)]
fn wait_for_lock(source: Source, path: &Path) -> Result<Option<(Source, Lock)>, DiskError> {
    drop(source);
    let lock = super::lock::lock_name(path)?;
    Ok(Some((Source::open(path)?, lock)))
}

/// How many of `count` files a call may keep open, and as many of their replacements. That leaves
/// half of the process's descriptors for all else.
pub(super) fn room_for(count: usize) -> usize {
    if count <= 2 { count } else { (platform::allow_open_files(4 * count) / 4).max(1) }
}

/// For a file that was there when the call began.
pub(super) fn changed_if_gone(error: DiskError) -> DiskError {
    let is_other_kind = matches!(error, DiskError::Directory | DiskError::NotRegular);
    if error.is_missing() || is_other_kind { DiskError::Changed } else { error }
}

fn link_count(file: &std::fs::File, metadata: &Metadata) -> Result<u64, DiskError> {
    attempt(Step::Recheck, || platform::link_count(file, metadata))
}

impl Held {
    /// Opens the file at a resolved path, once no other program is writing it or the wait is over.
    pub fn open(path: &Path, access: Access) -> Result<Self, DiskError> {
        Opener::new(access).open(path)
    }

    /// Opens `paths`, which are sorted, so that all callers take their locks in one order.
    pub fn open_all(paths: &[impl AsRef<Path>], access: Access) -> Vec<Result<Self, DiskError>> {
        let (mut opener, room) = (Opener::new(access), room_for(paths.len()));
        let misspelled = case::misspelled(paths);
        let open = |(index, path): (usize, &Path)| {
            if misspelled.contains(path) {
                return attempt(Step::Read, || Err(ErrorKind::NotFound.into()));
            }
            let mut held = opener.open(path)?;
            // Only the last are parked, so that their locks too are taken in order.
            if index >= room {
                held.park();
            }
            Ok(held)
        };
        paths.iter().map(AsRef::as_ref).enumerate().map(open).collect()
    }

    fn new(
        path: &Path,
        source: Source,
        lock: Option<Lock>,
        writers: Writers,
    ) -> Result<Self, DiskError> {
        let (path, metadata, id) = (path.to_owned(), source.metadata.clone(), source.id()?);
        Ok(Self { path, source: Some(Rc::new(source)), id, metadata, lock, writers, parks: false })
    }

    /// A file that a commit has made, to write to.
    pub(super) fn created(path: &Path, source: Source, lock: Lock) -> Result<Self, DiskError> {
        Self::new(path, source, Some(lock), Writers::Unknown)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The permission bits, as `chmod` takes them. Windows has only 0o644 and 0o444.
    pub fn mode(&self) -> u32 {
        platform::mode(&self.metadata)
    }

    pub fn properties(&self) -> Result<Properties, DiskError> {
        let source = self.source()?;
        attempt(Step::CarryMetadata, || Properties::of(&source.file, &self.path, &self.metadata))
    }

    pub fn stamp(&self) -> Stamp {
        Stamp::new(self.id, &self.metadata)
    }

    pub fn read(&self) -> Result<Vec<u8>, DiskError> {
        let source = self.source()?;
        attempt(Step::Read, || (&source.file).rewind())?;
        source.read()
    }

    /// The open file. A closed one is opened for the moment, without its lock.
    pub(super) fn source(&self) -> Result<Rc<Source>, DiskError> {
        if let Some(source) = &self.source {
            return Ok(source.clone());
        }
        let source = Source::open(&self.path).map_err(changed_if_gone)?;
        if source.id()? == self.id { Ok(Rc::new(source)) } else { Err(DiskError::Changed) }
    }

    pub(super) fn is_open(&self) -> bool {
        self.source.is_some()
    }

    pub(super) fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    pub(super) fn went_unlocked(&self) -> bool {
        matches!(self.lock, Some(Lock::Unsupported))
    }

    /// Whether another process had it open for writing when the wait for that ended.
    pub(super) fn has_writer(&self) -> bool {
        self.writers == Writers::Some
    }

    /// Lets the file be renamed over or removed. The lock stays.
    pub(super) fn make_way(&mut self) {
        if !platform::REPLACES_OPEN_FILES {
            self.source = None;
        }
    }

    /// Gives up a lock that is a file of its own, which would keep the folder from being removed.
    pub(super) fn drop_lock_file(&mut self) {
        self.lock.take_if(|lock| matches!(lock, Lock::Taken { .. }));
    }

    /// Closes the file, now and after each later use.
    pub(super) fn park(&mut self) {
        (self.source, self.parks) = (None, true);
        self.drop_lock_file();
    }

    /// Opens and locks a parked file, until [`Self::rest`].
    pub(super) fn wake(&mut self) -> Result<(), DiskError> {
        if self.parks && self.source.is_none() {
            let mut opener = Opener::new(Access::Write);
            opener.writer_wait = Backoff::new(Duration::ZERO);
            let again = opener.open(&self.path).map_err(changed_if_gone)?;
            if again.id != self.id {
                return Err(DiskError::Changed);
            }
            (self.source, self.lock, self.writers) = (again.source, again.lock, again.writers);
        }
        Ok(())
    }

    pub(super) fn rest(&mut self) {
        if self.parks {
            self.park();
        }
    }

    /// Notes the file's present size, time and mode, which later checks compare with.
    pub(super) fn refresh(&mut self) -> Result<(), DiskError> {
        let source = self.source()?;
        self.metadata = attempt(Step::Recheck, || source.file.metadata())?;
        Ok(())
    }

    /// Follows the file to the name that a rename has given it.
    pub(super) fn moved_to(&mut self, path: &Path) {
        path.clone_into(&mut self.path);
    }

    /// Goes on to hold `new`, which has replaced this file.
    pub(super) fn pass_to(&mut self, new: Self) {
        *self = Self { lock: self.lock.take(), parks: self.parks || new.parks, ..new };
    }

    pub(super) fn check_writable(&self) -> Result<(), DiskError> {
        let denied = self.metadata.permissions().readonly() || !platform::may_write(&self.path);
        if denied { Err(DiskError::ReadOnly) } else { Ok(()) }
    }

    pub(super) fn check_movable(&self) -> Result<(), DiskError> {
        let mounted = platform::is_mount_point(&self.source()?.file);
        if mounted { Err(DiskError::BindMount) } else { Ok(()) }
    }

    pub(super) fn check_removable(&self) -> Result<(), DiskError> {
        self.check_movable().and_then(|()| self.check_writable())?;
        if self.has_writer() { Err(DiskError::OpenForWriting) } else { Ok(()) }
    }

    /// Refuses a file that should not be written, or for which a copy cannot stand in.
    pub(super) fn check_replaceable(&self) -> Result<(), DiskError> {
        match link_count(&self.source()?.file, &self.metadata)? {
            links @ 2.. => self.check_writable().and(Err(DiskError::HardLinks(links))),
            _ => self.check_removable(),
        }
    }
}
