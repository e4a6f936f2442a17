//! What was probably meant by a path that is a folder, or that does not exist.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::{fs, io};

use hledit_core::Header;

use crate::diagnostic::{Error, ErrorKind, Notice};
use crate::disk::DiskError;
use crate::files::listing::{Rules, is_hidden};
use crate::files::names::without_spaces;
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
    let root = scope.root();
    let mut folders = VecDeque::from([(root.to_owned(), Rules::above(root, root))]);
    let (mut namesakes, mut walked) = (Vec::new(), 0);
    while let Some((folder, rules)) = folders.pop_front().filter(|_| walked < MAX_ENTRIES_WALKED) {
        let Ok(listing) = rules.list(&folder) else { continue };
        walked += listing.entries.len();
        for (path, kind) in listing.entries {
            let is_wanted = kind.is_dir() || kind.is_file() && path.file_name() == Some(name);
            if !is_wanted
                || is_hidden(&path)
                || listing.rules.ignores(&path, kind.is_dir())
                || scope.unreadable(&path, kind.is_dir()).is_some()
            {
                continue;
            }
            match kind.is_dir() {
                true => folders.push_back((path, listing.rules.clone())),
                false => namesakes.push(path),
            }
        }
    }
    let paths = namesakes.iter().filter(|it| scope.admits(it)).map(|it| scope.diff_name(it));
    paths.map(|path| (strsim::osa_distance(shown, &path), path)).min().map(|(_, path)| path)
}

/// The edit distance, if the names differ by a slip of the hand in their spaces or in their extension.
fn distance(wanted: &str, name: &str) -> Option<usize> {
    if without_spaces(wanted) == without_spaces(name) {
        return Some(0);
    }
    let stem = Path::new(wanted).file_stem()?;
    let allowed = (stem.to_str()?.chars().count() + 1) / 3;
    Some(strsim::osa_distance(wanted, name))
        .filter(|&distance| distance <= allowed || Path::new(name).file_stem() == Some(stem))
}
