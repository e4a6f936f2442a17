//! Structural rewrites: every match of a pattern becomes its template.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use hledit_core::{LeftIn, LineNumber, Splices, SyntaxNotice, Text, View};

use crate::error::SyntaxError;
use crate::lang::language::Language;
use crate::lang::limits::Budget;
use crate::rewrite::byte_edits::ByteEdits;
use crate::rewrite::leftovers::left_in;
use crate::rewrite::notes::{Notes, lines_at, matches_left};
use crate::rewrite::op::Op;
use crate::rewrite::trees::Trees;

/// The ops of one structural edit.
pub struct Rewriter {
    ops: Vec<Op>,
}

impl Rewriter {
    /// Takes each op's `pat` and `out`, and checks what does not depend on the language.
    pub fn new<'a>(ops: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self, SyntaxError> {
        let ops = ops.into_iter().map(|(pat, out)| Op::new(pat, Some(out)));
        Ok(Self { ops: ops.collect::<Result<_, _>>()? })
    }

    /// Compiles the patterns. Each must parse in one of `languages`, if there are any.
    pub fn prepare(&mut self, languages: &[Language]) -> Result<(), SyntaxError> {
        let languages = to_prepare(languages);
        self.ops.iter_mut().try_for_each(|op| op.prepare(&languages))
    }

    /// Whether any op applies to files of `language`.
    pub fn handles(&self, language: Language) -> bool {
        let parses_in = |language: &Language| self.ops.iter().any(|op| op.parses_in(*language));
        language.readings().iter().any(parses_in)
    }

    /// Runs the ops in order, each on the result of the one before. `None` if none matched.
    pub fn rewrite<'t>(
        &self,
        language: Language,
        text: &'t Text,
        notices: &mut Vec<SyntaxNotice>,
    ) -> Result<Option<Splices<'t>>, SyntaxError> {
        let (view, budget) = (View::new(text), Budget::for_request());
        let language = language.refined(text);
        let mut current = Cow::Borrowed(view.as_str());
        let (mut edits, mut notes, mut matched) = (ByteEdits::default(), Notes::default(), false);
        for op in &self.ops {
            let mut note = |note, at| notes.add(note, at, &edits);
            if let Some((next, more)) = op.run(language, &current, budget, &mut note)? {
                (current, edits, matched) = (next.into(), edits.then(&more), true);
            }
        }
        notices
            .extend(matches_left(left(&self.ops, language, &current, &edits, budget)?, &current));
        notices.extend(notes.notices(view.as_str()));
        if !matched {
            return Ok(None);
        }
        let spans = edits.0.into_iter().map(|(old, new)| (old, &current[new]));
        Ok(Some(view.splices(spans)?.minimal()))
    }

    /// The lines of `text` that look like a match, for a file that cannot be rewritten.
    pub fn likely_matches(&self, text: &str) -> Vec<LineNumber> {
        lines_at(self.ops.iter().flat_map(|op| op.likely_matches(text)).collect(), text)
    }
}

/// The languages that files of `languages` may turn out to be in, each once and in a fixed order.
pub(super) fn to_prepare(languages: &[Language]) -> Vec<Language> {
    let mut languages: Vec<_> = languages.iter().flat_map(|language| language.readings()).collect();
    languages.sort_by_cached_key(Language::to_string);
    languages.dedup();
    languages
}

/// Where `text`, which `edits` made, still has what looks like a match. It is searched last,
/// since a later op may do what an earlier one left.
pub(super) fn left(
    ops: &[Op],
    language: Language,
    text: &str,
    edits: &ByteEdits,
    budget: Budget,
) -> Result<BTreeMap<LeftIn, Vec<usize>>, SyntaxError> {
    let (mut left, mut found) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for op in ops {
        if op.parses_in(language) {
            found.extend(op.remains(language, text, edits));
        } else {
            op.likely_matches(text)
                .for_each(|at| left.entry(LeftIn::Unparsed).or_default().push(at));
        }
    }
    if found.is_empty() {
        return Ok(left);
    }
    found.sort_by_key(|(bytes, _)| bytes.start);
    let trees = Trees::parse(language, text, budget, |list| {
        let next = found.partition_point(|(bytes, _)| bytes.start < list.start);
        let is_its_name = |bytes: &Range<usize>| {
            text.get(bytes.end..list.start).is_some_and(|between| between.trim() == "!")
        };
        found.get(next).is_some_and(|(bytes, _)| bytes.start < list.end)
            || found[..next].last().is_some_and(|(bytes, _)| is_its_name(bytes))
    });
    let trees = trees.map_err(SyntaxError::Unsearched)?;
    for (bytes, sought) in found {
        budget.check_time().map_err(SyntaxError::Unsearched)?;
        if let Some(place) = left_in(bytes.clone(), sought, &trees) {
            left.entry(place).or_default().push(bytes.start);
        }
    }
    Ok(left)
}
