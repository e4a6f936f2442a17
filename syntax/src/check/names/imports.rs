//! Where an import leads, in Python, JavaScript and Rust.

use std::path::{Component, Path, PathBuf};

use ruff_python_stdlib::sys::is_known_standard_library;

use super::facts::{Binding, Name, Role};
use super::files::State;
use super::reader::Dialect;

/// A chain of re-exports is followed this far.
const MAX_DEPTH: usize = 8;

/// What a script's import may leave out, or write as `js` and the like.
const SCRIPT_ENDINGS: [&str; 15] = [
    "ts", "tsx", "d.ts", "js", "jsx", "mts", "d.mts", "mjs", "cts", "d.cts", "cjs", "json", "vue",
    "svelte", "node",
];

/// Endings by which bundlers choose a file for each platform.
const PLATFORMS: [&str; 4] = ["android", "ios", "native", "web"];

/// The outcome of following an import, from the worst to the best.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    /// This member is not there, or else the module is not.
    Missing(Option<Name>),
    Unknown,
    /// It is there, by way of these files.
    Found(Vec<PathBuf>),
}

impl Reach {
    fn best(all: impl IntoIterator<Item = Self>) -> Self {
        all.into_iter().max().unwrap_or(Self::Missing(None))
    }

    fn through(mut self, file: &Path) -> Self {
        if let Self::Found(files) = &mut self {
            files.insert(0, file.to_owned());
        }
        self
    }
}

#[derive(Clone, Copy)]
pub(super) struct Resolver<'r, 'a> {
    state: State<'r, 'a>,
    /// Folders that are known to hold a Python package, which any file may import.
    python_roots: &'r [PathBuf],
    depth: usize,
}

impl<'r, 'a> Resolver<'r, 'a> {
    pub fn new(state: State<'r, 'a>, python_roots: &'r [PathBuf]) -> Self {
        Self { state, python_roots, depth: 0 }
    }

    /// Follows `module`, as the file `importer` spells it, and then each of `members`.
    pub fn follow(self, importer: &Path, module: &str, members: &[Name]) -> Reach {
        let reach = match Dialect::of(importer) {
            _ if self.depth > MAX_DEPTH => None,
            Some(Dialect::Python) => self.python(importer, module, members),
            Some(Dialect::Script) => self.script(importer, module, members.first()),
            Some(Dialect::Rust) => self.rust(importer, module, members),
            _ => None,
        };
        reach.unwrap_or(Reach::Unknown)
    }

    /// Whether `file` exports `name`, itself or by passing on all the names of another module.
    fn export(self, file: &Path, name: &Name) -> Reach {
        let names = Dialect::of(file).and_then(|it| Some((it, self.state.names(file)?)));
        let Some((dialect, names)) = names else { return Reach::Unknown };
        if names.facts.iter().any(|fact| fact.name == *name && dialect.exports(&fact.role)) {
            return Reach::Found(vec![file.to_owned()]);
        }
        // Each of Python's star imports is also noted as `AnyBinding`.
        let stars = Vec::from_iter(names.with(&Role::ImportAll));
        if names.has(&Role::AnyExport) || names.with(&Role::AnyBinding).count() > stars.len() {
            return Reach::Unknown;
        }
        // The more modules each step passes on, the fewer steps are taken.
        let deeper = Self { depth: self.depth + stars.len().max(2).ilog2() as usize, ..self };
        let passed_on = stars.iter().filter(|_| name != "default").map(|star| {
            match deeper.follow(file, &star.name, std::slice::from_ref(name)) {
                // What a missing module would have given is not known.
                Reach::Missing(None) => Reach::Unknown,
                reach => reach,
            }
        });
        Reach::best(passed_on.chain([Reach::Missing(Some(name.clone()))])).through(file)
    }

    fn script(self, importer: &Path, module: &str, member: Option<&Name>) -> Option<Reach> {
        let is_relative = matches!(module.split('/').next(), Some("." | ".."));
        let path = joined(importer.parent().filter(|_| is_relative)?, module)?;
        let names_folder = matches!(module.rsplit('/').next(), Some("" | "." | ".."));
        let mut files = if names_folder { Vec::new() } else { self.script_files(&path)? };
        if files.is_empty() && (names_folder || self.state.has(&path)) {
            if self.state.has(&path.join("package.json")) {
                return None;
            }
            files = self.script_files(&path.join("index"))?;
        }
        Some(Reach::best(files.into_iter().map(|file| match member {
            Some(member) => self.export(&file, member),
            None => Reach::Found(vec![file]),
        })))
    }

    /// The files that a script may mean by `path`, which may lack its extension or have another.
    fn script_files(self, path: &Path) -> Option<Vec<PathBuf>> {
        let (folder, name) = (path.parent()?, path.file_name()?.to_str()?);
        let is_compiled = |ending: &str| matches!(ending, "js" | "jsx" | "mjs" | "cjs");
        let stem = name.rsplit_once('.').filter(|it| is_compiled(it.1)).map_or(name, |it| it.0);
        let is_ending = |ending: &str| {
            let platform = ending.split_once('.').filter(|it| PLATFORMS.contains(&it.0));
            SCRIPT_ENDINGS.contains(&platform.map_or(ending, |it| it.1))
        };
        let all = self.state.list(folder)?;
        let alike = all.range(stem.to_owned()..).take_while(|other| other.starts_with(stem));
        let files = alike.filter(|&other| match other[stem.len()..].strip_prefix('.') {
            Some(ending) => other == name || is_ending(ending),
            None => other == name && Dialect::importing(path).is_some(),
        });
        Some(files.map(|name| folder.join(name)).collect())
    }

