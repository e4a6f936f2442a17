//! The text model: a file's bytes, indexed into lines that own their terminators.

use std::borrow::Cow;
use std::fmt;
use std::num::NonZeroU64;
use std::ops::Range;

use serde::Serialize;

use crate::code::Code;

pub(crate) const BOM: &str = "\u{feff}";

/// The largest file that is read or written, in bytes.
pub const MAX_FILE_BYTES: usize = 256 << 20;

/// One index entry covers this many bytes, so the index is small however short the lines are.
const INDEX_STRIDE: usize = 512;

/// Why bytes are not text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TextError {
    /// There is a NUL byte.
    #[error("it holds a NUL byte, so it is binary")]
    Binary,
    /// The bytes are not UTF-8.
    #[error("it is not valid UTF-8")]
    Encoding,
}

impl TextError {
    /// The refusal's stable code.
    pub fn code(self) -> Code {
        match self {
            Self::Binary => Code::Binary,
            Self::Encoding => Code::Encoding,
        }
    }
}

/// A line number as users see it, from 1. A plain `usize` in this crate is an index, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct LineNumber(NonZeroU64);

impl LineNumber {
    /// `None` for 0.
    pub fn new(number: u64) -> Option<Self> {
        NonZeroU64::new(number).map(Self)
    }

    /// The number of the line at `index`.
    pub fn of(index: usize) -> Self {
        Self(NonZeroU64::MIN.saturating_add(index as u64))
    }

    /// The number itself.
    pub fn get(self) -> u64 {
        self.0.get()
    }

    /// The line's index; one that `usize` cannot hold is past every file.
    pub fn index(self) -> usize {
        usize::try_from(self.get() - 1).unwrap_or(usize::MAX)
    }
}

impl fmt::Display for LineNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// One immutable version of a file: UTF-8 with no NUL, kept byte for byte.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    raw: String,
    /// Entry `i` counts the LFs in the first `i * INDEX_STRIDE` bytes; the last entry counts all.
    breaks_before: Vec<usize>,
    line_count: usize,
}

impl Default for Text {
    fn default() -> Self {
        Self { raw: String::new(), breaks_before: vec![0], line_count: 0 }
    }
}

impl Text {
    /// Checks and indexes `bytes`.
    pub fn new(bytes: impl Into<Vec<u8>>) -> Result<Self, TextError> {
        let bytes = bytes.into();
        refuse_nul(&bytes)?;
        let raw = String::from_utf8(bytes).map_err(|_| TextError::Encoding)?;
        let mut breaks = 0;
        let mut breaks_before = vec![0];
        breaks_before.extend(raw.as_bytes().chunks(INDEX_STRIDE).map(|stride| {
            breaks += count_breaks(stride);
            breaks
        }));
        let line_count = breaks + usize::from(is_unterminated(without_bom(&raw)));
        Ok(Self { raw, breaks_before, line_count })
    }

    /// Every byte, the BOM too.
    pub fn as_str(&self) -> &str {
        &self.raw
    }

    /// The lines with their terminators: everything but a leading BOM.
    pub fn body(&self) -> &str {
        without_bom(&self.raw)
    }

    /// How many lines there are.
    pub fn line_count(&self) -> usize {
        self.line_count
    }

    /// The line at `index`, without its terminator.
    pub fn line(&self, index: usize) -> Option<&str> {
        self.lines(index..index.saturating_add(1)).next()
    }

    /// The lines of `range` that exist, without their terminators.
    pub fn lines(&self, range: Range<usize>) -> impl Iterator<Item = &str> {
        let rest = match range.start {
            0 => self.body(),
            start => &self.raw[self.start_of(start)..],
        };
        raw_lines(rest).take(range.len()).map(without_terminator)
    }

    /// Where line `index` starts in [`Self::as_str`]: 0 for the first, BOM or not, and the length
    /// for any past the last.
    pub fn start_of(&self, index: usize) -> usize {
        let Some(stride) =
            self.breaks_before.partition_point(|&breaks| breaks < index).checked_sub(1)
        else {
            return 0;
        };
        let from = (stride * INDEX_STRIDE).min(self.raw.len());
        from + skip_lines(&self.raw.as_bytes()[from..], index - self.breaks_before[stride])
    }

    /// The bytes of `lines`, with their terminators, and with the BOM if they start at the top.
    pub(crate) fn bytes_of(&self, lines: &Range<usize>) -> &str {
        &self.raw[self.start_of(lines.start)..self.start_of(lines.end)]
    }

    /// Whether `lines` end all in LF or all in CRLF.
    pub(crate) fn has_one_terminator(&self, lines: &Range<usize>) -> bool {
        let bytes = self.bytes_of(lines).as_bytes();
        let crlf_count = memchr::memmem::find_iter(bytes, b"\r\n").count();
        crlf_count == 0 || crlf_count == count_breaks(bytes)
    }

    /// The terminator that new lines take when they end at `gap`: the nearest above, else below.
    pub(crate) fn terminator_near(&self, gap: usize) -> &'static str {
        let terminated = self.line_count - usize::from(is_unterminated(self.body()));
        let end = self.start_of(gap.max(1).min(terminated));
        final_terminator(&self.raw[..end])
    }
}

/// The terminator that `text` ends in; LF if it has none.
pub(crate) fn final_terminator(text: &str) -> &'static str {
    if text.ends_with("\r\n") { "\r\n" } else { "\n" }
}

pub(crate) fn refuse_nul(bytes: &[u8]) -> Result<(), TextError> {
    memchr::memchr(0, bytes).map_or(Ok(()), |_| Err(TextError::Binary))
}

pub(crate) fn without_bom(text: &str) -> &str {
    text.strip_prefix(BOM).unwrap_or(text)
}

pub(crate) fn without_terminator(line: &str) -> &str {
    line.strip_suffix('\n').map_or(line, |text| text.strip_suffix('\r').unwrap_or(text))
}

pub(crate) fn is_unterminated(text: &str) -> bool {
    !text.is_empty() && !text.ends_with('\n')
}

/// How many LFs `bytes` has.
pub fn count_breaks(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

pub(crate) fn count_lines(text: &str) -> usize {
    count_breaks(text.as_bytes()) + usize::from(is_unterminated(text))
}

/// The length of the first `count` lines of `bytes`, or of all if there are fewer.
pub(crate) fn skip_lines(bytes: &[u8], count: usize) -> usize {
    count.checked_sub(1).map_or(0, |last| {
        memchr::memchr_iter(b'\n', bytes).nth(last).map_or(bytes.len(), |at| at + 1)
    })
}

/// The lines of `text`, each with its terminator.
pub(crate) fn raw_lines(text: &str) -> std::str::SplitInclusive<'_, char> {
    text.split_inclusive('\n')
}

/// `text` with each CRLF as LF.
pub(crate) fn with_lf(text: &str) -> Cow<'_, str> {
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text.replace("\r\n", "\n").into()
    } else {
        text.into()
    }
}

/// Appends one line. Text that ends in CR takes CRLF, or it would read back a character short.
pub(crate) fn push_line(out: &mut String, text: &str, terminator: &str) {
    out.push_str(text);
    out.push_str(if text.ends_with('\r') { "\r\n" } else { terminator });
}

/// The start of `text`, short enough to quote in a refusal.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(120) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
