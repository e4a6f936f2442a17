//! Keeping the layout of a list that has its elements on lines of their own.
//!
//! A template is mostly written on one line. Where it takes elements from such a list, its own
//! list is laid out the same way. For `wrap($A, $$$B)` and `fill($A, ctx, $$$B)`:
//!
//! ```text
//! wrap(               fill(
//!     text,  # why        text,  # why
//!     width=3,            ctx,
//! )                       width=3,
//!                     )
//! ```

use std::ops::Range;

use ast_grep_language::SupportLang::Go;
use tree_sitter::Node;

use crate::lang::fragment::readings;
use crate::lang::kinds::{is_comment, is_string};
use crate::lang::language::Language;
use crate::lang::limits::MAX_PATTERN_BYTES;
use crate::lang::lines::starts_line;
use crate::lang::walk::{children, lines_of, walk};
use crate::rewrite::capture::Metavariable;
use crate::rewrite::matching::Match;
use crate::rewrite::template::{Template, margin_at};

/// A node that ends in a pair of brackets, and what is between them.
struct Brackets<'t> {
    open: Node<'t>,
    inside: Vec<Node<'t>>,
    close: Node<'t>,
}

impl<'t> Brackets<'t> {
    fn of(node: Node<'t>) -> Option<Self> {
        let close = node.child(node.child_count().checked_sub(1)?)?;
        let pairs = [("(", ")"), ("[", "]"), ("{", "}")];
        let (opener, _) = pairs.into_iter().find(|(_, closer)| *closer == close.kind())?;
        let mut rest = children(node).into_iter().skip_while(|child| child.kind() != opener);
        let open = rest.next()?;
        Some(Self { open, inside: rest.take_while(|&child| child != close).collect(), close })
    }
}

/// A list in a template, by the template's bytes.
struct List {
    /// What is between its brackets.
    inside: Range<usize>,
    elements: Vec<Range<usize>>,
}

/// The lists of a template that is on one line, an outer one before those in it.
pub(crate) struct Lists {
    written: String,
    lists: Vec<List>,
}

/// A template for one match, and the comments of the match that it has as text.
pub(crate) struct LaidOut<'t> {
    pub(crate) template: Template,
    pub(crate) comments: Vec<Node<'t>>,
}

impl Lists {
    pub(crate) fn new(written: &str, language: Language) -> Self {
        let mut lists = Vec::new();
        let is_one_line = !written.contains('\n') && written.len() <= MAX_PATTERN_BYTES;
        // As names, the metavariables keep their bytes.
        let parsed = is_one_line.then(|| readings(&written.replace('$', "_"), language));
        if let Some((source, start)) = parsed.into_iter().flatten().next() {
            let span = |from: usize, to: usize| {
                Some(from.checked_sub(start)?..to.checked_sub(start)?)
                    .filter(|it| it.end < written.len())
            };
            walk(source.tree.root_node(), |node, _| {
                lists.extend(Brackets::of(node).and_then(|Brackets { open, inside, close }| {
                    let parts = inside.split(|part| part.kind() == ",");
                    let elements = parts
                        .filter_map(|it| span(it.first()?.start_byte(), it.last()?.end_byte()));
                    let inside =
                        span(open.end_byte(), close.start_byte()).filter(|it| it.start > 0)?;
                    Some(List { inside, elements: elements.collect() })
                }));
                !is_string(node)
            });
        }
        Self { written: written.to_owned(), lists }
    }

