//! Lowering one job to splices, and the last look at them before they are applied.

use std::path::Path;

use hledit_core::{CUT_MARK, Matches, Ops, Splices, Text, excerpt, replace_content};

use super::Rows;
use super::job::{Action, Job};
use crate::error::ErrorKind;
use crate::render::numbers;
use crate::request::Change;
use crate::syntax::{self, Parsed, Repair};

/// Of each kind of warning, one target gives at most this many.
const MAX_WARNINGS: usize = 100;

/// A job whose own text has been checked, ready to be lowered against a version.
pub(super) enum Lowering<'j> {
    Ops(Ops),
    Content {
        old: &'j str,
        new: &'j str,
        matches: Matches,
    },
    #[cfg(feature = "syntax")]
    Ready(&'j [hledit_core::Splice]),
}

impl<'j> Lowering<'j> {
    pub fn of(job: &'j Job, rows: Rows) -> Result<Self, ErrorKind> {
        let (lowering, pasted, written) = match &job.action {
            Action::Requested(Change::Ops(source)) => {
                let ops = Ops::parse(source)?;
                let pasted = ops.pasted_row();
                (Self::Ops(ops), pasted, source)
            }
            Action::Requested(Change::Content { old, new, all }) => {
                let cut_row = |text: &'j str| text.lines().find(|line| line.ends_with(CUT_MARK));
                let pasted = cut_row(new).filter(|_| cut_row(old).is_none()).map(excerpt);
                (
                    Self::Content {
                        old,
                        new,
                        matches: if *all { Matches::All } else { Matches::Only },
                    },
                    pasted,
                    new,
                )
            }
            #[cfg(feature = "syntax")]
            Action::Ready(splices) => return Ok(Self::Ready(splices)),
        };
        match pasted {
            Some(row) if rows == Rows::Checked => Err(ErrorKind::PastedLabels(row)),
            _ if written.contains('\0') => Err(ErrorKind::NewTextBinary),
            _ => Ok(lowering),
        }
    }

    /// A block op leaves the file's tree in `parsed`.
    pub fn lower<'t>(
        &self,
        path: &Path,
        text: &'t Text,
        parsed: &mut Option<Parsed<'t>>,
        warnings: &mut Vec<String>,
    ) -> Result<Splices<'t>, ErrorKind> {
        match self {
            Self::Ops(ops) => ops.lower(text, |line| {
                let parsed = match &mut *parsed {
                    Some(parsed) => parsed,
                    unparsed => unparsed.insert(Parsed::new(path, text)?),
                };
                let lines = parsed.block(line)?;
                if warnings.len() < MAX_WARNINGS {
                    warnings.push(format!(
                        "block {line} is lines {}..{}",
                        lines.start + 1,
                        lines.end
                    ));
                }
                Ok(lines)
            }),
            Self::Content { old, new, matches } => Ok(replace_content(text, old, new, *matches)?),
            #[cfg(feature = "syntax")]
            Self::Ready(splices) => {
                hledit_core::Splices::new(text, splices.to_vec(), hledit_core::SharedGap::InOrder)
                    .map_err(|_| crate::disk::DiskError::Changed.into())
            }
        }
    }

    /// A content edit quotes lines only to find its place, and must leave them as they are.
    pub fn narrow<'t>(&self, splices: Splices<'t>) -> Splices<'t> {
        if matches!(self, Self::Content { .. }) { splices.minimal() } else { splices }
    }

    /// Probes the result's syntax. Only rows that were written as ops are ever repaired.
    pub fn review<'t>(
        &self,
        path: &Path,
        splices: Splices<'t>,
        parsed: Option<Parsed>,
        rows: Rows,
        warnings: &mut Vec<String>,
    ) -> Splices<'t> {
        let doubted = matches!(self, Self::Ops(_)) && rows == Rows::Checked;
        let repair = if doubted { Repair::Allowed } else { Repair::Never };
        let (splices, found) = match parsed {
            Some(parsed) => parsed.review(path, splices, repair),
            None => syntax::review(path, splices, repair),
        };
        warnings.extend(found);
        if doubted {
            warnings.extend(repeated_edges(&splices).take(MAX_WARNINGS));
        }
        splices
    }
}

/// Warns of a replace that starts or ends with a copy of the line just outside it, which the line
/// that it replaces was not: the usual sign of a range that is one line short.
fn repeated_edges<'a>(splices: &'a Splices) -> impl Iterator<Item = String> + 'a {
    let (text, list) = (splices.text(), splices.as_slice());
    let is_consumed = move |index: usize| {
        list.get(list.partition_point(|splice| splice.old.end <= index))
            .is_some_and(|splice| splice.old.contains(&index))
    };
    list.iter().filter(|splice| !splice.old.is_empty()).flat_map(move |splice| {
        let (old, mut rows) = (&splice.old, splice.rows.iter());
        let first = rows.next();
        let edges = [("first", first, old.start.checked_sub(1), old.start), ("last", rows.next_back().or(first), Some(old.end), old.end - 1)];
        edges.into_iter().filter_map(move |(edge, row, outside, inside)| {
            let (row, outside) = (row?, outside?);
            let repeats = !row.trim().is_empty() && text.line(outside) == Some(row) && text.line(inside) != Some(row) && !is_consumed(outside);
            repeats.then(|| format!("The {edge} row for old {} repeats old line {} beside it, so that line is there twice now", numbers(old), outside + 1))
        })
    })
}
