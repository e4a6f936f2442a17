//! One call of a host's editor, as a hook hears of it.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use crate::sandbox::Sandbox;

/// What a hook gets on standard input. The plugins send the same.
#[derive(Deserialize)]
pub(crate) struct Event {
    pub hook_event_name: String,
    pub session_id: String,
    /// Where relative paths start.
    pub cwd: PathBuf,
    pub tool_name: String,
    pub tool_input: Value,
    #[serde(default)]
    pub tool_response: Value,
    pub tool_use_id: Option<String>,
    pub transcript_path: Option<PathBuf>,
    /// Codex can work on another machine's files.
    #[serde(default)]
    pub tool_target_is_remote: bool,
}

impl Event {
    pub fn argument(&self, key: &str) -> Option<String> {
        self.tool_input[key].as_str().map(Into::into)
    }

    /// A call that replaces one string, given the tool's names for its arguments.
    pub fn replace(&self, [path, old, new, all]: [&str; 4]) -> Option<Edit> {
        Some(Edit::Replace(Replace {
            path: self.argument(path)?,
            pairs: vec![(self.argument(old)?, self.argument(new)?)],
            all: self.tool_input[all] == true,
        }))
    }

    /// A call that writes a whole file, given the tool's name for the path.
    pub fn write(&self, path: &str) -> Option<Edit> {
        Some(Edit::Write { path: self.argument(path)?, content: self.argument("content")? })
    }
}

/// What the model asked for.
pub(crate) enum Edit {
    Replace(Replace),
    Write {
        path: String,
        content: String,
    },
    /// An `apply_patch` envelope, whose paths start in `folder`.
    Patch {
        text: String,
        folder: PathBuf,
    },
}

pub(crate) struct Replace {
    pub path: String,
    /// Old and new strings. Each old one is sought in the file as it was before any of them.
    pub pairs: Vec<(String, String)>,
    pub all: bool,
}

/// Where a host's editor differs from the plain reading of its arguments.
#[derive(Clone, Copy)]
pub(crate) struct Habits {
    /// If the old string or the file is not there, it takes a similar one.
    pub guesses: bool,
    /// When it deletes a string, it also deletes a line break that follows.
    pub deletes_next_break: bool,
    /// When it replaces all, it reads `$&` and the like in the new string as JavaScript does.
    pub expands_dollars: bool,
    /// It keeps little-endian UTF-16 that has a BOM.
    pub keeps_utf16: bool,
    /// Its `apply_patch` takes a CR for part of its line, and writes context as the patch spells it.
    pub patches_raw_lines: bool,
}

impl Habits {
    pub const PLAIN: Self = Self {
        guesses: false,
        deletes_next_break: false,
        expands_dollars: false,
        keeps_utf16: false,
        patches_raw_lines: false,
    };
}

/// What a host lets its model reach.
pub(crate) struct Reach {
    /// The folder that the host works in.
    pub folder: PathBuf,
    /// What the model may read, if a hook can know.
    pub sandbox: Option<Sandbox>,
}
