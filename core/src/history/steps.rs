//! A file's history: the steps that were recorded, and the route from an old version to the live one.
//!
//! Where one step does not start at the version that the last one made, another writer came between.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::edit::line_map::LineMap;
use crate::edit::splice::Splices;
use crate::text::hash::{Revision, Tag};

/// Names one call that changed files. It is written as 10 hex digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CallId(u64);

impl CallId {
    const DIGITS: usize = 10;

    /// The ID that the high bits of `random` make.
    pub fn new(random: u64) -> Self {
        Self(random >> (64 - 4 * Self::DIGITS))
    }

    /// Reads the written form, in either case.
    pub fn parse(digits: &str) -> Option<Self> {
        let is_id = digits.len() == Self::DIGITS && digits.bytes().all(|it| it.is_ascii_hexdigit());
        u64::from_str_radix(digits, 16).ok().filter(|_| is_id).map(Self)
    }
}

impl fmt::Display for CallId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:01$x}", self.0, Self::DIGITS)
    }
}

/// A step's call, and its number among the steps of that call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StepId(pub CallId, pub usize);

/// A hash of one edit of one version, by which a request that is sent again is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint(u64);

impl Fingerprint {
    /// Of a request as it was said, for one that names no version.
    pub fn of_request(request: &impl Hash) -> Self {
        struct Bytes(Vec<u8>);
        impl Hasher for Bytes {
            fn write(&mut self, bytes: &[u8]) {
                self.0.extend(bytes);
            }

            fn finish(&self) -> u64 {
                Revision::of(&self.0).prefix()
            }
        }
        let mut bytes = Bytes(Vec::new());
        request.hash(&mut bytes);
        Self(bytes.finish())
    }

    /// The same lines and rows have the same fingerprint, however they were said.
    pub(crate) fn of_splices(version: Tag, splices: &Splices) -> Self {
        let splices = splices.as_slice();
        let shape: Vec<_> = splices.iter().map(|it| (&it.old, it.rows.len())).collect();
        let heading = format!("{version} {shape:?}");
        let rows = splices.iter().map(|splice| splice.rows.joined());
        Self(Revision::of_pieces([heading.as_str()].into_iter().chain(rows)).prefix())
    }

    /// Of a request that changes no line, and may copy some or give the file a new path.
    pub(crate) fn of_reading(version: Tag, copied: &[Range<usize>], path: Option<&str>) -> Self {
        Self(Revision::of(format!("{version} copy {copied:?} to {path:?}")).prefix())
    }

    /// Of replacing the whole file with `result`, or of taking it away from its path.
    pub(crate) fn of_whole(version: Tag, result: Option<Revision>) -> Self {
        let result = result.map(|revision| revision.hex()).unwrap_or_default();
        Self(Revision::of(format!("{version} whole {result}")).prefix())
    }
}

/// One change that hledit made to one file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    /// Its name.
    pub id: StepId,
    /// `None` if it created the file.
    pub before: Option<Revision>,
    /// `None` if it removed the file. A change of name or mode alone leaves this equal to `before`.
    pub after: Option<Revision>,
    /// `None` if it put a whole text in the file, so that only an alignment can relate the lines.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<LineMap>,
    /// The requests that it answers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<Fingerprint>,
    /// The steps that it takes back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub undoes: Vec<StepId>,
    /// Whether a rollback takes it back together with the step before it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub joined: bool,
}

impl Step {
    /// A step of which only its two ends are known.
    pub fn between(id: StepId, before: Option<Revision>, after: Option<Revision>) -> Self {
        Self { id, before, after, lines: None, requests: vec![], undoes: vec![], joined: false }
    }
}

/// A stored version that a request names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sighting {
    /// The version.
    pub revision: Revision,
    /// How many steps had been recorded when its tag was last handed out.
    pub after_steps: usize,
    /// Whether it is a version of another file, which has had this one's path.
    pub is_of_another_file: bool,
}

