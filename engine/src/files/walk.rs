//! Finding the files that paths and globs name. `grep`, replaces and rewrites all come this way.
//!
//! Ignore rules are ripgrep's, and come first: a glob only narrows what they leave. Hidden entries
//! are set aside unopened, so that they cost nothing unless the caller asks which of them match.

mod glob;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use hledit_core::excerpt;
use ignore::{DirEntry, WalkBuilder, WalkState};

use glob::{Glob, has_wildcard};

use crate::call::Call;
use crate::diagnostic::argument_error::{ArgumentError, MAX_PATH_BYTES};
use crate::diagnostic::error::Error;
use crate::diagnostic::kind::ErrorKind;
use crate::diagnostic::notice::Notice;
use crate::disk::Source;
use crate::disk::seam::{Step, attempt};
use crate::files::scope::with_slashes;
use crate::files::suggest;
use crate::files::version::Version;

const GIT: &str = ".git";
const UNPOISONED: &str = "pushing does not panic";

/// A file that was named, or met in a walk.
#[derive(Debug)]
pub(crate) struct Found {
    /// The path as the request would write it.
    pub shown: String,
    pub path: PathBuf,
    /// Whether the request named this very file, so that its faults are refusals.
    pub named: bool,
}

impl Found {
    pub fn open(&self) -> Result<Source, ErrorKind> {
        Ok(if self.named { Source::open(&self.path)? } else { Source::open_listed(&self.path)? })
    }

    pub fn load(&self, call: &Call) -> Result<Version, ErrorKind> {
        Version::read(&self.open()?, call.codec)
    }

    /// The bytes of a file that [`load`](Self::load) refuses, to tell whether it would have matched.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        self.open().ok()?.read().ok()
    }

    /// The path as an edit's result gives it: with no `./` that the walk put there.
    #[cfg_attr(not(feature = "syntax"), allow(dead_code))]
    pub fn result_name(&self) -> &str {
        self.shown.strip_prefix("./").filter(|_| !self.named).unwrap_or(&self.shown)
    }
}

/// What a walk kept, in path order and each file once.
pub(crate) struct Walked<T> {
    pub kept: Vec<(Found, T)>,
    /// The files and folders that could not be used.
    pub skipped: usize,
    /// The globs and folders that gave no file.
    pub notices: Vec<Notice>,
}

/// Says of a file whether to keep it, and with what. An error skips a file that was not named.
pub(crate) trait Visit<T>: Fn(&Found) -> Result<Option<T>, ErrorKind> + Sync {}

impl<T, F: Fn(&Found) -> Result<Option<T>, ErrorKind> + Sync> Visit<T> for F {}

/// The files of one request.
pub(crate) struct Walk<'a> {
    call: &'a Call<'a>,
    /// The files that were named, as written and resolved.
    files: Vec<(String, PathBuf)>,
    folders: Vec<Folder>,
    filters: Vec<Glob>,
    with_hidden: bool,
}

/// A folder that was named, or that a glob starts in.
struct Folder {
    shown: PathBuf,
    path: PathBuf,
    /// The rest of the path, if that was a glob.
    glob: Option<Glob>,
    /// How many levels down the glob can reach.
    max_depth: Option<usize>,
    /// Whether a walk met a file that no ignore rule covers.
    has_files: AtomicBool,
    /// The hidden files and folders that were set aside.
    hidden: Mutex<Vec<PathBuf>>,
}

/// Gathers from the threads of a walk.
struct Gathered<T> {
    kept: Mutex<Vec<(Found, T)>>,
    skipped: AtomicUsize,
}

