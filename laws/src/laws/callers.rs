//! `own-work`: with several callers, renames and another program at work, an old tag means its own
//! file, and `undo` and `diff` cover exactly one caller's calls.
//!
//! The model is a table. Each file has a name and a few cells, which are lines with fixed lines between
//! them, and a call writes one of those. All files have the same fixed lines, so that an edit which went
//! to the wrong file would find its place there.

use std::collections::BTreeMap;
use std::fs;

use hledit_engine::{DiffRequest, EditRequest, Fs, Target, UndoRequest};

use super::engine::Engine;
use crate::model::text::tag;

const NAMES: [&str; 3] = ["f", "g", "h"];
const CALLERS: [&str; 3] = ["one", "two", ""];
const FILES: usize = 2;
const CELLS: usize = 3;

/// The index of a file's name among its cells.
const NAME: usize = CELLS;

#[derive(Clone, Debug)]
struct Write {
    /// An index into [`CALLERS`], with the call's ID. `None` for another program.
    call: Option<(usize, String)>,
    file: usize,
    cell: usize,
    value: String,
    is_undone: bool,
}

#[derive(Clone, Debug, Default)]
struct Model {
    writes: Vec<Write>,
    /// For each undo: its caller, how many writes came before it, and the first that it took back.
    undos: Vec<(usize, usize, usize)>,
}

impl Model {
    fn cell(&self, file: usize, cell: usize) -> String {
        let is_it = |it: &&Write| (it.file, it.cell, it.is_undone) == (file, cell, false);
        match self.writes.iter().rfind(is_it) {
            Some(write) => write.value.clone(),
            None if cell == NAME => NAMES[file].to_owned(),
            None => format!("{file}.{cell}"),
        }
    }

    fn text(&self, file: usize) -> String {
        (0..CELLS).map(|at| format!("above {at}\n{}\nbelow {at}\n", self.cell(file, at))).collect()
    }

    fn folder(&self) -> BTreeMap<String, String> {
        (0..FILES).map(|file| (self.cell(file, NAME), self.text(file))).collect()
    }

    fn caller_of(&self, write: usize) -> Option<usize> {
        self.writes[write].call.as_ref().map(|(caller, _)| *caller)
    }

    fn standing(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.writes.len()).filter(|&at| !self.writes[at].is_undone)
    }

    /// The model without the writes `taken`, unless that would lose a later write or a file.
    fn without(&self, taken: &[usize]) -> Option<Self> {
        let mut model = self.clone();
        taken.iter().for_each(|&at| model.writes[at].is_undone = true);
        let is_covered = |&at: &usize| model.standing().any(|later| self.overwrites(later, at));
        (!taken.iter().any(is_covered) && model.folder().len() == FILES).then_some(model)
    }

    fn overwrites(&self, later: usize, earlier: usize) -> bool {
        let place = |at: usize| (self.writes[at].file, self.writes[at].cell);
        later > earlier && place(later) == place(earlier)
    }

    /// Whether nothing else has ever come over the writes `taken`, so that a refusal would be needless.
    fn is_undisturbed(&self, taken: &[usize]) -> bool {
        let mut others = (0..self.writes.len()).filter(|at| !taken.contains(at));
        !others.any(|other| taken.iter().any(|&at| self.overwrites(other, at)))
    }
}

struct World {
    engine: Engine,
    model: Model,
    /// The versions that were read: the file, its text, and how many writes came before.
    reads: Vec<(usize, String, usize)>,
}

impl World {
    fn fs(&self, caller: usize) -> Fs {
        self.engine.fs.clone().caller(CALLERS[caller])
    }

    fn folder(&self) -> BTreeMap<String, String> {
        let text = |name| fs::read_to_string(self.engine.root().join(name)).ok();
        NAMES.iter().filter_map(|name| Some((name.to_string(), text(name)?))).collect()
    }

    fn add(&mut self, call: Option<(usize, String)>, (file, cell): (usize, usize), value: String) {
        self.model.writes.push(Write { call, file, cell, value, is_undone: false });
    }

    /// Sends `ops` to the path of `file`, and gives the call's ID unless it is refused.
    fn send(&self, caller: usize, file: usize, version: &str, ops: &str) -> Option<String> {
        let target =
            Target::ops(self.model.cell(file, NAME), ops).file_hash(tag(version.as_bytes()));
        self.fs(caller).apply(EditRequest::new([target])).ok()?.remove(0).call_id
    }

    /// Edits a cell under the tag of a version that was read, which may be of the other file.
    fn edit(&mut self, caller: usize, (file, cell): (usize, usize), read: Option<usize>) {
        let live = (file, self.model.text(file), self.model.writes.len());
        let (source, version, since) =
            read.and_then(|at| self.reads.get(at)).cloned().unwrap_or(live);
        let value = format!("new {}", self.model.writes.len());
        let id = self.send(caller, file, &version, &format!("replace {}:\n+{value}", 3 * cell + 2));
        let later = self.model.writes[since..].iter();
        let is_undisturbed = later.filter(|it| (it.file, it.cell) == (file, cell)).count() == 0
            && self.model.undos.iter().all(|&(_, after, _)| after < since);
        assert!(source == file || id.is_none(), "own-work: a tag of another file");
        assert!(source != file || !is_undisturbed || id.is_some(), "own-work: a needless refusal");
        id.into_iter().for_each(|id| self.add(Some((caller, id)), (file, cell), value.clone()));
    }

