//! Splices, the one kind of change: applying, mapping and showing them.

mod changed;
pub(crate) mod compare;
pub(crate) mod diff;
pub(crate) mod line_map;
pub(crate) mod rewrite;
pub(crate) mod splice;
pub(crate) mod view;
