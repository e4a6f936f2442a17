//! The MCP server, on the wire. `.ci/mcp` drives it with the official client.
#![cfg(feature = "mcp")]

mod support;

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout};

use serde_json::{Value, json};
use support::{BINARY, Project};

struct Session {
    server: Child,
    replies: Lines<BufReader<ChildStdout>>,
    sent: u64,
}

impl Session {
    fn start(project: &Project) -> Self {
        let mut server = project.command(BINARY).arg("mcp").spawn().unwrap();
        let mut session = Self {
            replies: BufReader::new(server.stdout.take().unwrap()).lines(),
            server,
            sent: 0,
        };
        session.request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}));
        assert_eq!(session.reply()["result"]["serverInfo"]["name"], "hledit");
        session.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        session
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) {
        self.sent += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": params}));
    }

    fn reply(&mut self) -> Value {
        serde_json::from_str(&self.replies.next().unwrap().unwrap()).unwrap()
    }

    fn call(&mut self, name: &str, arguments: Value) -> Result<String, String> {
        self.request("tools/call", json!({"name": name, "arguments": arguments}));
        let result = &self.reply()["result"];
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }

    fn tools(&mut self) -> Vec<Value> {
        self.request("tools/list", json!({}));
        serde_json::from_value(self.reply()["result"]["tools"].take()).unwrap()
    }

    fn end(mut self) {
        assert!(self.server.wait().unwrap().success());
    }
}

#[test]
fn the_tool_list_is_small_and_flat() {
    let project = Project::new();
    let mut session = Session::start(&project);
    let tools = session.tools();
    let written = json!(tools).to_string();
    assert!(
        written.len() <= 8192
            && !["$ref", "oneOf", "anyOf", "allOf"].iter().any(|word| written.contains(word))
    );
    let read_only: Vec<_> = tools
        .iter()
        .filter(|tool| tool["annotations"]["readOnlyHint"] == true)
        .map(|tool| &tool["name"])
        .collect();
    assert_eq!((tools.len(), read_only), (7, vec![&json!("read"), &json!("grep")]));
    session.end();
}

#[test]
fn every_key_of_a_schema_is_taken() {
    let project = Project::new();
    let mut session = Session::start(&project);
    for tool in session.tools() {
        let properties = tool["inputSchema"]["properties"].as_object().unwrap();
        let sample = |key: &str| match (key, properties[key]["type"].as_str().unwrap()) {
            ("encoding", _) => json!("latin1"),
            ("file_hash" | "to", _) => json!("00000000"),
            (_, "string") => json!("x"),
            (_, "integer") => json!(1),
            (_, "boolean") => json!(true),
            _ => json!(["x"]),
        };
        for optional in properties.keys() {
            let required = tool["inputSchema"]["required"]
                .as_array()
                .unwrap()
                .iter()
                .map(|key| key.as_str().unwrap());
            let arguments = required
                .chain([optional.as_str()])
                .map(|key| (key.to_owned(), sample(key)))
                .collect();
            let answer = session.call(tool["name"].as_str().unwrap(), Value::Object(arguments));
            assert!(
                !answer.is_err_and(|text| text.starts_with("error[invalid]")),
                "{} refuses {optional}",
                tool["name"]
            );
        }
    }
    session.end();
}

#[test]
fn results_are_the_command_lines_text_and_refusals_are_tool_errors() {
    let project = Project::new();
    let mut session = Session::start(&project);
    session.call("write", json!({"path": "f", "content": "a\nb\n"})).unwrap();
    assert_eq!(
        session.call("read", json!({"path": "f", "offset": 2})),
        Ok(project.stdout(&["read", "f", "--offset", "2"], ""))
    );
    session.call("edit_text", json!({"path": "f", "file_hash": project.header("f"), "old_string": "b", "new_string": "c"})).unwrap();
    assert!(
        session
            .call("rollback", json!({"path": "f"}))
            .unwrap_err()
            .contains("`file_hash` must be given")
    );
    session.call("rollback", json!({"path": "f", "file_hash": project.header("f")})).unwrap();
    assert_eq!(project.text("f"), "a\nb\n");
    assert!(
        session.call("read", json!({"path": "../state"})).unwrap_err().starts_with("error[denied]")
    );
    session.end();
}

#[test]
fn parallel_calls_lose_nothing() {
    let project = Project::new();
    project.put("f", "");
    let (mut session, header) = (Session::start(&project), project.header("f"));
    for number in 0..40 {
        let arguments =
            json!({"path": "f", "file_hash": header, "ops": format!("insert tail:\n+{number}")});
        session.request("tools/call", json!({"name": "edit_lines", "arguments": arguments}));
    }
    (0..40).for_each(|_| assert_eq!(session.reply()["result"]["isError"], false));
    assert_eq!(project.text("f").lines().count(), 40);
    session.end();
}
