//! One pattern and its template.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use ast_grep_language::SupportLang::Php;
use hledit_core::excerpt;
use tree_sitter::Node;

use crate::error::SyntaxError;
use crate::lang::kinds::{is_bare_list, is_comment, is_lone_body};
use crate::lang::language::Language;
use crate::lang::limits::Budget;
use crate::lang::limits::MAX_PATTERN_BYTES;
use crate::rewrite::byte_edits::{ByteEdits, Output};
use crate::rewrite::deletion::deletions;
use crate::rewrite::finder::Finder;
use crate::rewrite::grouping::{Grouped, group};
use crate::rewrite::leftovers::{Sought, follows_qualifier};
use crate::rewrite::lists::Lists;
use crate::rewrite::matching::{Match, Miss};
use crate::rewrite::needle::{Needle, renamed_member};
use crate::rewrite::neighbours::disturbed;
use crate::rewrite::notes::Note;
use crate::rewrite::pattern::{breaks_in_strings, is_one_statement, may_match, only_renames};
use crate::rewrite::reading::{Role, Span};
use crate::rewrite::rename::{has_member, spelled_out};
use crate::rewrite::template::Template;
use crate::rewrite::trees::Trees;

pub(crate) struct Op {
    pat: String,
    /// Empty in a search.
    out: String,
    is_search: bool,
    template: Template,
    needle: Needle,
    /// The words that the pattern starts with, if it starts with a name and goes on.
    head: Option<Needle>,
    repeats_metavariable: bool,
    /// For each language prepared that the pattern parses in.
    compiled: HashMap<Language, Compiled>,
}

struct Compiled {
    finder: Finder,
    lists: Lists,
    /// For each line break of the template, whether it is inside a string.
    in_string: Vec<bool>,
    /// Whether the template may be several statements, or none.
    outgrows_body: bool,
    /// Whether the template is the pattern with other names.
    only_renames: bool,
}

/// Takes a note about a byte of the text that an op is run on.
type Noting<'a> = &'a mut dyn FnMut(Note, usize);

impl Op {
    /// With no `out`, it can only search.
    pub(crate) fn new(pat: &str, out: Option<&str>) -> Result<Self, SyntaxError> {
        let (is_search, out) = (out.is_none(), out.unwrap_or_default());
        if pat.trim().is_empty() {
            return Err(SyntaxError::EmptyPattern);
        } else if pat.len() > MAX_PATTERN_BYTES {
            return Err(SyntaxError::LongPattern);
        } else if pat.contains('\0') || out.contains('\0') {
            return Err(SyntaxError::Nul);
        }
        let (written, template) = (Template::new(pat), Template::new(out));
        if written.is_one_metavariable() {
            return Err(SyntaxError::BareMetavariable);
        }
        let captures: Vec<_> =
            written.metavariables().filter(|written| !written.name.starts_with('_')).collect();
        let bound: HashSet<_> = captures.iter().copied().collect();
        let unbound =
            template.metavariables().find(|used| !bound.contains(used)).map(ToString::to_string);
        let ellipsis =
            (written.has_ellipsis() && template.has_ellipsis()).then(|| "$$$".to_owned());
        if let Some(name) = unbound.or(ellipsis) {
            let mut bound: Vec<_> = bound.iter().map(ToString::to_string).collect();
            bound.sort();
            return Err(SyntaxError::Unbound { name, bound });
        }
        let repeats_metavariable = bound.len() < captures.len();
        Ok(Self {
            pat: pat.replace("\r\n", "\n"),
            out: out.replace("\r\n", "\n"),
            is_search,
            needle: Needle::of(&written),
            head: Needle::head(&written),
            template,
            repeats_metavariable,
            compiled: HashMap::new(),
        })
    }

