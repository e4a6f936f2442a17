//! What the two hooks add to one edit by a host's own editor.

use std::cell::Cell;

use serde_json::json;

use crate::bench::{Bench, FILE, Outcome, medians};

pub fn table(bench: &Bench) -> Outcome {
    println!("\n| Both hooks, 30 KB of Python | Time |\n|---|---|");
    let text = bench.modules(FILE, &bench.sources, 30_000)?;
    let is_unique = |line: &&str| line.starts_with("def ") && text.matches(line).count() == 1;
    let old = text.lines().rfind(is_unique).ok_or("the sample has no function")?;
    let round = Cell::new(0);
    let both = |host: &str, final_newline: &str| {
        // A new row each time, so that a new version is stored each time.
        let row = format!("# inserted {}", round.replace(round.get() + 1));
        let new = format!("{row}\n{old}");
        let patch =
            format!("*** Begin Patch\n*** Update File: {FILE}\n@@\n+{row}\n {old}\n*** End Patch");
        let (tool, input) = match host {
            "codex" => ("apply_patch", json!({"command": patch})),
            _ => ("Edit", json!({"file_path": FILE, "old_string": old, "new_string": new})),
        };
        let hook = |event: &str| {
            let event = json!({"hook_event_name": event, "session_id": "bench", "cwd": bench.path(""), "tool_name": tool, "tool_input": input, "tool_use_id": row});
            bench.run(&bench.ours, &["hook", host], &event.to_string())
        };
        bench.put(&[text.trim_end(), final_newline].concat())?;
        let first = hook("PreToolUse")?.milliseconds;
        bench.put(&(text.trim_end().replacen(old, &new, 1) + "\n"))?;
        let second =
            hook("PostToolUse")?.expecting(if final_newline.is_empty() { "put" } else { "" })?;
        // The hooks are silent, so only an undo shows that they did their work.
        bench.run(&bench.ours, &["undo", "--caller", "bench"], "")?.expecting(FILE)?;
        Ok(first + second)
    };
    let times =
        medians(101, [&|| both("claude", "\n"), &|| both("codex", "\n"), &|| both("codex", "")])?;
    let names =
        ["Old and new string", "`apply_patch`", "`apply_patch`, with the final newline mended"];
    names.iter().zip(times).for_each(|(name, time)| println!("| {name} | {time:.1} ms |"));
    Ok(())
}
