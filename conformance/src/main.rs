//! The `hledit-conformance` command.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use clap::Parser;
use hledit_conformance::{Level, Options, run};

/// Runs the examples of hledit's SPEC.md on a program. Exits 1 if a case fails.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// The program under test
    #[arg(long, value_name = "PATH")]
    bin: PathBuf,
    /// The levels to run [default: all]
    #[arg(long, value_delimiter = ',')]
    level: Vec<Level>,
    /// Run only the cases whose name, RULE/EXAMPLE, contains this; may be repeated
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Leave out the cases that need a parser for the file's language
    #[arg(long)]
    no_parser: bool,
    /// Cases that may fail: one name to a line, with # for comments
    #[arg(long, value_name = "FILE")]
    known_failures: Option<PathBuf>,
    /// How long one call of the program may take [default: 30]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u32>,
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
    fs::metadata(&arguments.bin).map_err(at(&arguments.bin))?;
    let mut options = Options::new(std::path::absolute(&arguments.bin)?);
    options.levels = arguments.level;
    options.filters = arguments.filter;
    options.parser = !arguments.no_parser;
    if let Some(seconds) = arguments.timeout {
        options.timeout = Duration::from_secs(seconds.into());
    }
    if let Some(path) = &arguments.known_failures {
        let list = fs::read_to_string(path).map_err(at(path))?;
        let names = list.lines().filter_map(|line| line.split('#').next()).map(str::trim);
        options.known_failures = names.filter(|name| !name.is_empty()).map(String::from).collect();
    }

    let report = run(&options);
    if let Some(path) = &arguments.junit {
        fs::write(path, report.to_junit()).map_err(at(path))?;
    }
    if let Some(path) = &arguments.json {
        fs::write(path, report.to_json()).map_err(at(path))?;
    }
    writeln!(io::stdout(), "{report}")?;
    Ok(report.is_success())
}

fn at(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
