//! What was probably meant by a path that is a folder, or that does not exist.

use std::path::{Path, PathBuf};
use std::{fs, io};

use hledit_core::Header;
use ignore::WalkBuilder;

use crate::diagnostic::error::Error;
use crate::diagnostic::kind::ErrorKind;
use crate::diagnostic::notice::Notice;
use crate::disk::DiskError;
use crate::files::scope::{Scope, with_slashes};

/// A hint is not worth a walk of more entries than this.
const MAX_ENTRIES_WALKED: usize = 20_000;

/// The refusal of a path, with the folder's entries or the nearest name if that helps.
pub(crate) fn hinted(scope: &Scope, error: Error) -> Error {
    let Some(shown) = error.path() else { return error };
    let notice = match error.kind() {
        ErrorKind::Disk(DiskError::Directory) => {
            let names = entries(scope, Path::new(shown)).into_iter();
            let names = names.map(|(name, is_folder)| name + if is_folder { "/" } else { "" });
            Notice::listing(Notice::FolderEntries, names)
        }
        ErrorKind::Disk(error) if error.is(io::ErrorKind::NotFound) => {
            let untagged = Some(Header::parse(shown).path).filter(|path| scope.exists(path));
            (untagged.filter(|path| scope.resolve(path).is_ok()))
                .or_else(|| nearest_path(scope, shown))
                .or_else(|| in_another_folder(scope, shown))
                .map(Notice::NearestPath)
        }
        _ => None,
    };
    error.noting(notice)
}

/// The names in a folder that the call may reach, in order, and whether each is a folder.
pub(crate) fn entries(scope: &Scope, shown: &Path) -> Vec<(String, bool)> {
    let folder = scope.resolve_folder(&shown.join(".").to_string_lossy()).ok();
    let listing = folder.and_then(|folder| fs::read_dir(folder).ok());
    let mut entries: Vec<_> = (listing.into_iter().flatten().flatten())
        .filter_map(|entry| {
            let is_folder = entry.file_type().ok()?.is_dir();
            let name = entry.file_name().into_string().ok()?;
            scope.reveals(&entry.path(), is_folder).then_some((name, is_folder))
        })
        .collect();
    entries.sort();
    entries
}

/// `shown` with each component that does not exist changed to the nearest that does.
fn nearest_path(scope: &Scope, shown: &str) -> Option<String> {
    let mut path = PathBuf::new();
    for part in Path::new(shown) {
        if scope.exists(path.join(part).to_str()?) {
            path.push(part);
            continue;
        }
        let wanted = part.to_str()?.to_lowercase();
        let (_, name) = (entries(scope, &path).into_iter())
            .filter_map(|(name, _)| Some((distance(&wanted, &name.to_lowercase())?, name)))
            .min()?;
        path.push(name);
    }
    let is_other = path != Path::new(shown);
    path.to_str().filter(|_| is_other).map(with_slashes)
}

/// A file under the root with the same name as `shown`. The one whose path is most alike wins.
fn in_another_folder(scope: &Scope, shown: &str) -> Option<String> {
    let name = Path::new(shown).file_name()?;
    let walk = WalkBuilder::new(scope.root()).require_git(false).build();
    let namesakes = walk.take(MAX_ENTRIES_WALKED).flatten().filter(|entry| {
        entry.file_name() == name
            && entry.file_type().is_some_and(|kind| kind.is_file())
            && scope.admits(entry.path())
    });
    let paths = namesakes.map(|entry| scope.diff_name(entry.path()));
    paths.map(|path| (strsim::osa_distance(shown, &path), path)).min().map(|(_, path)| path)
}

/// The edit distance, if the names differ by a slip of the hand or only in their extension.
fn distance(wanted: &str, name: &str) -> Option<usize> {
    let stem = Path::new(wanted).file_stem()?;
    let allowed = (stem.to_str()?.chars().count() + 1) / 3;
    Some(strsim::osa_distance(wanted, name))
        .filter(|&distance| distance <= allowed || Path::new(name).file_stem() == Some(stem))
}
