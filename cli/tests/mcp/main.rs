//! The MCP server, on the wire. `.ci/mcp` drives it with the official client.
#![cfg(feature = "mcp")]

#[cfg(unix)]
mod locks;
#[path = "../support/mod.rs"]
mod support;

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command};

use serde_json::{Value, json};
use support::{BINARY, Project};

struct Session {
    server: Child,
    replies: Lines<BufReader<ChildStdout>>,
    sent: u64,
    instructions: String,
}

impl Session {
    fn start(project: &Project) -> Self {
        Self::of(project.command(BINARY).arg("mcp"))
    }

    fn of(command: &mut Command) -> Self {
        let mut server = command.spawn().unwrap();
        let mut session = Self {
            replies: BufReader::new(server.stdout.take().unwrap()).lines(),
            server,
            sent: 0,
            instructions: String::new(),
        };
        session.request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}));
        let greeting = &session.reply()["result"];
        assert_eq!(greeting["serverInfo"]["name"], "hledit");
        session.instructions = greeting["instructions"].as_str().unwrap().to_owned();
        session.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        session
    }

    fn send(&mut self, message: Value) {
        self.send_line(message.to_string().as_bytes());
    }

    fn send_line(&mut self, line: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
    }

    fn request(&mut self, method: &str, params: Value) {
        self.sent += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": params}));
    }

    fn reply(&mut self) -> Value {
        serde_json::from_str(&self.replies.next().unwrap().unwrap()).unwrap()
    }

    /// Calls a tool without waiting for its answer.
    fn post(&mut self, name: &str, arguments: Value) {
        self.request("tools/call", json!({"name": name, "arguments": arguments}));
    }

    /// The texts of the next `count` answers, in the order of their calls.
    fn texts(&mut self, count: usize) -> Vec<String> {
        let mut replies: Vec<_> = (0..count).map(|_| self.reply()).collect();
        replies.sort_by_key(|reply| reply["id"].as_u64());
        let text = |reply: &Value| reply["result"]["content"][0]["text"].as_str().unwrap().into();
        replies.iter().map(text).collect()
    }

    fn call(&mut self, name: &str, arguments: Value) -> Result<String, String> {
        self.post(name, arguments);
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
    assert_eq!((tools.len(), json!(read_only)), (10, json!(["read", "grep", "diff", "history"])));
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
            ("path", _) if tool["name"] == "read" => json!("."),
            ("file_hash" | "to", _) => json!("00000000"),
            ("call_id" | "since", _) => json!("0000000000"),
            (_, "string") => json!("x"),
            (_, "integer") => json!(1),
            (_, "boolean") => json!(true),
            _ => json!(["x"]),
        };
        let required = tool["inputSchema"]["required"].as_array().unwrap();
        for optional in properties.keys() {
            let sent = |key: &&String| {
                *key == optional
                    || *key == "file_hash"
                    || *key == "path" && optional != "file_path"
                    || *key == "pattern" && optional != "pat"
                    || *key == "symbol" && optional == "skip"
                    || required.contains(&json!(key))
            };
            let arguments =
                properties.keys().filter(sent).map(|key| (key.clone(), sample(key))).collect();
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
        session.post("edit_lines", arguments);
    }
    (0..40).for_each(|_| assert_eq!(session.reply()["result"]["isError"], false));
    assert_eq!(project.text("f"), (0..40).map(|number| format!("{number}\n")).collect::<String>());
    session.end();
}

#[test]
fn every_annotation_is_declared() {
    let project = Project::new();
    let serve = |set| Session::of(project.command(BINARY).args(["mcp", "--tools", set])).tools();
    for tool in ["hashline", "apply-patch", "text-editor"].into_iter().flat_map(serve) {
        let hint = |name: &str| tool["annotations"][name].as_bool().expect(name);
        assert_eq!(hint("destructiveHint"), !hint("readOnlyHint"), "{tool}");
        assert!(!hint("openWorldHint") && tool["annotations"]["title"].is_string(), "{tool}");
        // What needs a tag cannot be applied twice.
        let keys = &tool["inputSchema"]["properties"];
        let tagged = keys["file_hash"].is_object() && tool["name"] != "edit_text";
        assert_eq!(hint("idempotentHint"), tagged || hint("readOnlyHint"), "{tool}");
    }
}

#[test]
fn the_first_250_characters_of_the_instructions_stand_alone() {
    let session = Session::start(&Project::new());
    let (first, _) = session.instructions.split_once(" The root is ").unwrap();
    assert!(first.chars().count() <= 250 && first.contains("file_hash"), "{first}");
}

