//! What no black box shows of the store: eviction, expiry, damage, and the records of a killed call.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use hledit_core::plan::{
    Arrival, CallId, CallState, Handover, LineMap, PathChange, Step, StepId, successions,
};
use hledit_core::{FileHash, Revision};

use super::backend::{Backend, ENTRY_OVERHEAD_BYTES, PATH_LOG};
use super::disk::DiskStore;
use super::memory::MemoryStore;
use super::{CallRecord, Index, OpenStore, StoreError, key_of, now};
use crate::files::codec::Codec;
use crate::files::version::Version;

const CAPACITY: u64 = 200 * ENTRY_OVERHEAD_BYTES;

/// Runs `test` on each kind of store. Its argument opens the store anew, as each call does.
fn on_both(test: impl Fn(&dyn Fn() -> OpenStore)) {
    let (folder, memory) = (tempfile::tempdir().unwrap(), MemoryStore::new(CAPACITY));
    test(&|| on_disk(folder.path()));
    test(&|| OpenStore::new(memory.for_call()));
}

fn on_disk(folder: &Path) -> OpenStore {
    OpenStore::new(DiskStore::new([folder.to_owned()].into(), CAPACITY))
}

fn version(content: &str) -> Version {
    Version::decode(content.into(), Codec::UTF_8).unwrap()
}

fn keep(store: &OpenStore, path: &str, content: &str) {
    store.keep(Path::new(path), &version(content));
}

fn load(store: &OpenStore, path: &str, content: &str) -> Result<Option<Vec<u8>>, StoreError> {
    store.load([&key_of(Path::new(path))], Revision::of(content))
}

fn has(store: &OpenStore, path: &str, content: &str) -> bool {
    load(store, path, content).unwrap().is_some()
}

/// Records an edit as a commit does, up to the moment before its rename.
fn begin_edit(store: &OpenStore, number: u64, path: &str, [old, new]: [&str; 2]) -> CallId {
    let (path, call) = (Path::new(path), CallId::new(number << 32));
    [old, new].iter().for_each(|text| store.put(path, &version(text)).unwrap());
    let (before, after, time) = (Some(Revision::of(old)), Some(Revision::of(new)), now());
    let record = CallRecord { time, tree: Some(Path::new("tree").into()), ..CallRecord::default() };
    let sequence = store.begin_commit(call, record).unwrap();
    let (key, occupant) = (key_of(path), store.occupant(path, before).unwrap());
    let handover = Handover { key: key.clone(), occupant, arrival: Arrival::None };
    let step = Step::between(StepId(call, 1), before, after);
    let change = PathChange {
        call,
        sequence,
        caller: None,
        time,
        before,
        after,
        files: successions(call, &[handover]).remove(0),
        exit: Vec::new(),
        steps: vec![Step { lines: Some(LineMap::default()), ..step }],
        request: None,
        view: None,
    };
    store.begin_change(&key, change, None, occupant.is_none()).unwrap();
    call
}

fn edit(store: &OpenStore, number: u64, path: &str, texts: [&str; 2]) -> CallId {
    let call = begin_edit(store, number, path, texts);
    store.end_commit(call, [Path::new(path)].into_iter(), CallState::Made);
    call
}

/// For each step of `f`, whether its lines are known.
fn steps(store: &OpenStore, live: &str) -> Vec<bool> {
    let lineage = store.lineage(Path::new("f"), None, Some(Revision::of(live))).unwrap();
    lineage.history.in_effect().map(|step| step.lines.is_some()).collect()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// Makes everything in the store in `folder` look so many days older.
pub(super) fn age(folder: &Path, days: u64) {
    for path in files_in(folder) {
        let time =
            path.metadata().unwrap().modified().unwrap() - Duration::from_secs(days * 86_400);
        File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
    }
}

#[test]
fn eviction_keeps_the_store_bounded() {
    let folder = tempfile::tempdir().unwrap();
    let files = folder.path().join("v2/files");
    for number in 0..200 {
        let store = on_disk(folder.path());
        keep(&store, "often", "seen");
        keep(&store, &format!("file {number}"), &format!("{number:8192}"));
        if number == 100 {
            fs::write(folder.path().join("v2/usage"), "damaged").unwrap();
        }
        let sizes = files_in(&files).into_iter().map(|it| it.metadata().unwrap().len());
        assert!(sizes.map(|len| len + ENTRY_OVERHEAD_BYTES).sum::<u64>() <= CAPACITY);
    }
    assert!((45..=67).contains(&fs::read_dir(files).unwrap().count()));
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
        let lineage = open().lineage(Path::new("often"), None, None).unwrap();
        assert_eq!(lineage.versions().count(), 1, "its log stays as long as a version does");
    });
}

