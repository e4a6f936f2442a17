//! Calls after a kill, an error or a loss in the store, cut down from runs of the simulation.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::{fs, io};

use super::faults::{Fault, NEW, OLD, World, at_nth};
use crate::anchor::{self, BatchMode};
use crate::disk::seam::Step;
use crate::disk::seam::hook::hooked;
use crate::store::key_of;
use crate::{DiffRequest, EditRequest, Revision, Target, ToText, UndoRequest, WriteRequest};

fn write(world: &World, name: &str, text: &str) -> Option<String> {
    let tag = Revision::of(world.text(name)).to_string();
    world.fs.write(WriteRequest::new(name, text).file_hash(Some(&tag))).unwrap().call_id
}

pub(super) fn ops(world: &World, name: &str, ops: &str) -> String {
    let target = Target::ops(name, ops).file_hash(Revision::of(world.text(name)).to_string());
    world.fs.apply(EditRequest::new([target])).unwrap().remove(0).call_id.unwrap()
}

pub(super) fn stored(world: &World, name: &str, entry: &str) -> PathBuf {
    let key = key_of(&world.path("").canonicalize().unwrap().join(name));
    world.path("../state/v2/files").join(key.as_str()).join(entry)
}

pub(super) fn drop_last_line(log: PathBuf) {
    let lines = fs::read_to_string(&log).unwrap();
    fs::write(log, lines.rsplit_once('\n').unwrap().0).unwrap();
}

#[test]
fn a_diff_has_a_file_once_though_its_log_was_lost() {
    let world = World::new();
    write(&world, "f", "first\na\nold\n");
    fs::remove_file(stored(&world, "f", "log")).unwrap();
    write(&world, "f", "first\na\nold\nsecond\n");
    let diff = world.fs.diff(DiffRequest::new()).unwrap();
    assert_eq!((diff.diff.matches("diff --git").count(), diff.complete), (1, false));
    assert!(diff.diff.contains("+first") && diff.as_made.contains("+second"));
}

