//! The `apply_patch` envelope, and the bare diffs that the Responses API sends in its place.

use std::iter::Peekable;

use super::fault::{PatchError, PatchFault, check_size};
use super::hunk::{PatchHunk, start_hunk};
use super::outcome::{HunkId, HunkNotice, HunkRemark};
use super::section::{FileAction, FileSection, Format, Hunks};
use crate::text::lines::{LineNumber, raw_lines, without_terminator};

const BEGIN: &str = "*** Begin Patch";
const END: &str = "*** End Patch";
const ADD: &str = "*** Add File:";
const DELETE: &str = "*** Delete File:";
const UPDATE: &str = "*** Update File:";
const MOVE: &str = "*** Move to:";
const END_OF_FILE: &str = "*** End of File";
const ENVIRONMENT: &str = "*** Environment ID:";

/// A line's index in the patch, and its text.
type Line<'p> = (usize, &'p str);

fn lines(first: usize, text: &str) -> Peekable<impl Iterator<Item = Line<'_>> + Clone> {
    (first..).zip(raw_lines(text).map(without_terminator)).peekable()
}

/// `line` as a marker: without white space around it, or the stars that models close one with.
fn marker(line: &str) -> &str {
    let line = line.trim();
    let is_closed = line.starts_with("*** ")
        && (line.ends_with("***") || line.trim_end_matches('*').ends_with(' '));
    let bare = line.trim_end_matches('*').trim_end();
    if is_closed && bare.len() > "***".len() { bare } else { line }
}

fn is_starred(line: &str) -> bool {
    marker(line).len() < line.trim().len()
}

/// Whether `line` opens or closes an envelope or a section.
pub(super) fn is_marker(line: &str) -> bool {
    let line = marker(line);
    line == BEGIN || line == END || [ADD, DELETE, UPDATE].iter().any(|word| line.starts_with(word))
}

/// Reads an envelope, whose first line has the index `first`.
pub(super) fn parse(first: usize, patch: &str) -> Result<Vec<FileSection>, PatchError> {
    let patch = patch.trim_end();
    let (body, last) = patch.rsplit_once('\n').unwrap_or(("", patch));
    let last = (first + patch.matches('\n').count(), last);
    let opening = (first, patch.lines().next().unwrap_or_default());
    if marker(opening.1) != BEGIN {
        return Err(PatchError::new(opening, PatchFault::NoStart));
    }
    if marker(last.1) != END {
        let mut after_end = lines(first, patch)
            .skip_while(|(_, line)| line.starts_with(' ') || marker(line) != END);
        let stray = after_end.find(|(_, line)| !["", END].contains(&marker(line)));
        return Err(match stray.filter(|(_, line)| !is_marker(line)) {
            Some(line) => PatchError::new(line, PatchFault::AfterEnd),
            None => PatchError::new(last, PatchFault::CutOff),
        });
    }
    let mut lines = lines(first, &patch[..=body.len()]);
    let mut sections = Vec::new();
    while let Some(line) = lines.next() {
        let text = marker(line.1);
        // Models double the markers, and send several envelopes as one.
        if ["", BEGIN, END].contains(&text) || text.starts_with(ENVIRONMENT) {
            continue;
        }
        let Some(word) = [ADD, DELETE, UPDATE].into_iter().find(|word| text.starts_with(word))
        else {
            return Err(PatchError::new(line, PatchFault::NotASection));
        };
        let path = path_after(word, line)?;
        let action = match word {
            ADD => FileAction::Add { content: added_rows(&mut lines)?, executable: false },
            DELETE => FileAction::Delete { quoted: None },
            _ => update(line, None, Format::Envelope, &mut lines)?,
        };
        let mut section = FileSection::new(line.0, path, action);
        section.starred_path =
            is_starred(line.1).then(|| line.1.trim()[word.len()..].trim().into());
        sections.push(section);
    }
    let section = sections.first_mut().ok_or_else(|| PatchError::new(last, PatchFault::NoFiles))?;
    let mut markers = self::lines(first, patch).filter(|(_, line)| line.starts_with('*'));
    if let Some((index, _)) = markers.find(|(_, line)| is_starred(line)) {
        let line = LineNumber::of(index);
        let hunk = HunkId { number: 1, patch_line: line };
        section.notices.push(HunkNotice { hunk, line, remark: HunkRemark::Stars });
    }
    Ok(sections)
}

fn path_after(word: &str, line: Line) -> Result<String, PatchError> {
    match marker(line.1)[word.len()..].trim_start() {
        "" => Err(PatchError::new(line, PatchFault::NoPath)),
        path => Ok(path.to_owned()),
    }
}

