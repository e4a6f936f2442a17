//! The text as `read` shows it, for edits that are made of characters and not of lines.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::ops::Range;

use crate::edit::splice::{MAX_SEPARATE_SPLICES, SharedGap, Splice, Splices};
use crate::text::lines::{
    Text, count_breaks, count_lines, final_terminator, is_unterminated, raw_lines, with_lf,
};

/// When there are very many splices, two become one if no more than this many bytes part them.
const MERGED_GAP_BYTES: usize = 512;

/// A snapshot with no BOM and LF for every terminator. Line numbers are the snapshot's.
#[derive(Debug)]
pub struct View<'t> {
    text: &'t Text,
    flat: Cow<'t, str>,
}

/// Why spans of a [`View`] cannot be replaced.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SpanError {
    /// A span is out of order, outside the view, or splits a character.
    #[error("bytes {0:?} are not a span of the text after the span before them")]
    Misplaced(Range<usize>),
    /// The result would not end in the newline that the file ends in.
    #[error(
        "the replacement would drop the file's final newline: end it with a line break too, or leave that break out of the old text"
    )]
    FinalNewline,
}

/// Whole lines under replacement: `start..cursor` of the view has become `new`.
struct Group {
    first_line: usize,
    start: usize,
    cursor: usize,
    new: String,
}

impl<'t> View<'t> {
    /// Borrows the text, unless it has a CR.
    pub fn new(text: &'t Text) -> Self {
        Self { text, flat: with_lf(text.body()) }
    }

    /// The text as shown.
    pub fn as_str(&self) -> &str {
        &self.flat
    }

    /// Lowers ascending, disjoint byte spans and their replacements to splices of the lines that
    /// they touch. Pass the result through [`Splices::minimal`] before applying it.
    pub fn splices(
        &self,
        spans: impl IntoIterator<Item = (Range<usize>, impl AsRef<str>)>,
    ) -> Result<Splices<'t>, SpanError> {
        let splices = self.lower(spans)?;
        if splices.final_newline() == Some(false) {
            Err(SpanError::FinalNewline)
        } else {
            Ok(splices)
        }
    }

    /// As [`Self::splices`], but the result may take away the final newline.
    pub(crate) fn lower(
        &self,
        spans: impl IntoIterator<Item = (Range<usize>, impl AsRef<str>)>,
    ) -> Result<Splices<'t>, SpanError> {
        let mut list: Vec<Splice> = Vec::new();
        let switches = LazyCell::new(|| self.terminator_switches());
        let mut open: Option<Group> = None;
        let (mut done, mut done_lines) = (0, 0);
        for (span, new) in spans {
            let cursor = open.as_ref().map_or(0, |group| group.cursor);
            let (Some(between), Some(_)) =
                (self.flat.get(cursor..span.start), self.flat.get(span.clone()))
            else {
                return Err(SpanError::Misplaced(span));
            };
            if let Some(group) =
                open.take_if(|group| self.is_whole(group) || between.contains('\n'))
            {
                let gap = &self.flat[done..group.start];
                let (splice, end) = self.close(group);
                (done, done_lines) = (end, splice.old.end);
                let may_merge = list.len() > MAX_SEPARATE_SPLICES && gap.len() <= MERGED_GAP_BYTES;
                let end_alike = |above: &&mut Splice| {
                    let next = switches.partition_point(|&line| line < above.old.start);
                    switches.get(next).is_none_or(|&line| line >= splice.old.end)
                };
                match list.last_mut().filter(|above| may_merge && end_alike(above)) {
                    Some(above) => {
                        above.old.end = splice.old.end;
                        let rows = gap.split_terminator('\n').chain(splice.rows.iter());
                        rows.for_each(|row| above.rows.push(row));
                    }
                    None => list.push(splice),
                }
            }
            let group = open.get_or_insert_with(|| {
                let untouched = &self.flat[done..span.start];
                let start = done + untouched.rfind('\n').map_or(0, |at| at + 1);
                Group {
                    first_line: done_lines + count_breaks(untouched.as_bytes()),
                    start,
                    cursor: start,
                    new: String::new(),
                }
            });
            group.new.push_str(&self.flat[group.cursor..span.start]);
            group.new.push_str(new.as_ref());
            group.cursor = span.end;
        }
        if let Some(group) = open {
            list.push(self.close(group).0);
        }
        Splices::new(self.text, list, SharedGap::InOrder)
            .map_err(|_| SpanError::Misplaced(done..done))
    }

    /// The lines whose terminator is not that of the line above, ascending.
    fn terminator_switches(&self) -> Vec<usize> {
        let terminators = || raw_lines(self.text.body()).map(final_terminator);
        let pairs = (1..).zip(terminators().zip(terminators().skip(1)));
        pairs.filter(|(_, (above, own))| above != own).map(|(line, _)| line).collect()
    }

    /// Whether the group ends at a line's end on both sides.
    fn is_whole(&self, group: &Group) -> bool {
        !is_unterminated(&self.flat[..group.cursor]) && !is_unterminated(&group.new)
    }

    /// Takes in the rest of the group's last line, and says where that ends.
    fn close(&self, mut group: Group) -> (Splice, usize) {
        let rest = if self.is_whole(&group) {
            ""
        } else {
            self.flat[group.cursor..].split_inclusive('\n').next().unwrap_or("")
        };
        group.new.push_str(rest);
        let end = group.cursor + rest.len();
        let old = &self.flat[group.start..end];
        let (was_terminated, is_terminated) = (!is_unterminated(old), !is_unterminated(&group.new));
        // The first line of an empty file gets a terminator, as it does from an insert.
        let final_newline =
            (was_terminated != is_terminated && !self.flat.is_empty()).then_some(is_terminated);
        let lines = group.first_line..group.first_line + count_lines(old);
        let rows = group.new.split_terminator('\n').collect();
        (Splice { final_newline, ..Splice::new(lines, rows) }, end)
    }
}
