//! A search by structure: the files that have a pattern's words are parsed, each once.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

use hledit_core::Revision;

use crate::diagnostic::{Error, ErrorKind, Notice};
use crate::files::version::Version;
use crate::files::walk::{Found, Walk};
use crate::syntax::{Language, Searcher, language, languages};

pub(super) struct Structure {
    searcher: Searcher,
    findings: Mutex<Findings>,
}

#[derive(Default)]
struct Findings {
    /// The lines of the matches in each file that has some, and the version that they are of.
    matches: HashMap<PathBuf, (Revision, Vec<Range<usize>>)>,
    near: BTreeSet<String>,
    unparsed: BTreeSet<String>,
}

impl Structure {
    /// Compiles `pat` for the languages of the files of `walk`.
    pub fn new(pat: &str, walk: &Walk) -> Result<Self, Error> {
        let mut searcher = Searcher::new(pat)?;

        let visible = walk.run(language)?.kept;
        let hidden = walk.hidden(&visible, language);
        searcher.prepare(&languages(visible.iter().chain(&hidden)))?;
        Ok(Self { searcher, findings: Mutex::default() })
    }

    /// The lines of each match, in the order of their starts.
    pub fn matches(
        &self,
        found: &Found,
        version: &Version,
    ) -> Result<Vec<Range<usize>>, ErrorKind> {
        let known = self.findings().matches.get(&found.path).cloned();
        if let Some((_, matches)) = known.filter(|(revision, _)| *revision == version.revision()) {
            return Ok(matches);
        }
        let outcome = match self.searcher.search(Language::of(&found.path), &version.text) {
            Ok(outcome) => outcome,
            Err(fault) if found.named => return Err(fault.into()),
            Err(_) => {
                self.findings().unparsed.insert(found.shown.clone());
                return Ok(Vec::new());
            }
        };
        if found.exclusion.is_none() {
            self.findings().near.extend(Notice::places(&found.shown, &outcome.near));
        }
        if !outcome.matches.is_empty() {
            let known = (version.revision(), outcome.matches.clone());
            self.findings().matches.insert(found.path.clone(), known);
        }
        Ok(outcome.matches)
    }

    /// What the search has passed over so far.
    pub fn notices(&self) -> impl Iterator<Item = Notice> {
        let findings = self.findings();
        let near = Notice::listing(Notice::NearMatches, findings.near.iter().cloned());
        near.into_iter().chain(Notice::listing(Notice::Unparsed, findings.unparsed.iter().cloned()))
    }

    fn findings(&self) -> MutexGuard<'_, Findings> {
        self.findings.lock().expect("inserting does not panic")
    }
}
