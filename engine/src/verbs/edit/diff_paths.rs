//! Which files the names in a unified diff mean.
//!
//! A wrong reading of an old file's name finds no file, or not its rows. A wrong reading of a new
//! file's name would make a file in the wrong place, so that one is known or refused.

use std::collections::HashSet;
use std::fs;
use std::path::{Component, Path};

use hledit_core::{FileAction, FileSection, Naming, PatchError, PatchFault};

use crate::files::scope::Scope;

/// The prefixes that git gives its two sides, with `diff.mnemonicPrefix` or without.
const GIT_PREFIXES: [&str; 8] = ["a", "b", "c", "i", "o", "w", "1", "2"];

/// Makes each name in the sections of a diff a path from the working folder.
pub(super) fn resolve(scope: &Scope, sections: &mut [FileSection]) -> Result<(), PatchError> {
    let root = scope.root();
    for section in sections.iter().filter(|section| section.diff.is_some()) {
        let climbs = |name: &str| {
            let path = Path::new(name);
            path.components().any(|part| part == Component::ParentDir)
                || (path.has_root()
                    && !scope.resolve_folder(name).is_ok_and(|it| it.starts_with(root)))
        };
        if section.names().any(climbs) {
            return Err(section.refusal(PatchFault::Outside));
        }
        if naming(section) == Some(Naming::Lone)
            && is_new(section)
            && seems_prefixed(root, &section.path)
        {
            return Err(section.refusal(PatchFault::MaybePrefixed));
        }
    }
    let subfolder = subfolder_to_strip(scope, sections)?;
    for section in sections.iter_mut().filter(|section| section.diff.is_some()) {
        let (outside, subfolder) = (
            section.refusal(PatchFault::Outside),
            subfolder.as_deref().filter(|_| is_gits(section)),
        );
        for name in section.names_mut() {
            if let Some(subfolder) = subfolder {
                *name = name.strip_prefix(subfolder).ok_or_else(|| outside.clone())?.to_owned();
            }
            // No shell has read a diff, so `~` in one is a name like any other.
            if Path::new(name).starts_with("~") {
                name.insert_str(0, "./");
            }
        }
    }
    Ok(())
}

fn naming(section: &FileSection) -> Option<Naming> {
    section.diff.map(|diff| diff.naming)
}

fn is_gits(section: &FileSection) -> bool {
    matches!(naming(section), Some(Naming::Git | Naming::ProvenGit))
}

fn is_new(section: &FileSection) -> bool {
    matches!(section.action, FileAction::Add { .. })
}

/// Whether the first folder of `name` is not there, and looks more like a prefix than a new folder.
fn seems_prefixed(root: &Path, name: &str) -> bool {
    let Some((top, rest)) = name.split_once('/') else { return false };
    let leads_to_a_folder = rest.split_once('/').is_some_and(|(next, _)| root.join(next).is_dir());
    // Quilt takes the working folder's own name for a prefix.
    !root.join(top).exists()
        && (GIT_PREFIXES.contains(&top) || root.ends_with(top) || leads_to_a_folder)
}

/// Git names files from the top of the repository, but with `--relative` from the working folder,
/// as models do. If these names are from the top, this is the working folder's own, with a `/`.
fn subfolder_to_strip(
    scope: &Scope,
    sections: &[FileSection],
) -> Result<Option<String>, PatchError> {
    let (root, sections) = (scope.root(), Vec::from_iter(sections.iter().filter(|it| is_gits(it))));
    let Some(first) = sections.first() else { return Ok(None) };
    let top = root.ancestors().find(|folder| folder.join(".git").exists());
    let Some(top) = top.filter(|top| *top != root) else { return Ok(None) };
    let parts = root.iter().skip(top.iter().count());
    let subfolder: String = parts.map(|part| format!("{}/", part.to_string_lossy())).collect();
    let exists =
        |folder: &Path, name: &Path| folder.join(name).to_str().is_some_and(|it| scope.exists(it));

    let (mut old, mut made) = (Vec::new(), HashSet::new());
    for &section in &sections {
        old.extend((!is_new(section) && !made.contains(&*section.path)).then_some(section));
        made.extend(section.names().last());
    }
    let has_old = |folder| old.iter().all(|section| exists(folder, section.path.as_ref()));
    let all_below = sections.iter().flat_map(|it| it.names()).all(|it| it.starts_with(&subfolder));
    let is_from_top = match (has_old(root), has_old(top)) {
        (true, true) if old.is_empty() && all_below => {
            (!root.join(&subfolder).exists()).then_some(true)
        }
        (true, true) if old.is_empty() => {
            let folders = || sections.iter().filter_map(|it| Path::new(&it.path).parent());
            let fits_only_here = folders()
                .any(|it| it.file_name().is_some() && exists(root, it) && !exists(top, it));
            let is_by_git = sections.iter().any(|it| naming(it) == Some(Naming::ProvenGit));
            (fits_only_here || !is_by_git).then_some(false)
        }
        (true, true) => old.iter().any(|section| may_be_for(scope, section)).then_some(false),
        (false, false) => Some(all_below),
        (_, from_top) => Some(from_top),
    };
    let is_from_top = is_from_top.ok_or_else(|| first.refusal(PatchFault::TopOrHere))?;
    Ok(is_from_top.then_some(subfolder))
}

/// Whether `section` has hunks, and no `index` line that disproves the file of its name here.
fn may_be_for(scope: &Scope, section: &FileSection) -> bool {
    let (FileAction::Update { hunks, .. } | FileAction::Delete { quoted: Some(hunks) }) =
        &section.action
    else {
        return false;
    };
    let is_text_size = |path: &Path| {
        path.metadata()
            .is_ok_and(|it| it.is_file() && it.len() <= hledit_core::MAX_FILE_BYTES as u64)
    };
    let path = scope.resolve(&format!("./{}", section.path)).ok().filter(|path| is_text_size(path));
    let text = path.and_then(|path| fs::read_to_string(path).ok());
    !hunks.is_empty() && text.is_some_and(|text| !hunks.disproves(&text))
}
