//! `read`: one page of numbered rows.

use std::ops::{Range, RangeInclusive};
use std::path::Path;

use hledit_core::{Definition, LineNumber, Text};

use crate::api::request::{Part, ReadRequest, within};
use crate::api::result::ReadResult;
use crate::call::Call;
use crate::diagnostic::argument_error::ArgumentError;
use crate::diagnostic::current::Current;
use crate::diagnostic::error::Error;
use crate::diagnostic::kind::ErrorKind;
use crate::diagnostic::notice::Notice;
use crate::disk::Source;
use crate::files::listing::is_hidden;
use crate::files::scope::Scope;
use crate::files::suggest;
use crate::files::version::Version;
use crate::files::walk::{Found, Walked, has_wildcard};
use crate::render::rows::{self, LINE_BYTES, PAGE_BYTES, TRAILER_BYTES};
use crate::syntax::{Outline, syntax_of};

/// A read of one line shows this much of it.
const SINGLE_LINE_BYTES: usize = 24_000;

pub(crate) fn read(call: &Call, request: &ReadRequest) -> Result<Vec<ReadResult>, Error> {
    if request.paths.is_empty() || request.limit == Some(0) {
        let (key, wanted) =
            if request.paths.is_empty() { ("path", "given") } else { ("limit", "at least 1") };
        return Err(ArgumentError::Value { key, wanted }.into());
    }
    let paths = Vec::from_iter(request.paths.iter().flat_map(|path| expand(call, path)));
    let headers = paths
        .iter()
        .map(|path| {
            hledit_core::Header { path: path.clone(), tag: None }.to_string().len() + TRAILER_BYTES
        })
        .sum();
    within(headers, PAGE_BYTES - 2 * LINE_BYTES, "bytes of headers in one read; name fewer files")?;
    let mut room = PAGE_BYTES - headers;
    paths.iter().map(|shown| read_one(call, request, shown, &mut room)).collect()
}

/// The files that `path` selects if it is a glob, or else `path` itself.
fn expand(call: &Call, path: &str) -> Vec<String> {
    let walk = || call.walk(&[path.to_owned()], &[], false)?.run(|_: &Found| Ok(Some(())));
    let is_glob = has_wildcard(path) && !call.scope.exists(path);
    let Some(Ok(Walked { kept, notices, .. })) = is_glob.then(walk) else {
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
    let (shown, span) = split_span(&call.scope, shown);
    let load = || {
        let path = call.scope.resolve(shown)?;
        call.settle(|other| other == path)?;
        let version = Version::read(&Source::open(&path)?, &call.format(&path))?;
        call.store.keep(&path, &version);
        Ok((path, version))
    };
    let (path, version) =
        load().map_err(|kind| suggest::hinted(&call.scope, ErrorKind::at(kind, shown)))?;
    let mut result = ReadResult::of(shown, &version, call.terms);
    let line_bytes =
        if request.limit == Some(1) || span.as_ref().is_some_and(|it| it.start() == it.end()) {
            SINGLE_LINE_BYTES.min(room.saturating_sub(64)).max(LINE_BYTES)
        } else {
            LINE_BYTES
        };
    let rows = select(request, span, &path, &version.text, line_bytes)
        .map_err(|kind| kind.at(shown).showing(Some(Current::of(shown, &version, &[]))))?;
    for (count, (index, row)) in rows.enumerate() {
        if Some(count) == request.limit || row.len() > *room {
            result.next_offset = Some(LineNumber::of(index).get());
            break;
        }
        *room -= row.len();
        result.content.push_str(&row);
    }
    Ok(result)
}

/// Parts `f:10-20` into the path and its line numbers, unless a file has that very name. `f:10`
/// runs to the end, and so does a compiler's `f:10:5`.
fn split_span<'p>(scope: &Scope, written: &'p str) -> (&'p str, Option<RangeInclusive<u64>>) {
    let split = |text: &'p str| {
        let (path, numbers) = text.rsplit_once(':').filter(|(path, _)| !path.is_empty())?;
        let span = match numbers.split_once('-').or_else(|| numbers.split_once("..")) {
            Some((first, last)) => first.parse().ok()?..=last.parse().ok()?,
            None => numbers.parse().ok()?..=u64::MAX,
        };
        (!scope.exists(text)).then_some((path, Some(span)))
    };
    split(written).map_or((written, None), |once| split(once.0).unwrap_or(once))
}

/// The rows that the request asks for, each with the index of the line that it starts at.
fn select<'t>(
    request: &ReadRequest,
    span: Option<RangeInclusive<u64>>,
    path: &Path,
    text: &'t Text,
    line_bytes: usize,
) -> Result<Box<dyn Iterator<Item = (usize, String)> + 't>, ErrorKind> {
    let line_count = text.line_count();
    let inside = |offset: u64, end: usize| {
        LineNumber::new(offset)
            .filter(|line| line.index() < end)
            .ok_or(ErrorKind::Offset { offset, line_count })
    };
    let (start, last) = span.map_or((1, u64::MAX), RangeInclusive::into_inner);
    let start = inside(start, line_count.max(1))?.index();
    let first = inside(request.offset.unwrap_or(1), line_count.max(1))?.index().max(start);
    let end = usize::try_from(last).unwrap_or(usize::MAX);
    if end <= first {
        return Err(ArgumentError::Value {
            key: "path",
            wanted: "FILE:N-M, with M not below N or the offset",
        }
        .into());
    }
    let spans: Vec<Range<usize>> = match &request.part {
        Part::Whole => std::iter::once(0..line_count).collect(),
        Part::Block(line) => {
            let line = inside(*line, line_count)?;
            vec![syntax_of(path).parse(text)?.block(line)?]
        }
        Part::Symbol(name) => {
            Outline::new(path, text, None)?.find(name)?.into_iter().map(|it| it.lines).collect()
        }
        Part::Outline => {
            let mut symbols = Outline::new(path, text, None)?.listed();
            // A page goes on at a line, and one row shows all the items that start there.
            symbols.dedup_by_key(|it| it.lines.start);
            let symbols =
                symbols.into_iter().filter(move |it| (first..end).contains(&it.lines.start));
            let label = |lines: &Range<usize>| format!("{}..{}", lines.start + 1, lines.end);
            return Ok(Box::new(symbols.map(move |Definition { lines, title, .. }| {
                (
                    lines.start,
                    rows::row(label(&lines), text.line(title).unwrap_or_default(), line_bytes),
                )
            })));
        }
    };
    let lines = rows::with_context(spans.into_iter(), 0, line_count);
    Ok(Box::new(lines.flat_map(move |lines| {
        rows::rows(text, lines.start.max(first)..lines.end.min(end), line_bytes)
    })))
}
