//! Collecting a file's definitions from its tree.

use std::collections::HashMap;
use std::ops::Range;

use ast_grep_language::SupportLang::{Elixir, Haskell, Markdown};
use hledit_core::{DefinitionKind, Text};
use tree_sitter::Node;

use crate::lang::kinds::{is_comment, is_decoration};
use crate::lang::parse::Source;
use crate::lang::walk::{lines_of, walk};
use crate::structure::attached::Attachments;
use crate::structure::block::{CommentEnds, trimmed};
use crate::structure::items::{Defined, classify, is_wrapper};
use crate::structure::naming::heading;

/// Definitions inside more than this many others are left out, which bounds a qualified name.
const MAX_DEPTH: usize = 32;

/// A definition, among the others of its file.
pub(crate) struct Entry {
    pub(crate) kind: DefinitionKind,
    pub(crate) name: String,
    pub(crate) lines: Range<usize>,
    pub(crate) title: usize,
    /// The index of the entry that it is in.
    pub(crate) parent: Option<usize>,
}

/// What the nodes at one depth of the walk take from those above and before them.
#[derive(Clone, Copy, Default)]
struct Context<'n> {
    /// The kind of the node that they are children of.
    node_kind: &'n str,
    /// The entry that they are in, and how many are around them.
    parent: Option<usize>,
    depth: usize,
    in_function: bool,
    /// The first line and the last node of the wrappers around them.
    wrapper: Option<(usize, Node<'n>)>,
    /// The first line of the decorations just passed.
    decorated_from: Option<usize>,
    /// The entry that the node before them made.
    previous: Option<usize>,
}

/// The definitions in file order, an outer one before those in it. Local variables are left out.
pub(crate) fn definitions(source: &Source, text: &Text) -> Vec<Entry> {
    let language = source.language;
    if language.is(Markdown) {
        return sections(source, text);
    }
    // In these, the clauses of one function stand side by side.
    let has_clauses = language.is(Haskell) || language.is(Elixir);
    let (mut entries, mut end_bytes) = (Vec::<Entry>::new(), Vec::new());
    let (mut contexts, mut comment_ends) = (vec![Context::default()], CommentEnds::new());
    walk(source.tree.root_node(), |node, depth| {
        contexts.truncate(depth + 1);
        let context = &mut contexts[depth];
        if !node.is_named() || context.depth > MAX_DEPTH {
            return false;
        } else if is_comment(node) {
            comment_ends.insert(node.start_byte(), node.end_byte());
            return false;
        }
        let start = node.start_position().row;
        if is_decoration(language, node) {
            context.decorated_from.get_or_insert(start);
            return false;
        }
        let own = (context.decorated_from.take().unwrap_or(start), node);
        let (first, last) = context.wrapper.unwrap_or(own);
        let previous = context.previous.take();
        let wrapper = is_wrapper(node, language).then_some((first, last));
        let mut inside = Context { node_kind: node.kind(), wrapper, ..*context };
        let is_local = |it: &Defined| context.in_function && it.kind == DefinitionKind::Variable;
        if let Some(Defined { kind, title, name }) =
            classify(node, context.node_kind, source).filter(|it| !is_local(it))
        {
            let (lines, title) = (first..lines_of(last).end, title.start_position().row);
            let is_same = |&at: &usize| entries[at].kind == kind && entries[at].name == name;
            let index = match previous.filter(|at| has_clauses && is_same(at)) {
                Some(index) => {
                    (entries[index].lines.end, end_bytes[index]) = (lines.end, last.end_byte());
                    index
                }
                None => {
                    entries.push(Entry { kind, name, lines, title, parent: context.parent });
                    end_bytes.push(last.end_byte());
                    entries.len() - 1
                }
            };
            context.previous = Some(index);
            (inside.parent, inside.depth) = (Some(index), context.depth + 1);
            inside.in_function = kind == DefinitionKind::Function;
        }
        contexts.push(inside);
        true
    });

    let attachments = Attachments::new(source);
    for (index, end) in end_bytes.into_iter().enumerate() {
        let outer_title = entries[index].parent.map(|parent| entries[parent].title);
        let entry = &mut entries[index];
        entry.lines = trimmed(entry.lines.clone(), end, (language, text), &comment_ends);
        entry.title = entry.title.clamp(entry.lines.start, entry.lines.end - 1);
        // A comment above `class A { f() {} }` is the class's. Above `typedef struct a {`, it is
        // that of both names.
        if entry.kind == DefinitionKind::Type || outer_title < Some(entry.lines.start) {
            entry.lines.start = attachments.first_line(entry.lines.start);
        }
    }
    entries
}

/// The sections of a Markdown file, and none for any other. Each runs to the next heading of its
/// level or above. The grammar's own sections will not do: an underlined heading does not start one.
pub(crate) fn sections(source: &Source, text: &Text) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut open: Vec<(usize, usize)> = Vec::new();
    walk(source.tree.root_node(), |node, _| {
        if let Some((level, name)) = heading(node, source) {
            let title = lines_of(node).start;
            while let Some((_, index)) = open.pop_if(|(outer, _)| *outer >= level) {
                entries[index].lines.end = title;
            }
            let parent = open.last().map(|&(_, index)| index);
            open.push((level, entries.len()));
            let lines = title..text.line_count();
            entries.push(Entry { kind: DefinitionKind::Section, name, lines, title, parent });
        }
        source.language.is(Markdown) && matches!(node.kind(), "document" | "section")
    });
    for Entry { lines, .. } in &mut entries {
        *lines = trimmed(lines.clone(), usize::MAX, (source.language, text), &HashMap::new());
    }
    entries
}
