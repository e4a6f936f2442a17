//! Lowering ops to splices.

use std::ops::Range;

use super::shift;
use super::tree::{Gap, Op, Ops, Shift, Span};
use crate::anchor::line::Anchor;
use crate::code::Code;
use crate::edit::splice::{Intent, Rows, SharedGap, Splice, SpliceError, Splices};
use crate::text::lines::{LineNumber, MAX_FILE_BYTES, Text};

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
    /// A line has less indentation than a `dedent` takes away.
    #[error("`{op}` would take line {line} past the margin")]
    #[non_exhaustive]
    Margin {
        /// The op's header.
        op: String,
        /// The first such line.
        line: LineNumber,
    },
    /// A `paste` has nothing to paste.
    #[error(
        "`{0}` has nothing to paste: write a `cut` or `copy` before it, since each paste takes all that was cut or copied since the last"
    )]
    NothingToPaste(String),
    /// No `paste` follows a `cut` or `copy`.
    #[error("no `paste` follows `{0}`; add one in this call, or use `delete` to remove lines")]
    NotPasted(String),
    /// The new lines alone are over [`MAX_FILE_BYTES`].
    #[error("the result would be over {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
}

impl LowerError {
    /// The refusal's stable code.
    pub fn code(&self) -> Code {
        match self {
            Self::Range { .. } | Self::Margin { .. } => Code::Range,
            Self::StaleAnchor { .. } => Code::Stale,
            Self::Overlap { .. } => Code::Overlap,
            Self::NothingToPaste(_) | Self::NotPasted(_) => Code::Ops,
            Self::TooLarge => Code::Limit,
        }
    }
}

/// What lowering asks of the file's language.
pub(crate) trait Blocks {
    type Error: From<LowerError>;

    fn block(&mut self, line: LineNumber) -> Result<Range<usize>, Self::Error>;

    /// The lines that `replace block` takes, and the rows that go there.
    fn replacement(
        &mut self,
        line: LineNumber,
        rows: &Rows,
    ) -> Result<(Range<usize>, Rows), Self::Error>;

    /// The lines that start inside a string, in ascending ranges.
    fn string_lines(&mut self) -> &[Range<usize>];
}

/// What the targets of one call have cut or copied since the last paste.
#[derive(Debug, Default)]
pub(crate) struct Clipboard {
    clips: Vec<Clip>,
    /// All the bytes that the call has copied or indented by, since a short request can ask for terabytes.
    bytes: usize,
}

#[derive(Debug)]
struct Clip {
    op: String,
    rows: Rows,
    /// Set while the target that cut the lines is being lowered: a paste there is a move.
    move_id: Option<usize>,
}

impl Clipboard {
    /// The refusal for what is still waiting to be pasted, if anything is.
    pub fn leftover(&self) -> Option<LowerError> {
        self.clips.last().map(|clip| LowerError::NotPasted(clip.op.clone()))
    }

    fn spend(&mut self, bytes: usize) -> Result<(), LowerError> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > MAX_FILE_BYTES { Err(LowerError::TooLarge) } else { Ok(()) }
    }
}

/// An op whose lines have been found.
struct Resolved<'o> {
    op: &'o Op,
    lines: Option<Range<usize>>,
    /// An insert at its gap, with no rows yet.
    insert: Option<Splice>,
    rows: Rows,
}

