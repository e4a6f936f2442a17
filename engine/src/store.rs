//! The snapshot store: the versions whose tags were handed out, and the edits that can be undone.
//!
//! No edit's safety rests on it. Whatever it returns is checked against its hash.

mod disk;
mod memory;

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use hledit_core::{FileHash, Revision};

use crate::digest;
use crate::disk::{DiskError, platform};
use crate::version::Version;

/// The most that a store holds; the least recently used versions go first.
const CAPACITY_BYTES: u64 = 512 << 20;

/// A larger version would push out too many others.
const MAX_VERSION_BYTES: usize = 64 << 20;

/// What an entry counts as beyond its size, so that many small ones are bounded too.
const ENTRY_OVERHEAD_BYTES: u64 = 8 << 10;

/// Where an [`Fs`](crate::Fs) keeps snapshots, for recovery, history, rollback and atomic edits.
/// Clones share the one store.
#[derive(Clone, Debug)]
pub struct Store(Option<Arc<dyn Backend>>);

/// Why the snapshot store cannot do what a call needs.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// It is turned off.
    #[error("the snapshot store is turned off")]
    Off,
    /// Its folder cannot be used.
    #[error("the snapshot store is unavailable: {0}")]
    Unavailable(#[from] DiskError),
    /// Others could read its folder.
    #[error("the snapshot store at {0:?} is not a folder private to this user")]
    NotPrivate(PathBuf),
    /// An entry does not match its hash.
    #[error("the snapshot store has a damaged entry for this file")]
    Damaged,
    /// The version is too large to keep.
    #[error("the snapshot store keeps no version over {} MiB", MAX_VERSION_BYTES >> 20)]
    TooLarge,
    /// An atomic edit needs a store on disk.
    #[error("a snapshot store in memory cannot hold a journal across a crash")]
    NoJournal,
}

/// A version in the store.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kept {
    pub revision: Revision,
    pub len: u64,
    pub seen: SystemTime,
}

/// An edit that can be undone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Undo {
    /// `None` if the edit created the file.
    pub before: Option<Revision>,
    pub after: Revision,
}

/// Everything is filed under a resolved path. The undo stack is used only under the file's lock.
trait Backend: Debug + Send + Sync {
    /// Adds a version, or marks it as just seen.
    fn keep(&self, path: &Path, revision: Revision, bytes: &[u8]) -> Result<(), StoreError>;
    fn sync(&self, path: &Path, revision: Revision) -> Result<(), StoreError>;
    fn load(&self, path: &Path, revision: Revision) -> Result<Vec<u8>, StoreError>;
    fn forget(&self, path: &Path, revision: Revision);
    fn versions(&self, path: &Path) -> Result<Vec<Kept>, StoreError>;
    fn push_undo(&self, path: &Path, undo: Undo) -> Result<(), StoreError>;
    fn last_undo(&self, path: &Path) -> Result<Option<Undo>, StoreError>;
    fn pop_undo(&self, path: &Path) -> Result<(), StoreError>;
    fn journal_folder(&self) -> Result<PathBuf, StoreError>;
}

impl Store {
    /// The user's store, which the command line uses too: in `HLEDIT_STATE_DIR` (`off` turns it
    /// off), else in the platform's state folder, else in a private temporary folder.
    pub fn user() -> Self {
        match std::env::var_os("HLEDIT_STATE_DIR").filter(|folder| !folder.is_empty()) {
            Some(folder) if folder == "off" => Self::off(),
            Some(folder) => Self::at(folder),
            None => {
                use etcetera::BaseStrategy;
                let state = etcetera::choose_base_strategy().ok().map(|base| {
                    base.state_dir().unwrap_or_else(|| base.cache_dir()).join("hledit")
                });
                Self::on_disk(
                    state
                        .into_iter()
                        .chain([platform::temporary_state_folder()])
                        .filter(|folder| folder.is_absolute())
                        .collect(),
                )
            }
        }
    }

    /// A store in `folder`, which is made when it is first needed.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self::on_disk(vec![folder.into()])
    }

    /// A store that ends with the process, and so cannot serve atomic edits.
    pub fn memory() -> Self {
        Self(Some(Arc::new(memory::MemoryStore::new(CAPACITY_BYTES))))
    }

    /// No store.
    pub fn off() -> Self {
        Self(None)
    }

    fn on_disk(candidates: Vec<PathBuf>) -> Self {
        Self(Some(Arc::new(disk::DiskStore::new(candidates, CAPACITY_BYTES))))
    }

    fn backend(&self) -> Result<&dyn Backend, StoreError> {
        self.0.as_deref().ok_or(StoreError::Off)
    }

    /// Keeps a version whose tag is handed out. If that fails, the call that needs it says so.
    pub(crate) fn keep(&self, path: &Path, version: &Version) {
        _ = self.try_keep(path, version);
    }

    fn try_keep(&self, path: &Path, version: &Version) -> Result<(), StoreError> {
        if version.bytes().len() > MAX_VERSION_BYTES {
            return Err(StoreError::TooLarge);
        }
        self.backend()?.keep(path, version.revision(), version.bytes())
    }

    /// Keeps a version that is about to be replaced on the store's word, and proves that it did.
    pub(crate) fn secure(&self, path: &Path, version: &Version) -> Result<(), StoreError> {
        let attempt =
            || self.try_keep(path, version).and_then(|()| self.verified(path, version.revision()));
        // The first attempt drops a damaged copy.
        attempt().or_else(|_| attempt())?;
        self.backend()?.sync(path, version.revision())
    }

    /// The one version of `path` that `hash` names.
    pub(crate) fn find(&self, path: &Path, hash: FileHash) -> Result<Option<Vec<u8>>, StoreError> {
        let mut named = self.versions(path)?.into_iter().filter(|kept| hash.names(&kept.revision));
        named
            .next()
            .filter(|_| named.next().is_none())
            .map(|kept| self.verified(path, kept.revision))
            .transpose()
    }

    fn verified(&self, path: &Path, revision: Revision) -> Result<Vec<u8>, StoreError> {
        let bytes = self.backend()?.load(path, revision)?;
        if digest::of(&bytes) != revision {
            self.backend()?.forget(path, revision);
            return Err(StoreError::Damaged);
        }
        Ok(bytes)
    }

    pub(crate) fn versions(&self, path: &Path) -> Result<Vec<Kept>, StoreError> {
        self.backend()?.versions(path)
    }

    /// Records an edit that was made. If that fails, `rollback` finds the file changed, and refuses.
    pub(crate) fn push_undo(&self, path: &Path, undo: Undo) {
        _ = self.backend().and_then(|backend| backend.push_undo(path, undo));
    }

    pub(crate) fn last_undo(&self, path: &Path) -> Result<Option<Undo>, StoreError> {
        self.backend()?.last_undo(path)
    }

    /// As `push_undo`, a failure costs only the next `rollback`.
    pub(crate) fn pop_undo(&self, path: &Path) {
        _ = self.backend().and_then(|backend| backend.pop_undo(path));
    }

    /// The folder for journals, which may not exist yet.
    pub(crate) fn journal_folder(&self) -> Result<PathBuf, StoreError> {
        self.backend()?.journal_folder()
    }
}
