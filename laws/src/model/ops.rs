//! The chapter "Line edits", for a file of unknown language.

use super::splice::Change;
use super::text::{ALPHABET, File};
use super::{CUT_MARK, Code};

/// A line number, which may be written as an anchor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Number {
    /// All numbers past 64 bits count as the same.
    line: usize,
    hash: Option<String>,
}

/// Where rows go.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the words are those of the ops")]
pub enum Gap {
    Before(Number),
    After(Number),
    Head,
    Tail,
}

/// The line of an operation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the words are those of the ops")]
pub enum Action {
    Replace(Number, Number),
    Delete(Number, Number),
    Insert(Gap),
    Move(Number, Number, Gap),
    /// Any of the three operations on a block.
    Block(Number),
}

/// An operation with its rows.
pub type Op = (Action, Vec<String>);

/// A change to the tagged version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The lines that it names, and their replacement.
    pub change: Change,
    /// [`Gap::Head`] or [`Gap::Tail`], for an insert that names no line.
    pub edge: Option<Gap>,
}

impl Step {
    /// A change that belongs with the lines at and around it.
    pub fn on_lines(change: Change) -> Self {
        Self { change, edge: None }
    }
}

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

    fn range(&mut self) -> Option<(Number, Number)> {
        let first = self.number()?;
        let parted = self.take("..") || self.take("-") || self.take("…");
        let last = if parted { self.number()? } else { self.number().unwrap_or(first.clone()) };
        (first.line <= last.line).then_some((first, last))
    }

    fn side(&mut self) -> Option<Gap> {
        if self.take("before") {
            self.number().map(Gap::Before)
        } else if self.take("after") {
            self.number().map(Gap::After)
        } else {
            None
        }
    }

    fn insert(&mut self) -> Option<Action> {
        let mut block = Rest(self.0);
        if block.take("after") && block.take("block") {
            self.0 = block.0;
            self.number().map(Action::Block)
        } else if self.take("head") {
            Some(Action::Insert(Gap::Head))
        } else if self.take("tail") {
            Some(Action::Insert(Gap::Tail))
        } else {
            self.side().map(Action::Insert)
        }
    }
}

/// The operation on this line, and whether rows follow it.
fn action(line: &str) -> Option<(Action, bool)> {
    let mut rest = Rest(line);
    let verb = ["replace", "delete", "insert", "move"].into_iter().find(|verb| rest.take(verb))?;
    let action = match verb {
        "insert" => rest.insert()?,
        "move" => {
            let (first, last) = rest.range()?;
            Action::Move(first, last, rest.side()?)
        }
        _ if rest.take("block") => Action::Block(rest.number()?),
        "replace" => rest.range().map(|(first, last)| Action::Replace(first, last))?,
        _ => rest.range().map(|(first, last)| Action::Delete(first, last))?,
    };
    let has_rows = matches!(verb, "replace" | "insert");
    if has_rows {
        rest.take(":");
    }
    rest.0.is_empty().then_some((action, has_rows))
}

/// `ops-syntax` and `ops-errors`.
pub fn parse(text: &str) -> Result<Vec<Op>, Code> {
    let mut lines = text.lines().peekable();
    let mut ops = Vec::new();
    while let Some(line) = lines.next() {
        if line.trim_ascii().is_empty() {
            continue;
        }
        let (action, has_rows) = action(line).ok_or("ops")?;
        let mut rows = Vec::new();
        while let Some(row) = lines.next_if(|line| line.starts_with('+')) {
            rows.push(row[1..].to_owned());
        }
        if rows.is_empty() == has_rows {
            return Err("ops");
        }
        ops.push((action, rows));
    }
    if ops.is_empty() { Err("ops") } else { Ok(ops) }
}

/// `pasted-labels`.
pub fn is_pasted(rows: &[String]) -> bool {
    let label = |row: &String| {
        let (digits, text) = row.split_once('|')?;
        let is_label = digits.chars().all(|digit| digit.is_ascii_digit())
            && (text.is_empty() || text.starts_with(' '));
        digits.parse::<u64>().ok().filter(|_| is_label)
    };
    let labels: Option<Vec<u64>> = rows.iter().map(label).collect();
    let consecutive = |labels: Vec<u64>| labels.is_sorted_by(|a, b| a.checked_add(1) == Some(*b));
    (!rows.is_empty() && labels.is_some_and(consecutive))
        || rows.iter().any(|row| row.ends_with(CUT_MARK))
}

/// `ops-range`, for the numbers of one operation.
fn check_numbers(file: &File, numbers: &[&Number]) -> Result<Vec<usize>, Code> {
    let line =
        |number: &&Number| Some(number.line).filter(|line| (1..=file.lines.len()).contains(line));
    let lines: Vec<usize> = numbers.iter().map(line).collect::<Option<_>>().ok_or("range")?;
    for (number, &line) in numbers.iter().zip(&lines) {
        if number
            .hash
            .as_ref()
            .is_some_and(|hash| file.anchor(line) != Some(format!("{line}#{hash}")))
        {
            return Err("stale");
        }
    }
    Ok(lines)
}

fn steps(file: &File, (action, rows): Op) -> Result<Vec<Step>, Code> {
    let (range, gap) = match &action {
        Action::Replace(first, last) | Action::Delete(first, last) => (vec![first, last], None),
        Action::Insert(gap) => (vec![], Some(gap)),
        Action::Move(first, last, gap) => (vec![first, last], Some(gap)),
        Action::Block(line) => return check_numbers(file, &[line]).and(Err("block")),
    };
    let mut numbers = range.clone();
    if let Some(Gap::Before(line) | Gap::After(line)) = gap {
        numbers.push(line);
    }
    let lines = check_numbers(file, &numbers)?;
    let step = |start, end, rows, edge: Option<&Gap>| Step {
        change: Change { start, end, rows },
        edge: edge.cloned(),
    };
    let Some(gap) = gap else { return Ok(vec![step(lines[0] - 1, lines[1], rows, None)]) };
    let (at, edge) = match gap {
        Gap::Before(_) => (lines[range.len()] - 1, None),
        Gap::After(_) => (lines[range.len()], None),
        Gap::Head => (0, Some(gap)),
        Gap::Tail => (file.lines.len(), Some(gap)),
    };
    if range.is_empty() {
        return Ok(vec![step(at, at, rows, edge)]);
    }
    let moved = file.lines[lines[0] - 1..lines[1]].iter().map(|line| line.text.clone()).collect();
    Ok(vec![step(lines[0] - 1, lines[1], vec![], None), step(at, at, moved, None)])
}

/// The steps that `text` asks of `file`, as written, or the first fault by `ops-order`.
pub fn resolve(file: &File, text: &str, verbatim: bool) -> Result<Vec<Step>, Code> {
    let ops = parse(text)?;
    if !verbatim && ops.iter().any(|(_, rows)| is_pasted(rows)) {
        return Err("pasted_labels");
    }
    if ops.iter().flat_map(|(_, rows)| rows).any(|row| row.contains('\0')) {
        return Err("binary");
    }
    let mut all: Vec<Step> = Vec::new();
    for op in ops {
        all.extend(steps(file, op)?);
    }
    for (index, step) in all.iter().enumerate() {
        if all[..index].iter().any(|earlier| earlier.change.collides(&step.change)) {
            return Err("overlap");
        }
    }
    Ok(all)
}
