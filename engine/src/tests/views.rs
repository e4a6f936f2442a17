//! The text editor's line numbers count in what its caller last saw, whatever the store fails to note.

use std::fs;

use serde_json::json;

use super::faults::{Fault, World, at_nth};
use super::mishaps::stored;
use crate::Revision;

fn view(world: &World) -> bool {
    world.fs.text_editor(json!({"command": "view", "path": "f"})).is_ok()
}

fn insert(world: &World, after: usize, text: &str) -> bool {
    let call = json!({"command": "insert", "path": "f", "insert_line": after, "insert_text": text});
    world.fs.text_editor(call).is_ok()
}

/// Its caller has viewed `f`, and another writer has then added `theirs` at the top.
fn viewed(theirs: &str) -> World {
    let world = World::new();
    fs::write(world.path("f"), "a\nb\nc\n").unwrap();
    assert!(view(&world));
    fs::write(world.path("f"), format!("{theirs}a\nb\nc\n")).unwrap();
    world
}

#[test]
fn an_insert_counts_the_one_before_it_wherever_that_met_an_error() {
    for theirs in ["", "theirs\n"] {
        for nth in 0.. {
            let world = viewed(theirs);
            let Some(is_made) = at_nth(nth, Fault::Error, || insert(&world, 1, "x\n")) else {
                break;
            };
            if is_made && insert(&world, 2, "y\n") {
                assert_eq!(world.text("f"), format!("{theirs}a\nx\ny\nb\nc\n"), "at call {nth}");
            }
        }
    }
}

#[test]
fn an_insert_counts_in_the_last_view_wherever_that_met_an_error() {
    for nth in 0.. {
        let world = viewed("theirs\n");
        let Some(is_shown) = at_nth(nth, Fault::Error, || view(&world)) else { break };
        if is_shown && insert(&world, 2, "x\n") {
            assert_eq!(world.text("f"), "theirs\na\nx\nb\nc\n", "at call {nth}");
        }
    }
}

#[test]
fn an_insert_is_not_carried_if_the_store_cannot_keep_the_next_view() {
    let world = viewed("theirs\n");
    let next_view = stored(&world, "f", &Revision::of("a\nx\nb\nc\n").hex());
    fs::create_dir(&next_view).unwrap();
    assert!(!insert(&world, 1, "x\n"));
    fs::remove_dir(next_view).unwrap();
    assert!(insert(&world, 1, "x\n"));
    assert_eq!(world.text("f"), "theirs\na\nx\nb\nc\n");
}
