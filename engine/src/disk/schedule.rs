//! From the net changes to the operations that make them, with every refusal that needs no write.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::case;
use super::change::{CommitError, CommitOptions, FileChange, Mode};
use super::error::{DiskError, check_size};
use super::folders::FolderMove;
use super::held::Held;
use super::platform;
use super::seam::{Step, attempt};

/// One thing that a commit does. Each number is the index of a change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    /// Renames the change's temporary file to its path.
    Place(usize),
    /// Writes into the old file.
    Overwrite(usize),
    /// Renames an old file, unchanged, to a free name.
    Move {
        from: usize,
        to: usize,
    },
    Remove(usize),
    MakeFolder(usize, PathBuf),
    RemoveFolder(usize, PathBuf),
    MoveFolder(usize, FolderMove),
}

impl Operation {
    pub fn index(&self) -> usize {
        let (Self::Place(index)
        | Self::Overwrite(index)
        | Self::Move { to: index, .. }
        | Self::Remove(index)
        | Self::MakeFolder(index, _)
        | Self::RemoveFolder(index, _)
        | Self::MoveFolder(index, _)) = self;
        *index
    }

    pub fn folder_move(&self) -> Option<&FolderMove> {
        if let Self::MoveFolder(_, folder) = self { Some(folder) } else { None }
    }
}

pub(super) struct Schedule {
    /// The folders that staging makes, outermost first.
    pub folders: Vec<Operation>,
    /// Removals that make room; then the folders that needed it; new files; the other removals;
    /// the renames of folders.
    pub operations: Vec<Operation>,
    /// For each change, the change whose old file has the metadata for its new one.
    pub models: Vec<Option<usize>>,
    /// For each change, a folder on its file system that is there throughout the operations.
    pub temp_folders: Vec<PathBuf>,
}

/// Refuses what [`stage`](super::stage) and `install` would, as far as that can be told unwritten.
pub(crate) fn check(changes: &[FileChange], options: &CommitOptions) -> Result<(), CommitError> {
    let schedule = Schedule::new(changes, options)?;
    for operation in &schedule.operations {
        let index = operation.index();
        schedule.foresee(changes, operation).map_err(CommitError::at(index))?;
        if options.journal.is_some() {
            attempt(Step::Journal, || Ok(serde_json::to_string(changes[index].path)?))
                .map_err(CommitError::at(index))?;
        }
    }
    Ok(())
}

pub(super) fn held<'c>(changes: &'c [FileChange], index: usize) -> Option<&'c Held> {
    changes[index].old.as_ref().map(|old| &*old.held)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn nearest_folder(path: &Path) -> &Path {
    path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(path)
}

/// What has to be done before the files that are created can have their names.
#[derive(Default)]
struct Room<'a> {
    by_path: BTreeMap<&'a Path, usize>,
    /// The deletions that are in the way.
    removals: BTreeSet<usize>,
    /// Folders to remove, innermost first.
    old_folders: Vec<Operation>,
    /// Folders to make, each with a change that needs it and whether a file is in its way.
    new_folders: BTreeMap<&'a Path, (usize, bool)>,
}

