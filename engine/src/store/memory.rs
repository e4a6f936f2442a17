//! The store in memory.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use hledit_core::Revision;

use super::{Backend, ENTRY_OVERHEAD_BYTES, Kept, StoreError, Undo};

/// The edits of one file that can be undone.
const MAX_UNDOS: usize = 4096;

#[derive(Debug)]
pub(super) struct MemoryStore {
    capacity: u64,
    contents: Mutex<Contents>,
}

#[derive(Debug, Default)]
struct Contents {
    files: HashMap<PathBuf, FileRecord>,
    /// Every version, by the tick at which it was last seen.
    by_age: BTreeMap<u64, (PathBuf, Revision)>,
    ticks: u64,
    used: u64,
}

#[derive(Debug, Default)]
struct FileRecord {
    versions: HashMap<Revision, Entry>,
    undos: Vec<Undo>,
}

#[derive(Debug)]
struct Entry {
    bytes: Vec<u8>,
    tick: u64,
    seen: SystemTime,
}

impl MemoryStore {
    pub fn new(capacity: u64) -> Self {
        Self { capacity, contents: Mutex::default() }
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Contents {
    fn take(&mut self, path: &Path, revision: Revision) -> Option<Vec<u8>> {
        let entry = self.files.get_mut(path)?.versions.remove(&revision)?;
        self.by_age.remove(&entry.tick);
        self.used -= entry.bytes.len() as u64 + ENTRY_OVERHEAD_BYTES;
        Some(entry.bytes)
    }
}

impl Backend for MemoryStore {
    fn keep(&self, path: &Path, revision: Revision, bytes: &[u8]) -> Result<(), StoreError> {
        let contents = &mut *self.contents();
        let bytes = contents.take(path, revision).unwrap_or_else(|| bytes.to_vec());
        contents.ticks += 1;
        contents.used += bytes.len() as u64 + ENTRY_OVERHEAD_BYTES;
        contents.by_age.insert(contents.ticks, (path.to_owned(), revision));
        let entry = Entry { bytes, tick: contents.ticks, seen: SystemTime::now() };
        contents.files.entry(path.to_owned()).or_default().versions.insert(revision, entry);
        while contents.used > self.capacity
            && let Some((_, (path, revision))) = contents.by_age.pop_first()
        {
            contents.take(&path, revision);
            if contents.files.get(&path).is_some_and(|file| file.versions.is_empty()) {
                contents.files.remove(&path);
            }
        }
        Ok(())
    }

    fn sync(&self, _: &Path, _: Revision) -> Result<(), StoreError> {
        Ok(())
    }

    fn load(&self, path: &Path, revision: Revision) -> Result<Vec<u8>, StoreError> {
        self.contents()
            .files
            .get(path)
            .and_then(|file| Some(file.versions.get(&revision)?.bytes.clone()))
            .ok_or(StoreError::Damaged)
    }

    fn forget(&self, path: &Path, revision: Revision) {
        self.contents().take(path, revision);
    }

    fn versions(&self, path: &Path) -> Result<Vec<Kept>, StoreError> {
        let contents = self.contents();
        let versions = contents.files.get(path).into_iter().flat_map(|file| &file.versions);
        Ok(versions
            .map(|(&revision, entry)| Kept {
                revision,
                len: entry.bytes.len() as u64,
                seen: entry.seen,
            })
            .collect())
    }

    fn push_undo(&self, path: &Path, undo: Undo) -> Result<(), StoreError> {
        if let Some(FileRecord { undos, .. }) = self.contents().files.get_mut(path) {
            undos.push(undo);
            undos.drain(..undos.len().saturating_sub(MAX_UNDOS));
        }
        Ok(())
    }

    fn last_undo(&self, path: &Path) -> Result<Option<Undo>, StoreError> {
        Ok(self.contents().files.get(path).and_then(|file| file.undos.last().copied()))
    }

    fn pop_undo(&self, path: &Path) -> Result<(), StoreError> {
        self.contents().files.get_mut(path).and_then(|file| file.undos.pop());
        Ok(())
    }

    fn journal_folder(&self) -> Result<PathBuf, StoreError> {
        Err(StoreError::NoJournal)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_seen_version_goes_first() {
        let store = MemoryStore::new(2 * (ENTRY_OVERHEAD_BYTES + 1));
        for (path, content) in [("a", "1"), ("b", "2"), ("a", "1"), ("c", "3")] {
            store.keep(Path::new(path), Revision::of(content), content.as_bytes()).unwrap();
        }
        assert_eq!(
            ["a", "b", "c"].map(|path| store.versions(Path::new(path)).unwrap().len()),
            [1, 0, 1]
        );
        assert_eq!(store.contents().files.len(), 2);
    }
}
