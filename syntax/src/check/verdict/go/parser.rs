//! The parser's place among the tokens, and its notes on names.

use super::tokens::{Kind, Token};
use crate::check::verdict::fault::Fault;

pub(super) type Parse<T = ()> = Result<T, Fault>;

/// What a token means for names. The events of a text are in the order in which they take effect:
/// in `a := a + 1`, the use comes before the declaration.
#[derive(Clone, Copy)]
pub(crate) enum Event<'t> {
    /// It starts a top-level declaration.
    Statement,
    /// It names the file's package.
    Package,
    /// It is an import path, with the name or dot before it.
    Import(Option<&'t str>),
    Open,
    Close,
    Declare(Declared),
    /// It is used, with the name after the dot that follows it.
    Use(Option<&'t str>),
    /// It is a use or the name of a field, which only types can tell.
    Key,
    /// It is assigned to, which is no reading of it.
    Assign,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Declared {
    /// With `var` or `:=`.
    Variable,
    Other,
}

pub(super) struct Parser<'t> {
    pub text: &'t str,
    pub tokens: Vec<Token<'t>>,
    pub next: usize,
    /// Between `if`, `for` or `switch` and its block, where `T {` starts no composite literal.
    pub in_header: bool,
    /// Each with the position and text of its token.
    pub events: Vec<(usize, &'t str, Event<'t>)>,
}

impl<'t> Parser<'t> {
    /// A token from here on. Past the last, its text is empty.
    pub fn ahead(&self, count: usize) -> Token<'t> {
        let end = Token { kind: Kind::Fixed, text: "", at: self.text.len() };
        self.tokens.get(self.next + count).copied().unwrap_or(end)
    }

    pub fn peek(&self) -> &'t str {
        self.ahead(0).text
    }

    pub fn take_if(&mut self, is_wanted: bool) -> bool {
        self.next += usize::from(is_wanted);
        is_wanted
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.take_if(self.peek() == text)
    }

    pub fn eat_any(&mut self, texts: &[&str]) -> bool {
        self.take_if(texts.contains(&self.peek()))
    }

    pub fn eat_kind(&mut self, kind: Kind) -> bool {
        self.take_if(self.ahead(0).kind == kind)
    }

    pub fn expected<T>(&self, wanted: &str) -> Parse<T> {
        let Token { text, at, .. } = self.ahead(0);
        let found = match text {
            "" => "the end of the file".to_owned(),
            ";" if !self.text[at..].starts_with(';') => "the end of the line".to_owned(),
            _ => format!("`{text}`"),
        };
        Err(Fault::new(at, format_args!("expected {wanted}, found {found}")))
    }

    pub fn expect(&mut self, text: &str) -> Parse {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    pub fn name(&mut self) -> Parse<Token<'t>> {
        let name = self.ahead(0);
        if self.eat_kind(Kind::Name) { Ok(name) } else { self.expected("a name") }
    }

    /// One name or more, with commas between them.
    pub fn names(&mut self) -> Parse<Vec<Token<'t>>> {
        let mut names = vec![self.name()?];
        while self.eat(",") {
            names.push(self.name()?);
        }
        Ok(names)
    }

    /// Takes the next token as a use, if it is a name.
    pub fn eat_use(&mut self) -> bool {
        let name = self.ahead(0);
        if name.kind == Kind::Name {
            let member = (self.ahead(1).text == ".").then(|| self.ahead(2));
            let member = member.filter(|it| it.kind == Kind::Name).map(|it| it.text);
            self.note([name], Event::Use(member));
        }
        self.eat_kind(Kind::Name)
    }

    pub fn note(&mut self, tokens: impl IntoIterator<Item = Token<'t>>, event: Event<'t>) {
        self.events.extend(tokens.into_iter().map(|token| (token.at, token.text, event)));
    }

    /// Notes an event that has no token of its own.
    pub fn mark(&mut self, event: Event<'t>) {
        self.note([self.ahead(0)], event);
    }

    pub fn scoped(&mut self, inside: impl FnOnce(&mut Self) -> Parse) -> Parse {
        self.mark(Event::Open);
        inside(self).map(|()| self.mark(Event::Close))
    }

    /// One `item` or more, with `separator` between them; and how many.
    pub fn several(&mut self, separator: &str, item: impl Fn(&mut Self) -> Parse) -> Parse<usize> {
        let mut count = 0;
        while count == 0 || self.eat(separator) {
            item(self)?;
            count += 1;
        }
        Ok(count)
    }

    /// Any number of `item` between brackets, each but the last followed by `separator`.
    pub fn list(
        &mut self,
        [open, separator, close]: [&str; 3],
        mut item: impl FnMut(&mut Self) -> Parse,
    ) -> Parse {
        self.expect(open)?;
        let in_header = std::mem::take(&mut self.in_header);
        while !self.eat(close) {
            item(self)?;
            if self.peek() != close && !self.eat(separator) {
                return self.expected(&format!("`{separator}` or `{close}`"));
            }
        }
        self.in_header = in_header;
        Ok(())
    }
}
