//! The lines above a file's hunks.

use super::cursor::{Cursor, starts_with_any};
use super::notes::refuse_unsupported;
use crate::dialect::hunks::blob::BlobIds;
use crate::dialect::hunks::fault::{PatchError, PatchFault};
use crate::dialect::hunks::hunk::HunkNumbers;
use crate::dialect::hunks::names::{
    NO_FILE, Prefixes, common_name, git_name, is_epoch, split_name,
};

/// What stands for the date of a missing file in Subversion's diffs.
const NO_REVISION: &str = "(nonexistent)";

/// What the lines above a file's hunks say.
#[derive(Default)]
pub(super) struct FileHeader {
    pub path: Option<String>,
    /// The path had only `/dev/null` beside it, and so still has its prefix, if any.
    pub is_lone: bool,
    pub move_to: Option<String>,
    pub is_copy: bool,
    pub created: bool,
    pub deleted: bool,
    pub executable: Option<bool>,
    pub is_git: bool,
    pub blobs: Option<BlobIds>,
    pub has_names: bool,
    /// The names are followed by dates or revisions.
    pub is_dated: bool,
}

impl FileHeader {
    /// Reads the header at the cursor, and adds to `prefixes` those that its names have.
    pub fn read(cursor: &mut Cursor, prefixes: &mut Prefixes) -> Result<Self, PatchError> {
        let mut header = Self::default();
        if let Some(names) = cursor.peek().and_then(|(_, line)| line.strip_prefix("diff --git ")) {
            (header.is_git, header.path) = (true, git_name(names));
            // A section with no hunks shows its prefixes only here.
            if let Some(path) = header.path.as_deref()
                && let Some((old, new)) = names.split_once(' ')
            {
                prefixes.note([(old, path), (new, path)]);
            }
            cursor.advance();
            header.read_git(cursor)?;
        }
        header.read_names(cursor, prefixes)?;
        Ok(header)
    }

    /// Reads the lines that git puts under `diff --git`.
    fn read_git(&mut self, cursor: &mut Cursor) -> Result<(), PatchError> {
        while let Some(line @ (_, text)) = cursor.peek() {
            refuse_unsupported(line)?;
            let name = |text: &str| {
                // No date follows here, and git does not quote a name for a space at its end.
                let name = split_name(&format!("{text}\t")).map(|(name, _)| Some(name));
                name.ok_or_else(|| PatchError::new(line, PatchFault::NoPath))
            };
            let is_executable = |mode| u32::from_str_radix(mode, 8).ok().map(|it| it & 0o100 != 0);
            if let Some(path) = text.strip_prefix("rename from ") {
                self.path = name(path)?;
            } else if let Some(path) = text.strip_prefix("rename to ") {
                self.move_to = name(path)?;
            } else if let Some(mode) = text.strip_prefix("new mode ") {
                self.executable = is_executable(mode.trim());
            } else if let Some(mode) = text.strip_prefix("new file mode ") {
                (self.created, self.executable) = (true, is_executable(mode.trim()));
            } else if text.starts_with("deleted file mode ") {
                self.deleted = true;
            } else if let Some(path) = text.strip_prefix("copy from ") {
                (self.path, self.is_copy) = (name(path)?, true);
            } else if let Some(path) = text.strip_prefix("copy to ") {
                (self.move_to, self.is_copy) = (name(path)?, true);
            } else if let Some(ids) = text.strip_prefix("index ") {
                self.blobs = Some(BlobIds::parse(ids));
            } else if !starts_with_any(
                text,
                &["old mode ", "similarity index ", "dissimilarity index "],
            ) {
                break;
            }
            cursor.advance();
        }
        Ok(())
    }

    /// Reads the `---` and `+++` lines, if they are next.
    fn read_names(
        &mut self,
        cursor: &mut Cursor,
        prefixes: &mut Prefixes,
    ) -> Result<(), PatchError> {
        let Some((line, (old, new))) = cursor.peek().zip(cursor.file_header()) else {
            return Ok(());
        };
        let refuse = |fault| PatchError::new(line, fault);
        let names = split_name(old).zip(split_name(new));
        let ((old, old_date), (new, new_date)) = names.ok_or_else(|| refuse(PatchFault::NoPath))?;
        let (path, is_lone) = match (old.as_str(), new.as_str()) {
            (NO_FILE, NO_FILE) => return Err(refuse(PatchFault::NoPath)),
            (NO_FILE, name) | (name, NO_FILE) => (Some(name), true),
            (old, new) => (common_name(old, new), false),
        };
        // Under `diff --git`, these lines can only be this file's if they name it.
        let known = self.path.as_deref();
        let is_its_own = match (known, &self.move_to) {
            (Some(from), Some(to)) => old.ends_with(from) || (old != NO_FILE && new.ends_with(to)),
            _ => known.zip(path).is_none_or(|(a, b)| a.ends_with(b) || b.ends_with(a)),
        };
        if !is_its_own {
            return Ok(());
        }
        self.is_lone = is_lone && known.is_none();
        let path = known.or(path).ok_or_else(|| refuse(PatchFault::TwoNames))?.to_owned();
        if !self.is_lone {
            prefixes.note([(&old, &path), (&new, self.move_to.as_deref().unwrap_or(&path))]);
        }
        (self.path, self.has_names) = (Some(path), true);
        self.is_dated = [old_date, new_date].iter().any(|date| !date.trim().is_empty());
        cursor.advance();
        cursor.advance();
        let numbers = cursor.peek().and_then(|(_, line)| HunkNumbers::parse(line));
        let is_missing = |date: &str| is_epoch(date) || date.trim() == NO_REVISION;
        self.created |= old == NO_FILE
            || numbers.is_some_and(|it| it.start == 0 && it.old_count == 0 && is_missing(old_date));
        self.deleted |=
            new == NO_FILE || numbers.is_some_and(|it| it.new_count == 0 && is_missing(new_date));
        Ok(())
    }
}
