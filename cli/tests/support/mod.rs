//! A scratch project in which the binary runs, with a snapshot store beside it.
#![allow(dead_code, reason = "each test program uses a part")]

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_hledit");

pub struct Project(TempDir);

impl Project {
    pub fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        fs::create_dir(project.path("")).unwrap();
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("project").join(name)
    }

    pub fn state(&self) -> PathBuf {
        self.0.path().join("state")
    }

    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn file_count(&self) -> usize {
        fs::read_dir(self.path("")).unwrap().count()
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let folders = [PathBuf::from(BINARY).with_file_name("")]
            .into_iter()
            .chain(std::env::split_paths(&inherited));
        command
            .current_dir(self.path(""))
            .env("HLEDIT_STATE_DIR", self.state())
            .env("HLEDIT_CALLER", "")
            .env("PATH", std::env::join_paths(folders).unwrap());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, args: &[&str], stdin: impl AsRef<[u8]>) -> Output {
        feed(self.command(BINARY).args(args), stdin.as_ref())
    }

    /// Runs a shell script, in which `hledit` is the binary under test.
    pub fn shell(&self, script: &str, stdin: impl AsRef<[u8]>) -> Output {
        feed(self.command("sh").args(["-ec", script]), stdin.as_ref())
    }

    pub fn stdout(&self, args: &[&str], stdin: &str) -> String {
        String::from_utf8(self.run(args, stdin).stdout).unwrap()
    }

    pub fn json(&self, args: &[&str], stdin: &str) -> Value {
        reply(&self.run(args, stdin))
    }

    pub fn header(&self, name: &str) -> String {
        self.json(&["read", name, "--limit", "1", "--json"], "")["results"][0]["header"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// A batch, with its proof, that puts `row` at the top of the file.
    pub fn batch_request(&self, name: &str, row: &str) -> String {
        let page = self.json(&["read-range", name, "--limit", "1"], "");
        let anchor = &page["lines"][0]["anchor"];
        json!({"edits": [{"op": "insert", "pos": anchor, "lines": [row]}], "proof": {"revision": page["revision"], "anchors": [anchor]}}).to_string()
    }
}

fn feed(command: &mut Command, input: &[u8]) -> Output {
    let mut child = command.spawn().unwrap();
    // A refusal may come before all of the input is read.
    _ = child.stdin.take().unwrap().write_all(input);
    child.wait_with_output().unwrap()
}

pub fn reply(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("no JSON: {output:?}"))
}

/// `text` with `ID` for the random ID of each call.
pub fn without_call_ids(text: &str) -> String {
    let lines = text.split_inclusive('\n').map(|line| match line.split_once(": undo ") {
        Some((note, _)) => format!("{note}: undo ID\n"),
        None if line.starts_with("[undo ") => "[undo ID]\n".to_owned(),
        None => line.to_owned(),
    });
    lines.collect()
}
