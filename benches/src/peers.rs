//! Beside Go hledit and ripgrep.

use std::cell::Cell;
use std::path::Path;

use crate::bench::{Bench, FILE, OK, Outcome, batch_request, medians};

const VERBS: [(&str, &[&str]); 4] = [
    ("`read-range`", &["read-range", FILE]),
    ("`search --literal import`", &["search", FILE, "--literal", "import"]),
    (r"`search '\w+_error\('`", &["search", FILE, r"\w+_error\("]),
    ("`batch`, one insert in the middle", &["batch", FILE]),
];

pub fn anchor_verbs(bench: &Bench, peer: &Path) -> Outcome {
    println!(
        "| | 30 KB: Go | ours | ratio | 10 MB: Go | ours | ratio |\n|---|---|---|---|---|---|---|"
    );
    for (name, args) in VERBS {
        print!("| {name} |");
        for (bytes, rounds) in [(30_000, 301), (10_000_000, 21)] {
            let text = bench.text(bytes);
            let request = batch_request(&text);
            bench.put(&text)?;
            let time = |program| {
                if args[0] == "batch" {
                    bench.put(&text)?;
                }
                bench.run(program, args, &request)?.expecting(OK)
            };
            let [theirs, ours] = medians(rounds, [&|| time(peer), &|| time(&bench.ours)])?;
            print!(" {theirs:.2} ms | {ours:.2} ms | **{:.2}×** |", theirs / ours);
        }
        println!();
    }
    Ok(())
}

/// Needs GNU time.
pub fn memory(bench: &Bench, peer: &Path) -> Outcome {
    println!("\n| Peak memory, 100 MB file | Go | ours |\n|---|---|---|");
    let text = bench.text(100_000_000);
    let request = batch_request(&text);
    for (name, args) in VERBS {
        let peak = |program: &Path| -> Outcome<f64> {
            bench.put(&text)?;
            let run = bench.run(
                Path::new("time"),
                &[&["-f", "%M", &program.to_string_lossy()], args].concat(),
                &request,
            )?;
            let kibibytes: f64 = run.stderr.trim().parse()?;
            run.expecting(OK).map(|_| kibibytes / 1024.0)
        };
        println!("| {name} | {:.0} MiB | {:.0} MiB |", peak(peer)?, peak(&bench.ours)?);
    }
    Ok(())
}

pub fn patch(bench: &Bench) -> Outcome {
    println!(
        "\n| One insert | as ops | as `apply_patch` | ratio | as a unified diff | ratio |\n|---|---|---|---|---|---|"
    );
    for (name, bytes, rounds) in [("30 KB", 30_000, 101), ("1 MB", 1_000_000, 21)] {
        let (text, round) = (bench.modules(FILE, &bench.sources, bytes)?, Cell::new(0));
        let lines = Vec::from_iter(text.lines());
        let is_unique =
            |&gap: &usize| text.matches(&lines[gap - 3..gap + 3].join("\n")).count() == 1;
        let gap = (lines.len() / 2..lines.len() - 3).find(is_unique).ok_or("no unique lines")?;
        let context =
            |rows: &[&str]| String::from_iter(rows.iter().flat_map(|row| [" ", row, "\n"]));
        let (above, below) = (context(&lines[gap - 3..gap]), context(&lines[gap..gap + 3]));
        let time = |say: &dyn Fn(&str, &str) -> String| {
            // A new row each time, so that a new snapshot is written each time.
            let row = format!("+# inserted {}\n", round.replace(round.get() + 1));
            let request = say(&bench.read(&text)?, &row);
            bench
                .run(&bench.ours, &["edit"], &request)?
                .expecting(&format!("@@ inserted {}", gap + 1))
        };
        let ops = || time(&|header, row| format!("{header}\ninsert after {gap}:\n{row}"));
        let envelope = || {
            time(&|_, row| {
                format!(
                    "*** Begin Patch\n*** Update File: {FILE}\n@@\n{above}{row}{below}*** End Patch\n"
                )
            })
        };
        let unified = || {
            let heading = format!("--- {FILE}\n+++ {FILE}\n@@ -{0},6 +{0},7 @@", gap - 2);
            time(&|_, row| format!("{heading}\n{above}{row}{below}"))
        };
        let [ops, envelope, unified] = medians(rounds, [&ops, &envelope, &unified])?;
        println!(
            "| {name} | {ops:.1} ms | {envelope:.1} ms | **{:.2}** | {unified:.1} ms | **{:.2}** |",
            envelope / ops,
            unified / ops
        );
    }
    Ok(())
}

pub fn grep(bench: &Bench, ripgrep: &Path, tree: &Path) -> Outcome {
    println!(
        "\n| `grep` of the source folder | lines | ripgrep | ours | ratio |\n|---|---|---|---|---|"
    );
    let tree = &tree.to_string_lossy();
    for pattern in ["_checkLevel", r"def \w+_timeout\(", "import tomllib|from zoneinfo"] {
        let theirs = || bench.run(ripgrep, &["--no-config", "-n", pattern, tree], "");
        let ours = || bench.run(&bench.ours, &["grep", pattern, tree, "--limit", "1000"], "");
        let mut shown = Vec::new();
        let mut path = String::new();
        for line in ours()?.stdout.lines() {
            match (line.strip_prefix('¶'), line.split_once("| ")) {
                (Some(header), _) => path = hledit_core::Header::parse(header).path,
                (None, Some((number, text))) => shown.push(format!("{path}:{number}:{text}")),
                (None, None) => {}
            }
        }
        let mut expected: Vec<_> = theirs()?.stdout.lines().map(str::to_owned).collect();
        [&mut shown, &mut expected].into_iter().for_each(|lines| lines.sort());
        if shown != expected {
            return Err(format!(
                "{pattern}: ripgrep finds {} lines, and we find {}",
                expected.len(),
                shown.len()
            )
            .into());
        }
        let [theirs, ours] =
            medians(21, [&|| Ok(theirs()?.milliseconds), &|| Ok(ours()?.milliseconds)])?;
        println!(
            "| `{}` | {} | {theirs:.1} ms | {ours:.1} ms | **{:.2}** |",
            pattern.replace('|', r"\|"),
            shown.len(),
            ours / theirs
        );
    }
    Ok(())
}
