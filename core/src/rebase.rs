//! Carrying an edit from the snapshot that it was written against to a later version.

use std::ops::Range;

use crate::align::{WORK_LIMIT, kept_lines};
use crate::hash::Revision;
use crate::splice::{Intent, Rows, SharedGap, Splice, Splices, overlap};
use crate::text::{LineNumber, Text, with_lf};

/// Why an edit cannot be carried to the live file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RebaseError {
    /// The live file has the edit.
    #[error("the file already has this edit")]
    Already,
    /// The text leaves doubt about where a splice belongs.
    #[error("the text at or around its line {} changed, or no longer has one certain place", LineNumber::of(old.start))]
    Doubt {
        /// The splice's lines in the snapshot.
        old: Range<usize>,
        /// The lines that stand about there now.
        near: Range<usize>,
    },
    /// The two versions are too large or too different to compare.
    #[error("the two versions differ too much to compare")]
    TooDifferent,
}

/// Where an applied edit changed the line numbers, without its text.
#[derive(Clone, Debug)]
pub struct Footprint {
    /// Each splice's lines before and after, in order.
    changes: Vec<(Range<usize>, Range<usize>)>,
    /// A hash of all its rows, by which a repeat of the edit is known.
    rows: Revision,
}

impl Footprint {
    /// Whether this is the footprint of splices that have these lines, and rows with this hash.
    fn is_of(&self, splices: &[Splice], rows: Revision) -> bool {
        let shape = splices.iter().map(|splice| (&splice.old, splice.rows.len()));
        self.rows == rows && self.changes.iter().map(|(old, new)| (old, new.len())).eq(shape)
    }

    /// Where `old` is afterwards; a gap that the edit also used comes after its rows. The error is
    /// the lines that took the place of some of `old`.
    fn carry(&self, old: &Range<usize>) -> Result<Range<usize>, Range<usize>> {
        let (above, below) = self
            .changes
            .split_at(self.changes.partition_point(|(before, _)| before.end <= old.start));
        if let Some((_, after)) = below.first().filter(|(before, _)| overlap(before, old)) {
            return Err(after.clone());
        }
        let start =
            above.last().map_or(old.start, |(before, after)| after.end + (old.start - before.end));
        Ok(start..start + old.len())
    }
}

impl Splices<'_> {
    /// What a later edit of the same snapshot needs in order to [follow](Self::follow) this one.
    pub fn footprint(&self) -> Footprint {
        let (mut old_end, mut new_end) = (0, 0);
        let changes = self.as_slice().iter().map(|splice| {
            let start = new_end + (splice.old.start - old_end);
            (old_end, new_end) = (splice.old.end, start + splice.rows.len());
            (splice.old.clone(), start..new_end)
        });
        Footprint { changes: changes.collect(), rows: self.hash_of_rows() }
    }

    fn hash_of_rows(&self) -> Revision {
        Revision::of_pieces(self.as_slice().iter().map(|splice| splice.rows.joined()))
    }

    /// Carries the edit to `live`, which the known `edits` made from this snapshot. Nothing is
    /// compared, so repeated lines leave no doubt. An exact repeat of one of them is refused.
    pub fn follow<'l>(
        &self,
        edits: &[Footprint],
        live: &'l Text,
    ) -> Result<Splices<'l>, RebaseError> {
        let (mut carried, rows) = (self.as_slice().to_vec(), self.hash_of_rows());
        for edit in edits {
            if edit.is_of(&carried, rows) {
                return Err(RebaseError::Already);
            }
            for (splice, written) in carried.iter_mut().zip(self.as_slice()) {
                splice.old = edit
                    .carry(&splice.old)
                    .map_err(|near| RebaseError::Doubt { old: written.old.clone(), near })?;
            }
        }
        against(live, carried)
    }

    /// Carries the edit to `live`, which another writer made, if the text leaves no doubt.
    pub fn rebase<'l>(&self, live: &'l Text) -> Result<Splices<'l>, RebaseError> {
        if self.is_made_in(live) {
            return Err(RebaseError::Already);
        }
        let base = self.text();
        let mut alignment = None;
        let mut carry = |splice: &Splice| match splice.intent {
            Intent::Head if starts_with(live, &splice.rows) && !starts_with(base, &splice.rows) => {
                Err(RebaseError::Already)
            }
            Intent::Tail if ends_with(live, &splice.rows) && !ends_with(base, &splice.rows) => {
                Err(RebaseError::Already)
            }
            Intent::Head => Ok(0..0),
            Intent::Tail => Ok(live.line_count()..live.line_count()),
            Intent::Lines | Intent::EndWithNewline => {
                let alignment = match &mut alignment {
                    Some(known) => known,
                    unknown => unknown.insert(Alignment::new(base, live)?),
                };
                // Rows that only repeat their lines would let a retry land beside its first try.
                let core = splice.trimmed(base);
                let is_idle = core.does_nothing() && splice.intent == Intent::Lines;
                let carried = alignment
                    .carry(&splice.old)
                    .filter(|_| is_idle || alignment.carry(&core.old).is_some());
                carried.ok_or_else(|| RebaseError::Doubt {
                    old: splice.old.clone(),
                    near: alignment.between_kept_lines(&splice.old),
                })
            }
        };
        let carried = self
            .as_slice()
            .iter()
            .map(|splice| Ok(Splice { old: carry(splice)?, ..splice.clone() }));
        against(live, carried.collect::<Result<_, _>>()?)
    }

    /// Whether `live` is the result of this edit. Lines compare by their text, as in an alignment,
    /// but an edit that changes none of those must show in the final newline or the BOM.
    fn is_made_in(&self, live: &Text) -> bool {
        let result = self.apply();
        let has_its_lines = |text: &Text| {
            result.line_count() == text.line_count()
                && result.lines_from(0).eq(text.lines(0..text.line_count()))
        };
        !result.hunks().is_empty()
            && has_its_lines(live)
            && (!has_its_lines(self.text()) || with_lf(&result.to_text()) == with_lf(live.as_str()))
    }
}

