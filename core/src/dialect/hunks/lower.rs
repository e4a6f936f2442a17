//! From placed hunks to splices and bytes: what changes, its terminators and the final newline.

use std::collections::HashMap;
use std::iter;
use std::ops::Range;

use super::hunk::Sign;
use super::index::MatchLevel;
use super::outcome::{HunkError, HunkFault, HunkId, HunkNotice, HunkRemark};
use super::place::Placed;
use super::search::Reading;
use super::section::Hunks;
use crate::dialect::indent::Shift;
use crate::edit::splice::{Rows, SharedGap, Splice, SpliceError, Splices};
use crate::text::lines::{
    BOM, LineNumber, Text, is_unterminated, raw_lines, without_bom, without_terminator,
};

/// Hunks in their places.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Located<'t> {
    /// The lines that change. Context is in no splice.
    pub splices: Splices<'t>,
    /// What the caller may not expect.
    pub notices: Vec<HunkNotice>,
}

/// A run of removed and added rows.
struct ChangedRows {
    hunk: HunkId,
    old: Range<usize>,
    /// The added rows, with the terminators that the patch gives them.
    new: String,
}

impl Hunks {
    /// The splices of the hunks at their places.
    pub(super) fn lower<'t>(
        &self,
        text: &'t Text,
        placed: &[Placed],
    ) -> Result<Located<'t>, HunkError> {
        let (mut changes, mut notices) = (Vec::new(), Vec::new());
        for placed in placed {
            let shift = Shift::of(text, placed).ok_or_else(|| HunkError {
                hunk: Some(placed.id),
                fault: HunkFault::UnevenIndent,
                places: iter::once(placed.start..placed.start + placed.reading.old.len()).collect(),
            })?;
            notices.extend(self.notices(text, placed, &shift));
            push_changes(placed, &shift, &mut changes);
        }
        changes.sort_by_key(|change| (change.old.start, change.old.end));

        // The marks of a missing final newline count only in a hunk that does end the file.
        let ends_the_file = |it: &&Placed| it.start + it.reading.old.len() >= text.line_count();
        let last = placed.iter().rfind(ends_the_file).map(|placed| placed.reading.hunk);
        let marks = last.map_or((false, false), |it| (it.old_unterminated, it.new_unterminated));
        let is_literal = self.literal
            && placed.iter().all(|placed| placed.level == MatchLevel::Bytes)
            && changes.iter().all(|change| !splits_a_line(text, &change.old));
        let splices = splices(text, &changes, is_literal, marks.1)?;
        let splices = if is_literal { splices } else { splices.minimal() };
        let splices = splices.with_final_newline((marks.0 != marks.1).then_some(marks.0));
        if self.empties && splices.apply().line_count() > 0 {
            let places = iter::once(0..text.line_count()).collect();
            return Err(HunkError { hunk: None, fault: HunkFault::NotAllQuoted, places });
        }
        Ok(Located { splices, notices })
    }

    fn notices(&self, text: &Text, placed: &Placed, shift: &Shift) -> Vec<HunkNotice> {
        let notice =
            |line, remark| HunkNotice { hunk: placed.id, line: LineNumber::of(line), remark };
        let remarks = placed.remarks.iter().chain(&placed.reading.hunk.remarks);
        let mut notices: Vec<_> =
            remarks.map(|remark| notice(placed.start, remark.clone())).collect();
        let strictest = if self.literal { MatchLevel::Bytes } else { MatchLevel::Text };
        if placed.level > strictest {
            let stricter = MatchLevel::ALL[placed.level as usize - 1];
            let mut pairs = stricter.lines(text, placed.start).zip(&placed.reading.old);
            let offset = pairs.position(|(line, row)| stricter.key(line) != stricter.key(row));
            if placed.level != MatchLevel::Indentation || shift.width() == 0 {
                let line = placed.start + offset.unwrap_or(0);
                notices.push(notice(line, HunkRemark::Loose(placed.level)));
            }
        }
        if shift.width() != 0 {
            notices.push(notice(placed.start, HunkRemark::Shifted(shift.width())));
        }
        if placed.reading.is_shortened {
            notices.push(notice(placed.start + placed.reading.old.len(), HunkRemark::NoLastBlank));
        }
        if repeats_the_file(text, placed) {
            notices.push(notice(placed.start, HunkRemark::Repeated));
        }
        notices
    }
}

