//! Requests that read and search.

use hledit_core::{Case, Extent, Pattern, PatternError, PatternSyntax};

use super::builder::{setters, strings};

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

/// A request for [`Fs::read`](crate::Fs::read).
#[derive(Clone, Debug)]
pub struct ReadRequest {
    pub(crate) paths: Vec<String>,
    pub(crate) offset: Option<u64>,
    pub(crate) limit: Option<usize>,
    pub(crate) part: Part,
    pub(crate) encoding: Option<String>,
}

impl ReadRequest {
    /// Reads `paths`, which share one page.
    pub fn new(paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { paths: strings(paths), offset: None, limit: None, part: Part::Whole, encoding: None }
    }

    setters! {
        /// The first line to show.
        offset: impl Into<Option<u64>> => offset.into();
        /// The most rows to show of each file.
        limit: impl Into<Option<usize>> => limit.into();
        /// The part to show.
        part: Part => part;
        /// The WHATWG label of the files' encoding.
        encoding: Option<&str> => encoding.map(Into::into);
    }
}

impl From<&str> for ReadRequest {
    fn from(path: &str) -> Self {
        Self::new([path])
    }
}

/// What to look for, in either protocol.
#[derive(Clone, Debug)]
pub struct Search {
    patterns: Vec<String>,
    literal: bool,
    word: bool,
    ignore_case: bool,
    pub(crate) context: usize,
}

impl Search {
    /// Looks for the lines that match an RE2 `pattern`.
    pub fn new(pattern: impl Into<String>) -> Self {
        Self::any_of([pattern])
    }

    /// Looks for the lines that match one of `patterns`.
    pub fn any_of(patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let patterns = strings(patterns);
        Self { patterns, literal: false, word: false, ignore_case: false, context: 0 }
    }

    setters! {
        /// Whether the pattern is plain text.
        literal: bool => literal;
        /// Whether a match must have no letter, digit or `_` next to it.
        word: bool => word;
        /// Whether case is ignored.
        ignore_case: bool => ignore_case;
        /// How many lines to show on each side of a match.
        context: usize => context;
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

    /// The first pattern that has the `\|` of basic regular expressions, with `|` in its place.
    pub(crate) fn with_bars_unescaped(&self) -> Option<String> {
        let unescape = |pattern: &String| {
            // Splitting at `\\` first keeps the bar of `\\|` out of it.
            let parts = pattern.split(r"\\").map(|part| part.replace(r"\|", "|"));
            Some(Vec::from_iter(parts).join(r"\\")).filter(|other| other != pattern)
        };
        self.patterns.iter().filter(|_| !self.literal).find_map(unescape)
    }
}

/// A request for [`Fs::grep`](crate::Fs::grep).
#[derive(Clone, Debug)]
pub struct GrepRequest {
    /// `None` lists the files.
    pub(crate) search: Option<Search>,
    pub(crate) paths: Vec<String>,
    pub(crate) globs: Vec<String>,
    pub(crate) hidden: bool,
    pub(crate) headers_only: bool,
    pub(crate) before: Option<usize>,
    pub(crate) after: Option<usize>,
    pub(crate) limit: Option<usize>,
    pub(crate) skip: usize,
    pub(crate) encoding: Option<String>,
}

impl GrepRequest {
    /// Searches the whole root.
    pub fn new(search: Search) -> Self {
        Self { search: Some(search), ..Self::files() }
    }

    /// Lists the files that a search would open, in [`GrepResult::files`](crate::GrepResult::files).
    pub fn files() -> Self {
        Self {
            search: None,
            paths: Vec::new(),
            globs: Vec::new(),
            hidden: false,
            headers_only: false,
            before: None,
            after: None,
            limit: None,
            skip: 0,
            encoding: None,
        }
    }

    setters! {
        /// The files, folders and globs to search instead.
        paths: impl IntoIterator<Item = impl Into<String>> => strings(paths);
        /// Searches only the files that these match; one that starts with `!` leaves files out.
        globs: impl IntoIterator<Item = impl Into<String>> => strings(globs);
        /// Whether hidden files and folders are searched too.
        hidden: bool => hidden;
        /// Whether each file that matches gives its header and no rows.
        headers_only: bool => headers_only;
        /// How many lines to show before a match, in place of the search's context.
        before: impl Into<Option<usize>> => before.into();
        /// How many lines to show after a match, in place of the search's context.
        after: impl Into<Option<usize>> => after.into();
        /// The most rows to show; 200 by default.
        limit: impl Into<Option<usize>> => limit.into();
        /// How many rows to pass over: the last page's `next_skip`.
        skip: usize => skip;
        /// The WHATWG label of the files' encoding.
        encoding: Option<&str> => encoding.map(Into::into);
    }
}

impl From<&str> for GrepRequest {
    fn from(pattern: &str) -> Self {
        Self::new(Search::new(pattern))
    }
}