/// The text of a new file, from the rows up to the next marker.
fn added_rows<'p>(
    lines: &mut Peekable<impl Iterator<Item = Line<'p>>>,
) -> Result<String, PatchError> {
    let (mut content, mut kept) = (String::new(), 0);
    lines.next_if(|(_, line)| line.starts_with("@@"));
    while let Some(line) = lines.next_if(|(_, line)| !is_marker(line)) {
        if let Some(row) = line.1.strip_prefix('+') {
            content.extend([row, "\n"]);
            kept = content.len();
        } else if line.1.trim().is_empty() {
            content.push('\n');
        } else if line.1.starts_with("\\ No newline") {
            kept = content[..kept].strip_suffix('\n').map_or(kept, str::len);
        } else if marker(line.1) != END_OF_FILE {
            return Err(PatchError::new(line, PatchFault::NotAnAddedRow));
        }
    }
    // Blank lines after the last row only part the sections.
    content.truncate(kept);
    Ok(content)
}

/// The update that `header` starts, from the lines up to the next marker.
fn update<'p>(
    header: Line,
    mut move_to: Option<String>,
    format: Format,
    lines: &mut Peekable<impl Iterator<Item = Line<'p>> + Clone>,
) -> Result<FileAction, PatchError> {
    // Some models go on with the two header lines of a unified diff.
    let ahead = lines.clone().zip(["--- ", "+++ ", "@@"]);
    if ahead.filter(|((_, line), start)| line.starts_with(start)).count() == 3 {
        lines.nth(1);
    }
    let mut list: Vec<PatchHunk> = Vec::new();
    while let Some(line @ (index, text)) =
        lines.next_if(|(_, line)| line.starts_with(' ') || !is_marker(line))
    {
        let is_open = list.last().is_some_and(|hunk| !hunk.end_of_file);
        let marker = if text.starts_with(' ') { "" } else { marker(text) };
        if marker.starts_with("@@") {
            start_hunk(&mut list, index, marker);
        } else if marker.starts_with(MOVE) {
            if move_to.replace(path_after(MOVE, line)?).is_some() {
                return Err(PatchError::new(line, PatchFault::StrayMove));
            }
        } else if marker == END_OF_FILE {
            if let Some(hunk) = list.last_mut() {
                hunk.keep_blanks();
                hunk.end_of_file = true;
            }
        } else if is_open || !text.trim().is_empty() {
            if !is_open {
                list.push(PatchHunk::new(index));
            }
            if !list.last_mut().is_some_and(|hunk| hunk.take(text)) {
                return Err(PatchError::new(line, PatchFault::NotARow));
            }
        }
    }
    list.retain(|hunk| !hunk.is_blank());
    if format == Format::Operation {
        // The Agents SDK puts rows that say nothing of their place where the hunk before them ends.
        list.dedup_by(|next, above| next.is_adrift().then(|| above.append(next)).is_some());
    }
    if list.is_empty() && move_to.is_none() {
        return Err(PatchError::new(header, PatchFault::NoHunks));
    }
    Ok(FileAction::Update {
        hunks: Hunks { list, format, ..Hunks::default() },
        move_to,
        executable: None,
    })
}

impl FileSection {
    /// The Responses API's `create_file`: `diff` is rows that each start with `+`.
    pub fn create(path: impl Into<String>, diff: &str) -> Result<Self, PatchError> {
        let mut lines = lines(0, diff);
        let mut content = added_rows(&mut lines)?;
        nothing_but_the_end(lines, PatchFault::NotAnAddedRow)?;
        // OpenAI's applier joins the rows, so models write the final newline as an empty last row.
        if content.ends_with("\n\n") {
            content.pop();
        }
        Ok(Self::new(0, path, FileAction::Add { content, executable: false }))
    }

    /// The Responses API's `update_file`: `diff` is hunks with no envelope.
    pub fn update(
        path: impl Into<String>,
        diff: &str,
        move_to: Option<String>,
    ) -> Result<Self, PatchError> {
        check_size(diff)?;
        let mut lines = lines(0, diff);
        let header = lines.peek().copied().unwrap_or_default();
        let action = update(header, move_to, Format::Operation, &mut lines)?;
        nothing_but_the_end(lines, PatchFault::NotARow)?;
        Ok(Self::new(0, path, action))
    }

    /// The Responses API's `delete_file`.
    pub fn delete(path: impl Into<String>) -> Self {
        Self::new(0, path, FileAction::Delete { quoted: None })
    }
}

/// A bare diff may close with `*** End Patch`, out of habit. It cannot go on to another file.
fn nothing_but_the_end<'p>(
    mut lines: impl Iterator<Item = Line<'p>>,
    fault: PatchFault,
) -> Result<(), PatchError> {
    let stray = lines.find(|(_, line)| !["", END].contains(&marker(line)));
    stray.map_or(Ok(()), |line| Err(PatchError::new(line, fault)))
}
