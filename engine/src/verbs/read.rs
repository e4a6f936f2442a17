//! `read`: one page of numbered rows.

#[cfg(feature = "syntax")]
mod map;
#[cfg(feature = "syntax")]
mod near_names;
mod ranges;
mod rest;
#[cfg(feature = "syntax")]
mod symbol;

use std::ops::Range;
use std::path::Path;

use hledit_core::{CUT_MARK, Definition, LineNumber, Text};

use ranges::Ranges;

use crate::api::request::{Part, ReadRequest, within};
use crate::api::result::ReadResult;
use crate::call::Call;
use crate::diagnostic::{ArgumentError, Current, Error, ErrorKind, Notice};
use crate::files::listing::is_hidden;
use crate::files::suggest;
use crate::files::walk::{Found, Walked, has_wildcard};
use crate::render::note;
use crate::rows::{self, LINE_BYTES, PAGE_BYTES, TRAILER_BYTES};
use crate::syntax::{Outline, syntax_of};

/// A read of one line shows this much of it.
const SINGLE_LINE_BYTES: usize = 24_000;

pub(crate) fn read(call: &Call, request: &ReadRequest) -> Result<Vec<ReadResult>, Error> {
    let must_be = |key, wanted| Err(ArgumentError::Value { key, wanted }.into());
    if request.paths.is_empty() {
        return must_be("path", "given");
    } else if request.limit == Some(0) {
        return must_be("limit", "at least 1");
    } else if request.column.is_some() && request.part != Part::Whole {
        return must_be("column", "given with no `block`, `symbol` or `outline`");
    }
    #[cfg(feature = "syntax")]
    {
        let is_folder = |path: &String| call.scope.resolve_folder(path).is_ok_and(|it| it.is_dir());
        match &request.part {
            Part::Symbol(name)
                if request.paths.iter().any(|it| is_glob(call, it) || is_folder(it)) =>
            {
                return symbol::read(call, request, name);
            }
            Part::Outline if request.paths.iter().any(is_folder) => {
                return map::read(call, request);
            }
            _ => {}
        }
    }
    if request.skip > 0 {
        return must_be("skip", "given with `symbol` and a folder");
    }
    let paths = Vec::from_iter(request.paths.iter().flat_map(|path| expand(call, path)));
    let headers = paths.iter().map(|path| rows::header_bytes(path) + TRAILER_BYTES).sum();
    within(headers, PAGE_BYTES - 2 * LINE_BYTES, "bytes of headers in one read; name fewer files")?;
    let mut room = PAGE_BYTES - headers;
    paths.iter().map(|shown| read_one(call, request, shown, &mut room)).collect()
}

fn is_glob(call: &Call, path: &str) -> bool {
    has_wildcard(path) && !call.scope.exists(ranges::split(&call.scope, path).0)
}

/// The files that `path` selects if it is a glob, or else `path` itself.
fn expand(call: &Call, path: &str) -> Vec<String> {
    let walk = || call.walk(&[path.to_owned()], &[], false)?.run(|_: &Found| Ok(Some(())));
    let Some(Ok(Walked { kept, notices, .. })) = is_glob(call, path).then(walk) else {
        return vec![path.to_owned()];
    };
    let mut paths = Vec::from_iter(kept.into_iter().map(|(found, ())| found.shown));
    // A read has no notices, so protected files stay in, to be refused by name. But `*` does not
    // mean `.env`.
    let has_others = !paths.is_empty();
    let is_meant = |name: &String| !(name.ends_with('/') || has_others && is_hidden(name.as_ref()));
    for notice in notices {
        if let Notice::Protected(protected) = notice {
            paths.extend(protected.into_iter().filter(is_meant));
        }
    }
    if paths.is_empty() { vec![path.to_owned()] } else { paths }
}

fn read_one(
    call: &Call,
    request: &ReadRequest,
    shown: &str,
    room: &mut usize,
) -> Result<ReadResult, Error> {
    let (shown, ranges) = ranges::split(&call.scope, shown);
    let load = || {
        let path = call.scope.resolve(shown)?;
        let version = call.read(&path)?;
        call.store.keep(&path, &version);
        Ok((path, version))
    };
    let (path, version) =
        load().map_err(|kind| suggest::hinted(&call.scope, ErrorKind::at(kind, shown)))?;
    let mut result = ReadResult::of(shown, &version, call.terms);
    let is_one_line = request.limit == Some(1)
        || request.column.is_some()
        || matches!(&ranges[..], [only] if only.start() == only.end());
    let line_bytes = match is_one_line {
        true => SINGLE_LINE_BYTES.min(room.saturating_sub(64)).max(LINE_BYTES),
        false => LINE_BYTES,
    };
    let (text, refuse) = (&version.text, |kind: ErrorKind| {
        kind.at(shown).showing(Some(Current::of(shown, &version, &[])))
    });
    let wanted = wanted_lines(request, &ranges, text.line_count()).map_err(refuse)?;
    let is_whole = request.part == Part::Whole
        && matches!(&wanted[..], [only] if *only == (0..text.line_count()));
    let is_outlined = matches!(request.part, Part::Outline | Part::Symbol(_));
    let outline = is_outlined.then(|| Outline::new(&path, text, None)).transpose();
    let outline = outline.map_err(|error| refuse(error.into()))?;
    if request.part == Part::Outline && outline.as_ref().is_some_and(|it| !it.unread().is_empty()) {
        result.notices.push(note(&Notice::PartlyOutlined(vec![shown.to_owned()]), call.terms));
    }
    let rows = select(request, wanted, (&path, outline), text, line_bytes);
    let mut rows = rows.map_err(refuse)?.enumerate();
    let next = rows.find_map(|(count, (index, row))| {
        if Some(count) == request.limit || row.len() > *room {
            return Some((count, index));
        }
        if result.cut_line.is_none() && request.part != Part::Outline && row.len() > line_bytes {
            result.next_column =
                next_column(text.line(index).unwrap_or_default(), request.column, line_bytes);
            result.cut_line = result.next_column.map(|_| LineNumber::of(index).get());
        }
        *room -= row.len();
        result.content.push_str(&row);
        None
    });
    result.next_offset = next.map(|(_, index)| LineNumber::of(index).get());
    if is_whole && next.is_some_and(|(count, _)| Some(count) != request.limit) {
        rest::add_outline(&mut result, &path, text);
    }
    Ok(result)
}

