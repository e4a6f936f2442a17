//! The store on disk. docs/store.md gives the format, which later releases must go on reading.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use super::backend::{Backend, ENTRY_OVERHEAD_BYTES, Entry};
use super::eviction::evict;
use crate::diagnostic::store_error::StoreError;
use crate::disk::seam::{Durable, Step, attempt, sync};
use crate::disk::{Source, create_lasting_folder, lock_file, platform, unique_name};

const FORMAT_FOLDER: &str = "v1";

/// How much room a call takes beyond what it needs at that moment, so that it seldom has to lock the
/// count: at first enough for the records of one edit, then as much again as it has used.
const SPARE_BYTES: std::ops::RangeInclusive<u64> = 4 * ENTRY_OVERHEAD_BYTES..=4 << 20;

/// The store as one call uses it.
pub(super) struct DiskStore {
    /// The first that is usable is used.
    candidates: Arc<[PathBuf]>,
    capacity: u64,
    root: OnceLock<PathBuf>,
    room: Mutex<Room>,
}

/// Bytes that this call has added to the count in `usage`.
#[derive(Default)]
struct Room {
    taken: u64,
    used: u64,
}

fn store_io<T>(call: impl FnOnce() -> io::Result<T>) -> Result<T, StoreError> {
    Ok(attempt(Step::Store, call)?)
}

/// `None` for what is not there, which eviction can make true at any time.
fn if_present<T>(call: impl FnOnce() -> io::Result<T>) -> Result<Option<T>, StoreError> {
    store_io(|| match call() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    })
}

/// Set by hand, as the file system's own clock is too coarse to order quick edits.
fn touch(file: &File) -> io::Result<()> {
    file.set_modified(SystemTime::now())
}

/// Opens a file in `folder`, which is made if it is not there.
fn open_in(folder: &Path, open: impl Fn() -> io::Result<File>) -> Result<File, StoreError> {
    match if_present(&open)? {
        Some(file) => Ok(file),
        None => store_io(|| platform::create_private_folder(folder).and_then(|()| open())),
    }
}

fn list(folder: &Path) -> Result<Vec<Entry>, StoreError> {
    let entries = if_present(|| fs::read_dir(folder))?.into_iter().flatten().flatten();
    let entries = entries.filter_map(|entry| {
        let (name, metadata) = (entry.file_name().into_string().ok()?, entry.metadata().ok()?);
        Some(Entry { name, len: metadata.len(), used_at: metadata.modified().ok()? })
    });
    Ok(entries.collect())
}

impl DiskStore {
    pub fn new(candidates: Arc<[PathBuf]>, capacity: u64) -> Self {
        Self { candidates, capacity, root: OnceLock::new(), room: Mutex::default() }
    }

    fn root(&self) -> Result<&Path, StoreError> {
        if let Some(root) = self.root.get() {
            return Ok(root);
        }
        let open = |candidate: &PathBuf| {
            let root = candidate.join(FORMAT_FOLDER);
            let private = match if_present(|| platform::is_private_folder(&root))? {
                Some(private) => private,
                None => {
                    create_lasting_folder(Step::Store, &root)?;
                    store_io(|| platform::is_private_folder(&root))?
                }
            };
            // In a shared temporary folder, whoever owns the outer folder could swap the inner.
            let shared = *candidate == platform::temporary_state_folder();
            if private && (!shared || store_io(|| platform::is_private_folder(candidate))?) {
                Ok(root)
            } else {
                Err(StoreError::NotPrivate(root))
            }
        };
        let mut attempts = self.candidates.iter().map(open);
        let first = attempts.next().unwrap_or(Err(StoreError::Off));
        let root = first.or_else(|error| attempts.find(Result::is_ok).unwrap_or(Err(error)))?;
        Ok(self.root.get_or_init(|| root))
    }

    fn folder(&self, name: &str) -> Result<PathBuf, StoreError> {
        Ok(self.root()?.join("files").join(name))
    }

    /// Makes room for an entry of `len` bytes.
    fn make_room(&self, len: usize) -> Result<(), StoreError> {
        let mut room = self.room.lock().unwrap_or_else(PoisonError::into_inner);
        let used = room.used + len as u64 + ENTRY_OVERHEAD_BYTES;
        if used > room.taken {
            let taken = used + room.used.clamp(*SPARE_BYTES.start(), *SPARE_BYTES.end());
            self.count(taken - room.taken)?;
            room.taken = taken;
        }
        room.used = used;
        Ok(())
    }

