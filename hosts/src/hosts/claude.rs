//! Claude Code.

use std::path::PathBuf;

use serde_json::json;

use crate::call::{Edit, Event, Habits, Reach};
use crate::host::{Host, TOOL_USE, deny_tool_use, folder_in};
use crate::plan::{Context, Plan, Role, Shared};
use crate::settings::{self, Syntax};

pub(super) static HOST: Host = Host {
    name: "claude",
    folder: |home| folder_in("CLAUDE_CONFIG_DIR").unwrap_or(home.join(".claude")),
    plan,
    events: TOOL_USE,
    edit,
    habits: Habits { deletes_next_break: true, keeps_utf16: true, ..Habits::PLAIN },
    reach,
    denial: deny_tool_use,
};

const SETTINGS: Shared = Shared("settings.json", Syntax::Json);

/// A skill's folder with these files is a plugin. That spares `~/.claude.json`, which a running
/// Claude Code rewrites all the time.
const MANIFEST: Shared = Shared("skills/hledit/.claude-plugin/plugin.json", Syntax::Json);
const SERVERS: Shared = Shared("skills/hledit/.mcp.json", Syntax::Json);

const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

fn plan(context: &Context) -> Plan {
    // An hledit that is too old to have the verb would exit 2, and so block every edit.
    let command = format!("{} || exit 0", context.hook_command());
    let mut entries = SETTINGS.hooks(TOOL_USE, "Edit|Write", &command);
    let writable = ["sandbox", "filesystem", "allowWrite"];
    entries.extend(context.store.map(|store| SETTINGS.entry(Role::Item, &writable, json!(store))));
    if context.mcp {
        entries.push(MANIFEST.entry(Role::Default, &["name"], json!("hledit")));
        entries.push(SERVERS.entry(Role::Default, &["mcpServers", "hledit"], context.server()));
    }
    Plan { entries, obstacles: Vec::from_iter(obstacle(context)), ..Plan::default() }
}

fn obstacle(context: &Context) -> Option<String> {
    // The first that has a setting decides it.
    let files = [
        PathBuf::from(MANAGED_FOLDER).join("managed-settings.json"),
        ".claude/settings.local.json".into(),
        ".claude/settings.json".into(),
        context.folder.join(SETTINGS.0),
    ];
    let set_in = |key: &str, files: &[PathBuf]| {
        let value = |file| settings::read(file, Syntax::Json)[key].as_bool();
        let (file, is_set) = files.iter().find_map(|file| Some((file, value(file)?)))?;
        is_set.then(|| format!("{} sets {key}", file.display()))
    };
    set_in("allowManagedHooksOnly", &files[..1]).or_else(|| set_in("disableAllHooks", &files))
}

fn edit(event: &Event) -> Option<Edit> {
    match &*event.tool_name {
        "Edit" => event.replace(["file_path", "old_string", "new_string", "replace_all"]),
        "Write" => event.write("file_path"),
        _ => None,
    }
}

/// The event's `cwd` follows the shell into subfolders, and into working trees elsewhere.
fn reach(event: &Event) -> Reach {
    let project = folder_in("CLAUDE_PROJECT_DIR").filter(|folder| event.cwd.starts_with(folder));
    Reach { folder: project.unwrap_or_else(|| event.cwd.clone()), sandbox: None }
}
