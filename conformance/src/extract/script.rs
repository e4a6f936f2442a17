//! The lines of one example, turned into steps.

use std::iter::from_fn;

use serde_json::{Value, json};

use super::{
    Flaw,
    notation::{Files, Within, split_word},
};
use crate::{
    pattern::ANY,
    suite::{Run, Step},
};

const ANCHOR_VERBS: [&str; 4] = ["capabilities", "read-range", "search", "batch"];
const STARTS_A_STEP: [&str; 8] =
    ["$", "file", "remove", "folder", "mode", "symlink", "hardlink", "env"];
const MISUSE: i32 = 2;

/// A line's first word, and the rest.
type Line<'a> = (&'a str, &'a str);

pub(super) fn steps(script: &str) -> Result<Vec<Step>, Flaw> {
    let split = |line| str::split_once(line, ' ').unwrap_or((line, ""));
    let mut lines = script.lines().map(str::trim_end).map(split).peekable();
    let (mut files, mut steps) = (Files::default(), Vec::new());
    while let Some(line) = lines.next() {
        steps.push(if let ("$", arguments) = line {
            let details: Vec<_> =
                from_fn(|| lines.next_if(|(word, _)| !STARTS_A_STEP.contains(word))).collect();
            Step::Run(Box::new(run(arguments, &details, &mut files)?))
        } else {
            setup(line, &mut files)?
        });
    }
    match steps.last() {
        Some(Step::Run(_)) => Ok(steps),
        _ => Err(Flaw::ChecksNothing),
    }
}

fn setup(line @ (word, operands): Line, files: &mut Files) -> Result<Step, Flaw> {
    let (path, rest) = split_path(operands, files)?;
    Ok(match word {
        "file" => {
            let content = files.expand(rest, Within::Plain)?;
            files.set(&path, content.clone());
            Step::Write { path, content }
        }
        "remove" => Step::Remove { path },
        "folder" => Step::Folder { path },
        "mode" => {
            Step::Mode { path, mode: u32::from_str_radix(rest, 8).map_err(|_| unreadable(line))? }
        }
        "symlink" => Step::Symlink { path, target: rest.into() },
        "hardlink" => Step::Hardlink { path, target: rest.into() },
        "env" => Step::Env { name: path, value: rest.into() },
        _ => return Err(unreadable(line)),
    })
}

fn run(mut arguments: &str, details: &[Line], files: &mut Files) -> Result<Run, Flaw> {
    let mut words = Vec::new();
    while !arguments.trim().is_empty() {
        let (word, rest) = split_word(arguments.trim());
        words.push(word);
        arguments = rest;
    }
    let find = |name| details.iter().copied().filter(move |(word, _)| *word == name);
    let mut run = Run::default();

    // What is sent sees the files as they are, and what is expected sees them as they will be.
    for word in &words {
        run.args.push(files.expand(word, Within::Plain)?);
    }
    for &(word, rest) in details {
        match word {
            "stdin" => run.stdin.append(files.expand(rest, Within::Plain)?),
            "send" => run.stdin.append(files.expand(rest, Within::Json)?),
            _ => {}
        }
    }
    for (_, operands) in find("after") {
        let (path, rest) = split_path(operands, files)?;
        let content = files.expand(rest, Within::Plain)?;
        files.set(&path, content.clone());
        run.files.insert(path, Some(content));
    }

    let refusal = find("refuse").next().map(|(_, code)| code);
    let is_anchor_verb = words.first().is_some_and(|verb| ANCHOR_VERBS.contains(&verb.as_str()));
    run.exit = match find("exit").next() {
        Some(line) => line.1.parse().map_err(|_| unreadable(line))?,
        None => i32::from(refusal.is_some() && !is_anchor_verb),
    };
    if run.exit == MISUSE {
        run.stdout.push(String::new());
    } else if is_anchor_verb || words.iter().any(|word| word == "--json") {
        run.schema = Some(match words[0].as_str() {
            "write" | "rollback" => "edit-response".into(),
            verb => format!("{verb}-response"),
        });
        run.reply
            .push(refusal.map_or(json!({"ok": true}), |code| json!({"ok": false, "error": code})));
    }

    let printed: String = find("prints").map(|(_, text)| text).collect();
    if !printed.is_empty() {
        run.stdout.push(files.string(&printed, Within::Plain)?);
    }
    for &line in details {
        expect(line, files, &mut run)?;
    }
    let mut streams = run.stdout.iter().chain(&run.stderr);
    if run.schema.is_none() && streams.all(|pattern| pattern.replace(ANY, "").is_empty()) {
        return Err(Flaw::ChecksNothing);
    }
    Ok(run)
}

fn expect(line @ (word, rest): Line, files: &Files, run: &mut Run) -> Result<(), Flaw> {
    let text = || files.string(rest, Within::Plain);
    let fragment = || text().map(|text| format!("{ANY}{text}{ANY}"));
    let pair = || rest.split_once(' ').ok_or_else(|| unreadable(line));
    let number = |digits: &str| digits.parse().map_err(|_| unreadable(line));
    match (word, run.schema.is_some()) {
        ("stdin" | "send" | "after" | "exit" | "prints", _) | ("refuse", true) => {}
        ("reply", true) => {
            let pattern = serde_json::from_str::<Value>(&files.string(rest, Within::Json)?);
            run.reply.push(pattern.map_err(|_| unreadable(line))?);
        }
        ("says", true) => run.reply.push(json!({"message": fragment()?})),
        ("says", false) => run.stdout.push(fragment()?),
        ("warns", true) => {
            run.reply.push(json!({"results": [{"warnings": [ANY, fragment()?, ANY]}, ANY]}))
        }
        ("keep", true) => drop(run.keep.insert(pair()?.0.into(), pair()?.1.into())),
        ("stderr", _) => run.stderr = Some(text()?),
        ("size", _) => run.size = Some((number(pair()?.0)?, number(pair()?.1)?)),
        ("gone", _) => drop(run.files.insert(split_path(rest, files)?.0, None)),
        _ => return Err(unreadable(line)),
    }
    Ok(())
}

fn split_path<'a>(operands: &'a str, files: &Files) -> Result<(String, &'a str), Flaw> {
    let (word, rest) = split_word(operands);
    Ok((files.string(&word, Within::Plain)?, rest))
}

fn unreadable((word, rest): Line) -> Flaw {
    Flaw::Unreadable(format!("{word} {rest}"))
}
