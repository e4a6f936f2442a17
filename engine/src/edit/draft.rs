//! One file during one call: what is on disk, and what the targets so far have made of it.

use std::ops::Range;
use std::rc::Rc;

use hledit_core::{FileEvent, FileHash, Footprint, RebaseError, Splices};

use super::Rows;
use super::job::Job;
use super::lower::Lowering;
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
        let live = Rc::new(Version::decode(file.read()?, call.codec)?);
        let file = Some(file);
        Ok(match earlier {
            Some(earlier) if earlier.current.bytes() == live.bytes() => Self { file, ..earlier },
            _ => Self {
                file,
                on_disk: live.clone(),
                current: live.clone(),
                last_result: earlier.and_then(|earlier| earlier.last_result),
                named: vec![(live, 0)],
                edits: Vec::new(),
                uncommitted: Vec::new(),
            },
        })
    }

    /// Works out `job` in memory. A refusal leaves the draft as it was.
    pub fn plan(
        &mut self,
        call: &Call,
        job: &Job,
        later: &[Job],
        rows: Rows,
        access: Access,
    ) -> Result<EditResult, Refusal> {
        let (lowering, old, mut warnings) =
            (Lowering::of(job, rows)?, self.current.clone(), Vec::new());
        let mut parsed = None;
        let splices = match job
            .hash
            .or(self.last_result)
            .filter(|hash| !hash.names(&old.revision()))
        {
            None => {
                lowering.narrow(lowering.lower(&job.path, &old.text, &mut parsed, &mut warnings)?)
            }
            Some(named) => self.carry(call, job, named, &lowering, &old, &mut warnings)?,
        };
        let splices = lowering.review(&job.path, splices, parsed, rows, &mut warnings);
        let rewrite = splices.apply();
        if !rewrite.hunks().is_empty() {
            check_size(rewrite.new_len() as u64)?;
            self.file.as_ref().map_or(Ok(()), Held::check_replaceable)?;
            self.current = Rc::new(old.edited(&rewrite)?);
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
        call: &Call,
        job: &Job,
        named: FileHash,
        lowering: &Lowering,
        current: &'c Version,
        warnings: &mut Vec<String>,
    ) -> Result<Splices<'c>, Refusal> {
        let stale = |reason| ErrorKind::Stale { named, reason };
        let not_carried = |error: RebaseError| stale(StaleReason::Rebase(error));
        if let Some((version, before)) =
            self.named.iter().rfind(|(version, _)| named.names(&version.revision()))
        {
            let splices =
                lowering.narrow(lowering.lower(&job.path, &version.text, &mut None, warnings)?);
            return Ok(splices
                .follow(&self.edits[*before..], &current.text)
                .map_err(not_carried)?);
        }
        // With no alignment to go by, the lines concerned are those that the job names.
        let blind = |reason| {
            let guess = lowering.lower(&job.path, &current.text, &mut None, &mut Vec::new());
            let lines = guess.map_or_else(
                |kind| kind.lines(),
                |splices| splices.as_slice().iter().map(|splice| splice.old.clone()).collect(),
            );
            Refusal { kind: stale(reason), lines }
        };
        let snapshot = call
            .store
            .find(&job.path, named)
            .map_err(StaleReason::Store)
            .and_then(|bytes| bytes.ok_or(StaleReason::Unknown))
            .map_err(blind)?;
        let snapshot =
            Version::decode(snapshot, call.codec).map_err(|_| blind(StaleReason::Unknown))?;
        let written = lowering.lower(&job.path, &snapshot.text, &mut None, warnings)?;
        let found = written.rebase(&self.named[0].0.text).map_err(|error| match error {
            RebaseError::Doubt { .. } => not_carried(error).into(),
            _ => blind(StaleReason::Rebase(error)),
        })?;
        warnings.push(recovered(named, &written, &found));
        Ok(lowering.narrow(found).follow(&self.edits, &current.text).map_err(not_carried)?)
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

/// The warning for an edit that was carried from `written` to `found`.
fn recovered(named: FileHash, written: &Splices, found: &Splices) -> String {
    let mut shifts = written
        .as_slice()
        .iter()
        .zip(found.as_slice())
        .map(|(from, to)| to.old.start as i64 - from.old.start as i64);
    let place = match shifts.next().unwrap_or(0) {
        first if shifts.any(|shift| shift != first) => "where its lines are now".to_owned(),
        0 => "at the same line numbers".to_owned(),
        shift => format!("where its lines are now ({shift:+})"),
    };
    format!(
        "The file had changed since {}; the edit was recovered {place}. Other numbers that you read may have moved too",
        named.tag()
    )
}
