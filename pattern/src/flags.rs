//! The flags that a group such as `(?is)` sets.

use crate::case::Case;

#[derive(Clone, Copy)]
pub(crate) struct Flags {
    /// `i`.
    pub(crate) case: Case,
    /// `m`: whether `^` and `$` hold on every line. As in ripgrep, it starts out set.
    pub(crate) line_anchors: bool,
    /// `s`.
    pub(crate) dot_takes_lf: bool,
    /// `U`: whether repeats are lazy, and a `?` after one makes it greedy.
    pub(crate) lazy: bool,
}

impl Flags {
    pub(crate) fn new(case: Case) -> Self {
        Self { case, line_anchors: true, dot_takes_lf: false, lazy: false }
    }
}