    /// The template in the layout of `found`, unless it needs no other than its own.
    pub(crate) fn laid_out<'t>(&self, found: &Match<'t>, text: &str) -> Option<LaidOut<'t>> {
        if self.lists.is_empty() || !text[found.bytes(text)].contains('\n') {
            return None;
        }
        let (mut gaps, mut comments) = (Vec::new(), Vec::new());
        // Where each list ends that has been laid out, and is around the next.
        let mut outer_ends = Vec::new();
        for list in &self.lists {
            outer_ends.retain(|&end| end > list.inside.start);
            let Some(source) = self.source_of(list, found, text) else { continue };
            let layout = self.layout(list, &source, outer_ends.len(), found, text);
            gaps.extend(self.gaps(list, (&source, &layout), found, text, &mut comments));
            outer_ends.push(list.inside.end);
        }
        gaps.first()?;
        gaps.sort_by_key(|(bytes, _)| bytes.start);
        let (mut template, mut done) = (Template::new(""), 0);
        for (bytes, gap) in gaps {
            template.append(self.written.get(done..bytes.start)?, &gap);
            done = bytes.end;
        }
        template.append(&self.written[done..], "");
        Some(LaidOut { template, comments })
    }

    /// The metavariable that is all of `element`.
    fn sole(&self, element: &Range<usize>) -> Option<Metavariable> {
        let element = Template::new(&self.written[element.clone()]);
        element.metavariables().next().filter(|_| element.is_one_metavariable()).cloned()
    }

    /// The list of several lines in `found` from which `list` takes an element.
    fn source_of<'t>(&self, list: &List, found: &Match<'t>, text: &str) -> Option<Brackets<'t>> {
        let used = Template::new(&self.written[list.inside.clone()]);
        let root = found.found.range();
        let source = used.metavariables().find_map(|metavariable| {
            let first = metavariable.nodes(&found.found).first()?.get_inner_node();
            let outward = std::iter::successors(first.parent(), Node::parent);
            let mut inside =
                outward.take_while(|it| it.start_byte() >= root.start && it.end_byte() <= root.end);
            let source = inside.find_map(|it| {
                Brackets::of(it).filter(|it| it.open.end_byte() <= first.start_byte())
            })?;
            let has_comma = source.inside.iter().any(|part| part.kind() == ",");
            let is_broken = source.elements().any(|it| starts_line(text, it.start_byte()));
            (has_comma && is_broken).then_some(source)
        })?;
        let [only] = &list.elements[..] else { return Some(source) };
        // One value stays on its line, and all of a list between the same brackets is copied whole.
        let nodes = self.sole(only).filter(|it| it.many)?.nodes(&found.found);
        let is_copy = nodes.len() == source.inside.len() && self.opens_like(list, &source, text);
        (!is_copy && nodes.len() > 1).then_some(source)
    }

    fn opens_like(&self, list: &List, source: &Brackets, text: &str) -> bool {
        self.written[..list.inside.start].ends_with(&text[source.open.byte_range()])
    }

    /// The layout of `source`, for `list`, which is inside `depth` other lists that have it.
    fn layout(
        &self,
        list: &List,
        source: &Brackets,
        depth: usize,
        found: &Match,
        text: &str,
    ) -> Layout {
        // A template's lines get the match's margin when it is expanded.
        let start = found.found.range().start;
        let margin = |node: Node| {
            let own = margin_at(text, node.start_byte());
            own.strip_prefix(margin_at(text, start)).unwrap_or_default()
        };
        let is_first_on_line = |node: &Node| starts_line(text, node.start_byte());
        let mut indent = source.elements().find(is_first_on_line).map_or("", margin).to_owned();
        let step = indent.strip_prefix(margin(source.open)).unwrap_or_default().repeat(depth);
        let hangs = source.elements().next().is_some_and(|first| is_first_on_line(&first));
        // Elements that line up under the first move with the bracket.
        let (old_head, new_head) =
            (&text[start..source.open.end_byte()], &self.written[..list.inside.start]);
        let line_head = text[..source.open.end_byte()].rsplit('\n').next().unwrap_or_default();
        let is_aligned = line_head.chars().count() == margin_at(text, start).len() + indent.len();
        if !hangs && is_aligned && !old_head.contains('\n') && !new_head.contains('$') {
            let width = indent.len() + new_head.chars().count();
            indent = " ".repeat(width.saturating_sub(old_head.chars().count()));
        }
        let line_break = format!("\n{step}{indent}");
        let is_packed = source.elements().nth(1).is_some()
            && !source.elements().skip(1).any(|it| is_first_on_line(&it));
        let last = source.inside.iter().rfind(|part| !is_comment(**part));
        let takes_comma = self.opens_like(list, source, text) || found.found.lang().is(Go);
        Layout {
            first: if hangs { line_break.clone() } else { String::new() },
            between: if is_packed { " ".to_owned() } else { line_break },
            has_last_comma: takes_comma && last.is_some_and(|last| last.kind() == ","),
            last: if is_first_on_line(&source.close) {
                format!("\n{step}{}", margin(source.close))
            } else {
                String::new()
            },
        }
    }

    /// What goes in place of the bytes before, between and after the elements of `list`.
    fn gaps<'t>(
        &self,
        list: &List,
        (source, layout): (&Brackets<'t>, &Layout),
        found: &Match<'t>,
        text: &str,
        carried: &mut Vec<Node<'t>>,
    ) -> Vec<(Range<usize>, String)> {
        // `space`, after the comment that ends the line of `owner` if `space` ends a line too.
        let mut after_comment = |owner: Option<Node<'t>>, space: &str| {
            let comment = owner.and_then(|owner| source.comment_after(owner));
            match comment.filter(|it| space.starts_with('\n') && !carried.contains(it)) {
                Some(comment) => {
                    carried.push(comment);
                    let start = text[..comment.start_byte()].trim_end_matches([' ', '\t']).len();
                    format!("{}{space}", text[start..comment.end_byte()].trim_end())
                }
                None => space.to_owned(),
            }
        };
        let is_empty =
            |element| self.sole(element).is_some_and(|it| it.span(&found.found).is_none());
        let (mut gaps, mut done, mut previous) = (Vec::new(), list.inside.start, None);
        for element in list.elements.iter().filter(|element| !is_empty(element)) {
            let gap = match previous {
                None => after_comment(Some(source.open), &layout.first),
                Some(owner) => format!(",{}", after_comment(owner, &layout.between)),
            };
            gaps.push((done..element.start, gap));
            let written = Template::new(&self.written[element.clone()]);
            let value = written.metavariables().filter(|it| !it.many).last();
            let owner =
                value.and_then(|it| it.nodes(&found.found).pop()).map(|it| it.get_inner_node());
            (done, previous) = (element.end, Some(owner));
        }
        let comma = if layout.has_last_comma { "," } else { "" };
        let last = previous.map(|owner| format!("{comma}{}", after_comment(owner, &layout.last)));
        gaps.extend(last.map(|gap| (done..list.inside.end, gap)));
        gaps
    }
}

/// The white space of a list: after its first bracket, after each comma, and before its last bracket.
struct Layout {
    first: String,
    between: String,
    last: String,
    has_last_comma: bool,
}

impl<'t> Brackets<'t> {
    /// The first node of each element.
    fn elements(&self) -> impl Iterator<Item = Node<'t>> {
        let parts = self.inside.split(|part| part.kind() == ",");
        parts.filter_map(|part| part.iter().copied().find(|node| !is_comment(*node)))
    }

    /// The comment of one line that follows `owner`, the opening bracket or a part of an element.
    fn comment_after(&self, owner: Node) -> Option<Node<'t>> {
        let own = self.inside.partition_point(|part| part.start_byte() < owner.end_byte());
        let before = own.checked_sub(1).map_or(self.open, |at| self.inside[at]);
        let next = *self.inside[own..].iter().find(|part| part.kind() != ",")?;
        let is_beside = next.start_position().row == before.end_position().row;
        let is_inside = owner.end_byte() >= self.open.end_byte();
        (is_inside && is_comment(next) && is_beside && lines_of(next).len() == 1).then_some(next)
    }
}
