//! Making writes outlast a power cut, with few calls when there are many files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::Path;
use std::rc::Rc;

use super::error::DiskError;
use super::platform;
use super::seam::{Durable, Step, attempt, sync};
use super::source::Source;

/// From this many files or folders on, their whole file system is synced at once. That also waits
/// for what other programs have written there, so it does not pay for a few.
/// Tests take fewer, so that they can try all that a power cut could leave.
const MANY: usize = if cfg!(test) { 4 } else { 32 };

/// The file systems that have been synced whole, and whether that was enough on each.
#[derive(Default)]
struct WholeSyncs(BTreeMap<u64, bool>);

impl WholeSyncs {
    /// A failure may be that of another program's file, so it only sends us to the single syncs.
    fn cover(&mut self, step: Step, file: &File, metadata: &std::fs::Metadata) -> bool {
        platform::file_id(file, metadata).is_ok_and(|(file_system, _)| {
            let sync = || sync(step, Durable::FileSystem(file)).is_ok();
            *self.0.entry(file_system).or_insert_with(sync)
        })
    }
}

/// Syncs `files`, which are in the order in which they were opened. An error has its file's key.
#[cfg_attr(test, track_caller)]
pub(super) fn sync_files(files: &[(usize, Rc<Source>)]) -> Result<(), (usize, DiskError)> {
    let mut whole = WholeSyncs::default();
    for (key, source) in files {
        let Source { file, metadata } = &**source;
        if files.len() < MANY || !whole.cover(Step::Sync, file, metadata) {
            sync(Step::Sync, Durable::File(file)).map_err(|error| (*key, error))?;
        }
    }
    Ok(())
}

/// Syncs each folder that has one of `paths` in it, once, and gives those that failed.
#[cfg_attr(test, track_caller)]
pub(super) fn sync_folders_of<'a>(
    paths: impl IntoIterator<Item = &'a Path>,
) -> BTreeMap<&'a Path, Rc<DiskError>> {
    let folders: BTreeSet<_> = paths.into_iter().filter_map(Path::parent).collect();
    let mut whole = WholeSyncs::default();
    let mut is_covered = |folder: &Path| {
        let opened = File::open(folder).and_then(|file| Ok((file.metadata()?, file)));
        opened.is_ok_and(|(metadata, file)| whole.cover(Step::SyncFolder, &file, &metadata))
    };
    let mut failures = BTreeMap::new();
    for &folder in folders.iter().filter(|folder| folders.len() < MANY || !is_covered(folder)) {
        match sync(Step::SyncFolder, Durable::Folder(folder)) {
            // A folder that the commit has removed needs no sync.
            Err(error) if !error.is_missing() => _ = failures.insert(folder, Rc::new(error)),
            _ => {}
        }
    }
    failures
}

/// Makes `folder` and those above it that are missing, for this user alone and to last.
#[cfg_attr(test, track_caller)]
pub(crate) fn create_lasting_folder(step: Step, folder: &Path) -> Result<(), DiskError> {
    let missing: Vec<_> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
    attempt(step, || platform::create_private_folder(folder))?;
    // The folder above may be one that this user cannot open, which is no reason to refuse.
    sync_folders_of(missing);
    Ok(())
}
