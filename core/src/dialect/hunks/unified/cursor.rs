//! Reading a diff line by line, and knowing the lines that stand between its hunks.

use crate::dialect::hunks::names::{NO_FILE, common_name, split_name};
use crate::text::lines::{raw_lines, without_terminator};

/// A line's index in the patch, and its text.
pub(super) type Line<'p> = (usize, &'p str);

/// The digits of a whole commit ID, and the fewest that git shortens one to by default.
pub(super) const WHOLE_ID: usize = 40;
pub(super) const SHORT_ID: usize = 7;

pub(super) fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

/// Whether `text` starts with a word of at least so many hex digits.
pub(super) fn starts_with_id(text: &str, digits: usize) -> bool {
    let len = text.bytes().take_while(u8::is_ascii_hexdigit).count();
    len >= digits && text[len..].chars().next().is_none_or(char::is_whitespace)
}

/// Whether `text` starts a commit or a mail, whose message then follows.
pub(super) fn starts_commit(text: &str, digits: usize) -> bool {
    let id = text.strip_prefix("From ").or(text.strip_prefix("commit "));
    id.is_some_and(|id| starts_with_id(id, digits))
        || starts_with_any(text, &["# HG changeset patch", "changeset:   "])
}

/// The lines that are left of a patch.
#[derive(Clone)]
pub(super) struct Cursor<'p> {
    pub index: usize,
    pub rest: &'p str,
}

impl<'p> Cursor<'p> {
    /// The next line, with its terminator.
    pub fn raw(&self) -> Option<&'p str> {
        raw_lines(self.rest).next()
    }

    pub fn peek(&self) -> Option<Line<'p>> {
        self.raw().map(|raw| (self.index, without_terminator(raw)))
    }

    pub fn advance(&mut self) {
        self.rest = &self.rest[self.raw().map_or(0, str::len)..];
        self.index += 1;
    }

    /// What follows `--- ` and `+++ `, if those are the next two lines.
    pub fn file_header(&self) -> Option<(&'p str, &'p str)> {
        let mut lines = self.rest.strip_prefix("--- ")?.lines();
        Some((lines.next()?, lines.next()?.strip_prefix("+++ ")?))
    }

    /// Whether the next two lines are a header for one file, which two rows hardly are by chance.
    pub fn names_one_file(&self) -> bool {
        let names = self.file_header().and_then(|(old, new)| split_name(old).zip(split_name(new)));
        names.is_some_and(|((old, _), (new, _))| {
            old == NO_FILE || new == NO_FILE || common_name(&old, &new).is_some()
        })
    }

    /// Whether a mail's signature starts here, as `git format-patch` writes one by default.
    pub fn at_signature(&self) -> bool {
        let mut lines = self.rest.lines();
        lines.next() == Some("-- ")
            && lines.next().is_some_and(|version| version.starts_with(char::is_alphanumeric))
            && lines.next().is_none_or(str::is_empty)
    }
}
