//! The anchor protocol (hledit 3.2). Each call is stateless, and returns its response: one line of
//! JSON, which is a refusal when it has `"ok":false`.

use std::path::Path;
use std::sync::LazyLock;
use std::{fs, thread};

use hledit_core::{
    BatchError, BatchReport, BatchRequest, Code, LineNumber, Page, PageScan, Pattern, PatternError,
    Text, TextError, excerpt, response_line,
};
pub use hledit_core::{BatchMode, MAX_BATCH_BYTES};
use serde::Serialize;

use crate::api::request::Search;
use crate::disk::seam::{Step, attempt};
use crate::disk::{
    self, Access, CommitOptions, DiskError, FileChange, HASH_ASIDE_BYTES, Held, NewFile, OldFile,
    Source, digest,
};

const READ_ROWS: usize = 160;
const SEARCH_ROWS: usize = 100;

/// The response to `capabilities`.
pub const CAPABILITIES: &str = concat!(
    r#"{"ok":true,"version":"3.2.0","anchorProtocolV2":true,"readRangeMetadata":true,"#,
    r#""batchInsertAfter":true,"batchCheck":true,"batchUpdatedAnchors":true,"#,
    r#""batchStaleContext":true,"batchWireV3":true,"batchReadProof":true,"batchEditDeltas":true,"#,
    r#""searchIgnoreCase":true,"searchRegex":true,"searchLiteral":true,"search":true,"#,
    r#""tagProtocol":true}"#,
    "\n"
);

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error(transparent)]
    Disk(#[from] DiskError),
    #[error("{0}, and the edit could not be taken back; read the file again")]
    NotTakenBack(DiskError),
    #[error(transparent)]
    Text(#[from] TextError),
    #[error(transparent)]
    Pattern(#[from] PatternError),
    #[error(transparent)]
    Batch(#[from] BatchError),
    #[error("the pattern matches nearly every line; use read-range to read the file in order")]
    Broad,
    #[error("offset {} is past the file's {} lines", .0.requested_offset, .0.total_lines)]
    Range(PastTheEnd),
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct PastTheEnd {
    requested_offset: LineNumber,
    total_lines: usize,
}

/// `read-range`. An `offset` of 0 means 1, and a `limit` of 0 the default.
pub fn read_range(path: &Path, offset: u64, limit: usize) -> String {
    let offset = first_line(offset);
    let page = scan(path, PageScan::range(offset, if limit == 0 { READ_ROWS } else { limit }));
    respond(path, page.and_then(|page| check_offset(offset, &page).map(|()| page)))
}

/// `search`. An `offset` of 0 means 1, and a `limit` of 0 the default.
pub fn search(path: &Path, search: &Search, offset: u64, limit: usize) -> String {
    let (offset, limit) = (first_line(offset), if limit == 0 { SEARCH_ROWS } else { limit });
    let pattern = search
        .compile()
        .map_err(Refusal::from)
        .and_then(|pattern| if pattern.is_broad() { Err(Refusal::Broad) } else { Ok(pattern) });
    respond(path, search_with(path, pattern, search.context, offset, limit))
}

/// The file's faults come before the pattern's, so it is read even for a pattern that is refused.
fn search_with(
    path: &Path,
    pattern: Result<Pattern, Refusal>,
    context: usize,
    offset: LineNumber,
    limit: usize,
) -> Result<Page, Refusal> {
    let page = match &pattern {
        Ok(pattern) => scan(path, PageScan::search(offset, limit, pattern, context))?,
        Err(_) => scan(path, PageScan::range(offset, 0))?,
    };
    if page.total_lines > 0 && !matches!(pattern, Err(Refusal::Pattern(PatternError::Empty))) {
        check_offset(offset, &page)?;
    }
    pattern.map(|_| page)
}

fn first_line(offset: u64) -> LineNumber {
    LineNumber::new(offset).unwrap_or(LineNumber::of(0))
}

fn scan(path: &Path, mut scan: PageScan) -> Result<Page, Refusal> {
    let revision = Source::open(path)?.stream(|chunk| scan.feed(chunk).map_err(Refusal::from))?;
    Ok(scan.finish(revision)?)
}

fn check_offset(offset: LineNumber, page: &Page) -> Result<(), Refusal> {
    let past = PastTheEnd { requested_offset: offset, total_lines: page.total_lines };
    if offset.index() < page.total_lines { Ok(()) } else { Err(Refusal::Range(past)) }
}

/// `batch`: `request` is the JSON document.
pub fn batch(path: &Path, request: &[u8], mode: BatchMode) -> String {
    respond(path, run_batch(path, request, mode))
}

fn run_batch(path: &Path, request: &[u8], mode: BatchMode) -> Result<BatchReport, Refusal> {
    let request = BatchRequest::parse(request)?;
    let path = attempt(Step::Resolve, || fs::canonicalize(path))?;
    let mut file =
        Held::open(&path, if mode == BatchMode::Check { Access::Preview } else { Access::Write })?;
    let text = Text::new(file.read()?)?;
    let revision = LazyLock::new(|| digest::of(text.as_str()));
    let (claimed, is_large) = (request.claimed_revision(), text.as_str().len() >= HASH_ASIDE_BYTES);
    let check_proof = || match claimed {
        Some(claimed) if claimed != *revision => {
            Err(BatchError::StaleRevision { current: *revision })
        }
        _ => Ok(()),
    };
    // A large file is hashed while its replacement is written, so the proof is taken at its word
    // until then. It is checked before the rename, and before any refusal that it outranks.
    if !is_large {
        check_proof()?;
    }
    let splices = request
        .lower(&text, || claimed.unwrap_or_else(|| *revision))
        .or_else(|refusal| check_proof().and(Err(refusal)))?;
    let rewrite = splices.apply();
    let old = OldFile { held: &mut file, bytes: text.as_str().as_bytes() };
    let new = NewFile::of(rewrite.pieces().map(str::as_bytes));
    let changes = vec![FileChange { path: &path, old: Some(old), new: Some(new) }];
    if rewrite.hunks().is_empty() || mode == BatchMode::Check {
        check_proof()?;
        disk::check(&changes, &CommitOptions::default()).map_err(|error| error.cause)?;
        return Ok(BatchReport::new(&splices, &rewrite, mode, *revision));
    }
    let new_revision = LazyLock::new(|| digest::of_pieces(rewrite.pieces()));
    let staged = thread::scope(|scope| {
        if is_large {
            // These only fill the two cells, so a thread that cannot start costs nothing but time.
            _ = thread::Builder::new().spawn_scoped(scope, check_proof);
            _ = thread::Builder::new().spawn_scoped(scope, || *new_revision);
        }
        disk::stage(changes, &CommitOptions::default())
    });
    check_proof()?;
    let report = BatchReport::new(&splices, &rewrite, mode, *new_revision);
    let installed = staged.and_then(|staged| staged.install(|| ()));
    match installed.map_err(|error| (error.cause, error.not_taken_back.is_some())) {
        // The response has no field for a missing lock or sync, and the edit is made.
        Ok(_) => Ok(report),
        Err((cause, true)) => Err(Refusal::NotTakenBack(cause)),
        Err((DiskError::Changed, false)) => {
            let current = Source::open(&path).and_then(|source| source.read()).ok().map(digest::of);
            Err(BatchError::SourceChanged { current }.into())
        }
        Err((cause, false)) => Err(cause.into()),
    }
}

fn respond(path: &Path, answer: Result<impl Serialize, Refusal>) -> String {
    #[derive(Serialize)]
    struct Refused {
        ok: bool,
        error: &'static str,
        message: String,
        #[serde(flatten)]
        range: Option<PastTheEnd>,
    }

    let refusal = match answer {
        Ok(response) => return response_line(&response),
        Err(refusal) => refusal,
    };
    let (error, range) = match &refusal {
        Refusal::Batch(error) => return error.response(),
        Refusal::Disk(DiskError::Directory) => (Code::Directory, None),
        Refusal::Disk(_) | Refusal::NotTakenBack(_) => (Code::Io, None),
        Refusal::Text(error) => (error.code(), None),
        Refusal::Pattern(_) => (Code::Pattern, None),
        Refusal::Broad => (Code::BroadPattern, None),
        Refusal::Range(past) => (Code::Range, Some(*past)),
    };
    let message = format!("{}: {refusal}", excerpt(&path.to_string_lossy()));
    response_line(&Refused { ok: false, error: error.as_str(), message, range })
}
