//! Carrying an edit, step by step, from the version that it was written against to a later one.
//!
//! With the snapshot `a b c`, `replace 3` is line 4 after a recorded `insert head`. After an
//! outside step that left `a b c d`, it is line 3, because the alignment keeps `b` and `c`.

use std::ops::Range;

use crate::edit::line_map::LineMap;
use crate::edit::splice::{Intent, Rows, SharedGap, Splice, Splices};
use crate::history::drift::{Drift, first_with_gained_rows, is_replaced};
use crate::text::lines::{Text, with_lf};

/// Why an edit cannot be carried through a step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The file shows that the edit has been made.
    Already,
    /// The edit was made once, and the file may no longer show it.
    MadeOnce,
    /// An earlier target of this call changed its lines.
    EarlierTarget,
    /// An earlier call changed its lines.
    EarlierCall,
    /// An earlier call cut its lines, or the line that it names, and pasted them in this file.
    PastedIn(String),
    /// Another writer changed its lines, or left them no certain place.
    Doubt,
    /// Another writer added a copy of its lines or of their neighbours.
    Copied,
    /// Its lines have a twin, and another writer changed or moved a line that told the two apart.
    Twin,
    /// Another writer has put back the lines that an undo would, or most of them.
    Returned,
    /// Two versions are too large or too different to compare.
    TooDifferent,
    /// Another file has taken the path.
    AnotherFile,
}

/// The first obstacle that an edit met.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// What it was.
    pub obstacle: Obstacle,
    /// The lines concerned, as the edit named them.
    pub written: Range<usize>,
    /// The lines that stand about there after the last step.
    pub near: Range<usize>,
}

impl Conflict {
    fn at(obstacle: Obstacle, place: Option<&Place>) -> Self {
        let (written, near) = place.map(|it| (it.written.clone(), it.lines.clone())).unzip();
        Self { obstacle, written: written.unwrap_or_default(), near: near.unwrap_or_default() }
    }
}

/// Lines or a gap that an edit needs, in the version that it has been carried to.
#[derive(Clone, Debug)]
struct Place {
    written: Range<usize>,
    lines: Range<usize>,
    intent: Intent,
    /// The lines that the caller saw above and below a gap, each until a step changes it.
    neighbours: [Option<usize>; 2],
    /// The part of `lines` that the rows do not merely repeat, counted from their start.
    changed_part: Option<Range<usize>>,
    /// Whether the edit only quotes the lines, to find its place.
    is_quoted: bool,
}

impl Place {
    fn new(lines: &Range<usize>, intent: Intent) -> Self {
        Self {
            written: lines.clone(),
            lines: lines.clone(),
            intent,
            neighbours: [lines.start.checked_sub(1), Some(lines.start)]
                .map(|line| line.filter(|_| lines.is_empty())),
            changed_part: None,
            is_quoted: false,
        }
    }

    /// The line that an insert names, until a step changes it.
    fn named_line(&self) -> Option<usize> {
        match self.intent {
            Intent::AfterLine => self.neighbours[0],
            Intent::BeforeLine => self.neighbours[1],
            _ => None,
        }
    }

    /// Whether `map` changes the line that an insert names.
    fn loses_named_line(&self, map: &LineMap) -> bool {
        self.named_line().is_some_and(|index| map.carry_line(index).is_none())
    }

    /// Where it is after a recorded step. The error is what stands about there instead.
    fn after_recorded(&self, map: &LineMap) -> Result<Range<usize>, Range<usize>> {
        let moved_line = |index: usize| map.moved(&(index..index + 1));
        let beside_moved_line = self.named_line().and_then(|index| match self.intent {
            Intent::AfterLine => {
                Some(map.moved(&(index..self.lines.end)).or_else(|| moved_line(index))?.end)
            }
            _ => Some(moved_line(index)?.start),
        });
        let stays_behind = self.named_line().is_some() || self.written == (0..0);
        let lines = match beside_moved_line {
            Some(gap) => gap..gap,
            // The lines around the gap were moved, and the line that the insert names was not.
            None if stays_behind && map.moved(&self.lines).is_some() => {
                return Err(map.around(&self.lines));
            }
            None => map.carry(&self.lines)?,
        };
        // An insert goes below the lines that a step put at its gap. But if one of those is the line
        // that was below the gap when the insert was written, the insert stays above that line.
        Ok(match self.neighbours.map(|line| map.carry_line(line?)) {
            [Some(above), Some(below)]
                if self.intent != Intent::BeforeLine && above < below && below < lines.start =>
            {
                below..below
            }
            _ => lines,
        })
    }
}

