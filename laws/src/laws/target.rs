//! The laws of one target of the tag protocol: ops or a content edit, on a current or a stale tag.

use std::cell::RefCell;
use std::rc::Rc;

use hledit_core::plan::{
    self, Fault, Obstacle, Request, RowChecks, Staleness, Target, Utf8, Version as _,
};
use hledit_core::{
    ContentError, FileHash, LineDifference, MAX_COUNTED_MATCHES, NearMatch, Ops, PlainText, Repair,
    Review, SharedGap, Splice, Splices, Structure, Syntax, SyntaxRefusal, Text, TextError,
};

use super::{Input, Version, batch, planner, rewrite};
use crate::generate::say;
use crate::model::lower::{Side, Step};
use crate::model::recovery::Drift;
use crate::model::splice::Change;
use crate::model::target::{Edit, Plan};
use crate::model::text::File;
use crate::model::{Code, content, ops};

/// A language that only keeps the splices that the planner has it review.
#[derive(Clone, Default)]
struct Recorder(Rc<RefCell<Vec<Splice>>>);

impl Syntax for Recorder {
    fn parse<'t>(&self, text: &'t Text) -> Result<Box<dyn Structure + 't>, SyntaxRefusal> {
        PlainText.parse(text)
    }

    fn review<'t>(&self, splices: Splices<'t>, repair: Repair) -> Review<'t> {
        self.0.replace(splices.as_slice().to_vec());
        PlainText.review(splices, repair)
    }
}

/// The splices that the planner makes in `live` of a `verbatim` edit of `snapshot`, with no recorded
/// step between the two.
fn planned<'l>(
    snapshot: &Version,
    live: &'l Version,
    edit: &Edit,
) -> Result<Splices<'l>, Fault<TextError>> {
    let [snapshot, found] = [snapshot, live].map(|it| Utf8::new(it.text.as_str()).expect("text"));
    let (tag, recorder) = (FileHash::Revision(snapshot.revision()), Recorder::default());
    let file = plan::File::new("f", found).with_snapshot(snapshot);
    let files = [plan::File { syntax: Box::new(recorder.clone()), ..file }];
    let targets = [Target::new(0, Some(tag), planner::edit(edit))];
    match plan::plan(&Request { row_checks: RowChecks::Off, ..Request::new(&files, &targets) })
        .refusal
    {
        Some(refusal) => Err(refusal.fault),
        None => {
            Ok(Splices::new(&live.text, recorder.0.take(), SharedGap::InOrder).expect("planned"))
        }
    }
}

fn obstacle(planned: &Result<Splices, Fault<TextError>>) -> Option<Obstacle> {
    let Err(Fault::Stale(_, Staleness::Conflict(conflict))) = planned else { return None };
    Some(conflict.obstacle.clone())
}

/// Whether the edit creates, deletes or renames its file. The laws of histories cover those.
fn is_on_file(edit: &Edit) -> bool {
    let is_on_file = |op: &ops::Op| op.0.is_on_file() || op.0 == ops::Action::Mode;
    matches!(edit, Edit::Ops(text) if ops::parse(text).is_ok_and(|ops| ops.iter().any(is_on_file)))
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
            let NearMatch { percent, line, differences, .. } = near;
            let (texts, quoted) = (file.texts(), Vec::from_iter(old.split('\n')));
            assert!((1..100).contains(percent) && line.index() < texts.len(), "{near:?}");
            // The match may start inside its first line.
            let stands_at = |index: usize, shown: &str| {
                if index == line.index() {
                    texts[index].ends_with(shown)
                } else {
                    texts[index] == shown
                }
            };
            let agreed = line.index()..differences[0].line.index();
            assert!(agreed.zip(&quoted).all(|(index, row)| stands_at(index, row)), "{near:?}");
            assert!(differences.is_sorted_by_key(|it| it.line), "{near:?}");
            for LineDifference { line, wanted, found, .. } in differences {
                assert!(wanted.as_ref().is_none_or(|it| quoted.contains(&it.as_str())), "{near:?}");
                assert!(found.as_ref().is_none_or(|it| stands_at(line.index(), it)), "{near:?}");
                let lacks_only_a_newline =
                    file.is_unterminated() && line.index() + 1 == texts.len();
                assert!(found != wanted || lacks_only_a_newline, "{near:?}");
            }
        }
        _ => {}
    }
}

