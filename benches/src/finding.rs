//! What finding costs beside a plain search, and how long the reply to an edit is.

use std::path::Path;

use serde_json::json;

use crate::bench::{Bench, Outcome, medians};

const ROUNDS: usize = 21;
const NAMES: usize = 41;
const EDITS: usize = 301;

/// Where the edited file is: 46 bytes, as a path in a large project has.
const EDITED: &str = "src/project/db/backends/postgresql/features.py";

pub fn table(bench: &Bench, ripgrep: &Path, tree: &Path) -> Outcome {
    println!("\n| In the source folder | beside | theirs | ours | ratio |\n|---|---|---|---|---|");
    let row = |what: &str, beside: &str, [theirs, ours]: [f64; 2]| {
        println!(
            "| {what} | {beside} | {theirs:.1} ms | {ours:.1} ms | **{:.2}** |",
            ours / theirs
        );
    };
    let tree = &*tree.to_string_lossy();
    let ours =
        |args: &[&str], expected: &str| bench.run(&bench.ours, args, "")?.expecting(expected);
    let mut times = Vec::new();
    for name in sample(&Vec::from_iter(bench.sources.iter().flat_map(|it| functions(it))), NAMES) {
        let search = || ours(&["grep", "-w", name, tree], name);
        times.push(medians(3, [&search, &|| ours(&["read", tree, "--symbol", name], name)])?);
    }
    times.sort_by(|a, b| (a[1] / a[0]).total_cmp(&(b[1] / b[0])));
    let median = *times.get(times.len() / 2).ok_or("the sources define no function")?;
    row("`read --symbol`, the median of 41 names", "our `grep -w`", median);

    for (what, pattern, expected) in [
        ("`grep` that fills a page", r"raise TypeError\(", "[more rows follow"),
        ("`grep` with no hit", "no_such_word_anywhere", "no match"),
    ] {
        let theirs =
            || Ok(bench.run(ripgrep, &["--no-config", "-n", pattern, tree], "")?.milliseconds);
        row(
            what,
            "ripgrep",
            medians(ROUNDS, [&theirs, &|| ours(&["grep", pattern, tree], expected)])?,
        );
    }
    Ok(())
}

/// The names of a Python file's top-level functions.
fn functions(source: &str) -> impl Iterator<Item = &str> {
    source.lines().filter_map(|line| Some(line.strip_prefix("def ")?.split_once('(')?.0.trim()))
}

/// About `count` of `items`, evenly spread.
fn sample<T: Copy>(items: &[T], count: usize) -> impl Iterator<Item = T> {
    items.iter().copied().step_by(items.len().div_ceil(count).max(1))
}

/// Each edit quotes 1 to 12 lines from the middle of a source file. In turn, it changes the last of
/// them, adds lines, or does both.
pub fn replies(bench: &Bench) -> Outcome {
    std::fs::create_dir_all(bench.path(EDITED).parent().ok_or("no folder")?)?;
    let long = Vec::from_iter(bench.sources.iter().filter(|it| it.lines().count() > 100));
    let mut sizes = Vec::new();
    for (number, source) in sample(&long, EDITS).enumerate() {
        let lines = source.split_inclusive('\n').skip(source.lines().count() / 2);
        let old = String::from_iter(lines.take(1 + number / 3 % 12));
        if source.matches(&old).count() > 1 || old.trim().is_empty() {
            continue;
        }
        let added = "# An added line.\n".repeat(number % 3 * 2);
        let new = match number % 3 {
            1 => format!("{old}{added}"),
            _ => format!("{}  # changed\n{added}", old.trim_end_matches('\n')),
        };
        bench.put_as(EDITED, source)?;
        let request = json!({"old_string": old, "new_string": new, "paths": [EDITED]});
        let run = bench.run(&bench.ours, &["edit"], &request.to_string())?;
        sizes.extend(run.stdout.starts_with('¶').then_some(run.stdout.len()));
    }
    sizes.sort_unstable();
    let at = |percent: usize| sizes.get(sizes.len() * percent / 100).ok_or("no edit was made");
    println!("\n| Replies to old/new edits | median | 90th percentile |\n|---|---|---|");
    println!("| {} | **{} bytes** | {} bytes |", sizes.len(), at(50)?, at(90)?);
    Ok(())
}