#[test]
fn a_busy_file_evicts_its_own_versions_first() {
    on_both(|open| {
        edit(&open(), 0, "f", ["a", "b"]);
        let text = |number: u64| format!("{number:60000}");
        (1..50).for_each(|at| _ = edit(&open(), at, "busy", [&text(at), &text(at + 1)]));
        let store = open();
        assert!(has(&store, "f", "a") && has(&store, "busy", &text(49)));
        assert!(!has(&store, "busy", &text(1)));
        assert_eq!(steps(&store, "b"), [true]);
    });
}

#[test]
fn a_call_pushes_out_its_own_versions_only_if_they_alone_do_not_fit() {
    on_both(|open| {
        (0..40).for_each(|number| _ = edit(&open(), number, &format!("old {number}"), ["a", "b"]));
        let store = open();
        let put = |number| store.put(Path::new(&format!("file {number}")), &version("x")).unwrap();
        (0..160).for_each(put);
        assert!((0..160).all(|number| has(&store, &format!("file {number}"), "x")));
        (160..300).for_each(put);
        assert!(!has(&store, "file 0", "x") && store.may_have_overflowed());
    });
}

#[test]
fn what_was_only_read_goes_after_7_days_and_the_rest_after_90() {
    let folder = tempfile::tempdir().unwrap();
    let open = || on_disk(folder.path());
    keep(&open(), "read", "r");
    keep(&open(), "f", "glimpse");
    let call = edit(&open(), 1, "f", ["a", "b"]);
    let left = |days| {
        age(folder.path(), days);
        let versions = [("read", "r"), ("f", "glimpse"), ("f", "a"), ("f", "b")];
        versions.map(|(path, content)| has(&open(), path, content))
    };
    assert_eq!(left(6), [true; 4]);
    assert_eq!(left(2), [false, false, true, true]);
    assert_eq!(left(81), [false, false, true, true]);
    assert!(open().call(call).unwrap().is_some());
    assert_eq!(left(2), [false; 4]);
    assert_eq!(files_in(&folder.path().join("v2/files")), [] as [PathBuf; 0]);
}

#[test]
fn what_the_file_holds_tells_whether_a_killed_call_changed_it() {
    on_both(|open| {
        edit(&open(), 1, "f", ["a", "b"]);
        assert_eq!(steps(&open(), "a"), [true]);
        let killed = begin_edit(&open(), 2, "f", ["b", "c"]);
        assert_eq!(steps(&open(), "b"), [true]);
        assert_eq!(steps(&open(), "c"), [true, true]);
        assert_eq!(steps(&open(), "theirs"), [true, false]);
        edit(&open(), 3, "f", ["b", "d"]);
        assert_eq!(steps(&open(), "d"), [true, true]);
        assert_eq!(open().call(killed).unwrap().unwrap().state, CallState::Begun);
    });
}

#[test]
fn a_void_commit_leaves_no_step() {
    on_both(|open| {
        let store = open();
        let failed = begin_edit(&store, 1, "f", ["a", "b"]);
        store.end_commit(failed, [Path::new("f")].into_iter(), CallState::Void);
        assert!(steps(&store, "b").is_empty());
        assert_eq!(store.call(failed).unwrap().unwrap().state, CallState::Void);
    });
}

#[test]
fn calls_that_run_at_once_are_listed_in_the_order_of_their_numbers() {
    let folder = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for thread in 0..4_u64 {
            let (folder, path) = (folder.path(), format!("file {thread}"));
            let one = move |at: u64| _ = edit(&on_disk(folder), thread * 5 + at, &path, ["a", "b"]);
            scope.spawn(move || (0..5).for_each(one));
        }
    });
    let store = on_disk(folder.path());
    let listed = store.listed(Index::Caller(Path::new("tree"), None)).unwrap();
    assert!(listed.map(|it| it.unwrap().sequence).eq((1..=20).rev()));
}

