//! One account of the files: which line is which, and which call wrote it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use super::intent::{Action, Change, Intent, Part, Undo};
use crate::simulation::line::{COMMON, Line, Name, Texts, look_alike, reordered, text};

/// It stays with a file that is renamed.
pub type FileId = usize;

/// Above and below. `None` is the end of the file.
type Neighbours = [BTreeSet<Option<Line>>; 2];

/// A file as it is, or as someone saw it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct View {
    pub id: FileId,
    pub name: Name,
    pub lines: Rc<[Line]>,
}

impl View {
    /// Whether it has one of `lines` that not every file has.
    pub fn shares_own_lines(&self, lines: &[Line]) -> bool {
        lines.iter().any(|line| line.author != COMMON && self.lines.contains(line))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Call {
    pub number: usize,
    pub caller: Name,
    /// Each file that it changed, before and after.
    pub changes: Vec<[Option<View>; 2]>,
    pub moved: Vec<Line>,
    pub undoes: Vec<usize>,
    pub is_reversal: bool,
    /// Its caller never heard whether it was made.
    pub is_unanswered: bool,
}

impl Call {
    /// As one call for each of its files.
    pub fn each_change(&self) -> impl Iterator<Item = Self> {
        self.changes.iter().map(|change| Self { changes: vec![change.clone()], ..self.clone() })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct World {
    pub files: BTreeMap<FileId, View>,
    pub views: Vec<View>,
    pub calls: Vec<Rc<Call>>,
    /// Of so many calls, from the first on, the store may have lost all or part.
    pub doubted: usize,
    /// The calls whose change to a file someone has taken back, by any means.
    pub taken_back: BTreeSet<(usize, FileId)>,
    /// The lines that an edit has written once more, as after a resend. An undo may then double them.
    pub rewritten: BTreeSet<Line>,
    /// For each line that has left its place, the nearest above and below it that stayed, and those that
    /// took its place.
    pub former_neighbours: Rc<BTreeMap<(Line, FileId), Neighbours>>,
    /// Whether lines have come or gone in a way of which only the texts before and after are known.
    /// Those need not show which of the twins between two other lines is which.
    pub are_twins_blurred: bool,
    /// The lines that the call in hand has moved.
    pub moving: Vec<Line>,
}

impl World {
    pub fn texts(&self) -> Texts {
        self.files.values().map(|file| (file.name, text(&file.lines))).collect()
    }

    pub fn at(&self, name: Name) -> Option<&View> {
        self.files.values().find(|file| file.name == name)
    }

    /// The file that `view` is of. Once that is deleted, one with its name or its lines may count as it.
    /// So may one with its lines, if the store may have lost a rename.
    pub fn heirs<'w>(&'w self, view: &'w View) -> impl Iterator<Item = &'w View> {
        self.files.values().filter(|file| match self.files.contains_key(&view.id) {
            true => file.id == view.id || self.may_seem_one(file, &view.lines),
            false => file.name == view.name || file.shares_own_lines(&view.lines),
        })
    }

    /// Without the record of a rename, any line of text that two files share may make them seem one.
    pub fn may_seem_one(&self, file: &View, lines: &[Line]) -> bool {
        self.doubted > 0 && lines.iter().any(|line| file.lines.iter().any(|it| it.looks_like(line)))
    }

    pub fn with(&self, id: FileId, name: Name, lines: &[Line]) -> Self {
        let mut world = self.clone();
        world.files.insert(id, View { id, name, lines: lines.into() });
        world
    }

    pub fn without(&self, id: FileId) -> Self {
        let mut world = self.clone();
        world.files.remove(&id);
        world
    }

    /// Whether a line stands twice in a file, so that it no longer has one identity.
    pub fn has_double(&self) -> bool {
        self.files
            .values()
            .any(|file| BTreeSet::from_iter(file.lines.iter()).len() < file.lines.len())
    }

    pub fn has_unique_names(&self) -> bool {
        BTreeSet::from_iter(self.files.values().map(|file| file.name)).len() == self.files.len()
    }

    pub fn doubt_the_store(&mut self) {
        self.doubted = self.calls.len();
    }

    /// The gaps of `lines` that stand for the place of `range` in `known`: beside the nearest of
    /// its neighbours that are left, or where one of them once stood, or past lines that have come
    /// there since.
    pub fn gaps(&self, lines: &[Line], known: &[Line], range: Range<usize>) -> BTreeSet<usize> {
        &self.gaps_by_identity(lines, known, range.clone())
            | &self.gaps_among_twins(lines, known, range)
    }

    /// Once twins cannot be told apart, all the gaps of a file with twins that are between the nearest
    /// other lines above and below `range`.
    pub fn gaps_among_twins(
        &self,
        lines: &[Line],
        known: &[Line],
        range: Range<usize>,
    ) -> BTreeSet<usize> {
        let between = |ignored: &[Line]| {
            let position = |line: &Line| {
                lines.iter().position(|it| it == line && !it.is_twin() && !ignored.contains(it))
            };
            let above = known[..range.start].iter().rev().find_map(position).map_or(0, |at| at + 1);
            above..=known[range.end..].iter().find_map(position).unwrap_or(lines.len())
        };
        let is_blurred =
            (self.are_twins_blurred || self.doubted > 0) && lines.iter().any(Line::is_twin);
        // A call may have moved one of those two away afterwards.
        let moved = Vec::from_iter(self.calls.iter().flat_map(|call| &call.moved).copied());
        between(&[]).chain(between(&moved)).filter(|_| is_blurred).collect()
    }

    fn gaps_by_identity(
        &self,
        lines: &[Line],
        known: &[Line],
        range: Range<usize>,
    ) -> BTreeSet<usize> {
        let position = |line: &Line| lines.iter().position(|other| other == line);
        // On one side, each line that may mark the place. `None` is the end of the file.
        let outwards = [
            Vec::from_iter(known[..range.start].iter().rev()),
            Vec::from_iter(&known[range.end..]),
        ];
        let marks = |side: usize| {
            let gone =
                |side: usize| outwards[side].iter().take_while(|line| position(line).is_none());
            let (mut waiting, mut met) =
                (Vec::from_iter(gone(0).chain(gone(1)).map(|it| Some(**it))), BTreeSet::new());
            waiting.push(outwards[side].get(gone(side).count()).map(|it| **it));
            while let Some(next) = waiting.pop() {
                if let (true, Some(line)) = (met.insert(next), next) {
                    let last = self.former_neighbours.range((line, 0)..=(line, FileId::MAX));
                    waiting
                        .extend(last.flat_map(|(_, neighbours)| neighbours[side].iter().copied()));
                }
            }
            met.into_iter().filter_map(|mark| mark.map_or(Some(None), |it| position(&it).map(Some)))
        };
        let has_come = |line: &&Line| {
            !known.contains(line) || self.calls.iter().any(|call| call.moved.contains(line))
        };
        let from_above = marks(0).flat_map(|mark| {
            let gap = mark.map_or(0, |at| at + 1);
            gap..=gap + lines[gap..].iter().take_while(has_come).count()
        });
        let from_below = marks(1).flat_map(|mark| {
            let gap = mark.unwrap_or(lines.len());
            gap - lines[..gap].iter().rev().take_while(has_come).count()..=gap
        });
        from_above.chain(from_below).collect()
    }

    fn note_departures(&self, after: &mut Self, action: &Action, moved: &[Line]) {
        let is_whole = |part: &Part| {
            matches!(part.change, Change::Write(..) | Change::Put(..) | Change::Restore(_))
        };
        let leaves_only_texts = action.unrecorded_write().is_some()
            || action.ended.is_none()
            || action.intent.parts().iter().any(is_whole);
        for (old, new) in self.files.values().filter_map(|it| Some((it, after.files.get(&it.id)?)))
        {
            after.are_twins_blurred |= leaves_only_texts
                && BTreeSet::from_iter(&*old.lines) != BTreeSet::from_iter(&*new.lines);
            let moved = [moved, &reordered(&old.lines, &new.lines)].concat();
            let stays = |line: &&Line| new.lines.contains(line) && !moved.contains(line);
            for (at, line) in old.lines.iter().enumerate().filter(|(_, line)| !stays(line)) {
                let (above, below) = old.lines.split_at(at);
                let ends = [above.iter().rfind(stays).copied(), below.iter().find(stays).copied()];
                let start =
                    new.lines.iter().position(|it| Some(*it) == ends[0]).map_or(0, |at| at + 1);
                let heirs = new.lines[start..].iter().take_while(|it| !old.lines.contains(it));
                let known =
                    Rc::make_mut(&mut after.former_neighbours).entry((*line, old.id)).or_default();
                for (known, end) in known.iter_mut().zip(ends) {
                    known.extend(heirs.clone().copied().map(Some).chain([end]));
                }
            }
        }
    }

    fn changed_in(&self, after: &Self) -> Vec<FileId> {
        let ids = BTreeSet::from_iter(self.files.keys().chain(after.files.keys()).copied());
        ids.into_iter().filter(|id| self.files.get(id) != after.files.get(id)).collect()
    }

    /// Each way to have some files as in `after`, with the names that are then new and still old.
    pub fn mixed_with(&self, after: &Self) -> Vec<(Self, [BTreeSet<Name>; 2])> {
        let changed = self.changed_in(after);
        let mix = |old_ones: usize| {
            let (mut world, mut names) = (after.clone(), [BTreeSet::new(), BTreeSet::new()]);
            for (index, id) in changed.iter().enumerate() {
                let (is_old, old) = (old_ones >> index & 1, self.files.get(id));
                names[is_old].extend(old.or(after.files.get(id)).map(|file| file.name));
                if is_old == 1 {
                    world.files.remove(id);
                    world.files.extend(old.map(|file| (*id, file.clone())));
                }
            }
            (world, names)
        };
        (0..(1 << changed.len()) - 1).map(mix).collect()
    }

    /// `after`, with the call that led to it. `is_sure` says that the store has all of that call.
    pub fn followed_by(
        &self,
        mut after: Self,
        action: &Action,
        undoes: Vec<usize>,
        is_sure: bool,
    ) -> Self {
        let moved = std::mem::take(&mut after.moving);
        self.note_departures(&mut after, action, &moved);
        for (index, call) in self.calls.iter().enumerate() {
            // A file that is as a call found it is without that call, and as it left it, without the next.
            let sides = call.changes.iter().flat_map(|change| change.iter().zip(index..));
            for (view, first) in sides.filter_map(|(view, first)| Some((view.as_ref()?, first))) {
                if after.heirs(view).any(|file| look_alike(&file.lines, &view.lines)) {
                    after
                        .taken_back
                        .extend(self.calls[first..].iter().map(|it| (it.number, view.id)));
                }
            }
        }
        // An undo of one file takes back a part of a call, which leaves open whether that still stands.
        let (is_reversal, is_partial) = match &action.intent {
            Intent::Undo(which) => (true, matches!(which, Undo::LastOf(_))),
            Intent::Edit(_) => (false, false),
            // It leaves a dead call's new file under the temporary name, as if that had never left it.
            Intent::Batch(_)
                if action.ended.is_none() && self.calls.iter().any(|it| it.is_unanswered) =>
            {
                after.doubt_the_store();
                return after;
            }
            _ => return after,
        };
        let sides = |id| [self, &after].map(|world| world.files.get(&id).cloned());
        let changed = self.changed_in(&after);
        let changes = changed.iter().copied().map(sides).collect();
        after
            .taken_back
            .extend(undoes.iter().flat_map(|&call| changed.iter().map(move |&id| (call, id))));
        let earlier = self.calls.iter().flat_map(|call| call.changes.iter().flatten().flatten());
        let earlier = BTreeSet::from_iter(earlier.flat_map(|file| file.lines.iter().copied()));
        for id in changed.iter().filter(|_| !is_reversal) {
            let [old, new] = [self, &after]
                .map(|it| it.files.get(id).map_or(Vec::new(), |it| it.lines.to_vec()));
            after.rewritten.extend(
                new.into_iter().filter(|line| !old.contains(line) && earlier.contains(line)),
            );
        }
        let (number, caller) = (action.began, action.actor);
        let is_unanswered = action.ended.is_none();
        after.calls.push(Rc::new(Call {
            number,
            caller,
            changes,
            moved,
            undoes,
            is_reversal,
            is_unanswered,
        }));
        if !is_sure || action.may_lack_record || is_partial {
            after.doubt_the_store();
        }
        after
    }
}
