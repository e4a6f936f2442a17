//! Calls of very many targets, or very many files.

use std::cell::Cell;
use std::fmt::Write;
use std::path::Path;

use hledit_core::Revision;

use crate::bench::{Bench, Outcome, medians};

const TARGETS: usize = 3000;
const FILES: usize = 1000;
const FILE_BYTES: usize = 4000;
const ROUNDS: usize = 15;

pub fn table(bench: &Bench) -> Outcome {
    println!("\n| One call | beside | theirs | ours | ratio |\n|---|---|---|---|---|");
    let row = |what: &str, beside: &str, [theirs, ours]: [f64; 2]| {
        println!(
            "| {what} | {beside} | {theirs:.0} ms | {ours:.0} ms | **{:.2}** |",
            ours / theirs
        );
    };
    row("3,000 stale targets on one file", "the same, fresh", stale_targets(bench)?);
    let [sed, patch, replace] = many_files(bench)?;
    row("1,000 files, by a patch with tags", "`sed -i` and `sync`", [sed, patch]);
    row("1,000 files, by `--old --new --all`", "`sed -i` and `sync`", [sed, replace]);
    Ok(())
}

/// Every other line is replaced, each by a target of its own.
fn stale_targets(bench: &Bench) -> Outcome<[f64; 2]> {
    let (round, lines) = (Cell::new(0), String::from_iter(bench.lines().take(2 * TARGETS)));
    let edit = |others_line: &str, reply| {
        // A new text each time, or the store would know the call as one that is sent again.
        let text = format!("{lines}# round {}\n", round.replace(round.get() + 1));
        let header = bench.read_as("targets.txt", &text)?;
        bench.put_as("targets.txt", &format!("{others_line}{text}"))?;
        let targets = (1..=TARGETS).map(|at| format!("{header}\nreplace {}:\n+row {at}\n", 2 * at));
        bench.run(&bench.ours, &["edit", "--json"], &String::from_iter(targets))?.expecting(reply)
    };
    medians(ROUNDS, [&|| edit("", r#"{"ok":true"#), &|| edit("# theirs\n", r#"{"ok":true"#)])
}

/// One word changes in each file.
fn many_files(bench: &Bench) -> Outcome<[f64; 3]> {
    let (round, text) = (Cell::new(0), bench.text(FILE_BYTES));
    let run = |program: &Path, args: &[&str]| bench.run(program, args, "");
    let shell = |script| run(Path::new("sh"), &["-c", script]);
    shell("mkdir many")?;
    // Gives a patch for them. Their texts are new, so that each snapshot has to be written.
    let write_files = || {
        let (mut patch, round) = (String::new(), round.replace(round.get() + 1));
        for number in 0..FILES {
            let (file, text) = (format!("many/{number}.txt"), format!("old_word {round}\n{text}"));
            std::fs::write(bench.path(&file), &text)?;
            writeln!(patch, "¶{file}#{}\nreplace 1:\n+new_word {round}", Revision::of(text).tag())?;
        }
        shell("sync").map(|_| patch)
    };
    let sed = || {
        write_files()?;
        shell("sed -i s/old_word/new_word/ many/* && sync && echo done")?.expecting("done")
    };
    let patch = || {
        let patch = write_files()?;
        // An agent that has the tags has read the files.
        run(&bench.ours, &["grep", "old_word", "many", "--limit", "1000", "--json"])?;
        shell("sync")?;
        bench.run(&bench.ours, &["edit"], &patch)?.expecting("[undo ")
    };
    let replace = || {
        write_files()?;
        run(&bench.ours, &["edit", "many", "--old", "old_word", "--new", "new_word", "--all"])?
            .expecting("[undo ")
    };
    medians(ROUNDS, [&sed, &patch, &replace])
}
