//! The recorded steps of each path, and a file's lineage through the names that it has had.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::time::SystemTime;

use hledit_core::plan::{CallId, History, Sighting, Step, StepId};
use hledit_core::{FileHash, Revision};
use serde::{Deserialize, Serialize};

use super::log::{Logged, Mark};
use super::open::{Kept, OpenStore, folder_of};
use crate::diagnostic::store_error::StoreError;

const STEPS: &str = "steps";

/// The size at which a path's log loses its older half.
const MAX_LOG_BYTES: u64 = 2 << 20;

/// How many renames a lineage goes back through.
const MAX_RENAMES: usize = 64;

/// What one commit did at one path.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct StepsRecord {
    time: SystemTime,
    before: Option<Revision>,
    after: Option<Revision>,
    /// The folder of the path that the file was renamed from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    from: Option<String>,
    /// Whether the file that was here went to another path.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    moved_away: bool,
    /// The steps by which that file left, or was deleted to make way for one that was renamed here.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    displaced: Vec<Step>,
    steps: Vec<Step>,
}

impl StepsRecord {
    /// The versions must be in the store by `time`, so that none seems to have been seen after it.
    pub fn new(
        time: SystemTime,
        (before, after): (Option<Revision>, Option<Revision>),
        (renamed_from, moved_away): (Option<&Path>, bool),
        displaced: &[Step],
        steps: &[Step],
    ) -> Self {
        // A file that is created takes over its path's history, and one that is renamed brings its own.
        let (displaced, steps) = match (renamed_from, moved_away) {
            (None, false) => (Vec::new(), [displaced, steps].concat()),
            _ if after.is_none() => (steps.to_vec(), Vec::new()),
            _ => (displaced.to_vec(), steps.to_vec()),
        };
        Self {
            time,
            before,
            after,
            from: renamed_from.map(folder_of),
            moved_away,
            displaced,
            steps,
        }
    }
}

/// A path's records, parted between the file that is there and the others that have had the path.
#[derive(Default)]
struct Tenure {
    /// Newest first, as are the others.
    own_steps: Vec<(SystemTime, Step)>,
    other_steps: Vec<Step>,
    /// When others had the path.
    other_times: Vec<Range<SystemTime>>,
    /// The rename that brought the file here.
    arrival: Option<Arrival>,
}

struct Arrival {
    from: String,
    before: Option<Revision>,
    call: CallId,
    time: SystemTime,
}

impl Tenure {
    /// Going back, all before the file's own arrival is another's. So is the stay of a file that
    /// moved away, since that took its history along.
    fn of(newest_first: Vec<Logged<StepsRecord>>) -> Self {
        let (mut tenure, mut others_until) = (Self::default(), None);
        for Logged { call, record, .. } in newest_first {
            let StepsRecord { time, from, moved_away, displaced, steps, .. } = record;
            let before = steps.first().map(|first| first.before);
            tenure.add(time, steps, others_until.is_none());
            match (others_until, from) {
                (None, Some(from)) => {
                    tenure.arrival = Some(Arrival { from, before: before.flatten(), call, time });
                    others_until = Some(time);
                }
                (Some(until), from)
                    if tenure.arrival.is_none() && (from.is_some() || before == Some(None)) =>
                {
                    tenure.other_times.push(time..until);
                    others_until = None;
                }
                _ => {}
            }
            others_until = others_until.or(moved_away.then_some(time));
            tenure.add(time, displaced, others_until.is_none());
        }
        tenure.other_times.extend(others_until.map(|until| SystemTime::UNIX_EPOCH..until));
        tenure
    }

    fn add(&mut self, time: SystemTime, steps: Vec<Step>, is_own: bool) {
        match is_own {
            true => self.own_steps.extend(steps.into_iter().rev().map(|step| (time, step))),
            false => self.other_steps.extend(steps.into_iter().rev()),
        }
    }

    fn is_own_at(&self, time: SystemTime) -> bool {
        !self.other_times.iter().any(|span| (span.start..=span.end).contains(&time))
    }
}

/// All that the store knows of the file at one path, under this name and its earlier ones.
#[derive(Default)]
pub(crate) struct Lineage {
    pub history: History,
    /// When each step of the history was made.
    times: Vec<SystemTime>,
    /// The most recently seen first, each with its folder.
    versions: Vec<(Kept, String)>,
    /// Those of the versions that are of other files.
    foreign: HashSet<Revision>,
}

impl Lineage {
    pub fn versions(&self) -> impl Iterator<Item = &Kept> {
        self.versions.iter().map(|(kept, _)| kept)
    }

    /// The one version that `tag` names.
    pub fn sighting(&self, tag: FileHash) -> Option<Sighting> {
        let mut named = self.versions().filter(|kept| tag.names(&kept.revision));
        let kept = named.next().filter(|_| named.next().is_none())?;
        let after_steps = self.times.iter().rposition(|&time| time < kept.seen);
        Some(Sighting {
            revision: kept.revision,
            after_steps: after_steps.map_or(0, |at| at + 1),
            is_of_another_file: self.foreign.contains(&kept.revision),
        })
    }

    pub fn load(
        &self,
        store: &OpenStore,
        revision: Revision,
    ) -> Result<Option<Vec<u8>>, StoreError> {
        let found = self.versions.iter().find(|(kept, _)| kept.revision == revision);
        found.map_or(Ok(None), |(_, folder)| store.load_from(folder, revision))
    }
}

