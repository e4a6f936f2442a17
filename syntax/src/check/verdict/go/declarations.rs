//! The grammar of a file, its declarations and types.

use super::parser::{Declared, Event, Parse, Parser};
use super::tokens::{Kind, Token};
use crate::check::verdict::fault::Fault;

const TYPE_STARTS: &[&str] =
    &["[", "*", "(", "<-", "~", "chan", "func", "interface", "map", "struct"];

const DECLARE: Event = Event::Declare(Declared::Other);

impl<'t> Parser<'t> {
    pub fn file(&mut self, needs_package: bool) -> Parse {
        if self.peek() == "package" || (needs_package && !self.tokens.is_empty()) {
            self.mark(Event::Statement);
            let name = self.expect("package").and_then(|()| self.name())?;
            self.note([name], Event::Package);
        }
        let mut takes_imports = true;
        while !self.peek().is_empty() {
            if self.next > 0 {
                self.expect(";")?;
            }
            takes_imports &= self.peek() == "import";
            if !self.peek().is_empty() {
                self.mark(Event::Statement);
            }
            match self.peek() {
                "" => {}
                "import" if takes_imports => self.group(Self::import)?,
                "const" | "type" | "var" => self.declaration()?,
                "func" => self.function()?,
                _ => return self.expected("a declaration"),
            }
        }
        Ok(())
    }

    /// From `const`, `type` or `var`.
    pub fn declaration(&mut self) -> Parse {
        match self.peek() {
            "const" => self.group(|parser| parser.values(Declared::Other)),
            "var" => self.group(|parser| parser.values(Declared::Variable)),
            _ => self.group(Self::type_definition),
        }
    }

    fn group(&mut self, item: fn(&mut Self) -> Parse) -> Parse {
        self.next += 1;
        if self.peek() == "(" { self.list(["(", ";", ")"], item) } else { item(self) }
    }

    fn import(&mut self) -> Parse {
        let alias = Some(self.peek()).filter(|_| self.eat(".") || self.eat_kind(Kind::Name));
        self.mark(Event::Import(alias));
        if self.eat_kind(Kind::Literal) { Ok(()) } else { self.expected("an import path") }
    }

    fn values(&mut self, kind: Declared) -> Parse {
        let names = self.names()?;
        if self.starts_type(0) {
            self.type_()?;
        }
        if self.eat("=") {
            self.several(",", Self::expression)?;
        }
        self.note(names, Event::Declare(kind));
        Ok(())
    }

    fn type_definition(&mut self) -> Parse {
        let name = self.name()?;
        self.note([name], DECLARE);
        self.scoped(|parser| {
            // An array's length and type parameters are read alike.
            while parser.peek() == "[" {
                parser.type_parameters()?;
            }
            parser.eat("=");
            parser.type_()
        })
    }

    fn type_parameters(&mut self) -> Parse {
        let (start, mut first_events) = (self.events.len(), Vec::new());
        self.list(["[", ",", "]"], |parser| {
            let (name, after) = (parser.ahead(0), parser.ahead(1).text);
            // `[a * b]` is a length, or else a parameter whose constraint is a pointer.
            let is_unclear = ["*", "("].contains(&after);
            let is_named = name.kind == Kind::Name && parser.starts_type(1);
            if is_named && is_unclear {
                first_events.push((name.at, name.text, Event::Key));
            }
            if is_named || name.kind == Kind::Name && after == "," {
                first_events.push((name.at, name.text, DECLARE));
            }
            parser.take_if(is_named && !is_unclear);
            parser.expression()
        })?;
        // A constraint may name a later parameter.
        self.events.splice(start..start, first_events);
        Ok(())
    }

    fn function(&mut self) -> Parse {
        self.next += 1;
        if self.ahead(0).kind == Kind::Name {
            self.mark(DECLARE);
        }
        self.scoped(|parser| {
            let mut names = if parser.peek() == "(" { parser.receiver()? } else { Vec::new() };
            parser.name()?;
            if parser.peek() == "[" {
                parser.type_parameters()?;
            }
            names.extend(parser.signature()?);
            if parser.peek() == "{" { parser.body(names) } else { Ok(()) }
        })
    }

