//! The `out` of a rewrite. ast-grep's own templates cannot be bounded while they expand, indent
//! only with spaces, and shift the lines of string literals.

use std::ops::Range;

use ast_grep_core::NodeMatch;
use ast_grep_core::tree_sitter::StrDoc;
use hledit_core::MAX_FILE_BYTES;

use super::error::SyntaxError;
use super::kinds::{is_comment, is_literal};
use super::language::Language;
use super::parse::{indent_of, walk};

/// How far back the start of a line is looked for, so that minified code costs no more.
const MAX_LOOK_BACK: usize = 1024;

/// Bytes of an earlier text, and the bytes of a later one that took their place.
pub(super) type Replaced = (Range<usize>, Range<usize>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Metavariable {
    pub(super) name: String,
    /// Whether it is written `$$$NAME`.
    pub(super) many: bool,
}

impl Metavariable {
    /// The bytes of what it captured, unless that is nothing.
    pub(super) fn span(&self, found: &NodeMatch<StrDoc<Language>>) -> Option<Range<usize>> {
        let nodes = self.nodes(found);
        Some(nodes.first()?.range().start..nodes.last()?.range().end)
    }

    /// What it captured.
    pub(super) fn nodes<'t>(
        &self,
        found: &NodeMatch<'t, StrDoc<Language>>,
    ) -> Vec<ast_grep_core::Node<'t, StrDoc<Language>>> {
        match self.many {
            true => found.get_env().get_multiple_matches(&self.name),
            false => found.get_env().get_match(&self.name).cloned().into_iter().collect(),
        }
    }
}

impl std::fmt::Display for Metavariable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", if self.many { "$$$" } else { "$" }, hledit_core::excerpt(&self.name))
    }
}

/// Text with metavariables in it.
pub(super) struct Template {
    /// Each metavariable, after the text that leads up to it.
    parts: Vec<(String, Metavariable)>,
    tail: String,
}

impl Template {
    pub(super) fn new(text: &str) -> Self {
        let text = text.replace("\r\n", "\n");
        let (mut parts, mut done) = (Vec::new(), 0);
        for (at, _) in text.match_indices('$') {
            let rest = &text[at + 1..];
            if rest.starts_with(|c: char| c.is_ascii_uppercase() || c == '_') {
                let after =
                    rest.trim_start_matches(|c: char| matches!(c, 'A'..='Z' | '0'..='9' | '_'));
                let signs =
                    text[done..=at].bytes().rev().take(3).take_while(|&byte| byte == b'$').count();
                let name = rest[..rest.len() - after.len()].to_owned();
                parts.push((
                    text[done..at + 1 - signs].to_owned(),
                    Metavariable { name, many: signs == 3 },
                ));
                done = text.len() - after.len();
            }
        }
        Self { parts, tail: text[done..].to_owned() }
    }

    pub(super) fn metavariables(&self) -> impl Iterator<Item = &Metavariable> {
        self.parts.iter().map(|(_, metavariable)| metavariable)
    }

    pub(super) fn is_one_metavariable(&self) -> bool {
        matches!(&self.parts[..], [(before, _)] if before.trim().is_empty() && self.tail.trim().is_empty())
    }

