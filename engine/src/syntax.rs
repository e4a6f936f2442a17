//! The way to the parsers. Without the feature `syntax`, every file is plain text.

use std::ops::Range;
use std::path::Path;

use hledit_core::{Syntax, SyntaxRefusal, Text};

/// An item's lines, and the index of the line that has its name.
pub(crate) type Symbol = (Range<usize>, usize);

/// The language of the file at `path`.
#[cfg(feature = "syntax")]
pub(crate) fn syntax_of(path: &Path) -> Box<dyn Syntax> {
    Box::new(hledit_syntax::FileSyntax::of(path))
}

/// The items called `name`, or with no name the file's outline.
#[cfg(feature = "syntax")]
pub(crate) fn symbols(
    path: &Path,
    text: &Text,
    name: Option<&str>,
) -> Result<Vec<Symbol>, SyntaxRefusal> {
    let parsed = hledit_syntax::Parsed::new(path, text)?;
    let symbols = name.map_or_else(|| parsed.outline(), |name| parsed.symbol(name))?;
    Ok(symbols.into_iter().map(|symbol| (symbol.lines, symbol.title)).collect())
}

#[cfg(not(feature = "syntax"))]
pub(crate) fn syntax_of(_: &Path) -> Box<dyn Syntax> {
    Box::new(hledit_core::PlainText)
}

#[cfg(not(feature = "syntax"))]
pub(crate) fn symbols(_: &Path, _: &Text, _: Option<&str>) -> Result<Vec<Symbol>, SyntaxRefusal> {
    Err(SyntaxRefusal::no_parsers(hledit_core::Code::Block))
}
