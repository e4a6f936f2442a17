//! Fault injection: fail the Nth file-system call, or stop dead at it, for every N.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;
use std::{fs, io};

use tempfile::TempDir;

use crate::disk::seam::Step;
use crate::disk::seam::hook::hooked;
use crate::verbs::anchor::{self, BatchMode};
use crate::{
    EditBatchError, EditRequest, EditResult, ErrorKind, Fs, Revision, RollbackRequest, Store,
    Target, WriteRequest,
};

pub(super) const OLD: &str = "a\nold\n";
pub(super) const NEW: &str = "a\nnew\n";
const THEIRS: &str = "theirs\n";
pub(super) const FILES: [&str; 3] = ["f", "g", "h"];
const BATCH: &[u8] = br#"{"edits":[{"op":"insert","pos":"1#Cks","lines":["x"]}]}"#;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fault {
    /// One call fails.
    Error,
    /// That call and all after it do nothing, clean-up included, as after a kill.
    Kill,
}

pub(super) struct World {
    scratch: TempDir,
    pub fs: Fs,
}

impl World {
    pub fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().join("project");
        fs::create_dir(&root).unwrap();
        FILES.iter().for_each(|name| fs::write(root.join(name), OLD).unwrap());
        Self { fs: Fs::new().cwd(root).store(Store::at(scratch.path().join("state"))), scratch }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join("project").join(name)
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|_| "(missing)".to_owned())
    }

    pub fn edit(&self, names: &[&str], atomic: bool) -> Result<Vec<EditResult>, EditBatchError> {
        let targets = names.iter().map(|name| {
            Target::replace(*name, "old", "new").file_hash(Revision::of(OLD).to_string())
        });
        self.fs.apply(EditRequest::new(targets).atomic(atomic))
    }

    pub fn assert_no_litter(&self, context: &str) {
        assert_eq!(fs::read_dir(self.path("")).unwrap().count(), FILES.len(), "litter {context}");
    }
}

/// Runs `call` with `fault` at its Nth file-system call; `None` if it makes fewer.
pub(super) fn at_nth<T>(n: usize, fault: Fault, call: impl FnOnce() -> T) -> Option<T> {
    let calls = Rc::new(Cell::new(0));
    let counter = calls.clone();
    let hook = move |_| match counter.replace(counter.get() + 1) {
        index if index == n || index > n && fault == Fault::Kill => {
            Err(io::Error::other("injected"))
        }
        _ => Ok(()),
    };
    Some(hooked(hook, call)).filter(|_| calls.get() > n)
}

/// Checks the outcome of `call` under each fault at each N, in a world of its own.
fn for_every_fault<T>(
    name: &str,
    prepare: impl Fn(&World),
    call: impl Fn(&World) -> T,
    check: impl Fn(&World, T, Fault, &str),
) {
    for fault in [Fault::Error, Fault::Kill] {
        let run = |&n: &usize| {
            let world = World::new();
            prepare(&world);
            at_nth(n, fault, || call(&world))
                .map(|outcome| {
                    check(&world, outcome, fault, &format!("in {name}, {fault:?} at call {n}"))
                })
                .is_some()
        };
        let count = (0..).take_while(run).count();
        println!("{name}: {fault:?} at each of {count} calls");
        assert!(count > 5, "the seam was passed by");
    }
}

/// A process that is killed just after its last rename has made its change, and told nobody.
fn assert_as_told<T>(
    found: impl PartialEq<T>,
    (old, new): (T, T),
    (is_told_of_success, fault): (bool, Fault),
    context: &str,
) {
    let may_be_new = is_told_of_success || fault == Fault::Kill;
    assert!(found == new && may_be_new || found == old && !is_told_of_success, "{context}");
}

#[test]
fn every_fault_in_a_commit() {
    let check = |new: &'static str| {
        move |world: &World, ok: bool, fault, context: &str| {
            assert_as_told(world.text("f"), (OLD, new), (ok, fault), context);
            if fault == Fault::Error {
                world.assert_no_litter(context);
            }
            // The next writer is not blocked, and clears what a kill left.
            let tag = world.fs.read("f").unwrap()[0].header.clone();
            world.fs.write(WriteRequest::new("f", "next\n").file_hash(Some(&tag))).unwrap();
            world.assert_no_litter(context);
        }
    };
    for_every_fault("an edit", |_| (), |world| world.edit(&["f"], false).is_ok(), check(NEW));
    let batch = |world: &World| {
        anchor::batch(&world.path("f"), BATCH, BatchMode::Apply).starts_with(r#"{"ok":true"#)
    };
    for_every_fault("a batch", |_| (), batch, check("x\na\nold\n"));
}

