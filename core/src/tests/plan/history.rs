//! Steps as the store keeps them.

use super::*;
use crate::tests::sandbox::version;
use crate::{FileHash, Revision};

#[test]
fn a_call_id_is_ten_hex_digits() {
    let id = CallId::new(0x00ab_cdef_12ff_ffff);
    assert_eq!(id.to_string(), "00abcdef12");
    assert_eq!(CallId::parse("00ABCDEF12"), Some(id));
    for slip in ["0abcdef12", "000abcdef12", "+0abcdef12", "00abcdefg2"] {
        assert_eq!(CallId::parse(slip), None, "{slip}");
    }
}

#[test]
fn steps_are_stored_without_loss() {
    let script =
        Script::run("f= a|b|c|d; atomic f: move 1..2 after 3/replace 4:/+X & f-: delete 1");
    let steps = &script.plan().changes[0].steps;
    let stored = serde_json::to_value(steps).unwrap();
    assert_eq!(stored[0]["lines"].to_string(), "[[0,2,0,1],[3,0,2,null],[3,1,1,null]]");
    assert_eq!(serde_json::from_value::<Vec<Step>>(stored).unwrap(), *steps);
    assert_ne!(steps[0].id, steps[1].id);

    let history = History::new(steps.clone());
    assert!(history.records(steps[0].id.0) && !history.records(CallId::new(u64::MAX)));
}

#[test]
fn a_damaged_map_is_not_read() {
    for (stored, is_sound) in [
        ("[[0,2,0,null],[2,1,0,null]]", true),
        ("[[1,2,0,null],[2,1,0,null]]", false),
        ("[[0,2,0,1],[3,0,1,null]]", false),
        ("[[0,2,0,2],[3,0,2,null]]", false),
    ] {
        assert_eq!(serde_json::from_str::<LineMap>(stored).is_ok(), is_sound, "{stored}");
    }
}

#[test]
fn a_map_that_does_not_fit_the_text_places_nothing() {
    let sandbox = Script::run("f= a|b|c; f: delete 1").sandbox;
    for (map, ops) in [("[]", "delete 2"), ("[[0,0,5,null]]", "insert after 1:\n+X")] {
        let mut files = sandbox.files();
        let mut steps: Vec<_> = files[F].history.in_effect().cloned().collect();
        steps[0].lines = serde_json::from_str(map).unwrap();
        files[F].history = History::new(steps);
        let ops = Ops::parse(ops);
        let targets = [target(F, Some("a\nb\nc\n"), Edit::Ops(ops.clone()))];
        let fault = sandbox.plan(&files, &targets, false, RowChecks::On).refusal.unwrap().fault;
        assert!(matches!(fault, Fault::Stale(_, Staleness::Conflict(_))), "{map}");
    }
}

#[test]
fn only_the_ends_of_outside_steps_are_needed() {
    let script =
        Script::run("f= a; f: insert tail:/+b; f: insert tail:/+c; f= a|b|c|d; f: delete 1");
    let revision = |index: usize| Revision::of(&script.versions[index]);
    let start = Sighting { revision: revision(0), after_steps: 0, is_of_another_file: false };
    let needed = script.sandbox.files()[F].history.needed_versions(start, revision(4));
    assert_eq!(needed, [0, 2, 3].map(revision));
}

#[test]
fn a_tag_needs_one_version_and_its_snapshots() {
    let sandbox = Script::run("f= a|b; f= a|b|c; f: delete 3/insert head:/+n").sandbox;
    let (first, ops) = (version("a\nb\n").revision(), Ops::parse("delete 1"));
    let is_unknown = |tag, change: &dyn Fn(&mut File<Utf8>)| {
        let mut files = sandbox.files();
        change(&mut files[F]);
        let targets = [Target { tag: Some(tag), ..target(F, None, Edit::Ops(ops.clone())) }];
        let refusal = sandbox.plan(&files, &targets, false, RowChecks::On).refusal;
        refusal.is_some_and(|it| matches!(it.fault, Fault::Stale(_, Staleness::Unknown)))
    };
    let (short, full) = (FileHash::Tag(first.tag()), FileHash::Revision(first));
    let twin = Revision::from_hex(&format!("{}{}", &first.hex()[..8], "0".repeat(56))).unwrap();
    let add_twin = |file: &mut File<_>| {
        file.sightings.push(Sighting { revision: twin, after_steps: 0, is_of_another_file: false })
    };
    assert!(!is_unknown(short, &|_| {}));
    assert!(is_unknown(short, &add_twin) && !is_unknown(full, &add_twin));
    for lost in ["a\nb\n", "a\nb\nc\n"] {
        assert!(
            is_unknown(short, &|file| _ = file.snapshots.remove(&Revision::of(lost))),
            "{lost}"
        );
    }
    assert!(!is_unknown(short, &|file| _ = file.snapshots.remove(&Revision::of("n\na\nb\n"))));
}

#[test]
fn the_live_file_needs_no_snapshot() {
    let sandbox = Script::run("f= a|b; f= a|b|c").sandbox;
    let ops = Ops::parse("delete 1");
    let targets = [target(F, Some("a\nb\n"), Edit::Ops(ops.clone()))];
    let files = sandbox.files();
    assert!(!files[F].snapshots.contains_key(&Revision::of("a\nb\nc\n")));
    assert!(sandbox.plan(&files, &targets, false, RowChecks::On).refusal.is_none());
}

#[test]
fn two_maps_compose_to_one() {
    let map = |stored| serde_json::from_str::<LineMap>(stored).unwrap();
    for (first, second, both) in [
        ("[[2,1,0,null]]", "[[4,0,2,null]]", "[[2,1,0,null],[5,0,2,null]]"),
        // Changes that touch become one.
        ("[[2,1,1,null]]", "[[3,1,3,null]]", "[[2,2,4,null]]"),
        ("[[2,1,0,null]]", "[[2,1,0,null]]", "[[2,2,0,null]]"),
        ("[[2,0,1,null]]", "[[2,1,0,null]]", "[]"),
    ] {
        assert_eq!(map(first).compose(&map(second)), map(both), "{first} {second}");
    }
}