    fn rename(&mut self, caller: usize, file: usize) {
        let free = NAMES.into_iter().find(|name| !self.model.folder().contains_key(*name));
        let free = free.expect("there are more names than files");
        let id = self.send(caller, file, &self.model.text(file), &format!("rename to {free}"));
        self.add(Some((caller, id.expect("a rename to a free name"))), (file, NAME), free.into());
    }

    fn undo(&mut self, caller: usize, request: UndoRequest, taken: &[usize]) {
        let expected = self.model.without(taken).filter(|_| !taken.is_empty());
        match (self.fs(caller).undo(request), expected) {
            (Ok(_), Some(model)) => {
                self.model = model;
                self.model.undos.push((caller, self.model.writes.len(), taken[0]));
            }
            (Ok(_), None) => panic!("own-work: an undo of {taken:?} that had to be refused"),
            (Err(refusal), Some(_)) => {
                assert!(!self.model.is_undisturbed(taken), "own-work: {refusal}")
            }
            (Err(_), None) => {}
        }
    }

    fn undo_last(&mut self, caller: usize) {
        let is_named = !CALLERS[caller].is_empty();
        let is_seen =
            |&at: &usize| self.model.caller_of(at).is_some_and(|it| it == caller || !is_named);
        let last = self.model.standing().rfind(is_seen);
        let taken = Vec::from_iter(last.filter(|&at| self.model.caller_of(at) == Some(caller)));
        self.undo(caller, UndoRequest::last(), &taken);
    }

    /// Checks the diff from one write on, and undoes the same calls.
    fn go_back(&mut self, first: usize) {
        let Some((caller, id)) = self.model.writes.get(first).and_then(|it| it.call.clone()) else {
            return;
        };
        // To take back an undo of an earlier write is to make that write again, which the model does not follow.
        if self
            .model
            .undos
            .iter()
            .any(|&(by, after, undone)| by == caller && undone < first && first < after)
        {
            return;
        }
        let is_taken = |&at: &usize| at >= first && self.model.caller_of(at) == Some(caller);
        let taken = Vec::from_iter(self.model.standing().filter(is_taken));
        let diff = self.fs(caller).diff(DiffRequest::new().since(Some(&id))).expect("a diff");
        if let Some(model) = self.model.without(&taken).filter(|_| diff.complete) {
            let rows = diff
                .diff
                .lines()
                .filter(|row| !row.starts_with("--- ") && !row.starts_with("+++ "));
            let rows = rows.filter(|row| row.starts_with(['-', '+']) || row.starts_with("rename "));
            let mut expected = Vec::new();
            for (file, cell) in (0..FILES).flat_map(|file| (0..=NAME).map(move |cell| (file, cell)))
            {
                let (old, new) = (model.cell(file, cell), self.model.cell(file, cell));
                let [from, to] =
                    if cell == NAME { ["rename from ", "rename to "] } else { ["-", "+"] };
                expected.extend(
                    [format!("{from}{old}"), format!("{to}{new}")]
                        .into_iter()
                        .filter(|_| old != new),
                );
            }
            let mut rows = Vec::from_iter(rows);
            rows.sort_unstable();
            expected.sort_unstable();
            assert_eq!(rows, expected, "own-work");
        }
        self.undo(caller, UndoRequest::last().since(Some(&id)), &taken);
    }
}

/// Plays one event for each four of `choices`.
pub fn own_work(choices: &[u8]) {
    let mut world = World { engine: Engine::default(), model: Model::default(), reads: Vec::new() };
    let write_all = |world: &World| {
        let write = |(name, text)| fs::write(world.engine.root().join(name), text).expect("a file");
        world.model.folder().into_iter().for_each(write);
    };
    write_all(&world);
    for event in choices.chunks_exact(4) {
        let [kind, caller, place, other] = [0, 1, 2, 3].map(|at| usize::from(event[at]));
        let (caller, file, cell) = (caller % CALLERS.len(), place % FILES, place / FILES % CELLS);
        match kind % 12 {
            0..=2 => world.edit(caller, (file, cell), None),
            3 | 4 => world.edit(caller, (file, cell), Some(other % (world.reads.len() + 1))),
            5 | 6 => world.rename(caller, file),
            7 => {
                world.fs(caller).read(world.model.cell(file, NAME).as_str()).expect("a file");
                world.reads.push((file, world.model.text(file), world.model.writes.len()));
            }
            8 => {
                world.add(None, (file, cell), format!("theirs {}", world.model.writes.len()));
                write_all(&world);
            }
            9 | 10 => world.undo_last(caller),
            _ => world.go_back(other % (world.model.writes.len() + 1)),
        }
        assert_eq!(world.folder(), world.model.folder(), "own-work: {:#?}", world.model);
    }
}
