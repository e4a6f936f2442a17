//! `hledit setup`, in a home folder of its own.
#![cfg(all(unix, feature = "mcp"))]

mod support;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use support::{BINARY, Project};

const HOSTS: [&str; 5] = ["claude", "codex", "gemini", "opencode", "pi"];

/// Settings as people keep them.
const SETTINGS: [(&str, &str); 7] = [
    (".claude/settings.json", r#"{"env":{"KEY":"hush"},"hooks":{"PreToolUse":[]},"sandbox":{}}"#),
    (
        ".codex/hooks.json",
        "{\n\t\"hooks\": {\n\t\t\"PreToolUse\": [{\"hooks\": [{\"command\": \"mine\"}]}]\n\t}\n}",
    ),
    (
        ".codex/config.toml",
        "# mine\r\nkey = 'hush'\r\nsandbox_workspace_write.writable_roots = [\r\n  '/a', # mine\r\n]\r\nhooks = {}",
    ),
    (".gemini/settings.json", "\u{feff}// mine\r\n{\r\n    \"key\": \"hush\" // mine\r\n}\r\n"),
    (".config/opencode/opencode.jsonc", "{\n  /* mine */\n  \"mcp\": {\"other\": \"hush\",},\n}\n"),
    (".pi/agent/mcp.json", ""),
    (".pi/agent/skills/mine/SKILL.md", "mine"),
];

/// The project is also the home folder.
struct Home(Project, Vec<(&'static str, PathBuf)>);

impl Home {
    fn with(files: &[(&str, &str)]) -> Self {
        let project = Project::new();
        files.iter().for_each(|(name, text)| _ = project.put(name, text));
        let variables =
            vec![("HOME", project.path("")), ("PATH", Path::new(BINARY).with_file_name(""))];
        Self(project, variables)
    }

    fn setup(&self, words: &str) -> (i32, String) {
        let mut command = self.0.command(BINARY);
        command.env_clear().envs(self.1.clone()).arg("setup").args(words.split_whitespace());
        let output = command.output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    }

    fn ok(&self, words: &str) -> String {
        let (status, text) = self.setup(words);
        assert_eq!(status, 0, "{words}: {text}");
        text
    }

    /// Every folder, and every file with its text.
    fn contents(&self) -> BTreeMap<PathBuf, Option<String>> {
        let (mut all, mut folders) = (BTreeMap::new(), vec![self.0.path("")]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                folders.extend(path.is_dir().then(|| path.clone()));
                all.insert(path.clone(), fs::read_to_string(path).ok());
            }
        }
        all
    }

    fn change(&self, name: &str, from: &str, to: &str) {
        assert!(self.0.text(name).contains(from), "{}", self.0.text(name));
        self.0.put(name, self.0.text(name).replacen(from, to, 1));
    }
}

#[test]
fn a_second_setup_changes_nothing_and_a_removal_leaves_no_trace() {
    for (host, files) in HOSTS.iter().flat_map(|host| [(host, &[][..]), (host, &SETTINGS)]) {
        let home = Home::with(files);
        let before = home.contents();
        assert!(home.ok(&format!("{host} --mcp --dry-run")).contains("\n+++ b/"));
        assert_eq!(
            (home.setup(&format!("{host} --check")).0, home.contents()),
            (1, before.clone())
        );

        home.ok(host);
        assert!(!home.contents().values().flatten().any(|text| text.contains("\"mcp\"]")));
        home.ok(&format!("{host} --mcp --trust"));
        let after = home.contents();
        for word in ["mine", "hush"] {
            let count = |all: &BTreeMap<_, Option<String>>| {
                all.values().flatten().flat_map(|it| it.matches(word)).count()
            };
            assert_eq!(count(&after), count(&before), "{host} {word}");
        }
        assert!(home.ok(host).ends_with("Nothing to change.\n"));
        home.ok(&format!("{host} --check"));
        assert_eq!(home.contents(), after);

        home.ok(&format!("{host} --remove"));
        assert_eq!(home.contents(), before, "{host}");
        assert_eq!(home.ok(&format!("{host} --remove")), "Nothing to change.\n");
    }
}

#[test]
fn a_removal_keeps_what_the_user_has_added_since() {
    let home = Home::with(&[
        (".gemini/settings.json", "{\n  \"a\": 1\n}\n"),
        (".codex/config.toml", "a = 1\n"),
    ]);
    home.ok("gemini --mcp");
    home.change(".gemini/settings.json", "\"a\": 1", "// why\n  \"a\": 2");
    home.ok("gemini --remove");
    assert_eq!(home.0.text(".gemini/settings.json"), "{\n  // why\n  \"a\": 2\n}\n");

    home.ok("codex --mcp --trust");
    home.change(".codex/config.toml", "writable_roots = [", "writable_roots = [\"/b\", ");
    home.change(".codex/hooks.json", "\"hooks\": {", "\"hooks\": {\"Stop\": [],");
    home.ok("codex --remove");
    assert_eq!(
        home.0.text(".codex/config.toml"),
        "a = 1\n\n[sandbox_workspace_write]\nwritable_roots = [\"/b\"]\n"
    );
    let hooks: Value = home.0.text(".codex/hooks.json").parse().unwrap();
    assert_eq!(hooks, serde_json::json!({"hooks": {"Stop": []}}));
}

#[test]
fn a_removal_takes_our_hook_out_of_a_group_that_the_user_shares() {
    let home = Home::with(&[]);
    home.ok("claude");
    let mine = r#""hooks": [{"type": "command", "command": "mine"},"#;
    home.change(".claude/settings.json", r#""hooks": ["#, mine);
    home.ok("claude --remove");
    let left = home.0.text(".claude/settings.json");
    assert!(left.contains("mine") && !left.contains("hledit"), "{left}");
}

#[test]
fn a_server_that_the_user_registered_stays_theirs() {
    let own = r#"{"mcpServers": {"hledit": {"command": "hledit", "args": ["mcp", "--lsp"]}}}"#;
    let home = Home::with(&[(".pi/agent/mcp.json", own)]);
    for words in ["pi --mcp", "pi --remove"] {
        home.ok(words);
        assert_eq!(home.0.text(".pi/agent/mcp.json"), own);
    }
}

#[test]
fn a_file_that_cannot_be_changed_safely_is_refused_and_nothing_is_written() {
    for (host, name, text) in [
        ("claude", ".claude/settings.json", "{\"a\": 1 \"b\": 2}"),
        ("claude", ".claude/settings.json", "[]"),
        ("claude", ".claude/settings.json", r#"{"hooks": {}, "hooks": {}}"#),
        ("gemini", ".gemini/settings.json", r#"{"hooks": {"AfterTool": 1}}"#),
        ("codex", ".codex/config.toml", "key = \"hush"),
        ("codex", ".codex/config.toml", "sandbox_workspace_write = 1"),
        ("pi", ".pi/agent/extensions/hledit.ts", "// mine"),
    ] {
        let home = Home::with(&[(name, text)]);
        let (before, (status, said)) = (home.contents(), home.setup(host));
        assert!(status == 1 && said.contains(name) && !said.contains("hush"), "{said}");
        assert_eq!(home.contents(), before);
    }
}

#[test]
fn codex_is_trusted_only_when_asked() {
    let home = Home::with(&SETTINGS);
    assert!(home.ok("codex").contains("/hooks"));
    assert!(!home.0.text(".codex/config.toml").contains("trusted_hash"));
    assert_eq!(home.setup("codex --check").0, 1);
    home.ok("codex --trust");
    let config = home.0.text(".codex/config.toml");
    assert!(
        config.contains("hooks.json:pre_tool_use:1:0")
            && config.contains("hooks.json:post_tool_use:0:0")
    );
    assert_eq!(home.ok("codex --check"), "codex     guarded\n");
}

#[test]
fn the_check_fails_when_the_guard_would_not_run() {
    for (host, name, from, to) in [
        ("claude", ".claude/settings.json", "{", r#"{"disableAllHooks": true,"#),
        ("claude", ".claude/settings.json", "Edit|Write", "Edit"),
        ("codex", ".codex/config.toml", "", "features.hooks = false\n"),
        ("codex", ".codex/config.toml", "trusted_hash", "enabled = false\ntrusted_hash"),
        ("gemini", ".gemini/settings.json", "{", r#"{"hooksConfig": {"enabled": false},"#),
        ("opencode", ".config/opencode/plugins/hledit.ts", "tool.execute", "other"),
    ] {
        let home = Home::with(&[]);
        home.ok(&format!("{host} --trust"));
        home.change(name, from, to);
        assert_eq!(home.setup(&format!("{host} --check")).0, 1, "{to}");
        assert!(home.ok("").starts_with(&format!("{host:9} not guarded: ")));
    }
}

#[test]
fn the_setup_follows_the_program_and_the_store() {
    let mut home = Home::with(&[]);
    home.ok("claude");
    let store = home.0.path("other store");
    home.1.extend([("PATH", PathBuf::new()), ("HLEDIT_STATE_DIR", store.clone())]);
    assert_eq!(home.setup("claude --check").0, 1);
    home.ok("claude");
    let settings: Value = home.0.text(".claude/settings.json").parse().unwrap();
    assert_eq!(settings["sandbox"]["filesystem"]["allowWrite"], serde_json::json!([store]));
    let [group] = &settings["hooks"]["PreToolUse"].as_array().unwrap()[..] else {
        panic!("{settings}")
    };
    assert!(group.to_string().contains("/hledit") && store.is_dir());
    home.ok("claude --remove");
    assert!(home.contents().is_empty());
}

#[test]
fn each_hosts_variable_moves_its_folder() {
    let variables = [
        "CLAUDE_CONFIG_DIR",
        "CODEX_HOME",
        "GEMINI_CLI_HOME",
        "OPENCODE_CONFIG_DIR",
        "PI_CODING_AGENT_DIR",
    ];
    for (host, variable) in HOSTS.into_iter().zip(variables) {
        let mut home = Home::with(&[]);
        home.1.extend([(variable, home.0.path("moved")), ("HLEDIT_STATE_DIR", home.0.state())]);
        home.ok(host);
        assert!(home.0.path("moved").is_dir() && home.0.file_count() == 1, "{host}");
    }
}

#[test]
fn settings_behind_a_link_stay_behind_it() {
    let home = Home::with(&[("dotfiles/claude.json", "{}"), (".claude/other", "")]);
    std::os::unix::fs::symlink("../dotfiles/claude.json", home.0.path(".claude/settings.json"))
        .unwrap();
    home.ok("claude");
    assert!(home.0.text("dotfiles/claude.json").contains("hledit hook claude"));
}

#[test]
fn the_hooks_let_an_edit_through_when_hledit_is_gone() {
    let home = Home::with(&[]);
    for (host, name, event) in [
        ("claude", ".claude/settings.json", "PreToolUse"),
        ("codex", ".codex/hooks.json", "PreToolUse"),
        ("gemini", ".gemini/settings.json", "BeforeTool"),
    ] {
        home.ok(host);
        let settings: Value = home.0.text(name).parse().unwrap();
        let command = settings["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap();
        let output =
            home.0.command("/bin/sh").args(["-c", command]).env("PATH", "/nowhere").output();
        assert!(output.unwrap().status.success());
    }
}
