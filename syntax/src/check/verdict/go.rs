//! Go, by the grammar of its specification. No tree is built.
//!
//! Where only names could tell a type from a value, both are taken, so some invalid code passes.

use super::fault::Fault;
use super::go_tokens::{Kind, Token, tokens};

const UNARY: &[&str] = &["+", "-", "!", "^", "*", "&", "<-", "~"];
const BINARY: &[&str] = &[
    "||", "&&", "==", "!=", "<", "<=", ">", ">=", "+", "-", "|", "^", "*", "/", "%", "<<", ">>",
    "&", "&^",
];
const ASSIGNMENTS: &[&str] =
    &["=", ":=", "+=", "-=", "|=", "^=", "*=", "/=", "%=", "<<=", ">>=", "&=", "&^=", "<-"];
const TYPE_STARTS: &[&str] =
    &["[", "*", "(", "<-", "~", "chan", "func", "interface", "map", "struct"];

/// What a text of Go must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Go {
    File,
    /// Declarations, which need no `package` line.
    Fragment,
}

/// The first error of `text`.
pub(crate) fn fault(text: &str, kind: Go) -> Option<Fault> {
    let read = |tokens| Parser { text, tokens, next: 0, in_header: false }.file(kind);
    tokens(text).and_then(read).err()
}

type Parse<T = ()> = Result<T, Fault>;

struct Parser<'t> {
    text: &'t str,
    tokens: Vec<Token<'t>>,
    next: usize,
    /// Between `if`, `for` or `switch` and its block, where `T {` starts no composite literal.
    in_header: bool,
}

