//! What happens in one run, as plain data that can be cut down.

use super::dice::Dice;
use super::line::{CALLERS, Name};
use crate::disk::seam::Step;

/// Any turn can be left out, and the rest is still a scenario.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// The seed of the first files, and of what the system can do.
    pub start: u64,
    pub turns: Vec<Turn>,
}

/// A `u64` is the seed of the details, which depend on what the files hold by then.
#[derive(Clone, Copy, Debug)]
pub enum Turn {
    /// A caller reads.
    Look(Name, u64),
    /// A caller asks for its `diff`.
    Review(Name, u64),
    /// A caller begins a call, which runs to the point, or to its end.
    Call(Name, Verb, u64, Option<Point>),
    /// The oldest call that is under way meets the fault, and runs on.
    Resume(Option<Fault>, Option<Point>),
    Outside(Writer, u64),
    PowerCut(u64),
    Store(Mishap, u64),
    /// All calls end, and the oracle judges what has happened since the last rest.
    Rest,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Ops,
    Move,
    Replace,
    TaggedReplace,
    Envelope,
    Unified,
    /// An insert as `diff -U0` writes it, with nothing but a number to say where.
    BareHunk,
    /// An insert below a quoted line, whose quote still fits once it is made.
    Extend,
    /// The caller's `Extend` of a moment ago, once more.
    Repeat,
    Batch,
    EditorReplace,
    EditorInsert,
    EditorCreate,
    EditorUndo,
    Write,
    Create,
    Delete,
    Rename,
    Restore,
    Resend,
    UndoLast,
    UndoCall,
    UndoSince,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Writer {
    Append,
    Edit,
    CheckOut,
    Reformat,
    SwapSections,
    SameChange,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// The next system call fails.
    Error,
    Signal,
    Kill,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mishap {
    Copied,
    Evicted,
    Torn,
    /// Lines of the calls' records are cut in half, and none is gone, so the damage shows.
    Scratched,
    Lost,
}

/// Just before a system call: the one that comes `then` calls after the next `step`.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub step: Option<Step>,
    pub then: usize,
}

/// So many bytes of a fuzzer's input are the seed of one round.
const ROUND_BYTES: usize = 4;
const MAX_ROUNDS: usize = 40;

impl Scenario {
    pub fn from_bytes(input: &[u8]) -> Self {
        let number = |bytes: &[u8]| bytes.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
        let mut seeds = input.chunks(ROUND_BYTES).map(number);
        let start = seeds.next().unwrap_or(0);
        // Some days are calm, so that a long history builds up, and in some few verbs meet often.
        let mut dice = Dice(!start);
        let verbs = Vec::from_iter((0..dice.pick(&[4, 8, 40])).map(|_| verb(&mut dice)));
        let mut day = Day { verbs, trouble: dice.pick(&[2, 2, 4, 12]), has_races: dice.one_in(8) };
        if dice.one_in(16) {
            // Else two callers seldom rename one file.
            day.verbs = vec![Verb::Rename, Verb::Rename, Verb::UndoLast, Verb::UndoCall];
        }
        let turns = seeds.take(MAX_ROUNDS).flat_map(|seed| day.round(&mut Dice(seed)));
        Self { start, turns: turns.collect() }
    }
}

struct Day {
    verbs: Vec<Verb>,
    /// One round in so many has a call that is disturbed.
    trouble: usize,
    /// Whether half of those meet a writer just before their rename, and more just after it.
    has_races: bool,
}

impl Day {
    fn round(&self, dice: &mut Dice) -> Vec<Turn> {
        let (caller, mut turns) = (dice.pick(&CALLERS), Vec::new());
        let is_disturbed = dice.one_in(self.trouble);
        if !dice.one_in(if is_disturbed { 8 } else { 2 }) {
            turns.push(Turn::Look(caller, dice.roll()));
        }
        if is_disturbed && self.has_races && dice.one_in(2) {
            let at_rename = Point { step: Some(Step::Rename), then: 0 };
            turns.push(Turn::Call(caller, dice.pick(&self.verbs), dice.roll(), Some(at_rename)));
            turns.push(outside(dice));
            turns.push(Turn::Resume(None, Some(Point { step: None, then: dice.below(3) })));
            turns.extend(self.disturbance(dice));
        } else if is_disturbed {
            turns.push(self.call(caller, dice, true));
            turns.extend(self.disturbance(dice));
        } else if dice.one_in(30) {
            let [first, second] = [Verb::Extend, Verb::Repeat]
                .map(|verb| Turn::Call(caller, verb, dice.roll(), None));
            turns.extend([first, Turn::Rest, second]);
        } else {
            turns.push(match dice.below(20) {
                0..4 => outside(dice),
                4 => Turn::Review(caller, dice.roll()),
                5 => {
                    use Mishap::{Copied, Evicted, Lost, Scratched, Torn};
                    Turn::Store(
                        dice.pick(&[Copied, Copied, Evicted, Torn, Scratched, Lost]),
                        dice.roll(),
                    )
                }
                _ => self.call(caller, dice, false),
            });
        }
        turns.push(Turn::Rest);
        turns
    }

