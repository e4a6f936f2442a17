//! Finishing or undoing the commit of a writer that died. What anyone changed since is left alone.

use std::collections::BTreeMap;
use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use hledit_core::plan::CallId;

use super::case;
use super::change::{CommitOptions, FileChange, Mode, NewFile, OldFile, is_part_written};
use super::commit::commit;
use super::error::DiskError;
use super::evidence::{Stamp, Verdict};
use super::folders::{FolderMove, folder_id};
use super::held::{Access, Held, room_for};
use super::journal::{Contents, EXTENSION, Entry, Header, Journal, Method, Progress};
use super::judge::{Judgement, MovedFolders, State, judge};
use super::rescue::{Rescuer, rescue};
use super::signals::Deferral;
use super::sync::{sync_files, sync_folders_of};
use super::temp::{remove_if_abandoned, temp_path};

/// Why a journal could not be settled. It stays, for the next call to try again.
#[derive(Debug)]
pub(crate) enum SettleError {
    /// These files would have to change, and are out of the call's reach.
    Denied(Vec<PathBuf>),
    Disk {
        path: PathBuf,
        cause: DiskError,
    },
}

fn at(path: &Path) -> impl FnOnce(DiskError) -> SettleError {
    move |cause| SettleError::Disk { path: path.to_owned(), cause }
}

/// Journals of commits that are under way, or whose writers died.
#[derive(Default)]
pub(crate) struct Unsettled(Vec<Journal>);

impl Unsettled {
    /// The journals in `folder` that name a file for which `concerns` holds.
    pub fn find(folder: &Path, concerns: impl Fn(&Path) -> bool) -> Self {
        let names = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let journals = names
            .filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION))
            .filter_map(Journal::open_or_discard)
            .filter(|journal| journal.header.concerns(&concerns));
        Self(journals.collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Changes only paths that `admits` lets it. The caller must hold no file's lock.
    ///
    /// `tell` hears of each call before its journal goes, and so may hear of one twice.
    pub fn settle(
        self,
        admits: impl Fn(&Path) -> bool,
        mut tell: impl FnMut(CallId, Verdict),
    ) -> Result<(), SettleError> {
        self.0.into_iter().try_for_each(|journal| settle(journal, &admits, &mut tell))
    }
}

/// A file as it was found, locked.
type Found = Option<(Held, Vec<u8>)>;

/// The paths that settling would touch and may not. Anyone who can write the store can write a
/// journal, so none of its paths is trusted.
fn out_of_reach(
    header: &Header,
    (wrong, moves_left): (&[usize], &[FolderMove]),
    verdict: Verdict,
    admits: impl Fn(&Path) -> bool,
) -> Vec<PathBuf> {
    let entries = || header.entries.iter();
    let wrong = wrong.iter().map(|&index| &header.entries[index]);
    // What is staged may be put aside next to its path.
    let written = wrong.chain(entries().filter(|it| it.staged.exists())).map(|it| &*it.path);
    let moved = moves_left.iter().flat_map(|FolderMove { from, to }| [&**from, &**to]);
    let mut denied = BTreeSet::from_iter(written.chain(moved).filter(|path| !admits(path)));
    denied.extend(entries().map(|it| &*it.staged).filter(|staged| !is_temp_name(staged)));
    // A folder is made only for a file or a folder in it.
    let destinations = header.moved_folders.iter().map(|moved| &moved.names.to);
    let admitted = entries().map(|it| &it.path).chain(destinations).filter(|path| admits(path));
    if verdict == Verdict::Void && header.made_folders().next().is_some() {
        let above = BTreeSet::from_iter(admitted.flat_map(|path| path.ancestors()));
        denied.extend(header.made_folders().filter(|it| it.exists() && !above.contains(it)));
    }
    denied.into_iter().map(Into::into).collect()
}

fn is_temp_name(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str());
    name.is_some_and(|name| name.starts_with(".hledit-") && name.ends_with(".tmp"))
}

