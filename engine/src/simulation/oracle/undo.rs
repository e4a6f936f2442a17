//! What an undo may make of the files: the caller's own lines go, those that it removed come back,
//! and every other line stays.

use std::collections::BTreeSet;

use super::budget;
use super::intent::Undo;
use super::world::{Call, View, World};
use crate::simulation::line::{Line, Name, look_alike, spliced};

/// Each world comes with the numbers of the calls that were taken back.
pub fn apply(world: &World, caller: Name, which: Undo) -> Vec<(World, Vec<usize>)> {
    let own = world.calls.iter().enumerate().rev().filter(|(_, call)| call.caller == caller);
    let own = own.map(|(index, call)| (&**call, index < world.doubted));
    let undone = |call: &Call, worlds: Vec<World>| {
        Vec::from_iter(worlds.into_iter().map(|world| (world, vec![call.number])))
    };
    match which {
        Undo::Call(number) => {
            let call = own.filter(|(call, is_doubted)| {
                call.number == number && (*is_doubted || stands(world, call))
            });
            call.flat_map(|(call, _)| undone(call, revert(world, call))).collect()
        }
        Undo::Last => {
            let mut worlds = Vec::new();
            for (call, is_doubted) in own.filter(|(call, _)| !call.is_reversal) {
                if is_doubted || stands(world, call) {
                    worlds.extend(undone(call, revert(world, call)));
                    let may_be_void = call.is_unanswered
                        && call.changes.iter().all(|it| is_gone(world, call, it));
                    if !is_doubted && !may_be_void {
                        break;
                    }
                }
            }
            worlds
        }
        Undo::LastOf(name) => {
            let changes = own.flat_map(|(call, _)| call.changes.iter().map(move |it| (call, it)));
            let reverted = changes.flat_map(|(call, change)| {
                // It leaves a file's name as it is.
                let id = world.at(name).map(|file| file.id);
                let is_here = change
                    .iter()
                    .flatten()
                    .any(|it| it.name == name || world.heirs(it).any(|it| it.name == name));
                let here = change
                    .clone()
                    .map(|side| side.map(|it| View { name, id: id.unwrap_or(it.id), ..it }));
                undone(
                    call,
                    if is_here { revert_file(world, &here, &call.moved) } else { Vec::new() },
                )
            });
            reverted.collect()
        }
        Undo::Since(number) => {
            let calls = Vec::from_iter(own.filter(|(call, _)| call.number >= number));
            let numbers = Vec::from_iter(calls.iter().map(|(call, _)| call.number));
            let mut worlds = revert_span(world, &calls, number);
            worlds.extend(revert_each_file(world, &calls, number));
            worlds.into_iter().map(|world| (world, numbers.clone())).collect()
        }
    }
}

/// Takes back `calls`, which come newest first and start at `number`, in turn or as one.
fn revert_span(world: &World, calls: &[(&Call, bool)], number: usize) -> BTreeSet<World> {
    // A call and its undo cancel out, whatever has become of their lines.
    let is_inner =
        |call: &Call| !call.undoes.is_empty() && call.undoes.iter().all(|&it| it >= number);
    let counts = |(call, _): &&(&Call, bool)| stands(world, call) && !is_inner(call);
    let mut worlds = revert_all(world, calls.iter().copied());
    // But a checkout may have brought them back, in some of its files.
    let parts = calls.iter().flat_map(|&(call, is_doubted)| match stands(world, call) {
        true => vec![(beyond(world, call, number), is_doubted)],
        false => beyond(world, call, number).each_change().map(|it| (it, true)).collect(),
    });
    let parts = Vec::from_iter(parts);
    worlds.extend(revert_all(world, parts.iter().map(|(call, it)| (call, *it))));
    let mut nets = merged(world, calls.iter());
    nets.extend(merged(world, calls.iter().filter(counts)));
    worlds.extend(nets.iter().flat_map(|net| revert(world, net)));
    worlds
}

