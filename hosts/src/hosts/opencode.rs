//! opencode. It has no command hooks, so a plugin passes its events on.

use std::path::PathBuf;

use serde_json::json;

use crate::call::{Edit, Event, Habits};
use crate::host::{Host, TOOL_USE, deny_tool_use, folder_in, unknown_reach};
use crate::plan::{Context, Plan, Role, Shared, unasked_server_note};
use crate::settings::Syntax;

pub(super) static HOST: Host = Host {
    name: "opencode",
    folder,
    plan,
    events: TOOL_USE,
    edit,
    habits: Habits {
        guesses: true,
        expands_dollars: true,
        patches_raw_lines: true,
        ..Habits::PLAIN
    },
    reach: unknown_reach,
    denial: deny_tool_use,
};

fn folder(home: PathBuf) -> PathBuf {
    let base = folder_in("XDG_CONFIG_HOME").unwrap_or(home.join(".config"));
    folder_in("OPENCODE_CONFIG_DIR").unwrap_or(base.join("opencode"))
}

fn plan(context: &Context) -> Plan {
    let has_jsonc = context.folder.join("opencode.jsonc").exists();
    let config = Shared(if has_jsonc { "opencode.jsonc" } else { "opencode.json" }, Syntax::Jsonc);
    let server = json!({"type": "local", "command": [context.program, "mcp"]});
    let server = context.mcp.then(|| config.entry(Role::Default, &["mcp", "hledit"], server));
    let is_pure = std::env::var("OPENCODE_PURE").is_ok_and(|it| it == "1" || it == "true");
    Plan {
        files: vec![(
            "plugins/hledit.ts",
            context.plugin(include_str!("../../plugins/opencode.ts")),
        )],
        entries: Vec::from_iter(server),
        obstacles: Vec::from_iter(is_pure.then(|| "OPENCODE_PURE turns plugins off".into())),
        notes: Vec::from_iter(unasked_server_note(context)),
        ..Plan::default()
    }
}

fn edit(event: &Event) -> Option<Edit> {
    match &*event.tool_name {
        "edit" => event.replace(["filePath", "oldString", "newString", "replaceAll"]),
        "write" => event.write("filePath"),
        "apply_patch" => {
            Some(Edit::Patch { text: event.argument("patchText")?, folder: event.cwd.clone() })
        }
        _ => None,
    }
}