    fn call(&self, caller: Name, dice: &mut Dice, stops: bool) -> Turn {
        let verb = if dice.one_in(4) { Verb::Ops } else { dice.pick(&self.verbs) };
        Turn::Call(caller, verb, dice.roll(), stops.then(|| point(dice)))
    }

    /// What befalls a call that has stopped part of the way.
    fn disturbance(&self, dice: &mut Dice) -> Vec<Turn> {
        let turn = |dice: &mut Dice| match dice.below(16) {
            0..4 => outside(dice),
            4..7 => {
                let stops = dice.one_in(2);
                self.call(dice.pick(&CALLERS), dice, stops)
            }
            7..10 => Turn::Resume(Some(Fault::Kill), None),
            10..12 => Turn::Resume(Some(Fault::Error), dice.one_in(3).then(|| point(dice))),
            12 => Turn::Resume(Some(Fault::Signal), None),
            13 => Turn::PowerCut(dice.roll()),
            14 if dice.one_in(4) => Turn::Store(Mishap::Copied, dice.roll()),
            _ => Turn::Resume(None, Some(Point { step: None, then: dice.below(12) })),
        };
        let mut turns = Vec::from_iter((0..=dice.below(4)).map(|_| turn(dice)));
        if dice.one_in(4) {
            turns.insert(
                dice.below(turns.len() + 1),
                Turn::Outside(Writer::SameChange, dice.roll()),
            );
        }
        turns
    }
}

fn verb(dice: &mut Dice) -> Verb {
    use Verb::*;
    let edits =
        [Ops, Move, Replace, TaggedReplace, Envelope, Unified, Batch, EditorReplace, EditorInsert];
    match dice.below(10) {
        0 if dice.one_in(8) => BareHunk,
        0..5 => dice.pick(&edits),
        5..7 => dice.pick(&[Write, EditorCreate, Create, Delete, Rename, Rename, Restore, Resend]),
        _ => dice.pick(&[UndoLast, UndoLast, UndoCall, UndoSince, EditorUndo, Resend]),
    }
}

fn outside(dice: &mut Dice) -> Turn {
    use Writer::*;
    let writers = [Append, Append, Edit, Edit, CheckOut, Reformat, SwapSections, SameChange];
    Turn::Outside(dice.pick(&writers), dice.roll())
}

/// Most system calls are the store's, so the few around a rename are aimed at.
fn point(dice: &mut Dice) -> Point {
    use Step::{Create, Journal, Lock, Overwrite, Rename, Sync, SyncFolder};
    match dice.below(4) {
        0 => Point { step: None, then: dice.below(120) },
        1 => {
            let step = dice.pick(&[Lock, Create, Journal, Sync, Overwrite, SyncFolder]);
            Point { step: Some(step), then: dice.below(12) }
        }
        _ => {
            let span = dice.pick(&[2, 8, 24]);
            Point { step: Some(Rename), then: dice.below(span) }
        }
    }
}
