//! One `edit`: its targets in order, each on the version that it names.

use std::rc::Rc;

use super::lineage::{Cause, Identity, Lookup, State, Trail, fresh, moved};
use super::lower::{Clipboard, Lowered};
use super::ops::{self, Action};
use super::placing;
use super::recovery::is_on_the_way;
use super::splice::{Change, in_order};
use super::target::{Edit, Plan};
use super::text::File;
use super::workspace::{Applied, Future, NAMES, Request, StepKind, Target, Workspace};
use super::{Code, content};

/// `stale-chain`: what the caller takes a file to be, after a first target with a stale tag.
#[derive(Clone, Default)]
enum Assumed {
    /// It is the file.
    #[default]
    True,
    /// The way from the snapshot to the file as the call found it, and what the targets made of the snapshot.
    Of(Trail, Rc<State>),
    /// A target named another version.
    Lost,
    /// The model cannot tell.
    Unknown,
}

/// What the call has done to the file in one slot.
#[derive(Clone, Default)]
struct Progress {
    /// How many versions it has made.
    versions: usize,
    has_steps: bool,
    /// The file as the call found it.
    found: Option<Rc<State>>,
    /// The new strings of the replace-all pairs that it has had.
    written: Vec<String>,
    assumed: Assumed,
}

/// A call that is under way.
#[derive(Clone)]
struct Draft {
    workspace: Workspace,
    applied: Vec<Applied>,
    clipboard: Clipboard,
    progress: [Progress; NAMES.len()],
    kind: StepKind,
    /// How many steps earlier calls made.
    earlier_steps: usize,
    /// The old strings of the call's replace-all pairs that are in their files from the start.
    original_pairs: Vec<String>,
}

/// The ways in which one target may end.
type Turns = Option<Vec<Result<Draft, Code>>>;

fn refused(code: Code) -> Turns {
    Some(vec![Err(code)])
}

fn actions(target: &Target) -> Vec<Action> {
    let Edit::Ops(text) = &target.edit else { return Vec::new() };
    ops::parse(text).into_iter().flatten().map(|(action, _)| action).collect()
}

/// The request of a target that does nothing but rename its file.
fn bare_rename(target: &Target, to: Option<usize>) -> Option<Request> {
    (actions(target).len() == 1).then_some(Request::Rename(target.version.clone()?, to?))
}

/// Whether the call is all or nothing without being asked to be.
pub fn is_all_or_nothing(targets: &[Target]) -> bool {
    let verbs = ["create", "delete file", "rename", "cut", "copy", "paste"];
    let has_one = |text: &str| text.lines().any(|line| verbs.iter().any(|it| line.starts_with(it)));
    targets.iter().any(|target| matches!(&target.edit, Edit::Ops(text) if has_one(text)))
}

/// `targets-in-order` and `atomic`.
pub(super) fn futures(
    start: &Workspace,
    targets: &[Target],
    atomic: bool,
    verbatim: bool,
) -> Option<Vec<Future>> {
    let atomic = atomic || is_all_or_nothing(targets);
    let end = |draft: Draft, refusal: Option<(usize, Code)>| match refusal {
        Some(_) if atomic => Future { workspace: start.clone(), applied: Vec::new(), refusal },
        _ => Future { workspace: draft.workspace, applied: draft.applied, refusal },
    };
    let original_pair = |target: &Target| {
        let Edit::Content { old, all: true, .. } = &target.edit else { return None };
        let view = content::view(&start.slots[target.slot].state()?.file);
        view.contains(&old.replace("\r\n", "\n")).then(|| old.clone())
    };
    let mut drafts = vec![Draft {
        workspace: start.clone(),
        applied: Vec::new(),
        clipboard: Clipboard::new(),
        progress: std::array::from_fn(|slot| Progress {
            found: start.slots[slot].state(),
            ..Progress::default()
        }),
        original_pairs: targets.iter().filter_map(original_pair).collect(),
        kind: if atomic { StepKind::Atomic } else { StepKind::Alone },
        earlier_steps: start.steps.len(),
    }];
    let mut futures = Vec::new();
    for (index, target) in targets.iter().enumerate() {
        for draft in std::mem::take(&mut drafts) {
            for turn in draft.clone().run(target, verbatim)? {
                match turn {
                    Ok(next) => drafts.push(next),
                    Err(code) => futures.push(end(draft.clone(), Some((index, code)))),
                }
            }
        }
        if drafts.len() > placing::MOST_WAYS {
            return None;
        }
    }
    let last_clip = targets.iter().rposition(|target| actions(target).iter().any(Action::is_clip));
    futures.extend(drafts.into_iter().map(|draft| {
        let unpasted = last_clip.filter(|_| !draft.clipboard.is_empty());
        end(draft, unpasted.map(|index| (index, "ops")))
    }));
    Some(futures)
}

