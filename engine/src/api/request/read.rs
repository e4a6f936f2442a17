//! Requests that read and search.

use hledit_core::{Case, Extent, Pattern, PatternError, PatternSyntax};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::define::{request, strings};
use super::modes::read;
use crate::diagnostic::argument_error::ArgumentError;
use crate::diagnostic::error::Error;

/// The part of a file that a read shows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// Every line.
    #[default]
    Whole,
    /// The syntax block that starts on this line.
    Block(u64),
    /// The definitions with this name, such as `parse` or `Parser.parse`.
    Symbol(String),
    /// One row for each definition.
    Outline,
}

/// A [`Part`] as JSON has it: at most one of these.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Parts {
    /// Only the syntax block that starts on this line.
    #[schemars(extend("mcp" = "Only the block at this line"))]
    block: Option<u64>,
    /// Only the definitions with this name, or `Class.method`.
    #[schemars(extend("mcp" = "Only this: name or Class.method"))]
    symbol: Option<String>,
    /// One row for each definition.
    #[serde(default)]
    #[schemars(extend("mcp" = "One row for each definition"))]
    outline: bool,
}

/// JSON gives one string where code can give several.
fn one<'de, D: Deserializer<'de>>(value: D) -> Result<Vec<String>, D::Error> {
    Ok(vec![String::deserialize(value)?])
}

request! {
    /// A request for [`Fs::read`](crate::Fs::read).
    pub struct ReadRequest {
        #[serde(rename = "path", deserialize_with = "one")]
        #[schemars(with = "String")]
        paths: Vec<String>,
        #[serde(skip)]
        part: Part,
    }
    options {
        /// The first line to show.
        #[mcp = "First line, from 1"]
        offset: Option<u64>,
        /// The most rows to show of each file.
        limit: Option<usize>,
        /// The WHATWG label of the files' encoding.
        #[mcp = "If legacy, such as windows-1252"]
        encoding: Option<String>,
    }
}

impl ReadRequest {
    /// Reads `paths`, which share one page.
    pub fn new(paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { paths: strings(paths), ..Self::default() }
    }

    /// Reads JSON arguments: `path` and the options, with one of `block`, `symbol` and `outline`.
    pub fn from_json(arguments: Value) -> Result<Self, Error> {
        Ok(read(arguments, |arguments| {
            let (request, Parts { block, symbol, outline }): (Self, _) =
                (arguments.take()?, arguments.take()?);
            Ok(request.part(match (block, symbol, outline) {
                (None, None, false) => Part::Whole,
                (Some(line), None, false) => Part::Block(line),
                (None, Some(name), false) => Part::Symbol(name),
                (None, None, true) => Part::Outline,
                _ => return Err(ArgumentError::Parts.into()),
            }))
        })?)
    }

    /// The part to show.
    #[must_use]
    pub fn part(self, part: Part) -> Self {
        Self { part, ..self }
    }
}

impl From<&str> for ReadRequest {
    fn from(path: &str) -> Self {
        Self::new([path])
    }
}

request! {
    /// What to look for, in either protocol.
    pub struct Search {
        #[serde(rename = "pattern", deserialize_with = "one")]
        #[schemars(with = "String", extend("mcp" = "RE2"))]
        patterns: Vec<String>,
    }
    options {
        /// Whether the pattern is plain text.
        literal: bool,
        /// Whether a match must have no letter, digit or `_` next to it.
        #[mcp = false]
        word: bool,
        /// Whether case is ignored.
        ignore_case: bool,
        /// How many lines to show on each side of a match.
        context: usize,
    }
}

impl Search {
    /// Looks for the lines that match an RE2 `pattern`.
    pub fn new(pattern: impl Into<String>) -> Self {
        Self::any_of([pattern])
    }

    /// Looks for the lines that match one of `patterns`.
    pub fn any_of(patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { patterns: strings(patterns), ..Self::default() }
    }

    pub(crate) fn compile(&self) -> Result<Pattern, PatternError> {
        let syntax = if self.literal { PatternSyntax::Literal } else { PatternSyntax::Re2 };
        Pattern::any_of(
            &Vec::from_iter(self.patterns.iter().map(String::as_str)),
            syntax,
            if self.ignore_case { Case::Insensitive } else { Case::Sensitive },
            if self.word { Extent::Words } else { Extent::Anywhere },
        )
    }

    /// The first pattern that has one of another dialect's `escapes`, with RE2's spelling of each.
    pub(crate) fn respelled(&self, escapes: &[(&str, &str)]) -> Option<String> {
        let respell =
            |part: &str| escapes.iter().fold(part.to_owned(), |it, (a, b)| it.replace(a, b));
        let unescape = |pattern: &String| {
            // Splitting at `\\` first keeps the bar of `\\|` out of it.
            let parts = pattern.split(r"\\").map(respell);
            Some(Vec::from_iter(parts).join(r"\\")).filter(|other| other != pattern)
        };
        self.patterns.iter().filter(|_| !self.literal).find_map(unescape)
    }
}

request! {
    /// A request for [`Fs::grep`](crate::Fs::grep).
    pub struct GrepRequest {
        /// `None` lists the files.
        #[serde(skip)]
        search: Option<Search>,
    }
    options {
        /// The files, folders and globs to search, instead of the whole root.
        #[mcp = "Files, folders or globs; default: the root"]
        paths: Vec<String>,
        /// Takes only the files that these match; one that starts with `!` leaves files out.
        #[serde(rename = "glob")]
        globs: Vec<String>,
        /// Whether hidden files and folders are taken too.
        hidden: bool,
        /// Whether each file that matches gives its header and no rows.
        #[serde(rename = "files_only")]
        #[mcp = "No rows; an empty pattern lists all files"]
        headers_only: bool,
        /// How many lines to show before a match, in place of the context.
        #[mcp = false]
        before: Option<usize>,
        /// How many lines to show after a match, in place of the context.
        #[mcp = false]
        after: Option<usize>,
        /// The most rows to show; 200 by default.
        #[mcp = "Most rows; default 200"]
        limit: Option<usize>,
        /// How many rows to pass over: the last page's `next_skip`.
        skip: usize,
        /// The WHATWG label of the files' encoding.
        encoding: Option<String>,
    }
}

impl GrepRequest {
    /// Searches the whole root.
    pub fn new(search: Search) -> Self {
        Self { search: Some(search), ..Self::files() }
    }

    /// Lists the files that a search would open, in [`GrepResult::files`](crate::GrepResult::files).
    pub fn files() -> Self {
        Self::default()
    }

    /// Reads JSON arguments: `pattern`, and the options of this and of [`Search`]. `files_only` with
    /// an empty pattern lists all paths.
    pub fn from_json(arguments: Value) -> Result<Self, Error> {
        Ok(read(arguments, |arguments| {
            let (search, request): (Search, Self) = (arguments.take()?, arguments.take()?);
            let lists_all = request.headers_only && search.patterns == [""];
            Ok(Self { search: (!lists_all).then_some(search), ..request })
        })?)
    }
}

impl From<&str> for GrepRequest {
    fn from(pattern: &str) -> Self {
        Self::new(Search::new(pattern))
    }
}
