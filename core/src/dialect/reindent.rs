//! An old string whose lines are all off by the same indentation.

use std::iter;

use super::content::{MAX_COUNTED_MATCHES, overlapping_starts};
use super::indent::Shift;
use crate::edit::splice::Splices;
use crate::edit::view::View;
use crate::text::lines::{LineNumber, Text, count_breaks, raw_lines, skip_lines, with_lf};

/// A content edit that was made at another indentation than it was written in.
pub(crate) struct Reindented<'t> {
    /// As [`replace_content`](super::content::replace_content) gives them.
    pub splices: Splices<'t>,
    /// Where the old string starts.
    pub line: LineNumber,
    /// How many spaces or tabs each line gained; negative if it lost them.
    pub width: isize,
}

/// Lowers the edit if `old`, shifted as a whole, is whole lines of `text` at exactly one place.
/// `new` is shifted alike.
pub(crate) fn replace_reindented<'t>(
    text: &'t Text,
    old: &str,
    new: &str,
) -> Option<Reindented<'t>> {
    let (view, old, new) = (View::new(text), with_lf(old), with_lf(new));
    // A break at either end of `old` belongs to a line that is not shifted, so `new` must keep it.
    let (old, new) = match old.strip_prefix('\n') {
        Some(old) => (old, new.strip_prefix('\n')?),
        None => (&*old, &*new),
    };
    if old.ends_with('\n') && !new.is_empty() && !new.ends_with('\n') {
        return None;
    }
    let (offset, first) = old.lines().enumerate().find(|(_, line)| !is_blank(line))?;
    let (flat, code) = (view.as_str(), without_indents(view.as_str()));
    let starts = line_starts(&code, &without_indents(old))?;
    let mut places = starts.into_iter().filter_map(|line| {
        let shift = Shift::between(indent(first), indent(text.line(line + offset)?));
        let shift = shift.filter(|shift| shift.width() != 0)?;
        let (shifted, start) = (shift_lines(old, &shift)?, skip_lines(flat.as_bytes(), line));
        let rest = flat[start..].strip_prefix(&shifted)?;
        let ends_a_line = old.ends_with('\n') || rest.is_empty() || rest.starts_with('\n');
        ends_a_line.then_some((line, start..start + shifted.len(), shift))
    });
    let (Some((line, span, shift)), None) = (places.next(), places.next()) else { return None };

    // An edit that wraps its lines in a block, or only indents them, would fit again once it is made.
    let (old_count, new_count) = (old.lines().count(), new.lines().count());
    let nearby = (line + old_count).saturating_sub(new_count)..line + new_count;
    let nearby = without_indents(&Vec::from_iter(text.lines(nearby)).join("\n"));
    if new_count >= old_count && nearby.contains(&without_indents(new)) {
        return None;
    }
    let splices = view.lower([(span, shift_lines(new, &shift)?)]).ok()?;
    Some(Reindented { splices, line: LineNumber::of(line), width: shift.width() })
}

/// `text` with all but its blank lines shifted. `None` if one has too little indentation to lose.
fn shift_lines(text: &str, shift: &Shift) -> Option<String> {
    let shifted = raw_lines(text).map(|line| match is_blank(line) {
        true => Some(line.to_owned()),
        false => Some([&shift.add, line.strip_prefix(&shift.remove)?].concat()),
    });
    shifted.collect()
}

fn is_blank(line: &str) -> bool {
    line.trim_ascii().is_empty()
}

fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The lines of `text` without their indentation, with a line break before and after each.
fn without_indents(text: &str) -> String {
    let lines = text.split_terminator('\n').flat_map(|line| [&line[indent(line).len()..], "\n"]);
    iter::once("\n").chain(lines).collect()
}

/// The lines of `code` at which `wanted` starts, both as [`without_indents`] gives them. `None` if
/// there are too many to look at.
fn line_starts(code: &str, wanted: &str) -> Option<Vec<usize>> {
    let offsets = overlapping_starts(code, wanted).take(MAX_COUNTED_MATCHES);
    let lines = Vec::from_iter(offsets.map(|at| count_breaks(&code.as_bytes()[..at])));
    (lines.len() < MAX_COUNTED_MATCHES).then_some(lines)
}