#[test]
fn codex_s_sandbox_binds_each_call() {
    let project = Project::new();
    let names = ["open", "kept/f", "kept/open/f", "hidden/f"];
    _ = names.map(|name| project.put(name, "a\n"));
    let mut session = Session::start(&project);
    let mut call = |profile: Value, name: &str, arguments: Value| {
        let meta = json!({"codex/sandbox-state-meta": {"permissionProfile": profile}});
        session.request("tools/call", json!({"name": name, "arguments": arguments, "_meta": meta}));
        session.texts(1).remove(0)
    };
    let managed = |rules: &[(&str, &str)]| {
        let entry = |&(name, access): &(&str, &str)| json!({"path": {"type": "path", "path": project.path(name)}, "access": access});
        json!({"type": "managed", "file_system": {"type": "restricted", "entries": Vec::from_iter(rules.iter().map(entry))}})
    };
    let rules = [("", "write"), ("kept", "read"), ("kept/open", "write"), ("hidden", "deny")];
    let edit = |path: &str| json!({"path": path, "old_string": "a", "new_string": "b"});
    _ = names.map(|name| call(managed(&rules), "edit_text", edit(name)));
    assert_eq!(names.map(|name| project.text(name)), ["b\n", "a\n", "b\n", "a\n"]);
    let found = call(managed(&rules), "grep", json!({"pattern": "a"}));
    assert!(found.contains("kept") && !found.contains("hidden"), "{found}");

    for profile in [managed(&[("", "read")]), json!({"type": "of a later Codex"})] {
        assert!(call(profile, "undo", json!({})).starts_with("error["));
    }
    call(json!({"type": "disabled"}), "edit_text", edit("hidden/f"));
    assert_eq!(names.map(|name| project.text(name)), ["b\n", "a\n", "b\n", "b\n"]);
}

#[test]
fn the_instructions_name_the_root() {
    let project = Project::new();
    project.put("inner/f", "a\n");
    for (flags, root) in [(&[][..], "project. "), (&["--root", "inner"], "inner. ")] {
        let session = Session::of(project.command(BINARY).arg("mcp").args(flags));
        let root = format!("{}{root}", std::path::MAIN_SEPARATOR);
        assert!(session.instructions.contains(&root), "{}", session.instructions);
    }
}

#[test]
fn the_home_folder_and_the_top_are_served_only_on_request() {
    let project = Project::new();
    let file = project.put("f", "a\n");
    let read = |folder: &Path, flags: &[&str]| {
        let mut command = project.command(BINARY);
        command.envs(["HOME", "USERPROFILE"].map(|name| (name, project.path(""))));
        Session::of(command.current_dir(folder).arg("mcp").args(flags))
            .call("read", json!({"path": file}))
    };
    for folder in [&project.path(""), file.ancestors().last().unwrap()] {
        assert!(read(folder, &[]).unwrap_err().contains("--root"));
        assert!(read(folder, &["--root", "."]).unwrap().ends_with("1| a\n"));
    }
}

#[test]
fn blanks_in_unused_fields_count_as_absent() {
    let project = Project::new();
    project.put("f", "a\nb\nc\n");
    let mut session = Session::start(&project);
    let tools = session.tools();
    let mut strictly = |name: &str, mut arguments: Value| {
        let tool = tools.iter().find(|tool| tool["name"] == name).unwrap();
        for (key, schema) in tool["inputSchema"]["properties"].as_object().unwrap() {
            let blank = match schema["type"].as_str().unwrap() {
                "string" => json!(""),
                "integer" => json!(0),
                "boolean" => json!(false),
                _ => json!([]),
            };
            arguments.as_object_mut().unwrap().entry(key).or_insert(blank);
        }
        session.call(name, arguments)
    };
    assert_eq!(strictly("read", json!({"path": "f"})), Ok(project.stdout(&["read", "f"], "")));
    assert_eq!(strictly("grep", json!({"pattern": "b"})), Ok(project.stdout(&["grep", "b"], "")));
    let page = strictly("read", json!({"path": "f", "offset": 2.0, "limit": 1.0, "block": 0.0}));
    assert!(page.unwrap().ends_with("\n2| b\n[3 lines in all; go on with `offset: 3`]\n"));
    assert!(strictly("read", json!({"path": "f", "offset": 1.5})).is_err());
    assert!(strictly("read", json!({"path": "f", "ofset": 0})).is_err());

    strictly("edit_lines", json!({"path": "g", "ops": "create:\n+1"})).unwrap();
    assert_eq!(project.text("g"), "1\n");

    // In a required field, an empty string is the text itself.
    let deletion = json!({"path": "f", "file_hash": project.header("f"), "old_string": "b\n"});
    strictly("edit_text", deletion).unwrap();
    strictly("write", json!({"path": "empty"})).unwrap();
    assert_eq!([project.text("f"), project.text("empty")], ["a\nc\n", ""]);
    if cfg!(feature = "syntax") {
        project.put("m.js", "f(1);\n");
        strictly("edit_ast", json!({"pat": "f($A)", "out": "g($A)", "paths": ["m.js"]})).unwrap();
    }
}

