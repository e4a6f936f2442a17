//! The seam between the engine and the file system: every call of a commit, and every write to
//! the store, goes through [`attempt`], where a test can fail it. Every sync goes through [`sync`],
//! where a test learns what a power cut could still take.

use std::fs::File;
use std::io;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use super::error::DiskError;
use super::platform;
pub(crate) use super::step::Step;

pub(crate) fn attempt<T>(step: Step, call: impl FnOnce() -> io::Result<T>) -> Result<T, DiskError> {
    #[cfg(any(test, feature = "simulation"))]
    let call = || hook::run(step).and_then(|()| call());
    call().map_err(|source| DiskError::Io { action: step.action(), source })
}

/// What a sync makes safe from a power cut.
#[derive(Clone, Copy)]
pub(crate) enum Durable<'a> {
    /// The file's bytes and metadata, but not its name.
    File(&'a File),
    /// The names in the folder.
    Folder(&'a Path),
    /// All of the file system that the file is on. This fails where it cannot be relied on.
    FileSystem(&'a File),
}

#[cfg_attr(test, track_caller)]
pub(crate) fn sync(step: Step, what: Durable) -> Result<(), DiskError> {
    #[cfg(any(test, feature = "simulation"))]
    let caller = std::panic::Location::caller();
    attempt(step, || {
        #[cfg(any(test, feature = "simulation"))]
        if let Some(synced) = hook::run_sync(what, caller) {
            return synced;
        }
        match what {
            Durable::File(file) => platform::sync_file(file),
            Durable::Folder(path) => platform::sync_folder(path),
            Durable::FileSystem(file) => platform::sync_file_system(file),
        }
    })
}

/// Waits for another process, and gives the time that has passed.
pub(super) fn sleep(time: Duration) -> Duration {
    #[cfg(any(test, feature = "simulation"))]
    if let Some(passed) = hook::SLEEP.with_borrow(|sleep| Some(sleep.as_ref()?(time))) {
        return passed;
    }
    let start = Instant::now();
    thread::sleep(time);
    start.elapsed()
}

#[cfg(any(test, feature = "simulation"))]
pub(crate) mod hook {
    use std::cell::{Cell, RefCell};
    use std::io;
    use std::panic::Location;
    use std::time::Duration;

    use super::{Durable, Step};

    /// The line of the engine that asks for a sync.
    pub type SyncSite = &'static Location<'static>;

    type Hook = Box<dyn FnMut(Step) -> io::Result<()>>;
    type SyncHook = Box<dyn FnMut(Durable, SyncSite) -> io::Result<()>>;
    type Sleep = Box<dyn Fn(Duration) -> Duration>;

    thread_local! {
        static HOOK: RefCell<Option<Hook>> = const { RefCell::new(None) };
        static SYNC_HOOK: RefCell<Option<SyncHook>> = const { RefCell::new(None) };
        /// False plays a system that cannot exchange two names.
        pub static CAN_EXCHANGE: Cell<bool> = const { Cell::new(true) };
        /// True plays a signal that has come during a commit, for this thread alone.
        pub static IS_SIGNALLED: Cell<bool> = const { Cell::new(false) };
        /// Takes the place of this thread's waits.
        pub static SLEEP: RefCell<Option<Sleep>> = const { RefCell::new(None) };
    }

    pub(super) fn run_sync(what: Durable, site: SyncSite) -> Option<io::Result<()>> {
        SYNC_HOOK.with_borrow_mut(|hook| Some(hook.as_mut()?(what, site)))
    }

    /// Runs `call` with `hook` in place of each of this thread's syncs.
    #[cfg(unix)]
    pub fn with_syncs<T>(
        hook: impl FnMut(Durable, SyncSite) -> io::Result<()> + 'static,
        call: impl FnOnce() -> T,
    ) -> T {
        SYNC_HOOK.set(Some(Box::new(hook)));
        let outcome = call();
        SYNC_HOOK.set(None);
        outcome
    }

    pub(super) fn run(step: Step) -> io::Result<()> {
        HOOK.with_borrow_mut(|hook| hook.as_mut().map_or(Ok(()), |hook| hook(step)))
    }

    /// Runs `call` with `hook` before each of this thread's file-system calls. The hook may fail it.
    pub fn hooked<T>(
        hook: impl FnMut(Step) -> io::Result<()> + 'static,
        call: impl FnOnce() -> T,
    ) -> T {
        HOOK.set(Some(Box::new(hook)));
        let outcome = call();
        HOOK.set(None);
        outcome
    }
}
