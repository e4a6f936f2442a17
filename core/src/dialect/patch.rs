//! Headers (`¶path#TAG`), and patches: sections of a header and its ops.

use std::fmt;

use crate::dialect::ops::{OpsError, OpsFault, is_op};
use crate::text::hash::Tag;
use crate::text::lines::{raw_lines, without_bom, without_terminator};

const PILCROW: char = '¶';

/// A path and the tag of one version of that file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// The path, as the caller wrote it.
    pub path: String,
    /// Absent where a section builds on the one before it.
    pub tag: Option<Tag>,
}

impl Header {
    /// Reads `path#TAG` or `path`, with or without the pilcrow.
    pub fn parse(text: &str) -> Self {
        let text = text.strip_prefix(PILCROW).unwrap_or(text);
        let tagged = text
            .rsplit_once('#')
            .and_then(|(path, tag)| Some((path, Some(Tag::parse(tag.trim_ascii_end())?))));
        let (path, tag) = tagged.unwrap_or((text, None));
        let quoted = path.starts_with('"').then(|| serde_json::from_str(path).ok()).flatten();
        Self { path: quoted.unwrap_or_else(|| path.to_owned()), tag }
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{PILCROW}{}", plain_path(&self.path))?;
        self.tag.map_or(Ok(()), |tag| write!(f, "#{tag}"))
    }
}

/// `path` as a reply writes it: as a JSON string if it could otherwise end its line, and pose as rows
/// or as another header.
pub fn plain_path(path: &str) -> String {
    let needs_quotes = path.starts_with('"') || path.contains(char::is_control);
    if needs_quotes { serde_json::Value::from(path).to_string() } else { path.to_owned() }
}

/// Splits a patch into its headers, each with the ops text under it.
pub fn patch_sections(patch: &str) -> Result<impl Iterator<Item = (Header, &str)>, OpsError> {
    let patch = without_bom(patch);
    let mut first = true;
    for line in filled_lines(patch) {
        let fault = match header_in(&line, first) {
            Some(_) if is_mangled(line.text) => OpsFault::Mangled,
            None if first && is_mangled(line.text) => OpsFault::Mangled,
            None if first => OpsFault::NoHeader,
            _ => {
                first = false;
                continue;
            }
        };
        return Err(OpsError::new(line.index, line.text, fault));
    }
    if first {
        return Err(OpsError::new(0, "", OpsFault::NoHeader));
    }
    let lines = filled_lines(patch).enumerate();
    let mut headers =
        lines.filter_map(|(count, line)| Some((header_in(&line, count == 0)?, line))).peekable();
    Ok(std::iter::from_fn(move || {
        let (header, line) = headers.next()?;
        let below_next = headers.peek().map_or(0, |(_, next)| next.onwards.len());
        Some((Header::parse(header), &line.below[..line.below.len() - below_next]))
    }))
}

/// Parts a patch whose first header is given apart from it: the ops under that, and the later sections.
pub fn split_first_section(patch: &str) -> (&str, &str) {
    let next_header = filled_lines(patch).find(|line| header_in(line, false).is_some());
    patch.split_at(patch.len() - next_header.map_or(0, |line| line.onwards.len()))
}

/// A line of a patch that is not blank.
struct Line<'p> {
    index: usize,
    text: &'p str,
    /// The patch from this line on, and from the next.
    onwards: &'p str,
    below: &'p str,
}

fn filled_lines(patch: &str) -> impl Iterator<Item = Line<'_>> {
    let lines = raw_lines(patch).enumerate().scan(patch, |rest, (index, raw)| {
        let onwards = std::mem::replace(rest, &rest[raw.len()..]);
        Some(Line { index, text: without_terminator(raw), onwards, below: rest })
    });
    lines.filter(|line| !line.text.trim_ascii().is_empty())
}

/// The header on `line`, for [`Header::parse`]. After the first, one with no pilcrow must have an op
/// under it, or a row that lost its `+`, such as `file = open(p)`, could pass for one.
fn header_in<'p>(line: &Line<'p>, is_first: bool) -> Option<&'p str> {
    let text = line.text;
    if text.starts_with(PILCROW) {
        return Some(text);
    }
    if text.starts_with(['+', ' ', '\t']) || is_op(text) {
        return None;
    }
    let header = match text.strip_prefix("file ") {
        Some(header) => header.trim_ascii_start(),
        None => Header::parse(text).tag.map(|_| text)?,
    };
    let has_op = || filled_lines(line.below).next().is_some_and(|next| is_op(next.text));
    (is_first || has_op()).then_some(header)
}

/// Whether a header starts as `¶` does after a pipe that passes only ASCII, or took UTF-8 for Latin-1.
fn is_mangled(header: &str) -> bool {
    header.starts_with(['?', '\u{fffd}']) || header.starts_with("Â¶")
}