impl Schedule {
    pub fn new(changes: &[FileChange], options: &CommitOptions) -> Result<Self, CommitError> {
        let moved_from = |index: usize| changes[index].new.as_ref()?.moved_from;
        let moved: BTreeSet<_> = (0..changes.len()).filter_map(moved_from).collect();
        let model = |index| {
            let own = Some(index).filter(|index| !moved.contains(index));
            moved_from(index).or(own).filter(|&model| changes[model].old.is_some())
        };
        let mut schedule = Self {
            folders: Vec::new(),
            operations: Vec::new(),
            models: (0..changes.len()).map(model).collect(),
            temp_folders: changes.iter().map(|change| folder_of(change.path).to_owned()).collect(),
        };
        let mut room = Room::default();
        for (index, change) in changes.iter().enumerate() {
            if change.old.is_none() && change.new.is_some() {
                if room.by_path.is_empty() {
                    room.by_path.extend(changes.iter().map(|change| change.path).zip(0..));
                }
                schedule.make_room(changes, index, &mut room).map_err(CommitError::at(index))?;
            }
        }
        let (mut writes, mut renamed) = (Vec::new(), BTreeSet::new());
        for index in 0..changes.len() {
            let can_move = |from| !room.removals.contains(&from) && !renamed.contains(&from);
            let write = schedule.write(changes, index, options, can_move)?;
            if let Some(Operation::Move { from, .. }) = write {
                renamed.insert(from);
            }
            writes.extend(write);
        }
        let mut late_removals = Vec::new();
        for (index, change) in changes.iter().enumerate().filter(|(at, _)| !renamed.contains(at)) {
            if let (Some(old), None) = (&change.old, &change.new) {
                old.held.check_removable().map_err(CommitError::at(index))?;
                let early = room.removals.contains(&index);
                if early { &mut schedule.operations } else { &mut late_removals }
                    .push(Operation::Remove(index));
            }
        }
        let mut moves = Vec::new();
        for folder in options.moved_folders {
            let index = changes.iter().position(|it| it.path.starts_with(&folder.from));
            let index = index.unwrap_or_default();
            folder.check().map_err(CommitError::at(index))?;
            for missing in folder.to.ancestors().skip(1).take_while(|above| !above.is_dir()) {
                room.new_folders.entry(missing).or_insert((index, false));
            }
            moves.push(Operation::MoveFolder(index, folder.clone()));
        }
        schedule.operations.extend(room.old_folders);
        for (folder, (index, blocked)) in room.new_folders {
            if blocked { &mut schedule.operations } else { &mut schedule.folders }
                .push(Operation::MakeFolder(index, folder.to_owned()));
        }
        schedule.operations.extend(writes.into_iter().chain(late_removals).chain(moves));
        Ok(schedule)
    }

    /// The mode that change `index` gives its new file; `None` for that of any new file.
    pub fn new_mode(&self, changes: &[FileChange], index: usize) -> Option<Mode> {
        let asked = changes[index].new.as_ref()?.mode;
        let Some(model) = self.models[index].and_then(|model| held(changes, model)) else {
            return asked;
        };
        Some(Mode::Exact(asked.map_or(model.mode(), |mode| mode.applied_to(model.mode()))))
    }

    /// The operation that gives change `index` its new file, if it needs one.
    fn write(
        &self,
        changes: &[FileChange],
        index: usize,
        options: &CommitOptions,
        can_move: impl Fn(usize) -> bool,
    ) -> Result<Option<Operation>, CommitError> {
        let FileChange { path, old, new: Some(new) } = &changes[index] else { return Ok(None) };
        let (mode, at) = (self.new_mode(changes, index), CommitError::at);
        let is_same_as = |other: usize| {
            changes[other].old.as_ref().is_some_and(|old| {
                let bits = old.held.mode();
                new.equals(old.bytes) && mode.is_none_or(|mode| mode.applied_to(bits) == bits)
            })
        };
        if is_same_as(index) {
            return Ok(None);
        }
        check_size(new.len()).map_err(at(index))?;
        let source = self.models[index].filter(|&model| model != index);
        if let Some((from, file)) = source.and_then(|from| Some((from, held(changes, from)?))) {
            if old.is_none()
                && changes[from].new.is_none()
                && can_move(from)
                && is_same_as(from)
                && platform::is_same_mount(folder_of(file.path()), nearest_folder(path))
            {
                file.check_movable().map_err(at(from))?;
                return Ok(Some(Operation::Move { from, to: index }));
            }
            file.check_replaceable().map_err(at(from))?;
        }
        match old {
            Some(old) if options.in_place && self.models[index] == Some(index) => {
                old.held.check_writable().map(|()| Operation::Overwrite(index))
            }
            Some(old) => old.held.check_replaceable().map(|()| Operation::Place(index)),
            None => Ok(Operation::Place(index)),
        }
        .map(Some)
        .map_err(at(index))
    }

