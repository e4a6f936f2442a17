//! The tokens of Go, with the semicolons that line breaks stand for.

use crate::check::verdict::fault::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Name,
    Literal,
    /// A keyword or an operator, known by its text.
    Fixed,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'t> {
    pub(crate) kind: Kind,
    pub(crate) text: &'t str,
    pub(crate) at: usize,
}

const KEYWORDS: [&str; 25] = [
    "break",
    "case",
    "chan",
    "const",
    "continue",
    "default",
    "defer",
    "else",
    "fallthrough",
    "for",
    "func",
    "go",
    "goto",
    "if",
    "import",
    "interface",
    "map",
    "package",
    "range",
    "return",
    "select",
    "struct",
    "switch",
    "type",
    "var",
];

/// The operators of several characters, longest first.
const OPERATORS: [&str; 25] = [
    "<<=", ">>=", "&^=", "...", "&&", "||", "<-", "++", "--", "==", "!=", "<=", ">=", ":=", "<<",
    ">>", "&^", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=",
];

/// A line break after one of these, a name or a literal ends a statement.
const ENDERS: [&str; 9] = ["break", "continue", "fallthrough", "return", "++", "--", ")", "]", "}"];

pub(crate) fn tokens(text: &str) -> Result<Vec<Token<'_>>, Fault> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let (kind, length) = token(first, rest).map_err(|problem| Fault::new(at, problem))?;
        match kind {
            Some(kind) => tokens.push(Token { kind, text: &rest[..length], at }),
            None if rest[..length].contains('\n') => end_line(&mut tokens, at),
            None => {}
        }
        at += length;
    }
    end_line(&mut tokens, at);
    Ok(tokens)
}

fn end_line(tokens: &mut Vec<Token>, at: usize) {
    if tokens.last().is_some_and(|last| last.kind != Kind::Fixed || ENDERS.contains(&last.text)) {
        tokens.push(Token { kind: Kind::Fixed, text: ";", at });
    }
}

/// The kind and length of the token that `rest` starts with. Space and comments have no kind.
fn token(first: char, rest: &str) -> Result<(Option<Kind>, usize), &'static str> {
    let end = |found: Option<usize>| found.unwrap_or(rest.len());
    let is_number =
        rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit());
    Ok(match first {
        ' ' | '\t' | '\r' | '\n' => {
            (None, end(rest.find(|c| !matches!(c, ' ' | '\t' | '\r' | '\n'))))
        }
        '/' if rest.starts_with("//") => (None, end(rest.find('\n'))),
        '/' if rest.starts_with("/*") => {
            (None, 4 + rest[2..].find("*/").ok_or("comment not terminated")?)
        }
        '`' => (Some(Kind::Literal), 2 + rest[1..].find('`').ok_or("raw string not terminated")?),
        '"' => (Some(Kind::Literal), quoted(rest, first).ok_or("string not terminated")?),
        '\'' => {
            let length = quoted(rest, first).ok_or("rune not terminated")?;
            let inside = &rest[1..length - 1];
            let is_one = inside.starts_with('\\') || inside.chars().count() == 1;
            (Some(Kind::Literal), is_one.then_some(length).ok_or("a rune must be one character")?)
        }
        // The sign of an exponent is left as an operator, which parses just as well.
        _ if is_number => (Some(Kind::Literal), number(rest)),
        _ if first.is_alphabetic() || first == '_' => {
            let length = end(rest.find(|c: char| !c.is_alphanumeric() && c != '_'));
            (
                Some(if KEYWORDS.contains(&&rest[..length]) { Kind::Fixed } else { Kind::Name }),
                length,
            )
        }
        _ => {
            // Most are brackets and commas, which start no longer operator.
            let longer = if matches!(first, '(' | ')' | '[' | ']' | '{' | '}' | ',') {
                &[][..]
            } else {
                &OPERATORS
            };
            let operator = longer.iter().find(|&operator| rest.starts_with(operator));
            (Some(Kind::Fixed), operator.map_or(first.len_utf8(), |operator| operator.len()))
        }
    })
}

fn number(rest: &str) -> usize {
    let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.');
    let number = &rest[..end.unwrap_or(rest.len())];
    number.find("...").filter(|&at| at > 0).unwrap_or(number.len())
}

fn quoted(rest: &str, quote: char) -> Option<usize> {
    let mut chars = rest.char_indices().skip(1).take_while(|&(_, c)| c != '\n');
    loop {
        match chars.next()? {
            (at, c) if c == quote => return Some(at + 1),
            (_, '\\') => _ = chars.next(),
            _ => {}
        }
    }
}
