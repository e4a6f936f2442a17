//! Parsing within a budget.

use std::borrow::Cow;
use std::ops::{ControlFlow, Range};

use ast_grep_core::tree_sitter::LanguageExt;
use ast_grep_language::SupportLang::TypeScript;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use crate::lang::hazards;
use crate::lang::language::Language;
use crate::lang::limits::{Budget, Unparsed};
use crate::lang::walk::walk;

/// Text and its tree.
pub(crate) struct Source<'t> {
    pub(crate) language: Language,
    /// Ends in a newline, since several grammars reject a last line without one.
    pub(crate) text: Cow<'t, str>,
    pub(crate) tree: Tree,
}

impl<'t> Source<'t> {
    /// Parses `text`, reusing what it can of `edited`.
    pub(crate) fn parse(
        language: Language,
        mut text: Cow<'t, str>,
        edited: Option<&Tree>,
        budget: Budget,
    ) -> Result<Self, Unparsed> {
        budget.check_size(text.len())?;
        hazards::check(language, &text)?;
        if !text.ends_with('\n') {
            text.to_mut().push('\n');
        }
        let mut parser = Parser::new();
        parser.set_language(&language.get_ts_language()).expect("each grammar is tested to load");
        let mut in_time = |_: &ParseState| {
            budget.check_time().map_or(ControlFlow::Break(()), ControlFlow::Continue)
        };
        let mut parse = |text: &str, edited| {
            parser.parse_with_options(
                &mut |at, _| text.as_bytes().get(at..).unwrap_or_default(),
                edited,
                Some(ParseOptions::new().progress_callback(&mut in_time)),
            )
        };
        let mut tree = parse(&text, edited).ok_or(Unparsed::Slow)?;
        if language.is(TypeScript)
            && tree.root_node().has_error()
            && let Some(other) = with_separated_signatures(&text).and_then(|it| parse(&it, None))
            && lines_in_errors(&other) < lines_in_errors(&tree)
        {
            tree = other;
        }
        Ok(Self { language, tree, text })
    }

    pub(crate) fn has_error(&self) -> bool {
        self.tree.root_node().has_error()
    }

    /// The lines of each part of several lines that the grammar could not read.
    pub(crate) fn unread(&self) -> Vec<Range<usize>> {
        errors(&self.tree).into_iter().filter(|lines| lines.len() > 1).collect()
    }

    pub(crate) fn text_of(&self, node: Node) -> &str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }
}

/// The lines of each outermost error.
fn errors(tree: &Tree) -> Vec<Range<usize>> {
    let mut errors = Vec::new();
    walk(tree.root_node(), |node, _| {
        let lines = || node.start_position().row..node.end_position().row + 1;
        errors.extend(node.is_error().then(lines));
        node.has_error() && !node.is_error()
    });
    errors
}

fn lines_in_errors(tree: &Tree) -> usize {
    errors(tree).iter().map(Range::len).sum()
}

/// The TypeScript grammar takes a `<` that starts a line for type arguments of the line above:
///
/// ```text
/// <A>(a: A): B
/// <A>(a: A, b: B): B
/// ```
///
/// This puts a `;` in the indentation of such lines, so that every byte keeps its place.
fn with_separated_signatures(text: &str) -> Option<String> {
    let (mut separated, mut above) = (String::with_capacity(text.len()), "");
    for line in text.split_inclusive('\n') {
        let code = line.trim();
        let ends_a_type = |c: char| c.is_alphanumeric() || "_>])}\"'".contains(c);
        let is_signature =
            code.starts_with('<') && above.ends_with(ends_a_type) && !above.ends_with("=>");
        match line.strip_prefix([' ', '\t']).filter(|_| is_signature) {
            Some(rest) => separated.extend([";", rest]),
            None => separated += line,
        }
        if !code.is_empty() && !code.starts_with(['*', '/']) {
            above = code;
        }
    }
    (separated != text).then_some(separated)
}
