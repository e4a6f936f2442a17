//! The laws of patches made of hunks.

use hledit_core::{FileAction, FileEvent, FileSection, Rewrite, Text, is_patch, parse_patch};

use super::Input;
use crate::model::hunks::{self, Hunk};
use crate::model::text::File;

/// The text that a patch of one update makes of `old`, or the code of its refusal.
fn updated(old: &Text, patch: &str) -> Result<String, &'static str> {
    let sections = parse_patch(patch).map_err(|error| error.code().as_str())?;
    let [FileSection { action: FileAction::Update { hunks, .. }, .. }] = &sections[..] else {
        panic!("not one update: {sections:?}");
    };
    hunks
        .locate(old)
        .map(|located| located.splices.apply().to_text())
        .map_err(|error| error.code().as_str())
}

/// `diff-as-patch`. No diff is an empty one.
pub fn diff_as_patch(old: &Text, diff: &str, new: &str) {
    let _input = Input((old.as_str(), diff));
    if !diff.is_empty() {
        assert!(is_patch(diff), "diff-as-patch");
        assert_eq!(updated(old, diff).as_deref(), Ok(new), "diff-as-patch");
        any_patch(old, diff);
    }
}

/// `diff-as-patch`, for the diff that overwriting `old` with `new` reports.
pub fn any_two_files(old: &Text, new: &Text) {
    // A lone BOM is in no line, and is still to be replaced.
    let whole = |text: &Text| 0..text.line_count() + 1;
    let rewrite = Rewrite::between(old, new, [(whole(old), whole(new))]);
    diff_as_patch(old, &rewrite.unified_diff("f", FileEvent::Modified), new.as_str());
}

/// `one-place`. Says whether the hunks landed.
pub fn one_place(lines: &[&str], hunks: &[Hunk]) -> bool {
    let said: String = hunks.iter().map(Hunk::say).collect();
    let patch = format!("*** Begin Patch\n*** Update File: f\n{said}*** End Patch\n");
    let _input = Input((lines, &patch));
    let source: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    let found = updated(&Text::new(source).expect("text"), &patch);
    match (&found, hunks::apply(lines, hunks)) {
        (Ok(found), Ok(expected)) => assert!(found.lines().eq(&expected), "one-place: {found:?}"),
        (Err(code), Err(codes)) => assert!(codes.contains(code), "one-place: {code}, {codes:?}"),
        (_, expected) => panic!("one-place: {found:?}, and the model has {expected:?}"),
    }
    found.is_ok()
}

/// `total`, for any text as a patch.
pub fn any_patch(text: &Text, patch: &str) {
    let _input = Input((text.as_str(), patch));
    is_patch(patch);
    match parse_patch(patch) {
        Ok(sections) => sections.iter().for_each(|section| any_section(text, section)),
        Err(error) => assert!(error.line.index() <= patch.matches('\n').count(), "{error}"),
    }
}

/// `total`, for any text as the `diff` of the Responses API.
pub fn any_bare_diff(text: &Text, diff: &str) {
    let _input = Input((text.as_str(), diff));
    let sections = [FileSection::create("f", diff), FileSection::update("f", diff, None)];
    sections.iter().flatten().for_each(|section| any_section(text, section));
}

/// Whatever lands can be read, and its splices account for its lines, as history needs.
fn any_section(text: &Text, section: &FileSection) {
    let (FileAction::Update { hunks, .. } | FileAction::Delete { quoted: Some(hunks) }) =
        &section.action
    else {
        return;
    };
    match hunks.locate(text) {
        Ok(located) => {
            let fresh = File::read(located.splices.apply().to_text().as_bytes()).expect("readable");
            assert!(located.splices.apply().lines_from(0).eq(fresh.texts()), "fresh-read");
            let splices = located.splices.as_slice().iter();
            let count =
                splices.fold(text.line_count(), |sum, it| sum + it.rows.len() - it.old.len());
            // One row that is only a BOM, with no terminator, is no line.
            assert!(
                count == fresh.lines.len() || (count, fresh.lines.len(), fresh.bom) == (1, 0, true)
            );
        }
        Err(error) => assert!(error.places.iter().all(|it| it.start <= text.line_count())),
    }
}
