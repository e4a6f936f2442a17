//! The syntax tree of the ops language, and its written form.

use std::fmt;

use crate::anchor::line::LineHash;
use crate::edit::splice::Rows;
use crate::text::lines::{LineNumber, push_line};

/// A line as an op names it. The number is not yet known to be in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct LineRef {
    pub number: u64,
    pub hash: Option<LineHash>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Span {
    Lines(LineRef, LineRef),
    Block(LineRef),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gap {
    Head,
    Tail,
    Before(LineRef),
    After(Span),
}

/// A change of indentation, by a number of tabs or spaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shift {
    Indent(usize),
    Dedent(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Op {
    Replace(Span, Rows),
    Delete(Span),
    Insert(Gap, Rows),
    Move(Span, Gap),
    Cut(Span),
    Copy(Span),
    Paste(Gap),
    Shift(Span, Shift),
    Create(Rows),
    DeleteFile,
    Rename(String),
    /// Whether the file is to be executable.
    Mode(bool),
}

/// The parsed operations of one target. They print back as text that parses to the same value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ops(pub(super) Vec<Op>);

impl Ops {
    /// Whether they start with `create:`.
    pub fn creates_file(&self) -> bool {
        matches!(self.0.first(), Some(Op::Create(_)))
    }

    /// Whether they have `delete file`.
    pub fn deletes_file(&self) -> bool {
        self.0.contains(&Op::DeleteFile)
    }

    /// Whether they name no line: they only create, delete or rename the file, or set its mode.
    pub fn is_of_whole_file(&self) -> bool {
        self.creates_file() || self.0.iter().all(|op| op.is_file_op() || matches!(op, Op::Mode(_)))
    }

    /// The path after `rename to`.
    pub fn new_path(&self) -> Option<&str> {
        self.0.iter().find_map(|op| if let Op::Rename(path) = op { Some(&**path) } else { None })
    }

    /// The path after `rename to`, if that is the only op.
    pub fn lone_new_path(&self) -> Option<&str> {
        self.new_path().filter(|_| self.0.len() == 1)
    }

    /// True for `mode +x`, and false for `mode -x`.
    pub fn executable(&self) -> Option<bool> {
        self.0.iter().find_map(|op| if let Op::Mode(is) = op { Some(*is) } else { None })
    }

    /// Whether `mode` is the only op.
    pub fn only_sets_mode(&self) -> bool {
        matches!(self.0[..], [Op::Mode(_)])
    }

    /// The rows of each op that takes rows.
    pub(crate) fn rows(&self) -> impl Iterator<Item = &Rows> {
        self.0.iter().filter_map(Op::rows)
    }

    /// Whether some new lines are old ones, moved or shifted, and so were not typed by the caller.
    pub(crate) fn reuses_lines(&self) -> bool {
        self.0.iter().any(|op| matches!(op, Op::Move(..) | Op::Paste(_) | Op::Shift(..)))
    }

    /// Whether they cut or copy.
    pub(crate) fn fills_clipboard(&self) -> bool {
        self.0.iter().any(|op| matches!(op, Op::Cut(_) | Op::Copy(_)))
    }

    /// Whether they paste.
    pub(crate) fn pastes(&self) -> bool {
        self.0.iter().any(|op| matches!(op, Op::Paste(_)))
    }

    /// Whether they indent or dedent.
    pub(crate) fn shifts_lines(&self) -> bool {
        self.0.iter().any(|op| matches!(op, Op::Shift(..)))
    }
}

impl LineRef {
    /// The line, once its number is known to be in the file.
    pub fn line(self) -> LineNumber {
        LineNumber::of(self.number as usize - 1)
    }
}

impl Op {
    /// The lines that it takes, copies or changes.
    pub fn span(&self) -> Option<Span> {
        match *self {
            Self::Replace(span, _)
            | Self::Delete(span)
            | Self::Move(span, _)
            | Self::Cut(span)
            | Self::Copy(span)
            | Self::Shift(span, _) => Some(span),
            _ => None,
        }
    }

    /// Where it inserts.
    pub fn gap(&self) -> Option<Gap> {
        match *self {
            Self::Insert(gap, _) | Self::Move(_, gap) | Self::Paste(gap) => Some(gap),
            Self::Create(_) => Some(Gap::Head),
            _ => None,
        }
    }

    /// Every line that the header names.
    pub fn lines(&self) -> impl Iterator<Item = LineRef> {
        let beside = match self.gap() {
            Some(Gap::Before(line)) => Some(Span::Lines(line, line)),
            Some(Gap::After(span)) => Some(span),
            _ => None,
        };
        self.span().into_iter().chain(beside).flat_map(|span| match span {
            Span::Lines(first, last) => [first, last],
            Span::Block(first) => [first; 2],
        })
    }

    pub fn rows(&self) -> Option<&Rows> {
        match self {
            Self::Replace(_, rows) | Self::Insert(_, rows) | Self::Create(rows) => Some(rows),
            _ => None,
        }
    }

    pub fn is_file_op(&self) -> bool {
        matches!(self, Self::Create(_) | Self::DeleteFile | Self::Rename(_))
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
            Self::Cut(span) => write!(f, "cut {span}"),
            Self::Copy(span) => write!(f, "copy {span}"),
            Self::Paste(gap) => write!(f, "paste {gap}"),
            Self::Shift(span, Shift::Indent(by)) => write!(f, "indent {span} by {by}"),
            Self::Shift(span, Shift::Dedent(by)) => write!(f, "dedent {span} by {by}"),
            Self::Create(_) => write!(f, "create:"),
            Self::Mode(is) => write!(f, "mode {}x", if *is { '+' } else { '-' }),
            Self::DeleteFile => write!(f, "delete file"),
            Self::Rename(path) => write!(f, "rename to {}", serde_json::Value::from(path.as_str())),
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
