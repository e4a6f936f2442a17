//! One file during one call: what is on disk, and what the targets so far have made of it.

use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use hledit_core::{FileEvent, FileHash, Footprint, RebaseError, Splices};

use super::Rows;
use super::job::Job;
use super::lower::{Lowering, Resolved};
use super::recover::recover;
use crate::compare;
use crate::disk::{Access, Held, check_size};
use crate::error::{Error, ErrorKind, StaleReason};
use crate::fs::Call;
use crate::journal::Change;
use crate::render;
use crate::result::EditResult;
use crate::store::Undo;
use crate::version::Version;

pub(super) struct Draft {
    /// `None` between two runs of targets on this file.
    file: Option<Held>,
    on_disk: Rc<Version>,
    current: Rc<Version>,
    /// What a target without a tag builds on.
    last_result: Option<FileHash>,
    /// The version that this call found, then those of its results that a later target names; each
    /// with the number of `edits` before it.
    named: Vec<(Rc<Version>, usize)>,
    edits: Vec<Footprint>,
    uncommitted: Vec<Undo>,
    /// Whether the syntax of `current` is still to be judged.
    unprobed: bool,
}

/// Why a job was refused, and the lines of the file that its retry should see.
pub(super) struct Refusal {
    kind: ErrorKind,
    lines: Vec<Range<usize>>,
}

impl<K: Into<ErrorKind>> From<K> for Refusal {
    fn from(kind: K) -> Self {
        let kind = kind.into();
        Self { lines: kind.lines(), kind }
    }
}

impl Draft {
    /// Reads the file. `earlier` goes on, unless someone has changed the file since it was let go.
    pub fn open(call: &Call, file: Held, earlier: Option<Self>) -> Result<Self, ErrorKind> {
        let (live, file) = (Rc::new(Version::decode(file.read()?, call.codec)?), Some(file));
        Ok(match earlier {
            Some(earlier) if earlier.current.bytes() == live.bytes() => Self { file, ..earlier },
            _ => Self {
                file,
                last_result: earlier.and_then(|earlier| earlier.last_result),
                ..Self::of(live)
            },
        })
    }

    fn of(version: Rc<Version>) -> Self {
        Self {
            file: None,
            on_disk: version.clone(),
            current: version.clone(),
            last_result: None,
            named: vec![(version, 0)],
            edits: Vec::new(),
            uncommitted: Vec::new(),
            unprobed: false,
        }
    }

    /// Works out `job` in memory; `later` are the call's further jobs for this file. A refusal
    /// leaves the draft as it was.
    pub fn plan(
        &mut self,
        call: &Call,
        job: &Job,
        later: &[&Job],
        rows: Rows,
        access: Access,
    ) -> Result<EditResult, Refusal> {
        let (lowering, old) = (Lowering::of(job, rows)?, self.current.clone());
        let (mut resolved, mut warnings) = (Resolved::default(), job.warnings.clone());
        let splices =
            match job.hash.or(self.last_result).filter(|hash| !hash.names(&old.revision())) {
                None => lowering.narrow(lowering.lower(&job.path, &old.text, &mut resolved)?),
                Some(named) => {
                    let stale = Stale { call, job, later, rows, named, lowering: &lowering };
                    self.carry(&stale, &old, &mut warnings)?
                }
            };
        warnings.extend(resolved.warnings());
        // One target may break the syntax for the next to mend, so several are judged together.
        let alone = later.is_empty() && self.edits.is_empty();
        let (splices, verdict) = if alone {
            lowering.review(&job.path, splices, resolved, rows)
        } else {
            (splices, Vec::new())
        };
        warnings.extend(verdict.into_iter().chain(lowering.edge_warnings(&splices, rows)));
        let rewrite = splices.apply();
        if !rewrite.hunks().is_empty() {
            check_size(rewrite.new_len() as u64)?;
            self.file.as_ref().map_or(Ok(()), Held::check_replaceable)?;
            self.current = Rc::new(old.edited(&rewrite)?);
            self.unprobed = !alone;
            self.edits.push(splices.footprint());
            self.uncommitted
                .push(Undo { before: Some(old.revision()), after: self.current.revision() });
            if later
                .iter()
                .filter_map(|job| job.hash)
                .any(|hash| hash.names(&self.current.revision()))
            {
                self.named.push((self.current.clone(), self.edits.len()));
            }
        }
        if access == Access::Write {
            [&old, &self.current]
                .into_iter()
                .for_each(|version| call.store.keep(&job.path, version));
        }
        self.last_result = Some(FileHash::Revision(self.current.revision()));
        let result = EditResult::of(
            &job.shown,
            &call.scope.diff_name(&job.path),
            FileEvent::Modified,
            &rewrite,
            Some(&self.current),
        );
        Ok(EditResult { warnings, ..result })
    }