fn settle(
    mut journal: Journal,
    admits: &impl Fn(&Path) -> bool,
    tell: &mut impl FnMut(CallId, Verdict),
) -> Result<(), SettleError> {
    let read = journal.take_over().and_then(|()| journal.read());
    let (contents, progress) = match read {
        // Its writer was alive, and is done.
        Err(error) if error.is_missing() => return Ok(()),
        // Its writer died before it had staged anything.
        Err(error) if error.is(ErrorKind::InvalidData) => (Vec::new(), Progress::default()),
        read => read.map_err(at(&journal.path))?,
    };
    let (folders, moves_left) = follow_folders(&mut journal.header);
    let entries = &journal.header.entries;
    let (mut files, mut live) = (Vec::new(), Vec::new());
    for ((entry, opened), contents) in entries.iter().zip(open_files(entries)).zip(&contents) {
        let (file, state) = examine(entries, entry, opened, contents).map_err(at(&entry.path))?;
        live.push((state, file.as_ref().map(|(held, _)| held.stamp())));
        files.push(file);
    }
    let Judgement { verdict, wrong } = judge(entries, (&contents, &progress), &live, folders);
    let finish = verdict == Verdict::Made && progress.verdict.is_none();
    let moves_left = if finish { moves_left } else { Vec::new() };
    let denied = out_of_reach(&journal.header, (&wrong, &moves_left), verdict, admits);
    if !denied.is_empty() {
        return Err(SettleError::Denied(denied));
    }
    let _deferral = Deferral::begin();
    // An earlier try at settling may have died too.
    for Entry { path, staged, .. } in entries {
        for (folder, target) in [(path, path), (staged, path), (staged, staged)] {
            _ = folder.parent().map(|folder| remove_if_abandoned(&temp_path(folder, target)));
        }
    }
    // An empty folder may be where a file belongs.
    if !finish {
        journal.remove_made_folders();
    }
    // The writer may have died before its own syncs, and the repair must not outlast the evidence
    // for it. If these fail, no later try would do better.
    sync_names(&journal.header);
    for (entry, file) in entries.iter().zip(&files) {
        if let (Some(Method::InPlace), Some((held, _))) = (entry.method, file) {
            _ = held.source().map(|source| sync_files(&[(0, source)]));
        }
    }
    repair(&journal.header, &contents, &mut files, &wrong, finish)?;
    rescue_staged(entries, &contents, &progress)?;
    if !moves_left.is_empty() {
        files.clear();
        moves_left.iter().try_for_each(|folder| folder.perform().map_err(at(&folder.from)))?;
        follow_folders(&mut journal.header);
        sync_names(&journal.header);
    }
    journal.mark_verdict(verdict);
    journal.header.call.iter().for_each(|&call| tell(call, verdict));
    journal.clear_and_end(verdict);
    Ok(())
}

#[cfg_attr(test, track_caller)]
fn sync_names(header: &Header) {
    let moved = header.moved_folders.iter().flat_map(|moved| [&moved.names.from, &moved.names.to]);
    let names = header.entries.iter().map(|entry| &entry.path).chain(moved).map(PathBuf::as_path);
    sync_folders_of(names.chain(header.made_folders()));
}

/// Gives the entries the paths that they have now, and gives the renames that are yet to be made.
fn follow_folders(header: &mut Header) -> (MovedFolders, Vec<FolderMove>) {
    let (mut found, mut left) = (MovedFolders::default(), Vec::new());
    for moved in &header.moved_folders {
        let FolderMove { from, to } = &moved.names;
        let is_at = |path: &Path| path.is_dir() && case::is_listed(path);
        // Someone may have made a new folder under the old name since.
        if is_at(to) && (!is_at(from) || moved.inode.is_some() && folder_id(to) == moved.inode) {
            found.is_any_moved = true;
            for Entry { path, staged, .. } in &mut header.entries {
                for path in [path, staged] {
                    *path = FolderMove::follow([&moved.names], path);
                }
            }
        } else {
            found.is_any_left = true;
            found.is_any_blocked |= !is_at(from) || moved.names.check().is_err();
            left.push(moved.names.clone());
        }
    }
    (found, left)
}

/// The writer may have died before it examined a file that it had displaced.
fn rescue_staged(
    entries: &[Entry],
    contents: &[Contents],
    progress: &Progress,
) -> Result<(), SettleError> {
    let stamps = progress.stamps.iter().flatten();
    for ((Entry { path, staged, .. }, [old, new]), stamp) in
        entries.iter().zip(contents).zip(stamps)
    {
        let Some(found) = Stamp::at(staged) else { continue };
        let is_new = stamp.is_some_and(|stamp| stamp.inode == found.inode)
            || fs::read(staged).ok().as_ref() == new.as_ref();
        if let Some(known) = if is_new { new } else { old } {
            rescue(staged, known, path, Rescuer::Recovery).map_err(at(path))?;
        }
    }
    Ok(())
}

/// Locks the entries' files in the order of their paths.
fn open_files(entries: &[Entry]) -> Vec<Result<Held, DiskError>> {
    let mut order: Vec<_> = (0..entries.len()).collect();
    order.sort_by_key(|&index| &entries[index].path);
    let paths: Vec<_> = order.iter().map(|&index| &entries[index].path).collect();
    let opened = order.iter().zip(Held::open_all(&paths, Access::Write));
    opened.collect::<BTreeMap<_, _>>().into_values().collect()
}

