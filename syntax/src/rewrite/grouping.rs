//! Parentheses that keep a rewrite's meaning.
//!
//! A capture was one node in the old text, and a match's result takes the place of one. If the new
//! text has no node with just those bytes, they bind differently: `a + 1` in `a + 1 * 2`. They are
//! then put in parentheses, which stay if the parser reads them as a group.

use std::collections::BTreeSet;
use std::ops::Range;

use ast_grep_language::SupportLang::*;

use crate::error::SyntaxError;
use crate::lang::language::Language;
use crate::lang::limits::Budget;
use crate::rewrite::byte_edits::{ByteEdits, Output};
use crate::rewrite::reading::{Reader, Reading, Role, Span, trimmed};
use crate::rewrite::trees::Trees;

/// Of the matches near errors, this many are read again one by one.
const MAX_APART: usize = 8;

/// A text with parentheses added.
pub(crate) struct Grouped {
    pub(crate) text: String,
    pub(crate) edits: ByteEdits,
    /// The origins of the spans that bind wrongly, and that parentheses do not help.
    pub(crate) doubts: Vec<usize>,
}

/// Adds parentheses to `text` around those of `spans` that need them.
pub(crate) fn group(
    text: String,
    mut spans: Vec<Span>,
    language: Language,
    budget: Budget,
) -> Result<Grouped, SyntaxError> {
    // In these, parentheses are text, or do more than group.
    let has_groups = language
        .bundled()
        .is_some_and(|it| !matches!(it, Bash | Css | Html | Json | Markdown | Yaml));
    spans.retain_mut(|span| {
        span.bytes = trimmed(span.bytes.clone(), &text);
        has_groups && may_need_group(&span.bytes, &text)
    });
    // Where the template is one capture, the capture speaks for both.
    spans.sort_by_key(|span| {
        (span.bytes.start, usize::MAX - span.bytes.end, span.role != Role::Capture)
    });
    spans.dedup_by_key(|span| span.bytes.clone());
    if spans.is_empty() {
        return Ok(Grouped { text, edits: ByteEdits::default(), doubts: Vec::new() });
    }
    let mut trial = Trial::settled(&text, spans, language, budget)?;
    if trial.has_error {
        trial.settle_apart()?;
    }
    let readings = trial.spans.iter().zip(&trial.readings);
    let doubts =
        readings.filter(|(_, reading)| **reading == Reading::Wrong).map(|(span, _)| span.origin);
    let (text, edits, _) = trial.write()?;
    Ok(Grouped { text, edits, doubts: doubts.collect() })
}

/// A name needs none, nor does what the template joins to a word, as in `get$NAME`.
fn may_need_group(bytes: &Range<usize>, text: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let (before, own, after) = (&text[..bytes.start], &text[bytes.clone()], &text[bytes.end..]);
    let is_name = own.chars().all(is_word) && !own.starts_with(|c: char| c.is_ascii_digit());
    let is_joined = (before.ends_with(is_word) && own.starts_with(is_word))
        || (own.ends_with(is_word) && after.starts_with(is_word));
    !is_name && !is_joined
}

/// A text, and a choice of the spans to put in parentheses.
struct Trial<'t> {
    text: &'t str,
    /// In file order, a result before the captures in it.
    spans: Vec<Span>,
    is_grouped: Vec<bool>,
    /// How each is read, with that choice.
    readings: Vec<Reading>,
    /// Whether a real parser finds an error, with that choice.
    has_error: bool,
    language: Language,
    budget: Budget,
}

impl<'t> Trial<'t> {
    /// `text` with the parentheses that help.
    fn settled(
        text: &'t str,
        spans: Vec<Span>,
        language: Language,
        budget: Budget,
    ) -> Result<Self, SyntaxError> {
        let (is_grouped, readings) = (vec![false; spans.len()], Vec::new());
        let mut trial =
            Self { text, spans, is_grouped, readings, has_error: false, language, budget };
        trial.read()?;

        // A capture and its result may each look wrong through the other's fault. So the captures are
        // settled while their result is apart from its surroundings, and then the results.
        let mut apart = trial.unsettled(Role::Result);
        apart.retain(|&result| trial.has_captures(result));
        trial.regroup(&apart, true)?;
        trial.settle(Role::Capture)?;
        trial.regroup(&apart, false)?;
        trial.settle(Role::Result)?;
        if !apart.is_empty() {
            // A result that cannot be in parentheses has hidden its captures' reading.
            trial.settle(Role::Capture)?;
        }
        Ok(trial)
    }

