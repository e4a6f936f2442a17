//! Why the store cannot serve a call, and the limit that one reason quotes.

use std::path::PathBuf;

use crate::disk::DiskError;

/// A larger version would push out too many others.
pub(crate) const MAX_VERSION_BYTES: usize = 64 << 20;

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
    /// An earlier commit of the call failed to put it on record.
    #[error("the snapshot store could not record this call")]
    Unlisted,
    /// The version is too large to keep.
    #[error("the snapshot store keeps no version over {} MiB", MAX_VERSION_BYTES >> 20)]
    TooLarge,
    /// A version that was needed has made way for newer ones.
    #[error("the snapshot store had no room to keep the earlier version")]
    Evicted,
    /// An atomic edit needs a store on disk.
    #[error("a snapshot store in memory cannot hold a journal across a crash")]
    NoJournal,
}
