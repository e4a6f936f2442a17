//! What operations ask of one version: the chapter "Line edits".

use std::ops::Range;

use super::Code;
use super::ops::{Action, Gap, Number, Op, Span};
use super::splice::Change;
use super::text::File;

/// What an insert belongs with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Neither of its neighbours more than the other. A change that takes lines has this too.
    Neither,
    /// The line above it.
    Above,
    /// The line below it.
    Below,
    /// The top of the file.
    Head,
    /// The bottom of the file.
    Tail,
}

/// A change to the tagged version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The lines that it names, and their replacement.
    pub change: Change,
    /// What it belongs with.
    pub side: Side,
    /// If its rows are lines that the same target takes away, the index of the first.
    pub moved_from: Option<usize>,
}

impl Step {
    /// A change that belongs with the lines at and around it.
    pub fn on_lines(change: Change) -> Self {
        Self { change, side: Side::Neither, moved_from: None }
    }
}

/// What is known of a file's blocks and strings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    /// Nothing.
    #[default]
    Unknown,
    /// A line that is not empty starts a block, which has the `@` lines above it and the lines below
    /// it that start with more spaces. A line that starts with `'` is inside a string.
    Toy,
}

impl Language {
    /// The block that the line at `index` names.
    pub fn block(self, file: &File, index: usize) -> Option<Range<usize>> {
        let texts = file.texts();
        let spaces = |index: usize| texts[index].chars().take_while(|&c| c == ' ').count();
        let start = (0..index).rfind(|&at| !texts[at].starts_with('@')).map_or(0, |at| at + 1);
        let end = (index + 1..texts.len()).find(|&at| spaces(at) <= spaces(index));
        (self == Self::Toy && !texts[index].is_empty()).then(|| start..end.unwrap_or(texts.len()))
    }
}

/// A block that an operation names.
#[derive(Clone, Debug)]
pub struct Block {
    /// The index of the line that names it.
    pub named: usize,
    /// All its lines.
    pub lines: Range<usize>,
    /// False if the operation only inserts below it.
    pub is_taken: bool,
}

/// The rows of each `cut` or `copy` that no `paste` has taken yet.
pub type Clipboard = Vec<Vec<String>>;

/// What a target asks of the lines of its version.
#[derive(Clone, Debug, Default)]
pub struct Lowered {
    /// In order of position.
    pub steps: Vec<Step>,
    /// The lines that it copies or shifts, which it needs whole.
    pub relied_on: Vec<Range<usize>>,
    /// The lines that it cuts for a later target to paste.
    pub cut_away: Vec<usize>,
    /// Each unbroken run of the lines that one operation shifts.
    pub shifted_runs: Vec<Range<usize>>,
    /// The blocks that it names.
    pub blocks: Vec<Block>,
    /// Whether it was not said as ops, and replaces some lines by just those that it replaces elsewhere.
    pub exchanges_lines: bool,
}

fn numbers(span: &Span) -> Vec<&Number> {
    match span {
        Span::Lines(first, last) => vec![first, last],
        Span::Block(line) => vec![line],
    }
}

/// `ops-range`, for the numbers of one operation.
fn check_numbers(file: &File, span: Option<&Span>, gap: Option<&Gap>) -> Result<(), Code> {
    let mut all = span.map(numbers).unwrap_or_default();
    match gap {
        Some(Gap::Before(line)) => all.push(line),
        Some(Gap::After(span)) => all.extend(numbers(span)),
        _ => {}
    }
    let is_stale = |Number { line, hash }: &&Number| {
        hash.as_ref().is_some_and(|hash| file.anchor(*line) != Some(format!("{line}#{hash}")))
    };
    if all.iter().any(|number| !(1..=file.lines.len()).contains(&number.line)) {
        return Err("range");
    }
    if all.iter().any(is_stale) { Err("stale") } else { Ok(()) }
}

/// The lines that an operation takes, and the gap at which it inserts.
type Places = (Option<Range<usize>>, Option<(usize, Side)>);

fn places(
    file: &File,
    action: &Action,
    language: Language,
    blocks: &mut Vec<Block>,
) -> Result<Places, Code> {
    let (span, gap) = match action {
        Action::Replace(span) | Action::Delete(span) | Action::Cut(span) | Action::Copy(span) => {
            (Some(span), None)
        }
        Action::Indent(span, _) | Action::Dedent(span, _) => (Some(span), None),
        Action::Move(span, gap) => (Some(span), Some(gap)),
        Action::Insert(gap) | Action::Paste(gap) => (None, Some(gap)),
        Action::Create => (None, Some(&Gap::Head)),
        Action::DeleteFile | Action::Rename(_) | Action::Mode => (None, None),
    };
    check_numbers(file, span, gap)?;
    let mut lines_of = |span: &Span, is_taken| match span {
        Span::Lines(first, last) => Ok::<_, Code>(first.line - 1..last.line),
        Span::Block(number) => {
            let lines = language.block(file, number.line - 1).ok_or("block")?;
            blocks.push(Block { named: number.line - 1, lines: lines.clone(), is_taken });
            Ok(lines)
        }
    };
    let lines = span.map(|span| lines_of(span, true)).transpose()?;
    let gap = match gap {
        None => None,
        Some(Gap::Head) => Some((0, Side::Head)),
        Some(Gap::Tail) => Some((file.lines.len(), Side::Tail)),
        Some(Gap::Before(number)) => Some((number.line - 1, Side::Below)),
        Some(Gap::After(span)) => Some((lines_of(span, false)?.end, Side::Above)),
    };
    Ok((lines, gap))
}