#[test]
fn the_text_editor_takes_blanks_in_the_fields_of_other_commands() {
    let project = Project::new();
    let mut session = Session::of(project.command(BINARY).args(["mcp", "--tools", "text-editor"]));
    for (given, text) in [
        (json!({"command": "create"}), ""),
        (json!({"command": "insert", "insert_text": "a\nb\n"}), "a\nb\n"),
        (json!({"command": "view"}), "a\nb\n"),
        (json!({"command": "insert", "insert_line": 1.0, "new_str": "c"}), "a\nc\nb\n"),
        (json!({"command": "str_replace", "old_str": "a\n"}), "c\nb\n"),
    ] {
        let mut arguments = json!({
            "path": "f", "view_range": [0, 0], "file_text": "", "old_str": "", "new_str": "",
            "insert_line": 0, "insert_text": "", "dry_run": false, "encoding": "",
        });
        arguments.as_object_mut().unwrap().extend(given.as_object().unwrap().clone());
        session.call("str_replace_based_edit_tool", arguments).unwrap();
        assert_eq!(project.text("f"), text, "{given}");
    }
}

#[test]
fn every_request_with_an_id_is_answered() {
    let project = Project::new();
    project.put("f", "a\n");
    let mut session = Session::start(&project);
    // The ID stands last, where the official TypeScript client puts it.
    let write = |content: &[u8]| {
        let start = br#"{"method":"tools/call","params":{"name":"write","arguments":{"id":1,"path":"g","content":"#;
        [start, content, br#"}},"jsonrpc":"2.0","id":"x,}"}"#].concat()
    };
    let (deep, long) = ("[".repeat(200) + &"]".repeat(200), format!("{:?}", "a".repeat(17 << 20)));
    for (line, id) in [
        (write(br#""\ud83d""#), json!("x,}")),
        (write(b"\"\xff\""), json!("x,}")),
        (write(b"\"a raw\ttab, \\\" and {\""), json!("x,}")),
        (write(b"NaN"), json!("x,}")),
        (write(deep.as_bytes()), json!("x,}")),
        (write(long.as_bytes()), json!("x,}")),
        (br#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"na"#.to_vec(), json!(7)),
        (br#"{"jsonrpc":"1.0","id":7,"method":"ping"}"#.to_vec(), json!(7)),
        (br#"{"jsonrpc":"2.0","id":1.5,"method":"ping"}"#.to_vec(), json!(1.5)),
    ] {
        session.send_line(&line);
        let reply = session.reply();
        assert!(reply["id"] == id && reply["error"]["message"].is_string(), "{reply}");
    }
    session.send(json!([{"jsonrpc": "2.0", "id": 8, "method": "ping"}, {"id": 9}]));
    let batch = session.reply();
    assert_eq!([&batch[0]["id"], &batch[1]["id"]], [8, 9]);

    // Neither of these is a request, so the next answers are those of the reads.
    session.send_line(b"not JSON");
    session.send(json!({"id": 7, "error": "echoed"}));
    for _ in 0..2 {
        session.sent = 20;
        session.post("read", json!({"path": "f"}));
    }
    assert!(session.texts(2).iter().all(|text| text.ends_with("1| a\n")));
    assert_eq!(project.file_count(), 1);
    session.end();
}

#[test]
fn a_read_sees_the_write_before_it() {
    let project = Project::new();
    let mut session = Session::start(&project);
    for number in 0..30 {
        let path = format!("new/{number}");
        session.post("write", json!({"path": path, "content": format!("text {number}\n")}));
        session.post("read", json!({"path": format!("./{path}")}));
        session.post("grep", json!({"pattern": format!("text {number}$")}));
    }
    for (index, text) in session.texts(90).iter().enumerate().filter(|(index, _)| index % 3 > 0) {
        assert!(text.contains(&format!("1| text {}\n", index / 3)), "{text}");
    }
    session.end();
}
