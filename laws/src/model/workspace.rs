//! A folder and its snapshot store: several targets, `write` and `rollback`.

use super::Code;
use super::recovery::{Drift, distance};
use super::splice::Change;
use super::target::Edit;
use super::text::File;

/// One path of the folder.
#[derive(Clone, Debug, Default)]
pub struct Slot {
    /// The file, if there is one.
    pub live: Option<String>,
    /// The versions that the store must have.
    pub kept: Vec<String>,
    /// The file before and after each step, the last step last.
    steps: Vec<(Option<String>, String)>,
}

/// A target. A version stands for its tag.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// The index of its slot.
    pub slot: usize,
    /// The version that it names, if any.
    pub version: Option<String>,
    /// What it asks for.
    pub edit: Edit,
}

/// What a target did.
#[derive(Debug)]
pub struct Applied {
    /// The file before it.
    pub before: String,
    /// The file after it.
    pub after: String,
    /// Whether its tag was stale.
    pub recovered: bool,
}

/// What one call has made of one file so far.
#[derive(Clone, Default)]
struct Trail {
    /// The file as it was found, and after each target that changed it.
    versions: Vec<String>,
    /// The changes that lead from each version to the next.
    changes: Vec<Vec<Change>>,
    /// `stale-chain`, once a stale target has been the first to change the file.
    picture: Option<Box<Picture>>,
}

/// The targets so far, run on a snapshot. The slot has no file once one of them did not fit.
#[derive(Clone)]
struct Picture(Slot, Trail);

impl Picture {
    fn of(snapshot: &str) -> Self {
        let slot = Slot { live: Some(snapshot.to_owned()), ..Slot::default() };
        Self(slot, Trail { versions: vec![snapshot.to_owned()], ..Trail::default() })
    }

    fn run(&mut self, target: &Target, verbatim: bool) -> Option<&String> {
        if self.0.edit(target, &mut self.1, verbatim).is_err() {
            self.0.live = None;
        }
        self.0.live.as_ref()
    }
}

impl Slot {
    /// Records that the tag of the live file was handed out.
    pub fn keep(&mut self) {
        self.kept.extend(self.live.clone().filter(|live| !self.kept.contains(live)));
    }

    fn step(&mut self, after: &str) {
        self.keep();
        if self.live.as_deref() != Some(after) {
            self.steps.push((self.live.replace(after.to_owned()), after.to_owned()));
        }
        self.keep();
    }

    /// `rollback`: an atomic call is one step. `earlier` is this slot before the call.
    pub fn merge_steps(&mut self, earlier: &Self) {
        self.steps.truncate(earlier.steps.len());
        self.steps.extend(
            self.live
                .clone()
                .filter(|_| self.live != earlier.live)
                .map(|after| (earlier.live.clone(), after)),
        );
    }

    /// `stale-chain`: whether the file shows that `targets`, the call's for it, were sent before.
    fn shows_retry(&self, targets: &[&Target], verbatim: bool) -> bool {
        let snapshot = targets[0].version.as_ref().filter(|version| self.kept.contains(version));
        let (Some(snapshot), Some(live)) = (snapshot, &self.live) else { return false };
        let is_on_the_way = |made: &str| {
            let there = distance(snapshot, made);
            there > 0 && there + distance(made, live) == distance(snapshot, live)
        };
        let mut picture = Picture::of(snapshot);
        let results: Vec<_> = targets.iter().map(|it| picture.run(it, verbatim).cloned()).collect();
        snapshot != live
            && results[1..].iter().flatten().any(|made| made == live || is_on_the_way(made))
    }

    /// `write`.
    pub fn write(&mut self, content: &str, version: Option<&str>) -> Result<(), Code> {
        if version != self.live.as_deref() {
            return Err(if version.is_none() { "exists" } else { "stale" });
        }
        self.step(content);
        Ok(())
    }

    /// `rollback` and `restore`.
    pub fn rollback(&mut self, to: Option<&str>, guard: Option<&str>) -> Result<(), Code> {
        if guard.is_some() && guard != self.live.as_deref() {
            return Err("stale");
        }
        if let Some(version) = to {
            let is_kept = self.kept.iter().any(|kept| kept == version);
            return is_kept.then(|| self.step(version)).ok_or("stale");
        }
        let (before, after) = self.steps.last().cloned().ok_or("no_match")?;
        if self.live != Some(after) {
            return Err("stale");
        }
        self.steps.pop();
        self.live = before;
        Ok(())
    }

    fn edit(
        &mut self,
        target: &Target,
        trail: &mut Trail,
        verbatim: bool,
    ) -> Result<Applied, Code> {
        let before = self.live.clone().ok_or("io")?;
        if trail.versions.is_empty() {
            trail.versions.push(before.clone());
        }
        let counts_on_last = target.version.is_none() && matches!(target.edit, Edit::Ops(_));
        let pictured = trail.picture.as_ref().filter(|_| counts_on_last);
        let pictured = pictured.map(|picture| picture.0.live.clone());
        let is_lost = pictured == Some(None);
        let pictured = pictured.flatten().filter(|pictured| *pictured != before);
        let version = target.version.as_ref().or(pictured.as_ref()).unwrap_or(&before);
        let snapshot = File::new(version);
        let plan = target.edit.plan(&snapshot, verbatim);
        let known = trail.versions.iter().rposition(|known| known == version);
        let known = known.filter(|_| pictured.is_none());
        let plan = match known {
            _ if is_lost => {
                let needs_no_file = |code: &Code| ["ops", "pasted_labels", "binary"].contains(code);
                return Err(plan.err().filter(needs_no_file).unwrap_or("stale"));
            }
            None if pictured.is_some() => {
                plan?.carried(&Drift::new(&snapshot, &File::new(&before)))?
            }
            Some(index) => plan?.mapped(&snapshot, &trail.changes[index..])?,
            None if self.kept.contains(version) => {
                let found = File::new(&trail.versions[0]);
                plan?.carried(&Drift::new(&snapshot, &found))?.mapped(&found, &trail.changes)?
            }
            None => return Err("stale"),
        };
        let file = File::new(&before);
        // An earlier target may have left one line, a lone U+FEFF, which then reads as no line.
        if plan.steps.iter().any(|step| step.change.end > file.lines.len()) {
            return Err("stale");
        }
        let after = plan.apply(&file);
        if known.is_none() && trail.changes.is_empty() && trail.picture.is_none() {
            trail.picture = Some(Box::new(Picture::of(version)));
        }
        trail.picture.iter_mut().for_each(|picture| _ = picture.run(target, verbatim));
        if after != before {
            trail.versions.push(after.clone());
            trail.changes.push(plan.changes(&file));
        }
        self.step(&after);
        Ok(Applied { before, after, recovered: known.is_none() })
    }
}

/// `targets-in-order`: what the targets did, up to the refusal of the next, if there is one.
pub fn edit(
    slots: &mut [Slot],
    targets: &[Target],
    verbatim: bool,
) -> (Vec<Applied>, Option<Code>) {
    let mut trails = vec![Trail::default(); slots.len()];
    let mut applied = Vec::new();
    for target in targets {
        let own: Vec<_> = targets.iter().filter(|other| other.slot == target.slot).collect();
        if std::ptr::eq(own[0], target) && slots[target.slot].shows_retry(&own, verbatim) {
            return (applied, Some("stale"));
        }
        match slots[target.slot].edit(target, &mut trails[target.slot], verbatim) {
            Ok(result) => applied.push(result),
            Err(code) => return (applied, Some(code)),
        }
    }
    (applied, None)
}
