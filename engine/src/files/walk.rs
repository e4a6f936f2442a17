//! Finding the files that paths and globs name. `grep`, replaces and rewrites all come this way.
//!
//! Ignore rules come first: a glob only narrows what they leave. Hidden entries, and ignored ones that
//! git tracks, are set aside unopened, for the caller to ask which of them match.

mod descent;
mod glob;
pub(crate) mod parallel;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use hledit_core::excerpt;

pub(crate) use descent::Exclusion;
use descent::{Descent, Entry, Folder, Outcome};
use glob::Glob;
pub(crate) use glob::has_wildcard;

use crate::diagnostic::{ArgumentError, Error, ErrorKind, MAX_PATH_BYTES, Notice};
use crate::disk::Source;
use crate::disk::seam::{Step, attempt};
use crate::files::protect::is_in_version_store;
use crate::files::scope::{Scope, with_slashes};
use crate::files::suggest;

/// A file that was named, or met in a walk.
#[derive(Debug)]
pub(crate) struct Found {
    /// The path as the request would write it.
    pub shown: String,
    pub path: PathBuf,
    /// Whether the request named this very file, so that its faults are refusals.
    pub named: bool,
    /// Why the walk set it aside, if it did.
    pub exclusion: Option<Exclusion>,
}

impl Found {
    pub fn open(&self) -> Result<Source, ErrorKind> {
        Ok(if self.named { Source::open(&self.path)? } else { Source::open_listed(&self.path)? })
    }

    /// The bytes of a file that is not text, to tell whether it would have matched.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        self.open().ok()?.read().ok()
    }

    /// The path as an edit's result gives it: with no `./` that the walk put there.
    pub fn result_name(&self) -> &str {
        self.shown.strip_prefix("./").filter(|_| !self.named).unwrap_or(&self.shown)
    }
}

/// What a walk kept, in path order and each file once.
pub(crate) struct Walked<T> {
    pub kept: Vec<(Found, T)>,
    /// The files and folders that could not be used.
    pub skipped: usize,
    /// The globs and folders that gave no file, and the protected paths that were met.
    pub notices: Vec<Notice>,
}

/// Says of a file whether to keep it, and with what. An error skips a file that was not named.
pub(crate) trait Visit<T>: Fn(&Found) -> Result<Option<T>, ErrorKind> + Sync {}

impl<T, F: Fn(&Found) -> Result<Option<T>, ErrorKind> + Sync> Visit<T> for F {}

/// Makes the files at or under a resolved path whole, if a killed call left them half changed.
type Settle<'s> = &'s dyn Fn(&Path) -> Result<(), ErrorKind>;

/// The files of one request.
pub(crate) struct Walk<'a> {
    scope: &'a Scope,
    /// The files that were named, as written and resolved.
    files: Vec<(String, PathBuf)>,
    folders: Vec<Folder>,
    filters: Vec<Glob>,
    with_hidden: bool,
    deadline: Option<Instant>,
    /// What the last run set aside, each with the index of its folder.
    set_aside: Mutex<Vec<(usize, Vec<Entry>)>>,
}

impl<'a> Walk<'a> {
    /// `paths` are files, folders or globs, and the root if there are none. `globs` filter what is
    /// found under folders.
    pub fn new(
        scope: &'a Scope,
        paths: &[String],
        globs: &[String],
        with_hidden: bool,
        settle: Settle,
    ) -> Result<Self, Error> {
        let filters = globs.iter().map(|glob| Glob::filter(glob, scope.root()));
        let filters = filters.collect::<Result<_, _>>()?;
        let (files, folders, set_aside) = Default::default();
        let mut walk =
            Self { scope, files, folders, filters, with_hidden, deadline: None, set_aside };
        if paths.is_empty() {
            walk.add(PathBuf::new(), None, None, settle)?;
        }
        for path in paths {
            if path.is_empty() || path.len() > MAX_PATH_BYTES {
                return Err(ErrorKind::from(ArgumentError::Path(excerpt(path))).at(path));
            }
            let parts: Vec<_> = Path::new(path).iter().filter_map(|part| part.to_str()).collect();
            // A name such as `[id]` is a file or a folder before it is a glob.
            let wild = (0..parts.len()).find(|&index| {
                has_wildcard(parts[index])
                    && !scope.exists(&PathBuf::from_iter(&parts[..=index]).to_string_lossy())
            });
            match wild.map(|index| parts.split_at(index)) {
                None => walk.add(path.into(), None, None, settle)?,
                Some((folder, rest)) => {
                    // In a glob, `src\*.py` would pass for an escaped star.
                    if let Err(slip @ ErrorKind::Argument(_)) = scope.resolve_folder(path) {
                        return Err(slip.at(path));
                    }
                    let glob = Glob::path(path, rest)?;
                    let is_bounded = rest.last().is_some_and(|last| has_wildcard(last))
                        && !path.contains("**")
                        && !path.ends_with('/');
                    walk.add(
                        folder.iter().collect(),
                        Some(glob),
                        is_bounded.then_some(rest.len()),
                        settle,
                    )?;
                }
            }
        }
        Ok(walk)
    }

