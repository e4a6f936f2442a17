//! Imports point one way: in no folder of any crate do the modules depend on each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// A module's path from its crate's root.
type Module = Vec<String>;

/// The code of each module, without comments and tests.
fn read_modules(folder: &Path, parent: &Module, modules: &mut BTreeMap<Module, String>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let mut module = parent.clone();
        module.extend((!["lib", "main", "mod"].contains(&name)).then(|| name.to_owned()));
        if name == "tests" {
            continue;
        } else if path.is_dir() {
            read_modules(&path, &module, modules);
        } else if path.extension().is_some_and(|it| it == "rs") {
            let text = fs::read_to_string(path).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let code = lines.filter(|line| !line.trim_start().starts_with("//"));
            modules.insert(module, Vec::from_iter(code).join("\n"));
        }
    }
}

/// Reads the path at the start of `text`, which may branch as in `a::{b, c::d}`, and gives the rest.
fn read_path<'t>(mut text: &'t str, mut path: Module, found: &mut Vec<Module>) -> &'t str {
    if let Some(mut rest) = text.strip_prefix('{') {
        while !rest.trim_start().starts_with('}') {
            rest = read_path(rest.trim_start(), path.clone(), found);
            rest = rest[rest.find([',', '}']).unwrap()..].trim_start_matches(',');
        }
        return &rest.trim_start()[1..];
    }
    let name;
    (name, text) = text.split_at(text.find(|c| !is_word(c)).unwrap_or(text.len()));
    match name {
        "crate" => path.clear(),
        "super" => drop(path.pop()),
        "self" => {}
        _ => path.push(name.to_owned()),
    }
    match text.strip_prefix("::") {
        Some(rest) => read_path(rest, path, found),
        None => {
            found.push(path);
            text
        }
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Each circle, as the modules of one folder that are left when all that lead to none are gone.
fn circles(modules: &BTreeMap<Module, String>) -> Vec<String> {
    let (mut uses, mut exports) = (Vec::new(), BTreeMap::new());
    for (module, code) in modules {
        for (at, _) in code.match_indices("::") {
            let before = code[..at].trim_end_matches(is_word);
            let first = &code[before.len()..at];
            let is_ours = ["crate", "super", "self"].contains(&first)
                || modules.contains_key(&[&module[..], &[first.to_owned()]].concat());
            let statement = before.rsplit([';', '\n']).next().unwrap();
            let is_within_an_import = before.rsplit(';').next().unwrap().contains("::{");
            if !is_ours || before.ends_with("::") || is_within_an_import {
                continue;
            }
            let mut paths = Vec::new();
            read_path(&code[before.len()..], module.clone(), &mut paths);
            for path in paths {
                if statement.starts_with("pub") && statement.ends_with("use ") {
                    exports.insert([&module[..], &path[path.len() - 1..]].concat(), path);
                } else {
                    uses.push((module, path));
                }
            }
        }
    }

    // Two modules meet in the lowest folder that holds both. Its own file counts as one of its modules.
    let mut folders: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    for (from, mut to) in uses {
        while !modules.contains_key(&to) {
            to = exports.get(&to).cloned().unwrap_or_else(|| to[..to.len() - 1].to_vec());
        }
        let depth = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        let name = |module: &Module| module.get(depth).cloned().unwrap_or("self".into());
        if *from != to {
            let edges = folders.entry(from[..depth].join("::")).or_default();
            edges.insert(
                (name(from), name(&to)),
                format!("{} -> {}", from.join("::"), to.join("::")),
            );
        }
    }
    let mut circles = Vec::new();
    for mut edges in folders.into_values() {
        loop {
            let (sources, targets): (BTreeSet<_>, BTreeSet<_>) = edges.keys().cloned().unzip();
            let count = edges.len();
            edges.retain(|(from, to), _| targets.contains(from) && sources.contains(to));
            if edges.len() == count {
                break;
            }
        }
        circles.extend((!edges.is_empty()).then(|| Vec::from_iter(edges.into_values()).join(", ")));
    }
    circles
}

#[test]
fn no_crate_has_an_import_circle() {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let mut found = Vec::new();
    for folder in fs::read_dir(workspace).unwrap().map(|entry| entry.unwrap().path().join("src")) {
        let mut modules = BTreeMap::new();
        // The laws are tests, and those are left out in every crate.
        if folder.is_dir() && !folder.ends_with("laws/src") {
            read_modules(&folder, &Module::new(), &mut modules);
        }
        found.extend(circles(&modules).iter().map(|it| format!("{}: {it}", folder.display())));
    }
    assert!(found.is_empty(), "{}", found.join("\n\n"));
}

#[test]
fn a_circle_through_folders_and_a_re_export_is_found() {
    let modules = |last: &str| {
        let files = [
            ("", "pub use a::x::X;"),
            ("a", ""),
            ("a x", "use crate::b::{self, B};"),
            ("a y", "use super::x::X;"),
            ("b", last),
        ];
        files
            .map(|(path, code)| (path.split_whitespace().map(Into::into).collect(), code.into()))
            .into()
    };
    assert_eq!(circles(&modules("use std::io;")), [""; 0]);
    assert_eq!(circles(&modules("fn f(x: crate::X) {}")), ["a::x -> b, b -> a::x"]);
    assert_eq!(circles(&modules("use crate::a::{y::Y};")), ["a::x -> b, b -> a::y"]);
}
