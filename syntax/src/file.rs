//! The answer to the core's `Syntax` trait.

use std::path::{Path, PathBuf};

use hledit_core::{Repair, Review, Splices, Structure, Syntax, SyntaxRefusal, Text};

use crate::check::names::Readings;
use crate::check::review::{can_wait, review};
use crate::structure::detached::detached;
use crate::structure::parsed::Parsed;

/// The language of one file, known by its name.
#[derive(Clone, Debug)]
pub struct FileSyntax {
    path: PathBuf,
    readings: Option<Readings>,
}

impl FileSyntax {
    /// The language of the file at `path`, which is not opened.
    pub fn of(path: &Path) -> Self {
        Self { path: path.to_owned(), readings: None }
    }

    /// Has each review leave the names that it reads in `readings`.
    #[must_use]
    pub fn keeping(self, readings: &Readings) -> Self {
        Self { readings: Some(readings.clone()), ..self }
    }
}

impl Syntax for FileSyntax {
    fn parse<'t>(&self, text: &'t Text) -> Result<Box<dyn Structure + 't>, SyntaxRefusal> {
        Ok(Box::new(Parsed::new(&self.path, text)?))
    }

    fn review<'t>(&self, splices: Splices<'t>, repair: Repair) -> Review<'t> {
        let mut review = review(&self.path, splices, repair, self.readings.as_ref());
        review.notices.extend(detached(&self.path, &review.splices).into_iter().flatten());
        review
    }

    fn review_can_wait(&self, splices: &Splices, repair: Repair) -> bool {
        can_wait(&self.path, splices, repair)
    }
}
