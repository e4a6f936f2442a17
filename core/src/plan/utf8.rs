//! The simplest [`Version`], for callers whose files are all UTF-8.

use std::rc::Rc;

use super::request::{File, Request, RowChecks, Target, Version};
use crate::edit::rewrite::Rewrite;
use crate::history::steps::CallId;
use crate::text::hash::Revision;
use crate::text::lines::{Text, TextError};

/// A version whose bytes are its text.
#[derive(Debug)]
pub struct Utf8(Text, Revision);

impl Utf8 {
    /// Refuses `content` if it has a NUL.
    pub fn new(content: &str) -> Result<Rc<Self>, TextError> {
        Self::with_content(content, None, &()).map(Rc::new)
    }
}

impl Version for Utf8 {
    type Encoding = ();
    type Error = TextError;

    fn text(&self) -> &Text {
        &self.0
    }

    fn revision(&self) -> Revision {
        self.1
    }

    fn edited(&self, rewrite: &Rewrite, _: &()) -> Result<Self, TextError> {
        Self::with_content(&rewrite.to_text(), None, &())
    }

    fn with_content(content: &str, _: Option<&Self>, _: &()) -> Result<Self, TextError> {
        Ok(Self(Text::new(content)?, Revision::of(content)))
    }
}

impl<'a> Request<'a, Utf8> {
    /// An all-or-nothing call that checks its new text. Set [`call`](Self::call) if its steps are
    /// to be recorded.
    pub fn new(files: &'a [File<Utf8>], targets: &'a [Target<Utf8>]) -> Self {
        let (call, row_checks) = (CallId::default(), RowChecks::On);
        Self { call, files, targets, all_or_nothing: true, row_checks }
    }
}
