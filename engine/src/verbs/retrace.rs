//! What some recorded calls did to each file, and where that file is now. `undo` and `diff` share this.
//!
//! A sandboxed command may be able to write the store, so no path in it is trusted.

mod evidence;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hledit_core::plan::{
    self, CallId, CallState, CallsFault, FileId, History, MAX_RENAMES, Net, Staleness, Step,
    StepId, Tangle,
};
use hledit_core::{FileHash, Revision, excerpt};

use self::evidence::{Evidence, RecordedChange};
use crate::call::Call;
use crate::diagnostic::argument_error::ArgumentError;
use crate::diagnostic::error::Error;
use crate::diagnostic::history::HistoryError;
use crate::diagnostic::kind::ErrorKind;
use crate::disk::Access;
use crate::files::version::Version;
use crate::store::{FileRecord, Index, RecordedCall, StoreError};
use crate::transaction::{Files, Past, Place, stale_reason};

/// The call with the ID that a request gives.
pub(super) fn named_call(call: &Call, written: &str) -> Result<RecordedCall, ErrorKind> {
    let id =
        CallId::parse(written.trim()).ok_or_else(|| ArgumentError::CallId(excerpt(written)))?;
    let recorded = call.store.call(id)?.filter(|it| it.state != CallState::Void);
    recorded.ok_or_else(|| ErrorKind::UnknownCall(id.to_string()))
}

/// `first` and the later calls of its caller in its working tree. With no `first`, all the calls of
/// this caller in this tree. They come oldest first.
pub(super) fn span(
    call: &Call,
    first: Option<&RecordedCall>,
) -> Result<Vec<RecordedCall>, ErrorKind> {
    let tree = first.and_then(|it| it.record.tree.as_ref()).map_or(call.tree(), AsRef::as_ref);
    let caller = first.map_or(call.caller_id(), |it| it.record.caller_id());
    let listed = call.store.listed(Index::Caller(tree, caller))?.map(|it| Some(it?.call));
    let ids = plan::span(first.map(|it| it.id), listed).map_err(|fault| match fault {
        CallsFault::TooMany => HistoryError::TooManyCalls,
        _ => HistoryError::LostFromSpan,
    })?;
    let calls = ids.into_iter().map(|id| match call.store.call(id) {
        Ok(None) | Err(StoreError::Damaged) => Err(HistoryError::LostFromSpan.into()),
        recorded => Ok(recorded?),
    });
    let calls = calls.collect::<Result<Vec<_>, ErrorKind>>()?.into_iter().flatten();
    Ok(calls.filter(|it| it.state != CallState::Void).collect())
}

/// The changes that some calls made to one file.
pub(super) struct Trail<'c> {
    pub file: Option<FileId>,
    /// Oldest first.
    pub changes: Vec<RecordedChange<'c>>,
    /// Where the file is now, or was last.
    pub path: PathBuf,
    /// Whether only its content is to be taken back.
    keeps_path: bool,
}

impl<'c> Trail<'c> {
    /// One for each file of `calls`.
    pub fn all(calls: &'c [RecordedCall]) -> Vec<Self> {
        let (mut trails, mut indexes) = (Vec::<Self>::new(), HashMap::new());
        for call in calls {
            for record in &call.record.files {
                let (file, path): (_, &Path) = (record.file, record.path.as_ref());
                // A record with no file ID stands alone. If a log has lost a rename, the file that
                // next comes to that path has the ID too, and only the paths tell the two apart.
                let mut alone = Vec::new();
                let known = file.map_or(&mut alone, |it| indexes.entry(it).or_default());
                let is_at_path = |&&at: &&usize| trails[at].path == record.old_path();
                let is_earlier =
                    |&&at: &&usize| trails[at].changes.last().is_some_and(|it| it.0.id != call.id);
                let index = known.iter().find(is_at_path).or(known.iter().find(is_earlier));
                let index = index.copied().unwrap_or(trails.len());
                if index == trails.len() {
                    known.push(index);
                    trails.push(Self {
                        file,
                        changes: Vec::new(),
                        path: PathBuf::new(),
                        keeps_path: false,
                    });
                }
                trails[index].changes.push((call, record));
                trails[index].path = path.to_owned();
            }
        }
        trails
    }

