//! What a call can break among names, as data. `hledit-syntax` finds it.

use crate::code::Code;
use crate::text::lines::LineNumber;

/// A way in which a call broke names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameFault {
    /// The file uses names that nothing binds.
    Undefined,
    /// A Go file has imports that it does not use.
    UnusedImport,
    /// A Go file has variables that it does not read.
    UnusedVariable,
    /// The file moved, and its relative imports lead nowhere from its new folder.
    StrandedImport,
    /// Other files use top-level names that the file no longer has.
    NameGone,
    /// Other files import the file, which was deleted or renamed.
    FileGone,
    /// Not every file that might use a lost name was looked at.
    SearchCutShort,
}

/// Where a [`NameFault`] shows, after the call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamePlace {
    /// The name or import path; empty for [`NameFault::FileGone`].
    pub name: String,
    /// The file, if it is another than the one that changed.
    pub path: Option<String>,
    /// The first line that has the name.
    pub line: LineNumber,
}

impl NameFault {
    pub(crate) fn code(self) -> Code {
        match self {
            Self::Undefined => Code::UndefinedName,
            Self::UnusedImport => Code::UnusedImport,
            Self::UnusedVariable => Code::UnusedVariable,
            Self::StrandedImport => Code::StrandedImport,
            Self::NameGone => Code::NameGone,
            Self::FileGone => Code::FileGone,
            Self::SearchCutShort => Code::NamesCutShort,
        }
    }
}
