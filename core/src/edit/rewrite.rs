//! What splices do to a file's bytes: terminators, the BOM and the final newline are settled here.

use std::iter;
use std::ops::Range;

use crate::edit::splice::{Intent, Splices};
use crate::text::lines::{
    BOM, Text, count_lines, final_terminator, is_unterminated, push_line, raw_lines, without_bom,
    without_terminator,
};

/// A run of whole lines whose bytes change. As in a diff, a BOM counts as part of the first line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hunk {
    /// The lines that go.
    pub old_lines: Range<usize>,
    /// Where they are in the old text.
    pub old_bytes: Range<usize>,
    /// The lines that come, by their index in the new text.
    pub new_lines: Range<usize>,
    /// Their bytes, terminators included.
    pub new_text: String,
}

/// The result of an edit, held as the old text and its changes, so that nothing is copied.
#[derive(Clone, Debug)]
pub struct Rewrite<'t> {
    old: &'t Text,
    /// Sorted and disjoint, each with something to do.
    hunks: Vec<Hunk>,
}

/// Old lines and the bytes that replace them.
struct Run {
    old: Range<usize>,
    new: String,
}

impl<'t> Splices<'t> {
    /// Works out the new bytes. If no line's text changes, nothing does.
    pub fn apply(&self) -> Rewrite<'t> {
        let (text, splices) = (self.text(), self.as_slice());
        let unterminated = is_unterminated(text.body());
        let mut runs = Vec::new();
        for splice in splices {
            let local = text.terminator_near(splice.old.end);
            let mut rows = splice.rows.iter();
            let takes_the_last_line = unterminated && splice.old.contains(&(text.line_count() - 1));
            let last_row = takes_the_last_line.then(|| rows.next_back()).flatten();
            let mut new = String::new();
            for (row, below) in rows.zip(splice.old.start + 1..) {
                let terminator = if splice.is_shift { text.terminator_near(below) } else { local };
                push_line(&mut new, row, terminator);
            }
            if let Some(row) = last_row {
                let above = if new.is_empty() {
                    gained_terminator(text, &runs, splice.old.start)
                } else {
                    final_terminator(&new)
                };
                push_line(&mut new, row, above);
            }
            push_run(&mut runs, Run { old: splice.old.clone(), new });
        }
        let adds_newline = unterminated
            && splices.iter().any(|splice| {
                splice.intent == Intent::EndWithNewline && splice.old.end == text.line_count()
            });
        if unterminated {
            settle_last_line(text, &mut runs, adds_newline);
        }
        if text.as_str().starts_with(BOM) {
            keep_bom_first(text, &mut runs);
        }
        let bytes = |run: Run| {
            // A file that is only a BOM has no line, and yet those bytes are replaced.
            let end = if run.old.end == text.line_count() {
                text.as_str().len()
            } else {
                text.start_of(run.old.end)
            };
            (run.old.start, text.start_of(run.old.start)..end, run.new)
        };
        let mut rewrite = Rewrite::from_runs(text, runs.into_iter().map(bytes));
        let same_count = splices.iter().map(|splice| splice.rows.len()).sum::<usize>()
            == splices.iter().map(|splice| splice.old.len()).sum::<usize>();
        if same_count && !adds_newline && rewrite.changes_only_terminators() {
            rewrite.hunks.clear();
        }
        rewrite
    }
}

fn push_run(runs: &mut Vec<Run>, run: Run) {
    match runs.last_mut() {
        Some(last) if last.old.end == run.old.start => {
            last.old.end = run.old.end;
            last.new.push_str(&run.new);
        }
        _ => runs.push(run),
    }
}

/// The terminator for an unterminated last line, or the one row that replaces the lines from `start`
/// to it: that of the line above it in the result, whose `runs` so far are given.
fn gained_terminator(text: &Text, runs: &[Run], start: usize) -> &'static str {
    let gap = match runs.last().filter(|run| run.old.end == start) {
        Some(run) if !run.new.is_empty() => return final_terminator(&run.new),
        Some(run) => run.old.start,
        None => start,
    };
    text.terminator_near(if gap == 0 { text.line_count() } else { gap })
}

