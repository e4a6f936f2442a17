//! What an undo knows of a call that was killed or ill recorded, once others have written its files.

use std::{fs, io};

use serde_json::json;

use super::faults::{Fault, NEW, OLD, World, at_nth};
use super::mishaps::{drop_last_line, ops, stored};
use crate::disk::seam::Step;
use crate::disk::seam::hook::hooked;
use crate::{DiffRequest, Revision, UndoRequest};

/// Kills `call` when its temporary file is gone, and the store has not heard that it is made.
fn kill_before_its_mark<T>(call: impl FnOnce() -> T) {
    let (mut is_renamed, mut is_dead) = (false, false);
    let hook = move |step| {
        is_renamed |= step == Step::Rename;
        is_dead |= is_renamed && step == Step::SyncFolder;
        if is_dead { Err(io::Error::other("killed")) } else { Ok(()) }
    };
    hooked(hook, call);
}

fn rename_over(world: &World, name: &str, text: &str) {
    fs::write(world.path("other"), text).unwrap();
    fs::rename(world.path("other"), world.path(name)).unwrap();
}

fn assert_undo_is_in_doubt(world: &World, undo: UndoRequest) {
    let refusal = world.fs.undo(undo).unwrap_err();
    assert!(refusal.error.to_string().contains("is incomplete"), "{refusal:?}");
}

#[test]
fn a_killed_undo_counts_though_its_file_was_then_written_in_place() {
    let world = World::new();
    world.edit(&["g"], false).unwrap();
    world.edit(&["f"], false).unwrap();
    kill_before_its_mark(|| world.fs.undo(UndoRequest::last()));
    fs::write(world.path("f"), format!("theirs\n{OLD}")).unwrap();
    let outcome = world.fs.undo(UndoRequest::last());
    // Only the time of its creation shows that it is the same file.
    let is_known = fs::metadata(world.path("f")).unwrap().created().is_ok();
    assert_eq!((outcome.is_ok(), world.text("g") == OLD), (is_known, is_known));
}

#[test]
fn a_call_that_a_killed_undo_may_have_taken_is_not_taken_again() {
    let world = World::new();
    let id = ops(&world, "f", "delete file");
    kill_before_its_mark(|| world.fs.undo(UndoRequest::last()));
    rename_over(&world, "f", "theirs\n");
    ops(&world, "f", "delete file");
    assert_undo_is_in_doubt(&world, UndoRequest::new(id));
    assert!(!world.path("f").exists());
}

#[test]
fn the_same_change_by_another_is_not_undone_with_a_call_that_died_as_it_gave_up() {
    let (world, mut is_dead) = (World::new(), false);
    let (path, other) = (world.path("f"), world.path("other"));
    let (log, mut has_failed) = (stored(&world, "f", "log"), false);
    let hook = move |step| match step {
        Step::Recheck if log.exists() && !has_failed => {
            has_failed = true;
            fs::write(&other, NEW).and_then(|()| fs::rename(&other, &path))
        }
        _ if is_dead || has_failed && step == Step::Store => {
            is_dead = true;
            Err(io::Error::other("killed"))
        }
        _ => Ok(()),
    };
    hooked(hook, || world.edit(&["f"], false)).unwrap_err();
    assert_undo_is_in_doubt(&world, UndoRequest::last());
    assert_eq!(world.text("f"), NEW);
}

#[test]
fn an_atomic_call_that_was_made_can_be_undone_wherever_it_was_killed() {
    for nth in 0.. {
        let world = World::new();
        let Some(_) = at_nth(nth, Fault::Kill, || world.edit(&["f", "g"], true)) else { break };
        world.fs.read("f").unwrap();
        if world.text("f") == NEW {
            rename_over(&world, "f", &format!("theirs\n{NEW}"));
            world.fs.undo(UndoRequest::last()).unwrap();
            assert_eq!(world.text("f"), format!("theirs\n{OLD}"), "killed at call {nth}");
        }
    }
}

#[test]
fn a_move_whose_mark_one_log_lacks_is_still_taken_back_by_its_lines() {
    let world = World::new();
    fs::write(world.path("f"), "a\nb\nc\nd\ne\n").unwrap();
    ops(&world, "f", "move 1..2 before 4");
    drop_last_line(stored(&world, "f", "log"));
    rename_over(&world, "f", "c\ntheirs\na\nb\nd\ne\n");
    _ = world.fs.undo(UndoRequest::last());
    assert!(world.text("f").contains("c\ntheirs\n"), "{}", world.text("f"));
}

#[test]
fn a_rename_that_its_log_has_lost_is_not_undone_on_another_file() {
    let world = World::new();
    fs::write(world.path("g"), "another\n").unwrap();
    let id = ops(&world, "f", "rename to new");
    fs::remove_file(stored(&world, "new", "log")).unwrap();
    ops(&world, "new", "rename to newer");
    ops(&world, "g", "rename to new");
    assert_undo_is_in_doubt(&world, UndoRequest::new(id));
    assert_eq!(world.text("new"), "another\n");
}

