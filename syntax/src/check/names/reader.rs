//! From a text to its [`Names`], by way of the parse that judges its syntax.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use hledit_core::{Rewrite, Text};

use super::facts::{Focus, Names, Role};
use super::{go, python, rust, script};
use crate::check::verdict::{Judge, Tree, Verdict};
use crate::lang::limits::{Budget, Unparsed};

/// Files that hold no names, and that scripts import.
const ASSETS: [&str; 6] = ["css", "json", "less", "scss", "svelte", "vue"];

/// A language whose names are followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Dialect {
    Python,
    Script,
    Go,
    Rust,
}

impl Dialect {
    /// Files such as `SConstruct` are left out: their tools bind names for them.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            "py" | "pyi" | "pyw" => Some(Self::Python),
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Some(Self::Script),
            "go" => Some(Self::Go),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }

    /// The language of the files that may import the one at `path`.
    pub fn importing(path: &Path) -> Option<Self> {
        let is_asset = ASSETS.contains(&path.extension()?.to_str()?);
        Self::of(path).or(is_asset.then_some(Self::Script))
    }

    /// Whether a fact with `role` offers its name to other files.
    pub fn exports(self, role: &Role) -> bool {
        match self {
            Self::Script => *role == Role::Export,
            _ => matches!(role, Role::Binding(_)),
        }
    }
}

/// Whether a change of the file at `path` can break a name.
pub fn matters_to_names(path: &Path) -> bool {
    Dialect::importing(path).is_some() || path.ends_with("go.mod")
}

/// What `judge` says of `text`, and the names in it if it is valid.
fn verdict_and_names(
    (path, judge): (&Path, Judge),
    text: &str,
    focus: Focus,
    budget: Budget,
) -> Result<(Verdict, Option<Names>), Unparsed> {
    if Dialect::of(path).is_none() {
        return Ok((judge.verdict(text, budget)?, None));
    }
    let is_stub = path.extension().is_some_and(|extension| extension == "pyi");
    judge.inspect(text, budget, move |text, tree| match tree {
        Tree::Python(body) => python::read(body, is_stub, &focus),
        Tree::Script(program) => script::read(program, &focus),
        Tree::Go(events) => go::read(events),
        Tree::Rust(tokens) => rust::read(text, tokens),
    })
}

/// The names in `text`, which is the file at `path` or some of its statements, if it is valid.
pub(super) fn read(path: &Path, text: &str, focus: Focus) -> Option<Names> {
    let (budget, judge) = (Budget::for_review(), Judge::of(path, &Text::default())?);
    budget.check_size(text.len()).ok()?;
    verdict_and_names((path, judge.looser().unwrap_or(judge)), text, focus, budget).ok()?.1
}

/// A text, with the names in it.
type Read = (Arc<String>, Names);

/// The names that reviews have read in the texts that they judged. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct Readings(Arc<Mutex<HashMap<PathBuf, Read>>>);

impl Readings {
    /// The verdict on `body`, which `rewrite` made. The names near its changes are kept.
    pub(crate) fn judge(
        &self,
        (path, judge): (&Path, Judge),
        (rewrite, body): (&Rewrite, &Arc<String>),
        budget: Budget,
    ) -> Result<Verdict, Unparsed> {
        let (bom, mut added, mut removed) = (rewrite.new_len() - body.len(), 0, 0);
        let changes = rewrite.hunks().iter().map(|hunk| {
            let start = hunk.old_bytes.start + added - removed;
            (added, removed) = (added + hunk.new_text.len(), removed + hunk.old_bytes.len());
            start.saturating_sub(bom)..(start + hunk.new_text.len()).saturating_sub(bom)
        });
        let focus = Focus::Near(changes.collect());
        let (verdict, names) = verdict_and_names((path, judge), body, focus, budget)?;
        if let (Some(names), Ok(mut readings)) = (names, self.0.lock()) {
            readings.insert(path.to_owned(), (body.clone(), names));
        }
        Ok(verdict)
    }

    /// The names in `text`, if that was the last text to be judged for `path`.
    pub fn take(&self, path: &Path, text: &Text) -> Option<Names> {
        let (body, names) = self.0.lock().ok()?.remove(path)?;
        (*body == text.body()).then_some(names)
    }
}
