//! Putting a diagnostic into words, while keeping what the words name as data.

use hledit_core::{Code, LineNumber};
use serde_json::Value;

use crate::diagnostic::{Diagnostic, Hint, NoticeLevel, Terms};

const MAX_PATHS: usize = 1000;

/// A diagnostic whose message is being written. The message gets an option's name only from
/// [`hint`](Self::hint), so it always agrees with the hints and with the front end.
pub(super) struct Wording {
    terms: Terms,
    hints: Vec<Hint>,
    paths: Vec<String>,
    lines: Vec<u64>,
}

impl Wording {
    pub fn new(terms: Terms) -> Self {
        Self { terms, hints: Vec::new(), paths: Vec::new(), lines: Vec::new() }
    }

    /// Suggests an option, and gives its words. `()` leaves the value to the caller.
    pub fn hint(&mut self, option: &'static str, value: impl Into<Value>) -> String {
        let hint = Hint { option, value: value.into() };
        let words = (self.terms)(&hint);
        self.hints.push(hint);
        words
    }

    pub fn paths(&mut self, paths: &[String]) {
        self.paths.extend(paths.iter().take(MAX_PATHS).cloned());
    }

    /// `lines` are in the file as the call leaves it.
    pub fn lines(&mut self, lines: &[LineNumber]) {
        self.lines.extend(lines.iter().map(|line| line.get()));
    }

    pub fn finish(self, code: Code, level: NoticeLevel, message: String) -> Diagnostic {
        let Self { hints, paths, lines, .. } = self;
        Diagnostic { code: code.as_str(), level, message, paths, lines, current: None, hints }
    }
}

/// The words for an option, in text that is no diagnostic.
pub(super) fn option(terms: Terms, option: &'static str, value: impl Into<Value>) -> String {
    Wording::new(terms).hint(option, value)
}

/// A notice as a line of a reply.
pub(super) fn notice_line(notice: &Diagnostic) -> String {
    let level = if notice.level == NoticeLevel::Note { "note" } else { "warning" };
    format!("{level}: {}\n", notice.message)
}

/// How many items a message names, unless it has a limit of its own.
pub(super) const MAX_LISTED: usize = 10;

/// `a, b, …`: the first [`MAX_LISTED`] of `items`.
pub(super) fn first_few(items: impl ExactSizeIterator<Item = impl ToString>) -> String {
    let more = if items.len() > MAX_LISTED { ", …" } else { "" };
    Vec::from_iter(items.take(MAX_LISTED).map(|item| item.to_string())).join(", ") + more
}

/// `a, b and 3 more`: the first `most` of `items`, and the number of the others.
pub(super) fn counted(mut items: impl Iterator<Item = impl ToString>, most: usize) -> String {
    let text = Vec::from_iter(items.by_ref().take(most).map(|item| item.to_string())).join(", ");
    match items.count() {
        0 => text,
        more => format!("{text} and {more} more"),
    }
}
