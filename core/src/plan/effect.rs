//! What one target makes of its file's content.

use std::rc::Rc;

use hledit_pattern::PatternSyntax;

use super::document::Document;
use super::excerpt::Knowledge;
use super::line_edit::{Placed, Placing};
use super::lower::{Leniency, LineEdit, Lowered};
use super::outcome::{Fault, Notice, Staleness};
use super::request::{Edit, Quote, Request, Revert, RowChecks, Target, Version};
use super::revert::{inverse, inverse_map};
use super::review;
use super::route::Drifts;
use crate::code::Code;
use crate::dialect::content::Matches;
use crate::dialect::hunks::{Hunks, Located};
use crate::dialect::ops::{Clipboard, Ops};
use crate::dialect::pasted::pasted_line;
use crate::edit::line_map::LineMap;
use crate::edit::rewrite::Rewrite;
use crate::edit::splice::{SharedGap, Splices};
use crate::history::carry::Carry;
use crate::history::steps::{Fingerprint, StepId};
use crate::syntax::Repair;
use crate::text::hash::FileHash;
use crate::text::lines::{MAX_FILE_BYTES, Text};

/// What a target makes of a file's content.
pub(super) struct Effect<'o, V> {
    pub new: Option<Rc<V>>,
    /// The changes from the old text to the new; `None` if only comparing the two can tell them.
    pub rewrite: Option<Rewrite<'o>>,
    pub lines: Option<LineMap>,
    pub requests: Vec<Fingerprint>,
    pub undoes: Vec<StepId>,
    pub notices: Vec<Notice>,
    pub known: Knowledge,
    /// How many matches there were, if it replaces all.
    pub matches: Option<usize>,
    /// Whether the new text is yet to be judged, together with the rest of the call's.
    pub needs_review: bool,
}

impl<V> Effect<'_, V> {
    fn to(new: Option<Rc<V>>, known: Knowledge) -> Self {
        let (requests, undoes, notices) = (Vec::new(), Vec::new(), Vec::new());
        Self {
            new,
            rewrite: None,
            lines: None,
            requests,
            undoes,
            notices,
            known,
            matches: None,
            needs_review: false,
        }
    }
}

type Attempt<'o, V> = Result<Effect<'o, V>, Fault<<V as Version>::Error>>;

/// One target, and what it needs of the call.
pub(super) struct TargetContext<'p, 'a, V: Version> {
    pub request: &'a Request<'a, V>,
    pub target: &'a Target<V>,
    pub document: &'p mut Document<'a, V>,
    pub clipboard: &'p mut Clipboard,
    pub drifts: &'p mut Drifts,
    /// Whether it is the call's only target for this file. One target may break the syntax for the
    /// next to mend, so several are judged together.
    pub is_alone: bool,
    /// Whether a later target has line numbers and no tag.
    pub needs_assumed: bool,
    /// Whether no target of the call has a tag.
    pub has_no_tags: bool,
    /// The name of the file in which the next target that pastes does so.
    pub next_paste: Option<&'a str>,
}

impl<V: Version> TargetContext<'_, '_, V> {
    /// `old` is the document's current version, and `old_text` its text or an empty one.
    pub fn effect<'o>(&mut self, old: Option<&'o Rc<V>>, old_text: &'o Text) -> Attempt<'o, V> {
        match (&*self.target.edit, old) {
            (Edit::Ops(Err(error)), _) => Err(Fault::Ops(error.clone())),
            (Edit::Ops(Ok(ops)), None) => {
                let rewrite = self.lower_here(ops, old_text)?.splices.apply();
                let content = rewrite.to_text();
                let new = self.with_content(&content, None)?;
                let known = if ops.reuses_lines() { Knowledge::Reused } else { Knowledge::Typed };
                Ok(Effect {
                    rewrite: (new.text().as_str() == content).then_some(rewrite),
                    needs_review: true,
                    ..Effect::to(Some(new), known)
                })
            }
            (edit, _) if edit.deletes_file() => {
                let effect = self.whole(None, Knowledge::Typed)?;
                match edit {
                    Edit::Ops(Ok(ops)) => _ = self.lower_here(ops, old_text)?,
                    Edit::Hunks(hunks) => _ = hunks.locate(old_text).map_err(Fault::Hunks)?,
                    _ => {}
                }
                Ok(effect)
            }
            (Edit::Ops(Ok(ops)), Some(old)) => self.edit_lines(LineEdit::Ops(ops), old),
            (edit, Some(old)) if let Some(quote) = edit.quote() => self.replace(quote, old),
            (Edit::Hunks(hunks), Some(old)) => self.patch(hunks, old),
            (Edit::Splices(list), Some(old)) => {
                self.whole(Some(old.clone()), Knowledge::Typed)?;
                let splices = Splices::new(old_text, list.to_vec(), SharedGap::InOrder);
                let splices = splices.map_err(|_| Fault::Unreadable)?;
                let requests = vec![Fingerprint::of_splices(old.revision().tag(), &splices)];
                let placed = Placed { splices, notices: Vec::new(), requests };
                Ok(Effect { known: Knowledge::Unseen, ..self.splice(placed, old, Repair::Never)? })
            }
            (Edit::Write(content), _) => self.write(content, old),
            (Edit::Restore(version), _) => {
                let mut effect = self.whole(Some(version.clone()), Knowledge::Unseen)?;
                effect.notices.extend(old.is_none().then_some(Notice::NewPermissions));
                Ok(effect)
            }
            (Edit::Revert(revert), _) => self.revert(revert, old),
            _ => Ok(Effect {
                lines: Some(LineMap::default()),
                ..Effect::to(old.cloned(), Knowledge::Typed)
            }),
        }
    }

