//! One file during one call, under whatever names the call gives it.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::assumed::AssumedVersion;
use super::outcome::Staleness;
use super::request::{File, Found, Mode, Version};
use super::route::{Drifts, Route};
use crate::history::carry::{Carry, Obstacle};
use crate::history::steps::{Fingerprint, Step};
use crate::text::hash::{FileHash, Revision};

pub(super) struct Document<'a, V: Version> {
    /// The path at which the call found it. `None` if the call made it where another file had been.
    source: Option<&'a File<V>>,
    pub found: Option<Rc<V>>,
    pub current: Option<Rc<V>>,
    /// What the call has done to it so far.
    pub steps: Vec<Step>,
    /// The versions between `found` and `current` that are to be stored.
    pub between: Vec<Rc<V>>,
    pub mode: Option<Mode>,
    pub first_target: Option<usize>,
    /// Whether its text has changed since its syntax was last judged.
    pub is_unreviewed: bool,
    /// The request of the target that moved it away, for the history of the path that it left.
    pub departure: Vec<Fingerprint>,
    /// The stale tag of its first target, and the assumed version while there is one.
    pub assumed: Option<(FileHash, Option<AssumedVersion>)>,
    /// The versions of this call that a target names, each with the number of steps before it.
    named: HashMap<Revision, (Rc<V>, usize)>,
    /// The requests that the steps in effect record: those of earlier calls, and this one's.
    earlier_requests: HashSet<Fingerprint>,
    requests: HashSet<Fingerprint>,
    undone_requests: HashSet<Fingerprint>,
    /// The requests of targets that changed nothing. They go with the next step, so that the call is
    /// known by its first target when it is sent again.
    idle_requests: Vec<Fingerprint>,
    routes: HashMap<Revision, Rc<Route<V>>>,
}

/// An earlier version of a document, and the way from there to the current one.
pub(super) struct Base<V> {
    pub version: Rc<V>,
    /// To the version that the call found; `None` for a version of this call.
    pub route: Option<Rc<Route<V>>>,
    /// How many of the call's own steps lie before it.
    steps_before: usize,
}

impl<'a, V: Version> Document<'a, V> {
    pub fn new(source: Option<&'a File<V>>) -> Self {
        let found = source.and_then(|file| match &file.found {
            Found::Present(version) => Some(version.clone()),
            Found::Absent | Found::Unreadable => None,
        });
        let recorded = source
            .into_iter()
            .flat_map(|File { history, .. }| history.in_effect().chain(history.former_in_effect()));
        let undone = source.into_iter().flat_map(|file| file.history.undone());
        Self {
            source,
            current: found.clone(),
            named: found.iter().map(|found| (found.revision(), (found.clone(), 0))).collect(),
            found,
            steps: Vec::new(),
            between: Vec::new(),
            mode: None,
            first_target: None,
            is_unreviewed: false,
            departure: Vec::new(),
            assumed: None,
            earlier_requests: recorded.flat_map(|step| &step.requests).copied().collect(),
            requests: HashSet::new(),
            undone_requests: undone.flat_map(|step| &step.requests).copied().collect(),
            idle_requests: Vec::new(),
            routes: HashMap::new(),
        }
    }

    pub fn is_executable(&self) -> bool {
        match self.mode {
            Some(Mode::Exact(bits)) => bits & 0o100 != 0,
            Some(Mode::Executable(is)) => is,
            None => self.source.is_some_and(|file| file.executable),
        }
    }

    pub fn records(&self, request: Fingerprint) -> bool {
        self.requests.contains(&request) || self.earlier_requests.contains(&request)
    }

    /// Whether a request of `base` has been made since. If the file has been that version again
    /// during this call, what earlier calls did to it is gone.
    pub fn records_since(&self, base: &Base<V>, request: Fingerprint) -> bool {
        if base.route.is_some() { self.records(request) } else { self.requests.contains(&request) }
    }

    /// Whether an earlier call made a request of `base`, and was undone.
    pub fn records_undone(&self, base: &Base<V>, request: Fingerprint) -> bool {
        base.route.is_some() && self.undone_requests.contains(&request)
    }

    /// Whether the file is still as the call that answered `request` left it.
    pub fn is_as_left_by(&self, request: Fingerprint) -> bool {
        let steps = || self.source.into_iter().flat_map(|file| file.history.in_effect());
        let former = self.source.into_iter().flat_map(|file| file.history.former_in_effect());
        steps().next_back().is_some_and(|last| {
            last.after == self.current.as_deref().map(V::revision)
                && steps()
                    .chain(former)
                    .any(|step| step.id.0 == last.id.0 && step.requests.contains(&request))
        })
    }

    /// The version that `tag` names.
    pub fn base(&mut self, tag: FileHash, drifts: &mut Drifts) -> Result<Base<V>, Staleness> {
        let of_this_call = self.named.iter().filter(|(revision, _)| tag.names(revision));
        if let Some((_, (version, steps_before))) = of_this_call.max_by_key(|(_, named)| named.1) {
            return Ok(Base { version: version.clone(), route: None, steps_before: *steps_before });
        }
        let (file, found) = self.source.zip(self.found.as_ref()).ok_or(Staleness::Unknown)?;
        let mut sightings = file.sightings.iter().filter(|seen| tag.names(&seen.revision));
        let (Some(&start), None) = (sightings.next(), sightings.next()) else {
            return Err(Staleness::Unknown);
        };
        let route = match self.routes.get(&start.revision) {
            Some(route) => route.clone(),
            None => Rc::new(Route::new(file, start, found, drifts).ok_or(Staleness::Unknown)?),
        };
        self.routes.insert(start.revision, route.clone());
        Ok(Base { version: route.snapshot.clone(), route: Some(route), steps_before: 0 })
    }

    /// Carries an edit of `base` to the current version: the one route for every stale tag.
    pub fn carry(&self, base: &Base<V>, carry: &mut Carry) -> Result<(), Staleness> {
        base.route.iter().for_each(|route| route.carry(carry));
        carry.fix_ends();
        for step in &self.steps[base.steps_before..] {
            let lines = step.lines.as_ref().ok_or(Staleness::Overwrite)?;
            carry.through_recorded(lines, Obstacle::EarlierTarget);
        }
        Ok(())
    }

    pub fn note_idle(&mut self, requests: Vec<Fingerprint>) {
        self.idle_requests.extend(requests);
    }

    /// Goes on to `new`, which `step` made. `is_named` says whether a target names that version.
    pub fn advance(&mut self, mut step: Step, new: Option<Rc<V>>, is_named: bool) {
        step.requests.append(&mut self.idle_requests);
        self.requests.extend(&step.requests);
        self.steps.push(step);
        if let Some(new) = new.as_ref().filter(|_| is_named) {
            self.named.insert(new.revision(), (new.clone(), self.steps.len()));
        }
        self.current = new;
    }
}