    /// The names in the square brackets of a receiver are declared there.
    fn receiver(&mut self) -> Parse<Vec<Token<'t>>> {
        let tokens = self.tokens[self.next..].iter().take_while(|it| it.text != ")");
        let bracketed = tokens.skip_while(|it| it.text != "[").filter(|it| it.kind == Kind::Name);
        self.note(Vec::from_iter(bracketed.copied()), DECLARE);
        self.parameters()
    }

    /// Gives the names of the parameters and results.
    pub fn signature(&mut self) -> Parse<Vec<Token<'t>>> {
        let mut names = self.parameters()?;
        match self.peek() {
            "(" => names.extend(self.parameters()?),
            _ if self.starts_type(0) => self.type_()?,
            _ => {}
        }
        Ok(names)
    }

    fn parameters(&mut self) -> Parse<Vec<Token<'t>>> {
        // Either all have names, as in `(a, b int)`, or none has.
        let (mut any_named, mut any_type, mut last_named) = (false, false, false);
        let (at, mut names) = (self.ahead(0).at, Vec::new());
        self.list(["(", ",", ")"], |parser| {
            let first = parser.ahead(0);
            let is_bare = first.kind == Kind::Name && [",", ")"].contains(&parser.ahead(1).text);
            last_named = parser.is_at_name_before_type();
            any_named |= last_named;
            any_type |= !last_named && !is_bare;
            names.extend(parser.take_if(last_named || is_bare).then_some(first));
            if is_bare {
                return Ok(());
            }
            parser.eat("...");
            parser.type_()
        })?;
        if any_named && (any_type || !last_named) {
            return Err(Fault::new(at, "mixed named and unnamed parameters"));
        }
        if !any_named {
            self.note(names.drain(..), Event::Use(None));
        }
        Ok(names)
    }

    fn starts_type(&self, ahead: usize) -> bool {
        self.ahead(ahead).kind == Kind::Name || TYPE_STARTS.contains(&self.ahead(ahead).text)
    }

    /// Tells `a [2]int` and `a int` from the types `a[int]` and `a`.
    fn is_at_name_before_type(&self) -> bool {
        let (mut after, mut depth) = (1, 0_usize);
        while self.ahead(1).text == "[" && (after == 1 || depth > 0) {
            match self.ahead(after).text {
                "[" => depth += 1,
                "]" => depth -= 1,
                "" => return false,
                _ => {}
            }
            after += 1;
        }
        self.ahead(0).kind == Kind::Name && (self.starts_type(after) || self.ahead(1).text == "...")
    }

    pub fn type_(&mut self) -> Parse {
        while self.eat_any(&["*", "~", "<-", "chan"]) {}
        match self.peek() {
            "(" => self.list(["(", ")", ")"], Self::type_),
            "[" => {
                self.list(["[", "]", "]"], |parser| {
                    if parser.eat("...") { Ok(()) } else { parser.expression() }
                })?;
                self.type_()
            }
            _ if self.eat("map") => {
                self.expect("[").and_then(|()| self.type_())?;
                self.expect("]").and_then(|()| self.type_())
            }
            _ if self.eat("func") => self.signature().map(drop),
            _ if self.eat("struct") => self.list(["{", ";", "}"], Self::field),
            _ if self.eat("interface") => self.list(["{", ";", "}"], Self::method),
            _ if self.eat_use() => {
                if self.eat(".") {
                    self.name()?;
                }
                if self.peek() == "[" { self.list(["[", ",", "]"], Self::type_) } else { Ok(()) }
            }
            _ => self.expected("a type"),
        }
    }

    fn field(&mut self) -> Parse {
        if self.ahead(1).text == "," || self.is_at_name_before_type() {
            self.names()?;
        }
        self.type_()?;
        self.eat_kind(Kind::Literal);
        Ok(())
    }

    fn method(&mut self) -> Parse {
        if self.ahead(1).text == "(" && self.eat_kind(Kind::Name) {
            return self.signature().map(drop);
        }
        self.several("|", Self::type_).map(drop)
    }
}
