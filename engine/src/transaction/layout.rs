//! A plan's changes as the disk takes them.
//!
//! To the planner and the store, renaming a folder renames each file in it. The disk renames the
//! folder itself, last, so that all else in it comes along. There each file keeps its old path.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use hledit_core::plan;

use super::files::Files;
use super::record::PlannedChange;
use crate::disk::{self, FolderMove, NewFile, OldFile};

pub(super) struct Layout {
    /// No two of them overlap.
    pub moved_folders: Vec<FolderMove>,
    /// For each path on disk, the planned changes that have its old file and its new one.
    sides: BTreeMap<PathBuf, [Option<usize>; 2]>,
    /// For each planned change, the index of its path on disk.
    pub on_disk: Vec<usize>,
}

impl Layout {
    /// Fails with the index of a change that is in the way of a folder's rename.
    pub fn new(changes: &[PlannedChange], moves: &[FolderMove]) -> Result<Self, usize> {
        let moved_folders = FolderMove::net(moves).ok_or(0_usize)?;
        let back = Vec::from_iter(moved_folders.iter().map(FolderMove::reversed));
        let paths = Vec::from_iter(changes.iter().map(|it| FolderMove::follow(&back, it.path)));
        let mut sides: BTreeMap<_, [Option<usize>; 2]> = BTreeMap::new();
        for (index, (PlannedChange { planned, path, .. }, on_disk)) in
            changes.iter().zip(&paths).enumerate()
        {
            let leaves = moved_folders.iter().any(|folder| path.starts_with(&folder.from));
            let arrives = on_disk != path;
            if leaves && planned.new.is_some() || arrives && planned.old.is_some() {
                return Err(index);
            }
            let [old, new] = sides.entry(on_disk.clone()).or_default();
            *old = old.or((!arrives).then_some(index));
            *new = new.or((!leaves).then_some(index));
        }
        let sorted = Vec::from_iter(sides.keys());
        let on_disk = paths.iter().map(|path| sorted.partition_point(|&it| it < path)).collect();
        Ok(Self { moved_folders, sides, on_disk })
    }

    /// The index of a planned change that has a part in the disk's change at `index`.
    pub fn planned(&self, index: usize) -> usize {
        self.on_disk.iter().position(|&other| other == index).unwrap_or_default()
    }

    pub fn disk_changes<'a>(
        &'a self,
        files: &'a mut Files,
        changes: &'a [PlannedChange],
    ) -> Vec<disk::FileChange<'a>> {
        let by_file = changes.iter().map(|it| it.planned.file).zip(self.on_disk.iter().copied());
        let by_file: HashMap<_, _> = by_file.collect();
        let mut held = Vec::from_iter(files.entries.iter_mut().map(|entry| entry.held.as_mut()));
        let change = |(index, (path, [old, new])): (usize, (&'a PathBuf, &[Option<usize>; 2]))| {
            let old = old.map(|old| changes[old].planned).and_then(|planned| {
                Some(OldFile {
                    bytes: planned.old.as_ref()?.bytes(),
                    held: held[planned.file].take()?,
                })
            });
            let new = new.map(|new| changes[new].planned).and_then(|planned| {
                let origin = planned.origin.and_then(|origin| by_file.get(&origin).copied());
                Some(NewFile {
                    moved_from: origin.filter(|&origin| origin != index),
                    mode: planned.mode.map(|mode| match mode {
                        plan::Mode::Exact(bits) => disk::Mode::Exact(bits),
                        plan::Mode::Executable(is) => disk::Mode::Executable(is),
                    }),
                    ..NewFile::of([planned.new.as_ref()?.bytes()])
                })
            });
            disk::FileChange { path, old, new }
        };
        self.sides.iter().enumerate().map(change).collect()
    }
}
