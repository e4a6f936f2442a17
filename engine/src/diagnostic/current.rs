//! The part of a file that a refusal shows, so that the retry needs no read.

use std::ops::Range;

use hledit_core::{LineNumber, Tag};
use schemars::JsonSchema;
use serde::Serialize;

use crate::files::version::Version;
use crate::render::rows::{row_around, with_context};

const CONTEXT: usize = 2;
const MAX_PLACES: usize = 10;
const MAX_ROWS: usize = 50;
const LINE_BYTES: usize = 200;

/// A file as a refused call leaves it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Current {
    /// The tag that the retry needs.
    #[schemars(with = "String")]
    pub file_hash: Tag,
    /// `¶path#TAG`.
    pub header: String,
    /// The `N| text` rows at and around the lines concerned, each ended by LF.
    pub content: String,
    /// The offset at which a read goes on, if rows were left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<u64>,
    /// Whether the fault was found in an older version than this.
    #[serde(skip)]
    pub(crate) is_newer: bool,
    /// The first line of each place concerned, from 1.
    #[serde(skip)]
    pub(crate) lines: Vec<u64>,
}

impl Current {
    /// `places` ascend.
    pub(crate) fn of(path: &str, version: &Version, places: &[Range<usize>]) -> Self {
        Self::around(path, version, places, "")
    }

    /// All of the file, if it is short enough for a refusal.
    pub(crate) fn whole(path: &str, version: &Version) -> Option<Self> {
        let (text, lines) = (&version.text, 0..version.text.line_count());
        let fits =
            lines.len() <= MAX_ROWS && text.lines(lines.clone()).all(|it| it.len() <= LINE_BYTES);
        fits.then(|| Self::of(path, version, &[lines]))
    }

    /// As [`of`](Self::of), but a long line is shown from where `quoted` starts in it.
    pub(crate) fn around(
        path: &str,
        version: &Version,
        places: &[Range<usize>],
        quoted: &str,
    ) -> Self {
        let context = if places.len() > 1 { 1 } else { CONTEXT };
        let places = places.iter().take(MAX_PLACES).cloned();
        let starts = places.clone().map(|place| LineNumber::of(place.start).get()).collect();
        let lines = with_context(places, context, version.text.line_count());
        let mut shown = lines.flatten().map(|index| {
            let line = version.text.line(index).unwrap_or_default();
            let offset = line.find(quoted.lines().next().unwrap_or_default()).unwrap_or(0);
            (index, row_around(index + 1, line, offset, LINE_BYTES))
        });
        Self {
            file_hash: version.revision().tag(),
            header: version.header(path),
            content: shown.by_ref().take(MAX_ROWS).map(|(_, row)| row).collect(),
            next_offset: shown.next().map(|(index, _)| LineNumber::of(index).get()),
            is_newer: false,
            lines: starts,
        }
    }
}