/// The identities of each step's rows: new ones, unless it moves lines of `written`.
fn identities(lowered: &Lowered, written: &State) -> Vec<Vec<Identity>> {
    let rows = lowered.steps.iter().map(|step| match step.moved_from {
        Some(first) => moved(&written.lines[first..first + step.change.rows.len()]),
        None => fresh(step.change.rows.len()),
    });
    rows.collect()
}

impl Draft {
    fn run(self, target: &Target, verbatim: bool) -> Turns {
        let (slot, actions) = (target.slot, actions(target));
        let new_path = actions.iter().find_map(|action| match action {
            Action::Rename(path) => NAMES.iter().position(|name| name == path),
            _ => None,
        });
        let deletes = actions.contains(&Action::DeleteFile);
        let turns = match self.workspace.slots[slot].state() {
            Some(_) if actions.first() == Some(&Action::Create) => return refused("exists"),
            None if actions.first() == Some(&Action::Create) => vec![self.create(target, verbatim)],
            // A request that has been made may be told so.
            None if deletes || new_path.is_some() => return Some(vec![Err("io"), Err("stale")]),
            None if target.edit.check_text(true) == Err("ops") => {
                return Some(vec![Err("io"), Err("ops")]);
            }
            None => return refused("io"),
            Some(live) if deletes => vec![self.delete(target, &live)],
            Some(live) => {
                let is_stale = target.version.as_ref().is_some_and(|it| *it != live.bytes);
                if is_stale && bare_rename(target, new_path).is_some_and(|it| self.has(slot, &it)) {
                    return refused("stale");
                }
                self.edit(target, live, verbatim)?
            }
        };
        let renamed = |turn: Result<Self, Code>| match new_path {
            Some(to) => turn?.rename(target, to),
            None => turn,
        };
        Some(turns.into_iter().map(renamed).collect())
    }

    /// Whether a step that has not been undone answered `request`.
    fn has(&self, slot: usize, request: &Request) -> bool {
        self.has_from(0, slot, request)
    }

    fn has_from(&self, first_step: usize, slot: usize, request: &Request) -> bool {
        let counts = |step: usize| step >= first_step && !self.workspace.steps[step].is_undone;
        let mut requests = self.workspace.slots[slot].requests.iter();
        requests.any(|(made, step)| **made == *request && counts(*step))
    }

    /// Notes that the last step answered `request`.
    fn record(&mut self, slot: usize, request: Request) {
        self.workspace.slots[slot].requests.push((request.into(), self.workspace.steps.len() - 1));
    }

    fn change(&mut self, slot: usize, new: Option<State>, recovered: bool) -> bool {
        let applied = Applied { recovered, ..self.workspace.change(slot, new, self.kind) };
        let (is_step, progress) = (applied.before != applied.after, &mut self.progress[slot]);
        progress.versions += usize::from(is_step && applied.after.is_some());
        progress.has_steps |= is_step;
        self.applied.push(applied);
        is_step
    }

    fn plan(&mut self, edit: &Edit, state: &State, verbatim: bool) -> Result<Plan, Code> {
        edit.plan_in_call(&state.file, verbatim, self.workspace.language, &mut self.clipboard)
    }

    fn create(mut self, target: &Target, verbatim: bool) -> Result<Self, Code> {
        let empty = State::new("", Vec::new(), Cause::Text);
        let bytes = self.plan(&target.edit, &empty, verbatim)?.apply(&empty.file);
        let new = self.workspace.slots[target.slot].lineage.state_of_text(&bytes);
        self.change(target.slot, Some(new), false);
        Ok(self)
    }

    fn delete(mut self, target: &Target, live: &State) -> Result<Self, Code> {
        let is_known = match &target.version {
            Some(version) => *version == live.bytes,
            None => matches!(self.progress[target.slot].assumed, Assumed::True),
        };
        is_known.then_some(()).ok_or("stale")?;
        self.plan(&target.edit, live, true)?;
        self.change(target.slot, None, false);
        self.progress[target.slot].assumed = Assumed::True;
        Ok(self)
    }

