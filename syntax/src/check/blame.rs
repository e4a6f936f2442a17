//! Whether an edit is to blame for an error, and on which line.

use hledit_core::{Hunk, LineNumber, SyntaxNotice};

use crate::check::verdict::{Fault, Judge, Verdict};
use crate::lang::limits::{Budget, Unparsed};

/// How many faulty lines of the old text are set aside to look for a new error below them.
const MAX_OLD_FAULTS: usize = 3;

/// The two texts of an edit, without a BOM, and what changed between them.
#[derive(Clone, Copy)]
pub(crate) struct Edit<'a> {
    pub(crate) old: &'a str,
    pub(crate) new: &'a str,
    pub(crate) hunks: &'a [Hunk],
}

/// Where an old line is after `hunks`, unless one of them changed it.
pub(crate) fn carry(line: usize, hunks: &[Hunk]) -> Option<usize> {
    let (above, below) = hunks.split_at(hunks.partition_point(|hunk| hunk.old_lines.end <= line));
    let moved = above.last().map_or(line, |hunk| hunk.new_lines.end + (line - hunk.old_lines.end));
    below.first().is_none_or(|hunk| !hunk.old_lines.contains(&line)).then_some(moved)
}

impl Edit<'_> {
    /// An error that the edit brought into a text that had one already.
    ///
    /// A parser is only to be believed up to its first error. So a new one counts if it comes
    /// before the old one, or if it is there once the old one's line is blanked in both texts.
    pub(crate) fn further_fault(
        self,
        (mut old_fault, new_fault): (Fault, Fault),
        judge: Judge,
        budget: Budget,
    ) -> Result<Option<Fault>, Unparsed> {
        let (old_line, new_line) = (old_fault.line(self.old), new_fault.line(self.new));
        let [was, is] = [(self.old, old_line), (self.new, new_line)]
            .map(|(text, line)| text.lines().nth(line).map(str::trim));
        if was != is
            && self.hunks.iter().any(|hunk| hunk.new_lines.start <= new_line)
            && carry(old_line, self.hunks).is_some_and(|carried| new_line < carried)
        {
            return Ok(Some(new_fault));
        }
        let (mut old, mut new) = (self.old.to_owned(), self.new.to_owned());
        for _ in 0..MAX_OLD_FAULTS {
            let line = old_fault.line(&old);
            let Some(carried) = carry(line, self.hunks) else { break };
            (old, new) = (blanked(&old, line), blanked(&new, carried));
            old_fault = match judge.verdict(&old, budget)? {
                Verdict::Invalid(fault) if fault.line(&old) > line => fault,
                Verdict::Invalid(_) | Verdict::Foreign => break,
                Verdict::Valid | Verdict::Balanced => {
                    let Verdict::Invalid(fault) = judge.verdict(&new, budget)? else { break };
                    return Ok(Some(fault));
                }
            };
        }
        Ok(None)
    }

    /// The notice of `fault`, which the edit brought in.
    ///
    /// A parser can read far past a missing bracket. The line at fault is then that of the bracket
    /// that has no match, if the edit wrote it, or else the last that the edit wrote above.
    pub(crate) fn notice(self, fault: Fault, judge: Judge) -> SyntaxNotice {
        let noticed = fault.line(self.new);
        let is_written = |line: &usize| self.hunks.iter().any(|hunk| hunk.new_lines.contains(line));
        let is_at_end = self.new.get(fault.at..).is_none_or(|rest| rest.trim().len() <= 1);
        let bracket = || {
            let line = judge.unmatched(self.new)?.line(self.new);
            Some(line).filter(|line| {
                *line <= noticed && (is_written(line) || self.hunks.len() > 1 && is_at_end)
            })
        };
        let above = self.hunks.iter().rfind(|hunk| hunk.new_lines.start <= noticed);
        let line = match above.map(|hunk| &hunk.new_lines) {
            Some(lines) if lines.contains(&noticed) && !is_at_end => noticed,
            Some(lines) => {
                bracket().unwrap_or(lines.end.saturating_sub(1).max(lines.start).min(noticed))
            }
            None => noticed,
        };
        let (line, noticed) = (LineNumber::of(line), LineNumber::of(noticed));
        SyntaxNotice::Error { line, noticed, message: fault.message }
    }
}

/// `text` with spaces in place of one line, so that no byte moves.
fn blanked(text: &str, index: usize) -> String {
    let mut blanked = text.to_owned();
    let start = text.split_inclusive('\n').take(index).map(str::len).sum();
    let length = text[start..].lines().next().map_or(0, str::len);
    blanked.replace_range(start..start + length, &" ".repeat(length));
    blanked
}
