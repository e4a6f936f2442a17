//! `hledit hook`, on inputs that the real hosts sent. The tests write the files as each host does.

mod support;

use std::fs;
use std::io::Write;

use serde_json::{Value, json};
use support::{BINARY, Project};

/// Each recording starts with an edit of `app.py` from `x = 1` to `x = 2`.
const EDITORS: [&str; 6] = ["claude", "codex", "gemini", "opencode", "opencode-gpt", "pi"];

/// In these, a write of `x = 2` follows.
const WRITERS: [&str; 4] = ["claude", "gemini", "opencode", "pi"];

const PATCHERS: [&str; 2] = ["codex", "opencode-gpt"];

struct Call<'p> {
    project: &'p Project,
    host: &'static str,
    events: [Value; 2],
}

impl<'p> Call<'p> {
    /// The recorded call with this index, with each text of `changes` in place of the one before it.
    fn recorded(
        project: &'p Project,
        name: &'static str,
        index: usize,
        changes: &[[&str; 2]],
    ) -> Self {
        let path = format!("{}/tests/recorded/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
        let escaped =
            |text: &str| json!(text).to_string()[1..].strip_suffix('"').unwrap().to_owned();
        let top = project.path("").parent().unwrap().to_str().unwrap().to_owned();
        let text = fs::read_to_string(path).unwrap().replace("/TOP", &escaped(&top));
        let text = changes
            .iter()
            .fold(text, |text, [from, to]| text.replace(&escaped(from), &escaped(to)));
        let events = [0, 1].map(|at| text.lines().nth(2 * index + at).unwrap().parse().unwrap());
        Self { project, host: name.trim_end_matches("-gpt"), events }
    }

    fn edit(project: &'p Project, name: &'static str, old: &str, new: &str) -> Self {
        Self::recorded(project, name, 0, &[["x = 2", "NEW"], ["x = 1", old], ["NEW", new]])
    }

    fn patch(project: &'p Project, name: &'static str, sections: &str) -> Self {
        Self::recorded(
            project,
            name,
            0,
            &[["*** Update File: app.py\n@@\n-x = 1\n+x = 2\n", sections]],
        )
    }

    fn with(mut self, pointer: &str, value: Value) -> Self {
        let (above, key) = pointer.rsplit_once('/').unwrap();
        self.events.iter_mut().for_each(|it| it.pointer_mut(above).unwrap()[key] = value.clone());
        self
    }

    fn answer(&self, event: usize) -> Option<Value> {
        let mut command = self.project.command(BINARY);
        command.env_remove("HLEDIT_CALLER").env_remove("CLAUDE_PROJECT_DIR");
        let mut child = command.args(["hook", self.host]).spawn().unwrap();
        write!(child.stdin.take().unwrap(), "{}", self.events[event]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        (!output.stdout.is_empty()).then(|| support::reply(&output))
    }

    /// The reason, if the first hook denies the call. It may give no other answer.
    fn denial(&self) -> Option<String> {
        let answer = self.answer(0)?;
        let output = &answer["hookSpecificOutput"];
        let (decision, reason) = match self.host {
            "gemini" => (&answer["decision"], &answer["reason"]),
            _ => (&output["permissionDecision"], &output["permissionDecisionReason"]),
        };
        assert_eq!(decision, "deny");
        Some(reason.as_str().unwrap().into())
    }

    fn told(&self) -> String {
        let answer =
            self.answer(1).map(|mut it| it["hookSpecificOutput"]["additionalContext"].take());
        answer.map_or(String::new(), |it| it.as_str().unwrap().into())
    }

    /// Both hooks, with the host writing `written` between them.
    fn run(&self, written: impl AsRef<[u8]>) -> String {
        assert_eq!(self.denial(), None, "{}", self.host);
        self.project.put("app.py", written);
        self.told()
    }
}

fn with_app(content: impl AsRef<[u8]>) -> Project {
    let project = Project::new();
    project.put("app.py", content);
    project
}

fn calls(project: &Project) -> Vec<Value> {
    project.json(&["history", "--json"], "")["calls"].as_array().unwrap().clone()
}

fn undo_last(project: &Project) {
    let id = calls(project)[0]["call_id"].take();
    assert_eq!(project.json(&["undo", id.as_str().unwrap(), "--json"], "")["ok"], true);
}

/// Runs the command that a denial ends in.
#[cfg(unix)]
fn follow(project: &Project, denial: Option<String>) -> Vec<u8> {
    let denial = denial.unwrap();
    let output = project.shell(denial.split_once("instead:\n").expect(&denial).1, "");
    assert!(output.status.success(), "{denial}\n{output:?}");
    fs::read(project.path("app.py")).unwrap()
}

#[test]
fn a_good_edit_goes_on_record_in_silence() {
    for name in EDITORS {
        let project = with_app("x = 1\ny = 1\n");
        let (header, call) =
            (project.header("app.py"), Call::edit(&project, name, "x = 1", "x = 2"));
        assert_eq!(call.run("x = 2\ny = 1\n"), "", "{name}");
        let caller = call.events[0]["session_id"].as_str().unwrap();
        assert!(
            project.stdout(&["diff", "--caller", caller], "").contains("-x = 1\n+x = 2\n"),
            "{name}"
        );
        // Next to a change that is not on record, this would be refused.
        project.stdout(&["edit"], &format!("{header}\nreplace 2:\n+y = 3\n"));
        assert_eq!(project.text("app.py"), "x = 2\ny = 3\n");
        project.stdout(&["undo", "--caller", caller], "");
        assert_eq!(project.text("app.py"), "x = 1\ny = 3\n", "{name}");
    }
}

#[test]
fn twins_are_denied_with_rows_only_where_the_model_may_read() {
    for name in EDITORS {
        let project = with_app("x = 1\nprivate\nx = 1\n");
        let denial = Call::edit(&project, name, "x = 1", "x = 2").denial().unwrap();
        assert!(
            denial.contains("ambiguous") && (name == "pi" || denial.contains("lines 1, 3")),
            "{denial}"
        );
        assert_eq!(denial.contains("private"), name == "pi", "{denial}");
        assert!(!project.state().exists());
    }
}

#[test]
fn codex_shows_what_its_sandbox_lets_be_read() {
    let project = with_app("x = 1\nprivate\nx = 1\n");
    let elsewhere = with_app("x = 1\nx = 1\n");
    let denial = |access: &str, cwd: &Project| {
        let entries = json!([
            {"path": {"type": "special", "value": {"kind": "root"}}, "access": "read"},
            {"path": {"type": "glob_pattern", "pattern": "**/app.*"}, "access": access},
        ]);
        let profile =
            json!({"type": "managed", "file_system": {"type": "restricted", "entries": entries}});
        let turn = json!({"type": "turn_context", "payload": {"cwd": project.path(""), "permission_profile": profile}});
        let later = json!({"type": "event_msg", "payload": [{"type": "turn_context"}, "x".repeat(700_000)]});
        let transcript = project.put("../transcript", format!("{turn}\n{later}\n"));
        let call = Call::edit(&project, "codex", "x = 1", "x = 2");
        call.with("/transcript_path", json!(transcript)).with("/cwd", json!(cwd.path(""))).denial()
    };
    assert!(denial("read", &project).unwrap().contains("2| private"));
    assert_eq!(denial("deny", &project), None);
    assert_eq!(denial("read", &elsewhere), None);
}

#[test]
#[cfg(unix)]
fn a_denial_for_an_encoding_gives_a_command_that_works() {
    for name in EDITORS {
        let project = with_app(b"# caf\xe9\r\nx = 1");
        let denial = Call::edit(&project, name, "x = 1", "x = '$é'").denial();
        assert_eq!(follow(&project, denial), b"# caf\xe9\r\nx = '$\xe9'", "{name}");

        let project = with_app("x = 1\n");
        project.put(".editorconfig", "[*]\ncharset = latin1\n");
        assert_eq!(follow(&project, Call::edit(&project, name, "x = 1", "é").denial()), b"\xe9\n");
    }
    for name in WRITERS {
        let project = with_app(b"\xe9\r\n");
        let denial = Call::recorded(&project, name, 1, &[["x = 2", "'à'"]]).denial();
        assert_eq!(follow(&project, denial), b"'\xe0'\r\n", "{name}");
    }
}

#[test]
fn only_claude_keeps_utf16() {
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let project = with_app(utf16("\u{feff}x = 1\r\n"));
    assert!(Call::edit(&project, "pi", "x = 1", "x = 2").denial().unwrap().contains("UTF-16"));
    Call::recorded(&project, "claude", 1, &[]).run(utf16("\u{feff}x = 2\n"));
    assert_eq!(fs::read(project.path("app.py")).unwrap(), utf16("\u{feff}x = 2\r\n"));
    assert_eq!(calls(&project).len(), 1);

    let project = with_app(utf16("\u{feff}x = 1\r\n"));
    assert!(Call::recorded(&project, "claude", 1, &[]).run("x = 2\n").contains("UTF-16"));
    assert_eq!(project.text("app.py"), "x = 2\n");
    undo_last(&project);
    assert_eq!(fs::read(project.path("app.py")).unwrap(), utf16("\u{feff}x = 1\r\n"));
}

#[test]
fn a_write_that_only_changes_the_endings_stands() {
    let project = with_app("x = 2\r\n");
    assert!(Call::recorded(&project, "claude", 1, &[]).run("x = 2\n").contains("had CRLF"));
    assert_eq!(project.text("app.py"), "x = 2\n");
}

#[test]
fn a_new_file_is_recorded_as_the_host_wrote_it() {
    let project = Project::new();
    project.put(".gitattributes", "* eol=crlf\n");
    assert_eq!(Call::recorded(&project, "claude", 1, &[]).run("x = 2\n"), "");
    undo_last(&project);
    assert!(!project.path("app.py").exists());
}

#[test]
fn a_loose_patch_is_not_told_of_journals() {
    let project = with_app("x = 1\n");
    let call = Call::patch(&project, "codex", "*** Update File: app.py\n@@\n-x = 1 \n+x = 2\n");
    assert!(!call.run("x = 2\n").contains("journal"));
}

#[test]
#[cfg(unix)]
fn what_the_host_would_place_elsewhere_is_denied() {
    for name in PATCHERS {
        for (text, hunk, wanted) in [
            ("a\nb\n", "@@ a\n+new\n", "a\nnew\nb\n"),
            ("if a:\n    b\n", "@@\n-b\n+c\n", "if a:\n    c\n"),
        ] {
            let project = with_app(text);
            let denial =
                Call::patch(&project, name, &format!("*** Update File: app.py\n{hunk}")).denial();
            assert_eq!(follow(&project, denial), wanted.as_bytes(), "{name}");
        }
    }
    let project = with_app("a = 1  # why\nb = 2\n");
    assert_eq!(
        follow(&project, Call::edit(&project, "claude", "  # why", "").denial()),
        b"a = 1\nb = 2\n"
    );
    assert_eq!(Call::edit(&project, "claude", "a = 1", "").run("b = 2\n"), "");
    assert_eq!(calls(&project).len(), 2);

    let all =
        Call::edit(&project, "opencode", "2", "'$$'").with("/tool_input/replaceAll", json!(true));
    assert_eq!(follow(&project, all.denial()), b"b = '$$'\n");
}

#[test]
fn a_near_miss_is_denied_where_the_host_would_guess() {
    for name in ["gemini", "opencode"] {
        let project = with_app("a = 1  \nprivate = 2\nc = 3\n");
        let denial = Call::edit(&project, name, "a = 1\nprivat = 2\nc = 3", "").denial().unwrap();
        assert!(denial.contains("guess") && !denial.contains("private"), "{denial}");
        Call::edit(&project, name, "a = 1\nprivate = 2", "b = 2").run("b = 2\nc = 3\n");
        assert_eq!(calls(&project).len(), 1);
    }
    assert_eq!(Call::edit(&with_app("a\n"), "pi", "b", "c").denial(), None);
}

#[test]
fn endings_the_bom_and_the_final_newline_are_put_back() {
    let before = "\u{feff}a = 0\r\nx = 1\nb = 0\r\nc = 0";
    for name in EDITORS {
        let project = with_app(before);
        let told = Call::edit(&project, name, "x = 1", "x = 2")
            .run("a = 0\r\nx = 2\r\nb = 0\r\nc = 0\r\n");
        assert!(
            told.contains("line endings and BOM and final newline") && !told.contains("warning"),
            "{told}"
        );
        assert_eq!(project.text("app.py"), before.replace('1', "2"));
        undo_last(&project);
        assert_eq!(project.text("app.py"), before);
    }
    for name in WRITERS {
        let project = with_app("x = 1\r\n");
        assert!(Call::recorded(&project, name, 1, &[]).run("x = 2\n").contains("line endings"));
        assert_eq!(project.text("app.py"), "x = 2\r\n");
        // These endings were asked for.
        let project = with_app("x = 1\n");
        assert!(
            !Call::recorded(&project, name, 1, &[["x = 2\n", "x = 2\r\n"]])
                .run("x = 2\r\n")
                .contains("put")
        );
        assert_eq!(project.text("app.py"), "x = 2\r\n");
    }
}

#[test]
#[cfg(feature = "syntax")]
fn the_model_hears_every_warning() {
    for name in EDITORS {
        let project = with_app("x = 1\n");
        let told = Call::edit(&project, name, "x = 1", "x = (").run("x = (\n");
        assert!(told.to_lowercase().contains("syntax error"), "{name}: {told}");
    }
    let project = with_app("x = 1  \n");
    assert!(
        Call::edit(&project, "codex", "x = 1", "x = 2").run("x = 2\n").contains("matched loosely")
    );
}

#[test]
fn a_file_that_another_has_written_too_is_an_outside_change() {
    let project = with_app("a = 1\r\nb = 1\r\n");
    let [first, second] = ["a", "b"].map(|name| {
        let call = Call::edit(&project, "pi", &format!("{name} = 1"), &format!("{name} = ("));
        call.with("/tool_use_id", json!(name))
    });
    assert_eq!((first.denial(), second.denial()), (None, None));
    project.put("app.py", "a = (\nb = (\n");
    for told in [first.told(), second.told()] {
        assert_eq!(told.to_lowercase().contains("syntax error"), cfg!(feature = "syntax"));
    }
    assert_eq!((project.text("app.py"), calls(&project).len()), ("a = (\nb = (\n".into(), 0));
}

#[test]
fn an_edit_that_the_host_did_not_make_is_not_made_for_it() {
    let project = with_app("x = 1");
    assert_eq!(Call::edit(&project, "pi", "x = 1", "x = 1\n").run("x = 1"), "");
    let failed = Call::edit(&project, "gemini", "x = 1", "x = 2")
        .with("/tool_response", json!({"error": {}}));
    assert_eq!(failed.run("x = 2\n"), "");
    assert_eq!((project.text("app.py"), calls(&project).len()), ("x = 2\n".into(), 0));
}

#[test]
fn a_patch_of_several_files_is_one_call() {
    let sections = "*** Add File: new\n+n\n*** Delete File: gone\n*** Update File: old\n*** Move to: moved\n@@\n-o\n+m\n\
                    *** Update File: app.py\n@@\n-x = 1\n+x = 3\n*** Update File: app.py\n@@\n-x = 3\n+x = 2\n";
    let project = with_app("x = 1\n");
    let [gone, old] = [("gone", "g\n"), ("old", "o")].map(|(name, text)| project.put(name, text));
    let call = Call::patch(&project, "codex", sections);
    assert_eq!(call.denial(), None);
    [gone, old].iter().try_for_each(fs::remove_file).unwrap();
    _ = [("new", "n\n"), ("moved", "m\n"), ("app.py", "x = 2\n")]
        .map(|(name, text)| project.put(name, text));
    assert!(call.told().contains("moved: This tool changed the file's final newline"));
    assert!(calls(&project)[0]["files"].to_string().contains(r#""renamed_from":"old""#));
    undo_last(&project);
    assert_eq!(["app.py", "gone", "old"].map(|name| project.text(name)), ["x = 1\n", "g\n", "o"]);
    assert_eq!(project.file_count(), 3);
}

#[test]
fn a_patch_inside_a_longer_command_is_guarded() {
    let project = with_app("x = 1\nx = 1\n");
    assert!(Call::recorded(&project, "codex", 1, &[]).denial().is_some());
    project.put("app.py", "x = 1");
    Call::recorded(&project, "codex", 1, &[]).run("x = 2\n");
    assert_eq!((project.text("app.py"), calls(&project).len()), ("x = 2".into(), 1));
}

#[test]
fn protected_and_outside_paths_are_left_alone() {
    for name in EDITORS {
        for path in [".env", ".git/config", ".claude/settings.json", "../outside"] {
            let project = Project::new();
            let call = Call::recorded(&project, name, 0, &[["app.py", path]]);
            project.put(path, "x = 1\nx = 1\n");
            assert_eq!(call.denial(), None, "{name} {path}");
            project.put(path, "x = 1\r\n");
            assert_eq!(call.denial(), None);
            project.put(path, "x = 2\n");
            assert_eq!((call.told(), project.text(path)), (String::new(), "x = 2\n".into()));
            assert!(calls(&project).is_empty());
        }
    }
}

#[test]
fn forget_takes_the_note_of_an_edit_that_was_never_made() {
    let project = with_app("x = 1\n");
    assert_eq!(Call::edit(&project, "claude", "x = 1", "x = 2").denial(), None);
    assert_eq!(project.json(&["forget", "app.py", "--json"], "")["versions"], 1);
}

#[test]
fn nothing_unknown_stops_an_edit() {
    let project = with_app("x = 1\nx = 1\n");
    for (args, input) in [
        (&["hook"][..], ""),
        (&["hook", "--root"], ""),
        (&["hook", "another"], "{}"),
        (&["hook", "claude", "--new-flag"], "not JSON"),
        (&["hook", "gemini"], "[]"),
    ] {
        let output = project.run(args, input);
        assert!(output.status.success() && output.stdout.is_empty(), "{output:?}");
    }
    for name in EDITORS {
        for (pointer, value) in [
            ("/tool_name", json!("other")),
            ("/hook_event_name", json!("Stop")),
            ("/tool_input", json!(3)),
            ("/cwd", json!("nowhere")),
            ("/tool_target_is_remote", json!(true)),
        ] {
            assert_eq!(Call::recorded(&project, name, 0, &[]).with(pointer, value).answer(0), None);
        }
    }
}