    fn rename(mut self, target: &Target, to: usize) -> Result<Self, Code> {
        let from = target.slot;
        self.workspace.slots[to].live.is_none().then_some(()).ok_or("exists")?;
        let file = self.workspace.take(from, self.progress[from].versions);
        self.workspace.place(file, from, to, self.kind);
        for slot in [from, to] {
            bare_rename(target, Some(to)).into_iter().for_each(|it| self.record(slot, it));
        }
        self.progress[to] =
            Progress { has_steps: true, ..std::mem::take(&mut self.progress[from]) };
        self.applied.last_mut().expect("the target's").slot = to;
        Ok(self)
    }

    /// An edit of lines.
    fn edit(mut self, target: &Target, live: Rc<State>, verbatim: bool) -> Turns {
        if let Err(code) = target.edit.check_text(verbatim) {
            return refused(code);
        }
        if let Edit::Content { old, new, all: true } = &target.edit {
            let Progress { written, found, .. } = &mut self.progress[target.slot];
            let found = found.as_ref().map(|found| &found.file);
            let is_chained = content::matches_written(old, written, found, &live.file);
            if is_chained && target.version.is_none() && self.original_pairs.contains(old) {
                return refused("ambiguous");
            }
            written.extend((old != new).then(|| new.clone()));
        }
        let (slot, is_ops) = (target.slot, matches!(target.edit, Edit::Ops(_)));
        let (lineage, progress) = (&self.workspace.slots[slot].lineage, &self.progress[slot]);
        let this_call = lineage.0.len() - progress.versions;
        match (&target.version, progress.assumed.clone()) {
            (Some(version), _) if *version != live.bytes => match lineage.since(version, this_call)
            {
                Lookup::Never => refused("stale"),
                Lookup::Found(trail, first) => {
                    self.carry(target, trail, first + 1 < this_call, verbatim)
                }
                Lookup::Unknown => {
                    let written = lineage.state_of_text(version);
                    let plan = self.plan(&target.edit, &written, verbatim).ok()?;
                    // Where the lines are does not matter to a request that has been made.
                    let is_made = self
                        .has(slot, &Request::Lines(version.clone(), plan.changes(&written.file)));
                    refused("stale").filter(|_| is_made)
                }
            },
            (None, Assumed::Of(trail, assumed)) if is_ops => {
                self.in_assumed(target, trail, assumed)
            }
            (None, Assumed::Lost) if is_ops => refused("stale"),
            (None, Assumed::Unknown) if is_ops => None,
            (version, assumed) => {
                self.progress[slot].assumed = match (version, assumed) {
                    (None, Assumed::Of(..)) => Assumed::Unknown,
                    (Some(_), Assumed::Of(..) | Assumed::Unknown) => Assumed::Lost,
                    (_, assumed) => assumed,
                };
                let plan = match self.plan(&target.edit, &live, verbatim) {
                    Ok(plan) => plan,
                    Err(code) => return refused(code),
                };
                let lowered = plan.narrowed(&live.file);
                let (changes, rows) = (plan.changes(&live.file), identities(&lowered, &live));
                let new = live.edited(&changes, &rows, plan.adds_final_newline);
                self.make(slot, new.made_by(&lowered, &live), false, &changes);
                Some(vec![Ok(self)])
            }
        }
    }

    /// Takes the step that `changes` make in the live file.
    fn make(&mut self, slot: usize, new: State, recovered: bool, changes: &[Change]) -> bool {
        let live = self.workspace.slots[slot].lineage.last().clone();
        let is_step = self.change(slot, Some(new), recovered);
        if is_step {
            self.record(slot, Request::Lines(live.bytes.clone(), in_order(changes)));
        }
        // A move among equal lines changes no byte, so the file's lines stay where the assumed version's move.
        let assumed = &mut self.progress[slot].assumed;
        if matches!(assumed, Assumed::Of(..)) && !is_step && changes.iter().any(Change::is_insert) {
            *assumed = Assumed::Unknown;
        }
        is_step
    }

