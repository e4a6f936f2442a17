//! Putting an intent into each dialect, sending it, and reading the reply.

use std::ops::Range;
use std::path::Path;

use hledit_core::{Anchor, LineNumber};
use serde_json::{Value, json};

use crate::anchor::{self, BatchMode};
use crate::simulation::dice::Dice;
use crate::simulation::line::{Line, Name, rows, spliced, text};
use crate::simulation::oracle::{Change, Part, View};
use crate::simulation::scenario::Verb;
use crate::{
    DiskError, EditResult, Error, ErrorKind, Fs, Revision, RollbackRequest, ToText, UndoRequest,
    WriteRequest,
};

#[derive(Clone, Debug)]
pub enum Request {
    Edit(Value),
    Patch(String),
    Editor(Value),
    Batch(Name, Value),
    Write(Value),
    Rollback(Value),
    Undo(Value),
}

#[derive(Default)]
pub struct Answer {
    pub is_done: bool,
    /// Those of a refusal too.
    pub results: Vec<EditResult>,
    /// The refusal admits that files may be changed.
    pub is_half_done: bool,
    pub text: String,
}

impl Request {
    /// `verb` is one that edits, and can say all of `parts`.
    pub fn new(
        verb: Verb,
        parts: &[Part],
        views: &[View],
        is_atomic: bool,
        dice: &mut Dice,
    ) -> Self {
        let seen = |part: &Part| &views[part.view].lines[..];
        let tag = |lines: &[Line]| Revision::of(text(lines)).tag().to_string();
        let (first, path) = (&parts[0], parts[0].name);
        let lines = seen(first);
        match (verb, &first.change) {
            (Verb::Envelope, _) => {
                let sections = parts.iter().map(|part| envelope_section(part, seen(part)));
                Self::Patch(format!(
                    "*** Begin Patch\n{}*** End Patch\n",
                    String::from_iter(sections)
                ))
            }
            (Verb::Unified, _) => {
                Self::Patch(parts.iter().map(|part| unified_section(part, seen(part))).collect())
            }
            (Verb::BareHunk, Change::Splice(gap, new)) => Self::Patch(format!(
                "--- a/{path}\n+++ b/{path}\n@@ -{},0 +{} @@\n{}",
                gap.start,
                gap.start + 1,
                rows("+", new)
            )),
            (Verb::Replace, Change::Quote(range, new, quote)) => {
                let [old, new] = quoted(lines, range, new, quote);
                Self::Edit(json!({"paths": [path], "old_string": old, "new_string": new}))
            }
            (Verb::TaggedReplace, Change::Splice(range, new)) => {
                let context = range.start.saturating_sub(1)..lines.len().min(range.end + 1);
                let [old, new] = quoted(lines, range, new, &context);
                let target = json!({"path": path, "file_hash": tag(lines), "old_string": old, "new_string": new});
                Self::Edit(target)
            }
            (Verb::EditorReplace, Change::Quote(range, new, quote)) => {
                let [old, new] = quoted(lines, range, new, quote);
                Self::Editor(
                    json!({"command": "str_replace", "path": path, "old_str": old, "new_str": new}),
                )
            }
            (Verb::EditorInsert, Change::Splice(gap, new)) => Self::Editor(json!({
                "command": "insert", "path": path, "insert_line": gap.start, "insert_text": text(new),
            })),
            (Verb::EditorCreate, Change::Put(range, new)) => {
                let content = text(&spliced(lines, range.clone(), new));
                Self::Editor(json!({"command": "create", "path": path, "file_text": content}))
            }
            (Verb::Batch, Change::Splice(range, new)) => {
                Self::Batch(path, batch(lines, range, new))
            }
            (_, Change::Write(range, new)) => {
                let content = text(&spliced(lines, range.clone(), new));
                Self::Write(json!({"path": path, "content": content, "file_hash": tag(lines)}))
            }
            (_, Change::Restore(view)) => {
                let to = tag(&views[*view].lines);
                Self::Rollback(json!({"path": path, "to": to, "file_hash": tag(lines)}))
            }
            _ => {
                let target = |part: &Part| {
                    let mut target = json!({"path": part.name, "ops": ops(&part.change, seen(part).len(), dice)});
                    if !matches!(part.change, Change::Create(_)) {
                        target["file_hash"] = tag(seen(part)).into();
                    }
                    target
                };
                Self::Edit(
                    json!({"targets": Vec::from_iter(parts.iter().map(target)), "atomic": is_atomic}),
                )
            }
        }
    }

