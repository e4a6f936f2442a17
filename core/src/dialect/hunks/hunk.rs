//! One hunk: its rows, and all that the patch says of where they go.

use std::hash::{Hash, Hasher};

use super::outcome::HunkRemark;
use crate::text::lines::{LineNumber, raw_lines, without_terminator};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sign {
    Context,
    Removed,
    Added,
}

impl Sign {
    /// The sign of a line of a patch, and the row after it. An empty line is empty context.
    pub(super) fn split(line: &str) -> Option<(Self, &str)> {
        match line.as_bytes().first() {
            Some(b' ') => Some((Self::Context, &line[1..])),
            Some(b'-') => Some((Self::Removed, &line[1..])),
            Some(b'+') => Some((Self::Added, &line[1..])),
            _ => matches!(line, "" | "\r").then_some((Self::Context, line)),
        }
    }

    fn mark(self) -> char {
        match self {
            Self::Context => ' ',
            Self::Removed => '-',
            Self::Added => '+',
        }
    }
}

/// One run of rows, and all that the patch says of where it goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct PatchHunk {
    /// Where it starts in the patch.
    pub line: LineNumber,
    /// The texts after `@@`, outermost first. None is blank.
    pub anchors: Vec<String>,
    pub numbers: Option<HunkNumbers>,
    /// It ends in `*** End of File`.
    pub end_of_file: bool,
    /// `\ No newline at end of file` follows the last old row.
    pub old_unterminated: bool,
    /// The same, for the last new row.
    pub new_unterminated: bool,
    /// What there is to say of how it was read.
    pub remarks: Vec<HunkRemark>,
    /// Each row is its sign, its text and LF. A CR before the LF is the row's own terminator.
    body: String,
    /// Wholly empty lines that are context if a row follows, and otherwise only part hunks.
    pending_blanks: usize,
}

/// A hunk that is sent again is known by its hash. That leaves out whatever depends on the rest of the
/// patch, such as the hunk's line there, since the second patch may have other files.
impl Hash for PatchHunk {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let ends = [self.end_of_file, self.old_unterminated, self.new_unterminated];
        (&self.anchors, self.numbers, ends, &self.body).hash(state);
    }
}

impl PatchHunk {
    pub fn new(index: usize) -> Self {
        Self {
            line: LineNumber::of(index),
            anchors: Vec::new(),
            numbers: None,
            end_of_file: false,
            old_unterminated: false,
            new_unterminated: false,
            remarks: Vec::new(),
            body: String::new(),
            pending_blanks: 0,
        }
    }

    /// Takes `line` if it is a row or the `\ No newline` mark.
    pub fn take(&mut self, line: &str) -> bool {
        match Sign::split(line) {
            Some(_) if line.is_empty() => self.pending_blanks += 1,
            Some((sign, row)) => {
                self.keep_blanks();
                self.push(sign, row);
            }
            None if line.starts_with("\\ ") && line.contains("newline") => self.mark_unterminated(),
            None => return false,
        }
        true
    }

    /// Makes context of the empty lines since the last row.
    pub fn keep_blanks(&mut self) {
        for _ in 0..std::mem::take(&mut self.pending_blanks) {
            self.push(Sign::Context, "");
        }
    }

    fn push(&mut self, sign: Sign, row: &str) {
        self.body.push(sign.mark());
        self.body.push_str(row);
        self.body.push('\n');
        // The mark means something only after the last row of its side.
        self.old_unterminated &= sign == Sign::Added;
        self.new_unterminated &= sign == Sign::Removed;
    }

    /// Takes the mark that the last row has no terminator.
    pub fn mark_unterminated(&mut self) {
        // An empty line exists only through its terminator.
        let last = self.rows().next_back().filter(|&(_, row)| row != "\n");
        if let Some(sign) = last.map(|(sign, _)| sign) {
            self.old_unterminated |= sign != Sign::Added;
            self.new_unterminated |= sign != Sign::Removed;
        }
    }

    /// The rows, each with its terminator.
    pub fn rows(&self) -> impl DoubleEndedIterator<Item = (Sign, &str)> {
        raw_lines(&self.body).filter_map(Sign::split)
    }

    /// The rows that are in the file already, with the terminators that they have there.
    pub fn old_rows(&self) -> Vec<&str> {
        self.side(Sign::Added, self.old_unterminated)
    }

    /// The rows that are in the file afterwards, likewise.
    pub fn new_rows(&self) -> Vec<&str> {
        self.side(Sign::Removed, self.new_unterminated)
    }

    fn side(&self, other: Sign, unterminated: bool) -> Vec<&str> {
        let rows = self.rows().filter(|&(sign, _)| sign != other);
        let mut rows: Vec<_> = rows.map(|(_, row)| row).collect();
        if let Some(last) = rows.last_mut().filter(|_| unterminated) {
            *last = &last[..last.len() - 1];
        }
        rows
    }