/// A part of the route from an old version to the live one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leg<'h> {
    pub from: Revision,
    pub to: Revision,
    /// `None` for an outside step, or several in a row.
    pub recorded: Option<(StepId, &'h LineMap)>,
    /// Whether it takes back earlier steps.
    pub is_undo: bool,
}

/// The recorded steps of one file, oldest first.
#[derive(Clone, Debug, Default)]
pub struct History {
    steps: Vec<Step>,
    /// Those of other files that have had its path.
    former: Vec<Step>,
    undone: HashSet<StepId>,
}

impl History {
    /// The history that `steps` make.
    pub fn new(steps: Vec<Step>) -> Self {
        Self::after(Vec::new(), steps)
    }

    /// The same for a file at a path where other files took the `former` steps. No edit is carried
    /// through those, but a request that one of them answered has still been made.
    pub fn after(former: Vec<Step>, steps: Vec<Step>) -> Self {
        let former = former.into_iter().map(|step| (step, false));
        Self::of_path(former.chain(steps.into_iter().map(|step| (step, true))).collect())
    }

    /// The same from the steps of all those files in their order, each with whether it is this one's.
    pub(crate) fn of_path(all: Vec<(Step, bool)>) -> Self {
        let mut history = Self::default();
        // Newest first, since an undo that was itself undone takes nothing back.
        for (step, _) in all.iter().rev() {
            if !history.undone.contains(&step.id) {
                history.undone.extend(&step.undoes);
            }
        }
        for (step, is_own) in all {
            if is_own { &mut history.steps } else { &mut history.former }.push(step);
        }
        history
    }

    pub(crate) fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The steps of `calls`, but for those that another call has taken back.
    pub fn left_of(&self, calls: &HashSet<CallId>) -> HashSet<StepId> {
        let standing = self.in_effect().map(|step| step.id);
        self.with_undone(standing, calls)
    }

    /// Those of `steps` that are of `calls`, and the steps of `calls` that they have taken back.
    fn with_undone(
        &self,
        steps: impl Iterator<Item = StepId>,
        calls: &HashSet<CallId>,
    ) -> HashSet<StepId> {
        let mut all: HashSet<_> = steps.filter(|id| calls.contains(&id.0)).collect();
        for step in self.steps.iter().rev() {
            if all.contains(&step.id) {
                all.extend(step.undoes.iter().filter(|id| calls.contains(&id.0)));
            }
        }
        all
    }

    /// Those of `calls` that have a part in their net effect: not an undo of only others among them,
    /// nor what that or another caller took back.
    pub fn effective(&self, calls: &HashSet<CallId>) -> HashSet<CallId> {
        let cancels = |step: &Step| {
            !step.undoes.is_empty() && step.undoes.iter().all(|id| calls.contains(&id.0))
        };
        let standing = self.in_effect().filter(|step| !cancels(step)).map(|step| step.id);
        self.with_undone(standing, calls).iter().map(|id| id.0).collect()
    }

    /// The steps that have not been undone.
    pub fn in_effect(&self) -> impl DoubleEndedIterator<Item = &Step> {
        self.steps.iter().filter(|step| !self.undone.contains(&step.id))
    }

