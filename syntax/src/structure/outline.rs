//! A file's items, and finding them by name.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use ast_grep_language::SupportLang;
use hledit_core::{Text, excerpt};
use tree_sitter::Node;

use crate::error::SyntaxError;
use crate::lang::kinds::{is_comment, is_decoration};
use crate::lang::parse::Source;
use crate::lang::walk::{lines_of, walk};
use crate::structure::attached::Attachments;
use crate::structure::block::Blocks;
use crate::structure::items::{OUTLINED, Role, classify, heading, is_wrapper, plain_name};

/// Where an item is, by line index.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol {
    /// Its lines, with its doc comment and decorators.
    pub lines: Range<usize>,
    /// The line that has its name.
    pub title: usize,
}

struct Item {
    symbol: Symbol,
    role: Role,
    name: String,
    /// The index of the item that it is in.
    parent: Option<usize>,
}

pub(crate) struct Outline {
    /// In file order.
    items: Vec<Item>,
    /// Whether names are titles, in which a dot or a bracket is only text.
    prose: bool,
    /// Whether the file has no error in which an item could hide.
    parses: bool,
}

/// What the nodes at one depth of the walk take from those above and before them.
#[derive(Clone, Copy, Default)]
struct Context<'n> {
    parent: Option<usize>,
    in_function: bool,
    /// The first line and the last node of the wrappers around them.
    wrapper: Option<(usize, Node<'n>)>,
    /// The first line of the decorations just passed.
    decorated_from: Option<usize>,
    /// The title line of the item that they are in.
    outer_title: Option<usize>,
}

impl Outline {
    pub(crate) fn new(
        source: &Source,
        blocks: &Blocks,
        attachments: &Attachments,
        text: &Text,
    ) -> Result<Self, SyntaxError> {
        let language = source.language;
        if !OUTLINED.iter().any(|&outlined| language.is(outlined)) {
            return Err(SyntaxError::NoOutline(language));
        }
        let prose = language.is(SupportLang::Markdown);
        let items = if prose {
            sections(source, blocks, text)
        } else {
            definitions(source, blocks, attachments, text)
        };
        Ok(Self { items, prose, parses: !source.tree.root_node().has_error() })
    }

    pub(crate) fn listed(self) -> Vec<Symbol> {
        let listed = self.items.into_iter().filter(|item| item.role != Role::Value);
        let mut symbols: Vec<_> = listed.map(|item| item.symbol).collect();
        // `typedef struct a {…} b;` is two items and one row.
        symbols.dedup_by(|next, kept| next.lines == kept.lines);
        symbols
    }

    /// Functions and types of that name; failing those, its `impl`s and values.
    pub(crate) fn find(&self, name: &str) -> Result<Vec<Symbol>, SyntaxError> {
        let (query, only_impls) = match name.trim().strip_prefix("impl ") {
            _ if self.prose => (name.trim_start_matches('#').trim().to_owned(), false),
            Some(target) => (plain_name(target), true),
            None => (plain_name(name.trim()), false),
        };
        let named = |roles: &[Role]| {
            let mut found: Vec<Symbol> = Vec::new();
            for item in self.items.iter().filter(|item| roles.contains(&item.role)) {
                let shown =
                    found.last().is_some_and(|last| item.symbol.lines.end <= last.lines.end);
                if !shown && self.answers_to(item, &query) {
                    found.push(item.symbol.clone());
                }
            }
            Some(found).filter(|found| !found.is_empty())
        };
        named(if only_impls { &[] } else { &[Role::Function, Role::Scope] })
            .or_else(|| named(&[Role::Impl, Role::Value]))
            .ok_or_else(|| SyntaxError::NoSymbol {
                name: excerpt(name),
                closest: self.closest(&query),
                parses: self.parses,
            })
    }

