//! The store in memory.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use super::backend::{Backend, ENTRY_OVERHEAD_BYTES, Entry};
use super::eviction::evict;
use crate::diagnostic::store_error::StoreError;

/// Clones share their contents.
#[derive(Clone, Debug)]
pub(super) struct MemoryStore {
    capacity: u64,
    contents: Arc<Mutex<Contents>>,
}

#[derive(Debug, Default)]
struct Contents {
    folders: HashMap<String, HashMap<String, (Vec<u8>, SystemTime)>>,
    /// The bytes in use, or more.
    used: u64,
}

impl MemoryStore {
    pub fn new(capacity: u64) -> Self {
        Self { capacity, contents: Arc::default() }
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes room for `len` more bytes in an entry, and lets `change` write them.
    fn write(
        &self,
        folder: &str,
        name: &str,
        len: usize,
        change: impl FnOnce(&mut Vec<u8>),
    ) -> u64 {
        let (contents, needed) = (&mut *self.contents(), len as u64 + ENTRY_OVERHEAD_BYTES);
        if contents.used + needed > self.capacity {
            let folders = contents.folders.keys().map(|name| (name.clone(), contents.list(name)));
            contents.used = evict(folders.collect(), (self.capacity, needed), |folder, name| {
                contents.remove(folder, name)
            });
        }
        contents.used += needed;
        let entries = contents.folders.entry(folder.to_owned()).or_default();
        let (bytes, used_at) =
            entries.entry(name.to_owned()).or_insert((Vec::new(), SystemTime::UNIX_EPOCH));
        change(bytes);
        *used_at = SystemTime::now();
        bytes.len() as u64
    }
}

impl Contents {
    fn list(&self, folder: &str) -> Vec<Entry> {
        let entries = self.folders.get(folder).into_iter().flatten();
        let entry = |(name, (bytes, used_at)): (&String, &(Vec<u8>, _))| Entry {
            name: name.clone(),
            len: bytes.len() as u64,
            used_at: *used_at,
        };
        entries.map(entry).collect()
    }

    fn remove(&mut self, folder: &str, name: &str) -> bool {
        let removed = self.folders.get_mut(folder).and_then(|entries| entries.remove(name));
        if self.folders.get(folder).is_some_and(HashMap::is_empty) {
            self.folders.remove(folder);
        }
        removed.is_some()
    }
}

impl Backend for MemoryStore {
    fn touch(&self, folder: &str, name: &str, _: u64) -> Result<bool, StoreError> {
        let mut contents = self.contents();
        let entry = contents.folders.get_mut(folder).and_then(|entries| entries.get_mut(name));
        Ok(entry.map(|(_, used_at)| *used_at = SystemTime::now()).is_some())
    }

    fn put(&self, folder: &str, name: &str, bytes: &[u8]) -> Result<(), StoreError> {
        self.write(folder, name, bytes.len(), |entry| *entry = bytes.to_vec());
        Ok(())
    }

    fn append(&self, folder: &str, name: &str, bytes: &[u8]) -> Result<u64, StoreError> {
        Ok(self.write(folder, name, bytes.len(), |entry| entry.extend(bytes)))
    }

    fn get(&self, folder: &str, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.contents().folders.get(folder).and_then(|all| Some(all.get(name)?.0.clone())))
    }

    fn sync(&self, _: &str, _: &str) -> Result<(), StoreError> {
        Ok(())
    }

    fn remove(&self, folder: &str, name: &str) {
        self.contents().remove(folder, name);
    }

    fn list(&self, folder: &str) -> Result<Vec<Entry>, StoreError> {
        Ok(self.contents().list(folder))
    }

    fn may_have_overflowed(&self) -> bool {
        self.contents().used > self.capacity / 4
    }

    fn journal_folder(&self) -> Result<PathBuf, StoreError> {
        Err(StoreError::NoJournal)
    }
}
