//! Refusals that come from a file's syntax.

use hledit_core::{Code, LineNumber, MAX_FILE_BYTES, SpanError, SyntaxRefusal};

use crate::lang::language::Language;
use crate::lang::limits::MAX_PATTERN_BYTES;
use crate::lang::limits::Unparsed;

const BY_NUMBER: &str =
    "name the lines by number instead, as in `replace N..M:`, or `path:N-M` for a read";

/// Why a block, a symbol or a rewrite cannot be had. Quoted text is already cut short.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum SyntaxError {
    #[error("there is no parser for this kind of file: {BY_NUMBER}")]
    UnknownLanguage,
    #[error("{0}: {BY_NUMBER}")]
    Unparsed(Unparsed),
    #[error(
        "no block starts on line {0}: give the first line of a statement or item, or {BY_NUMBER}"
    )]
    NoBlock(LineNumber),
    #[error(
        "the block that starts on line {start} shares line {shared} with other code: {BY_NUMBER}"
    )]
    SharedLine { start: LineNumber, shared: LineNumber },
    #[error(
        "the file does not parse, and the end of the code that starts on line {0} is in doubt: {BY_NUMBER}"
    )]
    Broken(LineNumber),
    #[error(
        "symbols and outlines are not available for {0}: find the line with `grep`, then read its block"
    )]
    NoOutline(Language),
    #[error(
        "no symbol is named {name:?}{}; {}",
        list("; the closest: ", closest),
        if *parses { "the file's outline lists its items" } else { "part of the file does not parse, so look for it with `grep`" }
    )]
    NoSymbol { name: String, closest: Vec<String>, parses: bool },
    #[error("`pat` is empty: give the code to find, as in `log($A)`")]
    EmptyPattern,
    #[error(
        "`pat` is only a metavariable, which matches a whole file: add the code around it; to change a name that starts with `$`, use a content edit"
    )]
    BareMetavariable,
    #[error(
        "there is no grammar for this kind of file; edit it by old and new text, or by line numbers"
    )]
    NoGrammar,
    #[error("`pat` is over {} KiB: match a smaller piece, with `$$$NAME` for the rest", MAX_PATTERN_BYTES >> 10)]
    LongPattern,
    #[error("`pat` or `out` holds a NUL, which a text file cannot: take it out")]
    Nul,
    #[error(
        "`out` uses {name}, which `pat` does not bind{}; for literal text use a content edit",
        list("; it binds ", bound)
    )]
    Unbound { name: String, bound: Vec<String> },
    #[error(
        "the pattern {pattern:?} does not parse{}: write one whole expression, statement or item, with `$A` for a node and `$$$A` for several, or use a content edit",
        list(" as ", languages)
    )]
    BadPattern { pattern: String, languages: Vec<Language> },
    #[error("{0}: leave it out of `paths`, and change it with a content edit")]
    Unsearched(Unparsed),
    #[error("the result would be over {} MiB: shorten `out` or narrow `pat`", MAX_FILE_BYTES >> 20)]
    LargeResult,
    #[error(transparent)]
    Span(#[from] SpanError),
}

impl SyntaxError {
    /// The refusal's stable code.
    pub fn code(&self) -> Code {
        match self {
            Self::UnknownLanguage
            | Self::Unparsed(_)
            | Self::NoBlock(_)
            | Self::SharedLine { .. }
            | Self::Broken(_)
            | Self::NoOutline(_) => Code::Block,
            Self::NoSymbol { .. } => Code::NoMatch,
            Self::EmptyPattern
            | Self::BareMetavariable
            | Self::NoGrammar
            | Self::LongPattern
            | Self::Nul
            | Self::Unbound { .. }
            | Self::BadPattern { .. }
            | Self::Span(_) => Code::Pattern,
            Self::Unsearched(_) | Self::LargeResult => Code::Limit,
        }
    }
}

impl From<SyntaxError> for SyntaxRefusal {
    fn from(error: SyntaxError) -> Self {
        Self::new(error.code(), error)
    }
}

/// The first few of `values` after `lead`, or nothing if there are none.
fn list(lead: &str, values: &[impl ToString]) -> String {
    let shown: Vec<_> = values.iter().take(8).map(ToString::to_string).collect();
    if shown.is_empty() { String::new() } else { format!("{lead}{}", shown.join(", ")) }
}
