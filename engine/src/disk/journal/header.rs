//! What a journal says that its commit is going to do.

use std::collections::HashMap;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use hledit_core::plan::CallId;
use serde::{Deserialize, Serialize};

use crate::disk::change::{FileChange, Mode, Restore};
use crate::disk::digest;
use crate::disk::folders::{FolderMove, folder_id};
use crate::disk::schedule::{Operation, Schedule};

/// A journal's first line. The old and new bytes of each entry follow, and then the marks.
#[derive(Default, Serialize, Deserialize)]
pub(in crate::disk) struct Header {
    pub call: Option<CallId>,
    /// In the order in which they are installed.
    pub entries: Vec<Entry>,
    pub moved_folders: Vec<MovedFolder>,
    /// For the files and folders that the commit brings back.
    pub restore: Restore,
    /// For the folders that undoing it brings back.
    pub removed_folders: Restore,
}

#[derive(Serialize, Deserialize)]
pub(in crate::disk) struct MovedFolder {
    #[serde(flatten)]
    pub names: FolderMove,
    pub inode: Option<u64>,
    /// The files in it, by which a later call knows that the journal concerns it.
    pub files: Vec<PathBuf>,
    /// The folders that are made for its new name.
    pub folders: Vec<PathBuf>,
}

/// The change of one path.
#[derive(Serialize, Deserialize)]
pub(in crate::disk) struct Entry {
    pub path: PathBuf,
    /// Where the new file is before it is installed, and the old one afterwards.
    pub staged: PathBuf,
    pub old: Option<Blob>,
    pub new: Option<Blob>,
    /// The entry whose old file the new one continues.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub method: Option<Method>,
    /// The folders that are made for it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<PathBuf>,
}

/// How a change that has no staged file is made.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::disk) enum Method {
    Rename,
    InPlace,
}

#[derive(Serialize, Deserialize)]
pub(in crate::disk) struct Blob {
    sha256: String,
    len: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
}

impl Blob {
    fn of(pieces: &[&[u8]], mode: Option<Mode>) -> Self {
        let len = pieces.iter().map(|piece| piece.len() as u64).sum();
        Self { sha256: digest::of_pieces(pieces).hex(), len, mode }
    }

    pub(super) fn read(&self, journal: &mut impl Read) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        journal.take(self.len).read_to_end(&mut bytes)?;
        if self.is_of(&bytes) { Ok(bytes) } else { Err(ErrorKind::InvalidData.into()) }
    }

    pub fn is_of(&self, bytes: &[u8]) -> bool {
        digest::of(bytes).hex() == self.sha256
    }
}

impl Header {
    /// Fills in the entries and the moved folders, and gives the index of each entry's change.
    pub(super) fn list(
        &mut self,
        journal: &Path,
        changes: &[FileChange],
        schedule: &Schedule,
    ) -> Vec<usize> {
        let mut order = Vec::new();
        let mut folders: HashMap<usize, Vec<PathBuf>> = HashMap::new();
        for operation in schedule.folders.iter().chain(&schedule.operations) {
            match *operation {
                Operation::Place(index) | Operation::Remove(index) => order.push((index, None)),
                Operation::Overwrite(index) => order.push((index, Some(Method::InPlace))),
                Operation::Move { from, to } => {
                    order.extend([from, to].map(|index| (index, Some(Method::Rename))));
                }
                Operation::MakeFolder(index, ref folder) => {
                    folders.entry(index).or_default().push(folder.clone());
                }
                Operation::RemoveFolder(..) => {}
                Operation::MoveFolder(index, ref names) => {
                    let files = changes.iter().filter(|it| it.path.starts_with(&names.from));
                    self.moved_folders.push(MovedFolder {
                        names: names.clone(),
                        inode: folder_id(&names.from),
                        files: files.map(|change| change.path.to_owned()).collect(),
                        folders: folders.remove(&index).unwrap_or_default(),
                    });
                }
            }
        }
        let position: HashMap<_, _> = order.iter().map(|&(index, _)| index).zip(0..).collect();
        let entry = |&(index, method): &(usize, Option<Method>)| {
            let FileChange { path, old, new } = &changes[index];
            let source = schedule.models[index].filter(|&model| model != index);
            Entry {
                path: path.to_path_buf(),
                staged: staged_path(journal, &schedule.temp_folders[index], index),
                old: old
                    .as_ref()
                    .map(|old| Blob::of(&[old.bytes], Some(Mode::Exact(old.held.mode())))),
                new: new
                    .as_ref()
                    .map(|new| Blob::of(&new.pieces, schedule.new_mode(changes, index))),
                moved_from: source.and_then(|source| position.get(&source).copied()),
                method,
                folders: folders.remove(&index).unwrap_or_default(),
            }
        };
        self.entries = order.iter().map(entry).collect();
        order.into_iter().map(|(index, _)| index).collect()
    }

    /// Whether `concerns` holds for one of its files, under the old name of its folder or the new.
    pub fn concerns(&self, concerns: impl Fn(&Path) -> bool) -> bool {
        self.entries.iter().any(|entry| concerns(&entry.path))
            || self.moved_folders.iter().any(|MovedFolder { names, files, .. }| {
                files.iter().any(|it| concerns(it) || concerns(&FolderMove::follow([names], it)))
            })
    }

    /// The folders that the commit makes.
    pub fn made_folders(&self) -> impl Iterator<Item = &Path> {
        let for_moves = self.moved_folders.iter().flat_map(|moved| &moved.folders);
        self.entries.iter().flat_map(|entry| &entry.folders).chain(for_moves).map(PathBuf::as_path)
    }
}

pub(super) fn staged_path(journal: &Path, folder: &Path, index: usize) -> PathBuf {
    let id = journal.file_stem().unwrap_or_default().display();
    folder.join(format!(".hledit-{id}-{index}.tmp"))
}
