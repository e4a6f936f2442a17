//! What an edit may make of the files. If the lines that it named are gone, it may make nothing.

use std::ops::Range;

use super::intent::{Action, Change, Intent, Part, Rewrite};
use super::world::{FileId, View, World};
use crate::simulation::line::{
    Line, NAMES, Name, OUTSIDER, look_alike, places, reordered, spliced,
};

/// After the first `parts` of `action`.
pub fn apply(world: &World, action: &Action, parts: usize) -> Vec<World> {
    let new_id = (action.began + 1) * NAMES.len();
    match &action.intent {
        Intent::Append(name, found, tail) => {
            let files = world.at(name).into_iter().chain(passing(world, name, found));
            files.map(|it| world.with(it.id, it.name, &[&it.lines[..], tail].concat())).collect()
        }
        Intent::Rewrite(name, None, rewrite) => {
            let made = || world.with(new_id, name, &rewrite.of(&[], &world.views));
            Vec::from_iter(world.at(name).is_none().then(made))
        }
        Intent::Rewrite(name, Some(found), rewrite) => {
            let is_echoed = |file: &View| {
                matches!(rewrite, Rewrite::Echo(..))
                    && look_alike(&file.lines, &rewrite.of(found, &[]))
            };
            let file = world.at(name).filter(|file| look_alike(&file.lines, found));
            let files = file.into_iter().chain(passing(world, name, found));
            let written =
                |it: &View| world.with(it.id, it.name, &rewrite.of(&it.lines, &world.views));
            let echo = world.at(name).is_some_and(is_echoed).then(|| world.clone());
            let at_end = world.at(name).and_then(|file| {
                let lines = with_same_end(&file.lines, found, &rewrite.of(found, &world.views))?;
                Some(world.with(file.id, name, &lines))
            });
            files.map(written).chain(echo).chain(at_end).collect()
        }
        intent => {
            let parts = intent.parts().iter().take(parts).zip(new_id..);
            parts.fold(vec![world.clone()], |worlds, (part, new_id)| {
                worlds.iter().flat_map(|world| apply_part(world, part, new_id)).flatten().collect()
            })
        }
    }
}

/// The file that a writer `found` at `name`, if that was its name only until a call took a rename back.
fn passing<'w>(world: &'w World, name: Name, found: &[Line]) -> Option<&'w View> {
    let is_it = |file: &&View| !found.is_empty() && look_alike(&file.lines, found);
    world.files.values().find(is_it).filter(|_| world.at(name).filter(is_it).is_none())
}

/// `lines` with the change from `old` to `new`, if that is only of lines that writers have appended
/// to both. A call that takes its file back moves those over as they then are.
fn with_same_end(lines: &[Line], old: &[Line], new: &[Line]) -> Option<Vec<Line>> {
    let start = old.iter().zip(new).take_while(|(old, new)| old.looks_like(new)).count();
    let is_appended = old[start..].iter().all(|line| line.author == OUTSIDER);
    let rest = lines.strip_suffix(&old[start..]).filter(|_| is_appended && start < old.len())?;
    Some([rest, &new[start..]].concat())
}

