//! Checking the end of a block by indentation. Recovering from an error, the parser may join items or
//! cut one short, so in a file that has an error the indentation must agree with the tree.

use std::collections::HashSet;
use std::ops::Range;

use hledit_core::Text;

use crate::lang::lines::indent_of;

/// Words that go on with a statement at its own margin, and those that end one.
const CLAUSES: &[&str] =
    &["catch", "elif", "else", "elseif", "elsif", "ensure", "except", "finally", "rescue", "where"];
const ENDS: &[&str] = &["done", "end", "esac", "fi"];

/// How many lines after a block are searched for its next line of code.
const MAX_LOOK_AHEAD: usize = 100;

/// A line of code.
#[derive(Clone, Copy)]
struct Line<'t> {
    margin: usize,
    code: &'t str,
}

impl<'t> Line<'t> {
    fn new(line: &'t str) -> Self {
        let tab_stop = |width: usize, c| if c == '\t' { width / 8 * 8 + 8 } else { width + 1 };
        Self { margin: indent_of(line).chars().fold(0, tab_stop), code: line.trim() }
    }

    /// Blank lines, comments and directives may stand at any margin.
    fn is_placed(&self) -> bool {
        !self.code.is_empty() && !["#", "//", "/*"].iter().any(|it| self.code.starts_with(it))
    }

    fn first_word(self) -> &'t str {
        self.code.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
    }

    fn closes(self) -> bool {
        self.code.starts_with([')', ']', '}']) || ENDS.contains(&self.first_word())
    }

    fn goes_on(self) -> bool {
        self.closes() || self.code.starts_with('{') || CLAUSES.contains(&self.first_word())
    }

    /// Whether it is a `case`, or a label such as `error:` or `public:`.
    fn is_label(self) -> bool {
        self.first_word() == "case" || self.code.strip_suffix(':') == Some(self.first_word())
    }

    /// Whether it may be the first part of a header: a decorator, or C's `static int`.
    fn leads_in(self) -> bool {
        self.code.starts_with(['@', '#', '['])
            || self.code.starts_with("template")
            || self.code.chars().all(|c| c.is_alphanumeric() || " \t_*&:<>".contains(c))
    }
}

/// Whether the indentation shows `lines` to be one whole block. `has_error` is said of the block,
/// and `in_comment` has the indexes of the lines that start inside a comment.
pub(crate) fn confirms(
    lines: &Range<usize>,
    has_error: bool,
    text: &Text,
    in_comment: &HashSet<usize>,
) -> bool {
    let placed = |lines: Range<usize>| {
        let outside =
            text.lines(lines.clone()).zip(lines).filter(|(_, at)| !in_comment.contains(at));
        outside.map(|(line, _)| Line::new(line)).filter(Line::is_placed)
    };
    let first = Line::new(text.line(lines.start).unwrap_or_default());
    let is_directive = first.code.starts_with('#') && !first.code.starts_with("#[");
    if is_directive && !has_error {
        return true;
    }
    let (mut in_header, mut closed, mut ends_indented) = (first.leads_in(), false, false);
    for line in placed(lines.start + 1..lines.end) {
        ends_indented = line.margin > first.margin;
        if ends_indented || line.is_label() {
            in_header &= first.code.starts_with(['@', '#']);
            continue;
        }
        // A block that parses may have a body that is not indented, unless it took another's end.
        let is_judged = has_error || closed || line.closes();
        if is_judged && !(line.margin == first.margin && (line.goes_on() || in_header)) {
            return false;
        }
        in_header &= line.leads_in() || line.closes();
        closed = line.closes() && !line.code.starts_with([')', ']']);
    }
    let below = lines.end..text.line_count().min(lines.end + MAX_LOOK_AHEAD);
    placed(below).next().is_none_or(|next| {
        let is_own = if next.closes() { ends_indented } else { next.goes_on() && !first.goes_on() };
        next.margin < first.margin || (next.margin == first.margin && !is_own)
    })
}
