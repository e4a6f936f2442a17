//! Signals during a commit. Each one ends its process, so the test runs itself as a child.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::{env, fs};

use rustix::process::{Signal, getpid, kill_process};

use super::faults::{FILES, NEW, OLD, World};
use super::holds::interrupted;
use crate::disk::seam::Step;
use crate::{EditRequest, Fs, Revision, Store, Target};

const NAME: &str = "tests::signals::a_signal_leaves_all_or_nothing";
const CASE: &str = "HLEDIT_TEST_SIGNAL_CASE";

/// The signal, what the shell does about it beforehand, when it comes, and what it must leave.
const CASES: [(Signal, &str, (Step, usize), &str); 7] = [
    (Signal::INT, "", (Step::Write, 1), OLD),
    (Signal::TERM, "", (Step::Sync, 1), OLD),
    (Signal::HUP, "", (Step::Journal, 1), OLD),
    (Signal::INT, "", (Step::Rename, 1), NEW),
    (Signal::TERM, "", (Step::Rename, 2), NEW),
    (Signal::HUP, "", (Step::Remove, 1), NEW),
    (Signal::HUP, "trap '' HUP;", (Step::Sync, 1), NEW),
];

fn edit_and_be_signalled((signal, _, when, _): (Signal, &str, (Step, usize), &str)) {
    let tag = Revision::of(OLD).to_string();
    let targets = FILES.map(|name| Target::replace(name, "old", "new").file_hash(tag.clone()));
    let fs = Fs::new().store(Store::at("../state"));
    // The test runner's main thread takes the signal, as another thread of a server would.
    let send = move || {
        kill_process(getpid(), signal).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(200));
    };
    interrupted(when, send, || fs.apply(EditRequest::new(targets).atomic(true))).unwrap();
}

#[test]
fn a_signal_leaves_all_or_nothing() {
    if let Ok(case) = env::var(CASE) {
        return edit_and_be_signalled(CASES[case.parse::<usize>().unwrap()]);
    }
    for (case, (signal, trap, _, left)) in CASES.into_iter().enumerate() {
        let (world, script) = (World::new(), format!("{trap} exec \"$0\" --exact {NAME}"));
        let mut child = Command::new("sh");
        child.args(["-c", &script]).arg(env::current_exe().unwrap());
        let status = child.env(CASE, case.to_string()).current_dir(world.path("")).output();
        let status = status.unwrap().status;
        // One that is ignored stays so, here or since a job in the background started the tests.
        let was_ignored = status.success() && (!trap.is_empty() || signal != Signal::TERM);
        assert!(was_ignored || trap.is_empty() && status.signal() == Some(signal.as_raw()));
        let left = if was_ignored { NEW } else { left };
        assert_eq!(FILES.map(|name| world.text(name)), [left; 3], "case {case}");
        assert_eq!(fs::read_dir(world.path("")).unwrap().count(), FILES.len(), "case {case}");
    }
}