impl Ops {
    /// Lowers the ops on lines, and passes over those on the file. Also gives the ranges that they
    /// rely on beyond their splices: those that they copy or shift.
    pub(crate) fn lower<'t, B: Blocks>(
        &self,
        text: &'t Text,
        blocks: &mut B,
        clipboard: &mut Clipboard,
    ) -> Result<(Splices<'t>, Vec<Range<usize>>), B::Error> {
        let resolved = self.0.iter().map(|op| resolve(op, text, blocks));
        let resolved = resolved.collect::<Result<Vec<_>, _>>()?;
        // Lines are copied only once they are known to be disjoint, and so no more than the file.
        check_overlap(&resolved, text)?;
        let (mut list, mut relied_on) = (Vec::new(), Vec::new());
        for (index, Resolved { op, lines, insert, rows }) in resolved.into_iter().enumerate() {
            let (lines, move_id) = (lines.unwrap_or_default(), Some(index));
            let deletion = Splice { move_id, ..Splice::new(lines.clone(), Rows::default()) };
            let filled = |rows, move_id| insert.clone().map(|at| Splice { rows, move_id, ..at });
            match op {
                Op::Replace(..) | Op::Delete(_) => list.push(Splice::new(lines, rows)),
                Op::Insert(..) | Op::Create(_) => list.extend(filled(rows, None)),
                Op::Move(..) => {
                    list.push(deletion);
                    list.extend(filled(text.lines(lines).collect(), move_id));
                }
                Op::Cut(_) | Op::Copy(_) => {
                    clipboard.spend(text.start_of(lines.end) - text.start_of(lines.start))?;
                    let rows = text.lines(lines.clone()).collect();
                    clipboard.clips.push(Clip { op: op.to_string(), rows, move_id });
                    if let Op::Cut(_) = op { list.push(deletion) } else { relied_on.push(lines) }
                }
                Op::Paste(_) if clipboard.clips.is_empty() => {
                    return Err(LowerError::NothingToPaste(op.to_string()).into());
                }
                Op::Paste(_) => list.extend(
                    clipboard.clips.drain(..).filter_map(|clip| filled(clip.rows, clip.move_id)),
                ),
                &Op::Shift(_, shift) => {
                    if let Shift::Indent(count) = shift {
                        clipboard.spend(count.saturating_mul(lines.len()))?;
                    }
                    let shifted = shift::splices(text, &lines, shift, blocks.string_lines());
                    list.extend(
                        shifted.map_err(|line| LowerError::Margin { op: op.to_string(), line })?,
                    );
                    relied_on.push(lines);
                }
                Op::DeleteFile | Op::Rename(_) | Op::Mode(_) => {}
            }
        }
        clipboard.clips.iter_mut().for_each(|clip| clip.move_id = None);
        let splices = Splices::new(text, list, SharedGap::InOrder);
        Ok((
            splices.expect("each splice lies within its op's lines, which were checked"),
            relied_on,
        ))
    }
}

fn resolve<'o, B: Blocks>(
    op: &'o Op,
    text: &Text,
    blocks: &mut B,
) -> Result<Resolved<'o>, B::Error> {
    check_lines(op, text)?;
    if let Op::Replace(Span::Block(first), rows) = op {
        let (lines, rows) = blocks.replacement(first.line(), rows)?;
        return Ok(Resolved { op, lines: Some(lines), insert: None, rows });
    }
    let mut lines_of = |span| match span {
        Span::Lines(first, last) => Ok(first.line().index()..last.line().index() + 1),
        Span::Block(first) => blocks.block(first.line()),
    };
    let lines = op.span().map(&mut lines_of).transpose()?;
    let gap = match op.gap() {
        None => None,
        Some(Gap::Head) => Some((0, Intent::Head)),
        Some(Gap::Tail) => Some((text.line_count(), Intent::Tail)),
        Some(Gap::Before(line)) => Some((line.line().index(), Intent::BeforeLine)),
        Some(Gap::After(span)) => Some((lines_of(span)?.end, Intent::AfterLine)),
    };
    let insert = gap.map(|(at, intent)| Splice::with_intent(at..at, Rows::default(), intent));
    Ok(Resolved { op, lines, insert, rows: op.rows().cloned().unwrap_or_default() })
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

/// Refuses ops that claim the same lines. A `copy` claims none.
fn check_overlap(resolved: &[Resolved], text: &Text) -> Result<(), LowerError> {
    let claims = resolved.iter().flat_map(|Resolved { op, lines, insert, .. }| {
        let lines = lines.clone().filter(|_| !matches!(op, Op::Copy(_)));
        lines.into_iter().chain(insert.iter().map(|at| at.old.clone())).map(move |it| (op, it))
    });
    let claims: Vec<_> = claims.collect();
    let list = claims.iter().map(|(_, lines)| Splice::new(lines.clone(), Rows::default()));
    match Splices::new(text, list.collect(), SharedGap::InOrder) {
        Ok(_) => Ok(()),
        Err(SpliceError::Overlap(first, second)) => Err(LowerError::Overlap {
            first: claims[first].0.to_string(),
            second: claims[second].0.to_string(),
            lines: claims[second].1.clone(),
        }),
        Err(SpliceError::Outside(index)) => Err(LowerError::Range {
            op: claims[index].0.to_string(),
            number: claims[index].1.end as u64,
            line_count: text.line_count(),
        }),
    }
}
