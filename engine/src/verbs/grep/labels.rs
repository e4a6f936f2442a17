//! Naming the definition that each hit on a page is in.
//!
//! That takes a parse, which costs about two hundred times a search. The budget is counted in bytes,
//! so that a reply never depends on the clock.

use std::path::PathBuf;

use hledit_core::{Definition, Text};

use crate::api::result::ReadResult;
use crate::files::walk::parallel;
use crate::render::read::{NO_LABEL, label};
use crate::rows::take_room;
use crate::syntax::Outline;

/// The most that one search parses.
pub(super) const MAX_PARSED_BYTES: usize = 1 << 20;

/// This much parses in about the time that a process takes to start and search a small tree.
const LEAST_PARSED_BYTES: usize = 48 << 10;

/// Parsing one byte takes somewhat less time than searching this many.
const PARSE_COST: usize = 256;

/// Finding and opening a file takes about as long as searching this many bytes.
pub(super) const FILE_COST: usize = 8 << 10;

/// A file on the page.
pub(super) struct Shown {
    /// Its index among the results.
    pub result: usize,
    pub path: PathBuf,
    pub text: Text,
    /// The index of each row's line, and whether that is a hit and not only context.
    pub rows: Vec<(usize, bool)>,
}

/// The bytes to parse for a full page, which may take about as long as its search of `cost` did.
pub(super) fn full_page_budget(cost: usize) -> usize {
    (cost / PARSE_COST).clamp(LEAST_PARSED_BYTES, MAX_PARSED_BYTES)
}

/// Labels the first `files` that fit `budget` bytes of parsing and `room` bytes of the page.
pub(super) fn add(
    results: &mut [ReadResult],
    mut files: Vec<Shown>,
    mut budget: usize,
    mut room: usize,
) {
    files.retain(|it| take_room(&mut budget, it.text.as_str().len()));
    for (file, labels) in files.iter().zip(parallel::map(&files, labels)) {
        let line = |it: &Option<Definition>| it.as_ref().map_or(NO_LABEL.to_owned(), label);
        let bytes = labels.iter().map(|(_, it)| line(it).len()).sum();
        let Some(left) = room.checked_sub(bytes) else { continue };
        room = left;
        let result = &mut results[file.result];
        let ends = result.content.match_indices('\n').map(|(at, _)| at + 1);
        let starts = Vec::from_iter([0].into_iter().chain(ends));
        for (row, it) in &labels {
            match it {
                Some(definition) => result.label(starts[*row], definition, line(it)),
                None => result.labels.push((starts[*row], line(it))),
            }
        }
    }
}

/// The rows above which the definition changes, each with the new one. Context goes under the
/// label of the next hit if it is in the same definition, and gets none of its own.
fn labels(file: &Shown) -> Vec<(usize, Option<Definition>)> {
    let Ok(outline) = Outline::new(&file.path, &file.text, None) else { return Vec::new() };
    let enclosing = outline.enclosing(&Vec::from_iter(file.rows.iter().map(|&(line, _)| line)));
    let (mut labels, mut current) = (Vec::new(), &None);
    for (row, definition) in enclosing.iter().enumerate().filter(|(row, _)| file.rows[*row].1) {
        if definition != current {
            let before = enclosing[..row].iter().rev().take_while(|it| *it == definition).count();
            labels.push((row - before, definition.clone()));
            current = definition;
        }
    }
    labels
}
