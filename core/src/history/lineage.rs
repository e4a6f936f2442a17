//! One file's past, gathered from the logs of the paths that it has had.

use std::collections::{HashMap, HashSet};

use super::log::{CallState, CallerId, Event, FileId, PathChange, PathKey, Seen, Viewer, settled};
use super::steps::{CallId, Fingerprint, History, Sighting, Step};
use crate::text::hash::{FileHash, Revision};

/// How many renames a file is followed through.
pub const MAX_RENAMES: usize = 64;

/// How long a view lasts if it has no caller. After that, the next call is likely another agent's.
const UNNAMED_VIEW_SECONDS: u64 = 3600;

/// All that the log knows of one file, under its name and its earlier ones.
#[derive(Debug, Default)]
pub struct Lineage {
    /// Its ID, if a call has changed it.
    pub file: Option<FileId>,
    /// Its steps.
    pub history: History,
    /// The paths whose logs were read, the present one first.
    pub paths: Vec<PathKey>,
    /// Whether its path now stands for another file.
    pub is_displaced: bool,
    /// Newest first, each with the number of steps that came after it.
    own: Vec<(Record, usize)>,
    /// What was seen of the other files that have had its path, newest first.
    foreign: Vec<Seen>,
    void_calls: HashSet<CallId>,
    /// As [`Self::doubt_about`].
    doubts: HashMap<CallId, CallId>,
    step_count: usize,
}

#[derive(Debug)]
enum Record {
    Seen(Seen),
    Edit(RecordedEdit),
}

/// What one call did to the file.
#[derive(Clone, Copy, Debug)]
pub struct RecordedEdit {
    /// The call.
    pub call: CallId,
    /// Who made it.
    pub caller: Option<CallerId>,
    /// The version that it found.
    pub before: Option<Revision>,
    /// The version that it left.
    pub after: Option<Revision>,
    /// Whether it brought the file from another path.
    pub is_rename: bool,
    /// As [`PathChange::request`].
    pub request: Option<Fingerprint>,
}

/// The versions that `steps` go through, newest first, each with the number of steps after it.
fn versions_of(steps: &[Step], time: u64) -> impl Iterator<Item = (Seen, usize)> {
    let ends = steps.iter().rev().map(|step| step.after).chain(steps.first().map(|it| it.before));
    ends.zip(0..)
        .filter_map(move |(end, later)| Some((Seen { revision: end?, time, view: None }, later)))
}

/// A lineage that is being traced, from the present back.
#[derive(Default)]
struct Tracer {
    lineage: Lineage,
    /// Newest first, each with whether it is the file's own.
    steps: Vec<(Step, bool)>,
}

impl Tracer {
    fn add_own(&mut self, change: &PathChange, steps: &[Step]) {
        let (Some(first), Some(last)) = (steps.first(), steps.last()) else { return };
        let PathChange { call, caller, request, time, .. } = *change;
        let is_rename = change.files.from.is_some() && last.after.is_some();
        let edit = RecordedEdit {
            call,
            caller,
            request,
            is_rename,
            before: first.before,
            after: last.after,
        };
        let Lineage { own, step_count, .. } = &mut self.lineage;
        own.extend(change.view.map(|view| (Record::Seen(view), *step_count)));
        own.push((Record::Edit(edit), *step_count));
        own.extend(
            versions_of(steps, time).map(|(it, later)| (Record::Seen(it), *step_count + later)),
        );
        *step_count += steps.len();
        self.steps.extend(steps.iter().rev().map(|step| (step.clone(), true)));
    }

    /// `is_met_again` says that the steps are of the file itself, from before it left this path and came
    /// back. They undo nothing here, since that would put them after the steps that it took elsewhere.
    fn add_foreign(&mut self, change: &PathChange, steps: &[Step], is_met_again: bool) {
        self.lineage.foreign.extend(versions_of(steps, change.time).map(|(seen, _)| seen));
        for mut step in steps.iter().rev().cloned() {
            step.undoes.retain(|_| !is_met_again);
            self.steps.push((step, false));
        }
    }

    /// A change that is only begun is in doubt, and so is all that one in doubt undoes.
    fn pass_on_doubt(&mut self, change: &mut PathChange, state: CallState) {
        let (doubts, is_begun) = (&mut self.lineage.doubts, state == CallState::Begun);
        doubts.extend(is_begun.then_some((change.call, change.call)));
        let Some(&cause) = doubts.get(&change.call) else { return };
        for step in change.all_steps() {
            doubts.extend(step.undoes.iter().map(|undone| (undone.0, cause)));
            step.undoes.retain(|_| !is_begun);
        }
    }

