//! Why a file got no diagnostics.

use std::io;
use std::path::PathBuf;

/// What went wrong with one server. Each message follows the server's name.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("was not found outside the project; install it, or name another in lsp.json")]
    Missing,
    #[error("could not be started: {0}")]
    Start(#[from] io::Error),
    #[error("did not answer in time")]
    Slow,
    #[error("was busy with another edit")]
    Busy,
    #[error("exited before it answered")]
    Exited,
    #[error("sent something that is not LSP")]
    Garbage,
    #[error("sent a message of {0} bytes, which is too long")]
    Oversized(usize),
    #[error("stopped reading its input")]
    Deaf,
    #[error("sent diagnostics that may be of an older text")]
    Ambiguous,
    #[error("refused: {0}")]
    Refused(String),
    #[error("was not asked: one edit shows it at most {files} files and {bytes} bytes")]
    TooMuch { files: usize, bytes: usize },
}

/// Why the user's settings cannot be used.
#[derive(Debug, thiserror::Error)]
pub(super) enum BadSettings {
    #[error("{0} cannot be read: {1}")]
    Unreadable(PathBuf, io::Error),
    #[error("{0} is not valid: {1}")]
    Invalid(PathBuf, serde_json::Error),
    #[error("{0} is inside the project, which may not choose programs to run")]
    InProject(PathBuf),
}
