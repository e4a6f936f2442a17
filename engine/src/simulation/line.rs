//! Lines that have an identity and an author.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

pub type Name = &'static str;

/// The paths that a file can have. Those in `FIRST_NAMES` have one at the start.
pub const NAMES: [Name; 4] = ["a.txt", "b.txt", "sub/c.txt", "d.txt"];
pub const FIRST_NAMES: &[Name] = NAMES.split_at(2).0;

/// The last one gives no name in its calls.
pub const CALLERS: [Name; 3] = ["ann", "bob", "nameless"];
pub const OUTSIDER: Name = "outsider";
pub const FOUNDER: Name = "founder";

/// The author of the lines with which all the first files may start, as with a licence.
pub const COMMON: Name = "common";

/// The author of the lines whose text stands more than once.
const TWIN: Name = "twin";

/// What each file holds.
pub type Texts = BTreeMap<Name, String>;

/// Its text shows all of it but `copy`, so only twins can be mistaken for each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    pub author: Name,
    number: usize,
    copy: usize,
    /// A formatter changes this, and so makes another line.
    pub is_tight: bool,
}

impl Line {
    pub fn is_twin(&self) -> bool {
        self.author == TWIN
    }

    pub fn looks_like(&self, other: &Self) -> bool {
        Self { copy: other.copy, ..*self } == *other
    }

    /// A twin comes back without its identity.
    fn parse(text: &str) -> Option<Self> {
        let (author, number) = text.strip_suffix(";\n")?.split_once('=')?;
        let mut authors = CALLERS.into_iter().chain([OUTSIDER, FOUNDER, COMMON, TWIN]);
        Some(Self {
            author: authors.find(|it| *it == author.trim_end())?,
            number: number.trim_start().parse().ok()?,
            copy: 0,
            is_tight: !author.ends_with(' '),
        })
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{};", self.author, if self.is_tight { "=" } else { " = " }, self.number)
    }
}

/// Writes lines that nobody has written before.
#[derive(Default)]
pub struct Pen(usize);

impl Pen {
    pub fn lines(&mut self, author: Name, count: usize) -> Vec<Line> {
        self.0 += count;
        let line = |number| Line { author, number, copy: 0, is_tight: false };
        (self.0 - count..self.0).map(line).collect()
    }

    /// A line that reads like every other twin of this `number`.
    pub fn twin(&mut self, number: usize) -> Line {
        self.0 += 1;
        Line { author: TWIN, number, copy: self.0, is_tight: false }
    }
}

/// Each line after `prefix`.
pub fn rows(prefix: &str, lines: &[Line]) -> String {
    lines.iter().map(|line| format!("{prefix}{line}\n")).collect()
}

pub fn text(lines: &[Line]) -> String {
    rows("", lines)
}

pub fn parse(text: &str) -> Option<Vec<Line>> {
    text.split_inclusive('\n').map(Line::parse).collect()
}

pub fn look_alike(one: &[Line], other: &[Line]) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(one, other)| one.looks_like(other))
}

/// Where `lines` have the text of `quote`.
pub fn places(lines: &[Line], quote: &[Line]) -> Vec<usize> {
    let starts = 0..(lines.len() + 1).saturating_sub(quote.len());
    starts.filter(|&at| look_alike(&lines[at..at + quote.len()], quote)).collect()
}

pub fn spliced(lines: &[Line], range: Range<usize>, new: &[Line]) -> Vec<Line> {
    [&lines[..range.start], new, &lines[range.end..]].concat()
}

/// The lines of both versions that may have moved, if as few as possible did.
pub fn reordered(old: &[Line], new: &[Line]) -> Vec<Line> {
    let order = Vec::from_iter(old.iter().filter_map(|line| new.iter().position(|it| it == line)));
    let most_in_order = |without: Option<usize>| {
        let mut ends = Vec::new();
        for &at in order.iter().filter(|&&at| Some(at) != without) {
            let len = ends.partition_point(|&end| end < at);
            ends.splice(len..ends.len().min(len + 1), [at]);
        }
        ends.len()
    };
    let most = most_in_order(None);
    order.iter().filter(|&&at| most_in_order(Some(at)) == most).map(|&at| new[at]).collect()
}
