//! The markers of merge conflicts.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Marker {
    Start,
    Base,
    Middle,
    End,
}

pub(crate) fn marker(line: &str) -> Option<Marker> {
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

/// A conflict that has all its markers, by line index.
pub(crate) struct Conflict {
    /// From its first marker to its last.
    pub(crate) lines: Range<usize>,
    /// The lines of "ours" and of "theirs".
    pub(crate) sides: [Range<usize>; 2],
}

/// The whole conflicts among `lines`, and the markers that are part of none, by line index.
pub(crate) fn scan<'a>(
    lines: impl Iterator<Item = &'a str>,
) -> (Vec<Conflict>, Vec<(usize, Marker)>) {
    let (mut whole, mut strays) = (Vec::new(), Vec::new());
    // Where the conflict that is being read starts in `strays`.
    let mut start = None;
    for (index, marker) in
        lines.enumerate().filter_map(|(index, line)| Some((index, marker(line)?)))
    {
        strays.push((index, marker));
        if marker == Marker::Start {
            start = Some(strays.len() - 1);
        } else if let Some(start) = start.take_if(|_| marker == Marker::End)
            && let Some(&(middle, _)) = strays[start..].iter().find(|it| it.1 == Marker::Middle)
        {
            let (first, second) = (strays[start].0, strays[start + 1].0);
            let sides = [first + 1..second, middle + 1..index];
            whole.push(Conflict { lines: first..index + 1, sides });
            strays.truncate(start);
        }
    }
    (whole, strays)
}
