//! The net change that some calls made to one file, apart from what others wrote between them.
//!
//! Say that a caller's steps lead from A to B and from C to D, and another writer's from B to C.
//! The inverse of the first is carried to C, which gives C without it. From there to D is one change.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use super::outcome::{Fault, Staleness};
use super::planner::plan;
use super::request::{Edit, File, Found, Request, Revert, RowChecks, Target, Version};
use super::revert::inverse_map;
use crate::edit::compare;
use crate::edit::diff::{DiffSide, FileEvent};
use crate::edit::line_map::LineMap;
use crate::history::steps::{CallId, History, Sighting, Step, StepId};
use crate::syntax::PlainText;
use crate::text::hash::{FileHash, Revision};
use crate::text::lines::Text;

/// The stored versions of one file.
pub struct Archive<'a, V: Version> {
    /// Gives one, if it is kept.
    pub load: &'a dyn Fn(Revision) -> Option<Rc<V>>,
    /// Whether the lines of one version can stand in the other, as they can if both have one encoding.
    pub are_alike: fn(&V, &V) -> bool,
    /// Gives the file's [encoding](File::encoding).
    pub encoding: &'a dyn Fn() -> V::Encoding,
}

/// Why a net change cannot be told, or not be carried: the version that it ends at, and the reason.
pub type Tangle = (Option<Revision>, Staleness);

/// A version, and the way to it from the one that it was made of, if that is known.
type Edited<V> = (Rc<V>, Option<LineMap>);

impl<V: Version> Archive<'_, V> {
    fn version(&self, revision: Option<Revision>) -> Result<Option<Rc<V>>, Tangle> {
        revision.map(|it| (self.load)(it).ok_or((revision, Staleness::Unknown))).transpose()
    }

    /// What `edit`, which was written for `tag`, makes of `onto`. `between` are the steps from that
    /// version to this one, as far as they are recorded.
    pub fn replay(
        &self,
        (edit, tag): (Rc<Edit<V>>, Option<Revision>),
        between: &[Step],
        onto: &Rc<V>,
    ) -> Result<Edited<V>, Staleness> {
        let history = History::new(between.to_vec());
        let start = tag.filter(|&tag| tag != onto.revision());
        let start =
            start.map(|revision| Sighting { revision, after_steps: 0, is_of_another_file: false });
        let needed =
            start.iter().flat_map(|&start| history.needed_versions(start, onto.revision()));
        let snapshots: HashMap<_, _> =
            needed.filter_map(|it| Some((it, (self.load)(it)?))).collect();
        let file = File {
            name: String::new(),
            found: Found::Present(onto.clone()),
            executable: false,
            encoding: (self.encoding)(),
            syntax: Box::new(PlainText),
            sightings: start.into_iter().collect(),
            snapshots,
            history,
        };
        let target = Target { edit, ..Target::new(0, tag.map(FileHash::Revision), Edit::Keep) };
        let mut plan = plan(&Request {
            call: CallId::default(),
            files: &[file],
            targets: &[target],
            all_or_nothing: true,
            row_checks: RowChecks::Off,
        });
        match (plan.refusal.map(|it| it.fault), plan.changes.pop()) {
            (Some(Fault::Stale(_, reason)), _) => Err(reason),
            (Some(_), _) => Err(Staleness::Overwrite),
            (None, None) => Ok((onto.clone(), Some(LineMap::default()))),
            (None, Some(mut change)) => {
                let lines = change.steps.pop().and_then(|step| step.lines);
                Ok((change.new.ok_or(Staleness::Overwrite)?, lines))
            }
        }
    }
}

/// What some calls made of one file, as one change.
pub struct Net<V> {
    /// The file without them, as it would have been when they ended.
    pub before: Option<Rc<V>>,
    /// The file with them.
    pub after: Option<Revision>,
    /// They lead from `before` to `after`.
    steps: Vec<Step>,
    /// All the steps of the calls, with those that changed no bytes.
    ids: Vec<StepId>,
    /// What has been recorded since `after`.
    later: Vec<Step>,
    /// For each version that the file held between two of the calls, what `before` was then.
    stages: HashMap<Revision, Option<Rc<V>>>,
}

impl<V: Version> Net<V> {
    /// The change that the steps of `calls` make, as far as nobody else has taken them back.
    pub fn of(
        history: &History,
        calls: &HashSet<CallId>,
        archive: &Archive<V>,
    ) -> Result<Self, Tangle> {
        let (taken, steps) = (history.left_of(calls), history.steps());
        let ids = steps.iter().map(|step| step.id).filter(|id| taken.contains(id)).collect();
        let mut net = Self {
            before: None,
            after: None,
            steps: Vec::new(),
            ids,
            later: Vec::new(),
            stages: HashMap::new(),
        };
        let mut last_call = None;
        for step in steps {
            if !taken.contains(&step.id) || step.before == step.after {
                net.later.push(step.clone());
                continue;
            }
            let starts_call = last_call.replace(step.id.0).is_some_and(|last| last != step.id.0);
            let stage = |net: &Self| Some((net.after.filter(|_| starts_call)?, net.before.clone()));
            net.stages.extend(stage(&net));
            if net.after != step.before {
                net.drop_drafts(archive);
                net.carry_to(archive.version(step.before)?.as_ref(), archive)?;
                net.stages.extend(stage(&net));
            }
            net.later.clear();
            net.steps.push(step.clone());
            net.after = step.after;
        }
        net.drop_drafts(archive);
        Ok(net)
    }

