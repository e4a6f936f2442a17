//! The commit routine: write and sync a sibling, carry the metadata over, recheck, rename, and
//! sync the folder. Until the rename nothing has changed; after it nothing can fail the commit.

use std::fs::{self};
use std::hash::{BuildHasher, RandomState};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::seam::{Step, attempt};
use super::{DiskError, Held, Source, platform};

/// Whether a finished commit would also outlast a power cut.
#[must_use]
pub(crate) enum Durability {
    Synced,
    Unsynced(DiskError),
}

impl Durability {
    pub fn warning(self) -> Option<String> {
        match self {
            Self::Synced => None,
            Self::Unsynced(error) => {
                Some(format!("The change is made, but may not outlast a power cut: {error}"))
            }
        }
    }
}

/// New content, whole and synced, beside the file that it is to replace.
pub(crate) struct Staged {
    source: Source,
    name: TempName,
}

/// Removes its file when dropped, unless that was handed on.
struct TempName {
    path: PathBuf,
    owned: bool,
}

impl Drop for TempName {
    fn drop(&mut self) {
        if self.owned {
            _ = attempt(Step::Remove, || fs::remove_file(&self.path));
        }
    }
}

impl Staged {
    fn write<'a>(
        path: &Path,
        like: Option<&Held>,
        pieces: impl Iterator<Item = &'a [u8]>,
    ) -> Result<Self, DiskError> {
        let file = attempt(Step::Create, || platform::create_sibling(path, like.map(Held::path)))?;
        let name = TempName { path: path.to_owned(), owned: true };
        // Locked from the start, so that the rename passes the lock on with no gap.
        attempt(Step::Lock, || platform::lock_new(&file))?;
        let mut writer = BufWriter::new(&file);
        for piece in pieces {
            attempt(Step::Write, || writer.write_all(piece))?;
        }
        attempt(Step::Write, || writer.flush())?;
        drop(writer);
        if let Some(held) = like {
            attempt(Step::CarryMetadata, || {
                platform::carry_metadata((&held.source.file, &held.path), (&file, path))
            })?;
        }
        attempt(Step::Sync, || file.sync_all())?;
        Ok(Self { source: Source::checked(file)?, name })
    }

    /// Leaves the file on disk whatever follows, for a journal that names it to remove.
    pub fn leave_to_journal(&mut self) {
        self.name.owned = false;
    }
}

impl Held {
    /// Replaces the file's bytes, which must still be `expected`, with `pieces`.
    pub fn replace<'a>(
        &mut self,
        expected: &[u8],
        pieces: impl Iterator<Item = &'a [u8]>,
    ) -> Result<Durability, DiskError> {
        let staged = self.stage(pieces)?;
        self.install(staged, expected)
    }

    /// The first half of `replace`: nothing has changed yet, and dropping the result leaves no trace.
    pub fn stage<'a>(&self, pieces: impl Iterator<Item = &'a [u8]>) -> Result<Staged, DiskError> {
        // The name goes with the lock, so whatever has it now was left by a writer that was killed.
        let id = attempt(Step::Read, || platform::file_id(&self.source.file))?;
        let sibling = self.path.with_file_name(format!(".hledit-{id:x}.tmp"));
        _ = attempt(Step::Remove, || fs::remove_file(&sibling));
        self.stage_at(&sibling, pieces)
    }

    pub fn stage_at<'a>(
        &self,
        sibling: &Path,
        pieces: impl Iterator<Item = &'a [u8]>,
    ) -> Result<Staged, DiskError> {
        self.check_replaceable()?;
        Staged::write(sibling, Some(self), pieces)
    }

    /// Renames what was staged over the file, and goes on holding the new file.
    pub fn install(
        &mut self,
        mut staged: Staged,
        expected: &[u8],
    ) -> Result<Durability, DiskError> {
        self.recheck(expected)?;
        attempt(Step::Rename, || fs::rename(&staged.name.path, &self.path))?;
        staged.name.owned = false;
        self.source = staged.source;
        Ok(sync_folder_of(&self.path))
    }

    /// Removes the file, whose bytes must still be `expected`.
    pub fn remove(&self, expected: &[u8]) -> Result<Durability, DiskError> {
        self.recheck(expected)?;
        attempt(Step::Remove, || fs::remove_file(&self.path))?;
        Ok(sync_folder_of(&self.path))
    }
}

/// Makes a file and its folders. If the file has appeared meanwhile, the error is `AlreadyExists`.
pub(crate) fn create(path: &Path, bytes: &[u8]) -> Result<(Held, Durability), DiskError> {
    let new_folders: Vec<_> =
        path.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
    let created = create_in(&new_folders, path, bytes);
    if created.is_err() {
        new_folders.iter().for_each(|folder| _ = attempt(Step::Remove, || fs::remove_dir(folder)));
    }
    created
}

fn create_in(
    new_folders: &[&Path],
    path: &Path,
    bytes: &[u8],
) -> Result<(Held, Durability), DiskError> {
    if let Some(folder) = new_folders.first() {
        attempt(Step::CreateFolder, || fs::create_dir_all(folder))?;
    }
    let sibling = path.with_file_name(format!(".hledit-{}.tmp", unique_name()));
    let mut staged = Staged::write(&sibling, None, [bytes].into_iter())?;
    attempt(Step::Rename, || {
        let mut temp = tempfile::TempPath::try_from_path(&sibling)?;
        temp.disable_cleanup(true);
        temp.persist_noclobber(path).map_err(|refusal| refusal.error)
    })?;
    staged.name.owned = false;
    let mut syncs = [path].into_iter().chain(new_folders.iter().copied()).map(sync_folder_of);
    let durability =
        syncs.find(|sync| matches!(sync, Durability::Unsynced(_))).unwrap_or(Durability::Synced);
    Ok((Held::created(path, staged.source), durability))
}

/// Hex digits that no other call, in any process, is likely to be given.
pub(crate) fn unique_name() -> String {
    format!("{:016x}", RandomState::new().hash_one(std::process::id()))
}

fn sync_folder_of(path: &Path) -> Durability {
    attempt(Step::SyncFolder, || path.parent().map_or(Ok(()), platform::sync_folder))
        .map_or_else(Durability::Unsynced, |()| Durability::Synced)
}
