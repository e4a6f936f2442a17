//! What parsers tell about a file: a verdict on an edit, blocks, symbols and structural rewrites.
//!
//! Nothing here touches a file. A path only names the language. [`FileSyntax`] answers the core's
//! [`Syntax`](hledit_core::Syntax) trait, an [`Outline`] has a file's definitions, a [`Searcher`]
//! finds the matches of a pattern, and a [`Rewriter`] turns them into splices.
//!
//! ```
//! use hledit_core::{LineNumber, Syntax, Text};
//! use hledit_syntax::FileSyntax;
//!
//! let text = Text::new("@cached\ndef f():\n    return 1\n\nx = f()\n")?;
//! let structure = FileSyntax::of("a.py".as_ref()).parse(&text)?;
//! assert_eq!(structure.block(LineNumber::of(1))?, 0..3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
mod error;
mod file;
mod lang;
mod rewrite;
mod structure;
#[cfg(test)]
mod tests;

pub use check::names::{
    ChangedFile, Hits, Names, Project, Readings, broken_names, matters_to_names,
};
pub use error::SyntaxError;
pub use file::FileSyntax;
pub use lang::language::Language;
pub use lang::limits::Unparsed;
pub use rewrite::rewriter::Rewriter;
pub use rewrite::searcher::{Found, Searcher};
pub use structure::outline::{Outline, closest_names, may_define, search_word};
pub use structure::parsed::Parsed;