    /// Leaves out the lines that one call changed and a later one put back, so that they are in nobody's way.
    fn drop_drafts(&mut self, archive: &Archive<V>) -> Option<()> {
        let first = self.steps.first()?.id;
        self.steps.iter().find(|step| step.id.0 != first.0)?;
        let (map, old, new) =
            (inverse_map(&self.steps)?, self.before.as_ref()?, (archive.load)(self.after?)?);
        let (before, after) = (old.text(), new.text());
        let is_restored = |old: &Range<usize>, new: &Range<usize>| {
            old.end <= after.line_count()
                && new.end <= before.line_count()
                && old.len() == new.len()
                && after.bytes_of(old) == before.bytes_of(new)
        };
        let changes = map.changes().iter().filter(|it| !is_restored(&it.old, &it.new));
        let lines = LineMap::from_sizes(changes.map(|it| (it.old.clone(), it.new.len(), None)));
        let step = Step::between(first, Some(old.revision()), self.after);
        self.steps = vec![Step { lines: Some(lines.inverse()), ..step }];
        Some(())
    }

    /// Whether the content has nothing to take back if the file is `live`.
    pub fn is_spent(&self, live: Option<Revision>) -> bool {
        [self.after, live].contains(&self.before.as_deref().map(V::revision))
    }

    /// Whether the file, if it is `live`, has been put back to how it was between two of the calls.
    pub fn is_rewound(&self, live: Revision) -> bool {
        self.stages.contains_key(&live)
    }

    /// Makes this the same change, ending at the later version `onto`.
    pub fn carry_to(&mut self, onto: Option<&Rc<V>>, archive: &Archive<V>) -> Result<(), Tangle> {
        let revision = onto.map(|it| it.revision());
        match (self.after, onto) {
            (after, _) if after == revision => {}
            _ if self.is_spent(revision) => (self.before, self.steps) = (onto.cloned(), Vec::new()),
            // The later calls are gone, and the lines that they removed are back already.
            (_, Some(onto)) if let Some(before) = self.stages.get(&onto.revision()) => {
                let start = before.as_deref().map(V::revision);
                self.steps = vec![Step::between(self.ids[0], start, revision)];
                self.before = before.clone();
            }
            (after, None) => return Err((after, Staleness::Missing)),
            (None, Some(_)) => return Err((revision, Staleness::Occupied)),
            (after, Some(onto)) => {
                let edit = (Rc::new(Edit::Revert(self.revert(Some(onto), archive))), after);
                let (before, lines) =
                    archive.replay(edit, &self.later, onto).map_err(|it| (after, it))?;
                let step = Step::between(self.steps[0].id, Some(before.revision()), revision);
                self.steps = vec![Step { lines: lines.map(|it| it.inverse()), ..step }];
                self.before = Some(before);
            }
        }
        self.after = revision;
        self.later.clear();
        Ok(())
    }

    /// The edit that takes it back in the file `live`. Its tag is [`after`](Self::after).
    pub fn revert(&self, live: Option<&Rc<V>>, archive: &Archive<V>) -> Revert<V> {
        let with_lines: HashSet<_> = self.steps.iter().map(|step| step.id).collect();
        let others = self.ids.iter().filter(|id| !with_lines.contains(id));
        let others = others.map(|&id| Step::between(id, self.after, self.after));
        let versions = self.before.as_ref().zip(live);
        Revert {
            steps: self.steps.iter().cloned().chain(others).collect(),
            before: self.before.clone(),
            is_carried: versions.is_some_and(|(old, live)| (archive.are_alike)(old, live)),
        }
    }
}

/// A file on one side of a [`git_diff`].
#[derive(Clone, Copy)]
pub struct NamedText<'a> {
    /// Its path from the top of the working tree.
    pub path: &'a str,
    /// Whether its owner can run it.
    pub executable: bool,
    /// Its content.
    pub text: &'a Text,
}

/// The diff between two states of one file, where `None` is no file. It is empty if they are equal.
pub fn git_diff(old: Option<NamedText>, new: Option<NamedText>) -> String {
    let (event, old_side, new_side) = match (old, new) {
        (Some(old), Some(new)) => (FileEvent::Modified, old, new),
        (None, Some(new)) => (FileEvent::Created, new, new),
        (Some(old), None) => (FileEvent::Removed, old, old),
        (None, None) => return String::new(),
    };
    let empty = Text::default();
    let [old, new] = [old, new].map(|side| side.map_or(&empty, |side| side.text));
    let [old_side, new_side] =
        [old_side, new_side].map(|it| DiffSide { path: it.path, executable: it.executable });
    compare::rewrite(old, new).git_diff(old_side, new_side, event)
}