    /// Writes this template to `output` in place of the bytes `replaced` of the match. `in_string`
    /// says of each of its line breaks whether it is inside a string.
    pub(super) fn expand(
        &self,
        found: &NodeMatch<StrDoc<Language>>,
        replaced: Range<usize>,
        in_string: &[bool],
        output: &mut Output,
    ) -> Result<(), SyntaxError> {
        let source = output.source;
        let margin = margin_at(source, replaced.start);
        let mut margins = in_string
            .iter()
            .map(|&inside| if inside { "" } else { margin })
            .chain(std::iter::repeat(margin));
        output.keep(output.done..replaced.start)?;
        // A capture that ends in a line comment needs its line break, or the next text joins the comment.
        let mut owed = "";
        let close_comment = |owed: &str, text: &str, output: &mut Output| {
            if text.starts_with('\n') { Ok(()) } else { output.push(owed) }
        };
        for (text, metavariable) in &self.parts {
            close_comment(std::mem::take(&mut owed), text, output)?;
            output.push_indented(text, "", &mut margins)?;
            let nodes = metavariable.nodes(found);
            let (Some(first), Some(last)) = (nodes.first(), nodes.last()) else { continue };
            let bytes = first.range().start..last.range().end.min(replaced.end);
            let captured = source.get(bytes.clone()).unwrap_or_default();
            let after = source.get(bytes.end..replaced.end).unwrap_or_default();
            if is_comment(last.get_inner_node()) && after.starts_with('\n') {
                owed = &after[..after.len() - after.trim_start().len()];
            }
            if !captured.contains('\n') {
                output.push(captured)?;
                continue;
            }
            let from = margin_at(source, bytes.start);
            let to = margin_at(&output.text, output.text.len()).to_owned();
            if from == to && bytes.start >= output.done {
                output.keep(bytes)?;
                continue;
            }
            let mut literals = Vec::new();
            for node in &nodes {
                walk(node.get_inner_node(), |node, _| {
                    literals.extend(is_literal(node).then(|| node.byte_range()));
                    !is_literal(node)
                });
            }
            let mut at = bytes.start;
            for line in captured.split_inclusive('\n') {
                let next = literals.partition_point(|literal| literal.end <= at);
                let is_text = literals.get(next).is_some_and(|literal| literal.start < at);
                match line
                    .strip_prefix(from)
                    .filter(|_| at > bytes.start && !is_text && line != "\n")
                {
                    Some(rest) => output.push(&to).and_then(|()| output.push(rest))?,
                    None => output.push(line)?,
                }
                at += line.len();
            }
        }
        close_comment(owed, &self.tail, output)?;
        output.push_indented(&self.tail, &source[replaced.end..], &mut margins)?;
        output.keep(replaced.end..replaced.end)
    }
}

/// The indentation of the line that byte `at` is on.
fn margin_at(text: &str, at: usize) -> &str {
    let from = at.saturating_sub(MAX_LOOK_BACK);
    match text.as_bytes()[from..at].iter().rposition(|&byte| byte == b'\n') {
        Some(newline) => indent_of(&text[from + newline + 1..at]),
        None if from == 0 => indent_of(&text[..at]),
        None => "",
    }
}

/// A new text being made from `source`, from the top down.
pub(super) struct Output<'s> {
    source: &'s str,
    text: String,
    changes: Vec<Replaced>,
    /// Where the last bytes that were kept end, in `source` and in `text`.
    done: usize,
    written: usize,
}

impl<'s> Output<'s> {
    pub(super) fn new(source: &'s str) -> Self {
        Self { source, text: String::new(), changes: Vec::new(), done: 0, written: 0 }
    }

    /// The new text, and where it differs from the source.
    pub(super) fn finish(mut self) -> Result<(String, Vec<Replaced>), SyntaxError> {
        self.keep(self.done..self.source.len())?;
        Ok((self.text, self.changes))
    }

    /// Copies `bytes` of the source. What was pushed since the last copy replaces what is skipped.
    fn keep(&mut self, bytes: Range<usize>) -> Result<(), SyntaxError> {
        let (old, new) = (self.done..bytes.start, self.written..self.text.len());
        if self.source[old.clone()] != self.text[new.clone()] {
            self.changes.push((old, new));
        }
        self.push(&self.source[bytes.clone()])?;
        (self.done, self.written) = (bytes.end, self.text.len());
        Ok(())
    }

    fn push(&mut self, text: &str) -> Result<(), SyntaxError> {
        if self.text.len() + text.len() > MAX_FILE_BYTES {
            return Err(SyntaxError::LargeResult);
        }
        self.text.push_str(text);
        Ok(())
    }

    /// Pushes `text` with the next of `margins` after each line break, but for empty lines.
    /// `following` is what will come after it.
    fn push_indented(
        &mut self,
        text: &str,
        following: &str,
        margins: &mut impl Iterator<Item = &'s str>,
    ) -> Result<(), SyntaxError> {
        let mut lines = text.split_inclusive('\n').peekable();
        while let Some(line) = lines.next() {
            self.push(line)?;
            let margin = line.ends_with('\n').then(|| margins.next()).flatten();
            if !lines.peek().unwrap_or(&following).starts_with('\n') {
                self.push(margin.unwrap_or_default())?;
            }
        }
        Ok(())
    }
}