/// `line` from the character `column` on, if it has that.
fn from_column(line: &str, column: usize) -> Option<&str> {
    let start = line.char_indices().map(|(at, _)| at).nth(column.checked_sub(1)?);
    start.map(|at| &line[at..]).or((column == 1).then_some(line))
}

/// The column of the first character that a row of `line` leaves out, if it leaves any.
fn next_column(line: &str, column: Option<usize>, line_bytes: usize) -> Option<usize> {
    let column = column.unwrap_or(1);
    let rest = from_column(line, column).filter(|rest| rest.len() > line_bytes)?;
    Some(column + rest[..rest.floor_char_boundary(line_bytes)].chars().count())
}

fn inside(offset: u64, end: usize, line_count: usize) -> Result<LineNumber, ErrorKind> {
    LineNumber::new(offset)
        .filter(|line| line.index() < end)
        .ok_or(ErrorKind::Offset { offset, line_count })
}

/// The indexes of the lines in `ranges`, from the request's offset on. They ascend, and are disjoint.
fn wanted_lines(
    request: &ReadRequest,
    ranges: &Ranges,
    line_count: usize,
) -> Result<Vec<Range<usize>>, ErrorKind> {
    let index = |number| inside(number, line_count.max(1), line_count).map(LineNumber::index);
    let mut wanted = Vec::new();
    for range in ranges {
        wanted.push(index(*range.start())?..usize::try_from(*range.end()).unwrap_or(usize::MAX));
    }
    let first = index(request.offset.unwrap_or(1))?;
    if wanted.iter().any(Range::is_empty) || wanted.iter().all(|lines| lines.end <= first) {
        let wanted = "FILE:N-M, with M not below N or the offset";
        return Err(ArgumentError::Value { key: "path", wanted }.into());
    }
    let wanted = wanted.into_iter().map(|lines| lines.start.max(first)..lines.end);
    Ok(rows::with_context(wanted, 0, line_count).filter(|lines| !lines.is_empty()).collect())
}

/// The rows that the request asks for, each with the index of the line that it starts at.
fn select<'t>(
    request: &ReadRequest,
    wanted: Vec<Range<usize>>,
    (path, outline): (&Path, Option<Outline>),
    text: &'t Text,
    line_bytes: usize,
) -> Result<Box<dyn Iterator<Item = (usize, String)> + 't>, ErrorKind> {
    let line_count = text.line_count();
    if let Some((column, lines)) = request.column.zip(wanted.first()) {
        let rest = from_column(text.line(lines.start).unwrap_or_default(), column);
        let rest =
            rest.ok_or(ArgumentError::Value { key: "column", wanted: "inside the line, from 1" })?;
        // The cut mark keeps a row that lacks its start from being pasted back.
        let shown = &rest[..rest.floor_char_boundary(line_bytes)];
        let row = match column {
            1 => rows::row(lines.start + 1, rest, line_bytes),
            _ => format!("{}| …{shown}{CUT_MARK}\n", lines.start + 1),
        };
        return Ok(Box::new([(lines.start, row)].into_iter()));
    }
    let spans: Vec<Range<usize>> = match (&request.part, outline) {
        (Part::Block(line), _) => {
            let line = inside(*line, line_count, line_count)?;
            vec![syntax_of(path).parse(text)?.block(line)?]
        }
        (Part::Symbol(name), Some(outline)) => {
            outline.find(name)?.into_iter().map(|it| it.lines).collect()
        }
        (Part::Outline, Some(outline)) => {
            let mut symbols = outline.listed();
            // A page goes on at a line, and one row shows all the items that start there.
            symbols.dedup_by_key(|it| it.lines.start);
            symbols.retain(|it| wanted.iter().any(|lines| lines.contains(&it.lines.start)));
            let row =
                move |it: Definition| (it.lines.start, rows::outline_row(&it, text, line_bytes));
            return Ok(Box::new(symbols.into_iter().map(row)));
        }
        _ => std::iter::once(0..line_count).collect(),
    };
    let lines = rows::with_context(spans.into_iter(), 0, line_count).flat_map(move |span| {
        let shared =
            wanted.iter().map(|lines| lines.start.max(span.start)..lines.end.min(span.end));
        Vec::from_iter(shared.filter(|lines| !lines.is_empty()))
    });
    Ok(Box::new(lines.flat_map(move |lines| rows::rows(text, lines, line_bytes))))
}
