//! The text as `read` shows it, for edits that are made of characters and not of lines.

use std::borrow::Cow;
use std::ops::Range;

use crate::edit::splice::{Intent, SharedGap, Splice, Splices};
use crate::text::lines::{Text, count_breaks, count_lines, is_unterminated, with_lf};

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
        let mut list = Vec::new();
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
                let (splice, end) = self.close(group)?;
                (done, done_lines) = (end, splice.old.end);
                list.push(splice);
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
            list.push(self.close(group)?.0);
        }
        Splices::new(self.text, list, SharedGap::InOrder)
            .map_err(|_| SpanError::Misplaced(done..done))
    }

    /// Whether the group ends at a line's end on both sides.
    fn is_whole(&self, group: &Group) -> bool {
        !is_unterminated(&self.flat[..group.cursor]) && !is_unterminated(&group.new)
    }

    /// Takes in the rest of the group's last line, and says where that ends.
    fn close(&self, mut group: Group) -> Result<(Splice, usize), SpanError> {
        let rest = if self.is_whole(&group) {
            ""
        } else {
            self.flat[group.cursor..].split_inclusive('\n').next().unwrap_or("")
        };
        group.new.push_str(rest);
        let end = group.cursor + rest.len();
        let old = &self.flat[group.start..end];
        let intent = match (is_unterminated(old), is_unterminated(&group.new)) {
            (true, false) => Intent::EndWithNewline,
            (false, true) if !self.flat.is_empty() => return Err(SpanError::FinalNewline),
            _ => Intent::Lines,
        };
        let rows = group.new.split_terminator('\n').collect();
        Ok((
            Splice::with_intent(
                group.first_line..group.first_line + count_lines(old),
                rows,
                intent,
            ),
            end,
        ))
    }
}
