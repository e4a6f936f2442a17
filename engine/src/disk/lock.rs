//! Locks between hledit processes. The system drops a lock when its process dies.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Duration;

use super::error::{DiskError, LOCK_WAIT};
use super::platform;
use super::seam::{Step, attempt, sleep};
use super::signals;

const FIRST_PAUSE: Duration = Duration::from_micros(100);
const LONGEST_PAUSE: Duration = Duration::from_millis(4);

/// A lock lasts while both this and its file are alive.
pub(crate) enum Lock {
    Taken {
        _guard: platform::Lock,
    },
    /// The file system has no locks.
    Unsupported,
}

/// Locks `file`, which is open at `path`; `None` if another process has the lock.
pub(super) fn try_lock(file: &File, path: &Path) -> Result<Option<Lock>, DiskError> {
    try_with(|| platform::try_lock(file, path))
}

/// Waits for the lock of `file`, which is open for writing at `path`.
pub(crate) fn lock_file(file: &File, path: &Path) -> Result<Lock, DiskError> {
    wait_with(|| platform::try_lock(file, path))
}

/// Waits for the lock of `path` without opening it, which would block the holder's rename.
#[cfg(windows)]
pub(super) fn lock_name(path: &Path) -> Result<Lock, DiskError> {
    wait_with(|| platform::try_lock_name(path))
}

type Tried = io::Result<Option<platform::Lock>>;

fn try_with(lock: impl Fn() -> Tried) -> Result<Option<Lock>, DiskError> {
    match attempt(Step::Lock, lock) {
        Err(DiskError::Io { source, .. }) if platform::lacks_locks(&source) => {
            Ok(Some(Lock::Unsupported))
        }
        locked => Ok(locked?.map(|_guard| Lock::Taken { _guard })),
    }
}

fn wait_with(lock: impl Fn() -> Tried) -> Result<Lock, DiskError> {
    let mut backoff = Backoff::new(LOCK_WAIT);
    loop {
        if let Some(lock) = try_with(&lock)? {
            return Ok(lock);
        }
        backoff.pause_or(DiskError::Busy)?;
    }
}

/// Ever longer pauses between tries, up to a total that counts from the first pause.
pub(super) struct Backoff {
    left: Duration,
    next: Duration,
}

impl Backoff {
    pub fn new(total: Duration) -> Self {
        Self { left: total, next: FIRST_PAUSE }
    }

    pub fn is_over(&self) -> bool {
        self.left.is_zero()
    }

    /// Sleeps, or gives `error` if the time is up. A signal that is waiting ends the pauses too.
    pub fn pause_or(&mut self, error: DiskError) -> Result<(), DiskError> {
        if self.is_over() {
            return Err(error);
        }
        signals::check()?;
        self.left = self.left.saturating_sub(sleep(self.next));
        self.next = (self.next * 2).min(LONGEST_PAUSE);
        Ok(())
    }
}
