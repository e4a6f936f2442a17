//! The chapter "From edits to bytes".

use super::text::{File, Line};

/// The lines with indexes `start..end` become `rows`. An insert has `start == end`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// How many lines lie above it.
    pub start: usize,
    /// How many lines lie above it or in it.
    pub end: usize,
    /// The texts of the new lines.
    pub rows: Vec<String>,
}

impl Change {
    /// Whether it consumes no line.
    pub fn is_insert(&self) -> bool {
        self.start == self.end
    }

    /// Whether the two share a line, or one is an insert between two lines of the other.
    pub fn collides(&self, other: &Self) -> bool {
        let inside = |a: &Self, b: &Self| a.is_insert() && b.start < a.start && a.start < b.end;
        (self.start..self.end).any(|line| (other.start..other.end).contains(&line))
            || inside(self, other)
            || inside(other, self)
    }

    /// Without the lines that stay the same: first those at its start, then those at its end.
    pub fn trimmed(&self, file: &File) -> Self {
        let mut left = self.clone();
        while !left.is_insert() && left.rows.first() == Some(&file.lines[left.start].text) {
            left.rows.remove(0);
            left.start += 1;
        }
        while !left.is_insert() && left.rows.last() == Some(&file.lines[left.end - 1].text) {
            left.rows.pop();
            left.end -= 1;
        }
        left
    }
}

/// In order of position. Inserts at one gap keep their order, and precede a range that starts there.
pub fn in_order(changes: &[Change]) -> Vec<Change> {
    let mut sorted = changes.to_vec();
    sorted.sort_by_key(|change| (change.start, change.end));
    sorted
}

/// The local terminator of a change that ends below `end` lines.
fn local_terminator(file: &File, end: usize) -> &'static str {
    let (above, below) = file.lines.split_at(end);
    let mut nearest_first = above.iter().rev().chain(below).map(|line| line.terminator);
    nearest_first.find(|terminator| !terminator.is_empty()).unwrap_or("\n")
}

/// `reads-back`: a bare LF would swallow a CR that ends the text.
fn terminated(text: &str, terminator: &'static str) -> Line {
    let terminator = if text.ends_with('\r') { "\r\n" } else { terminator };
    Line { text: text.to_owned(), terminator }
}

/// The bytes after changes that do not collide.
pub fn apply(file: &File, changes: &[Change]) -> String {
    apply_ending(file, changes, false)
}

/// As [`apply`], but a content edit may also give the file the final newline that it lacks.
pub fn apply_ending(file: &File, changes: &[Change], add_final_newline: bool) -> String {
    let total = file.lines.len();
    let mut lines: Vec<Line> = Vec::new();
    let mut next = 0;
    for change in in_order(changes) {
        lines.extend_from_slice(&file.lines[next..change.start]);
        let local = local_terminator(file, change.end);
        lines.extend(change.rows.iter().map(|row| terminated(row, local)));
        let replaces_last_line =
            change.end == total && !change.is_insert() && !change.rows.is_empty();
        if replaces_last_line && file.is_unterminated() {
            lines.last_mut().expect("it has rows").terminator = "";
        }
        next = change.end;
    }
    lines.extend_from_slice(&file.lines[next..]);

    if let Some(open) = lines.iter().position(|line| line.terminator.is_empty()) {
        let above = open.checked_sub(1).map(|above| lines[above].terminator);
        lines[open] = terminated(&lines[open].text, above.unwrap_or(local_terminator(file, total)));
    }
    if let Some(last) = lines.last_mut()
        && file.is_unterminated()
        && !add_final_newline
        && !last.text.is_empty()
    {
        last.terminator = "";
    }

    let result = File { bom: file.bom && !lines.is_empty(), lines };
    let gains_newline = add_final_newline && file.is_unterminated();
    if result.texts() == file.texts() && !gains_newline { file.render() } else { result.render() }
}