/// An edit on its way. After a conflict, further steps only keep its `near` lines up to date.
pub(crate) struct Carry<'e> {
    splices: &'e Splices<'e>,
    /// One for each splice, and then one for each range that must stay intact.
    places: Vec<Place>,
    /// Lines that are followed while they last, and are no reason to refuse.
    watched: Vec<Option<usize>>,
    /// Whether the edit found its place by an old string.
    is_quoting: bool,
    /// Whether its rows are lines that the file once had.
    is_undo: bool,
    conflict: Option<Conflict>,
}

impl<'e> Carry<'e> {
    /// `intact` are further lines that the edit relies on, such as those that it copies.
    pub fn new(splices: &'e Splices<'e>, intact: &[Range<usize>]) -> Self {
        let of_splices = splices.as_slice().iter().map(|splice| {
            let (core, start) = (splice.trimmed(splices.text()), splice.old.start);
            let is_idle = core.does_nothing() && splice.final_newline.is_none();
            let changed_part = (!is_idle).then(|| core.old.start - start..core.old.end - start);
            Place { changed_part, ..Place::new(&splice.old, splice.intent) }
        });
        let places = of_splices.chain(intact.iter().map(|lines| Place::new(lines, Intent::Lines)));
        let places = places.collect();
        Self {
            splices,
            places,
            watched: Vec::new(),
            is_quoting: false,
            is_undo: false,
            conflict: None,
        }
    }

    /// For the `inverse` of earlier steps.
    pub fn of_undo(inverse: &'e Splices<'e>, intact: &[Range<usize>]) -> Self {
        Self { is_undo: true, ..Self::new(inverse, intact) }
    }

    /// Adds lines that the edit quotes. They help to place it after an outside step, so they must
    /// then be intact; a recorded step may change them.
    pub fn quoting(mut self, quoted: &[Range<usize>]) -> Self {
        let place = |lines| Place { is_quoted: true, ..Place::new(lines, Intent::Lines) };
        self.places.extend(quoted.iter().map(place));
        Self { is_quoting: !quoted.is_empty(), ..self }
    }

    /// Also follows the lines at `indexes`, for [`Self::watched`].
    pub fn watching(self, indexes: impl Iterator<Item = usize>) -> Self {
        Self { watched: indexes.map(Some).collect(), ..self }
    }

    /// Goes through a step whose changes are known. `obstacle` says who made them.
    pub fn through_recorded(&mut self, map: &LineMap, obstacle: Obstacle) {
        // An old string that only gains lines has no place once the line beside them is gone.
        let needs_named_lines = self.is_quoting && obstacle == Obstacle::EarlierCall;
        self.through_known(map, obstacle, |place| needs_named_lines && place.loses_named_line(map));
    }

    /// Goes through an undo, which refuses two more kinds of insert than another recorded step:
    ///
    /// - One at a gap where lines come back. If `b` returns to `a c`, nothing says whether an insert
    ///   between `a` and `c` belongs above or below it.
    /// - One whose named line goes. An undo records a line that it moves back as taken away.
    pub fn through_undo(&mut self, map: &LineMap) {
        self.through_known(map, Obstacle::EarlierCall, |place| {
            let last_above = map.changes()[..map.count_above(&place.lines)].last();
            last_above.is_some_and(|it| it.old == place.lines) || place.loses_named_line(map)
        });
    }

