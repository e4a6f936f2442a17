//! A file's definitions: listed, found by name, or found by line.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use ast_grep_language::SupportLang::{Css, Html, Json, Markdown, Python, Rust, Yaml};
use hledit_core::{Definition, DefinitionKind, Text, excerpt};

use crate::error::SyntaxError;
use crate::lang::conflicts::scan;
use crate::lang::language::Language;
use crate::lang::limits::Budget;
use crate::lang::parse::Source;
use crate::structure::conflicted::{merged, resolved};
use crate::structure::definitions::{Entry, definitions};
use crate::structure::naming::plain_name;

/// How many near names a miss suggests.
const MAX_CLOSEST: usize = 5;

/// The definitions of one version of a file.
pub struct Outline {
    /// In file order.
    entries: Vec<Entry>,
    /// Whether the file has no error.
    parses: bool,
    unread: Vec<Range<usize>>,
}

impl Outline {
    /// Whether files such as `path` have definitions.
    pub fn covers(path: &Path) -> bool {
        Language::of(path).is_some_and(|language| !language.is(Html))
    }

    /// Whether files such as `path` can define functions or types, and not only sections or keys.
    pub fn has_code(path: &Path) -> bool {
        let language = Language::of(path).and_then(Language::bundled);
        language.is_some_and(|it| !matches!(it, Css | Html | Json | Markdown | Yaml))
    }

    /// Parses `text` in the language that `path` names. `time` shortens the usual limit.
    pub fn new(path: &Path, text: &Text, time: Option<Duration>) -> Result<Self, SyntaxError> {
        let language = Language::of(path).ok_or(SyntaxError::UnknownLanguage)?.refined(text);
        if !Self::covers(path) {
            return Err(SyntaxError::NoOutline(language));
        }
        let (budget, mut parses, mut unread) =
            (Budget::for_request().within(time), true, Vec::new());
        let mut read = |text: &Text| -> Result<_, SyntaxError> {
            let source = Source::parse(language, text.as_str().into(), None, budget)
                .map_err(SyntaxError::Unparsed)?;
            parses &= !source.has_error();
            unread.extend(source.unread());
            Ok(definitions(&source, text))
        };
        let (conflicts, _) = scan(text.lines(0..text.line_count()));
        let entries = if conflicts.is_empty() {
            read(text)?
        } else {
            let [ours, theirs] = [0, 1].map(|side| {
                read(&Text::new(resolved(text, &conflicts, side)).expect("it is part of a text"))
            });
            merged([ours?, theirs?], &conflicts)
        };
        Ok(Self { entries, parses, unread })
    }

    /// The indexes of the lines of each part that does not parse, in which definitions may hide.
    pub fn unread(&self) -> &[Range<usize>] {
        &self.unread
    }

    /// What an outline shows, in file order: all but variables, fields and inner keys of one line.
    pub fn listed(&self) -> Vec<Definition> {
        let mut listed: Vec<_> = self.entries.iter().filter(|entry| is_listed(entry)).collect();
        // `typedef struct a {…} b;` is two definitions and one row.
        listed.dedup_by(|next, kept| next.lines == kept.lines);
        listed.into_iter().map(|entry| self.definition(entry)).collect()
    }

    /// The definitions called `name` that have the best [rank](DefinitionKind::rank), in file order.
    /// `name` may be qualified, as in `Class.method` or `Type::method`.
    pub fn named(&self, name: &str) -> Vec<Definition> {
        let (title, (code, only_impls)) = (as_title(name), as_code(name));
        let is_named = |entry: &&Entry| match entry.kind {
            DefinitionKind::Section | DefinitionKind::Key => self.answers_to(entry, title),
            DefinitionKind::Impl => self.answers_to(entry, &code),
            _ => !only_impls && self.answers_to(entry, &code),
        };
        let mut found: Vec<_> = self.entries.iter().filter(is_named).collect();
        let best = found.iter().map(|entry| entry.kind.rank()).min();
        found.retain(|entry| Some(entry.kind.rank()) == best);
        // A constructor is shown with its class.
        found.dedup_by(|next, kept| next.lines.end <= kept.lines.end);
        found.into_iter().map(|entry| self.definition(entry)).collect()
    }

    /// As [`Self::named`], and a miss is refused with the closest names.
    pub fn find(&self, name: &str) -> Result<Vec<Definition>, SyntaxError> {
        Some(self.named(name)).filter(|found| !found.is_empty()).ok_or_else(|| {
            let closest = closest_names(name, self.names());
            SyntaxError::NoSymbol { name: excerpt(name), closest, parses: self.parses }
        })
    }

