//! The indentation of added rows, when a hunk's old rows match at another indentation.

use super::hunk::Sign;
use super::index::{MatchLevel, as_ascii};
use super::place::Placed;
use crate::dialect::indent::Shift;
use crate::text::lines::Text;

/// A row of context that is indented wrongly is a slip if this many old rows are right.
const RIGHT_ROWS_PER_SLIP: usize = 3;

/// An old row that is not blank, and how it stands to its line.
struct Quoted {
    sign: Sign,
    column: usize,
    /// `None` if neither indentation is the end of the other, as with a tab and spaces.
    shift: Option<Shift>,
}

fn indent(line: &str) -> String {
    let line = as_ascii(line);
    line[..line.len() - line.trim_start().len()].to_owned()
}

/// The indentation of the code that `line` belongs to. The stars of a comment stand one further in.
fn column(line: &str) -> usize {
    let width = indent(line).len();
    width - usize::from(width % 2 == 1 && line.trim_start().starts_with('*'))
}

fn is_solid(row: &str) -> bool {
    !as_ascii(row).trim().is_empty()
}

impl Shift {
    /// The shift for the added rows of `placed`; `None` if its old rows do not agree on one.
    pub(super) fn of(text: &Text, placed: &Placed) -> Option<Self> {
        let rows = || placed.reading.hunk.rows();
        let added = rows().filter(|&(sign, row)| sign == Sign::Added && is_solid(row));
        let mut added = added.map(|(_, row)| row).peekable();
        let Some(first_added) = added.peek().filter(|_| placed.level >= MatchLevel::Indentation)
        else {
            return Some(Self::default());
        };
        let old = rows().filter(|&(sign, _)| sign != Sign::Added);
        let pairs = old.zip(placed.level.lines(text, placed.start));
        let quoted = pairs.filter(|((_, row), _)| is_solid(row)).map(|((sign, row), line)| {
            Quoted { sign, column: column(line), shift: Self::between(&indent(row), &indent(line)) }
        });
        let quoted = Vec::from_iter(quoted);
        if has_lost_signs(&quoted, first_added) || has_stray_context(&quoted) {
            return Some(Self::default());
        }
        let shift = quoted[0].shift.clone()?;
        let is_even = quoted.iter().all(|row| row.shift.as_ref() == Some(&shift));
        (is_even && added.all(|row| row.starts_with(&shift.remove))).then_some(shift)
    }

    pub(super) fn push(&self, row: &str, out: &mut String) {
        if self.width() == 0 || row.trim().is_empty() {
            out.push_str(row);
        } else {
            out.extend([&self.add, row.strip_prefix(&self.remove).unwrap_or(row)]);
        }
    }
}

/// Context that lost its sign, or gained a space after it, is one space off while the added rows are
/// right. Shifting them would leave them at an odd column among even ones.
fn has_lost_signs(quoted: &[Quoted], first_added: &str) -> bool {
    let is_one_space =
        |shift: &Shift| [&shift.add, &shift.remove].map(|it| matches!(&**it, "" | " "));
    column(first_added).is_multiple_of(2)
        && quoted.iter().all(|row| {
            row.column.is_multiple_of(2) && row.shift.as_ref().map(is_one_space) == Some([true; 2])
        })
}

/// Whether the rows that are indented wrongly are few, and only context. That holds if there are none.
fn has_stray_context(quoted: &[Quoted]) -> bool {
    let wrong = || quoted.iter().filter(|row| row.shift != Some(Shift::default()));
    wrong().all(|row| row.sign == Sign::Context)
        && wrong().count() * (RIGHT_ROWS_PER_SLIP + 1) <= quoted.len()
}
