//! Finding likely matches of a pattern by its words, in text that has no tree.

use crate::rewrite::template::Template;

/// A longer needle would miss more matches that are spaced or quoted otherwise.
const MAX_TOKENS: usize = 6;

/// Tokens that every match has in a row: `g (` for `g($A)`, and `. ok` for `$A.ok`.
#[derive(Debug)]
pub(crate) struct Needle {
    tokens: Vec<String>,
}

impl Needle {
    /// The stretch of `pattern` between metavariables that has the most letters.
    pub(crate) fn of(pattern: &Template) -> Self {
        let stretches = pattern.texts().map(first_tokens);
        let weight = |tokens: &[&str]| {
            (
                tokens
                    .iter()
                    .filter(|it| it.starts_with(is_word))
                    .map(|it| it.len())
                    .sum::<usize>(),
                tokens.concat().len(),
            )
        };
        let best = stretches.enumerate().max_by_key(|(index, it)| (weight(it), usize::MAX - index));
        Self::new(&best.unwrap_or_default().1)
    }

    /// The start of `pattern`, if that is a name with more after it, as in `g($A)` or `a::B`.
    pub(crate) fn head(pattern: &Template) -> Option<Self> {
        let tokens = first_tokens(pattern.texts().next()?);
        (tokens.len() > 1 && tokens[0].starts_with(is_word)).then(|| Self::new(&tokens))
    }

    fn new(tokens: &[&str]) -> Self {
        Self { tokens: tokens.iter().map(|&token| token.to_owned()).collect() }
    }

    /// The needle that is the one word `name`.
    pub(crate) fn word(name: &str) -> Self {
        Self::new(&[name])
    }

    /// The name alone, if this is the start of a call such as `g(`.
    pub(crate) fn callee(&self) -> Option<Self> {
        (self.tokens.get(1)? == "(").then(|| Self::word(&self.tokens[0]))
    }

    /// The length of its first token.
    pub(crate) fn first_len(&self) -> usize {
        self.tokens.first().map_or(0, String::len)
    }

    /// The bytes of `text` at which it starts.
    pub(crate) fn places<'a>(&'a self, text: &'a str) -> impl Iterator<Item = usize> + 'a {
        let starts =
            self.tokens.first().into_iter().flat_map(|first| text.match_indices(first.as_str()));
        let starts = starts.filter(|&(at, first)| {
            let (before, class) =
                (text[..at].chars().next_back(), first.chars().next().and_then(class_of));
            let goes_on = class.is_some() && before.and_then(class_of) == class;
            !goes_on && tokens(&text[at..]).take(self.tokens.len()).eq(&self.tokens)
        });
        starts.map(|(at, _)| at)
    }
}

/// The tokens that a match of the pattern's `text` is sure to start with.
fn first_tokens(text: &str) -> Vec<&str> {
    let tokens = tokens(text.split("$$$").next().unwrap_or_default());
    let mut tokens: Vec<_> = tokens.take_while(|&token| token != ";").take(MAX_TOKENS).collect();
    // The list after a comma may be empty.
    tokens.pop_if(|last| *last == ",");
    tokens
}

/// The member that `pattern` has and `template` gives another name: `old` for `$A.old` and `$A.new`.
pub(crate) fn renamed_member<'p>(pattern: &'p str, template: &str) -> Option<&'p str> {
    let (before, after): (Vec<_>, Vec<_>) = (tokens(pattern).collect(), tokens(template).collect());
    let is_name = |token: &str| token.starts_with(|c: char| c.is_alphabetic() || c == '_');
    let is_access =
        |window: &&[&str]| matches!(window[1], "." | "->" | ":" | "::") && is_name(window[2]);
    let kept: std::collections::HashSet<_> = after.iter().collect();
    let owners: std::collections::HashSet<_> =
        after.windows(3).filter(is_access).map(|it| &it[..2]).collect();
    let mut accesses = before.windows(3).filter(is_access);
    accesses.find(|it| owners.contains(&it[..2]) && !kept.contains(&it[2])).map(|it| it[2])
}

/// The characters that run together into one token.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Word,
    Operator,
    Colon,
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

fn class_of(c: char) -> Option<Class> {
    match c {
        '=' | '<' | '>' | '&' | '|' | '+' | '-' | '*' | '/' | '%' | '^' => Some(Class::Operator),
        ':' => Some(Class::Colon),
        _ => is_word(c).then_some(Class::Word),
    }
}

/// Words, operators and single other characters.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        let first = text.chars().next()?;
        let len = match class_of(first) {
            None => first.len_utf8(),
            class => text.find(|c| class_of(c) != class).unwrap_or(text.len()),
        };
        let token;
        (token, text) = text.split_at(len);
        Some(token)
    })
}
