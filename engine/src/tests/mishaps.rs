//! Calls after a kill, an error or a loss in the store, cut down from runs of the simulation.

use std::fs;

use super::faults::World;
use crate::store::key_of;
use crate::{DiffRequest, Revision, WriteRequest};

fn write(world: &World, name: &str, text: &str) -> Option<String> {
    let tag = Revision::of(world.text(name)).to_string();
    world.fs.write(WriteRequest::new(name, text).file_hash(Some(&tag))).unwrap().call_id
}

fn lose_log(world: &World, name: &str) {
    let key = key_of(&world.path(name).canonicalize().unwrap());
    fs::remove_file(world.path("../state/v2/files").join(key.as_str()).join("log")).unwrap();
}

#[test]
fn a_diff_has_a_file_once_though_its_log_was_lost() {
    let world = World::new();
    write(&world, "f", "first\na\nold\n");
    lose_log(&world, "f");
    write(&world, "f", "first\na\nold\nsecond\n");
    let diff = world.fs.diff(DiffRequest::new()).unwrap();
    assert_eq!((diff.diff.matches("diff --git").count(), diff.complete), (1, false));
    assert!(diff.diff.contains("+first") && diff.as_made.contains("+second"));
}
