//! The short outline with which the first page of a long file ends.

use std::cmp::Reverse;
use std::path::Path;

use hledit_core::{LineNumber, Text, count_breaks};

use crate::api::result::ReadResult;
use crate::render::read::{further_down, label};
use crate::syntax::Outline;

/// The rows at the end of the page give way to this many bytes of outline.
const OUTLINE_BYTES: usize = 1200;

/// A page that other files left less of than this keeps all its rows.
const LEAST_PAGE_BYTES: usize = 8 * OUTLINE_BYTES;

/// A larger file takes over a tenth of a second to parse, and nobody asked for that.
const MAX_PARSED_BYTES: usize = 1 << 20;

/// `page` is full, and has the rows of `text` from the first.
pub(super) fn add_outline(page: &mut ReadResult, path: &Path, text: &Text) {
    if page.content.len() < LEAST_PAGE_BYTES || text.as_str().len() > MAX_PARSED_BYTES {
        return;
    }
    let Ok(outline) = Outline::new(path, text, None) else { return };
    let kept = &page.content.as_bytes()[..page.content.len() - OUTLINE_BYTES];
    let next = count_breaks(kept);
    let mut rest = outline.listed();
    rest.retain(|it| it.lines.start >= next);
    if rest.is_empty() {
        return;
    }
    page.content.truncate(memchr::memrchr(b'\n', kept).map_or(0, |at| at + 1));
    page.next_offset = Some(LineNumber::of(next).get());
    if page.cut_line >= page.next_offset {
        (page.cut_line, page.next_column) = (None, None);
    }

    let lead = further_down(page.terms);
    let mut bytes = lead.len();
    rest.sort_by_key(|it| (it.depth, Reverse(it.lines.len())));
    rest.retain(|it| {
        bytes += label(it).len();
        bytes <= OUTLINE_BYTES
    });
    rest.sort_by_key(|it| (it.lines.start, it.depth));
    let end = page.content.len();
    page.labels.push((end, lead));
    rest.iter().for_each(|it| page.label(end, it, label(it)));
}
