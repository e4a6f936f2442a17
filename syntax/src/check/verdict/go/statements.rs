//! The grammar of statements and expressions.

use super::parser::{Declared, Event, Parse, Parser};
use super::tokens::{Kind, Token};

const UNARY: &[&str] = &["+", "-", "!", "^", "*", "&", "<-", "~"];
const BINARY: &[&str] = &[
    "||", "&&", "==", "!=", "<", "<=", ">", ">=", "+", "-", "|", "^", "*", "/", "%", "<<", ">>",
    "&", "&^",
];
const ASSIGNMENTS: &[&str] =
    &["=", ":=", "+=", "-=", "|=", "^=", "*=", "/=", "%=", "<<=", ">>=", "&=", "&^=", "<-"];

impl<'t> Parser<'t> {
    pub fn expression(&mut self) -> Parse {
        loop {
            while self.eat_any(UNARY) {}
            let mut may_be_type = self.ahead(0).kind == Kind::Name;
            self.operand()?;
            loop {
                match self.peek() {
                    "." if self.ahead(1).text == "(" => {
                        self.next += 2;
                        if !self.eat("type") {
                            self.type_()?;
                        }
                        self.expect(")")?;
                        may_be_type = false;
                    }
                    "." => _ = self.expect(".").and_then(|()| self.name())?,
                    "[" if self.ahead(1).text != "]" => self.list(["[", ",", "]"], Self::index)?,
                    "(" => {
                        self.list(["(", ",", ")"], |parser| {
                            parser.expression().map(|()| _ = parser.eat("..."))
                        })?;
                        may_be_type = false;
                    }
                    "{" if may_be_type && !self.in_header => {
                        self.elements(Event::Key)?;
                        may_be_type = false;
                    }
                    _ => break,
                }
            }
            if !self.eat_any(BINARY) {
                return Ok(());
            }
        }
    }

    fn operand(&mut self) -> Parse {
        let first = self.peek();
        match first {
            "(" if self.ahead(1).text != ")" => self.list(["(", ")", ")"], Self::expression),
            "func" => {
                self.next += 1;
                let names = self.signature()?;
                if self.peek() == "{" { self.body(names) } else { Ok(()) }
            }
            "[" | "chan" | "interface" | "map" | "struct" => {
                self.type_()?;
                match (first, self.peek()) {
                    ("[" | "map", "{") => self.elements(Event::Use(None)),
                    ("struct", "{") => self.elements(Event::Key),
                    _ => Ok(()),
                }
            }
            _ if self.eat_use() || self.eat_kind(Kind::Literal) => Ok(()),
            _ => self.expected("an expression"),
        }
    }

    fn index(&mut self) -> Parse {
        let bound = |parser: &mut Self| {
            if [":", "]"].contains(&parser.peek()) { Ok(()) } else { parser.expression() }
        };
        self.several(":", bound).map(drop)
    }

    /// A key that is one name is noted as `key`.
    fn elements(&mut self, key: Event<'t>) -> Parse {
        let element = |parser: &mut Self| {
            if parser.peek() == "{" { parser.elements(Event::Key) } else { parser.expression() }
        };
        self.list(["{", ",", "}"], |parser| {
            if parser.ahead(0).kind == Kind::Name && parser.ahead(1).text == ":" {
                parser.mark(key);
                parser.next += 1;
            } else {
                element(parser)?;
            }
            if parser.eat(":") { element(parser) } else { Ok(()) }
        })
    }

    fn block(&mut self) -> Parse {
        self.body(Vec::new())
    }

    /// A block, whose scope also has `parameters`.
    pub fn body(&mut self, parameters: Vec<Token<'t>>) -> Parse {
        self.scoped(|parser| {
            parser.note(parameters, Event::Declare(Declared::Other));
            parser.list(["{", ";", "}"], Self::statement)
        })
    }

