//! Reads the tokens of a pattern: everything that does not nest.

use regex_syntax::hir::Look;

use crate::case::Case;
use crate::charset::{CharSet, MAX_CODE_POINT};
use crate::error::{PatternError, fragment};
use crate::flags::Flags;
use crate::names;
use crate::tree::{Count, Kind};

/// Three bytes of `\pL` name hundreds of ranges. Counting them refuses a pattern that is too large
/// before its tables fill the memory.
const MAX_UNICODE_RANGES: usize = 1_000_000;

pub(crate) enum Token<'a> {
    Leaf(Kind),
    /// The text of `\Q…\E`.
    Quoted(&'a str),
    Repeat(Count),
    /// `(` or `(?P<name>`.
    OpenCapture(Option<&'a str>),
    /// `(?flags:`, with the flags that hold inside.
    OpenGroup(Flags),
    /// `(?flags)`, with the flags that hold from here on.
    Flags(Flags),
    Bar,
    Close,
}

pub(crate) struct Scanner<'a> {
    rest: &'a str,
    unicode_ranges: usize,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(source: &'a str) -> Self {
        Self { rest: source, unicode_ranges: 0 }
    }

    /// What has not been read yet.
    pub(crate) fn rest(&self) -> &'a str {
        self.rest
    }

    /// What has been read since [`Self::rest`] was `start`, cut to fit an error.
    pub(crate) fn since(&self, start: &str) -> String {
        fragment(&start[..start.len() - self.rest.len()])
    }

    pub(crate) fn token(&mut self, flags: Flags) -> Result<Option<Token<'a>>, PatternError> {
        let (start, case) = (self.rest, flags.case);
        if let Some(count) = self.repeat(flags) {
            return Ok(Some(Token::Repeat(count)));
        }
        if let Some(set) = self.escaped_class(case)? {
            return Ok(Some(Token::Leaf(Kind::Class(set))));
        }
        let Some(first) = self.take() else {
            return Ok(None);
        };
        let look = |look| Token::Leaf(Kind::Look(look));
        let literal = |code_point| Token::Leaf(Kind::Class(CharSet::literal(code_point, case)));
        Ok(Some(match first {
            '(' => {
                self.group(flags).ok_or_else(|| PatternError::InvalidGroup(self.since(start)))?
            }
            ')' => Token::Close,
            '|' => Token::Bar,
            '.' => Token::Leaf(Kind::Dot { takes_lf: flags.dot_takes_lf }),
            '[' => Token::Leaf(Kind::Class(self.bracketed(start, case)?)),
            '^' => look(if flags.line_anchors { Look::StartLF } else { Look::Start }),
            '$' => look(if flags.line_anchors { Look::EndLF } else { Look::End }),
            '\\' if self.eat("A") => look(Look::Start),
            '\\' if self.eat("z") => look(Look::End),
            '\\' if self.eat("b") => look(Look::WordAscii),
            '\\' if self.eat("B") => look(Look::WordAsciiNegate),
            '\\' if self.eat("Q") => {
                Token::Quoted(self.until(r"\E").unwrap_or_else(|| std::mem::take(&mut self.rest)))
            }
            '\\' => literal(self.escape(start)?),
            _ => literal(first.into()),
        }))
    }

    fn repeat(&mut self, flags: Flags) -> Option<Count> {
        let start = self.rest;
        let counts = match self.take()? {
            '*' => Some((0, None)),
            '+' => Some((1, None)),
            '?' => Some((0, Some(1))),
            '{' => self.counts(),
            _ => None,
        };
        let Some((min, max)) = counts else {
            self.rest = start;
            return None;
        };
        Some(Count { min, max, greedy: self.eat("?") == flags.lazy })
    }

    /// The least and the most that follow `{`, unless that is a plain brace.
    fn counts(&mut self) -> Option<(u32, Option<u32>)> {
        let min = self.number()?;
        let max = if self.eat(",") { self.number() } else { Some(min) };
        self.eat("}").then_some((min, max))
    }

    /// A decimal number without leading zeros. One that overflows is merely over every limit.
    fn number(&mut self) -> Option<u32> {
        if self.eat("0") {
            return Some(0);
        }
        let digits = self.digits(10, usize::MAX);
        (!digits.is_empty()).then(|| digits.parse().unwrap_or(u32::MAX))
    }

    /// What follows `(`.
    fn group(&mut self, mut flags: Flags) -> Option<Token<'a>> {
        if !self.eat("?") {
            return Some(Token::OpenCapture(None));
        }
        if self.eat("P<") || self.eat("<") {
            let name = self.until(">").filter(|name| !name.is_empty())?;
            let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            return is_word.then_some(Token::OpenCapture(Some(name)));
        }
        let mut sets = true;
        loop {
            match self.take()? {
                'i' => flags.case = if sets { Case::Insensitive } else { Case::Sensitive },
                'm' => flags.line_anchors = sets,
                's' => flags.dot_takes_lf = sets,
                'U' => flags.lazy = sets,
                '-' if sets && self.rest.starts_with(['i', 'm', 's', 'U']) => sets = false,
                ':' => return Some(Token::OpenGroup(flags)),
                ')' => return Some(Token::Flags(flags)),
                _ => return None,
            }
        }
    }

    /// What follows the `[` at `open`.
    fn bracketed(&mut self, open: &str, case: Case) -> Result<CharSet, PatternError> {
        let negated = self.eat("^");
        let (mut listed, mut named) = (Vec::new(), Vec::new());
        // A `]` that comes first is a member.
        loop {
            if let Some(set) = self.posix_class(case)? {
                named.extend(set.ranges());
            } else if let Some(set) = self.escaped_class(case)? {
                named.extend(set.ranges());
            } else {
                listed.push(self.range(open)?);
            }
            if self.eat("]") {
                break;
            }
        }
        named.extend(CharSet::new(listed).under(case).ranges());
        Ok(signed(CharSet::new(named), negated))
    }

    /// `a-z`, or one character, in the class that starts at `open`.
    fn range(&mut self, open: &str) -> Result<(u32, u32), PatternError> {
        let start = self.rest;
        let first = self.member(open)?;
        if self.rest.starts_with("-]") || !self.eat("-") {
            return Ok((first, first));
        }
        let last = self.member(open)?;
        if last < first {
            return Err(PatternError::InvalidRange(self.since(start)));
        }
        Ok((first, last))
    }

    fn member(&mut self, open: &str) -> Result<u32, PatternError> {
        let start = self.rest;
        match self.take() {
            Some('\\') => self.escape(start),
            Some(c) => Ok(c.into()),
            None => Err(PatternError::UnclosedClass(fragment(open))),
        }
    }

    /// `[:alpha:]` or `[:^alpha:]`, if one comes next. Any later `:]` ends the name.
    fn posix_class(&mut self, case: Case) -> Result<Option<CharSet>, PatternError> {
        let start = self.rest;
        let Some(name) = self.eat("[:").then(|| self.until(":]")).flatten() else {
            self.rest = start;
            return Ok(None);
        };
        let (name, negated) = without_caret(name);
        let set =
            names::posix(name).ok_or_else(|| PatternError::UnknownClass(self.since(start)))?;
        Ok(Some(signed(set.under(case), negated)))
    }

    /// `\d`, `\pL`, `\P{Greek}` or the like, if one comes next.
    fn escaped_class(&mut self, case: Case) -> Result<Option<CharSet>, PatternError> {
        let start = self.rest;
        let letter = self.eat("\\").then(|| self.take()).flatten();
        let class = match letter {
            Some('p' | 'P') => Some(self.unicode_class(start)?),
            Some(letter) => names::perl(letter.to_ascii_lowercase()).map(|set| (set, false)),
            None => None,
        };
        let Some(((set, caret), letter)) = class.zip(letter) else {
            self.rest = start;
            return Ok(None);
        };
        // Folding comes before negation, so `(?i)\W` leaves out the Kelvin sign along with `k`.
        Ok(Some(signed(set.under(case), caret != letter.is_ascii_uppercase())))
    }

    /// What follows the `\p` at `start`: the set, and whether its name has a `^`.
    fn unicode_class(&mut self, start: &str) -> Result<(CharSet, bool), PatternError> {
        let name = if self.eat("{") {
            self.until("}").map(str::to_owned)
        } else {
            self.take().map(String::from)
        };
        let (name, caret) = without_caret(name.as_deref().unwrap_or_default());
        let set =
            names::unicode(name).ok_or_else(|| PatternError::UnknownClass(self.since(start)))?;
        self.unicode_ranges += set.ranges().len();
        if self.unicode_ranges > MAX_UNICODE_RANGES {
            return Err(PatternError::TooLarge);
        }
        Ok((set, caret))
    }

    /// The code point that follows the backslash at `start`.
    fn escape(&mut self, start: &str) -> Result<u32, PatternError> {
        self.escaped_code_point().ok_or_else(|| PatternError::InvalidEscape(self.since(start)))
    }

    fn escaped_code_point(&mut self) -> Option<u32> {
        match self.digits(8, 3) {
            "" => {}
            // That would be a backreference.
            "1" | "2" | "3" | "4" | "5" | "6" | "7" => return None,
            octal => return u32::from_str_radix(octal, 8).ok(),
        }
        let character = match self.take()? {
            'x' => return self.hexadecimal(),
            'a' => '\x07',
            'f' => '\x0C',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\x0B',
            c if c.is_ascii() && !c.is_ascii_alphanumeric() => c,
            _ => return None,
        };
        Some(character.into())
    }

    /// What follows `\x`.
    fn hexadecimal(&mut self) -> Option<u32> {
        let digits = if self.eat("{") {
            let digits = self.digits(16, usize::MAX);
            self.eat("}").then_some(digits)?
        } else {
            Some(self.digits(16, 2)).filter(|digits| digits.len() == 2)?
        };
        u32::from_str_radix(digits, 16).ok().filter(|&value| value <= MAX_CODE_POINT)
    }

    fn digits(&mut self, radix: u32, at_most: usize) -> &'a str {
        let length = self.rest.chars().take(at_most).take_while(|c| c.is_digit(radix)).count();
        let digits;
        (digits, self.rest) = self.rest.split_at(length);
        digits
    }

    fn take(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let first = chars.next();
        self.rest = chars.as_str();
        first
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// Reads through the next `end`, if there is one, and gives the text before it.
    fn until(&mut self, end: &str) -> Option<&'a str> {
        let length = memchr::memmem::find(self.rest.as_bytes(), end.as_bytes())?;
        let (text, rest) = self.rest.split_at(length);
        self.rest = &rest[end.len()..];
        Some(text)
    }
}

fn without_caret(name: &str) -> (&str, bool) {
    name.strip_prefix('^').map_or((name, false), |name| (name, true))
}

fn signed(set: CharSet, negated: bool) -> CharSet {
    if negated { set.negated() } else { set }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unicode_ranges_are_counted_up_to_the_limit() {
        let mut scanner = Scanner::new(r"\p{ASCII}\p{ASCII}");
        scanner.unicode_ranges = MAX_UNICODE_RANGES - 1;
        assert_eq!(scanner.token(Flags::new(Case::Sensitive)).err(), None);
        assert_eq!(scanner.token(Flags::new(Case::Sensitive)).err(), Some(PatternError::TooLarge));
    }
}
