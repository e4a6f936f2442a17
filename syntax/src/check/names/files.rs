//! The project's files as they were before a call and are after it.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hledit_core::Text;

use super::facts::{Focus, Names};
use super::reader::read;

/// How much of the files that it did not change one call may have parsed, besides as much as it changed.
const PARSE_BYTES: usize = 1 << 20;

/// What starting a parser costs, counted in bytes of text.
const LEAST_PARSE_BYTES: usize = 2 << 10;

/// What a whole call did to one path.
#[derive(Clone, Copy, Debug)]
pub struct ChangedFile<'a> {
    /// Absolute and resolved.
    pub path: &'a Path,
    /// What was there.
    pub old: Option<&'a Text>,
    /// What is there afterwards.
    pub new: Option<&'a Text>,
    /// The path of the change whose `old` became `new`, unless the file is new.
    pub origin: Option<&'a Path>,
    /// What a review has [read](super::Readings) in `new`, which saves parsing it again.
    pub names: Option<&'a Names>,
}

/// The files around a call. Of those that it changed, either state will do.
pub trait Project {
    /// The folder outside which nothing is searched for.
    fn root(&self) -> &Path;

    /// A path as a notice names it.
    fn shown(&self, path: &Path) -> String;

    /// The names in `folder`, of which there are none if it is missing. `None` if it is out of reach.
    fn list(&self, folder: &Path) -> Option<Vec<String>>;

    /// The text of a file, unless it is out of reach or unreadable.
    fn read(&self, path: &Path) -> Option<String>;

    /// The files under the root that are neither hidden nor ignored, and that both tests pass.
    fn search(
        &self,
        is_source: &(dyn Fn(&Path) -> bool + Sync),
        is_hit: &(dyn Fn(&Path, &[u8]) -> bool + Sync),
    ) -> Hits;
}

/// What [`Project::search`] found.
#[derive(Clone, Debug, Default)]
pub struct Hits {
    /// In any order.
    pub paths: Vec<PathBuf>,
    /// Whether it stopped before it had seen every file.
    pub is_cut_short: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum When {
    Before,
    After,
}

/// What has been looked up for each path. The time is there only if the call makes a difference.
type Cache<T> = RefCell<HashMap<(PathBuf, Option<When>), Option<Rc<T>>>>;

pub(super) struct Files<'a> {
    pub project: &'a dyn Project,
    changes: BTreeMap<&'a Path, &'a ChangedFile<'a>>,
    declaring_globals: OnceCell<Vec<(&'a Path, &'a str)>>,
    listings: Cache<BTreeSet<String>>,
    texts: Cache<str>,
    names: Cache<Names>,
    parse_bytes_left: Cell<usize>,
    is_cut_short: Cell<bool>,
}

impl<'a> Files<'a> {
    pub fn new(changes: &'a [ChangedFile<'a>], project: &'a dyn Project) -> Self {
        let changed: usize = changes.iter().filter_map(|it| Some(it.old?.body().len())).sum();
        Self {
            project,
            changes: changes.iter().map(|change| (change.path, change)).collect(),
            declaring_globals: OnceCell::new(),
            listings: Cache::default(),
            texts: Cache::default(),
            names: Cache::default(),
            parse_bytes_left: Cell::new(PARSE_BYTES + changed),
            is_cut_short: Cell::new(false),
        }
    }

    pub fn change(&self, path: &Path) -> Option<&'a ChangedFile<'a>> {
        self.changes.get(path).copied()
    }

    pub fn changes(&self) -> impl Iterator<Item = &'a ChangedFile<'a>> {
        self.changes.values().copied()
    }

    /// The path and the new text of each changed file that may declare TypeScript globals.
    pub fn declaring_globals(&self) -> &[(&'a Path, &'a str)] {
        self.declaring_globals.get_or_init(|| {
            let texts = self.changes().filter_map(|it| Some((it.path, it.new?.body())));
            let declares = |(path, text): &(&Path, &str)| {
                path.to_string_lossy().ends_with(".d.ts") || text.contains("declare global")
            };
            texts.filter(declares).collect()
        })
    }

    pub fn cut_short(&self) {
        self.is_cut_short.set(true);
    }

    pub fn is_cut_short(&self) -> bool {
        self.is_cut_short.get()
    }

    pub fn at(&self, when: When) -> State<'_, 'a> {
        State { files: self, when }
    }
}

/// The files at one time.
#[derive(Clone, Copy)]
pub(super) struct State<'f, 'a> {
    pub files: &'f Files<'a>,
    when: When,
}

fn cached<T: ?Sized>(
    cache: &Cache<T>,
    (path, when): (&Path, Option<When>),
    find: impl FnOnce() -> Option<Rc<T>>,
) -> Option<Rc<T>> {
    cache.borrow_mut().entry((path.to_owned(), when)).or_insert_with(find).clone()
}

impl<'a> State<'_, 'a> {
    fn side(self, change: &ChangedFile<'a>) -> Option<&'a Text> {
        if self.when == When::Before { change.old } else { change.new }
    }

    /// The names in `folder`, unless it is out of reach.
    pub fn list(self, folder: &Path) -> Option<Rc<BTreeSet<String>>> {
        let below =
            self.files.changes.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        let inside =
            below.map_while(|(path, change)| Some((path.strip_prefix(folder).ok()?, change)));
        let mut inside = inside.peekable();
        cached(&self.files.listings, (folder, inside.peek().map(|_| self.when)), || {
            let mut names = BTreeSet::from_iter(self.files.project.list(folder)?);
            for (path, change) in inside {
                let name = path.iter().next()?.to_string_lossy();
                if self.side(change).is_some() {
                    names.insert(name.into_owned());
                } else if path.iter().count() == 1 {
                    names.remove(&*name);
                }
            }
            Some(Rc::new(names))
        })
    }

    /// Whether a file or folder is known to be at `path`.
    pub fn has(self, path: &Path) -> bool {
        let (folder, name) = (path.parent(), path.file_name().and_then(|name| name.to_str()));
        folder.and_then(|it| self.list(it)).zip(name).is_some_and(|(all, name)| all.contains(name))
    }

    pub fn text(self, path: &Path) -> Option<Rc<str>> {
        let change = self.files.change(path);
        cached(&self.files.texts, (path, change.map(|_| self.when)), || match change {
            Some(change) => self.side(change).map(|text| text.body().into()),
            None => self.files.project.read(path).map(Into::into),
        })
    }

    /// The names in the whole of a file, unless it cannot be read or parsed within the bound.
    pub fn names(self, path: &Path) -> Option<Rc<Names>> {
        let (change, left) = (self.files.change(path), &self.files.parse_bytes_left);
        cached(&self.files.names, (path, change.map(|_| self.when)), || {
            if change.is_none() && left.get() == 0 {
                self.files.cut_short();
                return None;
            }
            let text = self.text(path)?;
            if change.is_none() {
                left.set(left.get().saturating_sub(text.len().max(LEAST_PARSE_BYTES)));
            }
            read(path, &text, Focus::Whole).map(Rc::new)
        })
    }
}
