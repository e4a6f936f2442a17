//! The real folders of one run: a project and a store, and what can befall them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, UNIX_EPOCH};

use tempfile::TempDir;

use super::dice::Dice;
use super::disk::{Watcher, read_tree, write_tree};
use super::line::{CALLERS, NAMES, Name, Texts};
use super::scenario::Mishap;
use crate::disk::FORMER_STAMPS;
use crate::disk::seam::{Durable, Step};
use crate::{Fs, Store};

/// Keeps track of what is not yet synced. That is slow, so it runs only before a power cut.
#[derive(Clone, Default)]
pub struct Recorder(Arc<Mutex<Option<Watcher>>>);

impl Recorder {
    fn watcher(&self) -> MutexGuard<'_, Option<Watcher>> {
        self.0.lock().unwrap()
    }

    pub fn before(&self, step: Step) {
        if matches!(step, Step::Rename | Step::Remove | Step::Overwrite | Step::Journal) {
            self.watcher().iter_mut().for_each(Watcher::look);
        }
    }

    pub fn sync(&self, what: Durable) -> io::Result<()> {
        self.watcher().iter_mut().try_for_each(|watcher| {
            watcher.look();
            watcher.sync(what)
        })
    }
}

pub struct Site {
    top: PathBuf,
    pub recorder: Recorder,
    _folder: TempDir,
}

impl Site {
    pub fn new() -> Self {
        // In memory it is fast, and files are numbered in the order in which they are made.
        let folder = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
        let top = folder.path().canonicalize().unwrap();
        fs::create_dir(top.join("project")).unwrap();
        FORMER_STAMPS.take();
        Self { top, recorder: Recorder::default(), _folder: folder }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.top.join("project").join(name)
    }

    pub fn fs(&self, caller: Name) -> Fs {
        let fs = Fs::new().cwd(self.path("")).store(Store::at(self.top.join("state")));
        fs.caller(if Some(&caller) == CALLERS.last() { "" } else { caller })
    }

    pub fn text(&self, name: Name) -> Option<String> {
        fs::read(self.path(name)).ok().map(|bytes| String::from_utf8_lossy(&bytes).into())
    }

    pub fn texts(&self) -> Texts {
        NAMES.into_iter().filter_map(|name| Some((name, self.text(name)?))).collect()
    }

    /// The other files in the project, with their texts.
    pub fn strays(&self) -> BTreeMap<String, String> {
        let files = read_tree(&self.path("")).into_iter().filter_map(|(path, content)| {
            Some((path.to_str()?.to_owned(), String::from_utf8_lossy(&content?.bytes).into()))
        });
        files.filter(|(name, _)| !NAMES.contains(&&**name)).collect()
    }

    /// Writes a file as another program does, and syncs it. The system's clock is too coarse to
    /// repeat, so the file's time is the simulation's.
    pub fn write(&self, name: Name, time: usize, write: impl FnOnce(&PathBuf) -> io::Result<()>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        write(&path).unwrap();
        let file = File::open(&path).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_secs(time as u64)).unwrap();
        self.recorder.sync(Durable::File(&file)).unwrap();
        for folder in path.ancestors().skip(1).take_while(|folder| *folder != self.top) {
            self.recorder.sync(Durable::Folder(folder)).unwrap();
        }
    }

    /// What is there when the recording starts counts as synced.
    pub fn record(&self, is_on: bool) {
        let mut watcher = self.recorder.watcher();
        *watcher = is_on.then(|| watcher.take().unwrap_or_else(|| Watcher::new(&self.top)));
    }

    /// Leaves one of the states that a power cut could. `stop` ends the processes.
    pub fn cut_power(&self, dice: &mut Dice, stop: impl FnOnce()) {
        self.record(true);
        let mut watcher = self.recorder.watcher().take().unwrap();
        watcher.look();
        stop();
        let odds = dice.pick(&[1, 2, 8]);
        let choice = |&ways: &usize| if dice.one_in(odds) { dice.below(ways) } else { ways - 1 };
        let mut trees =
            watcher.disk.after_power_cut(|ways| vec![ways.iter().map(choice).collect()]);
        write_tree(&self.top, &trees.pop_first().unwrap());
    }

    /// The store's files below `folder`, oldest first. Their names differ from run to run.
    fn stored(&self, folder: &str) -> Vec<PathBuf> {
        let folder = self.top.join("state").join(folder);
        let tree = if folder.exists() { read_tree(&folder) } else { BTreeMap::new() };
        let files = tree.into_iter().filter(|(_, content)| content.is_some());
        let mut files = Vec::from_iter(files.map(|(path, _)| folder.join(path)));
        files.sort_by_key(|path| fs::metadata(path).unwrap().ino());
        files
    }

    pub fn befall_store(&self, mishap: Mishap, dice: &mut Dice) {
        if mishap == Mishap::Lost {
            return drop(fs::remove_dir_all(self.top.join("state")));
        }
        let odds = dice.pick(&[2, 5, 12]);
        let folder = match mishap {
            Mishap::Copied => "",
            Mishap::Scratched => "v2/files/by-id",
            _ => "v2/files",
        };
        for path in self.stored(folder) {
            let (bytes, roll) = (fs::read(&path).unwrap(), &mut Dice(dice.roll()));
            match mishap {
                // A copy has a new number and a new time, in no order.
                Mishap::Copied => {
                    let (copy, age) = (path.with_extension("copy"), roll.below(60) as u64);
                    fs::copy(&path, &copy).and_then(|_| fs::rename(&copy, &path)).unwrap();
                    let time = std::time::SystemTime::now() - Duration::from_secs(age);
                    File::open(&path).and_then(|file| file.set_modified(time)).unwrap();
                }
                _ if !roll.one_in(odds) => {}
                Mishap::Torn | Mishap::Scratched => {
                    let is_cut_off = mishap == Mishap::Torn && roll.one_in(2);
                    fs::write(&path, torn(&bytes, is_cut_off, roll)).unwrap();
                }
                _ => fs::remove_file(&path).unwrap(),
            }
        }
    }
}

/// `bytes` with one line cut in half, and maybe without those after it.
fn torn(bytes: &[u8], is_cut_off: bool, dice: &mut Dice) -> Vec<u8> {
    let mut lines = Vec::from_iter(bytes.split(|&byte| byte == b'\n'));
    let at = dice.below(lines.len());
    lines[at] = &lines[at][..lines[at].len() / 2];
    if is_cut_off {
        lines.truncate(at + 1);
    }
    lines.join(&b'\n')
}
