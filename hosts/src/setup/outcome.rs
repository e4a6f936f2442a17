//! The changes that a setup or a removal comes to, and making them.

use std::fs;
use std::path::{Path, PathBuf};

use hledit_core::{FileEvent, Revision, Rewrite, Text};
use hledit_engine::{Fs, Store, WriteRequest};
use serde::Serialize;

/// Why a host could not be set up.
#[derive(Debug, thiserror::Error)]
#[error("{}: {why}", path.display())]
pub struct SetupError {
    path: PathBuf,
    why: String,
}

impl SetupError {
    pub(super) fn at<E: ToString>(path: &Path) -> impl Fn(E) -> Self {
        |why| Self { path: path.to_owned(), why: why.to_string() }
    }
}

/// What happens to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// It is new.
    Created,
    /// It has another text.
    Changed,
    /// It goes.
    Removed,
}

/// A file that is not as it should be.
pub struct FileChange {
    /// Where it is.
    pub path: PathBuf,
    pub(super) old: Option<String>,
    pub(super) new: Option<String>,
}

impl FileChange {
    /// What happens to it.
    pub fn action(&self) -> Action {
        match (&self.old, &self.new) {
            (None, _) => Action::Created,
            (_, None) => Action::Removed,
            _ => Action::Changed,
        }
    }

    /// The change as a unified diff.
    pub fn diff(&self) -> String {
        let [old, new] = [&self.old, &self.new].map(|it| it.as_deref().unwrap_or_default());
        let input = imara_diff::InternedInput::new(old, new);
        let mut diff = imara_diff::Diff::compute(imara_diff::Algorithm::Myers, &input);
        diff.postprocess_lines(&input);
        let wide = |lines: std::ops::Range<u32>| lines.start as usize..lines.end as usize;
        let runs = diff.hunks().map(|hunk| (wide(hunk.before), wide(hunk.after)));
        let event = match self.action() {
            Action::Created => FileEvent::Created,
            Action::Changed => FileEvent::Modified,
            Action::Removed => FileEvent::Removed,
        };
        let (Ok(old), Ok(new)) = (Text::new(old), Text::new(new)) else { return String::new() };
        let path = self.path.to_string_lossy();
        Rewrite::between(&old, &new, runs).unified_diff(path.trim_start_matches('/'), event)
    }

    /// Follows a link, keeps the permissions, and refuses if the file has changed since it was read.
    /// Settings hold keys, so no copy goes to the store.
    fn make(&self) -> Result<(), SetupError> {
        let Some(new) = &self.new else {
            return fs::remove_file(&self.path).map_err(SetupError::at(&self.path));
        };
        let tag = self.old.as_ref().map(|old| Revision::of(old).to_string());
        let request = WriteRequest::new(self.path.to_string_lossy(), new).verbatim(true);
        let request = request.file_hash(tag.as_deref()).encoding(Some("utf-8"));
        let written = Fs::new().unconfined().store(Store::off()).write(request);
        written.map(drop).map_err(|it| SetupError::at(&self.path)(it.error.diagnostic().message))
    }
}

/// What a setup or a removal would do. Nothing is written until [`Outcome::apply`].
#[derive(Default)]
pub struct Outcome {
    /// The host's files that change.
    pub changes: Vec<FileChange>,
    /// What would keep the guard from running afterwards, and how to mend that.
    pub obstacles: Vec<String>,
    /// What else the user should know.
    pub notes: Vec<String>,
    pub(super) receipt: Option<FileChange>,
    /// A sandbox can open only a folder that is there.
    pub(super) store: Option<PathBuf>,
    /// To remove if they are empty, the deepest first.
    pub(super) spare_folders: Vec<PathBuf>,
}

impl Outcome {
    /// Writes the files. The receipt comes first and goes last, so that a run which fails half-way
    /// can be repeated or removed.
    pub fn apply(&self) -> Result<(), SetupError> {
        if let Some(store) = &self.store {
            let mut builder = fs::DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
            builder.recursive(true).create(store).map_err(SetupError::at(store))?;
        }
        let (first, last): (Vec<_>, Vec<_>) = self.receipt.iter().partition(|it| it.new.is_some());
        first.into_iter().chain(&self.changes).chain(last).try_for_each(FileChange::make)?;
        self.spare_folders.iter().for_each(|folder| _ = fs::remove_dir(folder));
        Ok(())
    }
}