    /// A match that cannot be made valid spoils the reading of others. So the unsettled ones are
    /// hidden under names while the rest are settled again, and then each is settled by itself.
    fn settle_apart(&mut self) -> Result<(), SyntaxError> {
        let unsettled = [Role::Result, Role::Capture].map(|role| self.unsettled(role)).concat();
        let stuck: BTreeSet<_> = unsettled.iter().map(|&index| self.spans[index].origin).collect();
        if stuck.is_empty() || self.spans.iter().all(|it| it.origin == self.spans[0].origin) {
            return Ok(());
        }
        let is_few = stuck.len() <= MAX_APART;
        if !is_few {
            unsettled.iter().for_each(|&index| self.readings[index] = Reading::Wrong);
        }
        for shown in std::iter::once(None).chain(stuck.iter().filter(|_| is_few).map(Some)) {
            let turn = |span: &Span| stuck.get(&span.origin);
            let (seen, hidden): (Vec<_>, Vec<_>) = (0..self.spans.len())
                .partition(|&index| [None, shown].contains(&turn(&self.spans[index])));
            if seen.is_empty() {
                continue;
            }
            let mut masked = self.text.as_bytes().to_vec();
            hidden.iter().for_each(|&index| masked[self.spans[index].bytes.clone()].fill(b'x'));
            let masked = String::from_utf8_lossy(&masked);
            let spans = seen.iter().map(|&index| self.spans[index].clone()).collect();
            let apart = Trial::settled(&masked, spans, self.language, self.budget)?;
            for (at, index) in seen.into_iter().enumerate() {
                if turn(&self.spans[index]) == shown {
                    self.is_grouped[index] = apart.is_grouped[at];
                    self.readings[index] = apart.readings[at];
                }
            }
        }
        Ok(())
    }

    fn has_captures(&self, result: usize) -> bool {
        self.spans
            .get(result + 1)
            .is_some_and(|next| next.bytes.start < self.spans[result].bytes.end)
    }

    /// The indexes of the spans of `role` that are not read as they were meant.
    fn unsettled(&self, role: Role) -> Vec<usize> {
        let is_unsettled =
            |&it: &usize| self.spans[it].role == role && self.readings[it] != Reading::Right;
        (0..self.spans.len()).filter(is_unsettled).collect()
    }

    /// Gives parentheses to the unsettled spans of `role`, and takes back those that do not help.
    fn settle(&mut self, role: Role) -> Result<(), SyntaxError> {
        let mut tried = self.unsettled(role);
        tried.retain(|&index| !self.is_grouped[index]);
        self.regroup(&tried, true)?;
        tried.retain(|&index| self.readings[index] != Reading::Right);
        self.regroup(&tried, false)
    }

    fn regroup(&mut self, indexes: &[usize], is_grouped: bool) -> Result<(), SyntaxError> {
        indexes.iter().for_each(|&index| self.is_grouped[index] = is_grouped);
        if indexes.is_empty() { Ok(()) } else { self.read() }
    }

    /// The text with the parentheses, and where each span is in it, with its own.
    fn write(&self) -> Result<(String, ByteEdits, Vec<Range<usize>>), SyntaxError> {
        // At one byte, what ends goes before what starts, and an outer span is around an inner.
        let ends = self.spans.iter().enumerate().flat_map(|(index, span)| {
            [
                (span.bytes.start, true, index, index),
                (span.bytes.end, false, usize::MAX - index, index),
            ]
        });
        let mut ends: Vec<_> = ends.collect();
        ends.sort_unstable();
        let (mut output, mut places) = (Output::new(self.text), vec![0..0; self.spans.len()]);
        for (at, opens, _, index) in ends {
            output.keep_up_to(at)?;
            let start = output.len();
            if self.is_grouped[index] {
                output.push(if opens { "(" } else { ")" })?;
            }
            places[index] = if opens { start..start } else { places[index].start..output.len() };
        }
        let (text, edits) = output.finish()?;
        Ok((text, edits, places))
    }

    fn read(&mut self) -> Result<(), SyntaxError> {
        let (text, _, places) = self.write()?;
        let holds_span = |list: Range<usize>| {
            let next = places.partition_point(|place| place.start <= list.start);
            places.get(next).is_some_and(|place| place.start < list.end)
        };
        let trees = Trees::parse(self.language, &text, self.budget, holds_span)
            .map_err(SyntaxError::Unsearched)?;
        let reader = Reader::new(&trees, &places, self.budget);
        let read = |(index, place): (usize, &Range<usize>)| {
            self.budget.check_time().map_err(SyntaxError::Unsearched)?;
            Ok(match self.is_grouped[index] {
                true if reader.is_group(place) => Reading::Right,
                true => Reading::Loose,
                false => reader.read(place.clone(), &self.spans[index]),
            })
        };
        self.readings = places.iter().enumerate().map(read).collect::<Result<_, SyntaxError>>()?;
        self.has_error = reader.met_error();
        Ok(())
    }
}