fn examine(
    entries: &[Entry],
    entry: &Entry,
    opened: Result<Held, DiskError>,
    [old, new]: &Contents,
) -> Result<(Found, State), DiskError> {
    // The commit itself may have put a folder in a file's place, or a file in a folder's.
    let is_nested = || {
        let mut others =
            entries.iter().map(|other| &other.path).filter(|path| **path != entry.path);
        others.any(|other| other.starts_with(&entry.path) || entry.path.starts_with(other))
    };
    let found = match opened {
        Ok(held) => Some(held.read().map(|bytes| (held, bytes))?),
        Err(error) if error.is(ErrorKind::NotFound) => None,
        Err(error) if error.is_missing() || matches!(error, DiskError::Directory) => {
            if !is_nested() {
                return Ok((None, State::Other));
            }
            None
        }
        Err(error @ (DiskError::Busy | DiskError::Io { .. })) => return Err(error),
        Err(_) => return Ok((None, State::Other)),
    };
    let live = found.as_ref().map(|(_, bytes)| bytes);
    let has_old_mode = || {
        let mode = found.as_ref().map(|(held, _)| Mode::Exact(held.mode()));
        entry.old.as_ref().and_then(|old| old.mode).is_none_or(|old| Some(old) == mode)
    };
    let state = match (live, old, new) {
        _ if live == old.as_ref() && (old != new || has_old_mode()) => State::Old,
        _ if live == new.as_ref() => State::New,
        (Some(live), Some(old), Some(new))
            if entry.method == Some(Method::InPlace) && is_part_written(live, old, new) =>
        {
            State::Torn
        }
        _ => State::Other,
    };
    Ok((found, state))
}

/// Commits the new side, or the old, of the entries at the indices `wrong`.
fn repair(
    header: &Header,
    contents: &[Contents],
    files: &mut [Found],
    wrong: &[usize],
    finish: bool,
) -> Result<(), SettleError> {
    let entries = &header.entries;
    // Each pair is a path and the path whose file it is to continue.
    let moves = entries.iter().filter_map(|entry| {
        let (to, from) = (&*entry.path, &*entries.get(entry.moved_from?)?.path);
        Some(if finish { (to, from) } else { (from, to) })
    });
    let mut sources: BTreeMap<&Path, &Path> = moves.collect();
    // A deleted file comes back from where it was set aside, with all its metadata.
    let (mut asides, room) = (Vec::new(), room_for(wrong.len()));
    for &index in wrong.iter().filter(|&&index| !finish && entries[index].new.is_none()) {
        let Entry { path, staged, .. } = &entries[index];
        if let Ok(mut held) = Held::open(staged, Access::Write) {
            let bytes = held.read().map_err(at(staged))?;
            if asides.len() >= room {
                held.park();
            }
            sources.insert(path, staged);
            asides.push((staged.as_path(), Some((held, bytes))));
        }
    }
    fn old_file(found: &mut Found) -> Option<OldFile<'_>> {
        found.as_mut().map(|(held, bytes)| OldFile { held, bytes })
    }
    let found = files.iter_mut().enumerate().filter(|(at, _)| wrong.binary_search(at).is_ok());
    let repairs = found.map(|(index, found)| {
        let entry = &entries[index];
        let side = if finish { &entry.new } else { &entry.old };
        let mode = side.as_ref().and_then(|blob| blob.mode);
        let bytes = contents[index][usize::from(finish)].as_deref();
        let new = bytes.map(|bytes| NewFile { mode, ..NewFile::of([bytes]) });
        FileChange { path: &entry.path, old: old_file(found), new }
    });
    let removals =
        asides.iter_mut().map(|(path, found)| FileChange { path, old: old_file(found), new: None });
    let mut changes: Vec<_> = repairs.chain(removals).collect();
    changes.sort_by_key(|change| change.path);
    let paths: Vec<_> = changes.iter().map(|change| change.path).collect();
    for FileChange { path, new, .. } in &mut changes {
        if let Some((new, source)) = new.as_mut().zip(sources.get(path)) {
            new.moved_from = paths.binary_search(source).ok();
        }
    }
    let in_place = entries.iter().any(|entry| entry.method == Some(Method::InPlace));
    let restore = Some(if finish { &header.restore } else { &header.removed_folders });
    let options = CommitOptions { in_place, restore, ..CommitOptions::default() };
    commit(changes, &options).map(drop).map_err(|error| at(paths[error.index])(error.cause))
}
