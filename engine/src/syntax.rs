//! The way to the parsers. Without the feature `syntax`, every file is plain text.

use std::path::Path;

use hledit_core::Syntax;
#[cfg(feature = "syntax")]
pub(crate) use hledit_syntax::Outline;
#[cfg(feature = "syntax")]
#[expect(unused_imports, reason = "for searches of a tree")]
pub(crate) use hledit_syntax::{Found, Language, Searcher, closest_names, may_define, search_word};

#[cfg(not(feature = "syntax"))]
pub(crate) use self::absent::Outline;

/// The language of the file at `path`.
#[cfg(feature = "syntax")]
pub(crate) fn syntax_of(path: &Path) -> Box<dyn Syntax> {
    Box::new(hledit_syntax::FileSyntax::of(path))
}

#[cfg(not(feature = "syntax"))]
pub(crate) fn syntax_of(_: &Path) -> Box<dyn Syntax> {
    Box::new(hledit_core::PlainText)
}

#[cfg(not(feature = "syntax"))]
mod absent {
    use std::path::Path;
    use std::time::Duration;

    use hledit_core::{Code, Definition, SyntaxRefusal, Text};

    /// No file has an outline.
    pub(crate) enum Outline {}

    impl Outline {
        pub(crate) fn new(_: &Path, _: &Text, _: Option<Duration>) -> Result<Self, SyntaxRefusal> {
            Err(SyntaxRefusal::no_parsers(Code::Block))
        }

        pub(crate) fn listed(&self) -> Vec<Definition> {
            match *self {}
        }

        pub(crate) fn find(&self, _: &str) -> Result<Vec<Definition>, SyntaxRefusal> {
            match *self {}
        }
    }
}