    pub(crate) fn prepare(&mut self, languages: &[Language]) -> Result<(), SyntaxError> {
        let (mut unbound, mut unparsed) = (None, Vec::new());
        for &language in languages {
            let out = if self.is_search { &self.pat } else { &self.out };
            let Some(finder) = Finder::new(&self.pat, out, language) else {
                unparsed.push(language);
                continue;
            };
            // Inside a longer name or a comment, `$A` is only text.
            let pattern = finder.forms.whole();
            let bound = pattern.defined_vars();
            match self.template.metavariables().find(|used| !bound.contains(used.name.as_str())) {
                None => {
                    let in_string = breaks_in_strings(&self.out, language);
                    let outgrows_body = !is_one_statement(&self.out, language);
                    let only_renames = only_renames(pattern, &self.out, language);
                    let lists = Lists::new(&self.out, language);
                    let compiled =
                        Compiled { finder, lists, in_string, outgrows_body, only_renames };
                    self.compiled.insert(language, compiled);
                }
                some => unbound = some,
            }
        }
        match unbound {
            _ if !self.compiled.is_empty() || languages.is_empty() => Ok(()),
            Some(unbound) if unparsed.is_empty() => {
                Err(SyntaxError::Unbound { name: unbound.to_string(), bound: Vec::new() })
            }
            _ => Err(SyntaxError::BadPattern { pattern: excerpt(&self.pat), languages: unparsed }),
        }
    }

    pub(crate) fn parses_in(&self, language: Language) -> bool {
        self.compiled.contains_key(&language)
    }

