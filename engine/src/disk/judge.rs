//! Deciding whether the commit of a writer that died is finished or undone.
//!
//! Undoing is the rule, since the caller was never told of success. But a commit that was made
//! whole stays, and so does one that someone has built on, if it can still be made whole. Only a
//! file that the commit is known to have put in place, and that nobody has written since, is undone.

use std::fs;

use super::evidence::{Stamp, Verdict};
use super::journal::{Contents, Entry, Method, Progress};

/// What a path holds now, by its content alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Old,
    New,
    /// As if written in place, part of the way.
    Torn,
    Other,
}

/// What is known of one entry.
#[derive(Clone, Copy)]
struct Finding {
    state: State,
    /// The commit is known to have changed the path.
    was_installed: bool,
    /// And nobody else has since.
    is_ours: bool,
    /// Its file was to move away, and has not arrived.
    is_unmoved: bool,
}

pub(super) struct Judgement {
    pub verdict: Verdict,
    /// The indices of the entries that must be written to bring that about.
    pub wrong: Vec<usize>,
}

/// What the folders that the commit renames show.
#[derive(Clone, Copy, Default)]
pub(super) struct MovedFolders {
    pub is_any_moved: bool,
    /// One of the others is gone, or its new name is taken.
    pub is_any_blocked: bool,
    pub is_any_left: bool,
}

/// `live` has, for each entry, what is at its path.
pub(super) fn judge(
    entries: &[Entry],
    (contents, progress): (&[Contents], &Progress),
    live: &[(State, Option<Stamp>)],
    folders: MovedFolders,
) -> Judgement {
    let untouched = |verdict| Judgement { verdict, wrong: Vec::new() };
    let stamps = match (progress.verdict, &progress.stamps) {
        (Some(verdict), _) => return untouched(verdict),
        (None, Some(stamps)) if stamps.len() == entries.len() => stamps,
        // The renames begin only once the stamps are safely in the journal.
        _ => return untouched(Verdict::Void),
    };
    let find = |at: usize| {
        let began = progress.writing.contains(&at);
        examine(&entries[at], &contents[at], live[at], stamps[at], began)
    };
    let mut findings = Vec::from_iter((0..entries.len()).map(find));
    pair_moves(entries, &mut findings);
    let is_taken_back = findings.iter().any(|it| it.was_installed && it.state == State::Old);
    infer(entries, &mut findings, folders.is_any_moved);
    if !folders.is_any_moved && !findings.iter().any(|it| it.was_installed) {
        return untouched(Verdict::Void);
    }

    let is_blocked = is_taken_back
        || folders.is_any_blocked
        || findings.iter().any(|it| it.state == State::Other && !it.was_installed);
    let is_built_on = findings.iter().any(|it| it.state != State::Old && !it.is_ours);
    let is_whole = !folders.is_any_left && findings.iter().all(|it| it.state == State::New);
    // A rename by hand leaves the same traces as ours, so these alone are no reason to undo it.
    let only_moved = (entries.iter().zip(&findings))
        .all(|(entry, it)| !it.was_installed || entry.method == Some(Method::Rename));
    let finish = !is_blocked && (is_built_on || is_whole || only_moved || folders.is_any_moved);
    let is_wrong = |&at: &usize| match finish {
        true => matches!(findings[at].state, State::Old | State::Torn),
        false => findings[at].is_ours,
    };
    let verdict = if finish { Verdict::Made } else { Verdict::Void };
    Judgement { verdict, wrong: (0..entries.len()).filter(is_wrong).collect() }
}

/// What the entry's own two names show. `stamp` is that of the file that was to be at its path.
fn examine(
    entry: &Entry,
    [old, new]: &Contents,
    (state, live): (State, Option<Stamp>),
    stamp: Option<Stamp>,
    began_writing: bool,
) -> Finding {
    let inode = |stamp: Option<Stamp>| stamp.map(|stamp| stamp.inode);
    let has_stamp = live.zip(stamp).is_some_and(|(live, stamp)| live.is_unwritten(stamp));
    let (was_installed, is_unwritten) = match (entry.method, new) {
        (Some(Method::InPlace), _) => {
            let is_written = matches!(state, State::New | State::Torn);
            (began_writing && is_written && inode(live) == inode(stamp), true)
        }
        (Some(Method::Rename), _) => (has_stamp, true),
        (None, None) => (entry.staged.exists(), true),
        (None, Some(new)) => {
            let is_new = || fs::read(&entry.staged).is_ok_and(|bytes| bytes == *new);
            // A copy of the project has other numbers, so the bytes are asked too.
            let is_exchanged = Stamp::at(&entry.staged).is_some_and(|staged| {
                Some(staged.inode) != inode(stamp)
                    && old.as_ref().is_some_and(|old| old == new || !is_new())
            });
            // If the displaced file has the new bytes too, someone made the same change just before.
            let is_shared = has_stamp && old.as_ref().is_some_and(|old| old != new) && is_new();
            let is_placed = live.zip(stamp).is_some_and(|(live, new)| live.is_same_file(new));
            (is_placed || is_exchanged, has_stamp && !is_shared)
        }
    };
    let is_ours = was_installed && is_unwritten && matches!(state, State::New | State::Torn);
    let state = if state == State::Torn && !is_ours { State::Other } else { state };
    Finding { state, was_installed, is_ours, is_unmoved: false }
}

/// One rename changes two paths, so each tells of the other.
fn pair_moves(entries: &[Entry], findings: &mut [Finding]) {
    let moves = entries.iter().enumerate().filter(|(_, it)| it.method == Some(Method::Rename));
    let moves = moves.filter_map(|(to, entry)| Some((entry.moved_from?, to)));
    for (from, to) in moves.filter(|&(from, _)| from < entries.len()) {
        let (is_gone, has_come) = (findings[from].state == State::New, findings[to].state);
        let was_installed = findings[to].was_installed || is_gone && has_come == State::Other;
        let is_ours = findings[to].is_ours && is_gone;
        for at in [from, to] {
            findings[at] = Finding { was_installed, is_ours, ..findings[at] };
        }
        findings[from].is_unmoved = !is_gone && has_come == State::Old;
        if is_gone && has_come == State::Old {
            // Someone has deleted the file.
            findings[from].state = State::Other;
        }
    }
}

/// Notes which of the files that others have changed the commit had installed before that.
fn infer(entries: &[Entry], findings: &mut [Finding], are_all_installed: bool) {
    let has_staged_file = |entry: &Entry| entry.new.is_some() && entry.method.is_none();
    // A staged file that is gone has been renamed, unless someone has been removing them.
    let mut staged = entries.iter().zip(&*findings).filter(|(entry, _)| has_staged_file(entry));
    let staged_files_tell = entries.iter().any(|entry| entry.staged.exists())
        && staged.all(|(entry, it)| it.state != State::Old || entry.staged.exists());
    // Entries are installed in order, though a power cut may keep a later rename and lose an earlier one.
    let last = findings.iter().rposition(|it| it.was_installed);
    for (at, (entry, finding)) in entries.iter().zip(findings).enumerate() {
        finding.was_installed |= finding.state != State::Old
            && (are_all_installed
                || Some(at) < last && !finding.is_unmoved
                || staged_files_tell && has_staged_file(entry) && !entry.staged.exists());
    }
}