    /// Says that the file is at `path`, and is to stay there.
    pub fn keep_at(&mut self, path: &Path) {
        (self.path, self.keeps_path) = (path.to_owned(), true);
    }

    /// The paths that taking it back may read or write.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let renamed = self.changes.iter().filter_map(|(_, record)| record.renamed_from.as_ref());
        [&*self.path].into_iter().chain(renamed.map(AsRef::as_ref))
    }

    /// Goes on to the path that a later call gave the file, and says whether there is one.
    fn follow(
        &mut self,
        call: &Call,
        files: &Files,
        renames: &mut Renames,
    ) -> Result<bool, StoreError> {
        let Some(file) = self.file else { return Ok(false) };
        let live = files.live(&self.path).map(|live| live.revision());
        let Some(id) = call.store.departure(&self.path, live, file)? else { return Ok(false) };
        if !renames.contains_key(&(id, file))
            && let Some(RecordedCall { record, .. }) = call.store.call(id)?
        {
            let files = record.files.iter().filter(|it| it.renamed_from.is_some());
            renames.extend(files.filter_map(|it| Some(((id, it.file?), it.path.as_ref().into()))));
        }
        let Some(path) = renames.get(&(id, file)) else { return Ok(false) };
        self.path.clone_from(path);
        Ok(true)
    }
}

/// For a call and a file that it renamed: the new path.
type Renames = HashMap<(CallId, FileId), PathBuf>;

/// Follows each file to where it is now, and opens it there. `admit` sees the trails before any of
/// their paths is opened, and again whenever they have led to new ones.
pub(super) fn hold<'c, E: From<ErrorKind>>(
    call: &Call,
    trails: &mut Vec<Trail<'c>>,
    access: Access,
    mut admit: impl FnMut(&mut Vec<Trail<'c>>) -> Result<(), E>,
) -> Result<Files, E> {
    let (mut renames, mut round) = (Renames::new(), 0);
    loop {
        admit(trails)?;
        let files = Files::open(call, trails.iter().flat_map(Trail::paths), access)?;
        let mut has_moved = false;
        for trail in trails.iter_mut().filter(|_| round < MAX_RENAMES) {
            has_moved |= trail.follow(call, &files, &mut renames).map_err(ErrorKind::from)?;
        }
        if !has_moved {
            return Ok(files);
        }
        round += 1;
    }
}

/// What is left to take back of one file.
pub(super) struct Retraced<'c> {
    pub past: Past<'c>,
    /// The changes that have not been taken back. There is at least one.
    pub changes: Vec<&'c FileRecord>,
    history: Option<History>,
    /// The calls of those changes.
    pub calls: HashSet<CallId>,
    /// Where the file is, or was last.
    pub path: &'c Path,
    /// A later rename by another caller, which taking back an earlier one would undo too.
    obstacle: Option<CallId>,
    /// A call that may or may not have changed this file.
    unconfirmed: Option<CallId>,
    /// Where the first rename found it.
    renamed_from: Option<&'c Path>,
    with_mode: Option<&'c FileRecord>,
}

