//! The few ways in which the rows of a replace may be mended. The parser picks among them.

use std::ops::Range;

use hledit_core::{RowRepair, Rows, SharedGap, Splice, Splices, SyntaxNotice, Text};

use crate::lang::lines::indent_of;

/// More repeated rows than this are no slip.
const MAX_REPEATED_ROWS: usize = 20;

/// An edit with the rows of one replace changed.
pub(crate) struct Candidate {
    /// Which splice changes.
    index: usize,
    rows: Rows,
    change: RowRepair,
}

impl Candidate {
    pub(crate) fn applied_to<'t>(&self, splices: &Splices<'t>) -> Splices<'t> {
        let mut list = splices.as_slice().to_vec();
        list[self.index].rows = self.rows.clone();
        Splices::new(splices.text(), list, SharedGap::InOrder).expect("no range has changed")
    }

    pub(crate) fn is_shift(&self) -> bool {
        self.change == RowRepair::Shifted
    }

    pub(crate) fn notice(&self, splices: &Splices) -> SyntaxNotice {
        let lines = splices.as_slice()[self.index].old.clone();
        SyntaxNotice::Repaired { lines, repair: self.change }
    }
}

pub(crate) fn candidates<'a>(splices: &'a Splices) -> impl Iterator<Item = Candidate> + 'a {
    let (text, list) = (splices.text(), splices.as_slice());
    let replaces = list.iter().enumerate().filter(|(_, splice)| !splice.old.is_empty());
    replaces.flat_map(move |(index, splice)| {
        // Lines that another splice changes or parts from this one are not its neighbours.
        let from = index.checked_sub(1).map_or(0, |above| list[above].old.end);
        let to = list.get(index + 1).map_or(text.line_count(), |below| below.old.start);
        without_repeats(splice, from..to, text)
            .chain(shifted(splice, text))
            .map(move |(rows, change)| Candidate { index, rows, change })
    })
}

/// The rows without those at the start, the end or both that repeat the lines beside the range.
fn without_repeats<'a>(
    splice: &'a Splice,
    within: Range<usize>,
    text: &Text,
) -> impl Iterator<Item = (Rows, RowRepair)> + use<'a> {
    let (old, rows) = (&splice.old, splice.rows.iter().collect::<Vec<_>>());
    let repeat = |rows: &[&str], lines| {
        text.lines(lines).eq(rows.iter().copied())
            && (rows.is_empty() || rows.iter().any(|row| !row.trim().is_empty()))
    };
    let counts = |room: usize| 0..=room.min(rows.len()).min(MAX_REPEATED_ROWS);
    let heads = counts(old.start - within.start)
        .filter(|&count| repeat(&rows[..count], old.start - count..old.start));
    let tails: Vec<_> = counts(within.end - old.end)
        .filter(|&count| repeat(&rows[rows.len() - count..], old.end..old.end + count))
        .collect();
    let drops: Vec<_> = heads
        .flat_map(|head| tails.iter().map(move |&tail| (head, tail)))
        .filter(|(head, tail)| (1..rows.len()).contains(&(head + tail)))
        .collect();
    drops.into_iter().map(move |(head, tail)| {
        let change = RowRepair::Dropped { first: head, last: tail };
        (rows[head..rows.len() - tail].iter().collect(), change)
    })
}

/// The rows, all moved so that the first stands where the first replaced line did.
fn shifted(splice: &Splice, text: &Text) -> Option<(Rows, RowRepair)> {
    let has_code = |line: &&str| !line.trim().is_empty();
    let from = indent_of(splice.rows.iter().find(has_code)?);
    let to = indent_of(text.lines(splice.old.clone()).find(has_code)?);
    // A deep margin on many rows would make a text too large to parse, so it is not built.
    if from == to || to.len().saturating_mul(splice.rows.len()) > 2 << 20 {
        return None;
    }
    // The lines inside a string are text, and a shift would change it.
    let opens_string = |row: &str| {
        row.ends_with('\\')
            || ["\"\"\"", "'''", "`"].iter().any(|quote| row.matches(quote).count() % 2 == 1)
    };
    if splice.rows.iter().any(opens_string) {
        return None;
    }
    let shift = |row: &str| {
        if !has_code(&row) {
            return Some(row.to_owned());
        }
        // A row may stand left of the first, as the `else` of an enclosing `if` does.
        match to.strip_prefix(from) {
            Some(more) => Some(format!("{more}{row}")),
            None => match from.strip_prefix(to) {
                Some(less) => row.strip_prefix(less).map(str::to_owned),
                None => row.strip_prefix(from).map(|rest| format!("{to}{rest}")),
            },
        }
    };
    let rows = splice.rows.iter().map(shift).collect::<Option<_>>()?;
    Some((rows, RowRepair::Shifted))
}
