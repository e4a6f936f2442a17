//! The commit routine by itself, under faults and power cuts.

mod edges;
mod races;

use std::path::PathBuf;

use hledit_core::plan::CallId;

use self::Change::{Chmod, Delete, Move, MoveAndPut, MoveFolder, Put};
use super::power::trials::*;
use super::power::{Call, Files, Reply, Script, Site, every_choice};
use crate::disk::seam::hook::CAN_EXCHANGE;
use crate::disk::{
    Access, CommitOptions, FileChange, FolderMove, Held, Mode, NewFile, OldFile, Unsettled, commit,
};

#[derive(Clone, Copy)]
enum Change {
    Put(&'static str, &'static str),
    Delete(&'static str),
    Move(&'static str, &'static str),
    MoveAndPut(&'static str, &'static str, &'static str),
    /// Takes away the right to execute.
    Chmod(&'static str),
    /// The other changes name its files by their old paths.
    MoveFolder(&'static str, &'static str),
}

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Plain,
    Journal,
    InPlace,
}

/// What a path is to hold, the name that it comes from, and its mode.
type Wanted = Option<(String, Option<&'static str>, Option<Mode>)>;

fn net_changes(before: &Files, changes: &[Change]) -> Vec<(&'static str, Wanted)> {
    let text = |name: &str| before[name].trim_start_matches('*').to_owned();
    let mut net = std::collections::BTreeMap::new();
    for &change in changes {
        if let Delete(name) | Move(name, _) | MoveAndPut(name, ..) = change {
            net.entry(name).or_insert(None);
        }
        match change {
            Put(name, new) => net.insert(name, Some((new.to_owned(), None, None))),
            Move(from, to) => net.insert(to, Some((text(from), Some(from), None))),
            MoveAndPut(from, to, new) => net.insert(to, Some((new.to_owned(), Some(from), None))),
            Chmod(name) => {
                net.insert(name, Some((text(name), None, Some(Mode::Executable(false)))))
            }
            Delete(_) | MoveFolder(..) => None,
        };
    }
    net.into_iter().collect()
}

fn call(before: &Files, method: Method, changes: &[Change]) -> Call {
    let net = net_changes(before, changes);
    let (mut after, mut moves) = (before.clone(), Vec::new());
    for (name, wanted) in &net {
        after.remove(*name);
        if let Some((text, from, mode)) = wanted {
            let model = before.get(from.unwrap_or(name)).filter(|_| mode.is_none());
            let mark = if model.is_some_and(|model| model.starts_with('*')) { "*" } else { "" };
            after.insert(name.to_string(), [mark, text].concat());
            moves.extend(from.map(|from| (from.to_owned(), name.to_string())));
        }
    }
    let follow =
        |name: String| FolderMove::follow(&folder_moves(changes, PathBuf::from), name.as_ref());
    let after = after.into_iter().map(|(name, text)| (follow(name).display().to_string(), text));
    let (before, after, changes) = (before.clone(), after.collect(), changes.to_vec());
    let run = move |site: &Site| match attempt(site, &before, method, &changes, |all, options| {
        commit(all, options).is_ok()
    }) {
        Some(true) => Reply::Done,
        _ => Reply::Refused,
    };
    Call { run: Box::new(run), after, all_or_nothing: method != Method::Plain, moves, undo: None }
}

fn folder_moves(changes: &[Change], path: impl Fn(&'static str) -> PathBuf) -> Vec<FolderMove> {
    let moves = changes.iter().filter_map(|change| match *change {
        MoveFolder(from, to) => Some(FolderMove { from: path(from), to: path(to) }),
        _ => None,
    });
    moves.collect()
}

/// Opens the files of `changes`, and hands them to `work`. `None` if they cannot be opened.
fn attempt<T>(
    site: &Site,
    before: &Files,
    method: Method,
    changes: &[Change],
    work: impl FnOnce(Vec<FileChange>, &CommitOptions) -> T,
) -> Option<T> {
    let net = net_changes(before, changes);
    let paths: Vec<_> = net.iter().map(|(name, _)| site.path(name)).collect();
    let mut olds = Vec::new();
    for ((name, _), path) in net.iter().zip(&paths) {
        let open = || Held::open(path, Access::Write).and_then(|held| Ok((held.read()?, held)));
        olds.push(before.contains_key(*name).then(open).transpose().ok()?);
    }
    let moved_folders = folder_moves(changes, |name| site.path(name));
    let changes =
        net.iter().zip(&paths).zip(&mut olds).map(|(((_, wanted), path), old)| FileChange {
            path,
            old: old.as_mut().map(|(bytes, held)| OldFile { held, bytes }),
            new: wanted.as_ref().map(|(text, from, mode)| NewFile {
                pieces: vec![text.as_bytes()],
                moved_from: net.iter().position(|(name, _)| Some(*name) == *from),
                mode: *mode,
            }),
        });
    let emptied = net.iter().filter_map(|(name, _)| name.strip_suffix("/last"));
    let (journal, emptied) =
        (journal_folder(site), Vec::from_iter(emptied.map(|at| site.path(at))));
    let options = CommitOptions {
        journal: (method != Method::Plain).then_some(&journal),
        in_place: method == Method::InPlace,
        remove_if_empty: &emptied,
        moved_folders: &moved_folders,
        call: Some(CallId::new(1)),
        ..CommitOptions::default()
    };
    Some(work(changes.collect(), &options))
}

fn journal_folder(site: &Site) -> PathBuf {
    site.state().join("journal")
}

fn settle(site: &Site) -> Result<(), String> {
    let find = || Unsettled::find(&journal_folder(site), |_| true);
    find().settle(|_| true, |_, _| ()).map_err(|error| format!("{error:?}"))?;
    find().is_empty().then_some(()).ok_or_else(|| "a journal stays".to_owned())
}

/// Each file starts as an executable that holds its name.
fn start(names: &[&str]) -> Files {
    names.iter().map(|name| (name.to_string(), format!("*was {name}\n"))).collect()
}

/// A file named `last` takes its folder with it when it goes.
fn script(name: &'static str, files: &[&str], calls: &[(Method, &[Change])]) -> Script {
    let start = start(files);
    let mut script =
        Script { name, start, calls: Vec::new(), choose: every_choice, recover: settle };
    for (method, changes) in calls {
        let before = script.calls.last().map_or(&script.start, |call| &call.after);
        script.calls.push(call(before, *method, changes));
    }
    script
}

fn scripts() -> Vec<Script> {
    use Method::{InPlace, Journal, Plain};
    const TEXT: &str = "another, longer text\n";
    /// Enough that their whole file system is synced at once.
    const MANY: [&str; 4] = ["a/f", "b/f", "c/f", "d/f"];
    let two_renames = [MoveAndPut("f", "d/f", ""), MoveAndPut("g", "d/g", "")];
    let both = [Put("d/g", TEXT), Put("f", "f\n")];
    let mixed = [Delete("d/last"), Put("f", TEXT), Move("g", "e/g")];
    vec![
        script("change", &["f"], &[(Plain, &[Put("f", TEXT)])]),
        script("create", &[], &[(Plain, &[Put("d/e/f", TEXT)])]),
        script("delete", &["d/last"], &[(Plain, &[Delete("d/last")])]),
        script("rename", &["f"], &[(Plain, &[Move("f", "d/e/f")])]),
        script("rename and change", &["d/f", "d/g"], &[(Plain, &[MoveAndPut("d/f", "f", TEXT)])]),
        script("three kinds", &["d/last", "f", "g"], &[(Plain, &mixed)]),
        script("two renames and changes", &["f", "g"], &[(Plain, &two_renames)]),
        script("many files", &MANY, &[(Plain, &MANY.map(|name| Put(name, "")))]),
        script("journal: two changes", &["d/g", "f"], &[(Journal, &both)]),
        script("journal: three kinds", &["d/last", "f", "g"], &[(Journal, &mixed)]),
        script("journal: create, chmod", &["f"], &[(Journal, &[Put("d/e/f", TEXT), Chmod("f")])]),
        script("journal: rename and change", &["f"], &[(Journal, &[MoveAndPut("f", "d/f", TEXT)])]),
        script("journal: swap", &["f", "g"], &[(Journal, &[Move("f", "g"), Move("g", "f")])]),
        script("journal: file to folder", &["f"], &[(Journal, &[Delete("f"), Put("f/g", TEXT)])]),
        script("journal: folder to file", &["d/f"], &[(Journal, &[Delete("d/f"), Put("d", TEXT)])]),
        script(
            "journal, then one file put back",
            &["d/g", "f"],
            &[(Journal, &both), (Plain, &[Put("f", "was f\n")])],
        ),
        script("journal: move under own name", &["f"], &[(Journal, &[Move("f", "f/g")])]),
        script("journal: two deletions", &["f", "g"], &[(Journal, &[Delete("f"), Delete("g")])]),
        script(
            "journal: renamed folder",
            &["d/g"],
            &[(Journal, &[MoveFolder("d", "e/d"), Put("d/g", "was d/g\n")])],
        ),
        script(
            "journal: renamed folders and changes",
            &["c/g", "d/g", "f"],
            &[(Journal, &[MoveFolder("c", "b"), MoveFolder("d", "e"), both[0], both[1]])],
        ),
        script("in place", &["d/g", "f"], &[(InPlace, &both)]),
        script("in place: chmod, create", &["f"], &[(InPlace, &[Chmod("f"), Put("g", TEXT)])]),
        script(
            "rename into a folder that was a file",
            &["d", "f"],
            &[(Plain, &[Delete("d"), Move("f", "d/f")])],
        ),
    ]
}

#[test]
fn each_call_fails_in_turn() {
    assert_passes(&scripts(), EACH_FAULT);
}

#[test]
fn a_power_cut_after_each_call() {
    assert_passes(&scripts(), POWER_CUT);
}

#[test]
fn a_power_cut_after_a_failure() {
    assert_passes(&scripts(), ERROR_AND_POWER_CUT);
}

#[test]
fn a_power_cut_after_a_kill() {
    assert_passes(&scripts(), KILL_AND_POWER_CUT);
}

#[test]
fn a_system_that_cannot_exchange_names() {
    CAN_EXCHANGE.set(false);
    let mut scripts = scripts();
    scripts.retain(|it| {
        ["change", "many files", "journal: two changes", "journal: swap"].contains(&it.name)
    });
    for trial in [EACH_FAULT, POWER_CUT, ERROR_AND_POWER_CUT, KILL_AND_POWER_CUT] {
        assert_passes(&scripts, trial);
    }
}

#[test]
fn every_sync_is_needed() {
    let trials = [POWER_CUT, ERROR_AND_POWER_CUT, KILL_AND_POWER_CUT];
    assert_eq!(assert_each_sync_is_needed("src/disk/", &scripts(), &trials), 17);
}
