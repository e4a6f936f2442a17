//! Stands in for `syntax` when that feature is off: every file is in an unknown language.

use std::ops::Range;
use std::path::Path;

use hledit_core::{LineNumber, Splices, Text};

use crate::error::ErrorKind;

pub(crate) fn unavailable(code: &'static str) -> ErrorKind {
    ErrorKind::Syntax {
        code,
        message: "this build has no parsers; use line numbers, or old and new text".to_owned(),
    }
}

pub(crate) struct Parsed<'t>(&'t std::convert::Infallible);

pub(crate) struct Symbol {
    pub lines: Range<usize>,
    pub title: usize,
}

impl Parsed<'_> {
    pub fn new(_: &Path, _: &Text) -> Result<Self, ErrorKind> {
        Err(unavailable("block"))
    }

    pub fn block(&self, _: LineNumber) -> Result<Range<usize>, ErrorKind> {
        match *self.0 {}
    }

    pub fn is_decorated(&self, _: usize) -> bool {
        match *self.0 {}
    }

    pub fn review<'t>(&self, _: &Path, _: Splices<'t>, _: Repair) -> (Splices<'t>, Vec<String>) {
        match *self.0 {}
    }

    pub fn outline(&self) -> Result<Vec<Symbol>, ErrorKind> {
        match *self.0 {}
    }

    pub fn symbol(&self, _: &str) -> Result<Vec<Symbol>, ErrorKind> {
        match *self.0 {}
    }
}

pub(crate) enum Repair {
    Allowed,
    Never,
}

pub(crate) fn review<'t>(_: &Path, splices: Splices<'t>, _: Repair) -> (Splices<'t>, Vec<String>) {
    (splices, Vec::new())
}
