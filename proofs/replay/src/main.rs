//! Reads the cases that the Lean model prints, and fails at the first that the core answers otherwise.

mod indented;
mod store;

use std::collections::BTreeMap;
use std::io::{self, BufRead};
use std::process::ExitCode;

use hledit_core::{BatchRequest, FileAction, Revision, Text, parse_patch};
use serde::Deserialize;
use serde_json::Value;

use crate::store::{Said, Store};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Call {
    Edit(Vec<Said>),
    /// Of the call with this index.
    Undo(usize),
    Rollback,
    /// Which calls `undo --since` takes, from the one with this index on.
    Since(usize),
    /// The new content of these two is their answer.
    Write,
    Outside,
    Batch(Value),
    /// The hunks of an envelope.
    Patch(String),
}

/// How many cases each verb had, and how each ended.
type Counts = BTreeMap<(&'static str, String), usize>;

fn batch(text: &Text, mut request: Value) -> String {
    if let Some(Value::String(version)) = request.pointer_mut("/proof/revision") {
        *version = Revision::of(&*version).to_string();
    }
    let request = BatchRequest::parse(request.to_string().as_bytes());
    match request.and_then(|it| it.lower(text, || Revision::of(text.as_str()))) {
        Ok(splices) => {
            let rewrite = splices.apply();
            let hunks = rewrite.hunks().iter();
            let hunks = hunks.map(|it| format!("|{:?} {:?}", it.old_lines, it.new_lines));
            rewrite.to_text() + &hunks.collect::<String>()
        }
        Err(error) => {
            let reply: Value = serde_json::from_str(&error.response()).expect("a reply is JSON");
            format!("! {} {}", reply["error"].as_str().expect("a code"), reply["failed"])
        }
    }
}

fn patch(text: &Text, hunks: &str) -> String {
    let envelope = format!("*** Begin Patch\n*** Update File: f\n{hunks}*** End Patch\n");
    let sections = parse_patch(&envelope).expect("a well-formed patch");
    let FileAction::Update { hunks, .. } = &sections[0].action else { panic!("not an update") };
    match hunks.locate(text) {
        Ok(located) => located.splices.apply().to_text(),
        Err(error) => format!("! {}", error.code().as_str()),
    }
}

/// Runs the calls of one line. An answer is the new file with its notices or hunks, each after a `|`.
/// A refusal is `!` and its words.
fn replay_line(line: &str, counts: &mut Counts) -> Result<(), String> {
    let (file, calls): (String, Vec<(Call, String)>) =
        serde_json::from_str(line).map_err(|error| error.to_string())?;
    let mut store = Store::new(&file);
    for (index, (call, expected)) in calls.into_iter().enumerate() {
        let (verb, answer) = match call {
            Call::Edit(targets) => (Some("edit"), store.edit(&targets)),
            Call::Undo(call) => (Some("undo"), store.undo(call)),
            Call::Rollback => (Some("rollback"), store.rollback()),
            Call::Since(call) => (Some("since"), store.effective_since(call)),
            Call::Write => (None, store.write(&expected)),
            Call::Outside => (None, store.write_outside(&expected)),
            Call::Batch(request) => (Some("batch"), batch(store.text(), request)),
            Call::Patch(hunks) => (Some("patch"), patch(store.text(), &hunks)),
        };
        if answer != expected {
            return Err(format!("call {index}: the model has {expected:?}, the core {answer:?}"));
        }
        let words = answer.strip_prefix("! ").unwrap_or("made").split(' ');
        let end =
            Vec::from_iter(words.take_while(|it| it.starts_with(char::is_alphabetic))).join(" ");
        verb.into_iter().for_each(|verb| *counts.entry((verb, end.clone())).or_default() += 1);
    }
    Ok(())
}

fn replay(cases: impl BufRead) -> Result<Counts, String> {
    let mut counts = Counts::new();
    for (number, line) in (1..).zip(cases.lines()) {
        let line = line.map_err(|error| error.to_string())?;
        replay_line(&line, &mut counts).map_err(|why| format!("line {number}, {why}\n{line}"))?;
    }
    Ok(counts)
}

fn main() -> ExitCode {
    match replay(io::stdin().lock()) {
        Ok(counts) => {
            counts.iter().for_each(|((verb, end), count)| println!("{count:>9} {verb}: {end}"));
            println!("{:>9} cases agree", counts.values().sum::<usize>());
            ExitCode::SUCCESS
        }
        Err(why) => {
            eprintln!("{why}");
            ExitCode::FAILURE
        }
    }
}

#[cfg(test)]
mod tests {
    use super::replay;

    #[test]
    fn the_core_answers_the_sample_as_the_model_does() {
        let sample = include_str!("../../sample.jsonl");
        let counts = replay(sample.as_bytes()).unwrap_or_else(|why| panic!("{why}"));
        for verb in ["edit", "undo", "rollback", "since", "batch", "patch"] {
            assert!(counts[&(verb, "made".to_owned())] > 20, "too few of {verb}: {counts:?}");
        }
    }

    #[test]
    fn another_answer_fails() {
        let case = r#"["a\nb\n",[[{"edit":[[0,"delete 1\n"]]},"a\n"]]]"#;
        assert!(replay(case.as_bytes()).is_err_and(|why| why.contains(r#"the core "b\n""#)));
    }
}
