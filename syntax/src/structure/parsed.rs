//! One version of a file with its syntax tree.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use hledit_core::{LineNumber, Replacement, Rows, Structure, SyntaxRefusal, Text};

use crate::error::SyntaxError;
use crate::lang::language::Language;
use crate::lang::limits::Budget;
use crate::lang::parse::Source;
use crate::structure::attached::{Attachments, Item};
use crate::structure::block::Blocks;
use crate::structure::definitions::sections;
use crate::structure::replacement::{Lead, replacement};
use crate::structure::resent::resent_at;
use crate::structure::strings::string_lines;

/// One version of a file with its syntax tree.
pub struct Parsed<'t> {
    text: &'t Text,
    source: Source<'t>,
    blocks: OnceCell<Blocks>,
    attachments: OnceCell<Attachments>,
    /// The blocks of Markdown headings, by first line.
    sections: OnceCell<HashMap<usize, Range<usize>>>,
}

impl<'t> Parsed<'t> {
    /// Parses `text` in the language that `path` names.
    pub fn new(path: &Path, text: &'t Text) -> Result<Self, SyntaxError> {
        let language = Language::of(path).ok_or(SyntaxError::UnknownLanguage)?.refined(text);
        let source = Source::parse(language, text.as_str().into(), None, Budget::for_request())
            .map_err(SyntaxError::Unparsed)?;
        let (blocks, attachments, sections) = Default::default();
        Ok(Self { text, source, blocks, attachments, sections })
    }

    /// The indexes of the lines of the block that starts on `line`.
    pub(crate) fn starting_at(&self, line: LineNumber) -> Result<Range<usize>, SyntaxError> {
        let sections = || {
            let sections = sections(&self.source, self.text).into_iter();
            sections.map(|section| (section.title, section.lines)).collect()
        };
        match self.sections.get_or_init(sections).get(&line.index()) {
            Some(lines) => Ok(lines.clone()),
            None => self.blocks().at(line, self.text),
        }
    }

    /// The lines from `line` to the end of the block that it names, and the block's attachments.
    fn named_by(&self, line: LineNumber) -> Result<(Range<usize>, Option<&Item>), SyntaxError> {
        let (index, own) = (line.index(), self.starting_at(line));
        let item = match self.attachments().around(index) {
            Some(item) if item.named_by(index).is_some() => item,
            item => return Ok((own?, item.filter(|item| item.line == index))),
        };
        match (own, self.starting_at(LineNumber::of(item.line))) {
            (Ok(lines), _) if lines.end > item.line => Ok((lines, Some(item))),
            // No item follows, only a closing bracket or the end of the file.
            (own, Err(SyntaxError::NoBlock(_))) => Ok((own?, None)),
            (_, below) => Ok((index..below?.end, Some(item))),
        }
    }

    fn blocks(&self) -> &Blocks {
        self.blocks.get_or_init(|| Blocks::new(&self.source))
    }

    fn attachments(&self) -> &Attachments {
        self.attachments.get_or_init(|| Attachments::new(&self.source))
    }
}

impl Structure for Parsed<'_> {
    fn block(&self, line: LineNumber) -> Result<Range<usize>, SyntaxRefusal> {
        let (lines, item) = self.named_by(line)?;
        Ok(item.map_or(lines.start, Item::first_line)..lines.end)
    }

    fn replace_block(&self, line: LineNumber, rows: &Rows) -> Result<Replacement, SyntaxRefusal> {
        let (lines, item) = self.named_by(line)?;
        let Some(item) = item else {
            return Ok(Replacement { lines, rows: rows.clone(), notices: Vec::new() });
        };
        let language = self.source.language;
        let first = resent_at(self.text.line(item.line).unwrap_or_default(), rows, language);
        let lead = Lead::of(item, (rows, first), language);
        Ok(replacement(item, lines, (rows, &lead), self.text))
    }

    fn string_lines(&self) -> Vec<Range<usize>> {
        string_lines(self.source.tree.root_node(), self.source.language, &self.source.text)
    }
}
