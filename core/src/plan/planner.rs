//! Running a call's targets in order, in memory.

use std::collections::HashMap;
use std::rc::Rc;

use super::effect::{Effect, TargetContext};
use super::lower::{Leniency, LineEdit, check_new_text};
use super::outcome::{Fault, Notice, Outcome, Plan, Refusal, Staleness};
use super::pairs::Pairs;
use super::request::{Edit, Found, Request, Revert, RowChecks, Target, Version};
use super::route::Drifts;
use super::workspace::Workspace;
use super::{excerpt, review};
use crate::dialect::ops::{Clipboard, Ops};
use crate::edit::compare;
use crate::edit::diff::{DiffSide, FileEvent};
use crate::edit::line_map::LineMap;
use crate::history::steps::{Fingerprint, Step};
use crate::syntax::Repair;
use crate::text::hash::FileHash;
use crate::text::lines::Text;

/// What `request` would do.
pub fn plan<V: Version>(request: &Request<V>) -> Plan<V> {
    let mut planner = Planner::new(request);
    let mut refusal =
        (0..request.targets.len()).find_map(|index| planner.run(index).err().map(|it| *it));
    if let (None, Some((target, error))) = (&refusal, planner.unpasted()) {
        refusal = Some(planner.refuse(target, error));
    }
    if let Some(refusal) = refusal.take_if(|_| request.all_or_nothing) {
        let current = planner.workspace.documents[refusal.file].found.clone();
        // The lines were counted in a version that will now never be written.
        let revision = |version: &Option<Rc<V>>| version.as_deref().map(V::revision);
        let is_counted_in_it = revision(&current) == revision(&refusal.current);
        let lines = if is_counted_in_it { refusal.lines } else { Vec::new() };
        let tag = request.targets[refusal.target].tag.zip(revision(&current));
        let is_of_older_version =
            refusal.is_of_older_version && tag.is_some_and(|(tag, found)| !tag.names(&found));
        let refusal = Some(Refusal { current, lines, is_of_older_version, ..refusal });
        return Plan { outcomes: Vec::new(), changes: Vec::new(), refusal };
    }
    planner.review_documents();
    Plan { outcomes: planner.outcomes, changes: planner.workspace.into_changes(), refusal }
}

struct Planner<'a, V: Version> {
    request: &'a Request<'a, V>,
    workspace: Workspace<'a, V>,
    outcomes: Vec<Outcome>,
    clipboard: Clipboard,
    drifts: Drifts,
    /// How many targets name each path.
    target_counts: Vec<usize>,
    /// The last target that has line numbers and no tag.
    last_untagged_ops: Option<usize>,
    has_no_tags: bool,
    pairs: Pairs<'a>,
    /// The documents that have lost their paths, by the target that is yet to take each away.
    displaced: HashMap<usize, usize>,
}

impl<'a, V: Version> Planner<'a, V> {
    fn new(request: &'a Request<'a, V>) -> Self {
        let (mut workspace, mut target_counts) =
            (Workspace::new(request), vec![0; request.files.len()]);
        for target in request.targets {
            target_counts[target.file] += 1;
            // The files of an undo all leave before any comes back, so that two may swap names.
            if let Edit::Revert(Revert { before, .. }) = &*target.edit
                && target.tag.is_some()
                && (before.is_none() || target.rename_to.is_some())
            {
                workspace.occupants[target.file] = None;
            }
        }
        let is_untagged_ops = |it: &Target<V>| it.tag.is_none() && matches!(*it.edit, Edit::Ops(_));
        Self {
            request,
            workspace,
            outcomes: Vec::new(),
            clipboard: Clipboard::default(),
            drifts: Drifts::new(),
            target_counts,
            last_untagged_ops: request.targets.iter().rposition(is_untagged_ops),
            pairs: Pairs::default(),
            has_no_tags: request.targets.iter().all(|target| target.tag.is_none()),
            displaced: HashMap::new(),
        }
    }

