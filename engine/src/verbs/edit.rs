//! `edit`: each kind of request becomes jobs, which run in order and stop at the first failure.

#[cfg(feature = "syntax")]
mod ast;
mod copy;
mod diff_paths;
mod folder;
mod replace;
mod sections;
mod targets;

use crate::api::refusal::EditBatchError;
use crate::api::request::{EditEngine, EditRequest, Target, TargetEdit, Work};
use crate::api::result::EditResult;
use crate::call::Call;
use crate::diagnostic::{ArgumentError, Notice};
use crate::disk::FolderMove;
use crate::transaction::{self, Atomicity, Job, Options};
use crate::verbs::reply::reply;

/// A request made ready. All that can be refused without a file's lock has been.
#[derive(Default)]
struct Prepared {
    jobs: Vec<Job>,
    /// Whether the work makes no sense in part, as a cut without its paste does not.
    is_all_or_nothing: bool,
    /// Of the call as a whole.
    notices: Vec<Notice>,
    moved_folders: Vec<FolderMove>,
}

pub(crate) fn edit(
    call: &Call,
    engine: EditEngine,
    request: EditRequest,
) -> Result<Vec<EditResult>, EditBatchError> {
    let EditRequest { work, dry_run, atomic, verbatim, .. } = request;
    let options = |is_all_or_nothing| {
        let atomicity = match (atomic, is_all_or_nothing) {
            (true, _) => Atomicity::Required,
            (false, true) => Atomicity::Implied,
            (false, false) => Atomicity::InOrder,
        };
        Options { dry_run, atomicity, ..Options::default() }.verbatim(verbatim)
    };
    let Prepared { jobs, is_all_or_nothing, notices, moved_folders } = match (engine, work) {
        (EditEngine::Auto, Work::Sections(list)) => {
            return sections::run(call, list, Options { is_patch: true, ..options(true) });
        }
        (_, work) => prepare(call, engine, work)?,
    };
    let options = Options { moved_folders, ..options(is_all_or_nothing) };
    reply(call, (&jobs, &options), transaction::run(call, &jobs, &options), notices)
}

fn prepare(call: &Call, engine: EditEngine, work: Work) -> Result<Prepared, EditBatchError> {
    let is_ops = |target: &Target| matches!(target.change, TargetEdit::Ops(_));
    match (engine, work) {
        (EditEngine::Ast, Work::Targets(_) | Work::Replace(_) | Work::Sections(_)) => {
            Err(ArgumentError::Engine("`ast`: {ops: [{pat, out}], paths}").into())
        }
        #[cfg(feature = "syntax")]
        (EditEngine::Auto | EditEngine::Ast, Work::Ast(edit)) => {
            let (jobs, notices) = ast::jobs(call, &edit)?;
            Ok(Prepared { jobs, notices, ..Prepared::default() })
        }
        #[cfg(not(feature = "syntax"))]
        (EditEngine::Auto | EditEngine::Ast, Work::Ast(_)) => Err(crate::ErrorKind::from(
            hledit_core::SyntaxRefusal::no_parsers(hledit_core::Code::Pattern),
        )
        .into()),
        (EditEngine::Auto, Work::Replace(edit)) => {
            let (jobs, notices) = replace::jobs(call, &edit)?;
            Ok(Prepared { jobs, notices, is_all_or_nothing: true, ..Prepared::default() })
        }
        (_, Work::Targets(targets)) if engine == EditEngine::Auto || targets.iter().all(is_ops) => {
            let is_all_or_nothing = targets.iter().any(targets::is_all_or_nothing);
            let (jobs, moved_folders) = targets::jobs(call, targets)?;
            Ok(Prepared { jobs, is_all_or_nothing, moved_folders, ..Prepared::default() })
        }
        _ => Err(ArgumentError::Engine("`targets`: [{path, file_hash, ops}]").into()),
    }
}
