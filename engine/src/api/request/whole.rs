//! Requests that deal in whole files and whole calls.

use serde_json::Value;

use super::define::request;
use super::modes::read_struct;
use crate::diagnostic::{ArgumentError, Error, ErrorKind};

request! {
    /// A request for [`Fs::write`](crate::Fs::write).
    pub struct WriteRequest {
        path: String,
        content: String,
    }
    options {
        /// Overwrites the file, if this is its current tag.
        file_hash: Option<String>,
        /// Whether to take the content as it is, even if it looks pasted from a read.
        #[mcp = "Skip paste checks"]
        verbatim: bool,
        /// Whether to write into the file itself, instead of renaming a new one over it.
        #[mcp = "Only if a refusal names it"]
        in_place: bool,
        /// The WHATWG label of the file's encoding, before and after.
        encoding: Option<String>,
    }
}

impl WriteRequest {
    /// Creates `path`, and its folders, with exactly `content`.
    pub fn new(path: impl Into<String>, content: impl Into<String>) -> Self {
        Self { path: path.into(), content: content.into(), ..Self::default() }
    }

    /// As `new`, for content that has yet to be checked to be text.
    pub fn from_bytes(path: impl Into<String>, content: Vec<u8>) -> Result<Self, Error> {
        crate::disk::check_size(content.len() as u64)?;
        match String::from_utf8(content) {
            Ok(content) => Ok(Self::new(path, content)),
            Err(error) if error.as_bytes().contains(&0) => Err(ErrorKind::NewTextBinary.into()),
            Err(_) => Err(crate::EncodingError::Input.into()),
        }
    }

    /// Reads JSON arguments: `path`, `content` and the options.
    pub fn from_json(arguments: Value) -> Result<Self, Error> {
        read_struct(arguments)
    }
}

request! {
    /// A request for [`Fs::rollback`](crate::Fs::rollback).
    pub struct RollbackRequest {
        path: String,
    }
    options {
        /// Restores the version with this tag instead.
        #[mcp = "The TAG to restore instead"]
        to: Option<String>,
        /// Refuses unless this is the current tag: the last edit may be another agent's.
        #[mcp = "The latest TAG"]
        file_hash: Option<String>,
        /// Whether to write into the file itself, instead of renaming a new one over it.
        #[mcp = "Only if a refusal names it"]
        in_place: bool,
        /// The WHATWG label of the file's encoding, for the diff.
        encoding: Option<String>,
    }
}

impl RollbackRequest {
    /// Undoes the last edit of `path`.
    pub fn new(path: impl Into<String>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    /// Reads JSON arguments: `path` and the options. `file_hash` is required here, since a model
    /// cannot know that the last edit was its own.
    pub fn from_json(arguments: Value) -> Result<Self, Error> {
        let request: Self = read_struct(arguments)?;
        if request.file_hash.is_none() {
            return Err(ArgumentError::Value { key: "file_hash", wanted: "given" }.into());
        }
        Ok(request)
    }
}

impl From<&str> for RollbackRequest {
    fn from(path: &str) -> Self {
        Self::new(path)
    }
}

request! {
    /// A request for [`Fs::undo`](crate::Fs::undo).
    pub struct UndoRequest {
        #[schemars(extend("mcp" = "By default your last call"))]
        call_id: Option<String>,
    }
    options {
        /// Takes back the call with this ID and all the later ones of its caller, instead of one call.
        #[mcp = "Instead: this call ID and all later ones"]
        since: Option<String>,
        /// Whether to give the real run's answer and write nothing.
        dry_run: bool,
        /// Whether to write into the file itself, instead of renaming a new one over it.
        #[mcp = "Only if a refusal names it"]
        in_place: bool,
    }
}

impl UndoRequest {
    /// Takes back the call with this [`call_id`](crate::EditResult::call_id).
    pub fn new(call_id: impl Into<String>) -> Self {
        Self { call_id: Some(call_id.into()), ..Self::default() }
    }

    /// Takes back the [caller](crate::Fs::caller)'s newest call in the working tree that is not yet undone.
    pub fn last() -> Self {
        Self::default()
    }

    /// Reads JSON arguments: `call_id`, if any, and the options.
    pub fn from_json(arguments: Value) -> Result<Self, Error> {
        read_struct(arguments)
    }
}