    /// The target whose cut or copy no paste took, and its refusal.
    fn unpasted(&self) -> Option<(usize, Fault<V::Error>)> {
        let error = self.clipboard.leftover()?;
        let clips =
            |it: &Target<V>| matches!(&*it.edit, Edit::Ops(Ok(ops)) if ops.fills_clipboard());
        Some((self.request.targets.iter().rposition(clips)?, error.into()))
    }

    /// If the target at `index` cuts or copies, the name of the file of the next one that pastes.
    fn next_paste(&self, index: usize) -> Option<&'a str> {
        let has = |target: &Target<V>, test: fn(&Ops) -> bool| matches!(&*target.edit, Edit::Ops(Ok(ops)) if test(ops));
        let (own, later) = self.request.targets[index..].split_first()?;
        let paste = has(own, Ops::fills_clipboard)
            .then(|| later.iter().find(|it| has(it, Ops::pastes)))??;
        Some(&self.request.files[paste.rename_to.unwrap_or(paste.file)].name)
    }

    /// Runs one target. A refusal leaves every file as it was.
    fn run(&mut self, index: usize) -> Result<(), Box<Refusal<V>>> {
        let target = &self.request.targets[index];
        if let Some(later) = target.displaces.filter(|_| self.request.all_or_nothing) {
            let occupant = self.workspace.occupants[target.rename_to.unwrap_or(target.file)].take();
            self.displaced.extend(occupant.map(|document| (later, document)));
        }
        let document = match self.displaced.remove(&index) {
            Some(document) => document,
            None => self.document_of(target).map_err(|fault| self.refuse(index, fault))?,
        };
        let (old, empty) = (self.workspace.documents[document].current.clone(), Text::default());
        let old_text = old.as_deref().map_or(&empty, V::text);
        let has_no_other = |file| self.target_counts[file] == usize::from(file == target.file);
        let is_alone = [target.file].into_iter().chain(target.rename_to).all(has_no_other)
            && self.workspace.documents[document].steps.is_empty();
        check_new_text(&target.edit, self.request.row_checks)
            .map_err(|fault| self.refuse(index, fault))?;
        let admitted =
            self.pairs.admit(self.request, target, (document, &self.workspace.documents[document]));
        admitted.map_err(|error| self.refuse(index, Fault::Content(error)))?;
        let next_paste = self.next_paste(index);
        let mut context = TargetContext {
            request: self.request,
            target,
            document: &mut self.workspace.documents[document],
            clipboard: &mut self.clipboard,
            drifts: &mut self.drifts,
            is_alone,
            needs_assumed: self.last_untagged_ops > Some(index),
            has_no_tags: self.has_no_tags,
            next_paste,
        };
        let effect =
            context.effect(old.as_ref(), old_text).map_err(|fault| self.refuse(index, fault))?;
        if let Some(to) = target.rename_to {
            self.check_free(target, to).map_err(|fault| self.refuse_at(index, to, fault))?;
        }
        let outcome = self.make(index, document, effect, old_text);
        self.outcomes.push(outcome);
        Ok(())
    }

    /// The document that `target` edits or creates.
    fn document_of(&mut self, target: &Target<V>) -> Result<usize, Fault<V::Error>> {
        let (file, workspace) = (target.file, &mut self.workspace);
        let creates = match &*target.edit {
            Edit::Ops(ops) => ops.as_ref().is_ok_and(Ops::creates_file),
            Edit::Write(_) | Edit::Revert(_) => target.tag.is_none(),
            Edit::Restore(_) => target.tag.is_none() && workspace.occupants[file].is_none(),
            _ => false,
        };
        let occupant = match *target.edit {
            Edit::Revert(_) if !creates => workspace.documents[file].found.as_ref().map(|_| file),
            _ => workspace.occupants[file],
        };
        let stale = |reason| target.tag.map_or(Fault::Unreadable, |tag| Fault::Stale(tag, reason));
        match (occupant, &*target.edit) {
            _ if matches!(self.request.files[file].found, Found::Unreadable) => {
                Err(Fault::Unreadable)
            }
            _ if creates => {
                self.check_free(target, file).map(|()| self.workspace.document_to_create(file))
            }
            (Some(document), _) => Ok(document),
            (None, Edit::Write(_) | Edit::Restore(_) | Edit::Revert(_)) => {
                Err(stale(Staleness::Missing))
            }
            (None, Edit::Ops(Err(error))) if target.tag.is_none() => Err(Fault::Ops(error.clone())),
            (None, edit) => {
                let removes = target.rename_to.is_some() || edit.deletes_file();
                let removal = target.tag.map(|tag| Fingerprint::of_whole(tag.tag(), None));
                let is_resent =
                    removes && removal.is_some_and(|it| workspace.documents[file].records(it));
                Err(if is_resent { stale(Staleness::Already) } else { Fault::Unreadable })
            }
        }
    }

    /// Refuses unless `target` may put a file at the path `file`.
    fn check_free(&self, target: &Target<V>, file: usize) -> Result<(), Fault<V::Error>> {
        match (self.workspace.current(file), &*target.edit) {
            (Some(there), Edit::Revert(Revert { before, .. })) => {
                let named = before.as_deref().unwrap_or(&there).revision();
                Err(Fault::Stale(FileHash::Revision(named), Staleness::Occupied))
            }
            (Some(_), _) => Err(Fault::Exists),
            (None, _) if matches!(self.request.files[file].found, Found::Unreadable) => {
                Err(Fault::Exists)
            }
            (None, _) => Ok(()),
        }
    }

    /// Makes `effect` in memory, and then the target's rename and change of mode.
    fn make(
        &mut self,
        index: usize,
        document: usize,
        effect: Effect<V>,
        old_text: &Text,
    ) -> Outcome {
        let Effect {
            new,
            rewrite,
            lines,
            requests,
            undoes,
            mut notices,
            known,
            matches,
            needs_review,
        } = effect;
        let (target, files, workspace) =
            (&self.request.targets[index], self.request.files, &mut self.workspace);
        let (empty, file) = (Text::default(), target.rename_to.unwrap_or(target.file));
        let new_text = new.as_deref().map_or(&empty, V::text);
        let step = workspace.step_to(document, new.as_deref());
        let (before, after) = (step.before, step.after);
        // The hunks of an undo can cancel out, as when it moves a line past its twins.
        let rewrite = rewrite.filter(|rewrite| before != after || rewrite.hunks().is_empty());
        // A binary file that comes or goes has no lines to show.
        let lone_version = workspace.documents[document].current.as_ref().xor(new.as_ref());
        let is_binary = lone_version.is_some_and(|version| !version.is_text());
        let (old_text, new_text) = if is_binary { (&empty, &empty) } else { (old_text, new_text) };
        let rewrite = rewrite.unwrap_or_else(|| compare::rewrite(old_text, new_text));
        if before != after {
            let step = Step { lines, requests, undoes: undoes.clone(), ..step };
            workspace.advance(document, index, step, new.clone());
            workspace.documents[document].is_unreviewed |= needs_review;
            if !target.edit.names_lines() {
                // The caller has given the whole file, or shown that it knows it.
                workspace.documents[document].assumed = None;
            }
        } else {
            workspace.documents[document].note_idle(requests);
        }
        let is_moved = target.rename_to.is_some() || target.mode.is_some();
        if (is_moved && before.is_some()) || (before == after && !undoes.is_empty()) {
            let step = workspace.step_to(document, new.as_deref());
            let step = Step { lines: Some(LineMap::default()), undoes, ..step };
            workspace.advance(document, index, step, new.clone());
        }
        let departure =
            target.rename_to.and(target.tag).map(|tag| Fingerprint::of_whole(tag.tag(), None));
        workspace.documents[document].departure.extend(departure);
        let side = |file: usize, executable| DiffSide { path: &files[file].name, executable };
        let old_side = side(target.file, workspace.documents[document].is_executable());
        workspace.documents[document].mode = target.mode.or(workspace.documents[document].mode);
        let new_side = side(file, workspace.documents[document].is_executable());
        workspace.occupants[target.file].take_if(|occupant| *occupant == document);
        if new.is_some() {
            workspace.occupants[file] = Some(document);
        }

        let event = match (before, after) {
            (None, _) => FileEvent::Created,
            (_, None) => FileEvent::Removed,
            _ => FileEvent::Modified,
        };
        if event == FileEvent::Modified && before != after && rewrite.hunks().is_empty() {
            notices.push(Notice::BytesOnly);
        }
        if self.request.row_checks != RowChecks::Off
            && !matches!(*target.edit, Edit::Restore(_) | Edit::Revert(_))
        {
            notices.extend(review::placeholders(&rewrite));
        }
        let hunks = new.as_ref().map(|_| excerpt::hunks(&rewrite, new_text, known));
        Outcome {
            file,
            renamed_from: target.rename_to.map(|_| target.file),
            event,
            revision: after,
            is_change: before != after || is_moved,
            diff: rewrite.diff_between(old_side, new_side, event)
                + if is_binary { "Binary files differ\n" } else { "" },
            first_changed_line: rewrite.hunks().first().map(|hunk| hunk.new_lines.start + 1),
            hunks: hunks.unwrap_or_default(),
            matches,
            notices,
        }
    }

    /// Judges the syntax of each file as the whole call leaves it, where no lone target has.
    fn review_documents(&mut self) {
        let (empty, targets) = (Text::default(), self.outcomes.len());
        let mut last_outcomes = vec![None; self.request.files.len()];
        (0..targets).for_each(|index| last_outcomes[self.outcomes[index].file] = Some(index));
        for (file, occupant) in self.workspace.occupants.iter().enumerate() {
            let Some(document) = occupant.map(|at| &self.workspace.documents[at]) else { continue };
            let (true, Some(new), Some(last)) =
                (document.is_unreviewed, &document.current, last_outcomes[file])
            else {
                continue;
            };
            let rewrite =
                compare::rewrite(document.found.as_deref().map_or(&empty, V::text), new.text());
            if let Some(splices) = compare::splices(&rewrite, new.text()) {
                let review = self.request.files[file].syntax.review(splices, Repair::Never);
                self.outcomes[last].notices.extend(review.notices.into_iter().map(Notice::Syntax));
            }
        }
    }

    fn refuse(&self, index: usize, fault: Fault<V::Error>) -> Refusal<V> {
        self.refuse_at(index, self.request.targets[index].file, fault)
    }

    fn refuse_at(&self, index: usize, file: usize, fault: Fault<V::Error>) -> Refusal<V> {
        let (target, current) = (&self.request.targets[index], self.workspace.current(file));
        let edit = match &*target.edit {
            Edit::Ops(Ok(ops)) => Some(LineEdit::Ops(ops)),
            edit => edit.quote().map(|quote| LineEdit::Content(quote, Leniency::default())),
        };
        let lines = match (&fault, edit.zip(current.as_ref())) {
            (Fault::Stale(_, Staleness::Conflict(_)), _) => fault.lines(),
            // No route says where the lines went, so those shown are the ones that it names now.
            (Fault::Stale(..), Some((edit, current))) => {
                let syntax = &*self.request.files[file].syntax;
                let lowered = edit.lower::<()>(current.text(), syntax, &mut Clipboard::default());
                lowered.map_or_else(|fault| fault.lines(), |lowered| lowered.lines())
            }
            _ => fault.lines(),
        };
        let is_stale =
            target.tag.zip(current.as_ref()).is_some_and(|(tag, it)| !tag.names(&it.revision()));
        let is_of_older_version = is_stale && matches!(fault, Fault::Lower(_) | Fault::Syntax(_));
        Refusal { target: index, fault, file, current, lines, is_of_older_version }
    }
}
