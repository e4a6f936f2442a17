//! A held file's past: its lineage, and its stored versions.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

use hledit_core::Revision;
use hledit_core::plan::{Archive, FileId, Lineage};

use super::files::Files;
use crate::call::Call;
use crate::files::version::Version;
use crate::store::{Kept, StoreError, key_of};

pub(crate) struct Past<'a> {
    call: &'a Call<'a>,
    path: &'a Path,
    pub lineage: Lineage,
    /// What is at the path now, be it this file or another.
    pub live: Option<Rc<Version>>,
}

impl<'a> Past<'a> {
    /// Of `file`, which is or was last at `path`, or else of the file that `path` stands for.
    pub fn of(
        call: &'a Call,
        files: &Files,
        path: &'a Path,
        file: Option<FileId>,
    ) -> Result<Self, StoreError> {
        let live = files.live(path).cloned();
        let lineage = call.store.lineage(path, file, live.as_ref().map(|it| it.revision()))?;
        Ok(Self { call, path, lineage, live })
    }

    /// Looks for versions under `path` too, which the file's log may no longer name.
    pub fn also_at(&mut self, path: &Path) {
        let key = key_of(path);
        if !self.lineage.paths.contains(&key) {
            self.lineage.paths.push(key);
        }
    }

    /// `None` if the store does not have it, or the call may not see it.
    pub fn version(&self, revision: Revision) -> Result<Option<Rc<Version>>, StoreError> {
        if let Some(live) = self.live.as_ref().filter(|live| live.revision() == revision) {
            return Ok(Some(live.clone()));
        }
        let bytes = self.call.store.load(&self.lineage.paths, revision)?;
        let bytes = bytes.filter(|bytes| !self.call.scope.hides_version(self.path, bytes));
        let format = self.call.format(self.path);
        Ok(bytes.and_then(|it| Version::stored(it, revision, &format).ok()).map(Rc::new))
    }

    /// The stored versions that the file or its path has held, the last seen first.
    pub fn restorable(&self) -> Result<Vec<(Revision, Kept)>, StoreError> {
        let (store, Lineage { paths, .. }) = (&self.call.store, &self.lineage);
        let kept = store.kept(paths)?;
        let logged = self.lineage.versions().map(|seen| seen.revision);
        let mut all = Vec::from_iter(logged.filter_map(|it| Some((it, *kept.get(&it)?))));
        // A power cut, or the trimming of the log, may have taken the line that tells of a version.
        let known: HashSet<_> =
            all.iter().map(|it| it.0).chain(self.lineage.own_revisions()).collect();
        let mut others = Vec::from_iter(store.kept(&paths[..1])?);
        others.retain(|(revision, _)| !known.contains(revision));
        others.sort_by_key(|(revision, kept)| (Reverse(kept.seen), revision.hex()));
        all.append(&mut others);
        Ok(all)
    }

    /// What `work` makes of the file's stored versions.
    pub fn with_archive<T>(&self, work: impl FnOnce(&Archive<Version>) -> T) -> T {
        let load = |revision| self.version(revision).ok().flatten();
        let encoding = &|| self.call.format(self.path);
        work(&Archive { load: &load, are_alike: Version::is_encoded_like, encoding })
    }
}
