//! The snapshot store: the versions whose tags were handed out, and the log of the calls that made them.
//!
//! No edit's safety rests on it. Whatever it returns is checked against its hash.

mod backend;
mod calls;
mod disk;
mod eviction;
mod folder;
mod index;
mod log;
mod memory;
mod migrate;
mod open;
mod paths;
mod records;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use crate::diagnostic::store_error::StoreError;
pub(crate) use calls::RecordedCall;
pub(crate) use index::Index;
pub(crate) use open::{Kept, OpenStore, key_of, now};
pub(crate) use records::{CallRecord, FileRecord, Reversal};

use crate::disk::platform;
use disk::DiskStore;
use memory::MemoryStore;

/// The most that a store holds.
const CAPACITY_BYTES: u64 = 512 << 20;

/// Where an [`Fs`](crate::Fs) keeps snapshots, for recovery, history, undo and atomic edits.
/// Clones share the one store.
#[derive(Clone, Debug)]
pub struct Store(Location);

#[derive(Clone, Debug)]
enum Location {
    Off,
    Memory(MemoryStore),
    /// In the first of these folders that is usable.
    Disk(Arc<[PathBuf]>),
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
        Self(Location::Memory(MemoryStore::new(CAPACITY_BYTES)))
    }

    /// No store.
    pub fn off() -> Self {
        Self(Location::Off)
    }

    /// The folder that it is in, or is first tried in, if it is on disk.
    pub fn folder(&self) -> Option<&Path> {
        let Location::Disk(candidates) = &self.0 else { return None };
        candidates.first().map(PathBuf::as_path)
    }

    fn on_disk(candidates: Vec<PathBuf>) -> Self {
        Self(Location::Disk(candidates.into()))
    }

    /// The store for one call. Each call finds the folder anew, since the user may clear the store
    /// under a long-lived process.
    pub(crate) fn open(&self) -> OpenStore {
        match &self.0 {
            Location::Off => OpenStore::off(),
            Location::Memory(store) => OpenStore::new(store.for_call()),
            Location::Disk(candidates) => {
                OpenStore::new(DiskStore::new(candidates.clone(), CAPACITY_BYTES))
            }
        }
    }
}
