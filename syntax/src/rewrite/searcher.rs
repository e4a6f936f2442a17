//! Structural search: the matches of a pattern, with no rewrite.

use std::ops::Range;

use hledit_core::{LineNumber, Text, View};

use crate::error::SyntaxError;
use crate::lang::language::Language;
use crate::lang::limits::Budget;
use crate::rewrite::byte_edits::ByteEdits;
use crate::rewrite::notes::lines_at;
use crate::rewrite::op::Op;
use crate::rewrite::rewriter::{left, to_prepare};

/// A structural pattern. It matches what a [`Rewriter`](crate::Rewriter) would, and the matches
/// inside those too.
pub struct Searcher {
    op: Op,
}

/// What a [`Searcher`] found in one file.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Found {
    /// The indexes of each match's lines, in the order of their starts.
    pub matches: Vec<Range<usize>>,
    /// The other lines that look like a match, such as those with a qualified call.
    pub near: Vec<LineNumber>,
}

impl Searcher {
    /// Checks what does not depend on the language.
    pub fn new(pat: &str) -> Result<Self, SyntaxError> {
        Ok(Self { op: Op::new(pat, None)? })
    }

    /// Compiles the pattern. It must parse in one of `languages`, if there are any.
    pub fn prepare(&mut self, languages: &[Language]) -> Result<(), SyntaxError> {
        self.op.prepare(&to_prepare(languages))
    }

    /// Searches `text`. With no `language`, or one that the pattern does not parse in, there are
    /// only near matches: the lines that have the pattern's words.
    pub fn search(&self, language: Option<Language>, text: &Text) -> Result<Found, SyntaxError> {
        let (view, budget) = (View::new(text), Budget::for_request());
        let code = view.as_str();
        let Some(language) = language.map(|language| language.refined(text)) else {
            let near = lines_at(self.op.likely_matches(code).collect(), code);
            return Ok(Found { matches: Vec::new(), near });
        };
        let (found, mut near) = self.op.search(language, code, budget)?;
        let (mut line, mut counted) = (0, 0);
        let lines = found.into_iter().map(|bytes| {
            line += code[counted..bytes.start].matches('\n').count();
            counted = bytes.start;
            line..line + code[bytes].matches('\n').count() + 1
        });
        let matches: Vec<_> = lines.collect();
        let ops = std::slice::from_ref(&self.op);
        near.extend(
            left(ops, language, code, &ByteEdits::default(), budget)?.into_values().flatten(),
        );
        let mut near = lines_at(near, code);
        near.retain(|line| matches.binary_search_by_key(&line.index(), |it| it.start).is_err());
        Ok(Found { matches, near })
    }
}
