//! What no black box shows of the store: eviction, damage, and the records of a killed call.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use hledit_core::plan::{CallId, LineMap, Step, StepId};
use hledit_core::{FileHash, Revision};

use super::backend::{Backend, ENTRY_OVERHEAD_BYTES};
use super::disk::DiskStore;
use super::memory::MemoryStore;
use super::open::folder_of;
use super::{CallRecord, Mark, OpenStore, StepsRecord, StoreError};
use crate::files::codec::Codec;
use crate::files::version::Version;

const CAPACITY: u64 = 100 * ENTRY_OVERHEAD_BYTES;

/// Runs `test` on each kind of store. Its argument opens the store anew, as each call does.
fn on_both(test: impl Fn(&dyn Fn() -> OpenStore)) {
    let (folder, memory) = (tempfile::tempdir().unwrap(), MemoryStore::new(CAPACITY));
    test(&|| on_disk(folder.path()));
    test(&|| OpenStore::new(memory.clone()));
}

fn on_disk(folder: &Path) -> OpenStore {
    OpenStore::new(DiskStore::new([folder.to_owned()].into(), CAPACITY))
}

fn keep(store: &OpenStore, path: &str, content: &str) {
    let version = Version::decode(content.into(), Codec::UTF_8).unwrap();
    store.try_keep(Path::new(path), &version).unwrap();
}

fn has(store: &OpenStore, path: &str, content: &str) -> bool {
    store.load(Path::new(path), Revision::of(content)).unwrap().is_some()
}

/// Records an edit as a commit does, up to the moment before its rename.
fn begin_edit(store: &OpenStore, number: u64, path: &str, [old, new]: [&str; 2]) -> CallId {
    keep(store, path, old);
    keep(store, path, new);
    let (call, time) = (CallId::new(number << 32), SystemTime::now());
    let record =
        CallRecord { time, files: vec![], folders: vec![], encoding: None, reversal: None };
    store.add_call(call, &record).unwrap();
    let ends = (Some(Revision::of(old)), Some(Revision::of(new)));
    let step = Step::between(StepId(call, 1), ends.0, ends.1);
    let steps = [Step { lines: Some(LineMap::default()), ..step }];
    store
        .add_steps(call, Path::new(path), &StepsRecord::new(time, ends, (None, false), &[], &steps))
        .unwrap();
    call
}

fn edit(store: &OpenStore, number: u64, path: &str, texts: [&str; 2]) {
    store.mark_call(begin_edit(store, number, path, texts), Mark::Made);
}

/// For each step of `f`, whether its lines are known.
fn steps(store: &OpenStore, live: &str) -> Vec<bool> {
    let lineage = store.lineage(Path::new("f"), Some(Revision::of(live))).unwrap();
    lineage.history.in_effect().map(|step| step.lines.is_some()).collect()
}

#[test]
fn eviction_keeps_the_store_bounded() {
    let folder = tempfile::tempdir().unwrap();
    let files = folder.path().join("v1/files");
    for number in 0..200 {
        let store = on_disk(folder.path());
        keep(&store, "often", "seen");
        keep(&store, &format!("file {number}"), &format!("{number:8192}"));
        if number == 100 {
            fs::write(folder.path().join("v1/usage"), "damaged").unwrap();
        }
        let folders = fs::read_dir(&files).unwrap().map(|it| it.unwrap().path());
        let entries = folders.flat_map(|folder| fs::read_dir(folder).unwrap());
        let sizes = entries.map(|it| it.unwrap().metadata().unwrap().len() + ENTRY_OVERHEAD_BYTES);
        assert!(sizes.sum::<u64>() <= CAPACITY);
    }
    assert!((30..=51).contains(&fs::read_dir(files).unwrap().count()));
}

#[test]
fn the_least_recently_seen_version_goes_first() {
    on_both(|open| {
        for number in 0..150 {
            keep(&open(), "often", "seen");
            keep(&open(), &format!("file {number}"), "x");
        }
        let kept = [("often", "seen"), ("file 0", "x"), ("file 149", "x")];
        assert_eq!(kept.map(|(path, content)| has(&open(), path, content)), [true, false, true]);
    });
}

#[test]
fn a_busy_file_evicts_its_own_versions_first() {
    on_both(|open| {
        edit(&open(), 0, "f", ["a", "b"]);
        let text = |number: u64| format!("{number:30000}");
        (1..50).for_each(|at| edit(&open(), at, "busy", [&text(at), &text(at + 1)]));
        let store = open();
        assert!(has(&store, "f", "a") && has(&store, "busy", &text(49)));
        assert!(!has(&store, "busy", &text(1)));
        assert_eq!(steps(&store, "b"), [true]);
    });
}

#[test]
fn a_call_knows_when_it_has_pushed_out_its_own_version() {
    on_both(|open| {
        let store = open();
        (0..150).for_each(|number| keep(&store, &format!("file {number}"), "x"));
        let lost =
            ["file 0", "file 149"].map(|it| store.has_lost(Path::new(it), Revision::of("x")));
        assert_eq!(lost, [true, false]);
    });
}

#[test]
fn what_the_file_holds_tells_whether_a_killed_call_changed_it() {
    on_both(|open| {
        let store = open();
        edit(&store, 1, "f", ["a", "b"]);
        assert_eq!(steps(&store, "a"), [true]);
        let killed = begin_edit(&store, 2, "f", ["b", "c"]);
        assert_eq!(steps(&store, "b"), [true]);
        assert_eq!(steps(&store, "c"), [true, true]);
        assert_eq!(steps(&store, "theirs"), [true, false]);
        edit(&store, 3, "f", ["b", "d"]);
        assert_eq!(steps(&store, "d"), [true, true]);
        assert!(store.call(killed).unwrap().is_unfinished);
    });
}

