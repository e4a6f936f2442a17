//! A language server that finds an error on each line with `BAD` and a warning on each with `ODD`,
//! and misbehaves as it is told. It is this test program, run again with other arguments.

use std::fs::{self, OpenOptions};
use std::io::{self, BufRead, Read, Write};
use std::path::Path;
use std::process::{self, Command};
use std::{env, thread};

use serde_json::{Value, json};

/// Appends a line to `log` for its start and for each message that it reads.
pub fn serve(mode: &str, log: &Path) -> ! {
    let mut log = OpenOptions::new().create(true).append(true).open(log).unwrap();
    let mut record = |entry: &Value| log.write_all(format!("{entry}\n").as_bytes()).unwrap();
    record(&json!({
        "pid": process::id(),
        "path": env::var("PATH").ok(),
        "folder": env::current_dir().unwrap(),
    }));
    if mode == "parent" {
        #[expect(clippy::zombie_processes, reason = "the client has to end it")]
        let child = Command::new(env::current_exe().unwrap()).arg("--hang").spawn().unwrap();
        record(&json!({"pid": child.id()}));
    }
    match mode {
        "stillborn" => process::exit(1),
        "mute" => hang(),
        "banner" => write_and_hang("Welcome!\n"),
        "not-json" => write_and_hang("Content-Length: 3\r\n\r\n{{{"),
        "oversized" => write_and_hang("Content-Length: 99999999999\r\n\r\n"),
        "endless-header" => loop {
            write("X-Filler: 0\r\n");
        },
        _ => {}
    }
    let mut server = Mock { mode, open: Vec::new(), withheld: None, cancelled: false };
    while let Some(message) = read() {
        record(&message);
        server.handle(&message);
    }
    // Only a signal ends it, so a client that relies on closing the pipe leaves it behind.
    hang()
}

pub fn hang() -> ! {
    loop {
        thread::park();
    }
}

struct Mock<'a> {
    mode: &'a str,
    open: Vec<Value>,
    withheld: Option<Value>,
    cancelled: bool,
}

impl Mock<'_> {
    fn handle(&mut self, message: &Value) {
        let (id, document) = (&message["id"], &message["params"]["textDocument"]);
        match message["method"].as_str().unwrap_or_default() {
            "initialize" if self.mode == "unwilling" => refuse(id, -32603, "no licence"),
            "initialize" => {
                let pulls = matches!(self.mode, "pull" | "cancelling" | "refusing" | "loading");
                let provider = pulls.then(|| json!({"interFileDependencies": true}));
                send(
                    json!({"id": id, "result": {"capabilities": {"diagnosticProvider": provider}}}),
                );
            }
            "initialized" => self.greet(),
            "textDocument/didOpen" => self.opened(document),
            "textDocument/didClose" => {
                self.open.retain(|open| open["uri"] != document["uri"]);
                publish(&document["uri"], &Value::Null, &[]);
            }
            "textDocument/diagnostic" => self.pulled(id, &document["uri"]),
            "shutdown" => send(json!({"id": id, "result": null})),
            "hledit/ping" if self.mode == "deaf" => {
                refuse(id, -32601, "unknown");
                hang();
            }
            "" if self.mode == "loading" => {
                status(true);
                self.mode = "pull";
            }
            method if !method.is_empty() && !id.is_null() => refuse(id, -32601, "unknown"),
            _ => {}
        }
    }

    fn greet(&self) {
        match self.mode {
            "registering" => {
                let added = json!([{"id": "d", "method": "textDocument/diagnostic"}]);
                ask(json!(1), "client/registerCapability", json!({"registrations": added}));
            }
            "inquisitive" => {
                let items = json!([{"section": "mock.level"}, {"section": "absent"}]);
                ask(json!(1), "workspace/configuration", json!({"items": items}));
                ask(json!("edit"), "workspace/applyEdit", json!({"edit": {}}));
                ask(json!("new"), "future/method", json!({}));
            }
            "loading" => status(false),
            _ => {}
        }
    }

    fn opened(&mut self, document: &Value) {
        self.open.push(document.clone());
        let (uri, text) = (&document["uri"], document["text"].as_str().unwrap());
        let versioned = self.mode != "unversioned";
        let push = |document: &Value| {
            let version = if versioned { &document["version"] } else { &Value::Null };
            publish(&document["uri"], version, &check(document));
        };
        if text.contains("CRASH") {
            process::exit(1);
        }
        if text.contains("WITHHOLD") {
            self.withheld = Some(document.clone());
            return;
        }
        match self.mode {
            "slow" | "pull" | "cancelling" | "refusing" | "registering" => {}
            "loading" => ask(json!(1), "window/workDoneProgress/create", json!({"token": 1})),
            "malformed" => publish(uri, &document["version"], &[json!({"message": 7})]),
            "flooding" => loop {
                publish(&json!("file:///elsewhere"), &Value::Null, &check(document));
            },
            "pestering" => loop {
                ask(json!("x".repeat(1 << 20)), "future/method", json!({}));
            },
            "respelling" => {
                let respelled = uri.as_str().unwrap().replace("%C3%A9", "é").replace('.', "%2e");
                publish(&json!(respelled), &document["version"], &check(document));
            }
            // The late answer comes alone, so a client that waits for a better one gets none.
            _ => push(&self.withheld.take().unwrap_or_else(|| document.clone())),
        }
    }

    fn pulled(&mut self, id: &Value, uri: &Value) {
        let document = self.open.iter().find(|open| open["uri"] == *uri).unwrap();
        let report = |items| send(json!({"id": id, "result": {"kind": "full", "items": items}}));
        match self.mode {
            "refusing" => refuse(id, -32603, "no project"),
            "loading" => report(Vec::new()),
            "cancelling" if !self.cancelled => {
                self.cancelled = true;
                refuse(id, -32802, "busy");
            }
            _ => report(check(document)),
        }
    }
}