fn apply_part(world: &World, part: &Part, new_id: FileId) -> Option<Vec<World>> {
    if let Change::Create(lines) = &part.change {
        return world.at(part.name).is_none().then(|| vec![world.with(new_id, part.name, lines)]);
    }
    if let (Change::Put(range, new), None) = (&part.change, world.at(part.name)) {
        let lines = spliced(&world.views[part.view].lines, range.clone(), new);
        return Some(vec![world.with(new_id, part.name, &lines)]);
    }
    let (file, view) = (world.at(part.name)?, &world.views[part.view]);
    // A tag is of a text, so it also names that text as this file has had it.
    let is_own = |other: &&View| other.id == file.id && look_alike(&other.lines, &view.lines);
    let view = [view].into_iter().chain(&world.views).find(is_own).unwrap_or(view);
    let (live, is_current) = (&file.lines[..], look_alike(&file.lines, &view.lines));
    // A caller cannot tell a file from another that has the same text.
    let seen = if is_current { live } else { &view.lines };
    let is_the_file = is_current
        || view.id == file.id
        || !world.files.contains_key(&view.id)
        || file.shares_own_lines(seen)
        || world.may_seem_one(file, seen);
    let find = |range: &Range<usize>| {
        // One line that is no twin tells which the others are, even if sections have been swapped.
        let named = &seen[range.clone()];
        let is_told = !named.iter().all(Line::is_twin);
        let fits = |lines: &[Line]| lines == named || is_told && look_alike(lines, named);
        let mut starts = Vec::from_iter(live.windows(range.len()).position(fits));
        if !is_told && !is_current {
            let gaps = world.gaps_among_twins(live, seen, range.clone());
            starts.extend(places(live, named).into_iter().filter(|at| gaps.contains(at)));
        }
        starts.into_iter().map(|start| start..start + named.len())
    };
    // Twins do not change places while the text stays the same.
    let holding = |lines: Vec<Line>| {
        world.with(file.id, file.name, if look_alike(&lines, live) { live } else { &lines })
    };
    Some(match &part.change {
        Change::Quote(range, new, quote) => {
            let &[at] = &places(live, &seen[quote.clone()])[..] else { return None };
            let start = at + range.start - quote.start;
            by_text(live, start..start + range.len(), new).map(holding).collect()
        }
        _ if !is_the_file => return None,
        Change::Splice(range, new) if is_made(world, [live, seen], range, new) => return None,
        Change::Splice(range, new) if range.is_empty() => {
            let gaps = world.gaps(live, seen, range.clone());
            gaps.into_iter().map(|gap| holding(spliced(live, gap..gap, new))).collect()
        }
        Change::Splice(range, new) => {
            find(range).map(|at| holding(spliced(live, at, new))).collect()
        }
        Change::Move(range, gap) => {
            let from = |at: Range<usize>| {
                let (moving, rest) = (&live[at.clone()], spliced(live, at, &[]));
                world.gaps(&rest, seen, *gap..*gap).into_iter().map(move |gap| World {
                    moving: moving.into(),
                    ..holding(spliced(&rest, gap..gap, moving))
                })
            };
            find(range).flat_map(from).collect()
        }
        Change::Rename(to) if world.at(to).is_none() => vec![world.with(file.id, to, live)],
        // The others would take with them whatever the caller has not seen.
        Change::Write(range, new) | Change::Put(range, new) if is_current => {
            by_text(live, range.clone(), new).map(holding).collect()
        }
        Change::Restore(view) if is_current => {
            let lines = &world.views[*view].lines;
            vec![World { moving: reordered(live, lines), ..holding(lines.to_vec()) }]
        }
        Change::Delete if is_current => vec![world.without(file.id)],
        _ => return None,
    })
}

/// Whether something shows that `new` has already been put in the place of `range` of `seen`: a call
/// on record wrote it, or it stands beside a line that was next to that place.
fn is_made(world: &World, [live, seen]: [&[Line]; 2], range: &Range<usize>, new: &[Line]) -> bool {
    let Some(at) = live.iter().position(|line| new.contains(line)) else { return false };
    let has = |side: &Option<View>| side.as_ref().is_some_and(|it| it.lines.contains(&live[at]));
    let mut changes = world.calls[world.doubted..].iter().flat_map(|call| &call.changes);
    let is_there = |at: usize| {
        live[..at].last() == seen[..range.start].last()
            || live.get(at + new.len()) == seen.get(range.end)
    };
    changes.any(|[before, after]| has(after) && !has(before))
        || places(live, new).into_iter().any(is_there)
}

/// Each splice that gives the same text as this one. Text does not say which of two twins is to go.
fn by_text(lines: &[Line], range: Range<usize>, new: &[Line]) -> impl Iterator<Item = Vec<Line>> {
    let (wanted, len) = (spliced(lines, range.clone(), new), range.len());
    let all = (0..=lines.len() - len).map(move |at| spliced(lines, at..at + len, new));
    all.filter(move |lines| look_alike(lines, &wanted))
}

impl Rewrite {
    /// What becomes of `lines`.
    pub fn of(&self, lines: &[Line], views: &[View]) -> Vec<Line> {
        match self {
            Self::Splice(range, new) | Self::Echo(range, new) => spliced(lines, range.clone(), new),
            Self::Reformat(range) => {
                let reformat = |line: &Line| {
                    let mut line = *line;
                    line.is_tight ^= true;
                    line
                };
                let new = Vec::from_iter(lines[range.clone()].iter().map(reformat));
                spliced(lines, range.clone(), &new)
            }
            Self::Swap(upper, lower) => {
                let half = spliced(lines, lower.clone(), &lines[upper.clone()]);
                spliced(&half, upper.clone(), &lines[lower.clone()])
            }
            Self::CheckOut(view) => views[*view].lines.to_vec(),
        }
    }
}