#[test]
fn every_fault_in_a_creation() {
    for_every_fault(
        "a creation",
        |_| (),
        |world| world.fs.write(WriteRequest::new("d/e/new", NEW)).is_ok(),
        |world, ok, fault, context| {
            assert_eq!(world.text("d/e/new"), if ok { NEW } else { "(missing)" }, "{context}");
            if !ok && fault == Fault::Error {
                world.assert_no_litter(context);
            }
        },
    );
}

#[test]
fn every_fault_in_a_run_of_targets() {
    for_every_fault(
        "three targets",
        |_| (),
        |world| world.edit(&FILES, false),
        |world, outcome, fault, context| {
            // The files share a commit, and a killed one cannot put back those that it has renamed.
            if let Err(refusal) = &outcome
                && matches!(refusal.error.kind(), ErrorKind::PartlyWritten(_))
            {
                let is_whole = |name: &&str| [OLD, NEW].contains(&&*world.text(name));
                return assert!(fault == Fault::Kill && FILES.iter().all(is_whole), "{context}");
            }
            let applied =
                outcome.map_or_else(|refusal| refusal.applied.len(), |results| results.len());
            assert_eq!(
                FILES.map(|name| world.text(name)),
                [0, 1, 2].map(|index| if index < applied { NEW } else { OLD }),
                "{context}"
            );
        },
    );
}

#[test]
fn every_fault_in_an_atomic_commit() {
    for_every_fault(
        "an atomic edit",
        |_| (),
        |world| world.edit(&FILES, true),
        |world, outcome, fault, context| {
            let texts = || FILES.map(|name| world.text(name));
            match &outcome {
                Ok(_) => assert_eq!(texts(), [NEW; 3], "{context}"),
                Err(refusal) if matches!(refusal.error.kind(), ErrorKind::Unsettled(_)) => {
                    assert!(
                        fault == Fault::Kill
                            && texts().iter().all(|text| text == OLD || text == NEW),
                        "{context}"
                    );
                }
                Err(_) => assert_eq!(texts(), [OLD; 3], "{context}"),
            }
            world.fs.read("h").unwrap();
            assert_as_told(texts(), ([OLD; 3], [NEW; 3]), (outcome.is_ok(), fault), context);
            world.assert_no_litter(context);
        },
    );
}

/// Leaves an atomic edit as a kill just before its rename number `renames` does.
pub(super) fn kill_after_renames(world: &World, renames: usize) {
    let mut seen = 0;
    let hook = move |step| {
        seen += usize::from(step == Step::Rename);
        if seen > renames { Err(io::Error::other("injected")) } else { Ok(()) }
    };
    hooked(hook, || world.edit(&FILES, true)).unwrap_err();
    assert_eq!(FILES.iter().filter(|name| world.text(name) == NEW).count(), renames);
}

#[test]
fn every_fault_in_settling_a_journal() {
    for (theirs, settled) in
        [(None, [OLD; 3]), (Some("f"), [THEIRS, NEW, NEW]), (Some("h"), [OLD, OLD, THEIRS])]
    {
        let prepare = |world: &World| {
            kill_after_renames(world, 2);
            theirs.iter().for_each(|name| fs::write(world.path(name), THEIRS).unwrap());
        };
        for_every_fault(
            "settling",
            prepare,
            |world| drop(world.fs.read("g")),
            |world, (), _, context| {
                world.fs.read("g").unwrap();
                assert_eq!(FILES.map(|name| world.text(name)), settled, "{context}");
                world.assert_no_litter(context);
            },
        );
    }
}

#[test]
fn a_staged_file_that_was_cleaned_away_does_not_pass_for_renamed() {
    let world = World::new();
    kill_after_renames(&world, 1);
    let entries = fs::read_dir(world.path("")).unwrap().map(|entry| entry.unwrap().path());
    entries
        .filter(|path| path.extension().is_some())
        .for_each(|path| fs::remove_file(path).unwrap());
    fs::write(world.path("h"), THEIRS).unwrap();
    world.fs.read("g").unwrap();
    assert_eq!(FILES.map(|name| world.text(name)), [OLD, OLD, THEIRS]);
}

