//! Names that differ only in letter case. On macOS and Windows they usually lead to one file, so a
//! rename from one to the other needs the folder's listing to tell which the file has.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

fn folded(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}

/// Whether two paths are in one folder, and their names differ in letter case alone.
pub(crate) fn is_respelling(one: &Path, other: &Path) -> bool {
    one != other && one.parent() == other.parent() && folded(one) == folded(other)
}

/// Whether the folder of `path` has its name, spelled exactly so. True if that cannot be told.
pub(super) fn is_listed(path: &Path) -> bool {
    let Some(Ok(entries)) = path.parent().map(fs::read_dir) else { return true };
    entries.flatten().any(|entry| Some(&*entry.file_name()) == path.file_name())
}

/// Those of `paths` that reach a file only as another spelling of one of the others.
pub(super) fn misspelled(paths: &[impl AsRef<Path>]) -> HashSet<&Path> {
    let mut spellings: HashMap<_, Vec<_>> = HashMap::new();
    for path in paths.iter().map(AsRef::as_ref) {
        spellings.entry(folded(path)).or_default().push(path);
    }
    let twins = spellings.into_values().filter(|spellings| spellings.len() > 1).flatten();
    twins.filter(|path| path.exists() && !is_listed(path)).collect()
}
