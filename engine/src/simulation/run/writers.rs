//! The turns of outside writers.

use super::state::Run;
use crate::simulation::dice::Dice;
use crate::simulation::line::{self, Line, Name, OUTSIDER, look_alike, text};
use crate::simulation::oracle::{Action, Change, Intent, Outcome, Rewrite};
use crate::simulation::outside;
use crate::simulation::scenario::Writer;

impl Run {
    pub fn write_outside(&mut self, writer: Writer, dice: &mut Dice) {
        // SPEC.md promises nothing to a writer that meets a write in place, or a plain rename.
        if self.round.is_in_place || !self.can_exchange && !self.running.is_empty() {
            return;
        }
        let Some((name, rewrite)) = self.choose_rewrite(writer, dice) else { return };
        let (found, in_place) = (self.lines_at(name), writer == Writer::Append || dice.one_in(2));
        let lines = rewrite.of(found.as_deref().unwrap_or_default(), &self.oracle.any().views);
        let kept =
            found.as_ref().filter(|found| in_place && text(&lines).starts_with(&text(found)));
        let tail = kept.map(|kept| lines[kept.len()..].to_vec());
        match tail.as_ref().filter(|_| writer == Writer::Append) {
            Some(tail) => outside::append(&self.site, name, self.now, tail),
            None => outside::save(&self.site, name, self.now, &lines, in_place),
        }
        let (way, text) = (if in_place { "in place" } else { "by rename" }, text(&lines));
        self.tell(
            &format!("outside {writer:?}"),
            format!("{way} of {name}: {}", text.replace('\n', " ")),
        );
        // Nobody can tell an append from a write in place that only adds to the end.
        let intent =
            tail.map_or(Intent::Rewrite(name, found, rewrite), |it| Intent::Append(name, it));
        self.round.actions.push(Action {
            actor: OUTSIDER,
            intent,
            is_atomic: true,
            outcome: Outcome::Done { parts: 0, is_on_record: false },
            began: self.now,
            ended: Some(self.now),
        });
    }

    /// What a writer wrote need not be in its file if the engine has kept it in a second one, which
    /// someone then takes away.
    pub fn take_kept_files(&mut self, actions: &mut [Action]) {
        for (name, kept) in
            self.site.strays().into_iter().filter(|(name, _)| name.contains(".kept-"))
        {
            self.tell("kept", format!("{name}: {}", kept.replace('\n', " ")));
            std::fs::remove_file(self.site.path(&name)).unwrap();
            for action in &mut *actions {
                let written = match &action.intent {
                    Intent::Append(_, lines) => lines.clone(),
                    Intent::Rewrite(_, found, rewrite) => {
                        rewrite.of(found.as_deref().unwrap_or_default(), &self.oracle.any().views)
                    }
                    _ => continue,
                };
                if kept.contains(&text(&written)) {
                    action.outcome = Outcome::Unknown { is_whole: true };
                }
            }
        }
    }

    fn lines_at(&self, name: Name) -> Option<Vec<Line>> {
        line::parse(&self.site.text(name)?)
    }

    fn choose_rewrite(&mut self, writer: Writer, dice: &mut Dice) -> Option<(Name, Rewrite)> {
        let views = &self.oracle.any().views;
        // Mostly a file that a call of this round is about.
        let parts = Vec::from_iter(self.round.actions.iter().flat_map(|it| it.intent.parts()));
        let view = views.len() - 1 - dice.below(views.len().min(12));
        let name = if parts.is_empty() { views[view].name } else { dice.pick(&parts).name };
        Some(match writer {
            Writer::CheckOut => (views[view].name, Rewrite::CheckOut(view)),
            Writer::SameChange => {
                let sent = self.callers.values().filter_map(|caller| caller.sent.last());
                let sent = Vec::from_iter(sent.flat_map(|plan| plan.intent.parts()));
                let parts = if parts.is_empty() { sent } else { parts };
                let part = *parts.get(dice.below(parts.len().max(1)))?;
                let (Change::Splice(range, new)
                | Change::Quote(range, new, _)
                | Change::Write(range, new)) = &part.change
                else {
                    return None;
                };
                look_alike(&self.lines_at(part.name)?, &views[part.view].lines).then_some(())?;
                (part.name, Rewrite::Splice(range.clone(), new.clone()))
            }
            _ => (name, outside::rewrite(writer, &self.lines_at(name)?, dice, &mut self.pen)?),
        })
    }
}
