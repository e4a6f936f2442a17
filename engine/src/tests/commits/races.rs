//! Programs that take no lock, at work on a file at each moment of a commit or after a kill.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;

use hledit_core::plan::CallId;

use super::Change::{self, Delete, Move, MoveAndPut, Put};
use super::edges::{kill, run, site};
use super::{Method, attempt, journal_folder};
use crate::disk::seam::Step;
use crate::disk::seam::hook::hooked;
use crate::disk::{
    CommitOptions, DiskError, FileChange, Unsettled, Verdict, commit, journal_v1, stage,
};
use crate::tests::holds::interrupted;
use crate::tests::power::{Site, without_syncs};

/// Runs `call` with `others` before its file-system calls of those numbers. `None` if it has fewer.
fn raced<T>(mut others: Vec<(usize, Box<dyn FnOnce()>)>, call: impl FnOnce() -> T) -> Option<T> {
    let (left, mut count) = (Rc::new(Cell::new(others.len())), 0..);
    let seen = left.clone();
    let hook = move |_| {
        let now = count.next();
        others.extract_if(.., |(at, _)| Some(*at) == now).for_each(|(_, other)| other());
        seen.set(others.len());
        Ok(())
    };
    Some(without_syncs(|| hooked(hook, call))).filter(|_| left.get() == 0)
}

fn append(path: &Path, text: &str) {
    let mut file = File::options().append(true).create(true).open(path).unwrap();
    file.write_all(text.as_bytes()).unwrap();
}

fn rewrite(path: &Path, text: &str) {
    fs::write(path, text).unwrap();
}

/// As `sed -i` and most editors do.
fn replace(path: &Path, text: &str) {
    fs::write(path.with_extension("theirs"), text).unwrap();
    fs::rename(path.with_extension("theirs"), path).unwrap();
}

fn try_commit(site: &Site, method: Method, changes: &[Change]) -> bool {
    let before = super::start(&["f", "g"]);
    attempt(site, &before, method, changes, |all, options| commit(all, options).is_ok())
        .unwrap_or(false)
}

/// The calls up to the last read of `f` before a commit, so that a race starts after it.
fn calls_to_open(changes: &[Change]) -> usize {
    let ((site, before), count) = (site(&["f", "g"]), Rc::new(Cell::new(0)));
    let counter = count.clone();
    let hook = move |_| {
        counter.set(counter.get() + 1);
        Ok(())
    };
    hooked(hook, || attempt(&site, &before, Method::Plain, changes, |_, _| ()));
    count.get()
}

#[cfg(any(target_os = "linux", target_vendor = "apple"))]
#[test]
fn a_write_at_any_moment_is_never_lost() {
    let cases: [(Method, &[Change]); 4] = [
        (Method::Plain, &[Put("f", "new\n")]),
        (Method::Plain, &[Delete("f")]),
        (Method::Journal, &[Put("f", "new\n"), Put("g", "new\n")]),
        (Method::Journal, &[MoveAndPut("f", "h", "new\n")]),
    ];
    for ((method, changes), write) in
        cases.into_iter().flat_map(|it| [append, rewrite, replace].map(|write| (it, write)))
    {
        for at in calls_to_open(changes).. {
            let (site, before) = site(&["f", "g"]);
            let path = site.path("f");
            let other: Box<dyn FnOnce()> = Box::new(move || write(&path, "THEIRS\n"));
            let Some(is_made) = raced(vec![(at, other)], || try_commit(&site, method, changes))
            else {
                break;
            };
            let found = site.files();
            assert!(found["f"].ends_with("THEIRS\n"), "at {at}: {found:#?}");
            assert!(found.keys().all(|name| name.len() == 1), "litter at {at}: {found:#?}");
            assert!(is_made || found["g"] == before["g"] && found.len() == 2, "{at}: {found:#?}");
        }
    }
}

