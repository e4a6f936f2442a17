//! Finds the matching lines of a block in one pass.
//!
//! Nothing in a compiled pattern matches LF, and its anchors hold at the ends of every line. So a
//! match anywhere in the block is a match of one line alone.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memmem};
use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::{Input, meta};
use regex_syntax::hir::HirKind;

use crate::error::PatternError;
use crate::lower::lower;
use crate::tree::Node;

/// 128 MiB, which is also what Go allows a compiled pattern.
pub(crate) const MAX_AUTOMATON_BYTES: usize = 134_217_728;

#[derive(Clone, Debug)]
pub(crate) enum Matcher {
    Text(Box<memmem::Finder<'static>>),
    Regex(meta::Regex),
}

impl Matcher {
    pub(crate) fn new(tree: &Node) -> Result<Self, PatternError> {
        let hir = lower(tree);
        if let HirKind::Literal(text) = hir.kind() {
            return Ok(Self::Text(Box::new(memmem::Finder::new(&text.0).into_owned())));
        }
        // The lazy DFA builds only the states that a search visits, so it needs no help from the
        // engines that build theirs up front or that find groups.
        let config = meta::Config::new()
            .dfa(false)
            .onepass(false)
            .backtrack(false)
            .utf8_empty(false)
            .which_captures(WhichCaptures::Implicit)
            .nfa_size_limit(Some(MAX_AUTOMATON_BYTES));
        let regex = meta::Builder::new().configure(config).build_from_hir(&hir);
        regex.map(Self::Regex).map_err(|_| PatternError::TooLarge)
    }

    pub(crate) fn matching_lines<'a>(&'a self, block: &'a str) -> impl Iterator<Item = usize> + 'a {
        let text = with_lf_terminators(block.as_bytes());
        let (mut start, mut line) = (0, 0);
        std::iter::from_fn(move || {
            let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
            // What follows a final LF is no line.
            let Some(hit) = self.find(rest.strip_suffix(b"\n").unwrap_or(rest)) else {
                start = text.len();
                return None;
            };
            let (before, after) = rest.split_at(hit);
            let found = line + memchr_iter(b'\n', before).count();
            start += hit + memchr(b'\n', after).unwrap_or(after.len()) + 1;
            line = found + 1;
            Some(found)
        })
    }

    /// An offset within the first line that matches, or at its end.
    pub(crate) fn find(&self, lines: &[u8]) -> Option<usize> {
        match self {
            Self::Text(finder) => finder.find(lines),
            Self::Regex(regex) => {
                let input = Input::new(lines).earliest(true);
                regex.search_half(&input).map(|half| half.offset())
            }
        }
    }
}

fn with_lf_terminators(block: &[u8]) -> Cow<'_, [u8]> {
    let mut crlfs =
        memchr_iter(b'\r', block).filter(|&at| block[at..].starts_with(b"\r\n")).peekable();
    if crlfs.peek().is_none() {
        return Cow::Borrowed(block);
    }
    let mut text = Vec::with_capacity(block.len());
    let mut start = 0;
    for at in crlfs {
        text.extend_from_slice(&block[start..at]);
        start = at + 1;
    }
    text.extend_from_slice(&block[start..]);
    Cow::Owned(text)
}
