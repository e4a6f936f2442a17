//! Each case is a project written as a diff: `-` marks a line that the call takes away, and `+` one
//! that it brings. A line `@ PATH` starts a file, `@ OLD > NEW` moves one, and `∅` is no path.

mod go;
mod python;
mod rust;
mod script;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hledit_core::{SyntaxNotice, Text};

use super::{ChangedFile, Hits, Project, broken_names};

struct Disk(BTreeMap<PathBuf, String>);

impl Project for Disk {
    fn root(&self) -> &Path {
        Path::new("/p")
    }

    fn shown(&self, path: &Path) -> String {
        path.strip_prefix("/p").unwrap().to_str().unwrap().replace('\\', "/")
    }

    fn list(&self, folder: &Path) -> Option<Vec<String>> {
        let inside = self.0.keys().filter_map(|path| path.strip_prefix(folder).ok()?.iter().next());
        folder.starts_with("/p").then(|| inside.map(|it| it.to_str().unwrap().into()).collect())
    }

    fn read(&self, path: &Path) -> Option<String> {
        self.0.get(path).cloned()
    }

    fn search(
        &self,
        is_source: &(dyn Fn(&Path) -> bool + Sync),
        is_hit: &(dyn Fn(&Path, &[u8]) -> bool + Sync),
    ) -> Hits {
        let hits =
            self.0.iter().filter(|(path, text)| is_source(path) && is_hit(path, text.as_bytes()));
        Hits { paths: hits.map(|(path, _)| path.clone()).collect(), is_cut_short: false }
    }
}

/// The notices of `case`, as `code name@path:line …`, with `; ` between them. They must be the same
/// whether the disk has the old files or the new ones, and with a BOM and CRLF.
fn notices(case: &str) -> String {
    let all = [("", "\n", 0), ("", "\n", 1), ("\u{feff}", "\r\n", 1)].map(|(bom, ending, side)| {
        let (mut versions, mut origins) = ([BTreeMap::new(), BTreeMap::new()], BTreeMap::new());
        for file in case.strip_prefix("@ ").unwrap().split("\n@ ") {
            let (header, body) = file.split_once('\n').unwrap_or((file, ""));
            let (from, to) = header.split_once(" > ").unwrap_or((header, header));
            let paths = [from, to].map(|it| (it != "∅").then(|| Path::new("/p").join(it)));
            for ((texts, path), other) in versions.iter_mut().zip(&paths).zip(['+', '-']) {
                let lines = body.lines().filter(|line| !line.starts_with(other));
                let text: String =
                    lines.flat_map(|it| [it.trim_start_matches(['+', '-']), ending]).collect();
                texts.extend(
                    path.clone().map(|path| (path, Text::new(format!("{bom}{text}")).unwrap())),
                );
            }
            let [from, to] = paths;
            origins.extend(to.zip(from));
        }
        let [old, new] = &versions;
        let paths = old.keys().chain(new.keys().filter(|path| !old.contains_key(*path)));
        let changes =
            paths.filter(|&path| old.get(path) != new.get(path)).map(|path| ChangedFile {
                path,
                old: old.get(path),
                new: new.get(path),
                origin: origins.get(path).map(PathBuf::as_path),
                names: None,
            });
        let disk = versions[side].iter().map(|(path, text)| (path.clone(), text.body().into()));
        let found = broken_names(&Vec::from_iter(changes), &Disk(disk.collect()));
        Vec::from_iter(found.iter().map(|(_, notice)| brief(notice))).join("; ")
    });
    assert!(all.iter().all(|one| *one == all[0]), "{case}\n{all:?}");
    all[0].clone()
}

fn brief(notice: &SyntaxNotice) -> String {
    let SyntaxNotice::Names { places, .. } = notice else { panic!("{notice:?}") };
    let places = places
        .iter()
        .map(|it| format!(" {}@{}:{}", it.name, it.path.as_deref().unwrap_or(""), it.line));
    notice.code().as_str().to_owned() + &String::from_iter(places).replace("@:", ":")
}

/// Checks each case, which comes after `start`, and reports all that fail.
#[track_caller]
fn check(start: &str, cases: &[(&str, &str)]) {
    let found = cases.iter().map(|(case, want)| (case, want, notices(&format!("{start}{case}"))));
    let wrong = found.filter(|(_, want, found)| *want != found);
    let wrong = String::from_iter(
        wrong.map(|(case, want, found)| format!("{case}\nwant {want:?}, found {found:?}\n\n")),
    );
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn a_search_past_its_bound_says_so() {
    let users = String::from_iter((0..600).map(|it| format!("\n@ u{it}.py\nfrom a import f")));
    let found = notices(&format!("@ a.py\n-f = 1\ng = 2{users}"));
    let named = "f@u0.py:1 f@u1.py:1 f@u10.py:1 f@u100.py:1 f@u101.py:1";
    assert_eq!(found, format!("name_gone {named}; names_cut_short"));
}
