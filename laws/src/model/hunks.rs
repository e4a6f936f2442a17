//! Where hunks go, by listing every placing of them.
//!
//! The model knows exact matches and those but for white space at the end, one anchor that is a
//! whole line, numbers, and the pin to the end of the file.

use std::collections::BTreeSet;

use super::Code;

/// One hunk of an envelope.
#[derive(Clone, Debug)]
pub struct Hunk {
    /// Its rows, each with its sign.
    pub rows: Vec<&'static str>,
    /// The text after `@@`.
    pub anchor: Option<&'static str>,
    /// The line number after `@@ -`.
    pub number: Option<usize>,
    /// Whether `*** End of File` follows.
    pub at_end: bool,
}

/// A place for a hunk: the lines that it takes up, and whether it matches only loosely.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Place {
    start: usize,
    end: usize,
    loose: bool,
}

impl Hunk {
    /// A hunk of `rows`, which LF parts, under a bare `@@`.
    pub fn new(rows: &'static str) -> Self {
        Self { rows: rows.split('\n').collect(), anchor: None, number: None, at_end: false }
    }

    /// The hunk as it stands in a patch.
    pub fn say(&self) -> String {
        let numbers = self.number.map(|number| format!("-{number} +{number} @@"));
        let header = numbers.as_deref().or(self.anchor).unwrap_or("");
        let end = if self.at_end { "*** End of File\n" } else { "" };
        format!("@@ {header}\n{}\n{end}", self.rows.join("\n"))
    }

    fn old(&self) -> Vec<&str> {
        self.rows.iter().filter(|row| !row.starts_with('+')).map(|row| &row[1..]).collect()
    }

    fn changes(&self) -> bool {
        self.rows.iter().any(|row| !row.starts_with(' '))
    }

    /// Whether its new rows stand at its number, and it no longer applies there.
    fn is_done(&self, lines: &[&str]) -> bool {
        let Some(there) = self.number.and_then(|it| lines.get(it.saturating_sub(1)..)) else {
            return false;
        };
        let new = self.rows.iter().filter(|row| !row.starts_with('-')).map(|row| &row[1..]);
        let (old, new) = (self.old(), Vec::from_iter(new));
        let trimmed = |rows: &[&str]| Vec::from_iter(rows.iter().map(|row| row.trim().to_owned()));
        let applies = there.starts_with(&old)
            || (trimmed(&old) != trimmed(&new) && trimmed(there).starts_with(&trimmed(&old)));
        !new.is_empty() && there.starts_with(&new) && !applies
    }

    /// Every place, whatever the other hunks do.
    fn places(&self, lines: &[&str]) -> Result<Vec<Place>, Code> {
        let (old, exact) = (self.old(), |start, end| Place { start, end, loose: false });
        let anchors: Vec<_> =
            (0..lines.len()).filter(|&at| Some(lines[at]) == self.anchor).collect();
        let mut places = Vec::new();
        if self.number.is_some() && old.is_empty() {
            return if lines.is_empty() { Ok(vec![exact(0, 0)]) } else { Err("ambiguous") };
        } else if self.is_done(lines) {
            return Err("no_match");
        } else if old.is_empty() {
            places.extend(anchors.iter().map(|&at| exact(at, at + 1)));
        } else {
            for (start, window) in lines.windows(old.len()).enumerate() {
                let end = start + old.len();
                let alike = window.iter().zip(&old).all(|(a, b)| a.trim_end() == b.trim_end());
                if alike && (!self.at_end || end == lines.len()) {
                    places.push(Place { start, end, loose: window != old });
                }
            }
        }
        if self.anchor.is_some() {
            let in_block = |line: usize| {
                let indented = |at: usize| (at + 1..=line).all(|it| lines[it].starts_with(' '));
                anchors.iter().any(|&at| at <= line && (line == at + 1 || indented(at)))
            };
            let inside = |place: &Place| (place.start..place.end).any(in_block);
            let any_inside = places.iter().any(inside);
            places.retain(|it| anchors.iter().any(|&at| at < it.end) && inside(it) == any_inside);
        }
        if let Some(named) = places.iter().copied().find(|it| Some(it.start + 1) == self.number) {
            places.retain(|place| *place == named || (named.loose && !place.loose));
        }
        if places.is_empty() { Err("no_match") } else { Ok(places) }
    }
}

/// The strictest of the `places` that start at `from` or later.
fn strictest(places: &[Place], from: usize) -> Vec<Place> {
    let open: Vec<_> = places.iter().copied().filter(|place| place.start >= from).collect();
    open.iter().copied().filter(|it| !it.loose || open.iter().all(|other| other.loose)).collect()
}

