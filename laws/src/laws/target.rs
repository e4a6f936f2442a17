//! The laws of one target of the tag protocol: ops or a content edit, on a current or a stale tag.

use hledit_core::{
    ContentError, LowerError, MAX_COUNTED_MATCHES, Matches, NearMatch, Ops, RebaseError, Splices,
    replace_content,
};

use super::history::Editor;
use super::planner::Planner;
use super::{Input, Version, batch, rewrite};
use crate::generate::say;
use crate::model::lower::{Side, Step};
use crate::model::recovery::Drift;
use crate::model::splice::Change;
use crate::model::target::{Edit, Plan};
use crate::model::text::File;
use crate::model::workspace::{Call, Target};
use crate::model::{Code, content, ops};

struct Refused(Code);

impl From<LowerError> for Refused {
    fn from(error: LowerError) -> Self {
        Self(error.code().as_str())
    }
}

/// What the core makes of a `verbatim` edit with no NUL, in a file of unknown language.
fn lower<'t>(version: &'t Version, edit: &Edit) -> Result<Splices<'t>, Code> {
    match edit {
        Edit::Ops(source) => {
            let parsed = Ops::parse(source).map_err(|error| error.code().as_str())?;
            let pasted =
                ops::parse(source).is_ok_and(|ops| ops.iter().any(|op| ops::is_pasted(&op.1)));
            assert_eq!(parsed.pasted_row().is_some(), pasted, "pasted-labels");
            parsed.lower(&version.text, |_| Err(Refused("block"))).map_err(|Refused(code)| code)
        }
        Edit::Content { old, new, all } => {
            let matches = if *all { Matches::All } else { Matches::Only };
            replace_content(&version.text, old, new, matches).map_err(|error| {
                true_advice(&version.file, &old.replace("\r\n", "\n"), &error);
                error.code().as_str()
            })
        }
    }
}

/// The lines that a refusal of `old` points to are where it says they are.
fn true_advice(file: &File, old: &str, error: &ContentError) {
    match error {
        ContentError::Ambiguous(lines) => {
            let view = content::view(file);
            let starts = view.char_indices().filter(|&(at, _)| view[at..].starts_with(old));
            let expected = starts.map(|(at, _)| view[..at].matches('\n').count());
            assert!(lines.iter().map(|line| line.index()).eq(expected.take(MAX_COUNTED_MATCHES)));
        }
        ContentError::NoMatch(Some(near)) => {
            let NearMatch { percent, line, differing_line, wanted, found, .. } = near;
            let (texts, agreed) = (file.texts(), differing_line.index() - line.index());
            let quoted: Vec<&str> = old.split('\n').collect();
            assert!((1..100).contains(percent) && line.index() < texts.len(), "{near:?}");
            assert_eq!(quoted.get(agreed), Some(&wanted.as_str()), "{near:?}");
            // The match may start inside its first line.
            let stands_at = |offset: usize, shown: &str| {
                let text = texts[line.index() + offset];
                if offset == 0 { text.ends_with(shown) } else { text == shown }
            };
            assert!((0..agreed).all(|offset| stands_at(offset, quoted[offset])), "{near:?}");
            match found {
                Some(found) => assert!(stands_at(agreed, found), "{near:?}"),
                None => assert_eq!(differing_line.index(), texts.len(), "{near:?}"),
            }
            let lacks_only_a_newline =
                file.is_unterminated() && differing_line.index() + 1 == texts.len();
            assert!(found.as_ref() != Some(wanted) || lacks_only_a_newline, "{near:?}");
        }
        _ => {}
    }
}

/// Checks the core's outcome on `version` against the model's, and returns the new bytes.
fn same_outcome(
    version: &Version,
    edit: &Edit,
    splices: Result<Splices, Code>,
    plan: Result<Plan, Code>,
) -> Option<String> {
    assert_eq!(splices.as_ref().err(), plan.as_ref().err(), "model");
    let (splices, plan) = splices.ok().zip(plan.ok())?;
    let splices = if matches!(edit, Edit::Ops(_)) { splices } else { splices.minimal() };
    let after = plan.apply(&version.file);
    rewrite::all(&version.file, &plan.changes(&version.file), &after, &splices.apply());
    Some(after)
}

/// `model` and `at-most-once`, with the laws of every rewrite. Returns the bytes if the edit is made.
pub fn model(version: &Version, edit: &Edit) -> Option<String> {
    let _input = Input((version, edit));
    let after = same_outcome(version, edit, lower(version, edit), edit.plan(&version.file, true))?;
    at_most_once(version, edit, &after);
    Some(after)
}

