//! All that a run keeps track of.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::rc::Rc;

use crate::simulation::callers::{Answer, Caller, Plan};
use crate::simulation::dice::Dice;
use crate::simulation::line::{CALLERS, COMMON, FIRST_NAMES, FOUNDER, Name, Pen, Texts};
use crate::simulation::oracle::{Action, Oracle, World};
use crate::simulation::outside::save;
use crate::simulation::process::Process;
use crate::simulation::scenario::Fault;
use crate::simulation::site::Site;

/// An error is the oracle's objection.
pub type Verdict = Result<(), String>;

pub struct Run {
    pub site: Rc<Site>,
    pub oracle: Oracle,
    pub pen: Pen,
    pub callers: BTreeMap<Name, Caller>,
    pub can_exchange: bool,
    pub now: usize,
    pub round: Round,
    /// Oldest first.
    pub running: Vec<Running>,
    /// The number of the last call, if it is on record, nothing disturbed it and nothing has happened since.
    pub last_quiet_call: Option<usize>,
    /// Whether a kill or an error may have left temporary files.
    pub may_have_litter: bool,
    /// Temporary files that a dead call left with an outside writer's work in them, and their texts.
    pub stranded: BTreeMap<String, String>,
    pub events: Vec<String>,
    pub tally: BTreeMap<String, usize>,
}

/// What has happened since the oracle last judged.
#[derive(Default)]
pub struct Round {
    pub actions: Vec<Action>,
    pub faults: Vec<Fault>,
    /// Whether a call writes in place, so that others may find a file half written.
    pub is_in_place: bool,
    /// The texts of the temporary files that were there when a call died.
    pub left_by_dead: Vec<String>,
    /// The refusal of a call that had no reason to fail when it began.
    pub needless_refusal: Option<String>,
}

pub struct Running {
    pub process: Process<Answer>,
    /// Its index in the round.
    pub action: usize,
    pub plan: Plan,
    pub must_succeed: bool,
    pub is_signalled: bool,
    pub has_met_error: bool,
}

impl Run {
    pub fn new(dice: &mut Dice) -> Self {
        let (site, mut pen, mut world) = (Site::new(), Pen::default(), World::default());
        let twins = dice.pick(&[0, 0, 2]);
        let head = pen.lines(COMMON, dice.pick(&[0, 0, 4]));
        for (id, name) in FIRST_NAMES.iter().enumerate() {
            let mut lines = head.clone();
            for _ in 0..if twins == 0 { 4 + dice.below(8) } else { 4 } {
                lines.extend(pen.lines(FOUNDER, 1));
                lines.extend((0..twins).map(|number| pen.twin(number)));
            }
            save(&site, name, 0, &lines, true);
            world = world.with(id, name, &lines);
        }
        let events = vec![format!("at first:\n{}", shown(&site.texts()))];
        Self {
            site: Rc::new(site),
            oracle: Oracle::new(world),
            pen,
            callers: CALLERS.map(|name| (name, Caller::default())).into(),
            can_exchange: !dice.one_in(8),
            now: 0,
            round: Round::default(),
            running: Vec::new(),
            last_quiet_call: None,
            may_have_litter: false,
            stranded: BTreeMap::new(),
            events,
            tally: BTreeMap::new(),
        }
    }

    pub fn caller(&mut self, name: Name) -> &mut Caller {
        self.callers.entry(name).or_default()
    }

    /// Adds to the story, and counts one more `kind`.
    pub fn tell(&mut self, kind: &str, details: impl Display) {
        *self.tally.entry(kind.to_owned()).or_default() += 1;
        let event = format!("{:3} {kind} {details}", self.now);
        self.events.push(event.trim_end().replace('\n', "\n        "));
    }

    /// The text editor's views are in the store, so its callers have to look again.
    pub fn damage_store(&mut self) {
        self.oracle.update(World::doubt_the_store);
        self.callers.values_mut().for_each(|caller| caller.editor_views.clear());
        self.last_quiet_call = None;
        self.stranded.clear();
    }
}

pub fn shown(texts: &Texts) -> String {
    texts.iter().map(|(name, text)| format!("    {name}: {}\n", text.replace('\n', " "))).collect()
}
