//! Codex.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use hledit_core::Revision;
use memchr::memmem;
use serde_json::{Value, json};

use crate::call::{Edit, Event, Habits, Reach};
use crate::host::{Host, TOOL_USE, deny_tool_use, folder_in, unknown_reach};
use crate::plan::{Context, Plan, Role, Shared};
use crate::sandbox::Sandbox;
use crate::settings::{self, Syntax};
use crate::shell;

pub(super) static HOST: Host = Host {
    name: "codex",
    folder,
    plan,
    events: TOOL_USE,
    edit,
    habits: Habits::PLAIN,
    reach,
    denial: deny_tool_use,
};

const HOOKS: Shared = Shared("hooks.json", Syntax::Json);
const CONFIG: Shared = Shared("config.toml", Syntax::Toml);

/// Inside a longer command, `apply_patch` fires only the shell's hooks.
const MATCHER: &str = "apply_patch|Bash";

const HOW_TO_TRUST: &str = "Codex skips a hook until you trust it: start codex, enter /hooks, and trust both of hledit's. \
     Where nobody can answer, add --trust to the setup";

/// Codex resolves the variable's folder, and the keys of trust have the result in them.
fn folder(home: PathBuf) -> PathBuf {
    match folder_in("CODEX_HOME") {
        Some(folder) if cfg!(unix) => folder.canonicalize().unwrap_or(folder),
        folder => folder.unwrap_or(home.join(".codex")),
    }
}

fn plan(context: &Context) -> Plan {
    // An hledit that is too old to have the verb would exit 2, and so block every edit.
    let command = format!("{} || exit 0", context.hook_command());
    let mut plan = Plan { entries: HOOKS.hooks(TOOL_USE, MATCHER, &command), ..Plan::default() };
    trust(context, &command, &mut plan);
    let roots = ["sandbox_workspace_write", "writable_roots"];
    plan.entries.extend(context.store.map(|store| CONFIG.entry(Role::Item, &roots, json!(store))));
    if context.mcp {
        // A server gets only the variables that it names, and must find the shell's store.
        let variables = json!(["HLEDIT_STATE_DIR", "XDG_STATE_HOME"]);
        let mut server = context.server();
        server["env_vars"] = variables.clone();
        plan.entries.extend([
            CONFIG.entry(Role::Default, &["mcp_servers", "hledit"], server),
            CONFIG.entry(Role::Default, &["mcp_servers", "hledit", "env_vars"], variables),
        ]);
    }
    let files = [Path::new(".codex").join(CONFIG.0), context.folder.join(CONFIG.0)];
    let switch = files.iter().find_map(|file| {
        let features = &settings::read(file, CONFIG.1)["features"];
        Some((file, features["hooks"].as_bool().or(features["codex_hooks"].as_bool())?))
    });
    if let Some((file, false)) = switch {
        plan.obstacles.push(format!("{} turns hooks off, under [features]", file.display()));
    }
    plan
}

/// Codex knows a hook by its place in the file, and trusts it by a hash of its definition.
fn trust(context: &Context, command: &str, plan: &mut Plan) {
    let (hooks, config) =
        (context.settings(HOOKS.0, HOOKS.1), context.settings(CONFIG.0, CONFIG.1));
    for (entry, event) in plan.entries.clone().iter().zip(["pre_tool_use", "post_tool_use"]) {
        let groups =
            settings::at(&hooks, &entry.keys).and_then(Value::as_array).map_or(0, Vec::len);
        let index = entry.position(&hooks).unwrap_or(groups);
        let key = format!("{}:{event}:{index}:0", context.folder.join(HOOKS.0).display());
        let hook = json!({"async": false, "command": command, "timeout": 600, "type": "command"});
        let definition = json!({"event_name": event, "hooks": [hook], "matcher": MATCHER});
        let hash = json!(format!("sha256:{}", Revision::of(definition.to_string()).hex()));
        let state = &config["hooks"]["state"][&key];
        if state["enabled"] == false {
            plan.obstacles.push("a hook of hledit's is turned off: enter /hooks in codex".into());
        }
        if context.trust {
            let keys = ["hooks", "state", &key, "trusted_hash"];
            plan.entries.push(CONFIG.entry(Role::Override, &keys, hash));
        } else if state["trusted_hash"] != hash {
            plan.obstacles.push(HOW_TO_TRUST.into());
        }
        if index + 1 < groups {
            plan.removal_notes = vec![
                "hooks that came after hledit's have moved up, so Codex skips them until you trust them again in /hooks".into(),
            ];
        }
    }
    plan.obstacles.dedup();
}

fn edit(event: &Event) -> Option<Edit> {
    let command = event.argument("command")?;
    let (text, folder) = match &*event.tool_name {
        "apply_patch" => (command, PathBuf::new()),
        "Bash" => shell::patches(&command)?,
        _ => return None,
    };
    Some(Edit::Patch { text, folder: event.cwd.join(folder) })
}

/// The event's `cwd` is any folder that the model chose. Codex's own, and its sandbox, are in the
/// transcript.
fn reach(event: &Event) -> Reach {
    let known = event.transcript_path.as_deref().and_then(last_turn).and_then(|turn| {
        let folder = PathBuf::from(turn["cwd"].as_str()?);
        let sandbox = Sandbox::of_codex(&turn["permission_profile"], &folder);
        // A command's second hook comes even if its patch was never applied, and the command can
        // forge the note. It must not get the hook to write where it cannot.
        let is_command = event.tool_name == "Bash";
        let sandbox = sandbox.map(|it| if is_command { it.writable_part() } else { it });
        Some(Reach { folder, sandbox })
    });
    known.unwrap_or_else(|| unknown_reach(event))
}

/// The settings of the last turn. A transcript can be long, so it is read from its end.
fn last_turn(transcript: &Path) -> Option<Value> {
    let len = transcript.metadata().ok().filter(|it| it.is_file())?.len();
    let (mut file, mut end, mut cut_line) = (File::open(transcript).ok()?, len, Vec::new());
    let finder = memmem::Finder::new(br#""type":"turn_context""#);
    while end > 0 {
        let start = end.saturating_sub((cut_line.len() as u64).max(256 << 10));
        let mut block = vec![0; (end - start) as usize];
        file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut block)).ok()?;
        block.append(&mut cut_line);
        let whole =
            if start == 0 { 0 } else { memchr::memchr(b'\n', &block).unwrap_or(block.len()) };
        let lines = &block[whole..];
        let turns = finder.find_iter(lines).filter_map(|at| {
            let line = &lines[memchr::memrchr(b'\n', &lines[..at]).unwrap_or(0)..];
            let record: Value =
                serde_json::Deserializer::from_slice(line).into_iter().next()?.ok()?;
            (record["type"] == "turn_context").then_some(record)
        });
        if let Some(mut record) = turns.last() {
            return Some(record["payload"].take());
        }
        block.truncate(whole);
        (end, cut_line) = (start, block);
    }
    None
}