/// As [`revert_span`], in each file's own way, if the calls changed several and none's name.
fn revert_each_file(world: &World, calls: &[(&Call, bool)], number: usize) -> BTreeSet<World> {
    let edited = |change: &[Option<View>; 2]| match change {
        [Some(before), Some(after)] if before.name == after.name => Some(after.id),
        _ => None,
    };
    let files = calls.iter().flat_map(|(call, _)| &call.changes).map(edited);
    let files = files.collect::<Option<BTreeSet<_>>>().filter(|files| files.len() > 1);
    let Some(files) = files else { return BTreeSet::new() };
    files.into_iter().fold([world.clone()].into(), |worlds, file| {
        let mut parts = Vec::from_iter(calls.iter().map(|&(call, _)| call.clone()));
        parts.iter_mut().for_each(|call| call.changes.retain(|it| edited(it) == Some(file)));
        // A call that the store has lost is passed over whole, so none is here.
        let parts = Vec::from_iter(parts.iter().map(|call| (call, false)));
        worlds.iter().flat_map(|world| revert_span(world, &parts, number)).collect()
    })
}

/// `call` without the files in which it only undoes calls from number `first` on.
fn beyond(world: &World, call: &Call, first: usize) -> Call {
    let earlier =
        world.calls.iter().filter(|it| it.number < first && call.undoes.contains(&it.number));
    let files = Vec::from_iter(earlier.flat_map(|it| it.changes.iter().flatten().flatten()));
    let is_earlier = |file: &View| files.iter().any(|it| it.id == file.id || it.name == file.name);
    let mut call = call.clone();
    call.changes.retain(|change| call.undoes.is_empty() || change.iter().flatten().any(is_earlier));
    call
}

/// Each way to see `calls`, which come newest first, as one call. What one of them wrote and a later
/// one took out is then in nobody's way.
fn merged<'a>(
    world: &World,
    calls: impl DoubleEndedIterator<Item = &'a (&'a Call, bool)>,
) -> BTreeSet<Call> {
    let mut all = BTreeSet::from([Call::default()]);
    for (call, _) in calls.rev() {
        for change in &call.changes {
            all = all
                .iter()
                .take_while(|_| budget::take_step())
                .flat_map(|net| extended(world, net, call, change))
                .collect();
        }
    }
    all
}

/// `net` and then `change`. What others did to the file in between counts as done before both.
fn extended(world: &World, net: &Call, call: &Call, change: &[Option<View>; 2]) -> Vec<Call> {
    let file = |change: &[Option<View>; 2]| change.iter().flatten().last().cloned();
    let is_same_file = |earlier: &[Option<View>; 2]| {
        file(earlier).zip(file(change)).is_some_and(|(one, other)| {
            let is_made_again = earlier[1].is_none() || !world.files.contains_key(&one.id);
            one.id == other.id || is_made_again && one.name == other.name
        })
    };
    let (earlier, others): (Vec<_>, Vec<_>) = net.changes.iter().cloned().partition(is_same_file);
    let starts = match earlier.first() {
        None => vec![change[0].clone()],
        Some([start, end]) if *end == change[0] => vec![start.clone()],
        Some(earlier) => {
            let files = change[0].iter().map(|file| (file.id, file.clone())).collect();
            let without = revert_file(&World { files, ..world.clone() }, earlier, &net.moved);
            without.into_iter().map(|world| world.files.into_values().next()).collect()
        }
    };
    let with_start = |start| Call {
        changes: [&[[start, change[1].clone()]], &others[..]].concat(),
        moved: [&net.moved[..], &call.moved].concat(),
        ..Call::default()
    };
    starts.into_iter().map(with_start).collect()
}

/// Whether no undo that itself stands has taken `call` back.
fn stands(world: &World, call: &Call) -> bool {
    !world.calls.iter().any(|undo| undo.undoes.contains(&call.number) && stands(world, undo))
}

