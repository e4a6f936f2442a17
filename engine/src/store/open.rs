//! The store as one call sees it, and the versions that it keeps of each path.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{SystemTime, UNIX_EPOCH};

use hledit_core::plan::{Lineage, PathKey};
use hledit_core::{FileHash, Revision};

use super::backend::{Backend, EDITED, PATH_LOG};
use super::log::{Log, MAX_LOG_BYTES};
use crate::diagnostic::store_error::{MAX_VERSION_BYTES, StoreError};
use crate::disk::digest;
use crate::files::version::Version;

/// The folder and the name of the log of the versions that dry runs named.
pub(super) const PREVIEWS: (&str, &str) = ("previews", "versions");

pub(crate) struct OpenStore {
    backend: Option<Box<dyn Backend>>,
    /// The call's sequence number, from its first commit on, and whether it is in all its lists.
    pub(super) sequence: OnceLock<(u64, bool)>,
}

/// A version in the store.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kept {
    pub len: u64,
    /// When its tag was last handed out, in seconds since 1970.
    pub seen: u64,
}

/// The key of a resolved path, which names its folder.
pub(crate) fn key_of(path: &Path) -> PathKey {
    PathKey::of(path.as_os_str().as_encoded_bytes())
}

fn note_name(key: &str) -> String {
    format!("note-{}", &Revision::of(key).hex()[..32])
}

pub(super) fn seconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

/// The time as the log has it.
pub(crate) fn now() -> u64 {
    seconds(SystemTime::now())
}

impl OpenStore {
    pub(super) fn new(backend: impl Backend + 'static) -> Self {
        Self { backend: Some(Box::new(backend)), ..Self::off() }
    }

    pub(super) fn off() -> Self {
        Self { backend: None, sequence: OnceLock::new() }
    }

    pub fn is_off(&self) -> bool {
        self.backend.is_none()
    }

    /// Whether it is on disk, in a folder that can be used.
    pub fn has_folder(&self) -> bool {
        self.journal_folder().is_ok()
    }

    pub(super) fn backend(&self) -> Result<&dyn Backend, StoreError> {
        self.backend.as_deref().ok_or(StoreError::Off)
    }

