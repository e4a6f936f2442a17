//! Unified diffs, as `diff -u`, version control and models write them.

mod cursor;
mod header;
mod notes;
mod rows;

use self::cursor::{Cursor, Line, SHORT_ID, starts_commit, starts_with_any, starts_with_id};
use self::header::FileHeader;
use self::notes::{refuse_unsupported, unsupported};
use self::rows::Style;
use super::blob::Base;
use super::fault::{PatchError, PatchFault};
use super::hunk::PatchHunk;
use super::names::Prefixes;
use super::outcome::HunkNotice;
use super::section::{DiffSection, FileAction, FileSection, Format, Hunks, Naming};
use crate::text::lines::{BOM, LineNumber};

/// Whether `line` is the first of a diff, or of a commit or mail that holds one.
pub(super) fn starts_diff(line: &str) -> bool {
    starts_with_any(line, &["diff ", "--- ", "Index: "])
        || starts_commit(line, SHORT_ID)
        || unsupported(line).is_some()
}

/// What the text outside any section may be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outside {
    /// Anything above the first file, where tools also tell of files that have no hunks.
    Preface,
    /// A commit's message or a mail's signature, which may hold anything.
    Message,
    /// What follows a section. A row here would be lost.
    Between,
}

/// Reads a diff, whose first line has the index `first`. Text above a file's header is passed over.
pub(super) fn parse(first: usize, patch: &str) -> Result<Vec<FileSection>, PatchError> {
    let mut cursor = Cursor { index: first, rest: patch };
    let opening = cursor.peek().unwrap_or((first, ""));
    let (mut sections, mut prefixes) = (Vec::new(), Prefixes::default());
    let (mut outside, mut commit) = (Outside::Preface, 0);
    // The line that announced a file whose section has yet to come.
    let mut announced: Option<Line> = None;
    while let Some(line @ (_, text)) = cursor.peek() {
        if text.starts_with("diff --git ") || cursor.file_header().is_some() {
            let section = section(line, &mut cursor, commit, &mut prefixes)?;
            // An announcement of another file than this one has had no section.
            let name = section.path.rsplit('/').next().unwrap_or_default();
            announced.take_if(|(_, text)| !text.starts_with("Index: ") || text.contains(name));
            refuse_empty(announced)?;
            sections.push(section);
            outside = Outside::Between;
            continue;
        }
        if outside != Outside::Message || unsupported(text) == Some(PatchFault::Binary) {
            refuse_unsupported(line)?;
        }
        if announces_a_file(&cursor, outside) {
            // CVS has both lines for one file.
            let is_second =
                |(_, above): &mut Line| above.starts_with("Index") && text.starts_with("diff");
            announced.take_if(is_second);
            refuse_empty(announced.replace(line))?;
            outside = Outside::Between;
        } else if starts_commit(text, SHORT_ID) || text.starts_with("Subject: ") {
            (outside, commit) = (Outside::Message, commit + 1);
        } else if starts_with_id(text, SHORT_ID) {
            commit += 1;
        } else if text == "-- " {
            outside = Outside::Message;
        } else if text.starts_with("@@") || (outside == Outside::Between && is_stray_row(text)) {
            refuse_empty(announced)?;
            return Err(PatchError::new(line, PatchFault::NoFileHeader));
        }
        cursor.advance();
    }
    refuse_empty(announced)?;
    if sections.is_empty() {
        return Err(PatchError::new(opening, PatchFault::NoStart));
    }
    sections.iter_mut().for_each(|section| prefixes.strip_from(section));
    Ok(sections)
}

/// A rule of dashes is no row: git and Subversion draw one between a commit's parts.
fn is_stray_row(text: &str) -> bool {
    text.starts_with(['+', '-']) && !(text.starts_with("---") && text.bytes().all(|it| it == b'-'))
}