/// The first write meets the old file, and the second may meet the new one before it is taken back.
#[cfg(any(target_os = "linux", target_vendor = "apple"))]
#[test]
fn two_writes_around_the_exchange_both_stay() {
    let (changes, mut kept) = ([Put("f", "new\n")], 0);
    let rewrites = [(append as fn(&Path, &str), false), (rewrite, true)];
    for ((write, may_keep), delay) in
        rewrites.into_iter().flat_map(|it| (1..12).map(move |delay| (it, delay)))
    {
        for at in calls_to_open(&changes).. {
            let (site, _) = site(&["f", "g"]);
            let (one, two, met) =
                (site.path("f"), site.path("f"), Rc::new(Cell::new(String::new())));
            let seen = met.clone();
            let second = move || {
                seen.set(fs::read_to_string(&two).unwrap());
                write(&two, "TWO\n");
            };
            let others: Vec<(_, Box<dyn FnOnce()>)> =
                vec![(at, Box::new(move || write(&one, "ONE\n"))), (at + delay, Box::new(second))];
            let Some(is_made) = raced(others, || try_commit(&site, Method::Plain, &changes)) else {
                break;
            };
            let found = site.files();
            let all = String::from_iter(found.values().cloned());
            // A rewrite that met the first write has itself replaced it.
            let was_replaced = may_keep && met.take().contains("ONE");
            assert!(all.contains("TWO") && (all.contains("ONE") || was_replaced), "{found:#?}");
            assert!(may_keep || found.len() == 2 && is_made == all.contains("new"), "{found:#?}");
            kept += found.keys().filter(|name| name.starts_with("f.kept-")).count();
        }
    }
    assert!(kept > 0);
}

#[cfg(target_os = "linux")]
#[test]
fn a_writer_that_opens_just_before_the_exchange_keeps_its_file() {
    let ((site, mut expected), (keep, kept)) = (site(&["f"]), std::sync::mpsc::channel());
    let path = site.path("f");
    let open = move || keep.send(File::options().append(true).open(path).unwrap()).unwrap();
    let refusal =
        interrupted((Step::Rename, 1), open, || run(&site, Method::Plain, &[Put("f", "")]));
    assert!(matches!(refusal.unwrap_err().cause, DiskError::OpenForWriting));
    kept.recv().unwrap().write_all(b"later\n").unwrap();
    expected.insert("f".into(), "*was f\nlater\n".into());
    assert_eq!(site.files(), expected);
}

fn verdicts(site: &Site) -> Vec<(CallId, Verdict)> {
    let mut told = Vec::new();
    let unsettled = Unsettled::find(&journal_folder(site), |_| true);
    unsettled.settle(|_| true, |call, verdict| told.push((call, verdict))).unwrap();
    told
}

fn killed_at<T>(at: usize, call: impl FnOnce() -> T) -> T {
    let mut calls = 0..at;
    let kill = move |_| calls.next().map(drop).ok_or_else(|| io::Error::other("killed"));
    without_syncs(|| hooked(kill, call))
}

#[test]
fn the_same_change_by_another_hand_is_never_undone() {
    let (names, mut told) = (["f", "g", "h"], Vec::new());
    let changes = names.map(|name| Put(name, "new\n"));
    for write in [rewrite, replace] {
        for at in 0.. {
            let (site, before) = site(&names);
            let commit =
                |all: Vec<FileChange>, options: &CommitOptions| commit(all, options).is_ok();
            if killed_at(at, || attempt(&site, &before, Method::Journal, &changes, commit))
                == Some(true)
            {
                break;
            }
            let had_begun = site.files()["f"] != before["f"];
            ["g", "h"].iter().for_each(|name| write(&site.path(name), "new\n"));
            let verdicts = without_syncs(|| verdicts(&site));
            let texts = names.map(|name| fs::read_to_string(site.path(name)).unwrap());
            assert_eq!(texts, [if had_begun { "new\n" } else { "was f\n" }, "new\n", "new\n"]);
            assert!(verdicts.iter().all(|(_, it)| (*it == Verdict::Made) == had_begun), "at {at}");
            assert_eq!(site.files().len(), 3, "litter at {at}");
            told.extend(verdicts.into_iter().map(|(_, verdict)| verdict));
        }
    }
    assert!(told.contains(&Verdict::Made) && told.contains(&Verdict::Void));
}

