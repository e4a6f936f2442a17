//! A bound on the oracle's work in one day. Kills and twins can multiply its accounts without end.

use std::cell::Cell;

const STEPS: usize = 20_000;

thread_local! {
    static USED: Cell<usize> = const { Cell::new(0) };
}

pub fn renew() {
    USED.set(0);
}

/// Counts a step. If there is none left, the caller finds no account.
pub fn take_step() -> bool {
    USED.set(USED.get() + 1);
    !is_spent()
}

/// Whether the oracle has left accounts out, so that its objections mean nothing.
pub fn is_spent() -> bool {
    USED.get() > STEPS
}
