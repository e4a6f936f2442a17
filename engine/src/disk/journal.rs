//! The journal of a commit, from which a later call can finish or undo it after a crash.
//!
//! It is on disk before any file is staged, and goes after the last rename is synced. Its writer
//! holds its lock throughout, so whoever gets that lock and still finds it knows that the writer
//! died. docs/store.md gives the format, which later releases must go on reading.

mod header;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use self::header::{Blob, staged_path};
pub(super) use self::header::{Entry, Header, Method};
use super::change::{CommitOptions, FileChange, Restore};
use super::error::{DiskError, LOCK_WAIT};
use super::evidence::{Stamp, Verdict};
use super::lock::{Backoff, Lock, lock_file};
use super::names::{remove_file, remove_folder};
use super::platform;
use super::schedule::Schedule;
use super::seam::{Durable, Step, attempt, sync};
use super::sync::{create_lasting_folder, sync_folders_of};
use super::temp::{remove_if_abandoned, unique_name};

pub(super) const EXTENSION: &str = "journal";

const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// A line that the commit adds to its journal as it goes.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Mark {
    /// The renames begin. For each entry, the stamp of the file that is to be at its path.
    Ready(Vec<Option<Stamp>>),
    /// The entry with this index is about to be written in place.
    Writing(usize),
    /// The files are as they are to stay, and only temporary ones are left to remove.
    Verdict(Verdict),
}

/// What a journal's marks say.
#[derive(Default)]
pub(super) struct Progress {
    pub stamps: Option<Vec<Option<Stamp>>>,
    pub writing: BTreeSet<usize>,
    pub verdict: Option<Verdict>,
}

/// An entry's old and new bytes; `None` where there is no file.
pub(super) type Contents = [Option<Vec<u8>>; 2];

pub(super) struct Journal {
    pub path: PathBuf,
    pub header: Header,
    /// For the writer, the index of each entry's change.
    order: Vec<usize>,
    lock: Option<(File, Lock)>,
}

impl Journal {
    /// Writes and syncs the journal of a commit in `folder`, and locks it.
    pub fn begin(
        folder: &Path,
        (changes, schedule): (&[FileChange], &Schedule),
        options: &CommitOptions,
        removed_folders: &Restore,
    ) -> Result<Self, DiskError> {
        let path = folder.join(unique_name()).with_extension(EXTENSION);
        let mut header = Header {
            call: options.call,
            restore: options.restore.cloned().unwrap_or_default(),
            removed_folders: removed_folders.clone(),
            ..Header::default()
        };
        let order = header.list(&path, changes, schedule);
        let journal = Self::write(path, header, |writer| {
            for FileChange { old, new, .. } in order.iter().map(|&index| &changes[index]) {
                old.iter().try_for_each(|old| writer.write_all(old.bytes))?;
                new.iter().flat_map(|new| &new.pieces).try_for_each(|new| writer.write_all(new))?;
            }
            Ok(())
        })?;
        Ok(Self { order, ..journal })
    }

