//! What a transaction is asked to do.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hledit_core::plan::{self, Edit, FileId, Mode, RowChecks, Seen, Viewer};
use hledit_core::{FileHash, Header, Revision, excerpt};

use crate::diagnostic::argument_error::ArgumentError;
use crate::diagnostic::kind::ErrorKind;
use crate::disk::{Access, FolderMove, Restore, case};
use crate::files::scope::Scope;
use crate::files::version::Version;
use crate::store::{Reversal, now};

/// One change to one file.
pub(crate) struct Job {
    pub file: Place,
    /// `None` builds on the previous job for this file, or on the file as it is.
    pub tag: Option<FileHash>,
    pub edit: Rc<Edit<Version>>,
    pub rename_to: Option<Place>,
    pub mode: Option<Mode>,
    /// As [`plan::Target::displaces`].
    pub displaces: Option<usize>,
    /// What was noticed while the edit was worked out.
    pub notices: Vec<plan::Notice>,
}

/// A path, as the caller wrote it and resolved.
pub(crate) struct Place {
    pub shown: String,
    pub path: PathBuf,
}

/// How the jobs of one call are run.
pub(crate) struct Options {
    pub dry_run: bool,
    pub atomicity: Atomicity,
    pub row_checks: RowChecks,
    /// Whether the jobs come from a patch, whose paths the user may never have looked at.
    pub is_patch: bool,
    pub reversal: Option<Reversal>,
    /// Folders to remove afterwards, if they are empty.
    pub remove_if_empty: Vec<PathBuf>,
    /// For the files and folders that are to come back.
    pub restore: Restore,
    /// Folders to rename, in turn. The jobs rename the files in them.
    pub moved_folders: Vec<FolderMove>,
    /// For the path of each file that is to come back: its ID, and the path that it had last.
    pub returning: HashMap<PathBuf, (FileId, PathBuf)>,
    /// Whether another program has made the changes, so that they are only put on record.
    pub is_already_made: bool,
    pub view: Option<NextView>,
}

/// What the text editor's caller will take for the file, once its edit is made.
#[derive(Clone, Copy)]
pub(crate) struct NextView {
    /// `None` for the version that the edit writes.
    pub revision: Option<Revision>,
    pub viewer: Viewer,
}

impl NextView {
    pub fn after(self, written: Revision) -> Seen {
        let revision = self.revision.unwrap_or(written);
        let viewer = Viewer { is_virtual: revision != written, ..self.viewer };
        Seen { revision, time: now(), view: Some(viewer) }
    }
}

/// What a refused job does to those before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Atomicity {
    /// They stay.
    InOrder,
    /// None is written. That holds across a crash too if there is a store, and a warning says if not.
    Implied,
    /// None is written, across a crash too, or the call is refused.
    Required,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            dry_run: false,
            atomicity: Atomicity::InOrder,
            row_checks: RowChecks::On,
            is_patch: false,
            reversal: None,
            remove_if_empty: Vec::new(),
            restore: Restore::new(),
            moved_folders: Vec::new(),
            returning: HashMap::new(),
            is_already_made: false,
            view: None,
        }
    }
}

impl Options {
    pub fn access(&self) -> Access {
        if self.dry_run { Access::Preview } else { Access::Write }
    }

    /// With `verbatim`, new text is taken as it is.
    pub fn verbatim(self, verbatim: bool) -> Self {
        Self { row_checks: if verbatim { RowChecks::Off } else { RowChecks::On }, ..self }
    }
}

impl Job {
    pub fn new(file: Place, tag: Option<FileHash>, edit: Edit<Version>) -> Self {
        Self {
            file,
            tag,
            edit: Rc::new(edit),
            rename_to: None,
            mode: None,
            displaces: None,
            notices: Vec::new(),
        }
    }

    pub fn places(&self) -> impl Iterator<Item = &Place> {
        [&self.file].into_iter().chain(&self.rename_to)
    }

    /// Where the file is afterwards.
    pub fn destination(&self) -> &Place {
        self.rename_to.as_ref().unwrap_or(&self.file)
    }

    /// Whether it takes its file away from its path.
    pub fn vacates(&self) -> bool {
        self.rename_to.is_some() || self.edit.removes_file()
    }
}

impl Place {
    /// A file to edit, which a symlink may lead to.
    pub fn of(scope: &Scope, shown: &str) -> Result<Self, ErrorKind> {
        Ok(Self { shown: shown.to_owned(), path: scope.resolve(shown)? })
    }

    /// A file that may have to be created.
    pub fn to_create(scope: &Scope, shown: &str) -> Result<Self, ErrorKind> {
        let place = Self::of(scope, shown)?;
        if matches!(shown.rsplit(std::path::is_separator).next(), Some("" | "." | "..")) {
            return Err(ArgumentError::Path(excerpt(shown)).into());
        }
        // A header given for a path would make a new file beside the one that was meant.
        let header = Header::parse(shown);
        let is_file = |path| scope.resolve(path).is_ok_and(|path| path.exists());
        if header.tag.is_some() && !place.path.exists() && is_file(&header.path) {
            let wanted = "a path alone, with the tag given apart from it";
            return Err(ArgumentError::Value { key: "path", wanted }.into());
        }
        Ok(place)
    }

    /// The new name of what is at `from`. Where letter case does not count, resolving a name that
    /// differs only in that gives the old one, so the name is then taken as it was written.
    pub fn respelled(self, from: &Path) -> Self {
        let written = Path::new(&self.shown).file_name().map(|name| self.path.with_file_name(name));
        match written.filter(|written| self.path == from && case::is_respelling(from, written)) {
            Some(path) => Self { path, ..self },
            None => self,
        }
    }

    /// Refuses a symlink as a name to delete, or to rename from or to. That would act on the file
    /// that it leads to, and leave the link behind.
    pub fn not_a_symlink(self, scope: &Scope) -> Result<Self, ErrorKind> {
        match scope.absolute(&self.shown)?.is_symlink() {
            true => Err(ArgumentError::Symlink(excerpt(&self.shown)).into()),
            false => Ok(self),
        }
    }

    /// A path from the store, if the call may reach it. It is shown from the root if it is inside.
    pub fn recorded(scope: &Scope, path: &Path) -> Result<Self, ErrorKind> {
        let shown = scope.shown_name(path);
        // A folder on the way may have become a symlink since.
        let resolved = scope.resolve_path(path)?;
        match resolved == path || case::is_respelling(&resolved, path) && !path.is_symlink() {
            true => Ok(Self { shown, path: path.to_owned() }),
            false => Err(ArgumentError::Symlink(excerpt(&shown)).into()),
        }
    }
}
