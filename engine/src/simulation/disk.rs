//! A model of what is safely on disk under one folder, and of what a power cut could leave of it.
//!
//! It knows nothing of the engine. It looks at the real folder between calls, and is told of syncs.
//!
//! - A file's bytes and mode are safe once the file is synced. Until then it may have any version
//!   since its last sync, its new length without the bytes, or either half of the new bytes.
//! - A change of a name is safe once its folder is synced. Until then it may be lost, whatever
//!   becomes of other names. Changes of one name reach the disk in order, and a rename or an
//!   exchange does so whole.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::disk::seam::Durable;
use crate::disk::{FORMER_STAMPS, Stamp};

type Inode = u64;

/// A folder, and a name in it.
type Name = (Inode, OsString);

/// What one call did to names: one is made or removed, or a rename or an exchange changes two.
type NameChange = Vec<(Name, Option<Inode>)>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Content {
    pub bytes: Arc<[u8]>,
    pub mode: u32,
    /// That of the real file, which a rebuilt one is to pass for.
    pub stamp: Option<Stamp>,
}

/// All that is under a folder, by relative path. A folder has no content.
pub type Tree = BTreeMap<PathBuf, Option<Content>>;

#[derive(Clone, Default, PartialEq)]
pub struct Disk {
    root: Inode,
    live_names: BTreeMap<Name, Inode>,
    safe_names: BTreeMap<Name, Inode>,
    unsafe_names: Vec<NameChange>,
    /// The versions of each file since its last sync, oldest first.
    files: BTreeMap<Inode, Vec<Content>>,
}

/// Keeps a [`Disk`] up with a real folder.
pub struct Watcher {
    pub disk: Disk,
    root: PathBuf,
    /// Kept open, so that the system gives no number to a second file.
    seen: BTreeMap<Inode, File>,
}

impl Watcher {
    /// What is there now counts as safe.
    pub fn new(root: &Path) -> Self {
        let disk = Disk { root: fs::metadata(root).unwrap().ino(), ..Disk::default() };
        let mut watcher = Self { disk, root: root.to_owned(), seen: BTreeMap::new() };
        watcher.look();
        watcher.disk.sync(|_| true);
        watcher
    }

    /// Notes what the last call did.
    pub fn look(&mut self) {
        let (mut names, mut folders) = (BTreeMap::new(), vec![(self.disk.root, self.root.clone())]);
        while let Some((folder, path)) = folders.pop() {
            for entry in fs::read_dir(path).unwrap().map(Result::unwrap) {
                let (path, metadata) = (entry.path(), entry.metadata().unwrap());
                let inode = metadata.ino();
                self.seen.entry(inode).or_insert_with(|| File::open(&path).unwrap());
                names.insert((folder, entry.file_name()), inode);
                if metadata.is_dir() {
                    folders.push((inode, path));
                    continue;
                }
                let now = content(&path);
                let empty = || vec![Content { bytes: Arc::default(), ..now.clone() }];
                let versions = self.disk.files.entry(inode).or_insert_with(empty);
                if versions.last() != Some(&now) {
                    versions.push(now);
                }
            }
        }
        self.disk.note_names(names);
    }

    pub fn sync(&mut self, what: Durable) -> io::Result<()> {
        let inode = match what {
            Durable::File(file) => Some(file.metadata()?.ino()),
            Durable::Folder(path) => Some(fs::metadata(path)?.ino()),
            Durable::FileSystem(_) => None,
        };
        self.disk.sync(|other| inode.is_none_or(|inode| inode == other));
        Ok(())
    }
}

impl Disk {
    fn note_names(&mut self, names: BTreeMap<Name, Inode>) {
        let before = std::mem::replace(&mut self.live_names, names);
        let all: BTreeSet<_> = before.keys().chain(self.live_names.keys()).collect();
        let mut changes: Vec<NameChange> = Vec::new();
        for name in all.into_iter().filter(|name| before.get(name) != self.live_names.get(name)) {
            let files = |name: &Name| [&before, &self.live_names].map(|it| it.get(name).copied());
            let is_partner = |other: &Name| {
                files(name).iter().any(|file| file.is_some() && files(other).contains(file))
            };
            let partner = changes.iter().position(|change| is_partner(&change[0].0));
            let change = (name.clone(), self.live_names.get(name).copied());
            match partner {
                Some(at) => changes[at].push(change),
                None => changes.push(vec![change]),
            }
        }
        // Names hold hashes of the folder's own, so only the files' numbers give an order that repeats.
        changes.sort_by_key(|change| {
            change.iter().map(|(name, now)| now.or(before.get(name).copied())).max()
        });
        self.unsafe_names.extend(changes);
    }

    fn sync(&mut self, is_synced: impl Fn(Inode) -> bool) {
        for (_, versions) in self.files.iter_mut().filter(|(inode, _)| is_synced(**inode)) {
            versions.drain(..versions.len() - 1);
        }
        let is_safe = |change: &NameChange| change.iter().any(|(name, _)| is_synced(name.0));
        let mut kept: Vec<_> = self.unsafe_names.iter().map(is_safe).collect();
        self.safe_names = self.names_after(&mut kept);
        let mut kept = kept.into_iter();
        self.unsafe_names.retain(|_| kept.next() == Some(false));
    }

