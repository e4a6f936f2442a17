//! Structural rewrites: every match of a pattern becomes its template.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use ast_grep_core::matcher::MatcherExt;
use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_core::{AstGrep, Matcher, NodeMatch, Pattern};
use hledit_core::{Splices, Text, View, excerpt};

use super::error::SyntaxError;
use super::kinds::is_comment;
use super::language::Language;
use super::parse::{Budget, Source, Unparsed, walk};
use super::pattern::{MAX_PATTERN_BYTES, compile, may_match};
use super::template::{Change, Metavariable, Output, Template};

/// ast-grep recurses over the code that a repeated metavariable compares.
const MAX_COMPARED_DEPTH: usize = 500;

const MAX_WARNINGS: usize = 10;

/// The ops of one structural edit.
pub(crate) struct Rewriter {
    ops: Vec<Op>,
}

struct Op {
    pat: String,
    out: Template,
    captures: Vec<Metavariable>,
    repeats_metavariable: bool,
    /// For each language prepared that the pattern parses in.
    compiled: HashMap<Language, Pattern>,
}

impl Rewriter {
    /// Takes each op's `pat` and `out`, and checks what does not depend on the language.
    pub(crate) fn new<'a>(
        ops: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, SyntaxError> {
        let ops = ops.into_iter().map(|(pat, out)| Op::new(pat, out));
        Ok(Self { ops: ops.collect::<Result<_, _>>()? })
    }

    /// Compiles the patterns. Each must parse in one of `languages`, if there are any.
    pub(crate) fn prepare(&mut self, languages: &[Language]) -> Result<(), SyntaxError> {
        let mut languages: Vec<_> =
            languages.iter().flat_map(|language| language.readings()).collect();
        languages.sort_by_cached_key(Language::to_string);
        languages.dedup();
        if languages.is_empty() {
            return Ok(());
        }
        self.ops.iter_mut().try_for_each(|op| op.prepare(&languages))
    }

    /// Whether any op applies to files of `language`.
    pub(crate) fn handles(&self, language: Language) -> bool {
        let parses_in = |language| self.ops.iter().any(|op| op.compiled.contains_key(language));
        language.readings().iter().any(parses_in)
    }

    /// Runs the ops in order, each on the result of the one before. `None` if none matched.
    pub(crate) fn rewrite<'t>(
        &self,
        language: Language,
        text: &'t Text,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Splices<'t>>, SyntaxError> {
        let (view, budget) = (View::new(text), Budget::for_request());
        let language = language.refined(text);
        let mut current = Cow::Borrowed(view.as_str());
        let mut changes: Option<Vec<Change>> = None;
        for op in &self.ops {
            if let Some((next, more)) = op.run(language, &current, budget, warnings)? {
                current = next.into();
                changes = Some(compose(&changes.unwrap_or_default(), &more));
            }
        }
        let Some(changes) = changes else { return Ok(None) };
        let spans = changes.into_iter().map(|(old, new)| (old, &current[new]));
        Ok(Some(view.splices(spans)?.minimal()))
    }
}

impl Op {
    fn new(pat: &str, out: &str) -> Result<Self, SyntaxError> {
        if pat.trim().is_empty() {
            return Err(SyntaxError::EmptyPattern);
        } else if pat.len() > MAX_PATTERN_BYTES {
            return Err(SyntaxError::LongPattern);
        } else if pat.contains('\0') || out.contains('\0') {
            return Err(SyntaxError::Nul);
        }
        let (written, out) = (Template::new(pat), Template::new(out));
        let captures: Vec<_> =
            written.metavariables().filter(|written| !written.name.starts_with('_')).collect();
        let bound: HashSet<_> = captures.iter().copied().collect();
        if let Some(unbound) = out.metavariables().find(|used| !bound.contains(used)) {
            let mut bound: Vec<_> = bound.iter().map(ToString::to_string).collect();
            bound.sort();
            return Err(SyntaxError::Unbound { name: unbound.to_string(), bound });
        }
        let repeats_metavariable = bound.len() < captures.len();
        Ok(Self {
            pat: pat.replace("\r\n", "\n"),
            out,
            captures: captures.into_iter().cloned().collect(),
            repeats_metavariable,
            compiled: HashMap::new(),
        })
    }

    fn prepare(&mut self, languages: &[Language]) -> Result<(), SyntaxError> {
        let (mut unbound, mut unparsed) = (None, Vec::new());
        for &language in languages {
            let Some(pattern) = compile(&self.pat, language) else {
                unparsed.push(language);
                continue;
            };
            // Inside a longer name or a comment, `$A` is only text.
            let bound = pattern.defined_vars();
            match self.out.metavariables().find(|used| !bound.contains(used.name.as_str())) {
                None => drop(self.compiled.insert(language, pattern)),
                some => unbound = some,
            }
        }
        match unbound {
            _ if !self.compiled.is_empty() => Ok(()),
            Some(unbound) if unparsed.is_empty() => {
                Err(SyntaxError::Unbound { name: unbound.to_string(), bound: Vec::new() })
            }
            _ => Err(SyntaxError::BadPattern { pattern: excerpt(&self.pat), languages: unparsed }),
        }
    }

