//! What stands above an item and belongs to it: doc comments, decorators and the like.

use std::collections::HashSet;
use std::ops::Range;

use ast_grep_language::SupportLang::*;
use tree_sitter::Node;

use crate::lang::kinds::{is_comment, is_decoration, is_literal};
use crate::lang::language::Language;
use crate::lang::parse::Source;
use crate::lang::walk::{lines_of, walk};

/// In the order in which they are usually written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    /// A plain comment, which is attached only if something above it is.
    Comment,
    Doc,
    /// A comment that tells a tool about the next line, such as `// @ts-ignore`.
    Directive,
    /// A C++ `template <…>`.
    Template,
    /// A decorator, attribute or annotation.
    Decorator,
}

/// One comment or decoration.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub(crate) kind: Kind,
    pub(crate) bytes: Range<usize>,
    pub(crate) lines: Range<usize>,
}

/// Whole lines that hold only pieces, usually one.
#[derive(Debug)]
pub(crate) struct Attachment {
    /// The highest of its pieces' kinds.
    pub(crate) kind: Kind,
    pub(crate) lines: Range<usize>,
    pub(crate) pieces: Vec<Piece>,
    /// The first line below it that is not blank.
    pub(crate) next: usize,
}

/// An item that has attachments.
#[derive(Debug)]
pub(crate) struct Item {
    /// From the top down, and never empty.
    pub(crate) attachments: Vec<Attachment>,
    /// The item's own first line.
    pub(crate) line: usize,
    /// Whether any comment directly above it is its doc comment, as in Go.
    pub(crate) takes_any_comment: bool,
}

impl Item {
    pub(crate) fn first_line(&self) -> usize {
        self.attachments[0].lines.start
    }

    /// The attachment on `line`, if naming that line names the item.
    pub(crate) fn named_by(&self, line: usize) -> Option<&Attachment> {
        let at = self.attachments.binary_search_by_key(&line, |it| it.lines.start).ok()?;
        let goes_on = at > 0 && self.attachments[at - 1].kind == Kind::Doc;
        Some(&self.attachments[at]).filter(|attachment| match attachment.kind {
            Kind::Comment => false,
            Kind::Directive => at == 0 && self.takes_any_comment,
            Kind::Doc => !goes_on,
            Kind::Template | Kind::Decorator => true,
        })
    }
}

/// The attachments of a file's items.
pub(crate) struct Attachments {
    /// In file order.
    items: Vec<Item>,
}

impl Attachments {
    pub(crate) fn new(source: &Source) -> Self {
        let (pieces, declarations) = pieces(source);
        let (mut items, mut run) = (Vec::new(), Vec::new());
        let mut attachments = whole_lines(&pieces, &source.text).peekable();
        while let Some(attachment) = attachments.next() {
            let line = attachment.next;
            run.push(attachment);
            if attachments.peek().is_none_or(|below| below.lines.start != line) {
                let mut run = std::mem::take(&mut run);
                let takes_any_comment = declarations.contains(&line);
                mark_docs(&mut run, source, takes_any_comment);
                let attachments = run.split_off(first_attached(&run, source));
                if !attachments.is_empty() {
                    items.push(Item { attachments, line, takes_any_comment });
                }
            }
        }
        Self { items }
    }

    /// The item that starts on `line`, or among whose attachments that line is.
    pub(crate) fn around(&self, line: usize) -> Option<&Item> {
        let next = self.items.partition_point(|item| item.line < line);
        self.items.get(next).filter(|item| item.first_line() <= line)
    }

    /// Where the code that starts on `line` starts with all that is attached to it.
    pub(crate) fn first_line(&self, line: usize) -> usize {
        self.around(line).map_or(line, Item::first_line)
    }
}

/// The pieces in file order, and the lines on which a declaration of Go or Ruby starts.
pub(crate) fn pieces(source: &Source) -> (Vec<Piece>, HashSet<usize>) {
    let (mut pieces, mut declarations) = (Vec::<Piece>::new(), HashSet::new());
    walk(source.tree.root_node(), |node, _| {
        if pieces.last().is_some_and(|last| node.end_byte() <= last.bytes.end) {
            return false;
        }
        if is_documented_by_any_comment(node, source) {
            declarations.insert(node.start_position().row);
        }
        let Some((kind, last)) = piece_at(node, source) else { return !is_literal(node) };
        let written = source.text.get(node.start_byte()..last.end_byte()).unwrap_or_default();
        let (written, (start, line)) =
            (written.trim_end(), (node.start_byte(), lines_of(node).start));
        let lines = line..line + written.lines().count().max(1);
        pieces.push(Piece { kind, bytes: start..start + written.len(), lines });
        false
    });
    (pieces, declarations)
}