impl<'c> Retraced<'c> {
    /// `None` if nothing is left: the changes were taken back, or never made.
    pub fn of(call: &'c Call, files: &Files, trail: &'c Trail) -> Result<Option<Self>, StoreError> {
        let mut past = Past::of(call, files, &trail.path, trail.file)?;
        let mut changes = trail.changes.clone();
        changes.iter().for_each(|(_, record)| past.also_at(record.old_path()));
        let (lineage, live) = (&past.lineage, past.live.as_ref().map(|live| live.revision()));
        let evidence = Evidence { store: &call.store, files, lineage, live };
        changes.retain(|&change| !evidence.came_to_nothing(change));
        let doubt = evidence.first_in_doubt(&changes);
        let unconfirmed = evidence.first_unproven(&changes).or(doubt);
        let mut calls: HashSet<_> = changes.iter().map(|(it, _)| it.id).collect();
        let history = if calls.iter().all(|&id| lineage.history.records(id)) {
            let left: HashSet<_> = lineage.history.left_of(&calls).iter().map(|id| id.0).collect();
            changes.retain(|(it, _)| left.contains(&it.id) || doubt.is_some());
            calls = left;
            None
        } else {
            // The file's log has lost these steps. The calls' records still have their ends.
            let ends =
                changes.iter().map(|(it, record)| (StepId(it.id, 0), record.before, record.after));
            let is_known = past.lineage.edits().next().is_some();
            past.lineage.is_displaced &= is_known;
            Some(History::new(ends.map(|(id, old, new)| Step::between(id, old, new)).collect()))
        };
        if changes.is_empty() {
            return Ok(None);
        }
        let effective = history.as_ref().unwrap_or(&past.lineage.history).effective(&calls);
        let effective = changes.iter().filter(|(it, _)| effective.contains(&it.id));
        let with_mode = effective.clone().map(|&(_, record)| record).find(|it| it.mode.is_some());
        let first_rename = effective.clone().find(|(_, record)| record.renamed_from.is_some());
        let obstacle = first_rename.and_then(|(it, _)| past.lineage.rename_by_another_since(it.id));
        let renamed_from =
            first_rename.map(|&(_, record)| record.old_path()).filter(|_| !trail.keeps_path);
        let changes = changes.into_iter().map(|(_, record)| record).collect();
        Ok(Some(Self {
            past,
            changes,
            history,
            calls,
            path: &trail.path,
            obstacle,
            unconfirmed,
            renamed_from,
            with_mode,
        }))
    }

    /// The file as it is now, unless it is gone.
    pub fn live(&self) -> Option<&Rc<Version>> {
        self.past.live.as_ref().filter(|_| !self.past.lineage.is_displaced)
    }

    /// The version that the first change found.
    pub fn first_version(&self) -> Option<Revision> {
        self.changes[0].before
    }

    /// Where the file is to be without the changes.
    pub fn old_path(&self) -> Result<&'c Path, ErrorKind> {
        match (self.renamed_from.filter(|_| self.first_version().is_some()), self.obstacle) {
            (None, _) => Ok(self.path),
            (Some(_), Some(other)) => Err(HistoryError::RenamedSince(other.to_string()).into()),
            (Some(path), None) => Ok(path),
        }
    }

    /// The first change that took away the permissions that the file had.
    pub fn first_with_mode(&self) -> Option<&'c FileRecord> {
        self.first_version()?;
        self.with_mode
    }

    pub fn net(&self) -> Result<Net<Version>, ErrorKind> {
        if let Some(call) = self.unconfirmed {
            return Err(HistoryError::Unconfirmed(call.to_string()).into());
        }
        let history = self.history.as_ref().unwrap_or(&self.past.lineage.history);
        self.past.with_archive(|archive| Net::of(history, &self.calls, archive)).map_err(refusal)
    }
}

pub(super) fn refusal((version, staleness): Tangle) -> ErrorKind {
    let named = FileHash::Revision(version.unwrap_or_else(|| Revision::of("")));
    match staleness {
        Staleness::Unknown => ErrorKind::UnknownVersion(named),
        staleness => ErrorKind::Stale { named, reason: stale_reason(staleness) },
    }
}

/// A recorded path, if the call may reach it.
pub(super) fn place(call: &Call, path: &Path) -> Result<Place, Error> {
    Place::recorded(&call.scope, path).map_err(|kind| match kind {
        ErrorKind::Denied => kind.into(),
        _ => kind.at(&call.scope.shown_name(path)),
    })
}