    pub(super) fn log(&self, folder: &str, name: &str) -> Result<Log<'_>, StoreError> {
        Ok(Log { backend: self.backend()?, folder: folder.into(), name: name.into() })
    }

    /// Stores a version's bytes. Only a line of the path's log makes it known.
    pub fn put(&self, path: &Path, version: &Version) -> Result<(), StoreError> {
        self.put_or_touch(path, version).map(drop)
    }

    /// As [`Self::put`], for a version that an undo will need. A power cut may have left an earlier
    /// copy with the right length and other bytes.
    pub fn put_whole(&self, path: &Path, version: &Version) -> Result<(), StoreError> {
        let (backend, key, name) = (self.backend()?, key_of(path), version.revision().hex());
        if self.put_or_touch(path, version)?
            || backend.get(key.as_str(), &name)?.is_some_and(|copy| copy == version.bytes())
        {
            return Ok(());
        }
        backend.put(key.as_str(), &name, version.bytes())
    }

    /// Says whether it wrote the bytes.
    fn put_or_touch(&self, path: &Path, version: &Version) -> Result<bool, StoreError> {
        let (backend, bytes) = (self.backend()?, version.bytes());
        if bytes.len() > MAX_VERSION_BYTES {
            return Err(StoreError::TooLarge);
        }
        let (key, name) = (key_of(path), version.revision().hex());
        match backend.touch(key.as_str(), &name, bytes.len() as u64)? {
            true => Ok(false),
            false => backend.put(key.as_str(), &name, bytes).map(|()| true),
        }
    }

    /// Stores a version that is about to be replaced on the store's word, and proves that it did.
    pub fn secure(&self, path: &Path, version: &Version) -> Result<(), StoreError> {
        let key = key_of(path);
        let attempt = || {
            self.put(path, version)?;
            self.load([&key], version.revision())?.ok_or(StoreError::Evicted)
        };
        // The first attempt drops a damaged copy.
        attempt().or_else(|_| attempt())?;
        self.backend()?.sync(key.as_str(), &version.revision().hex())
    }

    /// A version's bytes, from the first of `paths` that has them.
    pub fn load<'k>(
        &self,
        paths: impl IntoIterator<Item = &'k PathKey>,
        revision: Revision,
    ) -> Result<Option<Vec<u8>>, StoreError> {
        let (backend, name, mut outcome) = (self.backend()?, revision.hex(), Ok(None));
        for key in paths {
            match backend.get(key.as_str(), &name)? {
                Some(bytes) if digest::of(&bytes) == revision => return Ok(Some(bytes)),
                Some(_) => {
                    _ = backend.remove(key.as_str(), &name);
                    outcome = Err(StoreError::Damaged);
                }
                None => {}
            }
        }
        outcome
    }

    /// The versions that are stored under `paths`.
    pub fn kept(&self, paths: &[PathKey]) -> Result<HashMap<Revision, Kept>, StoreError> {
        let mut all = HashMap::new();
        for key in paths.iter().rev() {
            all.extend(self.backend()?.list(key.as_str())?.into_iter().filter_map(|entry| {
                let kept = Kept { len: entry.len, seen: seconds(entry.used_at) };
                Some((Revision::from_hex(&entry.name)?, kept))
            }));
        }
        Ok(all)
    }

    /// Whether this call has added so much that it may have pushed out some of that again.
    pub fn may_have_overflowed(&self) -> bool {
        self.backend().is_ok_and(Backend::may_have_overflowed)
    }

    /// Removes all the versions at the lineage's path, and the file's own under its earlier names.
    /// Gives their number.
    pub fn forget(&self, lineage: &Lineage) -> Result<usize, StoreError> {
        let (backend, mut count) = (self.backend()?, 0);
        let own = Vec::from_iter(lineage.own_revisions().map(|revision| revision.hex()));
        for key in &lineage.paths {
            for name in backend.list(key.as_str())?.into_iter().map(|entry| entry.name) {
                // A killed call may have left a part of a version under another name.
                let is_content = ![PATH_LOG, EDITED].contains(&&*name);
                if is_content && (*key == lineage.paths[0] || own.contains(&name)) {
                    backend.remove(key.as_str(), &name)?;
                    count += 1;
                }
            }
        }
        Ok(count)
    }

    /// Removes all versions and all records, but not the journals of commits that are under way.
    pub fn forget_all(&self) -> Result<(), StoreError> {
        self.backend()?.clear()
    }

    /// Notes versions that a dry run named and nobody wrote, so that a refusal can say so.
    pub fn mark_previewed<'a>(&self, versions: impl Iterator<Item = (&'a Path, Revision)>) {
        let versions = Vec::from_iter(versions.map(|(path, revision)| (key_of(path), revision)));
        if !versions.is_empty() {
            let log = self.log(PREVIEWS.0, PREVIEWS.1);
            _ = log.and_then(|log| log.add_within(&versions, MAX_LOG_BYTES));
        }
    }

    pub fn was_previewed(&self, path: &Path, tag: FileHash) -> bool {
        let Ok(log) = self.log(PREVIEWS.0, PREVIEWS.1) else { return false };
        let mut versions = log.newest_first::<Vec<(PathKey, _)>>().flatten().flatten().flatten();
        let own = key_of(path);
        versions.any(|(key, revision)| key == own && tag.names(&revision))
    }

    /// A note lies among the versions of its path, so that it is forgotten with them.
    pub fn put_note(&self, path: &Path, key: &str, note: &[u8]) -> Result<(), StoreError> {
        // It may hold the file both before and after a change.
        if note.len() > 3 * MAX_VERSION_BYTES {
            return Err(StoreError::TooLarge);
        }
        self.backend()?.put(key_of(path).as_str(), &note_name(key), note)
    }

    pub fn take_note(&self, path: &Path, key: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let (backend, folder, name) = (self.backend()?, key_of(path), note_name(key));
        let Some(note) = backend.get(folder.as_str(), &name)? else { return Ok(None) };
        backend.remove(folder.as_str(), &name).map(|()| Some(note))
    }

    /// The folder for journals, which may not exist yet.
    pub fn journal_folder(&self) -> Result<PathBuf, StoreError> {
        self.backend()?.journal_folder()
    }
}
