//! Lowering one target to splices against one version.

use std::collections::HashSet;
use std::marker::PhantomData;
use std::ops::Range;

use super::outcome::{Fault, Notice};
use super::request::{Edit, Quote, RowChecks};
use super::review::MAX_NOTICES;
use crate::dialect::content::{ContentError, replace_content};
use crate::dialect::ops::{Blocks, Clipboard, Ops};
use crate::dialect::pasted::pasted_line;
use crate::dialect::reindent::replace_reindented;
use crate::edit::splice::{Rows, Splices};
use crate::edit::view::SpanError;
use crate::history::carry::{Carry, Conflict, Obstacle};
use crate::history::steps::Fingerprint;
use crate::syntax::{Structure, Syntax};
use crate::text::hash::Tag;
use crate::text::lines::{LineNumber, Text};

/// An edit that names lines, by number or by text, and so can be carried.
#[derive(Clone, Copy)]
pub(super) enum LineEdit<'a> {
    Ops(&'a Ops),
    Content(Quote<'a>, Leniency),
}

/// What a content edit may do that is otherwise refused.
#[derive(Clone, Copy, Default)]
pub(super) struct Leniency {
    /// Take away the file's final newline.
    pub final_newline: bool,
    /// Land at another indentation.
    pub indent: bool,
}

/// An edit as splices, with what else it relies on.
pub(super) struct Lowered<'t> {
    pub splices: Splices<'t>,
    pub notices: Vec<Notice>,
    /// Lines that it copies or shifts.
    intact: Vec<Range<usize>>,
    /// Lines that an old string touches.
    quoted: Vec<Range<usize>>,
    blocks: Vec<FoundBlock>,
    new_path: Option<String>,
}

struct FoundBlock {
    named: usize,
    lines: Range<usize>,
    /// For a `replace block`, the caller's rows: they decide which decorators it takes.
    rows: Option<Rows>,
}

/// Refuses rows or a new string that no file should get.
pub(super) fn check_new_text<V, E>(edit: &Edit<V>, checks: RowChecks) -> Result<(), Fault<E>> {
    let (pasted, has_nul) = match (edit, edit.quote()) {
        (Edit::Ops(Ok(ops)), _) => {
            (ops.pasted_row(), ops.rows().any(|it| it.joined().contains('\0')))
        }
        (_, Some(Quote { old, new, .. })) => (pasted_line(new, old), new.contains('\0')),
        _ => (None, false),
    };
    match pasted.filter(|_| checks == RowChecks::On) {
        Some(line) => Err(Fault::Pasted(line)),
        None if has_nul => Err(Fault::Nul),
        None => Ok(()),
    }
}

impl LineEdit<'_> {
    pub fn lower<'t, E>(
        self,
        text: &'t Text,
        syntax: &dyn Syntax,
        clipboard: &mut Clipboard,
    ) -> Result<Lowered<'t>, Fault<E>> {
        match self {
            Self::Ops(ops) => {
                let mut finder = BlockFinder::new(text, syntax);
                let (splices, intact) = ops.lower(text, &mut finder, clipboard)?;
                let BlockFinder { found: blocks, mut notices, .. } = finder;
                notices.truncate(MAX_NOTICES);
                let new_path = ops.new_path().map(str::to_owned);
                Ok(Lowered { notices, intact, blocks, new_path, ..Lowered::of(splices) })
            }
            Self::Content(Quote { old, new, matches, pattern }, leniency) => {
                let exact = match pattern {
                    Some(pattern) => pattern.splices(text, matches),
                    None => replace_content(text, old, new, matches),
                };
                let (touched, notices) = match exact {
                    Err(miss @ ContentError::NoMatch(_))
                        if leniency.indent && pattern.is_none() =>
                    {
                        let found =
                            replace_reindented(text, old, new).ok_or(Fault::Content(miss))?;
                        (
                            found.splices,
                            vec![Notice::Reindented { line: found.line, width: found.width }],
                        )
                    }
                    exact => (exact.map_err(Fault::Content)?, Vec::new()),
                };
                if touched.final_newline() == Some(false) && !leniency.final_newline {
                    return Err(Fault::Content(SpanError::FinalNewline.into()));
                }
                let quoted = touched.as_slice().iter().map(|splice| splice.old.clone()).collect();
                // The lines that it only quotes must keep their terminators.
                Ok(Lowered { quoted, notices, ..Lowered::of(touched.minimal()) })
            }
        }
    }
}

impl<'t> Lowered<'t> {
    pub fn of(splices: Splices<'t>) -> Self {
        Self {
            splices,
            notices: vec![],
            intact: vec![],
            quoted: vec![],
            blocks: vec![],
            new_path: None,
        }
    }

    /// The lines that the edit names.
    pub fn lines(&self) -> Vec<Range<usize>> {
        let mut lines: Vec<_> = self.splices.as_slice().iter().map(|it| it.old.clone()).collect();
        lines.extend(self.quoted.iter().chain(&self.intact).cloned());
        lines.sort_by_key(|lines| lines.start);
        lines
    }

