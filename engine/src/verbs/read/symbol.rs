//! The definitions of one name in a whole tree.
//!
//! A parse costs about two hundred times a search. So a walk finds the files that have the name, and
//! those are parsed a few at a time, the likely ones first, and only until the page is full.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use hledit_core::{Definition, LineNumber, excerpt};
use memchr::memmem;

use super::near_names::near_names;
use crate::api::request::ReadRequest;
use crate::api::result::ReadResult;
use crate::call::Call;
use crate::diagnostic::{ArgumentError, Error, ErrorKind, Notice};
use crate::files::version::Version;
use crate::files::walk::{Found, Walked, parallel, passed_over};
use crate::render::note;
use crate::render::read::label;
use crate::rows::{self, LINE_BYTES, NOTICE_BYTES, PAGE_BYTES, TRAILER_BYTES};
use crate::syntax::{Outline, may_define, search_word};

/// How many files are parsed before the page is looked at again.
const BATCH_FILES: usize = 8;

/// The highest [rank](hledit_core::DefinitionKind::rank).
const LAST_RANK: u8 = 2;

/// A file that has the words of the name.
struct Candidate {
    /// Whether it may define a function or a type of that name.
    is_likely: bool,
    parsed: OnceLock<Parsed>,
}

enum Parsed {
    Defines(Box<Version>, Vec<Definition>),
    Lacks,
    Failed,
}

pub(super) fn read(
    call: &Call,
    request: &ReadRequest,
    name: &str,
) -> Result<Vec<ReadResult>, Error> {
    let words = words(name);
    let examine = |found: &Found| examine(call, found, name, &words);
    let walk = call.walk(&request.paths, &[], request.hidden)?;
    let Walked { kept, mut notices, .. } = walk.run(examine)?;
    let hidden = walk.hidden(&kept, examine);

    // Up to four notices are still to come: of two kinds of file set aside, of those that do not
    // parse, and of the next page.
    let mut page = Page::new(request, PAGE_BYTES - (notices.len() + 4) * NOTICE_BYTES);
    let (mut unparsed, mut rank) = (BTreeSet::new(), 0);
    loop {
        let files = Vec::from_iter(kept.iter().filter(|(_, it)| rank > 0 || it.is_likely));
        let parsed = files.chunks(BATCH_FILES).flat_map(|batch| {
            parallel::map(batch, |&(found, it)| {
                (found, it.parsed.get_or_init(|| parse(call, found, name)))
            })
        });
        for (found, parsed) in parsed {
            match parsed {
                Parsed::Defines(version, list) if list[0].kind.rank() <= rank => {
                    page.add(call, found, version, list);
                }
                Parsed::Failed => _ = unparsed.insert(found.result_name().to_owned()),
                _ => {}
            }
            if page.next_skip.is_some() {
                break;
            }
        }
        if page.seen > 0 || rank == LAST_RANK {
            break;
        }
        rank += 1;
    }

    let hidden = hidden.iter().filter(|(_, it)| rank > 0 || it.is_likely);
    notices.extend(passed_over(hidden.map(|(found, _)| found), Found::result_name));
    notices.extend(Notice::listing(Notice::Unparsed, unparsed));
    notices.extend(page.next_skip.map(Notice::MoreDefinitions));
    match page.results.last_mut() {
        Some(last) => last.notices.extend(notices.iter().map(|it| note(it, call.terms))),
        None if page.seen > 0 => {
            let wanted = "less than the number of definitions";
            return Err(ArgumentError::Value { key: "skip", wanted }.into());
        }
        None => {
            let (name, closest) = (excerpt(name), near_names(call, &walk, name)?);
            return Err(Error::from(ErrorKind::NoDefinition { name, closest }).noting(notices));
        }
    }
    Ok(page.results)
}

/// The words that a file has if it defines `name`: the last, and that of the class before it.
fn words(name: &str) -> Vec<String> {
    let last = search_word(name);
    let before = name.rfind(&last).map(|at| &name[..at]);
    let outer = before.and_then(|it| it.strip_suffix("::").or_else(|| it.strip_suffix('.')));
    let outer = outer.map(search_word);
    [last].into_iter().chain(outer).filter(|word| !word.is_empty()).collect()
}