    /// `text` with its outermost matches rewritten, and where it changed. `None` if it has none.
    fn run(
        &self,
        language: Language,
        text: &str,
        budget: Budget,
        warnings: &mut Vec<String>,
    ) -> Result<Option<(String, Vec<Change>)>, SyntaxError> {
        let Some(pattern) =
            self.compiled.get(&language).filter(|pattern| may_match(&pattern.node, text))
        else {
            return Ok(None);
        };
        let source =
            Source::parse(language, text.into(), None, budget).map_err(SyntaxError::Unsearched)?;
        if self.repeats_metavariable && is_too_deep(&source) {
            return Err(SyntaxError::Unsearched(Unparsed::Deep));
        }
        let document = AstGrep::doc(StrDoc {
            src: source.text.into_owned(),
            lang: language,
            tree: source.tree,
        });
        let kinds = pattern.potential_kinds();
        let mut output = Output::new(text);
        let mut matched_to = None;
        for node in document.root().dfs() {
            let Range { start, end } = node.range();
            if Some(start) < matched_to
                || kinds.as_ref().is_some_and(|kinds| !kinds.contains(node.kind_id().into()))
            {
                continue;
            }
            budget.check_time().map_err(SyntaxError::Unsearched)?;
            let Some(found) = pattern.match_node(node.clone()) else { continue };
            // The pattern may stop short of the node's end, and never takes the last line break.
            let stop = pattern.get_match_len(node).map_or(end, |len| start + len).min(text.len());
            let Some(replaced) = text.get(start..stop).filter(|replaced| !replaced.is_empty())
            else {
                continue;
            };
            self.out.expand(
                &found,
                start..start + replaced.trim_end_matches('\n').len(),
                &mut output,
            )?;
            matched_to = Some(end);
            if warnings.len() < MAX_WARNINGS {
                warnings.extend(self.dropped(&found, &text[..stop]));
            }
        }
        matched_to.map(|_| output.finish()).transpose()
    }

    /// ast-grep matches past comments, and past keywords such as `async` that the pattern leaves out.
    /// The rewrite then drops them. `text` ends where the match does.
    fn dropped(&self, found: &NodeMatch<StrDoc<Language>>, text: &str) -> Option<String> {
        let captured: HashSet<_> = self
            .captures
            .iter()
            .flat_map(|capture| capture.nodes(found))
            .map(|node| node.node_id())
            .collect();
        let mut warning = None;
        walk(found.get_inner_node(), |node, _| {
            let (token, kept) = (
                text.get(node.byte_range()).unwrap_or_default().trim_end(),
                captured.contains(&node.id()),
            );
            let is_keyword = !node.is_named() && token.starts_with(char::is_alphabetic);
            if !kept && (is_keyword || is_comment(node)) && !self.pat.contains(token) {
                let line = node.start_position().row + 1;
                warning.get_or_insert_with(|| format!("The match at old line {line} had {:?}, which the pattern does not name, so the rewrite dropped it", excerpt(token)));
            }
            !kept
        });
        warning
    }
}

fn is_too_deep(source: &Source) -> bool {
    let mut deepest = 0;
    walk(source.tree.root_node(), |_, depth| {
        deepest = deepest.max(depth);
        deepest <= MAX_COMPARED_DEPTH
    });
    deepest > MAX_COMPARED_DEPTH
}

/// The changes from a first text to a third, given those to and from the second.
fn compose(earlier: &[Change], later: &[Change]) -> Vec<Change> {
    // Each step is bytes of the second text, with their length in the first and in the third.
    let earlier = earlier.iter().map(|(first, second)| (second, first.len(), second.len()));
    let later = later.iter().map(|(second, third)| (second, second.len(), third.len()));
    let mut steps: Vec<_> = earlier.chain(later).collect();
    steps.sort_by_key(|(second, ..)| second.start);

    let mut changes: Vec<Change> = Vec::new();
    let mut steps = steps.into_iter().peekable();
    let mut done = 0;
    while let Some(start) = steps.peek().map(|(second, ..)| second.start) {
        let (mut end, mut counted, mut first_len, mut third_len) = (start, 0, 0, 0);
        while let Some((second, first, third)) = steps.next_if(|(second, ..)| second.start <= end) {
            end = end.max(second.end);
            counted += second.len();
            first_len += first;
            third_len += third;
        }
        let (first_done, third_done) =
            changes.last().map_or((0, 0), |(first, third)| (first.end, third.end));
        let place =
            |from: usize, len: usize| from + (start - done)..from + (end - done) + len - counted;
        changes.push((place(first_done, first_len), place(third_done, third_len)));
        done = end;
    }
    changes
}
