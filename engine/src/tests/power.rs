//! Plays a script of calls with a fault, a power cut or both after each file-system call, and
//! judges what the next call makes of what is left.

mod choices;
pub mod trials;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use tempfile::TempDir;

use self::choices::Choose;
pub use self::choices::{every_choice, near_all_or_nothing};
use crate::disk::seam::hook::{SyncSite, hooked, with_syncs};
use crate::disk::seam::{Durable, Step};
use crate::simulation::disk::{Content, Disk, Tree, Watcher, read_tree, write_tree};

/// The text of each file by its name. A `*` before the text marks a file that can be executed, and
/// a name that ends in `/` is an empty folder.
pub type Files = BTreeMap<String, String>;

/// A project, and beside it a place for the store, which does not exist at first.
pub struct Site(TempDir);

impl Site {
    pub fn new() -> Self {
        let scratch = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir());
        Self(scratch.unwrap())
    }

    /// Slower, but older systems have no extended attributes in memory.
    pub fn on_disk() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join("project").join(name)
    }

    pub fn state(&self) -> PathBuf {
        self.0.path().join("state")
    }

    pub fn reset(&self, files: &Files) {
        let mut tree = Tree::from([("project".into(), None)]);
        for (name, text) in files {
            let path = Path::new("project").join(name);
            let folders = path.ancestors().filter(|folder| folder.parent().is_some());
            tree.extend(folders.map(|folder| (folder.to_owned(), None)));
            let (mode, text) =
                text.strip_prefix('*').map_or((0o644, &**text), |text| (0o755, text));
            let content = Content { bytes: text.as_bytes().into(), mode, stamp: None };
            tree.insert(path, Some(content).filter(|_| !name.ends_with('/')));
        }
        write_tree(self.0.path(), &tree);
    }

    pub fn files(&self) -> Files {
        let tree = read_tree(&self.path(""));
        let file = |(path, content): (&PathBuf, &Option<Content>)| match content {
            Some(Content { bytes, mode, .. }) => {
                let mark = if mode & 0o100 == 0 { "" } else { "*" };
                Some((path.display().to_string(), [mark, &String::from_utf8_lossy(bytes)].concat()))
            }
            None if tree.keys().any(|other| other.parent() == Some(path)) => None,
            None => Some((format!("{}/", path.display()), String::new())),
        };
        tree.iter().filter_map(file).collect()
    }
}

/// What a call tells its caller.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reply {
    Done,
    /// With a warning that it cannot be undone.
    DoneForGood,
    Refused,
}

pub struct Call {
    pub run: Box<dyn Fn(&Site) -> Reply>,
    pub after: Files,
    /// Whether it has a journal. Without one each file is old or new by itself, and a temporary
    /// file may be left for the next try to clear.
    pub all_or_nothing: bool,
    /// Pairs of an old name and a new one. At least one of each must have a file.
    pub moves: Vec<(String, String)>,
    pub undo: Option<Undo>,
}

/// How a call is taken back. That must work whenever the call reached the disk.
pub struct Undo {
    pub run: fn(&Site) -> Reply,
    /// Whether that holds after a power cut too. If not, it may be refused then, but never be wrong.
    pub is_synced: bool,
}

pub struct Script {
    pub name: &'static str,
    pub start: Files,
    pub calls: Vec<Call>,
    pub choose: Choose,
    /// What any call does first.
    pub recover: fn(&Site) -> Result<(), String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// One file-system call fails.
    Error,
    /// That call and all after it do nothing, clean-up included.
    Kill,
}

/// What the project must hold once it has recovered. The number is that of a call of the script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Promise {
    Before(usize),
    During(usize),
    After(usize),
    /// The call succeeded in spite of a fault, which may have kept it from tidying up.
    Made(usize),
}

impl Promise {
    fn call(self) -> usize {
        let (Self::Before(call) | Self::During(call) | Self::After(call) | Self::Made(call)) = self;
        call
    }
}

impl Script {
    fn before(&self, call: usize) -> &Files {
        call.checked_sub(1).map_or(&self.start, |earlier| &self.calls[earlier].after)
    }

