//! `batch`: checking a request against a snapshot, rule by rule, and reporting the result.

mod refusal;
mod request;

use std::ops::Range;

use serde::Serialize;

pub use refusal::{BatchError, EditFault, Moved, Remap};
pub use request::{BatchRequest, MAX_BATCH_BYTES};
use request::{Edit, Proof};

use crate::anchor::line::Anchor;
use crate::anchor::wire::{CUT_MARK, Row, Window};
use crate::edit::rewrite::Rewrite;
use crate::edit::splice::{SharedGap, Splice, SpliceError, Splices};
use crate::text::hash::Revision;
use crate::text::lines::{LineNumber, Text, excerpt};

impl BatchRequest {
    /// Checks the request against `text` and lowers it. `revision` gives the text's revision; it
    /// is called only for a proof or a refusal.
    pub fn lower<'t>(
        &self,
        text: &'t Text,
        revision: impl Fn() -> Revision,
    ) -> Result<Splices<'t>, BatchError> {
        if self.proof.is_some()
            && self.claimed_revision().ok_or(BatchError::ProofRevision)? != revision()
        {
            return Err(BatchError::StaleRevision { current: revision() });
        }
        let edits = self.edits()?;
        if let Some(proof) = &self.proof {
            check_proof(proof, &edits, text, revision())?;
        }
        if let Some(failed) =
            edits.iter().position(|edit| edit.anchors().any(|anchor| !anchor.is_current(text)))
        {
            let remaps = remaps(edits.iter().flat_map(Edit::anchors), text);
            let (window, moved) =
                (window(text, edits[failed].witnessed()), moved(&edits[failed], text));
            return Err(BatchError::StaleAnchors {
                failed: Some(failed),
                remaps,
                window: Box::new(window),
                moved,
                current: revision(),
            });
        }
        let list = edits
            .iter()
            .map(|edit| Splice::new(edit.old.clone(), edit.rows.iter().collect()))
            .collect();
        let splices = Splices::new(text, list, SharedGap::Refuse).map_err(|error| match error {
            SpliceError::Overlap(other, index) => {
                BatchError::Edit { index, fault: EditFault::Overlap { other } }
            }
            SpliceError::Outside(_) => {
                unreachable!("every anchor is current, so its line is in the file")
            }
        })?;
        match edits.iter().position(|edit| writes_back_a_cut_row(edit, text)) {
            Some(index) => Err(BatchError::Edit { index, fault: EditFault::CutRow }),
            None => Ok(splices),
        }
    }
}

fn check_proof(
    proof: &Proof,
    edits: &[Edit],
    text: &Text,
    current: Revision,
) -> Result<(), BatchError> {
    if proof.anchors.is_empty() {
        return Err(BatchError::InsufficientProof { failed: 0, current });
    }
    let mut anchors: Vec<Anchor> = Vec::with_capacity(proof.anchors.len());
    for written in &proof.anchors {
        let ascending = Anchor::parse(written)
            .filter(|anchor| anchors.last().is_none_or(|last| last.line < anchor.line));
        anchors.push(ascending.ok_or_else(|| BatchError::ProofAnchor(excerpt(written)))?);
    }
    let remaps = remaps(anchors.iter().copied(), text);
    if let Some(line) = remaps.first().map(|remap| remap.requested.line.index()) {
        let failed = edits.iter().position(|edit| edit.witnessed().contains(&line));
        return Err(BatchError::StaleAnchors {
            failed,
            remaps,
            window: Box::new(window(text, line..line + 1)),
            moved: None,
            current,
        });
    }
    // The anchors ascend strictly, so a range is covered when it holds as many as it has lines.
    let before = |index| anchors.partition_point(|anchor| anchor.line.index() < index);
    match edits
        .iter()
        .map(Edit::witnessed)
        .position(|lines| before(lines.end) - before(lines.start) != lines.len())
    {
        Some(failed) => Err(BatchError::InsufficientProof { failed, current }),
        None => Ok(()),
    }
}