/// Takes back `calls` in turn. One that is doubted may be passed over.
fn revert_all<'a>(world: &World, calls: impl Iterator<Item = (&'a Call, bool)>) -> BTreeSet<World> {
    calls.fold([world.clone()].into(), |worlds: BTreeSet<World>, (call, is_doubted)| {
        let reverted = Vec::from_iter(worlds.iter().flat_map(|world| revert(world, call)));
        worlds.into_iter().filter(|_| is_doubted).chain(reverted).collect()
    })
}

fn revert(world: &World, call: &Call) -> Vec<World> {
    let mut worlds = call.changes.iter().fold(vec![world.clone()], |worlds, change| {
        let is_free = !is_renamed_again(world, call, change);
        let reverted = worlds.iter().flat_map(|world| {
            let all = revert_file(world, change, &call.moved).into_iter();
            all.filter(move |reverted| is_free || reverted.files == world.files)
        });
        let reverted = Vec::from_iter(reverted);
        worlds.into_iter().filter(|world| is_gone(world, call, change)).chain(reverted).collect()
    });
    // A file may go back to a name that another of them leaves.
    worlds.retain(World::has_unique_names);
    worlds
}

/// Whether `change` is a rename, and the store knows that another caller has since renamed the file.
fn is_renamed_again(world: &World, call: &Call, change: &[Option<View>; 2]) -> bool {
    let renamed = |change: &[Option<View>; 2]| match change {
        [Some(before), Some(after)] if before.name != after.name => Some(after.id),
        _ => None,
    };
    let Some(file) = renamed(change) else { return false };
    let mut later = world.calls[world.doubted..].iter().skip_while(|it| it.number != call.number);
    later.any(|other| {
        other.caller != call.caller
            && !other.is_reversal
            && stands(world, other)
            && other.changes.iter().any(|it| renamed(it) == Some(file))
    })
}

/// Whether nothing of the change is left, or an undo has taken it back, or it was taken back by other
/// means and none of its lines has returned.
fn is_gone(world: &World, call: &Call, [before, after]: &[Option<View>; 2]) -> bool {
    let Some(before) = before else { return false };
    let after = after.as_ref().unwrap_or(before);
    let added = Vec::from_iter(after.lines.iter().filter(|line| !before.lines.contains(line)));
    let lacks_them = |file: &View| !added.iter().any(|line| file.lines.contains(line));
    let removed = Vec::from_iter(before.lines.iter().filter(|line| !after.lines.contains(line)));
    let is_only_of_lines =
        before.name == after.name && call.moved.is_empty() && added.len() + removed.len() > 0;
    let has_no_trace =
        |file: &View| lacks_them(file) && removed.iter().all(|line| file.lines.contains(line));
    let takes_it_back = |undo: &Call| {
        let mut files = undo.changes.iter().flatten().flatten();
        undo.undoes.contains(&call.number)
            && files.any(|it| it.id == after.id)
            && stands(world, undo)
    };
    is_only_of_lines && world.heirs(after).any(has_no_trace)
        || world.calls.iter().any(|undo| takes_it_back(undo))
        || world.taken_back.contains(&(call.number, before.id))
            && (world.heirs(after).next().is_none() || world.heirs(after).any(lacks_them))
}