    /// Whether `query` is the end of the item's dotted path.
    fn answers_to<'a>(&'a self, mut item: &'a Item, mut query: &str) -> bool {
        loop {
            let qualifier = item.name.strip_suffix(query);
            if qualifier.is_some_and(|rest| rest.is_empty() || (!self.prose && rest.ends_with('.')))
            {
                return true;
            }
            let outer =
                query.strip_suffix(&item.name).and_then(|rest| rest.strip_suffix(['.', '#']));
            let (Some(outer), Some(parent)) = (outer, item.parent) else { return false };
            (item, query) = (&self.items[parent], outer);
        }
    }

    /// The few names that share the most pairs of letters with `query`.
    fn closest(&self, query: &str) -> Vec<String> {
        let pairs = |name: &str| -> HashSet<(char, char)> {
            let padded = format!(" {} ", excerpt(name).to_lowercase().replace('.', " "));
            padded.chars().zip(padded.chars().skip(1)).collect()
        };
        let wanted = pairs(query);
        let mut names: Vec<_> = (self.items.iter())
            .map(|item| match item.parent.filter(|_| !self.prose) {
                Some(parent) => excerpt(&format!("{}.{}", self.items[parent].name, item.name)),
                None => excerpt(&item.name),
            })
            .collect();
        names.sort_by_cached_key(|name| {
            let shared = pairs(name).intersection(&wanted).count();
            (Reverse(shared), name.len(), name.clone())
        });
        names.dedup();
        names.truncate(5);
        names
    }
}

fn definitions(
    source: &Source,
    blocks: &Blocks,
    attachments: &Attachments,
    text: &Text,
) -> Vec<Item> {
    let mut items = Vec::new();
    let mut contexts = vec![Context::default()];
    walk(source.tree.root_node(), |node, depth| {
        contexts.truncate(depth + 1);
        let context = &mut contexts[depth];
        if !node.is_named() || is_comment(node) {
            return false;
        }
        let start = lines_of(node).start;
        if is_decoration(source.language, node) {
            context.decorated_from.get_or_insert(start);
            return false;
        }
        let own = (context.decorated_from.take().unwrap_or(start), node);
        let (first, last) = context.wrapper.unwrap_or(own);
        let mut inside = Context { wrapper: is_wrapper(node).then_some((first, last)), ..*context };
        if let Some((role, title, name)) =
            classify(node, source).filter(|(role, ..)| *role != Role::Value || !context.in_function)
        {
            let lines = blocks.trimmed(first..lines_of(last).end, last.end_byte(), text);
            let title = lines_of(title).start.clamp(lines.start, lines.end - 1);
            // What stands above `class A { f() {} }` is the class's. In `typedef struct a {`, it is both names'.
            let is_inline = role != Role::Scope && context.outer_title >= Some(first);
            let lines = if is_inline { first } else { attachments.first_line(first) }..lines.end;
            inside.outer_title = Some(title);
            inside.parent = Some(items.len());
            inside.in_function = role == Role::Function;
            items.push(Item {
                symbol: Symbol { lines, title },
                role,
                name,
                parent: context.parent,
            });
        }
        contexts.push(inside);
        true
    });
    items
}

/// The sections of a Markdown file, and none for any other.
pub(crate) fn section_lines(
    source: &Source,
    blocks: &Blocks,
    text: &Text,
) -> HashMap<usize, Range<usize>> {
    let items = if source.language.is(SupportLang::Markdown) {
        sections(source, blocks, text)
    } else {
        Vec::new()
    };
    items.into_iter().map(|item| (item.symbol.title, item.symbol.lines)).collect()
}

/// Each heading runs to the next of its level or above. The grammar's own sections will not do,
/// since an underlined heading does not start one.
fn sections(source: &Source, blocks: &Blocks, text: &Text) -> Vec<Item> {
    let mut items: Vec<Item> = Vec::new();
    let mut open: Vec<(usize, usize)> = Vec::new();
    walk(source.tree.root_node(), |node, _| {
        if let Some((level, name)) = heading(node, source) {
            let title = lines_of(node).start;
            while let Some((_, index)) = open.pop_if(|(outer, _)| *outer >= level) {
                items[index].symbol.lines.end = title;
            }
            let parent = open.last().map(|&(_, index)| index);
            open.push((level, items.len()));
            let symbol = Symbol { lines: title..text.line_count(), title };
            items.push(Item { symbol, role: Role::Scope, name, parent });
        }
        matches!(node.kind(), "document" | "section")
    });
    for Item { symbol, .. } in &mut items {
        symbol.lines = blocks.trimmed(symbol.lines.clone(), usize::MAX, text);
    }
    items
}
