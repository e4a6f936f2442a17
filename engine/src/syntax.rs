//! The way to the parsers. Without the feature `syntax`, every file is plain text.

use std::path::Path;

use hledit_core::Syntax;
#[cfg(feature = "syntax")]
pub(crate) use hledit_syntax::{Language, Searcher, closest_names, may_define, search_word};
#[cfg(feature = "syntax")]
pub(crate) use hledit_syntax::{Names, Outline, Readings, matters_to_names};

#[cfg(not(feature = "syntax"))]
pub(crate) use self::absent::{Names, Outline, Readings, matters_to_names};

/// The language of the file at `path`.
#[cfg(feature = "syntax")]
pub(crate) fn syntax_of(path: &Path) -> Box<dyn Syntax> {
    Box::new(hledit_syntax::FileSyntax::of(path))
}

#[cfg(not(feature = "syntax"))]
pub(crate) fn syntax_of(_: &Path) -> Box<dyn Syntax> {
    Box::new(hledit_core::PlainText)
}

/// As [`syntax_of`], for reviews that leave the names that they read in `readings`.
#[cfg(feature = "syntax")]
pub(crate) fn reviewing(path: &Path, readings: &Readings) -> Box<dyn Syntax> {
    Box::new(hledit_syntax::FileSyntax::of(path).keeping(readings))
}

#[cfg(not(feature = "syntax"))]
pub(crate) fn reviewing(path: &Path, _: &Readings) -> Box<dyn Syntax> {
    syntax_of(path)
}

#[cfg(not(feature = "syntax"))]
mod absent {
    use std::path::Path;
    use std::time::Duration;

    use hledit_core::{Code, Definition, SyntaxRefusal, Text};

    /// No file has names.
    pub(crate) enum Names {}

    #[derive(Clone, Default)]
    pub(crate) struct Readings;

    impl Readings {
        pub(crate) fn take(&self, _: &Path, _: &Text) -> Option<Names> {
            None
        }
    }

    pub(crate) fn matters_to_names(_: &Path) -> bool {
        false
    }

    /// No file has an outline.
    pub(crate) enum Outline {}

    impl Outline {
        pub(crate) fn new(_: &Path, _: &Text, _: Option<Duration>) -> Result<Self, SyntaxRefusal> {
            Err(SyntaxRefusal::no_parsers(Code::Block))
        }

        pub(crate) fn covers(_: &Path) -> bool {
            false
        }

        pub(crate) fn enclosing(&self, _: &[usize]) -> Vec<Option<Definition>> {
            match *self {}
        }

        pub(crate) fn listed(&self) -> Vec<Definition> {
            match *self {}
        }

        pub(crate) fn unread(&self) -> &[std::ops::Range<usize>] {
            match *self {}
        }

        pub(crate) fn find(&self, _: &str) -> Result<Vec<Definition>, SyntaxRefusal> {
            match *self {}
        }
    }
}
