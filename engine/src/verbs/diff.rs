//! `diff`: the net change of one caller's calls, without what others wrote.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hledit_core::Text;
use hledit_core::plan::{NamedText, git_diff};

use super::history::recent_calls_notice;
use super::retrace::{Retraced, Trail, hold, named_call, place, refusal, span};
use crate::api::request::DiffRequest;
use crate::api::result::Diff;
use crate::call::Call;
use crate::diagnostic::error::Error;
use crate::diagnostic::history::{HistoryError, HistoryNotice, Omission};
use crate::diagnostic::kind::ErrorKind;
use crate::diagnostic::notice::Notice;
use crate::disk::Access;
use crate::files::scope::with_slashes;
use crate::files::version::Version;
use crate::render;
use crate::store::RecordedCall;
use crate::transaction::Files;

/// How many files are in memory at once.
const FILES_AT_ONCE: usize = 256;

/// What the diff has of one file.
enum Part {
    Net(String),
    /// Git could not apply it to the file as it is. This has the changes as they were made.
    LeftOut(Omission, String),
}

/// What applying a file's part in reverse does to paths.
#[derive(Default)]
struct Claim {
    /// Whether the file leaves its path.
    leaves: bool,
    /// Whether another file of the diff goes back to the same path.
    is_second: bool,
    /// The path that it goes back to, if another file is there, and its changes as they were made.
    taken: Option<(PathBuf, String)>,
}

impl Claim {
    /// `claimed` has the paths that other files go back to.
    fn of(call: &Call, files: &Files, retraced: &Retraced, claimed: &mut HashSet<PathBuf>) -> Self {
        let from = retraced.live().map(|_| retraced.path);
        let to = retraced.first_version().and(retraced.old_path().ok());
        let arrival = to.filter(|&to| Some(to) != from);
        let is_second = arrival.is_some_and(|to| !claimed.insert(to.to_owned()));
        let taken = arrival.filter(|&to| is_second || !files.is_missing(to));
        Self {
            is_second,
            leaves: from.is_some() && from != to,
            taken: taken.map(|path| (path.to_owned(), as_made(call, retraced))),
        }
    }
}

/// Leaves out each file whose old path is held by one that the diff does not take away.
fn leave_out_blocked(parts: &mut [(PathBuf, Part, Claim)]) {
    loop {
        let nets = parts.iter_mut().filter(|(_, part, _)| matches!(part, Part::Net(_)));
        let nets = Vec::from_iter(nets);
        let freed: HashSet<_> =
            nets.iter().filter(|it| it.2.leaves).map(|it| it.0.clone()).collect();
        let mut is_settled = true;
        for (_, part, claim) in nets {
            if let Some((_, text)) =
                claim.taken.take_if(|(path, _)| claim.is_second || !freed.contains(path))
            {
                (*part, is_settled) = (Part::LeftOut(Omission::ChangedSince, text), false);
            }
        }
        if is_settled {
            return;
        }
    }
}

/// `new_call` makes a call in an encoding, since files are read in the one that their calls named.
pub(crate) fn diff<'a>(
    new_call: impl Fn(Option<&str>) -> Result<Call<'a>, ErrorKind>,
    request: &DiffRequest,
) -> Result<Diff, Error> {
    let call = &new_call(None)?;
    let first = request.since.as_ref().map(|written| named_call(call, written)).transpose()?;
    let calls = span(call, first.as_ref())?;
    let call = &new_call(calls.iter().rev().find_map(|it| it.record.encoding.as_deref()))?;
    let wanted =
        request.paths.iter().map(|it| call.scope.resolve_folder(it).map_err(|kind| kind.at(it)));
    let wanted = wanted.collect::<Result<Vec<_>, _>>()?;
    let is_wanted = |path: &Path| wanted.is_empty() || wanted.iter().any(|it| path.starts_with(it));

    let (mut waiting, mut parts, mut beyond) = (Trail::all(&calls), Vec::new(), Vec::new());
    let (mut is_denied, mut live_paths, mut claimed) = (false, HashSet::new(), HashSet::new());
    while !waiting.is_empty() {
        let mut trails = waiting.split_off(waiting.len().saturating_sub(FILES_AT_ONCE));
        let files = hold(call, &mut trails, Access::Preview, |trails| {
            trails.retain(|trail| {
                let is_barred = |path| {
                    let is_hidden = call.scope.unreadable(path, false).is_some();
                    is_hidden
                        || place(call, path).is_err()
                        || call.is_confined && !call.reaches(path)
                };
                let is_barred = trail.paths().any(is_barred);
                let is_beyond = |path| !call.reaches(path);
                let further =
                    Vec::from_iter(trail.paths().filter(|it| !is_barred && is_beyond(it)));
                if trail.paths().any(is_wanted) {
                    is_denied |= is_barred;
                    beyond.extend(further.iter().map(|path| call.scope.shown_name(path)));
                }
                !is_barred && further.is_empty()
            });
            Ok::<_, Error>(())
        })?;
        for trail in trails.iter().filter(|trail| trail.paths().any(is_wanted)) {
            if files.is_unread(&trail.path) {
                let part = Part::LeftOut(Omission::Unread, String::new());
                parts.push((trail.path.clone(), part, Claim::default()));
            } else if let Some(retraced) = Retraced::of(call, &files, trail)? {
                // A file whose log was lost has a new ID from then on, and so a second trail.
                let part = match retraced.live().is_none() || live_paths.insert(trail.path.clone())
                {
                    true => part(call, &files, &retraced),
                    false => Part::LeftOut(Omission::VersionsGone, as_made(call, &retraced)),
                };
                let claim = Claim::of(call, &files, &retraced, &mut claimed);
                parts.push((trail.path.clone(), part, claim));
            }
        }
    }
    leave_out_blocked(&mut parts);
    parts.sort_by(|(one, ..), (other, ..)| one.cmp(other));
    beyond.sort_unstable();
    beyond.dedup();

    let (mut diff, mut as_made) = (String::new(), String::new());
    let mut notices = Vec::from_iter(is_denied.then_some(HistoryNotice::DeniedFiles));
    notices.extend((!beyond.is_empty()).then_some(HistoryNotice::BeyondTree(beyond)));
    for (path, part, _) in parts {
        match part {
            Part::Net(text) => diff += &text,
            Part::LeftOut(why, text) => {
                notices.push(HistoryNotice::LeftOut(call.scope.shown_name(&path), why));
                as_made += &text;
            }
        }
    }
    let links = moved_links(&calls).filter(|it| is_wanted(it) && call.reaches(it));
    let left_out =
        |link: PathBuf| HistoryNotice::LeftOut(call.scope.shown_name(&link), Omission::Symlink);
    notices.extend(links.map(left_out));
    let complete = notices.is_empty();
    // With nothing to show, the calls that were meant may be another caller's.
    let others = calls.is_empty().then(|| recent_calls_notice(call)).flatten();
    let notices = notices.into_iter().map(Notice::History).chain(others);
    let notices = notices.map(|it| render::notice(&it, call.terms)).collect();
    Ok(Diff { diff, complete, as_made, total_calls: calls.len(), notices })
}