/// Whether a hunk only adds, and the file reads there as if it had been applied. With context on one
/// side only, such a hunk fits again when it is sent twice.
fn repeats_the_file(text: &Text, placed: &Placed) -> bool {
    let Reading { hunk, old, .. } = placed.reading;
    let adds_words =
        |(sign, row): (Sign, &str)| sign == Sign::Added && row.contains(char::is_alphanumeric);
    if hunk.rows().any(|(sign, _)| sign == Sign::Removed) || !hunk.rows().any(adds_words) {
        return false;
    }
    let new = hunk.new_rows();
    let starts = [Some(placed.start), (placed.start + old.len()).checked_sub(new.len())];
    starts.into_iter().flatten().any(|start| MatchLevel::Text.matches_at(text, start, &new))
}

fn push_changes(placed: &Placed, shift: &Shift, changes: &mut Vec<ChangedRows>) {
    let (mut line, mut open) = (placed.start, None);
    for (sign, row) in placed.reading.hunk.rows() {
        if sign == Sign::Context {
            changes.extend(open.take());
            line += 1;
            continue;
        }
        let change = open.get_or_insert_with(|| ChangedRows {
            hunk: placed.id,
            old: line..line,
            new: String::new(),
        });
        if sign == Sign::Added {
            shift.push(row, &mut change.new);
        } else {
            line += 1;
            change.old.end = line;
        }
    }
    changes.extend(open);
}

/// The splices of `changes`, which are sorted. If `is_literal`, their rows keep the bytes that the
/// patch gives them, but for the LF that ends the file if that is to be `unterminated`.
fn splices<'t>(
    text: &'t Text,
    changes: &[ChangedRows],
    is_literal: bool,
    unterminated: bool,
) -> Result<Splices<'t>, HunkError> {
    // A diff counts a lone BOM as a line, and a `Text` does not.
    let lines =
        |old: &Range<usize>| old.start.min(text.line_count())..old.end.min(text.line_count());
    let overlap = |a: &ChangedRows, b: &ChangedRows| {
        let (first, second) = if a.hunk.number < b.hunk.number { (a, b) } else { (b, a) };
        let (fault, places) = (HunkFault::Overlap(first.hunk), vec![lines(&second.old)]);
        HunkError { hunk: Some(second.hunk), fault, places }
    };
    // A hunk that is in the patch twice would add its rows twice in one gap.
    let mut seen = HashMap::new();
    for change in changes.iter().filter(|it| it.old.is_empty() && !it.new.trim().is_empty()) {
        if let Some(earlier) = seen.insert((change.old.start, &change.new), change) {
            return Err(overlap(earlier, change));
        }
    }
    let splice = |(index, change): (usize, &ChangedRows)| {
        // A BOM that the first row repeats is the file's own, and is in no line.
        let has_bom = change.old.start == 0 && text.as_str().starts_with(BOM);
        let new = if has_bom { without_bom(&change.new) } else { &change.new };
        let splice = Splice::new(
            lines(&change.old),
            raw_lines(new).map(without_terminator).collect::<Rows>(),
        );
        let ends_the_file = index + 1 == changes.len() && change.old.end >= text.line_count();
        let bare = change.new.strip_suffix('\n').filter(|_| unterminated && ends_the_file);
        if is_literal { splice.exactly(bare.unwrap_or(&change.new)) } else { splice }
    };
    let list = changes.iter().enumerate().map(splice).collect();
    Splices::new(text, list, SharedGap::InOrder).map_err(|error| match error {
        SpliceError::Overlap(a, b) => overlap(&changes[a], &changes[b]),
        SpliceError::Outside(_) => unreachable!("the ranges are cut to the file"),
    })
}

/// Whether bytes put into the gap `old` would stand before the BOM, or run on from the last line.
fn splits_a_line(text: &Text, old: &Range<usize>) -> bool {
    let raw = text.as_str();
    old.is_empty()
        && ((old.start == 0 && raw.starts_with(BOM))
            || (old.start >= text.line_count() && is_unterminated(raw)))
}
