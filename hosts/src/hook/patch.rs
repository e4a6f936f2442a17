//! An `apply_patch` envelope: what we make of each section, and whether the host would do the same.

use hledit_core::{Code, FileSection, Hunks, Text, parse_patch};

use super::denial::Fault;
use super::note::{Expected, plain};
use crate::call::Habits;
use crate::endings::{BOM, are_alike};

const HEADERS: [&str; 3] = ["*** Add File:", "*** Update File:", "*** Delete File:"];
const END: &str = "*** End Patch";

pub(super) struct Section {
    pub parsed: FileSection,
    /// This section alone, as a patch.
    pub patch: String,
}

/// The sections of a patch; none if any of it cannot be read.
pub(super) fn sections(patch: &str) -> Vec<Section> {
    let (mut texts, mut is_open) = (Vec::<String>::new(), false);
    for line in patch.lines() {
        if HEADERS.iter().any(|header| line.starts_with(header)) {
            texts.push("*** Begin Patch\n".into());
            is_open = true;
        }
        is_open &= line.trim_end() != END;
        texts.last_mut().filter(|_| is_open).into_iter().for_each(|text| text.extend([line, "\n"]));
    }
    let sections = texts.into_iter().map(|text| {
        let patch = text + END;
        let [parsed] = parse_patch(&patch).ok()?.try_into().ok()?;
        Some(Section { parsed, patch })
    });
    sections.collect::<Option<_>>().unwrap_or_default()
}

/// The result of an update, and whether there is anything to say of how it matched.
pub(super) fn plan(
    text: &str,
    (section, hunks): (&Section, &Hunks),
    habits: Habits,
) -> Result<(Expected, bool), Fault> {
    let Ok(parsed) = Text::new(text) else { return Ok((Expected::Unknown, false)) };
    if hunks.is_empty() {
        return Ok((Expected::Text(text.to_owned()), false));
    }
    let theirs = as_the_host_would(text, &section.patch, habits);
    match hunks.locate(&parsed) {
        Ok(located) => {
            let ours = located.splices.apply().to_text();
            match theirs.is_none_or(|theirs| are_alike(&theirs, &ours)) {
                true => Ok((Expected::Text(ours), !located.notices.is_empty())),
                false => Err(Fault::Elsewhere(
                    "this tool would put a hunk in another place, or at another indentation, than the patch says",
                )),
            }
        }
        Err(error) if error.code() == Code::Limit => {
            Ok((theirs.map_or(Expected::Unknown, |it| Expected::loosely(&it)), false))
        }
        Err(error) if error.code() == Code::Ambiguous || theirs.is_some() => Err(Fault::Unplaced),
        // The host will refuse it in its own words.
        Err(_) => Ok((Expected::Unknown, false)),
    }
}

#[derive(Default)]
struct Hunk<'p> {
    anchor: Option<&'p str>,
    /// Each row's sign and text.
    rows: Vec<(char, &'p str)>,
    is_at_end: bool,
}

fn hunks(patch: &str) -> Option<Vec<Hunk<'_>>> {
    let mut hunks = vec![Hunk::default()];
    for line in patch.lines() {
        let hunk = hunks.last_mut()?;
        match line.chars().next().unwrap_or(' ') {
            sign @ (' ' | '-' | '+') => hunk.rows.push((sign, line.get(1..).unwrap_or_default())),
            '*' => hunk.is_at_end |= line.trim_end() == "*** End of File",
            _ => {
                let anchor = line.strip_prefix("@@")?.trim_end();
                hunks.push(Hunk { anchor: anchor.strip_prefix(' '), ..Hunk::default() });
            }
        }
    }
    hunks.retain(|hunk| hunk.anchor.is_some() || !hunk.rows.is_empty());
    Some(hunks)
}

/// The text that the host's `apply_patch` makes, but for endings; `None` if it refuses. It takes
/// the first match below the anchor and the hunk before, and appends a hunk that has no old rows.
fn as_the_host_would(text: &str, patch: &str, habits: Habits) -> Option<String> {
    let lines: Vec<_> = match habits.patches_raw_lines {
        true => text.trim_start_matches(BOM).split_terminator('\n').collect(),
        false => text.lines().collect(),
    };
    let (mut new, mut appended, mut copied, mut next) = (Vec::new(), Vec::new(), 0, 0);
    for Hunk { anchor, mut rows, is_at_end } in hunks(patch)? {
        if let Some(anchor) = anchor {
            next = seek(&lines, &[anchor], next)? + 1;
        }
        if rows.iter().all(|(sign, _)| *sign == '+') {
            appended.extend(rows.iter().map(|(_, row)| *row));
            continue;
        }
        let find = |rows: &[(char, &str)]| {
            let old = Vec::from_iter(rows.iter().filter(|it| it.0 != '+').map(|it| it.1));
            let at_end = lines.len().checked_sub(old.len()).filter(|&at| is_at_end && at >= next);
            at_end.and_then(|at| seek(&lines, &old, at)).or_else(|| seek(&lines, &old, next))
        };
        let start = match find(&rows) {
            Some(start) => start,
            // An empty last row may stand for the final newline.
            None => rows
                .pop_if(|&mut (sign, row)| sign != '+' && row.is_empty())
                .and_then(|_| find(&rows))?,
        };
        new.extend(&lines[copied..start]);
        next = start;
        for (sign, row) in rows {
            match sign {
                ' ' if !habits.patches_raw_lines => new.push(lines[next]),
                ' ' | '+' => new.push(row),
                _ => {}
            }
            next += usize::from(sign != '+');
        }
        copied = next;
    }
    Some(
        new.iter().chain(&lines[copied..]).chain(&appended).flat_map(|line| [line, "\n"]).collect(),
    )
}

/// The first place of `rows` at or after `from`, at the strictest level that has one.
fn seek(lines: &[&str], rows: &[&str], from: usize) -> Option<usize> {
    const LEVELS: [fn(&str, &str) -> bool; 4] = [
        |a, b| a == b,
        |a, b| a.trim_end() == b.trim_end(),
        |a, b| a.trim() == b.trim(),
        |a, b| a.trim().chars().map(plain).eq(b.trim().chars().map(plain)),
    ];
    let places = lines.get(from..).filter(|_| !rows.is_empty())?.windows(rows.len());
    let first = |same: fn(&str, &str) -> bool| {
        places.clone().position(|place| place.iter().zip(rows).all(|(a, b)| same(a, b)))
    };
    LEVELS.into_iter().find_map(first).map(|at| from + at)
}