#[test]
fn a_void_commit_leaves_no_step_and_no_call() {
    on_both(|open| {
        let store = open();
        let failed = begin_edit(&store, 1, "f", ["a", "b"]);
        store.void_steps(failed, Path::new("f"));
        store.mark_call(failed, Mark::Void);
        assert!(steps(&store, "b").is_empty());
        assert_eq!(store.calls().unwrap().count(), 0);
    });
}

#[test]
fn a_torn_or_altered_line_costs_only_itself() {
    on_both(|open| {
        let (store, folder) = (open(), folder_of(Path::new("f")));
        let backend: &dyn Backend = store.backend().unwrap();
        edit(&store, 1, "f", ["a", "b"]);
        let line = backend.get(&folder, "steps").unwrap().unwrap();
        backend.append(&folder, "steps", &line[..line.len() / 2]).unwrap();
        let altered = String::from_utf8(line).unwrap().replace(",1]", ",2]");
        backend.append(&folder, "steps", altered.as_bytes()).unwrap();
        edit(&store, 2, "f", ["b", "c"]);
        assert_eq!(steps(&store, "c"), [true, true]);
    });
}

#[test]
fn a_trimmed_log_keeps_its_newest_records_whole() {
    on_both(|open| {
        let store = open();
        let log = store.log("folder", "log").unwrap();
        let lens = Vec::from_iter((0..5).map(|at| log.add(CallId::default(), &at).unwrap()));
        let records = || Vec::from_iter(log.read::<u8>().unwrap().iter().map(|it| it.record));
        log.trim(lens[1] as usize + 1).unwrap();
        assert_eq!(records(), [2, 3, 4]);
        log.trim(0).unwrap();
        assert_eq!(records(), [4]);
    });
}

#[test]
fn a_damaged_version_is_reported_and_dropped() {
    on_both(|open| {
        let (store, path, revision) = (open(), Path::new("f"), Revision::of("a"));
        store.backend().unwrap().put(&folder_of(path), &revision.hex(), b"b").unwrap();
        assert!(matches!(store.load(path, revision), Err(StoreError::Damaged)));
        assert!(!has(&store, "f", "a"));
    });
}

#[test]
fn a_preview_is_known_by_its_path_and_tag() {
    on_both(|open| {
        open().mark_previewed([(Path::new("f"), Revision::of("a"))].into_iter());
        let was = |(path, text)| {
            open().was_previewed(Path::new(path), FileHash::Tag(Revision::of(text).tag()))
        };
        assert_eq!([("f", "a"), ("f", "b"), ("g", "a")].map(was), [true, false, false]);
    });
}

#[test]
fn a_version_that_was_cut_short_is_written_again() {
    let folder = tempfile::tempdir().unwrap();
    keep(&on_disk(folder.path()), "f", "whole");
    fs::write(version_file(folder.path(), "f", "whole"), "who").unwrap();
    keep(&on_disk(folder.path()), "f", "whole");
    assert!(has(&on_disk(folder.path()), "f", "whole"));
}

#[test]
fn a_version_that_cannot_be_read_is_not_called_absent() {
    let folder = tempfile::tempdir().unwrap();
    keep(&on_disk(folder.path()), "f", "a");
    fs::create_dir(version_file(folder.path(), "f", "b")).unwrap();
    assert!(on_disk(folder.path()).load(Path::new("f"), Revision::of("b")).is_err());
    let backend = DiskStore::new([folder.path().to_owned()].into(), CAPACITY);
    assert!(backend.touch(&folder_of(Path::new("f")), &Revision::of("b").hex(), 1).is_err());
}

fn version_file(store: &Path, path: &str, content: &str) -> std::path::PathBuf {
    store.join("v1/files").join(folder_of(Path::new(path))).join(Revision::of(content).hex())
}

#[test]
fn a_store_in_memory_evicts_nothing_until_it_is_full() {
    let store = MemoryStore::new(CAPACITY);
    let put = |number: usize| store.put(&number.to_string(), "entry", b"").unwrap();
    let kept = || (0..=100).filter(|it| store.touch(&it.to_string(), "entry", 0).unwrap()).count();
    (0..100).for_each(put);
    assert_eq!(kept(), 100);
    put(100);
    assert!((70..=76).contains(&kept()), "{}", kept());
}

#[test]
fn a_long_log_of_steps_loses_its_older_half() {
    let (store, call) = (OpenStore::new(MemoryStore::new(64 << 20)), CallId::new(1 << 32));
    let version = Some(Revision::of("a"));
    // About 180 KB.
    let many = vec![Step::between(StepId(call, 1), version, version); 1000];
    let record = StepsRecord::new(SystemTime::now(), (version, version), (None, false), &[], &many);
    (0..16).for_each(|_| store.add_steps(call, Path::new("f"), &record).unwrap());
    assert!((5..12).contains(&(steps(&store, "a").len() / many.len())));
}

#[test]
fn what_an_old_name_shows_after_a_rename_is_no_new_sighting() {
    on_both(|open| {
        let (store, call, version) = (open(), CallId::new(1 << 32), Some(Revision::of("a")));
        keep(&store, "old", "a");
        let (time, step) = (SystemTime::now(), [Step::between(StepId(call, 1), version, version)]);
        let from = (Some(Path::new("old")), false);
        let record = StepsRecord::new(time, (None, version), from, &[], &step);
        store.add_steps(call, Path::new("new"), &record).unwrap();
        keep(&store, "old", "a");
        let lineage = store.lineage(Path::new("new"), version).unwrap();
        assert_eq!(lineage.versions().map(|kept| kept.seen).collect::<Vec<_>>(), [time]);
    });
}