#[test]
fn a_rename_by_hand_is_not_undone() {
    let (site, _) = site(&["f", "g"]);
    kill(&site, Method::Journal, &[Move("f", "e"), Put("g", "new\n")], (Step::Rename, 0));
    fs::rename(site.path("f"), site.path("e")).unwrap();
    verdicts(&site);
    assert_eq!(Vec::from_iter(site.files().keys()), ["e", "g"]);
}

#[cfg(any(target_os = "linux", target_vendor = "apple"))]
#[test]
fn a_displaced_file_is_examined_after_a_kill() {
    let (site, mut expected) = site(&["f", "g"]);
    let (path, mut renames) = (site.path("f"), 0);
    let hook = move |step| {
        if renames > 0 {
            return Err(io::Error::other("killed"));
        }
        if step == Step::Rename {
            append(&path, "THEIRS\n");
            renames += 1;
        }
        Ok(())
    };
    hooked(hook, || run(&site, Method::Journal, &[Put("f", "new\n"), Put("g", "new\n")]))
        .unwrap_err();
    assert_eq!(site.files()["f"], "*new\n");
    verdicts(&site);
    expected.insert("f".into(), "*was f\nTHEIRS\n".into());
    assert_eq!(site.files(), expected);
}

#[test]
fn a_receipt_tells_whether_the_rename_was_ours() {
    for (change, name) in [(Put("f", "new\n"), "f"), (Put("e", "new\n"), "e")] {
        for is_installed in [false, true] {
            let (site, before) = site(&["f"]);
            let receipt = attempt(&site, &before, Method::Plain, &[change], |all, options| {
                let staged = stage(all, options).unwrap();
                let receipt = staged.receipts().remove(0).unwrap();
                let kill = |_| Err(io::Error::other("killed"));
                match is_installed {
                    true => drop(staged.install(|| ()).unwrap()),
                    false => hooked(kill, || drop(staged)),
                }
                receipt
            });
            if !is_installed {
                replace(&site.path(name), "new\n");
            }
            let expected = if is_installed { Verdict::Made } else { Verdict::Void };
            assert_eq!(receipt.unwrap().verdict(&site.path(name)), Some(expected));
        }
    }
}

#[test]
fn a_journal_of_format_1_is_converted() {
    use serde_json::json;
    // What `f` and `g` hold, which of them still has its staged file, and what settling leaves.
    let cases = [
        (["new", "old"], [false, true], ["old", "old"]),
        (["new", "new"], [false, false], ["new", "new"]),
        (["theirs", "old"], [false, true], ["theirs", "new"]),
        (["new", "theirs"], [false, true], ["old", "theirs"]),
        (["old", "new"], [true, false], ["old", "new"]),
    ];
    for (texts, are_staged, settled) in cases {
        let (site, _) = site(&[]);
        let blob = |text| json!({"sha256": crate::Revision::of(text).hex(), "len": 3, "mode": {"owned": [0o640, [0, 0]]}});
        let entries = [0, 1].map(|at| {
            let (path, staged) =
                (site.path(["f", "g"][at]), site.path(&format!(".hledit-a-{at}.tmp")));
            fs::write(&path, texts[at]).unwrap();
            are_staged[at].then(|| fs::write(&staged, "new").unwrap());
            let old = json!({"sha256": crate::Revision::of("old").hex(), "len": 3});
            json!({"path": path, "staged": staged, "old": old, "new": blob("new")})
        });
        fs::create_dir(site.state()).unwrap();
        let old = site.state().join("a.journal");
        fs::write(&old, format!("{}\noldnewoldnew", json!(entries))).unwrap();
        // A migration that was killed starts again.
        (0..2).for_each(|_| journal_v1::convert(&old, &journal_folder(&site)).unwrap());
        assert_eq!(verdicts(&site), []);
        assert_eq!(Vec::from_iter(site.files().values()), settled, "{texts:?}");
    }
}
