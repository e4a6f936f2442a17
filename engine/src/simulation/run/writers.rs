//! The turns of outside writers.

use super::state::{Round, Run, Verdict};
use crate::simulation::dice::Dice;
use crate::simulation::line::{self, Line, Name, OUTSIDER, look_alike, text};
use crate::simulation::oracle::{Action, Change, Intent, Outcome, Rewrite};
use crate::simulation::outside;
use crate::simulation::scenario::{Fault, Writer};

impl Run {
    pub fn write_outside(&mut self, writer: Writer, dice: &mut Dice) {
        // SPEC.md promises nothing to a writer that meets a write in place, or a plain rename.
        if self.round.is_in_place || !self.can_exchange && !self.running.is_empty() {
            return;
        }
        let Some((name, rewrite)) = self.choose_rewrite(writer, dice) else { return };
        let (found, in_place) = (self.lines_at(name), writer == Writer::Append || dice.one_in(2));
        let lines = rewrite.of(found.as_deref().unwrap_or_default(), &self.oracle.any().views);
        let kept = found.as_ref().filter(|found| text(&lines).starts_with(&text(found)));
        let tail = kept
            .filter(|_| !matches!(rewrite, Rewrite::Echo(..)))
            .map(|kept| lines[kept.len()..].to_vec());
        match tail.as_ref().filter(|_| writer == Writer::Append) {
            Some(tail) => outside::append(&self.site, name, self.now, tail),
            None => outside::save(&self.site, name, self.now, &lines, in_place),
        }
        let (way, text) = (if in_place { "in place" } else { "by rename" }, text(&lines));
        self.tell(
            &format!("outside {writer:?}"),
            format!("{way} of {name}: {}", text.replace('\n', " ")),
        );
        // Nobody can tell an append from a write that only adds to the end.
        let intent = match (found, tail) {
            (Some(found), Some(tail)) => Intent::Append(name, found, tail),
            (found, _) => Intent::Rewrite(name, found, rewrite),
        };
        // A call that takes its file back moves appended lines over, so they may arrive late.
        let may_be_late = matches!(intent, Intent::Append(..)) && !self.running.is_empty();
        self.round.actions.push(Action {
            actor: OUTSIDER,
            intent,
            is_atomic: true,
            outcome: Outcome::Done { parts: 0, is_on_record: false },
            may_lack_record: false,
            began: self.now,
            ended: (!may_be_late).then_some(self.now),
        });
    }

    /// What a writer wrote need not be in its file if it is in a second one. That may be a temporary
    /// file of a dead call, until the next one gives it a lasting name. Someone then takes it away.
    pub fn take_kept_files(&mut self, round: &mut Round) -> Verdict {
        let Round { actions, faults, left_by_dead, .. } = round;
        let strays = self.site.strays();
        // SPEC.md promises this only where the store has the dead call's record, and can be read.
        let has_record = !faults.contains(&Fault::Error)
            && !actions
                .iter()
                .any(|it| it.may_lack_record || matches!(it.intent, Intent::Batch(_)));
        self.stranded.retain(|_, _| has_record);
        if let Some(lost) =
            self.stranded.values().find(|text| !strays.values().any(|it| it == *text))
        {
            return Err(format!("an outside writer's file was removed\n{lost}"));
        }
        self.stranded.retain(|name, text| strays.get(name) == Some(text));
        let removed =
            left_by_dead.drain(..).filter(|_| !has_record).map(|text| (String::new(), text));
        let elsewhere = [self.oracle.any().texts(), self.site.texts()]
            .map(|it| Vec::from_iter(it.into_values()));
        for (name, kept) in strays.into_iter().chain(removed) {
            let is_lasting = name.contains(".kept-");
            if is_lasting {
                self.tell("kept", format!("{name}: {}", kept.replace('\n', " ")));
                std::fs::remove_file(self.site.path(&name)).unwrap();
            }
            // The paths whose later writes are in this file, which has taken the earlier ones along.
            let mut paths = Vec::new();
            // What a later writer found at a path was not lost there.
            let mut elsewhere = elsewhere.concat();
            for action in actions.iter_mut().rev() {
                let (path, found, written) = match &action.intent {
                    Intent::Append(path, found, lines) => (path, text(found), text(lines)),
                    Intent::Rewrite(path, found, rewrite) => {
                        let found = found.as_deref().unwrap_or_default();
                        (path, text(found), text(&rewrite.of(found, &self.oracle.any().views)))
                    }
                    _ => continue,
                };
                if paths.contains(path) {
                    action.outcome = Outcome::Unknown { is_whole: true };
                }
                if kept.contains(&written) {
                    paths.push(*path);
                    let is_in_file = self.site.text(path).is_some_and(|it| it.contains(&written));
                    action.outcome = Outcome::Unknown { is_whole: true };
                    let is_news = written.lines().any(|line| {
                        line.starts_with(OUTSIDER) && !elsewhere.iter().any(|it| it.contains(line))
                    });
                    if !is_lasting && has_record && !is_in_file && is_news {
                        self.stranded.insert(name.clone(), kept.clone());
                    }
                }
                elsewhere.push(found);
            }
        }
        Ok(())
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
                | Change::Write(range, new)
                | Change::Put(range, new)) = &part.change
                else {
                    return None;
                };
                look_alike(&self.lines_at(part.name)?, &views[part.view].lines).then_some(())?;
                let is_owed = self.round.actions.iter().any(Action::owes_several_files);
                let rewrite = if is_owed { Rewrite::Echo } else { Rewrite::Splice };
                (part.name, rewrite(range.clone(), new.clone()))
            }
            _ => (name, outside::rewrite(writer, &self.lines_at(name)?, dice, &mut self.pen)?),
        })
    }
}