/// Whether the cursor's line is one that a tool other than git puts above each file that differs.
fn announces_a_file(cursor: &Cursor, outside: Outside) -> bool {
    let text = cursor.peek().unwrap_or_default().1;
    let is_underlined = || cursor.rest.lines().nth(1).is_some_and(|next| next.starts_with("===="));
    (text.starts_with("Index: ") && is_underlined())
        || text.strip_prefix("diff -r ").is_some_and(|id| starts_with_id(id, SHORT_ID))
        || (text.starts_with("diff -") && outside != Outside::Message)
}

fn refuse_empty(announced: Option<Line>) -> Result<(), PatchError> {
    announced.map_or(Ok(()), |line| Err(PatchError::new(line, PatchFault::NoSection)))
}

/// The section that starts on `first`, the cursor's line.
fn section(
    first: Line,
    cursor: &mut Cursor,
    commit: usize,
    prefixes: &mut Prefixes,
) -> Result<FileSection, PatchError> {
    let refuse = |fault| PatchError::new(first, fault);
    let all_crlf = cursor.raw().is_some_and(|raw| raw.ends_with("\r\n"));
    let header = FileHeader::read(cursor, prefixes)?;
    let FileHeader { path, move_to, created, deleted, executable, .. } = header;
    let (has_index, blobs) = (header.blobs.is_some(), header.blobs.unwrap_or_default());
    let is_from_tool = header.is_dated || !blobs.is_empty();
    // Git prints no `@@` for a change of name or mode alone, and the next commit may follow at once.
    let is_bare = header.is_git
        && !header.has_names
        && !cursor.rest.starts_with(['@', ' ', '+'])
        && (!cursor.rest.starts_with('-') || cursor.peek().is_some_and(|it| it.1 == "-- "));
    let list =
        if is_bare { Vec::new() } else { rows::hunks(cursor, Style { all_crlf, is_from_tool })? };
    // An `index` line tells of new content, and git prints the names only above hunks.
    let has_new_content = blobs.new.is_some() && blobs.judge("") != Base::Result;
    if list.is_empty() && (has_new_content || (has_index && header.has_names)) {
        return Err(refuse(PatchFault::NoHunks));
    }
    let is_half_a_copy = header.is_copy && (move_to.is_none() || created || deleted);
    let path = path.filter(|_| !is_half_a_copy).ok_or_else(|| refuse(PatchFault::NoPath))?;
    let literal = list
        .iter()
        .flat_map(PatchHunk::rows)
        .any(|(_, row)| row.ends_with("\r\n") || row.starts_with(BOM));
    let hunks =
        Hunks { list, format: Format::Unified, blobs, is_from_tool, literal, empties: deleted };
    let mut naming = match (header.is_lone, header.is_git) {
        (true, _) => Naming::Lone,
        (false, true) => Naming::Git,
        (false, false) => Naming::Plain,
    };
    let mut notices = Vec::new();
    let action = if created {
        let content = hunks
            .new_file()
            .map_err(|index| PatchError::new((index, "@@"), PatchFault::NotAnAddedRow))?;
        if naming == Naming::Git && hunks.blobs.judge(&content) == Base::Result {
            naming = Naming::ProvenGit;
        }
        for (number, hunk) in hunks.list.iter().enumerate() {
            let notice =
                |remark| HunkNotice { hunk: hunks.id(number), line: LineNumber::of(0), remark };
            notices.extend(hunk.remarks.iter().cloned().map(notice));
        }
        FileAction::Add { content, executable: executable == Some(true) }
    } else if deleted {
        FileAction::Delete { quoted: Some(hunks) }
    } else if hunks.is_empty() && move_to.is_none() && executable.is_none() {
        return Err(refuse(PatchFault::NoHunks));
    } else {
        FileAction::Update { hunks, move_to, executable }
    };
    let diff = Some(DiffSection { commit, naming, is_copy: header.is_copy });
    Ok(FileSection { diff, notices, ..FileSection::new(first.0, path, action) })
}