#[test]
fn a_file_whose_rename_a_power_cut_lost_is_not_copied_once_another_has_written_it() {
    let (world, tag) = (World::new(), Revision::of(OLD).tag().to_string());
    let ops = [("f", "rename to e"), ("g", "replace 2:\n+new"), ("h", "replace 2:\n+new")];
    let targets = ops.map(|(path, ops)| json!({"path": path, "file_hash": tag, "ops": ops}));
    let g = world.path("g");
    let hook = move |_| match fs::read(&g) {
        Ok(bytes) if bytes == NEW.as_bytes() => Err(io::Error::other("killed")),
        _ => Ok(()),
    };
    hooked(hook, || world.fs.edit(json!({"targets": targets, "atomic": true}))).unwrap_err();
    fs::rename(world.path("e"), world.path("f")).unwrap();
    fs::write(world.path("f"), "theirs\n").unwrap();
    world.fs.read("g").unwrap();
    assert_eq!(["f", "g", "h"].map(|name| world.text(name)), ["theirs\n", OLD, OLD]);
    assert!(!world.path("e").exists());
}

#[test]
fn a_call_whose_first_commit_was_not_listed_offers_no_undo() {
    for nth in 0.. {
        let (world, mut count) = (World::new(), 0);
        let path = world.path("g");
        let hook = move |step| {
            count += usize::from(step == Step::Store);
            if step == Step::Store && count == nth + 1 {
                fs::write(&path, "theirs\n")?;
                return Err(io::Error::other("injected"));
            }
            Ok(())
        };
        let outcome = hooked(hook, || world.edit(&["f", "g"], false));
        let Err(refusal) = outcome else { break };
        if refusal.applied.iter().any(|result| result.call_id.is_some()) {
            let diff = world.fs.diff(DiffRequest::new());
            assert!(!diff.is_ok_and(|it| it.complete && !it.diff.contains("+new")), "error {nth}");
        }
    }
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
#[test]
fn a_commit_is_not_taken_back_over_a_write_of_the_same_bytes() {
    let (world, mut renames) = (World::new(), 0);
    let path = world.path("f");
    let hook = move |step| {
        if renames == 1 {
            renames += 1;
            fs::write(&path, NEW)?;
            fs::File::open(&path)?.set_modified(std::time::UNIX_EPOCH)?;
        } else if step == Step::Rename && renames == 0 {
            renames += 1;
            fs::write(&path, format!("{OLD}theirs\n"))?;
        }
        Ok(())
    };
    hooked(hook, || world.edit(&["f"], false)).unwrap_err();
    assert_eq!(world.text("f"), format!("{NEW}theirs\n"));
}

/// Edits `f` and `g`. Once `f` is new, a writer appends to it and changes `g`, so that the call must take
/// `f` back. `fails` is asked of each system call from then on.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn edit_and_take_back(
    world: &World,
    atomic: bool,
    mut fails: impl FnMut(Step) -> bool + 'static,
) -> crate::EditBatchError {
    let ([first, second], mut has_written) = (["f", "g"].map(|name| world.path(name)), false);
    let hook = move |step| {
        if !has_written && fs::read_to_string(&first)? == NEW {
            fs::write(&first, format!("{NEW}theirs\n"))?;
            fs::write(&second, "in the way\n")?;
            has_written = true;
        }
        if has_written && fails(step) { Err(io::Error::other("injected")) } else { Ok(()) }
    };
    hooked(hook, || world.edit(&["f", "g"], atomic)).unwrap_err()
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
#[test]
fn appended_lines_are_moved_over_once_wherever_a_failed_call_is_killed() {
    for nth in 0.. {
        let (world, mut steps) = (World::new(), 0..nth);
        let refusal = edit_and_take_back(&world, true, move |_| steps.next().is_none());
        let is_over = fs::read_dir(world.path("../state/v2/journals")).unwrap().count() == 0;
        world.fs.read("f").unwrap();
        assert_eq!(world.text("f").matches("theirs").count(), 1, "killed at {nth}: {refusal:?}");
        if is_over {
            break;
        }
    }
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
#[test]
fn appended_lines_outlast_an_error_while_a_failed_call_is_taken_back() {
    for nth in 0..40 {
        let (world, mut reads) = (World::new(), 1..);
        edit_and_take_back(&world, false, move |step| {
            step == Step::Read && reads.next() == Some(nth)
        });
        ops(&world, "f", "insert head:\n+next\n");
        let mut files = fs::read_dir(world.path("")).unwrap().map(|it| it.unwrap().path());
        assert!(files.any(|it| fs::read_to_string(it).unwrap().contains("theirs")), "read {nth}");
    }
}
