//! Prints the tables of docs/performance.md: whole processes, timed side by side.

mod bench;
mod edit;
mod finding;
mod hooks;
mod many;
mod names;
mod peers;
mod scaling;

use std::path::PathBuf;

use clap::Parser;

use bench::{Bench, Outcome};

/// Times hledit beside its peers, on real source code.
#[derive(Parser)]
struct Args {
    /// A folder with 10 MB or more of .py files, such as Python's standard library
    #[arg(long)]
    source: PathBuf,
    /// A folder with 1 MB or more of .ts files, for a row of the edit table
    #[arg(long)]
    typescript: Option<PathBuf>,
    /// The same of .rs files
    #[arg(long)]
    rust: Option<PathBuf>,
    /// The same of .go files, for the names tables
    #[arg(long)]
    go: Option<PathBuf>,
    /// A build of ours that does not check names, for the first of those
    #[arg(long)]
    before: Option<PathBuf>,
    /// Go hledit 3.2.0
    #[arg(long)]
    peer: PathBuf,
    /// ripgrep, for the tables grep and finding
    #[arg(long)]
    ripgrep: Option<PathBuf>,
    /// Our binary
    #[arg(long, default_value = "target/release/hledit")]
    bin: PathBuf,
    /// Only these tables
    #[arg(value_parser = ["anchor", "memory", "edit", "patch", "many", "names", "scaling", "grep", "finding", "replies", "hooks"])]
    tables: Vec<String>,
}

fn main() -> Outcome {
    let args = Args::parse();
    let (bench, peer) = (Bench::new(&args.bin, &args.source)?, args.peer.canonicalize()?);
    let wanted =
        |table: &str| args.tables.is_empty() || args.tables.iter().any(|name| name == table);
    if wanted("anchor") {
        peers::anchor_verbs(&bench, &peer)?;
    }
    if wanted("memory") {
        peers::memory(&bench, &peer)?;
    }
    let mut languages = vec![("Python", "py", "#", args.source.as_path())];
    languages.extend(args.typescript.as_deref().map(|it| ("TypeScript", "ts", "//", it)));
    languages.extend(args.rust.as_deref().map(|it| ("Rust", "rs", "//", it)));
    if wanted("edit") {
        edit::table(&bench, &peer, &languages)?;
    }
    if wanted("hooks") {
        hooks::table(&bench)?;
    }
    if wanted("patch") {
        peers::patch(&bench)?;
    }
    if let Some(ripgrep) = args.ripgrep.as_ref().filter(|_| wanted("grep")) {
        peers::grep(&bench, &ripgrep.canonicalize()?, &args.source.canonicalize()?)?;
    }
    if let Some(ripgrep) = args.ripgrep.as_ref().filter(|_| wanted("finding")) {
        finding::table(&bench, &ripgrep.canonicalize()?, &args.source.canonicalize()?)?;
    }
    if wanted("replies") {
        finding::replies(&bench)?;
    }
    if wanted("many") {
        many::table(&bench)?;
    }
    if wanted("scaling") {
        scaling::table(&bench)?;
    }
    if wanted("names") {
        languages.extend(args.go.as_deref().map(|it| ("Go", "go", "//", it)));
        if let Some(before) = &args.before {
            names::one_file(&bench, &before.canonicalize()?, &languages)?;
        }
        names::tree(&bench, &languages)?;
    }
    Ok(())
}