/// Every placing in which each hunk starts at or after the end of the one before.
fn in_order(places: &[Vec<Place>]) -> Vec<Vec<Place>> {
    let mut placings = vec![Vec::<Place>::new()];
    for places in places {
        let end = |placing: &Vec<Place>| placing.last().map_or(0, |last| last.end);
        let open = strictest(places, placings.iter().map(end).min().unwrap_or(0));
        let extend = |placing: &Vec<Place>| -> Vec<Vec<Place>> {
            let fitting = open.iter().filter(|place| place.start >= end(placing));
            fitting.map(|place| [&placing[..], &[*place]].concat()).collect()
        };
        placings = placings.iter().flat_map(extend).collect();
    }
    placings
}

/// The strictest places of each hunk, in any order, but below a hunk of context before it.
fn out_of_order(hunks: &[Hunk], places: &[Vec<Place>]) -> Result<Vec<Vec<Place>>, Code> {
    let (mut open, mut from) = (Vec::new(), 0);
    for (hunk, places) in hunks.iter().zip(places) {
        let places = strictest(places, from);
        let first = places.first().ok_or("no_match")?;
        from = if hunk.changes() { 0 } else { first.start };
        open.push(places);
    }
    Ok(open)
}

/// The lines that `hunks` make of `lines`, or every code that says truly why there are none.
pub fn apply(lines: &[&str], hunks: &[Hunk]) -> Result<Vec<String>, Vec<Code>> {
    let places: Vec<_> = hunks.iter().map(|hunk| hunk.places(lines)).collect();
    if places.iter().any(Result::is_err) {
        return Err(places.into_iter().filter_map(Result::err).chain(["no_match"]).collect());
    }
    let places: Vec<_> = places.into_iter().flatten().collect();
    let (placings, unordered) = (in_order(&places), out_of_order(hunks, &places));
    let changing = |placing: &Vec<Place>| -> Vec<usize> {
        hunks.iter().zip(placing).filter(|(hunk, _)| hunk.changes()).map(|it| it.1.start).collect()
    };
    let placing = match placings.iter().map(changing).collect::<BTreeSet<_>>().len() {
        0 => {
            let open = unordered.map_err(|code| vec![code])?;
            if hunks.iter().zip(&open).any(|(hunk, places)| hunk.changes() && places.len() > 1) {
                return Err(vec!["ambiguous"]);
            }
            open.iter().map(|places| places[0]).collect()
        }
        1 => {
            let (first, open) = (&placings[0], unordered.unwrap_or_default());
            let lines_of = |it: usize| open[it][0].start..open[it][0].end;
            let has_exact_rival = |at: usize| {
                let takes =
                    |it: usize| it != at && hunks[it].changes() && lines_of(it) == lines_of(at);
                first[at].loose && !open[at][0].loose && !(0..hunks.len()).any(takes)
            };
            if (0..open.len()).any(has_exact_rival) {
                return Err(vec!["ambiguous"]);
            }
            first.clone()
        }
        _ => return Err(vec!["ambiguous"]),
    };
    edit(lines, hunks, &placing).ok_or(vec!["overlap"])
}

/// The new lines; `None` if two hunks change the same ones.
fn edit(lines: &[&str], hunks: &[Hunk], placing: &[Place]) -> Option<Vec<String>> {
    // Each run of changed rows: its first line, the line past its last, and what it adds.
    let mut runs: Vec<(usize, usize, Vec<&str>)> = Vec::new();
    for (hunk, place) in hunks.iter().zip(placing) {
        let mut line = place.end - hunk.old().len();
        for rows in hunk.rows.chunk_by(|a, b| a.starts_with(' ') == b.starts_with(' ')) {
            let added: Vec<_> = rows.iter().filter_map(|row| row.strip_prefix('+')).collect();
            let end = line + rows.len() - added.len();
            if !rows[0].starts_with(' ') {
                runs.push((line, end, added));
            }
            line = end;
        }
    }
    runs.sort_by_key(|run| (run.0, run.1));
    let clash = |at: usize| runs[..at].iter().any(|it| it.1 > runs[at].0 || *it == runs[at]);
    if (0..runs.len()).any(clash) {
        return None;
    }
    let mut result: Vec<_> = lines.iter().map(|&line| line.to_owned()).collect();
    for (start, end, added) in runs.into_iter().rev() {
        result.splice(start..end, added.into_iter().map(str::to_owned));
    }
    Some(result)
}