/// `indent` and `dedent`: a change for each line that is neither blank nor inside a string.
fn shifted(
    file: &File,
    lines: Range<usize>,
    action: &Action,
    language: Language,
) -> Result<Vec<Step>, Code> {
    let is_code = |text: &str| {
        let is_in_string = language == Language::Toy && text.starts_with('\'');
        !text.trim_ascii().is_empty() && !is_in_string
    };
    let texts = file.texts();
    let code: Vec<usize> = lines.filter(|&at| is_code(texts[at])).collect();
    let [tabbed, spaced] =
        ["\t", "  "].map(|margin| code.iter().filter(|&&at| texts[at].starts_with(margin)).count());
    let unit = if tabbed > 0 && tabbed >= spaced { "\t" } else { " " };
    let step = |at: usize| {
        let row = match action {
            Action::Indent(_, count) => unit.repeat(*count) + texts[at],
            Action::Dedent(_, count) => texts[at].strip_prefix(&unit.repeat(*count))?.to_owned(),
            _ => return None,
        };
        Some(Step::on_lines(Change { start: at, end: at + 1, rows: vec![row] }))
    };
    code.into_iter().map(step).collect::<Option<_>>().ok_or("range")
}

/// What `ops` ask of `file`, or the first fault by `ops-order`.
pub fn lower(
    file: &File,
    ops: &[Op],
    language: Language,
    clipboard: &mut Clipboard,
) -> Result<Lowered, Code> {
    let mut lowered = Lowered::default();
    let all = ops.iter().map(|(action, _)| places(file, action, language, &mut lowered.blocks));
    let all: Vec<Places> = all.collect::<Result<_, _>>()?;

    let mut claims: Vec<Change> = Vec::new();
    for ((action, _), (lines, gap)) in ops.iter().zip(&all) {
        let lines = lines.clone().filter(|_| !matches!(action, Action::Copy(_)));
        for Range { start, end } in lines.into_iter().chain(gap.map(|(at, _)| at..at)) {
            let claim = Change { start, end, rows: Vec::new() };
            if claims.iter().any(|earlier| earlier.collides(&claim)) {
                return Err("overlap");
            }
            claims.push(claim);
        }
    }

    let mut clips: Vec<_> = clipboard.drain(..).map(|rows| (rows, None)).collect();
    for ((action, rows), (lines, gap)) in ops.iter().zip(all) {
        let (lines, (at, side)) = (lines.unwrap_or(0..0), gap.unwrap_or((0, Side::Neither)));
        let texts: Vec<_> = file.lines[lines.clone()].iter().map(|it| it.text.clone()).collect();
        let replace = |rows| Step::on_lines(Change { start: lines.start, end: lines.end, rows });
        let insert = |(rows, moved_from)| Step {
            change: Change { start: at, end: at, rows },
            side,
            moved_from,
        };
        let steps = &mut lowered.steps;
        match action {
            Action::Replace(_) | Action::Delete(_) => steps.push(replace(rows.clone())),
            Action::Insert(_) | Action::Create => steps.push(insert((rows.clone(), None))),
            Action::Move(..) => steps.extend([replace(vec![]), insert((texts, Some(lines.start)))]),
            Action::Cut(_) => {
                steps.push(replace(vec![]));
                clips.push((texts, Some(lines.start)));
            }
            Action::Copy(_) => {
                clips.push((texts, None));
                lowered.relied_on.push(lines);
            }
            Action::Paste(_) if clips.is_empty() => return Err("ops"),
            Action::Paste(_) => steps.extend(clips.drain(..).map(insert)),
            Action::Indent(..) | Action::Dedent(..) => {
                let shifted = shifted(file, lines.clone(), action, language)?;
                let runs = shifted.chunk_by(|above, below| above.change.end == below.change.start);
                let span = |run: &[Step]| run[0].change.start..run[0].change.start + run.len();
                lowered.shifted_runs.extend(runs.map(span));
                steps.extend(shifted);
                lowered.relied_on.push(lines);
            }
            Action::DeleteFile | Action::Rename(_) | Action::Mode => {}
        }
    }
    let cut = clips.iter().filter_map(|(rows, first)| first.map(|first| first..first + rows.len()));
    lowered.cut_away = cut.flatten().collect();
    clipboard.extend(clips.into_iter().map(|(rows, _)| rows));
    lowered.steps.sort_by_key(|step| (step.change.start, step.change.end));
    Ok(lowered)
}