    /// The steps that have been undone.
    pub(crate) fn undone(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| self.undone.contains(&step.id))
    }

    /// The former steps that have not been undone.
    pub fn former_in_effect(&self) -> impl Iterator<Item = &Step> {
        self.former.iter().filter(|step| !self.undone.contains(&step.id))
    }

    /// Whether `call` has a step here, undone or not.
    pub fn records(&self, call: CallId) -> bool {
        self.steps.iter().any(|step| step.id.0 == call)
    }

    /// The steps that a rollback takes back, oldest first: the last ones that changed the bytes.
    pub fn last_change(&self) -> Vec<Step> {
        let mut group = Vec::new();
        for step in self.in_effect().rev().filter(|step| step.undoes.is_empty()) {
            // A rename or a change of mode stays, and is left for `undo`.
            if step.before != step.after {
                group.push(step);
            }
            if !step.joined {
                if group.last().map(|first| first.before) != group.first().map(|last| last.after) {
                    break;
                }
                group.clear();
            }
        }
        group.into_iter().rev().cloned().collect()
    }

    /// The versions whose texts are needed to carry an edit from `start` to `live`.
    pub fn needed_versions(&self, start: Sighting, live: Revision) -> Vec<Revision> {
        let outside = self.route(start, live).into_iter().filter(|leg| leg.recorded.is_none());
        [start.revision].into_iter().chain(outside.flat_map(|leg| [leg.from, leg.to])).collect()
    }

    /// How many steps lie before the last time that the file was `start`.
    fn position(&self, start: Sighting, live: Revision) -> usize {
        let version = Some(start.revision);
        let found_at = |at: usize| self.steps.get(at).map_or(Some(live), |step| step.before);
        let left_at = |at: usize| at.checked_sub(1).map(|last| self.steps[last].after);
        let recorded = (0..=self.steps.len())
            .rfind(|&at| found_at(at) == version || left_at(at) == Some(version));
        let seen = start.after_steps.min(self.steps.len());
        // A later sighting counts only where another writer is known to have been at work.
        let is_outside = left_at(seen) != Some(found_at(seen));
        recorded.filter(|&recorded| recorded >= seen || !is_outside).unwrap_or(seen)
    }

    pub(crate) fn route(&self, start: Sighting, live: Revision) -> Vec<Leg<'_>> {
        if start.is_of_another_file {
            return Vec::new();
        }
        let mut route = Route::from(start.revision);
        for step in &self.steps[self.position(start, live)..] {
            step.before.into_iter().for_each(|before| route.extend(before, None, false));
            let Some(after) = step.after else { continue };
            let is_cancelled = route.cancel(&step.undoes);
            let lines = step.lines.as_ref().filter(|_| !is_cancelled);
            route.extend(after, lines.map(|lines| (step.id, lines)), !step.undoes.is_empty());
        }
        route.extend(live, None, false);
        route.legs
    }
}

/// A route that is being laid. It visits no version twice, and has no two outside legs in a row.
struct Route<'h> {
    start: Revision,
    legs: Vec<Leg<'h>>,
    /// How many legs lead to each version.
    reached: HashMap<Revision, usize>,
}

impl<'h> Route<'h> {
    fn from(start: Revision) -> Self {
        Self { start, legs: Vec::new(), reached: HashMap::from([(start, 0)]) }
    }

    fn truncate(&mut self, len: usize) {
        self.legs.drain(len..).for_each(|leg| _ = self.reached.remove(&leg.to));
    }

    fn extend(&mut self, to: Revision, recorded: Option<(StepId, &'h LineMap)>, is_undo: bool) {
        // Equal bytes are the same version, whatever lay between.
        if let Some(&len) = self.reached.get(&to) {
            return self.truncate(len);
        }
        if recorded.is_none() && self.legs.last().is_some_and(|last| last.recorded.is_none()) {
            self.truncate(self.legs.len() - 1);
        }
        let from = self.legs.last().map_or(self.start, |last| last.to);
        self.legs.push(Leg { from, to, recorded, is_undo });
        self.reached.insert(to, self.legs.len());
    }

    /// Drops the `undone` steps if only outside steps followed them, and says whether it did. What
    /// is left of that stretch is the other writers' work alone, which an alignment can show.
    fn cancel(&mut self, undone: &[StepId]) -> bool {
        let undone: HashSet<_> = undone.iter().collect();
        let is_undone = |leg: &Leg| leg.recorded.is_some_and(|(id, _)| undone.contains(&id));
        let stretch =
            self.legs.iter().rev().take_while(|leg| leg.recorded.is_none() || is_undone(leg));
        let (len, has_undone) = (stretch.clone().count(), stretch.clone().any(is_undone));
        let has_outside = stretch.clone().any(|leg| leg.recorded.is_none());
        if has_undone && has_outside {
            self.truncate(self.legs.len() - len);
        }
        has_undone && has_outside
    }
}
