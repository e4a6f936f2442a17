//! `undo` and `rollback`.

use std::rc::Rc;

use super::lineage::{Cause, Identity, Lookup, State, moved};
use super::lower::{Lowered, Step as LineStep};
use super::placing::Route;
use super::splice::Change;
use super::text::BOM;
use super::workspace::{End, Future, StepKind, Workspace};

/// What some steps did to one file, from end to end.
struct Journey {
    from: End,
    to: End,
    /// Whether all were edits of lines or renames.
    is_by_lines: bool,
    /// Whether the model knows which line became which.
    is_traced: bool,
}

fn slot(end: &End) -> Option<usize> {
    end.as_ref().map(|(slot, _)| *slot)
}

fn bytes(end: &End) -> Option<&String> {
    end.as_ref().map(|(_, state)| &state.bytes)
}

fn journeys(workspace: &Workspace, steps: &[usize]) -> Vec<Journey> {
    let mut all: Vec<Journey> = Vec::new();
    for step in steps.iter().map(|&index| &workspace.steps[index]) {
        let goes_on = |journey: &Journey| match slot(&step.from) {
            Some(at) => slot(&journey.to) == Some(at),
            // A file that is deleted and created again is one file.
            None => journey.to.is_none() && slot(&journey.from) == slot(&step.to),
        };
        let index = all.iter().position(goes_on).unwrap_or_else(|| {
            all.push(Journey {
                from: step.from.clone(),
                to: None,
                is_by_lines: true,
                is_traced: true,
            });
            all.len() - 1
        });
        let made = step.to.as_ref().filter(|_| bytes(&step.from) != bytes(&step.to));
        let cause = made.map_or(Cause::Edit, |(_, state)| state.cause);
        all[index].is_by_lines &= cause == Cause::Edit;
        all[index].is_traced &= cause != Cause::Unknown;
        all[index].to = step.to.clone();
    }
    all.retain(|journey| journey.from.is_some() || journey.to.is_some());
    all
}

/// `rollback`: the last step that changed the file's bytes, or its atomic call's steps on the file.
pub(super) fn rollback(workspace: &Workspace, index: usize) -> Option<Vec<Future>> {
    let steps = &workspace.steps;
    let is_own = |at: &usize| [&steps[*at].from, &steps[*at].to].map(slot).contains(&Some(index));
    let own: Vec<usize> = (0..steps.len()).filter(is_own).collect();
    let is_rename = |&at: &usize| {
        slot(&steps[at].from).zip(slot(&steps[at].to)).is_some_and(|(from, to)| from != to)
    };
    (!own.iter().any(is_rename)).then_some(())?;
    let in_effect =
        own.into_iter().filter(|&at| !steps[at].is_undone && steps[at].kind != StepKind::Undo);
    let in_effect: Vec<usize> = in_effect.collect();
    let groups = in_effect
        .chunk_by(|&a, &b| steps[a].call == steps[b].call && steps[b].kind == StepKind::Atomic);
    let ends =
        |group: &[usize]| (bytes(&steps[group[0]].from), bytes(&steps[group[group.len() - 1]].to));
    match groups.rev().find(|group| ends(group).0 != ends(group).1) {
        None => Some(vec![workspace.refusal("no_match")]),
        Some(group) if ends(group).1 != workspace.slots[index].live.as_ref() => {
            Some(vec![workspace.refusal("stale")])
        }
        Some(group) => take_back(workspace, group),
    }
}

/// `undo`.
pub(super) fn call(workspace: &Workspace, call: usize) -> Option<Vec<Future>> {
    let steps = workspace.steps.iter().enumerate().filter(|(_, step)| step.call == call);
    steps.clone().next().filter(|(_, step)| step.kind != StepKind::Undo)?;
    let left: Vec<usize> = steps.filter(|(_, step)| !step.is_undone).map(|(at, _)| at).collect();
    let Some(&first) = left.first() else { return Some(vec![workspace.refusal("stale")]) };
    // `own-work` has the undo that follows a later rename.
    let later = workspace.steps[first..].iter().filter(|step| step.call != call);
    let mut ends = later.filter_map(|step| slot(&step.from).zip(slot(&step.to)));
    ends.all(|(from, to)| from == to).then_some(())?;
    // A file that is already as it was holds up nothing, and the model does not follow that.
    let is_as_it_was = |journey: &Journey| match (&journey.from, slot(&journey.to)) {
        (None, to) => to.is_some_and(|at| workspace.slots[at].live.is_none()),
        (Some((at, state)), to) => {
            to != Some(*at) && workspace.slots[*at].live.as_ref() == Some(&state.bytes)
        }
    };
    let journeys = journeys(workspace, &left);
    let is_left = |at| journeys.iter().any(|journey| slot(&journey.to) == Some(at));
    let is_back =
        |journey: &Journey| is_as_it_was(journey) && !slot(&journey.from).is_some_and(is_left);
    (!journeys.iter().any(is_back)).then_some(())?;
    take_back(workspace, &left)
}

