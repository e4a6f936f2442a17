//! Going down from one folder, a level at a time, and deciding what becomes of each entry.

use std::fs::FileType;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::glob::Glob;
use super::parallel;
use crate::files::listing::{Rules, Verdict, is_hidden};
use crate::files::scope::{Scope, with_slashes};

/// A folder that was named, or that a glob starts in.
pub(super) struct Folder {
    pub shown: PathBuf,
    pub path: PathBuf,
    /// The rest of the path, if that was a glob.
    pub glob: Option<Glob>,
    /// How many levels down the glob can reach.
    pub max_depth: Option<usize>,
    /// Whether a walk met a file that no ignore rule covers.
    pub has_files: AtomicBool,
}

/// Why an entry is left out of a walk, though the caller should hear of a match in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exclusion {
    Hidden,
    /// Git tracks it, though git's own rules ignore it.
    Ignored,
}

/// A file to visit or a folder to list.
#[derive(Clone)]
pub(super) struct Entry {
    path: PathBuf,
    /// For a folder, the rules that hold above it.
    rules: Option<Arc<Rules>>,
    exclusion: Option<Exclusion>,
}

impl Entry {
    pub fn start(root: &Path, folder: &Folder) -> Self {
        let rules = Some(Rules::above(root, &folder.path));
        Self { path: folder.path.clone(), rules, exclusion: None }
    }
}

pub(super) enum Outcome<T> {
    Kept(T),
    SetAside(Entry),
    /// The call may not read the file or folder of this name.
    Protected(String),
    Unusable,
}

pub(super) struct Descent<'a> {
    pub scope: &'a Scope,
    pub folder: &'a Folder,
    pub filters: &'a [Glob],
    pub with_hidden: bool,
    pub deadline: Option<Instant>,
}

impl Descent<'_> {
    /// Calls `visit` with the name, path and exclusion of each file at or under `starts`. Nothing is set
    /// aside under a start that has an exclusion already.
    pub fn run<T: Send>(
        &self,
        starts: Vec<Entry>,
        visit: impl Fn(String, PathBuf, Option<Exclusion>) -> Option<Outcome<T>> + Sync,
    ) -> Vec<Outcome<T>> {
        let (mut level, mut outcomes) = (starts, Vec::new());
        while !level.is_empty() {
            let (folders, files) = level.drain(..).partition(|entry| entry.rules.is_some());
            outcomes.extend(parallel::flat_map(files, |Entry { path, exclusion, .. }| {
                let shown = self.has_time().then(|| self.shown(&path))?;
                shown.map_or(Some(Outcome::Unusable), |shown| visit(shown, path, exclusion))
            }));
            for outcome in parallel::flat_map(folders, |folder| self.list(folder)) {
                match outcome {
                    Outcome::Kept(entry) => level.push(entry),
                    Outcome::SetAside(entry) => outcomes.push(Outcome::SetAside(entry)),
                    Outcome::Protected(shown) => outcomes.push(Outcome::Protected(shown)),
                    Outcome::Unusable => outcomes.push(Outcome::Unusable),
                }
            }
        }
        outcomes
    }

    fn has_time(&self) -> bool {
        self.deadline.is_none_or(|deadline| Instant::now() < deadline)
    }

    fn shown(&self, path: &Path) -> Option<String> {
        Some(with_slashes(self.folder.shown.join(self.inside(path)).to_str()?))
    }

    fn inside<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(&self.folder.path).unwrap_or(path)
    }

    fn list(&self, Entry { path, rules, exclusion }: Entry) -> Vec<Outcome<Entry>> {
        let Some(Ok(listing)) = rules.filter(|_| self.has_time()).map(|rules| rules.list(&path))
        else {
            return vec![Outcome::Unusable];
        };
        let consider = |(path, kind)| self.consider(path, kind, &listing.rules, exclusion);
        listing.entries.into_iter().filter_map(consider).collect()
    }

    /// `None` leaves the entry out in silence. `rules` and `above` are those of its folder.
    fn consider(
        &self,
        path: PathBuf,
        kind: FileType,
        rules: &Arc<Rules>,
        above: Option<Exclusion>,
    ) -> Option<Outcome<Entry>> {
        let (folder, is_folder) = (self.folder, kind.is_dir());
        let verdict = rules.verdict(&path, is_folder);
        let is_ignored = verdict == Verdict::IgnoredByGit || above == Some(Exclusion::Ignored);
        let too_deep = |depth| self.inside(&path).iter().count() >= depth;
        if verdict == Verdict::IgnoredBySearch
            || is_folder && folder.max_depth.is_some_and(too_deep)
            || !is_folder && (!kind.is_file() || !self.scope.admits(&path))
            || is_ignored && !rules.is_tracked(&path)
        {
            return None;
        }
        let has_dot = is_hidden(&path);
        if !is_folder && !has_dot && !is_ignored {
            folder.has_files.store(true, Ordering::Relaxed);
        }

        let matches = |glob: &&Glob| self.filter_matches(glob, &path, is_folder);
        // The last filter that matches decides.
        let filter = self.filters.iter().rev().find(matches);
        let passes = filter.map_or_else(
            || is_folder || self.filters.iter().all(|glob| glob.negated),
            |glob| !glob.negated,
        );
        let outside = |glob: &Glob| !is_folder && !glob.matches(self.inside(&path), &path, false);
        if !passes || folder.glob.as_ref().is_some_and(outside) {
            return None;
        }
        let stays_hidden = has_dot
            && !self.with_hidden
            && verdict != Verdict::Included
            && filter.is_none()
            && !self.filters.iter().chain(&folder.glob).any(|glob| glob.names_hidden(&path));
        let exclusion = match is_ignored {
            true => Some(Exclusion::Ignored),
            false => above.or(stays_hidden.then_some(Exclusion::Hidden)),
        };
        if !is_folder && exclusion.is_none() {
            folder.has_files.store(true, Ordering::Relaxed);
            let unused = self.filters.iter().filter(|glob| glob.selected_nothing());
            unused.filter(matches).chain(&folder.glob).for_each(Glob::record_file);
        }
        if self.scope.unreadable(&path, is_folder).is_some() {
            let slash = if is_folder { "/" } else { "" };
            return Some(
                self.shown(&path).map_or(Outcome::Unusable, |it| Outcome::Protected(it + slash)),
            );
        }
        let entry = Entry { path, rules: is_folder.then(|| rules.clone()), exclusion };
        Some(if exclusion.is_some() && above.is_none() {
            Outcome::SetAside(entry)
        } else {
            Outcome::Kept(entry)
        })
    }

    /// A filter is tried on the path from the folder, and on the path from the root.
    fn filter_matches(&self, glob: &Glob, path: &Path, is_folder: bool) -> bool {
        let inside = self.inside(path);
        let shown = self.folder.shown.join(inside);
        let from_root = (path.strip_prefix(self.scope.root()))
            .unwrap_or_else(|_| shown.strip_prefix("/").unwrap_or(&shown));
        glob.matches(inside, path, is_folder)
            || from_root != inside && glob.matches(from_root, path, is_folder)
    }
}
