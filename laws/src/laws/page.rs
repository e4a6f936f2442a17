//! The laws of `read-range` and `search`.

use hledit_core::{Case, LineNumber, PageScan, Pattern, PatternSyntax, Revision, response_line};
use serde_json::Value;

use super::Input;
use crate::model::CUT_MARK;
use crate::model::page::{Listing, REPLY_BYTES, size};
use crate::model::text::File;

/// A `read-range`, or a `search` for plain text.
#[derive(Clone, Debug)]
pub struct Query {
    /// The first line, from 1.
    pub offset: usize,
    /// The most rows, from 1.
    pub limit: usize,
    /// The text to find, which is not empty, and the lines of context.
    pub search: Option<(String, usize)>,
}

impl Query {
    /// What the model shows, or its refusal.
    pub fn listing<'a>(&self, file: &'a File) -> Result<Listing<'a>, Value> {
        let (offset, limit) = (self.offset as i64, self.limit as i64);
        let Some((needle, context)) = &self.search else {
            return Listing::range(file, offset, limit);
        };
        let matching: Vec<bool> =
            file.lines.iter().map(|line| line.text.contains(needle)).collect();
        Listing::search(file, &matching, offset, limit, *context as i64)
    }
}

/// `anchor-replies` and `reply-size`.
pub(super) fn parse_reply(line: &str) -> Value {
    assert!(line.len() <= REPLY_BYTES, "a reply of {} bytes", line.len());
    assert_eq!(line.find(['\n', '\r', '\u{2028}', '\u{2029}']), Some(line.len() - 1));
    serde_json::from_str(line).expect("a reply is JSON")
}

/// If the last row is cut, checks that it shows the start of its line, and then leaves that out as
/// the model does.
pub(super) fn forget_cut(rows: &mut Value, file: &File) -> bool {
    let last = rows.as_array_mut().and_then(|rows| rows.last_mut());
    let Some(row) = last.filter(|row| row["textTruncated"] == true) else { return false };
    let line = &file.lines[row["line"].as_u64().expect("a line number") as usize - 1];
    let shown = row["text"].as_str().and_then(|text| text.strip_suffix(CUT_MARK));
    assert!(shown.is_some_and(|shown| line.text.starts_with(shown) && shown != line.text));
    row["text"] = CUT_MARK.into();
    true
}

/// The page is the model's, and holds as many rows as fit.
pub fn same_page(file: &File, line: &str, listing: &Listing) {
    let mut reply = parse_reply(line);
    let cut = forget_cut(&mut reply["lines"], file);
    let count = reply["lines"].as_array().expect("rows").len();
    let most = listing.limit.min(listing.numbers.len());
    assert!(count <= most && (count > 0 || most == 0), "{count} rows of {most}");
    assert_eq!(reply, listing.reply(count, cut), "model");
    let fits = |count| size(&listing.reply(count, false)) < REPLY_BYTES;
    if cut {
        assert!(count == 1 && !fits(1) && line.len() > REPLY_BYTES - 6, "a needless cut");
    } else {
        assert!(count == most || !fits(count + 1), "another row fits");
    }
}

/// `model`, for a file that arrives in chunks whose sizes, all above 0, are `chunks` over and over.
pub fn model(bytes: &[u8], query: &Query, chunks: &[usize]) {
    let _input = Input((String::from_utf8_lossy(bytes), query, chunks));
    let offset = LineNumber::of(query.offset - 1);
    let search = query.search.as_ref().map(|(needle, context)| {
        (
            Pattern::new(needle, PatternSyntax::Literal, Case::Sensitive).expect("plain text"),
            *context,
        )
    });
    let mut scan = match &search {
        Some((pattern, context)) => PageScan::search(offset, query.limit, pattern, *context),
        None => PageScan::range(offset, query.limit),
    };
    let mut rest = bytes;
    let mut pieces = chunks.iter().cycle().map_while(|&size| {
        rest.split_off(..size.min(rest.len())).filter(|piece| !piece.is_empty())
    });
    let page = pieces
        .try_for_each(|piece| scan.feed(piece))
        .and_then(|()| scan.finish(Revision::of(bytes)));
    let (page, file) = match (page, File::read(bytes)) {
        (Ok(page), Ok(file)) => (page, file),
        (page, file) => {
            return assert_eq!(page.err().map(|error| error.code().as_str()), file.err());
        }
    };
    match query.listing(&file) {
        Ok(listing) => same_page(&file, &response_line(&page), &listing),
        // The engine makes the refusal from the count.
        Err(_) => assert_eq!((page.total_lines, page.lines), (file.lines.len(), Vec::new())),
    }
}
