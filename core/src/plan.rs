//! The planner: a pure function from a call's targets, the versions of its files and their recorded
//! steps to a [`Plan`]. All that decides where an edit lands is here or below.
//!
//! Each target is **lowered** against the version that its tag names, **carried** through the steps
//! since then, and **reviewed**; it then becomes a step itself, so a later target of the same call
//! goes through it as through any other.
//!
//! The caller reads the files and writes the results; [`plan()`] only computes. Here another writer
//! has put a line at the top since the edit's author read the file:
//!
//! ```
//! use hledit_core::plan::{Edit, File, Request, Target, Utf8, Version, plan};
//! use hledit_core::{FileHash, Ops};
//!
//! let read = Utf8::new("red\r\nblue\r\n")?;
//! let live = Utf8::new("# colours\r\nred\r\nblue\r\n")?;
//!
//! let tag = FileHash::Tag(read.revision().tag());
//! let targets = [Target::new(0, Some(tag), Edit::Ops(Ops::parse("insert after 1:\n+green")))];
//! let files = [File::new("colours.txt", live).with_snapshot(read)];
//! let plan = plan(&Request::new(&files, &targets));
//!
//! assert!(plan.refusal.is_none());
//! let new = plan.changes[0].new.as_ref().expect("the file stays");
//! assert_eq!(new.text().as_str(), "# colours\r\nred\r\ngreen\r\nblue\r\n");
//! assert_eq!(plan.outcomes[0].first_changed_line, Some(3));
//! # Ok::<(), hledit_core::TextError>(())
//! ```

mod assumed;
mod document;
mod effect;
mod excerpt;
mod line_edit;
mod lower;
mod net_change;
mod outcome;
mod pairs;
mod planner;
mod request;
mod revert;
mod review;
mod route;
mod utf8;
mod workspace;

pub use excerpt::{ExcerptRow, HunkExcerpt};
pub use net_change::{Archive, NamedText, Net, Tangle, git_diff};
pub use outcome::{Edge, Fault, FileChange, Notice, Outcome, Plan, Refusal, Staleness};
pub use planner::plan;
pub use request::{Edit, File, Found, Mode, Request, Revert, RowChecks, Target, Version};
pub use utf8::Utf8;

pub use crate::edit::line_map::LineMap;
pub use crate::history::calls::{
    CallFacts, CallsFault, MAX_SPAN_CALLS, is_undone, span, undo_choices,
};
pub use crate::history::carry::{Conflict, Obstacle};
pub use crate::history::lineage::{Lineage, MAX_RENAMES, RecordedEdit};
pub use crate::history::log::{
    Arrival, CallState, CallerId, Event, FileId, Handover, PathChange, PathKey, Seen, Succession,
    Viewer, departure, occupant, successions,
};
pub use crate::history::steps::{CallId, Fingerprint, History, Sighting, Step, StepId};
