//! Parsing within a budget.

use std::borrow::Cow;
use std::ops::ControlFlow;

use ast_grep_core::tree_sitter::LanguageExt;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use crate::lang::hazards;
use crate::lang::language::Language;
use crate::lang::limits::{Budget, Unparsed};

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
        let tree = parser.parse_with_options(
            &mut |at, _| text.as_bytes().get(at..).unwrap_or_default(),
            edited,
            Some(ParseOptions::new().progress_callback(&mut in_time)),
        );
        Ok(Self { language, tree: tree.ok_or(Unparsed::Slow)?, text })
    }

    pub(crate) fn has_error(&self) -> bool {
        self.tree.root_node().has_error()
    }

    pub(crate) fn text_of(&self, node: Node) -> &str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }
}
