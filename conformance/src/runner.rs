//! Choosing cases and running their steps.

use std::{
    collections::BTreeSet,
    fs,
    path::PathBuf,
    time::{Duration, Instant},
};

use rayon::prelude::*;

use crate::{
    check::{self, Fault},
    pattern::{abridged, visible},
    report::{Outcome, Report, Status},
    scratch::Scratch,
    suite::{Case, Level, Run, Step, Suite},
    text::{Kept, Text},
};

/// What to run, and on which program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// An absolute path, or a name on `PATH`: each case runs in a folder of its own.
    pub program: PathBuf,
    /// The levels to run; all of them if empty.
    pub levels: Vec<Level>,
    /// Runs the cases whose name contains one of these; all of them if empty.
    pub filters: Vec<String>,
    /// Whether to run the cases that need a parser for the file's language.
    pub parser: bool,
    /// How long one call of the program may take.
    pub timeout: Duration,
    /// The names of cases whose failure does not fail the run.
    pub known_failures: BTreeSet<String>,
}

impl Options {
    /// Every case, with 30 seconds for each call.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self {
            program: program.into(),
            levels: Vec::new(),
            filters: Vec::new(),
            parser: true,
            timeout: Duration::from_secs(30),
            known_failures: BTreeSet::new(),
        }
    }

    fn selects(&self, case: &Case) -> bool {
        (self.levels.is_empty() || self.levels.contains(&case.level))
            && (self.filters.is_empty() || self.filters.iter().any(|part| case.name.contains(part)))
            && (self.parser || !case.parser)
    }
}

/// Runs the chosen cases of the embedded suite, in parallel.
pub fn run(options: &Options) -> Report {
    let Suite { cases, .. } = Suite::embedded();
    let is_a_case = |name: &&String| cases.iter().any(|case| case.name == **name);
    Report {
        strays: options.known_failures.iter().filter(|name| !is_a_case(name)).cloned().collect(),
        outcomes: cases
            .par_iter()
            .filter(|case| options.selects(case))
            .map(|case| outcome(case, options))
            .collect(),
    }
}

fn outcome(case: &Case, options: &Options) -> Outcome {
    let start = Instant::now();
    let result = (cfg!(unix) || !case.needs_unix()).then(|| {
        let mut transcript = String::new();
        run_steps(case, options, &mut transcript)
            .map_err(|fault| transcript + &abridged(&fault.to_string()))
    });
    let status = match (&result, options.known_failures.contains(&case.name)) {
        (None, _) => Status::Skipped,
        (Some(Ok(())), false) => Status::Passed,
        (Some(Ok(())), true) => Status::NowPasses,
        (Some(Err(_)), false) => Status::Failed,
        (Some(Err(_)), true) => Status::KnownFailure,
    };
    Outcome {
        name: case.name.clone(),
        rule: case.rule.clone(),
        level: case.level,
        line: case.line,
        status,
        failure: result.and_then(Result::err),
        seconds: start.elapsed().as_secs_f64(),
    }
}

/// `transcript` is left holding the last call, which is the one at fault.
fn run_steps(case: &Case, options: &Options, transcript: &mut String) -> Result<(), Fault> {
    let (mut scratch, mut kept) = (Scratch::new()?, Kept::new());
    for step in &case.steps {
        let at = |path| scratch.project.join(path);
        match step {
            Step::Write { path, content } => scratch.write(path, &resolve(content, &kept)?)?,
            Step::Remove { path } => fs::remove_file(at(path))?,
            Step::Folder { path } => fs::create_dir_all(at(path))?,
            Step::Mode { path, mode } => scratch.set_mode(path, *mode)?,
            Step::Symlink { path, target } => scratch.symlink(path, target)?,
            Step::Hardlink { path, target } => fs::hard_link(at(target), at(path))?,
            Step::Env { name, value } => drop(scratch.env.insert(name.clone(), value.into())),
            Step::Run(run) => call(run, &scratch, options, &mut kept, transcript)?,
        }
    }
    Ok(())
}

fn call(
    run: &Run,
    scratch: &Scratch,
    options: &Options,
    kept: &mut Kept,
    transcript: &mut String,
) -> Result<(), Fault> {
    let argument = |text| Ok(String::from_utf8_lossy(&resolve(text, kept)?).into_owned());
    let args = run.args.iter().map(argument).collect::<Result<Vec<_>, Fault>>()?;
    let stdin = resolve(&run.stdin, kept)?;
    *transcript = format!("arguments: {args:?}\n{}", quoted("stdin", &stdin));

    let before = scratch.tree()?;
    let output = scratch.run(&options.program, &args, &stdin, options.timeout)?;
    let output = output.ok_or(Fault::Hung(options.timeout))?;
    *transcript += &(quoted("stdout", &output.stdout) + &quoted("stderr", &output.stderr));
    check::output(run, &output, kept)?;
    check::files(run, &before, &scratch.tree()?, kept)
}

fn resolve(text: &Text, kept: &Kept) -> Result<Vec<u8>, Fault> {
    text.bytes(kept).map_err(Fault::NotKept)
}

fn quoted(stream: &str, bytes: &[u8]) -> String {
    if bytes.is_empty() {
        return String::new();
    }
    let start = visible(&bytes[..bytes.len().min(1 << 16)]).replace('\n', "");
    format!("{stream}: {}\n", abridged(&start))
}