/// The symbolic links in the folders that `calls` renamed. Only files are on record.
fn moved_links(calls: &[RecordedCall]) -> impl Iterator<Item = PathBuf> {
    let moves = calls.iter().flat_map(|it| &it.record.moved_folders);
    let folders = BTreeSet::from_iter(moves.filter(|it| !it.from.exists()).map(|it| &it.to));
    let walk = |folder| ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    folders.into_iter().flat_map(walk).filter(|it| it.path_is_symlink()).map(|it| it.into_path())
}

/// A path as git names it: from the top of the working tree.
fn name(call: &Call, path: &Path) -> String {
    match path.strip_prefix(call.tree()) {
        Ok(inside) => with_slashes(&inside.to_string_lossy()),
        Err(_) => call.scope.diff_name(path),
    }
}

/// A file on one side of a diff.
struct Side {
    path: String,
    executable: bool,
    version: Rc<Version>,
}

/// The diff between two sides, and whether it is one of their bytes, which git can apply.
fn compare(old: Option<&Side>, new: Option<&Side>) -> (String, bool) {
    let revision = |side: Option<&Side>| side.map(|it| it.version.revision());
    let (is_same, empty) = (revision(old) == revision(new), Text::default());
    let is_plain = |side: &&Side| side.version.text.as_str().as_bytes() == side.version.bytes();
    let is_binary = old.iter().chain(&new).any(|side| side.version.is_lossy());
    let [old_text, new_text] = [old, new].map(|side| {
        side.map(|Side { path, executable, version }| {
            let text = if is_same || is_binary { &empty } else { &version.text };
            NamedText { path, executable: *executable, text }
        })
    });
    (git_diff(old_text, new_text), is_same || (!is_binary && old.iter().chain(&new).all(is_plain)))
}

fn part(call: &Call, files: &Files, retraced: &Retraced) -> Part {
    match net_sides(call, files, retraced).map(|[old, new]| compare(old.as_ref(), new.as_ref())) {
        Ok((text, true)) => Part::Net(text),
        Ok((text, false)) => Part::LeftOut(Omission::NotUtf8, text),
        Err(ErrorKind::UnknownVersion(_)) => Part::LeftOut(Omission::VersionsGone, String::new()),
        Err(ErrorKind::History(HistoryError::Unconfirmed(_))) => {
            Part::LeftOut(Omission::Unconfirmed, as_made(call, retraced))
        }
        Err(_) => Part::LeftOut(Omission::ChangedSince, as_made(call, retraced)),
    }
}

/// The file without the changes, and with them.
fn net_sides(
    call: &Call,
    files: &Files,
    retraced: &Retraced,
) -> Result<[Option<Side>; 2], ErrorKind> {
    let (mut net, live, old_path) = (retraced.net()?, retraced.live(), retraced.old_path()?);
    retraced.past.with_archive(|archive| net.carry_to(live, archive)).map_err(refusal)?;
    let executable = files.is_executable(retraced.path);
    let old_mode = retraced.first_with_mode().and_then(|record| record.mode);
    let was_executable = old_mode.map_or(executable, |mode| mode & 0o100 != 0);
    let side = |path, executable, version| Side { path: name(call, path), executable, version };
    Ok([
        net.before.map(|version| side(old_path, was_executable, version)),
        live.map(|version| side(retraced.path, executable, version.clone())),
    ])
}

/// One diff for each run of changes that no other writer came between.
fn as_made(call: &Call, retraced: &Retraced) -> String {
    let side = |path: &Path, revision: Option<_>| {
        let Some(revision) = revision else { return Some(None) };
        let version = retraced.past.version(revision).ok()??;
        Some(Some(Side { path: name(call, path), executable: false, version }))
    };
    let runs = retraced.changes.chunk_by(|one, next| one.after == next.before);
    let diffs = runs.filter_map(|run| {
        let (first, last) = (run.first()?, run.last()?);
        let (old, new) =
            (side(first.old_path(), first.before)?, side(last.path.as_ref(), last.after)?);
        Some(compare(old.as_ref(), new.as_ref()).0)
    });
    diffs.collect()
}
