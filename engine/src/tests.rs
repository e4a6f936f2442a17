//! Tests that need the seam in front of the file system.

mod faults;

use std::cell::RefCell;
use std::io;

use crate::disk::seam::Step;

type Hook = Box<dyn FnMut(Step) -> io::Result<()>>;

thread_local! {
    static HOOK: RefCell<Option<Hook>> = const { RefCell::new(None) };
}

/// Runs before each file-system call of this thread, and may fail it.
pub(crate) fn interpose(step: Step) -> io::Result<()> {
    HOOK.with_borrow_mut(|hook| hook.as_mut().map_or(Ok(()), |hook| hook(step)))
}

/// Runs `call` with `hook` before each of its file-system calls.
fn hooked<T>(hook: impl FnMut(Step) -> io::Result<()> + 'static, call: impl FnOnce() -> T) -> T {
    HOOK.set(Some(Box::new(hook)));
    let outcome = call();
    HOOK.set(None);
    outcome
}