    /// Lowers ops that make or delete their file, and so are never carried.
    fn lower_here<'t>(
        &mut self,
        ops: &Ops,
        text: &'t Text,
    ) -> Result<Lowered<'t>, Fault<V::Error>> {
        let syntax = &*self.request.files[self.target.file].syntax;
        LineEdit::Ops(ops).lower(text, syntax, self.clipboard)
    }

    fn with_content(&self, content: &str, old: Option<&V>) -> Result<Rc<V>, Fault<V::Error>> {
        let converted =
            (old.is_none() && self.gains_crlf(content)).then(|| content.replace('\n', "\r\n"));
        let content = converted.as_deref().unwrap_or(content);
        V::with_content(content, old, self.encoding()).map(Rc::new).map_err(Fault::Version)
    }

    /// Whether a new file gets `content` with CRLF. One who sends a CR has chosen the terminators.
    fn gains_crlf(&self, content: &str) -> bool {
        matches!(self.request.row_checks, RowChecks::On | RowChecks::WarnOnly)
            && content.contains('\n')
            && !content.contains('\r')
            && V::wants_crlf(self.encoding())
    }

    fn encoding(&self) -> &V::Encoding {
        &self.request.files[self.target.file].encoding
    }

    /// The change to `new` as a whole, which only one who has seen the whole file may make.
    fn whole<'o>(&self, new: Option<Rc<V>>, known: Knowledge) -> Attempt<'o, V> {
        let (target, document) = (self.target, &*self.document);
        let old = document.current.as_deref().map(V::revision);
        let request =
            |tag: FileHash| Fingerprint::of_whole(tag.tag(), new.as_deref().map(V::revision));
        // With no tag of its own, a target is as stale as the one that it builds on.
        match target.tag.or(document.assumed.as_ref().map(|(tag, _)| *tag)) {
            Some(tag) if old.is_some_and(|old| !tag.names(&old)) => {
                let reason = match document.records(request(tag)) {
                    true if old == new.as_deref().map(V::revision) => Staleness::Already,
                    true => Staleness::MadeOnce,
                    false => Staleness::Overwrite,
                };
                Err(Fault::Stale(tag, reason))
            }
            _ => {
                let requests =
                    old.map(|old| request(FileHash::Revision(old))).into_iter().collect();
                Ok(Effect { requests, ..Effect::to(new, known) })
            }
        }
    }

    fn write<'o>(&self, content: &str, old: Option<&'o Rc<V>>) -> Attempt<'o, V> {
        let (new, old_text) =
            (self.with_content(content, old.map(|old| &**old)), old.map(|old| old.text()));
        // A stale tag is the first thing to tell of, whatever else is wrong.
        let stand_in = new.as_ref().ok().or(old).cloned();
        let mut effect = self.whole(stand_in, Knowledge::Typed)?;
        let new = new?;
        if self.request.row_checks == RowChecks::On
            && let Some(line) = pasted_line(content, old_text.map_or("", Text::body))
        {
            return Err(Fault::Pasted(line));
        }
        effect.notices.extend(
            old_text.into_iter().flat_map(|old| review::lost_bom_and_crlf(old, new.text())),
        );
        effect
            .notices
            .extend((old.is_none() && self.gains_crlf(content)).then_some(Notice::CrlfAdded));
        Ok(Effect { needs_review: true, ..effect })
    }

    fn replace<'o>(&mut self, quote: Quote, old: &'o Rc<V>) -> Attempt<'o, V> {
        // A call with no tags is written for an editor that lets the final newline go.
        let final_newline = quote.matches == Matches::Only && self.has_no_tags;
        let leniency =
            Leniency { final_newline, indent: self.request.row_checks != RowChecks::Off };
        let effect = self.edit_lines(LineEdit::Content(quote, leniency), old)?;
        // An old string that landed at another indentation is not there as it was written.
        let matches =
            (quote.matches == Matches::All).then(|| quote.count(old.text().body()).max(1));
        let is_regex = quote.pattern.is_some_and(|it| it.syntax != PatternSyntax::Literal);
        let known =
            if is_regex || matches > Some(1) { Knowledge::Unseen } else { Knowledge::Typed };
        Ok(Effect { known, matches, ..effect })
    }

    fn edit_lines<'o>(&mut self, edit: LineEdit, old: &'o Rc<V>) -> Attempt<'o, V> {
        let (target, checks) = (self.target, self.request.row_checks);
        let ops = if let LineEdit::Ops(ops) = edit { Some(ops) } else { None };
        let placing = Placing {
            edit,
            tag: target.tag,
            current: &**old,
            syntax: &*self.request.files[target.file].syntax,
            clipboard: self.clipboard,
            drifts: self.drifts,
            needs_assumed: self.needs_assumed,
        };
        let mut placed = placing.place(self.document)?;
        if placed.splices.final_newline() == Some(false) {
            placed.notices.push(Notice::FinalNewlineLost);
        }
        // Only rows that were typed under line numbers are ever doubted.
        let is_doubted = checks == RowChecks::On && ops.is_some_and(|ops| !ops.shifts_lines());
        let repair = if is_doubted { Repair::Allowed } else { Repair::Never };
        let effect = self.splice(placed, old, repair)?;
        let is_repair =
            |it: &Notice| matches!(it, Notice::Syntax(it) if it.code() == Code::Repaired);
        let is_as_typed =
            !ops.is_some_and(Ops::reuses_lines) && !effect.notices.iter().any(is_repair);
        let known = if is_as_typed { Knowledge::Numbered } else { Knowledge::Reused };
        Ok(Effect { known, ..effect })
    }

    fn patch<'o>(&self, hunks: &Hunks, old: &'o Rc<V>) -> Attempt<'o, V> {
        self.whole(Some(old.clone()), Knowledge::Typed)?;
        if hunks.has_nul() {
            return Err(Fault::Nul);
        }
        let Located { splices, notices } = hunks.locate(old.text()).map_err(Fault::Hunks)?;
        let notices = notices.into_iter().take(review::MAX_NOTICES).map(Notice::Hunk).collect();
        let requests = vec![Fingerprint::of_splices(old.revision().tag(), &splices)];
        self.splice(Placed { splices, notices, requests }, old, Repair::Never)
    }

    /// Reviews and applies splices against the current version.
    fn splice<'o>(&self, placed: Placed<'o>, old: &'o Rc<V>, repair: Repair) -> Attempt<'o, V> {
        let (target, Placed { mut splices, mut notices, requests }) = (self.target, placed);
        let file = target.rename_to.unwrap_or(target.file);
        if self.is_alone {
            let review = self.request.files[file].syntax.review(splices, repair);
            notices.extend(review.notices.into_iter().map(Notice::Syntax));
            splices = review.splices;
        }
        if self.request.row_checks == RowChecks::On && matches!(*target.edit, Edit::Ops(_)) {
            notices.extend(review::repeated_edges(&splices));
        }
        let rewrite = splices.apply();
        // Only ops name their lines. Other splices come from comparing two texts.
        let is_guess = !matches!(*target.edit, Edit::Ops(_)) && splices.exchanges_lines();
        Ok(Effect {
            new: Some(self.edited(old, &rewrite)?),
            rewrite: Some(rewrite),
            lines: (!is_guess).then(|| LineMap::of_cutting(&splices, self.next_paste)),
            requests,
            notices,
            needs_review: !self.is_alone,
            ..Effect::to(None, Knowledge::Typed)
        })
    }

    fn edited(&self, old: &Rc<V>, rewrite: &Rewrite) -> Result<Rc<V>, Fault<V::Error>> {
        match rewrite.hunks() {
            [] => Ok(old.clone()),
            _ if rewrite.new_len() > MAX_FILE_BYTES => Err(Fault::TooLarge),
            _ => old.edited(rewrite, self.encoding()).map(Rc::new).map_err(Fault::Version),
        }
    }

    fn revert<'o>(&mut self, revert: &Revert<V>, old: Option<&'o Rc<V>>) -> Attempt<'o, V> {
        let target = self.target;
        let undoes = revert.steps.iter().map(|step| step.id).collect();
        let stale_tag = target.tag.zip(old).filter(|(tag, old)| !tag.names(&old.revision()));
        let Some((tag, old)) = stale_tag else {
            let mut effect = Effect::to(revert.before.clone(), Knowledge::Seen);
            effect
                .notices
                .extend((old.is_none() && target.mode.is_none()).then_some(Notice::NewPermissions));
            return Ok(Effect { lines: inverse_map(&revert.steps), undoes, ..effect });
        };
        let stale = |reason| Fault::Stale(tag, reason);
        let before = revert.before.as_ref().filter(|_| revert.is_carried);
        let before = before.ok_or_else(|| stale(Staleness::Overwrite))?;
        let document = &mut *self.document;
        let base = document.base(tag, self.drifts).map_err(stale)?;
        let inverse = inverse(&revert.steps, base.version.text(), before.text());
        let (inverse, intact) = inverse.ok_or_else(|| stale(Staleness::Unknown))?;
        let mut carry = Carry::of_undo(&inverse, &intact);
        document.carry(&base, &mut carry).map_err(stale)?;
        let splices = carry.onto(old.text()).map_err(|it| stale(Staleness::Conflict(it)))?;
        let rewrite = splices.apply();
        let effect = Effect::to(Some(self.edited(old, &rewrite)?), Knowledge::Seen);
        Ok(Effect { rewrite: Some(rewrite), lines: Some(LineMap::of(&splices)), undoes, ..effect })
    }
}
