//! Running the simulation from seeds, and cutting a failure down.

use std::collections::BTreeMap;
use std::env;
use std::time::{Duration, Instant};

use super::dice::Dice;
use super::run::{Story, play};
use super::scenario::Scenario;

/// How many seeds `cargo test` plays.
const USUAL_SEEDS: u64 = 50;

fn scenario(seed: u64) -> Scenario {
    let mut dice = Dice(seed);
    Scenario::from_bytes(&Vec::from_iter((0..120).map(|_| dice.roll() as u8)))
}

fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|value| value.parse().unwrap_or_else(|_| panic!("{name} is no number")))
}

/// Leaves out turns for as long as the same promise is broken.
fn shrink(mut scenario: Scenario, mut story: Story) -> Story {
    for size in [16, 8, 4, 2, 1, 3, 2, 1] {
        let mut end = scenario.turns.len();
        while end >= size {
            let mut smaller = scenario.clone();
            smaller.turns.drain(end - size..end);
            match play(&smaller) {
                Err(shorter)
                    if shorter.objection.lines().next() == story.objection.lines().next() =>
                {
                    (scenario, story, end) = (smaller, shorter, end - size);
                }
                _ => end -= size.div_ceil(4),
            }
        }
    }
    story
}

/// `SIMULATION_SEED` is the first seed. With `SIMULATION_SECONDS` the run goes on for that long, and
/// without it that seed is the only one.
#[test]
fn working_days() {
    let (first, seconds) = (setting("SIMULATION_SEED"), setting("SIMULATION_SECONDS"));
    let (start, mut tally) = (Instant::now(), BTreeMap::<String, usize>::new());
    let goes_on = |count: &u64| match seconds {
        Some(seconds) => start.elapsed() < Duration::from_secs(seconds),
        None => *count < if first.is_some() { 1 } else { USUAL_SEEDS },
    };
    let mut failures = 0;
    for seed in (0..).take_while(goes_on).map(|count| first.unwrap_or(0) + count) {
        match play(&scenario(seed)) {
            Ok(story) => {
                let counts = story.tally.into_iter().chain([("seeds".to_owned(), 1)]);
                counts.for_each(|(kind, count)| *tally.entry(kind).or_default() += count);
            }
            Err(story) => {
                println!("=== SIMULATION_SEED={seed} fails after {:.1?}", start.elapsed());
                println!("{}", shrink(scenario(seed), story));
                failures += 1;
                assert!(
                    failures < setting("SIMULATION_FAILURES").unwrap_or(1),
                    "seed {seed} fails"
                );
            }
        }
    }
    println!("{tally:#?}");
    assert_eq!(failures, 0);
}

/// Elsewhere the numbers of files need not repeat, and a mishap may pick other ones.
#[cfg(target_os = "linux")]
#[test]
fn a_seed_gives_the_same_run_again() {
    for seed in 0..5 {
        let [first, second] = [(); 2].map(|()| play(&scenario(seed)).unwrap_or_else(|it| it).tally);
        assert_eq!(first, second, "seed {seed}");
    }
}
