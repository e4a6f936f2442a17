//! Finding runs of rows in a file, at each level of strictness, in linear time.
//!
//! Each row of the patch gets a number, and the file becomes a string of those numbers. A run of rows
//! is then a substring, which `memmem` finds in linear time however alike the lines are.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use memchr::memmem;

use crate::text::lines::{Text, without_terminator};

/// What may differ between a row and the line that it matches. Each level allows all above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum MatchLevel {
    /// Nothing, not even the terminator or the BOM.
    Bytes,
    /// The terminator.
    Text,
    /// White space at the end.
    TrailingSpace,
    /// White space at the start.
    Indentation,
    /// Typographic dashes, quotes and spaces for ASCII ones.
    Punctuation,
}

impl MatchLevel {
    pub(super) const ALL: [Self; 5] =
        [Self::Bytes, Self::Text, Self::TrailingSpace, Self::Indentation, Self::Punctuation];

    /// What this level compares of `raw`, a line or a row with its terminator.
    pub(super) fn key(self, raw: &str) -> Cow<'_, str> {
        match self {
            Self::Bytes => raw.into(),
            Self::Text => without_terminator(raw).into(),
            Self::TrailingSpace => raw.trim_end().into(),
            Self::Indentation => raw.trim().into(),
            Self::Punctuation => match as_ascii(raw) {
                Cow::Borrowed(same) => same.trim().into(),
                Cow::Owned(folded) => folded.trim().to_owned().into(),
            },
        }
    }

    /// The lines of `text` from `start` on, with their terminators. Only `Bytes` sees the BOM.
    pub(super) fn lines(self, text: &Text, start: usize) -> impl Iterator<Item = &str> {
        let mut rest = match start {
            0 if self != Self::Bytes => text.body(),
            _ => &text.as_str()[text.start_of(start)..],
        };
        std::iter::from_fn(move || {
            let len = memchr::memchr(b'\n', rest.as_bytes()).map_or(rest.len(), |at| at + 1);
            let line;
            (line, rest) = rest.split_at(len);
            (len > 0).then_some(line)
        })
    }

    /// Whether `rows` match the lines from `start` on.
    pub(super) fn matches_at(self, text: &Text, start: usize, rows: &[&str]) -> bool {
        let mut lines = self.lines(text, start);
        rows.iter().all(|row| lines.next().is_some_and(|line| self.key(line) == self.key(row)))
    }
}

/// `text` with the ASCII that a model is apt to write for each typographic character, and no BOM.
pub(super) fn as_ascii(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let folded = text.chars().filter(|&c| c != '\u{feff}').map(|c| match c {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '\u{2018}'..='\u{201b}' => '\'',
        '\u{201c}'..='\u{201f}' => '"',
        _ if c.is_whitespace() && !c.is_ascii() => ' ',
        _ => c,
    });
    folded.collect::<String>().into()
}

/// The bytes of one number. Only the first has its top bit set, so no match starts inside a number.
const WIDTH: usize = 4;

fn encode(id: usize) -> [u8; WIDTH] {
    let digit = |shift: usize| (id >> shift) as u8 & 0x7f;
    [digit(21) | 0x80, digit(14), digit(7), digit(0)]
}

/// A cheap summary of a line. Most lines of a file are in no hunk, and this spares hashing them.
fn sketch(key: &str) -> usize {
    let byte = |at: usize| key.as_bytes().get(at).copied().map_or(0, usize::from);
    (key.len() * 97 + byte(key.len() / 2) * 13 + byte(key.len().wrapping_sub(2))) % SKETCHES
}

const SKETCHES: usize = 1 << 13;

/// One file at one level, as the numbers of the rows that its lines match.
pub(super) struct LineIndex<'p> {
    level: MatchLevel,
    /// From 1; a line that matches no row has 0.
    ids: HashMap<Cow<'p, str>, usize>,
    /// For each number, the lines from the first that has it to the last.
    spans: Vec<Range<usize>>,
    encoded: Vec<u8>,
}

/// A run of rows, ready to be looked for in the index that made it.
pub(super) struct Needle {
    encoded: Vec<u8>,
    /// No match starts outside this, which is one line if any of the rows occurs only once.
    pub starts: Range<usize>,
}

/// Which of several matches is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    First,
    Last,
}

impl<'p> LineIndex<'p> {
    pub fn new(text: &Text, level: MatchLevel, rows: impl Iterator<Item = &'p str>) -> Self {
        let (mut ids, mut sketched) = (HashMap::new(), vec![false; SKETCHES]);
        for key in rows.map(|row| level.key(row)) {
            sketched[sketch(&key)] = true;
            let next = ids.len() + 1;
            ids.entry(key).or_insert(next);
        }
        let mut spans = vec![0..0; ids.len() + 1];
        let mut encoded = Vec::with_capacity(text.line_count() * WIDTH);
        for (index, line) in level.lines(text, 0).enumerate() {
            let key = level.key(line);
            let id = sketched[sketch(&key)].then(|| ids.get(&*key).copied()).flatten().unwrap_or(0);
            spans[id] = if spans[id].is_empty() { index } else { spans[id].start }..index + 1;
            encoded.extend(encode(id));
        }
        Self { level, ids, spans, encoded }
    }

    /// How many lines there are. At the level `Bytes`, a lone BOM is one.
    pub fn line_count(&self) -> usize {
        self.encoded.len() / WIDTH
    }

    /// `rows` must be among those that the index was made for.
    pub fn needle(&self, rows: &[&str]) -> Needle {
        let mut needle = Needle { encoded: Vec::new(), starts: 0..usize::MAX };
        for (offset, row) in rows.iter().enumerate() {
            let id = self.ids[&*self.level.key(row)];
            needle.encoded.extend(encode(id));
            needle.starts.start =
                needle.starts.start.max(self.spans[id].start.saturating_sub(offset));
            needle.starts.end = needle.starts.end.min(self.spans[id].end.saturating_sub(offset));
        }
        needle
    }

    /// The first or last match that starts in `starts`, and how many lines were read to tell.
    pub fn find(&self, needle: &Needle, starts: Range<usize>, end: End) -> (Option<usize>, usize) {
        let starts = starts.start.max(needle.starts.start)..starts.end.min(needle.starts.end);
        if starts.is_empty() {
            return (None, 1);
        }
        let stop = ((starts.end - 1) * WIDTH + needle.encoded.len()).min(self.encoded.len());
        let haystack = &self.encoded[starts.start * WIDTH..stop];
        let (found, read) = match end {
            End::First => {
                let found = memmem::find(haystack, &needle.encoded);
                (found, found.unwrap_or(haystack.len()))
            }
            End::Last => {
                let found = memmem::rfind(haystack, &needle.encoded);
                (found, haystack.len() - found.unwrap_or(0))
            }
        };
        (found.map(|at| starts.start + at / WIDTH), (read + needle.encoded.len()) / WIDTH)
    }
}