fn take_back(start: &Workspace, steps: &[usize]) -> Option<Vec<Future>> {
    let journeys = journeys(start, steps);
    (!journeys.is_empty()).then_some(())?;
    let is_left = |at| journeys.iter().any(|journey| slot(&journey.to) == Some(at));
    let is_blocked = |journey: &Journey| {
        let live = slot(&journey.to).map(|at| start.slots[at].live.as_ref());
        live == Some(None)
            || (journey.from.is_none() && live != Some(bytes(&journey.to)))
            || slot(&journey.from).is_some_and(|at| start.slots[at].live.is_some() && !is_left(at))
    };
    if journeys.iter().any(is_blocked) {
        return Some(vec![start.refusal("stale")]);
    }
    let (mut choices, mut is_certain): (Vec<Vec<Option<State>>>, _) = (vec![Vec::new()], true);
    for journey in &journeys {
        let states = versions_without(start, journey, &mut is_certain)?;
        let longer = |choice: &Vec<_>| {
            states
                .iter()
                .map(|state| [&choice[..], std::slice::from_ref(state)].concat())
                .collect::<Vec<_>>()
        };
        choices = choices.iter().flat_map(longer).collect();
    }
    let made = choices.into_iter().map(|states| make(start, steps, &journeys, states));
    Some(made.chain((!is_certain).then(|| start.refusal("stale"))).collect())
}

/// Gives each file its state, and then its old name.
fn make(start: &Workspace, steps: &[usize], all: &[Journey], states: Vec<Option<State>>) -> Future {
    let (mut workspace, mut applied) = (start.clone(), Vec::new());
    steps.iter().for_each(|&step| workspace.steps[step].is_undone = true);
    let (mut renamed, mut deleted) = (Vec::new(), Vec::new());
    for (journey, state) in all.iter().zip(states) {
        let Some(now) = slot(&journey.to) else {
            deleted.extend(slot(&journey.from).map(|old| (old, state)));
            continue;
        };
        let mut change = workspace.change(now, state, StepKind::Undo);
        if let Some(old) = slot(&journey.from).filter(|&old| old != now) {
            renamed.push((
                workspace.take(now, usize::from(change.before != change.after)),
                now,
                old,
            ));
            change.slot = old;
        }
        applied.push(change);
    }
    renamed
        .into_iter()
        .for_each(|(file, now, old)| workspace.place(file, now, old, StepKind::Undo));
    for (old, state) in deleted {
        // Another file may have been here since, and left its own history.
        let state = state.map(|state| workspace.slots[old].lineage.state_of_text(&state.bytes));
        applied.push(workspace.change(old, state, StepKind::Undo));
    }
    Future { workspace, applied, refusal: None }
}

/// What the file may be once `journey` is taken back.
fn versions_without(
    workspace: &Workspace,
    journey: &Journey,
    is_certain: &mut bool,
) -> Option<Vec<Option<State>>> {
    let (Some((_, before)), Some((at, after))) = (&journey.from, &journey.to) else {
        return Some(vec![journey.from.as_ref().map(|(_, before)| State::clone(before))]);
    };
    let (lineage, live) = (&workspace.slots[*at].lineage, workspace.slots[*at].lineage.last());
    let cause = if journey.is_by_lines { Cause::Undo } else { Cause::Unknown };
    if live.bytes == after.bytes {
        let cause = if live.lines == after.lines { cause } else { Cause::Unknown };
        return Some(vec![Some(State { cause, ..State::clone(before) })]);
    }
    if before.bytes == after.bytes {
        // With the same bytes in other lines, nobody can say whether there is anything to take back.
        let is_idle = journey.is_by_lines && before.lines == after.lines;
        return is_idle.then(|| vec![Some(State::clone(live))]);
    }
    let Lookup::Found(trail, _) = lineage.since(&after.bytes, lineage.0.len()) else { return None };
    let is_whole = |state: &Rc<State>| raw_lines(state).len() == state.lines.len();
    (journey.is_traced && trail.written().lines == after.lines).then_some(())?;
    [before, after, live].into_iter().all(is_whole).then_some(())?;

    let (inverse, rows) = inverse(before, after);
    let route = Route { trail: &trail, of_this_call: 0, language: workspace.language };
    let ways = route.ways(&inverse, false)?;
    // Terminators and the BOM come back as they were, or not at all.
    let is_plain = |state: &Rc<State>| {
        !state.bytes.contains(BOM) && state.file.lines.iter().all(|line| line.terminator == "\n")
    };
    *is_certain &=
        ways.is_certain && journey.is_by_lines && [before, after, live].into_iter().all(is_plain);
    let state = |changes: &Vec<Change>| {
        let mut lines = raw_lines(live);
        for change in super::splice::in_order(changes).into_iter().rev() {
            lines.splice(change.start..change.end, change.rows);
        }
        Some(State::new(&lines.concat(), live.lines_after(changes, &rows), cause))
    };
    // If someone has already put the old bytes back, there may be nothing left to do.
    let as_it_is = (live.bytes == before.bytes).then(|| Some(State::clone(live)));
    Some(ways.changes.iter().map(state).chain(as_it_is).collect())
}

fn raw_lines(state: &State) -> Vec<String> {
    state.bytes.split_inclusive('\n').map(str::to_owned).collect()
}

/// The edit that turns `after` into `before`, and the identities of its rows, which have their terminators.
fn inverse(before: &State, after: &State) -> (Lowered, Vec<Vec<Identity>>) {
    let (old, new) = (raw_lines(before), raw_lines(after));
    let same = (0..new.len()).filter_map(|at| {
        let was = before.find(after.lines[at]).filter(|_| before.has_in_place(after.lines[at]))?;
        (old[was] == new[at]).then_some((at, was))
    });
    let (mut edit, mut rows, mut next) = (Lowered::default(), Vec::new(), (0, 0));
    for (at, was) in same.chain([(new.len(), old.len())]) {
        if (at, was) != next {
            let change = Change { start: next.0, end: at, rows: old[next.1..was].to_vec() };
            edit.steps.push(LineStep::on_lines(change));
            rows.push(moved(&before.lines[next.1..was]));
        }
        next = (at + 1, was + 1);
    }
    (edit, rows)
}