/// Checks the planner's outcome on `version` against the model's, and returns the new bytes.
fn same_outcome(
    version: &Version,
    splices: Result<Splices, Fault<TextError>>,
    plan: Result<Plan, Code>,
) -> Option<String> {
    assert_eq!(splices.as_ref().err().map(planner::code), plan.as_ref().err().copied(), "model");
    let (splices, plan) = splices.ok().zip(plan.ok())?;
    let after = plan.apply(&version.file);
    rewrite::all(&version.file, &plan.changes(&version.file), &after, &splices.apply());
    Some(after)
}

/// `model` and `at-most-once`, with the laws of every rewrite. Returns the bytes if the edit is made.
pub fn model(version: &Version, edit: &Edit) -> Option<String> {
    let _input = Input((version, edit));
    if is_on_file(edit) {
        return None;
    }
    let splices = planned(version, version, edit);
    match (edit, &splices) {
        (Edit::Content { old, .. }, Err(Fault::Content(error))) => {
            true_advice(&version.file, &old.replace("\r\n", "\n"), error);
        }
        (Edit::Ops(source), _) => {
            let pasted =
                ops::parse(source).is_ok_and(|ops| ops.iter().any(|op| ops::is_pasted(&op.1)));
            assert_eq!(
                Ops::parse(source).is_ok_and(|it| it.pasted_row().is_some()),
                pasted,
                "pasted-labels"
            );
        }
        _ => {}
    }
    let after = same_outcome(version, splices, edit.plan(&version.file, true))?;
    at_most_once(version, edit, &after);
    Some(after)
}

/// `recovery`, with the laws of every rewrite. `drift` is from `snapshot` to `live`.
/// Returns the bytes if the edit is carried.
pub fn recovery(snapshot: &Version, live: &Version, drift: &Drift, edit: &Edit) -> Option<String> {
    let _input = Input((snapshot, live, edit));
    let (plan, splices) = (edit.plan(&snapshot.file, true).ok()?, planned(snapshot, live, edit));
    if let Err(Fault::Stale(_, Staleness::Conflict(it))) = &splices
        && it.obstacle != Obstacle::Already
    {
        assert!(!plan.is_made(drift), "recovery: {it:?}");
        assert!(it.near.start <= it.near.end && it.near.end <= live.file.lines.len());
    }
    same_outcome(live, splices, plan.carried(drift))
}

/// `at-most-once`: an edit that made `after` is not carried onto it, nor onto the same lines with
/// other terminators.
pub fn at_most_once(snapshot: &Version, edit: &Edit, after: &str) {
    if snapshot.text.as_str() == after {
        return;
    }
    let refused_as_made = |live: &Version| {
        assert_eq!(
            obstacle(&planned(snapshot, live, edit)),
            Some(Obstacle::Already),
            "at-most-once"
        );
    };
    let result = Version::new(after);
    refused_as_made(&result);
    if result.file.texts() != snapshot.file.texts() {
        let lines = result.file.lines.iter().map(|line| format!("{}\r\n", line.text));
        refused_as_made(&Version::new(&format!("\u{FEFF}{}", lines.collect::<String>())));
    }
}

/// `at-most-once` with no recorded steps, for one operation that was carried onto `live` and made
/// `after`. The text cannot show that it was made if `after` has the snapshot's lines again, if it
/// inserts at the head or the tail the very rows that the snapshot had there, or if the snapshot has
/// repeated lines.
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
    let applies_again =
        planned(snapshot, &result, edit).is_ok_and(|again| !again.apply().hunks().is_empty());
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
