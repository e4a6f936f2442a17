//! The lines of one example, turned into steps.

use std::{iter::from_fn, num::NonZeroUsize, str::FromStr};

use serde_json::{Value, json};

use super::{
    flaw::Flaw,
    needs::{self, FEATURES},
    notation::{Files, Within, split_word},
};
use crate::{
    pattern::ANY,
    suite::{Message, NUMBER, Parallel, Run, Step},
};

const ANCHOR_VERBS: [&str; 4] = ["capabilities", "read-range", "search", "batch"];
const STARTS_A_STEP: [&str; 17] = [
    "$", "file", "remove", "folder", "mode", "symlink", "hardlink", "fifo", "xattr", "owner",
    "open", "env", "quota", "umask", "needs", "files", "rounds",
];
const MISUSE: i32 = 2;

/// A line's first word, and the rest.
type Line<'a> = (&'a str, &'a str);

#[derive(Default)]
pub(super) struct Script<'a> {
    pub steps: Vec<Step>,
    /// The features that `needs` lines name.
    pub needs: Vec<&'a str>,
    pub rounds: Option<NonZeroUsize>,
}

pub(super) fn parse(source: &str) -> Result<Script<'_>, Flaw> {
    let split = |line| str::split_once(line, ' ').unwrap_or((line, ""));
    let mut lines = source.lines().map(str::trim_end).map(split).peekable();
    let (mut files, mut script) = (Files::default(), Script::default());
    while let Some(line) = lines.next() {
        match line {
            ("needs", feature) if FEATURES.contains(&feature) => script.needs.push(feature),
            ("rounds", count) => script.rounds = Some(number(count, line)?),
            ("files", _) => script.steps.push(numbered_files(line, &files)?),
            ("$", arguments) => {
                let details: Vec<_> =
                    from_fn(|| lines.next_if(|(word, _)| !STARTS_A_STEP.contains(word))).collect();
                script.steps.push(Step::Run(Box::new(run(arguments, &details, &mut files)?)));
            }
            _ => script.steps.push(setup(line, &mut files)?),
        }
    }
    match script.steps.last() {
        Some(Step::Run(_)) => Ok(script),
        _ => Err(Flaw::ChecksNothing),
    }
}

fn numbered_files(line: Line, files: &Files) -> Result<Step, Flaw> {
    let (count, rest) = pair(line.1, line)?;
    let (path, content) = split_word(rest);
    if !path.contains(NUMBER) {
        return Err(unreadable(line));
    }
    let parts = path.split(NUMBER).map(|part| files.string(part, Within::Plain));
    let path = parts.collect::<Result<Vec<_>, _>>()?.join(NUMBER);
    let content = files.expand(content, Within::Plain)?;
    Ok(Step::Files { count: number(count, line)?, path, content })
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
        "mode" => Step::Mode { path, mode: octal(rest, line)? },
        "symlink" => Step::Symlink { path, target: rest.into() },
        "hardlink" => Step::Hardlink { path, target: rest.into() },
        "fifo" => Step::Fifo { path },
        "xattr" => {
            let (name, value) = pair(rest, line)?;
            Step::Xattr { path, name: name.into(), value: files.expand(value, Within::Plain)? }
        }
        "owner" => {
            let (user, group) = pair(rest, line)?;
            Step::Owner { path, user: number(user, line)?, group: number(group, line)? }
        }
        "open" => Step::Open { path },
        "env" => Step::Env { name: path, value: files.expand(rest, Within::Plain)? },
        "umask" => Step::Umask { mask: octal(operands, line)? },
        "quota" => Step::Quota { bytes: number(operands, line)? },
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
            "ask" | "call" => run.messages.push(message((word, rest), files)?),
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
        Some(line) => number(line.1, line)?,
        None => i32::from(refusal.is_some() && !is_anchor_verb),
    };
    if run.exit == MISUSE || is_anchor_verb && run.exit != 0 {
        run.stdout.push(String::new());
    } else if is_anchor_verb || words.iter().any(|word| word == "--json") {
        run.schema =
            Some(match needs::verb(&run).ok_or_else(|| Flaw::Unreadable(words.join(" ")))? {
                "write" | "rollback" | "undo" => "edit-response".into(),
                verb => format!("{verb}-response"),
            });
        run.reply
            .push(refusal.map_or(json!({"ok": true}), |code| json!({"ok": false, "error": code})));
    }

    let printed: String = find("prints").map(|(_, text)| text).collect();
    if !printed.is_empty() {
        run.stdout.push(files.string(&printed, Within::Plain)?);
    }
    let mut asked = 0;
    for &line in details {
        match line.0 {
            "ask" | "call" => asked += 1,
            "answer" | "returns" | "fails" => {
                let message = run.messages[..asked].last_mut().ok_or(unreadable(line))?;
                expect_answer(line, files, message)?;
            }
            _ => expect(line, files, &mut run)?,
        }
    }
    let mut streams = run.stdout.iter().chain(&run.stderr);
    let is_checked = run.schema.is_some() || run.size.is_some() || !run.messages.is_empty();
    if !is_checked && streams.all(|pattern| pattern.replace(ANY, "").is_empty()) {
        return Err(Flaw::ChecksNothing);
    }
    Ok(run)
}