    fn statement(&mut self) -> Parse {
        while self.ahead(0).kind == Kind::Name && self.ahead(1).text == ":" {
            self.next += 2;
        }
        match self.peek() {
            ";" | "}" => Ok(()),
            "{" => self.block(),
            "const" | "type" | "var" => self.declaration(),
            "if" => self.conditional(),
            "for" => self.scoped(|parser| parser.header().and_then(|_| parser.block())),
            "select" | "switch" => self.scoped(|parser| {
                parser.header()?;
                parser.scoped(|parser| parser.list(["{", ";", "}"], Self::clause))
            }),
            _ if self.eat_any(&["break", "continue", "fallthrough", "goto"]) => {
                self.eat_kind(Kind::Name);
                Ok(())
            }
            _ if self.eat("return") => match self.peek() {
                ";" | "}" => Ok(()),
                _ => self.several(",", Self::expression).map(drop),
            },
            _ if self.eat_any(&["defer", "go"]) => {
                self.expression()?;
                if self.tokens[self.next - 1].text == ")" {
                    Ok(())
                } else {
                    self.expected("a call")
                }
            }
            _ => self.simple_statement().map(drop),
        }
    }

    /// A statement of a `switch` or `select`, with the cases that lead to it.
    fn clause(&mut self) -> Parse {
        if self.tokens[self.next - 1].text == "{" && !["case", "default"].contains(&self.peek()) {
            return self.expected("`case` or `default`");
        }
        while ["case", "default"].contains(&self.peek()) {
            self.mark(Event::Close);
            self.mark(Event::Open);
            if !self.eat("default") {
                self.next += 1;
                if !self.assignment_to_names()? {
                    self.several(",", Self::expression)?;
                    if self.eat_any(&["=", ":=", "<-"]) {
                        self.expression()?;
                    }
                }
            }
            self.expect(":")?;
        }
        self.statement()
    }

    /// Reads `a, b := …` or `a, b = …`, and tells whether one came next.
    fn assignment_to_names(&mut self) -> Parse<bool> {
        let mut last = 0;
        while self.ahead(last).kind == Kind::Name && self.ahead(last + 1).text == "," {
            last += 2;
        }
        let event = match (self.ahead(last).kind, self.ahead(last + 1).text) {
            (Kind::Name, ":=") => Event::Declare(Declared::Variable),
            (Kind::Name, "=") => Event::Assign,
            _ => return Ok(false),
        };
        let names = self.names()?;
        self.next += 1;
        self.assigned_values()?;
        self.note(names, event);
        Ok(true)
    }

    fn assigned_values(&mut self) -> Parse {
        self.take_if(self.in_header && self.peek() == "range");
        self.several(",", Self::expression).map(drop)
    }

    /// Reads an assignment or an expression, and tells whether it was an expression.
    fn simple_statement(&mut self) -> Parse<bool> {
        if self.assignment_to_names()? {
            return Ok(false);
        }
        let count = self.several(",", Self::expression)?;
        if self.eat_any(ASSIGNMENTS) {
            self.assigned_values().map(|()| false)
        } else if count > 1 {
            self.expected("`:=` or `=`")
        } else {
            Ok(!self.eat_any(&["++", "--"]))
        }
    }

    /// Reads from a keyword up to its block, and tells whether that ended in an expression.
    fn header(&mut self) -> Parse<bool> {
        let is_loop = self.peek() == "for";
        self.next += 1;
        self.take_if(is_loop && self.peek() == "range");
        self.in_header = true;
        let (mut parts, mut is_expression) = (0, false);
        while parts == 0 || (parts < 2 + usize::from(is_loop) && self.eat(";")) {
            is_expression = ![";", "{"].contains(&self.peek()) && self.simple_statement()?;
            parts += 1;
        }
        self.in_header = false;
        if is_loop && parts == 2 { self.expected("`;`") } else { Ok(is_expression) }
    }

    /// The scope of each `if` reaches to the end of the last `else`.
    fn conditional(&mut self) -> Parse {
        let mut scopes = 0;
        loop {
            self.mark(Event::Open);
            scopes += 1;
            if !self.header()? {
                return self.expected("a condition");
            }
            self.block()?;
            if !self.eat("else") {
                break;
            } else if self.peek() != "if" {
                self.block()?;
                break;
            }
        }
        (0..scopes).for_each(|_| self.mark(Event::Close));
        Ok(())
    }
}
