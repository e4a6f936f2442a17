//! The definitions of a file that has merge conflicts.
//!
//! No grammar reads the markers, and two sides in a row may open a bracket twice. So the file is
//! read once with each side, while the other lines of each conflict are blank.

use std::collections::HashMap;

use hledit_core::Text;

use crate::lang::conflicts::Conflict;
use crate::structure::definitions::Entry;

/// `text` with only the side `side` of each conflict. Every line keeps its index.
pub(crate) fn resolved(text: &Text, conflicts: &[Conflict], side: usize) -> String {
    let (whole, mut resolved, mut done) = (text.as_str(), String::new(), 0);
    for Conflict { lines, sides } in conflicts {
        for blank in [lines.start..sides[side].start, sides[side].end..lines.end] {
            resolved.push_str(&whole[done..text.start_of(blank.start)]);
            resolved.push_str(&"\n".repeat(blank.len()));
            done = text.start_of(blank.end);
        }
    }
    resolved + &whole[done..]
}

/// The entries of both `readings` as one list, in file order. An entry that both have is there once,
/// and one that reaches into a conflict from outside takes all of it.
pub(crate) fn merged(readings: [Vec<Entry>; 2], conflicts: &[Conflict]) -> Vec<Entry> {
    let around = |line: usize| {
        let next = conflicts.partition_point(|conflict| conflict.lines.end <= line);
        conflicts.get(next).map(|conflict| &conflict.lines).filter(|lines| lines.start <= line)
    };
    let (mut entries, mut known) = (Vec::<Entry>::new(), HashMap::new());
    for reading in readings {
        // Where each entry of this reading is in `entries`.
        let mut places = Vec::new();
        for mut entry in reading {
            let (first, last) = (around(entry.lines.start), around(entry.lines.end - 1));
            let mut title = entry.title;
            if first != last {
                entry.lines.start = first.map_or(entry.lines.start, |lines| lines.start);
                entry.lines.end = last.map_or(entry.lines.end, |lines| lines.end);
                title = around(title).map_or(title, |lines| lines.start);
            }
            entry.parent = entry.parent.map(|parent| places[parent]);
            let place = *known.entry((title, entry.name.clone())).or_insert(entries.len());
            places.push(place);
            match entries.get_mut(place) {
                Some(Entry { lines, .. }) => {
                    *lines = lines.start.min(entry.lines.start)..lines.end.max(entry.lines.end);
                }
                None => entries.push(entry),
            }
        }
    }
    let mut entries: Vec<_> = entries.into_iter().enumerate().collect();
    entries.sort_by_key(|(_, entry)| entry.lines.start);
    let places: HashMap<_, _> =
        entries.iter().zip(0..).map(|((old, _), new)| (*old, new)).collect();
    let moved = |entry: Entry| Entry { parent: entry.parent.map(|old| places[&old]), ..entry };
    entries.into_iter().map(|(_, entry)| moved(entry)).collect()
}
