//! The search for other files that still use what a call took away.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use hledit_core::{NameFault, NamePlace, SyntaxNotice, excerpt};
use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{Name, Names, Need, Role};
use super::files::{ChangedFile, Files, When};
use super::imports::{Reach, Resolver, python_root};
use super::local::line_of;
use super::package;
use super::reader::Dialect;
use super::versions::Versions;
use super::words::Words;

/// One notice lists at most this many uses.
const MAX_PLACES: usize = 5;

/// What follows the name of a file or folder in a script's import of it.
const PATH_ENDS: [&str; 6] = ["'", "\"", ".", "/'", "/\"", "/index"];

/// How a file imports the index of its own folder, or of one above.
const NAMELESS_IMPORTS: [&str; 8] =
    ["'.'", "\".\"", "..'", "..\"", "./'", "./\"", "./index", ". import"];

/// What other files can no longer get from one path.
pub(super) struct Loss<'a> {
    /// The index of its change.
    pub change: usize,
    path: &'a Path,
    dialect: Dialect,
    /// The names that went, or `None` if any may have.
    names: Option<FxHashSet<Name>>,
    is_file_gone: bool,
}

impl<'a> Loss<'a> {
    pub fn of(
        index: usize,
        change: &ChangedFile<'a>,
        versions: Option<&Versions>,
        files: &Files,
    ) -> Option<Self> {
        let (path, dialect) = (change.path, Dialect::importing(change.path)?);
        change.old.filter(|_| path.starts_with(files.project.root()))?;
        let exports = |names: &Names| {
            let exports = names.facts.iter().filter(|fact| dialect.exports(&fact.role));
            FxHashSet::from_iter(exports.map(|fact| fact.name.clone()))
        };
        let is_edited = change.new.is_some() && change.origin.is_none_or(|origin| origin == path);
        let mut names = match (is_edited, dialect) {
            (true, _) => {
                let (old, new) = versions.and_then(|it| Some((it.old.as_ref()?, &it.new)))?;
                let stars = FxHashSet::from_iter(new.with(&Role::ImportAll).map(|it| &it.name));
                let keeps_stars = old.with(&Role::ImportAll).all(|it| stars.contains(&it.name));
                keeps_stars.then(|| &exports(old) - &exports(new))
            }
            (false, Dialect::Go) => Some(exports(&*files.at(When::Before).names(path)?)),
            (false, _) => None,
        };
        if let (Dialect::Go, Some(names)) = (dialect, &mut names) {
            names.retain(|name| !matches!(name.as_str(), "init" | "main"));
        }
        let is_file_gone = change.new.is_none();
        let is_loss = names.as_ref().is_none_or(|names| !names.is_empty());
        is_loss.then_some(Self { change: index, path, dialect, names, is_file_gone })
    }

    /// Words of which a file must have one to import from the path: its name, and those of the
    /// folders whose index passes names on. Those folders are added to `indexed`, since a file
    /// inside one can import the index without a name.
    fn module_words(&self, files: &Files, indexed: &mut FxHashSet<&'a Path>) -> Vec<String> {
        let before = files.at(When::Before);
        let name =
            |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (stem, folder) = (self.stem(), self.path.parent().unwrap_or(self.path));
        let (index, star): (&[&str], _) = match self.dialect {
            Dialect::Go => {
                return Vec::from_iter(package::import_path(before, folder).map(|(_, path)| path));
            }
            Dialect::Rust if matches!(stem, "lib" | "main") => return vec!["crate".into()],
            Dialect::Rust => return vec![if stem == "mod" { name(folder) } else { stem.into() }],
            Dialect::Python => (&["__init__.py"], "import *"),
            Dialect::Script => (&["index.ts", "index.tsx", "index.js", "index.mjs"], "export *"),
        };
        let is_index = matches!(stem, "__init__" | "index");
        let mut words = Vec::from_iter((!is_index).then(|| stem.to_owned()));
        for above in folder.ancestors().take_while(|it| it.starts_with(files.project.root())) {
            let indexes = index.iter().map(|name| above.join(name)).filter(|it| before.has(it));
            let passes_on = indexes.filter_map(|it| before.text(&it)).any(|it| it.contains(star));
            if passes_on || is_index && above == folder {
                words.push(name(above));
                indexed.insert(above);
            }
        }
        match self.dialect {
            Dialect::Script => {
                words.iter().flat_map(|word| PATH_ENDS.map(|end| format!("/{word}{end}"))).collect()
            }
            _ => words,
        }
    }

