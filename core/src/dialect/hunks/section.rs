//! A parsed patch: what it does to each file, and the hunks that say how.

use std::ops::Range;

use super::blob::{Base, BlobIds};
use super::fault::{PatchError, PatchFault};
use super::hunk::PatchHunk;
use super::outcome::{HunkError, HunkFault, HunkId, HunkNotice};
use crate::text::lines::LineNumber;

/// What a patch does to one file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileSection {
    /// The file, as the patch names it.
    pub path: String,
    /// What happens to it.
    pub action: FileAction,
    /// What else a unified diff says of it. `None` in the other formats.
    pub diff: Option<DiffSection>,
    /// What the caller may not expect of how it was read.
    pub notices: Vec<HunkNotice>,
    /// The path with the stars that followed it, if there were any.
    pub starred_path: Option<String>,
    /// Where it starts in the patch.
    pub(super) line: LineNumber,
}

/// A section as a part of a unified diff.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DiffSection {
    /// The sections of one commit have one number. Their renames happen at once.
    pub commit: usize,
    /// How its names are to be read.
    pub naming: Naming,
    /// The file stays as it is, and the update makes a copy of it under the new name.
    pub is_copy: bool,
}

/// What a diff's names are paths from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// The working folder.
    Plain,
    /// The same, but its first folder may be a prefix: nothing in the diff tells.
    Lone,
    /// Under `diff --git`: the top of the repository, or the working folder.
    Git,
    /// The same, for a new file whose `index` line is right, which no model's is.
    ProvenGit,
}

impl FileSection {
    /// A section that starts on the line of the patch with this index.
    pub(super) fn new(index: usize, path: impl Into<String>, action: FileAction) -> Self {
        let (path, line) = (path.into(), LineNumber::of(index));
        Self { path, action, diff: None, notices: Vec::new(), starred_path: None, line }
    }

    /// Its path, and then the one that it moves to, if any.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let move_to = match &self.action {
            FileAction::Update { move_to, .. } => move_to.as_deref(),
            _ => None,
        };
        [self.path.as_str()].into_iter().chain(move_to)
    }

    /// As [`Self::names`], to change them.
    pub fn names_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let move_to = match &mut self.action {
            FileAction::Update { move_to, .. } => move_to.as_mut(),
            _ => None,
        };
        [&mut self.path].into_iter().chain(move_to)
    }

    /// The refusal of the patch for a fault in this section's names.
    pub fn refusal(&self, fault: PatchFault) -> PatchError {
        PatchError::new((self.line.index(), &self.path), fault)
    }
}

/// The three kinds of [`FileSection`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileAction {
    /// The file is made.
    Add {
        /// Its exact text.
        content: String,
        /// Whether it can be run.
        executable: bool,
    },
    /// The file goes.
    Delete {
        /// A unified diff quotes what it deletes, as hunks that must leave the file empty.
        quoted: Option<Hunks>,
    },
    /// The file changes, moves, or both.
    Update {
        /// None at all if only the name or the mode changes.
        hunks: Hunks,
        /// Its new name.
        move_to: Option<String>,
        /// Whether it can be run afterwards, if the patch says.
        executable: Option<bool>,
    },
}

/// The hunks of one file, in the patch's order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Hunks {
    pub(super) list: Vec<PatchHunk>,
    pub(super) format: Format,
    pub(super) blobs: BlobIds,
    /// The diff has an `index` line or dates, as a tool's has and few models' do.
    pub(super) is_from_tool: bool,
    /// The rows carry the file's own terminators and BOM, as git prints them.
    pub(super) literal: bool,
    /// The hunks quote a file that is being deleted, and must leave nothing of it.
    pub(super) empties: bool,
}

/// What the hunks came in. The formats differ in where a hunk goes that says too little.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Format {
    #[default]
    Envelope,
    /// The Responses API's `update_file`.
    Operation,
    Unified,
}

impl Hunks {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Whether they quote a file that is to go.
    pub fn deletes_file(&self) -> bool {
        self.empties
    }

    /// Whether an `index` line says that they were made from another text than `text`.
    pub fn disproves(&self, text: &str) -> bool {
        self.blobs.judge(text) == Base::Disproved
    }

    /// The file that they make if there is none, as `diff -N` means by `@@ -0,0` under two names.
    pub fn content_if_missing(&self) -> Option<String> {
        let [hunk] = &self.list[..] else { return None };
        let from_nothing = hunk.numbers.is_some_and(|it| (it.start, it.old_count) == (0, 0));
        let may_create = self.format == Format::Unified && self.blobs.old.is_none();
        (may_create && from_nothing).then(|| self.new_file().ok())?
    }

    /// The text of a file that they create; else the index in the patch of a hunk with old rows.
    pub(super) fn new_file(&self) -> Result<String, usize> {
        match self.list.iter().find(|hunk| hunk.old_rows().iter().any(|row| *row != "\n")) {
            Some(hunk) => Err(hunk.line.index()),
            None => Ok(self.list.iter().flat_map(PatchHunk::new_rows).collect()),
        }
    }

    pub(super) fn id(&self, number: usize) -> HunkId {
        HunkId { number: number + 1, patch_line: self.list[number].line }
    }

    /// The refusal of the hunk at the index `number`.
    pub(super) fn blame(
        &self,
        number: usize,
        (fault, places): (HunkFault, Vec<Range<usize>>),
    ) -> HunkError {
        HunkError { hunk: Some(self.id(number)), fault, places }
    }

    pub(crate) fn has_nul(&self) -> bool {
        self.list.iter().any(|hunk| hunk.rows().any(|(_, row)| row.contains('\0')))
    }
}
