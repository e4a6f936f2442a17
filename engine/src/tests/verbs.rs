//! Whole calls of `Fs`, with the store, under faults and power cuts.

use super::power::trials::{EACH_FAULT, POWER_CUT, assert_each_sync_is_needed, assert_passes};
use super::power::{Call, Files, Reply, Script, Site, Undo, near_all_or_nothing};
use crate::{
    EditBatchError, EditRequest, EditResult, Fs, Revision, RollbackRequest, Store, ToText,
    UndoRequest,
};

fn fs(site: &Site) -> Fs {
    Fs::new().cwd(site.path("")).store(Store::at(site.state()))
}

fn reply(outcome: Result<Vec<EditResult>, EditBatchError>) -> Reply {
    match outcome {
        Ok(results) if results.to_text().contains("no undo") => Reply::DoneForGood,
        Ok(_) => Reply::Done,
        Err(_) => Reply::Refused,
    }
}

fn files(files: &[(&str, &str)]) -> Files {
    files.iter().map(|(name, text)| (name.to_string(), text.to_string())).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Plain,
    Atomic,
    InPlace,
}

/// In `patch`, `#` stands for the tag that both files have at the start.
fn edit(method: Method, patch: &str, after: &[(&str, &str)]) -> Call {
    let patch = patch.replace('#', &format!("#{}", Revision::of("old\n").tag()));
    let run = move |site: &Site| {
        let request = EditRequest::from_patch(&patch).unwrap().atomic(method == Method::Atomic);
        reply(fs(site).in_place(method == Method::InPlace).apply(request))
    };
    Call {
        run: Box::new(run),
        after: files(after),
        all_or_nothing: method != Method::Plain,
        moves: Vec::new(),
        undo: Some(Undo {
            run: |site| reply(fs(site).undo(UndoRequest::last())),
            is_synced: false,
        }),
    }
}

fn script(name: &'static str, calls: Vec<Call>) -> Script {
    let start = files(&[("f", "*old\n"), ("g", "*old\n")]);
    let recover = |site: &Site| fs(site).grep("nowhere").map(drop).map_err(|it| it.to_string());
    // The store leaves too much unsynced to try every combination.
    Script { name, start, calls, choose: near_all_or_nothing, recover }
}

fn change_f(method: Method) -> Call {
    edit(method, "¶f#\nreplace 1:\n+newer", &[("f", "*newer\n"), ("g", "*old\n")])
}

/// What a rollback replaces is in no other place than the store.
fn rollback() -> Script {
    let restore = |site: &Site| {
        let version = Revision::of("newer\n").to_string();
        reply(fs(site).rollback(RollbackRequest::new("f").to(Some(&version))).map(|it| vec![it]))
    };
    let rollback = Call {
        run: Box::new(|site| reply(fs(site).rollback("f").map(|it| vec![it]))),
        after: files(&[("f", "*old\n"), ("g", "*old\n")]),
        all_or_nothing: false,
        moves: Vec::new(),
        undo: Some(Undo { run: restore, is_synced: true }),
    };
    script("rollback", vec![change_f(Method::Plain), rollback])
}

fn scripts() -> Vec<Script> {
    let created = [("d/h", "new\n"), ("f", "*old\n"), ("g", "*old\n")];
    let moved = edit(Method::Atomic, "¶f#\nrename to d/f\n¶g#\ndelete file", &[("d/f", "*old\n")]);
    let both = edit(Method::Atomic, "¶f#\ndelete 1\n¶g#\ndelete 1", &[("f", "*"), ("g", "*")]);
    vec![
        rollback(),
        script("create", vec![edit(Method::Plain, "¶d/h\ncreate:\n+new", &created)]),
        script("rename and delete", vec![moved]),
        script("two files", vec![both]),
        script("in place", vec![change_f(Method::InPlace)]),
    ]
}

#[test]
fn what_a_fault_lets_through_can_be_undone() {
    assert_passes(&scripts(), EACH_FAULT);
}

#[test]
fn every_sync_of_the_store_is_needed() {
    assert_eq!(assert_each_sync_is_needed("src/store/", &[rollback()], &[POWER_CUT]), 3);
}
