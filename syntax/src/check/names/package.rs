//! Go's packages: what their files declare, and by which names a file knows its imports.

use std::path::{Path, PathBuf};

use super::facts::{Fact, Names, Role};
use super::files::State;
use super::words::{Words, is_word_byte};

/// The top folders of the standard library.
const STANDARD: &str = "archive bufio bytes cmp compress container context crypto database debug \
    embed encoding errors expvar flag fmt go hash html image index io iter log maps math mime net \
    os path plugin reflect regexp runtime slices sort strconv strings structs sync syscall testing \
    text time unicode unique unsafe weak";

/// An import that binds a name.
pub(super) struct Import<'n> {
    pub fact: &'n Fact,
    /// The name, which is only a guess from the path unless `is_certain`.
    pub name: &'n str,
    pub is_certain: bool,
}

pub(super) fn imports(names: &Names) -> impl Iterator<Item = Import<'_>> {
    names.facts.iter().filter_map(|fact| {
        let Role::Package(alias) = &fact.role else { return None };
        let top = fact.name.split('/').next().unwrap_or_default();
        let is_certain = alias.is_some() || top == "C" || STANDARD.split(' ').any(|it| it == top);
        let name = alias.as_deref().unwrap_or_else(|| usual_name(&fact.name));
        (name != "_" && name != ".").then_some(Import { fact, name, is_certain })
    })
}

/// `yaml` for `gopkg.in/yaml.v3`, `example.com/go-yaml` and `example.com/yaml/v2`.
fn usual_name(path: &str) -> &str {
    let is_version = |part: &str| {
        part.strip_prefix('v').is_some_and(|it| it.parse::<u32>().is_ok_and(|it| it > 1))
    };
    let last = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
    let last = last.strip_prefix("go-").unwrap_or(last);
    last.split(['.', '-']).next().unwrap_or(last)
}

/// Whether the `go` command would never compile the file.
pub(super) fn is_left_out(path: &Path, text: &str) -> bool {
    let header = text.lines().take_while(|line| !line.starts_with("package "));
    let mut constraints =
        header.filter(|it| it.starts_with("//go:build") || it.starts_with("// +build"));
    path.file_name().is_some_and(|name| matches!(name.as_encoded_bytes(), [b'_' | b'.', ..]))
        || constraints.any(|line| line.contains("ignore"))
}

fn is_test(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b"_test.go")
}

/// The Go files in `folder`, unless it is out of reach.
pub(super) fn files_in(state: State, folder: &Path) -> Option<Vec<PathBuf>> {
    let names = state.list(folder)?;
    Some(names.iter().filter(|name| name.ends_with(".go")).map(|name| folder.join(name)).collect())
}

/// Whether no file of `package` in `folder` declares `name` where the file `user` can see it,
/// under any build tags. A file that cannot be read may.
pub(super) fn lacks(
    state: State,
    (folder, package): (&Path, &str),
    name: &str,
    user: &Path,
) -> bool {
    let Some(mut files) = files_in(state, folder) else { return false };
    let sees_tests = is_test(user) && user.parent() == Some(folder);
    files.retain(|file| file != user && (sees_tests || !is_test(file)));
    let (word, mut mentions) = (Words::new([name]), Vec::new());
    for file in files {
        let Some(text) = state.text(&file) else { return false };
        let mut places = word.places(text.as_bytes()).peekable();
        if places.peek().is_none() || !may_be_of(&text, package) {
            continue;
        }
        // Most declarations show without a parse.
        let starts = ["\nfunc ", "\ntype ", "\nvar ", "\nconst "];
        if places.any(|at| starts.iter().any(|start| text[..at].ends_with(start))) {
            return false;
        }
        mentions.push(file);
    }
    mentions.iter().all(|file| state.names(file).is_some_and(|it| !it.bound().contains(name)))
}

fn may_be_of(text: &str, package: &str) -> bool {
    text.match_indices("package").any(|(at, keyword)| {
        let rest = text[at + keyword.len()..].trim_start().strip_prefix(package);
        rest.is_some_and(|rest| !rest.bytes().next().is_some_and(is_word_byte))
    })
}

/// The folder of the module that holds `folder`, and the path by which that is imported.
pub(super) fn import_path<'p>(state: State, folder: &'p Path) -> Option<(&'p Path, String)> {
    let mut known = folder.ancestors().take_while(|above| state.list(above).is_some());
    let root = known.find(|above| state.has(&above.join("go.mod")))?;
    let manifest = state.text(&root.join("go.mod"))?;
    let mut lines = manifest.lines().map(str::split_whitespace);
    let module =
        lines.find_map(|mut words| words.next().filter(|&it| it == "module").and(words.next()))?;
    let inside = folder.strip_prefix(root).ok()?.iter().map(|part| part.to_string_lossy());
    let parts = Vec::from_iter([module.trim_matches('"').into()].into_iter().chain(inside));
    Some((root, parts.join("/")))
}