fn remaps(anchors: impl Iterator<Item = Anchor>, text: &Text) -> Vec<Remap> {
    let all = anchors.map(|requested| Remap { requested, current: requested.current(text) });
    all.filter(|remap| remap.current != Some(remap.requested)).collect()
}

/// The window around `lines`, kept inside the file.
fn window(text: &Text, lines: Range<usize>) -> Window {
    let [first, last] =
        [lines.start, lines.end - 1].map(|index| index.min(text.line_count().saturating_sub(1)));
    Window::new(first, last - first + 1, text.line_count(), |start| {
        text.lines(start..text.line_count())
    })
}

/// Where the edit's first line went, if only one line has its hash and its last line went as far.
fn moved(edit: &Edit, text: &Text) -> Option<Box<Moved>> {
    let to = edit.pos.find(text).filter(|&found| found != edit.pos)?;
    let end_agrees = edit.end_pos.is_none_or(|end| {
        let index = to.line.index().saturating_add(end.line.index() - edit.pos.line.index());
        // A line with no word hashes its number too, so it is hashed as if it had not moved.
        text.line(index).is_some_and(|line| Anchor::of(end.line, line) == end)
    });
    let text = excerpt(text.line(to.line.index())?);
    end_agrees.then(|| Box::new(Moved { from: edit.pos, to, text }))
}

fn writes_back_a_cut_row(edit: &Edit, text: &Text) -> bool {
    let mut consumed = edit.old.clone().zip(text.lines(edit.old.clone()));
    edit.rows.iter().any(|row| row.ends_with(CUT_MARK))
        && consumed.any(|(index, line)| Row::new(index, line).is_over_long())
}

/// The answer to a batch that passed every check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BatchReport {
    ok: bool,
    first_changed_line: LineNumber,
    last_changed_line: LineNumber,
    lines_added: usize,
    lines_deleted: usize,
    edits_applied: usize,
    content_changed: bool,
    revision: Revision,
    edit_deltas: Vec<EditDelta>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_anchors: Option<Window>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    checked: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
struct EditDelta {
    old_start: LineNumber,
    old_end: usize,
    delta: i64,
}

/// Whether a batch is written or only checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BatchMode {
    /// Write it.
    Apply,
    /// `--check`.
    Check,
}

impl BatchReport {
    /// The report on `splices` and their `rewrite`; `revision` is the file's after the call.
    pub fn new(splices: &Splices, rewrite: &Rewrite, mode: BatchMode, revision: Revision) -> Self {
        let splices = splices.as_slice();
        let (mut lines_added, mut lines_deleted, mut end) = (0, 0, 0);
        for splice in splices {
            let start = splice.old.start + lines_added - lines_deleted;
            end = end.max(start + splice.rows.len().max(splice.old.len()));
            lines_added += splice.rows.len();
            lines_deleted += splice.old.len();
        }
        let first = splices.first().map_or(0, |splice| splice.old.start);
        let delta = |splice: &Splice| EditDelta {
            old_start: LineNumber::of(splice.old.start),
            old_end: splice.old.end,
            delta: splice.rows.len() as i64 - splice.old.len() as i64,
        };
        let window = || {
            Window::new(first, (end - first).max(lines_added), rewrite.line_count(), |start| {
                rewrite.lines_from(start)
            })
        };
        Self {
            ok: true,
            first_changed_line: LineNumber::of(first),
            last_changed_line: LineNumber::of(end.saturating_sub(1)),
            lines_added,
            lines_deleted,
            edits_applied: splices.len(),
            content_changed: !rewrite.hunks().is_empty(),
            revision,
            edit_deltas: splices.iter().map(delta).collect(),
            updated_anchors: (mode == BatchMode::Apply).then(window),
            checked: mode == BatchMode::Check,
        }
    }
}
