//! A file's tree, and the trees of the arguments of its Rust macros.
//!
//! The grammar reads a macro's arguments as bare tokens. To see them as code, they are parsed again
//! as arrays, in a copy of the text in which all else is blank: `  assert!(f(1));` becomes
//! `        ;[f(1)] `. Every node so has the same bytes and line as in the file. Macros among those
//! arguments make a further layer.

use std::ops::Range;

use ast_grep_core::AstGrep;
use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_language::SupportLang;
use tree_sitter::Node;

use crate::lang::language::Language;
use crate::lang::limits::{Budget, Unparsed};
use crate::lang::parse::Source;
use crate::lang::walk::walk;

/// Macros that are nested deeper than this stay tokens.
const MAX_LAYERS: usize = 8;

/// Their arguments may look like code, and are not.
const QUOTING_MACROS: [&str; 2] = ["cfg", "stringify"];

pub(crate) type Document = AstGrep<StrDoc<Language>>;

/// A node that a pattern can be matched with.
pub(crate) type Code<'t> = ast_grep_core::Node<'t, StrDoc<Language>>;

pub(crate) struct Trees<'t> {
    /// The file as it is.
    pub(crate) source: Source<'t>,
    /// The file first, and then the macros from the outside in.
    layers: Vec<Layer>,
}

struct Layer {
    document: Document,
    /// The argument lists that it holds, with their brackets, in file order. None in the file's.
    lists: Vec<Range<usize>>,
}

impl Layer {
    fn new(source: &Source, lists: Vec<Range<usize>>) -> Self {
        let (src, tree) = (source.text.to_string(), source.tree.clone());
        Self { document: AstGrep::doc(StrDoc { src, lang: source.language, tree }), lists }
    }

    fn root(&self) -> Node<'_> {
        self.document.root().get_inner_node()
    }

    /// Whether `bytes` are between the brackets of one of its lists.
    fn holds(&self, bytes: &Range<usize>) -> bool {
        let next = self.lists.partition_point(|list| list.end <= bytes.end);
        self.lists.get(next).is_some_and(|list| list.start < bytes.start)
    }
}

impl<'t> Trees<'t> {
    /// Parses `text`, and of its macros' argument lists those that are `wanted`.
    pub(crate) fn parse(
        language: Language,
        text: &'t str,
        budget: Budget,
        wanted: impl Fn(Range<usize>) -> bool,
    ) -> Result<Self, Unparsed> {
        let source = Source::parse(language, text.into(), None, budget)?;
        let mut layers = vec![Layer::new(&source, Vec::new())];
        while language.is(SupportLang::Rust) && layers.len() <= MAX_LAYERS {
            let mut lists = Vec::new();
            for list in argument_lists(layers[layers.len() - 1].root(), text) {
                budget.check_time()?;
                let alone = || as_arrays(&text[list.start - 1..list.end], Some(1..list.len() + 1));
                if wanted(list.clone())
                    && !Source::parse(language, alone().into(), None, budget)?.has_error()
                {
                    lists.push(list);
                }
            }
            if lists.is_empty() {
                break;
            }
            let arrays = as_arrays(text, lists.iter().cloned());
            layers.push(Layer::new(&Source::parse(language, arrays.into(), None, budget)?, lists));
        }
        Ok(Self { source, layers })
    }

    pub(crate) fn roots(&self) -> impl Iterator<Item = Node<'_>> {
        self.layers.iter().map(Layer::root)
    }

    /// The text of each layer of macros: arrays, with a blank first byte.
    pub(crate) fn macro_texts(&self) -> impl Iterator<Item = &str> {
        self.layers[1..].iter().map(|layer| layer.document.source())
    }

    /// The root of the tree that knows most about `bytes`.
    pub(crate) fn root_at(&self, bytes: &Range<usize>) -> Node<'_> {
        self.layers.iter().rfind(|layer| layer.holds(bytes)).unwrap_or(&self.layers[0]).root()
    }

    /// The array that the macro's argument list at `bytes` was read as, if it was.
    pub(crate) fn arguments(&self, bytes: &Range<usize>) -> Option<Code<'_>> {
        let has_list = |layer: &&Layer| {
            layer.lists.binary_search_by_key(&bytes.start, |list| list.start).is_ok()
        };
        let layer = self.layers.iter().find(has_list)?;
        Some(layer.document.adopt(layer.root().descendant_for_byte_range(bytes.start, bytes.end)?))
    }

    /// The nodes around `bytes`, from the root down to the smallest.
    pub(crate) fn path_to(&self, bytes: &Range<usize>) -> Vec<Node<'_>> {
        let root = self.root_at(bytes);
        let smallest = root.descendant_for_byte_range(bytes.start, bytes.end).unwrap_or(root);
        let inner = |node: &Node<'_>| *node != smallest;
        std::iter::successors(Some(root), |node| {
            Some(*node).filter(inner)?.child_with_descendant(smallest)
        })
        .collect()
    }

    /// The nodes that `keep` takes, in file order, an outer one before those in it.
    pub(crate) fn nodes(&self, mut keep: impl FnMut(Node) -> bool) -> Vec<Code<'_>> {
        let mut nodes = Vec::new();
        for (depth, layer) in self.layers.iter().enumerate() {
            walk(layer.root(), |node, _| {
                let bytes = node.byte_range();
                if self.layers.get(depth + 1).is_some_and(|inner| inner.holds(&bytes)) {
                    return false;
                }
                if (depth == 0 || layer.holds(&bytes)) && keep(node) {
                    nodes.push(layer.document.adopt(node));
                }
                true
            });
        }
        nodes.sort_by_key(|node| node.range().start);
        nodes
    }
}

/// The bytes of the argument lists of the macro calls under `root`.
pub(crate) fn argument_lists(root: Node, text: &str) -> Vec<Range<usize>> {
    let mut lists = Vec::new();
    walk(root, |node, _| {
        if node.kind() != "macro_invocation" {
            return true;
        }
        let name = node.child(0).and_then(|name| text.get(name.byte_range())?.rsplit("::").next());
        let list = node.child(2).filter(|list| list.kind() == "token_tree" && !node.has_error());
        let is_code = name.is_some_and(|name| !QUOTING_MACROS.contains(&name));
        let list = list.map(|list| list.byte_range());
        lists.extend(list.filter(|list| is_code && text.is_char_boundary(list.start - 1)));
        false
    });
    lists
}

/// `text` with each of `lists` as an array, after a `;`, and nothing else but its line breaks.
fn as_arrays(text: &str, lists: impl IntoIterator<Item = Range<usize>>) -> String {
    let mut arrays = String::new();
    for list in lists {
        let between = &text.as_bytes()[arrays.len()..list.start];
        let last_ink = between.iter().rposition(|&byte| byte != b'\n');
        arrays.extend(between.iter().enumerate().map(|(at, &byte)| match byte {
            b'\n' => '\n',
            _ if Some(at) == last_ink => ';',
            _ => ' ',
        }));
        arrays.extend(["[", &text[list.start + 1..list.end - 1], "]"]);
    }
    arrays + ";"
}
