//! The way to the parsers. Without the feature `syntax`, every file is plain text.

#[cfg(not(feature = "syntax"))]
pub(crate) use self::absent::*;
#[cfg(feature = "syntax")]
pub(crate) use self::present::*;

#[cfg(feature = "syntax")]
mod present {
    use std::collections::HashSet;
    use std::path::Path;

    use hledit_core::Syntax;
    use hledit_syntax::{FileSyntax, SyntaxError};
    pub(crate) use hledit_syntax::{
        Language, Names, Outline, Readings, Searcher, closest_names, matters_to_names, may_define,
        search_word,
    };

    use crate::diagnostic::ErrorKind;
    use crate::files::walk::Found;

    /// The language of the file at `path`.
    pub(crate) fn syntax_of(path: &Path) -> Box<dyn Syntax> {
        Box::new(FileSyntax::of(path))
    }

    /// As [`syntax_of`], for reviews that leave the names that they read in `readings`.
    pub(crate) fn reviewing(path: &Path, readings: &Readings) -> Box<dyn Syntax> {
        Box::new(FileSyntax::of(path).keeping(readings))
    }

    /// The grammar of a file in a walk. A file that was named must have one.
    pub(crate) fn language(found: &Found) -> Result<Option<Language>, ErrorKind> {
        match Language::of(&found.path) {
            None if found.named => Err(SyntaxError::NoGrammar.into()),
            language => Ok(language),
        }
    }

    /// The languages of `files`, each once.
    pub(crate) fn languages<'f>(
        files: impl IntoIterator<Item = &'f (Found, Language)>,
    ) -> Vec<Language> {
        Vec::from_iter(files.into_iter().map(|(_, language)| *language).collect::<HashSet<_>>())
    }
}

#[cfg(not(feature = "syntax"))]
mod absent {
    use std::path::Path;
    use std::time::Duration;

    use hledit_core::{Code, Definition, PlainText, Syntax, SyntaxRefusal, Text};

    pub(crate) fn syntax_of(_: &Path) -> Box<dyn Syntax> {
        Box::new(PlainText)
    }

    pub(crate) fn reviewing(path: &Path, _: &Readings) -> Box<dyn Syntax> {
        syntax_of(path)
    }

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