    /// Whether an import is spelled like one that this loss could break.
    fn may_break(&self, module: &str, members: &[Name]) -> bool {
        if !self.is_file_gone {
            return members.iter().any(|member| self.has(member));
        }
        let stem = self.stem();
        matches!(stem, "__init__" | "index" | "mod")
            || module.contains(stem)
            || members.iter().any(|member| member == stem)
    }

    /// The file's name up to its first dot.
    fn stem(&self) -> &str {
        self.path.file_prefix().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    fn has(&self, name: &str) -> bool {
        self.names.as_ref().is_none_or(|names| names.contains(name))
    }
}

/// One use of something that is gone.
struct Broken {
    /// The index of the loss.
    loss: usize,
    at: usize,
    /// The member that is gone, unless it is the whole module.
    name: Name,
    is_of_module: bool,
}

/// A notice for each loss that leaves uses behind, with the index of its change.
pub(super) fn search(losses: &[Loss], files: &Files) -> Vec<(usize, SyntaxNotice)> {
    let before = files.at(When::Before);
    let python = losses.iter().filter(|loss| loss.dialect == Dialect::Python);
    let roots = BTreeSet::from_iter(python.filter_map(|loss| python_root(before, loss.path)));
    let roots = Vec::from_iter(roots);
    let by_path = FxHashMap::from_iter(losses.iter().map(|loss| loss.path).zip(0..));

    // For each loss and kind, the first places and the number of files.
    let mut found = BTreeMap::<(usize, bool), (Vec<NamePlace>, usize)>::new();
    let after = files.at(When::After);
    for user in candidates(losses, files) {
        let Some(names) = after.names(&user) else { continue };
        let Some(text) = after.text(&user) else { continue };
        let mut uses = match Dialect::of(&user) {
            Some(Dialect::Go) if package::is_left_out(&user, &text) => continue,
            Some(Dialect::Go) => broken_in_go((&user, &names), losses, files),
            _ => broken_imports((&user, &names), (losses, &by_path), &roots, files),
        };
        uses.sort_by_key(|broken| broken.at);
        let (mut named, mut counted) = (FxHashSet::default(), FxHashSet::default());
        for Broken { loss, at, name, is_of_module } in uses {
            let (places, total) = found.entry((loss, is_of_module)).or_default();
            *total += usize::from(counted.insert((loss, is_of_module)));
            if places.len() < MAX_PLACES && named.insert((loss, name.clone())) {
                let path = Some(files.project.shown(&user));
                places.push(NamePlace { name: excerpt(&name), path, line: line_of(&text, at) });
            }
        }
    }
    let notices = found.into_iter().map(|((loss, is_of_module), (places, total))| {
        let fault = if is_of_module { NameFault::FileGone } else { NameFault::NameGone };
        (losses[loss].change, SyntaxNotice::Names { fault, places, total })
    });
    notices.collect()
}

/// The files that have the words that a use of a loss needs, the nearest first.
fn candidates(losses: &[Loss], files: &Files) -> Vec<PathBuf> {
    let Some(first) = losses.first() else { return Vec::new() };
    let (mut alone, mut modules, mut names) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    let (mut indexed, nameless) = (FxHashSet::default(), Words::new(NAMELESS_IMPORTS));
    for loss in losses {
        // A default import does not spell the name.
        let needs_name = !loss.is_file_gone && !loss.has("default");
        if needs_name { &mut modules } else { &mut alone }
            .extend(loss.module_words(files, &mut indexed));
        names.extend(loss.names.iter().flatten());
    }
    let (alone, modules, names) = (Words::new(alone), Words::new(modules), Words::new(names));
    let dialects = BTreeSet::from_iter(losses.iter().map(|loss| loss.dialect));
    let go = losses.iter().filter(|loss| loss.dialect == Dialect::Go);
    let packages = FxHashSet::from_iter(go.map(|loss| loss.path.parent()));
    // Only its own package can use a Go name that starts with a small letter.
    let is_private = losses.iter().all(|loss| {
        let mut names = loss.names.iter().flatten();
        loss.dialect == Dialect::Go
            && !loss.is_file_gone
            && !names.any(|it| it.starts_with(char::is_uppercase))
    });

    let is_source = |path: &Path| Dialect::of(path).is_some_and(|it| dialects.contains(&it));
    let is_hit = |path: &Path, text: &[u8]| {
        alone.occur_in(text)
            || path.ancestors().any(|above| indexed.contains(above)) && nameless.occur_in(text)
            || names.occur_in(text) && (packages.contains(&path.parent()) || modules.occur_in(text))
    };
    let after = files.at(When::After);
    let mut paths = if is_private {
        let siblings = packages.iter().filter_map(|&folder| package::files_in(after, folder?));
        let has_words =
            |path: &PathBuf| after.text(path).is_some_and(|it| is_hit(path, it.as_bytes()));
        siblings.flatten().filter(has_words).collect()
    } else {
        let hits = files.project.search(&is_source, &is_hit);
        if hits.is_cut_short {
            files.cut_short();
        }
        hits.paths
    };
    paths.retain(|path| files.change(path).is_none());
    let changed = files.changes().filter(|change| is_source(change.path));
    let changed =
        changed.filter(|it| it.new.is_some_and(|new| is_hit(it.path, new.body().as_bytes())));
    paths.extend(changed.map(|change| change.path.to_owned()));
    paths.sort_by_cached_key(|path| {
        let shared = path.iter().zip(first.path).take_while(|(a, b)| a == b).count();
        (std::cmp::Reverse(shared), path.clone())
    });
    paths
}

/// The imports of `user` that led through a loss before the call, and lead nowhere after it.
fn broken_imports(
    (user, names): (&Path, &Names),
    (losses, by_path): (&[Loss], &FxHashMap<&Path, usize>),
    python_roots: &[PathBuf],
    files: &Files,
) -> Vec<Broken> {
    let [before, after] =
        [When::Before, When::After].map(|it| Resolver::new(files.at(it), python_roots));
    let origin = files.change(user).and_then(|change| change.origin).unwrap_or(user);
    let mut seen = FxHashSet::default();
    let mut imports =
        Vec::from_iter(names.facts.iter().filter(|it| matches!(it.role, Role::Import(_))));
    imports.sort_by_key(|fact| fact.at);
    let broken = imports.into_iter().filter_map(|fact| {
        let Role::Import(members) = &fact.role else { return None };
        seen.insert((&fact.name, members)).then_some(())?;
        // Following an import may take a parse, so those that no loss can break are passed over.
        losses.iter().find(|loss| loss.may_break(&fact.name, members))?;
        let Reach::Missing(member) = after.follow(user, &fact.name, members) else { return None };
        let Reach::Found(way) = before.follow(origin, &fact.name, members) else { return None };
        let mut passed = way.iter().rev().filter_map(|file| by_path.get(file.as_path()).copied());
        let loss = passed.find(|&loss| match &member {
            Some(member) => losses[loss].has(member),
            None => losses[loss].is_file_gone,
        })?;
        let is_of_module = losses[loss].is_file_gone;
        let name = member.filter(|_| !is_of_module).unwrap_or_default();
        Some(Broken { loss, at: fact.at, name, is_of_module })
    });
    broken.collect()
}

/// The uses in the Go file `user` of names that its own package, or one that it imports, has lost.
fn broken_in_go((user, names): (&Path, &Names), losses: &[Loss], files: &Files) -> Vec<Broken> {
    let [before, after] = [When::Before, When::After].map(|when| files.at(when));
    let (unbound, imports) = (names.unbound(), Vec::from_iter(package::imports(names)));
    let module = user.parent().and_then(|it| package::import_path(after, it)).map(|it| it.0);
    let mut broken = Vec::new();
    for (index, loss) in losses.iter().enumerate().filter(|(_, it)| it.dialect == Dialect::Go) {
        let Some(folder) = loss.path.parent() else { continue };
        let path = package::import_path(before, folder).filter(|it| Some(it.0) == module);
        let import = path.and_then(|(_, path)| imports.iter().find(|it| it.fact.name == path));
        let is_beside = user.parent() == Some(folder) && user != loss.path;
        let old = (is_beside || import.is_some()).then(|| before.names(loss.path)).flatten();
        let Some(package) = old.as_deref().and_then(Names::package) else { continue };
        if let Some(import) = import
            && package::files_in(after, folder).is_some_and(|all| all.is_empty())
        {
            let name = Name::default();
            broken.push(Broken { loss: index, at: import.fact.at, name, is_of_module: true });
            continue;
        }
        let is_own = is_beside && names.package() == Some(package) && !names.has(&Role::AnyBinding);
        let qualifier = import.map(|it| if it.is_certain { it.name } else { package });
        let mut seen = FxHashSet::default();
        for (fact, used) in unbound.iter().filter(|(_, used)| used.need == Need::Certain) {
            let name = match &used.member {
                Some(member) if qualifier == Some(&fact.name) => member,
                _ if is_own && !imports.iter().any(|it| it.name == fact.name) => &fact.name,
                _ => continue,
            };
            if loss.has(name)
                && seen.insert(name)
                && package::lacks(after, (folder, package), name, user)
            {
                let name = name.clone();
                broken.push(Broken { loss: index, at: fact.at, name, is_of_module: false });
            }
        }
    }
    broken
}
