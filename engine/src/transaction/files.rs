//! The paths of one commit, locked and read.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::call::Call;
use crate::diagnostic::kind::ErrorKind;
use crate::disk::{Access, Held};
use crate::files::version::Version;
use crate::store::{Lineage, StoreError};

/// The locks go when this does.
pub(crate) struct Files {
    /// Sorted by path.
    pub(super) entries: Vec<FileEntry>,
}

pub(super) struct FileEntry {
    pub path: PathBuf,
    pub held: Option<Held>,
    /// `None` if there is no file, or it could not be read. It is lossy if it does not decode.
    pub version: Option<Rc<Version>>,
    /// Why there is no version.
    pub fault: Option<ErrorKind>,
}

impl FileEntry {
    pub fn is_missing(&self) -> bool {
        matches!(&self.fault, Some(ErrorKind::Disk(error)) if error.is_missing())
    }
}

impl Files {
    pub fn open<'p>(
        call: &Call,
        paths: impl IntoIterator<Item = &'p Path>,
        access: Access,
    ) -> Result<Self, ErrorKind> {
        let mut paths = Vec::from_iter(paths);
        paths.sort_unstable();
        paths.dedup();
        let entries = paths.iter().zip(call.hold(&paths, access)?).map(|(&path, held)| {
            let read = held.map_err(ErrorKind::from).and_then(|held| {
                Ok((Rc::new(Version::decode_lossily(held.read()?, &call.format(path))?), held))
            });
            let path = path.to_owned();
            match read {
                Ok((version, held)) => {
                    FileEntry { path, held: Some(held), version: Some(version), fault: None }
                }
                Err(fault) => FileEntry { path, held: None, version: None, fault: Some(fault) },
            }
        });
        Ok(Self { entries: entries.collect() })
    }

    /// The index of one of the paths that were opened.
    pub(super) fn index_of(&self, path: &Path) -> usize {
        self.entries.partition_point(|entry| entry.path.as_path() < path)
    }

    /// What is at `path`, if that is a file that could be read.
    pub fn live(&self, path: &Path) -> Option<&Rc<Version>> {
        self.entries[self.index_of(path)].version.as_ref()
    }

    pub fn is_missing(&self, path: &Path) -> bool {
        self.entries[self.index_of(path)].is_missing()
    }

    /// Refuses unless there is a file at `path` that could be read, or nothing.
    pub fn check_readable(&mut self, path: &Path) -> Result<(), ErrorKind> {
        let (index, is_missing) = (self.index_of(path), self.is_missing(path));
        self.entries[index].fault.take_if(|_| !is_missing).map_or(Ok(()), Err)
    }

    pub fn lineage(&self, call: &Call, path: &Path) -> Result<Lineage, StoreError> {
        call.store.lineage(path, self.live(path).map(|live| live.revision()))
    }
}
