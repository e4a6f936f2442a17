//! The map of a folder: outlines of its files, and a list of the others, on one page.
//!
//! As the tree grows, the outlines lose their inner definitions and then their smaller ones. In a
//! large tree only the files nearest the top have one, and the list gives folders in place of files.

use std::cmp::Reverse;
use std::path::Path;

use hledit_core::{Definition, DefinitionKind};

use crate::api::request::ReadRequest;
use crate::api::result::ReadResult;
use crate::call::Call;
use crate::diagnostic::{Error, ErrorKind, Notice};
use crate::files::version::Version;
use crate::files::walk::{Found, Walked, parallel};
use crate::render::note;
use crate::rows::{self, NOTICE_BYTES, PAGE_BYTES, outline_row};
use crate::syntax::Outline;

/// What a map may spend.
struct Budget {
    parsed_bytes: u64,
    header_bytes: usize,
    row_bytes: usize,
    list_bytes: usize,
}

/// For a tree whose source files all fit it.
const WHOLE: Budget = Budget {
    parsed_bytes: 4 << 20,
    header_bytes: 10 << 10,
    row_bytes: PAGE_BYTES,
    list_bytes: 2 << 10,
};

/// For any other, of which the list tells more than the outlines.
const TOP: Budget = Budget {
    parsed_bytes: 1 << 20,
    header_bytes: 1 << 10,
    row_bytes: 4 << 10,
    list_bytes: 12 << 10,
};

/// A header's pilcrow, tag and line break.
const TAG_BYTES: usize = 12;

/// A row shows this much of a definition's first line.
const TITLE_BYTES: usize = 120;

pub(super) fn read(call: &Call, request: &ReadRequest) -> Result<Vec<ReadResult>, Error> {
    let size = |found: &Found| Ok(Some(found.path.metadata().map_or(0, |it| it.len())));
    let Walked { kept, mut notices, .. } =
        call.walk(&request.paths, &[], request.hidden)?.run(size)?;
    let (chosen, budget) = choose(&kept);
    let mut files = Vec::from_iter(
        parallel::map(&chosen, |&found| File::of(call, found)).into_iter().flatten(),
    );
    let partial = files.iter().filter(|file| file.is_partial);
    let partial = partial.map(|file| file.found.result_name().to_owned());
    notices.extend(Notice::listing(Notice::PartlyOutlined, partial));
    if files.iter().any(|file| !file.definitions.is_empty()) {
        files.retain(|file| !file.definitions.is_empty());
    }

    let is_outlined =
        |found: &Found| files.binary_search_by(|it| it.found.path.cmp(&found.path)).is_ok();
    let others = kept.iter().filter(|(found, _)| !is_outlined(found));
    let others = Vec::from_iter(others.map(|(found, _)| found.result_name()));
    let list = (!others.is_empty())
        .then(|| Notice::NotOutlined(collapsed(&others, budget.list_bytes), budget.list_bytes));
    notices.extend(list);
    if files.is_empty() {
        return Err(Error::from(ErrorKind::NothingToOutline).noting(notices));
    }

    let mut notices = Vec::from_iter(notices.iter().map(|it| note(it, call.terms)));
    let said: usize = notices.iter().map(|it| it.message.len() + "note: \n".len()).sum();
    let headers: usize = files.iter().map(|file| header_bytes(file.found)).sum();
    let left_out = thin(
        &mut files,
        budget.row_bytes.min(PAGE_BYTES.saturating_sub(said + headers + NOTICE_BYTES)),
    );
    notices.extend((left_out > 0).then(|| note(&Notice::DefinitionsLeftOut(left_out), call.terms)));
    let mut results =
        Vec::from_iter(files.into_iter().map(|File { found, version, definitions, .. }| {
            call.store.keep(&found.path, &version);
            let content = definitions.into_iter().map(|(_, row)| row).collect();
            ReadResult { content, ..ReadResult::of(found.result_name(), &version, call.terms) }
        }));
    if let Some(last) = results.last_mut() {
        last.notices = notices;
    }
    Ok(results)
}

fn header_bytes(found: &Found) -> usize {
    rows::header_bytes(found.result_name()) + TAG_BYTES
}

