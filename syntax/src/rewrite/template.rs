//! The `out` of a rewrite. ast-grep's own templates cannot be bounded while they expand, indent
//! only with spaces, and shift the lines of string literals.

use std::ops::Range;

use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_core::{Node, NodeMatch};
use ast_grep_language::SupportLang::{Python, Rust};

use crate::error::SyntaxError;
use crate::lang::kinds::{is_bare_list, is_comment, is_literal};
use crate::lang::language::Language;
use crate::lang::lines::{indent_of, starts_line};
use crate::lang::walk::walk;
use crate::rewrite::byte_edits::Output;
use crate::rewrite::capture::Metavariable;

/// How far back the start of a line is looked for, so that minified code costs no more.
const MAX_LOOK_BACK: usize = 1024;

/// Text with metavariables in it.
pub(crate) struct Template {
    /// Each metavariable, after the text that leads up to it.
    parts: Vec<(String, Metavariable)>,
    tail: String,
    /// Whether it was put together for one match, in the layout of that match's lists.
    is_laid_out: bool,
}

impl Template {
    pub(crate) fn new(text: &str) -> Self {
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
        Self { parts, tail: text[done..].to_owned(), is_laid_out: false }
    }

    /// Adds `written`, which may have metavariables, and then `literal`, which is only text.
    pub(crate) fn append(&mut self, written: &str, literal: &str) {
        let Self { parts, tail, .. } = Self::new(written);
        self.is_laid_out = true;
        for (text, metavariable) in parts {
            self.parts.push((std::mem::take(&mut self.tail) + &text, metavariable));
        }
        self.tail.extend([&tail, literal]);
    }

    pub(crate) fn metavariables(&self) -> impl Iterator<Item = &Metavariable> {
        self.parts.iter().map(|(_, metavariable)| metavariable)
    }

    pub(crate) fn is_one_metavariable(&self) -> bool {
        matches!(&self.parts[..], [(before, _)] if before.trim().is_empty() && self.tail.trim().is_empty())
    }

    /// Writes this template to `output` in place of the bytes `replaced` of the match. `in_string`
    /// says of each of its line breaks whether it is inside a string, and `comments` are those of
    /// the match that it has as text. The result is where in `output` each capture of one node went,
    /// and that node.
    pub(crate) fn expand<'t>(
        &self,
        found: &NodeMatch<'t, StrDoc<Language>>,
        replaced: Range<usize>,
        (in_string, comments): (&[bool], &[tree_sitter::Node]),
        output: &mut Output,
    ) -> Result<Vec<(Range<usize>, tree_sitter::Node<'t>)>, SyntaxError> {
        let (source, mut placed) = (output.source, Vec::new());
        let margin = margin_at(source, replaced.start);
        let mut margins = in_string
            .iter()
            .map(|&inside| if inside { "" } else { margin })
            .chain(std::iter::repeat(margin));
        output.keep_up_to(replaced.start)?;
        let mut ending = Ending::default();
        for (index, (text, metavariable)) in self.parts.iter().enumerate() {
            let joined = ending.join(text, output)?;
            push_indented(output, joined, "", &mut margins)?;
            let mut nodes = metavariable.nodes(found);
            nodes.drain(
                ..nodes.iter().take_while(|it| comments.contains(&it.get_inner_node())).count(),
            );
            let next = self.parts.get(index + 1).map_or(&self.tail, |(text, _)| text);
            let (Some(first), Some(last)) = (nodes.first(), nodes.last()) else {
                ending = self.close_up(index, next, *found.lang(), output);
                continue;
            };
            let bytes = first.range().start..last.range().end.min(replaced.end);
            let [start, end] =
                kept_layout(&bytes, &source[..replaced.end], [text, next], metavariable.many);
            let end = end.or_else(|| chain_break(&bytes, &replaced, source, next));
            if start.is_some() {
                output.drop_spaces();
            }
            let bytes = start.unwrap_or(bytes.start)..end.unwrap_or(bytes.end);
            let (bytes, owed) =
                line_end(bytes, &source[..replaced.end], is_comment(last.get_inner_node()));
            let last_code = nodes.iter().rfind(|node| !is_comment(node.get_inner_node()));
            ending = Ending {
                owed,
                is_separated: last_code.is_some_and(|node| node.kind() == ","),
                is_spaced: end.is_some(),
            };
            let start = output.len();
            push_captured(output, bytes, &nodes, self.is_laid_out)?;
            placed
                .extend((nodes.len() == 1).then(|| (start..output.len(), first.get_inner_node())));
        }
        let joined = ending.join(&self.tail, output)?;
        // The statement has its `;` already.
        let has_end =
            source[replaced.end..].starts_with(';') && !source[..replaced.end].ends_with(';');
        let joined = joined.strip_suffix(';').filter(|_| has_end).unwrap_or(joined);
        push_indented(output, joined, &source[replaced.end..], &mut margins)?;
        output.keep(replaced.end..replaced.end)?;
        Ok(placed)
    }

    /// Takes back the comma and the white space before the part `index`, an empty list, unless
    /// `next`, the text after it, needs them.
    fn close_up(
        &self,
        index: usize,
        next: &str,
        language: Language,
        output: &mut Output,
    ) -> Ending<'static> {
        let is_last = match next.trim_start() {
            "" => index + 1 == self.parts.len(),
            next => next.starts_with([')', ']', '}', '>', ';', ':', '|', '=']),
        };
        let (pushed, has_comma) =
            (output.text().trim_end(), output.text().trim_end().ends_with(','));
        let is_separated = pushed.ends_with(['(', '[', '{', ',']);
        if is_separated && next.strip_prefix(',').unwrap_or(next).starts_with('\n') {
            // The list had a line of its own.
            output.drop_separator(is_last && !self.ends_tuple(index, language));
        } else if has_comma && is_last {
            output.drop_separator(!self.ends_tuple(index, language));
        }
        Ending { is_separated, ..Ending::default() }
    }

    /// Whether the part `index` follows the only comma of a tuple, which is none without it: `(a,)`.
    fn ends_tuple(&self, index: usize, language: Language) -> bool {
        let before = self.texts().take(index + 1).collect::<Vec<_>>().join("_");
        let (mut depth, mut commas) = (0, 0);
        let open = before.rfind(|c| {
            depth +=
                i32::from(matches!(c, ')' | ']' | '}')) - i32::from(matches!(c, '(' | '[' | '{'));
            commas += usize::from(c == ',' && depth == 0);
            depth < 0
        });
        let is_call =
            |head: &str| head.ends_with(|c: char| c.is_alphanumeric() || "_)]>!".contains(c));
        let is_tuple = match open.map(|at| before.split_at(at)) {
            Some((head, list)) => list.starts_with('(') && !is_call(head),
            None => !before.contains("import "),
        };
        (language.is(Python) || language.is(Rust)) && is_tuple && commas == 1
    }

    /// Whether it comes to nothing for `found`.
    pub(crate) fn is_blank_for(&self, found: &NodeMatch<StrDoc<Language>>) -> bool {
        self.texts().all(|text| text.trim().is_empty())
            && self.metavariables().all(|used| used.span(found).is_none())
    }

    /// The text before, between and after its metavariables.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().map(|(text, _)| text.as_str()).chain([self.tail.as_str()])
    }

    /// Whether it has a `$$$` with no name.
    pub(crate) fn has_ellipsis(&self) -> bool {
        self.texts().any(|text| text.contains("$$$"))
    }
}

