//! Reading the text of operations.

use super::text::ALPHABET;
use super::{CUT_MARK, Code};

/// A line number, which may be written as an anchor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Number {
    /// All numbers past 64 bits count as the same.
    pub line: usize,
    /// The anchor's hash.
    pub hash: Option<String>,
}

/// The lines that an operation takes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the words are those of the ops")]
pub enum Span {
    Lines(Number, Number),
    Block(Number),
}

/// Where rows go.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the words are those of the ops")]
pub enum Gap {
    Before(Number),
    After(Span),
    Head,
    Tail,
}

/// The line of an operation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the words are those of the ops")]
pub enum Action {
    Replace(Span),
    Delete(Span),
    Insert(Gap),
    Move(Span, Gap),
    Cut(Span),
    Copy(Span),
    Paste(Gap),
    Indent(Span, usize),
    Dedent(Span, usize),
    Create,
    DeleteFile,
    Rename(String),
    Mode,
}

impl Action {
    /// Whether it is about the file as a whole.
    pub fn is_on_file(&self) -> bool {
        matches!(self, Self::Create | Self::DeleteFile | Self::Rename(_))
    }

    /// Whether it fills the clipboard.
    pub fn is_clip(&self) -> bool {
        matches!(self, Self::Cut(_) | Self::Copy(_))
    }
}

/// An operation with its rows.
pub type Op = (Action, Vec<String>);

/// What is left of the line of an operation.
struct Rest<'a>(&'a str);

impl Rest<'_> {
    fn take(&mut self, part: &str) -> bool {
        let Some(rest) = self.0.strip_prefix(part) else { return false };
        let runs_on =
            part.starts_with(char::is_alphanumeric) && rest.starts_with(char::is_alphanumeric);
        if runs_on {
            return false;
        }
        self.0 = rest.trim_ascii_start();
        true
    }

    fn number(&mut self) -> Option<Number> {
        let digits: String = self.0.chars().take_while(char::is_ascii_digit).collect();
        let hash = self.0[digits.len()..].strip_prefix('#').and_then(|rest| rest.get(..3));
        let hash = hash.filter(|hash| hash.chars().all(|digit| ALPHABET.contains(digit)));
        let hash = hash.map(str::to_owned);
        let written = hash.as_ref().map_or(digits.clone(), |hash| format!("{digits}#{hash}"));
        (!digits.is_empty() && self.take(&written))
            .then(|| Number { line: digits.parse().unwrap_or(usize::MAX), hash })
    }

    fn span(&mut self) -> Option<Span> {
        if self.take("block") {
            return self.number().map(Span::Block);
        }
        let first = self.number()?;
        let parted = self.take("..") || self.take("-") || self.take("…");
        let last = if parted { self.number()? } else { self.number().unwrap_or(first.clone()) };
        (first.line <= last.line).then_some(Span::Lines(first, last))
    }

    fn gap(&mut self) -> Option<Gap> {
        match ["head", "tail", "before", "after"].into_iter().find(|word| self.take(word))? {
            "head" => Some(Gap::Head),
            "tail" => Some(Gap::Tail),
            "before" => self.number().map(Gap::Before),
            _ if self.take("block") => self.number().map(Span::Block).map(Gap::After),
            _ => self.number().map(|line| Gap::After(Span::Lines(line.clone(), line))),
        }
    }

    fn amount(&mut self) -> Option<usize> {
        let amount = self.take("by").then(|| self.number())??;
        (amount.hash.is_none() && (1..=256).contains(&amount.line)).then_some(amount.line)
    }

    fn path(&mut self) -> Option<String> {
        let written = std::mem::take(&mut self.0).strip_prefix("to ")?.trim_ascii();
        let path = match written.starts_with('"') {
            true => serde_json::from_str(written).ok()?,
            false => Some(written.to_owned()).filter(|path| !path.ends_with(':'))?,
        };
        Some(path).filter(|path| !path.is_empty())
    }
}

/// The operation on this line, and whether it takes rows.
fn action(line: &str) -> Option<(Action, bool)> {
    let mut rest = Rest(line);
    let verbs = "replace delete insert move cut copy paste indent dedent create mode rename";
    let verb = verbs.split(' ').find(|verb| rest.take(verb))?;
    let action = match verb {
        "replace" => Action::Replace(rest.span()?),
        "delete" if rest.take("file") => Action::DeleteFile,
        "delete" => Action::Delete(rest.span()?),
        "insert" => Action::Insert(rest.gap()?),
        "move" => match (rest.span()?, rest.gap()?) {
            (_, Gap::Head | Gap::Tail | Gap::After(Span::Block(_))) => return None,
            (span, gap) => Action::Move(span, gap),
        },
        "cut" => Action::Cut(rest.span()?),
        "copy" => Action::Copy(rest.span()?),
        "paste" => Action::Paste(rest.gap()?),
        "indent" => Action::Indent(rest.span()?, rest.amount()?),
        "dedent" => Action::Dedent(rest.span()?, rest.amount()?),
        "create" => Action::Create,
        "mode" => (rest.take("+x") || rest.take("-x")).then_some(Action::Mode)?,
        _ => Action::Rename(rest.path()?),
    };
    let has_rows = matches!(verb, "replace" | "insert" | "create");
    if has_rows {
        rest.take(":");
    }
    rest.0.is_empty().then_some((action, has_rows))
}

/// `ops-syntax` and `ops-errors`.
pub fn parse(text: &str) -> Result<Vec<Op>, Code> {
    let mut lines = text.lines().peekable();
    let mut ops: Vec<Op> = Vec::new();
    while let Some(line) = lines.next() {
        if line.trim_ascii().is_empty() {
            continue;
        }
        let (action, has_rows) = action(line).ok_or("ops")?;
        let mut rows = Vec::new();
        while let Some(row) = lines.next_if(|line| line.starts_with('+')) {
            rows.push(row[1..].to_owned());
        }
        let is_right = match action {
            Action::Create => ops.is_empty(),
            _ => rows.is_empty() != has_rows,
        };
        ops.push(is_right.then_some((action, rows)).ok_or("ops")?);
    }
    let count = |test: fn(&Action) -> bool| ops.iter().filter(|op| test(&op.0)).count();
    let edits_a_deleted_file =
        count(|it| *it == Action::DeleteFile) > 0 && count(Action::is_clip) + 1 < ops.len();
    let is_repeated = count(Action::is_on_file) > 1 || count(|it| *it == Action::Mode) > 1;
    if ops.is_empty() || is_repeated || edits_a_deleted_file {
        return Err("ops");
    }
    Ok(ops)
}

/// Whether there are rows, and they carry consecutive labels.
pub fn are_labelled(rows: &[String]) -> bool {
    let label = |row: &String| {
        let (digits, text) = row.split_once('|')?;
        let is_label = digits.chars().all(|digit| digit.is_ascii_digit())
            && (text.is_empty() || text.starts_with(' '));
        digits.parse::<u64>().ok().filter(|_| is_label)
    };
    let labels: Option<Vec<u64>> = rows.iter().map(label).collect();
    let consecutive = |labels: Vec<u64>| labels.is_sorted_by(|a, b| a.checked_add(1) == Some(*b));
    !rows.is_empty() && labels.is_some_and(consecutive)
}

/// `pasted-labels`.
pub fn is_pasted(rows: &[String]) -> bool {
    are_labelled(rows) || rows.iter().any(|row| row.ends_with(CUT_MARK))
}
