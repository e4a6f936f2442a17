//! The one way in which the tag protocol changes files: gather, plan, commit.
//!
//! A verb turns its request into [`Job`]s. [`Files`] locks and reads their paths, asks the core's
//! planner, and commits its plan. What comes back is data, for `render`.

mod admit;
pub(crate) mod changes;
mod commit;
mod files;
mod gather;
mod job;
mod layout;
pub(crate) mod lsp_notes;
#[cfg(feature = "syntax")]
mod names;
mod outcome;
mod past;
mod record;
pub(crate) mod report;
mod resend;
mod reviews;
mod segments;

pub(crate) use files::Files;
pub(crate) use job::{Atomicity, Job, NextView, Options, Place};
pub(crate) use outcome::{Progress, stale_reason};
pub(crate) use past::Past;
pub(crate) use segments::{run, run_held, run_idle};
