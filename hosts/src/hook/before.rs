//! Before the edit: plan it, deny a guess, and note what the files should become.

use std::collections::BTreeMap;

use hledit_core::FileAction;
use hledit_engine::{EditRequest, TextEdit};

use super::denial::{Denial, Fault};
use super::note::{Expected, Note};
use super::patch::{self, Section};
use super::replace;
use super::scene::{File, Scene, is_warning_of_the_edit};
use crate::call::{Edit, Replace};
use crate::endings::{BOM, flat, restored};

type Checked<T = ()> = Result<T, Box<Denial>>;

/// The notes so far, by resolved path.
type Notes = BTreeMap<String, Note>;

pub(super) fn check(scene: &Scene) -> Checked {
    let mut notes = Notes::new();
    match scene.edit {
        Edit::Replace(edit) => replace(scene, edit, &mut notes)?,
        Edit::Write { path, content } => write(scene, path, content, &mut notes)?,
        Edit::Patch { text, .. } => {
            patch::sections(text).iter().try_for_each(|it| section(scene, it, &mut notes))?;
            join_renames(scene, &mut notes);
        }
    }
    notes.iter().for_each(|(path, note)| note.leave(scene, path));
    Ok(())
}

fn expect(notes: &mut Notes, file: File, expected: Expected) -> &mut Note {
    let (before, warnings) = (file.bytes, Vec::new());
    let first = Note { before, expected: Expected::Unknown, renamed_from: None, warnings };
    let note = notes.entry(file.path).or_insert(first);
    note.expected = expected;
    note
}

fn replace(scene: &Scene, edit: &Replace, notes: &mut Notes) -> Checked {
    let Some(file) = scene.file(&edit.path) else { return Ok(()) };
    let request = |index: usize| {
        let (old, new) = edit.pairs.get(index)?;
        Some(EditRequest::replace(TextEdit::new([(old, new)], [&edit.path]).replace_all(edit.all)))
    };
    let bytes = match (&file.bytes, &edit.pairs[..]) {
        (Some(bytes), _) if !bytes.is_empty() => bytes,
        // An empty old string creates a file.
        (_, [(old, new)]) if old.is_empty() => return write(scene, &edit.path, new, notes),
        (None, _) if scene.habits.guesses => {
            return Err(Denial::new(&file, Fault::Missing, None));
        }
        _ => return Ok(()),
    };
    let Some(text) = text_of(scene, &file, bytes)? else { return Ok(()) };
    let expected = replace::plan(&text, edit, scene.habits)
        .map_err(|(index, fault)| Denial::new(&file, fault, request(index)))?;
    check_new_characters(scene, &file, &expected)?;
    expect(notes, file, expected).warnings = warnings(scene, request(0).filter(|_| edit.all));
    Ok(())
}

fn write(scene: &Scene, name: &str, content: &str, notes: &mut Notes) -> Checked {
    let Some(file) = scene.file(name) else { return Ok(()) };
    let is_deleted = notes.get(&file.path).is_some_and(|it| matches!(it.expected, Expected::Gone));
    let old = match file.bytes.as_ref().filter(|_| !is_deleted) {
        Some(bytes) => text_of(scene, &file, bytes)?.unwrap_or_default(),
        None => String::new(),
    };
    // A patch has no way to leave the final newline out.
    let is_unterminated = !old.is_empty() && !old.ends_with('\n');
    let unasked = content.strip_suffix('\n').filter(|_| matches!(scene.edit, Edit::Patch { .. }));
    let content = unasked.filter(|_| is_unterminated).unwrap_or(content);
    // A model that writes CRs has chosen the endings.
    let expected = Expected::Text(match content.contains('\r') {
        true if old.starts_with(BOM) && !content.starts_with(BOM) => format!("{BOM}{content}"),
        true => content.to_owned(),
        // A write that changes nothing else is meant to change them.
        false if flat(&old) == content => content.to_owned(),
        false => restored(&old, content),
    });
    check_new_characters(scene, &file, &expected)?;
    expect(notes, file, expected);
    Ok(())
}

