//! `grep`: one page of matching rows from many files, or of their names.
//!
//! A parallel pass counts each file's rows. Only the files on the page are then read again, hashed
//! and kept, so memory follows the number of matching files and not their size.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Mutex;

use crate::render::note;
use hledit_core::{Header, Pattern, Text, TextError};

use crate::api::request::{GrepRequest, Search};
use crate::api::result::{GrepResult, ReadResult};
use crate::call::Call;
use crate::diagnostic::argument_error::ArgumentError;
use crate::diagnostic::error::Error;
use crate::diagnostic::kind::ErrorKind;
use crate::diagnostic::notice::Notice;
use crate::files::walk::{Found, Veil, Walked, passed_over};
use crate::render::rows::{self, LINE_BYTES, NOTICE_BYTES, PAGE_BYTES, TRAILER_BYTES};

const DEFAULT_ROWS: usize = 200;

pub(crate) fn grep(call: &Call, request: &GrepRequest) -> Result<GrepResult, Error> {
    if request.limit == Some(0) {
        return Err(ArgumentError::Value { key: "limit", wanted: "at least 1" }.into());
    }
    let pattern = request.search.as_ref().map(Search::compile).transpose()?;
    let missed = Mutex::new(BTreeSet::new());
    let note_miss = |found: &Found, fault: &ErrorKind, pattern: &Pattern| {
        if matches!(fault, ErrorKind::Text(TextError::Encoding)) && matches_lossily(found, pattern)
        {
            missed.lock().expect("inserting does not panic").insert(found.shown.clone());
        }
    };
    let count_rows = |found: &Found| {
        let Some(pattern) = &pattern else { return Ok(Some(1)) };
        let text = &call.load(found).inspect_err(|fault| note_miss(found, fault, pattern))?.text;
        let mut wanted = wanted_lines(pattern, request, text);
        let count = match request.headers_only || found.veil.is_some() {
            true => usize::from(wanted.next().is_some()),
            false => wanted.map(|lines| lines.len()).sum(),
        };
        Ok(Some(count).filter(|&count| count > 0))
    };
    let walk = call.walk(&request.paths, &request.globs, request.hidden)?;
    let Walked { kept, skipped, mut notices } = walk.run(count_rows)?;
    // Nearly every project has hidden files, so a list of names mentions them only if it is empty.
    let is_news =
        |it: &&Found| pattern.is_some() || kept.is_empty() || it.veil != Some(Veil::Hidden);
    let set_aside = walk.hidden(&kept, count_rows);
    notices.extend(passed_over(set_aside.iter().map(|(it, _)| it).filter(is_news), |it| &it.shown));
    if let Some((search, pattern)) = request.search.as_ref().zip(pattern.as_ref())
        && kept.is_empty()
    {
        notices.extend(search.respelled(&[(r"\|", "|")]).map(Notice::EscapedBar));
        notices.extend(search.respelled(&[(r"\<", r"\b"), (r"\>", r"\b")]).map(Notice::WordEdges));
        notices.extend(pattern.has_line_break().then_some(Notice::LineBreak));
    }

    let missed = missed.into_inner().expect("inserting does not panic");
    notices.extend(Notice::listing(Notice::SkippedMatches, missed));

    let mut page = Page {
        rows_left: request.limit.unwrap_or(DEFAULT_ROWS),
        bytes_left: PAGE_BYTES - TRAILER_BYTES - notices.len() * NOTICE_BYTES,
        position: request.skip,
        result: GrepResult {
            results: Vec::new(),
            files: Vec::new(),
            next_skip: None,
            skipped_files: skipped,
            notices: notices.iter().map(|notice| note(notice, call.terms)).collect(),
            terms: call.terms,
            matched: !kept.is_empty(),
        },
    };
    let mut to_skip = request.skip;
    for (found, count) in kept {
        if let Some(left) = to_skip.checked_sub(count) {
            to_skip = left;
            continue;
        }
        match &pattern {
            Some(pattern) => {
                page.add_matches(call, request, pattern, &found, std::mem::take(&mut to_skip));
            }
            None => page.add_name(found.shown),
        }
        if page.result.next_skip.is_some() {
            break;
        }
    }
    Ok(page.result)
}

/// Whether a file in some other encoding matches in the parts that are ASCII.
fn matches_lossily(found: &Found, pattern: &Pattern) -> bool {
    let matches = |text: &str| pattern.matching_lines(text).next().is_some();
    found.bytes().is_some_and(|bytes| matches(&String::from_utf8_lossy(&bytes)))
}

/// A result that is being filled.
struct Page {
    result: GrepResult,
    rows_left: usize,
    bytes_left: usize,
    /// How many rows come before the next one, on this page and earlier ones.
    position: usize,
}

impl Page {
    /// Takes the room for a row of `bytes`, or ends the page.
    fn take_row(&mut self, bytes: usize) -> bool {
        if self.rows_left == 0 || bytes > self.bytes_left {
            self.result.next_skip = Some(self.position);
            return false;
        }
        self.rows_left -= 1;
        self.bytes_left -= bytes;
        self.position += 1;
        true
    }

    fn add_name(&mut self, path: String) {
        if self.take_row(Header { path: path.clone(), tag: None }.to_string().len()) {
            self.result.files.push(path);
        }
    }

    fn add_matches(
        &mut self,
        call: &Call,
        request: &GrepRequest,
        pattern: &Pattern,
        found: &Found,
        skip: usize,
    ) {
        let Ok(version) = call.load(found) else {
            self.result.skipped_files += 1;
            return;
        };
        let mut result = ReadResult::of(&found.shown, &version, call.terms);
        let header_bytes = result.header.len() + 1;
        let is_shown = if request.headers_only {
            self.take_row(header_bytes)
        } else {
            self.bytes_left = self.bytes_left.saturating_sub(header_bytes);
            let indexes = wanted_lines(pattern, request, &version.text).flatten().skip(skip);
            let rows = indexes.map(|index| {
                let line = version.text.line(index).unwrap_or_default();
                let offset = (line.len() > LINE_BYTES).then(|| pattern.locate(line)).flatten();
                rows::row_around(index + 1, line, offset.unwrap_or(0), LINE_BYTES)
            });
            result.content = rows.take_while(|row| self.take_row(row.len())).collect();
            !result.content.is_empty()
        };
        if is_shown {
            // An edit by line number needs rows, so a header alone needs no copy.
            if !request.headers_only {
                call.store.keep(&found.path, &version);
            }
            self.result.results.push(result);
        }
    }
}

fn wanted_lines<'a>(
    pattern: &'a Pattern,
    request: &GrepRequest,
    text: &'a Text,
) -> impl Iterator<Item = Range<usize>> + use<'a> {
    let context = request.search.as_ref().map_or(0, |search| search.context);
    let (before, after) = (request.before.unwrap_or(context), request.after.unwrap_or(context));
    let widened = pattern
        .matching_lines(text.body())
        .map(move |index| index.saturating_sub(before)..(index + 1).saturating_add(after));
    rows::with_context(widened, 0, text.line_count())
}
