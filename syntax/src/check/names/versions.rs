//! The names of a file before and after a change, from as little parsing as will do.
//!
//! The new text has been parsed once, to judge its syntax. Of the old text, only the top-level
//! statements that the change touches are parsed: the others say what they say in the new one.
//! An untouched statement is read in full only if it mentions a name that may have broken.

use std::ops::Range;
use std::path::Path;

use hledit_core::Text;
use rustc_hash::FxHashSet;

use super::facts::{Fact, Focus, Name, Names, Need, Role};
use super::files::{ChangedFile, Files};
use super::reader::{Dialect, read};
use super::words::Words;

/// Both are complete as to the names that the change may have broken.
pub(super) struct Versions<'a> {
    pub dialect: Dialect,
    /// It has no facts if the file is new, and is `None` if the old text does not parse. Its
    /// positions only tell the order of statements.
    pub old: Option<Names>,
    pub new: Names,
    pub old_text: &'a str,
    pub new_text: &'a str,
    /// Whether the change touched each statement of the new text.
    pub is_touched: Vec<bool>,
}

/// Bytes of the old text, and the bytes of the new one that took their place.
type Hunk = (Range<usize>, Range<usize>);

impl<'a> Versions<'a> {
    /// `None` if there is no valid new text, or if the change did nothing to its names.
    pub fn of(change: &ChangedFile<'a>, files: &Files<'a>) -> Option<Self> {
        let (path, text) = (change.path, change.new?);
        let (dialect, new_text) = (Dialect::of(path)?, text.body());
        let origin = change.origin.filter(|origin| Dialect::of(origin) == Some(dialect));
        // A Go file that moves leaves its package, so each of its uses is as good as new.
        let stays = |origin: &&Path| dialect != Dialect::Go || origin.parent() == path.parent();
        let origin = origin.filter(stays).or(change.old.map(|_| path));
        let Some((origin, old)) = origin.and_then(|it| Some((it, files.change(it)?.old?))) else {
            let new = (dialect != Dialect::Rust).then(|| read(path, new_text, Focus::Whole))??;
            let (old, is_touched) = (Some(Names::default()), new.is_read.clone());
            return Some(Self { dialect, old, new, old_text: "", new_text, is_touched });
        };

        let (hunks, old_text) = (hunks(old, text), old.body());
        hunks.first()?;
        let focus = Focus::Near(hunks.iter().map(|(_, new)| new.clone()).collect());
        let mut new = change.names.cloned().or_else(|| read(path, new_text, focus.clone()))?;
        let mut is_touched = focus.among(&new.starts);
        deepen(&mut new, (path, new_text), &is_touched)?;

        let runs = runs(&new, &is_touched, new_text.len());
        let old_runs = Vec::from_iter(runs.iter().map(|run| in_old(run, &hunks)));
        let replaced = read_parts(origin, old_text, &old_runs, |run, _| runs[run].start);
        let Some(replaced) = replaced else {
            is_touched.fill(true);
            deepen(&mut new, (path, new_text), &is_touched)?;
            let old = read(origin, old_text, Focus::Whole);
            return Some(Self { dialect, old, new, old_text, new_text, is_touched });
        };
        let touched = new.facts.iter().filter(|fact| is_touched[new.statement(fact.at)]);
        let touched = Vec::from_iter(touched);
        if touched.iter().map(|it| meaning(it)).eq(replaced.iter().map(meaning)) {
            return None;
        }
        let wanted = mentioning(&new, new_text, suspects(&replaced, &touched, &new));
        deepen(&mut new, (path, new_text), &wanted)?;
        drop_repeated_uses(&mut new, &is_touched);

        let kept = new.facts.iter().filter(|fact| !is_touched[new.statement(fact.at)]);
        let old =
            Some(Names { facts: kept.cloned().chain(replaced).collect(), ..Names::default() });
        Some(Self { dialect, old, new, old_text, new_text, is_touched })
    }
}

/// Keeps the first of the uses that are alike, among the touched statements and among the others.
fn drop_repeated_uses(names: &mut Names, is_touched: &[bool]) {
    let (mut facts, mut seen) = (std::mem::take(&mut names.facts), FxHashSet::default());
    facts.sort_by_key(|fact| fact.at);
    facts.retain(|fact| {
        let Role::Use(used) = &fact.role else { return true };
        let kind = (used.need, used.takes, used.member.is_some());
        seen.insert((fact.name.clone(), kind, is_touched[names.statement(fact.at)]))
    });
    names.facts = facts;
}

fn meaning(fact: &Fact) -> (&Name, &Role) {
    (&fact.name, &fact.role)
}

