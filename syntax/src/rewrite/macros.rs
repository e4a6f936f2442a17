//! Matching a pattern that has Rust macro calls in it.
//!
//! To the grammar their arguments are tokens, so `$A` in `dbg!($A)` would take just one. Each list of
//! them is cut out of the pattern, and matched as an array in the [layer](crate::rewrite::trees) that has it.

use ast_grep_core::matcher::PatternNode;
use ast_grep_core::meta_var::MetaVariable;
use ast_grep_language::SupportLang::Rust;

use crate::lang::fragment::readings;
use crate::lang::language::Language;
use crate::rewrite::matching::{Forms, Match};
use crate::rewrite::pattern::{compile, may_match};
use crate::rewrite::trees::{Code, Trees, argument_lists};

/// A pattern, with a metavariable in place of each of `lists`.
pub(crate) struct MacroPattern {
    forms: Forms,
    lists: Vec<List>,
}

struct List {
    /// The metavariable's, which no template can spell.
    name: String,
    bracket: String,
    arguments: MacroPattern,
}

impl MacroPattern {
    /// `None` unless `written` has a macro call with a metavariable among its expressions.
    pub(crate) fn new(written: &str, language: Language) -> Option<Self> {
        let may_have_one = language.is(Rust) && written.contains('!');
        may_have_one.then(|| Self::cut(written, language))?.filter(|it| !it.lists.is_empty())
    }

    fn cut(written: &str, language: Language) -> Option<Self> {
        // As names, the metavariables keep their bytes.
        let (source, start) = readings(&written.replace('$', "_"), language).into_iter().next()?;
        let (mut outer, mut done, mut lists) = (String::new(), 0, Vec::new());
        for list in argument_lists(source.tree.root_node(), &source.text) {
            let (open, close) = (list.start.checked_sub(start)?, list.end.checked_sub(start + 1)?);
            let inside = written.get(open + 1..close).filter(|inside| inside.contains('$'));
            if let Some(arguments) = inside.and_then(|it| Self::cut(&format!("[{it}]"), language)) {
                let name = format!("0{}", lists.len());
                outer.extend([&written[done..=open], &marker(&name)]);
                done = close;
                lists.push(List { name, bracket: written[open..=open].to_owned(), arguments });
            }
        }
        outer.push_str(&written[done..]);
        let mut pattern = compile(&outer, language)?;
        lists.iter().for_each(|list| capture_list(&mut pattern.node, &list.name));
        Some(Self { forms: Forms::new(pattern, &outer), lists })
    }

    /// Whether the argument list `text` may be that of one of its macros.
    pub(crate) fn may_take(&self, text: &str) -> bool {
        let mut inner = self.lists.iter().map(|list| &list.arguments);
        inner.any(|it| may_match(&it.forms.whole().node, text) || it.may_take(text))
    }

    /// The match at `node` of `text`.
    pub(crate) fn at<'t>(&self, node: Code<'t>, trees: &'t Trees, text: &str) -> Option<Match<'t>> {
        let mut whole = self.forms.at(&node, text).ok()?;
        for List { name, bracket, arguments } in &self.lists {
            let bytes = whole.found.get_env().get_match(name)?.range();
            let array = trees.arguments(&bytes).filter(|_| text[bytes].starts_with(bracket))?;
            let part = arguments.at(array, trees, text)?;
            let (from, to) = (part.found.get_env(), whole.found.get_env_mut());
            // Each pattern numbers its own unnamed metavariables.
            let is_named = |name: &str| !name.starts_with(|c: char| c.is_ascii_digit());
            for metavariable in from.get_matched_variables() {
                match metavariable {
                    MetaVariable::Capture(name, _) if is_named(&name) => {
                        to.insert(&name, from.get_match(&name)?.clone())?;
                    }
                    MetaVariable::MultiCapture(name) if is_named(&name) => {
                        to.insert_multi(&name, from.get_multiple_matches(&name))?;
                    }
                    _ => {}
                }
            }
            whole.dropped.extend(part.dropped);
        }
        Some(whole)
    }
}

/// The word that stands for the arguments of the list `name` while the pattern is parsed.
fn marker(name: &str) -> String {
    format!("hledit_list_{name}")
}

/// Puts the metavariable `name` in place of the list that holds its marker.
fn capture_list(pattern: &mut PatternNode, name: &str) {
    let PatternNode::Internal { children, .. } = pattern else { return };
    if matches!(&children[..], [_, PatternNode::Terminal { text, .. }, _] if *text == marker(name))
    {
        *pattern = PatternNode::MetaVar { meta_var: MetaVariable::Capture(name.to_owned(), true) };
    } else {
        children.iter_mut().for_each(|child| capture_list(child, name));
    }
}
