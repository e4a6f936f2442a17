//! One file and its recorded steps in memory, around the core's planner.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use hledit_core::plan::{
    CallId, Conflict, Edit, Fault, File, History, Notice, Obstacle, Request, Revert, RowChecks,
    Sighting, Staleness, Step, Target, Utf8, Version, plan,
};
use hledit_core::{FileHash, Matches, Ops, Revision, Text, TextError};
use serde::Deserialize;

use crate::indented::Indented;

/// The version that a target names.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Tag {
    /// The file after this many calls.
    After(usize),
    Of(String),
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Said {
    Ops(Option<Tag>, String),
    /// The old and new strings, and whether to replace all.
    Content(Tag, String, String, #[serde(default)] bool),
}

pub struct Store {
    /// The file at first, and after each call.
    versions: Vec<Rc<Utf8>>,
    steps: Vec<Step>,
    seen: HashMap<Revision, (Rc<Utf8>, Sighting)>,
}

fn version(content: &str) -> Rc<Utf8> {
    Utf8::new(content).expect("text with no NUL")
}

fn call_id(index: usize) -> CallId {
    CallId::parse(&format!("{index:010x}")).expect("ten digits")
}

fn refusal_words(fault: &Fault<TextError>) -> String {
    match fault {
        Fault::Stale(_, Staleness::Conflict(Conflict { obstacle, written, near })) => {
            match obstacle {
                Obstacle::PastedIn(name) if name == "other" => {
                    format!("stale PastedIn {written:?} {near:?}")
                }
                _ => format!("stale {obstacle:?} {written:?} {near:?}"),
            }
        }
        Fault::Stale(_, Staleness::Overwrite | Staleness::Unknown | Staleness::Numbers) => {
            "stale".to_owned()
        }
        Fault::Lower(error) => error.code().as_str().to_owned(),
        fault => format!("{fault:?}"),
    }
}

/// The notices that the model knows.
fn notice_words(notice: &Notice) -> Option<String> {
    match notice {
        Notice::Recovered { shift: Some(shift), .. } => Some(format!("|recovered {shift}")),
        Notice::Recovered { shift: None, .. } => Some("|recovered".to_owned()),
        Notice::OccurrencesLeft => Some("|occurrences left".to_owned()),
        _ => None,
    }
}

impl Store {
    pub fn new(content: &str) -> Self {
        let mut store = Self { versions: Vec::new(), steps: Vec::new(), seen: HashMap::new() };
        store.end_call(version(content));
        store
    }

    fn live(&self) -> &Rc<Utf8> {
        &self.versions[self.versions.len() - 1]
    }

    pub fn text(&self) -> &Text {
        self.live().text()
    }

    fn history(&self) -> History {
        History::new(self.steps.clone())
    }

    /// Hands out the tag of `version`.
    fn show(&mut self, version: &Rc<Utf8>) {
        let (revision, after_steps) = (version.revision(), self.steps.len());
        let sighting = Sighting { revision, after_steps, is_of_another_file: false };
        self.seen.insert(revision, (version.clone(), sighting));
    }

    fn end_call(&mut self, live: Rc<Utf8>) {
        self.show(&live);
        self.versions.push(live);
    }

    fn refuse(&mut self, words: &str) -> String {
        self.end_call(self.live().clone());
        format!("! {words}")
    }

    pub fn write_outside(&mut self, content: &str) -> String {
        self.end_call(version(content));
        content.to_owned()
    }

    pub fn write(&mut self, content: &str) -> String {
        let tag = FileHash::Revision(self.live().revision());
        self.call(&[Target::new(0, Some(tag), Edit::Write(content.to_owned()))])
    }

    /// Lines that a target cuts are pasted in the file `other`.
    pub fn edit(&mut self, said: &[Said]) -> String {
        let mut targets = Vec::new();
        for said in said {
            let (tag, edit) = match said {
                Said::Ops(tag, ops) => (tag.as_ref(), Edit::Ops(Ops::parse(ops))),
                Said::Content(tag, old, new, all) => {
                    let (old, new) = (old.clone(), new.clone());
                    let matches = if *all { Matches::All } else { Matches::Only };
                    (Some(tag), Edit::Content { old, new, matches })
                }
            };
            let revision = tag.map(|tag| match tag {
                Tag::After(calls) => self.versions[*calls].revision(),
                Tag::Of(content) => Revision::of(content),
            });
            targets.push(Target::new(0, revision.map(|it| FileHash::Tag(it.tag())), edit));
            if matches!(said, Said::Ops(_, ops) if ops.starts_with("cut")) {
                targets.push(Target::new(1, None, Edit::Ops(Ops::parse("paste tail"))));
            }
        }
        self.call(&targets)
    }

    pub fn undo(&mut self, call: usize) -> String {
        let (history, call) = (self.history(), call_id(call));
        let left = history.left_of(&HashSet::from([call]));
        if left.is_empty() && history.records(call) {
            return self.refuse("stale");
        }
        self.revert(self.steps.iter().filter(|it| left.contains(&it.id)).cloned().collect(), true)
    }

    pub fn effective_since(&self, first: usize) -> String {
        let calls = first..self.versions.len() - 1;
        let effective = self.history().effective(&calls.clone().map(call_id).collect());
        format!("{:?}", Vec::from_iter(calls.filter(|&call| effective.contains(&call_id(call)))))
    }

    pub fn rollback(&mut self) -> String {
        self.revert(self.history().last_change(), false)
    }

    fn revert(&mut self, steps: Vec<Step>, is_carried: bool) -> String {
        let Some((first, last)) = steps.first().zip(steps.last()) else {
            return self.refuse("no_match");
        };
        let before = first.before.map(|before| self.seen[&before].0.clone());
        let tag = last.after.map(FileHash::Revision);
        self.call(&[Target::new(0, tag, Edit::Revert(Revert { steps, before, is_carried }))])
    }

    /// The file as the planner gets it, with no more snapshots than its history asks for.
    fn file(&self, targets: &[Target<Utf8>]) -> File<Utf8> {
        let history = self.history();
        let is_named = |seen: &Sighting| {
            targets.iter().filter_map(|target| target.tag).any(|tag| tag.names(&seen.revision))
        };
        let sightings = Vec::from_iter(self.seen.values().map(|seen| seen.1).filter(is_named));
        let needed =
            sightings.iter().flat_map(|&it| history.needed_versions(it, self.live().revision()));
        let snapshots = needed.map(|it| (it, self.seen[&it].0.clone())).collect();
        let syntax = Box::new(Indented);
        File { history, sightings, snapshots, syntax, ..File::new("f", self.live().clone()) }
    }

    fn call(&mut self, targets: &[Target<Utf8>]) -> String {
        let files = [self.file(targets), File::new("other", version(""))];
        let (call, row_checks) = (call_id(self.versions.len() - 1), RowChecks::Off);
        let plan = plan(&Request { call, row_checks, ..Request::new(&files, targets) });
        if let Some(refusal) = plan.refusal {
            return self.refuse(&refusal_words(&refusal.fault));
        }
        let mut live = self.live().clone();
        for change in plan.changes.into_iter().filter(|change| change.file == 0) {
            live = change.new.expect("the file stays");
            for step in change.steps {
                // A real store keeps its steps as JSON.
                let stored = serde_json::to_vec(&step).and_then(|it| serde_json::from_slice(&it));
                self.steps.push(stored.expect("a step reads back"));
                let made = change.between.iter().find(|it| Some(it.revision()) == step.after);
                self.show(made.unwrap_or(&live));
            }
        }
        self.end_call(live);
        let notices = plan.outcomes.iter().flat_map(|outcome| &outcome.notices);
        self.text().as_str().to_owned() + &notices.filter_map(notice_words).collect::<String>()
    }
}
