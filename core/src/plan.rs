//! The planner: a pure function from a call's targets, the versions of its files and their recorded
//! steps to a [`Plan`]. All that decides where an edit lands is here or below.
//!
//! Each target is **lowered** against the version that its tag names, **carried** through the steps
//! since then, and **reviewed**; it then becomes a step itself, so a later target of the same call
//! goes through it as through any other.
//!
//! This module is the interface between this crate and `hledit-engine`, and changes with the two.

mod change;
mod document;
mod excerpt;
mod line_edit;
mod lower;
mod outcome;
mod picture;
mod planner;
mod request;
mod revert;
mod review;
mod route;
mod workspace;

pub use excerpt::{ExcerptRow, HunkExcerpt};
pub use outcome::{Edge, Fault, FileChange, Notice, Outcome, Plan, Refusal, Staleness};
pub use planner::plan;
pub use request::{Edit, File, Found, Mode, Request, Revert, RowChecks, Target, Version};

pub use crate::edit::line_map::LineMap;
pub use crate::history::carry::{Conflict, Obstacle};
pub use crate::history::steps::{CallId, Fingerprint, History, Sighting, Step, StepId};
