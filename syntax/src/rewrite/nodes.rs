//! Where a real parser sees nodes.
//!
//! tree-sitter's grammars bind a few operators wrongly, such as Python's `&` and `^`, and accept
//! code that their languages do not, such as `-a ** 2` in JavaScript. So in the languages that have
//! a real parser, that has the last word on whether some bytes are one node.

use std::collections::HashMap;
use std::ops::Range;

use ast_grep_language::SupportLang::{JavaScript, Python, Rust, Tsx, TypeScript};
use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, SourceType};
use ra_ap_parser::{Edition, LexedStr, StrStep, SyntaxKind, TopEntryPoint};
use ruff_python_ast::AnyNodeRef;
use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, TraversalSignal};
use ruff_python_parser::Mode;
use ruff_text_size::Ranged;

use crate::check::verdict::{Recursion, guarded};
use crate::lang::limits::Budget;
use crate::rewrite::trees::Trees;

/// What has just some bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Found {
    Node,
    /// A statement that may look like a value, as `{ a: 1 }` does.
    Statement,
    Nothing,
}

/// The nodes of one text. Lists of arguments and parameters are not among them.
#[derive(Default)]
pub(crate) struct Nodes {
    found: HashMap<Range<usize>, Found>,
    /// These two ascend and are disjoint, once the text is read.
    errors: Vec<Range<usize>>,
    parsed: Vec<Range<usize>>,
}

impl Nodes {
    /// The nodes of `trees`' text around `places`. There are none without a real parser.
    pub(crate) fn of(trees: &Trees, places: &[Range<usize>], budget: Budget) -> Self {
        let text = &*trees.source.text;
        let nodes = match trees.source.language.bundled() {
            Some(Python) => guarded(text, Recursion::Unbounded, budget, |text, _| python(text)),
            Some(Rust) => {
                let arrays: Vec<_> =
                    trees.macro_texts().map(|it| format!("{{{}}}", &it[1..])).collect();
                guarded(text, Recursion::Unbounded, budget, move |text, _| {
                    let mut nodes = Self::default();
                    nodes.add_rust(text, &TopEntryPoint::SourceFile);
                    arrays.iter().for_each(|text| nodes.add_rust(text, &TopEntryPoint::Expr));
                    nodes
                })
            }
            Some(language @ (JavaScript | Tsx | TypeScript)) => {
                let mode = match language {
                    TypeScript => SourceType::ts(),
                    Tsx => SourceType::tsx(),
                    _ => SourceType::jsx(),
                };
                let statements = statements_around(places, trees, budget);
                guarded(text, Recursion::Unbounded, budget, move |text, _| {
                    let mut nodes = Self::default();
                    statements.into_iter().for_each(|bytes| nodes.add_script(text, bytes, mode));
                    nodes
                })
            }
            _ => return Self::default(),
        };
        let Self { found, errors, parsed } = nodes.unwrap_or_default();
        Self { found, errors: joined(errors), parsed: joined(parsed) }
    }

    /// What has just `bytes`, which is nothing if an error is in `near`. `None` if it is not known.
    pub(crate) fn at(&self, bytes: &Range<usize>, near: &Range<usize>) -> Option<Found> {
        let meets = |ranges: &[Range<usize>], bytes: &Range<usize>| {
            let next = ranges.partition_point(|range| range.end <= bytes.start);
            ranges.get(next).is_some_and(|range| range.start < bytes.end)
        };
        if meets(&self.errors, near) {
            return Some(Found::Nothing);
        }
        meets(&self.parsed, bytes).then(|| self.found.get(bytes).copied().unwrap_or(Found::Nothing))
    }

    pub(crate) fn has_error(&self) -> bool {
        !self.errors.is_empty()
    }

    /// oxc gives no tree after most errors, so each statement is parsed by itself.
    fn add_script(&mut self, text: &str, bytes: Range<usize>, mode: SourceType) {
        let Some(code) = text.get(bytes.clone()) else { return };
        let is_top_level = ["import", "export", "@"].iter().any(|it| code.starts_with(it));
        let (head, tail) = if is_top_level { ("", "") } else { ("async function* f() {", "\n}") };
        let (arena, framed) = (Allocator::default(), [head, code, tail].concat());
        let parsed = oxc_parser::Parser::new(&arena, &framed, mode.with_module(true)).parse();
        let mut visitor = Script { nodes: self, start: bytes.start, head: head.len() };
        for label in
            parsed.diagnostics.iter().filter_map(|it| it.labels.iter().max_by_key(|it| it.offset()))
        {
            let start = label.offset() as usize;
            let error = visitor.placed(start..start + (label.len() as usize).max(1));
            visitor.nodes.errors.push(error);
        }
        if !parsed.panicked {
            visitor.visit_program(&parsed.program);
            self.parsed.push(bytes);
        }
    }