    fn python(self, importer: &Path, module: &str, members: &[Name]) -> Option<Reach> {
        let dotted = module.trim_start_matches('.');
        let modules = Vec::from_iter(dotted.split('.').filter(|part| !part.is_empty()));
        let descend = |folder: &Path| self.python_package(importer, folder, &modules, members);
        if dotted.len() < module.len() {
            return descend(importer.ancestors().nth(module.len() - dotted.len())?);
        }
        let first = modules.first().filter(|first| !is_known_standard_library(13, first))?;
        let project = self.state.files.project.root();
        let above = importer.ancestors().skip(1).take_while(|folder| folder.starts_with(project));
        let roots = above.filter(|folder| !self.state.has(&folder.join("__init__.py")));
        let roots = roots.flat_map(|root| [root.to_owned(), root.join("src")]);
        let roots = Vec::from_iter(roots.chain(self.python_roots.iter().cloned()));
        // A folder without `__init__.py` counts only if nothing else has the name.
        let is_regular = |root: &&PathBuf| {
            self.state.has(&root.join(format!("{first}.py")))
                || self.state.has(&root.join(first))
                    && self.state.has(&root.join(first).join("__init__.py"))
        };
        match roots.iter().find(is_regular) {
            Some(root) => descend(root),
            None => Some(Reach::best(roots.iter().map(|it| descend(it).unwrap_or(Reach::Unknown)))),
        }
    }

    /// Follows `modules` and then `members` from the package in `folder`.
    fn python_package(
        self,
        importer: &Path,
        folder: &Path,
        modules: &[&str],
        members: &[Name],
    ) -> Option<Reach> {
        let (all, init) = (self.state.list(folder)?, folder.join("__init__.py"));
        let has_init = all.contains("__init__.py");
        let (name, rest) = match (modules, members) {
            ([name, modules @ ..], _) => (*name, (modules, members)),
            (_, [name, members @ ..]) => (name.as_str(), (modules, members)),
            _ => return Some(Reach::Found(Vec::from_iter(has_init.then_some(init)))),
        };
        let (inner, file) = (folder.join(name), folder.join(format!("{name}.py")));
        let inner_names = all.contains(name).then(|| self.state.list(&inner)).flatten();
        let is_package = inner_names.is_some_and(|names| {
            names.contains("__init__.py")
                || !self.state.has(&file) && names.iter().any(|name| name != "__pycache__")
        });
        let prefix = format!("{name}.");
        let is_compiled = |other: &String| {
            matches!(other.rsplit('.').next(), Some("pyi" | "pyx" | "pyd" | "so" | "in"))
        };
        Some(if is_package {
            self.python_package(importer, &inner, rest.0, rest.1)?
        } else if self.state.has(&file) {
            match rest {
                ([], []) => Reach::Found(vec![file]),
                ([], [member, ..]) => self.export(&file, member),
                _ => Reach::Missing(None),
            }
        } else if all
            .range(prefix.clone()..)
            .take_while(|it| it.starts_with(&prefix))
            .any(is_compiled)
        {
            Reach::Unknown
        } else if modules.is_empty() && has_init && init != importer {
            self.export(&init, &members[0])
        } else {
            Reach::Missing(None)
        })
    }

    /// `module` is `crate`, or `self` for a `mod` line.
    fn rust(self, importer: &Path, module: &str, members: &[Name]) -> Option<Reach> {
        const ROOTS: [&str; 2] = ["lib.rs", "main.rs"];
        if module == "self" || ROOTS.iter().any(|root| importer.ends_with(root)) {
            return self.rust_module(importer, members);
        }
        // A file in `bin`, or beside `Cargo.toml` or below it outside `src`, is of a crate of its own.
        for folder in importer.ancestors().skip(1).take_while(|folder| !folder.ends_with("bin")) {
            let all = self.state.list(folder)?;
            let roots = Vec::from_iter(ROOTS.into_iter().filter(|&root| all.contains(root)));
            if !roots.is_empty() {
                let reach = |root| self.rust_module(&folder.join(root), members);
                return Some(Reach::best(
                    roots.into_iter().map(|it| reach(it).unwrap_or(Reach::Unknown)),
                ));
            } else if all.contains("Cargo.toml") {
                break;
            }
        }
        None
    }

    fn rust_module(self, file: &Path, members: &[Name]) -> Option<Reach> {
        let Some((name, rest)) = members.split_first() else {
            return Some(Reach::Found(vec![file.to_owned()]));
        };
        let names = self.state.names(file)?;
        if !names.with(&Role::Binding(Binding::Module)).any(|module| module.name == *name) {
            return Some(self.export(file, name));
        }
        // The modules of `a.rs` are in `a/`, unless it is the root of a crate.
        let folders = [file.with_extension(""), file.parent()?.to_owned()];
        self.state.list(&folders[1])?;
        let files = folders
            .iter()
            .flat_map(|it| [it.join(format!("{name}.rs")), it.join(name).join("mod.rs")]);
        Some(match files.into_iter().find(|inner| inner != file && self.state.has(inner)) {
            Some(inner) => self.rust_module(&inner, rest)?.through(file),
            None => Reach::Missing(None),
        })
    }
}

/// The folder above the outermost Python package that holds `file`, if it is in one.
pub(super) fn python_root(state: State, file: &Path) -> Option<PathBuf> {
    let packages = file.ancestors().skip(1).take_while(|it| state.has(&it.join("__init__.py")));
    Some(packages.last()?.parent()?.to_owned())
}

/// `relative` from `folder`, with each `..` taken.
fn joined(folder: &Path, relative: &str) -> Option<PathBuf> {
    let mut path = folder.to_owned();
    for part in Path::new(relative).components() {
        match part {
            Component::ParentDir => path.pop().then_some(())?,
            Component::Normal(name) => path.push(name),
            _ => {}
        }
    }
    Some(path)
}
