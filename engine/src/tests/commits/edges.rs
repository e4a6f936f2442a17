//! What a commit refuses, what it leaves alone, and what it keeps of a file besides its bytes.

use std::fs;
use std::io;
use std::os::unix::fs::{MetadataExt, symlink};

use super::Change::{self, Chmod, Delete, Move, MoveAndPut, Put};
use super::{Method, attempt, settle, start};
use crate::disk::seam::Step;
use crate::disk::seam::hook::hooked;
use crate::disk::{CommitError, DiskError, check, commit};
use crate::tests::holds::interrupted;
use crate::tests::power::{Files, Site};

pub(super) fn site(names: &[&str]) -> (Site, Files) {
    let site = Site::new();
    site.reset(&start(names));
    let files = site.files();
    (site, files)
}

pub(super) fn run(site: &Site, method: Method, changes: &[Change]) -> Result<(), CommitError> {
    let before = site.files();
    attempt(site, &before, method, changes, |all, options| commit(all, options).map(drop)).unwrap()
}

/// Kills a journalled commit at its first call of `step` after `earlier` of them.
pub(super) fn kill(
    site: &Site,
    method: Method,
    changes: &[Change],
    (step, earlier): (Step, usize),
) {
    let mut seen = 0;
    let hook = move |now| {
        seen += usize::from(now == step);
        if seen > earlier { Err(io::Error::other("killed")) } else { Ok(()) }
    };
    hooked(hook, || run(site, method, changes)).unwrap_err();
}

#[test]
fn a_check_refuses_as_a_commit_does() {
    let long = format!("d/{}/f", "x".repeat(300)).leak();
    let cases: [(&[&str], &[Change], &str); 8] = [
        (&["d/"], &[Put("d", "")], "folder"),
        (&["d/", "f"], &[Delete("f"), Put("d", "")], "folder"),
        (&["d/f", "d/e/g"], &[Delete("d/f"), Put("d", "")], "folder"),
        (&["d/f"], &[Put("d/f", ""), Put("d", "")], "folder"),
        (&["f"], &[Put("f/d/g", "")], "not a directory"),
        (&["f"], &[Put("f", ""), Put("f/g", "")], "not a directory"),
        (&[], &[Put("f", ""), Put("f/g", "")], "not a directory"),
        (&[], &[Put(long, "")], "too long"),
    ];
    for (names, changes, words) in cases {
        let (site, before) = site(names);
        let checked =
            attempt(&site, &before, Method::Plain, changes, |all, options| check(&all, options));
        for outcome in [checked.unwrap(), run(&site, Method::Plain, changes)] {
            let refusal = outcome.unwrap_err().cause.to_string();
            assert!(refusal.contains(words), "{names:?}: {refusal}");
        }
        assert_eq!(site.files(), before);
    }
}

#[test]
fn a_name_is_free_whatever_a_folder_above_holds() {
    let (site, _) = site(&["f", "x/y/z"]);
    run(&site, Method::Plain, &[Put("d/f/g", ""), Delete("x/y/z"), Put("x", "")]).unwrap();
    assert_eq!(Vec::from_iter(site.files().keys()), ["d/f/g", "f", "x"]);
}

#[test]
fn a_file_is_copied_only_if_it_changes() {
    let (site, _) = site(&["f", "g", "h"]);
    let inode = |name| fs::metadata(site.path(name)).unwrap().ino();
    fs::hard_link(site.path("f"), site.path("link")).unwrap();
    let refusal = run(&site, Method::InPlace, &[MoveAndPut("f", "d/f", "")]).unwrap_err();
    assert!(matches!(refusal.cause, DiskError::HardLinks(2)));
    let before = ["f", "g", "h"].map(inode);
    run(&site, Method::Journal, &[Move("f", "d/f"), Put("g", "was g\n"), Chmod("h")]).unwrap();
    assert_eq!(["d/f", "g"].map(inode), before[..2]);
    assert_ne!(inode("h"), before[2]);
}

