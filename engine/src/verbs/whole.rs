//! The verbs that put a whole version in one file: `write` and `rollback`.

use std::path::Path;
use std::rc::Rc;

use hledit_core::FileHash;
use hledit_core::plan::{CallId, Edit, Mode, Revert};

use crate::api::request::{RollbackRequest, WriteRequest};
use crate::api::result::EditResult;
use crate::call::Call;
use crate::diagnostic::{Current, Error, ErrorKind, StaleReason};
use crate::disk::{Access, Properties};
use crate::files::version::Version;
use crate::store::Reversal;
use crate::transaction::{self, Files, Job, Options, Past, Place};
use crate::verbs::reply::reply_to_one;

pub(crate) fn write(call: &Call, request: WriteRequest) -> Result<EditResult, Error> {
    let WriteRequest { path: shown, content, file_hash, verbatim, .. } = request;
    let job = Place::to_create(&call.scope, &shown).and_then(|file| {
        let tag = file_hash.map(|written| call.file_hash(&written, &file.path)).transpose()?;
        Ok([Job::new(file, tag, Edit::Write(content))])
    });
    let (job, options) =
        (job.map_err(|kind| kind.at(&shown))?, Options::default().verbatim(verbatim));
    reply_to_one(call, (&job, &options), transaction::run(call, &job, &options))
}

pub(crate) fn rollback(call: &Call, request: &RollbackRequest) -> Result<EditResult, Error> {
    let shown = &request.path;
    let file = Place::of(&call.scope, shown).map_err(|kind| kind.at(shown))?;
    let mut files = Files::open(call, [&*file.path], Access::Write).map_err(|it| it.at(shown))?;
    let Rollback { tag, edit, deleted } = rollback_action(call, request, &mut files, &file)
        .map_err(|kind| {
            let live = files.live(&file.path).filter(|_| matches!(kind, ErrorKind::Stale { .. }));
            live.inspect(|live| call.store.keep(&file.path, live));
            kind.at(shown).showing(live.map(|live| Current::of(shown, live, &[])))
        })?;
    let reversal = request.to.is_none().then_some(Reversal::Rollback);
    let mode = deleted.as_ref().map(|properties| Mode::Exact(properties.mode));
    let restore = deleted.map(|properties| (file.path.clone(), properties)).into_iter().collect();
    let job = [Job { mode, ..Job::new(file, tag, edit) }];
    let options = Options { reversal, restore, ..Options::default() };
    reply_to_one(call, (&job, &options), transaction::run_held(call, &mut files, &job, &options))
}

struct Rollback {
    /// The version that the file must be.
    tag: Option<FileHash>,
    edit: Edit<Version>,
    /// What the file had, if it was deleted.
    deleted: Option<Properties>,
}

fn rollback_action(
    call: &Call,
    request: &RollbackRequest,
    files: &mut Files,
    Place { path, .. }: &Place,
) -> Result<Rollback, ErrorKind> {
    files.check_readable(path)?;
    let live = files.live(path);
    let require = |named: FileHash| match live {
        Some(live) if named.names(&live.revision()) => Ok(()),
        Some(_) => Err(ErrorKind::Stale { named, reason: StaleReason::Overwrite }),
        None => Err(ErrorKind::Stale { named, reason: StaleReason::Missing }),
    };
    let to = request.to.as_ref().map(|to| call.file_hash(to, path)).transpose()?;
    request.file_hash.iter().try_for_each(|written| require(call.file_hash(written, path)?))?;
    let past = Past::of(call, files, path, None)?;
    let load = |hash| load(&past, hash);
    let mut deleted = None;
    let edit = match to {
        Some(to) => Edit::Restore(load(to)?),
        None => {
            let steps = past.lineage.history.last_change();
            let (first, last) = steps.first().zip(steps.last()).ok_or(ErrorKind::NothingToUndo)?;
            match (last.after, first.before, live) {
                (Some(after), ..) => require(FileHash::Revision(after))?,
                (None, Some(before), Some(_)) => {
                    let named = FileHash::Revision(before);
                    return Err(ErrorKind::Stale { named, reason: StaleReason::Occupied });
                }
                (None, ..) => deleted = properties_of_deleted(call, last.id.0, path)?,
            }
            let before = first.before.map(|before| load(FileHash::Revision(before))).transpose()?;
            Edit::Revert(Revert { steps, before, is_carried: false })
        }
    };
    live.iter().try_for_each(|live| call.store.secure(path, live))?;
    Ok(Rollback { tag: live.map(|live| FileHash::Revision(live.revision())), edit, deleted })
}

/// Refuses if the call `id` did not delete the file but renamed it: it would then be there twice.
fn properties_of_deleted(
    call: &Call,
    id: CallId,
    path: &Path,
) -> Result<Option<Properties>, ErrorKind> {
    let mut records =
        call.store.call(id).into_iter().flatten().flat_map(|recorded| recorded.record.files);
    match records.find(|record| record.before.is_some() && record.old_path() == path) {
        Some(record) if record.after.is_some() => Err(ErrorKind::RenamedAway(id.to_string())),
        record => Ok(record.and_then(|record| record.properties)),
    }
}

fn load(past: &Past, hash: FileHash) -> Result<Rc<Version>, ErrorKind> {
    let unknown = || ErrorKind::UnknownVersion(hash);
    let mut named = past.restorable()?.into_iter().map(|it| it.0).filter(|it| hash.names(it));
    let only = named.next().filter(|_| named.next().is_none()).ok_or_else(unknown)?;
    past.version(only)?.ok_or_else(unknown)
}
