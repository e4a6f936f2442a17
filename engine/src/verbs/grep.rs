//! `grep`: one page of matching rows from many files, or of their names.
//!
//! A parallel pass counts each file's rows. Only the files on the page are then read again, hashed
//! and kept, so memory follows the number of matching files and not their size.

mod labels;
mod matcher;
#[cfg(feature = "syntax")]
mod structure;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use hledit_core::TextError;

use labels::{FILE_COST, MAX_PARSED_BYTES, Shown};
use matcher::{Hits, Matcher};

use crate::api::request::GrepRequest;
use crate::api::result::{GrepResult, ReadResult};
use crate::call::Call;
use crate::diagnostic::{ArgumentError, Error, ErrorKind, Notice};
use crate::files::walk::{Exclusion, Found, Walked, passed_over};
use crate::render::note;
use crate::rows::{self, LINE_BYTES, NOTICE_BYTES, PAGE_BYTES, TRAILER_BYTES};
use crate::syntax::Outline;

const DEFAULT_ROWS: usize = 200;

pub(crate) fn grep(call: &Call, request: &GrepRequest) -> Result<GrepResult, Error> {
    if request.limit == Some(0) {
        return Err(ArgumentError::Value { key: "limit", wanted: "at least 1" }.into());
    }
    let walk = call.walk(&request.paths, &request.globs, request.hidden)?;
    let matcher = Matcher::of(request, &walk)?;
    let (missed, cost) = (Mutex::new(BTreeSet::new()), AtomicUsize::new(0));
    let note_miss = |found: &Found, fault: &ErrorKind, matcher: &Matcher| {
        if matches!(fault, ErrorKind::Text(TextError::Encoding))
            && matcher.matches_lossily(found, &call.format(&found.path))
        {
            missed.lock().expect("inserting does not panic").insert(found.shown.clone());
        }
    };
    let count_rows = |found: &Found| {
        let Some(matcher) = &matcher else { return Ok(Some(1)) };
        let version = call.load(found).inspect_err(|fault| note_miss(found, fault, matcher))?;
        cost.fetch_add(FILE_COST + version.text.as_str().len(), Ordering::Relaxed);
        let mut wanted =
            with_context(matcher.hits(found, &version)?, request, version.text.line_count());
        let count = match request.headers_only || found.exclusion.is_some() {
            true => usize::from(wanted.next().is_some()),
            false => wanted.map(|lines| lines.len()).sum(),
        };
        Ok(Some(count).filter(|&count| count > 0))
    };
    let Walked { kept, skipped, mut notices } = walk.run(count_rows)?;
    // Nearly every project has hidden files, so a list of names mentions them only if it is empty.
    let is_news = |it: &&Found| {
        matcher.is_some() || kept.is_empty() || it.exclusion != Some(Exclusion::Hidden)
    };
    let set_aside = walk.hidden(&kept, count_rows);
    notices.extend(passed_over(set_aside.iter().map(|(it, _)| it).filter(is_news), |it| &it.shown));
    if let Some(search) = &request.search
        && kept.is_empty()
    {
        notices.extend(search.respelled(&[(r"\|", "|")]).map(Notice::EscapedBar));
        notices.extend(search.respelled(&[(r"\<", r"\b"), (r"\>", r"\b")]).map(Notice::WordEdges));
    }
    notices.extend(matcher.iter().flat_map(|matcher| matcher.notices(kept.is_empty())));

    let missed = missed.into_inner().expect("inserting does not panic");
    notices.extend(Notice::listing(Notice::SkippedMatches, missed));

    let mut page = Page {
        rows_left: request.limit.unwrap_or(DEFAULT_ROWS),
        bytes_left: PAGE_BYTES - TRAILER_BYTES - notices.len() * NOTICE_BYTES,
        position: request.skip,
        to_label: Vec::new(),
        parse_bytes_left: MAX_PARSED_BYTES,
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
        if count <= to_skip {
            to_skip -= count;
            continue;
        }
        match &matcher {
            Some(matcher) => {
                page.add_matches(call, request, matcher, &found, std::mem::take(&mut to_skip));
            }
            None => page.add_name(found.shown),
        }
        if page.result.next_skip.is_some() {
            break;
        }
    }
    let Page { mut result, to_label, bytes_left, .. } = page;
    let budget =
        result.next_skip.map_or(MAX_PARSED_BYTES, |_| labels::full_page_budget(cost.into_inner()));
    labels::add(&mut result.results, to_label, budget, bytes_left);
    Ok(result)
}