impl<'a> Walk<'a> {
    /// `paths` are files, folders or globs, and the root if there are none. `globs` filter what is
    /// found under folders.
    pub fn new(
        call: &'a Call,
        paths: &[String],
        globs: &[String],
        with_hidden: bool,
    ) -> Result<Self, Error> {
        let filters = globs.iter().map(|glob| Glob::filter(glob, call.scope.root()));
        let filters = filters.collect::<Result<_, _>>()?;
        let mut walk = Self { call, files: Vec::new(), folders: Vec::new(), filters, with_hidden };
        if paths.is_empty() {
            walk.add(PathBuf::new(), None, None)?;
        }
        for path in paths {
            if path.is_empty() || path.len() > MAX_PATH_BYTES {
                return Err(ErrorKind::from(ArgumentError::Path(excerpt(path))).at(path));
            }
            let parts: Vec<_> = Path::new(path).iter().filter_map(|part| part.to_str()).collect();
            // A name such as `[id]` is a file or a folder before it is a glob.
            let wild = (0..parts.len()).find(|&index| {
                has_wildcard(parts[index])
                    && !call.scope.exists(&PathBuf::from_iter(&parts[..=index]).to_string_lossy())
            });
            match wild.map(|index| parts.split_at(index)) {
                None => walk.add(path.into(), None, None)?,
                Some((folder, rest)) => {
                    // In a glob, `src\*.py` would pass for an escaped star.
                    if let Err(slip @ ErrorKind::Argument(_)) = call.scope.resolve_folder(path) {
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
    ) -> Result<(), Error> {
        let (call, name) = (self.call, shown_or_dot(&shown));
        let add = || {
            let path = call.scope.resolve_folder(&name)?;
            call.settle(|other| other.starts_with(&path))?;
            if attempt(Step::Read, || path.metadata())?.is_dir() || glob.is_some() {
                let (has_files, hidden) = Default::default();
                self.folders.push(Folder { shown, path, glob, max_depth, has_files, hidden });
            } else {
                self.files.push((name.clone(), call.scope.resolve(&name)?));
            }
            Ok(())
        };
        add().map_err(|kind| suggest::hinted(&call.scope, ErrorKind::at(kind, &name)))
    }

    /// Calls `visit` on each file, in parallel. Symlinks under a folder are not followed.
    pub fn run<T: Send>(&self, visit: impl Visit<T>) -> Result<Walked<T>, Error> {
        let gathered = Gathered::new();
        for (shown, path) in &self.files {
            let found = Found { shown: shown.clone(), path: path.clone(), named: true };
            gathered.offer(found, &visit).map_err(|kind| kind.at(shown))?;
        }
        for folder in self.folders.iter().filter(|folder| !self.is_in_git(folder)) {
            let starts = std::slice::from_ref(&folder.path);
            self.walk(folder, starts, self.with_hidden, &gathered, &visit);
        }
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
        ];
        Ok(gathered.finish(notices.into_iter().flatten().collect()))
    }

    /// Calls `visit` on the hidden files that [`run`](Self::run) passed over. Those that it kept
    /// by another route, which are among `seen`, are left out.
    pub fn hidden<T: Send, S: Sync>(
        &self,
        seen: &[(Found, S)],
        visit: impl Visit<T>,
    ) -> Vec<(Found, T)> {
        let gathered = Gathered::new();
        let visit = |found: &Found| match seen.binary_search_by(|(it, _)| it.path.cmp(&found.path))
        {
            Ok(_) => Ok(None),
            Err(_) => visit(found),
        };
        for folder in &self.folders {
            let starts = folder.hidden.lock().expect(UNPOISONED).clone();
            self.walk(folder, &starts, true, &gathered, &visit);
        }
        gathered.finish(Vec::new()).kept
    }

    fn is_in_git(&self, folder: &Folder) -> bool {
        let path = folder.path.strip_prefix(self.call.scope.root()).unwrap_or(&folder.path);
        path.iter().any(|part| part == GIT)
    }

    /// Walks `starts`, which are `folder` or entries under it.
    fn walk<T: Send>(
        &self,
        folder: &Folder,
        starts: &[PathBuf],
        with_hidden: bool,
        gathered: &Gathered<T>,
        visit: &impl Visit<T>,
    ) {
        let Some((first, others)) = starts.split_first() else { return };
        // Only with `require_git` do the `.gitignore` files above a repository stop at its edge.
        let in_repository = folder.path.ancestors().any(|above| above.join(GIT).exists());
        let mut builder = WalkBuilder::new(first);
        others.iter().for_each(|start| _ = builder.add(start));
        builder
            .current_dir(self.call.scope.root())
            .add_custom_ignore_filename(".rgignore")
            .require_git(in_repository)
            .hidden(false)
            .filter_entry(|entry| entry.file_name() != GIT);
        let rules = (!with_hidden).then(|| builder.build_matchers().remove(0));
        builder.build_parallel().run(|| {
            let mut rules = rules.clone();
            Box::new(move |entry| {
                // A rule such as `!.github` in an ignore file shows a hidden entry.
                let is_hidden = |inside: &Path, is_folder| {
                    rules.as_mut().is_some_and(|it| !it.matched(inside, is_folder).is_whitelist())
                };
                let outcome =
                    entry.ok().and_then(|it| self.consider(folder, it, is_hidden, gathered, visit));
                outcome.unwrap_or_else(|| {
                    gathered.skipped.fetch_add(1, Ordering::Relaxed);
                    WalkState::Continue
                })
            })
        });
    }

    /// `None` is an entry that is skipped and counted. `is_hidden` is asked of names with a dot.
    fn consider<T>(
        &self,
        folder: &Folder,
        entry: DirEntry,
        is_hidden: impl FnOnce(&Path, bool) -> bool,
        gathered: &Gathered<T>,
        visit: &impl Visit<T>,
    ) -> Option<WalkState> {
        let (kind, path) = (entry.file_type()?, entry.path());
        let (inside, is_folder) = (path.strip_prefix(&folder.path).ok()?, kind.is_dir());
        if inside.as_os_str().is_empty() {
            return Some(WalkState::Continue);
        }
        let too_deep = || folder.max_depth.is_some_and(|depth| inside.iter().count() >= depth);
        if if is_folder { too_deep() } else { !kind.is_file() || !self.call.scope.admits(path) } {
            return Some(WalkState::Skip);
        }
        let has_dot = entry.file_name().as_encoded_bytes().starts_with(b".");
        if !is_folder && !has_dot {
            folder.has_files.store(true, Ordering::Relaxed);
        }

        let shown = folder.shown.join(inside);
        let from_root = (path.strip_prefix(self.call.scope.root()))
            .unwrap_or_else(|_| shown.strip_prefix("/").unwrap_or(&shown));
        let matches = |glob: &&Glob| {
            glob.matches(inside, path, is_folder)
                || from_root != inside && glob.matches(from_root, path, is_folder)
        };
        // The last filter that matches decides.
        let filter = self.filters.iter().rev().find(matches);
        let passes = filter.map_or_else(
            || is_folder || self.filters.iter().all(|glob| glob.negated),
            |glob| !glob.negated,
        );
        let outside_glob = |glob: &Glob| !is_folder && !glob.matches(inside, path, false);
        if !passes || folder.glob.as_ref().is_some_and(outside_glob) {
            return Some(WalkState::Skip);
        }
        if has_dot
            && filter.is_none()
            && !self.filters.iter().chain(&folder.glob).any(|glob| glob.names_hidden(path))
            && is_hidden(inside, is_folder)
        {
            folder.hidden.lock().expect(UNPOISONED).push(entry.into_path());
            return Some(WalkState::Skip);
        }
        if !is_folder {
            folder.has_files.store(true, Ordering::Relaxed);
            let unused = self.filters.iter().filter(|glob| glob.selected_nothing());
            unused.filter(matches).chain(&folder.glob).for_each(Glob::record_file);
            let shown = with_slashes(shown.to_str()?);
            gathered.offer(Found { shown, path: entry.into_path(), named: false }, visit).ok()?;
        }
        Some(WalkState::Continue)
    }
}

/// The files that `path` selects if it is a glob, or else `path` itself.
pub(crate) fn expand(call: &Call, path: &str) -> Vec<String> {
    let walk = || Walk::new(call, &[path.to_owned()], &[], false)?.run(|_: &Found| Ok(Some(())));
    let is_glob = has_wildcard(path) && !call.scope.exists(path);
    match is_glob.then(walk) {
        Some(Ok(Walked { kept, .. })) if !kept.is_empty() => {
            kept.into_iter().map(|(found, ())| found.shown).collect()
        }
        _ => vec![path.to_owned()],
    }
}

fn shown_or_dot(shown: &Path) -> String {
    with_slashes(shown.to_str().filter(|shown| !shown.is_empty()).unwrap_or("."))
}

impl<T> Gathered<T> {
    fn new() -> Self {
        Self { kept: Mutex::default(), skipped: AtomicUsize::new(0) }
    }

    fn offer(&self, found: Found, visit: &impl Visit<T>) -> Result<(), ErrorKind> {
        if let Some(value) = visit(&found)? {
            self.kept.lock().expect(UNPOISONED).push((found, value));
        }
        Ok(())
    }

    fn finish(self, notices: Vec<Notice>) -> Walked<T> {
        let mut kept = self.kept.into_inner().expect(UNPOISONED);
        kept.sort_by(|(a, _), (b, _)| a.path.cmp(&b.path).then(b.named.cmp(&a.named)));
        kept.dedup_by(|(a, _), (b, _)| a.path == b.path);
        Walked { kept, skipped: self.skipped.into_inner(), notices }
    }
}
