//! The notices of many results in little room. Warnings are the last thing that is cut.

use std::collections::HashSet;
use std::fmt::Write;

use hledit_core::Code;

use super::notice::list;
use super::plain_path;
use super::wording::notice_line;
use crate::api::result::EditResult;
use crate::diagnostic::NoticeLevel;
use crate::rows::PAGE_BYTES;

/// Even with no room left, a kind of warning names this many bytes of its other files.
const LEAST_LIST_BYTES: usize = 100;

/// Room for the words around such a list.
const LEAD_BYTES: usize = 64;

/// The notices that concern the whole call, though a result carries them.
const OF_THE_CALL: [Code; 7] = [
    Code::DryRun,
    Code::HiddenMatches,
    Code::IgnoredMatches,
    Code::NoFiles,
    Code::Protected,
    Code::SkippedMatches,
    Code::Unsearched,
];

/// One line that is said of a result.
pub(super) struct Remark<'r> {
    pub path: &'r str,
    /// Remarks of one kind can stand for each other.
    pub kind: &'r str,
    pub is_warning: bool,
    pub line: String,
}

/// Its notices, and then what a language server said.
pub(super) fn remarks(result: &EditResult) -> Vec<Remark<'_>> {
    let remark = |kind, is_warning, line| Remark { path: &result.path, kind, is_warning, line };
    let notices = result.notices.iter();
    let mut remarks = Vec::from_iter(
        notices.map(|it| remark(it.code, it.level != NoticeLevel::Note, notice_line(it))),
    );
    if let Some(notes) = &result.lsp_notes {
        for (kind, notes) in [("lsp error", &notes.errors), ("lsp warning", &notes.warnings)] {
            remarks.extend(notes.iter().map(|note| {
                let (line, message) = (note.line, note.message.replace('\n', " "));
                remark(kind, true, format!("{kind}: line {line}: {message} ({})\n", note.source))
            }));
        }
        let older = format!("lsp: {} more from before this call\n", notes.older);
        remarks.extend((notes.older > 0).then(|| remark("lsp", false, older)));
    }
    remarks
}

/// Each remark after its path. If that is over `room`, the notes and then the warnings are
/// [grouped](grouped), which may still be more than `room`.
pub(super) fn within(mut remarks: Vec<Remark>, room: usize) -> String {
    let mut said = HashSet::new();
    remarks.retain(|it| !it.is_of_the_call() || said.insert(it.line.clone()));
    let whole = |remarks: &[Remark]| String::from_iter(remarks.iter().map(Remark::after_path));
    let text = whole(&remarks);
    if text.len() <= room {
        return text;
    }
    let (warnings, notes): (Vec<_>, Vec<_>) = remarks.into_iter().partition(|it| it.is_warning);
    let (notes, text) = (grouped(&notes, 0), whole(&warnings));
    let room = room.saturating_sub(notes.len());
    (if text.len() <= room { text } else { grouped(&warnings, room) }) + &notes
}

/// The first remark of each kind, and the files of the others as far as there is room.
fn grouped(remarks: &[Remark], room: usize) -> String {
    let mut kinds: Vec<(String, &str, Vec<String>)> = Vec::new();
    for remark in remarks {
        match kinds.iter_mut().find(|(_, kind, _)| *kind == remark.kind && !remark.is_of_the_call())
        {
            Some((.., others)) => others.push(remark.path.to_owned()),
            None => kinds.push((remark.after_path(), remark.kind, Vec::new())),
        }
    }
    // What the short lists leave goes to the long ones.
    kinds.sort_by_key(|(.., others)| others.len());
    let firsts: usize = kinds.iter().map(|(first, ..)| first.len() + LEAD_BYTES).sum();
    let (mut text, mut spare, count) = (String::new(), room.saturating_sub(firsts), kinds.len());
    for (index, (first, _, mut others)) in kinds.into_iter().enumerate() {
        if text.len() > room.max(PAGE_BYTES / 4) {
            _ = writeln!(text, "[and {} more kinds of notice]", count - index);
            break;
        }
        text += &first;
        if let more @ 1.. = others.len() {
            others.dedup();
            let paths = list(&others, (spare / (count - index)).max(LEAST_LIST_BYTES));
            spare = spare.saturating_sub(paths.len());
            _ = writeln!(text, "[{more} more of that kind, in {paths}]");
        }
    }
    text
}

impl Remark<'_> {
    fn is_of_the_call(&self) -> bool {
        OF_THE_CALL.iter().any(|code| code.as_str() == self.kind)
    }

    fn after_path(&self) -> String {
        if self.is_of_the_call() {
            self.line.clone()
        } else {
            format!("{}: {}", plain_path(self.path), self.line)
        }
    }
}
