//! The working tree: the folder whose calls `history`, `diff` and `undo` are about.

use std::path::Path;

/// What marks the top of a working copy. In a linked working tree of git, `.git` is a file.
const MARKS: [&str; 8] = [".git", ".jj", ".hg", ".sl", ".svn", ".bzr", ".pijul", ".fslckout"];

pub(crate) fn is_under_version_control(folder: &Path) -> bool {
    MARKS.iter().any(|mark| folder.join(mark).symlink_metadata().is_ok())
}

/// The nearest folder at or above `current` that is under version control, or else `current`.
pub fn working_tree(current: &Path) -> &Path {
    current.ancestors().find(|folder| is_under_version_control(folder)).unwrap_or(current)
}
