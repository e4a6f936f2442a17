//! The lines that `@@` anchors name, and the indented blocks under them.

use std::ops::Range;

use super::index::{MatchLevel, as_ascii};
use crate::text::lines::Text;

/// What it costs to compare a line with an anchor, and to find a line by its number. The unit is
/// that of the search's work limit: one line read by `memmem`, which is far quicker.
const LINE_WORK: usize = 4;
const SEEK_WORK: usize = 64;

/// How a line matches an anchor, best first. Only the best match that any line has counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum AnchorMatch {
    Whole,
    OtherIndent,
    /// The line starts with the anchor, which ends where a word does.
    Words,
    Start,
}

/// The lines that fit each anchor of a patch, found in one pass over the file.
pub(super) struct AnchorIndex {
    /// Sorted and distinct, as the level `Punctuation` sees them.
    keys: Vec<String>,
    /// For each key, the lines that start with it.
    hits: Vec<Vec<Hit>>,
}

struct Hit {
    line: usize,
    indent: usize,
    /// Any but `Whole`, which depends on the anchor's own indentation.
    kind: AnchorMatch,
}

/// Where a stack of anchors lets a hunk go.
#[derive(Default)]
pub(super) struct Scope {
    /// The lines of the innermost anchor that was found, ascending.
    pub lines: Vec<usize>,
    /// Their blocks, ascending and disjoint.
    pub blocks: Vec<Range<usize>>,
    /// Whether any of those lines has indented lines under it.
    pub has_body: bool,
    /// Whether an inner anchor was found only below the block of the one above it.
    pub strayed: bool,
    /// The first anchor that fits no line.
    pub missing: Option<String>,
    /// The cost of finding all this, which counts against the search's work limit.
    pub work: usize,
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

impl AnchorIndex {
    pub fn new<'p>(text: &Text, anchors: impl Iterator<Item = &'p String>) -> Self {
        let key = |anchor: &String| MatchLevel::Punctuation.key(anchor).into_owned();
        let mut keys: Vec<_> = anchors.map(key).collect();
        keys.sort_unstable();
        keys.dedup();
        let mut hits: Vec<Vec<Hit>> = keys.iter().map(|_| Vec::new()).collect();
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        for (line, raw) in MatchLevel::Text.lines(text, 0).enumerate() {
            let folded = as_ascii(raw);
            let solid = folded.trim();
            // Sorted keys are a trie: those that agree with the line so far are a range of them.
            let mut range = 0..keys.len();
            for (depth, byte) in solid.bytes().enumerate() {
                let next = |key: &String| key.as_bytes().get(depth).copied();
                let (first, agreeing) = (range.start, &keys[range]);
                range = first + agreeing.partition_point(|key| next(key) < Some(byte))
                    ..first + agreeing.partition_point(|key| next(key) <= Some(byte));
                if range.is_empty() {
                    break;
                } else if keys[range.start].len() == depth + 1 {
                    let kind = match solid.split_at(depth + 1) {
                        (_, "") => AnchorMatch::OtherIndent,
                        (a, b) if a.ends_with(is_word) && b.starts_with(is_word) => {
                            AnchorMatch::Start
                        }
                        _ => AnchorMatch::Words,
                    };
                    hits[range.start].push(Hit { line, indent: indent_of(&folded), kind });
                }
            }
        }
        Self { keys, hits }
    }

    /// The scope of `anchors`, outermost first, which must be among those that this was made for.
    /// It gives up, with a scope that is of no use, once its work is past `work_limit`.
    pub fn scope(&self, text: &Text, anchors: &[String], work_limit: usize) -> Scope {
        let mut scope = Scope::default();
        for anchor in anchors {
            if scope.work > work_limit {
                break;
            }
            let key = MatchLevel::Punctuation.key(anchor);
            let hits = &self.hits[self.keys.partition_point(|known| **known < *key)];
            let first = scope.lines.first().copied().unwrap_or(0);
            let is_inside = |line| {
                let next = scope.blocks.partition_point(|block| block.end <= line);
                scope.lines.is_empty() || scope.blocks.get(next).is_some_and(|it| it.start <= line)
            };
            let indent = indent_of(&as_ascii(anchor));
            let rank = |hit: &Hit| {
                let is_whole = hit.kind == AnchorMatch::OtherIndent && hit.indent == indent;
                (!is_inside(hit.line), if is_whole { AnchorMatch::Whole } else { hit.kind })
            };
            let below = hits.iter().filter(|hit| hit.line >= first);
            let Some(best) = below.clone().map(rank).min() else {
                scope.work += LINE_WORK * hits.len();
                scope.missing.get_or_insert_with(|| anchor.clone());
                continue;
            };
            scope.lines = below.filter(|hit| rank(hit) == best).map(|hit| hit.line).collect();
            scope.strayed |= best.0 && scope.has_body;
            scope.work += LINE_WORK * hits.len();
            scope.find_blocks(text);
        }
        scope
    }
}

impl Scope {
    fn find_blocks(&mut self, text: &Text) {
        (self.blocks, self.has_body) = (Vec::new(), false);
        for &line in &self.lines {
            let covered = self.blocks.last().map_or(0, |block| block.end);
            // The block of a line inside a block is inside it too, unless that line is its last.
            if line + 1 < covered {
                continue;
            }
            let (end, work) = block_end(text, line);
            self.has_body |= end.is_some();
            // With nothing indented under it, such as a heading, an anchor speaks for the next line.
            let block = line.max(covered)..end.unwrap_or(line + 2).max(covered);
            self.work += work;
            self.blocks.push(block);
        }
    }
}

/// Where the block that `line` opens ends; `None` if no line is indented under it. Also the cost
/// of finding that out.
///
/// A block is the lines that are blank or indented further. It runs on through a bracket at its own
/// indentation, as in a signature on several lines, and so takes in its closing brace. Once it has a
/// body, it also runs through a `"""` string, and between braces through a label or an `#if`.
pub(super) fn block_end(text: &Text, line: usize) -> (Option<usize>, usize) {
    /// As in `where` and then `{`. Without a bound, each of many `}` lines would read all the rest.
    const MOST_LINES_BEFORE_BODY: usize = 2;
    let mut lines = MatchLevel::Text.lines(text, line);
    let first = lines.next().unwrap_or_default();
    let (indent, mut in_braces, mut in_string) = (indent_of(first), opens_brace(first), false);
    let (mut end, mut has_body, mut ran_on) = (line + 1, false, 0);
    for line in lines {
        let solid = line.trim();
        let is_outdented = in_string || (in_braces && has_body && is_label_or_directive(solid));
        if !solid.is_empty() && (indent_of(line) > indent || is_outdented) {
            has_body = true;
            in_string ^= solid.matches("\"\"\"").count() % 2 == 1;
        } else if !solid.is_empty() {
            ran_on += 1;
            let runs_on = solid.starts_with([')', ']', '}', '{']) || solid == "where";
            let is_in_time = has_body || ran_on <= MOST_LINES_BEFORE_BODY;
            if !(runs_on && is_in_time && indent_of(line) == indent) {
                break;
            }
            in_braces = opens_brace(line);
        }
        end += 1;
    }
    (has_body.then_some(end), SEEK_WORK + LINE_WORK * (end - line))
}

fn opens_brace(line: &str) -> bool {
    line.trim_end().ends_with('{')
}

fn is_label_or_directive(solid: &str) -> bool {
    solid.ends_with(':') || solid.starts_with('#')
}
