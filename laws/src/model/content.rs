//! The chapter "Content edits".

use super::ops::are_labelled;
use super::splice::Change;
use super::text::File;
use super::{CUT_MARK, Code};

/// A content edit, as lines.
#[derive(Clone, Debug)]
pub struct Replaced {
    /// The replaces of all the lines that the matches touch.
    pub touched: Vec<Change>,
    /// Whether the view had an unterminated last line, and now has none.
    pub adds_final_newline: bool,
}

/// The file's text with no BOM, and with LF for each terminator.
pub fn view(file: &File) -> String {
    let ending = |terminator: &str| if terminator.is_empty() { "" } else { "\n" };
    file.lines.iter().flat_map(|line| [line.text.as_str(), ending(line.terminator)]).collect()
}

/// Whether `new` has labels or a cut mark, and the text that it replaces has not.
pub fn looks_pasted(new: &str, old: &str) -> bool {
    let has_mark = |text: &str| text.lines().any(|line| line.ends_with(CUT_MARK));
    let has_labels = |text: &str| {
        let lines: Vec<String> = text.lines().map(str::to_owned).collect();
        are_labelled(&lines) || lines.windows(2).any(are_labelled)
    };
    (has_mark(new) && !has_mark(old)) || (has_labels(new) && !has_labels(old))
}

/// `content-unique`: where `old` is replaced.
fn matches(view: &str, old: &str, all: bool) -> Result<Vec<usize>, Code> {
    let mut found: Vec<usize> = Vec::new();
    for at in (0..view.len()).filter(|&at| view.as_bytes()[at..].starts_with(old.as_bytes())) {
        if !all || found.last().is_none_or(|last| last + old.len() <= at) {
            found.push(at);
        }
    }
    match found.len() {
        0 => Err("no_match"),
        2.. if !all => Err("ambiguous"),
        _ => Ok(found),
    }
}

/// `content` and `content-lines`. `old` must not be empty.
pub fn resolve(file: &File, old: &str, new: &str, all: bool) -> Result<Replaced, Code> {
    let (old, new) = (old.replace("\r\n", "\n"), new.replace("\r\n", "\n"));
    let view = view(file);
    let found = matches(&view, &old, all)?;
    let new_view = view.replace(&old, &new);
    if view.ends_with('\n') && !new_view.ends_with('\n') && !new_view.is_empty() {
        return Err("final_newline");
    }

    // Copy the view a byte at a time. A run of lines ends where old and new text both end a line.
    let mut touched = Vec::new();
    let (mut at, mut run_start, mut run, mut run_has_match) = (0, 0, Vec::new(), false);
    while at < view.len() {
        if found.contains(&at) {
            run.extend(new.bytes());
            run_has_match = true;
            at += old.len();
        } else {
            run.push(view.as_bytes()[at]);
            at += 1;
        }
        let ends_line =
            view.as_bytes()[at - 1] == b'\n' && run.last().is_none_or(|&last| last == b'\n');
        if ends_line || at == view.len() {
            let text = String::from_utf8(std::mem::take(&mut run)).expect("whole characters");
            if std::mem::take(&mut run_has_match) {
                let lines_before = |at: usize| view[..at].split_terminator('\n').count();
                let rows = text.split_terminator('\n').map(str::to_owned).collect();
                touched.push(Change {
                    start: lines_before(run_start),
                    end: lines_before(at),
                    rows,
                });
            }
            run_start = at;
        }
    }
    let is_unterminated = |text: &str| !text.is_empty() && !text.ends_with('\n');
    Ok(Replaced {
        touched,
        adds_final_newline: is_unterminated(&view) && !is_unterminated(&new_view),
    })
}

/// What is left of the replaces without the lines whose text stays the same.
pub fn narrowed(file: &File, touched: &[Change]) -> Vec<Change> {
    let mut changes = Vec::new();
    for change in touched.iter().map(|change| change.trimmed(file)) {
        if change.rows.len() != change.end - change.start {
            changes.push(change);
            continue;
        }
        let pairs: Vec<(usize, String)> = (change.start..).zip(change.rows).collect();
        let differs = |(at, row): &(usize, String)| file.lines[*at].text != *row;
        for run in pairs.chunk_by(|a, b| differs(a) == differs(b)).filter(|run| differs(&run[0])) {
            let rows = run.iter().map(|(_, row)| row.clone()).collect();
            changes.push(Change { start: run[0].0, end: run[0].0 + run.len(), rows });
        }
    }
    changes
}

/// Whether `old` is in the file only if the indentation of every line is left out.
pub fn is_only_reindented(file: &File, old: &str) -> bool {
    let code = |text: &str| {
        text.split('\n')
            .map(|line| line.trim_start_matches([' ', '\t']))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let (view, old) = (view(file), old.replace("\r\n", "\n"));
    !view.contains(&old) && code(&view).contains(&code(&old))
}
