//! Unified diffs, as `diff -u`, git and models write them.

use super::fault::{PatchError, PatchFault};
use super::names::{NO_FILE, common_name, git_name, is_epoch, split_name, without_prefix};
use super::section::{FileAction, FileSection, HunkNumbers, Hunks, PatchHunk, Sign, start_hunk};
use crate::text::lines::{BOM, raw_lines, without_terminator};

/// A line's index in the patch, and its text.
type Line<'p> = (usize, &'p str);

/// Whether `line` is the first of a diff, or of a commit or mail that holds one.
pub(super) fn starts_diff(line: &str) -> bool {
    ["diff ", "--- ", "Index: "].iter().any(|start| line.starts_with(start)) || starts_commit(line)
}

fn starts_commit(line: &str) -> bool {
    let id = line.strip_prefix("From ").or(line.strip_prefix("commit "));
    id.is_some_and(|id| id.bytes().take_while(u8::is_ascii_hexdigit).count() >= 40)
}

/// The lines that are left of a patch.
#[derive(Clone)]
struct Cursor<'p> {
    index: usize,
    rest: &'p str,
}

impl<'p> Cursor<'p> {
    /// The next line, with its terminator.
    fn raw(&self) -> Option<&'p str> {
        raw_lines(self.rest).next()
    }

    fn peek(&self) -> Option<Line<'p>> {
        self.raw().map(|raw| (self.index, without_terminator(raw)))
    }

    fn advance(&mut self) {
        self.rest = &self.rest[self.raw().map_or(0, str::len)..];
        self.index += 1;
    }

    /// What follows `--- ` and `+++ `, if those are the next two lines.
    fn file_header(&self) -> Option<(&'p str, &'p str)> {
        let mut lines = self.rest.strip_prefix("--- ")?.lines();
        Some((lines.next()?, lines.next()?.strip_prefix("+++ ")?))
    }

    /// Whether the next two lines are a header for one file, which two rows hardly are by chance.
    fn names_one_file(&self) -> bool {
        let names = self.file_header().and_then(|(old, new)| split_name(old).zip(split_name(new)));
        names.is_some_and(|((old, _), (new, _))| {
            old == NO_FILE || new == NO_FILE || common_name(&old, &new).is_some()
        })
    }

    /// Whether the hunks of a file end here. `due` is the old and new rows that the last one's header
    /// promised and that have yet to come.
    fn ends_hunks(&self, due: Option<(usize, usize)>) -> bool {
        let is_counted = due.is_some_and(|due| due != (0, 0));
        if self.file_header().is_some() {
            let has_hunk = self.rest.lines().nth(2).is_some_and(|next| next.starts_with("@@"));
            return !is_counted || (has_hunk && (due != Some((1, 1)) || self.names_one_file()));
        }
        let others = ["diff ", "Index: ", "Only in ", "Binary files ", "```"];
        others.iter().any(|start| self.rest.starts_with(start))
            || starts_commit(self.rest)
            || (!is_counted && self.at_signature())
    }

    /// Whether a mail's signature starts here, as `git format-patch` writes one.
    fn at_signature(&self) -> bool {
        let mut lines = self.rest.lines();
        lines.next() == Some("-- ")
            && lines.next().is_some_and(|version| version.starts_with(char::is_alphanumeric))
            && lines.next().is_none_or(str::is_empty)
    }
}

/// Reads a diff, whose first line has the index `first`. Text above a file's header is passed over.
pub(super) fn parse(first: usize, patch: &str) -> Result<Vec<FileSection>, PatchError> {
    let mut cursor = Cursor { index: first, rest: patch };
    let opening = cursor.peek().unwrap_or((first, ""));
    let mut sections = Vec::new();
    // A commit's message may hold anything. Elsewhere, a row that no hunk took would be lost.
    let mut in_message = true;
    while let Some(line @ (_, text)) = cursor.peek() {
        if text.starts_with("diff --git ") || cursor.file_header().is_some() {
            sections.push(section(line, &mut cursor)?);
            in_message = cursor.at_signature();
        } else if text.starts_with("@@") || (!in_message && text.starts_with(['+', '-'])) {
            return Err(PatchError::new(line, PatchFault::NoFileHeader));
        } else {
            in_message |= starts_commit(text);
            refuse_unsupported(line)?;
            cursor.advance();
        }
    }
    if sections.is_empty() {
        return Err(PatchError::new(opening, PatchFault::NoStart));
    }
    Ok(sections)
}

fn refuse_unsupported(line @ (_, text): Line) -> Result<(), PatchError> {
    let starts = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    let has_mode = starts(&["index ", "old mode ", "new mode ", "new file mode ", "deleted file "]);
    let fault = if text == "GIT binary patch"
        || (starts(&["Binary files "]) && text.ends_with(" differ"))
    {
        PatchFault::Binary
    } else if has_mode && text.ends_with(" 120000") {
        PatchFault::Unsupported("symlink")
    } else if has_mode && text.ends_with(" 160000") {
        PatchFault::Unsupported("submodule")
    } else if starts(&["diff --cc ", "diff --combined "]) {
        PatchFault::Unsupported("combined merge")
    } else {
        return Ok(());
    };
    Err(PatchError::new(line, fault))
}

/// What the lines above a file's hunks say.
#[derive(Default)]
struct FileHeader {
    path: Option<String>,
    move_to: Option<String>,
    created: bool,
    deleted: bool,
    executable: Option<bool>,
    has_index: bool,
}

