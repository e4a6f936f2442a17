//! One change, said in each protocol.

use crate::model::request::{Edit, Request};
use crate::model::splice::Change;
use crate::model::text::File;

/// The rows of an operation. Each ends in CRLF, so that a CR at the end of its text is kept.
pub fn rows(rows: &[String]) -> String {
    rows.iter().map(|row| format!("+{row}\r\n")).collect()
}

/// The change as an operation that names lines. An insert must have rows.
pub fn op(change: &Change) -> String {
    let (first, last) = (change.start + 1, change.end);
    let header = match (change.is_insert(), change.rows.is_empty()) {
        (true, _) if last == 0 => "insert before 1:".to_owned(),
        (true, _) => format!("insert after {last}:"),
        (false, true) => format!("delete {first}..{last}"),
        (false, false) => format!("replace {first}..{last}:"),
    };
    format!("{header}\n{}", rows(&change.rows))
}

/// The change as an edit of a batch. The file must have a line.
pub fn edit(file: &File, change: &Change) -> Edit {
    let anchor = |line| file.anchor(line).expect("the line is there");
    let lines = Some(change.rows.clone()).filter(|rows| !rows.is_empty());
    if change.is_insert() {
        let after = (change.start > 0).then_some(true);
        return Edit {
            op: "insert".into(),
            pos: anchor(change.start.max(1)),
            end_pos: None,
            after,
            lines,
        };
    }
    let op = if lines.is_some() { "replace" } else { "delete" };
    let end_pos = (change.end > change.start + 1).then(|| anchor(change.end));
    Edit { op: op.into(), pos: anchor(change.start + 1), end_pos, after: None, lines }
}

/// The changes as a batch with no proof.
pub fn batch<'a>(file: &File, changes: impl IntoIterator<Item = &'a Change>) -> Request {
    Request { edits: changes.into_iter().map(|change| edit(file, change)).collect(), proof: None }
}