/// In an unterminated file, whichever line is now last goes without a terminator, and the line
/// that was last gains one.
fn settle_last_line(text: &Text, runs: &mut Vec<Run>, adds_newline: bool) {
    let Some(last) = runs.pop_if(|run| run.old.end == text.line_count()) else { return };
    if let Some(above) =
        last.old.start.checked_sub(1).filter(|_| last.old.is_empty() || last.new.is_empty())
    {
        let is_the_last_line = above + 1 == text.line_count();
        let terminator = if is_the_last_line {
            gained_terminator(text, runs, above)
        } else {
            text.terminator_near(above + 1)
        };
        let mut new = String::new();
        push_line(&mut new, text.line(above).unwrap_or_default(), terminator);
        push_run(runs, Run { old: above..above + 1, new });
    }
    push_run(runs, last);
    if let Some(Run { new, .. }) = runs.last_mut().filter(|_| !adds_newline) {
        // An empty line exists only through its terminator.
        let bare = without_terminator(new);
        if is_unterminated(bare) {
            new.truncate(bare.len());
        }
    }
}

/// Puts the BOM before whichever line is now first; with no line left, it goes too.
fn keep_bom_first(text: &Text, runs: &mut Vec<Run>) {
    let Some(first) = runs.first().filter(|run| run.old.start == 0) else { return };
    let below = first.old.end;
    if below < text.line_count() && (first.old.is_empty() || first.new.is_empty()) {
        let raw = &text.as_str()[text.start_of(below)..text.start_of(below + 1)];
        let line = Run {
            old: below..below + 1,
            new: if below == 0 { without_bom(raw) } else { raw }.to_owned(),
        };
        let rest = runs.split_off(1);
        iter::once(line).chain(rest).for_each(|run| push_run(runs, run));
    }
    if !runs[0].new.is_empty() {
        runs[0].new.insert_str(0, BOM);
    }
}

impl<'t> Rewrite<'t> {
    /// The change from `old` to exactly `new`, given the line ranges at which the two differ.
    ///
    /// This is for whole versions, which carry their own terminators. The ranges must ascend.
    pub fn between(
        old: &'t Text,
        new: &Text,
        differing: impl IntoIterator<Item = (Range<usize>, Range<usize>)>,
    ) -> Self {
        let bytes = |text: &Text, lines: &Range<usize>| {
            text.start_of(lines.start)..text.start_of(lines.end)
        };
        Self::from_runs(
            old,
            differing.into_iter().map(|(from, to)| {
                (from.start, bytes(old, &from), new.as_str()[bytes(new, &to)].to_owned())
            }),
        )
    }

    /// The change that puts exactly these bytes in place of each range of lines. The ranges must
    /// ascend, and the first line's bytes start with the BOM.
    pub(crate) fn exact(old: &'t Text, runs: impl Iterator<Item = (Range<usize>, String)>) -> Self {
        let mut merged = Vec::new();
        runs.for_each(|(old, new)| push_run(&mut merged, Run { old, new }));
        let bytes = |Run { old: lines, new }| {
            (lines.start, old.start_of(lines.start)..old.start_of(lines.end), new)
        };
        Self::from_runs(old, merged.into_iter().map(bytes))
    }

    /// The same change, but with a final newline in the new text if `terminated`, and else with none.
    pub(crate) fn with_final_newline(self, terminated: bool) -> Self {
        let (old, line_count) = (self.old, self.line_count());
        let Some(last) = line_count.checked_sub(1) else { return self };
        let raw = self.raw_lines_from(last).next().unwrap_or_default().to_owned();
        let mut line = without_terminator(&raw).to_owned();
        if is_unterminated(&raw) != terminated || without_bom(&line).is_empty() {
            return self;
        } else if terminated {
            line.clear();
            push_line(&mut line, &raw, old.terminator_near(old.line_count()));
        }
        let mut runs: Vec<_> =
            self.hunks.into_iter().map(|hunk| (hunk.old_lines, hunk.new_text)).collect();
        // Below the last line of the new text, old lines are only deleted.
        let mut end = old.line_count();
        while let Some((lines, _)) = runs.pop_if(|(lines, new)| lines.end >= end && new.is_empty())
        {
            end = lines.start;
        }
        let (lines, mut new) = runs
            .pop_if(|(lines, _)| lines.end >= end)
            .unwrap_or_else(|| (end - 1..end, raw.clone()));
        new.replace_range(new.len() - raw.len().., &line);
        runs.push((lines.start..old.line_count().max(lines.end), new));
        Self::exact(old, runs.into_iter())
    }

