//! Lines with identities. The model watches each line come, move and go, so it knows where an old
//! tag's lines are now without any rule for carrying an edit.

use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::lower::{Lowered, Side};
use super::splice::{self, Change};
use super::text::{BOM, File};

/// One line, for as long as no edit changes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity {
    /// No other line has this, whatever its text.
    line: u64,
    /// Changes when the line is moved. Lines that move together get the same one.
    seat: u64,
}

fn unique() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// The identities of `count` new lines.
pub fn fresh(count: usize) -> Vec<Identity> {
    (0..count).map(|_| Identity { line: unique(), seat: unique() }).collect()
}

/// The identities of `lines` once they have been moved together.
pub fn moved(lines: &[Identity]) -> Vec<Identity> {
    let seat = unique();
    lines.iter().map(|line| Identity { seat, ..*line }).collect()
}

/// How a version came about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// An edit of lines, which hledit recorded.
    Edit,
    /// An undo, which hledit recorded.
    Undo,
    /// A whole new text, which only drops lines and adds ones that the file never had.
    Text,
    /// Something after which nobody can say which line is which.
    Unknown,
}

/// One version of a file.
#[derive(Clone, Debug)]
pub struct State {
    /// Its bytes.
    pub bytes: String,
    /// Its lines.
    pub file: File,
    /// The identity of each.
    pub lines: Vec<Identity>,
    /// How it came from the version before.
    pub cause: Cause,
    /// The lines that the edit which made it cut for a later target to paste.
    pub cut_away: Vec<Identity>,
}

impl State {
    /// A version whose lines are `lines`, unless a stray BOM has changed their number.
    pub fn new(bytes: &str, lines: Vec<Identity>, cause: Cause) -> Self {
        let (bytes, file) = (bytes.to_owned(), File::new(bytes));
        match file.lines.len() {
            count if count == lines.len() => {
                Self { bytes, file, lines, cause, cut_away: Vec::new() }
            }
            count => Self {
                bytes,
                file,
                lines: fresh(count),
                cause: Cause::Unknown,
                cut_away: Vec::new(),
            },
        }
    }

    /// The identities after `changes`, whose rows have the identities `rows`.
    pub fn lines_after(&self, changes: &[Change], rows: &[Vec<Identity>]) -> Vec<Identity> {
        let mut parts: Vec<_> = changes.iter().zip(rows).collect();
        parts.sort_by_key(|(change, _)| (change.start, change.end));
        let mut lines = self.lines.clone();
        for (change, rows) in parts.into_iter().rev() {
            lines.splice(change.start..change.end, rows.iter().copied());
        }
        lines
    }

    /// The version that an edit makes.
    pub fn edited(&self, changes: &[Change], rows: &[Vec<Identity>], adds_newline: bool) -> Self {
        let bytes = splice::apply_ending(&self.file, changes, adds_newline);
        if bytes == self.bytes {
            return self.clone();
        }
        // A line that starts with U+FEFF loses it by becoming the first.
        let gains_bom = bytes.starts_with(BOM) && !self.file.bom;
        let cause = if gains_bom { Cause::Unknown } else { Cause::Edit };
        Self::new(&bytes, self.lines_after(changes, rows), cause)
    }

    /// This version, as made by `edit` of `written`.
    pub fn made_by(self, edit: &Lowered, written: &Self) -> Self {
        let cut_away = edit.cut_away.iter().map(|&index| written.lines[index]).collect();
        let cause = if edit.exchanges_lines { Cause::Unknown } else { self.cause };
        Self { cut_away, cause, ..self }
    }

    /// Whether the edit that made it cut `line` for a later target.
    pub fn has_cut_away(&self, line: Identity) -> bool {
        self.cut_away.iter().any(|cut| cut.line == line.line)
    }

    /// The same bytes, with nothing known of where the lines came from.
    pub fn of_unknown_lines(&self) -> Self {
        Self { cause: Cause::Unknown, ..self.clone() }
    }

    fn has_the_lines_of(&self, other: &Self) -> bool {
        self.lines.iter().map(|it| it.line).eq(other.lines.iter().map(|it| it.line))
    }

