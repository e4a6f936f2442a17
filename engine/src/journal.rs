//! Atomic edits: several files change together, or none does, even across a crash.
//!
//! The journal is on disk before any file is staged, and goes after the last rename. Its writer
//! holds every file's lock throughout, so whoever holds those locks and still finds the journal
//! knows that the writer died.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::digest;
use crate::disk::seam::{Step, attempt};
use crate::disk::{Access, DiskError, Durability, Held, Staged, platform, unique_name};
use crate::error::{Error, ErrorKind};
use crate::scope::Scope;
use crate::store::{Store, StoreError};

const EXTENSION: &str = "journal";

/// One file's part in an atomic edit.
pub(crate) struct Change<'a> {
    pub file: &'a mut Held,
    pub old: &'a [u8],
    pub new: &'a [u8],
}

/// A journal's first line is a list of these, in lock order; each one's old and new bytes follow.
#[derive(Serialize, Deserialize)]
struct Entry {
    path: PathBuf,
    staged: PathBuf,
    old: Blob,
    new: Blob,
}

#[derive(Serialize, Deserialize)]
struct Blob {
    sha256: String,
    len: u64,
}

impl Blob {
    fn of(bytes: &[u8]) -> Self {
        Self { sha256: digest::of(bytes).hex(), len: bytes.len() as u64 }
    }

    fn read(&self, journal: &mut impl Read) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        journal.take(self.len).read_to_end(&mut bytes)?;
        if digest::of(&bytes).hex() == self.sha256 {
            Ok(bytes)
        } else {
            Err(io::ErrorKind::InvalidData.into())
        }
    }
}

struct Journal {
    path: PathBuf,
    entries: Vec<Entry>,
}

/// Makes all `changes`, which are in lock order, or none. An error has the index of its change.
pub(crate) fn commit(
    store: &Store,
    changes: &mut [Change],
) -> Result<Vec<Durability>, (usize, ErrorKind)> {
    let journal = Journal::begin(store, changes).map_err(|error| (0, error.into()))?;
    let outcome = journal.stage_and_rename(changes);
    if let Err((failed, _)) = outcome {
        let undo =
            |change: &mut Change| match change.file.replace(change.new, [change.old].into_iter()) {
                // Someone else has changed it since, and their work stays.
                Ok(_) | Err(DiskError::Changed) => Ok(()),
                Err(error) => {
                    Err((failed.index(), ErrorKind::Unsettled(about(change.file.path(), error))))
                }
            };
        changes[..failed.renamed()].iter_mut().try_for_each(undo)?;
    }
    journal.end();
    outcome.map_err(|(failed, error)| (failed.index(), error.into()))
}

fn about(path: &Path, error: DiskError) -> Error {
    ErrorKind::from(error).at(&path.to_string_lossy())
}

/// Where a commit stopped.
#[derive(Clone, Copy)]
enum Stopped {
    Staging(usize),
    Renaming(usize),
}

impl Stopped {
    fn index(self) -> usize {
        let (Self::Staging(index) | Self::Renaming(index)) = self;
        index
    }

    fn renamed(self) -> usize {
        if let Self::Renaming(index) = self { index } else { 0 }
    }
}

impl Journal {
    fn begin(store: &Store, changes: &[Change]) -> Result<Self, StoreError> {
        let (folder, id) = (store.journal_folder()?, unique_name());
        let entry = |(index, change): (usize, &Change)| Entry {
            path: change.file.path().to_owned(),
            staged: change.file.path().with_file_name(format!(".hledit-{id}-{index}.tmp")),
            old: Blob::of(change.old),
            new: Blob::of(change.new),
        };
        let journal = Self {
            path: folder.join(&id).with_extension(EXTENSION),
            entries: changes.iter().enumerate().map(entry).collect(),
        };
        // It is written in place: one that was cut short fails its hashes, and had nothing staged.
        let write = || {
            let mut file = BufWriter::new(platform::create_private_file(&journal.path)?);
            serde_json::to_writer(&mut file, &journal.entries)?;
            file.write_all(b"\n")?;
            changes
                .iter()
                .flat_map(|change| [change.old, change.new])
                .try_for_each(|bytes| file.write_all(bytes))?;
            file.into_inner()?.sync_all()
        };
        let written = attempt(Step::Store, || platform::create_private_folder(&folder))
            .and_then(|()| attempt(Step::Store, write))
            .and_then(|()| {
                attempt(Step::Store, || {
                    folder.ancestors().take(2).try_for_each(platform::sync_folder)
                })
            });
        written.inspect_err(|_| journal.end())?;
        Ok(journal)
    }

    fn stage_and_rename(
        &self,
        changes: &mut [Change],
    ) -> Result<Vec<Durability>, (Stopped, DiskError)> {
        let mut staged: Vec<Staged> = Vec::new();
        for (index, (change, entry)) in changes.iter().zip(&self.entries).enumerate() {
            let mut file = change
                .file
                .stage_at(&entry.staged, [change.new].into_iter())
                .map_err(|error| (Stopped::Staging(index), error))?;
            file.leave_to_journal();
            staged.push(file);
        }
        // Each rename checks its own file again; this finds most outside writes before the first.
        for (index, change) in changes.iter().enumerate() {
            change.file.recheck(change.old).map_err(|error| (Stopped::Staging(index), error))?;
        }
        let renames = changes.iter_mut().zip(staged).enumerate();
        renames
            .map(|(index, (change, staged))| {
                change
                    .file
                    .install(staged, change.old)
                    .map_err(|error| (Stopped::Renaming(index), error))
            })
            .collect()
    }

