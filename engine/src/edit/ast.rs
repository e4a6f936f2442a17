//! Structural edits: finding the files, and working out each one's splices as a job.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use hledit_core::{FileHash, excerpt};

use super::job::{Action, Job};
use crate::args::ArgumentError;
use crate::error::{Error, ErrorKind};
use crate::fs::Call;
use crate::request::{AstEdit, MAX_TARGETS, within};
use crate::syntax::{Language, Rewriter};
use crate::walk::{Found, Walk, Walked};

const MAX_OPS: usize = 1000;

pub(super) fn jobs(call: &Call, edit: &AstEdit) -> Result<(Vec<Job>, Vec<String>), Error> {
    if edit.paths.is_empty() || edit.ops.is_empty() {
        return Err(ArgumentError::Value {
            key: if edit.ops.is_empty() { "ops" } else { "paths" },
            wanted: "given, and not empty",
        }
        .into());
    }
    within(edit.ops.len(), MAX_OPS, "ops in one structural edit")?;
    within(edit.paths.len(), MAX_TARGETS, "paths in one structural edit")?;
    let mut rewriter =
        Rewriter::new(edit.ops.iter().map(|(pat, out)| (pat.as_str(), out.as_str())))?;
    let Walked { kept, mut skipped } = source_files(call, &edit.paths)?;
    within(
        kept.len(),
        edit.max_files.min(MAX_TARGETS),
        "source files under these paths; narrow them, or raise max_files (10000 at most)",
    )?;
    let languages: HashSet<_> = kept.iter().map(|(_, language)| *language).collect();
    if !languages.is_empty() {
        rewriter.prepare(&Vec::from_iter(languages))?;
    }

    let (mut jobs, mut searched) = (Vec::new(), 0);
    for (found, language) in kept.into_iter().filter(|(_, language)| rewriter.handles(*language)) {
        let version = match found.load(call) {
            Err(_) if !found.named => {
                skipped += 1;
                continue;
            }
            loaded => loaded.map_err(|kind| kind.at(&found.shown))?,
        };
        searched += 1;
        let mut warnings = Vec::new();
        if let Some(splices) = rewriter
            .rewrite(language, &version.text, &mut warnings)
            .map_err(|error| ErrorKind::from(error).at(&found.shown))?
        {
            let shown = found
                .shown
                .strip_prefix("./")
                .filter(|_| !found.named)
                .unwrap_or(&found.shown)
                .to_owned();
            jobs.push(Job {
                shown,
                path: found.path,
                hash: Some(FileHash::Revision(version.revision())),
                action: Action::Ready(splices.as_slice().to_vec()),
                warnings,
            });
        }
    }
    if jobs.is_empty() {
        return Err(ErrorKind::NoStructuralMatch { searched, skipped }.into());
    }
    jobs.retain(|job| !matches!(&job.action, Action::Ready(splices) if splices.is_empty()));
    let note = (skipped > 0).then(|| format!("{skipped} source files were binary, in another encoding or unreadable, and were left alone"));
    Ok((jobs, note.into_iter().collect()))
}

fn source_files(call: &Call, paths: &[String]) -> Result<Walked<Language>, Error> {
    let walk = Walk::new(call, &[])?;
    let language = |found: &Found| {
        match Language::of(&found.path) {
        None if found.named => Err(ErrorKind::Syntax { code: "pattern", message: "there is no grammar for this kind of file; edit it by old and new text, or by line numbers".to_owned() }),
        language => Ok(language),
    }
    };
    for path in paths {
        let is_glob = |text: &str| text.contains(['*', '?', '[', '{']);
        // A name such as `[id].ts` is a file before it is a glob.
        if !is_glob(path) || call.scope.resolve_folder(path).is_ok_and(|path| path.exists()) {
            walk.run(Some(path), language)?;
            continue;
        }
        let glob =
            GlobBuilder::new(path).literal_separator(true).build().map_err(ArgumentError::glob)?;
        // The matcher panics on a pattern too large to compile, and a set reports it.
        let glob = globset::GlobSet::new([glob]).map_err(|_| ArgumentError::Glob(excerpt(path)))?;
        let folder: PathBuf = Path::new(path)
            .components()
            .take_while(|part| !is_glob(&part.as_os_str().to_string_lossy()))
            .collect();
        walk.run(folder.to_str().filter(|folder| !folder.is_empty()), |found| {
            if glob.is_match(&found.shown) { language(found) } else { Ok(None) }
        })?;
    }
    Ok(walk.finish())
}
