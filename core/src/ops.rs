//! The ops language: its syntax tree, and the lowering to splices.

mod parse;

use std::fmt;
use std::ops::Range;

pub use parse::{OpsError, OpsFault};

use crate::anchor::{Anchor, LineHash};
use crate::splice::{Intent, Rows, SharedGap, Splice, SpliceError, Splices};
use crate::text::{LineNumber, Text, excerpt, push_line};
use crate::wire::CUT_MARK;

/// A line as an op names it. The number is not yet known to be in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct LineRef {
    number: u64,
    hash: Option<LineHash>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Span {
    Lines(LineRef, LineRef),
    Block(LineRef),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Gap {
    Head,
    Tail,
    Before(LineRef),
    After(Span),
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Op {
    Replace(Span, Rows),
    Delete(Span),
    Insert(Gap, Rows),
    Move(Span, Gap),
}

/// The parsed operations of one target. They print back as text that parses to the same value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ops(Vec<Op>);

/// Why well-formed ops do not fit a snapshot.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LowerError {
    /// A line number is 0 or past the last line.
    #[error(
        "`{op}` names a line that is not there: the file has {line_count} lines, numbered from 1 (`insert head:` and `insert tail:` need no number)"
    )]
    #[non_exhaustive]
    Range {
        /// The op's header.
        op: String,
        /// The number, which saturates.
        number: u64,
        /// How many lines there are.
        line_count: usize,
    },
    /// A line was written as an anchor, and has another hash.
    #[error("anchor {requested} is stale: that line is {current}")]
    #[non_exhaustive]
    StaleAnchor {
        /// As written.
        requested: Anchor,
        /// As the snapshot has it.
        current: Anchor,
    },
    /// Two ops share a line, or one lands inside the other.
    #[error(
        "`{second}` overlaps `{first}`; line numbers are those of the tagged file, so merge the two"
    )]
    #[non_exhaustive]
    Overlap {
        /// The earlier op's header.
        first: String,
        /// The later op's header; the same one for a move into itself.
        second: String,
        /// The later op's lines.
        lines: Range<usize>,
    },
}

impl LowerError {
    /// The refusal's stable code.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Range { .. } => "range",
            Self::StaleAnchor { .. } => "stale",
            Self::Overlap { .. } => "overlap",
        }
    }
}

impl Ops {
    /// The first row that looks pasted from `read`: one with the cut mark, or the first of an op
    /// whose rows all carry consecutive `N| ` labels.
    pub fn pasted_row(&self) -> Option<String> {
        self.0.iter().filter_map(Op::rows).find_map(|rows| {
            let first = rows.iter().next()?;
            let labelled = label(first).is_some_and(|start| {
                (0..).zip(rows.iter()).all(|(offset, row)| {
                    label(row).is_some_and(|number| number.checked_sub(start) == Some(offset))
                })
            });
            if labelled { Some(first) } else { rows.iter().find(|row| row.ends_with(CUT_MARK)) }
                .map(excerpt)
        })
    }

    /// Lowers the ops against `text`. `block` gives the lines of the block that starts on a line.
    pub fn lower<'t, E: From<LowerError>>(
        &self,
        text: &'t Text,
        block: impl FnMut(LineNumber) -> Result<Range<usize>, E>,
    ) -> Result<Splices<'t>, E> {
        let mut resolver = Resolver { text, block };
        let (mut list, mut sources, mut moves) = (Vec::new(), Vec::new(), Vec::new());
        for op in &self.0 {
            check_lines(op, text)?;
            match op {
                Op::Replace(span, rows) => {
                    list.push(Splice::new(resolver.span(span)?, rows.clone()))
                }
                Op::Delete(span) => list.push(Splice::new(resolver.span(span)?, Rows::default())),
                Op::Insert(gap, rows) => list.push(resolver.insert(gap, rows.clone())?),
                Op::Move(span, gap) => {
                    moves.push(list.len());
                    list.extend([
                        Splice::new(resolver.span(span)?, Rows::default()),
                        resolver.insert(gap, Rows::default())?,
                    ]);
                }
            }
            sources.resize(list.len(), op);
        }
        let checked = |list: Vec<Splice>| {
            let ranges: Vec<_> = list.iter().map(|splice| splice.old.clone()).collect();
            Splices::new(text, list, SharedGap::InOrder).map_err(|error| match error {
                SpliceError::Overlap(first, second) => LowerError::Overlap {
                    first: sources[first].to_string(),
                    second: sources[second].to_string(),
                    lines: ranges[second].clone(),
                },
                SpliceError::Outside(index) => LowerError::Range {
                    op: sources[index].to_string(),
                    number: ranges[index].end as u64,
                    line_count: text.line_count(),
                },
            })
        };
        // Moved lines are copied only once they are known to be disjoint, and so no more than the file.
        if !moves.is_empty() {
            checked(list.clone())?;
        }
        for source in moves {
            list[source + 1].rows = text.lines(list[source].old.clone()).collect();
        }
        Ok(checked(list)?)
    }
}

