//! What a file's grammar tells: blocks, symbols, the syntax probe, repair and structural rewrites.
//!
//! Nothing here touches a file. A path only names the language.

mod block;
mod capture;
mod error;
mod faults;
mod fit;
mod hazards;
mod items;
mod kinds;
mod language;
mod layout;
mod notes;
mod outline;
mod parse;
mod pattern;
mod python;
mod repair;
mod review;
mod rewriter;
mod template;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use hledit_core::{LineNumber, Splices, Text};

use self::block::Blocks;
pub(crate) use self::error::SyntaxError;
pub(crate) use self::language::Language;
use self::outline::Outline;
pub(crate) use self::outline::Symbol;
use self::parse::{Budget, Source};
pub(crate) use self::review::{Repair, review};
pub(crate) use self::rewriter::Rewriter;

/// One version of a file with its syntax tree.
pub(crate) struct Parsed<'t> {
    text: &'t Text,
    source: Source<'t>,
    blocks: OnceCell<Blocks>,
    /// The blocks of Markdown headings, by first line.
    sections: OnceCell<HashMap<usize, Range<usize>>>,
}

impl<'t> Parsed<'t> {
    /// Parses `text` in the language that `path` names.
    pub(crate) fn new(path: &Path, text: &'t Text) -> Result<Self, SyntaxError> {
        let language = Language::of(path).ok_or(SyntaxError::UnknownLanguage)?.refined(text);
        let source = Source::parse(language, text.as_str().into(), None, Budget::for_request())
            .map_err(SyntaxError::Unparsed)?;
        Ok(Self { text, source, blocks: OnceCell::new(), sections: OnceCell::new() })
    }

    /// The indexes of the lines of the block that starts on `line`.
    pub(crate) fn block(&self, line: LineNumber) -> Result<Range<usize>, SyntaxError> {
        match self.sections.get_or_init(|| outline::section_lines(self)).get(&line.index()) {
            Some(lines) => Ok(lines.clone()),
            None => self.blocks().at(line, self.text),
        }
    }

    /// Whether the code that starts on the line at `index` has a decorator or attribute above it.
    pub(crate) fn is_decorated(&self, index: usize) -> bool {
        self.blocks().is_decorated(index)
    }

    /// The file's functions, types and headings, in file order.
    pub(crate) fn outline(&self) -> Result<Vec<Symbol>, SyntaxError> {
        Ok(Outline::new(self)?.listed())
    }

    /// The items called `name`, which may be qualified, as in `Class.method` or `Type::method`.
    pub(crate) fn symbol(&self, name: &str) -> Result<Vec<Symbol>, SyntaxError> {
        Outline::new(self)?.find(name)
    }

    /// As [`review`], but with no second full parse if `splices` are against this very text.
    pub(crate) fn review<'s>(
        &self,
        path: &Path,
        splices: Splices<'s>,
        repair: Repair,
    ) -> (Splices<'s>, Vec<String>) {
        let old = std::ptr::eq(splices.text(), self.text).then_some(&self.source);
        review::review_from(old, path, splices, repair)
    }

    fn blocks(&self) -> &Blocks {
        self.blocks.get_or_init(|| Blocks::new(&self.source))
    }
}
