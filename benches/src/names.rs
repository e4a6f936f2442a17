//! What the warnings about names cost: in one file, beside a build without them, and in a tree.

use std::cell::Cell;
use std::fs;
use std::path::Path;

use crate::bench::{Bench, Outcome, medians, sources};
use crate::edit::Language;

const TREE_FILES: usize = 5000;
const FOLDERS: usize = 100;
const USERS: usize = 20;

pub fn one_file(bench: &Bench, before: &Path, languages: &[Language]) -> Outcome {
    println!("\n| One new `return` | 30 KB: before | now | ratio | 1 MB: before | now | ratio |");
    println!("|---|---|---|---|---|---|---|");
    // No name is checked within a Rust file.
    for &(name, extension, comment, folder) in languages.iter().filter(|it| it.1 != "rs") {
        let (file, sources) = (format!("sample.{extension}"), sources(folder, extension)?);
        print!("| {name} |");
        for (bytes, rounds) in [(30_000, 201), (1_000_000, 31)] {
            let text = match extension {
                "go" => go_package(&sources, bytes),
                _ => bench.modules(&file, &sources, bytes)?,
            };
            let ((line, statement), round) = (middle_return(&text)?, Cell::new(0));
            let edit = |program: &Path| {
                // Each build has a store of its own format.
                _ = fs::remove_dir_all(bench.state());
                bench.put_as(&file, &text)?;
                let read = bench.run(program, &["read", &file, "--limit", "1"], "")?.stdout;
                let row = format!("{statement} {comment} {}", round.replace(round.get() + 1));
                let patch = format!("{}\ninsert before {line}:\n+{row}", header(&read));
                let run = bench.run(program, &["edit"], &patch)?;
                match run.stdout.lines().find(|line| line.starts_with("warning")) {
                    Some(warning) => Err(warning.into()),
                    None if fs::read_to_string(bench.path(&file))?.contains(&row) => {
                        Ok(run.milliseconds)
                    }
                    None => Err(format!("the edit was not made: {}", run.stderr).into()),
                }
            };
            let [then, now] = medians(rounds, [&|| edit(before), &|| edit(&bench.ours)])?;
            print!(" {then:.1} ms | {now:.1} ms | **{:.2}** |", now / then);
        }
        println!();
    }
    Ok(())
}

/// Deletes a function that some files of a large tree use. The others are real files.
pub fn tree(bench: &Bench, languages: &[Language]) -> Outcome {
    println!("\n| A function that {USERS} of {TREE_FILES} files use is deleted | size | time |");
    println!("|---|---|---|");
    _ = fs::remove_dir_all(bench.state());
    for &(name, extension, _, folder) in languages {
        // An earlier table's large sample would be one of the tree's files.
        _ = fs::remove_file(bench.path(&format!("sample.{extension}")));
        let (library, definition, import) = match extension {
            "py" => ("kit/tools.py", "\ndef fetch(): pass\n", "from kit.tools import fetch\n"),
            "ts" => {
                ("kit/tools.ts", "\nexport let fetch\n", "import { fetch } from '../kit/tools'\n")
            }
            "go" => (
                "kit/tools.go",
                "package kit\nfunc Fetch() {}\n",
                "package m\nimport \"m/kit\"\nvar _ = kit.Fetch\n",
            ),
            _ => continue,
        };
        let sources =
            Vec::from_iter(sources(folder, extension)?.into_iter().filter(|it| it.len() < 32_000));
        let mut bytes = 0;
        for (index, source) in (0..TREE_FILES).zip(sources.iter().cycle()) {
            let text = match (index < USERS, extension) {
                (true, "go") => import.to_owned() + declarations(source),
                (true, _) => format!("{source}\n{import}"),
                (false, _) => source.clone(),
            };
            let folder = bench.path(&format!("tree{}", index % FOLDERS));
            fs::create_dir_all(&folder)?;
            fs::write(folder.join(format!("file{index}.{extension}")), &text)?;
            bytes += text.len();
        }
        fs::create_dir_all(bench.path("kit"))?;
        bench.put_as("go.mod", "module m\n")?;
        let delete = || {
            let patch = format!("{}\ndelete 2", bench.read_as(library, definition)?);
            bench
                .run(&bench.ours, &["edit"], &patch)?
                .expecting(&format!("{USERS} files still use"))
        };
        let [time] = medians(15, [&delete])?;
        println!("| {name} | {} MB | **{time:.0} ms** |", bytes / 1_000_000);
        (0..FOLDERS).try_for_each(|it| fs::remove_dir_all(bench.path(&format!("tree{it}"))))?;
    }
    Ok(())
}

fn header(reply: &str) -> &str {
    reply.lines().next().unwrap_or_default()
}

/// The number and text of the first line in the second half that returns a call's value.
fn middle_return(text: &str) -> Outcome<(usize, &str)> {
    let mut lines = (1..).zip(text.lines()).skip(text.lines().count() / 2);
    let is_whole = |line: &str| {
        line.trim_end_matches(';').ends_with(')')
            && line.matches('(').count() == line.matches(')').count()
    };
    let found = lines.find(|(_, line)| line.trim_start().starts_with("return ") && is_whole(line));
    Ok(found.ok_or("no line returns a call's value")?)
}

/// A Go file from its first function on.
fn declarations(source: &str) -> &str {
    source.find("\nfunc ").map_or("", |start| &source[start..])
}

/// Go files joined into one of nearly `bytes`, which parses though it would not compile.
fn go_package(sources: &[String], bytes: usize) -> String {
    sources.iter().map(|it| declarations(it)).fold("package m\n".to_owned(), |text, next| {
        if text.len() + next.len() <= bytes { text + next } else { text }
    })
}