    /// A target with the tag of an earlier version, which `is_older` than the one that the call found.
    fn carry(mut self, target: &Target, trail: Trail, is_older: bool, verbatim: bool) -> Turns {
        let (slot, written, live) = (target.slot, trail.0[0].clone(), trail.live().clone());
        let plan = match self.plan(&target.edit, &written, verbatim) {
            Ok(plan) => plan,
            Err(code) if matches!(target.edit, Edit::Ops(_)) => return refused(code),
            Err(_) => {
                return refused(self.plan(&target.edit, &live, verbatim).err().unwrap_or("stale"));
            }
        };
        let lowered = plan.narrowed(&written.file);
        let request = Request::Lines(written.bytes.clone(), plan.changes(&written.file));
        if self.has_from(if is_older { 0 } else { self.earlier_steps }, slot, &request) {
            return refused("stale");
        }
        (!plan.adds_final_newline).then_some(())?;
        let progress = self.progress[slot].clone();
        let route = placing::Route {
            trail: &trail,
            of_this_call: progress.versions.min(trail.0.len() - 1),
            language: self.workspace.language,
        };
        let ways = route.ways(&lowered, matches!(target.edit, Edit::Content { .. }))?;
        let rows = identities(&lowered, &written);
        self.progress[slot].assumed = match progress.assumed {
            Assumed::True if is_older && !progress.has_steps => {
                let assumed = written.edited(&plan.changes(&written.file), &rows, false);
                Assumed::Of(trail.clone(), assumed.into())
            }
            Assumed::Of(start, assumed) if is_older && start.written().bytes == written.bytes => {
                let trail = Trail(vec![written.clone(), assumed.clone()]);
                let route = placing::Route { trail: &trail, of_this_call: 1, ..route };
                match route.ways(&lowered, false).map(|ways| ways.changes).as_deref() {
                    Some([only]) => Assumed::Of(start, assumed.edited(only, &rows, false).into()),
                    _ => Assumed::Unknown,
                }
            }
            Assumed::Of(..) => Assumed::Lost,
            assumed => assumed,
        };
        // A target that did nothing may stand for its whole call, and be refused as made.
        let result = plan.apply(&written.file);
        let is_idle = result == written.bytes;
        // So may one that was undone, if the file shows it again.
        let is_back = self.workspace.slots[slot].requests.iter().any(|(it, _)| **it == request)
            && is_on_the_way(&written.file, &File::new(&result), &live.file);
        let may_fail = !ways.is_certain || is_idle || is_back;
        let mut turns = Vec::from_iter(may_fail.then_some(Err("stale")));
        for changes in ways.changes {
            let (mut draft, new) = (self.clone(), live.edited(&changes, &rows, false));
            if draft.make(slot, new.made_by(&lowered, &written), is_older, &changes) {
                draft.record(slot, request.clone());
            } else {
                // It may do nothing only where it lands, as a move among equal lines.
                turns.push(Err("stale"));
            }
            turns.push(Ok(draft));
        }
        Some(turns)
    }

    /// Ops with no tag, whose numbers count in `assumed`.
    fn in_assumed(mut self, target: &Target, start: Trail, assumed: Rc<State>) -> Turns {
        let slot = target.slot;
        let plan = match self.plan(&target.edit, &assumed, true) {
            Ok(plan) => plan,
            Err(code) => return Some(vec![Err(code), Err("stale")]),
        };
        let (lineage, versions) =
            (&self.workspace.slots[slot].lineage, self.progress[slot].versions);
        let made = lineage.0[lineage.0.len() - versions..].iter().map(|(state, _)| state);
        let trail = Trail([&assumed].into_iter().chain(&start.0).chain(made).cloned().collect());
        trail.0[2..].iter().all(|state| state.cause != Cause::Unknown).then_some(())?;
        let lowered = plan.narrowed(&assumed.file);
        let route =
            placing::Route { trail: &trail, of_this_call: 0, language: self.workspace.language };
        let (ways, rows) = (route.ways(&lowered, false)?, identities(&lowered, &assumed));
        let next = assumed.edited(&plan.changes(&assumed.file), &rows, false);
        self.progress[slot].assumed = Assumed::Of(start, next.into());
        let turns = ways.changes.into_iter().map(|changes| {
            let (mut draft, new) = (self.clone(), trail.live().edited(&changes, &rows, false));
            draft.make(slot, new.made_by(&lowered, &assumed), true, &changes);
            Ok(draft)
        });
        Some(turns.chain([Err("stale")]).collect())
    }
}
