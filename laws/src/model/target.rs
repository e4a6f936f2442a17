//! One target of the tag protocol, on the version that it names or on a later one.

use super::ops::{self, Step};
use super::recovery::Drift;
use super::splice::{self, Change};
use super::text::File;
use super::{Code, content};

/// What a target asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    /// A text of operations.
    Ops(String),
    /// A content edit.
    Content {
        /// `old_string`.
        old: String,
        /// `new_string`.
        new: String,
        /// `replace_all`.
        all: bool,
    },
}

/// An edit as changes to one version.
#[derive(Clone, Debug)]
pub struct Plan {
    /// In order of position.
    pub steps: Vec<Step>,
    is_content: bool,
    /// Whether the last step is to leave a final newline where there was none.
    adds_final_newline: bool,
}

impl Edit {
    /// What the edit asks of `file`, or its refusal.
    pub fn plan(&self, file: &File, verbatim: bool) -> Result<Plan, Code> {
        match self {
            Self::Ops(text) => {
                let mut steps = ops::resolve(file, text, verbatim)?;
                steps.sort_by_key(|step| (step.change.start, step.change.end));
                Ok(Plan { steps, is_content: false, adds_final_newline: false })
            }
            Self::Content { old, new, all } => {
                let found = content::resolve(file, old, new, *all, verbatim)?;
                let steps = found.touched.into_iter().map(Step::on_lines).collect();
                Ok(Plan { steps, is_content: true, adds_final_newline: found.adds_final_newline })
            }
        }
    }
}

impl Plan {
    /// The changes that are made: a content edit leaves out the lines that stay the same.
    pub fn changes(&self, file: &File) -> Vec<Change> {
        let changes: Vec<Change> = self.steps.iter().map(|step| step.change.clone()).collect();
        if !self.is_content {
            return splice::in_order(&changes);
        }
        let mut narrowed = content::narrowed(file, &changes);
        // A final newline that comes with no changed line counts as an insert of nothing.
        let end = changes.last().map_or(0, |last| last.end);
        if self.adds_final_newline && narrowed.last().is_none_or(|last| last.end < end) {
            narrowed.push(Change { start: end, end, rows: Vec::new() });
        }
        narrowed
    }

    /// The bytes afterwards.
    pub fn apply(&self, file: &File) -> String {
        let reaches_the_end =
            self.steps.last().is_some_and(|step| step.change.end == file.lines.len());
        splice::apply_ending(file, &self.changes(file), self.adds_final_newline && reaches_the_end)
    }

    /// `stale-retry`: whether the live file already is the result of the edit on the snapshot.
    pub fn is_made(&self, drift: &Drift) -> bool {
        let (result, live) = (File::new(&self.apply(drift.snapshot)), drift.live);
        if result.texts() == drift.snapshot.texts() {
            // Such an edit adds a final newline or a BOM, or does nothing.
            let shown = |file: &File| (file.bom, content::view(file));
            return result != *drift.snapshot && shown(&result) == shown(live);
        }
        result.texts() == live.texts()
    }

    /// The plan for the live file, if it can be carried.
    pub fn carried(&self, drift: &Drift) -> Result<Self, Code> {
        let steps: Option<Vec<Step>> =
            self.steps.iter().map(|step| drift.carry(step).map(Step::on_lines)).collect();
        // An edit whose last step only adds the final newline is an insert at the file's end.
        let only_ends_the_file = |last: &Step| {
            let left = last.change.trimmed(drift.snapshot);
            self.adds_final_newline && left.is_insert() && left.rows.is_empty()
        };
        if self.steps.last().is_some_and(only_ends_the_file)
            && !drift.is_intact(drift.snapshot.lines.len())
        {
            return Err("stale");
        }
        Ok(Self { steps: steps.filter(|_| !self.is_made(drift)).ok_or("stale")?, ..*self })
    }

    /// `targets-on-one-file`: the plan for what the `earlier` targets made of `file`.
    pub fn mapped(&self, file: &File, earlier: &[Vec<Change>]) -> Result<Self, Code> {
        let mut changes = self.changes(file);
        for made in earlier {
            if *made == changes {
                return Err("stale");
            }
            for change in &mut changes {
                if made.iter().any(|other| other.collides(change)) {
                    return Err("stale");
                }
                let above = || made.iter().filter(|other| other.end <= change.start);
                let added: usize = above().map(|other| other.rows.len()).sum();
                let deleted: usize = above().map(|other| other.end - other.start).sum();
                (change.start, change.end) =
                    (change.start + added - deleted, change.end + added - deleted);
            }
        }
        Ok(Self { steps: changes.into_iter().map(Step::on_lines).collect(), ..*self })
    }
}