    /// Reads one path's log. Gives the change that brought `file` there from another path, if one did.
    /// What other files did counts only at the file's present path.
    fn read(
        &mut self,
        newest_first: Vec<Event>,
        (file, mut occupant): (Option<FileId>, Option<FileId>),
    ) -> Option<PathChange> {
        let (is_present, mut arrival) = (self.lineage.paths.len() == 1, None);
        for event in newest_first {
            let is_own = |other: Option<FileId>| other == file && arrival.is_none();
            match event {
                Event::Seen(seen) if is_own(occupant) => {
                    self.lineage.own.push((Record::Seen(seen), self.lineage.step_count));
                }
                Event::Seen(seen) if is_present && occupant != file => {
                    self.lineage.foreign.push(seen);
                }
                Event::Seen(_) => {}
                Event::Change(change, CallState::Void) => {
                    self.lineage.void_calls.insert(change.call);
                }
                Event::Change(mut change, state) => {
                    self.pass_on_doubt(&mut change, state);
                    let files = &change.files;
                    let has_steps = is_own(Some(files.left));
                    // The steps of a file that moved are in the log of the path that it moved to.
                    let has_exit = is_own(Some(files.found)) && !files.moved;
                    for (steps, id, is_own) in [
                        (&change.steps, files.left, has_steps),
                        (&change.exit, files.found, has_exit),
                    ] {
                        if is_own {
                            self.add_own(&change, steps);
                        } else if is_present {
                            self.add_foreign(&change, steps, Some(id) == file);
                        }
                    }
                    occupant = Some(files.found);
                    if has_steps && files.from.is_some() {
                        arrival = Some(*change);
                    }
                }
            }
        }
        arrival
    }
}

/// The part of a log that lies before `arrival` took a file from its path.
fn before_departure(mut newest_first: Vec<Event>, arrival: &PathChange) -> Vec<Event> {
    let position = |is_it: &dyn Fn(&PathChange) -> bool| {
        newest_first.iter().position(|event| matches!(event, Event::Change(it, _) if is_it(it)))
    };
    let start = position(&|change| change.call == arrival.call)
        .or_else(|| position(&|change| change.sequence < arrival.sequence));
    newest_first.split_off(start.unwrap_or(newest_first.len()))
}

impl Lineage {
    /// Traces `file`, or else the file that `path` stands for, back from `path`, which holds `live`.
    /// `read` gives a path's events, newest first.
    pub fn trace<E>(
        path: PathKey,
        file: Option<FileId>,
        live: Option<Revision>,
        mut read: impl FnMut(&PathKey) -> Result<Vec<Event>, E>,
    ) -> Result<Self, E> {
        let last_file = |events: &[Event]| {
            events.iter().find_map(|event| match event {
                Event::Change(it, state) if *state != CallState::Void => Some(it.files.left),
                _ => None,
            })
        };
        let mut events = Vec::from_iter(settled(read(&path)?.into_iter(), live));
        // With no change on record, nothing says that the path has ever stood for another file.
        let occupant = last_file(&events).or(file);
        let (file, mut tracer) = (file.or(occupant), Tracer::default());
        (tracer.lineage.file, tracer.lineage.is_displaced) = (file, occupant != file);
        tracer.lineage.paths.push(path);
        for _ in 0..=MAX_RENAMES {
            let occupant = last_file(&events).or(file);
            let Some(arrival) = tracer.read(events, (file, occupant)) else { break };
            let Some(from) = arrival.files.from.clone() else { break };
            let earlier = before_departure(read(&from)?, &arrival);
            let last = match earlier.first() {
                Some(Event::Change(change, _)) => change.after,
                _ => None,
            };
            events = settled(earlier.into_iter(), last).collect();
            tracer.lineage.paths.push(from);
        }
        let Tracer { lineage, steps } = tracer;
        Ok(Self { history: History::of_path(steps.into_iter().rev().collect()), ..lineage })
    }

    fn own_sightings(&self) -> impl Iterator<Item = (&Seen, usize)> {
        self.own.iter().filter_map(|(record, later)| match record {
            Record::Seen(seen) => Some((seen, self.step_count - later)),
            Record::Edit(_) => None,
        })
    }

    /// What calls did to the file, newest first.
    pub fn edits(&self) -> impl Iterator<Item = &RecordedEdit> {
        self.own.iter().filter_map(|(record, _)| match record {
            Record::Edit(edit) => Some(edit),
            Record::Seen(_) => None,
        })
    }

    /// Whether `call` is known to have set out to change the file, and to have changed nothing.
    pub fn is_void(&self, call: CallId) -> bool {
        self.void_calls.contains(&call)
    }