/// The files to outline, in path order: code before prose, and the nearest and largest first.
fn choose(files: &[(Found, u64)]) -> (Vec<&Found>, Budget) {
    let is_code = |found: &Found| Outline::has_code(&found.path);
    let code = || files.iter().filter(|(found, _)| is_code(found));
    let fits = code().map(|(_, bytes)| bytes).sum::<u64>() <= WHOLE.parsed_bytes
        && code().map(|(found, _)| header_bytes(found)).sum::<usize>() <= WHOLE.header_bytes;
    let mut budget = if fits { WHOLE } else { TOP };
    let mut files = Vec::from_iter(files.iter().filter(|(found, _)| Outline::covers(&found.path)));
    files.sort_by_cached_key(|(found, bytes)| {
        (!is_code(found), found.path.iter().count(), Reverse(*bytes))
    });
    files.retain(|(found, bytes)| {
        let left = budget.parsed_bytes.checked_sub(*bytes);
        let left = left.zip(budget.header_bytes.checked_sub(header_bytes(found)));
        left.inspect(|left| (budget.parsed_bytes, budget.header_bytes) = *left).is_some()
    });
    files.sort_by(|(a, _), (b, _)| a.path.cmp(&b.path));
    (files.into_iter().map(|(found, _)| found).collect(), budget)
}

struct File<'f> {
    found: &'f Found,
    version: Version,
    /// Each with its row, in file order.
    definitions: Vec<(Definition, String)>,
    /// Whether a part of it does not parse.
    is_partial: bool,
}

impl<'f> File<'f> {
    fn of(call: &Call, found: &'f Found) -> Option<Self> {
        let version = call.load(found).ok()?;
        let outline = Outline::new(&found.path, &version.text, None).ok()?;
        let (mut listed, is_partial) = (outline.listed(), !outline.unread().is_empty());
        // A lock file has thousands of keys.
        listed.retain(|it| it.kind != DefinitionKind::Key);
        listed.dedup_by_key(|it| it.lines.start);
        let rows =
            Vec::from_iter(listed.iter().map(|it| outline_row(it, &version.text, TITLE_BYTES)));
        Some(Self {
            found,
            version,
            definitions: listed.into_iter().zip(rows).collect(),
            is_partial,
        })
    }
}

/// Leaves out definitions until their rows fit `room`, and says how many. A level of nesting goes
/// whole, but for the top one, of which each file keeps its largest.
fn thin(files: &mut [File], room: usize) -> usize {
    let mut rows = Vec::new();
    for (file, File { definitions, .. }) in files.iter().enumerate() {
        let mut by_size = Vec::from_iter(definitions.iter().enumerate());
        by_size.sort_by_key(|(_, (it, _))| (it.depth, Reverse(it.lines.len())));
        let ranked = by_size.into_iter().enumerate();
        rows.extend(
            ranked.map(|(rank, (index, (it, row)))| (it.depth, rank, file, index, row.len())),
        );
    }
    rows.sort_unstable();
    let mut bytes = 0;
    let first_over = rows.iter().position(|&(.., row_bytes)| {
        bytes += row_bytes;
        bytes > room
    });
    let kept = match first_over.map(|at| (at, rows[at].0)) {
        None => rows.len(),
        Some((at, 0)) => at,
        Some((_, depth)) => rows.partition_point(|row| row.0 < depth),
    };
    rows[kept..]
        .iter()
        .for_each(|&(_, _, file, index, _)| files[file].definitions[index].1.clear());
    rows.len() - kept
}

/// `paths`, which ascend, down to the greatest depth that fits `room`. A folder at that depth
/// stands for its files, as in `src/ (12)`.
fn collapsed(paths: &[&str], room: usize) -> Vec<String> {
    let at_depth = |depth: usize| {
        let folder =
            |path: &str| path.match_indices('/').nth(depth).map(|(at, _)| path[..=at].to_owned());
        let groups = paths.chunk_by(|a, b| folder(a).is_some() && folder(a) == folder(b));
        Vec::from_iter(groups.map(|group| match (group, folder(group[0])) {
            ([_, _, ..], Some(folder)) => format!("{folder} ({})", group.len()),
            _ => group[0].to_owned(),
        }))
    };
    let deepest = paths.iter().map(|path| Path::new(path).iter().count()).max().unwrap_or(0);
    let fits = |entries: &[String]| entries.iter().map(|it| it.len() + 2).sum::<usize>() <= room;
    let mut best = at_depth(0);
    for entries in (1..deepest).map(at_depth) {
        // One folder alone says nothing, so the next level is taken even if it has to be cut.
        if best.len() > 1 && !fits(&entries) {
            break;
        }
        best = entries;
    }
    // Where the list is cut, the folders say more than the files.
    if !fits(&best) {
        best.sort_by_key(|entry| !entry.ends_with(')'));
    }
    best
}