/// The diagnostics of a document, last line first; each message is the line itself.
fn check(document: &Value) -> Vec<Value> {
    let lines: Vec<_> = document["text"].as_str().unwrap().lines().collect();
    let found = lines.iter().enumerate().rev().filter_map(|(line, text)| {
        let severity = ["BAD", "ODD", "HINT"].iter().position(|word| text.contains(word))? + 1;
        let at = json!({"line": if text.contains("EOF") { u32::MAX as usize } else { line }});
        let range = json!({"start": at, "end": at});
        Some(json!({"range": range, "severity": severity, "message": text, "source": "mock"}))
    });
    found.collect()
}

fn publish(uri: &Value, version: &Value, diagnostics: &[Value]) {
    let params = json!({"uri": uri, "version": version, "diagnostics": diagnostics});
    send(json!({"method": "textDocument/publishDiagnostics", "params": params}));
}

fn status(quiescent: bool) {
    send(json!({"method": "experimental/serverStatus", "params": {"quiescent": quiescent}}));
}

fn ask(id: Value, method: &str, params: Value) {
    send(json!({"id": id, "method": method, "params": params}));
}

fn refuse(id: &Value, code: i64, message: &str) {
    send(json!({"id": id, "error": {"code": code, "message": message}}));
}

fn send(message: Value) {
    let body = message.to_string();
    write(&format!("Content-Length: {}\r\nContent-Type: text/json\r\n\r\n{body}", body.len()));
}

fn write(bytes: &str) {
    let mut stdout = io::stdout().lock();
    if stdout.write_all(bytes.as_bytes()).and_then(|()| stdout.flush()).is_err() {
        hang();
    }
}

fn write_and_hang(bytes: &str) -> ! {
    write(bytes);
    hang()
}

fn read() -> Option<Value> {
    let mut stdin = io::stdin().lock();
    let mut header = String::new();
    stdin.read_line(&mut header).ok()?;
    stdin.read_line(&mut header).ok()?;
    let mut body = vec![0; header.trim().strip_prefix("Content-Length: ")?.parse().ok()?];
    stdin.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

/// The entries that servers have appended to `log`.
pub fn entries(log: &Path) -> Vec<Value> {
    let text = fs::read_to_string(log).unwrap_or_default();
    text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}
