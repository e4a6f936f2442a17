//! What splices do to a file's bytes: terminators, the BOM and the final newline are settled here.

use std::iter;
use std::ops::Range;

use crate::edit::splice::{Splice, Splices, Terminators};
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
    /// Works out the new bytes. If no line's text changes, nothing does, unless a splice has exact
    /// bytes or speaks of the final newline.
    pub fn apply(&self) -> Rewrite<'t> {
        let (text, splices, final_newline) = (self.text(), self.as_slice(), self.final_newline());
        let mut runs = Vec::new();
        for splice in splices {
            let new = new_bytes(text, splice, &runs);
            push_run(&mut runs, Run { old: splice.old.clone(), new });
        }
        let is_exact = splices.iter().any(Splice::is_exact);
        let stays_unterminated = is_unterminated(text.body()) && !is_exact;
        if let Some(terminated) = final_newline.or(stays_unterminated.then_some(false)) {
            settle_last_line(text, &mut runs, terminated);
        }
        let has_own_top = is_exact && splices[0].old.start == 0;
        if text.as_str().starts_with(BOM) && !has_own_top {
            keep_bom_first(text, &mut runs);
        }
        let mut rewrite = Rewrite::from_runs(text, runs);
        let same_count = splices.iter().map(|splice| splice.rows.len()).sum::<usize>()
            == splices.iter().map(|splice| splice.old.len()).sum::<usize>();
        let is_about_text = !is_exact && final_newline.is_none();
        if same_count && is_about_text && rewrite.changes_only_terminators() {
            rewrite.hunks.clear();
        }
        rewrite
    }
}

/// The rows of `splice` with their terminators. `runs` are those of the splices above it.
fn new_bytes(text: &Text, splice: &Splice, runs: &[Run]) -> String {
    if let Terminators::Exact(bytes) = &splice.terminators {
        return bytes.to_string();
    }
    let (local, mut rows) = (text.terminator_near(splice.old.end), splice.rows.iter());
    let takes_unterminated_line =
        is_unterminated(text.body()) && splice.old.contains(&(text.line_count() - 1));
    let last_row = takes_unterminated_line.then(|| rows.next_back()).flatten();
    let mut new = String::new();
    for (row, below) in rows.zip(splice.old.start + 1..) {
        let is_local = splice.terminators == Terminators::Local;
        push_line(&mut new, row, if is_local { local } else { text.terminator_near(below) });
    }
    if let Some(row) = last_row {
        let above = match new.is_empty() {
            true => gained_terminator(text, runs, splice.old.start),
            false => final_terminator(&new),
        };
        push_line(&mut new, row, above);
    }
    new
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

/// The terminator of the line that stands above old line `start` once `runs` are made. An
/// unterminated last line takes it when it needs one.
fn gained_terminator(text: &Text, runs: &[Run], start: usize) -> &'static str {
    let gap = match runs.last().filter(|run| run.old.end == start) {
        Some(run) if !run.new.is_empty() => return final_terminator(&run.new),
        Some(run) => run.old.start,
        None => start,
    };
    text.terminator_near(if gap == 0 { text.line_count() } else { gap })
}

/// Leaves whichever line is now last with a terminator if `terminated`, and else without. An
/// unterminated line that is last no more gains one.
fn settle_last_line(text: &Text, runs: &mut Vec<Run>, terminated: bool) {
    let Some(last) = runs.pop_if(|run| run.old.end == text.line_count()) else { return };
    if let Some(above) =
        last.old.start.checked_sub(1).filter(|_| last.old.is_empty() || last.new.is_empty())
    {
        let terminator = if above + 1 == text.line_count() && is_unterminated(text.body()) {
            gained_terminator(text, runs, above)
        } else {
            text.terminator_near(above + 1)
        };
        let mut new = String::new();
        push_line(&mut new, text.line(above).unwrap_or_default(), terminator);
        push_run(runs, Run { old: above..above + 1, new });
    }
    push_run(runs, last);
    if let Some(Run { new, .. }) = runs.last_mut().filter(|_| !terminated) {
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
        let raw = text.bytes_of(&(below..below + 1));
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
        let run = |(from, to)| Run { old: from, new: new.bytes_of(&to).to_owned() };
        Self::from_runs(old, differing.into_iter().map(run))
    }

    /// The hunks of ascending `runs`, without the lines at either end that a run only repeats.
    fn from_runs(old: &'t Text, runs: impl IntoIterator<Item = Run>) -> Self {
        let mut hunks: Vec<Hunk> = Vec::new();
        for Run { old: Range { start: line, end }, new: mut new_text } in runs {
            // A file that is only a BOM has no line, and yet those bytes are replaced.
            let end = if end >= old.line_count() { old.as_str().len() } else { old.start_of(end) };
            let bytes = old.start_of(line)..end;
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