    fn through_known(
        &mut self,
        map: &LineMap,
        obstacle: Obstacle,
        is_lost: impl Fn(&Place) -> bool,
    ) {
        self.places.retain(|place| !place.is_quoted || map.carry(&place.lines).is_ok());
        // The author of a call knows of its own cuts, and may fill the gaps that they leave.
        let pasted_in = |place: &Place| {
            let lines = place.named_line().map_or(place.lines.clone(), |line| line..line + 1);
            map.pasted_in(&lines).filter(|_| obstacle == Obstacle::EarlierCall)
        };
        self.step(map, |place| match pasted_in(place) {
            Some(name) => Err((Obstacle::PastedIn(name.into()), map.around(&place.lines))),
            None if is_lost(place) => Err((obstacle.clone(), map.around(&place.lines))),
            None => place.after_recorded(map).map_err(|near| (obstacle.clone(), near)),
        });
    }

    /// Goes through another writer's step, if the texts leave no doubt.
    pub fn through_outside(&mut self, drift: &Drift) {
        // An old string stands once, or is replaced wherever it stands, so no twin can be taken for it.
        let minds_twins = !self.is_quoting;
        self.step(&drift.lines, |place| {
            let (lines, near) = (&place.lines, || drift.lines.around(&place.lines));
            // Rows that only repeat their lines would let a retry land beside its first try.
            let changed_part_fits = place.changed_part.as_ref().is_none_or(|part| {
                drift.carry(&(lines.start + part.start..lines.start + part.end)).is_some()
            });
            let fits = changed_part_fits && !place.loses_named_line(&drift.lines);
            match drift.carry(lines).filter(|_| fits) {
                _ if !drift.was_compared => Err((Obstacle::TooDifferent, lines.clone())),
                None => Err((Obstacle::Doubt, near())),
                Some(_) if drift.is_near_a_copy(lines) => Err((Obstacle::Copied, near())),
                Some(_) if minds_twins && drift.may_be_a_twin(lines) => {
                    Err((Obstacle::Twin, near()))
                }
                Some(carried) => Ok(carried),
            }
        });
    }

    fn step(
        &mut self,
        map: &LineMap,
        carry: impl Fn(&Place) -> Result<Range<usize>, (Obstacle, Range<usize>)>,
    ) {
        if let Some(Conflict { near, .. }) = &mut self.conflict {
            *near = map.carry(near).unwrap_or_else(|_| map.around(near));
            return;
        }
        self.watched.iter_mut().for_each(|line| *line = line.and_then(|it| map.carry_line(it)));
        for place in &mut self.places {
            match place.intent {
                Intent::Head => {}
                Intent::Tail => place.lines = map.shifted(&place.lines, map.changes().len()),
                _ => match carry(place) {
                    Ok(lines) => place.lines = lines,
                    Err((obstacle, near)) => {
                        let written = place.written.clone();
                        self.conflict = Some(Conflict { obstacle, written, near });
                        return;
                    }
                },
            }
            place.neighbours = place.neighbours.map(|line| map.carry_line(line?));
        }
    }

    /// From here on, the head and the tail are gaps like any others, so that a call's inserts there
    /// keep their written order.
    pub fn fix_ends(&mut self) {
        let ends =
            self.places.iter_mut().filter(|it| matches!(it.intent, Intent::Head | Intent::Tail));
        ends.for_each(|place| place.intent = Intent::Lines);
    }

    /// Refuses the edit, which has been carried to `before`, if the text of `after` shows it.
    pub fn refuse_if_shown(&mut self, before: &Text, after: &Text) {
        let Ok(splices) = self.onto(before) else { return };
        let is_new =
            |has: fn(&Text, &Rows) -> bool, rows: &Rows| has(after, rows) && !has(before, rows);
        let is_at_its_end = |splice: &Splice| match splice.intent {
            Intent::Head => is_new(starts_with, &splice.rows),
            Intent::Tail => is_new(ends_with, &splice.rows),
            _ => false,
        };
        if is_made_in(&splices, after) || splices.as_slice().iter().any(is_at_its_end) {
            self.refuse_as_made();
        } else if self.is_undo
            && let Some(index) = first_with_gained_rows(self.splices.as_slice(), before, after)
        {
            self.conflict = Some(Conflict::at(Obstacle::Returned, self.places.get(index)));
        }
    }

