//! Listing one folder, with the ignore rules that hold in it.
//!
//! The rules and their order are ripgrep's. Its walker is not used, because that opens whatever is
//! named `.gitignore`, a pipe too, and does not tell what it has left out.

use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::files::protect::{REPOSITORY_PARTS, names_version_store};
use crate::files::repository::Repository;
use crate::files::small_file;

/// The files that only search tools obey. The first outranks the second, and both outrank git's.
const SEARCH_FILES: [&str; 2] = [".rgignore", ".ignore"];

/// The names of the entries that change the rules of their folder.
const RULE_NAMES: [&str; 5] = [SEARCH_FILES[0], SEARCH_FILES[1], ".gitignore", ".git", ".jj"];

/// The ignore rules in one folder. In each list, a later file outranks an earlier one.
#[derive(Clone)]
pub(crate) struct Rules {
    search: [Vec<Arc<Gitignore>>; 2],
    /// The first is the user's global file.
    git: Vec<Arc<Gitignore>>,
    repository: Option<Arc<Repository>>,
}

/// What the rules say of an entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Unmentioned,
    /// A rule such as `!.github` names it, which also shows a hidden entry.
    Included,
    IgnoredByGit,
    IgnoredBySearch,
}

/// A folder's entries, but for version stores. A bare repository has none.
pub(crate) struct Listing {
    pub entries: Vec<(PathBuf, FileType)>,
    pub rules: Arc<Rules>,
}

impl Rules {
    /// The rules that the folders above `folder` give it. Global rules start from `root`.
    pub fn above(root: &Path, folder: &Path) -> Arc<Self> {
        let global = Arc::new(GitignoreBuilder::new(root).build_global().0);
        let mut rules = Self { search: Default::default(), git: vec![global], repository: None };
        for above in Vec::from_iter(folder.ancestors().skip(1)).into_iter().rev() {
            rules.enter(above, |name| above.join(name).exists());
        }
        Arc::new(rules)
    }

    /// Adds the rules of `folder`. `has` tells whether it has an entry of some name.
    fn enter(&mut self, folder: &Path, has: impl Fn(&str) -> bool) {
        let own = |name| has(name).then(|| compile(folder, &folder.join(name))).flatten();
        if has(".git") || has(".jj") {
            let repository = Repository::at(folder);
            self.git.truncate(1);
            self.git.extend(compile(folder, &repository.shared_file("info/exclude")));
            self.repository = Some(Arc::new(repository));
        }
        self.git.extend(own(".gitignore"));
        self.search.iter_mut().zip(SEARCH_FILES).for_each(|(list, name)| list.extend(own(name)));
    }

    /// Lists `folder`, which these rules hold above.
    pub fn list(self: &Arc<Self>, folder: &Path) -> io::Result<Listing> {
        let (mut entries, mut special) = (Vec::new(), Vec::new());
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name();
            special.extend(RULE_NAMES.into_iter().chain(REPOSITORY_PARTS).find(|it| name == *it));
            // An entry whose type cannot be had has gone since.
            if let (false, Ok(kind)) = (names_version_store(&name), entry.file_type()) {
                entries.push((entry.path(), kind));
            }
        }
        if REPOSITORY_PARTS.iter().all(|part| special.contains(part)) {
            entries.clear();
        }
        let mut rules = self.clone();
        if !special.is_empty() {
            Arc::make_mut(&mut rules).enter(folder, |name| special.contains(&name));
        }
        Ok(Listing { entries, rules })
    }

    pub fn verdict(&self, path: &Path, is_folder: bool) -> Verdict {
        let ask = |files: &[Arc<Gitignore>], ignored| {
            files.iter().rev().find_map(|file| match file.matched(path, is_folder) {
                Match::None => None,
                Match::Ignore(_) => Some(ignored),
                Match::Whitelist(_) => Some(Verdict::Included),
            })
        };
        (self.search.iter().find_map(|files| ask(files, Verdict::IgnoredBySearch)))
            .or_else(|| ask(&self.git, Verdict::IgnoredByGit))
            .unwrap_or(Verdict::Unmentioned)
    }

    pub fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        matches!(self.verdict(path, is_folder), Verdict::IgnoredByGit | Verdict::IgnoredBySearch)
    }

    /// Whether git tracks the file at `path`, or any file in the folder there.
    pub fn is_tracked(&self, path: &Path) -> bool {
        self.repository.as_ref().is_some_and(|repository| repository.tracks(path))
    }
}

/// The rules in `file`, for the paths under `folder`. As in git, a malformed line matches nothing.
fn compile(folder: &Path, file: &Path) -> Option<Arc<Gitignore>> {
    let mut builder = GitignoreBuilder::new(folder);
    small_file::text(file)?.lines().for_each(|line| _ = builder.add_line(None, line));
    builder.build().ok().filter(|rules| !rules.is_empty()).map(Arc::new)
}

/// Whether the name of the entry at `path` starts with a dot.
pub(crate) fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
