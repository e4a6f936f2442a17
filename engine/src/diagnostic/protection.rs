//! Why a path is protected.

/// Why a path is protected. Each holds the pattern, in `.gitignore` syntax, that protects it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Protection {
    /// It is part of a version store, such as `.git` or a bare repository.
    VersionStore(String),
    /// It sets an agent host's permissions, hooks or servers.
    HostSettings(String),
    /// It holds secrets, such as `.env` or a private key.
    Secret(String),
    /// It is on the deny list.
    Listed(String),
}
