//! `indent` and `dedent`.

use std::ops::Range;

use super::tree::Shift;
use crate::edit::splice::{Rows, Splice, Terminators};
use crate::text::lines::{LineNumber, Text, raw_lines, without_bom, without_terminator};

/// The splices that shift `lines`, but for blank ones and those in `strings`, which ascend. The
/// error is a line with too little indentation to lose.
pub(super) fn splices(
    text: &Text,
    lines: &Range<usize>,
    shift: Shift,
    strings: &[Range<usize>],
) -> Result<Vec<Splice>, LineNumber> {
    let raw = text.bytes_of(lines);
    let raw = if lines.start == 0 { without_bom(raw) } else { raw };
    let is_in_string = |index: usize| {
        let next = strings.partition_point(|string| string.end <= index);
        strings.get(next).is_some_and(|string| string.contains(&index))
    };
    let code = (lines.start..)
        .zip(raw_lines(raw))
        .filter(|&(index, line)| !line.trim_ascii().is_empty() && !is_in_string(index));
    // One space is no indent: it lines up the stars of a comment in a file of tabs too.
    let starting = |margin: &str| code.clone().filter(|(_, line)| line.starts_with(margin)).count();
    let unit = if starting("\t") >= starting("  ").max(1) { "\t" } else { " " };
    let (Shift::Indent(count) | Shift::Dedent(count)) = shift;
    let margin = unit.repeat(count);

    let mut list: Vec<Splice> = Vec::new();
    for (index, raw_line) in code {
        let line = without_terminator(raw_line);
        let row = match shift {
            Shift::Indent(_) => &format!("{margin}{line}"),
            Shift::Dedent(_) => line.strip_prefix(&margin).ok_or(LineNumber::of(index))?,
        };
        let mut run = list.pop_if(|run| run.old.end == index).unwrap_or_else(|| Splice {
            terminators: Terminators::OfOldLines,
            ..Splice::new(index..index, Rows::default())
        });
        run.old.end += 1;
        run.rows.push(row);
        list.push(run);
    }
    Ok(list)
}