#[test]
fn every_verb_settles_a_journal_first() {
    let verbs: [fn(&Fs); 5] = [
        |fs| drop(fs.grep("a")),
        |fs| drop(fs.history("h")),
        |fs| drop(fs.rollback("h")),
        |fs| drop(fs.write(WriteRequest::new("h", ""))),
        |fs| drop(fs.apply(EditRequest::new([Target::ops("h", "delete 9").file_hash("00000000")]))),
    ];
    for verb in verbs {
        let world = World::new();
        kill_after_renames(&world, 1);
        verb(&world.fs);
        assert_eq!(FILES.map(|name| world.text(name)), [OLD; 3]);
    }
}

#[test]
fn settling_reaches_no_blocked_file() {
    let world = World::new();
    kill_after_renames(&world, 1);
    assert!(matches!(
        world.fs.clone().block(["f"]).read("h").unwrap_err().kind(),
        ErrorKind::Unsettled(_)
    ));
    assert_eq!(world.text("f"), NEW);
}

#[test]
fn every_fault_in_a_rollback() {
    let prepare = |world: &World| drop(world.edit(&["f"], false).unwrap());
    for_every_fault(
        "a rollback",
        prepare,
        |world| world.fs.rollback("f").is_ok(),
        |world, ok, fault, context| {
            assert_as_told(world.text("f"), (NEW, OLD), (ok, fault), context);
            // Either way, neither version is lost.
            for version in [NEW, OLD] {
                world
                    .fs
                    .rollback(
                        RollbackRequest::new("f").to(Some(&Revision::of(version).to_string())),
                    )
                    .unwrap();
                assert_eq!(world.text("f"), version, "{context}");
            }
        },
    );
}

#[test]
fn every_fault_in_a_store_write() {
    let outcomes = RefCell::new(HashSet::new());
    for_every_fault(
        "a read",
        |_| (),
        |world| drop(world.fs.read("f")),
        |world, (), _, context| {
            fs::write(world.path("f"), format!("top\n{OLD}")).unwrap();
            // The snapshot is whole or absent.
            let outcome =
                world.edit(&["f"], false).map(drop).map_err(|refusal| refusal.error.code());
            outcomes.borrow_mut().insert(outcome);
            assert_eq!(
                world.text("f"),
                format!("top\n{}", if outcome.is_ok() { NEW } else { OLD }),
                "{context}"
            );
        },
    );
    assert_eq!(outcomes.take(), HashSet::from([Ok(()), Err("stale")]));
}

#[test]
fn an_outside_write_before_the_rename_is_refused() {
    let writes: [fn(&std::path::Path); 4] = [
        |path| fs::write(path, "a\nOLD\n").unwrap(),
        |path| fs::write(path, "a\n").unwrap(),
        |path| fs::write(path, "a\nold\nmore\n").unwrap(),
        // The same bytes in a new file, which the lock does not cover.
        |path| fs::remove_file(path).and_then(|()| fs::write(path, OLD)).unwrap(),
    ];
    // Windows may keep the name of an open file until it is closed, so the last is for Unix.
    for write in writes.into_iter().take(if cfg!(unix) { 4 } else { 3 }) {
        let race = |call: &dyn Fn(&World) -> String| {
            let (world, mut done) = (World::new(), false);
            let (path, theirs) = (world.path("g"), Rc::new(Cell::new(String::new())));
            let seen = theirs.clone();
            let hook = move |step| {
                if step == Step::Sync && !std::mem::replace(&mut done, true) {
                    write(&path);
                    seen.set(fs::read_to_string(&path)?);
                }
                Ok(())
            };
            assert!(hooked(hook, || call(&world)).contains("source_changed_before_commit"));
            assert_eq!(FILES.map(|name| world.text(name)), [OLD, &theirs.take(), OLD]);
            world.assert_no_litter("after a race");
        };
        race(&|world| anchor::batch(&world.path("g"), BATCH, BatchMode::Apply));
        race(&|world| world.edit(&["g"], false).unwrap_err().error.code().to_owned());
        race(&|world| world.edit(&FILES, true).unwrap_err().error.code().to_owned());
    }
}