fn revert_file(world: &World, [before, after]: &[Option<View>; 2], moved: &[Line]) -> Vec<World> {
    if !budget::take_step() {
        return Vec::new();
    }
    let holds = |file: &View, view: &View| look_alike(&file.lines, &view.lines);
    let is_as_before = before.as_ref().is_some_and(|before| {
        let files =
            world.heirs(before).filter(|_| after.as_ref().is_some_and(|it| it.name == before.name));
        files.chain(world.at(before.name)).any(|file| holds(file, before))
    });
    let is_idle =
        before.iter().zip(after).any(|(one, other)| one.name == other.name && holds(one, other));
    let mut worlds = Vec::from_iter((is_as_before || is_idle).then(|| world.clone()));
    let Some(after) = after else {
        worlds.extend(before.is_none().then(|| world.clone()));
        if let Some(before) = before {
            let names = [before.name, last_name(world, before)].into_iter();
            let names = names.filter(|name| world.at(name).is_none());
            worlds.extend(names.map(|name| world.with(before.id, name, &before.lines)));
        }
        return worlds;
    };
    // A file that someone has deleted stays so, if the call only made it or named it. One whose rename
    // the store has lost looks deleted.
    let looks_deleted =
        !world.files.contains_key(&after.id) || world.doubted > 0 && world.at(after.name).is_none();
    if looks_deleted && before.as_ref().is_none_or(|it| holds(it, after)) {
        worlds.push(world.clone());
    }
    for file in world.heirs(after) {
        let Some(before) = before else {
            worlds.extend(holds(file, after).then(|| world.without(file.id)));
            continue;
        };
        let name = if before.name == after.name { file.name } else { before.name };
        let versions = match holds(file, after) {
            true => vec![before.lines.to_vec()],
            false => revert_lines(world, &file.lines, [&before.lines, &after.lines], moved),
        };
        let moving = [&world.moving, moved].concat();
        let holding = |lines: Vec<Line>| World {
            moving: moving.clone(),
            ..world.with(file.id, name, &lines)
        };
        worlds.extend(versions.into_iter().map(holding));
    }
    worlds
}

/// The last name that a call gave to the lines of `file`, which may have come back since it was deleted.
fn last_name(world: &World, file: &View) -> Name {
    let left = world.calls.iter().flat_map(|call| &call.changes).filter_map(|it| it[1].as_ref());
    let last = left.rev().find(|it| it.shares_own_lines(&file.lines));
    last.map_or(file.name, |it| it.name)
}

fn revert_lines(
    world: &World,
    live: &[Line],
    [before, after]: [&[Line]; 2],
    moved: &[Line],
) -> Vec<Vec<Line>> {
    // Moves may cancel out.
    let shared = |one: &[Line], other: &[Line]| {
        Vec::from_iter(one.iter().copied().filter(|it| other.contains(it)))
    };
    let moved = if shared(before, after) == shared(after, before) { &[] } else { moved };
    let is_added =
        |line: &Line| after.contains(line) && (!before.contains(line) || moved.contains(line));
    let is_removed = |line: &Line| !after.contains(line) || moved.contains(line);
    let is_back = |line: &Line| {
        let may_be_another =
            world.rewritten.contains(line) || line.is_twin() && world.are_twins_blurred;
        live.contains(line) && !is_added(line) && !may_be_another
    };
    // Whoever has changed one of the call's lines has built on it.
    if after.iter().any(|line| is_added(line) && !live.contains(line))
        || before.iter().any(|line| is_removed(line) && is_back(line))
    {
        return Vec::new();
    }
    // The call's new lines go last, since what they replaced may follow them to where they now are.
    let is_new = |line: &Line| is_added(line) && !before.contains(line);
    let rest = Vec::from_iter(live.iter().copied().filter(|line| is_new(line) || !is_added(line)));
    let (mut versions, mut end) = (vec![rest], 0);
    for run in before.chunk_by(|one, other| is_removed(one) == is_removed(other)) {
        end += run.len();
        if is_removed(&run[0]) {
            let with_run = |lines: &Vec<Line>| {
                let mut gaps = world.gaps(lines, before, end - run.len()..end);
                gaps.extend((0..lines.len()).filter(|&at| is_new(&lines[at])));
                Vec::from_iter(gaps.into_iter().map(|gap| spliced(lines, gap..gap, run)))
            };
            versions =
                versions.iter().take_while(|_| budget::take_step()).flat_map(with_run).collect();
        }
    }
    versions.iter_mut().for_each(|lines| lines.retain(|line| !is_new(line)));
    Vec::from_iter(BTreeSet::from_iter(versions))
}