/// The number of a row that starts as `read` labels it.
fn label(row: &str) -> Option<u64> {
    let (number, rest) = row.split_once('|')?;
    let labelled = number.starts_with(|c: char| c.is_ascii_digit())
        && (rest.is_empty() || rest.starts_with(' '));
    number.parse().ok().filter(|_| labelled)
}

/// Refuses a number that is not in the file, and failing that an anchor that is not its line's.
fn check_lines(op: &Op, text: &Text) -> Result<(), LowerError> {
    let line_count = text.line_count();
    let mut numbers = op.lines().map(|line| line.number);
    if let Some(number) = numbers.find(|number| !(1..=line_count as u64).contains(number)) {
        return Err(LowerError::Range { op: op.to_string(), number, line_count });
    }
    let mut anchors =
        op.lines().filter_map(|line| Some(Anchor { line: line.line(), hash: line.hash? }));
    anchors.try_for_each(|requested| match requested.current(text) {
        Some(current) if current != requested => {
            Err(LowerError::StaleAnchor { requested, current })
        }
        _ => Ok(()),
    })
}

struct Resolver<'t, F> {
    text: &'t Text,
    block: F,
}

impl<E, F: FnMut(LineNumber) -> Result<Range<usize>, E>> Resolver<'_, F> {
    fn span(&mut self, span: &Span) -> Result<Range<usize>, E> {
        match span {
            Span::Lines(first, last) => Ok(first.line().index()..last.line().index() + 1),
            Span::Block(first) => (self.block)(first.line()),
        }
    }

    fn insert(&mut self, gap: &Gap, rows: Rows) -> Result<Splice, E> {
        let (at, intent) = match gap {
            Gap::Head => (0, Intent::Head),
            Gap::Tail => (self.text.line_count(), Intent::Tail),
            Gap::Before(line) => (line.line().index(), Intent::Lines),
            Gap::After(span) => (self.span(span)?.end, Intent::Lines),
        };
        Ok(Splice { old: at..at, rows, intent })
    }
}

impl LineRef {
    /// The line, once [`check_lines`] has passed it.
    fn line(self) -> LineNumber {
        LineNumber::of(self.number as usize - 1)
    }
}

impl Span {
    fn ends(self) -> [LineRef; 2] {
        match self {
            Self::Lines(first, last) => [first, last],
            Self::Block(first) => [first; 2],
        }
    }
}

impl Gap {
    fn beside(self) -> Option<Span> {
        match self {
            Self::Head | Self::Tail => None,
            Self::Before(line) => Some(Span::Lines(line, line)),
            Self::After(span) => Some(span),
        }
    }
}

impl Op {
    /// Every line that the header names.
    fn lines(&self) -> impl Iterator<Item = LineRef> {
        let spans = match *self {
            Self::Replace(span, _) | Self::Delete(span) => [Some(span), None],
            Self::Insert(gap, _) => [None, gap.beside()],
            Self::Move(span, gap) => [Some(span), gap.beside()],
        };
        spans.into_iter().flatten().flat_map(Span::ends)
    }

    fn rows(&self) -> Option<&Rows> {
        match self {
            Self::Replace(_, rows) | Self::Insert(_, rows) => Some(rows),
            Self::Delete(_) | Self::Move(..) => None,
        }
    }
}

impl fmt::Display for Ops {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|op| {
            let mut body = String::new();
            op.rows()
                .into_iter()
                .flat_map(Rows::iter)
                .for_each(|row| push_line(&mut body, &format!("+{row}"), "\n"));
            write!(f, "{op}\n{body}")
        })
    }
}

/// The header alone.
impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Replace(span, _) => write!(f, "replace {span}:"),
            Self::Delete(span) => write!(f, "delete {span}"),
            Self::Insert(gap, _) => write!(f, "insert {gap}:"),
            Self::Move(span, gap) => write!(f, "move {span} {gap}"),
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Head => write!(f, "head"),
            Self::Tail => write!(f, "tail"),
            Self::Before(line) => write!(f, "before {line}"),
            Self::After(span) => write!(f, "after {span}"),
        }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lines(first, last) if first == last => write!(f, "{first}"),
            Self::Lines(first, last) => write!(f, "{first}..{last}"),
            Self::Block(line) => write!(f, "block {line}"),
        }
    }
}

impl fmt::Display for LineRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.number)?;
        self.hash.map_or(Ok(()), |hash| write!(f, "#{hash}"))
    }
}