    /// What it asks of `version`. With no splices, that is to copy lines or to rename the file.
    pub fn fingerprint(&self, version: Tag) -> Fingerprint {
        match self.splices.as_slice() {
            [] => Fingerprint::of_reading(version, &self.intact, self.new_path.as_deref()),
            _ => Fingerprint::of_splices(version, &self.splices),
        }
    }

    pub fn carry(&self) -> Carry<'_> {
        let named_lines = self.blocks.iter().map(|block| block.named);
        Carry::new(&self.splices, &self.intact).quoting(&self.quoted).watching(named_lines)
    }

    /// Refuses a block op whose block has grown in `current`, though its old lines are intact. A
    /// Python function may have gained a last line, and any block a decorator.
    pub fn check_blocks(
        &self,
        carry: &Carry,
        current: &Text,
        syntax: &dyn Syntax,
    ) -> Result<(), Conflict> {
        let structure = (!self.blocks.is_empty()).then(|| syntax.parse(current).ok()).flatten();
        let Some(structure) = structure else { return Ok(()) };
        let (snapshot, written) = (self.splices.text(), self.splices.as_slice());
        let carried: Vec<_> = carry.lines().collect();
        let taken_whole: HashSet<_> = self.intact.iter().collect();
        for (block, named) in self.blocks.iter().zip(carry.watched()) {
            let Some(named) = *named else { continue };
            // A block is the lines of its splice, or ends at its insert, or is copied or shifted whole.
            let at = written.partition_point(|splice| splice.old.end < block.lines.end);
            let splice = written.get(at).filter(|splice| splice.old.end == block.lines.end);
            let end = splice.map_or(named + (block.lines.end - block.named), |_| carried[at].end);
            let start = named.saturating_sub(block.named.saturating_sub(block.lines.start));
            let is_insert = splice.is_some_and(|splice| splice.old.is_empty())
                && !taken_whole.contains(&block.lines);
            let now = match &block.rows {
                Some(rows) => {
                    structure.replace_block(LineNumber::of(named), rows).map(|it| it.lines)
                }
                None => structure.block(LineNumber::of(named)),
            };
            let now = now.ok();
            let has_grown = match &now {
                Some(now) => now.end > end || (now.start < start && !is_insert),
                // If the syntax has been broken since, any new line below may be the block's.
                None => current.line(end) != snapshot.line(block.lines.end),
            };
            if has_grown {
                let (written, near) = (block.lines.clone(), now.unwrap_or(start..end));
                return Err(Conflict { obstacle: Obstacle::Doubt, written, near });
            }
        }
        Ok(())
    }
}

/// Parses the text when the first op needs that, and notes each block that it gives.
struct BlockFinder<'t, 's, E> {
    text: &'t Text,
    syntax: &'s dyn Syntax,
    structure: Option<Box<dyn Structure + 't>>,
    strings: Option<Vec<Range<usize>>>,
    found: Vec<FoundBlock>,
    notices: Vec<Notice>,
    error: PhantomData<E>,
}

impl<'t, 's, E> BlockFinder<'t, 's, E> {
    fn new(text: &'t Text, syntax: &'s dyn Syntax) -> Self {
        let (found, notices) = (Vec::new(), Vec::new());
        Self { text, syntax, structure: None, strings: None, found, notices, error: PhantomData }
    }

    fn structure(&mut self) -> Result<&dyn Structure, Fault<E>> {
        let structure = match self.structure.take() {
            Some(structure) => structure,
            None => self.syntax.parse(self.text).map_err(Fault::Syntax)?,
        };
        Ok(&**self.structure.insert(structure))
    }

    fn note(&mut self, named: LineNumber, lines: &Range<usize>, rows: Option<Rows>) {
        self.found.push(FoundBlock { named: named.index(), lines: lines.clone(), rows });
        self.notices.push(Notice::Block(lines.clone()));
    }
}

impl<E> Blocks for BlockFinder<'_, '_, E> {
    type Error = Fault<E>;

    fn block(&mut self, line: LineNumber) -> Result<Range<usize>, Fault<E>> {
        let lines = self.structure()?.block(line).map_err(Fault::Syntax)?;
        self.note(line, &lines, None);
        Ok(lines)
    }

    fn replacement(
        &mut self,
        line: LineNumber,
        rows: &Rows,
    ) -> Result<(Range<usize>, Rows), Fault<E>> {
        let replacement = self.structure()?.replace_block(line, rows).map_err(Fault::Syntax)?;
        self.note(line, &replacement.lines, Some(rows.clone()));
        self.notices.extend(replacement.notices.into_iter().map(Notice::Syntax));
        Ok((replacement.lines, replacement.rows))
    }

    fn string_lines(&mut self) -> &[Range<usize>] {
        if self.strings.is_none() {
            let strings = self.structure().map(Structure::string_lines).ok();
            let quotes = ["\"\"\"", "'''"];
            if strings.is_none() && quotes.iter().any(|quote| self.text.as_str().contains(quote)) {
                self.notices.push(Notice::StringsUnknown);
            }
            self.strings = Some(strings.unwrap_or_default());
        }
        self.strings.as_deref().unwrap_or_default()
    }
}
