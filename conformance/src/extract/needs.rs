//! What a case needs of the program and of the platform, worked out from its steps.

use std::collections::BTreeSet;

use crate::{
    suite::{Level, Rule, Run, Step},
    text::Kept,
};

/// What a case can need besides verbs.
pub(super) const FEATURES: [&str; 6] = ["store", "encodings", "parser", "unix", "linux", "large"];
const VERBS: &str = "read-range search batch capabilities version help read grep edit write \
                     history rollback undo diff forget guide mcp apply-patch text-editor";

pub(super) fn of(rule: &Rule, steps: &[Step], stated: Vec<&str>) -> BTreeSet<String> {
    let mut needs = BTreeSet::from_iter(stated);
    let mut need = |feature, is_needed: bool| _ = is_needed && needs.insert(feature);
    need("parser", rule.parser);
    let is_anchor_protocol = matches!(rule.level, Level::Compatible | Level::Strict);
    let (mut store_is_default, mut has_history) = (true, false);
    for step in steps {
        match step {
            Step::Mode { .. }
            | Step::Symlink { .. }
            | Step::Fifo { .. }
            | Step::Owner { .. }
            | Step::Umask { .. }
            | Step::Quota { .. } => need("unix", true),
            Step::Xattr { .. } | Step::Open { .. } => {
                need("unix", true);
                need("linux", true);
            }
            Step::Write { path, .. } | Step::Files { path, .. } | Step::Folder { path } => {
                need("unix", !is_portable(path))
            }
            Step::Remove { .. } | Step::Hardlink { .. } => {}
            Step::Env { name, .. } => store_is_default &= name != "HLEDIT_STATE_DIR",
            Step::Run(run) => {
                let verb = verb(run);
                need(verb.unwrap_or_default(), verb.is_some());
                need("unix", !run.modes.is_empty() || !run.files.keys().all(|it| is_portable(it)));
                if !is_anchor_protocol {
                    let is_encoded = rule.name.starts_with("encodings") || says(run, "encoding");
                    need("encodings", is_encoded);
                    need("store", store_is_default && uses_store(run, has_history));
                }
                has_history = true;
            }
        }
    }
    needs.into_iter().map(String::from).collect()
}

pub(super) fn verb(run: &Run) -> Option<&'static str> {
    let mut words = run.args.iter().filter_map(|word| word.string(&Kept::new()).ok());
    words.find_map(|word| VERBS.split(' ').find(|verb| *verb == word))
}

/// Any edit that follows another call is taken to rest on what that call stored.
fn uses_store(run: &Run, has_history: bool) -> bool {
    match verb(run) {
        Some("history" | "rollback" | "undo" | "diff" | "forget") => true,
        Some("mcp") => run.messages.len() > 1,
        Some("edit" | "apply-patch" | "text-editor") => {
            has_history || run.parallel.is_some() || says(run, "atomic")
        }
        _ => false,
    }
}

fn says(run: &Run, word: &str) -> bool {
    run.args.iter().chain([&run.stdin]).any(|text| text.mentions(word))
}

/// Whether Windows can give a file this name.
fn is_portable(path: &str) -> bool {
    !path.contains(|c: char| c.is_control() || r#"<>:"|?*\"#.contains(c))
        && !path.ends_with([' ', '.'])
}
