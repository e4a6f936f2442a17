//! Numbered rows, and how many bytes of them fit a page.

use std::ops::Range;

use hledit_core::{CUT_MARK, Definition, Text, plain_path};

/// Agents' shells cut longer output.
pub(crate) const PAGE_BYTES: usize = 25 << 10;

/// Room for the line that says how to go on.
pub(crate) const TRAILER_BYTES: usize = 128;

/// The most bytes of paths that one notice lists.
pub(crate) const NOTICE_LIST_BYTES: usize = 600;

/// Room for a notice with such a list.
pub(crate) const NOTICE_BYTES: usize = NOTICE_LIST_BYTES + 200;

/// A longer line is cut and marked.
pub(crate) const LINE_BYTES: usize = 2000;

/// Takes `bytes` from `room` if it has that many, and says whether it did.
pub(crate) fn take_room(room: &mut usize, bytes: usize) -> bool {
    room.checked_sub(bytes).inspect(|left| *room = *left).is_some()
}

/// The size of the header of `path`, up to its tag.
pub(crate) fn header_bytes(path: &str) -> usize {
    '¶'.len_utf8() + plain_path(path).len()
}

/// `line`, or its first `line_bytes` and the cut mark.
pub(crate) fn cut(line: &str, line_bytes: usize) -> impl std::fmt::Display {
    let mark = if line.len() > line_bytes { CUT_MARK } else { "" };
    std::fmt::from_fn(move |f| write!(f, "{}{mark}", &line[..line.floor_char_boundary(line_bytes)]))
}

/// One `label| text` row.
pub(crate) fn row(label: impl std::fmt::Display, text: &str, line_bytes: usize) -> String {
    format!("{label}| {}\n", cut(text, line_bytes))
}

/// The `N..M| text` row of an outline.
pub(crate) fn outline_row(definition: &Definition, text: &Text, line_bytes: usize) -> String {
    let Definition { lines, title, .. } = definition;
    let title = text.line(*title).unwrap_or_default();
    row(format_args!("{}..{}", lines.start + 1, lines.end), title, line_bytes)
}

/// As [`row`], but a line that is too long shows the text around the byte at `offset`.
///
/// A row that lacks its start begins with `…`. Like any cut row it ends with the cut mark, even
/// where the line's end is shown, because that mark is what keeps it from being pasted back.
pub(crate) fn row_around(
    label: impl std::fmt::Display,
    text: &str,
    offset: usize,
    line_bytes: usize,
) -> String {
    if text.len() <= line_bytes || offset <= line_bytes / 2 {
        return row(label, text, line_bytes);
    }
    let start = text.ceil_char_boundary(offset.saturating_sub(line_bytes / 4));
    let end = text.floor_char_boundary(start + line_bytes);
    format!("{label}| …{}{CUT_MARK}\n", &text[start..end])
}

/// The rows of `lines`, each with its line's index.
pub(crate) fn rows(
    text: &Text,
    lines: Range<usize>,
    line_bytes: usize,
) -> impl Iterator<Item = (usize, String)> {
    (lines.start..)
        .zip(text.lines(lines))
        .map(move |(index, line)| (index, row(index + 1, line, line_bytes)))
}

/// `3` or `3..5`, for a range of indexes that is not empty.
pub(crate) fn numbers(lines: &Range<usize>) -> String {
    if lines.len() == 1 {
        lines.end.to_string()
    } else {
        format!("{}..{}", lines.start + 1, lines.end)
    }
}

/// Widens ascending ranges by `context`, inside the file, and drops what an earlier one covers.
pub(crate) fn with_context(
    ranges: impl Iterator<Item = Range<usize>>,
    context: usize,
    line_count: usize,
) -> impl Iterator<Item = Range<usize>> {
    ranges.scan(0, move |shown, lines| {
        let start = lines.start.saturating_sub(context).max(*shown);
        *shown = lines.end.saturating_add(context).min(line_count).max(start);
        Some(start..*shown)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_is_cut_around_the_offset() {
        let line = "ééééééééééXabcdefghijklmnop";
        assert_eq!(row_around(1, line, 20, 100), format!("1| {line}\n"));
        assert_eq!(row_around(1, line, 4, 12), "1| éééééé… [truncated]\n");
        assert_eq!(row_around(1, line, 20, 12), "1| …éXabcdefghi… [truncated]\n");
        assert_eq!(row_around(1, line, line.len(), 12), "1| …nop… [truncated]\n");
    }
}