    pub fn send(self, fs: &Fs, root: &Path) -> Answer {
        let one = |result| vec![result];
        let reply = match self {
            Self::Edit(arguments) => fs.edit(arguments),
            Self::Patch(patch) => fs.apply_patch(&*patch).map(|it| it.results),
            Self::Editor(call) => {
                fs.text_editor(call).map(|it| Vec::from_iter(it.edit)).map_err(Into::into)
            }
            Self::Write(arguments) => {
                fs.write(WriteRequest::from_json(arguments).unwrap()).map(one)
            }
            Self::Rollback(arguments) => {
                fs.rollback(RollbackRequest::from_json(arguments).unwrap()).map(one)
            }
            Self::Undo(arguments) => fs.undo(UndoRequest::from_json(arguments).unwrap()),
            Self::Batch(name, batch) => {
                let text =
                    anchor::batch(&root.join(name), batch.to_string().as_bytes(), BatchMode::Apply);
                let is_done = text.starts_with(r#"{"ok":true"#);
                let is_half_done =
                    ["could not be taken back", "is kept as"].iter().any(|it| text.contains(it));
                return Answer { is_done, is_half_done, text, results: Vec::new() };
            }
        };
        match reply {
            Ok(results) => {
                Answer { is_done: true, text: results.to_text(), results, is_half_done: false }
            }
            Err(refusal) => Answer {
                is_done: false,
                text: refusal.to_text(),
                is_half_done: is_half_done(&refusal.error),
                results: refusal.applied,
            },
        }
    }
}

fn is_half_done(error: &Error) -> bool {
    use ErrorKind::{Disk, PartlyWritten, Unsettled};
    matches!(error.kind(), PartlyWritten(_) | Unsettled(_) | Disk(DiskError::Kept(_)))
}

fn ops(change: &Change, len: usize, dice: &mut Dice) -> String {
    let span = |range: &Range<usize>| format!("{}..{}", range.start + 1, range.end);
    let mut gap = |at: usize| match at == len || at > 0 && dice.one_in(2) {
        true => format!("after {at}"),
        false => format!("before {}", at + 1),
    };
    match change {
        Change::Splice(_, new) if len == 0 => format!("insert head:\n{}", rows("+", new)),
        Change::Splice(range, new) if range.is_empty() => {
            format!("insert {}:\n{}", gap(range.start), rows("+", new))
        }
        Change::Splice(range, new) if new.is_empty() => format!("delete {}", span(range)),
        Change::Splice(range, new) => format!("replace {}:\n{}", span(range), rows("+", new)),
        Change::Move(range, to) => format!("move {} {}", span(range), gap(*to)),
        Change::Create(lines) => format!("create:\n{}", rows("+", lines)),
        Change::Delete => "delete file".into(),
        Change::Rename(to) => format!("rename to {to}"),
        _ => unreachable!("ops cannot say {change:?}"),
    }
}

/// The old string and the new one.
fn quoted(lines: &[Line], range: &Range<usize>, new: &[Line], quote: &Range<usize>) -> [String; 2] {
    let new = [&lines[quote.start..range.start], new, &lines[range.end..quote.end]].concat();
    [text(&lines[quote.clone()]), text(&new)]
}

/// The numbers of a hunk's header, and its rows.
fn hunk(change: &Change, lines: &[Line]) -> (String, String) {
    let Change::Quote(range, new, quote) = change else { unreachable!("no hunk says {change:?}") };
    let (start, len) = (quote.start + 1, quote.len());
    let body = [
        rows(" ", &lines[quote.start..range.start]),
        rows("-", &lines[range.clone()]),
        rows("+", new),
        rows(" ", &lines[range.end..quote.end]),
    ];
    (format!("-{start},{len} +{start},{}", len + new.len() - range.len()), body.concat())
}

fn envelope_section(part: &Part, lines: &[Line]) -> String {
    format!("*** Update File: {}\n@@\n{}", part.name, hunk(&part.change, lines).1)
}

fn unified_section(Part { name, change, .. }: &Part, lines: &[Line]) -> String {
    let (numbers, rows) = hunk(change, lines);
    format!("--- a/{name}\n+++ b/{name}\n@@ {numbers} @@\n{rows}")
}

fn batch(lines: &[Line], range: &Range<usize>, new: &[Line]) -> Value {
    let anchor = |(index, line): (usize, &Line)| {
        Anchor::of(LineNumber::of(index), &line.to_string()).to_string()
    };
    let anchors = Vec::from_iter(lines.iter().enumerate().map(anchor));
    let new = Vec::from_iter(new.iter().map(Line::to_string));
    let edit = match (range.is_empty(), range.start) {
        (true, 0) => json!({"op": "insert", "pos": anchors[0], "lines": new}),
        (true, at) => json!({"op": "insert", "pos": anchors[at - 1], "after": true, "lines": new}),
        (false, at) => {
            json!({"op": "replace", "pos": anchors[at], "end_pos": anchors[range.end - 1], "lines": new})
        }
    };
    json!({"edits": [edit], "proof": {"revision": Revision::of(text(lines)), "anchors": anchors}})
}
