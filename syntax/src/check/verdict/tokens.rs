//! The brackets of a text, as a [`Lexicon`] finds them.

use super::lexicon::{Form, Lexicon, Quote};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Open,
    Close,
    /// The start of a string or comment that has no end.
    Unclosed,
    If,
    /// `#if 0`, which may guard prose.
    IfNever,
    Else,
    EndIf,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'t> {
    pub(crate) kind: Kind,
    pub(crate) text: &'t str,
    pub(crate) at: usize,
}

/// The end of a token that may have none is looked for this far.
const REACH: usize = 2000;

pub(crate) fn tokens<'t>(text: &'t str, lexicon: &Lexicon) -> Vec<Token<'t>> {
    let mut lexer = Lexer {
        text,
        lexicon,
        at: 0,
        tokens: Vec::new(),
        holes: Vec::new(),
        heredocs: Vec::new(),
        previous: b'\n',
        line_has_loop: false,
        in_directive: false,
    };
    if lexicon.forms.contains(&Form::Markup) {
        lexer.skip_past("<?");
    }
    while lexer.at < text.len() {
        lexer.step();
    }
    lexer.tokens
}

struct Lexer<'t, 'l> {
    text: &'t str,
    lexicon: &'l Lexicon,
    /// Always at the start of a character.
    at: usize,
    tokens: Vec<Token<'t>>,
    /// The strings that the present code is inside: each one's start, and the brackets open in it.
    holes: Vec<(Quote, usize, usize)>,
    /// The words that end the here-documents which start on the next line.
    heredocs: Vec<&'t str>,
    /// The first byte of the last token.
    previous: u8,
    /// In Ruby's `while a do`, the two words open one block.
    line_has_loop: bool,
    /// A macro's brackets need not balance.
    in_directive: bool,
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn first_word(text: &str) -> &str {
    &text[..text.find(|c| !is_word(c)).unwrap_or(text.len())]
}

impl<'t> Lexer<'t, '_> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn skip(&mut self, bytes: usize) {
        self.at = self.text.ceil_char_boundary(self.at + bytes);
    }

    fn skip_past(&mut self, end: &str) {
        self.skip(self.rest().find(end).map_or(self.rest().len(), |at| at + end.len()));
    }

    fn push(&mut self, kind: Kind, at: usize, text: &'t str) {
        if !self.in_directive {
            self.tokens.push(Token { kind, text, at });
        }
    }

    fn step(&mut self) {
        let (start, rest, lexicon) = (self.at, self.rest(), self.lexicon);
        let byte = rest.as_bytes()[0];
        if matches!(byte, b' ' | b'\t' | b'\r') {
            return self.skip(1);
        }
        if let Some(&quote) = lexicon.quotes.iter().find(|quote| rest.starts_with(quote.open)) {
            self.skip(quote.open.len());
            self.quoted(quote, start);
        } else if lexicon.line_comments.iter().any(|comment| rest.starts_with(comment)) {
            return self.skip(rest.find('\n').unwrap_or(rest.len()));
        } else if !lexicon.forms.iter().any(|&form| self.form(form).is_some()) {
            self.skip(first_word(rest).len().max(1));
            match byte {
                b'\n' => self.line_break(start),
                b'(' | b'[' | b'{' | b')' | b']' | b'}' => self.bracket(start),
                // Digits may be grouped, as in `1'000`.
                b'0'..=b'9' => {
                    while self.rest().strip_prefix('\'').is_some_and(|it| it.starts_with(is_word)) {
                        self.skip(1 + first_word(&self.rest()[1..]).len());
                    }
                }
                _ => self.keyword(start),
            }
        }
        self.previous = byte;
    }

    fn line_break(&mut self, start: usize) {
        self.in_directive &= self.text[..start].trim_end_matches([' ', '\r']).ends_with('\\');
        self.line_has_loop = false;
        for word in std::mem::take(&mut self.heredocs) {
            while !self.rest().is_empty()
                && first_word(self.rest().trim_start_matches([' ', '\t'])) != word
            {
                self.skip_past("\n");
            }
        }
    }

    fn bracket(&mut self, start: usize) {
        let text = &self.text[start..self.at];
        let opens = matches!(text, "(" | "[" | "{");
        if let Some((quote, start, _)) = self.holes.pop_if(|(.., depth)| !opens && *depth == 0) {
            return self.quoted(quote, start);
        }
        if let Some((.., depth)) = self.holes.last_mut() {
            *depth = if opens { *depth + 1 } else { *depth - 1 };
        }
        self.push(if opens { Kind::Open } else { Kind::Close }, start, text);
    }

    fn keyword(&mut self, start: usize) {
        let (word, keywords) = (&self.text[start..self.at], &self.lexicon.keywords);
        // As in `a.end`, `:end`, `end: 1` and `end?`.
        if self.text[..start].ends_with(['.', ':', '@', '$']) || self.rest().starts_with([':', '?'])
        {
            return;
        }
        if keywords.close.contains(&word) {
            self.push(Kind::Close, start, word);
        } else if keywords.open_first.contains(&word) && b"\n=(;,|&<".contains(&self.previous) {
            self.line_has_loop = !matches!(word, "if" | "unless");
            self.push(Kind::Open, start, word);
        } else if keywords.open.contains(&word) && !(word == "do" && self.line_has_loop) {
            self.push(Kind::Open, start, word);
        }
    }

    /// Reads on to the end of the string or comment that began at `start`, or to a hole in it.
    fn quoted(&mut self, quote: Quote, start: usize) {
        let mut depth = 1_usize;
        while let Some(&byte) = self.rest().as_bytes().first() {
            let rest = self.rest();
            if let Some(hole) = quote.hole.filter(|&hole| rest.starts_with(hole)) {
                self.holes.push((quote, start, 0));
                return self.skip(hole.len());
            } else if rest.starts_with(quote.close) {
                self.skip(quote.close.len());
                depth -= 1;
                if depth == 0 {
                    return;
                }
            } else if quote.nests && rest.starts_with(quote.open) {
                self.skip(quote.open.len());
                depth += 1;
            } else if byte == b'\n' && !quote.spans_lines {
                break;
            } else if byte == b'\\' && quote.escapes {
                self.skip(if rest.starts_with("\\\r\n") { 3 } else { 2 });
            } else {
                self.skip(1);
            }
        }
        self.push(Kind::Unclosed, start, quote.open.trim_start());
    }

    /// Passes over a token of that form, if one starts here.
    fn form(&mut self, form: Form) -> Option<()> {
        let rest = self.rest();
        let near = &rest[..rest.floor_char_boundary(REACH)];
        let length = match form {
            Form::Character => {
                let inside = near.strip_prefix('\'')?;
                let first = inside.chars().next()?;
                let end =
                    if first == '\\' { 2 + inside.get(2..)?.find('\'')? } else { first.len_utf8() };
                inside[end..].starts_with('\'').then_some(end + 2)?
            }
            Form::Directive => {
                let line = near.strip_prefix('#').filter(|_| self.previous == b'\n')?;
                let line = line.trim_start_matches([' ', '\t']);
                let kind = match first_word(line) {
                    "if" if first_word(line[2..].trim_start()) == "0" => Some(Kind::IfNever),
                    "if" | "ifdef" | "ifndef" => Some(Kind::If),
                    "else" | "elif" | "elifdef" | "elifndef" => Some(Kind::Else),
                    "endif" => Some(Kind::EndIf),
                    _ => None,
                };
                if let Some(kind) = kind {
                    self.push(
                        kind,
                        self.at,
                        &near[..near.len() - line.len() + first_word(line).len()],
                    );
                }
                self.in_directive = true;
                1
            }
            Form::Escape => near.starts_with('\\').then_some(2)?,
            Form::Heredoc => {
                let marked = near.strip_prefix("<<")?.trim_start_matches(['<', '-', '~']);
                let word = first_word(marked.trim_start_matches(['"', '\'']));
                word.starts_with(char::is_uppercase).then(|| self.heredocs.push(word))?;
                near.len() - marked.len()
            }
            Form::Markup => rest.strip_prefix("?>")?.find("<?").map_or(rest.len(), |at| at + 4),
            Form::RawString => {
                let prefix = ["R\"", "LR\"", "uR\"", "UR\"", "u8R\""]
                    .into_iter()
                    .find(|&it| near.starts_with(it))?;
                let (name, _) = near[prefix.len()..].split_once('(')?;
                self.skip_past(&format!("){name}\""));
                return Some(());
            }
            Form::Regex if b"\n(,=~:[!&|?{;".contains(&self.previous) => {
                let line = near.strip_prefix('/')?.lines().next()?;
                1 + delimited(line, '/')?
            }
            Form::Regex => return None,
            Form::Sigil => {
                let named = near.strip_prefix(['~', '%'])?;
                let name = first_word(named);
                let inside = named[name.len()..]
                    .strip_prefix(['(', '[', '{', '/', '|'])
                    .filter(|_| name.len() == 1)?;
                let open = named[name.len()..].chars().next()?;
                3 + delimited(inside, open)?
            }
            Form::Url => {
                let inside = rest.strip_prefix("url(")?;
                let end = inside.find([')', '(', '\n', '"', '\''])?;
                inside[end..].starts_with(')').then_some(4 + end + 1)?
            }
        };
        self.skip(length);
        Some(())
    }
}

/// The length of `inside` up to and with the match of `open`, which stood before it.
fn delimited(inside: &str, open: char) -> Option<usize> {
    let close = [('(', ')'), ('[', ']'), ('{', '}')]
        .iter()
        .find(|pair| pair.0 == open)
        .map_or(open, |pair| pair.1);
    let (mut depth, mut chars) = (1_usize, inside.char_indices());
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' => _ = chars.next(),
            _ if c == close && depth == 1 => return Some(at + 1),
            _ if c == close => depth -= 1,
            _ if c == open => depth += 1,
            _ => {}
        }
    }
    None
}
