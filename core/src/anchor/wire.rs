//! What the anchor protocol's responses share: rows, windows, and their size on the wire.

use serde::Serialize;

use crate::anchor::line::Anchor;
use crate::text::lines::LineNumber;

/// The most bytes in a response of the anchor protocol, its newline included.
pub(crate) const MAX_RESPONSE_BYTES: usize = 51_200;

/// What a row ends in when it shows only the start of its line.
pub const CUT_MARK: &str = "… [truncated]";

const WINDOW_ROWS: usize = 20;
const WINDOW_BYTES: usize = 4096;
const WINDOW_CONTEXT: usize = 2;

/// One response as it is sent: a line of JSON.
pub fn response_line(response: &impl Serialize) -> String {
    let mut line =
        serde_json::to_string(response).expect("responses are plain data with string keys");
    // Some readers take these two for line ends. Both start with this byte.
    if memchr::memchr(0xe2, line.as_bytes()).is_some() {
        line = line.replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029");
    }
    line.push('\n');
    line
}

/// The size of `value` within a response.
pub(crate) fn wire_len(value: &impl Serialize) -> usize {
    response_line(value).len() - 1
}

/// A line with its anchor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Row {
    /// The line's number.
    pub line: LineNumber,
    /// The whole line's anchor, also when the text is cut.
    pub anchor: Anchor,
    /// The line without its terminator.
    pub text: String,
    /// Whether `text` is only the line's start and the cut mark.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub text_truncated: bool,
}

impl Row {
    /// Keeps no more of the line than it takes to see that it fits no response.
    pub(crate) fn new(index: usize, text: &str) -> Self {
        let line = LineNumber::of(index);
        Self {
            line,
            anchor: Anchor::of(line, text),
            text: text[..text.floor_char_boundary(MAX_RESPONSE_BYTES)].to_owned(),
            text_truncated: false,
        }
    }

    /// The longest start of this row that, with the cut mark, takes at most `room` bytes.
    pub(crate) fn cut_to(&self, room: usize) -> Self {
        let cut = |end: usize| Self {
            text: format!("{}{CUT_MARK}", &self.text[..end]),
            text_truncated: true,
            ..*self
        };
        let ends: Vec<usize> = self.text.char_indices().map(|(at, _)| at).collect();
        let fitting = ends.partition_point(|&end| wire_len(&cut(end)) <= room);
        cut(ends[..fitting].last().copied().unwrap_or(0))
    }

    /// Whether some response would show this row cut.
    pub(crate) fn is_over_long(&self) -> bool {
        wire_len(self) > WINDOW_BYTES
    }
}

/// The rows around a change or a stale anchor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Window {
    /// The rows.
    pub lines: Vec<Row>,
    /// The number of the first.
    pub offset: LineNumber,
    /// How many there are.
    pub limit: usize,
    /// How many it would take to show the whole change with its context.
    pub desired_limit: usize,
    /// Whether there is more to see, of the change or of the file.
    pub truncated: bool,
}

impl Window {
    /// The window over `span` lines from index `first`, in a file of `line_count` lines.
    pub(crate) fn new<'a, I: Iterator<Item = &'a str>>(
        first: usize,
        span: usize,
        line_count: usize,
        lines_from: impl FnOnce(usize) -> I,
    ) -> Self {
        let start = first.saturating_sub(WINDOW_CONTEXT).min(line_count.saturating_sub(1));
        let desired_limit = if line_count == 0 { 0 } else { first - start + span + WINDOW_CONTEXT };
        let (mut lines, mut room, mut cut) = (Vec::new(), WINDOW_BYTES, false);
        for (index, text) in (start..).zip(lines_from(start)).take(desired_limit.min(WINDOW_ROWS)) {
            let row = Row::new(index, text);
            let comma = usize::from(!lines.is_empty());
            let Some(left) = room.checked_sub(comma + wire_len(&row)) else {
                cut = true;
                if lines.is_empty() {
                    lines.push(row.cut_to(room));
                }
                break;
            };
            room = left;
            lines.push(row);
        }
        let limit = lines.len();
        Self {
            lines,
            offset: LineNumber::of(start),
            limit,
            desired_limit,
            truncated: cut || desired_limit > WINDOW_ROWS || start + limit < line_count,
        }
    }
}
