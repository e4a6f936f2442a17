//! What a whole call did to each file, for the checks that judge its final state.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hledit_core::plan::FileChange;

use super::files::Files;
use super::report::Report;
use crate::call::Call;
use crate::files::version::Version;
use crate::syntax::{Names, Readings, matters_to_names};

/// The most text, old and new, that a call holds on to until its end.
const MAX_BYTES: usize = 128 << 20;

/// The changed files that a check may want, by path.
#[derive(Default)]
pub(crate) struct Changes {
    files: BTreeMap<PathBuf, Changed>,
    bytes: usize,
}

#[cfg_attr(not(feature = "syntax"), allow(dead_code))]
pub(crate) struct Changed {
    pub old: Option<Rc<Version>>,
    pub new: Option<Rc<Version>>,
    /// The path whose `old` became `new`.
    pub origin: Option<PathBuf>,
    /// What the syntax check read in `new`.
    pub names: Option<Names>,
    /// The index of the last report about it.
    pub report: usize,
}

impl Changes {
    /// Those of one plan, which gave `reports`.
    pub(super) fn of(
        call: &Call,
        (files, planned): (&Files, &[FileChange<Version>]),
        reports: &[Report],
        readings: &Readings,
    ) -> Self {
        let path = |file: usize| &files.entries[file].path;
        let mut last_reports = BTreeMap::new();
        for (index, Report { outcome, .. }) in reports.iter().enumerate() {
            let named = [outcome.file].into_iter().chain(outcome.renamed_from);
            last_reports.extend(named.map(|file| (file, index)));
        }
        let wanted = planned.iter().filter(|it| call.has_lsp() || matters_to_names(path(it.file)));
        let mut changes = Self::default();
        for FileChange { file, old, new, origin, first_target, .. } in wanted {
            let changed = Changed {
                old: old.clone(),
                new: new.clone(),
                origin: origin.map(|origin| path(origin).clone()),
                names: new.as_ref().and_then(|new| readings.take(path(*file), &new.text)),
                report: last_reports.get(file).copied().unwrap_or(*first_target),
            };
            changes.add(path(*file).clone(), changed);
        }
        changes
    }

    fn add(&mut self, path: PathBuf, changed: Changed) {
        let versions = changed.old.iter().chain(&changed.new);
        self.bytes += versions.map(|version| version.text.as_str().len()).sum::<usize>();
        match self.is_complete() {
            true => _ = self.files.insert(path, changed),
            false => self.files.clear(),
        }
    }

    /// Adds those of a later plan, before whose reports come `reports` others.
    pub(super) fn extend(&mut self, mut later: Self, reports: usize) {
        for (path, changed) in &mut later.files {
            changed.report += reports;
            changed.origin = changed.origin.take().and_then(|origin| match self.get(&origin) {
                Some(earlier) => earlier.origin.clone(),
                None => Some(origin),
            });
            if let Some(earlier) = self.get(path) {
                changed.old = earlier.old.clone();
            }
        }
        self.bytes += if later.is_complete() { 0 } else { later.bytes };
        later.files.into_iter().for_each(|(path, changed)| self.add(path, changed));
    }

    /// Whether they were few enough to keep.
    pub fn is_complete(&self) -> bool {
        self.bytes <= MAX_BYTES
    }

    pub fn get(&self, path: &Path) -> Option<&Changed> {
        self.files.get(path)
    }

    #[cfg_attr(not(any(feature = "syntax", feature = "lsp")), allow(dead_code))]
    pub fn iter(&self) -> impl Iterator<Item = (&PathBuf, &Changed)> {
        self.files.iter()
    }
}
