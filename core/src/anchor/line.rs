//! `N#HHH`: a line number with a hash of the line.

use std::fmt::{self, Write};

use serde::{Serialize, Serializer};
use unicode_general_category::{GeneralCategory, get_general_category};

use crate::text::lines::{LineNumber, Text};

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/// The `HHH` of an anchor: three URL-safe Base64 digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LineHash([u8; 3]);

impl LineHash {
    pub(crate) fn parse(digits: &str) -> Option<Self> {
        let digits: [u8; 3] = digits.as_bytes().try_into().ok()?;
        digits.iter().all(|digit| DIGITS.contains(digit)).then_some(Self(digits))
    }
}

impl fmt::Display for LineHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|&digit| f.write_char(digit.into()))
    }
}

/// A line number and the hash of the line that was read there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Anchor {
    pub(crate) line: LineNumber,
    pub(crate) hash: LineHash,
}

impl Anchor {
    /// The anchor of `text` standing at `line`.
    pub fn of(line: LineNumber, text: &str) -> Self {
        let text = text.trim_end();
        let number = line.get().to_le_bytes();
        // Lines such as `}` are everywhere, so their number is what tells them apart.
        let salt = if has_word(text) { &[] } else { &number[..=line.get().ilog2() as usize / 8] };
        let fnv = salt.iter().chain(text.as_bytes()).fold(0x811c_9dc5_u32, |hash, &byte| {
            (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
        });
        Self { line, hash: LineHash([12, 6, 0].map(|shift| DIGITS[(fnv >> shift) as usize % 64])) }
    }

    /// Reads exactly `N#HHH`, with 1 ≤ N < 2⁶³.
    pub fn parse(text: &str) -> Option<Self> {
        let (number, hash) = text.split_once('#')?;
        let number: i64 =
            number.parse().ok().filter(|_| number.starts_with(|c: char| c.is_ascii_digit()))?;
        Some(Self { line: LineNumber::new(number.unsigned_abs())?, hash: LineHash::parse(hash)? })
    }

    /// The line number.
    pub fn line(self) -> LineNumber {
        self.line
    }

    /// The anchor that `text` has at the same line number.
    pub(crate) fn current(self, text: &Text) -> Option<Self> {
        text.line(self.line.index()).map(|line| Self::of(self.line, line))
    }

    pub(crate) fn is_current(self, text: &Text) -> bool {
        self.current(text) == Some(self)
    }

    /// The one line of `text` that has this hash, if there is just one and its text decides it.
    pub(crate) fn find(self, text: &Text) -> Option<Self> {
        let lines = text.lines(0..text.line_count()).enumerate().filter(|(_, line)| has_word(line));
        let mut found = lines
            .map(|(index, line)| Self::of(LineNumber::of(index), line))
            .filter(|anchor| anchor.hash == self.hash);
        found.next().filter(|_| found.next().is_none())
    }
}

/// Whether `text` has a character of general category L or Nd.
fn has_word(text: &str) -> bool {
    use GeneralCategory::*;
    text.chars().any(|c| {
        if c.is_ascii() {
            return c.is_ascii_alphanumeric();
        }
        matches!(
            get_general_category(c),
            UppercaseLetter
                | LowercaseLetter
                | TitlecaseLetter
                | ModifierLetter
                | OtherLetter
                | DecimalNumber
        )
    })
}

impl fmt::Display for Anchor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.line, self.hash)
    }
}

impl Serialize for Anchor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
