//! The three ways to match: within a line, across lines, and by structure.

use std::ops::Range;

use hledit_core::{Pattern, SpanPattern, Text, View, count_breaks};

#[cfg(feature = "syntax")]
use super::structure::Structure;
use crate::api::request::{GrepRequest, Search};
use crate::diagnostic::{ArgumentError, Error, ErrorKind, Notice};
use crate::files::codec::Format;
use crate::files::version::Version;
use crate::files::walk::{Found, Walk};

pub(super) enum Matcher {
    Line(Pattern),
    Across(SpanPattern),
    #[cfg(feature = "syntax")]
    Structure(Box<Structure>),
}

/// The indexes of the lines of each match, in the order of their starts.
pub(super) type Hits<'a> = Box<dyn Iterator<Item = Range<usize>> + 'a>;

impl Matcher {
    /// `None` if the request only lists files.
    #[cfg_attr(not(feature = "syntax"), expect(unused_variables))]
    pub fn of(request: &GrepRequest, walk: &Walk) -> Result<Option<Self>, Error> {
        let reads_text =
            |it: &Search| !it.patterns.is_empty() || it.literal || it.word || it.ignore_case;
        Ok(Some(match (&request.pat, &request.search) {
            (None, None) => return Ok(None),
            (None, Some(search)) if request.multiline => Self::Across(search.compile_across()?),
            (None, Some(search)) => Self::Line(search.compile()?),
            (Some(_), Some(search)) if reads_text(search) => {
                let wanted = "given with no `pattern`, `literal`, `word` or `ignore_case`";
                return Err(ArgumentError::Value { key: "pat", wanted }.into());
            }
            #[cfg(feature = "syntax")]
            (Some(pat), _) => Self::Structure(Box::new(Structure::new(pat, walk)?)),
            #[cfg(not(feature = "syntax"))]
            (Some(_), _) => {
                return Err(
                    hledit_core::SyntaxRefusal::no_parsers(hledit_core::Code::Pattern).into()
                );
            }
        }))
    }

    #[cfg_attr(not(feature = "syntax"), expect(unused_variables))]
    pub fn hits<'a>(&'a self, found: &Found, version: &'a Version) -> Result<Hits<'a>, ErrorKind> {
        Ok(match self {
            Self::Line(pattern) => {
                Box::new(pattern.matching_lines(version.text.body()).map(|at| at..at + 1))
            }
            Self::Across(pattern) => Box::new(lines_of_spans(pattern, &version.text).into_iter()),
            #[cfg(feature = "syntax")]
            Self::Structure(structure) => Box::new(structure.matches(found, version)?.into_iter()),
        })
    }

    /// Whether a file in some other encoding may match, to judge by the parts that are ASCII.
    pub fn matches_lossily(&self, found: &Found, format: &Format) -> bool {
        let version = found.bytes().and_then(|bytes| Version::decode_lossily(bytes, format).ok());
        version.is_some_and(|it| self.hits(found, &it).is_ok_and(|mut hits| hits.next().is_some()))
    }

    /// A byte offset in the first match within `line`, where that can be told from the line alone.
    pub fn locate(&self, line: &str) -> Option<usize> {
        match self {
            Self::Line(pattern) => pattern.locate(line),
            Self::Across(pattern) => pattern.spans(line).next().map(|span| span.start),
            #[cfg(feature = "syntax")]
            Self::Structure(_) => None,
        }
    }

    /// What the search passed over, and what may be why it `found_nothing`.
    pub fn notices(&self, found_nothing: bool) -> Vec<Notice> {
        match self {
            Self::Line(pattern) if found_nothing && pattern.has_line_break() => {
                vec![Notice::LineBreak]
            }
            #[cfg(feature = "syntax")]
            Self::Structure(structure) => structure.notices().collect(),
            _ => Vec::new(),
        }
    }
}

/// Matches that share or adjoin a line are given as one, so that there are fewer than lines.
fn lines_of_spans(pattern: &SpanPattern, text: &Text) -> Vec<Range<usize>> {
    let view = View::new(text);
    let (mut hits, mut counted, mut line) = (Vec::<Range<usize>>::new(), 0, 0);
    let mut line_at = |at: usize| {
        line += count_breaks(&view.as_str().as_bytes()[counted..at]);
        counted = at;
        line
    };
    for span in pattern.spans(view.as_str()) {
        // A line break at the end of a match belongs to the line that it ends.
        let lines = line_at(span.start)..line_at(span.end.saturating_sub(1).max(span.start)) + 1;
        match hits.last_mut().filter(|above| above.end >= lines.start) {
            Some(above) => above.end = lines.end,
            None => hits.push(lines),
        }
    }
    hits
}
