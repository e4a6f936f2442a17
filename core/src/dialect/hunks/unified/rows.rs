//! The hunks of one file, and where they end.
//!
//! Models miscount, so a hunk runs to the first line that is no row. Its counts settle what the
//! lines cannot: whether `--- a` and `+++ b` are rows, and whether empty lines at its end are. Where
//! the counts and the rows give two changes, the diff is refused.

use super::cursor::{Cursor, SHORT_ID, WHOLE_ID, starts_commit, starts_with_any, starts_with_id};
use super::notes::unsupported;
use crate::dialect::hunks::fault::{PatchError, PatchFault};
use crate::dialect::hunks::hunk::{HunkNumbers, PatchHunk, Sign, start_hunk};
use crate::dialect::hunks::outcome::HunkRemark;

/// `\ No newline at end of file` is translated, and git takes any such line of this length.
const SHORTEST_MARK: usize = 11;

/// The old and new rows that a hunk's header promised and that have yet to come. `None` if it has
/// no counts, or they have proved wrong.
type Due = Option<(usize, usize)>;

const USED_UP: Due = Some((0, 0));

/// How the lines of one section are to be read.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// The diff was saved or piped with CRLF, which then means LF.
    pub all_crlf: bool,
    /// A tool seems to have written it, so wrong counts are damage and no slip.
    pub is_from_tool: bool,
}

/// The hunks up to the next file.
pub(super) fn hunks(cursor: &mut Cursor, style: Style) -> Result<Vec<PatchHunk>, PatchError> {
    let (mut list, mut due, mut last_line): (Vec<PatchHunk>, Due, _) = (Vec::new(), None, "");
    while let Some((line @ (index, text), raw)) = cursor.peek().zip(cursor.raw()) {
        if text.starts_with("@@") {
            start_hunk(&mut list, index, text);
            due = HunkNumbers::parse(text).map(|numbers| (numbers.old_count, numbers.new_count));
        } else if ends_hunks(cursor, due, last_line, style) {
            break;
        } else {
            if list.is_empty() {
                list.push(PatchHunk::new(index));
            }
            let row = if style.all_crlf { text } else { raw.strip_suffix('\n').unwrap_or(raw) };
            let hunk = list.last_mut().expect("one was just pushed");
            let sign = Sign::split(row).map(|(sign, _)| sign);
            if due == USED_UP && sign.is_some_and(|sign| sign != Sign::Context) {
                if hunk.changes() {
                    if style.is_from_tool || !continues_a_change(last_line, text) {
                        return Err(PatchError::new(line, PatchFault::PastCounts));
                    }
                    hunk.remarks.push(HunkRemark::PastCounts);
                }
                due = None;
            }
            if text.starts_with("\\ ") && text.len() >= SHORTEST_MARK {
                hunk.mark_unterminated();
            } else if !hunk.take(row) {
                return Err(PatchError::new(line, PatchFault::NotARow));
            }
            if let Some(sign) = sign.filter(|_| due != USED_UP) {
                due = due.and_then(|(old, new)| {
                    let old = old.checked_sub(usize::from(sign != Sign::Added))?;
                    Some((old, new.checked_sub(usize::from(sign != Sign::Removed))?))
                });
                if due == USED_UP {
                    hunk.keep_blanks();
                }
            }
        }
        last_line = text;
        cursor.advance();
    }
    if let Some((last, due)) = list.last_mut().zip(due).filter(|_| cursor.rest.is_empty()) {
        check_cut_off(last, due, style)?;
    }
    list.retain(|hunk| !hunk.is_blank());
    Ok(list)
}

/// Whether the hunks of a file end at the cursor.
fn ends_hunks(cursor: &Cursor, due: Due, last_line: &str, style: Style) -> bool {
    let (rest, text) = (cursor.rest, cursor.peek().unwrap_or_default().1);
    let is_counted = due.is_some() && due != USED_UP;
    if cursor.file_header().is_some() {
        let has_hunk = rest.lines().nth(2).is_some_and(|next| next.starts_with("@@"));
        return !is_counted || (has_hunk && (due != Some((1, 1)) || cursor.names_one_file()));
    }
    if Sign::split(text).is_some() {
        return (!is_counted && cursor.at_signature())
            || (due == USED_UP && style.is_from_tool && text == "-- ");
    }
    // Any other line might be context that lost its sign, unless the counts say that it is not.
    let is_after_hunk =
        last_line.is_empty() || starts_commit(text, SHORT_ID) || starts_with_id(text, SHORT_ID);
    starts_with_any(text, &["diff ", "Index: ", "=== ", "Common subdirectories: ", "```"])
        && (due == USED_UP || !text.starts_with("=== "))
        || starts_commit(text, WHOLE_ID)
        || unsupported(text).is_some()
        || (due == USED_UP && is_after_hunk && !text.starts_with('\\'))
}

/// Whether `row` goes on with the change that `above` is part of, as no list or signature does.
fn continues_a_change(above: &str, row: &str) -> bool {
    let is_bullet = row[1..].strip_prefix(' ').is_some_and(|item| !item.starts_with(' '));
    let follows = above.starts_with('-') || (above.starts_with('+') && row.starts_with('+'));
    follows && !is_bullet && !row.starts_with("--")
}

/// Judges the hunk in which the diff ends while its header still promises rows.
fn check_cut_off(
    hunk: &mut PatchHunk,
    (old, new): (usize, usize),
    style: Style,
) -> Result<(), PatchError> {
    let last = hunk.rows().next_back().map_or(Sign::Context, |(sign, _)| sign);
    // Missing context is due on both sides alike. Any other shortfall is part of a change.
    let lacks_a_change = old != new || (old > 0 && !hunk.changes());
    if (style.is_from_tool && lacks_a_change) || (last == Sign::Removed && new > old) {
        return Err(PatchError::new((hunk.line.index(), "@@"), PatchFault::ShortOfCounts));
    }
    if last != Sign::Context && (old, new) != (0, 0) {
        hunk.remarks.push(HunkRemark::MayBeCutOff);
    }
    Ok(())
}
