//! A folder and a store in memory, which do for the planner what the engine does on disk.
//!
//! The laws crate has this file as a module too.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use hledit_core::plan::{
    self, CallId, Edit, File, FileChange, Found, History, Plan, Request, Revert, RowChecks,
    Sighting, Step, Target, Utf8, Version,
};
use hledit_core::{
    FileHash, LineNumber, Repair, Review, Revision, Splices, Structure, Syntax, SyntaxRefusal, Text,
};

/// The paths of the folder.
pub const NAMES: [&str; 3] = ["f", "g", "h"];

/// `content` must have no NUL.
pub fn version(content: &str) -> Rc<Utf8> {
    Utf8::new(content).expect("text with no NUL")
}

/// A target on the path `file`, with the tag of `version`.
pub fn target(file: usize, version: Option<&str>, edit: Edit<Utf8>) -> Target<Utf8> {
    let new_path = if let Edit::Ops(Ok(ops)) = &edit { ops.new_path() } else { None };
    let rename_to = NAMES.iter().position(|&name| Some(name) == new_path);
    let tag = version.map(|version| FileHash::Tag(Revision::of(version).tag()));
    Target { rename_to, ..Target::new(file, tag, edit) }
}

/// A toy language. A block is a line that is not empty, with the `@` lines above it and the lines
/// below it that start with more spaces. A line that starts with `'` is inside a string.
pub struct Indented;

struct Lines<'t>(Vec<&'t str>);

impl Syntax for Indented {
    fn parse<'t>(&self, text: &'t Text) -> Result<Box<dyn Structure + 't>, SyntaxRefusal> {
        Ok(Box::new(Lines(text.lines(0..text.line_count()).collect())))
    }

    fn review<'t>(&self, splices: Splices<'t>, _: Repair) -> Review<'t> {
        Review { splices, notices: Vec::new() }
    }
}

impl Structure for Lines<'_> {
    fn block(&self, line: LineNumber) -> Result<Range<usize>, SyntaxRefusal> {
        let (above, rest) = self.0.split_at(line.index());
        if rest[0].is_empty() {
            return Err(SyntaxRefusal::new(hledit_core::Code::Block, "an empty line"));
        }
        let depth = |line: &str| line.len() - line.trim_start_matches(' ').len();
        let marks = above.iter().rev().take_while(|line| line.starts_with('@')).count();
        let body = rest[1..].iter().take_while(|line| depth(line) > depth(rest[0])).count();
        Ok(above.len() - marks..above.len() + 1 + body)
    }

    fn string_lines(&self) -> Vec<Range<usize>> {
        (0..self.0.len()).filter(|&at| self.0[at].starts_with('\'')).map(|at| at..at + 1).collect()
    }
}

#[derive(Clone, Debug, Default)]
struct Path {
    live: Option<Rc<Utf8>>,
    steps: Vec<Step>,
    former: Vec<Step>,
    sightings: Vec<Sighting>,
}

impl Path {
    fn history(&self) -> History {
        History::after(self.former.clone(), self.steps.clone())
    }
}

/// The steps that one call made of one file.
#[derive(Clone, Debug)]
struct Journey {
    /// Where the file is afterwards, or was deleted.
    file: usize,
    renamed_from: Option<usize>,
    steps: Vec<Step>,
}

/// The folder and the store.
#[derive(Clone, Debug, Default)]
pub struct Sandbox {
    paths: [Path; NAMES.len()],
    snapshots: HashMap<Revision, Rc<Utf8>>,
    calls: Vec<Vec<Journey>>,
}

fn call_id(number: usize) -> CallId {
    CallId::parse(&format!("{number:010x}")).expect("ten digits")
}

impl Sandbox {
    /// The file at a path.
    pub fn live(&self, file: usize) -> Option<&str> {
        self.paths[file].live.as_ref().map(|live| live.text().as_str())
    }

    /// Another program writes or removes a file.
    pub fn put(&mut self, file: usize, content: Option<&str>) {
        self.paths[file].live = content.map(version);
    }

    /// Hands out the tag of the live file.
    pub fn read(&mut self, file: usize) {
        let after_steps = self.paths[file].steps.len();
        self.paths[file].live.clone().inspect(|live| self.sight(file, live, after_steps));
    }