    /// Removes what is still staged, last first (see `must_finish`), and then the journal.
    fn end(&self) {
        let staged = self.entries.iter().rev().map(|entry| &entry.staged);
        // If a staged file will not go, the journal stays, so that a later call tries again.
        _ = staged.chain([&self.path]).try_for_each(|path| {
            match attempt(Step::Remove, || fs::remove_file(path)) {
                Err(error) if !error.is(io::ErrorKind::NotFound) && path.exists() => Err(error),
                _ => Ok(()),
            }
        });
    }

    fn open(path: PathBuf) -> io::Result<(Self, impl Read)> {
        let (mut file, mut list) = (BufReader::new(File::open(&path)?), String::new());
        file.read_line(&mut list)?;
        Ok((Self { path, entries: serde_json::from_str(&list)? }, file))
    }

    /// Finishes or undoes the edit of a writer that died, and leaves alone what anyone changed since.
    fn settle(&self, scope: &Scope) -> Result<(), Error> {
        platform::allow_open_files(self.entries.len());
        let mut files = Vec::new();
        for entry in &self.entries {
            files.push(match Held::open(&entry.path, Access::Write) {
                Err(error @ (DiskError::Busy | DiskError::Io { .. }))
                    if !error.is(io::ErrorKind::NotFound) =>
                {
                    return Err(about(&entry.path, error));
                }
                opened => opened.ok(),
            });
        }
        let read = || {
            let (_, mut rest) = Self::open(self.path.clone())?;
            self.entries
                .iter()
                .map(|entry| Ok([entry.old.read(&mut rest)?, entry.new.read(&mut rest)?]))
                .collect::<io::Result<Vec<_>>>()
        };
        let contents = match attempt(Step::Store, read) {
            // Its writer was alive, and is done; or it is damaged, and of no use.
            Err(error)
                if error.is(io::ErrorKind::NotFound) || error.is(io::ErrorKind::InvalidData) =>
            {
                self.end();
                return Ok(());
            }
            read => read.map_err(StoreError::from)?,
        };
        let mut states = Vec::new();
        for (file, [old, new]) in files.iter().zip(&contents) {
            states.push(match file.as_ref().map(Held::read).transpose()? {
                Some(live) if live == *old => State::Old,
                Some(live) if live == *new => State::New,
                _ => State::Other,
            });
        }
        let unwanted = if self.must_finish(&states) { State::Old } else { State::New };
        let mut repairs: Vec<_> = files
            .iter_mut()
            .zip(&contents)
            .zip(states)
            .filter(|(_, state)| *state == unwanted)
            .filter_map(|((file, bytes), _)| Some((file.as_mut()?, bytes)))
            .collect();
        if repairs.iter().any(|(file, _)| !scope.admits(file.path())) {
            return Err(ErrorKind::Denied.into());
        }
        for (file, [old, new]) in &mut repairs {
            let (from, to) = if unwanted == State::Old { (old, new) } else { (new, old) };
            _ = file
                .replace(from, [to.as_slice()].into_iter())
                .map_err(|error| about(file.path(), error))?;
        }
        self.end();
        Ok(())
    }

    /// Undoing is the rule, since the caller was never told of success. But an edit that was made
    /// whole stays, and so does one that someone has built on, if it can still be made whole.
    fn must_finish(&self, states: &[State]) -> bool {
        // Files are staged in order, and renamed in order once all are. From then on a staged file
        // that is gone has been renamed, unless someone has been removing them.
        let files = || self.entries.iter().zip(states);
        let last_new = states.iter().rposition(|state| *state == State::New);
        let all_were_staged =
            last_new.is_some() || self.entries.last().is_some_and(|last| last.staged.exists());
        let staged_files_tell = all_were_staged
            && files().all(|(entry, state)| *state != State::Old || entry.staged.exists());
        let changed_since = files().enumerate().filter(|(_, (_, state))| **state == State::Other);
        let (built_on, blocking): (Vec<_>, Vec<_>) =
            changed_since.partition(|&(index, (entry, _))| {
                Some(index) < last_new || staged_files_tell && !entry.staged.exists()
            });
        blocking.is_empty() && (!built_on.is_empty() || !states.contains(&State::Old))
    }
}

/// What a file of a journal holds now.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Old,
    New,
    Other,
}

/// The journals that name a file for which `concerns` holds.
pub(crate) struct Unsettled(Vec<Journal>);

impl Unsettled {
    pub fn find(store: &Store, concerns: impl Fn(&Path) -> bool) -> Self {
        let listing = store.journal_folder().ok().and_then(|folder| fs::read_dir(folder).ok());
        let names = listing
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION));
        let journals = names.filter_map(|path| Some(Journal::open(path).ok()?.0));
        Self(
            journals
                .filter(|journal| journal.entries.iter().any(|entry| concerns(&entry.path)))
                .collect(),
        )
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The caller must hold no file's lock.
    pub fn settle(self, scope: &Scope) -> Result<(), ErrorKind> {
        self.0.iter().try_for_each(|journal| journal.settle(scope)).map_err(ErrorKind::Unsettled)
    }
}
