//! Content edits: an exact old string, and the new string that replaces it.

use std::iter;

use memchr::memmem::Finder;

use crate::code::Code;
use crate::dialect::near::{NearMatch, nearest};
use crate::edit::splice::Splices;
use crate::edit::view::{SpanError, View};
use crate::text::lines::{LineNumber, MAX_FILE_BYTES, Text, count_breaks, with_lf};

/// An ambiguous match is counted up to here.
pub const MAX_COUNTED_MATCHES: usize = 100;

/// How many matches are to be replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Matches {
    /// There must be exactly one.
    Only,
    /// All, from the left, without overlap.
    All,
}

/// Why a content edit was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ContentError {
    /// The old string is empty.
    #[error("old_string is empty; quote the text to replace, or insert lines with ops")]
    EmptyOld,
    /// The old string is not there. The most similar place is advice, never a substitute.
    #[error("old_string is not in the file")]
    NoMatch(Option<NearMatch>),
    /// The old string must be whole words, and is only part of longer ones.
    #[error("old_string is in the file only as part of longer words")]
    InWords,
    /// The lines on which the first [`MAX_COUNTED_MATCHES`] matches start, overlapping ones too.
    #[error("old_string occurs {}{} times; quote more of its surroundings, or replace all", .0.len(), if .0.len() == MAX_COUNTED_MATCHES { " or more" } else { "" })]
    Ambiguous(Vec<LineNumber>),
    /// The old string is a cell's text, which the notebook has as JSON strings from about this line.
    #[error(
        "old_string is not in the file: this notebook is JSON, which has each line of a cell as a string with its quotes, backslashes and line break escaped; quote and write the text as it stands at line {0}"
    )]
    InNotebook(LineNumber),
    /// With replace-all, the old string is both in the original and in what an earlier pair wrote.
    #[error(
        "old_string is in the original text and also in what an earlier pair wrote, so that would be replaced too; to swap two texts, go through a third that occurs nowhere, and to replace both, use a second call"
    )]
    Chained,
    /// The result would be over [`MAX_FILE_BYTES`].
    #[error("the result would be over {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    /// The replacement cannot be said in lines.
    #[error(transparent)]
    Span(#[from] SpanError),
}

impl ContentError {
    /// The refusal's stable code.
    pub fn code(&self) -> Code {
        match self {
            Self::EmptyOld | Self::Span(SpanError::Misplaced(_)) => Code::Invalid,
            Self::NoMatch(_) | Self::InWords | Self::InNotebook(_) => Code::NoMatch,
            Self::Ambiguous(_) | Self::Chained => Code::Ambiguous,
            Self::TooLarge => Code::Limit,
            Self::Span(SpanError::FinalNewline) => Code::FinalNewline,
        }
    }
}

/// Lowers a content edit. In `old` and `new`, as in the file, LF and CRLF are both a line break.
///
/// The splices cover every line that a match touches, as stale recovery needs; pass them through
/// [`Splices::minimal`] before applying them. They may take away the final newline.
pub fn replace_content<'t>(
    text: &'t Text,
    old: &str,
    new: &str,
    matches: Matches,
) -> Result<Splices<'t>, ContentError> {
    if old.is_empty() {
        return Err(ContentError::EmptyOld);
    }
    let (view, old, new) = (View::new(text), with_lf(old), with_lf(new));
    let (flat, finder) = (view.as_str().as_bytes(), Finder::new(old.as_bytes()));
    let count = finder.find_iter(flat).count();
    if count == 0 {
        let in_notebook = notebook_line(view.as_str(), &old).map(ContentError::InNotebook);
        return Err(
            in_notebook.unwrap_or_else(|| ContentError::NoMatch(nearest(view.as_str(), &old)))
        );
    }
    if matches == Matches::Only {
        check_unique(view.as_str(), overlapping_starts(view.as_str(), &old))?;
    }
    // A short request can ask for terabytes, so the size is known before anything is built.
    if (flat.len() - count * old.len()).saturating_add(count.saturating_mul(new.len()))
        > MAX_FILE_BYTES
    {
        return Err(ContentError::TooLarge);
    }
    Ok(view.lower(finder.find_iter(flat).map(|at| (at..at + old.len(), &new)))?)
}

/// Where each occurrence of `wanted` starts, overlapping ones too. `wanted` is not empty.
pub(super) fn overlapping_starts(text: &str, wanted: &str) -> impl Iterator<Item = usize> {
    let (text, finder) = (text.as_bytes(), Finder::new(wanted));
    iter::successors(finder.find(text), move |&at| Some(at + 1 + finder.find(&text[at + 1..])?))
}

/// Refuses more than one of the ascending `starts` of matches.
pub(crate) fn check_unique(
    flat: &str,
    starts: impl Iterator<Item = usize>,
) -> Result<(), ContentError> {
    let (mut counted_to, mut line) = (0, 0);
    let lines = Vec::from_iter(starts.take(MAX_COUNTED_MATCHES).map(|at| {
        line += count_breaks(&flat.as_bytes()[counted_to..at]);
        counted_to = at;
        LineNumber::of(line)
    }));
    if lines.len() > 1 { Err(ContentError::Ambiguous(lines)) } else { Ok(()) }
}

/// Where a Jupyter notebook has `old` in escaped form, if it has most of its first lines so.
fn notebook_line(flat: &str, old: &str) -> Option<LineNumber> {
    const SOUGHT_LINES: usize = 20;
    if !old.contains(['\n', '\t', '"', '\\'])
        || !flat.starts_with('{')
        || !flat.contains("\"cell_type\"")
    {
        return None;
    }
    // A line that is in the file as it stands, with a quote in it, was copied from the JSON.
    let is_json = |line: &str| line.trim_start().starts_with('"') && flat.contains(line);
    let lines =
        Vec::from_iter(old.lines().filter(|line| !line.trim().is_empty()).take(SOUGHT_LINES));
    let found = lines.iter().filter(|line| !is_json(line)).filter_map(|line| {
        let quoted = serde_json::Value::from(*line).to_string();
        Some((flat.find(&quoted[1..quoted.len() - 1])?, line.len()))
    });
    let found = Vec::from_iter(found);
    // The longest line is the least likely to stand elsewhere too.
    let &(at, _) =
        found.iter().max_by_key(|(_, len)| len).filter(|_| 2 * found.len() > lines.len())?;
    Some(LineNumber::of(count_breaks(&flat.as_bytes()[..at])))
}
