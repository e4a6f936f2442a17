//! Finding where a target's lines are in the current version of its file.

use super::assumed::AssumedVersion;
use super::document::{Base, Document};
use super::lower::{LineEdit, Lowered};
use super::outcome::{Fault, Notice, Staleness};
use super::request::Version;
use super::route::Drifts;
use crate::dialect::content::Matches;
use crate::dialect::ops::Clipboard;
use crate::edit::splice::Splices;
use crate::history::carry::{Carry, Obstacle, is_shown_in};
use crate::history::steps::Fingerprint;
use crate::syntax::Syntax;
use crate::text::hash::FileHash;
use crate::text::lines::Text;

/// A target's splices against the current version.
pub(super) struct Placed<'c> {
    pub splices: Splices<'c>,
    pub notices: Vec<Notice>,
    /// The edit as it was written, and as it is made.
    pub requests: Vec<Fingerprint>,
}

/// One target on its way to the current version of its document.
pub(super) struct Placing<'p, 'c, V> {
    pub edit: LineEdit<'p>,
    pub tag: Option<FileHash>,
    pub current: &'c V,
    pub syntax: &'p dyn Syntax,
    pub clipboard: &'p mut Clipboard,
    pub drifts: &'p mut Drifts,
    /// Whether a later target of the call has line numbers and no tag.
    pub needs_assumed: bool,
}

type Placement<'c, V> = Result<Placed<'c>, Fault<<V as Version>::Error>>;

