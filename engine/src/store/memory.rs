//! The store in memory.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use super::backend::{Backend, ENTRY_OVERHEAD_BYTES, Entry};
use super::eviction::{Need, evict};
use crate::diagnostic::store_error::StoreError;

/// Clones share their contents.
#[derive(Clone, Debug)]
pub(super) struct MemoryStore {
    capacity: u64,
    contents: Arc<Mutex<Contents>>,
    turn: Arc<Mutex<()>>,
    /// When the call that has this clone began.
    began: SystemTime,
}

#[derive(Debug, Default)]
struct Contents {
    folders: HashMap<String, HashMap<String, (Vec<u8>, SystemTime)>>,
    /// The bytes in use, or more.
    used: u64,
}

impl MemoryStore {
    pub fn new(capacity: u64) -> Self {
        Self { capacity, contents: Arc::default(), turn: Arc::default(), began: SystemTime::now() }
    }

    /// The same store, for a call that begins now.
    pub fn for_call(&self) -> Self {
        Self { began: SystemTime::now(), ..self.clone() }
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
        let contents = &mut *self.contents();
        let is_new = contents.folders.get(folder).is_none_or(|all| !all.contains_key(name));
        let needed = len as u64 + if is_new { ENTRY_OVERHEAD_BYTES } else { 0 };
        if contents.used + needed > self.capacity {
            let folders = contents.folders.keys().map(|name| (name.clone(), contents.list(name)));
            let need = Need { capacity: self.capacity, bytes: needed, since: self.began };
            contents.used =
                evict(folders.collect(), need, |folder, name| contents.remove(folder, name));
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

    fn read_back(
        &self,
        folder: &str,
        name: &str,
        end: Option<u64>,
        len: u64,
    ) -> Result<(u64, Vec<u8>), StoreError> {
        let contents = self.contents();
        let entry = contents.folders.get(folder).and_then(|all| all.get(name));
        let bytes = entry.map_or(&[][..], |(bytes, _)| bytes);
        let end = end.unwrap_or(u64::MAX).min(bytes.len() as u64);
        let start = end.saturating_sub(len);
        Ok((start, bytes[start as usize..end as usize].to_vec()))
    }

    fn remove(&self, folder: &str, name: &str) -> Result<(), StoreError> {
        self.contents().remove(folder, name);
        Ok(())
    }

    fn clear(&self) -> Result<(), StoreError> {
        *self.contents() = Contents::default();
        Ok(())
    }

    fn exclusively(
        &self,
        work: &mut dyn FnMut() -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        work()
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
