//! What each caller remembers, and the calls that it makes from that.

mod request;

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::json;

pub use self::request::{Answer, Request};
use super::dice::Dice;
use super::line::{CALLERS, Line, NAMES, Name, Pen, places};
use super::oracle::{Change, Intent, Part, Undo, View, World};
use super::scenario::Verb;

#[derive(Clone)]
pub struct Plan {
    pub verb: Verb,
    pub intent: Intent,
    pub request: Request,
    pub is_atomic: bool,
}

#[derive(Default)]
pub struct Caller {
    /// The versions that it has seen at each path, oldest first.
    pub views: BTreeMap<Name, Vec<usize>>,
    /// What the text editor has shown it, with its own inserts made.
    pub editor_views: BTreeMap<Name, usize>,
    /// The number and the ID of each call that it was told how to undo.
    pub calls: Vec<(usize, String)>,
    pub sent: Vec<Plan>,
}

impl Caller {
    /// `None` if it has seen nothing that `verb` could work on.
    pub fn plan(
        &self,
        name: Name,
        verb: Verb,
        world: &World,
        dice: &mut Dice,
        pen: &mut Pen,
    ) -> Option<Plan> {
        let undo = |which, request| {
            Some(Plan { verb, intent: Intent::Undo(which), request, is_atomic: true })
        };
        match verb {
            Verb::UndoLast | Verb::EditorUndo if self.sent.is_empty() && !dice.one_in(4) => {
                return None;
            }
            Verb::UndoLast => return undo(Undo::Last, Request::Undo(json!({}))),
            Verb::UndoCall => {
                let (number, id) = dice.recent(&self.calls)?;
                return undo(Undo::Call(*number), Request::Undo(json!({"call_id": id})));
            }
            Verb::UndoSince => {
                let (number, id) = dice.recent(&self.calls[..self.calls.len().checked_sub(1)?])?;
                return undo(Undo::Since(*number), Request::Undo(json!({"since": id})));
            }
            Verb::EditorUndo => {
                let path = dice.pick(&[&NAMES[..2], &NAMES].concat());
                let call = json!({"command": "undo_edit", "path": path});
                return undo(Undo::LastOf(path), Request::Editor(call));
            }
            Verb::Resend => {
                let plan = dice.recent(&self.sent).filter(|plan| can_be_resent(plan, world))?;
                return Some(Plan { verb, ..plan.clone() });
            }
            Verb::Repeat => {
                let plan = self.sent.last().filter(|plan| plan.verb == Verb::Extend)?;
                return Some(Plan { verb, intent: Intent::Edit(Vec::new()), ..plan.clone() });
            }
            _ => {}
        }
        let is_patch = matches!(verb, Verb::Envelope | Verb::Unified);
        let takes_more =
            is_patch || matches!(verb, Verb::Ops | Verb::Create | Verb::Delete | Verb::Rename);
        let mut parts = vec![self.part(name, verb, world, dice, pen)?];
        for _ in 0..if takes_more { dice.pick(&[0, 0, 2, 4]) } else { 0 } {
            let part = self.part(name, if is_patch { verb } else { Verb::Ops }, world, dice, pen);
            parts.extend(part.filter(|part| !parts.iter().any(|other| concerns(other, part.name))));
        }
        let is_atomic = is_patch || parts.len() > 1 && dice.one_in(2);
        // Without a name, nothing tells a replace that is sent again from another caller's.
        let dialect = match verb {
            Verb::Extend if Some(&name) != CALLERS.last() && dice.one_in(2) => Verb::Replace,
            Verb::Extend => Verb::Envelope,
            _ => verb,
        };
        let request = Request::new(dialect, &parts, &world.views, is_atomic, dice);
        let intent =
            if verb == Verb::Batch { Intent::Batch(parts.remove(0)) } else { Intent::Edit(parts) };
        Some(Plan { verb, intent, request, is_atomic })
    }

