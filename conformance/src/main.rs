//! The `hledit-conformance` command.

use std::{
    ffi::OsString,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use clap::Parser;
use globset::Glob;
use hledit_conformance::{Level, Options, features, list, reproduce, run};

/// Runs the examples of hledit's SPEC.md on a program. Exits 1 if a case fails.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// The program under test: a path, a name on PATH, or a command line in quotes
    #[arg(long, value_name = "COMMAND", required_unless_present_any = ["command", "list"])]
    bin: Option<PathBuf>,
    /// The program under test and its first arguments, in place of --bin
    #[arg(last = true, conflicts_with = "bin")]
    command: Vec<OsString>,
    /// The levels to run [default: all]
    #[arg(long, value_delimiter = ',')]
    level: Vec<Level>,
    /// Run only the cases whose name, RULE/EXAMPLE, contains this; may be repeated
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Run only the cases whose name or rule matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    run: Vec<Glob>,
    /// Leave out the cases whose name or rule matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    skip: Vec<Glob>,
    /// Skip the cases that need these verbs, or store, encodings, parser, unix, linux or large
    #[arg(long, value_name = "FEATURES", value_delimiter = ',')]
    without: Vec<String>,
    /// Leave out the cases that need a parser for the file's language
    #[arg(long)]
    no_parser: bool,
    /// Cases that may fail: one name to a line, with # for comments
    #[arg(long, value_name = "FILE")]
    known_failures: Option<PathBuf>,
    /// How long one call of the program may take [default: 30]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u32>,
    /// Stop at the first failure
    #[arg(long)]
    fail_fast: bool,
    /// How many cases run at once [default: one for each processor]
    #[arg(long, value_name = "N")]
    jobs: Option<usize>,
    /// Print the counts for every rule
    #[arg(long)]
    summary: bool,
    /// Print the names of the chosen cases, and run none
    #[arg(long, conflicts_with = "reproduce")]
    list: bool,
    /// Run one case, and write a folder with its files and a shell script that replays it
    #[arg(long, value_name = "CASE")]
    reproduce: Option<String>,
    /// Write a JUnit XML report here
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a JSON report here
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

fn main() -> ExitCode {
    match run_and_report(Arguments::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("hledit-conformance: {error}");
            ExitCode::from(2)
        }
    }
}

fn run_and_report(arguments: Arguments) -> io::Result<bool> {
    let options = options(&arguments)?;
    let mut out = io::stdout().lock();
    if arguments.list {
        let names = list(&options);
        // A reader such as `head` may close the pipe early.
        _ = names.iter().try_for_each(|name| writeln!(out, "{name}"));
        return Ok(!names.is_empty());
    }
    if let Some(name) = &arguments.reproduce {
        let folder = PathBuf::from(name.replace('/', "."));
        let fault = reproduce(&options, name, &folder).map_err(at(&folder))?;
        writeln!(out, "{}", fault.as_deref().unwrap_or("the case passes"))?;
        writeln!(out, "to replay it: sh {}", folder.join("replay.sh").display())?;
        return Ok(fault.is_none());
    }

    let report = run(&options);
    if let Some(path) = &arguments.junit {
        fs::write(path, report.to_junit()).map_err(at(path))?;
    }
    if let Some(path) = &arguments.json {
        fs::write(path, report.to_json()).map_err(at(path))?;
    }
    if arguments.summary {
        writeln!(out, "{}", report.summary())?;
    }
    writeln!(out, "{report}")?;
    Ok(report.is_success())
}

fn options(arguments: &Arguments) -> io::Result<Options> {
    let mut options = Options::new("");
    if let Some((program, first_arguments)) = command(arguments).split_first() {
        options.program = find(Path::new(program))?;
        options.arguments = first_arguments.iter().map(from_any_folder).collect();
    }
    let texts = |globs: &[Glob]| globs.iter().map(Glob::to_string).collect();
    options.levels = arguments.level.clone();
    options.filters = arguments.filter.clone();
    options.run = texts(&arguments.run);
    options.skip = texts(&arguments.skip);
    options.parser = !arguments.no_parser;
    options.without = arguments.without.iter().cloned().collect();
    options.fail_fast = arguments.fail_fast;
    options.jobs = arguments.jobs.unwrap_or_default();
    if !options.without.is_empty() {
        let known = features();
        if let Some(unknown) = options.without.difference(&known).next() {
            let known = Vec::from_iter(known.iter().map(String::as_str)).join(", ");
            return Err(io::Error::other(format!("no case needs {unknown}; choose from {known}")));
        }
    }
    if let Some(seconds) = arguments.timeout {
        options.timeout = Duration::from_secs(seconds.into());
    }
    if let Some(path) = &arguments.known_failures {
        let list = fs::read_to_string(path).map_err(at(path))?;
        let names = list.lines().filter_map(|line| line.split('#').next()).map(str::trim);
        options.known_failures = names.filter(|name| !name.is_empty()).map(String::from).collect();
    }
    Ok(options)
}

/// `--bin` is split into words as by a shell, unless it names a file.
fn command(arguments: &Arguments) -> Vec<OsString> {
    let Some(bin) = &arguments.bin else { return arguments.command.clone() };
    match bin.to_str().filter(|line| line.contains(' ') && !bin.is_file()).and_then(shlex::split) {
        Some(words) if !words.is_empty() => words.into_iter().map(OsString::from).collect(),
        _ => vec![bin.into()],
    }
}

fn find(program: &Path) -> io::Result<PathBuf> {
    if program.is_file() {
        return std::path::absolute(program);
    }
    which::which(program).map_err(|_| at(program)(io::ErrorKind::NotFound.into()))
}

/// Each case runs in a folder of its own, so an argument that names a file needs its whole path.
fn from_any_folder(word: &OsString) -> OsString {
    let path = std::path::absolute(word).ok().filter(|path| path.is_file());
    path.map_or_else(|| word.clone(), Into::into)
}

fn at(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