    /// Refuses an edit that names no line, such as a rename, if nothing shows `after` to be the same
    /// file as `before`.
    pub fn refuse_if_replaced(&mut self, before: &Text, after: &Text) {
        if self.places.is_empty() && is_replaced(before, after) {
            self.refuse(Obstacle::AnotherFile);
        }
    }

    /// Refuses the whole edit, unless it is refused already.
    pub fn refuse(&mut self, obstacle: Obstacle) {
        self.conflict.get_or_insert(Conflict::at(obstacle, self.places.first()));
    }

    /// Refuses the edit as one that has been made.
    pub fn refuse_as_made(&mut self) {
        self.conflict = Some(Conflict::at(Obstacle::Already, self.places.first()));
    }

    /// Where each splice is now, in the order of the written ones.
    pub fn lines(&self) -> impl Iterator<Item = &Range<usize>> {
        self.places.iter().take(self.splices.as_slice().len()).map(|place| &place.lines)
    }

    /// Where each watched line is now, unless it changed.
    pub fn watched(&self) -> &[Option<usize>] {
        &self.watched
    }

    /// The edit of `text`, the version that the steps led to.
    pub fn onto<'t>(&self, text: &'t Text) -> Result<Splices<'t>, Conflict> {
        if let Some(conflict) = &self.conflict {
            return Err(conflict.clone());
        }
        // The steps were read from a store, so the text has the last word.
        let snapshot = self.splices.text();
        let misplaced = self.places.iter().find(|place| {
            place.lines.end > text.line_count()
                || !snapshot.lines(place.written.clone()).eq(text.lines(place.lines.clone()))
        });
        let pairs = || self.splices.as_slice().iter().zip(&self.places);
        let misplaced = misplaced.or_else(|| {
            let misfit = pairs().find(|(splice, place)| !splice.fits(snapshot, text, &place.lines));
            misfit.map(|(_, place)| place)
        });
        if misplaced.is_some() {
            return Err(Conflict::at(Obstacle::Doubt, misplaced));
        }
        let carried =
            pairs().map(|(splice, place)| Splice { old: place.lines.clone(), ..splice.clone() });
        Splices::new(text, carried.collect(), SharedGap::InOrder)
            .map_err(|_| Conflict::at(Obstacle::Doubt, self.places.first()))
    }
}

/// Whether `live` has all that `splices` do, whatever else has changed: some shortest way from their
/// text to `live`, by deleting and inserting lines, leads through their result.
pub(crate) fn is_shown_in(splices: &Splices, live: &Text) -> bool {
    let is_on_the_way = || {
        let (snapshot, result) = (splices.text(), Text::new(splices.apply().to_text()).ok()?);
        let made = snapshot.distance(&result).filter(|&distance| distance > 0)?;
        Some(made + result.distance(live)? == snapshot.distance(live)?)
    };
    is_made_in(splices, live) || is_on_the_way() == Some(true)
}

/// Whether `live` is the result of `splices`. Lines compare by their text, as in an alignment, but
/// an edit that changes none of those must show in the final newline or the BOM.
fn is_made_in(splices: &Splices, live: &Text) -> bool {
    let result = splices.apply();
    let Some(first) = result.hunks().first() else { return false };
    let agrees_from = |start: usize, text: &Text| {
        result.lines_from(start).eq(text.lines(start..text.line_count()))
    };
    // Most texts differ at the edit itself, so that is looked at first.
    let has_its_lines = |text: &Text| {
        result.line_count() == text.line_count()
            && agrees_from(first.new_lines.start, text)
            && agrees_from(0, text)
    };
    has_its_lines(live)
        && (!has_its_lines(splices.text()) || with_lf(&result.to_text()) == with_lf(live.as_str()))
}

fn starts_with(text: &Text, rows: &Rows) -> bool {
    text.lines(0..rows.len()).eq(rows.iter())
}

fn ends_with(text: &Text, rows: &Rows) -> bool {
    text.lines(text.line_count().saturating_sub(rows.len())..text.line_count()).eq(rows.iter())
}
