//! Standard input and output: replies as text or JSON, colour, and closed pipes.

use std::env;
use std::io::{self, ErrorKind, IsTerminal, Read, Write};

use clap::builder::styling::{AnsiColor, Style};
use hledit_engine::{Diff, EditBatchError, Error, Hint, RefusalReply, ToText};
use serde::Serialize;
use serde_json::Value;

/// The exit status of a refused tag verb, and of other output that could not be written.
pub const FAILED: u8 = 1;
pub const MISUSED: u8 = 2;
/// The exit status of a call that succeeded, but whose reply could not be written.
const REPLY_LOST: u8 = 3;

/// One byte past `limit` is read, which is enough for the engine to refuse.
pub fn read_stdin(limit: usize) -> Result<Vec<u8>, String> {
    let mut input = Vec::new();
    io::stdin()
        .lock()
        .take(limit as u64 + 1)
        .read_to_end(&mut input)
        .map_err(|error| format!("cannot read stdin: {error}"))?;
    Ok(input)
}

/// Writes `text`, and reports any failure but a reader that has gone.
pub fn write(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).inspect_err(|error| {
        if error.kind() != ErrorKind::BrokenPipe {
            _ = writeln!(io::stderr(), "error: cannot write the reply: {error}");
        }
    })
}

/// Writes `text`, which may quote a file, to standard error.
pub fn write_stderr(text: String) {
    _ = io::stderr().write_all(safe_for(&io::stderr(), text).as_bytes());
}

/// Writes `text` and gives `status`, which a closed pipe does not change: the work is done.
pub fn finish(text: &str, status: u8) -> u8 {
    match write(text) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => FAILED,
        _ => status,
    }
}

/// As [`finish`], for the reply to a call. One that succeeded must not look refused, or its caller
/// would take the files to be unchanged.
pub fn finish_call(text: &str, status: u8) -> u8 {
    match finish(text, status) {
        FAILED if status == 0 => REPLY_LOST,
        status => status,
    }
}

/// A hint in the terms of the command line.
pub fn as_flag(Hint { option, value, .. }: &Hint) -> String {
    let flag = match *option {
        "replace_all" => "all".to_owned(),
        "file_hash" => "tag".to_owned(),
        option => option.replace('_', "-"),
    };
    match value {
        Value::Null | Value::Bool(_) => format!("--{flag}"),
        Value::String(text) => format!("--{flag} {text}"),
        value => format!("--{flag} {value}"),
    }
}

/// A list of results, which JSON has under one key.
#[derive(Serialize)]
pub struct Results<T> {
    results: Vec<T>,
}

impl<T> Results<T> {
    pub fn of(results: Vec<T>) -> Self {
        Self { results }
    }

    pub fn one(result: T) -> Self {
        Self::of(vec![result])
    }
}

impl<T> ToText for Results<T>
where
    [T]: ToText,
{
    fn to_text(&self) -> String {
        self.results.to_text()
    }
}

#[derive(Serialize)]
struct Envelope<T> {
    ok: bool,
    #[serde(flatten)]
    fields: T,
}

#[derive(Clone, Copy)]
pub enum Format {
    Text,
    Json,
}

impl Format {
    /// Prints the outcome of a call, and gives the exit status.
    pub fn reply<E: ToText + ToString + Into<EditBatchError>>(
        self,
        outcome: Result<impl ToText + Serialize, E>,
    ) -> u8 {
        let status = if outcome.is_ok() { 0 } else { FAILED };
        let text = match (self, outcome) {
            (Self::Text, Ok(reply)) => coloured(reply.to_text()),
            (Self::Text, Err(refusal)) => coloured(refusal.to_text()),
            (Self::Json, Ok(reply)) => json_line(true, reply),
            (Self::Json, Err(refusal)) => {
                json_line(false, RefusalReply::new(refusal.to_string(), &refusal.into()))
            }
        };
        finish_call(&text, status)
    }

    /// As [`reply`](Self::reply). As text, standard output has the whole diff and nothing else, so
    /// that git can apply it, and the status says whether a file is left out.
    pub fn diff(self, outcome: Result<Diff, Error>) -> u8 {
        match (self, outcome) {
            (Self::Text, Ok(diff)) => {
                let (remarks, status) = (diff.remarks(), if diff.complete { 0 } else { FAILED });
                let status = finish(&coloured(diff.diff), status);
                write_stderr(remarks);
                status
            }
            (_, outcome) => self.reply(outcome),
        }
    }
}

fn json_line(ok: bool, fields: impl Serialize) -> String {
    let json = serde_json::to_string(&Envelope { ok, fields });
    safe_for(&io::stdout(), json.expect("results are plain data with string keys") + "\n")
}

/// On a terminal, writes each control character as a JSON escape, since a file or its name could
/// otherwise move the cursor or set the clipboard. Tabs and line ends stay.
pub fn safe_for(stream: &impl IsTerminal, text: String) -> String {
    if stream.is_terminal() { with_controls_shown(&text) } else { text }
}

fn with_controls_shown(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let is_layout = matches!(character, '\t' | '\n') || text[at..].starts_with("\r\n");
        match character.is_control() && !is_layout {
            true => shown += &format!("\\u{:04x}", u32::from(character)),
            false => shown.push(character),
        }
    }
    shown
}

/// Colours whole lines, on a terminal and unless `NO_COLOR` is set and not empty.
fn coloured(text: String) -> String {
    const STYLES: [(&str, Style); 7] = [
        ("diff --git ", Style::new().bold()),
        ("¶", Style::new().bold()),
        ("@@", AnsiColor::Cyan.on_default()),
        ("+", AnsiColor::Green.on_default()),
        ("-", AnsiColor::Red.on_default()),
        ("warning:", AnsiColor::Yellow.on_default()),
        ("error[", AnsiColor::Red.on_default().bold()),
    ];
    let text = safe_for(&io::stdout(), text);
    if !io::stdout().is_terminal() || env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
    {
        return text;
    }
    let styled = text.split_terminator('\n').map(|line| {
        let style = STYLES
            .iter()
            .find(|(start, _)| line.starts_with(start))
            .map_or(Style::new(), |(_, style)| *style);
        format!("{style}{line}{style:#}\n")
    });
    styled.collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_terminal_is_sent_only_tabs_and_line_ends() {
        let shown = super::with_controls_shown("\té\x1b[2J\u{9b}\x7f\rb\r\n\n");
        assert_eq!(shown, "\té\\u001b[2J\\u009b\\u007f\\u000db\r\n\n");
    }
}
