//! One message to a line, on standard input and output. `rmcp`'s own reader drops a line that it
//! cannot parse, and the client then waits for ever; here each request with an ID is answered.

use std::io::{self, BufRead, Read};
use std::thread::{self, JoinHandle};

use rmcp::model::{ClientJsonRpcMessage, ErrorCode, JsonRpcMessage};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::output;

const MAX_LINE_BYTES: usize = 16 << 20;

pub struct Lines {
    /// A message, or the answer to a line that is none.
    incoming: mpsc::Receiver<Result<ClientJsonRpcMessage, Value>>,
    outgoing: std::sync::mpsc::Sender<String>,
}

/// Also gives the thread that writes. It ends when the `Lines` are dropped and all is written.
pub fn stdio() -> (Lines, JoinHandle<()>) {
    let (read, incoming) = mpsc::channel(1);
    thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        while let Ok(Some(message)) = next_message(&mut stdin)
            && read.blocking_send(message).is_ok()
        {}
    });
    let (outgoing, to_write) = std::sync::mpsc::channel::<String>();
    let writer = thread::spawn(move || _ = to_write.iter().try_for_each(|it| output::write(&it)));
    (Lines { incoming, outgoing }, writer)
}

impl Lines {
    /// `None` once the input has ended. No message is lost if the future is dropped.
    pub async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            match self.incoming.recv().await? {
                Ok(message) => return Some(message),
                Err(answer) => _ = self.send(&answer),
            }
        }
    }

    pub fn send(&self, message: &impl Serialize) -> io::Result<()> {
        let line = serde_json::to_string(message)? + "\n";
        self.outgoing.send(line).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

fn next_message(
    input: &mut impl BufRead,
) -> io::Result<Option<Result<ClientJsonRpcMessage, Value>>> {
    loop {
        let mut line = Vec::new();
        let mut read_on = |line: &mut Vec<u8>| {
            line.clear();
            input.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', line)?;
            Ok::<_, io::Error>(line.len() == MAX_LINE_BYTES && !line.ends_with(b"\n"))
        };
        let (is_too_long, mut ids) = (read_on(&mut line)?, Ids::default());
        if line.is_empty() {
            return Ok(None);
        }
        let (code, why) = if is_too_long {
            ids.scan(&line);
            while read_on(&mut line)? {
                ids.scan(&line);
            }
            (ErrorCode::INVALID_REQUEST, "a message may have at most 16 MiB".to_owned())
        } else {
            match serde_json::from_slice(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line))
            {
                // A request whose ID is neither a string nor an integer parses as a notification.
                Ok(JsonRpcMessage::Notification(_)) if !Ids::default().finish(&line).is_empty() => {
                    (ErrorCode::INVALID_REQUEST, "an ID must be a string or an integer".to_owned())
                }
                Ok(message) => return Ok(Some(Ok(message))),
                Err(error) if error.is_data() => {
                    (ErrorCode::INVALID_REQUEST, "this is not one JSON-RPC 2.0 request".to_owned())
                }
                Err(error) => (ErrorCode::PARSE_ERROR, format!("this is not valid JSON: {error}")),
            }
        };
        let answer =
            |id| json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": why}});
        let mut answers = Vec::from_iter(ids.finish(&line).into_iter().map(answer));
        match answers.len() {
            0 => {}
            _ if ids.level > 1 => return Ok(Some(Err(answers.into()))),
            _ => return Ok(answers.pop().map(Err)),
        }
    }
}

/// Finds the ID of the request in a line, or of each one in a batch, whatever else is wrong there.
/// Some clients write the ID last, so it may stand after the fault or past the size limit.
#[derive(Default)]
struct Ids {
    /// The depth of a request's own keys: 1, or 2 in a batch.
    level: usize,
    depth: usize,
    in_string: bool,
    is_escaped: bool,
    /// The start of the current `"key": value` at that depth.
    member: Vec<u8>,
    found: Vec<Value>,
    /// An answer is not answered, or two peers could go on for ever.
    is_answer: bool,
}

impl Ids {
    const MAX_MEMBER_BYTES: usize = 4096;
    const MAX_BATCH: usize = 10_000;

    fn scan(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'\\' => self.is_escaped = self.in_string,
                b'"' => self.in_string = !self.in_string,
                _ if self.in_string => {}
                b'{' | b'[' => {
                    if self.level == 0 {
                        self.level = if byte == b'{' { 1 } else { 2 };
                    }
                    self.depth += 1;
                    continue;
                }
                b'}' | b']' | b',' => {
                    if self.depth == self.level {
                        self.end_member();
                    }
                    self.depth = self.depth.saturating_sub(usize::from(byte != b','));
                    continue;
                }
                _ => {}
            }
            if self.depth == self.level.max(1) && self.member.len() < Self::MAX_MEMBER_BYTES {
                self.member.push(byte);
            }
        }
    }

    fn end_member(&mut self) {
        let member = std::mem::take(&mut self.member);
        let mut halves =
            member.splitn(2, |byte| *byte == b':').map(serde_json::from_slice::<Value>);
        match (halves.next(), halves.next()) {
            (Some(Ok(key)), Some(Ok(id))) if key == "id" && self.found.len() < Self::MAX_BATCH => {
                self.found.push(id);
            }
            (Some(Ok(key)), _) => self.is_answer |= key == "result" || key == "error",
            _ => {}
        }
    }

    /// Scans the `rest` of the line, and gives the IDs to answer.
    fn finish(&mut self, rest: &[u8]) -> Vec<Value> {
        self.scan(rest);
        self.end_member();
        if self.is_answer { Vec::new() } else { std::mem::take(&mut self.found) }
    }
}
