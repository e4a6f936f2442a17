//! The hosts.

mod claude;
mod codex;
mod gemini;
mod opencode;
mod pi;

use crate::host::Host;

/// Every host that can be guarded.
pub static HOSTS: [&Host; 5] =
    [&claude::HOST, &codex::HOST, &gemini::HOST, &opencode::HOST, &pi::HOST];

/// The host with this name.
pub fn named(name: &str) -> Option<&'static Host> {
    HOSTS.into_iter().find(|host| host.name == name)
}