#[test]
fn what_is_written_during_a_failed_commit_stays() {
    for (method, step) in [(Method::Journal, (Step::Rename, 2)), (Method::InPlace, (Step::Sync, 2))]
    {
        let (site, mut expected) = site(&["f", "g", "h"]);
        let paths = ["f", "h"].map(|name| site.path(name));
        let write = move || paths.iter().for_each(|path| fs::write(path, "THEIRS").unwrap());
        let changes = ["f", "g", "h"].map(|name| Put(name, "new\n"));
        let refusal = interrupted(step, write, || run(&site, method, &changes)).unwrap_err();
        assert_eq!((refusal.index, refusal.not_taken_back.unwrap().index), (2, 0));
        expected.extend(["f", "h"].map(|name| (name.to_owned(), "*THEIRS".to_owned())));
        assert_eq!(site.files(), expected);
    }
}

#[test]
fn a_file_that_appears_under_a_new_name_stays() {
    let (site, _) = site(&[]);
    let path = site.path("f");
    let create = || fs::write(path, "THEIRS").unwrap();
    let refusal =
        interrupted((Step::Sync, 1), create, || run(&site, Method::Plain, &[Put("f", "")]));
    assert!(matches!(refusal.unwrap_err().cause, DiskError::Exists));
    assert_eq!(Vec::from_iter(site.files().values()), ["THEIRS"]);
}

#[test]
fn a_folder_that_another_call_makes_first_is_used() {
    let (site, _) = site(&[]);
    let (folder, changes) = (site.path("d"), [Put("d/f", "")]);
    let make = || fs::create_dir(folder).unwrap();
    interrupted((Step::CreateFolder, 3), make, || run(&site, Method::Plain, &changes)).unwrap();
    assert_eq!(Vec::from_iter(site.files().keys()), ["d/f"]);
}

#[test]
fn a_file_that_comes_back_has_its_attributes() {
    let (site, before) = (Site::on_disk(), start(&["f", "g", "h"]));
    site.reset(&before);
    for name in ["f", "g"] {
        xattr::set(site.path(name), "user.name", name.as_bytes()).unwrap();
    }
    let changes = [Move("f", "d/f"), Delete("g"), Delete("h")];
    kill(&site, Method::Journal, &changes, (Step::Rename, 2));
    settle(&site).unwrap();
    assert_eq!(site.files(), before);
    let found = ["f", "g"].map(|name| xattr::get(site.path(name), "user.name").unwrap().unwrap());
    assert_eq!(found, [b"f", b"g"]);
}

#[test]
fn what_is_no_longer_a_file_is_left_alone_after_a_kill() {
    let takers: [fn(&std::path::Path); 2] =
        [|path| fs::create_dir(path).unwrap(), |path| symlink("/dev/null", path).unwrap()];
    for take in takers {
        let (site, _) = site(&["f", "g"]);
        kill(&site, Method::Journal, &[Put("f", "new\n"), Put("g", "new\n")], (Step::Rename, 1));
        fs::remove_file(site.path("g")).unwrap();
        take(&site.path("g"));
        settle(&site).unwrap();
        assert_eq!(fs::read_to_string(site.path("f")).unwrap(), "was f\n");
        assert!(!site.path("g").is_file());
    }
}

#[test]
fn only_a_file_written_in_place_can_be_torn() {
    for (method, step, left) in [
        (Method::InPlace, (Step::Overwrite, 0), "was f\n"),
        (Method::Journal, (Step::Rename, 0), "WAs f\n"),
    ] {
        let (site, _) = site(&["f"]);
        kill(&site, method, &[Put("f", "WAS F\n")], step);
        fs::write(site.path("f"), "WAs f\n").unwrap();
        settle(&site).unwrap();
        assert_eq!(fs::read_to_string(site.path("f")).unwrap(), left);
    }
}
