//! A simulation of a working day: callers, outside writers and faults, all from one seed.
//!
//! docs/simulation.md says what is played, what is judged, and how to run it.

mod callers;
mod dice;
pub(crate) mod disk;
mod git_diff;
mod line;
mod oracle;
mod outside;
mod process;
mod run;
mod scenario;
mod site;
#[cfg(test)]
mod tests;

/// Plays the scenario that `input` stands for, and panics with its story if the oracle objects.
pub fn fuzz(input: &[u8]) {
    if let Err(failure) = run::play(&scenario::Scenario::from_bytes(input)) {
        panic!("{failure}");
    }
}