impl<'t> Parser<'t> {
    /// A token from here on. Past the last, its text is empty.
    fn ahead(&self, count: usize) -> Token<'t> {
        let end = Token { kind: Kind::Fixed, text: "", at: self.text.len() };
        self.tokens.get(self.next + count).copied().unwrap_or(end)
    }

    fn peek(&self) -> &'t str {
        self.ahead(0).text
    }

    fn take_if(&mut self, is_wanted: bool) -> bool {
        self.next += usize::from(is_wanted);
        is_wanted
    }

    fn eat(&mut self, text: &str) -> bool {
        self.take_if(self.peek() == text)
    }

    fn eat_any(&mut self, texts: &[&str]) -> bool {
        self.take_if(texts.contains(&self.peek()))
    }

    fn eat_kind(&mut self, kind: Kind) -> bool {
        self.take_if(self.ahead(0).kind == kind)
    }

    fn expected<T>(&self, wanted: &str) -> Parse<T> {
        let Token { text, at, .. } = self.ahead(0);
        let found = match text {
            "" => "the end of the file".to_owned(),
            ";" if !self.text[at..].starts_with(';') => "the end of the line".to_owned(),
            _ => format!("`{text}`"),
        };
        Err(Fault::new(at, format_args!("expected {wanted}, found {found}")))
    }

    fn expect(&mut self, text: &str) -> Parse {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    fn name(&mut self) -> Parse {
        if self.eat_kind(Kind::Name) { Ok(()) } else { self.expected("a name") }
    }

    /// One `item` or more, with `separator` between them; and how many.
    fn several(&mut self, separator: &str, item: impl Fn(&mut Self) -> Parse) -> Parse<usize> {
        let mut count = 0;
        while count == 0 || self.eat(separator) {
            item(self)?;
            count += 1;
        }
        Ok(count)
    }

    /// Any number of `item` between brackets, each but the last followed by `separator`.
    fn list(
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

    fn file(&mut self, kind: Go) -> Parse {
        if self.peek() == "package" || (kind == Go::File && !self.tokens.is_empty()) {
            self.expect("package").and_then(|()| self.name())?;
        }
        let mut takes_imports = true;
        while !self.peek().is_empty() {
            if self.next > 0 {
                self.expect(";")?;
            }
            takes_imports &= self.peek() == "import";
            match self.peek() {
                "" => {}
                "import" if takes_imports => self.declaration(Self::import)?,
                "const" | "var" => self.declaration(Self::values)?,
                "type" => self.declaration(Self::type_definition)?,
                "func" => self.function()?,
                _ => return self.expected("a declaration"),
            }
        }
        Ok(())
    }

    fn declaration(&mut self, item: fn(&mut Self) -> Parse) -> Parse {
        self.next += 1;
        if self.peek() == "(" { self.list(["(", ";", ")"], item) } else { item(self) }
    }

    fn import(&mut self) -> Parse {
        _ = self.eat(".") || self.eat_kind(Kind::Name);
        if self.eat_kind(Kind::Literal) { Ok(()) } else { self.expected("an import path") }
    }

    fn values(&mut self) -> Parse {
        self.several(",", Self::name)?;
        if self.starts_type(0) {
            self.type_()?;
        }
        if self.eat("=") {
            self.several(",", Self::expression)?;
        }
        Ok(())
    }

    fn type_definition(&mut self) -> Parse {
        self.name()?;
        // An array's length and type parameters are read alike.
        while self.peek() == "[" {
            self.type_parameters()?;
        }
        self.eat("=");
        self.type_()
    }

    fn type_parameters(&mut self) -> Parse {
        self.list(["[", ",", "]"], |parser| {
            let is_named = parser.starts_type(1) && !["*", "("].contains(&parser.ahead(1).text);
            parser.take_if(is_named && parser.ahead(0).kind == Kind::Name);
            parser.expression()
        })
    }

    fn function(&mut self) -> Parse {
        self.next += 1;
        if self.peek() == "(" {
            self.parameters()?;
        }
        self.name()?;
        if self.peek() == "[" {
            self.type_parameters()?;
        }
        self.signature()?;
        if self.peek() == "{" { self.block() } else { Ok(()) }
    }

    fn signature(&mut self) -> Parse {
        self.parameters()?;
        match self.peek() {
            "(" => self.parameters(),
            _ if self.starts_type(0) => self.type_(),
            _ => Ok(()),
        }
    }

    fn parameters(&mut self) -> Parse {
        // Either all have names, as in `(a, b int)`, or none has.
        let (mut any_named, mut any_type, mut last_named) = (false, false, false);
        let at = self.ahead(0).at;
        self.list(["(", ",", ")"], |parser| {
            last_named = parser.take_if(parser.is_at_name_before_type());
            let start = parser.next;
            parser.eat("...");
            parser.type_()?;
            any_named |= last_named;
            any_type |= !last_named && parser.next > start + 1;
            Ok(())
        })?;
        if any_named && (any_type || !last_named) {
            return Err(Fault::new(at, "mixed named and unnamed parameters"));
        }
        Ok(())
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

    fn type_(&mut self) -> Parse {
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
            _ if self.eat("func") => self.signature(),
            _ if self.eat("struct") => self.list(["{", ";", "}"], Self::field),
            _ if self.eat("interface") => self.list(["{", ";", "}"], Self::method),
            _ if self.eat_kind(Kind::Name) => {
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
            self.several(",", Self::name)?;
        }
        self.type_()?;
        self.eat_kind(Kind::Literal);
        Ok(())
    }

    fn method(&mut self) -> Parse {
        if self.ahead(1).text == "(" && self.eat_kind(Kind::Name) {
            return self.signature();
        }
        self.several("|", Self::type_).map(drop)
    }

    fn expression(&mut self) -> Parse {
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
                    "." => self.expect(".").and_then(|()| self.name())?,
                    "[" if self.ahead(1).text != "]" => self.list(["[", ",", "]"], Self::index)?,
                    "(" => {
                        self.list(["(", ",", ")"], |parser| {
                            parser.expression().map(|()| _ = parser.eat("..."))
                        })?;
                        may_be_type = false;
                    }
                    "{" if may_be_type && !self.in_header => {
                        self.elements()?;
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
            "[" | "chan" | "func" | "interface" | "map" | "struct" => {
                self.type_()?;
                match (first, self.peek()) {
                    ("func", "{") => self.block(),
                    ("[" | "map" | "struct", "{") => self.elements(),
                    _ => Ok(()),
                }
            }
            _ if self.eat_kind(Kind::Name) || self.eat_kind(Kind::Literal) => Ok(()),
            _ => self.expected("an expression"),
        }
    }

    fn index(&mut self) -> Parse {
        let bound = |parser: &mut Self| {
            if [":", "]"].contains(&parser.peek()) { Ok(()) } else { parser.expression() }
        };
        self.several(":", bound).map(drop)
    }

    fn elements(&mut self) -> Parse {
        let element = |parser: &mut Self| {
            if parser.peek() == "{" { parser.elements() } else { parser.expression() }
        };
        self.list(["{", ",", "}"], |parser| {
            element(parser)?;
            if parser.eat(":") { element(parser) } else { Ok(()) }
        })
    }

    fn block(&mut self) -> Parse {
        self.list(["{", ";", "}"], Self::statement)
    }

    fn statement(&mut self) -> Parse {
        while self.ahead(0).kind == Kind::Name && self.ahead(1).text == ":" {
            self.next += 2;
        }
        match self.peek() {
            ";" | "}" => Ok(()),
            "{" => self.block(),
            "const" | "var" => self.declaration(Self::values),
            "type" => self.declaration(Self::type_definition),
            "if" => self.conditional(),
            "for" => self.header().and_then(|_| self.block()),
            "select" | "switch" => {
                self.header().and_then(|_| self.list(["{", ";", "}"], Self::clause))
            }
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
            if !self.eat("default") {
                self.next += 1;
                self.several(",", Self::expression)?;
                if self.eat_any(&["=", ":=", "<-"]) {
                    self.expression()?;
                }
            }
            self.expect(":")?;
        }
        self.statement()
    }

    /// Reads an assignment or an expression, and tells whether it was an expression.
    fn simple_statement(&mut self) -> Parse<bool> {
        let count = self.several(",", Self::expression)?;
        if self.eat_any(ASSIGNMENTS) {
            self.take_if(self.in_header && self.peek() == "range");
            self.several(",", Self::expression).map(|_| false)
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

    fn conditional(&mut self) -> Parse {
        loop {
            if !self.header()? {
                return self.expected("a condition");
            }
            self.block()?;
            if !self.eat("else") {
                return Ok(());
            } else if self.peek() != "if" {
                return self.block();
            }
        }
    }
}
