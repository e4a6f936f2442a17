//! What the store needs of the place that holds it: named entries of bytes, in named folders.

use std::path::PathBuf;
use std::time::SystemTime;

use crate::diagnostic::store_error::StoreError;

/// What an entry counts as beyond its size, so that many small ones are bounded too.
pub(super) const ENTRY_OVERHEAD_BYTES: u64 = 8 << 10;

/// In the folder of a path: its log, and an empty entry that is there if a call has changed it.
pub(super) const PATH_LOG: &str = "log";
pub(super) const EDITED: &str = "edited";

/// One entry of a folder.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub name: String,
    pub len: u64,
    /// When it was last written or touched.
    pub used_at: SystemTime,
}

/// Any entry may be evicted at any time, to make room for one that is written.
pub(super) trait Backend: Send + Sync {
    /// Marks an entry as just used, if it is there and has `len` bytes, and says whether it did.
    fn touch(&self, folder: &str, name: &str, len: u64) -> Result<bool, StoreError>;
    /// Adds or replaces an entry. A reader sees all of it or none.
    fn put(&self, folder: &str, name: &str, bytes: &[u8]) -> Result<(), StoreError>;
    /// Adds to the end of an entry, which need not exist, and gives its new length.
    fn append(&self, folder: &str, name: &str, bytes: &[u8]) -> Result<u64, StoreError>;
    fn get(&self, folder: &str, name: &str) -> Result<Option<Vec<u8>>, StoreError>;
    /// Up to `len` bytes of an entry that end at `end`, or at its end, and where they start.
    fn read_back(
        &self,
        folder: &str,
        name: &str,
        end: Option<u64>,
        len: u64,
    ) -> Result<(u64, Vec<u8>), StoreError>;
    /// Makes an entry outlast a power cut.
    fn sync(&self, folder: &str, name: &str) -> Result<(), StoreError>;
    fn remove(&self, folder: &str, name: &str) -> Result<(), StoreError>;
    /// Removes every entry.
    fn clear(&self) -> Result<(), StoreError>;
    /// Runs `work` while no other call does so.
    fn exclusively(
        &self,
        work: &mut dyn FnMut() -> Result<(), StoreError>,
    ) -> Result<(), StoreError>;
    fn list(&self, folder: &str) -> Result<Vec<Entry>, StoreError>;
    /// Whether this call has added so much that some of it may have been evicted again.
    fn may_have_overflowed(&self) -> bool;
    fn journal_folder(&self) -> Result<PathBuf, StoreError>;
}
