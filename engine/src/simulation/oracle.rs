//! The judge of a run. It knows what each actor meant, by the identities of lines, and what each
//! was told. It knows nothing of tags, steps, journals or when a call should be refused.
//!
//! Like a checker of linearizability, it looks for an order of a round's actions that explains the
//! files. Where several do, as after a kill, it goes on with all of them.

pub mod budget;
mod edit;
mod intent;
mod undo;
mod world;

use std::collections::BTreeSet;

pub use self::intent::{Action, Change, Intent, Outcome, Part, Rewrite, Undo};
pub use self::world::{View, World};
use super::line::{NAMES, Name, Texts};

/// All that may be true. They agree on every text, and differ in who wrote what.
pub struct Oracle(BTreeSet<World>);

impl Oracle {
    pub fn new(world: World) -> Self {
        budget::renew();
        Self([world].into())
    }

    /// For the texts, on which all agree.
    pub fn any(&self) -> &World {
        self.0.first().expect("a run ends when no world is left")
    }

    pub fn update(&mut self, change: impl Fn(&mut World)) {
        let changed = |mut world| {
            change(&mut world);
            world
        };
        self.0 = std::mem::take(&mut self.0).into_iter().map(changed).collect();
    }

    /// Goes on from `found`, or gives what the files could have held instead.
    pub fn judge(&mut self, actions: &[Action], found: &Texts) -> Result<(), BTreeSet<Texts>> {
        let touched = BTreeSet::from_iter(actions.iter().filter_map(Action::unrecorded_write));
        let mut ends = BTreeSet::new();
        for world in &self.0 {
            explore(world.clone(), &Vec::from_iter(actions), &touched, &mut ends);
        }
        let (fitting, others): (BTreeSet<_>, _) =
            ends.into_iter().partition(|it| it.texts() == *found);
        if fitting.is_empty() {
            return Err(others.iter().map(World::texts).collect());
        }
        self.0 = fitting;
        Ok(())
    }

    /// What the files could hold if `caller` took back its calls, from number `since` on.
    pub fn without_calls(&self, caller: Name, since: usize) -> BTreeSet<Texts> {
        let worlds = self.0.iter().flat_map(|world| undo::apply(world, caller, Undo::Since(since)));
        worlds.map(|(world, _)| world.texts()).collect()
    }
}

/// Adds to `ends` what each possible order of `actions` makes of `world`.
fn explore(
    world: World,
    actions: &[&Action],
    touched: &BTreeSet<Name>,
    ends: &mut BTreeSet<World>,
) {
    for (index, action) in actions.iter().enumerate() {
        let rest = [&actions[..index], &actions[index + 1..]].concat();
        if !rest.iter().any(|other| other.precedes(action)) && budget::take_step() {
            for next in outcomes(&world, action, touched) {
                explore(next, &rest, touched, ends);
            }
        }
    }
    if actions.is_empty() {
        ends.insert(world);
    }
}

/// What `action` may have made of `world`, by what its caller was told.
fn outcomes(world: &World, action: &Action, touched: &BTreeSet<Name>) -> BTreeSet<World> {
    let made = |parts: usize| match &action.intent {
        Intent::Undo(which) => undo::apply(world, action.actor, *which),
        _ => edit::apply(world, action, parts).into_iter().map(|it| (it, Vec::new())).collect(),
    };
    let recorded = |(after, undoes), is_sure| world.followed_by(after, action, undoes, is_sure);
    let is_whole = match action.outcome {
        Outcome::Refused => return [world.clone()].into(),
        Outcome::Done { parts, is_on_record } => {
            return made(parts).into_iter().map(|it| recorded(it, is_on_record)).collect();
        }
        Outcome::Unknown { is_whole } => is_whole,
    };
    // A call over several files may stop at one that is refused, unless it is atomic.
    let parts = action.intent.parts().len();
    let counts = if action.is_atomic { parts..=parts } else { parts.min(1)..=parts };
    let mut worlds = BTreeSet::from([world.clone()]);
    for (after, undoes) in counts.flat_map(made) {
        // A file that another has written under its new name stays there, even if the old one does too.
        let is_copy = |file: &&View| {
            let is_renamed = world.files.get(&file.id).is_some_and(|old| old.name != file.name);
            is_renamed && touched.contains(file.name) && world.at(file.name).is_none()
        };
        let copies = after.files.values().filter(is_copy);
        worlds.extend(
            copies.map(|it| world.with((action.began + 2) * NAMES.len() - 1, it.name, &it.lines)),
        );
        for (mixed, [new, old]) in world.mixed_with(&after) {
            // What another has written since is theirs, and stays whichever way the call goes.
            if !is_whole || new.is_subset(touched) || old.is_subset(touched) {
                // Once another has written one of its paths, nothing need show that it was made.
                let may_be_void = !new.is_disjoint(touched);
                worlds.insert(recorded((mixed, undoes.clone()), old.is_empty() && !may_be_void));
            }
        }
    }
    worlds
}