    pub fn write(
        path: PathBuf,
        header: Header,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Self, DiskError> {
        let folder = path.parent().unwrap_or(&path);
        create_lasting_folder(Step::Journal, folder)?;
        let file = attempt(Step::Journal, || platform::create_private_file(&path))?;
        // It is written in place: one that was cut short fails its hashes, and had nothing staged.
        let write = || {
            let mut writer = BufWriter::with_capacity(64 << 10, &file);
            serde_json::to_writer(&mut writer, &header)?;
            writer.write_all(b"\n")?;
            contents(&mut writer)?;
            writer.flush()
        };
        let lock = lock_file(&file, &path).and_then(|lock| {
            attempt(Step::Journal, write)?;
            sync(Step::Journal, Durable::File(&file))?;
            sync(Step::Journal, Durable::Folder(folder))?;
            Ok(lock)
        });
        let lock = Some((file, lock.inspect_err(|_| _ = remove_file(&path))?));
        Ok(Self { path, header, order: Vec::new(), lock })
    }

    pub fn staged_path(&self, folder: &Path, index: usize) -> PathBuf {
        staged_path(&self.path, folder, index)
    }

    /// Of one value for each change, those of the entries.
    pub fn in_order<T: Copy>(&self, by_change: &[T]) -> Vec<T> {
        self.order.iter().map(|&index| by_change[index]).collect()
    }

    fn mark(&self, mark: &Mark) -> Result<&File, DiskError> {
        let (file, _) = self.lock.as_ref().expect("only the holder of a journal's lock marks it");
        attempt(Step::Journal, || {
            let mut file = file;
            file.seek(SeekFrom::End(0))?;
            // The line feeds keep it apart from what a power cut leaves of the marks around it.
            file.write_all(format!("\n{}\n", serde_json::to_string(mark)?).as_bytes())
        })?;
        Ok(file)
    }

    pub fn mark_durably(&self, mark: &Mark) -> Result<(), DiskError> {
        sync(Step::Journal, Durable::File(self.mark(mark)?))
    }

    /// Says that change `index` is about to be written in place.
    pub fn mark_writing(&self, index: usize) -> Result<(), DiskError> {
        let entry = self.order.iter().position(|&other| other == index);
        entry.map_or(Ok(()), |entry| self.mark_durably(&Mark::Writing(entry)))
    }

    /// The folders must have been synced. Should the mark be lost, the files still tell the same,
    /// unless someone changes them too.
    pub fn mark_verdict(&self, verdict: Verdict) {
        _ = self.mark(&Mark::Verdict(verdict));
    }

    /// Reads the header of the journal at `path`, and gives the rest of it.
    fn open(path: PathBuf) -> io::Result<(Self, impl BufRead)> {
        let (mut file, mut list) = (BufReader::new(File::open(&path)?), String::new());
        file.read_line(&mut list)?;
        Ok((
            Self { path, header: serde_json::from_str(&list)?, order: Vec::new(), lock: None },
            file,
        ))
    }

    /// The journal at `path`, if its entries can be read. One whose writer died before it had
    /// listed them has staged nothing, and is removed once it is too old to be under way.
    pub fn open_or_discard(path: PathBuf) -> Option<Self> {
        let error = match Self::open(path.clone()) {
            Ok((journal, _)) => return Some(journal),
            Err(error) => error,
        };
        if matches!(error.kind(), ErrorKind::InvalidData | ErrorKind::UnexpectedEof)
            && age(&path) > ABANDONED_AFTER
        {
            _ = remove_if_abandoned(&path);
        }
        None
    }

    /// Waits until the journal's writer is done or dead, and locks it.
    pub fn take_over(&mut self) -> Result<(), DiskError> {
        // While a waiter has it open, Windows cannot remove it.
        #[cfg(windows)]
        drop(super::lock::lock_name(&self.path)?);
        let open = || File::options().read(true).write(true).open(&self.path);
        let file = attempt(Step::Journal, open)?;
        let lock = lock_file(&file, &self.path)?;
        if matches!(lock, Lock::Unsupported) {
            // With no lock to tell, the writer has as long as a lock would be waited for.
            let mut backoff = Backoff::new(LOCK_WAIT.saturating_sub(age(&self.path)));
            while self.path.exists() && backoff.pause_or(DiskError::Busy).is_ok() {}
        }
        self.lock = Some((file, lock));
        Ok(())
    }

    /// The bytes of each entry, and the marks. A damaged journal is `InvalidData`.
    pub fn read(&self) -> Result<(Vec<Contents>, Progress), DiskError> {
        attempt(Step::Journal, || {
            let (_, mut rest) = Self::open(self.path.clone())?;
            let mut read =
                |blob: &Option<Blob>| blob.as_ref().map(|blob| blob.read(&mut rest)).transpose();
            let contents =
                self.header.entries.iter().map(|it| Ok([read(&it.old)?, read(&it.new)?]));
            let (contents, mut progress) =
                (contents.collect::<io::Result<_>>()?, Progress::default());
            for line in rest.split(b'\n') {
                match serde_json::from_slice(&line?) {
                    Ok(Mark::Ready(stamps)) => progress.stamps = Some(stamps),
                    Ok(Mark::Writing(entry)) => _ = progress.writing.insert(entry),
                    Ok(Mark::Verdict(verdict)) => progress.verdict = Some(verdict),
                    Err(_) => {}
                }
            }
            Ok((contents, progress))
        })
    }

    /// Removes the staged files, the folders of a commit that is void, and then the journal.
    pub fn clear_and_end(&self, verdict: Verdict) {
        let mut removed = Vec::new();
        for Entry { staged, .. } in &self.header.entries {
            match remove_file(staged) {
                // The journal stays, so that a later call tries again.
                Err(_) if staged.exists() => return,
                _ => removed.push(staged.as_path()),
            }
        }
        if verdict == Verdict::Void {
            removed.extend(self.remove_made_folders());
        }
        self.end(removed);
    }

    /// Removes the journal, once the names that were `removed` cannot come back. Says whether it is
    /// gone for good.
    pub fn end<'a>(&self, removed: impl IntoIterator<Item = &'a Path>) -> bool {
        sync_folders_of(removed);
        // A journal that came back after a power cut would misjudge the files' later edits.
        remove_file(&self.path).is_ok() && sync_folders_of([self.path.as_path()]).is_empty()
    }

    /// Removes those of the commit's folders that are empty, and gives them.
    pub fn remove_made_folders(&self) -> Vec<&Path> {
        let mut folders = Vec::from_iter(self.header.made_folders());
        folders.sort_unstable_by(|a, b| b.cmp(a));
        folders.retain(|folder| remove_folder(folder).is_ok());
        folders
    }
}

/// How long ago the file was written; zero if that cannot be told.
fn age(path: &Path) -> Duration {
    let written = fs::metadata(path).and_then(|metadata| metadata.modified());
    written.ok().and_then(|written| written.elapsed().ok()).unwrap_or_default()
}
