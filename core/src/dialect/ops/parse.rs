//! Reading ops text. Anything that is not certainly an op is refused, with how to correct it.

use super::tree::{Gap, LineRef, Op, Ops, Shift, Span};
use crate::anchor::line::LineHash;
use crate::code::Code;
use crate::edit::splice::Rows;
use crate::text::lines::{LineNumber, excerpt, raw_lines, without_terminator};

/// The most operations in one target.
const MAX_OPS: usize = 100_000;

/// The most tabs or spaces in one `indent` or `dedent`.
const MAX_SHIFT: u64 = 256;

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
        "not an operation; use `replace N..M:`, `delete N..M`, `insert before|after N:`, `insert head|tail:`, `move N..M before|after K`, `cut N..M` or `copy N..M` with `paste before|after N` or `paste head|tail`, `indent|dedent N..M by K`, `create:`, `delete file`, `rename to PATH` or `mode +x|-x`; `block N` may stand for N..M"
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
    #[error("a `+` row needs a `replace`, `insert` or `create` header above it")]
    StrayRow,
    /// A header that needs rows has none.
    #[error("no `+` rows follow; add them, or use `delete` to remove lines")]
    NoRows,
    /// An op that takes no rows ends in a colon.
    #[error(
        "only `replace`, `insert` and `create` take a colon and rows; drop the colon, or use one of those"
    )]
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
    /// An `indent` or `dedent` is by nothing, or by too much.
    #[error("shift by 1 to {MAX_SHIFT} spaces or tabs")]
    ShiftAmount,
    /// An op on the whole file stands with ops that contradict it.
    #[error(
        "a section has at most one of `create:`, `delete file` and `rename to`, and one `mode`; `create:` comes first, and only `cut` and `copy` may stand beside `delete file`"
    )]
    FileOps,
    /// A header's pilcrow has become a question mark or other characters.
    #[error(
        "the pipe has mangled `¶`, and with it all in the rows that is not ASCII; send the patch as UTF-8 (in PowerShell, set $OutputEncoding), or as JSON with \\u escapes. If all else is ASCII, write the header as `file path#TAG`"
    )]
    Mangled,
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
    pub fn code(&self) -> Code {
        if self.fault == OpsFault::TooMany { Code::Limit } else { Code::Ops }
    }
}

impl Ops {
    /// Parses ops text, with LF or CRLF line ends.
    pub fn parse(source: &str) -> Result<Self, OpsError> {
        let mut ops: Vec<Op> = Vec::new();
        let mut last_header = (0, "");
        let (mut blank, mut file_op, mut edits_file, mut sets_mode) = (None, None, false, false);
        let needs_rows = |ops: &[Op], (index, line)| match ops.last().and_then(Op::rows) {
            Some(rows) if rows.is_empty() && !matches!(ops, [Op::Create(_)]) => {
                Err(OpsError::new(index, line, OpsFault::NoRows))
            }
            _ => Ok(()),
        };
        for (index, line) in raw_lines(source).map(without_terminator).enumerate() {
            let refuse = |fault| OpsError::new(index, line, fault);
            if let Some(row) = line.strip_prefix('+') {
                let Some(Op::Replace(_, rows) | Op::Insert(_, rows) | Op::Create(rows)) =
                    ops.last_mut()
                else {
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
                edits_file |= !op.is_file_op() && !matches!(op, Op::Cut(_) | Op::Copy(_));
                let is_second = op.is_file_op() && file_op.replace(op.clone()).is_some()
                    || matches!(op, Op::Mode(_)) && std::mem::replace(&mut sets_mode, true);
                let is_late = matches!(op, Op::Create(_)) && !ops.is_empty();
                if is_second || is_late || (edits_file && file_op == Some(Op::DeleteFile)) {
                    return Err(refuse(OpsFault::FileOps));
                }
                ops.push(op);
                (last_header, blank) = ((index, line), None);
            }
        }
        needs_rows(&ops, last_header)?;
        if ops.is_empty() { Err(OpsError::new(0, "", OpsFault::Empty)) } else { Ok(Self(ops)) }
    }

    /// Whether `source` has an op on a whole file, or one that uses the clipboard. This is told from
    /// the first words alone, so that it holds for ops that do not parse as well.
    pub fn is_all_or_nothing(source: &str) -> bool {
        raw_lines(source).any(|line| {
            let mut cursor = Cursor(line);
            ["create", "rename", "cut", "copy", "paste"].iter().any(|word| cursor.word(word))
                || cursor.word("delete") && cursor.word("file")
        })
    }
}

/// Whether `line` starts as an op does.
pub(crate) fn is_op(line: &str) -> bool {
    Cursor(line).op().is_some()
}

fn header(line: &str) -> Result<Op, OpsFault> {
    let mut cursor = Cursor(line);
    let op = cursor.op().ok_or(OpsFault::UnknownOp)?;
    let colon = cursor.eat(":");
    match (&op, op.span()) {
        _ if !cursor.0.is_empty() => Err(OpsFault::UnknownOp),
        _ if colon && op.rows().is_none() => Err(OpsFault::Colon),
        (_, Some(Span::Lines(first, last))) if first.number > last.number => {
            Err(OpsFault::Reversed)
        }
        (Op::Shift(_, Shift::Indent(0) | Shift::Dedent(0)), _) => Err(OpsFault::ShiftAmount),
        (Op::Rename(path), _) if path.ends_with(':') && !line.trim_ascii_end().ends_with('"') => {
            Err(OpsFault::Colon)
        }
        _ => Ok(op),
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
            if self.word("file") { Op::DeleteFile } else { Op::Delete(self.block_or(Self::range)?) }
        } else if self.word("insert") {
            Op::Insert(self.gap()?, Rows::default())
        } else if self.word("move") {
            Op::Move(self.block_or(Self::range)?, self.beside(Self::one_line)?)
        } else if self.word("cut") {
            Op::Cut(self.block_or(Self::range)?)
        } else if self.word("copy") {
            Op::Copy(self.block_or(Self::range)?)
        } else if self.word("paste") {
            Op::Paste(self.gap()?)
        } else if self.word("indent") {
            Op::Shift(self.block_or(Self::range)?, Shift::Indent(self.amount()?))
        } else if self.word("dedent") {
            Op::Shift(self.block_or(Self::range)?, Shift::Dedent(self.amount()?))
        } else if self.word("create") {
            Op::Create(Rows::default())
        } else if self.word("mode") {
            Op::Mode(self.word("+x") || self.word("-x").then_some(false)?)
        } else if self.word("rename") && self.0.starts_with("to ") {
            Op::Rename(self.path()?)
        } else {
            return None;
        })
    }

    fn gap(&mut self) -> Option<Gap> {
        if self.word("head") {
            Some(Gap::Head)
        } else if self.word("tail") {
            Some(Gap::Tail)
        } else {
            self.beside(|cursor| cursor.block_or(Self::one_line))
        }
    }

    /// `by K`. An amount past the limit comes as 0, which is refused likewise.
    fn amount(&mut self) -> Option<usize> {
        let amount = self.word("by").then(|| self.line())??;
        let count = if amount.number <= MAX_SHIFT { amount.number as usize } else { 0 };
        amount.hash.is_none().then_some(count)
    }

    /// `to PATH`, where the path is the rest of the line, bare or as a JSON string.
    fn path(&mut self) -> Option<String> {
        let path = std::mem::take(&mut self.0).strip_prefix("to")?.trim_ascii();
        if path.starts_with('"') { serde_json::from_str(path).ok() } else { Some(path.to_owned()) }
            .filter(|path: &String| !path.is_empty())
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