impl FileHeader {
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
            } else if text.starts_with("copy from ") {
                return Err(PatchError::new(line, PatchFault::Unsupported("copy")));
            } else if text.starts_with("index ") {
                self.has_index = true;
            } else if !["old mode ", "similarity index ", "dissimilarity index "]
                .iter()
                .any(|start| text.starts_with(start))
            {
                break;
            }
            cursor.advance();
        }
        Ok(())
    }

    /// Reads the `---` and `+++` lines, if they are next.
    fn read_names(&mut self, cursor: &mut Cursor) -> Result<(), PatchError> {
        let Some((line, (old, new))) = cursor.peek().zip(cursor.file_header()) else {
            return Ok(());
        };
        let names = split_name(old).zip(split_name(new));
        let ((old, old_date), (new, new_date)) =
            names.ok_or_else(|| PatchError::new(line, PatchFault::NoPath))?;
        let path = match (old.as_str(), new.as_str()) {
            (NO_FILE, NO_FILE) => return Err(PatchError::new(line, PatchFault::NoPath)),
            (NO_FILE, new) => Some(without_prefix(new, "b/")),
            (old, NO_FILE) => Some(without_prefix(old, "a/")),
            (old, new) => common_name(old, new),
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
        let path = known.or(path).ok_or_else(|| PatchError::new(line, PatchFault::TwoNames))?;
        self.path = Some(path.to_owned());
        cursor.advance();
        cursor.advance();
        let numbers = cursor.peek().and_then(|(_, line)| HunkNumbers::parse(line));
        self.created |= old == NO_FILE
            || numbers.is_some_and(|it| it.start == 0 && it.old_count == 0 && is_epoch(old_date));
        self.deleted |=
            new == NO_FILE || numbers.is_some_and(|it| it.new_count == 0 && is_epoch(new_date));
        Ok(())
    }
}

/// The section that starts on `first`, the cursor's line.
fn section(first: Line, cursor: &mut Cursor) -> Result<FileSection, PatchError> {
    // A diff that was saved or piped with CRLF has it on its own lines too, and then it means LF.
    let all_crlf = cursor.raw().is_some_and(|raw| raw.ends_with("\r\n"));
    let mut header = FileHeader::default();
    if let Some(names) = first.1.strip_prefix("diff --git ") {
        header.path = git_name(names);
        cursor.advance();
        header.read_git(cursor)?;
    }
    let above_names = cursor.index;
    header.read_names(cursor)?;
    // Git prints the names only above hunks, so without any this diff was cut off.
    let needs_hunks = header.has_index && cursor.index > above_names;
    let list = hunks(cursor, all_crlf)?;
    if needs_hunks && list.is_empty() {
        return Err(PatchError::new(first, PatchFault::NoHunks));
    }
    let FileHeader { path, move_to, created, deleted, executable, .. } = header;
    let path = path.ok_or_else(|| PatchError::new(first, PatchFault::NoPath))?;
    let mut rows = list.iter().flat_map(PatchHunk::rows);
    let literal = rows.any(|(_, row)| row.ends_with("\r\n") || row.starts_with(BOM));
    drop(rows);
    let action = if created {
        if let Some(hunk) = list.iter().find(|hunk| hunk.old_rows().iter().any(|row| *row != "\n"))
        {
            return Err(PatchError::new((hunk.line.index(), "@@"), PatchFault::NotAnAddedRow));
        }
        let content = list.iter().flat_map(PatchHunk::new_rows).collect();
        FileAction::Add { content, executable: executable == Some(true) }
    } else if deleted {
        FileAction::Delete { quoted: Some(Hunks { list, literal, empties: true }) }
    } else if list.is_empty() && move_to.is_none() && executable.is_none() {
        return Err(PatchError::new(first, PatchFault::NoHunks));
    } else {
        FileAction::Update { hunks: Hunks { list, literal, empties: false }, move_to, executable }
    };
    Ok(FileSection { path, action, prunes_folders: true })
}

/// The hunks up to the next file.
///
/// Models miscount, so a hunk runs to the first line that is no row. Its counts only settle what
/// the lines cannot: whether `--- a` and `+++ b` are rows, and whether empty lines at its end are.
fn hunks(cursor: &mut Cursor, all_crlf: bool) -> Result<Vec<PatchHunk>, PatchError> {
    let mut list: Vec<PatchHunk> = Vec::new();
    let mut due: Option<(usize, usize)> = None;
    while let Some((line @ (index, text), raw)) = cursor.peek().zip(cursor.raw()) {
        if text.starts_with("@@") {
            start_hunk(&mut list, index, text);
            due = HunkNumbers::parse(text).map(|numbers| (numbers.old_count, numbers.new_count));
        } else if cursor.ends_hunks(due) {
            break;
        } else {
            if list.is_empty() {
                list.push(PatchHunk::new(index));
            }
            let row = if all_crlf { text } else { raw.strip_suffix('\n').unwrap_or(raw) };
            let hunk = list.last_mut().expect("one was just pushed");
            if !hunk.take(row) {
                return Err(PatchError::new(line, PatchFault::NotARow));
            }
            if let Some((sign, _)) = Sign::split(row) {
                due = due.and_then(|(old, new)| {
                    let old = old.checked_sub(usize::from(sign != Sign::Added))?;
                    Some((old, new.checked_sub(usize::from(sign != Sign::Removed))?))
                });
                if due == Some((0, 0)) {
                    hunk.keep_blanks();
                }
            }
        }
        cursor.advance();
    }
    if let Some(last) = list.last_mut().filter(|_| cursor.rest.is_empty()) {
        let ends_in_a_change = last.rows().next_back().is_some_and(|it| it.0 != Sign::Context);
        last.may_be_cut_off = ends_in_a_change && due.is_some_and(|due| due != (0, 0));
    }
    list.retain(|hunk| !hunk.is_blank());
    Ok(list)
}
