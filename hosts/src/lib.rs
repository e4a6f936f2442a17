//! Guards the editor that an agent host already has.
//!
//! [`Setup`] puts hooks or a plugin in a host's settings. The host then gives [`answer`] each call
//! of its editor twice: before it, when a guess is denied, and after it, when the file's bytes are
//! mended, the change goes on record and the model is told what it broke.
//!
//! All that is particular to one host is in its file under `hosts/`.

mod call;
mod endings;
mod hook;
mod host;
mod hosts;
mod plan;
mod sandbox;
mod settings;
mod setup;
mod shell;

pub use hook::answer;
pub use host::Host;
pub use hosts::{HOSTS, named};
pub use sandbox::Sandbox;
pub use setup::{Action, FileChange, Outcome, Setup, SetupError, State};