fn examine(
    call: &Call,
    found: &Found,
    name: &str,
    words: &[String],
) -> Result<Option<Candidate>, ErrorKind> {
    if !found.named && !Outline::covers(&found.path) {
        return Ok(None);
    }
    let candidate = |text: &str| {
        words.iter().all(|word| has_word(text, word)).then(|| Candidate {
            is_likely: may_define(&found.path, text, name),
            parsed: OnceLock::new(),
        })
    };
    match call.load(found) {
        Ok(version) => Ok(candidate(version.text.as_str())),
        Err(fault) if found.named => Err(fault),
        // It will fail again when it is to be parsed, and be named then.
        Err(_) => Ok(match found.bytes() {
            Some(bytes) => candidate(&String::from_utf8_lossy(&bytes)),
            None => Some(Candidate { is_likely: true, parsed: OnceLock::new() }),
        }),
    }
}

fn has_word(text: &str, word: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    memmem::find_iter(text.as_bytes(), word.as_bytes())
        .any(|at| !text[..at].ends_with(is_word) && !text[at + word.len()..].starts_with(is_word))
}

fn parse(call: &Call, found: &Found, name: &str) -> Parsed {
    let Ok(version) = call.load(found) else { return Parsed::Failed };
    let Ok(outline) = Outline::new(&found.path, &version.text, None) else { return Parsed::Failed };
    let (text, word) = (&version.text, search_word(name));
    let mut unread = outline.unread().iter().flat_map(|lines| lines.clone());
    match outline.named(name) {
        list if !list.is_empty() => Parsed::Defines(Box::new(version), list),
        _ if unread.any(|line| text.line(line).is_some_and(|it| has_word(it, &word))) => {
            Parsed::Failed
        }
        _ => Parsed::Lacks,
    }
}

/// A reply that is being filled. Only its first definition is ever cut to fit.
struct Page<'r> {
    request: &'r ReadRequest,
    results: Vec<ReadResult>,
    room: usize,
    /// How many definitions come before the next one, on this page and earlier ones.
    seen: usize,
    next_skip: Option<usize>,
}

impl<'r> Page<'r> {
    fn new(request: &'r ReadRequest, room: usize) -> Self {
        Self { request, results: Vec::new(), room, seen: 0, next_skip: None }
    }

    fn add(&mut self, call: &Call, found: &Found, version: &Version, list: &[Definition]) {
        let mut result = ReadResult::of(found.result_name(), version, call.terms);
        let (mut overhead, mut shown) = (result.header.len() + TRAILER_BYTES, 0);
        let mut rows_left = self.request.limit.unwrap_or(usize::MAX);
        for definition in list {
            if self.seen < self.request.skip {
                self.seen += 1;
                continue;
            }
            let is_first = self.seen == self.request.skip;
            let offset = self.request.offset.filter(|_| is_first).and_then(LineNumber::new);
            let start = definition.lines.start.max(offset.map_or(shown, LineNumber::index));
            let lines = start.min(definition.lines.end)..definition.lines.end;
            let (label, mut content, mut next) = (label(definition), String::new(), None);
            let room = self.room.saturating_sub(overhead + label.len());
            for (index, row) in rows::rows(&version.text, lines, LINE_BYTES) {
                let fits = content.len() + row.len() <= room;
                if !fits && !is_first {
                    self.next_skip = Some(self.seen);
                }
                if !fits || rows_left == 0 {
                    next = Some(LineNumber::of(index).get());
                    break;
                }
                content += &row;
                rows_left -= 1;
            }
            if self.next_skip.is_some() {
                break;
            }
            // The rows of a method do not show its class.
            if definition.name.contains('.') && !content.is_empty() {
                result.label(result.content.len(), definition, label);
            }
            result.content += &content;
            result.next_offset = result.next_offset.or(next);
            (self.room, overhead, shown) = (room - content.len(), 0, definition.lines.end);
            self.seen += 1;
        }
        if overhead == 0 {
            call.store.keep(&found.path, version);
            self.results.push(result);
        }
    }
}
