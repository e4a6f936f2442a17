//! The answer to a hook.
//!
//! A hook runs outside the host's sandbox, and the first one before its permission check. So it
//! never allows anything, and writes a file only to mend what the host has just written there.
//! Wherever it does not know, it says nothing, and the edit goes on.

mod after;
mod before;
mod denial;
mod note;
mod patch;
mod replace;
mod scene;

use std::panic;

use serde_json::{Value, json};

use crate::call::Event;
use crate::host::Host;
use scene::Scene;

/// What to print for the event in `input`, if anything. The exit status must be 0 either way.
pub fn answer(host: &Host, input: &[u8]) -> Option<String> {
    let answer = || answer_event(host, &serde_json::from_slice(input).ok()?);
    Some(panic::catch_unwind(answer).ok()??.to_string())
}

fn answer_event(host: &Host, event: &Event) -> Option<Value> {
    let phase = host.events.iter().position(|name| *name == event.hook_event_name)?;
    let edit = (host.edit)(event).filter(|_| !event.tool_target_is_remote)?;
    let scene = Scene::new(host, event, &edit)?;
    if phase == 0 {
        return before::check(&scene).err().map(|denial| (host.denial)(&denial.text(&scene)));
    }
    let told = after::finish(&scene);
    let output =
        json!({"hookEventName": event.hook_event_name, "additionalContext": told.join("\n")});
    (!told.is_empty()).then(|| json!({"hookSpecificOutput": output}))
}
