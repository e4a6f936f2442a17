//! Reading ops text. Anything that is not certainly an op is refused, with the mend.

use super::{Gap, LineRef, Op, Ops, Span};
use crate::anchor::LineHash;
use crate::splice::Rows;
use crate::text::{LineNumber, excerpt, raw_lines, without_terminator};

/// The most operations in one target.
const MAX_OPS: usize = 100_000;

/// Ops text that does not parse.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} of the ops, {text:?}: {fault}")]
#[non_exhaustive]
pub struct OpsError {
    /// The line of the ops text, not of the file.
    pub line: LineNumber,
    /// The start of that line.
    pub text: String,
    /// What is wrong with it.
    pub fault: OpsFault,
}

/// What can be wrong with a line of ops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OpsFault {
    /// There is no operation at all.
    #[error("there is no operation; write one such as `replace 3..4:` with `+` rows under it")]
    Empty,
    /// The line is not a header.
    #[error(
        "not an operation; use `replace N..M:`, `delete N..M`, `insert before|after N:`, `insert head|tail:`, `move N..M before|after K`, `replace block N:`, `delete block N` or `insert after block N:`"
    )]
    UnknownOp,
    /// The line follows an op that takes rows, and is neither a row nor a header.
    #[error(
        "neither a row nor an operation; start every new line with `+`, and do not list the old ones"
    )]
    RowWithoutSigil,
    /// A blank line stands where a row follows.
    #[error("a blank line before a row; write an empty line as a lone `+`")]
    BlankBeforeRow,
    /// A row follows nothing, or an op that takes none.
    #[error("a `+` row needs a `replace` or `insert` header above it")]
    StrayRow,
    /// A header that needs rows has none.
    #[error("no `+` rows follow; add them, or use `delete` to remove lines")]
    NoRows,
    /// A `delete` or `move` ends in a colon.
    #[error("`delete` and `move` take no colon and no rows; drop the colon, or use `replace`")]
    Colon,
    /// A range ends before it starts.
    #[error("the range ends before it starts; write its first and its last line")]
    Reversed,
    /// The text is a unified diff or an `apply_patch` envelope.
    #[error(
        "this is a unified diff or an apply_patch envelope; write `replace N..M:` and only the new lines, each after a `+`"
    )]
    ForeignFormat,
    /// A patch does not start with a header.
    #[error("a patch starts with the file's header, `¶path#TAG`, as `read` printed it")]
    NoHeader,
    /// There are too many operations.
    #[error("more than {MAX_OPS} operations in one target")]
    TooMany,
}

impl OpsError {
    pub(crate) fn new(index: usize, text: &str, fault: OpsFault) -> Self {
        let foreign =
            ["@@", "--- ", "diff --git ", "*** "].iter().any(|start| text.starts_with(start));
        Self {
            line: LineNumber::of(index),
            text: excerpt(text),
            fault: if foreign { OpsFault::ForeignFormat } else { fault },
        }
    }

    /// The refusal's stable code.
    pub fn code(&self) -> &'static str {
        if self.fault == OpsFault::TooMany { "limit" } else { "ops" }
    }
}

impl Ops {
    /// Parses ops text, with LF or CRLF line ends.
    pub fn parse(source: &str) -> Result<Self, OpsError> {
        let mut ops: Vec<Op> = Vec::new();
        let mut last_header = (0, "");
        let mut blank = None;
        let needs_rows = |ops: &[Op], (index, line)| match ops.last().and_then(Op::rows) {
            Some(rows) if rows.is_empty() => Err(OpsError::new(index, line, OpsFault::NoRows)),
            _ => Ok(()),
        };
        for (index, line) in raw_lines(source).map(without_terminator).enumerate() {
            let refuse = |fault| OpsError::new(index, line, fault);
            if let Some(row) = line.strip_prefix('+') {
                let Some(Op::Replace(_, rows) | Op::Insert(_, rows)) = ops.last_mut() else {
                    return Err(refuse(OpsFault::StrayRow));
                };
                if let Some(blank) = blank {
                    return Err(OpsError::new(blank, "", OpsFault::BlankBeforeRow));
                }
                rows.push(row);
            } else if line.trim_ascii().is_empty() {
                blank.get_or_insert(index);
            } else {
                let in_rows = ops.last().and_then(Op::rows).is_some();
                let op = header(line).map_err(|fault| {
                    refuse(if fault == OpsFault::UnknownOp && in_rows {
                        OpsFault::RowWithoutSigil
                    } else {
                        fault
                    })
                })?;
                needs_rows(&ops, last_header)?;
                if ops.len() == MAX_OPS {
                    return Err(refuse(OpsFault::TooMany));
                }
                ops.push(op);
                (last_header, blank) = ((index, line), None);
            }
        }
        needs_rows(&ops, last_header)?;
        if ops.is_empty() { Err(OpsError::new(0, "", OpsFault::Empty)) } else { Ok(Self(ops)) }
    }
}