/// How a capture ended, which decides how the template's next text joins it.
#[derive(Default)]
struct Ending<'s> {
    /// The line break that must follow it, with the next line's margin.
    owed: &'s str,
    /// Whether it is a list that is empty or ends in a comma, so that one more would leave a hole.
    is_separated: bool,
    /// Whether it brought its own white space up to the closing bracket.
    is_spaced: bool,
}

impl Ending<'_> {
    /// Writes what `text` needs before it, and gives what is to be written of it.
    fn join<'t>(&self, text: &'t str, output: &mut Output) -> Result<&'t str, SyntaxError> {
        let text = if self.is_spaced { text.trim_start_matches(' ') } else { text };
        let rest = text.strip_prefix(',').filter(|_| self.is_separated);
        if !rest.unwrap_or(text).starts_with('\n') {
            output.push(self.owed)?;
        }
        Ok(match rest {
            Some(rest) if !output.text().ends_with(',') => rest.trim_start_matches(' '),
            rest => rest.unwrap_or(text),
        })
    }
}

/// Where a capture starts and ends if it keeps the white space between it and its brackets.
/// It does if it spans lines and the template's text `before` and `after` it has the same brackets,
/// so that a body or a list keeps its layout.
fn kept_layout(
    bytes: &Range<usize>,
    source: &str,
    [before, after]: [&str; 2],
    many: bool,
) -> [Option<usize>; 2] {
    let (Some(above), Some(below)) = (source.get(..bytes.start), source.get(bytes.end..)) else {
        return [None; 2];
    };
    let (above, below) = (above.trim_end(), below.trim_start());
    let (before, after) = (before.trim_end_matches(' '), after.trim_start_matches(' '));
    let opens = ['(', '[', '{'].iter().any(|&it| before.ends_with(it) && above.ends_with(it));
    let closes = [')', ']', '}'].iter().any(|&it| after.starts_with(it) && below.starts_with(it));
    let (start, end) = (above.len(), source.len() - below.len());
    let breaks_before = |to| source.get(start..to).is_some_and(|text| text.contains('\n'));
    match opens {
        true if closes && breaks_before(end) => [Some(start), Some(end)],
        true if many && breaks_before(bytes.start) => [Some(start), None],
        _ => [None; 2],
    }
}

