//! Gemini CLI.

use std::env;
use std::path::Path;

use serde_json::{Value, json};

use crate::call::{Edit, Event, Habits};
use crate::host::{Host, folder_in, unknown_reach};
use crate::plan::{Context, Plan, Role, Shared};
use crate::settings::{self, Syntax};

pub(super) static HOST: Host = Host {
    name: "gemini",
    folder: |home| folder_in("GEMINI_CLI_HOME").unwrap_or(home).join(".gemini"),
    plan,
    events: EVENTS,
    edit,
    habits: Habits { guesses: true, ..Habits::PLAIN },
    reach: unknown_reach,
    denial: |reason| json!({"decision": "deny", "reason": reason}),
};

const EVENTS: [&str; 2] = ["BeforeTool", "AfterTool"];
const SETTINGS: Shared = Shared("settings.json", Syntax::JsonWithComments);

fn plan(context: &Context) -> Plan {
    // Gemini blocks the edit if the program is gone. Its shell on Windows may not know `||`.
    let command = format!("{}; exit 0", context.hook_command());
    let mut plan = Plan {
        entries: SETTINGS.hooks(EVENTS, "^(replace|write_file)$", &command),
        notes: vec!["Gemini runs hooks only in the folders that you have told it to trust".into()],
        ..Plan::default()
    };
    if context.mcp {
        plan.entries.push(SETTINGS.entry(
            Role::Default,
            &["mcpServers", "hledit"],
            context.server(),
        ));
    }
    // The project's settings outrank the user's.
    let layers = [Path::new(".gemini"), context.folder]
        .map(|folder| settings::read(&folder.join(SETTINGS.0), SETTINGS.1));
    let is_off =
        |pointer| layers.iter().find_map(|it| it.pointer(pointer)?.as_bool()) == Some(false);
    let mut disabled = layers.iter().filter_map(|it| it["hooksConfig"]["disabled"].as_array());
    if is_off("/hooksConfig/enabled") || disabled.any(|list| list.contains(&json!(command))) {
        plan.obstacles.push("`hooksConfig` in Gemini's settings turns the hook off".into());
    }
    let variable = |name| env::var(name).ok().and_then(|it| it.parse::<bool>().ok());
    let is_distrusted = variable("GEMINI_CLI_TRUST_WORKSPACE").map_or_else(
        || {
            !is_off("/security/folderTrust/enabled")
                && trust_level(context).is_some_and(|it| it == "DO_NOT_TRUST")
        },
        |is_trusted| !is_trusted,
    );
    if is_distrusted || variable("GEMINI_RESTRICTED_MODE") == Some(true) {
        plan.obstacles.push("Gemini does not trust the current folder".into());
    }
    plan
}

/// The longest rule that covers the current folder decides. With none, Gemini asks as it starts.
fn trust_level(context: &Context) -> Option<Value> {
    let (here, rules) =
        (env::current_dir().ok()?, context.settings("trustedFolders.json", SETTINGS.1));
    let covering = rules.as_object()?.iter().filter(|(path, level)| {
        let folder = Path::new(path).ancestors().nth(usize::from(*level == "TRUST_PARENT"));
        folder.and_then(|it| it.canonicalize().ok()).is_some_and(|it| here.starts_with(it))
    });
    covering.max_by_key(|(path, _)| path.len()).map(|(_, level)| level.clone())
}

fn edit(event: &Event) -> Option<Edit> {
    match &*event.tool_name {
        "replace" => event.replace(["file_path", "old_string", "new_string", "allow_multiple"]),
        "write_file" => event.write("file_path"),
        _ => None,
    }
}