/// The kind and the last node of the piece that `node` starts.
fn piece_at<'n>(node: Node<'n>, source: &Source) -> Option<(Kind, Node<'n>)> {
    let (language, text) = (source.language, source.text_of(node));
    let word = || text.split(|c: char| !c.is_alphanumeric() && !"@_".contains(c)).next();
    let kind = match (language.bundled()?, node.kind()) {
        _ if is_comment(node) => comment_kind(language, text),
        _ if is_decoration(language, node) => Kind::Decorator,
        // Not by `template_declaration`, which a macro below it keeps the grammar from seeing.
        (Cpp, "template") => {
            let list = node.next_sibling().filter(|it| it.kind() == "template_parameter_list")?;
            let clause = list.next_sibling().filter(|it| it.kind() == "requires_clause");
            return Some((Kind::Template, clause.unwrap_or(list)));
        }
        (Elixir, "unary_operator") => match word()? {
            "@doc" | "@typedoc" => Kind::Doc,
            "@decorate" | "@deprecated" | "@impl" | "@spec" | "@tag" => Kind::Decorator,
            _ => return None,
        },
        (Ruby, "call") if word()? == "sig" && node.child_by_field_name("block").is_some() => {
            Kind::Decorator
        }
        _ => return None,
    };
    Some((kind, node))
}

/// What the comment `text` is, as far as its own words tell.
fn comment_kind(language: Language, text: &str) -> Kind {
    const DIRECTIVES: [&str; 9] = [
        "@ts-expect-error",
        "@ts-ignore",
        "NOLINTNEXTLINE",
        "biome-ignore ",
        "eslint-disable-next-line",
        "go:",
        "nolint:",
        "prettier-ignore",
        "pylint: disable-next",
    ];
    let markers: &[&str] = match language.bundled() {
        Some(C | Cpp) => &["///", "/**", "//!", "/*!"],
        Some(CSharp | Dart | Java | Rust | Solidity | Swift | Zig) => &["///", "/**"],
        Some(JavaScript | Kotlin | Nix | Php | Scala | Tsx | TypeScript) => &["/**"],
        Some(Haskell) => &["-- |", "{-|", "{- |"],
        Some(Lua) => &["---"],
        Some(Python) => &["#:"],
        _ => &[],
    };
    // `////` and `/*****` are rules across the page, and `///<` is about the line above.
    let mut after_marker = markers.iter().filter_map(|marker| text.strip_prefix(marker));
    let words = text.trim_start_matches(['/', '*', '#', ' ']);
    let is_reference =
        |rest: &str| rest.starts_with('<') && !language.is(CSharp) && !language.is(Rust);
    if after_marker.any(|rest| !rest.starts_with(['/', '*', '-']) && !is_reference(rest)) {
        Kind::Doc
    } else if DIRECTIVES.iter().any(|it| words.starts_with(it)) && !words.starts_with("go:build") {
        Kind::Directive
    } else {
        Kind::Comment
    }
}

/// Go and Ruby have no mark for a doc comment: it is whatever stands directly above a declaration.
fn is_documented_by_any_comment(node: Node, source: &Source) -> bool {
    let field = |name| node.child_by_field_name(name).filter(|_| node.is_named());
    match (source.language.bundled(), node.kind()) {
        (Some(Go), "short_var_declaration" | "parameter_declaration" | "import_spec") => false,
        (Some(Go), "method_elem" | "package_clause" | "type_alias") => true,
        (Some(Go), kind) => kind.ends_with("_declaration") || kind.ends_with("_spec"),
        (Some(Ruby), "class" | "method" | "module" | "singleton_method") => node.is_named(),
        (Some(Ruby), "assignment") => field("left").is_some_and(|name| name.kind() == "constant"),
        (Some(Ruby), "call") => {
            field("method").is_some_and(|name| source.text_of(name).starts_with("attr_"))
        }
        _ => false,
    }
}

/// The groups of `pieces` that have their lines to themselves.
fn whole_lines<'a>(pieces: &'a [Piece], text: &'a str) -> impl Iterator<Item = Attachment> + 'a {
    const SPACES: [char; 3] = [' ', '\t', '\u{feff}'];
    let is_beside = |left: &Piece, right: &Piece| {
        let between = text.get(left.bytes.end..right.bytes.start);
        between.is_some_and(|between| between.trim_start_matches(SPACES).is_empty())
    };
    pieces.chunk_by(is_beside).filter_map(|pieces| {
        let (first, last) = (pieces.first()?, pieces.last()?);
        let before = text.get(..first.bytes.start)?.trim_end_matches(SPACES);
        let after = text.get(last.bytes.end..)?;
        let breaks = after[..after.len() - after.trim_start().len()].matches('\n').count();
        let kind = pieces.iter().map(|piece| piece.kind).max()?;
        (breaks > 0 && (before.is_empty() || before.ends_with('\n'))).then(|| Attachment {
            kind,
            lines: first.lines.start..last.lines.end,
            pieces: pieces.to_vec(),
            next: last.lines.end + breaks - 1,
        })
    })
}