/// `recovery`, with the laws of every rewrite. `drift` is from `snapshot` to `live`.
/// Returns the bytes if the edit is carried.
pub fn recovery(snapshot: &Version, live: &Version, drift: &Drift, edit: &Edit) -> Option<String> {
    let _input = Input((snapshot, live, edit));
    let plan = edit.plan(&snapshot.file, true);
    let splices = lower(snapshot, edit).and_then(|splices| {
        splices.rebase(&live.text).map_err(|error| {
            let is_made = plan.as_ref().is_ok_and(|plan| plan.is_made(drift));
            match error {
                RebaseError::Already => {}
                RebaseError::Doubt { near, .. } if !is_made => {
                    assert!(near.start <= near.end && near.end <= live.file.lines.len());
                }
                _ => panic!("recovery: {error}"),
            }
            "stale"
        })
    });
    let is_for_planner = plan.as_ref().is_ok_and(|plan| {
        // It asks more of an edit that copies, shifts or ends the file than `rebase` can know of.
        plan.lowered.relied_on.is_empty() && !plan.adds_final_newline && snapshot.file != live.file
    });
    let after = same_outcome(live, edit, splices, plan.and_then(|plan| plan.carried(drift)));
    if is_for_planner {
        assert_eq!(planned(snapshot, live, edit), after, "recovery");
    }
    after
}

/// What the planner makes of an edit of `snapshot`, after another writer has left `live`.
fn planned(snapshot: &Version, live: &Version, edit: &Edit) -> Option<String> {
    let mut planner = Planner::default();
    planner.put(0, Some(snapshot.text.as_str()));
    planner.read(0);
    planner.put(0, Some(live.text.as_str()));
    let version = Some(snapshot.text.as_str().to_owned());
    let targets = vec![Target { slot: 0, version, edit: edit.clone() }];
    let answer = planner.send(&Call::Edit { targets, atomic: false, verbatim: true });
    planner.live(0).filter(|_| answer.refusal.is_none())
}

/// `at-most-once`: an edit that made `after` is not carried onto it, nor onto the same lines with
/// other terminators.
pub fn at_most_once(snapshot: &Version, edit: &Edit, after: &str) {
    if snapshot.text.as_str() == after {
        return;
    }
    let (splices, result) = (lower(snapshot, edit).expect("it was made once"), Version::new(after));
    assert_eq!(splices.rebase(&result.text).err(), Some(RebaseError::Already), "at-most-once");
    if result.file.texts() != snapshot.file.texts() {
        let lines = result.file.lines.iter().map(|line| format!("{}\r\n", line.text));
        let converted = Version::new(&format!("\u{FEFF}{}", lines.collect::<String>()));
        assert_eq!(
            splices.rebase(&converted.text).err(),
            Some(RebaseError::Already),
            "at-most-once"
        );
    }
}

/// `at-most-once` with no recorded steps, as `rebase` has none, for one operation that was carried
/// onto `live` and made `after`. The text cannot
/// show that it was made if `after` has the snapshot's lines again, if it inserts at the head or the
/// tail the very rows that the snapshot had there, or if the snapshot has repeated lines.
pub fn at_most_once_carried(snapshot: &Version, live: &Version, edit: &Edit, after: &str) {
    let (_input, result) = (Input((snapshot, live, edit)), Version::new(after));
    let texts = snapshot.file.texts();
    let is_hidden = |step: &Step| {
        let rows: Vec<&str> = step.change.rows.iter().map(String::as_str).collect();
        match step.side {
            Side::Head => texts.starts_with(&rows),
            Side::Tail => texts.ends_with(&rows),
            _ => false,
        }
    };
    let plan = edit.plan(&snapshot.file, true).expect("it was carried once");
    let has_repeats = (0..texts.len()).any(|at| texts[..at].contains(&texts[at]));
    let is_exempt = has_repeats
        || [&texts, &live.file.texts()].contains(&&result.file.texts())
        || plan.lowered.steps.iter().all(is_hidden);
    let splices = lower(snapshot, edit).expect("it was carried once");
    let applies_again =
        splices.rebase(&result.text).is_ok_and(|again| !again.apply().hunks().is_empty());
    assert!(is_exempt || !applies_again, "at-most-once: {after:?}");
}

/// `one-edit`. The file must have a line, and the change must do something.
pub fn one_edit(version: &Version, change: &Change) {
    let (_input, file) = (Input((version, change)), &version.file);
    let as_ops = model(version, &Edit::Ops(say::op(change))).expect("the lines are there");
    let as_batch = batch::model(version, say::batch(file, [change]).to_json().as_bytes());
    assert_eq!(as_batch.as_ref(), Some(&as_ops), "one-edit");

    // Quoting the whole view makes the match unique, and leaves the same replace if it is trimmed.
    let (old, new) = (content::view(file), content::view(&File::new(&as_ops)));
    let edit = Edit::Content { old, new, all: false };
    let is_the_same_replace =
        edit.plan(file, true).is_ok_and(|plan| plan.changes(file) == [change.clone()]);
    let as_content = model(version, &edit);
    assert!(!is_the_same_replace || as_content == Some(as_ops), "one-edit");
}