fn header(line: &str) -> Result<Op, OpsFault> {
    let mut cursor = Cursor(line);
    let op = cursor.op().ok_or(OpsFault::UnknownOp)?;
    let colon = cursor.eat(":");
    match op {
        _ if !cursor.0.is_empty() => Err(OpsFault::UnknownOp),
        Op::Delete(_) | Op::Move(..) if colon => Err(OpsFault::Colon),
        Op::Replace(Span::Lines(first, last), _)
        | Op::Delete(Span::Lines(first, last))
        | Op::Move(Span::Lines(first, last), _)
            if first.number > last.number =>
        {
            Err(OpsFault::Reversed)
        }
        op => Ok(op),
    }
}

/// The unread rest of a header. Blanks are skipped after each token and never before the first, so
/// that an indented line of code that lost its `+` cannot pass for an op.
struct Cursor<'a>(&'a str);

impl Cursor<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.0.strip_prefix(token).inspect(|rest| self.0 = rest.trim_ascii_start()).is_some()
    }

    /// As `eat`, for a token that must not run into the next.
    fn word(&mut self, word: &str) -> bool {
        let ends =
            self.0.strip_prefix(word).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric));
        ends && self.eat(word)
    }

    fn op(&mut self) -> Option<Op> {
        Some(if self.word("replace") {
            Op::Replace(self.block_or(Self::range)?, Rows::default())
        } else if self.word("delete") {
            Op::Delete(self.block_or(Self::range)?)
        } else if self.word("insert") {
            let gap = if self.word("head") {
                Gap::Head
            } else if self.word("tail") {
                Gap::Tail
            } else {
                self.beside(|cursor| cursor.block_or(Self::one_line))?
            };
            Op::Insert(gap, Rows::default())
        } else if self.word("move") {
            Op::Move(self.range()?, self.beside(Self::one_line)?)
        } else {
            return None;
        })
    }

    fn beside(&mut self, after: impl FnOnce(&mut Self) -> Option<Span>) -> Option<Gap> {
        if self.word("before") {
            self.line().map(Gap::Before)
        } else {
            self.word("after").then(|| after(self))?.map(Gap::After)
        }
    }

    fn block_or(&mut self, lines: fn(&mut Self) -> Option<Span>) -> Option<Span> {
        if self.word("block") { self.line().map(Span::Block) } else { lines(self) }
    }

    fn one_line(&mut self) -> Option<Span> {
        self.line().map(|line| Span::Lines(line, line))
    }

    fn range(&mut self) -> Option<Span> {
        let first = self.line()?;
        let separated = ["..", "-", "…"].iter().any(|separator| self.eat(separator));
        let more = separated || self.0.starts_with(|c: char| c.is_ascii_digit());
        Some(Span::Lines(first, if more { self.line()? } else { first }))
    }

    fn line(&mut self) -> Option<LineRef> {
        let rest = self.0.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = self.0.strip_suffix(rest).filter(|digits| !digits.is_empty())?;
        let (hash, rest) = match rest.strip_prefix('#') {
            Some(hashed) => hashed
                .split_at_checked(3)
                .and_then(|(hash, rest)| Some((Some(LineHash::parse(hash)?), rest)))?,
            None => (None, rest),
        };
        // `12#aB34` is a slip, not the range from `12#aB3` to 4.
        if rest.starts_with(char::is_alphanumeric) {
            return None;
        }
        self.0 = rest.trim_ascii_start();
        // Only overflow can fail here, and such a number is past every file.
        Some(LineRef { number: digits.parse().unwrap_or(u64::MAX), hash })
    }
}
