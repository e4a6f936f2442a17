//! Bugs that the drivers found, each as the smallest case that showed it.

use hledit_laws::laws::history::{Editor, Event, Run};
use hledit_laws::laws::planner::Planner;
use hledit_laws::laws::{Version, target};
use hledit_laws::model::target::Edit;
use hledit_laws::model::workspace::{Call, Target};

fn ops(text: &str) -> Edit {
    Edit::Ops(text.into())
}

fn content(old: &str, new: &str) -> Edit {
    Edit::Content { old: old.into(), new: new.into(), all: false }
}

/// What the core and the model agree that `edit` makes of `source`.
fn edited(source: &str, edit: &Edit) -> Option<String> {
    target::model(&Version::new(source), edit)
}

/// What the planner and the model agree that one call makes of `source`, with its tag on every target.
fn after_targets(source: &str, edits: &[Edit]) -> Option<String> {
    let target = |edit: &Edit| Target { slot: 0, version: Some(source.into()), edit: edit.clone() };
    let targets = edits.iter().map(target).collect();
    let mut run = Run::<Planner>::default();
    run.run(&Event::Outside(0, Some(source.into())));
    run.run(&Event::Call(Call::Edit { targets, atomic: false, verbatim: true }));
    run.model.slots[0].live.clone()
}

#[test]
fn a_retry_is_refused_whatever_the_terminators() {
    target::at_most_once(&Version::new("a\n"), &ops("insert head:\n+a"), "a\na\n");
    target::at_most_once(
        &Version::new("a\nb\r\nc"),
        &content("a\nb\nc", "a\nb\nc\n"),
        "a\nb\r\nc\r\n",
    );
}

#[test]
fn a_repeated_target_is_known_by_what_it_does() {
    let (insert, delete) = (ops("insert after 1:\n+X"), ops("delete 3"));
    let repeated = after_targets("a\nb\nc\n", &[insert.clone(), delete, insert.clone()]);
    assert_eq!(repeated.as_deref(), Some("a\nX\nb\n"));
    let other_rows = after_targets("a\n", &[insert, ops("insert after 1:\n+Y")]);
    assert_eq!(other_rows.as_deref(), Some("a\nX\nY\n"));
    let same_result = after_targets("a\na\nb\n", &[ops("delete 1"), ops("delete 2")]);
    assert_eq!(same_result.as_deref(), Some("b\n"));
}

#[test]
fn the_last_of_several_rows_takes_the_terminator_above_it() {
    let edit = ops("replace 1:\n+X\r\r\n+Y\ninsert tail:\n+Z");
    assert_eq!(edited("a", &edit).as_deref(), Some("X\r\r\nY\r\nZ"));
}

#[test]
fn adding_a_final_newline_leaves_unchanged_lines_alone() {
    let edit = content("a\nb\nc\nd", "X\nb\nY\nd\n");
    assert_eq!(edited("a\nb\r\nc\nd", &edit).as_deref(), Some("X\nb\r\nY\nd\n"));
}

#[test]
fn a_number_past_the_file_comes_before_a_wrong_anchor() {
    for text in ["delete 1#AAA..2", "move 1#AAA after 2"] {
        assert_eq!(ops(text).plan(&Version::new("a\n").file, true).err(), Some("range"));
        assert_eq!(edited("a\n", &ops(text)), None);
    }
}

#[test]
fn a_target_may_leave_a_last_line_that_reads_as_a_bom() {
    let mut run = Run::<Planner>::default();
    let source = "a\n\u{FEFF}";
    let target = |text| Target { slot: 0, version: Some(source.into()), edit: ops(text) };
    let targets = vec![target("delete 1"), target("insert after 2:\n+X")];
    run.run(&Event::Outside(0, Some(source.into())));
    let answer = run.editor.send(&Call::Edit { targets, atomic: false, verbatim: true });
    assert_eq!(answer.refusal, Some((Some(1), "stale")));
}

#[test]
fn a_draft_that_was_undone_is_in_nobodys_way() {
    let (edit, undo_last, go_back) = (0, 9, 11);
    let events = [
        [edit, 0, 0, 0],
        [edit, 0, 2, 0],
        [undo_last, 0, 0, 0],
        [edit, 1, 2, 0],
        [go_back, 0, 0, 0],
    ];
    hledit_laws::laws::callers::own_work(events.as_flattened());
}
