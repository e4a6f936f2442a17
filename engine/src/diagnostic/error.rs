//! A refusal: what was wrong, where, and what the retry needs.

use super::argument_error::MAX_PATH_BYTES;
use super::current::Current;
use super::hint::{Hint, Terms};
use super::kind::ErrorKind;
use super::notice::Notice;

/// A refusal. Its `Display` has all that a retry needs, the file's current header and rows included.
#[derive(Debug)]
pub struct Error(pub(crate) Box<Details>);

#[derive(Debug)]
pub(crate) struct Details {
    pub kind: ErrorKind,
    pub path: Option<String>,
    pub current: Option<Current>,
    /// What the search for files or text passed over, or suggests.
    pub notices: Vec<Notice>,
    /// Whether the same call could write the file in place.
    pub suits_in_place: bool,
    pub terms: Terms,
}

impl ErrorKind {
    pub(crate) fn at(self, path: &str) -> Error {
        let mut error = Error::from(self);
        error.0.path = Some(clipped(path));
        error
    }
}

/// A path as a refusal repeats it: whole, unless it is too long to be one.
pub(crate) fn clipped(path: &str) -> String {
    path[..path.floor_char_boundary(MAX_PATH_BYTES)].to_owned()
}

impl Error {
    /// What was wrong.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// The file concerned, as the request named it.
    pub fn path(&self) -> Option<&str> {
        self.0.path.as_deref()
    }

    /// The stable code that SPEC.md gives this refusal, such as `stale`.
    pub fn code(&self) -> &'static str {
        self.kind().code().as_str()
    }

    /// The file as it is now, with the rows concerned.
    pub fn current(&self) -> Option<&Current> {
        self.0.current.as_ref()
    }

    pub(crate) fn noting(mut self, notices: impl IntoIterator<Item = Notice>) -> Self {
        self.0.notices.extend(notices);
        self
    }

    pub(crate) fn suiting_in_place(mut self, suits: bool) -> Self {
        self.0.suits_in_place = suits;
        self
    }

    pub(crate) fn map_kind(mut self, change: impl FnOnce(ErrorKind) -> ErrorKind) -> Self {
        self.0.kind = change(self.0.kind);
        self
    }

    pub(crate) fn showing(mut self, current: Option<Current>) -> Self {
        self.0.current = current;
        self
    }
}

impl<K: Into<ErrorKind>> From<K> for Error {
    fn from(kind: K) -> Self {
        Self(Box::new(Details {
            kind: kind.into(),
            path: None,
            current: None,
            notices: Vec::new(),
            suits_in_place: false,
            terms: Hint::as_field,
        }))
    }
}

impl AsMut<Self> for Error {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}
