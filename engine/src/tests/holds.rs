//! Other programs at work on a file during an edit, and file systems that lack a call.

use std::fs::{self, File};
use std::io::Write;
use std::time::{Duration, SystemTime};

use super::faults::{FILES, NEW, OLD, World, kill_after_renames};
use crate::disk::seam::Step;
use crate::disk::seam::hook::hooked;

/// Runs `call`, with `other` just before its file-system call number `count` that is a `step`.
pub(super) fn interrupted<T>(
    (step, count): (Step, usize),
    other: impl FnOnce() + 'static,
    call: impl FnOnce() -> T,
) -> T {
    let (mut other, mut seen) = (Some(other), 0);
    let hook = move |now| {
        seen += usize::from(now == step);
        other.take_if(|_| seen == count).into_iter().for_each(|other| other());
        Ok(())
    };
    hooked(hook, call)
}

#[cfg(any(target_os = "linux", windows))]
#[test]
fn a_writer_that_finishes_is_waited_for() {
    let world = World::new();
    world.fs.read("f").unwrap();
    let mut writer = File::create(world.path("f")).unwrap();
    writer.write_all(OLD.as_bytes()).unwrap();
    let finish = move || writer.write_all(b"more\n").unwrap();
    interrupted((Step::Lock, 3), finish, || world.edit(&["f"], false)).unwrap();
    assert_eq!(world.text("f"), format!("{NEW}more\n"));
}

#[cfg(any(target_os = "linux", windows))]
#[test]
fn a_writer_that_comes_before_the_rename_is_refused() {
    let (world, (keep, _kept)) = (World::new(), std::sync::mpsc::channel());
    let path = world.path("g");
    let open = move || keep.send(File::options().append(true).open(path).unwrap()).unwrap();
    let refusal = interrupted((Step::Sync, 1), open, || world.edit(&FILES, true)).unwrap_err();
    assert!(refusal.to_string().contains("open for writing"), "{refusal}");
    assert_eq!(FILES.map(|name| world.text(name)), [OLD; 3]);
    world.assert_no_litter("after a late writer");
}

/// Otherwise a file that grows more often than a sync takes could never be edited.
#[cfg(any(target_os = "linux", target_vendor = "apple"))]
#[test]
fn lines_that_are_appended_during_an_edit_stay_in_order() {
    use crate::{EditRequest, Revision, Target};
    for later in 1.. {
        let world = World::new();
        let (path, steps) = (world.path("f"), std::rc::Rc::new(std::cell::Cell::new(None)));
        let seen = steps.clone();
        let hook = move |step| {
            seen.set(seen.get().map(|count| count + 1).or((step == Step::Sync).then_some(0)));
            if let Some(count) = seen.get().filter(|count| [0, later].contains(count)) {
                writeln!(File::options().append(true).open(&path)?, "{}", count.min(1))?;
            }
            Ok(())
        };
        let edit = || {
            world.fs.apply(EditRequest::new([
                Target::replace("f", "a", "b").file_hash(Revision::of(OLD).to_string())
            ]))
        };
        let first = if hooked(hook, edit).is_ok() { "b" } else { "a" };
        if steps.get() < Some(later) {
            return assert_eq!(world.text("f"), "b\nold\n0\n");
        }
        assert_eq!(world.text("f"), format!("{first}\nold\n0\n1\n"));
        assert!(first == "b" || later > 1, "the edit is refused");
        world.assert_no_litter("after two appends");
    }
}

#[test]
fn a_link_or_a_mode_that_comes_before_the_rename_is_not_lost() {
    let link: fn(&std::path::Path) = |path| fs::hard_link(path, path.with_extension("2")).unwrap();
    let protect: fn(&std::path::Path) = |path| {
        let mut permissions = fs::metadata(path).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(path, permissions).unwrap();
    };
    for (change, words) in [(link, "2 hard links"), (protect, "changed")] {
        let world = World::new();
        let path = world.path("f");
        let edit = || world.edit(&["f"], false);
        let refusal = interrupted((Step::Sync, 1), move || change(&path), edit).unwrap_err();
        assert!(refusal.to_string().contains(words) && world.text("f") == OLD, "{refusal}");
    }
}