    /// The trees of `text`, unless it can have no match.
    fn parse<'t>(
        &self,
        language: Language,
        text: &'t str,
        budget: Budget,
    ) -> Result<Option<(&Compiled, Trees<'t>)>, SyntaxError> {
        let Some(compiled) = self.compiled.get(&language) else { return Ok(None) };
        let trees = compiled.finder.parse(text, self.repeats_metavariable, budget);
        Ok(trees.map_err(SyntaxError::Unsearched)?.map(|trees| (compiled, trees)))
    }

    /// The bytes of every match in `text`, and where code starts that nearly matches.
    pub(crate) fn search(
        &self,
        language: Language,
        text: &str,
        budget: Budget,
    ) -> Result<(Vec<Range<usize>>, Vec<usize>), SyntaxError> {
        let (mut matches, mut near) = (Vec::new(), Vec::new());
        if let Some((Compiled { finder, .. }, trees)) = self.parse(language, text, budget)? {
            for node in finder.candidates(&trees, text, budget).map_err(SyntaxError::Unsearched)? {
                budget.check_time().map_err(SyntaxError::Unsearched)?;
                let start = node.range().start;
                match finder.at(node, &trees, text) {
                    Ok(found) => matches.push(found.bytes(text)),
                    Err(Miss::GoesOn) => near.push(start),
                    Err(Miss::Differs) => {}
                }
            }
        }
        matches.dedup();
        Ok((matches, near))
    }

    /// `text` with its outermost matches rewritten, and where it changed. `None` if it has none.
    pub(crate) fn run(
        &self,
        language: Language,
        text: &str,
        budget: Budget,
        note: Noting,
    ) -> Result<Option<(String, ByteEdits)>, SyntaxError> {
        let Some((compiled, trees)) = self.parse(language, text, budget)? else { return Ok(None) };
        let is_same = self.pat == self.out;
        let note: Noting = if is_same { &mut |_, _| {} } else { note };
        let matches = self.matches(&compiled.finder, &trees, text, budget, note)?;
        if matches.is_empty() {
            return Ok(None);
        } else if is_same {
            return Ok(Some((text.to_owned(), ByteEdits::default())));
        }
        let mut output = Output::new(text);
        let blank = matches.iter().filter(|it| self.template.is_blank_for(&it.found));
        let blank: Vec<_> = blank.map(|it| (it.found.get_inner_node(), it.bytes(text))).collect();
        let deletions = deletions(&blank, &trees.source, text);
        let spans = self.replace(&matches, deletions, compiled, &trees, &mut output, note)?;
        let (new_text, edits) = output.finish()?;
        let disturbed = disturbed(&blank, &trees, (&new_text, &edits), budget);
        disturbed
            .map_err(SyntaxError::Unsearched)?
            .into_iter()
            .for_each(|at| note(Note::Regrouped, at));
        if compiled.only_renames {
            return Ok(Some((new_text, edits)));
        }
        let Grouped { text, edits: added, doubts } = group(new_text, spans, language, budget)?;
        doubts.into_iter().for_each(|at| note(Note::Regrouped, at));
        Ok(Some((text, edits.then(&added))))
    }

    /// The outermost matches. Those in the captures that stay are noted.
    fn matches<'t>(
        &self,
        finder: &Finder,
        trees: &'t Trees,
        text: &str,
        budget: Budget,
        note: Noting,
    ) -> Result<Vec<Match<'t>>, SyntaxError> {
        let candidates = finder.candidates(trees, text, budget).map_err(SyntaxError::Unsearched)?;
        let mut matches = Vec::<Match>::new();
        // The parts of the last match that the template keeps, and the last line found in them.
        let (mut kept, mut nested_row) = (Vec::<Range<usize>>::new(), None);
        for node in candidates {
            let (bytes, row) = (node.range(), Some(node.start_pos().line()));
            let is_nested = matches.last().is_some_and(|last| bytes.start < last.stop);
            let is_kept = || kept.iter().any(|it| it.start <= bytes.start && bytes.end <= it.end);
            if is_nested && (row == nested_row || !is_kept()) {
                continue;
            }
            budget.check_time().map_err(SyntaxError::Unsearched)?;
            let found = finder.at(node, trees, text);
            if matches!(found, Err(Miss::GoesOn)) {
                note(Note::Longer, bytes.start);
            }
            let Ok(found) = found else { continue };
            if is_nested {
                note(Note::Nested, bytes.start);
                nested_row = row;
            } else {
                kept =
                    self.template.metavariables().filter_map(|it| it.span(&found.found)).collect();
                kept.sort_unstable_by_key(|kept| kept.start);
                kept.dedup();
                matches.push(found);
            }
        }
        Ok(matches)
    }

    /// Writes the template for each of `matches`, and gives the spans that should each be a node.
    fn replace(
        &self,
        matches: &[Match],
        deletions: Vec<Range<usize>>,
        compiled: &Compiled,
        trees: &Trees,
        output: &mut Output,
        note: Noting,
    ) -> Result<Vec<Span>, SyntaxError> {
        let (text, language) = (output.source, trees.source.language);
        let mut deletions = deletions.into_iter().peekable();
        let (mut spans, is_rename) = (Vec::new(), compiled.finder.name.is_some());
        for found in matches {
            let (node, mut bytes) = (found.found.get_inner_node(), found.bytes(text));
            let (origin, is_blank) = (bytes.start, self.template.is_blank_for(&found.found));
            if (compiled.outgrows_body || is_blank) && is_lone_body(language, node) {
                note(Note::LoneBody, origin);
            }
            let laid_out = compiled.lists.laid_out(found, text);
            let (template, comments) = laid_out
                .as_ref()
                .map_or((&self.template, &[][..]), |it| (&it.template, &it.comments));
            let dropped = found.dropped.iter().find(|token| !comments.contains(token));
            if let Some(&token) = dropped.filter(|_| !self.out.trim().is_empty()) {
                note(Note::Dropped(trees.source.text_of(token).to_owned()), token.start_byte());
            }
            while let Some(gone) = deletions.next_if(|gone| gone.start <= origin) {
                output.keep_up_to(gone.start)?;
                output.keep(gone.end..gone.end)?;
            }
            if is_blank || origin < output.done() {
                continue;
            }
            let spelling = is_rename.then(|| spelled_out(node, text, &self.out)).flatten();
            if let Some(spelling) = &spelling {
                output.keep_up_to(spelling.bytes.start)?;
                output.push(&spelling.before)?;
                bytes = spelling.bytes.clone();
            }
            output.keep_up_to(bytes.start)?;
            let start = output.len();
            let captures = template.expand(
                &found.found,
                bytes.clone(),
                (&compiled.in_string, comments),
                output,
            )?;
            let is_whole = text
                .get(bytes.end..node.end_byte())
                .is_none_or(|rest| matches!(rest.trim(), "" | ";"));
            if is_whole && !compiled.outgrows_body {
                spans.push(Span {
                    bytes: start..output.len(),
                    role: Role::Result,
                    origin,
                    is_value: is_value(node),
                });
            }
            output.push(spelling.map_or("", |it| it.after))?;
            let is_code =
                |node: Node| node.is_named() && !is_comment(node) && !is_bare_list(language, node);
            spans.extend(captures.into_iter().filter(|(_, node)| is_code(*node)).map(
                |(bytes, node)| Span {
                    bytes,
                    role: Role::Capture,
                    origin,
                    is_value: is_value(node),
                },
            ));
        }
        Ok(spans)
    }

    /// The bytes of `text` at which its words look like a match.
    pub(crate) fn likely_matches<'a>(&'a self, text: &'a str) -> impl Iterator<Item = usize> {
        self.needle.places(text).filter(|_| self.pat != self.out)
    }

    /// Where `text`, which `edits` made, still has the words of the pattern, and what they are.
    pub(crate) fn remains(
        &self,
        language: Language,
        text: &str,
        edits: &ByteEdits,
    ) -> Vec<(Range<usize>, Sought)> {
        let Some(Compiled { finder, .. }) =
            self.compiled.get(&language).filter(|_| self.pat != self.out)
        else {
            return Vec::new();
        };
        let is_left = |needle: &Needle| {
            let is_in_out = finder.name.is_some() || needle.places(&self.out).next().is_some();
            move |at: &usize| !(is_in_out && edits.wrote(*at))
        };
        let places = self.needle.places(text).filter(is_left(&self.needle));
        let mut found = Vec::new();
        if let Some(name) = &finder.name {
            // In PHP the name is also part of the word `$name`.
            let variable = Needle::word(&format!("${name}"));
            let variables = variable.places(text).filter(|_| language.is(Php)).map(|at| at + 1);
            let places = places.chain(variables.filter(is_left(&variable)));
            // A needle may be only the start of a name.
            let places = places.filter(|&at| text[at..].starts_with(name));
            found.extend(places.map(|at| (at..at + name.len(), Sought::Name)));
        } else if may_match(finder.pattern(), text) {
            if let Some(head) = &self.head {
                let places = head.places(text).filter(is_left(head));
                let qualified = places.filter(|&at| follows_qualifier(&text[..at], language));
                found.extend(qualified.map(|at| (at..at + head.first_len(), Sought::Qualified)));
                if let Some(callee) = &head.callee() {
                    let places = callee.places(text).filter(is_left(callee));
                    found.extend(places.map(|at| (at..at + callee.first_len(), Sought::Callee)));
                }
            }
            let qualified = found.iter().filter(|(_, sought)| *sought == Sought::Qualified);
            let heads: HashSet<_> = qualified.map(|(bytes, _)| bytes.start).collect();
            let places = places.filter(|at| !heads.contains(at));
            found.extend(places.map(|at| (at..at + self.needle.first_len(), Sought::Pattern)));
        }
        if let Some(member) = renamed_member(&self.pat, &self.out) {
            let sought = Sought::Member { is_marked: has_member(finder.pattern(), language) };
            found.extend(
                Needle::word(member).places(text).map(|at| (at..at + member.len(), sought)),
            );
        }
        found
    }
}

fn is_value(node: Node) -> bool {
    !node.kind().contains("statement")
        && !node.kind().ends_with("declaration")
        && node.parent().is_none_or(|parent| parent.kind() != "expression_statement")
}
