//! The checks of their paths that all jobs pass, whichever verb made them, before a file is opened.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use hledit_core::excerpt;
use hledit_core::plan::{Edit, RowChecks};

use super::job::{Job, Options, Place};
use crate::diagnostic::argument_error::{ArgumentError, PathSlip};
use crate::diagnostic::error::Error;
use crate::diagnostic::kind::ErrorKind;
use crate::disk::FolderMove;
use crate::files::names::{is_reserved_on_windows, without_spaces};
use crate::files::scope::Scope;

/// The index of the first job that may not run, and why.
pub(super) fn refusal(scope: &Scope, jobs: &[Job], options: &Options) -> Option<(usize, Error)> {
    let places = jobs.iter().flat_map(Job::places);
    let named = places.flat_map(|place| place.path.ancestors()).collect();
    let mut admission = Admission { scope, options, named, folders: HashMap::new() };
    let of_a_job = (0..jobs.len()).find_map(|at| Some((at, admission.check(&jobs[at]).err()?)));
    let moves = FolderMove::net(&options.moved_folders).unwrap_or_default();
    of_a_job.or_else(|| moves.iter().find_map(|it| Some((0, admission.check_move(it).err()?))))
}

struct Admission<'a> {
    scope: &'a Scope,
    options: &'a Options,
    /// The paths of all the jobs, and the folders above them.
    named: HashSet<&'a Path>,
    /// The entries of each folder that gains a name, by their names without spaces.
    folders: HashMap<PathBuf, HashMap<String, OsString>>,
}

impl Admission<'_> {
    fn check(&mut self, job: &Job) -> Result<(), Error> {
        // The jobs could also make a bare repository between them.
        let exists = |path: &Path| self.named.contains(path) || path.exists();
        for Place { shown, path } in job.places() {
            let checked = self.scope.check_write(shown, path, self.options.is_patch, &exists);
            checked.map_err(|kind| kind.at(shown))?;
        }
        let may_create = match &*job.edit {
            Edit::Write(_) => true,
            Edit::Ops(Ok(ops)) => ops.creates_file(),
            _ => false,
        };
        let place = job.destination();
        match self.options.reversal.is_none() && (may_create || job.rename_to.is_some()) {
            true => self.check_new_name(&place.path).map_err(|kind| kind.at(&place.shown)),
            false => Ok(()),
        }
    }

    /// A folder also takes along what has no job, such as a link, or a file that came after the
    /// rename that an undo takes back.
    fn check_move(&self, folder: &FolderMove) -> Result<(), Error> {
        let entries = (folder.entries(usize::MAX))
            .map_err(|error| ErrorKind::from(error).at(&self.scope.shown_name(&folder.from)))?;
        for (old, metadata) in entries.iter().filter(|(_, metadata)| !metadata.is_dir()) {
            let new = FolderMove::follow([folder], old);
            let exists = |path: &Path| self.named.contains(path) || path.exists();
            for path in [old, &new] {
                let shown = self.scope.shown_name(path);
                let checked = self.scope.check_write(&shown, path, self.options.is_patch, &exists);
                checked.map_err(|kind| kind.at(&shown))?;
            }
            // A path under the new name could not be resolved through a link that is yet to come.
            if metadata.is_symlink() && self.named.contains(&*new) {
                let shown = self.scope.shown_name(&new);
                return Err(ErrorKind::from(ArgumentError::Symlink(excerpt(&shown))).at(&shown));
            }
        }
        Ok(())
    }

    fn check_new_name(&mut self, path: &Path) -> Result<(), ErrorKind> {
        let missing = Vec::from_iter(path.ancestors().take_while(|above| !above.exists()));
        let mut names = missing.iter().filter_map(|path| path.file_name());
        if cfg!(windows) && names.any(is_reserved_on_windows) {
            let wanted = "a name that Windows allows: no device such as NUL, none of <>:\"|?*, \
                          and no dot or space at its end";
            return Err(ArgumentError::Value { key: "path", wanted }.into());
        }
        let first_new = missing.last().filter(|_| self.options.row_checks != RowChecks::Off);
        let Some((new, twin)) = first_new.and_then(|new| Some((new, self.twin(new)?))) else {
            return Ok(());
        };
        let meant = PathBuf::from_iter(twin.iter().chain(path.iter().skip(new.iter().count())));
        let meant = self.scope.shown_name(&meant);
        Err(ArgumentError::PathSlip { slip: PathSlip::Spaces, meant }.into())
    }

    /// The entry beside `new` whose name differs only in its spaces. A call that names both, as a
    /// rename does, knows of both.
    fn twin(&mut self, new: &Path) -> Option<PathBuf> {
        let (folder, name) = (new.parent()?, new.file_name()?.to_str()?);
        let entries = self.folders.entry(folder.to_owned()).or_insert_with(|| {
            let names =
                fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.file_name());
            names.filter_map(|name| Some((without_spaces(name.to_str()?), name))).collect()
        });
        let twin = folder.join(entries.get(&without_spaces(name))?);
        (!self.named.contains(&*twin) && self.scope.reveals(&twin, twin.is_dir())).then_some(twin)
    }
}