    fn keeps(&self, promise: Promise, found: &Files) -> bool {
        use Promise::{After, Before, During, Made};
        let (old, call) = (self.before(promise.call()), &self.calls[promise.call()]);
        let mut tidied = found.clone();
        tidied.retain(|name, _| match name.strip_suffix('/') {
            // Folders that a call has emptied are removed once it is made.
            Some(_) if call.all_or_nothing => !old.keys().any(|file| file.starts_with(name)),
            Some(_) => false,
            None => call.all_or_nothing || !name.contains(".hledit-"),
        });
        match promise {
            After(_) => *found == call.after,
            Made(_) => tidied == call.after,
            Before(_) => tidied == *old,
            During(_) if call.all_or_nothing => *found == *old || tidied == call.after,
            During(_) => {
                let is_whole =
                    |name| [old.get(name), call.after.get(name)].contains(&tidied.get(name));
                let is_somewhere =
                    |(from, to): &(_, _)| tidied.contains_key(from) || tidied.contains_key(to);
                old.keys().chain(call.after.keys()).chain(tidied.keys()).all(is_whole)
                    && call.moves.iter().all(is_somewhere)
            }
        }
    }
}

/// One playing of a script.
struct Recording {
    watcher: Watcher,
    promise: Promise,
    /// Of the last call.
    reply: Reply,
    /// Each moment at which the disk or the promise changed.
    cuts: Vec<(Disk, Promise)>,
    steps: Vec<Step>,
    sync_sites: BTreeSet<SyncSite>,
    /// The number of the file-system call that fails.
    fault: Option<(usize, Fault)>,
    omitted: Option<SyncSite>,
}

impl Recording {
    fn promise(&mut self, promise: Promise) {
        self.promise = promise;
        self.watcher.look();
        let cut = (self.watcher.disk.clone(), promise);
        if self.cuts.last() != Some(&cut) {
            self.cuts.push(cut);
        }
    }

    fn before(&mut self, step: Step) -> io::Result<()> {
        if self.steps.last().is_some_and(|&last| may_write(last)) {
            self.promise(self.promise);
        }
        self.steps.push(step);
        match self.fault {
            Some((at, _)) if at + 1 == self.steps.len() => {
                // What could be cut until now is that of the playing without a fault.
                self.cuts.clear();
                Err(io::Error::other("injected"))
            }
            Some((at, Fault::Kill)) if at < self.steps.len() => Err(io::Error::other("killed")),
            _ => Ok(()),
        }
    }

    fn sync(&mut self, what: Durable, site: SyncSite) -> io::Result<()> {
        self.sync_sites.insert(site);
        if self.omitted == Some(site) { Ok(()) } else { self.watcher.sync(what) }
    }
}

fn may_write(step: Step) -> bool {
    ![Step::Root, Step::Resolve, Step::Read, Step::Lock, Step::Recheck].contains(&step)
}

/// What has been tried.
#[derive(Debug, Default)]
pub struct Tally {
    pub faults: usize,
    pub cuts: usize,
    pub outcomes: usize,
}

pub struct Player<'a> {
    script: &'a Script,
    site: Site,
    /// A sync that does nothing, as if its line were taken out.
    omitted: Option<SyncSite>,
    judged: BTreeSet<(Tree, Promise)>,
    pub sync_sites: BTreeSet<SyncSite>,
    pub tally: Tally,
}

impl<'a> Player<'a> {
    pub fn new(script: &'a Script, omitted: Option<SyncSite>) -> Self {
        let (judged, sync_sites, tally) = Default::default();
        Self { script, site: Site::new(), omitted, judged, sync_sites, tally }
    }

    /// Cuts the power after each file-system call.
    pub fn cut_power(&mut self) -> Result<(), String> {
        let recording = self.play(None)?;
        self.judge_cuts(&recording)
    }

    /// Makes each file-system call fail in turn, and kills the process at each. The reply must be
    /// true, the next call must mend what is left, and a second try must succeed.
    pub fn fail_each_call(&mut self) -> Result<(), String> {
        for at in 0..self.play(None)?.steps.len() {
            for fault in [Fault::Error, Fault::Kill] {
                let recording = self.play(Some((at, fault)))?;
                let index = match recording.promise {
                    Promise::Before(index) => index,
                    Promise::During(index) if self.site.files() == *self.script.before(index) => {
                        index
                    }
                    _ if recording.reply == Reply::DoneForGood => continue,
                    promise => {
                        let undone = self.judge_undo(promise.call(), false);
                        undone.map_err(|found| format!("{fault:?} at {at}: {found}"))?;
                        continue;
                    }
                };
                let reply = without_syncs(|| (self.script.calls[index].run)(&self.site));
                let kept = self.judge(Promise::After(index));
                kept.map_err(|found| format!("{fault:?} at {at}, then {reply:?}: {found}"))?;
            }
        }
        Ok(())
    }

    /// Has `fault` at each call that is one of `steps`, and then cuts the power after each
    /// file-system call of the clean-up and of the recovery.
    pub fn fail_and_cut_power(&mut self, fault: Fault, steps: &[Step]) -> Result<(), String> {
        for (at, step) in self.play(None)?.steps.into_iter().enumerate() {
            if steps.contains(&step) {
                let recording = self.play(Some((at, fault)))?;
                let kept = self.judge_cuts(&recording);
                kept.map_err(|found| format!("{fault:?} at {at} ({step:?}), then {found}"))?;
            }
        }
        Ok(())
    }