impl OpenStore {
    /// Records a commit that is about to be made, under the lock of the file if it exists.
    pub fn add_steps(
        &self,
        call: CallId,
        path: &Path,
        record: &StepsRecord,
    ) -> Result<(), StoreError> {
        let folder = folder_of(path);
        let log = self.log(&folder, STEPS)?;
        if log.add(call, record)? > MAX_LOG_BYTES {
            _ = log.trim(MAX_LOG_BYTES as usize / 2);
        }
        Ok(())
    }

    /// Takes back [`add_steps`](Self::add_steps). A commit that is made is marked once, with its call.
    pub fn void_steps(&self, call: CallId, path: &Path) {
        _ = self.log(&folder_of(path), STEPS).and_then(|log| log.mark(call, Mark::Void));
    }

    /// `live` is what the path holds now.
    pub fn lineage(&self, path: &Path, live: Option<Revision>) -> Result<Lineage, StoreError> {
        let (mut timed_steps, mut versions, mut former) = (Vec::new(), Vec::new(), Vec::new());
        let (mut folder, mut state, mut renamed_at) = (folder_of(path), live, None);
        let mut seen_as_own = HashSet::new();
        for _ in 0..=MAX_RENAMES {
            let mut records = self.log(&folder, STEPS)?.read::<StepsRecord>()?;
            if let Some((call, time)) = renamed_at {
                let own = records.iter().position(|it| it.call == call);
                let later = || records.iter().position(|it| it.record.time >= time);
                records.truncate(own.or_else(later).unwrap_or(records.len()));
            }
            let mut tenure = Tenure::of(self.made_newest_first(records, state));
            let until = renamed_at.map(|it| it.1);
            for kept in self.versions_in(&folder)? {
                if until.is_none_or(|until| kept.seen <= until) && tenure.is_own_at(kept.seen) {
                    seen_as_own.insert(kept.revision);
                }
                versions.push((kept, folder.clone(), until));
            }
            timed_steps.append(&mut tenure.own_steps);
            if tenure.is_own_at(SystemTime::UNIX_EPOCH) {
                let earlier = self.steps_of_undo_stack(&folder)?.into_iter().rev();
                timed_steps.extend(earlier.map(|step| (SystemTime::UNIX_EPOCH, step)));
            }
            if renamed_at.is_none() {
                former.extend(tenure.other_steps.into_iter().rev());
            }
            let Some(Arrival { from, before, call, time }) = tenure.arrival else { break };
            (folder, state, renamed_at) = (from, before, Some((call, time)));
        }
        let (times, steps): (Vec<_>, Vec<Step>) = timed_steps.into_iter().rev().unzip();
        // What an old name has held since the rename is another file, unless it has the same bytes.
        let own: HashSet<_> = steps.iter().flat_map(|it| [it.before, it.after]).flatten().collect();
        versions.retain(|(kept, _, until)| {
            until.is_none_or(|until| kept.seen <= until) || own.contains(&kept.revision)
        });
        let versions = versions.into_iter().map(|(kept, folder, until)| {
            (Kept { seen: until.map_or(kept.seen, |until| kept.seen.min(until)), ..kept }, folder)
        });
        let (mut versions, mut listed) = (Vec::from_iter(versions), HashSet::new());
        versions.sort_by_key(|(kept, _)| std::cmp::Reverse(kept.seen));
        versions.retain(|(kept, _)| listed.insert(kept.revision));
        let is_foreign = |it: &Revision| !own.contains(it) && !seen_as_own.contains(it);
        let foreign = listed.into_iter().filter(is_foreign).collect();
        Ok(Lineage { history: History::after(former, steps), times, versions, foreign })
    }

    /// Those of a path's `records` whose commits were made, given the `state` that followed the last.
    ///
    /// A killed call leaves its record whether or not it got to the rename. What the path held next
    /// tells which, unless another writer came first: then the lines of its steps are not trusted.
    fn made_newest_first(
        &self,
        records: Vec<Logged<StepsRecord>>,
        mut state: Option<Revision>,
    ) -> Vec<Logged<StepsRecord>> {
        let made = records.into_iter().rev().filter_map(|mut logged| {
            let record = &mut logged.record;
            if state != record.after && self.is_unfinished(logged.call) {
                if state == record.before {
                    return None;
                }
                let steps = record.displaced.iter_mut().chain(&mut record.steps);
                steps.for_each(|step| step.lines = None);
            }
            state = record.before;
            Some(logged)
        });
        made.collect()
    }

    /// The edits that a release with no logs recorded: lines of two revisions, of which the first is
    /// dashes if the edit created the file.
    fn steps_of_undo_stack(&self, folder: &str) -> Result<Vec<Step>, StoreError> {
        let bytes = self.backend()?.get(folder, "undo")?.unwrap_or_default();
        let step = |(index, line): (usize, &[u8])| {
            let (before, after) = str::from_utf8(line).ok()?.split_once(' ')?;
            let before = match before.trim_matches('-') {
                "" => None,
                _ => Some(Revision::from_hex(before)?),
            };
            let id = StepId(CallId::default(), index);
            Some(Step::between(id, before, Some(Revision::from_hex(after)?)))
        };
        Ok(bytes.split(|&byte| byte == b'\n').enumerate().filter_map(step).collect())
    }
}
