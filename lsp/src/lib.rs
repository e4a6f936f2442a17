//! Passive feedback from language servers: what they say of a file after it was edited.
//!
//! `Lsp` is a pool of servers. `Lsp::notes` shows them some [`Edited`] files, and gives each file
//! its [`LspNotes`], or an [`Unchecked`] that says why it has none. Most hosts do not call it
//! themselves, but hand the pool to `hledit_engine::Fs::with_lsp`.

#[cfg(feature = "client")]
mod diagnostics;
#[cfg(feature = "client")]
mod document;
mod fault;
mod notes;
#[cfg(feature = "client")]
mod pool;
#[cfg(feature = "client")]
mod process;
#[cfg(feature = "client")]
mod project;
#[cfg(feature = "client")]
mod python;
#[cfg(feature = "client")]
mod session;
#[cfg(feature = "client")]
mod settings;
#[cfg(feature = "client")]
mod status;
#[cfg(feature = "client")]
mod workspace;

pub use fault::{BadSettings, Fault, Unchecked};
pub use notes::{Before, Edited, LspNote, LspNotes};
#[cfg(feature = "client")]
pub use pool::Lsp;
