//! A simulation of callers, outside writers and faults.

pub(crate) mod disk;