    /// For each of the ascending line indexes `lines`, the innermost listed definition around it.
    pub fn enclosing(&self, lines: &[usize]) -> Vec<Option<Definition>> {
        let mut entries = self.entries.iter().filter(|entry| is_listed(entry)).peekable();
        let mut open = Vec::new();
        let innermost = lines.iter().map(|&line| {
            open.extend(std::iter::from_fn(|| entries.next_if(|entry| entry.lines.start <= line)));
            while open.pop_if(|entry| entry.lines.end <= line).is_some() {}
            open.last().map(|entry| self.definition(entry))
        });
        innermost.collect()
    }

    /// Each definition's name, with that of the one around it.
    pub fn names(&self) -> Vec<String> {
        let name = |entry: &Entry| match entry.parent {
            Some(parent) if entry.kind != DefinitionKind::Section => {
                excerpt(&format!("{}.{}", self.entries[parent].name, entry.name))
            }
            _ => excerpt(&entry.name),
        };
        self.entries.iter().map(name).collect()
    }

    fn definition(&self, entry: &Entry) -> Definition {
        let outward = std::iter::successors(Some(entry), |it| Some(&self.entries[it.parent?]));
        let mut path: Vec<_> = outward.map(|it| it.name.as_str()).collect();
        path.reverse();
        let Entry { kind, title, .. } = *entry;
        let (name, depth) = (path.join("."), path.len() - 1);
        Definition { name, kind, lines: entry.lines.clone(), title, depth }
    }

    /// Whether `query` is the end of the entry's dotted path.
    fn answers_to<'a>(&'a self, mut entry: &'a Entry, mut query: &str) -> bool {
        loop {
            // In a title, a dot is only text.
            let is_qualifier = |rest: &str| {
                rest.is_empty() || (entry.kind != DefinitionKind::Section && rest.ends_with('.'))
            };
            if entry.name.strip_suffix(query).is_some_and(is_qualifier) {
                return true;
            }
            let outer =
                query.strip_suffix(&entry.name).and_then(|rest| rest.strip_suffix(['.', '#']));
            let (Some(outer), Some(parent)) = (outer, entry.parent) else { return false };
            (entry, query) = (&self.entries[parent], outer);
        }
    }
}

fn is_listed(entry: &Entry) -> bool {
    match entry.kind {
        DefinitionKind::Variable => false,
        DefinitionKind::Key => entry.parent.is_none() || entry.lines.len() > 1,
        _ => true,
    }
}

/// `query` as a title or a key, without the marks of a Markdown heading.
fn as_title(query: &str) -> &str {
    query.trim_start_matches('#').strip_prefix(' ').unwrap_or(query).trim()
}

/// `query` as a dotted path, and whether it asks for an `impl`.
fn as_code(query: &str) -> (String, bool) {
    let target = query.trim().strip_prefix("impl ");
    (plain_name(target.unwrap_or(query.trim())), target.is_some())
}

/// The few of `names` that have the largest share of their pairs of letters in common with `query`, the closest first.
pub fn closest_names(query: &str, mut names: Vec<String>) -> Vec<String> {
    let pairs = |name: &str| -> HashSet<(char, char)> {
        let padded = format!(" {} ", excerpt(name).to_lowercase().replace('.', " "));
        padded.chars().zip(padded.chars().skip(1)).collect()
    };
    let wanted = pairs(&as_code(query).0);
    names.sort_by_cached_key(|name| {
        // A class in front adds pairs that the query may or may not have.
        let last = name.rsplit('.').next().unwrap_or(name);
        let percent = [name.as_str(), last]
            .map(pairs)
            .map(|it| 200 * it.intersection(&wanted).count() / (it.len() + wanted.len()));
        (Reverse(percent[0].max(percent[1])), name.len(), name.clone())
    });
    names.dedup();
    names.truncate(MAX_CLOSEST);
    names
}

/// Text that every file which defines `query` has: its last word, or nothing if it has none.
pub fn search_word(query: &str) -> String {
    let (path, _) = as_code(query);
    let mut words = path.rsplit(|c| !is_word(c));
    words.find(|word| !word.is_empty()).unwrap_or_default().to_owned()
}

/// Whether `text`, of the file at `path`, may define a function, type or module called `query`.
/// It needs no parse, and errs towards yes.
pub fn may_define(path: &Path, text: &str, query: &str) -> bool {
    let word = &*search_word(query);
    let keywords: &[&str] = match Language::of(path).and_then(Language::bundled) {
        Some(Python) => &["class", "def", "type", "\\"],
        Some(Rust) => &["!", "#", "*/", "enum", "fn", "mod", "struct", "trait", "type", "union"],
        _ => return Outline::has_code(path) && text.contains(word),
    };
    text.match_indices(word).any(|(at, _)| {
        let before = text[..at].trim_end();
        !text[at + word.len()..].starts_with(is_word)
            && keywords.iter().any(|it| before.ends_with(it))
    })
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
