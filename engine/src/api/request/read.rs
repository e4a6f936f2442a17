//! Requests that read and search.

use hledit_core::{Case, Extent, Pattern, PatternError, PatternSyntax, SpanPattern};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::define::{request, strings};
use super::modes::read;
use crate::diagnostic::{ArgumentError, Error};

/// The part of a file that a read shows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// Every line.
    #[default]
    Whole,
    /// The syntax block that starts on this line.
    Block(u64),
    /// The definitions with this name, such as `parse` or `Parser.parse`, in a file or a whole folder.
    Symbol(String),
    /// One row for each definition; of a folder, a map that fits one page.
    Outline,
}

/// A [`Part`] as JSON has it: at most one of these.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Parts {
    /// Only the syntax block that starts on this line.
    #[schemars(extend("mcp" = "Only the block at this line"))]
    block: Option<u64>,
    /// Only the definitions with this name, or `Class.method`, in a file or a whole folder.
    #[schemars(extend("mcp" = "Its definitions: name or Class.method"))]
    symbol: Option<String>,
    /// One row for each definition; of a folder, a map that fits one page.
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
    #[cfg_attr(not(feature = "syntax"), allow(dead_code))]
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
        /// Shows only the first line, from this character on, counted from 1.
        column: Option<usize>,
        /// How many of a folder's definitions to pass over, as the last page says.
        skip: usize,
        /// Whether a folder's hidden files and folders are taken too.
        hidden: bool,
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
        #[serde(rename = "pattern", default, deserialize_with = "one")]
        #[schemars(with = "Option<String>", extend("mcp" = "RE2"))]
        patterns: Vec<String>,
    }
    options {
        /// Whether the pattern is plain text.
        literal: bool,
        /// Whether a match must have no letter, digit or `_` next to it.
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
        self.compile_with(Pattern::any_of)
    }

    pub(crate) fn compile_across(&self) -> Result<SpanPattern, PatternError> {
        self.compile_with(SpanPattern::any_of)
    }

    fn compile_with<T>(&self, any_of: fn(&[&str], PatternSyntax, Case, Extent) -> T) -> T {
        let syntax = if self.literal { PatternSyntax::Literal } else { PatternSyntax::Re2 };
        any_of(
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
        /// With neither this nor `pat`, the files are listed.
        #[serde(skip)]
        search: Option<Search>,
    }
    options {
        /// An ast-grep pattern, such as `log($A)`, to look for in place of a regular expression.
        #[mcp = "Or by syntax, as in edit_ast"]
        pat: Option<String>,
        /// Whether a match may cross lines. A line break in the pattern matches LF and CRLF.
        multiline: bool,
        /// The files, folders and globs to search, instead of the whole root.
        #[mcp = "Files, folders or globs"]
        paths: Vec<String>,
        /// Takes only the files that these match; one that starts with `!` leaves files out.
        #[serde(rename = "glob")]
        globs: Vec<String>,
        /// Whether hidden files and folders are taken too.
        hidden: bool,
        /// Whether each file that matches gives its header and no rows.
        #[serde(rename = "files_only")]
        #[mcp = "No rows; with no pattern, all files"]
        headers_only: bool,
        /// How many lines to show before a match, in place of the context.
        #[mcp = false]
        before: Option<usize>,
        /// How many lines to show after a match, in place of the context.
        #[mcp = false]
        after: Option<usize>,
        /// The most rows to show; 200 by default.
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

    /// Searches the whole root for code that matches an ast-grep pattern, such as `log($A)`.
    pub fn structural(pat: &str) -> Self {
        Self::files().pat(Some(pat))
    }

    /// Lists the files that a search would open, in [`GrepResult::files`](crate::GrepResult::files).
    pub fn files() -> Self {
        Self::default()
    }

    /// Reads JSON arguments: `pattern` or `pat`, and the options of this and of [`Search`]. `files_only` with
    /// an empty pattern lists all paths.
    pub fn from_json(arguments: Value) -> Result<Self, Error> {
        Ok(read(arguments, |arguments| {
            let (mut search, request): (Search, Self) = (arguments.take()?, arguments.take()?);
            if request.pat.is_some() || request.headers_only {
                search.patterns.retain(|pattern| !pattern.is_empty());
            } else if search.patterns.is_empty() {
                return Err(ArgumentError::Value { key: "pattern", wanted: "given" }.into());
            }
            let lists_all = search.patterns.is_empty() && request.pat.is_none();
            Ok(Self { search: (!lists_all).then_some(search), ..request })
        })?)
    }
}

impl From<&str> for GrepRequest {
    fn from(pattern: &str) -> Self {
        Self::new(Search::new(pattern))
    }
}
