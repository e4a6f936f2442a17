//! A subset of RE2 as a tree, matched by following every path through it.

use std::collections::BTreeSet;
use std::fmt;

/// Each character that patterns and texts are made of, in a group with those that fold to it.
pub const FOLDING: &[&str] = &[
    "aA",
    "bB",
    "kK\u{212A}",
    "sS\u{17F}",
    "éÉ",
    "σΣς",
    "ßẞ",
    "7",
    "٣",
    "_",
    " ",
    "\t",
    "\r",
    "\u{B}",
    "-",
    ".",
    "[",
    "]",
    "^",
    "&",
    "{",
    "\\",
    "語",
    "🌲",
];

/// A pattern.
#[derive(Clone, Debug)]
pub enum Node {
    /// One character.
    Literal(char),
    /// `.`.
    Any,
    /// Whether it is negated, and its items.
    Class(bool, Vec<Item>),
    /// One of `^`, `$`, `\A`, `\z`, `\b` and `\B`.
    Assert(&'static str),
    /// Each after the other.
    Sequence(Vec<Node>),
    /// Either of two.
    Either(Box<[Node; 2]>),
    /// At least and at most so many times.
    Repeat(Box<Node>, usize, Option<usize>),
    /// `(?i:…)` or `(?-i:…)`.
    Folded(bool, Box<Node>),
}

/// A part of a class.
#[derive(Clone, Debug)]
pub enum Item {
    /// From the one character to the other.
    Range(char, char),
    /// The letter of `\d`, `\w`, `\s` or one of their negations.
    Escape(char),
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

impl Item {
    fn holds(&self, c: char, fold: bool) -> bool {
        let group = FOLDING.iter().find(|group| fold && group.contains(c));
        let mut alike = group.into_iter().flat_map(|group| group.chars()).chain([c]);
        match *self {
            Self::Range(first, last) => alike.any(|c| (first..=last).contains(&c)),
            Self::Escape(letter) => {
                let listed = alike.any(|c| match letter.to_ascii_lowercase() {
                    'd' => c.is_ascii_digit(),
                    'w' => is_word(c),
                    _ => "\t\n\u{C}\r ".contains(c),
                });
                listed == letter.is_lowercase()
            }
        }
    }
}

impl Node {
    /// Whether some part of `line` matches.
    pub fn matches(&self, line: &str, fold: bool) -> bool {
        let line: Vec<char> = line.chars().collect();
        !self.ends(&line, (0..=line.len()).collect(), fold).is_empty()
    }

    /// Where a match can end if it starts at one of `starts`.
    fn ends(&self, line: &[char], starts: BTreeSet<usize>, fold: bool) -> BTreeSet<usize> {
        let one = |holds: &dyn Fn(char) -> bool| {
            starts
                .iter()
                .filter(|&&at| line.get(at).is_some_and(|&c| holds(c)))
                .map(|at| at + 1)
                .collect()
        };
        match self {
            Self::Literal(literal) => one(&|c| Item::Range(*literal, *literal).holds(c, fold)),
            Self::Any => one(&|_| true),
            Self::Class(negated, items) => {
                one(&|c| items.iter().any(|it| it.holds(c, fold)) != *negated)
            }
            Self::Assert(kind) => {
                let word = |c: Option<&char>| c.is_some_and(|&c| is_word(c));
                let holds = |&at: &usize| match *kind {
                    "^" | r"\A" => at == 0,
                    "$" | r"\z" => at == line.len(),
                    _ => (word(line[..at].last()) != word(line.get(at))) == (*kind == r"\b"),
                };
                starts.into_iter().filter(holds).collect()
            }
            Self::Sequence(parts) => {
                parts.iter().fold(starts, |at, part| part.ends(line, at, fold))
            }
            Self::Either(both) => {
                both.iter().flat_map(|it| it.ends(line, starts.clone(), fold)).collect()
            }
            Self::Repeat(part, least, most) => {
                let mut fresh = (0..*least).fold(starts, |at, _| part.ends(line, at, fold));
                let mut ends = fresh.clone();
                for _ in *least..most.unwrap_or(usize::MAX) {
                    fresh = &part.ends(line, fresh, fold) - &ends;
                    if fresh.is_empty() {
                        break;
                    }
                    ends.extend(&fresh);
                }
                ends
            }
            Self::Folded(fold, part) => part.ends(line, starts, *fold),
        }
    }
}

fn escaped(c: char) -> String {
    if c.is_ascii_punctuation() { format!("\\{c}") } else { c.into() }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Literal(c) => f.write_str(&escaped(*c)),
            Self::Any => f.write_str("."),
            Self::Class(negated, items) => match &items[..] {
                [Item::Escape(letter)] if !negated => write!(f, "\\{letter}"),
                _ => {
                    let items = items.iter().map(|item| match *item {
                        Item::Range(first, last) if first == last => escaped(first),
                        Item::Range(first, last) => format!("{}-{}", escaped(first), escaped(last)),
                        Item::Escape(letter) => format!("\\{letter}"),
                    });
                    write!(f, "[{}{}]", if *negated { "^" } else { "" }, items.collect::<String>())
                }
            },
            Self::Assert(kind) => f.write_str(kind),
            Self::Sequence(parts) => parts.iter().try_for_each(|part| part.fmt(f)),
            Self::Either(both) => write!(f, "({}|{})", both[0], both[1]),
            Self::Repeat(part, least, most) => {
                match **part {
                    Self::Sequence(_) | Self::Repeat(..) => write!(f, "(?:{part})")?,
                    _ => part.fmt(f)?,
                }
                match (least, most) {
                    (0, None) => f.write_str("*"),
                    (1, None) => f.write_str("+?"),
                    (0, Some(1)) => f.write_str("?"),
                    (_, None) => write!(f, "{{{least},}}"),
                    (_, Some(most)) => write!(f, "{{{least},{most}}}"),
                }
            }
            Self::Folded(fold, part) => write!(f, "(?{}i:{part})", if *fold { "" } else { "-" }),
        }
    }
}
