//! The results of the text editor tool. Lines are numbered as `cat -n` does, which its models expect.

use std::fmt::Write;
use std::ops::Range;

use hledit_core::{FileEvent, Text};

use super::edits::write_changes;
use super::remarks::remarks;
use super::{ToText, plain_path};
use crate::api::result::{EditResult, TextEditorResult};
use crate::rows::{LINE_BYTES, PAGE_BYTES, TRAILER_BYTES, cut};

const ROOM: usize = PAGE_BYTES - TRAILER_BYTES;

impl ToText for TextEditorResult {
    fn to_text(&self) -> String {
        self.text.clone()
    }
}

/// As many of `lines` as fit a page.
///
/// It comes with the indexes of the lines that are on it.
pub(crate) fn editor_view(text: &Text, lines: Range<usize>) -> (String, Range<usize>) {
    if text.line_count() == 0 {
        return ("[the file is empty]\n".to_owned(), 0..0);
    }
    let (mut page, Range { start, end: last }) = (String::new(), lines.clone());
    let line_bytes = if lines.len() == 1 { ROOM - TRAILER_BYTES } else { LINE_BYTES };
    for (number, line) in (lines.start + 1..).zip(text.lines(lines)) {
        let row = format!("{number:6}\t{}\n", cut(line, line_bytes));
        if page.len() + row.len() > ROOM {
            let total = text.line_count();
            _ = writeln!(page, "[{total} lines in all; go on with view_range [{number}, {last}]]");
            return (page, start..number - 1);
        }
        page += &row;
    }
    (page, start..last)
}

/// As many of a folder's `paths` as fit a page, each with the number of its entries that are left out.
pub(crate) fn editor_folder(paths: impl Iterator<Item = (String, Option<usize>)>) -> String {
    let mut page = String::new();
    for (path, unlisted) in paths {
        let count = unlisted.map(|count| format!(" [{count} entries, not listed]"));
        let path = plain_path(&path) + &count.unwrap_or_default();
        if page.len() + path.len() >= ROOM {
            return page + "[there are more; view a folder further down]\n";
        }
        page.extend([&path, "\n"]);
    }
    if page.is_empty() { "[the folder has nothing to list]\n".to_owned() } else { page }
}

/// `is_behind` says that the file has changes that the caller has not seen.
pub(crate) fn editor_change(result: &EditResult, is_behind: bool) -> String {
    let (path, is_new) = (plain_path(&result.path), result.event == FileEvent::Created);
    let verb = match result.diff {
        _ if result.dry_run => "Preview of",
        None => "Kept",
        Some(_) if is_new => "Created",
        Some(_) if result.event == FileEvent::Removed => "Removed",
        Some(_) => "Edited",
    };
    let mut text = format!("{verb} {path}\n");
    if is_behind {
        // Rows would have numbers that count in another version than the caller's next insert does.
        text.extend(remarks(result).into_iter().map(|remark| remark.line));
        text +=
            "Others have changed this file since you viewed it; view it to see their changes.\n";
    } else {
        write_changes(result, &mut text);
    }
    text
}
