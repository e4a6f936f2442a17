//! What the planner is given.

use std::collections::HashMap;
use std::rc::Rc;

use crate::dialect::content::Matches;
use crate::dialect::hunks::Hunks;
use crate::dialect::ops::{Ops, OpsError};
use crate::dialect::substitution::Substitution;
use crate::edit::rewrite::Rewrite;
use crate::edit::splice::Splice;
use crate::history::steps::{CallId, History, Sighting, Step};
use crate::syntax::{PlainText, Syntax};
use crate::text::hash::{FileHash, Revision};
use crate::text::lines::{Text, with_lf};

/// A file's content at one time. The planner edits text, and this knows the bytes that encode it.
pub trait Version: Sized {
    /// How the text at one path is encoded, where the bytes do not say.
    type Encoding;
    /// Why text cannot be written.
    type Error;

    /// The text.
    fn text(&self) -> &Text;

    /// Whether the bytes are text at all. If not, [`text`](Self::text) only stands for them.
    fn is_text(&self) -> bool {
        true
    }

    /// The hash of the bytes.
    fn revision(&self) -> Revision;

    /// This version after `rewrite`.
    fn edited(&self, rewrite: &Rewrite, encoding: &Self::Encoding) -> Result<Self, Self::Error>;

    /// The version that is exactly `content`, in the encoding of the one that it replaces, if any.
    fn with_content(
        content: &str,
        replaced: Option<&Self>,
        encoding: &Self::Encoding,
    ) -> Result<Self, Self::Error>;

    /// Whether the lines of a new file are to end in CRLF.
    fn wants_crlf(_encoding: &Self::Encoding) -> bool {
        false
    }
}

/// One call.
pub struct Request<'a, V: Version> {
    /// Names the steps that it makes.
    pub call: CallId,
    /// Every path that a target names, each once.
    pub files: &'a [File<V>],
    /// They run in order, and stop at the first that is refused.
    pub targets: &'a [Target<V>],
    /// Whether one refusal takes back every target, and one rollback all of a file's steps.
    pub all_or_nothing: bool,
    /// Whether new text is checked and repaired.
    pub row_checks: RowChecks,
}

/// How the text that a caller typed is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowChecks {
    /// It is refused if it looks pasted from a reply, and may be repaired or warned of.
    On,
    /// As it is, though it may be warned of. This is for formats that have no way to say `verbatim`.
    WarnOnly,
    /// As `WarnOnly`, for text that is on disk already, so a new file does not gain CRLF either.
    Written,
    /// As it is.
    Off,
}

/// One path, as the call found it.
pub struct File<V: Version> {
    /// The path as a diff names it.
    pub name: String,
    /// What is there.
    pub found: Found<V>,
    /// Whether its owner can run it.
    pub executable: bool,
    /// For the methods of [`Version`].
    pub encoding: V::Encoding,
    /// Its language.
    pub syntax: Box<dyn Syntax>,
    /// Its recorded steps. They are needed only if a tag is stale.
    pub history: History,
    /// The stored versions that stale tags name.
    pub sightings: Vec<Sighting>,
    /// The versions that [`History::needed_versions`] asks for, as far as the store has them.
    pub snapshots: HashMap<Revision, Rc<V>>,
}

impl<V: Version<Encoding: Default>> File<V> {
    /// A file of no known language, with no history.
    pub fn new(name: impl Into<String>, live: Rc<V>) -> Self {
        Self {
            name: name.into(),
            found: Found::Present(live),
            executable: false,
            encoding: Default::default(),
            syntax: Box::new(PlainText),
            history: History::default(),
            sightings: Vec::new(),
            snapshots: HashMap::new(),
        }
    }

    /// This file, with a version that it had before any recorded step, for a stale tag to name.
    pub fn with_snapshot(mut self, snapshot: Rc<V>) -> Self {
        let revision = snapshot.revision();
        self.sightings.push(Sighting { revision, after_steps: 0, is_of_another_file: false });
        self.snapshots.insert(revision, snapshot);
        self
    }
}

/// What is at a path.
pub enum Found<V> {
    /// No file.
    Absent,
    /// Something that cannot be read as text.
    Unreadable,
    /// A file.
    Present(Rc<V>),
}

