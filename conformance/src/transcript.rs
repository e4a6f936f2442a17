//! What happened in a case, for the reader of its failure.

use crate::{
    pattern::{abridged, visible},
    program::Call,
    suite::{Run, Step},
    text::{Kept, Text},
};

/// How much of the end of standard error is shown: that is where a stack trace names its cause.
const STDERR_LINES: usize = 12;

/// A step as it was taken.
pub(crate) enum Event<'a> {
    Setup(&'a Step),
    Calls(&'a Run, Vec<Call>),
}

#[derive(Default)]
pub(crate) struct Transcript<'a> {
    pub events: Vec<Event<'a>>,
    pub kept: Kept,
}

impl Transcript<'_> {
    pub fn bytes(&self, text: &Text) -> Vec<u8> {
        text.bytes(&self.kept).unwrap_or_default()
    }

    /// The steps in the notation of `SPEC.md`, each call with what came of it.
    pub fn show(&self) -> String {
        let event = |event: &Event| match event {
            Event::Setup(step) => self.setup(step),
            Event::Calls(_, calls) => calls.iter().map(call).collect(),
        };
        self.events.iter().map(event).collect()
    }

    fn setup(&self, step: &Step) -> String {
        let text = |text| one_line(&self.bytes(text));
        let line = match step {
            Step::Write { path, content } => format!("file {path:?} {}", text(content)),
            Step::Files { count, path, content } => {
                format!("files {count} {path:?} {}", text(content))
            }
            Step::Remove { path } => format!("remove {path:?}"),
            Step::Folder { path } => format!("folder {path:?}"),
            Step::Mode { path, mode } => format!("mode {path:?} {mode:o}"),
            Step::Symlink { path, target } => format!("symlink {path:?} {target}"),
            Step::Hardlink { path, target } => format!("hardlink {path:?} {target}"),
            Step::Fifo { path } => format!("fifo {path:?}"),
            Step::Xattr { path, name, value } => format!("xattr {path:?} {name} {}", text(value)),
            Step::Owner { path, user, group } => format!("owner {path:?} {user} {group}"),
            Step::Open { path } => format!("open {path:?}"),
            Step::Env { name, value } => format!("env {name} {}", text(value)),
            Step::Quota { bytes } => format!("quota {bytes}"),
            Step::Umask { mask } => format!("umask {mask:03o}"),
            Step::Run(_) => return String::new(),
        };
        line + "\n"
    }
}

fn call(Call { args, stdin, status, stdout, stderr, .. }: &Call) -> String {
    let mut shown = abridged(&format!("arguments: {args:?}")) + "\n";
    for (stream, bytes) in [("stdin", stdin), ("stdout", stdout)] {
        if !bytes.is_empty() {
            shown += &format!("  {stream}: {}\n", one_line(bytes));
        }
    }
    let stderr = String::from_utf8_lossy(stderr);
    for line in stderr.lines().skip(stderr.lines().count().saturating_sub(STDERR_LINES)) {
        shown += &format!("  stderr: {}\n", one_line(line.as_bytes()));
    }
    shown + &status.map_or("  killed by the runner\n".into(), |status| format!("  {status}\n"))
}

fn one_line(bytes: &[u8]) -> String {
    match bytes {
        [] => "∅".into(),
        _ => abridged(&visible(&bytes[..bytes.len().min(1 << 16)]).replace('\n', "")),
    }
}