fn expect(line @ (word, rest): Line, files: &Files, run: &mut Run) -> Result<(), Flaw> {
    let text = || files.string(rest, Within::Plain);
    let fragment = || text().map(|text| format!("{ANY}{text}{ANY}"));
    match (word, run.schema.is_some()) {
        ("stdin" | "send" | "after" | "exit" | "prints", _) | ("refuse", true) => {}
        ("reply", true) => run.reply.push(json_pattern(line, files)?),
        ("says", true) => run.reply.push(json!({"message": fragment()?})),
        ("says", false) => run.stdout.push(fragment()?),
        ("warns", true) => {
            run.reply.push(json!({"results": [{"warnings": [ANY, fragment()?, ANY]}, ANY]}))
        }
        ("lacks", _) => run.lacks.push(text()?),
        ("keep", true) => {
            let (name, pointer) = pair(rest, line)?;
            run.keep.insert(name.into(), pointer.into());
        }
        ("stderr", _) => run.stderr = Some(text()?),
        ("size", _) => {
            let (min, max) = pair(rest, line)?;
            run.size = Some((number(min, line)?, number(max, line)?));
        }
        ("unread", _) => run.unread = true,
        ("gone", _) => drop(run.files.insert(split_path(rest, files)?.0, None)),
        ("after-folder", _) => run.folders.push(split_path(rest, files)?.0),
        ("after-mode", _) => {
            let (path, mode) = split_path(rest, files)?;
            run.modes.insert(path, octal(mode, line)?);
        }
        ("replaced", _) => run.replaced.push(split_path(rest, files)?.0),
        ("parallel", _) => {
            let mut words = rest.split(' ');
            let copies = number(words.next().unwrap_or_default(), line)?;
            let refusals = words.map(String::from).collect();
            run.parallel = Some(Parallel { copies, refusals, adds: Default::default() });
        }
        ("adds", _) => {
            let (path, lines) = split_path(rest, files)?;
            let parallel = run.parallel.as_mut().ok_or(unreadable(line))?;
            parallel.adds.insert(path, files.expand(lines, Within::Plain)?);
        }
        _ => return Err(unreadable(line)),
    }
    Ok(())
}

fn message(line @ (word, rest): Line, files: &Files) -> Result<Message, Flaw> {
    let (name, json) = pair(rest, line)?;
    let (method, params) = match word {
        "call" => ("tools/call", format!(r#"{{"name":"{name}","arguments":{json}}}"#)),
        _ => (name, json.into()),
    };
    let params = files.expand(&params, Within::Json)?;
    Ok(Message { method: method.into(), params, answer: Vec::new(), fails: false })
}

fn expect_answer(line @ (word, rest): Line, files: &Files, to: &mut Message) -> Result<(), Flaw> {
    let pattern = match word {
        "answer" => json_pattern(line, files)?,
        _ => {
            let text = files.string(rest, Within::Plain)?;
            json!({"result": {"content": [{"type": "text", "text": text}]}})
        }
    };
    to.fails |= word == "fails" || pattern["error"].is_object();
    to.answer.push(pattern);
    Ok(())
}

fn json_pattern(line: Line, files: &Files) -> Result<Value, Flaw> {
    serde_json::from_str(&files.string(line.1, Within::Json)?).map_err(|_| unreadable(line))
}

fn pair<'a>(operands: &'a str, line: Line) -> Result<(&'a str, &'a str), Flaw> {
    operands.split_once(' ').ok_or_else(|| unreadable(line))
}

fn number<N: FromStr>(digits: &str, line: Line) -> Result<N, Flaw> {
    digits.parse().map_err(|_| unreadable(line))
}

fn octal(digits: &str, line: Line) -> Result<u32, Flaw> {
    u32::from_str_radix(digits, 8).map_err(|_| unreadable(line))
}

fn split_path<'a>(operands: &'a str, files: &Files) -> Result<(String, &'a str), Flaw> {
    let (word, rest) = split_word(operands);
    Ok((files.string(&word, Within::Plain)?, rest))
}

fn unreadable((word, rest): Line) -> Flaw {
    Flaw::Unreadable(format!("{word} {rest}"))
}