/// The changes from `old` to `new`, in bytes of their bodies.
fn hunks(old: &Text, new: &Text) -> Vec<Hunk> {
    let bytes = |text: &Text, lines: Range<usize>| {
        let bom = text.as_str().len() - text.body().len();
        text.start_of(lines.start).saturating_sub(bom)..text.start_of(lines.end).saturating_sub(bom)
    };
    let lines = old.changed_lines(new).into_iter();
    lines.map(|(before, after)| (bytes(old, before), bytes(new, after))).collect()
}

/// The bytes of each run of statements that are `chosen`.
fn runs(names: &Names, chosen: &[bool], text_len: usize) -> Vec<Range<usize>> {
    let mut runs = Vec::<Range<usize>>::new();
    for index in (0..chosen.len()).filter(|&index| chosen[index]) {
        let end = names.starts.get(index + 1).copied().unwrap_or(text_len);
        match runs.last_mut() {
            Some(run) if run.end == names.starts[index] => run.end = end,
            _ => runs.push(names.starts[index]..end),
        }
    }
    runs
}

/// What `run` of the new text was in the old. No hunk crosses its edges.
fn in_old(run: &Range<usize>, hunks: &[Hunk]) -> Range<usize> {
    let moved = |at: usize, passed: usize| {
        hunks[..passed].last().map_or(at, |(old, new)| old.end + (at - new.end))
    };
    let start = moved(run.start, hunks.partition_point(|(_, new)| new.end < run.start));
    start..moved(run.end, hunks.partition_point(|(_, new)| new.end <= run.end))
}

/// The facts of some `parts` of `text`. `place` gives each its position, from the index of its
/// part and its offset there.
fn read_parts(
    path: &Path,
    text: &str,
    parts: &[Range<usize>],
    place: impl Fn(usize, usize) -> usize,
) -> Option<Vec<Fact>> {
    let (mut excerpt, mut starts) = (String::new(), Vec::new());
    for part in parts {
        starts.push(excerpt.len());
        excerpt.extend([text.get(part.clone())?, "\n"]);
    }
    let mut facts = read(path, &excerpt, Focus::Whole)?.facts;
    for fact in &mut facts {
        let part = starts.partition_point(|&start| start <= fact.at) - 1;
        fact.at = place(part, fact.at - starts[part]);
    }
    Some(facts)
}

/// Reads in full those of the `wanted` statements that have not been.
fn deepen(names: &mut Names, (path, text): (&Path, &str), wanted: &[bool]) -> Option<()> {
    let due = Vec::from_iter(wanted.iter().zip(&names.is_read).map(|(&wanted, &is)| wanted && !is));
    let parts = runs(names, &due, text.len());
    if parts.is_empty() {
        return Some(());
    }
    let Some(facts) = read_parts(path, text, &parts, |part, at| parts[part].start + at) else {
        return read(path, text, Focus::Whole).map(|whole| *names = whole);
    };
    let mut kept = std::mem::take(&mut names.facts);
    kept.retain(|fact| !due[names.statement(fact.at)]);
    kept.extend(facts);
    names.facts = kept;
    names.is_read.iter_mut().zip(due).for_each(|(is_read, is_due)| *is_read |= is_due);
    Some(())
}

/// The names that may have broken, when the facts `replaced` gave way to `touched` in `new`.
/// `None` if any name may have.
fn suspects(replaced: &[Fact], touched: &[&Fact], new: &Names) -> Option<Vec<Name>> {
    if !new.is_read.contains(&false) {
        return Some(Vec::new());
    }
    let stays = FxHashSet::from_iter(touched.iter().map(|fact| meaning(fact)));
    let (mut suspects, mut declared) = (Vec::new(), FxHashSet::default());
    for fact in replaced {
        let is_lost = || !stays.contains(&meaning(fact));
        match fact.role {
            Role::AnyBinding if is_lost() => return None,
            Role::Binding(_) if is_lost() => suspects.push(fact.name.clone()),
            Role::Binding(_) | Role::Local => _ = declared.insert(&fact.name),
            _ => {}
        }
    }
    let unbound = new.unbound().into_iter();
    let needed =
        unbound.filter(|(it, used)| used.need != Need::IfOnceBound || declared.contains(&it.name));
    suspects.extend(needed.map(|(fact, _)| fact.name.clone()));
    // Python's `globals()`, anywhere in the file, may bind any of them.
    suspects.extend((!suspects.is_empty()).then(|| "globals".into()));
    Some(suspects)
}

/// Whether each statement mentions one of `words`; all do if that is `None`.
fn mentioning(names: &Names, text: &str, words: Option<Vec<Name>>) -> Vec<bool> {
    let mut mentions = vec![words.is_none(); names.starts.len()];
    for at in Words::new(words.unwrap_or_default()).places(text.as_bytes()) {
        mentions[names.statement(at)] = true;
    }
    mentions
}