#[test]
fn an_edit_mends_a_torn_copy_of_the_version_that_it_replaces() {
    let world = World::new();
    world.fs.read("f").unwrap();
    fs::write(stored(&world, "f", &Revision::of(OLD).hex()), vec![0; OLD.len()]).unwrap();
    world.edit(&["f"], false).unwrap();
    world.fs.undo(UndoRequest::last()).unwrap();
    assert_eq!(world.text("f"), OLD);
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
#[test]
fn a_write_just_before_the_exchange_outlasts_a_kill_just_after_it() {
    let (world, mut is_dead) = (World::new(), false);
    let path = world.path("f");
    let hook = move |step| match step {
        _ if is_dead => Err(io::Error::other("killed")),
        Step::Rename => fs::write(&path, "theirs\n").map(|()| is_dead = true),
        _ => Ok(()),
    };
    hooked(hook, || world.edit(&["f"], false)).unwrap_err();
    assert_eq!(world.text("f"), NEW);
    write(&world, "f", "next\n");
    assert_eq!(kept_text(&world), "theirs\n");
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn kept_text(world: &World) -> String {
    let names = fs::read_dir(world.path("")).unwrap().map(|it| it.unwrap().file_name());
    let kept =
        names.filter_map(|name| name.into_string().ok()).find(|it| it.starts_with("f.kept-"));
    world.text(&kept.unwrap())
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
#[test]
fn a_batch_that_cannot_be_taken_back_says_so() {
    let (world, mut is_exchanged) = (World::new(), false);
    let hook = move |step| match step {
        Step::Rename | Step::Recheck if is_exchanged => Err(io::Error::other("injected")),
        _ => {
            is_exchanged |= step == Step::Rename;
            Ok(())
        }
    };
    let batch = br#"{"edits":[{"op":"insert","pos":"1#Cks","lines":["x"]}]}"#;
    let reply = hooked(hook, || anchor::batch(&world.path("f"), batch, BatchMode::Apply));
    assert_eq!(world.text("f"), format!("x\n{OLD}"));
    assert!(reply.contains("could not be taken back"), "{reply}");
}

#[test]
fn a_diff_renames_no_file_back_over_another() {
    let world = World::new();
    let rename = Target::ops("f", "rename to new").file_hash(Revision::of(OLD).to_string());
    world.fs.apply(EditRequest::new([rename])).unwrap();
    fs::write(world.path("f"), "theirs\n").unwrap();
    let diff = world.fs.diff(DiffRequest::new()).unwrap();
    assert_eq!((&*diff.diff, diff.complete), ("", false));
}

#[test]
fn a_failed_undo_whose_mark_is_lost_does_not_pass_for_made() {
    let world = World::new();
    world.edit(&["f"], false).unwrap();
    let fail = |step| if step == Step::Rename { Err(io::Error::other("injected")) } else { Ok(()) };
    hooked(fail, || world.fs.undo(UndoRequest::last())).unwrap_err();
    drop_last_line(stored(&world, "f", "log"));
    fs::write(world.path("f.new"), format!("theirs\n{NEW}")).unwrap();
    fs::rename(world.path("f.new"), world.path("f")).unwrap();
    let diff = world.fs.diff(DiffRequest::new()).unwrap();
    assert!(diff.diff.contains("+new") || !diff.complete, "{diff:?}");
}

#[test]
fn an_undo_leaves_no_file_out_because_its_record_may_lack_record_short() {
    let world = World::new();
    write(&world, "g", "earlier\n");
    fs::write(world.path("g"), OLD).unwrap();
    let id = world.edit(&["f", "g"], false).unwrap().remove(0).call_id.unwrap();
    (0..2).for_each(|_| drop_last_line(stored(&world, "g", "log")));
    drop_last_line(world.path("../state/v2/files/by-id").join(id));
    fs::write(world.path("g"), format!("theirs\n{NEW}")).unwrap();
    assert!(!world.fs.diff(DiffRequest::new()).unwrap().complete);
    let refusal = world.fs.undo(UndoRequest::last()).unwrap_err();
    assert!(refusal.error.to_string().contains("is incomplete"), "{refusal:?}");
    assert_eq!(world.text("f"), NEW);
    fs::write(world.path("g"), OLD).unwrap();
    world.fs.undo(UndoRequest::last()).unwrap();
    assert_eq!(world.text("f"), OLD);
}

#[test]
fn an_undo_makes_no_second_file_of_one_whose_log_was_lost() {
    let world = World::new();
    let rename = Target::ops("f", "rename to new").file_hash(Revision::of(OLD).to_string());
    let id = world.fs.apply(EditRequest::new([rename])).unwrap().remove(0).call_id;
    fs::remove_file(stored(&world, "new", "log")).unwrap();
    write(&world, "new", NEW);
    let since = UndoRequest::from_json(serde_json::json!({"since": id})).unwrap();
    world.fs.undo(since).unwrap_err();
    assert_eq!((world.path("f").exists(), &*world.text("new")), (false, NEW));
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
#[test]
fn a_file_that_was_renamed_in_just_before_the_exchange_outlasts_a_second_write() {
    let (world, mut is_exchanged) = (World::new(), false);
    let (path, mut texts) = (world.path("f"), vec!["second\n", "first\n"]);
    let hook = move |step| {
        if (is_exchanged || step == Step::Rename)
            && let Some(text) = texts.pop()
        {
            is_exchanged = true;
            fs::write(path.with_extension("new"), text)?;
            fs::rename(path.with_extension("new"), &path)?;
        }
        Ok(())
    };
    let refusal = hooked(hook, || world.edit(&["f"], false)).unwrap_err();
    assert!(refusal.error.to_string().contains("f.kept-"), "{refusal:?}");
    assert_eq!([world.text("f"), kept_text(&world)], ["second\n", "first\n"]);
}

#[test]
fn no_error_in_the_store_makes_an_edited_file_pass_for_another() {
    for nth in 0.. {
        let world = World::new();
        let id = world.fs.write(WriteRequest::new("new", OLD)).unwrap().call_id.unwrap();
        let Some(_) = at_nth(nth, Fault::Error, || world.edit(&["new"], false)) else { break };
        let is_undone = world.fs.undo(UndoRequest::new(&id)).is_ok();
        assert_eq!(world.path("new").exists(), !is_undone, "an error at call {nth}");
    }
}

#[test]
fn a_reply_warns_if_neither_the_end_of_its_journal_nor_its_verdict_is_safe() {
    let (world, steps) = (World::new(), Rc::new(RefCell::new(Vec::new())));
    let (journals, taken) = (world.path("../state/v2/journals"), steps.clone());
    let hook = move |step| {
        let is_removed =
            taken.borrow().contains(&Step::Rename) && fs::read_dir(&journals)?.count() == 0;
        taken.borrow_mut().push(step);
        match step {
            Step::SyncFolder | Step::Journal if is_removed => Err(io::Error::other("injected")),
            _ => Ok(()),
        }
    };
    let results = hooked(hook, || world.edit(&["f", "g"], true)).unwrap();
    assert!(results.to_text().contains("may not outlast a power cut"), "{:?}", steps.borrow());
}

#[test]
fn a_file_that_cannot_be_read_does_not_pass_for_gone() {
    let world = World::new();
    world.fs.write(WriteRequest::new("new", OLD)).unwrap();
    let fail = |step| if step == Step::Read { Err(io::Error::other("injected")) } else { Ok(()) };
    assert!(!hooked(fail, || world.fs.diff(DiffRequest::new())).unwrap().complete);
    let refusal = hooked(fail, || world.fs.undo(UndoRequest::last())).unwrap_err();
    assert_eq!(refusal.error.code(), "io");
}

#[test]
fn an_undo_does_not_pass_over_a_call_whose_mark_one_log_lacks() {
    let world = World::new();
    world.edit(&["g"], false).unwrap();
    world.edit(&["f"], false).unwrap();
    drop_last_line(stored(&world, "f", "log"));
    fs::write(world.path("f"), OLD).unwrap();
    world.fs.undo(UndoRequest::last()).unwrap();
    assert_eq!(world.text("g"), NEW);
}

#[test]
fn an_undo_tells_two_files_apart_that_a_lost_rename_gave_one_id() {
    let world = World::new();
    let rename = Target::ops("f", "rename to new").file_hash(Revision::of(OLD).to_string());
    let edit = write(&world, "f", "first\n");
    world.fs.undo(UndoRequest::new(edit.unwrap())).unwrap();
    world.fs.apply(EditRequest::new([rename])).unwrap();
    (0..2).for_each(|_| drop_last_line(stored(&world, "f", "log")));
    fs::write(world.path("f"), OLD).unwrap();
    world.edit(&["f", "new"], false).unwrap();
    world.fs.undo(UndoRequest::last()).unwrap();
    assert_eq!([world.text("f"), world.text("new")], [OLD, OLD]);
}

#[test]
fn calls_are_taken_back_from_where_a_checkout_has_left_them() {
    let world = World::new();
    fs::write(world.path("f"), "a\nb\nc\nd\n").unwrap();
    let id = ops(&world, "f", "replace 1:\n+one\n+two\n");
    let between = "one\ntwo\nb\nc\nd\ntheirs\n";
    fs::write(world.path("f"), between).unwrap();
    ops(&world, "f", "delete 2..3");
    fs::write(world.path("f"), between).unwrap();
    assert!(world.fs.diff(DiffRequest::new()).unwrap().diff.contains("-a\n+one\n+two\n b\n"));
    world.fs.undo(UndoRequest::from_json(serde_json::json!({"since": id})).unwrap()).unwrap();
    assert_eq!(world.text("f"), "a\nb\nc\nd\ntheirs\n");
}

#[test]
fn the_undo_of_a_call_that_failed_half_way_leaves_the_file_that_it_never_wrote() {
    [false, true].into_iter().for_each(undo_after_half_a_call);
}

fn undo_after_half_a_call(is_atomic: bool) {
    let world = World::new();
    let [first, second, other] = ["f", "g", "other"].map(|name| world.path(name));
    let hook = move |_| {
        if fs::read_to_string(&first)? == NEW {
            for (path, text) in [(&first, "theirs\na\nnew\n"), (&second, NEW)] {
                fs::write(&other, text).and_then(|()| fs::rename(&other, path))?;
            }
        }
        Ok(())
    };
    hooked(hook, || world.edit(&["f", "g"], is_atomic)).unwrap_err();
    world.fs.undo(UndoRequest::last()).unwrap();
    assert_eq!([world.text("f"), world.text("g")], ["theirs\na\nold\n", NEW]);
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
#[test]
fn the_same_change_just_before_the_exchange_outlasts_a_kill_just_after_it() {
    let (world, mut is_dead) = (World::new(), false);
    let path = world.path("f");
    let hook = move |step| match step {
        _ if is_dead => Err(io::Error::other("killed")),
        Step::Rename => fs::write(&path, NEW).map(|()| is_dead = true),
        _ => Ok(()),
    };
    hooked(hook, || world.edit(&["f", "g"], true)).unwrap_err();
    world.fs.read("f").unwrap();
    assert_eq!([world.text("f"), world.text("g")], [NEW, NEW]);
}

#[test]
fn a_diff_renames_no_two_files_back_to_one_path() {
    let world = World::new();
    for name in ["one", "two"] {
        fs::write(world.path("f"), name).unwrap();
        let rename = Target::ops("f", format!("rename to {name}"));
        world
            .fs
            .apply(EditRequest::new([rename.file_hash(Revision::of(name).to_string())]))
            .unwrap();
    }
    let diff = world.fs.diff(DiffRequest::new()).unwrap();
    assert_eq!((diff.diff.matches("rename from f").count(), diff.complete), (1, false));
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
#[test]
fn lines_that_are_moved_to_a_file_that_is_then_replaced_are_kept() {
    let (world, mut renames) = (World::new(), 0);
    let (path, other) = (world.path("f"), world.path("other"));
    let hook = move |step| {
        renames += usize::from(step == Step::Rename);
        match (step, renames) {
            (Step::Rename, 1) => fs::write(&path, "first\n"),
            (Step::Rename, 2) => fs::write(&path, format!("{NEW}second\n")),
            (Step::Write, 2) => {
                fs::write(&other, "third\n").and_then(|()| fs::rename(&other, &path))
            }
            _ => Ok(()),
        }
    };
    hooked(hook, || world.edit(&["f"], false)).unwrap_err();
    assert_eq!([world.text("f"), kept_text(&world)], ["third\n".into(), format!("{NEW}second\n")]);
}

#[test]
fn an_undo_takes_the_call_that_a_killed_redo_has_brought_back() {
    let world = World::new();
    world.edit(&["g"], false).unwrap();
    world.edit(&["f"], false).unwrap();
    let undo = world.fs.undo(UndoRequest::last()).unwrap().remove(0).call_id.unwrap();
    let redo = world.fs.undo(UndoRequest::new(undo)).unwrap().remove(0).call_id.unwrap();
    drop_last_line(world.path("../state/v2/files/by-id").join(redo));
    world.fs.undo(UndoRequest::last()).unwrap();
    assert_eq!([world.text("f"), world.text("g")], [OLD, NEW]);
}
