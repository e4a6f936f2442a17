//! The store on disk. docs/store.md gives the format, which later releases must go on reading.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, SystemTime};

use super::backend::{Backend, ENTRY_OVERHEAD_BYTES, Entry, PATH_LOG};
use super::eviction::{Need, evict, expired};
use super::folder::{self, JOURNALS, MIGRATED, if_present, list, store_io};
use super::paths::edited_revisions;
use crate::diagnostic::store_error::StoreError;
use crate::disk::seam::{Durable, Step, sync};
use crate::disk::{Source, lock_file, platform, unique_name};

/// How long the store goes between two looks for what has expired.
const SWEEP_INTERVAL: Duration = Duration::from_secs(24 * 3600);

/// How much room a call takes beyond what it needs at that moment, so that it seldom has to lock the
/// count: at first enough for the records of one edit, then as much again as it has used, up to
/// a small part of the store.
const FIRST_SPARE_BYTES: u64 = 4 * ENTRY_OVERHEAD_BYTES;

/// The store as one call uses it.
pub(super) struct DiskStore {
    /// The first that is usable is used.
    candidates: Arc<[PathBuf]>,
    capacity: u64,
    root: OnceLock<PathBuf>,
    room: Mutex<Room>,
    began: SystemTime,
}

/// Bytes that this call has added to the count in `usage`.
#[derive(Default)]
struct Room {
    taken: u64,
    used: u64,
}

/// Set by hand, as the file system's own clock is too coarse to tell which entry was used last.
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

impl DiskStore {
    pub fn new(candidates: Arc<[PathBuf]>, capacity: u64) -> Self {
        Self {
            candidates,
            capacity,
            root: OnceLock::new(),
            room: Mutex::default(),
            began: SystemTime::now(),
        }
    }

    fn root(&self) -> Result<&Path, StoreError> {
        if let Some(root) = self.root.get() {
            return Ok(root);
        }
        let root = folder::open(&self.candidates, super::migrate::migrate)?;
        let root = self.root.get_or_init(|| root);
        // What is not removed now is removed by a later call.
        _ = self.sweep(root);
        Ok(root)
    }

    /// Removes what has expired, unless that was done lately.
    fn sweep(&self, root: &Path) -> Result<(), StoreError> {
        let modified = |name| fs::metadata(root.join(name)).and_then(|it| it.modified()).ok();
        let since_last = modified("swept").and_then(|time| self.began.duration_since(time).ok());
        if since_last.is_some_and(|time| time < SWEEP_INTERVAL) {
            return Ok(());
        }
        // An hour back, so that a call that began just before this one does not take it for the future.
        let mark = store_io(|| File::create(root.join("swept")))?;
        store_io(|| mark.set_modified(self.began - SWEEP_INTERVAL / 24))?;
        let migrated = modified(MIGRATED).unwrap_or(SystemTime::UNIX_EPOCH);
        let age = |entry: &Entry| self.began.duration_since(entry.used_at.max(migrated));
        for (folder, entries) in self.folders()? {
            let edited =
                || Some(edited_revisions(&self.get(&folder, PATH_LOG).ok()?.unwrap_or_default()));
            for name in expired(&entries, |entry| age(entry).unwrap_or_default(), edited) {
                self.remove(&folder, name)?;
            }
        }
        Ok(())
    }

    fn folders(&self) -> Result<Vec<(String, Vec<Entry>)>, StoreError> {
        let files = self.root()?.join("files");
        let folders = list(&files)?.into_iter().map(|folder| {
            let entries = list(&files.join(&folder.name)).unwrap_or_default();
            (folder.name, entries)
        });
        Ok(folders.collect())
    }

    fn folder(&self, name: &str) -> Result<PathBuf, StoreError> {
        Ok(self.root()?.join("files").join(name))
    }

    fn make_room(&self, bytes: u64) -> Result<(), StoreError> {
        let mut room = self.room.lock().unwrap_or_else(PoisonError::into_inner);
        let used = room.used + bytes;
        if used > room.taken {
            let taken = used + room.used.min(self.capacity / 128).max(FIRST_SPARE_BYTES);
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
        let mut usage = folder::open_to_lock(&name)?;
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
        let need = Need { capacity: self.capacity, bytes: needed, since: self.began };
        Ok(evict(self.folders()?, need, |folder, name| self.remove(folder, name).is_ok()))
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
        self.make_room(bytes.len() as u64 + ENTRY_OVERHEAD_BYTES)?;
        let folder = self.folder(folder)?;
        let temporary = folder.join(unique_name());
        let mut file = open_in(&folder, || platform::create_private_file(&temporary))?;
        store_io(move || file.write_all(bytes).and_then(|()| touch(&file)))
            .and_then(|()| store_io(|| fs::rename(&temporary, folder.join(name))))
            .inspect_err(|_| _ = store_io(|| fs::remove_file(&temporary)))
    }

    fn append(&self, folder: &str, name: &str, bytes: &[u8]) -> Result<u64, StoreError> {
        self.make_room(bytes.len() as u64)?;
        let folder = self.folder(folder)?;
        let open = || OpenOptions::new().append(true).create(true).open(folder.join(name));
        let mut file = open_in(&folder, open)?;
        let len = store_io(|| {
            file.write_all(bytes)?;
            // Without this the entry has the coarse time, which only orders it less well.
            _ = touch(&file);
            file.stream_position()
        })?;
        if len == bytes.len() as u64 {
            self.make_room(ENTRY_OVERHEAD_BYTES)?;
        }
        Ok(len)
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

    fn read_back(
        &self,
        folder: &str,
        name: &str,
        end: Option<u64>,
        len: u64,
    ) -> Result<(u64, Vec<u8>), StoreError> {
        let path = self.folder(folder)?.join(name);
        let read = || {
            let mut file = File::open(path)?;
            let end = end.map_or_else(|| file.seek(SeekFrom::End(0)), Ok)?;
            let start = file.seek(SeekFrom::Start(end.saturating_sub(len)))?;
            let mut bytes = vec![0; (end - start) as usize];
            file.read_exact(&mut bytes).map(|()| (start, bytes))
        };
        Ok(if_present(read)?.unwrap_or_default())
    }

    fn remove(&self, folder: &str, name: &str) -> Result<(), StoreError> {
        let folder = self.folder(folder)?;
        if_present(|| fs::remove_file(folder.join(name)))?;
        // This succeeds only for a folder that is now empty.
        _ = fs::remove_dir(folder);
        Ok(())
    }

    fn clear(&self) -> Result<(), StoreError> {
        let files = self.root()?.join("files");
        if_present(|| fs::remove_dir_all(files)).map(drop)
    }

    fn exclusively(
        &self,
        work: &mut dyn FnMut() -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let name = self.root()?.join("lock");
        let file = folder::open_to_lock(&name)?;
        let _lock = lock_file(&file, &name)?;
        work()
    }

    fn list(&self, folder: &str) -> Result<Vec<Entry>, StoreError> {
        list(&self.folder(folder)?)
    }

    fn may_have_overflowed(&self) -> bool {
        self.room.lock().unwrap_or_else(PoisonError::into_inner).used > self.capacity / 8
    }

    fn journal_folder(&self) -> Result<PathBuf, StoreError> {
        Ok(self.root()?.join(JOURNALS))
    }
}
