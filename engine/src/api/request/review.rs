//! Requests about the calls on record.

use serde_json::Value;

use super::define::request;
use super::modes::read_struct;
use crate::diagnostic::Error;

request! {
    /// A request for [`Fs::diff`](crate::Fs::diff).
    pub struct DiffRequest {}
    options {
        /// Starts at the call with this ID, and covers the calls of its caller.
        #[mcp = "From this call ID on"]
        since: Option<String>,
        /// Covers only these files and folders.
        paths: Vec<String>,
    }
}

impl DiffRequest {
    /// All the calls of this caller in the working tree.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads JSON arguments: the options.
    pub fn from_json(arguments: Value) -> Result<Self, Error> {
        read_struct(arguments)
    }
}

request! {
    /// The JSON arguments of `history`.
    pub struct HistoryRequest {}
    options {
        /// Lists the versions of this file, instead of the recent calls.
        #[mcp = "List this file's versions instead"]
        path: Option<String>,
    }
}

impl HistoryRequest {
    /// Reads JSON arguments, and gives their `path`: for [`Fs::history`](crate::Fs::history) if there
    /// is one, and else [`Fs::calls`](crate::Fs::calls) is meant.
    pub fn path_in(arguments: Value) -> Result<Option<String>, Error> {
        Ok(read_struct::<Self>(arguments)?.path)
    }
}

/// What another program has done to one file, for [`Fs::record`](crate::Fs::record).
#[derive(Clone, Debug)]
pub struct OutsideChange {
    pub(crate) path: String,
    pub(crate) renamed_from: Option<String>,
    pub(crate) before: Option<Vec<u8>>,
    pub(crate) after: Option<Vec<u8>>,
}

impl OutsideChange {
    /// The file at `path` went from the bytes `before` to the bytes `after`. `None` is no file.
    pub fn new(path: impl Into<String>, before: Option<Vec<u8>>, after: Option<Vec<u8>>) -> Self {
        Self { path: path.into(), renamed_from: None, before, after }
    }

    /// Says that the file was at `path` when it held the earlier bytes.
    #[must_use]
    pub fn renamed_from(mut self, path: impl Into<String>) -> Self {
        self.renamed_from = Some(path.into());
        self
    }
}