    /// Counts bytes that are about to be added, after evicting if they would not fit. Each eviction
    /// takes the count anew, and so forgets the spare room of calls that are under way.
    fn count(&self, bytes: u64) -> Result<(), StoreError> {
        let name = self.root()?.join("usage");
        let mut usage = store_io(|| {
            OpenOptions::new().read(true).write(true).create(true).truncate(false).open(&name)
        })?;
        let _lock = lock_file(&usage, &name)?;
        let mut digits = [0; 20];
        let counted = usage
            .read_exact(&mut digits)
            .ok()
            .and_then(|()| str::from_utf8(&digits).ok()?.parse::<u64>().ok());
        let used = match counted.filter(|used| used.saturating_add(bytes) <= self.capacity) {
            Some(used) => used,
            None => self.evict(bytes)?,
        };
        let digits = format!("{:020}", used + bytes);
        store_io(|| usage.rewind().and_then(|()| usage.write_all(digits.as_bytes())))
    }

    fn evict(&self, needed: u64) -> Result<u64, StoreError> {
        let files = self.root()?.join("files");
        let folders = list(&files)?.into_iter().map(|folder| {
            let entries = list(&files.join(&folder.name)).unwrap_or_default();
            (folder.name, entries)
        });
        Ok(evict(folders.collect(), (self.capacity, needed), |folder, name| {
            let removed = if_present(|| fs::remove_file(files.join(folder).join(name)));
            // This succeeds only for a folder that is now empty.
            _ = fs::remove_dir(files.join(folder));
            removed.is_ok()
        }))
    }
}

impl Backend for DiskStore {
    fn touch(&self, folder: &str, name: &str, len: u64) -> Result<bool, StoreError> {
        let path = self.folder(folder)?.join(name);
        let whole = |file: File| Ok(file.metadata()?.len() == len && touch(&file).is_ok());
        Ok(if_present(|| OpenOptions::new().write(true).open(path).and_then(whole))? == Some(true))
    }

    /// Not synced: an entry that a power cut tears fails its hash, and costs only itself.
    fn put(&self, folder: &str, name: &str, bytes: &[u8]) -> Result<(), StoreError> {
        self.make_room(bytes.len())?;
        let folder = self.folder(folder)?;
        let temporary = folder.join(unique_name());
        let mut file = open_in(&folder, || platform::create_private_file(&temporary))?;
        store_io(move || file.write_all(bytes).and_then(|()| touch(&file)))
            .and_then(|()| store_io(|| fs::rename(&temporary, folder.join(name))))
            .inspect_err(|_| _ = store_io(|| fs::remove_file(&temporary)))
    }

    fn append(&self, folder: &str, name: &str, bytes: &[u8]) -> Result<u64, StoreError> {
        self.make_room(bytes.len())?;
        let folder = self.folder(folder)?;
        let open = || OpenOptions::new().append(true).create(true).open(folder.join(name));
        let mut file = open_in(&folder, open)?;
        store_io(|| {
            file.write_all(bytes)?;
            // Without this the entry has the coarse time, which only orders it less well.
            _ = touch(&file);
            file.stream_position()
        })
    }

    fn get(&self, folder: &str, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
        match Source::open(&self.folder(folder)?.join(name)) {
            Err(error) if error.is(ErrorKind::NotFound) => Ok(None),
            source => Ok(Some(source?.read()?)),
        }
    }

    fn sync(&self, folder: &str, name: &str) -> Result<(), StoreError> {
        let folder = self.folder(folder)?;
        let file = store_io(|| OpenOptions::new().write(true).open(folder.join(name)))?;
        sync(Step::Store, Durable::File(&file))?;
        // Each of these may be new: the entry in its folder, that in `files`, and that in the root.
        for folder in folder.ancestors().take(3) {
            sync(Step::Store, Durable::Folder(folder))?;
        }
        Ok(())
    }

    fn remove(&self, folder: &str, name: &str) {
        _ = self.folder(folder).and_then(|folder| store_io(|| fs::remove_file(folder.join(name))));
    }

    fn list(&self, folder: &str) -> Result<Vec<Entry>, StoreError> {
        list(&self.folder(folder)?)
    }

    fn may_have_overflowed(&self) -> bool {
        self.room.lock().unwrap_or_else(PoisonError::into_inner).used > self.capacity / 8
    }

    fn journal_folder(&self) -> Result<PathBuf, StoreError> {
        Ok(self.root()?.join("journal"))
    }
}
