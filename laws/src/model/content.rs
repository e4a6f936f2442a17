//! The chapter "Content edits".

use std::collections::BTreeSet;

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

/// `content-indent`: the one place of `old` when it is shifted, and the two strings as shifted.
fn reindented(view: &str, old: &str, new: &str) -> Option<(Vec<usize>, String, String)> {
    let code = |line: &str| line.trim_start_matches([' ', '\t']).to_owned();
    let (old, new) = match old.strip_prefix('\n') {
        Some(rest) => (rest, new.strip_prefix('\n')?),
        None => (old, new),
    };
    (!old.ends_with('\n') || new.is_empty() || new.ends_with('\n')).then_some(())?;
    let shifted = |text: &str, (remove, add): (&str, &str)| -> Option<String> {
        let shift = |line: &str| match line.trim_ascii() {
            "" => Some(line.to_owned()),
            _ => Some(format!("{add}{}", line.strip_prefix(remove)?)),
        };
        text.split_inclusive('\n').map(shift).collect()
    };
    // Any start of an indentation, in either text, may be what is added or removed.
    let margins = view
        .lines()
        .chain(old.lines())
        .flat_map(|line| (1..=line.len() - code(line).len()).map(|len| &line[..len]));
    let shifts: BTreeSet<_> = margins.flat_map(|margin| [(margin, ""), ("", margin)]).collect();
    let mut places = Vec::new();
    for (shift, old) in shifts.into_iter().filter_map(|it| Some((it, shifted(old, it)?))) {
        for (at, _) in view.char_indices().filter(|&(at, _)| at == 0 || view[..at].ends_with('\n'))
        {
            let rest = view[at..].strip_prefix(&old);
            if rest.is_some_and(|rest| {
                old.ends_with('\n') || rest.is_empty() || rest.starts_with('\n')
            }) {
                places.push((at, shift, old.clone()));
            }
        }
    }
    let [(at, shift, old)] = <[_; 1]>::try_from(places).ok()?;
    let [lines, rows] =
        [view, new].map(|text| Vec::from_iter(text.split_terminator('\n').map(code)));
    let first = view[..at].matches('\n').count();
    let covers = |start: usize| {
        start + rows.len() >= first + old.lines().count() && lines[start..].starts_with(&rows)
    };
    (!(0..=first).any(covers)).then_some((vec![at], old.clone(), shifted(new, shift)?))
}

/// `replace`: whether `old` matches what earlier pairs wrote, when their new strings were `written`
/// and they turned `found` into `live`.
pub fn matches_written(old: &str, written: &[String], found: Option<&File>, live: &File) -> bool {
    let old = old.replace("\r\n", "\n");
    let count = |file: &File| view(file).matches(&old).count();
    let is_in_new = written.iter().any(|new| new.replace("\r\n", "\n").contains(&old));
    !written.is_empty() && count(live) > if is_in_new { 0 } else { found.map_or(0, count) }
}

/// `content` and `content-lines`. `old` must not be empty.
pub fn resolve(
    file: &File,
    old: &str,
    new: &str,
    all: bool,
    verbatim: bool,
) -> Result<Replaced, Code> {
    let (old, new) = (old.replace("\r\n", "\n"), new.replace("\r\n", "\n"));
    let view = view(file);
    let (found, old, new) = match matches(&view, &old, all) {
        Err("no_match") if !verbatim => reindented(&view, &old, &new).ok_or("no_match")?,
        found => (found?, old, new),
    };
    let mut new_view = view.clone();
    found.iter().rev().for_each(|&at| new_view.replace_range(at..at + old.len(), &new));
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
