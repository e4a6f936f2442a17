//! Starting calls, giving them turns, and judging a round.

use std::mem;

use super::state::{Round, Run, Running, Verdict, shown};
use crate::simulation::callers::{Answer, Plan, Request};
use crate::simulation::dice::Dice;
use crate::simulation::line::{NAMES, Name, OUTSIDER, look_alike, spliced};
use crate::simulation::oracle::{Action, Change, Intent, Outcome, Part, Rewrite, Undo, View};
use crate::simulation::process::{Process, Report};
use crate::simulation::scenario::{Fault, Point, Verb};

/// Calls that have each waited so often in a row are waiting for each other.
const MAX_WAITS: usize = 100;

/// A file that an outside writer puts at a path has none of the locks. Calls may then get in each
/// other's way, and in their own, until one of them gives up.
const MAX_WAITS_AFTER_A_WRITER: usize = 100_000;

impl Run {
    pub fn call(
        &mut self,
        name: Name,
        verb: Verb,
        dice: &mut Dice,
        stop: Option<Point>,
    ) -> Verdict {
        let is_busy = self.running.iter().any(|it| self.round.actions[it.action].actor == name);
        let last_call = self.callers[name].calls.last().map(|&(number, _)| number);
        let has_just_called = self.round.actions.is_empty()
            && last_call.is_some()
            && last_call == self.last_quiet_call;
        let plan = self.callers[name].plan(name, verb, self.oracle.any(), dice, &mut self.pen);
        let is_timely = !is_busy && (verb != Verb::Repeat || has_just_called);
        let Some(plan) = plan.filter(|_| is_timely) else { return Ok(()) };
        let in_place = dice.one_in(10) && verb != Verb::Batch;
        self.round.is_in_place |= in_place;
        self.tell(
            "call",
            format!("by {name}{}: {:?}", if in_place { ", in place" } else { "" }, plan.request),
        );
        let (fs, root) = (self.site.fs(name).in_place(in_place), self.site.path(""));
        let request = plan.request.clone();
        let recorder = self.site.recorder.clone();
        let process = Process::new(recorder, self.can_exchange, move || request.send(&fs, &root));
        let (must_succeed, action) = (self.has_no_obstacle(name, &plan), self.round.actions.len());
        self.round.actions.push(Action {
            actor: name,
            intent: plan.intent.clone(),
            is_atomic: plan.is_atomic,
            outcome: Outcome::Unknown { is_whole: plan.is_atomic },
            may_lack_record: false,
            began: self.now,
            ended: None,
        });
        self.caller(name).sent.push(plan.clone());
        self.running.push(Running {
            process,
            action,
            plan,
            must_succeed,
            is_signalled: false,
            has_met_error: false,
        });
        self.resume(self.running.len() - 1, None, stop)
    }

    /// Whether the caller has seen its files as they are, or takes back what it has only just done.
    fn has_no_obstacle(&self, caller: Name, plan: &Plan) -> bool {
        let world = self.oracle.any();
        let is_current = |Part { name, view, change }: &Part| {
            let is_seen =
                world.at(name).is_some_and(|it| look_alike(&it.lines, &world.views[*view].lines));
            match change {
                Change::Create(_) => world.at(name).is_none(),
                Change::Rename(to) => is_seen && world.at(to).is_none(),
                // The store may have lost that version.
                Change::Restore(_) => false,
                _ => is_seen,
            }
        };
        let last = world.calls.last().filter(|call| Some(call.number) == self.last_quiet_call);
        let last = last.filter(|call| call.caller == caller && !call.is_reversal);
        match plan.intent {
            Intent::Undo(Undo::Last) => last.is_some(),
            Intent::Undo(Undo::Call(number)) => last.is_some_and(|call| call.number == number),
            Intent::Undo(_) => false,
            _ if matches!(plan.verb, Verb::Resend | Verb::Repeat | Verb::BareHunk) => false,
            _ => plan.intent.parts().iter().all(is_current),
        }
    }

    pub fn resume(&mut self, index: usize, fault: Option<Fault>, stop: Option<Point>) -> Verdict {
        let actor = self.round.actions[self.running[index].action].actor;
        if let Some(fault) = fault {
            self.tell(&format!("fault {fault:?}"), format!("for {actor}"));
            self.round.faults.push(fault);
            self.running[index].is_signalled |= fault == Fault::Signal;
            self.running[index].has_met_error |= fault == Fault::Error;
        }
        match self.running[index].process.run(fault, stop) {
            Report::Stopped(step) => self.tell("stop", format!("of {actor} before {step:?}")),
            Report::Waiting => self.tell("wait", format!("of {actor}")),
            Report::Ended(answer) => {
                let call = self.running.remove(index);
                self.end(call, answer, fault);
            }
            Report::Panicked => return Err("a call panicked".into()),
        }
        Ok(())
    }

    pub fn kill_all(&mut self) {
        for call in mem::take(&mut self.running) {
            call.process.run(Some(Fault::Kill), None);
            self.end(call, None, Some(Fault::Kill));
        }
    }