    /// Works out what must be removed or made so that change `index` can create its file.
    fn make_room<'a>(
        &mut self,
        changes: &[FileChange<'a>],
        index: usize,
        room: &mut Room<'a>,
    ) -> Result<(), DiskError> {
        let path = changes[index].path;
        match attempt(Step::Create, || fs::symlink_metadata(path)) {
            Ok(found) if found.is_dir() => {
                let before = room.removals.len();
                self.empty_folder(changes, index, path, room)?;
                // An empty folder is someone's own, and no leftover of this commit.
                return if room.removals.len() > before {
                    Ok(())
                } else {
                    Err(DiskError::Directory)
                };
            }
            // Where letter case does not count, a file is in the way of its own new name.
            Ok(_) => {
                let other = room.by_path.values().copied().find(|&other| {
                    matches!(changes[other], FileChange { old: Some(_), new: None, .. })
                        && case::is_respelling(changes[other].path, path)
                });
                let other = other.filter(|_| !case::is_listed(path)).ok_or(DiskError::Exists)?;
                room.removals.insert(other);
                return Ok(());
            }
            Err(error) if error.is_missing() => {}
            Err(error) => return Err(error),
        }
        let base = nearest_folder(path);
        let missing: Vec<_> = path.ancestors().take_while(|&name| name != base).collect();
        let mut blocked = false;
        for &name in missing.iter().rev() {
            // Asked of a folder that exists, the system says if it could never have such a name.
            let probe = base.join(name.file_name().unwrap_or_default());
            let found = match attempt(Step::CreateFolder, || fs::symlink_metadata(&probe)) {
                Err(error) if !error.is_missing() => return Err(error),
                found => probe == name && found.is_ok_and(|found| !found.is_dir()),
            };
            if name == path {
                break;
            }
            match room.by_path.get(name).map(|&other| (other, &changes[other])) {
                Some((other, FileChange { old: Some(_), new: None, .. })) => {
                    room.removals.insert(other);
                    base.clone_into(&mut self.temp_folders[index]);
                    blocked = true;
                }
                Some((_, FileChange { new: Some(_), .. })) => return Err(not_a_folder()),
                _ if found => return Err(not_a_folder()),
                _ => {}
            }
            room.new_folders.entry(name).or_insert((index, blocked));
        }
        Ok(())
    }

    /// Notes that `folder` gives way to the file of change `index`. All its files must be deleted.
    fn empty_folder(
        &mut self,
        changes: &[FileChange],
        index: usize,
        folder: &Path,
        room: &mut Room,
    ) -> Result<(), DiskError> {
        let list = || fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>();
        for entry in attempt(Step::Read, list)? {
            let path = entry.path();
            match room.by_path.get(path.as_path()).map(|&other| (other, &changes[other])) {
                Some((other, FileChange { old: Some(_), new: None, .. })) => {
                    room.removals.insert(other);
                    self.temp_folders[other] = self.temp_folders[index].clone();
                }
                _ if entry.file_type().is_ok_and(|kind| kind.is_dir()) => {
                    self.empty_folder(changes, index, &path, room)?;
                }
                _ if platform::is_lock_file(&path) => {}
                _ => return Err(DiskError::Directory),
            }
        }
        room.old_folders.push(Operation::RemoveFolder(index, folder.to_owned()));
        Ok(())
    }

    /// What a real commit finds out by trying.
    fn foresee(&self, changes: &[FileChange], operation: &Operation) -> Result<(), DiskError> {
        let may_add =
            |path: &Path| attempt(Step::Create, || platform::foresee_sibling(nearest_folder(path)));
        let may_remove = |index| {
            let Some(file) = held(changes, index) else { return Ok(()) };
            let folder = folder_of(file.path());
            attempt(Step::Remove, || {
                platform::foresee_sibling(folder)?;
                platform::foresee_removal(file.metadata(), folder)
            })
        };
        match *operation {
            Operation::Place(index) => {
                let path = changes[index].path;
                may_add(path)?;
                if let Some(model) = self.models[index].and_then(|model| held(changes, model)) {
                    let keep = || platform::foresee_owner(model.metadata(), nearest_folder(path));
                    attempt(Step::CarryMetadata, keep)?;
                }
                may_remove(index)
            }
            Operation::Move { from, to } => {
                may_add(changes[to].path).and_then(|()| may_remove(from))
            }
            Operation::Remove(index) => may_remove(index),
            Operation::MoveFolder(_, FolderMove { ref from, ref to }) => {
                may_add(from).and_then(|()| may_add(to))
            }
            _ => Ok(()),
        }
    }
}

fn not_a_folder() -> DiskError {
    DiskError::Io { action: Step::CreateFolder.action(), source: ErrorKind::NotADirectory.into() }
}