fn section(scene: &Scene, section: &Section, notes: &mut Notes) -> Checked {
    let name = &section.parsed.path;
    let (hunks, move_to) = match &section.parsed.action {
        FileAction::Add { content, .. } => return write(scene, name, content, notes),
        FileAction::Delete { .. } => {
            scene.file(name).map(|file| expect(notes, file, Expected::Gone));
            return Ok(());
        }
        FileAction::Update { hunks, move_to, .. } => (hunks, move_to),
    };
    let Some(file) = scene.file(name) else { return Ok(()) };
    let destination = match move_to.as_ref().map(|name| scene.file(name)) {
        Some(None) => return Ok(()),
        destination => destination.flatten(),
    };
    let text = match (notes.get(&file.path).map(|note| &note.expected), &file.bytes) {
        (Some(Expected::Text(text)), _) => Some(text.clone()),
        (None, Some(bytes)) => text_of(scene, &file, bytes)?,
        _ => None,
    };
    let Some(text) = text else { return Ok(()) };
    let request = || EditRequest::from_patch(&section.patch).ok();
    let (expected, is_remarkable) = patch::plan(&text, (section, hunks), scene.habits)
        .map_err(|fault| Denial::new(&file, fault, request()))?;
    check_new_characters(scene, &file, &expected)?;
    let note = match destination {
        Some(destination) if destination.path == file.path => {
            let fault = Fault::Elsewhere("this tool would delete a file that is moved onto itself");
            return Err(Denial::new(&file, fault, None));
        }
        Some(destination) => {
            expect(notes, file, Expected::Gone);
            let note = expect(notes, destination, expected);
            note.renamed_from = Some(name.clone());
            note
        }
        None => expect(notes, file, expected),
    };
    note.warnings.extend(warnings(scene, is_remarkable.then(request).flatten()));
    Ok(())
}

/// Makes one note of a file that goes and the new one that it becomes. A move onto another file, or
/// one whose old path is used again, stays a change of each path.
fn join_renames(scene: &Scene, notes: &mut Notes) {
    for path in Vec::from_iter(notes.keys().cloned()) {
        let Some(mut note) = notes.remove(&path) else { continue };
        let is_new = note.before.is_none() && !matches!(note.expected, Expected::Gone);
        let source = note.renamed_from.as_ref().filter(|_| is_new).and_then(|it| scene.file(it));
        let goes = |it: &Note| it.before.is_some() && matches!(it.expected, Expected::Gone);
        let source = source.filter(|source| notes.get(&source.path).is_some_and(goes));
        match source.and_then(|source| notes.remove(&source.path)) {
            Some(source) => note.before = source.before,
            None => note.renamed_from = None,
        }
        notes.insert(path, note);
    }
}

/// The text of a file. Denies the edit if the host would damage it, and gives `None` for a binary
/// file that it would not.
fn text_of(scene: &Scene, file: &File, bytes: &[u8]) -> Checked<Option<String>> {
    if let Some(text) = scene.text(bytes) {
        return Ok(Some(text));
    }
    let label = match bytes {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some("UTF-16".to_owned()),
        _ => scene.fs.declared_encoding(&file.path).map(Into::into),
    };
    let is_utf16 = label.as_ref().is_some_and(|it| it.starts_with("UTF-16"));
    let is_replaced = matches!(scene.edit, Edit::Write { .. }) || str::from_utf8(bytes).is_ok();
    if bytes.contains(&0) && !is_utf16 && is_replaced {
        return Ok(None);
    }
    Err(Denial::new(file, Fault::Encoding(label.filter(|it| it != "UTF-8")), None))
}

/// A file that is new or all ASCII is in the encoding that its project declares.
fn check_new_characters(scene: &Scene, file: &File, expected: &Expected) -> Checked {
    let gains = matches!(expected, Expected::Text(text) if !text.is_ascii());
    if !gains || file.bytes.as_ref().is_some_and(|bytes| !bytes.is_ascii()) {
        return Ok(());
    }
    match scene.fs.declared_encoding(&file.path).filter(|label| !label.starts_with("UTF-")) {
        Some(label) => Err(Denial::new(file, Fault::Encoding(Some(label.into())), None)),
        None => Ok(()),
    }
}

fn warnings(scene: &Scene, request: Option<EditRequest>) -> Vec<(String, String)> {
    let results = request.and_then(|request| scene.preview(request).ok()).unwrap_or_default();
    let notices = results.into_iter().flat_map(|result| result.notices);
    let warnings = notices.filter(is_warning_of_the_edit);
    warnings.map(|notice| (notice.code.to_owned(), notice.message)).collect()
}