/// Carrying keeps order, so this fails only if `live` is not what the caller said it is.
fn against(live: &Text, carried: Vec<Splice>) -> Result<Splices<'_>, RebaseError> {
    Splices::new(live, carried, SharedGap::InOrder).map_err(|_| RebaseError::TooDifferent)
}

fn starts_with(text: &Text, rows: &Rows) -> bool {
    text.lines(0..rows.len()).eq(rows.iter())
}

fn ends_with(text: &Text, rows: &Rows) -> bool {
    text.lines(text.line_count().saturating_sub(rows.len())..text.line_count()).eq(rows.iter())
}

/// The kept lines as ascending pairs of line *numbers*, so that the file's edges, which are always
/// kept, can be line 0 and the line after the last.
struct Alignment(Vec<(usize, usize)>);

impl Alignment {
    fn new(base: &Text, live: &Text) -> Result<Self, RebaseError> {
        let kept = kept_lines(base, live, WORK_LIMIT).ok_or(RebaseError::TooDifferent)?;
        let lines = kept.into_iter().map(|(base, live)| (base as usize + 1, live as usize + 1));
        Ok(Self(
            [(0, 0)]
                .into_iter()
                .chain(lines)
                .chain([(base.line_count() + 1, live.line_count() + 1)])
                .collect(),
        ))
    }

    /// The live number of line `first`, if the lines `first..=last` are kept and still contiguous.
    fn contiguous(&self, first: usize, last: usize) -> Option<usize> {
        let at = self.0.binary_search_by_key(&first, |&(base, _)| base).ok()?;
        let (live, span) = (self.0[at].1, last - first);
        (self.0.get(at + span) == Some(&(last, live + span))).then_some(live)
    }

    /// A range needs its own lines and one neighbour; a gap has no lines, and needs both.
    fn carry(&self, old: &Range<usize>) -> Option<Range<usize>> {
        let (above, below) = (old.start, old.end + 1);
        let start = if old.is_empty() {
            self.contiguous(above, below)?
        } else {
            self.contiguous(above, below - 1)
                .or_else(|| Some(self.contiguous(above + 1, below)? - 1))?
        };
        Some(start..start + old.len())
    }

    /// The live lines between the nearest kept lines above and below `old`.
    fn between_kept_lines(&self, old: &Range<usize>) -> Range<usize> {
        let above = self.0.partition_point(|&(base, _)| base <= old.start) - 1;
        let below = self.0.partition_point(|&(base, _)| base <= old.end);
        self.0[above].1..self.0[below].1 - 1
    }
}
