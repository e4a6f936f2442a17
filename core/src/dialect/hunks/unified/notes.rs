//! The lines by which diff, git, Mercurial, Subversion and Bazaar tell of a change that no hunk holds.

use super::cursor::{Line, SHORT_ID, starts_with_any, starts_with_id};
use crate::dialect::hunks::fault::{PatchError, PatchFault};

/// What keeps the change that the line `text` tells of from being made.
pub(super) fn unsupported(text: &str) -> Option<PatchFault> {
    let reads = |start: &str, end: &str| text.starts_with(start) && text.ends_with(end);
    let has_mode = |mode| {
        let starts = ["index ", "old mode ", "new mode ", "new file mode ", "deleted file mode "];
        starts.iter().any(|start| reads(start, mode))
    };
    let moves_submodule = text.starts_with("Submodule ")
        && text
            .split(' ')
            .filter_map(|word| word.split_once(".."))
            .any(|(id, _)| starts_with_id(id, SHORT_ID));
    let kind = if text == "GIT binary patch"
        || reads("Binary files ", " differ")
        || reads("Binary file ", " has changed")
        || (reads("Files ", " differ") && text.contains(" and "))
        || text.starts_with("Cannot display: ")
    {
        return Some(PatchFault::Binary);
    } else if text.starts_with("Only in ") && text.contains(": ") {
        return Some(PatchFault::OnlyIn);
    } else if has_mode(" 120000") || reads("Symbolic links ", " differ") {
        "symlink"
    } else if has_mode(" 160000") || moves_submodule {
        "submodule"
    } else if starts_with_any(text, &["diff --cc ", "diff --combined ", "* Unmerged path "]) {
        "combined merge"
    } else if text.starts_with("File ") && text.contains(" while file ") {
        "file type"
    } else if text.starts_with("Property changes on: ")
        || (text.starts_with("=== ") && text.contains("(properties changed"))
    {
        "property"
    } else if text.starts_with("=== renamed ") {
        "Bazaar rename"
    } else {
        return None;
    };
    Some(PatchFault::Unsupported(kind))
}

pub(super) fn refuse_unsupported(line: Line) -> Result<(), PatchError> {
    unsupported(line.1).map_or(Ok(()), |fault| Err(PatchError::new(line, fault)))
}
