//! The log of one path: the versions that were seen there, and the changes that calls made there.
//!
//! The order of the events is their place in the log, and each change names the file that it is
//! about. Times are only shown, or used to let things lapse.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::steps::{CallId, Fingerprint, Step};
use crate::text::hash::Revision;

/// Names one file, whatever paths it moves through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileId(u64);

/// Stands for the name of a caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CallerId(u64);

impl CallerId {
    /// The ID of the caller with this name.
    pub fn of(name: &str) -> Self {
        Self(Revision::of(name).prefix())
    }
}

impl fmt::Display for CallerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// Stands for a resolved path. It is written as 32 hex digits.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct PathKey(String);

impl PathKey {
    const DIGITS: usize = 32;

    /// The key of the path with these bytes.
    pub fn of(path: &[u8]) -> Self {
        Self(Revision::of(path).hex()[..Self::DIGITS].to_owned())
    }

    /// The written form.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A key is used as the name of a folder, so nothing else may pass for one.
impl TryFrom<String> for PathKey {
    type Error = &'static str;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        let is_key =
            digits.len() == Self::DIGITS && digits.bytes().all(|it| it.is_ascii_hexdigit());
        is_key.then_some(Self(digits)).ok_or("not the key of a path")
    }
}

/// One thing that happened at a path.
#[derive(Clone, Debug)]
pub enum Event {
    /// A version was handed out.
    Seen(Seen),
    /// A call set out to change the path.
    Change(Box<PathChange>, CallState),
}

/// How far a call got, at one path or as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CallState {
    /// It is running, or was killed.
    Begun,
    /// It changed what it set out to.
    Made,
    /// It changed nothing.
    Void,
}

/// A version that a caller may now write an edit for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seen {
    /// The version.
    pub revision: Revision,
    /// In seconds since 1970.
    pub time: u64,
    /// If the text editor tool showed it, to whom.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub view: Option<Viewer>,
}

/// Who takes a version for the file's content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Viewer {
    /// `None` if the call had no caller.
    pub caller: Option<CallerId>,
    /// Whether the file never held this version: it is an earlier view with the caller's own edit
    /// made in it, and without what others have written since.
    pub is_virtual: bool,
    /// Whether it has changes by others that the caller was not shown. Its line numbers are the
    /// caller's all the same.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_partial: bool,
}

/// What one commit does at one path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PathChange {
    /// The call.
    pub call: CallId,
    /// Its sequence number.
    pub sequence: u64,
    /// Who made it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caller: Option<CallerId>,
    /// In seconds since 1970.
    pub time: u64,
    /// What the path held.
    pub before: Option<Revision>,
    /// What it holds afterwards.
    pub after: Option<Revision>,
    /// Which files the path stands for.
    pub files: Succession,
    /// The steps by which the file that was found gave up the path, if it did.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exit: Vec<Step>,
    /// The steps of the file that is left.
    pub steps: Vec<Step>,
    /// What was asked, if that named no version, and so could be applied twice.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<Fingerprint>,
    /// If the text editor made it, the view that its caller then has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub view: Option<Seen>,
}

impl PathChange {
    pub(super) fn all_steps(&mut self) -> impl Iterator<Item = &mut Step> {
        self.exit.iter_mut().chain(&mut self.steps)
    }
}

/// The file that a path stands for before a change, and after it.
///
/// A path with no file stands for the one that was last deleted there, so a file that is deleted and
/// created again keeps its history. A file that moves away takes its history along.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Succession {
    /// Before.
    pub found: FileId,
    /// After.
    pub left: FileId,
    /// The path that `left` came from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<PathKey>,
    /// Whether `found` went to another path.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub moved: bool,
}

/// One path of a commit, as far as it decides which file is which.
#[derive(Clone, Debug)]
pub struct Handover {
    /// The path.
    pub key: PathKey,
    /// The file that it stands for, if it has had a change.
    pub occupant: Option<FileId>,
    /// What comes to it.
    pub arrival: Arrival,
}

/// What comes to a path in a commit.
#[derive(Clone, Debug)]
pub enum Arrival {
    /// Nothing but a new version, or no file.
    None,
    /// The file of the commit's path with this index.
    Renamed(usize),
    /// A new file, in the place of one that the same commit takes away.
    Created,
    /// A file that was deleted at this path, and that an undo brings back.
    Restored(FileId, PathKey),
}

/// Says which file is at each of `paths` before and after a commit of `call`.
pub fn successions(call: CallId, paths: &[Handover]) -> Vec<Succession> {
    let new_id = |path: &Handover, role: &str| {
        FileId(Revision::of(format!("{call} {} {role}", path.key.as_str())).prefix())
    };
    let found = |path: &Handover| path.occupant.unwrap_or_else(|| new_id(path, "found"));
    let mut moved = vec![false; paths.len()];
    for path in paths {
        if let Arrival::Renamed(origin) = path.arrival {
            moved[origin] = true;
        }
    }
    let succession = |(path, moved): (&Handover, bool)| {
        let (left, from) = match &path.arrival {
            Arrival::None if !moved => (found(path), None),
            Arrival::None | Arrival::Created => (new_id(path, "left"), None),
            Arrival::Renamed(origin) => (found(&paths[*origin]), Some(&paths[*origin].key)),
            Arrival::Restored(file, last) => (*file, Some(last).filter(|it| **it != path.key)),
        };
        Succession { found: found(path), left, from: from.cloned(), moved }
    };
    paths.iter().zip(moved).map(succession).collect()
}

/// The same events, with each change that is only begun judged by what its path held next. `live` is
/// what followed the newest of them.
///
/// A change comes here as begun only if the evidence of its rename is lost. If the path next held what
/// it held before, it came to nothing, and if its file went, it was made. Otherwise it stays begun:
/// another writer may have done as much. It then says which file is which, but cannot be undone.
pub(super) fn settled(
    newest_first: impl Iterator<Item = Event>,
    mut live: Option<Revision>,
) -> impl Iterator<Item = Event> {
    newest_first.map(move |mut event| {
        let Event::Change(change, state) = &mut event else { return event };
        match state {
            CallState::Begun if live.or(change.after).is_none() => *state = CallState::Made,
            CallState::Begun if live == change.after => {}
            CallState::Begun if live == change.before => *state = CallState::Void,
            CallState::Begun => change.all_steps().for_each(|step| step.lines = None),
            _ => {}
        }
        if *state != CallState::Void {
            live = change.before;
        }
        event
    })
}

fn made(
    newest_first: impl Iterator<Item = Event>,
    live: Option<Revision>,
) -> impl Iterator<Item = PathChange> {
    settled(newest_first, live).filter_map(|event| match event {
        Event::Change(change, state) if state != CallState::Void => Some(*change),
        _ => None,
    })
}

/// The file that a path stands for now that it holds `live`. `None` if it has had no change.
pub fn occupant(
    newest_first: impl Iterator<Item = Event>,
    live: Option<Revision>,
) -> Option<FileId> {
    made(newest_first, live).next().map(|change| change.files.left)
}

/// The call that took `file` from this path to another, unless it has come back since.
pub fn departure(
    newest_first: impl Iterator<Item = Event>,
    live: Option<Revision>,
    file: FileId,
) -> Option<CallId> {
    let last =
        made(newest_first, live).find(|it| [it.files.found, it.files.left].contains(&file))?;
    (last.files.left != file && last.files.moved).then_some(last.call)
}
