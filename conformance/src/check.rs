//! Judging one call of the program.

use std::{collections::BTreeSet, io, path::PathBuf, process::Output, time::Duration};

use serde_json::Value;

use crate::{
    pattern::{bytes_diff, text_matches, value_diff, value_matches},
    schema,
    scratch::{Entry, Tree},
    suite::Run,
    text::Kept,
};

/// The first way in which a call departs from its case.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("could not run the case: {0}")]
    Io(#[from] io::Error),
    #[error("no earlier reply gave a value for {0}")]
    NotKept(String),
    #[error("hung: no exit within {0:?}")]
    Hung(Duration),
    #[error("crashed: {0}")]
    Crashed(std::process::ExitStatus),
    #[error("exit status {got}, expected {expected}")]
    Exit { expected: i32, got: i32 },
    #[error("{got} bytes of output, expected {min} to {max}")]
    Size { min: usize, max: usize, got: usize },
    #[error("{stream} differs\n{diff}")]
    Stream { stream: &'static str, diff: String },
    #[error("the output is not one line of JSON")]
    NotJson,
    #[error("the reply differs\n{0}")]
    Reply(String),
    #[error("the reply does not fit its schema: {0}")]
    Schema(String),
    #[error("file {0:?} differs\n{1}")]
    Bytes(PathBuf, String),
    #[error("file {0:?} is missing")]
    Missing(PathBuf),
    #[error("file {0:?} should not exist")]
    Unwanted(PathBuf),
    #[error("file {0:?} has other permissions, or is no longer the same link")]
    Metadata(PathBuf),
}

/// Checks the status and the streams, and keeps the values that later steps need.
pub(crate) fn output(run: &Run, output: &Output, kept: &mut Kept) -> Result<(), Fault> {
    let status = output.status.code().ok_or(Fault::Crashed(output.status))?;
    if let Some(schema) = &run.schema {
        let reply = reply(run, schema, &output.stdout)?;
        for (name, pointer) in &run.keep {
            let value = reply.pointer(pointer).and_then(Value::as_str);
            kept.insert(name.clone(), value.ok_or(Fault::NotKept(name.clone()))?.into());
        }
    }
    if status != run.exit {
        return Err(Fault::Exit { expected: run.exit, got: status });
    }
    let stdout = run.stdout.iter().map(|pattern| ("stdout", pattern, &output.stdout));
    let stderr = run.stderr.iter().map(|pattern| ("stderr", pattern, &output.stderr));
    for (stream, pattern, bytes) in stdout.chain(stderr) {
        if !str::from_utf8(bytes).is_ok_and(|text| text_matches(pattern, text)) {
            return Err(Fault::Stream { stream, diff: bytes_diff(pattern.as_bytes(), bytes) });
        }
    }
    match (run.size, output.stdout.len()) {
        (Some((min, max)), got) if !(min..=max).contains(&got) => {
            Err(Fault::Size { min, max, got })
        }
        _ => Ok(()),
    }
}

fn reply(run: &Run, schema: &str, stdout: &[u8]) -> Result<Value, Fault> {
    let line = stdout.strip_suffix(b"\n").filter(|line| !line.contains(&b'\n'));
    let reply = line.and_then(|line| serde_json::from_slice(line).ok()).ok_or(Fault::NotJson)?;
    if let Some(pattern) = run.reply.iter().find(|pattern| !value_matches(pattern, &reply)) {
        return Err(Fault::Reply(value_diff(pattern, &reply)));
    }
    schema::validate(schema, &reply).map_err(Fault::Schema)?;
    Ok(reply)
}

/// Checks that the call made the stated changes to the project, and no others.
pub(crate) fn files(run: &Run, before: &Tree, after: &Tree, kept: &Kept) -> Result<(), Fault> {
    let stated = run.files.keys().map(PathBuf::from);
    let paths: BTreeSet<_> = before.keys().chain(after.keys()).cloned().chain(stated).collect();
    for path in paths {
        let (old, new) = (before.get(&path), after.get(&path));
        let change = run.files.iter().find(|(name, _)| path == **name);
        let expected = match change.map(|(_, content)| content) {
            None => old.cloned(),
            Some(None) => None,
            Some(Some(content)) => {
                // A file keeps its permissions; a new one may have any.
                let Some(Entry::File(_, permissions)) = old.or(new) else {
                    return Err(Fault::Missing(path));
                };
                Some(Entry::File(content.bytes(kept).map_err(Fault::NotKept)?, permissions.clone()))
            }
        };
        return Err(match (expected.as_ref(), new) {
            (expected, got) if expected == got => continue,
            (_, None) => Fault::Missing(path),
            (None, _) => Fault::Unwanted(path),
            (Some(Entry::File(expected, _)), Some(Entry::File(got, _))) if expected != got => {
                Fault::Bytes(path, bytes_diff(expected, got))
            }
            _ => Fault::Metadata(path),
        });
    }
    Ok(())
}
