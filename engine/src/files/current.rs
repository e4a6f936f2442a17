//! Choosing the rows of a version that a refusal shows.

use std::ops::Range;

use hledit_core::LineNumber;

use crate::diagnostic::Current;
use crate::files::version::Version;
use crate::rows::{row_around, with_context};

const CONTEXT: usize = 2;
const MAX_PLACES: usize = 10;
const MAX_ROWS: usize = 50;
const LINE_BYTES: usize = 200;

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
