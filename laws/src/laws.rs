//! The laws that SPEC.md names. Each function panics if its law is broken.
//!
//! | Law | Functions |
//! |---|---|
//! | `round-trip` | [`text::round_trip`] |
//! | `untouched`, `fresh-read`, `readable`, `diff-applies` | [`rewrite`] |
//! | `model` | [`batch::model`], [`target::model`], [`page::model`], [`pattern`], [`history`], [`session`] |
//! | `any-order` | [`batch::any_order`] |
//! | `preview` | [`batch::model`], [`engine::preview`] |
//! | `one-edit` | [`target::one_edit`] |
//! | `recovery` | [`target::recovery`] |
//! | `lineage`, `undo` | [`history`], through the [`planner`] and the [`engine`] |
//! | `own-work` | [`callers::own_work`] |
//! | `at-most-once` | [`history`], [`target::at_most_once`], [`target::at_most_once_carried`] |
//! | `ops-round-trip` | [`text::ops_round_trip`], [`text::patch_round_trip`] |
//! | `diff-as-patch`, `one-place` | [`hunks`] |
//! | `total` | All of them, with overflow checks and under the fuzzer's memory limit |

pub mod batch;
pub mod callers;
pub mod engine;
pub mod history;
pub mod hunks;
pub mod page;
pub mod pattern;
pub mod planner;
pub mod rewrite;
pub mod session;
pub mod target;
pub mod text;

use std::fmt::Debug;

use hledit_core::Text;

use crate::model::text::File;

/// One version of a file, as the core has it and as the model has it.
pub struct Version {
    /// The core's.
    pub text: Text,
    /// The model's.
    pub file: File,
}

impl Version {
    /// `source` must have no NUL.
    pub fn new(source: &str) -> Self {
        Self { text: Text::new(source).expect("text with no NUL"), file: File::new(source) }
    }
}

impl Debug for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.text.as_str().fmt(f)
    }
}

/// Prints the input if a law fails, or the core panics, while this is in scope.
struct Input<T: Debug>(T);

impl<T: Debug> Drop for Input<T> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("input: {:?}", self.0);
        }
    }
}
