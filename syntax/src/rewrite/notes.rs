//! Where a rewrite did other than its author may expect.

use std::collections::BTreeMap;

use hledit_core::{LeftIn, LineNumber, SyntaxNotice, excerpt};

use crate::rewrite::byte_edits::ByteEdits;

/// Of dropped comments and keywords, this many different ones are quoted.
const MAX_QUOTED: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Note {
    /// A match inside another.
    Nested,
    /// Code that starts as a match does and goes on, or has its tokens where the template may not suit.
    Longer,
    /// A match that was a whole body, and was given other than one statement.
    LoneBody,
    /// A match whose result binds differently, with or without parentheses.
    Regrouped,
    /// A comment or keyword that went.
    Dropped(String),
}

/// Notes, each with the bytes of the old text that it is about.
#[derive(Default)]
pub(crate) struct Notes(BTreeMap<Note, Vec<usize>>);

impl Notes {
    /// `at` is a byte of the text that `earlier` have made.
    pub(crate) fn add(&mut self, note: Note, at: usize, earlier: &ByteEdits) {
        let note = match note {
            Note::Dropped(token) => {
                let note = Note::Dropped(excerpt(token.trim_end()));
                let has_room = self.0.len() < MAX_QUOTED || self.0.contains_key(&note);
                if has_room { note } else { Note::Dropped("…".to_owned()) }
            }
            note => note,
        };
        self.0.entry(note).or_default().push(earlier.origin(at));
    }

    pub(crate) fn notices(self, old_text: &str) -> impl Iterator<Item = SyntaxNotice> {
        self.0.into_iter().map(move |(note, places)| {
            let lines = lines_at(places, old_text);
            match note {
                Note::Nested => SyntaxNotice::NestedMatch { lines },
                Note::Longer => SyntaxNotice::LongerMatch { lines },
                Note::LoneBody => SyntaxNotice::LoneBody { lines },
                Note::Regrouped => SyntaxNotice::Regrouped { lines },
                Note::Dropped(token) => SyntaxNotice::TokenDropped { lines, token },
            }
        })
    }
}

/// One notice for each reason among `left`, which are bytes of `new_text`.
pub(crate) fn matches_left(
    left: BTreeMap<LeftIn, Vec<usize>>,
    new_text: &str,
) -> impl Iterator<Item = SyntaxNotice> {
    left.into_iter().map(move |(place, bytes)| SyntaxNotice::MatchesLeft {
        place,
        lines: lines_at(bytes, new_text),
    })
}

/// The lines of `text` that `bytes` are on, in order and each once.
pub(crate) fn lines_at(mut bytes: Vec<usize>, text: &str) -> Vec<LineNumber> {
    bytes.sort_unstable();
    let (mut done, mut index) = (0, 0);
    let lines = bytes.into_iter().map(|at| {
        index += text.as_bytes()[done..at].iter().filter(|&&byte| byte == b'\n').count();
        done = at;
        LineNumber::of(index)
    });
    let mut lines: Vec<_> = lines.collect();
    lines.dedup();
    lines
}