    fn end(&mut self, call: Running, answer: Option<Answer>, fault: Option<Fault>) {
        let Action { actor, began, .. } = self.round.actions[call.action];
        let editor_views = mem::take(&mut self.caller(actor).editor_views);
        let Some(answer) = answer else {
            // A signal waits for all of a call's files, atomic or not.
            if call.is_signalled
                && fault != Some(Fault::Kill)
                && self.round.faults == [Fault::Signal]
            {
                self.round.actions[call.action].outcome = Outcome::Unknown { is_whole: true };
            }
            self.round.actions[call.action].may_lack_record |= call.has_met_error;
            self.round.left_by_dead.extend(self.site.strays().into_values());
            return self.tell("death", format!("of {actor}"));
        };
        if answer.text.contains("may not outlast a power cut")
            || matches!(call.plan.request, Request::Batch(..))
                && self.round.faults.contains(&Fault::Error)
        {
            // A sync has failed. The reply to a batch has no field in which to say so.
            self.site.record(false);
        }
        let id = answer.results.iter().find_map(|result| result.call_id.clone());
        let is_on_record =
            answer.results.iter().all(|result| result.call_id.is_some()) && id.is_some();
        let parts =
            if answer.is_done { call.plan.intent.parts().len() } else { answer.results.len() };
        let action = &mut self.round.actions[call.action];
        (action.outcome, action.ended) = match answer.is_done || parts > 0 {
            _ if answer.is_half_done => (Outcome::Unknown { is_whole: call.plan.is_atomic }, None),
            true => (Outcome::Done { parts, is_on_record }, Some(self.now)),
            false => (Outcome::Refused, Some(self.now)),
        };
        let kind =
            format!("{:?} {}", call.plan.verb, if answer.is_done { "done" } else { "refused" });
        self.tell(&kind, format!("for {actor}: {}", answer.text));
        self.caller(actor).calls.extend(id.map(|id| (began, id)));
        if answer.is_done && answer.text.contains("recovered") {
            self.tell("carried", "");
        }
        if call.must_succeed && !answer.is_done {
            self.round.needless_refusal = Some(answer.text);
        }
        if let (Request::Editor(_), true, [Part { name, view, change: Change::Splice(gap, new) }]) =
            (&call.plan.request, answer.is_done, call.plan.intent.parts())
        {
            self.oracle.update(|world| {
                let view = &world.views[*view];
                world
                    .views
                    .push(View { lines: spliced(&view.lines, gap.clone(), new).into(), ..*view });
            });
            let view = self.oracle.any().views.len() - 1;
            self.caller(actor).editor_views = editor_views;
            self.caller(actor).editor_views.insert(name, view);
        }
    }

    /// Lets all calls end, and judges the round.
    pub fn rest(&mut self) -> Verdict {
        let has_writer = self.round.actions.iter().any(|action| action.actor == OUTSIDER);
        let max_waits = if has_writer { MAX_WAITS_AFTER_A_WRITER } else { MAX_WAITS };
        for turn in 0.. {
            match self.running.len() {
                0 => break,
                _ if turn > max_waits => return Err("calls wait for each other".into()),
                count => self.resume(turn % count, None, None)?,
            }
        }
        let round = mem::take(&mut self.round);
        if round.actions.is_empty() && round.faults.is_empty() {
            return Ok(());
        }
        if round.faults.iter().any(|&fault| fault != Fault::Signal) {
            self.may_have_litter = true;
            // Any call settles what a dead one left. This one puts no version on record.
            NAMES.into_iter().for_each(|name| _ = self.site.fs(OUTSIDER).history(name));
        }
        if !round.faults.is_empty() {
            // What nobody acknowledged need not outlast a later power cut.
            self.site.record(false);
        }
        self.judge(round)
    }

    fn judge(&mut self, mut round: Round) -> Verdict {
        if round.actions.iter().any(|action| action.may_lack_record || action.owes_several_files())
        {
            // A change that two were about to make may be the call's: it is finished, or the cut has
            // taken all that showed who made it.
            for action in &mut round.actions {
                if let Intent::Rewrite(_, _, rewrite) = &mut action.intent
                    && let Rewrite::Splice(range, new) = rewrite.clone()
                {
                    *rewrite = Rewrite::Echo(range, new);
                }
            }
        }
        self.take_kept_files(&mut round)?;
        let (found, strays) = (self.site.texts(), self.site.strays());
        self.tell("round", format!("leaves\n{}", shown(&found)));
        let is_quiet = round.actions.len() == 1 && round.faults.is_empty();
        if let Some(refusal) = round.needless_refusal.filter(|_| is_quiet) {
            return Err(format!("a call that nothing disturbed was refused\n{refusal}"));
        }
        if let Err(expected) = self.oracle.judge(&round.actions, &found) {
            let expected = Vec::from_iter(expected.iter().take(4).map(shown)).join("or\n");
            return Err(format!(
                "nothing explains the files\nexpected\n{expected}strays: {strays:?}"
            ));
        }
        let is_on_record =
            |it: &&Action| matches!(it.outcome, Outcome::Done { is_on_record: true, .. });
        let quiet_call = round.actions.first().filter(|_| is_quiet).filter(is_on_record);
        self.last_quiet_call = quiet_call.map(|action| action.began);
        match strays.is_empty() || self.may_have_litter {
            true => Ok(()),
            false => Err(format!("a call left files behind\n{strays:?}")),
        }
    }
}
