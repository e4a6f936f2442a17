//! Requests that deal in whole files and whole calls.

use super::builder::setters;
use crate::diagnostic::error::Error;
use crate::diagnostic::kind::ErrorKind;

/// A request for [`Fs::write`](crate::Fs::write).
#[derive(Clone, Debug)]
pub struct WriteRequest {
    pub(crate) path: String,
    pub(crate) content: String,
    pub(crate) file_hash: Option<String>,
    pub(crate) verbatim: bool,
    pub(crate) encoding: Option<String>,
    pub(crate) in_place: bool,
}

impl WriteRequest {
    /// Creates `path`, and its folders, with exactly `content`.
    pub fn new(path: impl Into<String>, content: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            content: content.into(),
            file_hash: None,
            verbatim: false,
            encoding: None,
            in_place: false,
        }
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

    setters! {
        /// Overwrites the file, if this is its current tag.
        file_hash: Option<&str> => file_hash.map(Into::into);
        /// Whether to take the content as it is, even if it looks pasted from a read.
        verbatim: bool => verbatim;
        /// The WHATWG label of the file's encoding, before and after.
        encoding: Option<&str> => encoding.map(Into::into);
    }
}

/// A request for [`Fs::rollback`](crate::Fs::rollback).
#[derive(Clone, Debug)]
pub struct RollbackRequest {
    pub(crate) path: String,
    pub(crate) to: Option<String>,
    pub(crate) file_hash: Option<String>,
    pub(crate) encoding: Option<String>,
    pub(crate) in_place: bool,
}

impl RollbackRequest {
    /// Undoes the last edit of `path`.
    pub fn new(path: impl Into<String>) -> Self {
        Self { path: path.into(), to: None, file_hash: None, encoding: None, in_place: false }
    }

    setters! {
        /// Restores the version with this tag instead.
        to: Option<&str> => to.map(Into::into);
        /// Refuses unless this is the current tag: the last edit may be another agent's.
        file_hash: Option<&str> => file_hash.map(Into::into);
        /// The WHATWG label of the file's encoding, for the diff.
        encoding: Option<&str> => encoding.map(Into::into);
    }
}

impl From<&str> for RollbackRequest {
    fn from(path: &str) -> Self {
        Self::new(path)
    }
}

/// A request for [`Fs::undo`](crate::Fs::undo).
#[derive(Clone, Debug)]
pub struct UndoRequest {
    pub(crate) call_id: Option<String>,
    pub(crate) dry_run: bool,
    pub(crate) in_place: bool,
}

impl UndoRequest {
    /// Takes back the call with this [`call_id`](crate::EditResult::call_id).
    pub fn new(call_id: impl Into<String>) -> Self {
        Self { call_id: Some(call_id.into()), dry_run: false, in_place: false }
    }

    /// Takes back the last call that changed files under the root, and is not yet undone. That may
    /// be another agent's.
    pub fn last() -> Self {
        Self { call_id: None, dry_run: false, in_place: false }
    }

    setters! {
        /// Whether to give the real run's answer and write nothing.
        dry_run: bool => dry_run;
    }
}
