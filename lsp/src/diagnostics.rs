//! From a server's diagnostics to notes of bounded size.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value;

use crate::fault::Fault;
use crate::notes::{Edited, LspNote, LspNotes};
use crate::settings::Server;

const MAX_NOTES: usize = 20;
const MAX_MESSAGE_CHARS: usize = 500;
const MAX_SOURCE_CHARS: usize = 50;

const ERROR: u64 = 1;
const WARNING: u64 = 2;

#[derive(Debug, Deserialize)]
pub(super) struct Diagnostic {
    range: Range,
    severity: Option<u64>,
    #[serde(default)]
    code: Value,
    message: String,
    source: Option<String>,
}

#[derive(Debug, Deserialize)]
struct Range {
    start: Position,
    #[serde(default)]
    end: Position,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
struct Position {
    line: usize,
    #[serde(default)]
    character: usize,
}

impl Diagnostic {
    /// Reads an array of LSP diagnostics.
    pub(super) fn list(list: &Value) -> Result<Vec<Self>, Fault> {
        Vec::deserialize(list).map_err(|_| Fault::Garbage)
    }

    fn severity(&self) -> u64 {
        self.severity.unwrap_or(ERROR)
    }

    /// What tells it from the others, when it stands on `line`.
    fn identity(&self, line: usize) -> (usize, usize, u64, &str) {
        (line, self.range.start.character, self.severity(), &self.message)
    }

    /// Whether this is the hint by which rust-analyzer says that it passed over all of `text`.
    fn skips(&self, text: &str) -> bool {
        let last_line = || text.trim_end().matches('\n').count();
        let whole = || self.range.start.line == 0 && self.range.end.line >= last_line();
        self.code == "unlinked-file" || (self.code == "inactive-code" && whole())
    }
}

/// The errors and warnings among `all` that `server` sent for `file`, less those among `earlier`
/// that it sent for the same line of the old text. A `doubt` of the server's about its own results
/// comes first among the warnings.
pub(super) fn notes(
    (mut all, earlier): (Vec<&Diagnostic>, &[&Diagnostic]),
    doubt: Option<&str>,
    file: &Edited<'_>,
    server: &Server,
) -> Result<LspNotes, Fault> {
    if let Some(hint) = all.iter().find(|one| one.skips(file.text)) {
        return Err(Fault::Skipped(brief(hint.message.lines().next().unwrap_or_default())));
    }
    all.retain(|one| !server.ignore.iter().flatten().any(|words| one.message.contains(words)));
    // One diagnostic may arrive both pulled and pushed.
    all.sort_by_key(|&one| (one.range.start, one.severity(), &one.message));
    all.dedup_by_key(|&mut one| (one.range.start, one.severity(), &one.message));

    all.retain(|one| matches!(one.severity(), ERROR | WARNING));

    let lines_of = |text| Lines::of(text, server.cr_ends_line.unwrap_or(true));
    let (lines, count) = (lines_of(file.text), all.len());
    if let Some(before) = file.before.filter(|_| !earlier.is_empty()) {
        let old_lines = lines_of(before.text);
        let known = earlier.iter().map(|one| one.identity(old_lines.ours(one.range.start.line)));
        let known = HashSet::<_>::from_iter(known);
        all.retain(|one| {
            let old_line = before.old_line(lines.ours(one.range.start.line));
            !old_line.is_some_and(|line| known.contains(&one.identity(line)))
        });
    }
    let note = |diagnostic: &Diagnostic| LspNote {
        path: file.shown.to_owned(),
        line: lines.ours(diagnostic.range.start.line),
        message: brief(&diagnostic.message),
        source: cut(diagnostic.source.as_deref().unwrap_or(server.name()), MAX_SOURCE_CHARS),
    };
    let own_note = |line, message| LspNote {
        path: file.shown.to_owned(),
        line,
        message,
        source: "hledit".to_owned(),
    };
    let of_severity = |severity| {
        let mut matching = all.iter().copied().filter(|one| one.severity() == severity);
        let mut notes: Vec<_> = matching.by_ref().take(MAX_NOTES).map(note).collect();
        if let Some(next) = matching.next() {
            let message = format!("{} more from this line on", matching.count() + 1);
            notes.push(own_note(note(next).line, message));
        }
        notes
    };
    let doubt = doubt.map(|why| {
        own_note(1, brief(&format!("{} may miss or invent errors: {why}", server.name())))
    });
    let warnings = doubt.into_iter().chain(of_severity(WARNING)).collect();
    Ok(LspNotes { errors: of_severity(ERROR), warnings, older: count - all.len() })
}

/// Turns a server's line numbers into ours. In LSP a lone CR ends a line, and in hledit it does not.
struct Lines {
    /// The server's lines, from 0, that end in a lone CR.
    ended_by_cr: Vec<usize>,
    last: usize,
}

impl Lines {
    fn of(text: &str, cr_ends_line: bool) -> Self {
        let ends = text.match_indices(['\r', '\n']).map(|(at, _)| &text[at..]);
        let ends = ends.filter(|rest| cr_ends_line && !rest.starts_with("\r\n")).enumerate();
        let ended_by_cr = ends.filter(|(_, rest)| rest.starts_with('\r')).map(|(line, _)| line);
        Self { ended_by_cr: ended_by_cr.collect(), last: text.lines().count().max(1) }
    }

    /// From 1. Servers put "unexpected end of file" on the line after the last.
    fn ours(&self, theirs: usize) -> usize {
        let extra = self.ended_by_cr.partition_point(|&line| line < theirs);
        (theirs - extra).saturating_add(1).min(self.last)
    }
}

/// A server's words, cut to the length of a note.
pub(super) fn brief(message: &str) -> String {
    cut(message, MAX_MESSAGE_CHARS)
}

fn cut(text: &str, max_chars: usize) -> String {
    match text.chars().nth(max_chars) {
        Some(_) => text.chars().take(max_chars - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}
