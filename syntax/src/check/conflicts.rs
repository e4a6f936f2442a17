//! Markers of a merge conflict that an edit left without the others.

use hledit_core::Rewrite;

use crate::check::blame::carry;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Marker {
    Start,
    Base,
    Middle,
    End,
}

fn marker(line: &str) -> Option<Marker> {
    let (sign, label) = line.trim_start_matches('\u{feff}').split_at_checked(7)?;
    match sign {
        _ if !label.is_empty() && !label.starts_with(' ') => None,
        "<<<<<<<" => Some(Marker::Start),
        "|||||||" => Some(Marker::Base),
        "=======" if label.is_empty() => Some(Marker::Middle),
        ">>>>>>>" => Some(Marker::End),
        _ => None,
    }
}

/// The markers that are part of no whole conflict, by line index, and how many conflicts are whole.
fn strays<'a>(lines: impl Iterator<Item = &'a str>) -> (Vec<(usize, Marker)>, usize) {
    let (mut strays, mut whole) = (Vec::new(), 0);
    // Where the conflict that is being read starts in `strays`.
    let mut start = None;
    for (index, marker) in
        lines.enumerate().filter_map(|(index, line)| Some((index, marker(line)?)))
    {
        strays.push((index, marker));
        if marker == Marker::Start {
            start = Some(strays.len() - 1);
        } else if let Some(start) = start.take_if(|_| marker == Marker::End)
            && strays[start..].iter().any(|&(_, marker)| marker == Marker::Middle)
        {
            strays.truncate(start);
            whole += 1;
        }
    }
    (strays, whole)
}

/// The index of a line that `rewrite`, by adding or removing markers, leaves as a stray one.
pub(crate) fn left_alone(rewrite: &Rewrite) -> Option<usize> {
    let (old, hunks) = (rewrite.old(), rewrite.hunks());
    hunks
        .iter()
        .flat_map(|hunk| old.lines(hunk.old_lines.clone()).chain(hunk.new_text.lines()))
        .find_map(marker)?;
    let (old_strays, old_whole) = strays(old.lines(0..old.line_count()));
    let (new_strays, new_whole) = strays(rewrite.lines_from(0));
    let carried: Vec<_> = old_strays.iter().filter_map(|&(line, _)| carry(line, hunks)).collect();
    let is_new = |line: usize| carried.binary_search(&line).is_err();
    let has_changed = new_strays.len() != old_strays.len();
    let left = new_strays.into_iter().filter(|&(line, marker)| match marker {
        // Seven equals signs also underline a heading, so they count only where a conflict was.
        Marker::Middle => is_new(line) && new_whole < old_whole,
        _ => has_changed,
    });
    left.map(|(line, _)| line).min_by_key(|&line| !is_new(line))
}
