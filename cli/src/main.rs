//! The `hledit` command: arguments in, text out. All editing is in `hledit-engine`.

mod anchor_verbs;
mod args;
mod host_verbs;
#[cfg(feature = "mcp")]
mod mcp;
mod output;
mod patch_verbs;
mod tag_verbs;

use std::env;
use std::process::ExitCode;

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    grow_heaps_in_large_steps();
    let args = patch_verbs::with_implied_verb(env::args_os().collect());
    let words = args.get(1..).unwrap_or_default();
    let status = host_verbs::try_hook(words).or_else(|| anchor_verbs::run(words));
    ExitCode::from(status.unwrap_or_else(|| tag_verbs::run(args)))
}

/// glibc grows a second thread's heap by one system call for each page, which is a fifth of the time
/// of a large parse. Pages that are never touched cost no memory.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "std has no way to tune the allocator")]
fn grow_heaps_in_large_steps() {
    // SAFETY: it takes two integers, and no other thread runs yet.
    unsafe { libc::mallopt(libc::M_TOP_PAD, 32 << 20) };
}