/// Where a capture ends if it keeps the line break before the next `.` of a chain of calls. It does
/// if it starts the match, and the template's text `after` it goes on with the chain.
fn chain_break(
    bytes: &Range<usize>,
    matched: &Range<usize>,
    source: &str,
    after: &str,
) -> Option<usize> {
    let rest = source.get(bytes.end..matched.end)?;
    let space = &rest[..rest.len() - rest.trim_start().len()];
    let goes_on = after.starts_with('.') && rest[space.len()..].starts_with('.');
    (bytes.start == matched.start && goes_on && space.contains('\n'))
        .then(|| bytes.end + space.len())
}

/// `bytes` without a last line break, and the break that is owed to them: that one, or the one
/// after a comment, without which the next text would join the comment.
fn line_end(bytes: Range<usize>, source: &str, ends_in_comment: bool) -> (Range<usize>, &str) {
    let (captured, after) =
        (source.get(bytes.clone()), source.get(bytes.end..).unwrap_or_default());
    match captured {
        Some(captured) if captured.ends_with('\n') => (bytes.start..bytes.end - 1, "\n"),
        _ if ends_in_comment && after.starts_with('\n') => {
            (bytes, &after[..after.len() - after.trim_start().len()])
        }
        _ => (bytes, ""),
    }
}

/// The indentation of the line that byte `at` is on.
pub(crate) fn margin_at(text: &str, at: usize) -> &str {
    let from = at.saturating_sub(MAX_LOOK_BACK);
    match text.as_bytes()[from..at].iter().rposition(|&byte| byte == b'\n') {
        Some(newline) => indent_of(&text[from + newline + 1..at]),
        None if from == 0 => indent_of(&text[..at]),
        None => "",
    }
}

/// Pushes `bytes` of the source, which hold `nodes`, shifted to the margin of the current line.
/// With `aligns`, the later elements of a list line up under its first.
fn push_captured(
    output: &mut Output,
    bytes: Range<usize>,
    nodes: &[Node<StrDoc<Language>>],
    aligns: bool,
) -> Result<(), SyntaxError> {
    let captured = output.source.get(bytes.clone()).unwrap_or_default();
    if !captured.contains('\n') {
        return output.push(captured);
    }
    // A comment that ends the line above a body says nothing of the body's margin.
    let starts_with_comment = nodes.first().is_some_and(|first| {
        first.range().start == bytes.start && is_comment(first.get_inner_node())
    });
    let code = nodes
        .iter()
        .find(|node| !is_comment(node.get_inner_node()))
        .filter(|node| starts_with_comment && is_bare_list(*node.lang(), node.get_inner_node()));
    let start = code.map_or(bytes.start, |code| code.range().start);
    let mut from = margin_at(output.source, start);
    let mut to = margin_at(output.text(), output.len()).to_owned();
    let elements = nodes.windows(2).filter(|pair| aligns && pair[0].kind() == ",");
    let below =
        elements.map(|pair| pair[1].range().start).find(|&at| starts_line(output.source, at));
    if let Some(below) = below.map(|at| margin_at(output.source, at)) {
        let column = |text: &str| text.chars().rev().take_while(|&c| c != '\n').count();
        let was_aligned = !below.contains('\t') && column(&output.source[..start]) == below.len();
        if starts_line(output.text(), output.len()) {
            from = below;
        } else if was_aligned {
            (from, to) = (below, " ".repeat(column(output.text())));
        }
    }
    if from == to && bytes.start >= output.done() {
        return output.keep(bytes);
    }
    let mut literals = Vec::new();
    for node in nodes {
        walk(node.get_inner_node(), |node, _| {
            literals.extend(is_literal(node).then(|| node.byte_range()));
            !is_literal(node)
        });
    }
    let mut at = bytes.start;
    for line in captured.split_inclusive('\n') {
        let next = literals.partition_point(|literal| literal.end <= at);
        let is_text = literals.get(next).is_some_and(|literal| literal.start < at);
        match line.strip_prefix(from).filter(|_| at > bytes.start && !is_text && line != "\n") {
            Some(rest) => output.push(&to).and_then(|()| output.push(rest))?,
            None => output.push(line)?,
        }
        at += line.len();
    }
    Ok(())
}

/// Pushes `text` with the next of `margins` after each line break, but for empty lines.
/// `following` is what will come after it.
fn push_indented<'s>(
    output: &mut Output,
    text: &str,
    following: &str,
    margins: &mut impl Iterator<Item = &'s str>,
) -> Result<(), SyntaxError> {
    let mut lines = text.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        output.push(line)?;
        let margin = line.ends_with('\n').then(|| margins.next()).flatten();
        if !lines.peek().unwrap_or(&following).starts_with('\n') {
            output.push(margin.unwrap_or_default())?;
        }
    }
    Ok(())
}
