//! The planner, driven by short scripts. The events of a script are parted by `; `.
//!
//! | Event | Meaning |
//! |---|---|
//! | `f= a\|b` | Someone else writes the lines `a` and `b` to `f`; the first such text of a file is read |
//! | `rm f`, `read f`, `rollback f`, `undo 0` | As they say; calls count from 0 |
//! | `f: OPS` | A call with the current tag, if there is a file. `/` parts the lines of the ops |
//! | `f0: OPS`, `f-: OPS` | With the tag of the script's first version, and so on; with no tag |
//! | `f~ a\|b > c`, `f* a > b` | An old string and a new one; all occurrences |
//! | `f! a\|b` | A whole content |
//! | `TARGET & TARGET` | One call. After `atomic `, it is all or nothing |

mod carrying;
mod files;
mod history;
mod replies;

use std::ops::Range;

use super::sandbox::{NAMES, Sandbox, target};
use crate::plan::*;
use crate::{Matches, Ops};

const F: usize = 0;
const G: usize = 1;

/// Each `|` ends a line, and so does the end of the text unless `$` is there.
fn content(lines: &str) -> String {
    let text = lines.replace('|', "\n");
    if text.is_empty() {
        text
    } else {
        text.strip_suffix('$').map_or(format!("{text}\n"), Into::into)
    }
}

fn path(name: &str) -> usize {
    NAMES.iter().position(|known| name.starts_with(known)).unwrap()
}

#[derive(Default)]
struct Script {
    sandbox: Sandbox,
    /// Every version that a file has had after an event, in order.
    versions: Vec<String>,
    last: Option<Plan<Utf8>>,
}

impl Script {
    fn run(script: &str) -> Self {
        let mut this = Self::default();
        for event in script.split("; ") {
            this.event(event);
            for live in (0..NAMES.len()).filter_map(|file| this.sandbox.live(file)) {
                if !this.versions.iter().any(|known| known == live) {
                    this.versions.push(live.to_owned());
                }
            }
        }
        this
    }

    fn event(&mut self, event: &str) {
        match event.split_once(' ').unwrap() {
            ("rm", name) => self.sandbox.put(path(name), None),
            ("read", name) => self.sandbox.read(path(name)),
            ("undo", call) => self.send(&self.sandbox.undo(call.parse().unwrap()), true),
            ("rollback", name) => self.send(&[self.sandbox.rollback(path(name)).unwrap()], true),
            ("atomic", targets) => self.call(targets, true),
            (name, lines) if name.ends_with('=') => {
                let is_first = self.last.is_none() && self.sandbox.live(path(name)).is_none();
                self.sandbox.put(path(name), Some(&content(lines)));
                if is_first {
                    self.sandbox.read(path(name));
                }
            }
            _ => self.call(event, false),
        }
    }

    fn call(&mut self, call: &str, is_atomic: bool) {
        let sections: Vec<_> = call.split(" & ").map(|it| it.split_once(' ').unwrap()).collect();
        let sources: Vec<_> =
            sections.iter().map(|(_, body)| body.replace(['/', '|'], "\n")).collect();
        let targets = sections.iter().enumerate().map(|(index, (head, body))| {
            let (file, (tag, kind)) = (path(head), head[1..].split_at(head.len() - 2));
            let version = match tag {
                "" => self.sandbox.live(file),
                "-" => None,
                number => Some(self.versions[number.parse::<usize>().unwrap()].as_str()),
            };
            let edit = match (kind, sources[index].split_once(" > ")) {
                ("~", Some((old, new))) => {
                    Edit::Content { old: old.into(), new: new.into(), matches: Matches::Only }
                }
                ("*", Some((old, new))) => {
                    Edit::Content { old: old.into(), new: new.into(), matches: Matches::All }
                }
                ("!", _) => Edit::Write(content(body)),
                _ => Edit::Ops(Ops::parse(&sources[index])),
            };
            target(file, version, edit)
        });
        let is_atomic = is_atomic || sources.iter().any(|source| Ops::is_all_or_nothing(source));
        self.send(&targets.collect::<Vec<_>>(), is_atomic);
    }

    fn send(&mut self, targets: &[Target<Utf8>], is_atomic: bool) {
        let plan = self.sandbox.plan(&self.sandbox.files(), targets, is_atomic, RowChecks::On);
        self.sandbox.commit(&plan.changes);
        self.last = Some(plan);
    }

    fn plan(&self) -> &Plan<Utf8> {
        self.last.as_ref().unwrap()
    }

    fn refusal(&self) -> &Refusal<Utf8> {
        self.plan().refusal.as_ref().expect("a refusal")
    }

    /// The notices of the last target.
    fn notices(&self) -> &[Notice] {
        &self.plan().outcomes.last().expect("an outcome").notices
    }

    /// The lines of each file as a script writes them, or why the last call was refused.
    fn result(&self) -> String {
        let word = |debug: String| debug.split(['(', ' ']).next().unwrap().to_owned();
        let shown = |live: &str| {
            let ended = live.strip_suffix('\n').or(live.is_empty().then_some(""));
            ended.map_or(format!("{live}$"), Into::into).replace('\n', "|")
        };
        match self.plan().refusal.as_ref().map(|refusal| &refusal.fault) {
            Some(Fault::Stale(_, Staleness::Conflict(it))) => format!("{:?}", it.obstacle),
            Some(Fault::Stale(_, reason)) => format!("{reason:?}"),
            Some(Fault::Lower(error)) => word(format!("{error:?}")),
            Some(Fault::Content(error)) => word(format!("{error:?}")),
            Some(fault) => word(format!("{fault:?}")),
            None => {
                let files = NAMES.iter().enumerate().filter_map(|(file, name)| {
                    let lines = shown(self.sandbox.live(file)?);
                    Some(if file == F { lines } else { format!("{name}= {lines}") })
                });
                files.collect::<Vec<_>>().join("; ")
            }
        }
    }
}

/// Checks the result of each script, which follows `start`.
#[track_caller]
fn check(start: &str, cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|(script, expected)| {
        let result = Script::run(&format!("{start}; {script}")).result();
        (result != *expected).then(|| format!("{script:?} gave {result:?}, not {expected:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "after {start:?}:\n{wrong}");
}

/// The lines of `f` that the refusal at the end of `script` shows, as start and end.
fn shown_lines(script: &str) -> Vec<(usize, usize)> {
    Script::run(script).refusal().lines.iter().map(|&Range { start, end }| (start, end)).collect()
}

/// The lines `1` to `count`, as a script writes them.
fn numbers(count: usize) -> String {
    (1..=count).map(|number| number.to_string()).collect::<Vec<_>>().join("|")
}
