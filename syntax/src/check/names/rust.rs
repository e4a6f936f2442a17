//! The top-level items of a Rust file, and its paths that start with `crate`, from its tokens.

use ra_ap_parser::{LexedStr, SyntaxKind as Kind, T};

use super::facts::{Binding, Focus, Names, Role};

/// `lexed` may be of a copy of `text` in which some letters differ.
pub(super) fn read(text: &str, lexed: &LexedStr) -> Names {
    let mut scan = Scan { text, lexed, next: 0, names: Names::default() };
    scan.skip_trivia();
    let (mut starts, mut depth, mut last, mut has_path) = (vec![0], 0_usize, Kind::EOF, false);
    while scan.peek() != Kind::EOF {
        let (kind, at, word) = (scan.peek(), scan.at(), scan.word());
        let starts_item =
            matches!(kind, T![#] | Kind::IDENT) || word.starts_with(char::is_alphabetic);
        if depth == 0
            && matches!(last, T![;] | T!['}'])
            && starts_item
            && !matches!(kind, T![as] | T![else])
        {
            starts.push(at);
            has_path = false;
        }
        if kind == T![crate] && last != T![$] && last != T![extern] {
            scan.paths(&mut Vec::new(), false);
            last = kind;
            continue;
        }
        scan.take();
        match kind {
            T!['{'] if depth == 0 && matches!(last, T![extern] | Kind::STRING) => {
                scan.names.add(at, "", Role::AnyExport);
                depth += 1;
            }
            T!['{'] | T!['('] | T!['['] => depth += 1,
            T!['}'] | T![')'] | T![']'] => depth = depth.saturating_sub(1),
            T![use] => scan.paths(&mut Vec::new(), depth == 0),
            Kind::IDENT if depth > 0 => has_path |= word == "path",
            _ if depth > 0 => {}
            // A macro may define any item.
            Kind::IDENT if scan.peek() == T![!] && word != "macro_rules" => {
                scan.names.add(at, "", Role::AnyExport);
            }
            T![mod] => scan.module(has_path),
            T![fn]
            | T![struct]
            | T![enum]
            | T![trait]
            | T![type]
            | T![const]
            | T![static]
            | T![mut]
            | T![crate]
            | T![as] => scan.item(),
            Kind::IDENT if word == "union" => scan.item(),
            _ => {}
        }
        last = kind;
    }
    Names { facts: scan.names.facts, ..Names::new(starts, &Focus::Whole) }
}

struct Scan<'t> {
    text: &'t str,
    lexed: &'t LexedStr<'t>,
    /// The index of a token that is no space or comment, or of the end.
    next: usize,
    names: Names,
}

impl<'t> Scan<'t> {
    fn peek(&self) -> Kind {
        if self.next < self.lexed.len() { self.lexed.kind(self.next) } else { Kind::EOF }
    }

    fn at(&self) -> usize {
        self.lexed.text_start(self.next)
    }

    fn word(&self) -> &'t str {
        let range = (self.next < self.lexed.len()).then(|| self.lexed.text_range(self.next));
        range.map_or("", |range| self.text[range].trim_start_matches("r#"))
    }

    fn take(&mut self) {
        self.next = (self.next + 1).min(self.lexed.len());
        self.skip_trivia();
    }

    fn skip_trivia(&mut self) {
        while self.peek().is_trivia() {
            self.next += 1;
        }
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let is_next = self.peek() == kind;
        if is_next {
            self.take();
        }
        is_next
    }

    fn item(&mut self) {
        if self.peek() == Kind::IDENT {
            self.names.add(self.at(), self.word(), Role::Binding(Binding::Plain));
        }
    }

    /// What follows `mod`. With `has_path`, an attribute may say where its file is.
    fn module(&mut self, has_path: bool) {
        let (at, name) = (self.at(), self.word());
        self.take();
        if self.peek() == T![;] && !has_path {
            self.names.add(at, name, Role::Binding(Binding::Module));
            self.names.add(at, "self", Role::import([name]));
        } else {
            self.names.add(at, name, Role::Binding(Binding::Plain));
        }
    }

    /// A path that goes on from `path`, or a tree of them. With `binds`, it is a top-level `use`.
    fn paths(&mut self, path: &mut Vec<&'t str>, binds: bool) {
        let (outer, mut at) = (path.len(), self.at());
        while self.eat(T![:]) {}
        while matches!(self.peek(), Kind::IDENT | T![crate] | T![self] | T![super]) {
            at = self.at();
            path.extend(Some(self.word()).filter(|&word| word != "self"));
            self.take();
            if !(self.eat(T![:]) && self.eat(T![:])) {
                break;
            } else if self.eat(T!['{']) {
                return self.branches(path, outer, binds);
            }
        }
        if path.len() == outer && self.peek() == T!['{'] && self.eat(T!['{']) {
            return self.branches(path, outer, binds);
        }
        if let ["crate", members @ ..] = &path[..]
            && !members.is_empty()
        {
            self.names.add(at, "crate", Role::import(members.iter().copied()));
        }
        let mut name = path.last().copied();
        if self.eat(T![*]) {
            name = None;
            if binds {
                self.names.add(at, "", Role::AnyExport);
            }
        } else if self.eat(T![as]) {
            name = Some(self.word());
            _ = self.eat(Kind::IDENT) || self.eat(T![_]);
        }
        if let Some(name) = name.filter(|_| binds) {
            self.names.add(at, name, Role::Binding(Binding::Plain));
        }
        path.truncate(outer);
    }

    /// The paths in braces, from after the first brace. `path` is then cut back to `outer`.
    fn branches(&mut self, path: &mut Vec<&'t str>, outer: usize, binds: bool) {
        while self.peek() != T!['}'] {
            self.paths(path, binds);
            if !self.eat(T![,]) {
                break;
            }
        }
        self.eat(T!['}']);
        path.truncate(outer);
    }
}