/// One change to one file.
pub struct Target<V> {
    /// An index into [`Request::files`].
    pub file: usize,
    /// The version that it was written against. With none, it builds on the targets before it.
    pub tag: Option<FileHash>,
    /// What becomes of the content.
    pub edit: Rc<Edit<V>>,
    /// The path that the file then moves to, which must be free.
    pub rename_to: Option<usize>,
    /// The permissions that it then has.
    pub mode: Option<Mode>,
    /// The index of a later target that takes away the file where this one puts its own. Both
    /// happen at once, so that two files can swap names. It counts only in an all-or-nothing call.
    pub displaces: Option<usize>,
}

impl<V> Target<V> {
    /// A target that leaves the file's path and permissions as they are.
    pub fn new(file: usize, tag: Option<FileHash>, edit: Edit<V>) -> Self {
        Self { file, tag, edit: Rc::new(edit), rename_to: None, mode: None, displaces: None }
    }
}

/// What a target does to a file's content.
pub enum Edit<V> {
    /// Ops. Their `rename to` comes as [`Target::rename_to`], with the path resolved.
    Ops(Result<Ops, OpsError>),
    /// An old string and its replacement.
    Content {
        /// The text to find.
        old: String,
        /// What takes its place.
        new: String,
        /// How many occurrences.
        matches: Matches,
    },
    /// As `Content`, with an old string that is a regular expression or must be whole words.
    Substitute(Rc<Substitution>, Matches),
    /// The hunks of a patch. The lines that they quote place them, so they are never carried.
    Hunks(Hunks),
    /// Splices that were worked out on exactly the tagged version. They are never carried.
    Splices(Vec<Splice>),
    /// A whole content: for a new file, or with the current tag for an old one.
    Write(String),
    /// The file goes, unless it has changed since the tag.
    Delete,
    /// Nothing, for a target that only renames or sets a mode.
    Keep,
    /// A stored version comes back. A tag must be the current one.
    Restore(Rc<V>),
    /// Recorded steps are taken back. The tag is the version that they left, if they left one.
    Revert(Revert<V>),
}

impl<V> Edit<V> {
    /// The text that it quotes to say where it belongs.
    pub fn old_string(&self) -> Option<&str> {
        self.quote().map(|quote| quote.old)
    }

    pub(super) fn quote(&self) -> Option<Quote<'_>> {
        match *self {
            Self::Content { ref old, ref new, matches } => {
                Some(Quote { old, new, matches, pattern: None })
            }
            Self::Substitute(ref it, matches) => {
                Some(Quote { old: &it.old, new: &it.new, matches, pattern: Some(it) })
            }
            _ => None,
        }
    }

    /// Whether the file must be text. One that is only moved, deleted or restored need not be.
    pub fn needs_text(&self) -> bool {
        match self {
            Self::Ops(ops) => !ops.as_ref().is_ok_and(Ops::is_of_whole_file),
            edit => edit.quote().is_some() || matches!(edit, Self::Hunks(_) | Self::Splices(_)),
        }
    }

    /// Whether it deletes the file, or takes back its creation.
    pub fn removes_file(&self) -> bool {
        self.deletes_file() || matches!(self, Self::Revert(Revert { before: None, .. }))
    }

    /// Whether it finds its lines by number or by text, and so can be carried.
    pub(super) fn names_lines(&self) -> bool {
        (matches!(self, Self::Ops(_)) || self.quote().is_some()) && !self.deletes_file()
    }

    pub(super) fn deletes_file(&self) -> bool {
        match self {
            Self::Ops(Ok(ops)) => ops.deletes_file(),
            Self::Hunks(hunks) => hunks.deletes_file(),
            edit => matches!(edit, Self::Delete),
        }
    }
}

/// An edit by old and new text.
#[derive(Clone, Copy)]
pub(super) struct Quote<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub matches: Matches,
    /// How `old` is found, unless it is plain text.
    pub pattern: Option<&'a Substitution>,
}

impl Quote<'_> {
    /// How often the old string occurs in `text`.
    pub fn count(&self, text: &str) -> usize {
        let flat = with_lf(text);
        match self.pattern {
            Some(pattern) => pattern.starts(&flat).count(),
            None => {
                memchr::memmem::find_iter(flat.as_bytes(), with_lf(self.old).as_bytes()).count()
            }
        }
    }
}

/// The inverse of some steps of one file.
pub struct Revert<V> {
    /// Oldest first.
    pub steps: Vec<Step>,
    /// The version before them; `None` if they created the file.
    pub before: Option<Rc<V>>,
    /// Whether later changes are kept around it. If not, any later change makes it stale.
    pub is_carried: bool,
}

/// A change of a file's permissions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// To these bits.
    Exact(u32),
    /// Of the executable bits alone.
    Executable(bool),
}