    /// Lowers the job against the older version that it names, and carries it to `current`.
    fn carry<'c>(
        &self,
        stale: &Stale,
        current: &'c Version,
        warnings: &mut Vec<String>,
    ) -> Result<Splices<'c>, Refusal> {
        let &Stale { call, job, named, lowering, rows, .. } = stale;
        let refuse = |reason, lines| Refusal { kind: ErrorKind::Stale { named, reason }, lines };
        let follow = |splices: Splices, before: usize| {
            lowering.narrow(splices).follow(&self.edits[before..], &current.text).map_err(|error| {
                match error {
                    RebaseError::Doubt { near, .. } => {
                        refuse(StaleReason::EarlierTarget, Vec::from([near]))
                    }
                    _ => refuse(StaleReason::Rebase(error), Vec::new()),
                }
            })
        };
        if let Some((version, before)) =
            self.named.iter().rfind(|(version, _)| named.names(&version.revision()))
        {
            let mut resolved = Resolved::default();
            let splices = lowering.lower(&job.path, &version.text, &mut resolved)?;
            warnings.extend(resolved.warnings());
            return follow(splices, *before);
        }
        // With no alignment to go by, the lines concerned are those that the job names.
        let blind = |reason| {
            let guess = lowering.lower(&job.path, &current.text, &mut Resolved::default());
            refuse(
                reason,
                guess.map_or_else(
                    |kind| kind.lines(),
                    |splices| splices.as_slice().iter().map(|splice| splice.old.clone()).collect(),
                ),
            )
        };
        let snapshot = call
            .store
            .find(&job.path, named)
            .map_err(StaleReason::Store)
            .and_then(|bytes| bytes.ok_or(StaleReason::Unknown))
            .map_err(blind)?;
        let snapshot = Rc::new(
            Version::decode(snapshot, call.codec).map_err(|_| blind(StaleReason::Unknown))?,
        );
        if self.last_result.is_none() && stale.would_make(current, snapshot.clone()) {
            return Err(blind(StaleReason::Rebase(RebaseError::Already)));
        }
        match recover(
            &job.path,
            lowering,
            rows,
            (named, &snapshot.text),
            &self.named[0].0.text,
            warnings,
        ) {
            Ok(found) => follow(found, 0),
            Err(ErrorKind::Stale {
                reason:
                    reason @ StaleReason::Rebase(RebaseError::Already | RebaseError::TooDifferent),
                ..
            }) => Err(blind(reason)),
            Err(kind) => Err(kind.into()),
        }
    }

    /// The syntax probe's warnings for all that several targets have made of the file.
    pub fn probe(&self, path: &Path) -> Vec<String> {
        let (found, made) = (&self.named[0].0.text, &self.current.text);
        if self.unprobed {
            compare::probe(path, &compare::rewrite(found, made), made)
        } else {
            Vec::new()
        }
    }

    /// Makes all that is not yet committed one step to undo.
    pub fn merge_undos(&mut self) {
        let (before, after) = (self.on_disk.revision(), self.current.revision());
        self.uncommitted =
            Vec::from_iter((before != after).then_some(Undo { before: Some(before), after }));
    }

    /// What there is to write, if anything.
    pub fn change(&mut self) -> Option<Change<'_>> {
        let (old, new) = (self.on_disk.bytes(), self.current.bytes());
        self.file.as_mut().filter(|_| old != new).map(|file| Change { file, old, new })
    }

    /// Records that the change is written, and lets the file go.
    pub fn committed(&mut self, call: &Call) {
        self.on_disk = self.current.clone();
        if let Some(file) = self.file.take() {
            self.uncommitted.drain(..).for_each(|undo| call.store.push_undo(file.path(), undo));
        }
    }

    /// Forgets what has not been written.
    pub fn abandon(&mut self) {
        self.current = self.on_disk.clone();
    }

    /// Adds the header and the rows that the file has after the call.
    pub fn explain(&self, call: &Call, job: &Job, Refusal { kind, lines }: Refusal) -> Error {
        if Rc::ptr_eq(&self.current, &self.on_disk) {
            call.store.keep(&job.path, &self.current);
        }
        let outdated = job.hash.is_some_and(|hash| !hash.names(&self.current.revision()))
            && !matches!(kind, ErrorKind::Stale { .. });
        let preface = if outdated {
            "That was judged against the version that your tag names. The file has changed since, and is now:\n"
        } else {
            ""
        };
        kind.at(&job.shown)
            .showing(preface.to_owned() + &render::current_rows(&job.shown, &self.current, &lines))
    }
}

/// A job that names another version than the file's.
struct Stale<'a> {
    call: &'a Call<'a>,
    job: &'a Job,
    later: &'a [&'a Job],
    rows: Rows,
    named: FileHash,
    lowering: &'a Lowering<'a>,
}

impl Stale<'_> {
    /// Whether this job and the later ones, run on `snapshot`, give `live`: the call is a retry,
    /// though each of its targets alone might be carried.
    fn would_make(&self, live: &Version, snapshot: Rc<Version>) -> bool {
        let (mut trial, jobs) = (Draft::of(snapshot), [&[self.job], self.later].concat());
        let plan = |index: usize| {
            trial
                .plan(self.call, jobs[index], &jobs[index + 1..], self.rows, Access::Preview)
                .is_ok()
        };
        !self.later.is_empty() && (0..jobs.len()).all(plan) && trial.current.bytes() == live.bytes()
    }
}