    /// Each run is its first old line, its old bytes and its new text.
    pub(crate) fn from_runs(
        old: &'t Text,
        runs: impl Iterator<Item = (usize, Range<usize>, String)>,
    ) -> Self {
        let mut hunks: Vec<Hunk> = Vec::new();
        for (line, bytes, mut new_text) in runs {
            let old_text = &old.as_str()[bytes.clone()];
            let head = common_len(raw_lines(old_text), raw_lines(&new_text));
            // A patch that only adds rows above a BOM is taken to mean below it, so that line changes too.
            let has_bom = bytes.start + head == 0 && old_text.starts_with(BOM);
            let below = if has_bom { raw_lines(old_text).next().map_or(0, str::len) } else { head };
            let tail =
                common_len(raw_lines(&old_text[below..]).rev(), raw_lines(&new_text[head..]).rev());
            new_text.truncate(new_text.len() - tail);
            new_text.drain(..head);
            let old_bytes = bytes.start + head..bytes.end - tail;
            if old_bytes.is_empty() && new_text.is_empty() {
                continue;
            }
            let old_start = line + count_lines(&old_text[..head]);
            let new_start = hunks
                .last()
                .map_or(old_start, |last| last.new_lines.end + (old_start - last.old_lines.end));
            hunks.push(Hunk {
                old_lines: old_start..old_start + count_lines(&old.as_str()[old_bytes.clone()]),
                old_bytes,
                new_lines: new_start..new_start + count_lines(&new_text),
                new_text,
            });
        }
        Self { old, hunks }
    }

    /// The text that was edited.
    pub fn old(&self) -> &'t Text {
        self.old
    }

    /// What changes, from the top down; empty if nothing does.
    pub fn hunks(&self) -> &[Hunk] {
        &self.hunks
    }

    /// The new bytes, as slices to lay end to end.
    pub fn pieces(&self) -> impl Iterator<Item = &str> {
        self.pieces_from(0, 0)
    }

    /// How many bytes the new text has.
    pub fn new_len(&self) -> usize {
        self.pieces().map(str::len).sum()
    }

    /// The new text in one piece.
    pub fn to_text(&self) -> String {
        self.pieces().collect::<Vec<_>>().concat()
    }

    /// How many lines a fresh read of the new text would count.
    pub fn line_count(&self) -> usize {
        let untouched_below =
            |last: &Hunk| self.old.line_count().saturating_sub(last.old_lines.end);
        match self.hunks.last() {
            None => self.old.line_count(),
            Some(_) if self.new_len() == BOM.len() && self.to_text() == BOM => 0,
            Some(last) => last.new_lines.end + untouched_below(last),
        }
    }

    /// The new lines from `index` on, as a fresh read would give them.
    pub fn lines_from(&self, index: usize) -> impl Iterator<Item = &str> {
        let lines = (index..self.line_count()).zip(self.raw_lines_from(index));
        lines.map(|(index, line)| {
            without_terminator(if index == 0 { without_bom(line) } else { line })
        })
    }

    fn raw_lines_from(&self, index: usize) -> impl Iterator<Item = &str> {
        let next = self.hunks.partition_point(|hunk| hunk.new_lines.end <= index);
        let (old_byte, skip) = match (self.hunks.get(next), self.hunks[..next].last()) {
            (Some(hunk), _) if hunk.new_lines.contains(&index) => {
                (hunk.old_bytes.start, index - hunk.new_lines.start)
            }
            (_, Some(above)) => (
                self.old.start_of(above.old_lines.end.saturating_add(index - above.new_lines.end)),
                0,
            ),
            (_, None) => (self.old.start_of(index), 0),
        };
        self.pieces_from(next, old_byte).flat_map(raw_lines).skip(skip)
    }

    /// The new bytes from `old_byte` on, where `next` is the first hunk at or after it.
    fn pieces_from(&self, next: usize, old_byte: usize) -> impl Iterator<Item = &str> {
        let (raw, hunks) = (self.old.as_str(), &self.hunks[next..]);
        let starts = iter::once(old_byte).chain(hunks.iter().map(|hunk| hunk.old_bytes.end));
        let ends = hunks
            .iter()
            .map(|hunk| (hunk.old_bytes.start, hunk.new_text.as_str()))
            .chain([(raw.len(), "")]);
        starts.zip(ends).flat_map(|(start, (end, new))| [&raw[start..end], new])
    }

    fn changes_only_terminators(&self) -> bool {
        let (Some(first), Some(last)) = (self.hunks.first(), self.hunks.last()) else {
            return false;
        };
        let old_lines = raw_lines(&self.old.as_str()[first.old_bytes.start..last.old_bytes.end]);
        old_lines
            .zip(self.raw_lines_from(first.new_lines.start))
            .all(|(old, new)| without_terminator(old) == without_terminator(new))
    }
}

/// The byte length of the lines that both sequences start with.
fn common_len<'a>(a: impl Iterator<Item = &'a str>, b: impl Iterator<Item = &'a str>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).map(|(line, _)| line.len()).sum()
}
