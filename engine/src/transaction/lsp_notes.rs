//! Shows language servers the files that a call changed.

use std::path::Path;

use hledit_lsp::{LspNotes, Unchecked};

use super::changes::Changes;
use crate::call::Call;
use crate::diagnostic::kind::ErrorKind;

/// Why a changed file has no notes.
#[derive(Debug, thiserror::Error)]
#[cfg_attr(not(feature = "lsp"), expect(dead_code))]
pub(crate) enum NoLspNotes {
    /// The file could not be read back.
    #[error(transparent)]
    Unread(ErrorKind),
    #[error(transparent)]
    Unchecked(Unchecked),
}

impl Call<'_> {
    pub(super) fn has_lsp(&self) -> bool {
        #[cfg(feature = "lsp")]
        return self.lsp.is_some();
        #[cfg(not(feature = "lsp"))]
        false
    }

    /// An outcome for each of `changed`, a resolved path with its spelling in the reply; none at all
    /// if this call has no language servers. Let the files' locks go first: this may take seconds.
    #[cfg(feature = "lsp")]
    pub fn lsp_notes(
        &self,
        changed: &[(&Path, &str)],
        changes: &Changes,
    ) -> Vec<Result<LspNotes, NoLspNotes>> {
        use crate::api::request::within;
        use crate::disk::Source;
        use crate::files::version::Version;

        /// The most text that one call holds for language servers.
        const MAX_TEXT_BYTES: usize = 64 << 20;

        let Some(lsp) = self.lsp else { return Vec::new() };
        let mut room = MAX_TEXT_BYTES;
        let mut read = |path| {
            let text = Version::read(&Source::open(path)?, &self.format(path))?.text;
            within(text.as_str().len(), room, "bytes left for this call's notes")?;
            room -= text.as_str().len();
            Ok::<_, ErrorKind>(text)
        };
        let texts: Vec<_> = changed.iter().map(|&(path, _)| read(path)).collect();
        // A server sees the old texts, but the disk as it is. Errors that come of a path being gone
        // would pass for old ones.
        let keeps_paths = changes.iter().all(|(_, changed)| changed.new.is_some());
        let olds = changed.iter().zip(&texts).map(|(&(path, _), text)| {
            let old = &changes.get(path).filter(|_| keeps_paths)?.old.as_ref()?.text;
            Some((old.body(), old.changed_lines(text.as_ref().ok()?)))
        });
        let olds = Vec::from_iter(olds);
        let files =
            changed.iter().zip(&texts).zip(&olds).filter_map(|((&(path, shown), text), old)| {
                let before =
                    old.as_ref().map(|(text, changes)| hledit_lsp::Before { text, changes });
                Some(hledit_lsp::Edited { path, shown, text: text.as_ref().ok()?.body(), before })
            });
        let mut answers = lsp.notes(self.scope.root(), &files.collect::<Vec<_>>()).into_iter();
        let outcomes = texts.into_iter().map(|text| {
            text.map_err(NoLspNotes::Unread)?;
            answers.next().expect("each file shown has an answer").map_err(NoLspNotes::Unchecked)
        });
        outcomes.collect()
    }

    #[cfg(not(feature = "lsp"))]
    pub fn lsp_notes(&self, _: &[(&Path, &str)], _: &Changes) -> Vec<Result<LspNotes, NoLspNotes>> {
        Vec::new()
    }
}