    fn part(
        &self,
        author: Name,
        verb: Verb,
        world: &World,
        dice: &mut Dice,
        pen: &mut Pen,
    ) -> Option<Part> {
        let paths = Vec::from_iter(self.views.keys().copied());
        let path = *paths.get(dice.below(paths.len().max(1)))?;
        let (name, view) = match verb {
            Verb::EditorInsert | Verb::EditorCreate => (path, *self.editor_views.get(path)?),
            _ => {
                let view = *dice.recent(&self.views[path])?;
                // It may have heard that the file was renamed.
                let file = world.files.get(&world.views[view].id).filter(|_| dice.one_in(2));
                (file.map_or(path, |file| file.name), view)
            }
        };
        let View { lines, .. } = &world.views[view];
        let range = dice.range(lines.len(), 2);
        let count = dice.below(2) + usize::from(range.is_empty() || dice.one_in(2));
        let new = pen.lines(author, count);
        let change = match verb {
            Verb::Batch if lines.is_empty() => return None,
            // Among twins, its text would not say which lines it means.
            Verb::TaggedReplace if lines.is_empty() || lines.iter().any(Line::is_twin) => {
                return None;
            }
            // At the top, it is how some tools say a new file.
            Verb::BareHunk if range.start == 0 => return None,
            Verb::Ops | Verb::Batch | Verb::TaggedReplace => Change::Splice(range, new),
            Verb::EditorInsert | Verb::BareHunk => {
                Change::Splice(range.start..range.start, pen.lines(author, 1))
            }
            Verb::Extend => {
                let at = range.start;
                lines.get(at).filter(|line| !line.is_twin())?;
                Change::Quote(at + 1..at + 1, pen.lines(author, 1), at..at + 1)
            }
            Verb::Move => {
                let gap = dice.below(lines.len() + 1);
                let moves = !range.is_empty() && !(range.start..=range.end).contains(&gap);
                moves.then_some(Change::Move(range, gap))?
            }
            Verb::Write => Change::Write(range, new),
            Verb::EditorCreate => Change::Put(range, new),
            Verb::Restore => Change::Restore(dice.pick(&self.views[path])),
            Verb::Delete => Change::Delete,
            Verb::Rename => Change::Rename(Some(dice.pick(&NAMES)).filter(|to| *to != name)?),
            Verb::Create => {
                let change = Change::Create(pen.lines(author, 4));
                return Some(Part { name: dice.pick(&NAMES), view, change });
            }
            _ => Change::Quote(range.clone(), new, quote(lines, range)?),
        };
        Some(Part { name, view, change })
    }
}

fn concerns(part: &Part, name: Name) -> bool {
    part.name == name || matches!(part.change, Change::Rename(to) if to == name)
}

/// `range` with lines on both sides, and enough of them that one is no twin.
fn quote(lines: &[Line], range: Range<usize>) -> Option<Range<usize>> {
    let context = |count| range.start.saturating_sub(count)..lines.len().min(range.end + count);
    let is_between_lines = range.start > 0 && range.end < lines.len();
    let mut quotes =
        (1..=lines.len()).map(context).filter(|_| !range.is_empty() || is_between_lines);
    quotes
        .find(|quote| quote.len() > range.len() && !lines[quote.clone()].iter().all(Line::is_twin))
}

/// A request with no tag says nothing of when it was written. Sent while its lines stand elsewhere
/// and its quote fits again, it is a right request for a second copy of them.
fn can_be_resent(plan: &Plan, world: &World) -> bool {
    let is_new_again = |part: &Part| match (&part.change, world.at(part.name)) {
        (Change::Quote(_, new, quote), Some(file)) => {
            new.iter().any(|line| file.lines.contains(line))
                && !places(&file.lines, &world.views[part.view].lines[quote.clone()]).is_empty()
        }
        _ => false,
    };
    !matches!(plan.request, Request::Editor(_) | Request::Undo(_))
        && !matches!(plan.verb, Verb::Extend | Verb::Repeat)
        && !plan.intent.parts().iter().any(is_new_again)
}