#[test]
fn a_torn_or_altered_line_of_a_path_costs_only_itself() {
    on_both(|open| {
        let (store, key) = (open(), key_of(Path::new("f")));
        let backend: &dyn Backend = store.backend().unwrap();
        edit(&store, 1, "f", ["a", "b"]);
        let lines = backend.get(key.as_str(), PATH_LOG).unwrap().unwrap();
        backend.append(key.as_str(), PATH_LOG, &lines[..lines.len() / 2]).unwrap();
        let altered =
            String::from_utf8(lines).unwrap().replace(",1]", ",2]").replace("made", "void");
        backend.append(key.as_str(), PATH_LOG, altered.as_bytes()).unwrap();
        edit(&open(), 2, "f", ["b", "c"]);
        assert_eq!(steps(&store, "c"), [true, true]);
    });
}

#[test]
fn a_log_is_read_from_its_end_whatever_the_length_of_its_lines() {
    on_both(|open| {
        let store = open();
        let log = || store.log("folder", "name").unwrap();
        let lens = [0, 4080, 4081, 4082, 4083, 4084, 4085, 1, 70_000, 2];
        lens.iter().for_each(|&len| _ = log().add(&"x".repeat(len)).unwrap());
        let read = || log().newest_first::<String>().map(|it| it.unwrap().map(|it| it.len()));
        assert!(read().eq(lens.into_iter().rev().map(Some)));
        log().add_within(&"last", 40).unwrap();
        assert!(read().eq([Some(4), Some(2)]));
        store.backend().unwrap().append("folder", "name", b"\ntorn").unwrap();
        assert!(read().eq([None, Some(4), Some(2)]));
    });
}

#[test]
fn reading_one_version_again_adds_nothing_to_the_log() {
    on_both(|open| {
        ["a", "a", "a", "b", "a"].iter().for_each(|content| keep(&open(), "f", content));
        let (store, key) = (open(), key_of(Path::new("f")));
        let lines = store.log(key.as_str(), PATH_LOG).unwrap().newest_first::<serde_json::Value>();
        assert_eq!(lines.count(), 3);
    });
}

#[test]
fn a_damaged_version_is_reported_and_dropped() {
    on_both(|open| {
        let (store, key) = (open(), key_of(Path::new("f")));
        store.backend().unwrap().put(key.as_str(), &Revision::of("a").hex(), b"b").unwrap();
        assert!(matches!(load(&store, "f", "a"), Err(StoreError::Damaged)));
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

fn version_file(store: &Path, path: &str, content: &str) -> PathBuf {
    store.join("v2/files").join(key_of(Path::new(path)).as_str()).join(Revision::of(content).hex())
}

#[test]
fn a_version_that_may_lack_record_short_is_written_again() {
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
    assert!(load(&on_disk(folder.path()), "f", "b").is_err());
    assert!(on_disk(folder.path()).put(Path::new("f"), &version("b")).is_err());
}

#[test]
fn a_store_in_memory_evicts_nothing_until_it_is_full() {
    let store = MemoryStore::new(CAPACITY);
    let put = |number: usize| store.for_call().put(&number.to_string(), "entry", b"").unwrap();
    let kept =
        || (0..=200).filter(|it| store.get(&it.to_string(), "entry").unwrap().is_some()).count();
    (0..200).for_each(put);
    assert_eq!(kept(), 200);
    put(200);
    assert!((145..=152).contains(&kept()), "{}", kept());
}

#[test]
fn a_time_in_the_future_does_not_put_off_expiry_for_good() {
    let folder = tempfile::tempdir().unwrap();
    keep(&on_disk(folder.path()), "f", "a");
    age(folder.path(), 8);
    let mark = File::create(folder.path().join("v2/swept")).unwrap();
    mark.set_modified(SystemTime::now() + Duration::from_secs(1 << 30)).unwrap();
    assert!(!has(&on_disk(folder.path()), "f", "a"));
}
