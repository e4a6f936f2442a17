//! Putting a diagnostic into words, while keeping what the words name as data.

use hledit_core::{Code, LineNumber};
use serde_json::Value;

use crate::diagnostic::hint::{Hint, Terms};
use crate::diagnostic::value::{Diagnostic, NoticeLevel};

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
