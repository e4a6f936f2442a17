//! Finding the store's folder, and making it or migrating it on first use.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::backend::Entry;
use crate::diagnostic::store_error::StoreError;
use crate::disk::seam::{Step, attempt};
use crate::disk::{create_lasting_folder, platform};

pub(super) const FORMAT_FOLDER: &str = "v2";
pub(super) const JOURNALS: &str = "journals";

/// An empty file that a migration leaves. Nothing counts as older than it.
pub(super) const MIGRATED: &str = "migrated";

pub(super) fn store_io<T>(call: impl FnOnce() -> io::Result<T>) -> Result<T, StoreError> {
    Ok(attempt(Step::Store, call)?)
}

/// `None` for what is not there, which eviction can make true at any time.
pub(super) fn if_present<T>(call: impl FnOnce() -> io::Result<T>) -> Result<Option<T>, StoreError> {
    store_io(|| match call() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    })
}

pub(super) fn list(folder: &Path) -> Result<Vec<Entry>, StoreError> {
    let entries = if_present(|| fs::read_dir(folder))?.into_iter().flatten().flatten();
    let entries = entries.filter_map(|entry| {
        let (name, metadata) = (entry.file_name().into_string().ok()?, entry.metadata().ok()?);
        Some(Entry { name, len: metadata.len(), used_at: metadata.modified().ok()? })
    });
    Ok(entries.collect())
}

pub(super) fn open_to_lock(path: &Path) -> Result<File, StoreError> {
    store_io(|| OpenOptions::new().read(true).write(true).create(true).truncate(false).open(path))
}

/// Refuses unless `inner`, a folder in `candidate`, is this user's alone. Says whether it is there.
pub(super) fn check_private(candidate: &Path, inner: &Path) -> Result<bool, StoreError> {
    let Some(private) = if_present(|| platform::is_private_folder(inner))? else {
        return Ok(false);
    };
    // In a shared temporary folder, whoever owns the outer folder could swap the inner.
    let shared = candidate == platform::temporary_state_folder();
    match private && (!shared || store_io(|| platform::is_private_folder(candidate))?) {
        true => Ok(true),
        false => Err(StoreError::NotPrivate(inner.to_owned())),
    }
}

/// Brings an older store in a folder to this format, if there is one.
pub(super) type Migration = fn(&Path) -> Result<(), StoreError>;

/// The store's folder in the first of `candidates` that is usable.
pub(super) fn open(candidates: &[PathBuf], migrate: Migration) -> Result<PathBuf, StoreError> {
    let mut first_error = None;
    for candidate in candidates {
        let root = candidate.join(FORMAT_FOLDER);
        let made = match check_private(candidate, &root) {
            Ok(false) => {
                // If this fails, going on in another folder would hide all that the old store holds.
                migrate(candidate)?;
                let made = create_lasting_folder(Step::Store, &root).map_err(Into::into);
                made.and_then(|()| check_private(candidate, &root))
            }
            found => found,
        };
        match made {
            Ok(_) => return Ok(root),
            Err(error) => _ = first_error.get_or_insert(error),
        }
    }
    Err(first_error.unwrap_or(StoreError::Off))
}
