//! Git's `copy from` and `copy to`: a new file that starts as another one was before the diff.

use hledit_core::Hunks;
use hledit_core::plan::{Edit, Mode, Notice};

use crate::call::Call;
use crate::diagnostic::ErrorKind;
use crate::transaction::{Job, Place};

/// The job that makes `to` from `source` and `hunks`. `None` if new text could not give the source's
/// bytes back, as for a file in UTF-16.
pub(super) fn job(
    call: &Call,
    (source, to): (&Place, Place),
    hunks: &Hunks,
    executable: Option<bool>,
) -> Result<Option<Job>, ErrorKind> {
    let version = call.read(&source.path)?;
    if version.bytes() != version.text.as_str().as_bytes() {
        return Ok(None);
    }
    let located = hunks.locate(&version.text)?;
    let content = located.splices.apply().to_text();
    Ok(Some(Job {
        mode: mode(source, executable),
        notices: located.notices.into_iter().map(Notice::Hunk).collect(),
        ..Job::new(to, None, Edit::Write(content))
    }))
}

/// The source's permissions, so that the copy of a private file is private.
#[cfg(unix)]
fn mode(source: &Place, executable: Option<bool>) -> Option<Mode> {
    use std::os::unix::fs::MetadataExt;

    let bits = source.path.metadata().map_or(0o600, |metadata| metadata.mode() & 0o777);
    Some(Mode::Exact(match executable {
        Some(true) => bits | ((bits & 0o444) >> 2),
        Some(false) => bits & !0o111,
        None => bits,
    }))
}

#[cfg(not(unix))]
fn mode(_: &Place, executable: Option<bool>) -> Option<Mode> {
    executable.map(Mode::Executable)
}
