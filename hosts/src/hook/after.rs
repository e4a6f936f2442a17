//! After the edit: mend what the host changed unasked, record the change, and tell what it broke.

use std::path::Path;

use hledit_core::Revision;
use hledit_engine::{Fs, OutsideChange, Store, WriteRequest, working_tree};

use super::note::{Expected, Note};
use super::patch;
use super::scene::{File, Scene, is_warning_of_the_edit};
use crate::call::{Edit, Replace};
use crate::endings::{are_alike, differences, restored};

/// A file that is no longer as the first hook saw it.
struct Changed {
    file: File,
    note: Note,
    /// The resolved path that it was moved from.
    source: Option<String>,
}

/// The lines to tell the model.
pub(super) fn finish(scene: &Scene) -> Vec<String> {
    let names = match scene.edit {
        Edit::Replace(Replace { path, .. }) | Edit::Write { path, .. } => vec![path.clone()],
        Edit::Patch { text, .. } => {
            let sections = patch::sections(text);
            sections.iter().flat_map(|it| it.parsed.names()).map(Into::into).collect()
        }
    };
    let changed = Vec::from_iter(names.iter().filter_map(|name| {
        let file = scene.file(name)?;
        let note = Note::take(scene, &file)?;
        let source = match &note.renamed_from {
            Some(from) if names.contains(from) && file.bytes.is_some() => {
                Some(scene.file(from)?.path)
            }
            Some(_) => return None,
            None => None,
        };
        (source.is_some() || note.before != file.bytes).then_some(Changed { file, note, source })
    }));
    // Gemini runs the second hook after a failure too.
    if scene.event.tool_response.get("error").is_some_and(|error| !error.is_null()) {
        return Vec::new();
    }
    let (mut own, mixed): (Vec<_>, Vec<_>) =
        changed.into_iter().partition(|it| is_as_written(scene, it));
    let mut told = Vec::from_iter(own.iter_mut().filter_map(|it| mend(scene, it)));
    // `hledit undo` in the host's shell looks in the working tree of that shell's folder.
    let cwd = scene.event.cwd.canonicalize().unwrap_or_default();
    let tree = working_tree(&cwd);
    let mut paths = own.iter().flat_map(|it| [&it.file.path].into_iter().chain(&it.source));
    let is_nested = tree.is_absolute() && paths.all(|path| Path::new(path).starts_with(tree));
    let fs = if is_nested { scene.fs.clone().cwd(tree) } else { scene.fs.clone() };
    told.extend(warnings(&fs, &own));
    // Another writer has had a part in these, which an undo of this call must not take back. With
    // no record they are an outside change, and the model still hears what is wrong.
    told.extend(warnings(&scene.fs.clone().store(Store::off()), &mixed));
    told
}

fn is_as_written(scene: &Scene, Changed { file, note, .. }: &Changed) -> bool {
    match &file.bytes {
        None => matches!(note.expected, Expected::Gone),
        Some(bytes) => scene.text(bytes).is_some_and(|text| note.expected.is_met_by(&text)),
    }
}

/// Puts back the line endings, the BOM and the final newline, and says so.
fn mend(scene: &Scene, Changed { file, note, .. }: &mut Changed) -> Option<String> {
    let (bytes, before) = (file.bytes.as_ref()?, note.before.as_ref()?);
    let (name, is_utf16) = (&file.name, |bytes: &[u8]| bytes.starts_with(&[0xff, 0xfe]));
    if is_utf16(before) && !is_utf16(bytes) && !bytes.is_empty() {
        return Some(format!(
            "hledit: {name}: warning: This tool changed the file from UTF-16 to UTF-8. `hledit undo` takes the edit back"
        ));
    }
    let found = scene.text(bytes)?;
    let wanted = match &note.expected {
        Expected::Text(text) => text.clone(),
        _ => restored(&scene.text(before)?, &found),
    };
    if wanted == found || !are_alike(&wanted, &found) {
        return None;
    }
    let what = differences(&found, &wanted).join(" and ");
    let request = WriteRequest::new(&file.path, &wanted).verbatim(true);
    let request = request.file_hash(Some(&Revision::of(bytes).to_string()));
    if let Err(refusal) = scene.fs.clone().store(Store::off()).write(request) {
        let code = refusal.error.code();
        return Some(format!(
            "hledit: {name}: warning: This tool changed the file's {what}, which could not be put back ({code})"
        ));
    }
    let told = format!(
        "hledit: {name}: This tool changed the file's {what}, and hledit put that back. Your edit stands."
    );
    // If another writer has come since, the old bytes stay here, and the record is refused.
    let mended = scene.file(name).and_then(|it| it.bytes);
    file.bytes = mended.filter(|it| scene.text(it) == Some(wanted)).or(file.bytes.take());
    Some(told)
}

/// Records `changed` in the store of `fs`, and gives the warnings.
fn warnings(fs: &Fs, changed: &[Changed]) -> Vec<String> {
    if changed.is_empty() {
        return Vec::new();
    }
    let changes = changed.iter().map(|Changed { file, note, source }| {
        let change = OutsideChange::new(&file.path, note.before.clone(), file.bytes.clone());
        source.iter().fold(change, OutsideChange::renamed_from)
    });
    let (results, mut told) = (fs.record(changes).unwrap_or_default(), Vec::new());
    for Changed { file, note, .. } in changed {
        let notices = results.iter().filter(|it| it.path == file.path).flat_map(|it| &it.notices);
        let found = Vec::from_iter(notices.filter(|it| is_warning_of_the_edit(it)));
        let foreseen =
            note.warnings.iter().filter(|(code, _)| found.iter().all(|it| it.code != code));
        let messages =
            foreseen.map(|(_, message)| message).chain(found.iter().map(|it| &it.message));
        told.extend(messages.map(|message| format!("hledit: {}: warning: {message}", file.name)));
    }
    told
}