    /// The index of `line`, if it is here.
    pub fn find(&self, line: Identity) -> Option<usize> {
        self.lines.iter().position(|own| own.line == line.line)
    }

    /// Whether `line` is here, and has not been moved.
    pub fn has_in_place(&self, line: Identity) -> bool {
        self.lines.contains(&line)
    }

    /// Where the lines `range` of `written` start here, if all are here, together and unchanged.
    fn find_all(&self, written: &Self, range: &Range<usize>) -> Option<usize> {
        let start = self.find(written.lines[range.start])?;
        let is_there = |(own, theirs): (usize, usize)| {
            self.find(written.lines[theirs]) == Some(own)
                && self.file.lines[own].text == written.file.lines[theirs].text
        };
        (start..).zip(range.clone()).all(is_there).then_some(start)
    }
}

/// Every version that a file has had, oldest first, and whether hledit has seen each.
#[derive(Clone, Debug, Default)]
pub struct Lineage(pub Vec<(Rc<State>, bool)>);

/// The way from a tagged version to the live one.
pub enum Lookup {
    /// The file never had those bytes.
    Never,
    /// It is not known which line is which.
    Unknown,
    /// The versions on the way, and the index of the first in the lineage.
    Found(Trail, usize),
}

impl Lineage {
    /// The last version.
    pub fn last(&self) -> &Rc<State> {
        &self.0.last().expect("a file has had a version").0
    }

    /// The version that a whole new text is.
    pub fn state_of_text(&self, bytes: &str) -> State {
        let file = File::new(bytes);
        let mut lines = fresh(file.lines.len());
        let Some((last, _)) = self.0.last() else { return State::new(bytes, lines, Cause::Text) };
        let mut unmatched = last.file.lines.iter().zip(&last.lines);
        for (line, identity) in file.lines.iter().zip(&mut lines) {
            let has_it = |state: &State| state.file.lines.iter().any(|it| it.text == line.text);
            if self.0.iter().any(|(state, _)| has_it(state)) {
                // Of two equal lines either may be the one that stayed, so the first will do.
                match unmatched.find(|(old, _)| old.text == line.text) {
                    Some((_, &old)) => *identity = old,
                    None => return State::new(bytes, fresh(file.lines.len()), Cause::Unknown),
                }
            }
        }
        State::new(bytes, lines, Cause::Text)
    }

    /// The way from the last time that the file was `bytes`. The versions from index `this_call` on
    /// were made by the call that asks.
    pub fn since(&self, bytes: &str, this_call: usize) -> Lookup {
        let Some(first) = self.0.iter().rposition(|(state, _)| state.bytes == bytes) else {
            return Lookup::Never;
        };
        if !self.0[first].1 {
            return Lookup::Unknown;
        }
        let mut trail = vec![self.0[first].0.clone()];
        for (index, (state, _)) in self.0.iter().enumerate().skip(first + 1) {
            if state.cause == Cause::Unknown {
                return Lookup::Unknown;
            }
            // Equal bytes are the same version, so what lay between the two does not count.
            let same = trail.iter().position(|earlier| earlier.bytes == state.bytes);
            match same.filter(|_| index < this_call) {
                Some(same) if !trail[same].has_the_lines_of(state) => return Lookup::Unknown,
                Some(same) => trail.truncate(same + 1),
                None => trail.push(state.clone()),
            }
        }
        Lookup::Found(Trail(trail), first)
    }
}

/// Versions in order, from the one that an edit was written for to the live one.
#[derive(Clone)]
pub struct Trail(pub Vec<Rc<State>>);

/// Where some lines or a gap of the first version are in the last.
pub struct Whereabouts {
    /// The indexes at which they may fairly start. There are none if they are gone, and several only
    /// for a gap at which other lines have come.
    pub starts: Vec<usize>,
    /// Whether every step left them in peace, so that a refusal would be needless.
    pub is_undisturbed: bool,
}

impl Trail {
    /// The version that the edit was written for.
    pub fn written(&self) -> &State {
        &self.0[0]
    }

    /// The version that it is to be made in.
    pub fn live(&self) -> &Rc<State> {
        &self.0[self.0.len() - 1]
    }

    /// Whether hledit made every step as an edit of lines.
    pub fn is_recorded(&self) -> bool {
        self.0[1..].iter().all(|state| state.cause == Cause::Edit)
    }

