//! The store as one call sees it, and the versions that it keeps of each path.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hledit_core::plan::CallId;
use hledit_core::{FileHash, Revision};

use super::backend::Backend;
use super::log::Log;
use crate::diagnostic::store_error::{MAX_VERSION_BYTES, StoreError};
use crate::files::digest;
use crate::files::version::Version;

/// The size at which the list of previewed versions loses its older half.
const MAX_PREVIEWS_BYTES: u64 = 2 << 20;

pub(crate) struct OpenStore(Option<Box<dyn Backend>>);

/// A version in the store.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kept {
    pub revision: Revision,
    pub len: u64,
    /// When its tag was last handed out.
    pub seen: SystemTime,
}

/// The name of the folder for a resolved path.
pub(super) fn folder_of(path: &Path) -> String {
    Revision::of(path.as_os_str().as_encoded_bytes()).hex()[..32].to_owned()
}

impl OpenStore {
    pub(super) fn new(backend: impl Backend + 'static) -> Self {
        Self(Some(Box::new(backend)))
    }

    pub(super) fn off() -> Self {
        Self(None)
    }

    pub(super) fn backend(&self) -> Result<&dyn Backend, StoreError> {
        self.0.as_deref().ok_or(StoreError::Off)
    }

    pub(super) fn log<'a>(&'a self, folder: &'a str, name: &'a str) -> Result<Log<'a>, StoreError> {
        Ok(Log { backend: self.backend()?, folder, name })
    }

    /// Keeps a version whose tag is handed out. If that fails, the call that needs it says so.
    pub fn keep(&self, path: &Path, version: &Version) {
        _ = self.try_keep(path, version);
    }

    pub fn try_keep(&self, path: &Path, version: &Version) -> Result<(), StoreError> {
        let (backend, bytes) = (self.backend()?, version.bytes());
        if bytes.len() > MAX_VERSION_BYTES {
            return Err(StoreError::TooLarge);
        }
        let (folder, name) = (folder_of(path), version.revision().hex());
        match backend.touch(&folder, &name, bytes.len() as u64)? {
            true => Ok(()),
            false => backend.put(&folder, &name, bytes),
        }
    }

    /// Keeps a version that is about to be replaced on the store's word, and proves that it did.
    pub fn secure(&self, path: &Path, version: &Version) -> Result<(), StoreError> {
        let attempt = || {
            self.try_keep(path, version)?;
            self.load(path, version.revision())?.ok_or(StoreError::Evicted)
        };
        // The first attempt drops a damaged copy.
        attempt().or_else(|_| attempt())?;
        self.backend()?.sync(&folder_of(path), &version.revision().hex())
    }

    pub fn load(&self, path: &Path, revision: Revision) -> Result<Option<Vec<u8>>, StoreError> {
        self.load_from(&folder_of(path), revision)
    }

    pub(super) fn load_from(
        &self,
        folder: &str,
        revision: Revision,
    ) -> Result<Option<Vec<u8>>, StoreError> {
        let bytes = self.backend()?.get(folder, &revision.hex())?;
        if bytes.as_ref().is_some_and(|bytes| digest::of(bytes) != revision) {
            self.backend()?.remove(folder, &revision.hex());
            return Err(StoreError::Damaged);
        }
        Ok(bytes)
    }

    pub(super) fn versions_in(&self, folder: &str) -> Result<Vec<Kept>, StoreError> {
        let kept = self.backend()?.list(folder)?.into_iter().filter_map(|entry| {
            let revision = Revision::from_hex(&entry.name)?;
            Some(Kept { revision, len: entry.len, seen: entry.used_at })
        });
        Ok(kept.collect())
    }

    /// Whether a version that this call kept has been pushed out by the rest of what it kept.
    pub fn has_lost(&self, path: &Path, revision: Revision) -> bool {
        self.backend().is_ok_and(Backend::may_have_overflowed)
            && self
                .versions_in(&folder_of(path))
                .is_ok_and(|versions| versions.iter().all(|kept| kept.revision != revision))
    }

    /// Notes versions that a dry run named and nobody wrote, so that a refusal can say so.
    pub fn mark_previewed<'a>(&self, versions: impl Iterator<Item = (&'a Path, Revision)>) {
        let versions = Vec::from_iter(versions.map(|(path, revision)| (folder_of(path), revision)));
        let Ok(log) = self.log("previews", "tags") else { return };
        if !versions.is_empty()
            && log.add(CallId::default(), &versions).is_ok_and(|len| len > MAX_PREVIEWS_BYTES)
        {
            _ = log.trim(MAX_PREVIEWS_BYTES as usize / 2);
        }
    }

    pub fn was_previewed(&self, path: &Path, tag: FileHash) -> bool {
        let runs = self.log("previews", "tags").and_then(|log| log.read::<Vec<(String, _)>>());
        let mut versions = runs.into_iter().flatten().flat_map(|run| run.record);
        let own_folder = folder_of(path);
        versions.any(|(folder, revision)| folder == own_folder && tag.names(&revision))
    }

    /// The folder for journals, which may not exist yet.
    pub fn journal_folder(&self) -> Result<PathBuf, StoreError> {
        self.backend()?.journal_folder()
    }

    /// Notes the version that a tool with no tags last showed of `path`.
    pub fn mark_viewed(&self, path: &Path, revision: Revision) {
        let put = |it: &dyn Backend| it.put(&folder_of(path), "viewed", revision.hex().as_bytes());
        _ = self.backend().and_then(put);
    }

    pub fn last_viewed(&self, path: &Path) -> Option<Revision> {
        let hex = self.backend().ok()?.get(&folder_of(path), "viewed").ok()??;
        Revision::from_hex(str::from_utf8(&hex).ok()?)
    }
}