impl<'c, V: Version> Placing<'_, 'c, V> {
    pub fn place(mut self, document: &mut Document<V>) -> Placement<'c, V> {
        match (self.tag, &document.assumed, self.edit) {
            (Some(tag), ..) if !tag.names(&self.current.revision()) => {
                self.in_earlier_version(document, tag)
            }
            (None, Some((tag, _)), LineEdit::Ops(_)) => self.in_assumed(document, *tag),
            _ => self.in_current(document),
        }
    }

    fn in_current(&mut self, document: &mut Document<V>) -> Placement<'c, V> {
        let lowered = self.lower(self.current.text())?;
        let requests = vec![lowered.fingerprint(self.current.revision().tag())];
        let Lowered { splices, notices, .. } = lowered;
        // An old string needs no numbers, so the caller's assumed version has this edit too, if it fits.
        self.update_assumed(document, &splices, |_, text| {
            let lowered = self.edit.lower::<()>(text, self.syntax, &mut Clipboard::default());
            lowered.ok().filter(|_| self.tag.is_none()).map(|lowered| lowered.splices)
        });
        Ok(Placed { splices, notices, requests })
    }

    fn in_assumed(&mut self, document: &mut Document<V>, tag: FileHash) -> Placement<'c, V> {
        let Some((_, Some(assumed))) = &document.assumed else {
            return Err(Fault::Stale(tag, Staleness::Numbers));
        };
        let text = assumed.text.clone();
        let written = self.lower(&text)?;
        let mut carry = written.carry();
        assumed.carry(&mut carry, self.current.text());
        let placed = self.arrive(tag, &written, &carry, true)?;
        if let Some((_, assumed)) = &mut document.assumed {
            let kept = assumed.take().filter(|_| self.needs_assumed);
            *assumed = kept.and_then(|it| it.after(&written.splices, &placed.splices));
        }
        Ok(placed)
    }

    fn in_earlier_version(
        &mut self,
        document: &mut Document<V>,
        tag: FileHash,
    ) -> Placement<'c, V> {
        let stale = |reason| Fault::Stale(tag, reason);
        let base = document.base(tag, self.drifts).map_err(stale)?;
        let written = match self.lower(base.version.text()) {
            // The caller cannot see that version any more, so the answer is about the current one.
            Err(Fault::Content(_)) => {
                self.lower(self.current.text())?;
                return Err(stale(Staleness::OnlyInCurrent));
            }
            lowered => lowered?,
        };
        let request = written.fingerprint(tag.tag());
        let mut carry = written.carry();
        // A checkout can bring back what an undo took away.
        let is_resent = document.records_since(&base, request)
            || document.records_undone(&base, request)
                && is_shown_in(&written.splices, self.current.text());
        if is_resent {
            carry.refuse_as_made();
        }
        document.carry(&base, &mut carry).map_err(stale)?;
        // The text may not show the edit, if later targets of its call hid it, and yet it is in force.
        if is_resent
            && document.is_as_left_by(request)
            && let Err(made) = carry.onto(self.current.text())
        {
            return Err(stale(Staleness::Conflict(made)));
        }
        let mut placed = self.arrive(tag, &written, &carry, base.route.is_some())?;
        placed.requests.push(request);
        self.start_assumed(document, tag, &base);
        self.update_assumed(document, &placed.splices, |assumed, text| {
            let is_of_its_snapshot = base.route.is_some() && tag.names(&assumed.snapshot);
            is_of_its_snapshot.then(|| assumed.edit_of_snapshot(&written.splices, text))?
        });
        Ok(placed)
    }

    fn lower<'t>(&mut self, text: &'t Text) -> Result<Lowered<'t>, Fault<V::Error>> {
        self.edit.lower(text, self.syntax, self.clipboard)
    }

    /// The edit where `carry` has brought it, or the conflict that it met. `is_recovery` says whether
    /// it went through a step of which the caller does not know.
    fn arrive(
        &self,
        tag: FileHash,
        written: &Lowered,
        carry: &Carry,
        is_recovery: bool,
    ) -> Placement<'c, V> {
        let current = self.current.text();
        let splices = carry
            .onto(current)
            .and_then(|splices| written.check_blocks(carry, current, self.syntax).map(|()| splices))
            .map_err(|mut conflict| {
                if conflict.obstacle == Obstacle::Already && !is_shown_in(&written.splices, current)
                {
                    conflict.obstacle = Obstacle::MadeOnce;
                }
                Fault::Stale(tag, Staleness::Conflict(conflict))
            })?;
        let mut notices = written.notices.clone();
        if is_recovery {
            let pairs = written.splices.as_slice().iter().zip(carry.lines());
            let mut shifts = pairs.map(|(from, to)| to.start as i64 - from.old.start as i64);
            let first = shifts.next().unwrap_or(0);
            let shift = shifts.all(|shift| shift == first).then_some(first);
            notices.push(Notice::Recovered { from: tag.tag(), shift });
            notices.extend(self.misses_occurrences(&splices).then_some(Notice::OccurrencesLeft));
        }
        let as_made = Fingerprint::of_splices(self.current.revision().tag(), &splices);
        Ok(Placed { splices, notices, requests: vec![as_made] })
    }

    /// Whether this is a `replace_all` that, had it been written against the current text, would do more.
    fn misses_occurrences(&self, carried: &Splices) -> bool {
        let afresh =
            || self.edit.lower::<()>(carried.text(), self.syntax, &mut Clipboard::default());
        matches!(self.edit, LineEdit::Content(quote, _) if quote.matches == Matches::All)
            && afresh().is_ok_and(|it| it.splices.apply().to_text() != carried.apply().to_text())
    }

    fn start_assumed(&self, document: &mut Document<V>, tag: FileHash, base: &Base<V>) {
        if let Some(route) = &base.route
            && document.assumed.is_none()
            && document.steps.is_empty()
        {
            let (revision, text) = (base.version.revision(), base.version.text());
            let assumed =
                self.needs_assumed.then(|| AssumedVersion::new(revision, text, route.crossings()));
            document.assumed = Some((tag, assumed));
        }
    }

    /// Makes in the assumed version the edit that is `real` in the file, or gives that version up.
    fn update_assumed(
        &self,
        document: &mut Document<V>,
        real: &Splices,
        written_edit: impl for<'t> FnOnce(&AssumedVersion, &'t Text) -> Option<Splices<'t>>,
    ) {
        let Some((_, assumed)) = &mut document.assumed else { return };
        *assumed = assumed.take().filter(|_| self.needs_assumed).and_then(|assumed| {
            let text = assumed.text.clone();
            let written_edit = written_edit(&assumed, &text)?;
            assumed.after(&written_edit, real)
        });
    }
}