    /// Whether it adds or removes anything.
    pub fn changes(&self) -> bool {
        self.rows().any(|(sign, _)| sign != Sign::Context)
    }

    /// Whether it has no row but blank context, and so says nothing of its own.
    pub fn is_blank(&self) -> bool {
        self.rows().all(|(sign, row)| sign == Sign::Context && row.trim().is_empty())
    }

    /// Whether it says that it ends where the file does.
    pub fn is_pinned(&self) -> bool {
        self.end_of_file || self.old_unterminated || self.new_unterminated
    }

    /// The hunk without its last old row, if that is empty, and then without an empty last new row.
    ///
    /// Models count the text after a file's final newline as one more line, and quote it.
    pub fn without_last_blank(&self) -> Option<Self> {
        let mut rows: Vec<_> = self.rows().map(|(sign, row)| (Some(sign), row)).collect();
        let mut drop_last = |side: Sign, other: Sign| {
            let on_side = |sign: Option<Sign>| sign == Some(side) || sign == Some(Sign::Context);
            let (sign, row) = rows.iter_mut().rfind(|(sign, _)| on_side(*sign))?;
            without_terminator(row)
                .is_empty()
                .then(|| *sign = (*sign == Some(Sign::Context)).then_some(other))
        };
        drop_last(Sign::Removed, Sign::Added).filter(|()| !self.old_unterminated)?;
        drop_last(Sign::Added, Sign::Removed);
        Some(self.with_rows(rows.into_iter().filter_map(|(sign, row)| Some((sign?, row)))))
    }

    /// The hunk with other rows, each with its terminator.
    pub fn with_rows<'r>(&self, rows: impl IntoIterator<Item = (Sign, &'r str)>) -> Self {
        let body = rows.into_iter().map(|(sign, row)| format!("{}{row}", sign.mark()));
        Self { body: body.collect(), ..self.clone() }
    }

    /// By how many its header's counts exceed its old and its new rows, if it has counts.
    pub fn miscount(&self) -> Option<(isize, isize)> {
        let excess = |count: usize, other: Sign| {
            count.checked_signed_diff(self.rows().filter(|&(sign, _)| sign != other).count())
        };
        let numbers = self.numbers?;
        excess(numbers.old_count, Sign::Added).zip(excess(numbers.new_count, Sign::Removed))
    }

    /// Whether it has only added rows, and nothing that says where they go.
    pub fn is_adrift(&self) -> bool {
        let is_marked = self.numbers.is_some() || !self.anchors.is_empty() || self.end_of_file;
        !is_marked && self.rows().all(|(sign, _)| sign == Sign::Added)
    }

    /// Puts the rows of `next` after its own.
    pub fn append(&mut self, next: &Self) {
        self.keep_blanks();
        self.body.push_str(&next.body);
    }
}

/// The numbers of a header such as `@@ -3,2 +3,4 @@`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct HunkNumbers {
    pub start: usize,
    pub old_count: usize,
    pub new_start: usize,
    pub new_count: usize,
}

impl HunkNumbers {
    pub fn parse(header: &str) -> Option<Self> {
        let number = |digits: &str| {
            let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
            is_number.then(|| digits.parse().unwrap_or(usize::MAX))
        };
        let side = |word: &str| {
            let (start, count) = word.split_once(',').unwrap_or((word, "1"));
            number(start).zip(number(count))
        };
        let mut words = header.trim_start_matches('@').split("@@").next()?.split_whitespace();
        let (start, old_count) = side(words.next()?.strip_prefix('-')?)?;
        let (new_start, new_count) = side(words.next()?.strip_prefix('+')?)?;
        Some(Self { start, old_count, new_start, new_count })
    }
}

/// Adds the hunk that the `@@` line at `index` starts. Anchors with no rows between them stack.
pub(super) fn start_hunk(hunks: &mut Vec<PatchHunk>, index: usize, header: &str) {
    let mut hunk = PatchHunk::new(index);
    if let Some(above) = hunks.pop_if(|last| last.is_blank()) {
        hunk.anchors = above.anchors;
    }
    // The text after a numbered header is git's guess at the function, which is often another one.
    hunk.numbers = HunkNumbers::parse(header);
    let text = header.trim_start_matches('@');
    let anchor = text.strip_prefix(' ').unwrap_or(text).trim_end();
    let anchor = anchor.strip_suffix("@@").unwrap_or(anchor).trim_end();
    if hunk.numbers.is_none() && !matches!(anchor.trim_start(), "" | "..." | "…") {
        hunk.anchors.push(anchor.to_owned());
    }
    hunks.push(hunk);
}