    fn add(
        &mut self,
        shown: PathBuf,
        glob: Option<Glob>,
        max_depth: Option<usize>,
        settle: Settle,
    ) -> Result<(), Error> {
        let (scope, name) = (self.scope, shown_or_dot(&shown));
        let add = || {
            let path = scope.resolve_folder(&name)?;
            settle(&path)?;
            if attempt(Step::Read, || path.metadata())?.is_dir() || glob.is_some() {
                let has_files = AtomicBool::new(false);
                self.folders.push(Folder { shown, path, glob, max_depth, has_files });
            } else {
                self.files.push((name.clone(), scope.resolve(&name)?));
            }
            Ok(())
        };
        add().map_err(|kind| suggest::hinted(scope, ErrorKind::at(kind, &name)))
    }

    /// Has the walk pass over all that it has not reached by `deadline`.
    #[cfg_attr(not(feature = "syntax"), expect(dead_code))]
    pub fn until(self, deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..self }
    }

    /// Calls `visit` on each file, in parallel. Symlinks under a folder are not followed.
    pub fn run<T: Send>(&self, visit: impl Visit<T>) -> Result<Walked<T>, Error> {
        let (mut kept, mut skipped, mut protected) = (Vec::new(), 0, Vec::new());
        for (shown, path) in &self.files {
            let found =
                Found { shown: shown.clone(), path: path.clone(), named: true, exclusion: None };
            kept.extend(visit(&found).map_err(|kind| kind.at(shown))?.map(|value| (found, value)));
        }
        let (root, mut set_aside) = (self.scope.root(), Vec::new());
        for (index, folder) in self.folders.iter().enumerate() {
            if is_in_version_store(root, &folder.path) {
                continue;
            }
            let mut entries = Vec::new();
            for outcome in self.descend(folder, vec![Entry::start(root, folder)], &visit) {
                match outcome {
                    Outcome::Kept(file) => kept.push(file),
                    Outcome::SetAside(entry) => entries.push(entry),
                    Outcome::Protected(shown) => protected.push(shown),
                    Outcome::Unusable => skipped += 1,
                }
            }
            set_aside.push((index, entries));
        }
        *self.set_aside.lock().unwrap_or_else(PoisonError::into_inner) = set_aside;
        protected.sort();
        protected.dedup();

        let filters = self.filters.iter().filter(|_| !self.folders.is_empty());
        let empty_globs = (self.folders.iter().flat_map(|folder| &folder.glob).chain(filters))
            .filter(|glob| glob.selected_nothing())
            .map(|glob| glob.written.clone());
        let empty_folders = (self.folders.iter())
            .filter(|folder| folder.glob.is_none() && !folder.has_files.load(Ordering::Relaxed))
            .map(|folder| shown_or_dot(&folder.shown));
        let notices = [
            Notice::listing(Notice::EmptyGlobs, empty_globs),
            Notice::listing(Notice::EmptyFolders, empty_folders),
            Notice::listing(Notice::Protected, protected),
        ];
        Ok(Walked {
            kept: in_order(kept),
            skipped,
            notices: notices.into_iter().flatten().collect(),
        })
    }

    /// Calls `visit` on the files that the last [`run`](Self::run) set aside. Those that it kept
    /// by another route, which are among `seen`, are left out.
    pub fn hidden<T: Send, S: Sync>(
        &self,
        seen: &[(Found, S)],
        visit: impl Visit<T>,
    ) -> Vec<(Found, T)> {
        let visit = |found: &Found| match seen.binary_search_by(|(it, _)| it.path.cmp(&found.path))
        {
            Ok(_) => Ok(None),
            Err(_) => visit(found),
        };
        let set_aside = self.set_aside.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let outcomes = (set_aside.into_iter())
            .flat_map(|(index, entries)| self.descend(&self.folders[index], entries, &visit));
        let kept =
            outcomes.filter_map(|it| if let Outcome::Kept(it) = it { Some(it) } else { None });
        in_order(kept.collect())
    }

    fn descend<T: Send>(
        &self,
        folder: &Folder,
        starts: Vec<Entry>,
        visit: &impl Visit<T>,
    ) -> Vec<Outcome<(Found, T)>> {
        let (scope, filters, with_hidden) = (self.scope, &self.filters, self.with_hidden);
        Descent { scope, folder, filters, with_hidden, deadline: self.deadline }.run(
            starts,
            |shown, path, exclusion| {
                let found = Found { shown, path, named: false, exclusion };
                match visit(&found) {
                    Ok(value) => value.map(|value| Outcome::Kept((found, value))),
                    Err(_) => Some(Outcome::Unusable),
                }
            },
        )
    }
}

/// The notices that name `files`, which were set aside and do match. `name` spells each.
pub(crate) fn passed_over<'f>(
    files: impl IntoIterator<Item = &'f Found>,
    name: impl Fn(&Found) -> &str,
) -> impl Iterator<Item = Notice> {
    let (mut hidden, mut ignored) = (Vec::new(), Vec::new());
    for found in files {
        let list =
            if found.exclusion == Some(Exclusion::Ignored) { &mut ignored } else { &mut hidden };
        list.push(name(found).to_owned());
    }
    let hidden = Notice::listing(Notice::HiddenMatches, hidden);
    hidden.into_iter().chain(Notice::listing(Notice::IgnoredMatches, ignored))
}

fn shown_or_dot(shown: &Path) -> String {
    with_slashes(shown.to_str().filter(|shown| !shown.is_empty()).unwrap_or("."))
}

/// In path order, and each file once.
fn in_order<T>(mut kept: Vec<(Found, T)>) -> Vec<(Found, T)> {
    kept.sort_by(|(a, _), (b, _)| a.path.cmp(&b.path).then(b.named.cmp(&a.named)));
    kept.dedup_by(|(a, _), (b, _)| a.path == b.path);
    kept
}
