//! A replace with no tag: finding the files that hold each old string, and making a job of each.
//!
//! The search holds no locks. It only chooses the files: the planner looks for each old string
//! again in the locked file, so another writer's change is kept, or the whole call is refused.

use std::path::Path;
use std::rc::Rc;

use hledit_core::plan::Edit;
use hledit_core::{
    ContentError, Extent, LineNumber, Matches, PatternSyntax, Splices, Substitution, Text,
    TextError, View, count_breaks, replace_content,
};
use memchr::memmem::{self, Finder};

use crate::api::request::{MAX_TARGETS, TextEdit, not_empty, within};
use crate::call::Call;
use crate::diagnostic::{ArgumentError, Error, ErrorKind, Notice};
use crate::files::walk::{Found, Walked, passed_over};
use crate::transaction::{Job, Place};

const MAX_PAIRS: usize = 1000;

/// All the new versions are in memory at once.
const MAX_TOTAL_BYTES: usize = 1 << 30;

struct Pair<'e> {
    old: &'e str,
    new: &'e str,
    finder: Sought,
}

/// How an old string is found in a [`View`].
enum Sought {
    Text(Box<Finder<'static>>),
    Pattern(Box<Substitution>),
}

/// One pair's matches in one file, as the pairs before it leave that file.
struct Hit {
    pair: usize,
    first_line: LineNumber,
    /// The file is no larger than this afterwards.
    most_bytes: usize,
}

enum Finding {
    Hits(Vec<Hit>),
    /// The file cannot be edited, and may hold an old string.
    Unusable,
}

pub(super) fn jobs(call: &Call, edit: &TextEdit) -> Result<(Vec<Job>, Vec<Notice>), Error> {
    let pairs = pairs(edit)?;
    // Each pair's jobs share one compiled pattern.
    let patterns = Vec::from_iter(pairs.iter().map(|pair| match &pair.finder {
        Sought::Text(_) => None,
        Sought::Pattern(it) => Some(Rc::new(Substitution::clone(it))),
    }));
    let job = |shown: &str, path: &Path, pair: usize| {
        let place = Place { shown: shown.to_owned(), path: path.to_owned() };
        let (old, new) = (pairs[pair].old.to_owned(), pairs[pair].new.to_owned());
        let matches = if edit.replace_all { Matches::All } else { Matches::Only };
        let edit = match &patterns[pair] {
            Some(pattern) => Edit::Substitute(pattern.clone(), matches),
            None => Edit::Content { old, new, matches },
        };
        Job::new(place, None, edit)
    };
    // One file needs no search, and the planner's refusal can show the closest text in it.
    if let Some(shown) = only_file(call, edit)? {
        let path = call.scope.resolve(shown).map_err(|kind| kind.at(shown))?;
        let tag = edit.file_hash.as_ref().map(|written| call.file_hash(written, &path));
        let mut jobs = Vec::from_iter((0..pairs.len()).map(|pair| job(shown, &path, pair)));
        jobs[0].tag = tag.transpose().map_err(|kind| kind.at(shown))?;
        return Ok((jobs, Vec::new()));
    }

    let walk = call.walk(&edit.paths, &edit.globs, edit.hidden)?;
    let examine = |found: &Found| examine(call, found, &pairs, edit.regex);
    let Walked { kept, skipped, mut notices } = walk.run(examine)?;
    let hidden = walk.hidden(&kept, examine);
    let matching =
        hidden.iter().filter(|(_, it)| matches!(it, Finding::Hits(_) | Finding::Unusable));
    notices.extend(passed_over(matching.map(|(found, _)| found), Found::result_name));
    let unusable = kept.iter().filter(|(_, it)| matches!(it, Finding::Unusable));
    let unusable = unusable.map(|(found, _)| found.result_name().to_owned());
    notices.extend(Notice::listing(Notice::SkippedMatches, unusable));
    notices.extend((skipped > 0).then_some(Notice::Unsearched(skipped)));

    let hits = Vec::from_iter(kept.iter().flat_map(|(found, finding)| {
        let hits = if let Finding::Hits(hits) = finding { &hits[..] } else { &[] };
        hits.iter().map(move |hit| (found, hit))
    }));
    if let Err(error) = check(edit, &hits) {
        return Err(error.noting(notices));
    }
    let jobs = hits.iter().map(|(it, hit)| job(it.result_name(), &it.path, hit.pair));
    Ok((jobs.collect(), notices))
}

fn only_file<'e>(call: &Call, edit: &'e TextEdit) -> Result<Option<&'e str>, ArgumentError> {
    let is_file = |path| call.scope.resolve(path).is_ok_and(|path| path.is_file());
    match (&edit.paths[..], &edit.file_hash) {
        ([path], Some(_)) => Ok(Some(path)),
        ([path], None) if is_file(path) => Ok(Some(path)),
        (_, None) => Ok(None),
        _ => Err(ArgumentError::Value { key: "paths", wanted: "one file, when there is a tag" }),
    }
}