    /// The unmarked call that leaves open whether `call` stands: that itself, or an undo or a redo of it.
    pub fn doubt_about(&self, call: CallId) -> Option<CallId> {
        self.doubts.get(&call).copied()
    }

    /// The versions that the file has held, the last seen first, and then those of other files at its path.
    pub fn versions(&self) -> impl Iterator<Item = &Seen> {
        let mut listed = HashSet::new();
        let all = self.own_sightings().map(|(seen, _)| seen).chain(&self.foreign);
        all.filter(move |it| !it.view.is_some_and(|it| it.is_virtual) && listed.insert(it.revision))
    }

    /// The file's own versions, with the virtual ones. Some may be there twice.
    pub fn own_revisions(&self) -> impl Iterator<Item = Revision> {
        self.own_sightings().map(|(seen, _)| seen.revision)
    }

    /// The one version that `tag` names.
    pub fn sighting(&self, tag: FileHash) -> Option<Sighting> {
        let own = self.own_sightings().map(|(seen, after_steps)| (seen, after_steps, false));
        let all = own.chain(self.foreign.iter().map(|seen| (seen, 0, true)));
        let mut named = all.filter(|(seen, ..)| tag.names(&seen.revision));
        let (&Seen { revision, .. }, after_steps, is_of_another_file) = named.next()?;
        let is_only = named.all(|(seen, ..)| seen.revision == revision);
        is_only.then_some(Sighting { revision, after_steps, is_of_another_file })
    }

    /// The version that the text editor's `caller` takes for the content at this path, at the time `now`.
    ///
    /// That is its last view. A named caller has also seen what its own calls made of that.
    pub fn view(&self, caller: Option<CallerId>, now: u64) -> Option<Revision> {
        self.last_view(caller, now, |_| true)
    }

    /// As [`Self::view`], but the last in which `caller` was shown all that others had changed.
    pub fn full_view(&self, caller: Option<CallerId>, now: u64) -> Option<Revision> {
        self.last_view(caller, now, |viewer| !viewer.is_partial)
    }

    fn last_view(
        &self,
        caller: Option<CallerId>,
        now: u64,
        counts: fn(Viewer) -> bool,
    ) -> Option<Revision> {
        let is_view = |seen: &Seen| {
            seen.view.is_some_and(|viewer| viewer.caller == caller && counts(viewer))
                && (caller.is_some() || now < seen.time.saturating_add(UNNAMED_VIEW_SECONDS))
        };
        let mut view = None;
        let (mut later_edits, mut is_since_arrival) = (Vec::new(), true);
        for (record, _) in &self.own {
            match record {
                Record::Seen(seen) if is_view(seen) => {
                    view = Some(seen.revision);
                    break;
                }
                Record::Edit(edit) => {
                    is_since_arrival &= !edit.is_rename || edit.caller == caller;
                    later_edits.push(edit);
                }
                Record::Seen(_) => {}
            }
        }
        // The caller may not know that another has put a different file at the path that it viewed.
        let foreign = self.foreign.iter().find(|seen| is_view(seen));
        if let Some(seen) = foreign.filter(|_| view.is_none() || !is_since_arrival) {
            return Some(seen.revision);
        }
        let own_edits =
            later_edits.iter().rev().filter(|it| caller.is_some() && it.caller == caller);
        own_edits.fold(
            view,
            |view, edit| if view.is_some() && edit.before == view { edit.after } else { view },
        )
    }

    /// The last rename that stands and came after `call`, if another caller than that call's made it.
    pub fn rename_by_another_since(&self, call: CallId) -> Option<CallId> {
        let caller = self.edits().find(|edit| edit.call == call)?.caller;
        let standing = self.history.in_effect().filter(|step| step.undoes.is_empty());
        let standing: HashSet<_> = standing.map(|step| step.id.0).collect();
        let later = self.edits().take_while(|edit| edit.call != call);
        let mut renames = later.filter(|it| it.is_rename && it.caller != caller).map(|it| it.call);
        renames.find(|rename| standing.contains(rename))
    }

    /// The last call of `caller` that changed the file's bytes, and has not been taken back.
    pub fn last_edit_by(&self, caller: Option<CallerId>) -> Option<CallId> {
        let is_edit = |step: &&Step| step.before != step.after && step.undoes.is_empty();
        let standing: HashSet<_> =
            self.history.in_effect().filter(is_edit).map(|it| it.id.0).collect();
        self.edits().find(|it| it.caller == caller && standing.contains(&it.call)).map(|it| it.call)
    }
}
