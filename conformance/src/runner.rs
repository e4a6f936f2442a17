//! Running the chosen cases, several at once.

use std::{
    collections::BTreeSet,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread,
    time::Instant,
};

use tempfile::TempDir;

use crate::{
    fault::Fault,
    options::Options,
    pattern::abridged,
    play::play,
    report::{Outcome, Report, Status},
    suite::{Case, Suite},
    transcript::Transcript,
};

/// The names of the cases that [`run`] would run.
pub fn list(options: &Options) -> Vec<String> {
    let cases = options.choose(Suite::embedded().cases).into_iter();
    cases.filter(|case| options.lacks(case).is_none()).map(|case| case.name).collect()
}

/// The verbs and optional features that some case needs, for [`Options::without`].
pub fn features() -> BTreeSet<String> {
    Suite::embedded().cases.into_iter().flat_map(|case| case.needs).collect()
}

/// Runs the chosen cases of the embedded suite, in parallel.
pub fn run(options: &Options) -> Report {
    let Suite { cases, version, .. } = Suite::embedded();
    let is_a_case = |name: &&String| cases.iter().any(|case| case.name == **name);
    let strays = options.known_failures.iter().filter(|name| !is_a_case(name)).cloned().collect();
    let cases = options.choose(cases);
    let (queue, next) = (across_rules(&cases), AtomicUsize::new(0));
    let work = || {
        let mut outcomes = Vec::new();
        while let Some(case) = queue.get(next.fetch_add(1, Relaxed)) {
            let outcome = outcome(case, options);
            if options.fail_fast && outcome.status == Status::Failed {
                next.store(queue.len(), Relaxed);
            }
            outcomes.push(outcome);
        }
        outcomes
    };
    let jobs = match options.jobs {
        0 => thread::available_parallelism().map_or(1, usize::from),
        jobs => jobs.min(queue.len()),
    };
    let mut outcomes: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("no case panics")).collect()
    });
    outcomes.sort_by_key(|outcome| outcome.line);
    Report { suite_version: version, outcomes, strays }
}

/// The first case of every rule, then the second, and so on, so that a fault anywhere shows early.
fn across_rules(cases: &[Case]) -> Vec<&Case> {
    let rules = cases.chunk_by(|one, next| one.rule == next.rule);
    let mut ranked: Vec<_> = rules.flat_map(|rule| rule.iter().enumerate()).collect();
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, case)| case).collect()
}

fn outcome(case: &Case, options: &Options) -> Outcome {
    let start = Instant::now();
    let mut reason = options.lacks(case).map(|need| format!("needs {need}"));
    let mut failure = None;
    for _ in 0..case.rounds.map_or(1, usize::from) {
        if reason.is_some() || failure.is_some() {
            break;
        }
        let mut transcript = Transcript::default();
        let played = TempDir::new()
            .map_err(Fault::Io)
            .and_then(|folder| play(case, options, folder.path(), &mut transcript));
        match played {
            Ok(()) => {}
            Err(fault @ Fault::Unavailable(_)) => reason = Some(fault.to_string()),
            Err(fault) => failure = Some(transcript.show() + &abridged(&fault.to_string())),
        }
    }
    let status = match (&failure, options.known_failures.contains(&case.name)) {
        _ if reason.is_some() => Status::Skipped,
        (None, false) => Status::Passed,
        (None, true) => Status::NowPasses,
        (Some(_), false) => Status::Failed,
        (Some(_), true) => Status::KnownFailure,
    };
    Outcome {
        name: case.name.clone(),
        rule: case.rule.clone(),
        level: case.level,
        line: case.line,
        status,
        failure,
        reason,
        seconds: start.elapsed().as_secs_f64(),
    }
}