/// Settles which comments of `run` are docs, where that depends on their place.
fn mark_docs(run: &mut [Attachment], source: &Source, takes_any_comment: bool) {
    const OF_THE_FILE: [&str; 15] = [
        "#!",
        "@file",
        "@flow",
        "@jest-environment",
        "@jsx",
        "@license",
        "@module",
        "@packageDocumentation",
        "@ts-check",
        "@ts-nocheck",
        "@vitest-environment",
        "Copyright",
        "SPDX-",
        "coding:",
        "frozen_string_literal",
    ];
    const OF_NO_ITEM: [&str; 5] = ["@typedef", "@callback", "@defgroup", "@{", "@}"];
    let language = source.language;
    if language.is(Rust) || language.is(Zig) {
        return;
    }
    let is_comment = |it: &Attachment| it.kind <= Kind::Directive;
    let is_paragraph = |above: &Attachment, below: &Attachment| {
        is_comment(above) && is_comment(below) && above.lines.end == below.lines.start
    };
    let code = run.last().and_then(|last| source.text.get(last.pieces.last()?.bytes.end..));
    let heads_file = run.first().is_some_and(|first| first.lines.start < 2)
        && !takes_any_comment
        && code.is_some_and(starts_with_preamble);
    for paragraph in run.chunk_by_mut(is_paragraph) {
        let is_at_top = paragraph[0].lines.start < 2;
        let says = |attachment: &Attachment, words: &[&str]| {
            let text = &source.text[attachment.pieces[0].bytes.clone()];
            words.iter().any(|word| text.contains(word))
        };
        let is_header =
            heads_file || (is_at_top && paragraph.iter().any(|it| says(it, &OF_THE_FILE)));
        let mut is_doc = takes_any_comment;
        for attachment in paragraph.iter_mut().filter(|it| it.kind <= Kind::Doc) {
            // Lua marks only the first line.
            is_doc |= attachment.kind == Kind::Doc && language.is(Lua);
            if is_header || says(attachment, &OF_NO_ITEM) {
                attachment.kind = Kind::Comment;
            } else if is_doc {
                attachment.kind = Kind::Doc;
            }
        }
    }
}

/// Whether the first line of `code` is an import or the like, which has no docs of its own.
fn starts_with_preamble(code: &str) -> bool {
    const STARTS: [&str; 8] =
        ["\"use ", "#ifndef ", "#include", "#pragma ", "'use ", "import ", "package ", "use "];
    let line = code.trim_start().lines().next().unwrap_or_default();
    STARTS.iter().any(|start| line.starts_with(start)) || line.contains("= require(")
}

/// The index in `run` of the first that belongs to the item below it; its length if none does.
fn first_attached(run: &[Attachment], source: &Source) -> usize {
    // Their compilers read doc comments, and pass over blank lines as they do after an attribute.
    let docs_are_code = [Elixir, Rust, Zig].into_iter().any(|it| source.language.is(it));
    let (mut first, mut is_cut_off) = (run.len(), false);
    for (index, attachment) in run.iter().enumerate().rev() {
        is_cut_off |= attachment.next > attachment.lines.end;
        let is_code =
            attachment.kind > Kind::Directive || (attachment.kind == Kind::Doc && docs_are_code);
        if is_code || (attachment.kind > Kind::Comment && !is_cut_off) {
            // An item has one `/** … */`.
            let is_block = source.text[attachment.pieces[0].bytes.clone()].starts_with("/**");
            (first, is_cut_off) = (index, is_block && !is_code && attachment.kind == Kind::Doc);
        }
    }
    first
}

/// Whether `code`, a line without its margin, may start something other than a plain comment that
/// is attached. It needs no parse, and errs towards yes.
pub(crate) fn may_start_attachment(language: Language, code: &str) -> bool {
    let starts: &[&str] = match language.bundled() {
        Some(C | Cpp) => &["template", "[[", "__attribute"],
        Some(CSharp) => &["["],
        Some(Dart | Java | JavaScript | Kotlin | Python | Scala | Swift | Tsx | TypeScript) => {
            &["@"]
        }
        Some(Elixir) => &["@", "\"\"\""],
        Some(Go) => &["//", "/*"],
        Some(Php | Rust) => &["#["],
        Some(Ruby) => &["#", "sig"],
        _ => &[],
    };
    starts.iter().any(|start| code.starts_with(start))
        || comment_kind(language, code) > Kind::Comment
}

/// `text` without its white space, to compare two attachments.
pub(crate) fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}
