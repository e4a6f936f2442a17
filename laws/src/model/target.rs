//! One target of the tag protocol, on the version that it names or on a later one.

use std::ops::Range;

use super::lower::{self, Clipboard, Language, Lowered, Side, Step};
use super::ops;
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
    /// For a content edit, replaces of all the lines that it touches.
    pub lowered: Lowered,
    is_content: bool,
    /// Whether the last step is to leave a final newline where there was none.
    pub adds_final_newline: bool,
}

impl Edit {
    /// The faults that need no file.
    pub fn check_text(&self, verbatim: bool) -> Result<(), Code> {
        let (is_pasted, has_nul) = match self {
            Self::Ops(text) => {
                let rows: Vec<_> = ops::parse(text)?.into_iter().map(|(_, rows)| rows).collect();
                (rows.iter().any(|it| ops::is_pasted(it)), rows.concat().concat().contains('\0'))
            }
            Self::Content { old, .. } if old.is_empty() => return Err("invalid"),
            Self::Content { old, new, .. } => (content::looks_pasted(new, old), new.contains('\0')),
        };
        match (is_pasted && !verbatim, has_nul) {
            (true, _) => Err("pasted_labels"),
            (_, true) => Err("binary"),
            _ => Ok(()),
        }
    }

    /// What the edit asks of `file`, of unknown language, or its refusal. It must be about lines alone.
    pub fn plan(&self, file: &File, verbatim: bool) -> Result<Plan, Code> {
        if matches!(self, Self::Ops(text) if ops::parse(text)?.iter().any(|op| op.0.is_on_file())) {
            return Err("ops");
        }
        let mut clipboard = Clipboard::new();
        let plan = self.plan_in_call(file, verbatim, Language::Unknown, &mut clipboard)?;
        if clipboard.is_empty() { Ok(plan) } else { Err("ops") }
    }

    /// What the edit asks of the lines of `file`, as one target of a call.
    pub fn plan_in_call(
        &self,
        file: &File,
        verbatim: bool,
        language: Language,
        clipboard: &mut Clipboard,
    ) -> Result<Plan, Code> {
        self.check_text(verbatim)?;
        match self {
            Self::Ops(text) => {
                let lowered = lower::lower(file, &ops::parse(text)?, language, clipboard)?;
                Ok(Plan { lowered, is_content: false, adds_final_newline: false })
            }
            Self::Content { old, new, all } => {
                let found = content::resolve(file, old, new, *all, verbatim)?;
                let steps = found.touched.into_iter().map(Step::on_lines).collect();
                let lowered = Lowered { steps, ..Lowered::default() };
                Ok(Plan { lowered, is_content: true, adds_final_newline: found.adds_final_newline })
            }
        }
    }
}

impl Plan {
    /// The steps that are made: a content edit leaves out the lines that stay the same, and an insert
    /// that is left belongs with the one beside it.
    pub fn narrowed(&self, file: &File) -> Lowered {
        if !self.is_content {
            return self.lowered.clone();
        }
        let mut steps = Vec::new();
        for Step { change: touched, .. } in &self.lowered.steps {
            for change in content::narrowed(file, std::slice::from_ref(touched)) {
                let side = match change.is_insert() {
                    true if change.start > touched.start => Side::Above,
                    true => Side::Below,
                    false => Side::Neither,
                };
                steps.push(Step { change, side, moved_from: None });
            }
        }
        // A final newline that comes with no changed line counts as an insert of nothing.
        let end = self.lowered.steps.last().map_or(0, |last| last.change.end);
        if self.adds_final_newline && steps.last().is_none_or(|last| last.change.end < end) {
            steps.push(Step::on_lines(Change { start: end, end, rows: Vec::new() }));
        }
        let replaces = steps.iter().map(|step| &step.change);
        let replaces = replaces.filter(|it| !it.is_insert() && !it.rows.is_empty());
        let texts = file.texts();
        let exchanges_lines = replaces
            .clone()
            .any(|one| replaces.clone().any(|other| one.rows == texts[other.start..other.end]));
        Lowered { steps, exchanges_lines, ..Lowered::default() }
    }

    /// The changes of those steps.
    pub fn changes(&self, file: &File) -> Vec<Change> {
        self.narrowed(file).steps.into_iter().map(|step| step.change).collect()
    }

    /// The bytes afterwards.
    pub fn apply(&self, file: &File) -> String {
        let reaches_the_end =
            self.lowered.steps.last().is_some_and(|step| step.change.end == file.lines.len());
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
            self.lowered.steps.iter().map(|step| drift.carry(step).map(Step::on_lines)).collect();
        // A final newline that comes with no changed last line needs the gap at the file's end.
        let last = self.narrowed(drift.snapshot).steps.pop().filter(|_| self.adds_final_newline);
        if last.is_some_and(|last| last.change.is_insert() && drift.carry(&last).is_none()) {
            return Err("stale");
        }
        let deletion = |run: &Range<usize>| Change { start: run.start, end: run.end, rows: vec![] };
        let runs = self.lowered.shifted_runs.iter().chain(&self.lowered.relied_on);
        let runs = Vec::from_iter(runs.map(deletion).map(Step::on_lines));
        let is_numbered =
            |step: &&Step| !self.is_content && !matches!(step.side, Side::Head | Side::Tail);
        // A shift is one step for each line here, and is judged by its runs.
        let is_shifted = |step: &&Step| {
            !step.change.is_insert()
                && self.lowered.shifted_runs.iter().any(|run| run.contains(&step.change.start))
        };
        let mut numbered =
            self.lowered.steps.iter().filter(|it| !is_shifted(it)).chain(&runs).filter(is_numbered);
        if runs.iter().any(|run| drift.carry(run).is_none())
            || numbered.any(|step| drift.has_untold_twin(&step.change))
        {
            return Err("stale");
        }
        let steps = steps.filter(|_| !self.is_made(drift)).ok_or("stale")?;
        Ok(Self { lowered: Lowered { steps, ..Lowered::default() }, ..*self })
    }
}