fn pairs(edit: &TextEdit) -> Result<Vec<Pair<'_>>, ErrorKind> {
    not_empty("pairs", &edit.pairs)?;
    not_empty("paths", &edit.paths)?;
    within(edit.pairs.len(), MAX_PAIRS, "pairs in one replace")?;
    within(edit.paths.len(), MAX_TARGETS, "paths in one replace")?;
    let pairs = edit.pairs.iter().map(|pair| (&pair.old_string, &pair.new_string));
    let syntax = if edit.regex { PatternSyntax::Re2 } else { PatternSyntax::Literal };
    let extent = if edit.word { Extent::Words } else { Extent::Anywhere };
    let pairs = pairs.map(|(old, new)| {
        let finder = match (syntax, extent) {
            _ if old.is_empty() => return Err(ContentError::EmptyOld.into()),
            (PatternSyntax::Literal, Extent::Anywhere) => {
                Sought::Text(Box::new(Finder::new(&old.replace("\r\n", "\n")).into_owned()))
            }
            _ => Sought::Pattern(Box::new(Substitution::new(old, new, syntax, extent)?)),
        };
        Ok(Pair { old, new, finder })
    });
    pairs.collect()
}

/// Refuses a pair that is in no file, or in several when it must occur once.
fn check(edit: &TextEdit, hits: &[(&Found, &Hit)]) -> Result<(), Error> {
    let mut by_pair = vec![Vec::new(); edit.pairs.len()];
    hits.iter().for_each(|hit| by_pair[hit.1.pair].push(hit));
    for (pair, hits) in edit.pairs.iter().zip(by_pair) {
        let (old, files) = (hledit_core::excerpt(&pair.old_string), hits.len());
        if files == 0 {
            return Err(ErrorKind::InNoFile { old }.into());
        }
        if files > 1 && !edit.replace_all {
            let places =
                hits.iter().map(|(it, hit)| format!("{}:{}", it.result_name(), hit.first_line));
            let places = Notice::listing(Notice::Occurrences, places);
            return Err(Error::from(ErrorKind::InSeveralFiles { old, files }).noting(places));
        }
    }
    within(
        hits.len(),
        MAX_TARGETS,
        "files to change, counted once for each pair; narrow the paths",
    )?;
    let bytes = hits.iter().map(|(_, hit)| hit.most_bytes).fold(0, usize::saturating_add);
    Ok(within(bytes, MAX_TOTAL_BYTES, "bytes in the files of one replace; narrow the paths")?)
}

fn examine(
    call: &Call,
    found: &Found,
    pairs: &[Pair],
    is_regex: bool,
) -> Result<Option<Finding>, ErrorKind> {
    match call.load(found) {
        Ok(version) => {
            Ok(Some(hits(version.text, pairs)).filter(|it| !it.is_empty()).map(Finding::Hits))
        }
        Err(fault) if found.named => Err(fault),
        Err(fault) => {
            let is_binary = matches!(fault, ErrorKind::Text(TextError::Binary));
            let may_hold = |bytes: Vec<u8>| match is_regex {
                true => {
                    let lossy = String::from_utf8_lossy(&bytes).replace(['\0', '\r'], "");
                    pairs.iter().any(|it| it.first_in(&lossy).is_some())
                }
                false => pairs.iter().any(|it| it.may_be_in(&bytes, is_binary)),
            };
            Ok(found.bytes().is_none_or(may_hold).then_some(Finding::Unusable))
        }
    }
}

fn hits(mut text: Text, pairs: &[Pair]) -> Vec<Hit> {
    let (mut hits, mut later) = (Vec::new(), pairs.iter().enumerate());
    loop {
        let view = View::new(&text);
        let flat = view.as_str();
        let next = later.find_map(|(index, pair)| Some((index, pair, pair.first_in(flat)?)));
        let Some((index, pair, at)) = next else { return hits };
        hits.push(Hit {
            pair: index,
            first_line: LineNumber::of(count_breaks(&flat.as_bytes()[..at])),
            most_bytes: text.as_str().len().saturating_add(pair.most_added(flat)),
        });
        if later.len() == 0 {
            return hits;
        }
        // A pair that cannot be applied is left to the planner to refuse.
        let splices = pair.splices(&text).ok();
        let edited = splices.and_then(|it| Text::new(it.minimal().apply().to_text()).ok());
        text = edited.unwrap_or(text);
    }
}

impl Pair<'_> {
    fn first_in(&self, flat: &str) -> Option<usize> {
        match &self.finder {
            Sought::Text(finder) => finder.find(flat.as_bytes()),
            Sought::Pattern(pattern) => pattern.starts(flat).next(),
        }
    }

    fn most_added(&self, flat: &str) -> usize {
        match &self.finder {
            Sought::Text(finder) => {
                finder.find_iter(flat.as_bytes()).count().saturating_mul(self.new.len())
            }
            Sought::Pattern(pattern) => pattern.new_len(flat).saturating_sub(flat.len()),
        }
    }

    fn splices<'t>(&self, text: &'t Text) -> Result<Splices<'t>, ContentError> {
        match &self.finder {
            Sought::Text(_) => replace_content(text, self.old, self.new, Matches::All),
            Sought::Pattern(pattern) => pattern.splices(text, Matches::All),
        }
    }

    /// Whether `old` may be in bytes that do not decode. Of text in an unknown encoding, only the
    /// parts that are ASCII can be recognised. What passes for binary may be UTF-16 with no BOM.
    fn may_be_in(&self, bytes: &[u8], is_binary: bool) -> bool {
        let is_unknown = |c: char| c == '\r' || c == '\n' || !is_binary && !c.is_ascii();
        let has = |part: &[u8]| memmem::find(bytes, part).is_some();
        let part = self.old.split(is_unknown).max_by_key(|part| part.len()).unwrap_or_default();
        let utf16 = Vec::from_iter(part.encode_utf16().flat_map(u16::to_le_bytes));
        has(part.as_bytes()) || is_binary && has(&utf16)
    }
}
