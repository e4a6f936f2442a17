//! Who makes a call.

use std::env;
use std::hash::{BuildHasher, RandomState};

/// Where agent hosts put the ID of the conversation, for the commands that they run.
const HOST_VARIABLES: [&str; 4] =
    ["CODEX_THREAD_ID", "CODEX_SESSION_ID", "CLAUDE_CODE_SESSION_ID", "PI_SESSION_ID"];

/// The caller that this process runs for: `HLEDIT_CALLER` if that is set, else the ID of the
/// conversation that an agent host gives its shell. It is empty if there is none.
pub fn caller_from_environment() -> String {
    let of_host = || HOST_VARIABLES.iter().filter_map(env::var_os).find(|name| !name.is_empty());
    let name = env::var_os("HLEDIT_CALLER").or_else(of_host).unwrap_or_default();
    name.to_string_lossy().into_owned()
}

/// A name that no other caller has. It starts with `kind`, such as `mcp`.
pub fn unique_caller(kind: &str) -> String {
    format!("{kind}-{:016x}", RandomState::new().hash_one(std::process::id()))
}
