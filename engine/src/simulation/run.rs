//! Playing a scenario against the real engine.

mod calls;
mod reads;
mod state;
mod writers;

use std::collections::BTreeMap;
use std::fmt;

use self::state::{Run, Verdict};
use super::dice::Dice;
use super::oracle::budget;
use super::scenario::{Fault, Mishap, Scenario, Turn};
use crate::disk::seam::hook::with_syncs;

/// The oracle tries every order of a round's actions, so a round has no more than these.
const MAX_ACTIONS: usize = 4;

/// How many turns before a power cut what is written begins to count as unsynced.
const UNSYNCED_TURNS: usize = 8;

/// What happened in a run, in words.
#[derive(Debug, Default)]
pub struct Story {
    pub events: Vec<String>,
    /// How often each kind of thing happened.
    #[cfg_attr(not(test), expect(dead_code, reason = "only the long run prints it"))]
    pub tally: BTreeMap<String, usize>,
    /// The first line names the promise that was broken.
    pub objection: String,
}

impl fmt::Display for Story {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n\n{}", self.events.join("\n"), self.objection)
    }
}

pub fn play(scenario: &Scenario) -> Result<Story, Story> {
    let mut run = Run::new(&mut Dice(scenario.start));
    let recorder = run.site.recorder.clone();
    let verdict = with_syncs(move |what, _| recorder.sync(what), || run.play(&scenario.turns));
    run.kill_all();
    if budget::is_spent() {
        run.tell("ends early: too many accounts", "");
    }
    let story = Story { events: run.events, tally: run.tally, objection: String::new() };
    match verdict {
        Err(objection) if !budget::is_spent() => Err(Story { objection, ..story }),
        _ => Ok(story),
    }
}

impl Run {
    fn play(&mut self, turns: &[Turn]) -> Verdict {
        self.look_at_all();
        for (index, &turn) in turns.iter().enumerate() {
            let mut next = turns[index..].iter().take(UNSYNCED_TURNS);
            self.site.record(next.any(|turn| matches!(turn, Turn::PowerCut(_))));
            self.now += 1;
            self.take(turn)?;
            if self.oracle.any().has_double() {
                self.tell("ends early: a line stands twice", "");
                return Ok(());
            }
        }
        self.rest()
    }

    fn take(&mut self, turn: Turn) -> Verdict {
        let needs_rest = match turn {
            Turn::Call(..) | Turn::Outside(..) => self.round.actions.len() >= MAX_ACTIONS,
            Turn::Resume(..) | Turn::PowerCut(_) => false,
            Turn::Store(Mishap::Copied, _) => !self.running.is_empty(),
            _ => true,
        };
        if needs_rest {
            self.rest()?;
            self.now += 1;
        }
        match turn {
            Turn::Look(caller, seed) => return self.look(caller, &mut Dice(seed)),
            Turn::Review(caller, seed) => return self.review(caller, &mut Dice(seed)),
            Turn::Call(caller, verb, seed, stop) => {
                return self.call(caller, verb, &mut Dice(seed), stop);
            }
            Turn::Resume(fault, stop) if !self.running.is_empty() => {
                return self.resume(0, fault, stop);
            }
            Turn::Outside(writer, seed) => self.write_outside(writer, &mut Dice(seed)),
            Turn::PowerCut(seed) => {
                self.tell("power cut", "");
                let site = self.site.clone();
                site.cut_power(&mut Dice(seed), || self.kill_all());
                self.round.left_by_dead.extend(site.strays().into_values());
                self.round.faults.push(Fault::Kill);
                self.round.actions.iter_mut().for_each(|action| action.may_lack_record = true);
                self.damage_store();
            }
            Turn::Store(mishap, seed) => {
                self.tell(&format!("store {mishap:?}"), "");
                self.site.befall_store(mishap, &mut Dice(seed));
                match mishap {
                    Mishap::Copied => {}
                    Mishap::Scratched => self.last_quiet_call = None,
                    _ => self.damage_store(),
                }
            }
            Turn::Resume(..) | Turn::Rest => {}
        }
        Ok(())
    }
}
