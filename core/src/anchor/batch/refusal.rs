//! Why a batch is refused, and how that goes on the wire. Clients match fragments of the messages.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::anchor::line::Anchor;
use crate::anchor::wire::{MAX_RESPONSE_BYTES, Window, response_line, wire_len};
use crate::text::hash::Revision;
use crate::text::lines::LineNumber;

/// Why a batch was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BatchError {
    /// The request is not one JSON object with known fields of the right types.
    #[error("invalid batch request: {0}")]
    Malformed(String),
    /// The request is too large.
    #[error("invalid batch request: more than {limit} {what}")]
    #[non_exhaustive]
    OverLimit {
        /// The limit.
        limit: usize,
        /// What it counts.
        what: &'static str,
    },
    /// An entry of `lines` holds an LF or a NUL.
    #[error("invalid batch request: an entry of lines is one line, with no LF or NUL: {0:?}")]
    NotALine(String),
    /// There is no edit.
    #[error("batch request contains no edits")]
    NoEdits,
    /// The proof's revision is not well formed.
    #[error("the proof's revision must be sha256: and 64 lower-case hex digits")]
    ProofRevision,
    /// An anchor of the proof is not well formed, or does not ascend.
    #[error("the proof's anchors must be N#HHH and strictly ascend, and {0:?} is not or does not")]
    ProofAnchor(String),
    /// One edit is at fault.
    #[error("edit {index}: {fault}")]
    #[non_exhaustive]
    Edit {
        /// Its index in the request.
        index: usize,
        /// What is wrong with it.
        fault: EditFault,
    },
    /// The proof is of another revision.
    #[error("the file has changed since the proof's revision was read; read it again")]
    StaleRevision {
        /// The file's revision.
        current: Revision,
    },
    /// The proof leaves out a line that an edit needs.
    #[error(
        "edit {failed}: the proof must have an anchor for every line that the edit consumes or attaches to"
    )]
    #[non_exhaustive]
    InsufficientProof {
        /// The edit's index.
        failed: usize,
        /// The file's revision.
        current: Revision,
    },
    /// Anchors do not match the file.
    #[error("an anchor is stale{}; remaps only tell what now has the same number, which may be another line", moved.as_deref().map(Moved::to_string).unwrap_or_default())]
    #[non_exhaustive]
    StaleAnchors {
        /// The first edit concerned.
        failed: Option<usize>,
        /// Each stale anchor, with the anchor now at its number.
        remaps: Vec<Remap>,
        /// The rows there now.
        window: Box<Window>,
        /// Where that edit's line went, when the hashes tell.
        moved: Option<Box<Moved>>,
        /// The file's revision.
        current: Revision,
    },
    /// A writer that takes no lock changed the file during the call.
    #[error("the file changed while the edit was being written; nothing was written")]
    SourceChanged {
        /// The file's revision, if it can be read.
        current: Option<Revision>,
    },
}

/// What can be wrong with one edit of a batch.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EditFault {
    /// `pos` is not well formed.
    #[error("invalid anchor {0:?}; copy it as N#HHH, with nothing around it")]
    Anchor(String),
    /// `end_pos` is not well formed.
    #[error("invalid end anchor {0:?}; copy it as N#HHH, with nothing around it")]
    EndAnchor(String),
    /// The range ends before it starts.
    #[error("start line {0} > end line {1}")]
    Reversed(LineNumber, LineNumber),
    /// `after` is false, or not on an insert.
    #[error("after belongs only on an insert, and only as true")]
    After,
    /// A replace has no `lines`.
    #[error("a replace needs lines; an empty array deletes")]
    ReplaceWithoutLines,
    /// A delete has `lines`.
    #[error("a delete takes no lines")]
    DeleteWithLines,
    /// An insert has `end_pos`.
    #[error("insert does not accept end_pos")]
    InsertWithEnd,
    /// An insert has no lines.
    #[error("insert requires non-empty content")]
    EmptyInsert,
    /// `op` is none of the three.
    #[error("unknown op {0:?}; use replace, delete or insert")]
    UnknownOp(String),
    /// The edit shares a line or a gap with an earlier one.
    #[error("it overlaps edit {other}; merge the two")]
    #[non_exhaustive]
    Overlap {
        /// The earlier edit's index.
        other: usize,
    },
    /// A row that was shown cut would replace the whole line.
    #[error(
        "a new line ends in the cut mark, so it would replace an over-long line with only its start"
    )]
    CutRow,
}

/// A stale anchor, and the anchor that has its line number now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Remap {
    pub(super) requested: Anchor,
    #[serde(serialize_with = "or_empty")]
    pub(super) current: Option<Anchor>,
}

fn or_empty<S: Serializer>(anchor: &Option<Anchor>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&anchor.as_ref().map(Anchor::to_string).unwrap_or_default())
}

/// The only line that has a stale anchor's hash. Hashes are short, so its text is given too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Moved {
    pub(super) from: Anchor,
    pub(super) to: Anchor,
    pub(super) text: String,
}

impl fmt::Display for Moved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, ": {} moved to line {}, now {} {:?}", self.from, self.to.line, self.to, self.text)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Response<'a> {
    ok: bool,
    error: &'static str,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    remaps: Option<&'a [Remap]>,
    failed: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    current_anchors: Option<&'a Window>,
    #[serde(skip_serializing_if = "Option::is_none")]
    current_revision: Option<Revision>,
}

impl BatchError {
    /// The response line, with as many remaps as fit.
    pub fn response(&self) -> String {
        let (error, failed, current_revision) = match *self {
            Self::Edit { index, .. } => ("invalid", Some(index), None),
            Self::StaleRevision { current } => ("stale", Some(0), Some(current)),
            Self::StaleAnchors { failed, current, .. } => ("stale", failed, Some(current)),
            Self::InsufficientProof { failed, current } => {
                ("insufficient_read_proof", Some(failed), Some(current))
            }
            Self::SourceChanged { current } => ("source_changed_before_commit", None, current),
            _ => ("invalid", None, None),
        };
        let failed = failed.map_or(-1, |index| index as i64);
        let mut response = Response {
            ok: false,
            error,
            message: self.to_string(),
            remaps: None,
            failed,
            current_anchors: None,
            current_revision,
        };
        if let Self::StaleAnchors { remaps, window, .. } = self {
            response.remaps = Some(&[]);
            response.current_anchors = Some(window);
            let mut used = wire_len(&response);
            let fitting = remaps.iter().take_while(|remap| {
                // A comma goes with each remap but one, and the newline with that one.
                used += wire_len(remap) + 1;
                used <= MAX_RESPONSE_BYTES
            });
            response.remaps = Some(&remaps[..fitting.count()]);
        }
        response_line(&response)
    }
}
