//! What a commit is asked to do, and how it refuses.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use hledit_core::plan::CallId;
use serde::{Deserialize, Serialize};

use super::error::DiskError;
use super::folders::FolderMove;
use super::held::Held;
use super::properties::Properties;

/// The net change of one path. A commit has at most one for each path.
///
/// | Change | `old` | `new` |
/// |---|---|---|
/// | Create | `None` | the bytes |
/// | Replace, or change the mode | the file | the bytes |
/// | Delete | the file | `None` |
/// | Rename, at the new name | `None`, or the file that is there | the bytes, and `moved_from` |
/// | Rename, at the old name | the file | `None`, or what takes the name |
///
/// A change that leaves the bytes and the mode as they are is passed over.
pub(crate) struct FileChange<'a> {
    /// With symlinks resolved.
    pub path: &'a Path,
    /// `None` also for a folder that the commit's deletions empty, or a path under a deleted file.
    pub old: Option<OldFile<'a>>,
    pub new: Option<NewFile<'a>>,
}

pub(crate) struct OldFile<'a> {
    pub held: &'a mut Held,
    /// What was read. The commit is refused if the file holds anything else by then.
    pub bytes: &'a [u8],
}

pub(crate) struct NewFile<'a> {
    /// The bytes, laid end to end.
    pub pieces: Vec<&'a [u8]>,
    /// The index of the change whose old file this one continues, and whose metadata it keeps.
    /// With `None` that is the old file at this path, unless that one moves elsewhere.
    pub moved_from: Option<usize>,
    pub mode: Option<Mode>,
}

impl<'a> NewFile<'a> {
    pub fn of(pieces: impl IntoIterator<Item = &'a [u8]>) -> Self {
        Self { pieces: pieces.into_iter().collect(), moved_from: None, mode: None }
    }

    pub(super) fn len(&self) -> u64 {
        self.pieces.iter().map(|piece| piece.len() as u64).sum()
    }

    pub(super) fn equals(&self, bytes: &[u8]) -> bool {
        self.len() == bytes.len() as u64
            && self.pieces.iter().try_fold(bytes, |rest, piece| rest.strip_prefix(*piece)).is_some()
    }
}

/// A change of permission bits. Windows keeps only whether the file can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    Exact(u32),
    /// Lets all who can read the file execute it, or nobody.
    Executable(bool),
}

impl Mode {
    pub fn applied_to(self, bits: u32) -> u32 {
        match self {
            Self::Exact(exact) => exact,
            Self::Executable(_) if cfg!(windows) => bits,
            Self::Executable(true) => bits | (bits & 0o444) >> 2,
            Self::Executable(false) => bits & !0o111,
        }
    }
}

/// The properties that files and folders had before they were deleted, by their paths.
pub(crate) type Restore = BTreeMap<PathBuf, Properties>;

#[derive(Clone, Copy, Default)]
pub(crate) struct CommitOptions<'a> {
    /// The folder for a journal, which makes the commit all or nothing across a crash too.
    pub journal: Option<&'a Path>,
    /// Writes into each file that stays at its path, instead of renaming a new one over it.
    /// Without a journal, a crash can then leave a file part old and part new.
    pub in_place: bool,
    /// Lets a commit of one file go ahead when lines were appended to it meanwhile, if it
    /// leaves the last line as it was. They are then appended to the new file too.
    pub keeps_appended: bool,
    /// Folders to remove afterwards, if they are empty.
    pub remove_if_empty: &'a [PathBuf],
    /// For the files and folders that come back.
    pub restore: Option<&'a Restore>,
    /// Folders to rename last of all. The changes name the files in them by their old paths.
    /// There must be a change, if only one that changes nothing.
    pub moved_folders: &'a [FolderMove],
    /// The call that settling is to give its verdict on.
    pub call: Option<CallId>,
}

/// A commit that failed. Every file is as it was, unless `not_taken_back` says otherwise.
#[derive(Debug)]
pub(crate) struct CommitError {
    /// The change at fault.
    pub index: usize,
    pub cause: DiskError,
    pub not_taken_back: Option<Box<NotTakenBack>>,
}

/// A change that a failed commit had made, and could not undo.
#[derive(Debug)]
pub(crate) struct NotTakenBack {
    pub index: usize,
    /// `Changed` if someone has written the file since: their work stays, and all else is undone.
    /// After any other cause the journal stays, if there is one, for the next call to settle.
    pub cause: DiskError,
    /// The indices of all the changes that may stand, in whole or in part.
    pub standing: BTreeSet<usize>,
}

impl CommitError {
    /// For `map_err`.
    pub(super) fn at(index: usize) -> impl Fn(DiskError) -> Self {
        move |cause| Self { index, cause, not_taken_back: None }
    }
}

/// Whether `live` could be what is left of writing `new` over `old` in place, or the reverse.
///
/// After a power cut any block may be of either, and one past the shorter's end may be zeros.
pub(super) fn is_part_written(live: &[u8], old: &[u8], new: &[u8]) -> bool {
    let shorter = old.len().min(new.len());
    (shorter..=old.len().max(new.len())).contains(&live.len())
        && live.iter().enumerate().all(|(at, byte)| {
            old.get(at) == Some(byte) || new.get(at) == Some(byte) || at >= shorter && *byte == 0
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_written_file_has_only_bytes_of_the_two_versions() {
        let is_torn = |live: &str| is_part_written(live.as_bytes(), b"ab", b"ABCD");
        assert!(["ab", "Ab", "aBC", "ab\0\0", "AB\0D", "ABCD"].into_iter().all(is_torn));
        assert!(!["a", "ba", "a\0", "abx", "ABCD\0"].into_iter().any(is_torn));
    }

    #[cfg(unix)]
    #[test]
    fn only_those_who_can_read_may_execute() {
        let given = [0o640, 0o751, 0o2604].map(|bits| Mode::Executable(true).applied_to(bits));
        assert_eq!(given, [0o750, 0o751, 0o2705]);
        assert_eq!(Mode::Executable(false).applied_to(0o2754), 0o2644);
    }
}
