//! Making and renaming folders.

use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::case;
use super::error::DiskError;
use super::names::{remove_folder, rename_to_free_name};
use super::platform;
use super::properties::{IfDenied, Properties};
use super::seam::{Step, attempt};

/// The rename of a folder, with all that is in it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FolderMove {
    pub from: PathBuf,
    pub to: PathBuf,
}

impl FolderMove {
    pub fn reversed(&self) -> Self {
        Self { from: self.to.clone(), to: self.from.clone() }
    }

    /// The net effect of `moves` in turn. `None` if one reaches into the folder of another.
    pub fn net(moves: &[Self]) -> Option<Vec<Self>> {
        let mut net: Vec<Self> = Vec::new();
        for next in moves {
            match net.iter_mut().find(|earlier| earlier.to == next.from) {
                Some(earlier) => earlier.to.clone_from(&next.to),
                None => net.push(next.clone()),
            }
        }
        net.retain(|Self { from, to }| from != to);
        let mut names = Vec::from_iter(net.iter().flat_map(|Self { from, to }| [from, to]));
        names.sort_unstable();
        names.windows(2).all(|pair| !pair[1].starts_with(pair[0])).then_some(net)
    }

    /// Where `path` is after `moves`, of which no two overlap.
    pub fn follow<'a>(moves: impl IntoIterator<Item = &'a Self>, path: &Path) -> PathBuf {
        let moved = moves.into_iter().find_map(|Self { from, to }| {
            Some(to.iter().chain(path.strip_prefix(from).ok()?).collect())
        });
        moved.unwrap_or_else(|| path.to_owned())
    }

    /// Whether the new name is taken only by the folder itself, as letter case does not count.
    fn is_respelling(&self) -> bool {
        case::is_respelling(&self.from, &self.to) && !case::is_listed(&self.to)
    }

    pub fn is_blocked(&self) -> bool {
        fs::symlink_metadata(&self.to).is_ok() && !self.is_respelling()
    }

    /// Up to `most` of the things in the folder, at any depth. No link is followed.
    pub fn entries(&self, most: usize) -> Result<Vec<(PathBuf, Metadata)>, DiskError> {
        attempt(Step::MoveFolder, || {
            let (mut entries, mut folders) = (Vec::new(), vec![self.from.clone()]);
            while let Some(folder) = folders.pop() {
                for entry in fs::read_dir(folder)?.take(most - entries.len()) {
                    let (path, metadata) = entry.and_then(|it| Ok((it.path(), it.metadata()?)))?;
                    folders.extend(metadata.is_dir().then(|| path.clone()));
                    entries.push((path, metadata));
                }
            }
            Ok(entries)
        })
    }

    pub(super) fn check(&self) -> Result<(), DiskError> {
        match attempt(Step::CreateFolder, || fs::symlink_metadata(&self.to)) {
            Ok(_) if !self.is_respelling() => return Err(DiskError::Exists),
            Err(error) if !error.is(ErrorKind::NotFound) => return Err(error),
            _ => {}
        }
        let base = self.to.ancestors().skip(1).find(|it| it.is_dir()).unwrap_or(&self.to);
        attempt(Step::MoveFolder, || match platform::is_same_mount(&self.from, base) {
            true => Ok(()),
            false => Err(ErrorKind::CrossesDevices.into()),
        })
    }

    pub(super) fn perform(&self) -> Result<(), DiskError> {
        match self.is_respelling() {
            true => attempt(Step::MoveFolder, || fs::rename(&self.from, &self.to)),
            false => rename_to_free_name(&self.from, &self.to),
        }
    }
}

/// The folder's number within its file system.
pub(super) fn folder_id(path: &Path) -> Option<u64> {
    let folder = platform::open_folder(path).ok()?;
    Some(platform::file_id(&folder, &folder.metadata().ok()?).ok()?.1)
}

/// Makes a folder, which has the `former` properties before anything is put in it.
pub(super) fn make_folder(path: &Path, former: Option<&Properties>) -> Result<(), DiskError> {
    attempt(Step::CreateFolder, || fs::create_dir(path))?;
    let Some(former) = former else { return Ok(()) };
    let give = || former.give_to(&platform::open_folder(path)?, path, IfDenied::GoWithout);
    attempt(Step::CarryMetadata, give).inspect_err(|_| _ = remove_folder(path))
}
