//! The chapter "Text": lines, revisions and anchors.

use sha2::{Digest, Sha256};
use unicode_general_category::{GeneralCategory as Category, get_general_category};

use super::Code;

/// The byte order mark.
pub const BOM: &str = "\u{FEFF}";

/// One line of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// The line without its terminator.
    pub text: String,
    /// LF, CRLF or nothing.
    pub terminator: &'static str,
}

/// A text file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Whether it starts with a BOM.
    pub bom: bool,
    /// Its lines, the first at index 0.
    pub lines: Vec<Line>,
}

impl File {
    /// `text-only`.
    pub fn read(bytes: &[u8]) -> Result<Self, Code> {
        if bytes.contains(&0) {
            return Err("binary");
        }
        str::from_utf8(bytes).map(Self::new).map_err(|_| "encoding")
    }

    /// `text-lines`.
    pub fn new(source: &str) -> Self {
        let body = source.strip_prefix(BOM);
        let lines = body.unwrap_or(source).split_inclusive('\n').map(|line| {
            let terminator =
                ["\r\n", "\n"].into_iter().find(|end| line.ends_with(end)).unwrap_or("");
            Line { text: line[..line.len() - terminator.len()].to_owned(), terminator }
        });
        Self { bom: body.is_some(), lines: lines.collect() }
    }

    /// The file's bytes.
    pub fn render(&self) -> String {
        let mut out = String::from(if self.bom { BOM } else { "" });
        for line in &self.lines {
            out += &line.text;
            out += line.terminator;
        }
        out
    }

    /// The lines without their terminators.
    pub fn texts(&self) -> Vec<&str> {
        self.lines.iter().map(|line| line.text.as_str()).collect()
    }

    /// Whether the last line lacks a terminator.
    pub fn is_unterminated(&self) -> bool {
        self.lines.last().is_some_and(|line| line.terminator.is_empty())
    }

    /// The anchor of line `number`, if there is such a line.
    pub fn anchor(&self, number: usize) -> Option<String> {
        Some(anchor(number, &self.lines.get(number.checked_sub(1)?)?.text))
    }
}

/// `revision`.
pub fn revision(bytes: &[u8]) -> String {
    let digits = Sha256::digest(bytes).into_iter().flat_map(|byte| [byte / 16, byte % 16]);
    "sha256:".chars().chain(digits.filter_map(|digit| char::from_digit(digit.into(), 16))).collect()
}

/// `tag`.
pub fn tag(bytes: &[u8]) -> String {
    revision(bytes)["sha256:".len()..][..8].to_uppercase()
}

/// The digits of a line's hash.
pub const ALPHABET: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/// Whether a character of category L or Nd keeps the line's number out of its hash.
pub fn is_significant(text: &str) -> bool {
    text.chars().map(get_general_category).any(|category| {
        category == Category::DecimalNumber || category.abbreviation().starts_with('L')
    })
}

/// `anchor`.
pub fn anchor(number: usize, text: &str) -> String {
    let mut bytes = Vec::new();
    let mut rest = if is_significant(text) { 0 } else { number };
    while rest > 0 {
        bytes.push((rest % 256) as u8);
        rest /= 256;
    }
    bytes.extend(text.trim_end().bytes());
    let mut hash: u32 = 0x811C_9DC5;
    for byte in bytes {
        hash = (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    }
    let digit = |place: u32| char::from(ALPHABET.as_bytes()[(hash / place % 64) as usize]);
    format!("{number}#{}{}{}", digit(64 * 64), digit(64), digit(1))
}
