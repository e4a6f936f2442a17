//! Patterns whose matches may cross lines, and have a start, an end and groups.

use std::ops::Range;

use regex_automata::util::captures::Captures;
use regex_automata::{Input, PatternID, meta};
use regex_syntax::hir::{Hir, Look};

use crate::error::PatternError;
use crate::lower::lower_whole;
use crate::matcher::MAX_AUTOMATON_BYTES;
use crate::tree::Node;

/// A compiled pattern that is matched against a whole text, which has LF for each line break.
///
/// `^` and `$` hold on every line, and `\A` and `\z` at the ends of the text. `.` takes LF only
/// after `(?s)`.
///
/// ```
/// use hledit_pattern::{Case, Extent, PatternSyntax, SpanPattern};
///
/// let pattern = SpanPattern::any_of(&[r"(?s)<.*?>"], PatternSyntax::Re2, Case::Sensitive, Extent::Anywhere)?;
/// assert_eq!(Vec::from_iter(pattern.spans("<a\nb> <c>")), [0..5, 6..9]);
/// # Ok::<(), hledit_pattern::PatternError>(())
/// ```
#[derive(Clone, Debug)]
pub struct SpanPattern(meta::Regex);

/// One match of a [`SpanPattern`].
#[derive(Debug)]
pub struct Groups(Captures);

impl SpanPattern {
    pub(crate) fn new(tree: &Node, whole_words: bool) -> Result<Self, PatternError> {
        let mut hir = lower_whole(tree);
        if whole_words {
            let edges = [Look::WordStartHalfUnicode, Look::WordEndHalfUnicode];
            let [start, end] = edges.map(Hir::look);
            hir = Hir::concat(vec![start, hir, end]);
        }
        let config = meta::Config::new().dfa(false).nfa_size_limit(Some(MAX_AUTOMATON_BYTES));
        let regex = meta::Builder::new().configure(config).build_from_hir(&hir);
        regex.map(Self).map_err(|_| PatternError::TooLarge)
    }

    /// The bytes of each match, from the left and without overlap.
    pub fn spans<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.0.find_iter(text).map(|found| found.range()).filter(|it| is_on_a_line(text, it))
    }

    /// The bytes of the first match that starts at or after the byte `start`.
    pub fn span_from(&self, text: &str, start: usize) -> Option<Range<usize>> {
        let input = (start <= text.len()).then(|| Input::new(text).range(start..))?;
        self.0.find(input).map(|found| found.range()).filter(|it| is_on_a_line(text, it))
    }

    /// As [`spans`](Self::spans), with the groups of each match.
    pub fn groups<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Groups> + 'a {
        self.0.captures_iter(text).map(Groups).filter(|it| is_on_a_line(text, &it.span(0)))
    }

    /// The number of the group with this name or number, if there is one. The whole match is 0.
    pub fn group(&self, name: &str) -> Option<usize> {
        let groups = self.0.group_info();
        match name.parse() {
            Ok(number) => (number < groups.group_len(PatternID::ZERO)).then_some(number),
            Err(_) => groups.to_index(PatternID::ZERO, name),
        }
    }
}

impl Groups {
    /// The bytes of a group. One that took no part in the match is empty.
    pub fn span(&self, group: usize) -> Range<usize> {
        self.0.get_group(group).map_or(0..0, |span| span.range())
    }
}

/// What follows a final LF is no line, so `^` and `$` alone do not match there.
fn is_on_a_line(text: &str, span: &Range<usize>) -> bool {
    span.start < text.len() || !(text.is_empty() || text.ends_with('\n'))
}