    /// The names if the `kept` changes reach the disk. Adds to `kept` those that must come first.
    fn names_after(&self, kept: &mut [bool]) -> BTreeMap<Name, Inode> {
        let mut changed_later = BTreeSet::new();
        for (change, kept) in self.unsafe_names.iter().zip(&mut *kept).rev() {
            *kept |= change.iter().any(|(name, _)| changed_later.contains(name));
            changed_later.extend(change.iter().filter(|_| *kept).map(|(name, _)| name));
        }
        let mut names = self.safe_names.clone();
        let changes = self.unsafe_names.iter().zip(kept).filter(|(_, kept)| **kept);
        for (name, inode) in changes.flat_map(|(change, _)| change) {
            match inode {
                Some(inode) => names.insert(name.clone(), *inode),
                None => names.remove(name),
            };
        }
        names
    }

    /// What a power cut could leave now. `choose` is told in how many ways each unsynced thing can
    /// end up, and gives the combinations to try.
    pub fn after_power_cut(
        &self,
        choose: impl FnOnce(&[usize]) -> Vec<Vec<usize>>,
    ) -> BTreeSet<Tree> {
        let pending = self.unsafe_names.iter().flatten().filter_map(|(_, inode)| *inode);
        let named: BTreeSet<_> = self.safe_names.values().copied().chain(pending).collect();
        let files = self.files.iter().filter(|(inode, _)| named.contains(inode));
        let files: Vec<_> = files.map(|(inode, versions)| (*inode, remains(versions))).collect();
        let names = self.unsafe_names.iter().map(|_| 2);
        let sizes: Vec<_> = names.chain(files.iter().map(|(_, remains)| remains.len())).collect();
        let tree = |choice: Vec<usize>| {
            let (names, versions) = choice.split_at(self.unsafe_names.len());
            let names = self.names_after(&mut Vec::from_iter(names.iter().map(|&kept| kept == 1)));
            let contents = files.iter().zip(versions).map(|((inode, all), &at)| (*inode, &all[at]));
            self.tree(&names, &contents.collect())
        };
        choose(&sizes).into_iter().map(tree).collect()
    }

    fn tree(&self, names: &BTreeMap<Name, Inode>, contents: &BTreeMap<Inode, &Content>) -> Tree {
        let (mut tree, mut folders) = (Tree::new(), vec![(self.root, PathBuf::new())]);
        while let Some((folder, path)) = folders.pop() {
            for ((_, name), inode) in names.iter().filter(|(name, _)| name.0 == folder) {
                let content = contents.get(inode).copied().cloned();
                folders.extend(content.is_none().then(|| (*inode, path.join(name))));
                tree.insert(path.join(name), content);
            }
        }
        tree
    }
}

/// What a power cut can leave of a file: the synced version first, and the newest last.
fn remains(versions: &[Content]) -> Vec<Content> {
    let (old, new) = (&versions[0], &versions[versions.len() - 1]);
    let half = new.bytes.len() / 2;
    let mut resized = old.bytes.to_vec();
    resized.resize(new.bytes.len(), 0);
    let head = [&new.bytes[..half], old.bytes.get(half..).unwrap_or_default()].concat();
    let tail = [&resized[..half], &new.bytes[half..]].concat();
    let torn = [resized, head, tail].map(|bytes| Content { bytes: bytes.into(), ..old.clone() });
    let mut remains = Vec::new();
    for content in versions.iter().chain(&torn) {
        if content != new && !remains.contains(content) {
            remains.push(content.clone());
        }
    }
    remains.push(new.clone());
    remains
}

fn content(path: &Path) -> Content {
    let mode = fs::metadata(path).unwrap().mode() & 0o7777;
    Content { bytes: fs::read(path).unwrap().into(), mode, stamp: Stamp::at(path) }
}

pub fn read_tree(root: &Path) -> Tree {
    let (mut tree, mut folders) = (Tree::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let (path, is_folder) = (entry.path(), entry.file_type().unwrap().is_dir());
            tree.insert(
                path.strip_prefix(root).unwrap().into(),
                (!is_folder).then(|| content(&path)),
            );
            folders.extend(is_folder.then_some(path));
        }
    }
    tree
}

/// Makes `tree` all that is in `root`.
pub fn write_tree(root: &Path, tree: &Tree) {
    FORMER_STAMPS.take();
    for entry in fs::read_dir(root).unwrap() {
        fs::remove_dir_all(entry.unwrap().path()).unwrap();
    }
    // Folders come first, and files in the order in which they were made.
    let mut entries = Vec::from_iter(tree);
    entries.sort_by_key(|(_, content)| content.as_ref().map(|content| content.stamp));
    for (path, content) in entries {
        let path = root.join(path);
        let Some(Content { bytes, mode, stamp }) = content else {
            fs::DirBuilder::new().mode(0o700).create(path).unwrap();
            continue;
        };
        fs::write(&path, bytes).unwrap();
        fs::set_permissions(&path, Permissions::from_mode(*mode)).unwrap();
        let stamps = Stamp::at(&path).zip(*stamp);
        FORMER_STAMPS.with_borrow_mut(|former| former.extend(stamps));
    }
}
