//! Search patterns, with the syntax and meaning of Go's `regexp` (RE2).
//!
//! The `regex` crate's syntax differs from RE2's in many small ways, so a pattern is parsed here
//! and only the finished tree goes to that crate's engine.

#![forbid(unsafe_code)]

mod breadth;
mod case;
mod charset;
mod error;
mod flags;
mod lower;
mod matcher;
mod names;
mod parser;
mod scanner;
mod spans;
#[cfg(test)]
mod tests;
mod tree;

pub use case::Case;
use error::MAX_PATTERN_BYTES;
pub use error::PatternError;
use matcher::Matcher;
pub use spans::{Groups, SpanPattern};
use tree::Node;

/// How the source of a [`Pattern`] is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PatternSyntax {
    /// A regular expression, as Go's `regexp` package reads it.
    Re2,
    /// Plain text: every character stands for itself.
    Literal,
}

/// Where a match of a [`Pattern`] may start and end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extent {
    /// Anywhere in a line.
    Anywhere,
    /// Only where no letter, mark, digit or `_` stands next to it, as with `grep -w`.
    Words,
}

/// A compiled search pattern, matched against one line at a time.
///
/// ```
/// use hledit_pattern::{Case, Pattern, PatternSyntax};
///
/// let pattern = Pattern::new(r"\) {$", PatternSyntax::Re2, Case::Sensitive)?;
/// let lines: Vec<usize> = pattern.matching_lines("// main\r\nfn main() {\r\n}").collect();
/// assert_eq!(lines, [1]);
/// # Ok::<(), hledit_pattern::PatternError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pattern {
    matcher: Matcher,
    broad: bool,
    has_line_break: bool,
}

impl Pattern {
    /// Compiles `source`.
    ///
    /// The engine recurses over nested repeats and alternations. RE2's deepest, 1,000 levels, fit
    /// in 2 MiB of stack when `regex-automata` is optimised, and need 12 MiB when it is not.
    ///
    /// # Errors
    ///
    /// Refuses a source that is empty, over 64 KiB, not valid RE2, or too large once compiled.
    pub fn new(source: &str, syntax: PatternSyntax, case: Case) -> Result<Self, PatternError> {
        Self::any_of(&[source], syntax, case, Extent::Anywhere)
    }

    /// Compiles a pattern that matches where any of `sources` does, within `extent`.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new), with the sources' lengths taken together.
    pub fn any_of(
        sources: &[&str],
        syntax: PatternSyntax,
        case: Case,
        extent: Extent,
    ) -> Result<Self, PatternError> {
        let tree = tree_of(sources, syntax, case)?;
        let (broad, has_line_break) = (breadth::is_broad(&tree), tree.has_line_break());
        let tree = if extent == Extent::Words { between_non_words(tree)? } else { tree };
        Ok(Self { matcher: Matcher::new(&tree)?, broad, has_line_break })
    }

    /// Whether the pattern is little more than `.*` or `.+`, and so selects nearly every line.
    ///
    /// This is the rule behind the `broad_pattern` refusal. A broad pattern still matches.
    pub fn is_broad(&self) -> bool {
        self.broad
    }

    /// Whether the pattern, or a branch of it, needs a line break, and so matches no line.
    ///
    /// ```
    /// use hledit_pattern::{Case, Pattern, PatternSyntax};
    ///
    /// let has = |source| Pattern::new(source, PatternSyntax::Re2, Case::Sensitive).unwrap().has_line_break();
    /// assert!([r"a\nb", r"a[\r\n]+b", r"x|a\r?\n"].into_iter().all(has));
    /// assert!(![r"a\n?", r"a\s+b", r"[^\n]", r"\\n"].into_iter().any(has));
    /// ```
    pub fn has_line_break(&self) -> bool {
        self.has_line_break
    }

    /// The 0-based index of each line of `block` that the pattern matches, in ascending order.
    ///
    /// `block` is whole lines ending in LF or CRLF; the last may be unterminated. Each is matched
    /// alone, without its terminator. The time taken is linear in the length of `block`.
    pub fn matching_lines<'a>(&'a self, block: &'a str) -> impl Iterator<Item = usize> + 'a {
        self.matcher.matching_lines(block)
    }

    /// A byte offset in the first match of one `line`, or at that match's end.
    pub fn locate(&self, line: &str) -> Option<usize> {
        self.matcher.find(line.as_bytes())
    }
}

impl SpanPattern {
    /// Compiles a pattern that matches where any of `sources` does, within `extent`.
    ///
    /// # Errors
    ///
    /// As [`Pattern::any_of`].
    pub fn any_of(
        sources: &[&str],
        syntax: PatternSyntax,
        case: Case,
        extent: Extent,
    ) -> Result<Self, PatternError> {
        Self::new(&tree_of(sources, syntax, case)?, extent == Extent::Words)
    }
}

fn tree_of(sources: &[&str], syntax: PatternSyntax, case: Case) -> Result<Node, PatternError> {
    if sources.is_empty() || sources.contains(&"") {
        return Err(PatternError::Empty);
    }
    let length = sources.iter().map(|source| source.len()).sum();
    if length > MAX_PATTERN_BYTES {
        return Err(PatternError::TooLong(length));
    }
    let parse = |source: &&str| match syntax {
        PatternSyntax::Re2 => parser::parse(source, case),
        PatternSyntax::Literal => Ok(Node::sequence(Node::literals(source, case).collect())),
    };
    Ok(match sources {
        [only] => parse(only)?,
        _ => Node::alternation(sources.iter().map(parse).collect::<Result<_, _>>()?),
    })
}

/// `\b` would not do: it knows only ASCII, and fails at a match that starts or ends with a sign.
fn between_non_words(tree: Node) -> Result<Node, PatternError> {
    let edge = |anchor| parser::parse(&format!(r"{anchor}|[^\pL\pM\pN_]"), Case::Sensitive);
    Ok(Node::sequence(vec![edge('^')?, tree, edge('$')?]))
}