    /// Plays the script up to the call that meets the fault, and recovers from that.
    fn play(&mut self, fault: Option<(usize, Fault)>) -> Result<Recording, String> {
        self.site.reset(&self.script.start);
        self.tally.faults += usize::from(fault.is_some());
        let recording = Rc::new(RefCell::new(Recording {
            watcher: Watcher::new(self.site.0.path()),
            promise: Promise::Before(0),
            reply: Reply::Refused,
            cuts: Vec::new(),
            steps: Vec::new(),
            sync_sites: BTreeSet::new(),
            fault,
            omitted: self.omitted,
        }));
        let (for_calls, for_syncs) = (recording.clone(), recording.clone());
        let played = hooked(
            move |step| for_calls.borrow_mut().before(step),
            || {
                let sync = move |what: Durable, site| for_syncs.borrow_mut().sync(what, site);
                with_syncs(sync, || self.play_calls(&recording))
            },
        );
        let recording = Rc::into_inner(recording).unwrap().into_inner();
        self.sync_sites.extend(&recording.sync_sites);
        let step = fault.map(|(at, fault)| (fault, at, recording.steps.get(at)));
        played.map_err(|found| format!("{step:?}: {found}")).map(|()| recording)
    }

    fn play_calls(&self, recording: &RefCell<Recording>) -> Result<(), String> {
        for (index, call) in self.script.calls.iter().enumerate() {
            recording.borrow_mut().promise(Promise::During(index));
            let reply = (call.run)(&self.site);
            let calls = recording.borrow().steps.len();
            let fault = recording.borrow_mut().fault.take_if(|(at, _)| *at < calls);
            let promise = match (fault, reply) {
                (Some((_, Fault::Kill)), _) => Promise::During(index),
                (Some(_), Reply::Refused) => Promise::Before(index),
                (Some(_), _) => Promise::Made(index),
                (None, _) => Promise::After(index),
            };
            recording.borrow_mut().promise(promise);
            recording.borrow_mut().reply = reply;
            if fault.is_none() {
                self.judge(promise)?;
                continue;
            }
            (self.script.recover)(&self.site)?;
            self.judge(promise)?;
            // What a recovery has shown must last.
            if call.all_or_nothing && promise == Promise::During(index) {
                let is_old = self.site.files() == *self.script.before(index);
                recording.borrow_mut().promise(match is_old {
                    true => Promise::Before(index),
                    false if self.site.files() == call.after => Promise::Made(index),
                    false => promise,
                });
            }
            break;
        }
        Ok(())
    }

    fn judge(&self, promise: Promise) -> Result<(), String> {
        let found = self.site.files();
        let broken = || format!("{} breaks {promise:?} with {found:#?}", self.script.name);
        self.script.keeps(promise, &found).then_some(()).ok_or_else(broken)
    }

    fn judge_undo(&self, call: usize, was_power_cut: bool) -> Result<(), String> {
        let Some(undo) = &self.script.calls[call].undo else { return Ok(()) };
        let found = self.site.files();
        let is_made = self.script.keeps(Promise::Made(call), &found);
        let may_refuse = !is_made || was_power_cut && !undo.is_synced;
        match without_syncs(|| (undo.run)(&self.site)) {
            Reply::Refused if may_refuse && self.site.files() == found => Ok(()),
            _ => {
                self.judge(Promise::Before(call)).map_err(|found| format!("after an undo, {found}"))
            }
        }
    }

    fn judge_cuts(&mut self, recording: &Recording) -> Result<(), String> {
        for (disk, promise) in &recording.cuts {
            self.tally.cuts += 1;
            for tree in disk.after_power_cut(self.script.choose) {
                let mut unstamped = tree.clone();
                unstamped.values_mut().flatten().for_each(|content| content.stamp = None);
                if self.judged.insert((unstamped, *promise)) {
                    self.tally.outcomes += 1;
                    write_tree(self.site.0.path(), &tree);
                    let left =
                        |found| format!("a power cut that leaves {:#?}: {found}", tree.keys());
                    without_syncs(|| (self.script.recover)(&self.site))
                        .and_then(|()| self.judge(*promise))
                        .and_then(|()| self.judge_undo(promise.call(), true))
                        .map_err(left)?;
                }
            }
        }
        Ok(())
    }
}

/// For speed.
pub fn without_syncs<T>(call: impl FnOnce() -> T) -> T {
    with_syncs(|_, _| Ok(()), call)
}
