//! `core::plan` as an [`Editor`], with no engine and no disk.

#[path = "../../../core/src/tests/sandbox.rs"]
mod sandbox;

use hledit_core::plan::{self, Fault, Notice, Plan, RowChecks, Utf8};
use hledit_core::{Matches, Ops, TextError};

use self::sandbox::{Sandbox, target, version};
use super::history::{Answer, Editor, Reported};
use crate::model::Code;
use crate::model::call::is_all_or_nothing;
use crate::model::lower::Language;
use crate::model::target::Edit;
use crate::model::workspace::Call;

/// The planner, with a folder and a store in memory.
#[derive(Clone, Default)]
pub struct Planner(Sandbox);

pub(super) fn code(fault: &Fault<TextError>) -> Code {
    match fault {
        Fault::Unreadable => "io",
        Fault::Exists => "exists",
        Fault::Ops(error) => error.code().as_str(),
        Fault::Lower(error) => error.code().as_str(),
        Fault::Content(error) => error.code().as_str(),
        Fault::Hunks(error) => error.code().as_str(),
        Fault::Syntax(refusal) => refusal.code.as_str(),
        Fault::Pasted(_) => "pasted_labels",
        Fault::Nul => "binary",
        Fault::TooLarge => "limit",
        Fault::Version(error) => error.code().as_str(),
        Fault::Stale(..) => "stale",
    }
}

/// The model's edit, as the planner takes it.
pub(super) fn edit(edit: &Edit) -> plan::Edit<Utf8> {
    match edit.clone() {
        Edit::Ops(source) => plan::Edit::Ops(Ops::parse(&source)),
        Edit::Content { old, new, all } => plan::Edit::Content {
            old,
            new,
            matches: if all { Matches::All } else { Matches::Only },
        },
    }
}

fn answer(call: &Call, plan: &Result<Plan<Utf8>, Code>) -> Answer {
    let plan = match plan {
        Ok(plan) => plan,
        Err(code) => return Answer { results: Vec::new(), refusal: Some((None, code)) },
    };
    let results = plan.outcomes.iter().map(|outcome| Reported {
        slot: outcome.file,
        tag: outcome.revision.map(|revision| revision.tag().to_string()),
        diff: outcome.diff.clone(),
        first_changed_line: outcome.first_changed_line,
        recovered: outcome.notices.iter().any(|it| matches!(it, Notice::Recovered { .. })),
    });
    let refusal = plan.refusal.as_ref().map(|refusal| {
        (matches!(call, Call::Edit { .. }).then_some(refusal.target), code(&refusal.fault))
    });
    Answer { results: results.collect(), refusal }
}

impl Planner {
    /// The error is a refusal that the engine makes before it asks the planner.
    fn plan(&self, call: &Call) -> Result<Plan<Utf8>, Code> {
        let sandbox = &self.0;
        let whole = |targets: &[_]| sandbox.plan(&sandbox.files(), targets, true, RowChecks::On);
        Ok(match call {
            Call::Edit { targets, atomic, verbatim } => {
                let planned =
                    targets.iter().map(|it| target(it.slot, it.version.as_deref(), edit(&it.edit)));
                let checks = if *verbatim { RowChecks::Off } else { RowChecks::On };
                let atomic = *atomic || is_all_or_nothing(targets);
                sandbox.plan(&sandbox.files(), &Vec::from_iter(planned), atomic, checks)
            }
            Call::Write { slot, content, version } => {
                whole(&[target(*slot, version.as_deref(), plan::Edit::Write(content.clone()))])
            }
            Call::Rollback { slot, guard: Some(guard), .. }
                if sandbox.live(*slot) != Some(guard) =>
            {
                return Err("stale");
            }
            Call::Rollback { slot, to: Some(to), .. } => {
                whole(&[target(*slot, None, plan::Edit::Restore(version(to)))])
            }
            Call::Rollback { slot, .. } => whole(&[sandbox.rollback(*slot).ok_or("no_match")?]),
            Call::Undo(call) => {
                whole(&Some(sandbox.undo(*call)).filter(|it| !it.is_empty()).ok_or("stale")?)
            }
        })
    }
}

impl Editor for Planner {
    const LANGUAGE: Language = Language::Toy;

    fn live(&self, slot: usize) -> Option<String> {
        self.0.live(slot).map(str::to_owned)
    }

    fn put(&mut self, slot: usize, content: Option<&str>) {
        self.0.put(slot, content);
    }

    fn read(&mut self, slot: usize) {
        self.0.read(slot);
    }

    fn preview(&self, call: &Call) -> Option<Answer> {
        Some(answer(call, &self.plan(call)))
    }

    fn send(&mut self, call: &Call) -> Answer {
        let plan = self.plan(call);
        self.0.commit(plan.as_ref().map_or(&[], |plan| &plan.changes));
        answer(call, &plan)
    }
}
