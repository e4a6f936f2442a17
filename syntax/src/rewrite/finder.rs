//! Finding the matches of one pattern in one language.

use std::ops::Range;

use ast_grep_core::Matcher;
use ast_grep_core::matcher::PatternNode;
use tree_sitter::Node;

use crate::lang::kinds::is_member_name;
use crate::lang::language::Language;
use crate::lang::limits::{Budget, Unparsed};
use crate::lang::walk::walk;
use crate::rewrite::macros::MacroPattern;
use crate::rewrite::matching::{Forms, Match, Miss};
use crate::rewrite::members::members;
use crate::rewrite::pattern::{compile, may_match};
use crate::rewrite::rename::{is_name, is_renamed};
use crate::rewrite::token_pattern::TokenPattern;
use crate::rewrite::trees::{Code, Trees};

/// ast-grep recurses over the code that a repeated metavariable compares.
const MAX_COMPARED_DEPTH: usize = 500;

pub(crate) struct Finder {
    pub(crate) forms: Forms,
    /// The pattern, if it is one name. It then matches as a type's name too, and not as a member's.
    pub(crate) name: Option<String>,
    language: Language,
    macros: Option<MacroPattern>,
    token_pattern: Option<TokenPattern>,
}

impl Finder {
    /// `None` if `pat` does not parse. What it matches in types and imports depends on `out`.
    pub(crate) fn new(pat: &str, out: &str, language: Language) -> Option<Self> {
        let pattern = compile(pat, language)?;
        Some(Self {
            name: is_name(&pattern.node, language).then(|| pat.trim().to_owned()),
            language,
            macros: MacroPattern::new(pat, language),
            token_pattern: TokenPattern::new(&pattern.node, pat, out),
            forms: Forms::new(pattern, pat),
        })
    }

    pub(crate) fn pattern(&self) -> &PatternNode {
        &self.forms.whole().node
    }

    /// The trees of `text`, unless it lacks a word of the pattern. `compares` says whether the
    /// pattern repeats a metavariable.
    pub(crate) fn parse<'t>(
        &self,
        text: &'t str,
        compares: bool,
        budget: Budget,
    ) -> Result<Option<Trees<'t>>, Unparsed> {
        if !may_match(self.pattern(), text) {
            return Ok(None);
        }
        let is_wanted = |list: Range<usize>| {
            let list = &text[list];
            may_match(self.pattern(), list)
                || self.macros.as_ref().is_some_and(|it| it.may_take(list))
        };
        let trees = Trees::parse(self.language, text, budget, is_wanted)?;
        if compares && trees.roots().any(is_too_deep) {
            Err(Unparsed::Deep)
        } else {
            Ok(Some(trees))
        }
    }

    /// The nodes at which there may be a match, in file order, an outer one before those in it.
    pub(crate) fn candidates<'t>(
        &self,
        trees: &'t Trees,
        text: &str,
        budget: Budget,
    ) -> Result<Vec<Code<'t>>, Unparsed> {
        let Some(name) = &self.name else {
            let kinds = self.forms.whole().potential_kinds();
            return Ok(trees.nodes(|node| {
                kinds.as_ref().is_none_or(|kinds| kinds.contains(node.kind_id().into()))
                    || (self.token_pattern.is_some() && TokenPattern::is_other_reading(node))
            }));
        };
        let mut found = trees.nodes(|node| {
            let own = text.get(node.byte_range()).unwrap_or_default();
            (own == name && (is_member_name(node) || is_renamed(node, text)))
                // Ruby's `attr_reader :size` declares a member.
                || (own.strip_prefix(':') == Some(name) && node.kind() == "simple_symbol")
        });
        let names: Vec<_> = found.iter().map(Code::get_inner_node).collect();
        let members = members(&names, trees, budget)?;
        found.retain(|node| !members.contains(&node.node_id()));
        Ok(found)
    }

    /// The match at `node`, which is one of the candidates.
    pub(crate) fn at<'t>(
        &self,
        node: Code<'t>,
        trees: &'t Trees,
        text: &str,
    ) -> Result<Match<'t>, Miss> {
        if self.name.is_some() {
            return Ok(Match { stop: node.range().end, found: node.into(), dropped: Vec::new() });
        }
        if let Some(found) = self.macros.as_ref().and_then(|it| it.at(node.clone(), trees, text)) {
            return Ok(found);
        }
        match (self.forms.at(&node, text), &self.token_pattern) {
            (Err(Miss::Differs), Some(token_pattern)) => token_pattern.at(node, text),
            (found, _) => found,
        }
    }
}

fn is_too_deep(root: Node) -> bool {
    let mut deepest = 0;
    walk(root, |_, depth| {
        deepest = deepest.max(depth);
        deepest <= MAX_COMPARED_DEPTH
    });
    deepest > MAX_COMPARED_DEPTH
}
