//! What a host's folder must hold for the guard to run.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::settings::{self, Syntax};

/// Every file that is wholly ours says this.
pub(crate) const SIGNATURE: &str = "Written by `hledit setup`";

/// What a plan is made from.
pub(crate) struct Context<'a> {
    pub host: &'static str,
    /// The host's folder of settings.
    pub folder: &'a Path,
    /// The name or the path by which the host starts hledit.
    pub program: &'a str,
    pub store: Option<&'a str>,
    pub mcp: bool,
    pub trust: bool,
}

impl Context<'_> {
    /// The settings in a file of the host's folder; null if there are none to be read.
    pub fn settings(&self, name: &str, syntax: Syntax) -> Value {
        settings::read(&self.folder.join(name), syntax)
    }

    /// The shell command that runs the hook.
    pub fn hook_command(&self) -> String {
        // Windows has three shells, and double quotes are all that they share.
        let program = match cfg!(windows) {
            true if self.program.contains(' ') => format!("\"{}\"", self.program).into(),
            true => self.program.replace('\\', "/").into(),
            false => shlex::try_quote(self.program).unwrap_or_default(),
        };
        format!("{program} hook {}", self.host)
    }

    /// The MCP server, as most hosts describe one.
    pub fn server(&self) -> Value {
        json!({"command": self.program, "args": ["mcp"]})
    }

    /// A plugin as one file, with the module that it imports written into it.
    pub fn plugin(&self, source: &str) -> String {
        let shared = include_str!("../plugins/hook.ts")
            .replace("\nexport ", "\n")
            .replace("PROGRAM = \"hledit\"", &format!("PROGRAM = {}", json!(self.program)));
        let source = source.replace("import { hook } from \"./hook.ts\";\n", "");
        format!("// {SIGNATURE}, which replaces any change.\n\n{shared}\n{source}")
    }
}

#[derive(Default)]
pub(crate) struct Plan {
    /// Files that are wholly ours, by their paths from the host's folder.
    pub files: Vec<(&'static str, String)>,
    pub entries: Vec<Entry>,
    /// What would still keep the guard from running, and how to mend that.
    pub obstacles: Vec<String>,
    /// What else the user should know after a setup.
    pub notes: Vec<String>,
    /// The same, after a removal.
    pub removal_notes: Vec<String>,
}

/// A file of settings in the host's folder, which others write too.
#[derive(Clone, Copy)]
pub(crate) struct Shared(pub &'static str, pub Syntax);

impl Shared {
    pub fn entry(self, role: Role, keys: &[&str], value: Value) -> Entry {
        let keys = keys.iter().map(|&key| key.to_owned()).collect();
        Entry { file: self.0.to_owned(), syntax: self.1, role, keys, value }
    }

    /// A group with one hook for each of `events`.
    pub fn hooks(self, events: [&str; 2], matcher: &str, command: &str) -> Vec<Entry> {
        let group = json!({"matcher": matcher, "hooks": [{"type": "command", "command": command}]});
        events.map(|event| self.entry(Role::Hook, &["hooks", event], group.clone())).into()
    }
}

/// One thing that is added to a shared file.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub file: String,
    pub syntax: Syntax,
    pub role: Role,
    pub keys: Vec<String>,
    pub value: Value,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Role {
    /// An item of the list at the keys.
    Item,
    /// The same, but any group that only runs our hook counts as an older form of it.
    Hook,
    /// The value at the keys, unless the user has put one there.
    Default,
    /// The value at the keys, whatever is there.
    Override,
}

impl Entry {
    pub fn is_item(&self) -> bool {
        matches!(self.role, Role::Item | Role::Hook)
    }

    /// Where this item stands in its list in `settings`.
    pub fn position(&self, settings: &Value) -> Option<usize> {
        let list = settings::at(settings, &self.keys)?.as_array()?;
        let only_runs_ours = |group: &Value| {
            group["hooks"].as_array().is_some_and(|it| matches!(&it[..], [hook] if is_ours(hook)))
        };
        list.iter()
            .position(|it| *it == self.value || self.role == Role::Hook && only_runs_ours(it))
    }

    /// A group in which the user has put hooks beside ours: its position, and the group without ours.
    pub fn shared_group(&self, settings: &Value) -> Option<(usize, Value)> {
        let list = settings::at(settings, &self.keys).filter(|_| self.role == Role::Hook)?;
        list.as_array()?.iter().cloned().enumerate().find_map(|(index, mut group)| {
            let hooks = group.get_mut("hooks")?.as_array_mut().filter(|it| it.len() > 1)?;
            hooks.remove(hooks.iter().position(is_ours)?);
            Some((index, group))
        })
    }
}

fn is_ours(hook: &Value) -> bool {
    let words = hook["command"].as_str().and_then(shlex::split).unwrap_or_default();
    let is_hledit = |program: &str| Path::new(program).file_stem() == Some("hledit".as_ref());
    matches!(&words[..], [program, verb, ..] if is_hledit(program) && verb == "hook")
}

/// For a host that starts the server without asking.
pub(crate) fn unasked_server_note(context: &Context) -> Option<String> {
    let host = context.host;
    context.mcp.then(|| {
        format!("{host} runs MCP tools without asking, and its rules for files do not bind them")
    })
}
