//! `read-range` and `search`: one page of a file that is seen once, in chunks of any size.

use std::collections::VecDeque;

use hledit_pattern::Pattern;
use serde::Serialize;

use crate::anchor::wire::{MAX_RESPONSE_BYTES, Row, response_line, wire_len};
use crate::text::hash::Revision;
use crate::text::lines::{
    LineNumber, TextError, count_lines, raw_lines, refuse_nul, skip_lines, without_bom,
    without_terminator,
};

/// The answer to `read-range` or `search`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Page {
    ok: bool,
    /// The file's revision.
    pub revision: Revision,
    /// How many lines the file has.
    pub total_lines: usize,
    /// For a search, how many of them match.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_matches: Option<usize>,
    /// The rows.
    pub lines: Vec<Row>,
    /// Whether more rows follow, or one was cut.
    pub truncated: bool,
    /// Where the next page starts, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<LineNumber>,
}

/// Builds a [`Page`] in memory that follows the longest line and the context, not the file.
#[derive(Debug)]
pub struct PageScan<'p> {
    /// The start of a line whose end has not come yet.
    partial: Vec<u8>,
    valid_utf8: bool,
    line_count: usize,
    search: Option<Search<'p>>,
    rows: Collector,
}

#[derive(Debug)]
struct Search<'p> {
    pattern: &'p Pattern,
    context: usize,
    matches: usize,
    /// Lines that a later match may want as context: runs of them, each with its index range.
    recent: VecDeque<(std::ops::Range<usize>, String)>,
}

/// The rows that may be on the page, and one more to show that more follow.
#[derive(Debug)]
struct Collector {
    /// Lines `next..until` are wanted.
    next: usize,
    until: usize,
    limit: usize,
    /// Each row with its size.
    rows: Vec<(Row, usize)>,
    /// The size of all rows but the last.
    bytes: usize,
}

impl Collector {
    fn is_full(&self) -> bool {
        self.rows.len() > self.limit || self.bytes > MAX_RESPONSE_BYTES
    }

    /// Takes the wanted lines from `block`, which starts at line `first`, and moves both past them.
    fn take(&mut self, first: &mut usize, block: &mut &str) {
        if self.is_full() || self.next >= self.until {
            return;
        }
        *block = &block[skip_lines(block.as_bytes(), self.next.saturating_sub(*first))..];
        *first = self.next;
        for line in raw_lines(block).take(self.until - self.next) {
            if self.is_full() {
                break;
            }
            let row = Row::new(self.next, without_terminator(line));
            self.bytes += self.rows.last().map_or(0, |(_, size)| *size);
            let size = wire_len(&row);
            self.rows.push((row, size));
            self.next += 1;
            (*first, *block) = (self.next, &block[line.len()..]);
        }
    }
}

impl<'p> PageScan<'p> {
    /// At most `limit` lines from `offset` on.
    pub fn range(offset: LineNumber, limit: usize) -> Self {
        let rows = Collector {
            next: offset.index(),
            until: usize::MAX,
            limit,
            rows: Vec::new(),
            bytes: 0,
        };
        Self { partial: Vec::new(), valid_utf8: true, line_count: 0, search: None, rows }
    }

    /// As [`Self::range`], of the lines within `context` lines of a match.
    pub fn search(offset: LineNumber, limit: usize, pattern: &'p Pattern, context: usize) -> Self {
        let mut scan = Self::range(offset, limit);
        scan.rows.until = 0;
        scan.search = Some(Search { pattern, context, matches: 0, recent: VecDeque::new() });
        scan
    }

    /// Takes the file's next bytes. Bad UTF-8 waits for the end, since a later NUL outranks it.
    pub fn feed(&mut self, chunk: &[u8]) -> Result<(), TextError> {
        refuse_nul(chunk)?;

        let (mut whole, rest) =
            chunk.split_at(memchr::memrchr(b'\n', chunk).map_or(0, |at| at + 1));
        if !self.partial.is_empty() && !whole.is_empty() {
            let (line_end, later) = whole.split_at(skip_lines(whole, 1));
            self.partial.extend_from_slice(line_end);
            self.scan_partial();
            whole = later;
        }
        self.scan(whole);
        self.partial.extend_from_slice(rest);
        Ok(())
    }

    fn scan_partial(&mut self) {
        let line = std::mem::take(&mut self.partial);
        self.scan(&line);
    }

    /// Takes whole lines.
    fn scan(&mut self, bytes: &[u8]) {
        let Ok(block) = simdutf8::basic::from_utf8(bytes) else {
            self.valid_utf8 = false;
            return;
        };
        let block = if self.line_count == 0 { without_bom(block) } else { block };
        let lines = self.line_count..self.line_count + count_lines(block);
        self.line_count = lines.end;
        let (rows, mut first, mut rest) = (&mut self.rows, lines.start, block);
        if rows.next < lines.end {
            rows.take(&mut first, &mut rest);
        }
        let Some(Search { pattern, context, matches, recent }) = &mut self.search else { return };
        for line in pattern.matching_lines(block).map(|index| lines.start + index) {
            *matches += 1;
            rows.next = rows.next.max(line.saturating_sub(*context));
            rows.until = line.saturating_add(*context).saturating_add(1);
            recent
                .drain(..)
                .for_each(|(lines, run)| rows.take(&mut lines.start.clone(), &mut run.as_str()));
            rows.take(&mut first, &mut rest);
        }
        if !rows.is_full() {
            let kept = raw_lines(block).rev().take(*context);
            let (count, len) =
                kept.fold((0, 0), |(count, len), line| (count + 1, len + line.len()));
            recent.push_back((lines.end - count..lines.end, block[block.len() - len..].to_owned()));
            let spent =
                recent.partition_point(|(run, _)| run.end <= lines.end.saturating_sub(*context));
            recent.drain(..spent);
        }
    }

    /// Ends the file, and fills the page with as many rows as fit.
    /// The caller hashes the chunks, so that it can do so on another thread.
    pub fn finish(mut self, revision: Revision) -> Result<Page, TextError> {
        self.scan_partial();
        if !self.valid_utf8 {
            return Err(TextError::Encoding);
        }
        let mut page = Page {
            ok: true,
            revision,
            total_lines: self.line_count,
            total_matches: self.search.map(|search| search.matches),
            lines: Vec::new(),
            truncated: false,
            next_offset: None,
        };
        let Collector { mut rows, limit, .. } = self.rows;
        let found = rows.len();
        // Ends the page after `count` rows, and gives the bytes that are left for them.
        let mut end_after = |count: usize, cut: bool, rows: &[(Row, usize)]| {
            page.next_offset = rows[..count]
                .last()
                .filter(|_| count < found)
                .map(|(row, _)| LineNumber::of(row.line.index() + 1));
            page.truncated = cut || page.next_offset.is_some();
            MAX_RESPONSE_BYTES - response_line(&page).len()
        };
        let with_commas =
            |rows: &[(Row, usize)]| rows.iter().map(|(_, size)| size + 1).sum::<usize>() - 1;
        match (1..=found.min(limit))
            .rev()
            .find(|&count| with_commas(&rows[..count]) <= end_after(count, false, &rows))
        {
            Some(count) => rows.truncate(count),
            None => {
                rows.truncate(limit.min(1));
                if let Some((row, _)) = rows.first() {
                    rows[0].0 = row.cut_to(end_after(1, true, &rows));
                }
            }
        }
        page.lines = rows.into_iter().map(|(row, _)| row).collect();
        Ok(page)
    }
}
