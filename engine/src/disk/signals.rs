//! Making a request to end the process (INT, TERM, HUP) wait for the commits that are under way.
//!
//! Only a signal that would end the process at once is caught, and only while a commit runs. One
//! that the program handles or ignores is left alone. When the last commit of any thread is over,
//! the default action is put back, and a signal that came meanwhile is raised again.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};

use super::error::DiskError;

static DEFERRALS: AtomicUsize = AtomicUsize::new(0);
static CHANGING_HANDLERS: Mutex<()> = Mutex::new(());

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    static HAS_RENAMED: Cell<bool> = const { Cell::new(false) };
}

/// While one lives, the signals wait. It stays on its thread, where several can nest.
pub(crate) struct Deferral(PhantomData<*const ()>);

impl Deferral {
    pub fn begin() -> Self {
        let _turn = CHANGING_HANDLERS.lock().unwrap_or_else(PoisonError::into_inner);
        DEPTH.set(DEPTH.get() + 1);
        if DEFERRALS.fetch_add(1, SeqCst) == 0 {
            system::catch();
        }
        Self(PhantomData)
    }

    /// Whether a signal would wait for this thread.
    #[cfg(all(unix, any(test, feature = "simulation")))]
    pub fn is_in_force() -> bool {
        DEPTH.get() > 0
    }

    /// The last moment to give up. From here to the end of the thread's outermost deferral, a
    /// signal stops nothing.
    pub(super) fn before_first_rename(&self) -> Result<(), DiskError> {
        check().map(|()| HAS_RENAMED.set(true))
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        let _turn = CHANGING_HANDLERS.lock().unwrap_or_else(PoisonError::into_inner);
        DEPTH.set(DEPTH.get() - 1);
        HAS_RENAMED.set(HAS_RENAMED.get() && DEPTH.get() > 0);
        if DEFERRALS.fetch_sub(1, SeqCst) == 1 {
            system::release();
        }
    }
}

/// Refuses if a signal is waiting, and this thread has changed no file yet.
pub(super) fn check() -> Result<(), DiskError> {
    let is_waiting = system::is_waiting();
    #[cfg(any(test, feature = "simulation"))]
    let is_waiting = is_waiting || super::seam::hook::IS_SIGNALLED.get();
    if is_waiting && !HAS_RENAMED.get() { Err(DiskError::Interrupted) } else { Ok(()) }
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "neither std nor rustix can look at a handler and put it back")]
mod system {
    use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
    use std::{mem, ptr};

    use libc::{SIG_DFL, SIGHUP, SIGINT, SIGTERM, c_int, sighandler_t};

    const SIGNALS: [c_int; 3] = [SIGINT, SIGTERM, SIGHUP];

    static WAITING: AtomicI32 = AtomicI32::new(0);

    fn ours() -> sighandler_t {
        // A function may have several addresses, and a static has one value.
        static HANDLER: extern "C" fn(c_int) = note;
        HANDLER as sighandler_t
    }

    fn handler(signal: c_int) -> sighandler_t {
        // SAFETY: zeros are a valid `sigaction`, which the call only fills in.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut action);
            action.sa_sigaction
        }
    }

    fn replace(from: sighandler_t, to: sighandler_t) {
        for signal in SIGNALS.into_iter().filter(|&signal| handler(signal) == from) {
            // SAFETY: `to` is the default action or `note`, whose calls are all safe in a handler.
            unsafe {
                let mut action: libc::sigaction = mem::zeroed();
                (action.sa_sigaction, action.sa_flags) = (to, libc::SA_RESTART);
                libc::sigaction(signal, &action, ptr::null_mut());
            }
        }
    }

    extern "C" fn note(signal: c_int) {
        // A handler that the program set during a commit may call the one that it found there.
        if [ours(), SIG_DFL].contains(&handler(signal)) {
            WAITING.store(signal, SeqCst);
            if super::DEFERRALS.load(SeqCst) == 0 {
                release();
            }
        }
    }

    pub fn catch() {
        replace(SIG_DFL, ours());
    }

    pub fn release() {
        replace(ours(), SIG_DFL);
        if let signal @ 1.. = WAITING.swap(0, SeqCst) {
            // SAFETY: neither call takes a pointer.
            unsafe { libc::kill(libc::getpid(), signal) };
        }
    }

    pub fn is_waiting() -> bool {
        WAITING.load(SeqCst) != 0
    }
}

/// Windows calls each console handler in turn, on a new thread, and then ends the process. Ours
/// cannot know if a later one will keep it alive, so it holds the event up and stops no commit.
#[cfg(windows)]
#[expect(unsafe_code, reason = "std has no console handlers")]
mod system {
    use std::sync::atomic::Ordering::SeqCst;
    use std::thread;
    use std::time::Duration;

    use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;

    extern "system" fn wait_and_pass_on(_event: u32) -> i32 {
        while super::DEFERRALS.load(SeqCst) > 0 {
            thread::sleep(Duration::from_millis(1));
        }
        0
    }

    pub fn catch() {
        // SAFETY: the handler is a function of the right type, which lives as long as the program.
        unsafe { SetConsoleCtrlHandler(Some(wait_and_pass_on), 1) };
    }

    pub fn release() {
        // SAFETY: as above.
        unsafe { SetConsoleCtrlHandler(Some(wait_and_pass_on), 0) };
    }

    pub fn is_waiting() -> bool {
        false
    }
}