#[cfg(unix)]
fn with_lock_error<T>(errno: rustix::io::Errno, times: usize, call: impl FnOnce() -> T) -> T {
    let mut left = 0..times;
    let mut fails = move |step| step == Step::Lock && left.next().is_some();
    hooked(move |step| if fails(step) { Err(errno.into()) } else { Ok(()) }, call)
}

#[cfg(unix)]
#[test]
fn without_locks_an_edit_goes_on_and_warns() {
    use rustix::io::Errno;
    for errno in [Errno::NOSYS, Errno::NOLCK, Errno::NOTSUP] {
        let world = World::new();
        let results = with_lock_error(errno, usize::MAX, || world.edit(&FILES, true)).unwrap();
        assert!(results.iter().all(|result| result.warnings.concat().contains("no locks")));
        assert_eq!(FILES.map(|name| world.text(name)), [NEW; 3]);
    }
    with_lock_error(Errno::IO, 1, || World::new().edit(&["f"], false)).unwrap_err();
}

/// NFS locks only a file that is open for writing.
#[cfg(unix)]
#[test]
fn a_lock_that_needs_write_access_gets_it() {
    let (world, errno) = (World::new(), rustix::io::Errno::BADF);
    with_lock_error(errno, 2, || world.edit(&["f"], false)).unwrap_err();
    let results = with_lock_error(errno, 1, || world.edit(&["f"], false)).unwrap();
    assert!(results[0].warnings.is_empty() && world.text("f") == NEW);
}

/// As a virus scanner does, which lets nobody rename a file while it looks at it.
#[cfg(windows)]
#[test]
fn a_rename_that_a_reader_blocks_is_tried_again() {
    use std::os::windows::fs::OpenOptionsExt;
    let world = World::new();
    let path = world.path("f");
    let scan = move || {
        let file = File::options().read(true).share_mode(1).open(path).unwrap();
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(50));
            drop(file);
        });
    };
    interrupted((Step::Rename, 1), scan, || world.edit(&["f"], false)).unwrap();
    assert_eq!(world.text("f"), NEW);
}

#[test]
fn a_journal_with_no_entries_goes_once_it_is_old() {
    let world = World::new();
    kill_after_renames(&world, 1);
    let folder = world.path("../state/v2/journals");
    for (name, text, minutes) in [("cut", "[{", 61), ("zeros", "\0\0", 61), ("young", "", 59)] {
        let mut file = File::create(folder.join(name).with_extension("journal")).unwrap();
        file.write_all(text.as_bytes()).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(60 * minutes)).unwrap();
    }
    world.fs.read("f").unwrap();
    let left = Vec::from_iter(fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name()));
    assert_eq!((left, world.text("f")), (vec!["young.journal".into()], OLD.to_owned()));
}

#[cfg(unix)]
#[test]
fn a_journal_that_its_writer_ends_meanwhile_is_no_error() {
    // Before it is locked, and before it is read.
    for count in [1, 2] {
        let world = World::new();
        kill_after_renames(&world, 0);
        let journals = world.path("../state/v2/journals");
        let journal = fs::read_dir(journals).unwrap().next().unwrap().unwrap().path();
        let ended = journal.clone();
        let end = move || fs::remove_file(ended).unwrap();
        interrupted((Step::Journal, count), end, || world.fs.read("f")).unwrap();
        assert!(!journal.exists() && FILES.map(|name| world.text(name)) == [OLD; 3]);
    }
}

#[test]
fn a_commit_that_is_refused_leaves_no_call_on_record() {
    let world = World::new();
    let path = world.path("f");
    let write = move || fs::write(path, "theirs\n").unwrap();
    interrupted((Step::Sync, 1), write, || world.edit(&["f"], false)).unwrap_err();
    assert_eq!(world.fs.calls().unwrap().calls.len(), 0);
}