/// A result that is being filled.
struct Page {
    result: GrepResult,
    rows_left: usize,
    bytes_left: usize,
    /// How many rows come before the next one, on this page and earlier ones.
    position: usize,
    /// The first files that have definitions, as far as any budget would parse them.
    to_label: Vec<Shown>,
    parse_bytes_left: usize,
}

impl Page {
    /// Takes the room for a row of `bytes`, or ends the page.
    fn take_row(&mut self, bytes: usize) -> bool {
        if self.rows_left == 0 || !rows::take_room(&mut self.bytes_left, bytes) {
            self.result.next_skip = Some(self.position);
            return false;
        }
        self.rows_left -= 1;
        self.position += 1;
        true
    }

    fn add_name(&mut self, path: String) {
        if self.take_row(rows::header_bytes(&path)) {
            self.result.files.push(path);
        }
    }

    fn add_matches(
        &mut self,
        call: &Call,
        request: &GrepRequest,
        matcher: &Matcher,
        found: &Found,
        skip: usize,
    ) {
        let Ok(version) = call.load(found) else {
            self.result.skipped_files += 1;
            return;
        };
        let mut result = ReadResult::of(&found.shown, &version, call.terms);
        let header_bytes = result.header.len() + 1;
        // An edit by line number needs rows, so a header alone needs no copy in the store.
        if request.headers_only {
            if self.take_row(header_bytes) {
                self.result.results.push(result);
            }
            return;
        }
        let Ok(hits) = matcher.hits(found, &version) else { return };
        self.bytes_left = self.bytes_left.saturating_sub(header_bytes);
        let mut shown = Vec::new();
        for index in with_context(hits, request, version.text.line_count()).flatten().skip(skip) {
            let line = version.text.line(index).unwrap_or_default();
            let offset = (line.len() > LINE_BYTES).then(|| matcher.locate(line)).flatten();
            let row = rows::row_around(index + 1, line, offset.unwrap_or(0), LINE_BYTES);
            if !self.take_row(row.len()) {
                break;
            }
            result.content += &row;
            shown.push(index);
        }
        if shown.is_empty() {
            return;
        }
        call.store.keep(&found.path, &version);
        if Outline::covers(&found.path)
            && rows::take_room(&mut self.parse_bytes_left, version.text.as_str().len())
        {
            let mut hits = matcher.hits(found, &version).into_iter().flatten().peekable();
            let rows = Vec::from_iter(shown.into_iter().map(|index| {
                while hits.next_if(|hit| hit.end <= index).is_some() {}
                (index, hits.peek().is_some_and(|hit| hit.start <= index))
            }));
            drop(hits);
            let (result, path) = (self.result.results.len(), found.path.clone());
            self.to_label.push(Shown { result, path, text: version.text, rows });
        }
        self.result.results.push(result);
    }
}

/// The lines to show for `hits`.
fn with_context<'a>(
    hits: Hits<'a>,
    request: &GrepRequest,
    line_count: usize,
) -> impl Iterator<Item = Range<usize>> + use<'a> {
    let context = request.search.as_ref().map_or(0, |search| search.context);
    let (before, after) = (request.before.unwrap_or(context), request.after.unwrap_or(context));
    let widened =
        hits.map(move |hit| hit.start.saturating_sub(before)..hit.end.saturating_add(after));
    rows::with_context(widened, 0, line_count)
}