    fn add_rust(&mut self, text: &str, entry: &TopEntryPoint) {
        use SyntaxKind::*;
        let lexed = LexedStr::new(Edition::Edition2021, text);
        let output = entry.parse(&lexed.to_input(Edition::Edition2021));
        // The open nodes, each with its start and whether it is an operation that cannot be chained.
        let (mut open, mut at) = (Vec::<(SyntaxKind, usize, u8)>::new(), 0);
        let (mut last_closed, mut last_token_end) = ((0..0, 0), 0);
        lexed.intersperse_trivia(&output, &mut |step| match step {
            StrStep::Enter { kind } => {
                if let (GENERIC_ARG_LIST | ARG_LIST, Some(&(METHOD_CALL_EXPR, start, _))) =
                    (kind, open.last())
                {
                    // To a pattern, `a.f` is a node of `a.f()`.
                    self.found.insert(start..last_token_end, Found::Node);
                }
                open.push((kind, at, 0));
            }
            StrStep::Token { kind, text } => {
                let class = match kind {
                    EQ2 | NEQ | L_ANGLE | R_ANGLE | LTEQ | GTEQ => 1,
                    DOT2 | DOT2EQ => 2,
                    _ => 0,
                };
                if let Some((BIN_EXPR | RANGE_EXPR, _, own)) = open.last_mut().filter(|_| class > 0)
                {
                    *own = class;
                    // This parser lets `a < b == c` pass, and rustc does not.
                    if last_closed.1 == class && last_closed.0.end == last_token_end {
                        self.found.remove(&last_closed.0);
                    }
                }
                // It also lets `&dyn A + B` pass.
                if let (PLUS, [.., (REF_TYPE | PTR_TYPE, ..), _, (TYPE_BOUND_LIST, ..)]) =
                    (kind, &open[..])
                {
                    self.errors.push(at..at + 1);
                }
                at += text.len();
                last_token_end = if kind.is_trivia() { last_token_end } else { at };
            }
            StrStep::Exit => {
                let Some((kind, start, class)) = open.pop() else { return };
                let is_chained = class > 0 && open.last().is_some_and(|outer| outer.2 == class);
                if !is_chained && !matches!(kind, ARG_LIST | PARAM_LIST | TOKEN_TREE | ERROR) {
                    self.found.insert(
                        start..at,
                        if kind == EXPR_STMT { Found::Statement } else { Found::Node },
                    );
                }
                last_closed = (start..at, class);
            }
            StrStep::Error { pos, .. } => self.errors.push(pos.saturating_sub(1)..pos + 1),
        });
        self.parsed.push(0..text.len());
    }
}

/// `ranges` in order, with those that overlap as one.
fn joined(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let overlaps = next.start <= last.end;
        last.end = if overlaps { last.end.max(next.end) } else { last.end };
        overlaps
    });
    ranges
}

/// The bytes of the smallest statement around each of `places` and more than it, each once.
fn statements_around(places: &[Range<usize>], trees: &Trees, budget: Budget) -> Vec<Range<usize>> {
    let in_time = places.iter().take_while(|_| budget.check_time().is_ok());
    let statements = in_time.map(|place| {
        let path = trees.path_to(place);
        let in_list =
            path.windows(2).rfind(|pair| matches!(pair[0].kind(), "program" | "statement_block"));
        // After an error the tree may have cut the statement short.
        let statement =
            in_list.filter(|pair| !pair[0].has_error()).map(|pair| pair[1].byte_range());
        statement.unwrap_or_else(|| {
            let block = path
                .iter()
                .rfind(|node| node.kind() == "statement_block" && node.start_byte() < place.start);
            block.unwrap_or(&path[0]).byte_range()
        })
    });
    let mut statements: Vec<_> = statements.collect();
    statements.sort_unstable_by_key(|bytes| (bytes.start, bytes.end));
    statements.dedup();
    statements
}

struct Script<'n> {
    nodes: &'n mut Nodes,
    /// Where the statement starts in the file, and in the text that was parsed.
    start: usize,
    head: usize,
}

impl Script<'_> {
    fn placed(&self, bytes: Range<usize>) -> Range<usize> {
        let place = |at: usize| self.start + at.saturating_sub(self.head);
        place(bytes.start)..place(bytes.end)
    }
}

impl<'a> Visit<'a> for Script<'_> {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        let found = match kind {
            AstKind::FormalParameters(_) => return,
            AstKind::BlockStatement(_) | AstKind::FunctionBody(_) => Found::Statement,
            _ => Found::Node,
        };
        let span = kind.span();
        if span.start as usize >= self.head {
            // The inner node comes later: an arrow's body that is an expression is no block.
            self.nodes.found.insert(self.placed(span.start as usize..span.end as usize), found);
        }
    }
}

fn python(text: &str) -> Nodes {
    let parsed = ruff_python_parser::parse_unchecked(text, Mode::Module.into());
    let errors = parsed.errors().iter().map(|error| {
        let Range { start, end } = error.location.into();
        start..usize::max(end, start + 1)
    });
    let mut nodes = Nodes { errors: errors.collect(), ..Nodes::default() };
    nodes.parsed.push(0..text.len());
    nodes.visit_mod(parsed.syntax());
    nodes
}

impl<'a> SourceOrderVisitor<'a> for Nodes {
    fn enter_node(&mut self, node: AnyNodeRef<'a>) -> TraversalSignal {
        match node {
            AnyNodeRef::Arguments(_) | AnyNodeRef::Parameters(_) => {
                return TraversalSignal::Traverse;
            }
            // `a or b or c` is one node here, and means `(a or b) or c`.
            AnyNodeRef::ExprBoolOp(operation) => {
                let ends = operation.values.iter().map(|value| usize::from(value.end()));
                self.found.extend(ends.map(|end| (node.start().into()..end, Found::Node)));
            }
            _ => {}
        }
        self.found.insert(node.range().into(), Found::Node);
        TraversalSignal::Traverse
    }
}
