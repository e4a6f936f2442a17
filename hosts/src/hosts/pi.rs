//! Pi. It has no command hooks, so an extension passes its events on.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::call::{Edit, Event, Habits, Reach, Replace};
use crate::host::{Host, TOOL_USE, deny_tool_use, folder_in};
use crate::plan::{Context, Plan, Role, Shared, unasked_server_note};
use crate::sandbox::Sandbox;
use crate::settings::Syntax;

pub(super) static HOST: Host = Host {
    name: "pi",
    folder,
    plan,
    events: TOOL_USE,
    edit,
    habits: Habits::PLAIN,
    // Pi has no rules for reading.
    reach: |event| Reach { folder: event.cwd.clone(), sandbox: Some(Sandbox::open()) },
    denial: deny_tool_use,
};

const EXTENSION: &str = "extensions/hledit.ts";
const SERVERS: Shared = Shared("mcp.json", Syntax::Json);

fn folder(home: PathBuf) -> PathBuf {
    let folder = folder_in("PI_CODING_AGENT_DIR").unwrap_or("~/.pi/agent".into());
    folder.strip_prefix("~").map_or(folder.clone(), |rest| home.join(rest))
}

fn plan(context: &Context) -> Plan {
    let mut server = context.server();
    // Without this, only scripts reach the tools.
    server["exposure"] = json!("direct");
    let keys = ["mcpServers", "hledit"];
    let settings = context.settings("settings.json", Syntax::Json);
    let listed = settings["extensions"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let off = listed.filter(|it| it.starts_with(['-', '!']) && it.ends_with("hledit.ts"));
    Plan {
        files: vec![(EXTENSION, context.plugin(include_str!("../../plugins/pi.ts")))],
        entries: Vec::from_iter(context.mcp.then(|| SERVERS.entry(Role::Default, &keys, server))),
        obstacles: off
            .map(|it| format!("Pi's settings turn the extension off, by {it:?}"))
            .collect(),
        notes: Vec::from_iter(unasked_server_note(context)),
        ..Plan::default()
    }
}

fn edit(event: &Event) -> Option<Edit> {
    match &*event.tool_name {
        "edit" => {
            let pairs = event.tool_input["edits"].as_array()?.iter().map(|edit| {
                Some((edit["oldText"].as_str()?.to_owned(), edit["newText"].as_str()?.to_owned()))
            });
            let (path, pairs) = (event.argument("path")?, pairs.collect::<Option<_>>()?);
            Some(Edit::Replace(Replace { path, pairs, all: false }))
        }
        "write" => event.write("path"),
        _ => None,
    }
}