    fn sight(&mut self, file: usize, version: &Rc<Utf8>, after_steps: usize) {
        let sightings = &mut self.paths[file].sightings;
        sightings.retain(|seen| seen.revision != version.revision());
        sightings.push(Sighting {
            revision: version.revision(),
            after_steps,
            is_of_another_file: false,
        });
        self.snapshots.insert(version.revision(), version.clone());
    }

    /// The paths as the planner gets them, with no more snapshots than their histories ask for.
    pub fn files(&self) -> Vec<File<Utf8>> {
        let file = |(name, path): (&str, &Path)| {
            let history = path.history();
            let routes = path.sightings.iter().flat_map(|&seen| Some((seen, path.live.as_ref()?)));
            let needed =
                routes.flat_map(|(seen, live)| history.needed_versions(seen, live.revision()));
            File {
                executable: false,
                name: name.to_owned(),
                found: path.live.clone().map_or(Found::Absent, Found::Present),
                encoding: (),
                syntax: Box::new(Indented),
                snapshots: needed
                    .flat_map(|it| Some((it, self.snapshots.get(&it)?.clone())))
                    .collect(),
                sightings: path.sightings.clone(),
                history,
            }
        };
        NAMES.into_iter().zip(&self.paths).map(file).collect()
    }

    /// The plan of the next call.
    pub fn plan(
        &self,
        files: &[File<Utf8>],
        targets: &[Target<Utf8>],
        all_or_nothing: bool,
        row_checks: RowChecks,
    ) -> Plan<Utf8> {
        let call = call_id(self.calls.len());
        plan::plan(&Request { call, files, targets, all_or_nothing, row_checks })
    }

    /// Makes and records the changes. A file that is renamed takes its history with it.
    pub fn commit(&mut self, changes: &[FileChange<Utf8>]) {
        changes.iter().for_each(|change| self.read(change.file));
        let (found, mut journeys) = (self.paths.clone(), Vec::new());
        for FileChange { file, new, origin, steps, displaced, between, .. } in changes {
            let (file, renamed_from) = (*file, origin.filter(|origin| origin != file));
            let path = &mut self.paths[file];
            path.steps.extend(displaced.iter().cloned());
            if let Some(brought) = renamed_from.map(|origin| &found[origin]) {
                path.former.extend(std::mem::replace(&mut path.steps, brought.steps.clone()));
                // The versions of the files before it are still in the store.
                path.sightings.iter_mut().for_each(|seen| seen.after_steps = 0);
                path.sightings
                    .retain(|own| brought.sightings.iter().all(|it| it.revision != own.revision));
                path.sightings.extend(&brought.sightings);
            }
            path.steps.extend(steps.iter().cloned());
            path.live.clone_from(new);
            between.iter().for_each(|version| self.sight(file, version, 0));
            self.read(file);

            let has_moved = changes.iter().any(|it| it.origin == Some(file) && it.file != file);
            if !has_moved {
                journeys.push(Journey { file, renamed_from: None, steps: displaced.clone() });
            }
            if !has_moved || new.is_some() {
                journeys.push(Journey { file, renamed_from, steps: steps.clone() });
            }
        }
        self.calls.push(journeys);
    }

    fn revert(&self, file: usize, steps: Vec<Step>, is_carried: bool) -> Option<Target<Utf8>> {
        let before = steps.first()?.before.map(|before| self.snapshots[&before].clone());
        let tag = steps.last()?.after.map(FileHash::Revision);
        let edit = Edit::Revert(Revert { steps, before, is_carried });
        Some(Target::new(file, tag, edit))
    }

    /// The target that takes back the last change of a file, if it has one.
    pub fn rollback(&self, file: usize) -> Option<Target<Utf8>> {
        self.revert(file, self.paths[file].history().last_change(), false)
    }

    /// The targets that take back what is left of a call. Calls count from 0.
    pub fn undo(&self, call: usize) -> Vec<Target<Utf8>> {
        let target = |Journey { file, renamed_from, steps }: &Journey| {
            let history = self.paths[*file].history();
            let left = steps.iter().filter(|step| {
                history.in_effect().chain(history.former_in_effect()).any(|it| it.id == step.id)
            });
            let target = self.revert(*file, left.cloned().collect(), true)?;
            Some(Target { rename_to: *renamed_from, ..target })
        };
        self.calls[call].iter().filter_map(target).collect()
    }
}
