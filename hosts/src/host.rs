//! What must be known of a host.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::call::{Edit, Event, Habits, Reach};
use crate::plan::{Context, Plan};

/// An agent host.
pub struct Host {
    /// Its name on the command line, which is also that of its program.
    pub name: &'static str,
    /// Its folder of settings, given the home folder.
    pub(crate) folder: fn(PathBuf) -> PathBuf,
    pub(crate) plan: fn(&Context) -> Plan,
    /// The names of its events before and after a tool runs.
    pub(crate) events: [&'static str; 2],
    /// The edit that a tool call asks for, if it is one.
    pub(crate) edit: fn(&Event) -> Option<Edit>,
    pub(crate) habits: Habits,
    pub(crate) reach: fn(&Event) -> Reach,
    /// The answer that stops a call, given the reason.
    pub(crate) denial: fn(&str) -> Value,
}

/// The events of most hosts.
pub(crate) const TOOL_USE: [&str; 2] = ["PreToolUse", "PostToolUse"];

/// The denial that goes with [`TOOL_USE`].
pub(crate) fn deny_tool_use(reason: &str) -> Value {
    json!({"hookSpecificOutput": {
        "hookEventName": TOOL_USE[0],
        "permissionDecision": "deny",
        "permissionDecisionReason": reason,
    }})
}

/// The reach of a host that has rules for reading which a hook cannot see.
pub(crate) fn unknown_reach(event: &Event) -> Reach {
    Reach { folder: event.cwd.clone(), sandbox: None }
}

/// The folder that an environment variable names.
pub(crate) fn folder_in(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|folder| !folder.is_empty()).map(Into::into)
}
