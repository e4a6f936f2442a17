//! A checked `edit` beside Go hledit's unchecked `batch`.

use std::cell::Cell;
use std::path::Path;

use crate::bench::{Bench, OK, Outcome, batch_request, medians, middle_line, sources};

/// A language's name, its extension, how a comment starts, and a folder of its files.
pub type Language<'a> = (&'a str, &'a str, &'a str, &'a Path);

pub fn table(bench: &Bench, peer: &Path, languages: &[Language]) -> Outcome {
    println!(
        "\n| One insert | 30 KB: Go's `batch` | our `edit` | ratio | 1 MB: Go's `batch` | our `edit` | ratio |"
    );
    println!("|---|---|---|---|---|---|---|");
    for &(name, extension, comment, folder) in languages {
        let (file, sources) = (format!("sample.{extension}"), sources(folder, extension)?);
        print!("| {name} |");
        for (bytes, rounds) in [(30_000, 201), (1_000_000, 31)] {
            let (text, round) = (bench.modules(&file, &sources, bytes)?, Cell::new(0));
            let edit = || {
                let (header, line) = (bench.read_as(&file, &text)?, middle_line(&text).0);
                // A new row each time, so that a new snapshot is written each time.
                let row = format!("{comment} inserted {}", round.replace(round.get() + 1));
                let patch = format!("{header}\ninsert before {line}:\n+{row}");
                let run = bench.run(&bench.ours, &["edit"], &patch)?;
                match run.stdout.lines().find(|line| line.starts_with("warning")) {
                    Some(warning) => Err(warning.into()),
                    None => run.expecting(&format!("@@ inserted {line}")),
                }
            };
            let batch = || {
                bench.put_as(&file, &text)?;
                bench.run(peer, &["batch", &file], &batch_request(&text))?.expecting(OK)
            };
            let [theirs, ours] = medians(rounds, [&batch, &edit])?;
            print!(" {theirs:.1} ms | {ours:.1} ms | **{:.2}** |", ours / theirs);
        }
        println!();
    }
    Ok(())
}