    /// Where the lines `range` are. It must not be empty.
    pub fn lines(&self, range: &Range<usize>) -> Whereabouts {
        let seats = |state: &State| {
            let start = state.find_all(self.written(), range)?;
            Some(
                state.lines[start..start + range.len()]
                    .iter()
                    .map(|it| it.seat)
                    .collect::<Vec<_>>(),
            )
        };
        let stay_together = |pair: &[Rc<State>]| {
            seats(&pair[0]).zip(seats(&pair[1])).is_some_and(|(before, after)| {
                let have_one_new_seat =
                    after.iter().all(|seat| *seat == after[0] && !before.contains(seat));
                before == after || have_one_new_seat
            })
        };
        Whereabouts {
            starts: self.live().find_all(self.written(), range).into_iter().collect(),
            is_undisturbed: self.0.windows(2).all(stay_together),
        }
    }

    /// Where the gap below `at` lines is, for an insert that belongs with `side`. `None` if the model
    /// cannot tell.
    pub fn gap(&self, at: usize, side: Side) -> Option<Whereabouts> {
        let mut is_undisturbed = true;
        for (index, pair) in self.0.windows(2).enumerate() {
            let (before, after) = (&pair[0], &pair[1]);
            let named = self.named(at, side);
            let moved_with = |other: Identity| {
                let seat = |line| after.find(line).map(|index| after.lines[index].seat);
                named.is_some_and(|named| seat(named).is_some() && seat(named) == seat(other))
            };
            // A gap is lost only in the midst of lines that change or leave.
            let is_safe = |gap: usize| {
                let beside =
                    [gap.checked_sub(1), Some(gap)].map(|it| before.lines.get(it?).copied());
                beside.iter().any(|line| line.is_none_or(|line| after.has_in_place(line)))
                    || beside.into_iter().flatten().all(moved_with)
            };
            is_undisturbed &= self.fair_gaps(at, side, index).is_some_and(|mut it| it.all(is_safe));
        }
        let starts = self.fair_gaps(at, side, self.0.len() - 1)?.collect();
        Some(Whereabouts { starts, is_undisturbed })
    }

    /// The line that an insert names.
    pub fn named(&self, at: usize, side: Side) -> Option<Identity> {
        match side {
            Side::Above => Some(self.written().lines[at - 1]),
            Side::Below => Some(self.written().lines[at]),
            _ => None,
        }
    }

    /// The gaps of the version at `index` that the caller may have meant.
    fn fair_gaps(&self, at: usize, side: Side, index: usize) -> Option<Range<usize>> {
        let (written, state) = (self.written(), &self.0[index]);
        let (above, below) = written.lines.split_at(at);
        let named = self.named(at, side).and_then(|line| state.find(line));
        // From `gap` down past the lines that have come there since.
        let past_newcomers = |gap: usize| {
            let is_newcomer = |line: &&Identity| {
                !written.has_in_place(**line) && below.first().map(|it| it.line) != Some(line.line)
            };
            gap..gap + state.lines[gap..].iter().take_while(is_newcomer).count() + 1
        };
        let has_moves = || {
            let is_moved = |line: &Identity, next: &State| {
                next.find(*line).is_some() && !next.has_in_place(*line)
            };
            let mut pairs = self.0[..=index].windows(2);
            pairs.any(|pair| pair[0].lines.iter().any(|line| is_moved(line, &pair[1])))
        };
        match (side, named) {
            (Side::Tail, _) => Some(state.lines.len()..state.lines.len() + 1),
            (Side::Head, _) => {
                let kept = state.lines.iter().position(|&line| written.has_in_place(line));
                Some(0..kept.unwrap_or(state.lines.len()) + 1)
            }
            (Side::Below, Some(line)) => Some(line..line + 1),
            (Side::Above, Some(line)) => Some(past_newcomers(line + 1)),
            _ if has_moves() => None,
            _ => {
                let first = above.iter().rev().find_map(|&line| state.find(line));
                let last = below.iter().find_map(|&line| state.find(line));
                Some(first.map_or(0, |line| line + 1)..last.unwrap_or(state.lines.len()) + 1)
            }
        }
    }
}
