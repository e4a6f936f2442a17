//! The paths of one commit, locked and read.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::call::Call;
use crate::diagnostic::kind::ErrorKind;
use crate::disk::seam::{Step, attempt};
use crate::disk::{Access, DiskError, Held};
use crate::files::version::Version;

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

    /// Whether a file may be at `path`, though none could be read there.
    pub fn is_unread(&self, path: &Path) -> bool {
        let entry = &self.entries[self.index_of(path)];
        !entry.is_missing()
            && !matches!(entry.fault, None | Some(ErrorKind::Disk(DiskError::Directory)))
    }

    /// Refuses unless there is a file at `path` that could be read, or nothing.
    pub fn check_readable(&mut self, path: &Path) -> Result<(), ErrorKind> {
        let (index, is_missing) = (self.index_of(path), self.is_missing(path));
        self.entries[index].fault.take_if(|_| !is_missing).map_or(Ok(()), Err)
    }

    pub fn is_executable(&self, path: &Path) -> bool {
        self.entries[self.index_of(path)].held.as_ref().is_some_and(|held| held.mode() & 0o100 != 0)
    }

    /// Lets go of the files, and keeps what was read.
    pub(super) fn unlock(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.held = None);
    }

    /// Takes each path to hold what `version` gives for it, whatever is there. Nothing may then be written.
    pub fn assume(&mut self, version: impl Fn(&Path) -> Option<Rc<Version>>) {
        for entry in &mut self.entries {
            let missing = || attempt::<()>(Step::Read, || Err(std::io::ErrorKind::NotFound.into()));
            entry.version = version(&entry.path);
            entry.fault =
                entry.version.is_none().then(missing).and_then(Result::err).map(Into::into);
        }
    }
}
