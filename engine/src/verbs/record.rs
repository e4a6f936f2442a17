//! Putting on record, as one call, a change that another program has already made.
//!
//! The change is planned from the files as they were, as if it were ours, and so gets the same
//! warnings. Only the commit is left out.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hledit_core::FileHash;
use hledit_core::plan::{Edit, RowChecks, Version as _};

use super::reply::reply;
use crate::api::refusal::EditBatchError;
use crate::api::request::{MAX_TARGETS, OutsideChange, within};
use crate::api::result::EditResult;
use crate::call::Call;
use crate::diagnostic::{ArgumentError, ErrorKind};
use crate::disk::{Access, DiskError, Source};
use crate::files::version::Version;
use crate::transaction::{self, Atomicity, Files, Job, Options, Place};

/// The job that makes a change, with the versions before and after it.
struct Made {
    job: Job,
    before: Option<Rc<Version>>,
    after: Option<Rc<Version>>,
}

/// The resolved path of a file whose change could be put on record.
pub(crate) fn recordable(call: &Call, shown: &str) -> Result<PathBuf, ErrorKind> {
    let path = call.scope.resolve(shown)?;
    call.scope.check_write(shown, &path, true, &Path::exists).map(|()| path)
}

pub(crate) fn peek(call: &Call, shown: &str) -> Result<(PathBuf, Option<Vec<u8>>), ErrorKind> {
    let path = recordable(call, shown)?;
    match Source::open(&path).and_then(|source| source.read()) {
        Err(error) if error.is_missing() => Ok((path, None)),
        bytes => Ok((path, Some(bytes?))),
    }
}

pub(crate) fn record(
    call: &Call,
    changes: Vec<OutsideChange>,
) -> Result<Vec<EditResult>, EditBatchError> {
    within(changes.len(), MAX_TARGETS, "files in one record")?;
    let changes =
        changes.into_iter().filter(|it| it.before != it.after || it.renamed_from.is_some());
    let made = changes.map(|change| {
        let shown = change.path.clone();
        made(call, change).map_err(|kind| kind.at(&shown))
    });
    let mut made = made.collect::<Result<Vec<_>, _>>()?;
    // A path is given up before another file takes it.
    made.sort_by_key(|it| (it.after.is_some(), !it.job.vacates()));
    let paths = made.iter().flat_map(|it| it.job.places()).map(|place| place.path.as_path());
    let mut files = Files::open(call, paths, Access::Preview)?;
    let (mut before, mut after) = (HashMap::new(), HashMap::new());
    for it in &made {
        before.extend(it.before.clone().map(|old| (it.job.file.path.as_path(), old)));
        after.extend(it.after.as_ref().map(|new| (&it.job.destination().path, new.revision())));
    }
    for Place { shown, path } in made.iter().flat_map(|it| it.job.places()) {
        if files.live(path).map(|live| live.revision()) != after.get(path).copied() {
            return Err(ErrorKind::from(DiskError::Changed).at(shown).into());
        }
    }
    files.assume(|path| before.get(path).cloned());
    let jobs = Vec::from_iter(made.into_iter().map(|it| it.job));
    let options = Options {
        atomicity: Atomicity::Implied,
        row_checks: RowChecks::Written,
        is_already_made: true,
        ..Options::default()
    };
    reply(
        call,
        (&jobs, &options),
        transaction::run_held(call, &mut files, &jobs, &options),
        Vec::new(),
    )
}

fn made(call: &Call, change: OutsideChange) -> Result<Made, ErrorKind> {
    let OutsideChange { path, renamed_from, before, after } = change;
    if renamed_from.is_some() && (before.is_none() || after.is_none()) {
        let wanted = "given only for a file that is there before and after";
        return Err(ArgumentError::Value { key: "renamed_from", wanted }.into());
    }
    let place = Place::of(&call.scope, &path)?;
    let format = call.format(&place.path);
    let version = |bytes| Version::decode_lossily(bytes, &format).map(Rc::new);
    let (before, after) = (before.map(version).transpose()?, after.map(version).transpose()?);
    let edit = match &after {
        None => Edit::Delete,
        Some(new) => {
            // Only new text is reviewed, so the bytes are given as text wherever that makes them exactly.
            let written = Version::with_content(new.text.as_str(), before.as_deref(), &format);
            match written.is_ok_and(|it| it.revision() == new.revision()) {
                true => Edit::Write(new.text.as_str().to_owned()),
                false => Edit::Restore(new.clone()),
            }
        }
    };
    let tag = before.as_ref().map(|old| FileHash::Revision(old.revision()));
    let job = match renamed_from {
        Some(from) => {
            Job { rename_to: Some(place), ..Job::new(Place::of(&call.scope, &from)?, tag, edit) }
        }
        None => Job::new(place, tag, edit),
    };
    Ok(Made { job, before, after })
}
