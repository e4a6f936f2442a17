//! Exhaustive checks: every case of several small spaces.

mod histories;

pub use self::histories::{file_operations, history, targets_of_a_call};
use crate::generate::say;
use crate::laws::page::Query;
use crate::laws::{self, Version};
use crate::model::content::view;
use crate::model::hunks::Hunk;
use crate::model::recovery::Drift;
use crate::model::request::{self, Request};
use crate::model::splice::Change;
use crate::model::target::Edit;
use crate::model::text::{self, BOM, File};

/// How large the spaces are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// For `cargo test`, without optimisation.
    Quick,
    /// For the long run, with optimisation.
    Long,
}

impl Size {
    fn pick<T>(self, quick: T, long: T) -> T {
        if self == Self::Quick { quick } else { long }
    }
}

/// How many cases a space has, and in how many an edit was made or a page shown.
#[derive(Clone, Copy, Debug, Default)]
pub struct Count {
    /// All cases.
    pub cases: u64,
    /// Those that were not refused.
    pub accepted: u64,
    /// In a space of histories, the accepted ones that went through steps unknown to their caller.
    pub carried: u64,
    /// In a space of histories, those of which the model could not tell.
    pub untold: u64,
}

impl Count {
    fn add(&mut self, accepted: bool) {
        self.cases += 1;
        self.accepted += u64::from(accepted);
    }
}

/// Every sequence of at most `most` of the items, the empty one first.
fn sequences<T: Clone>(items: &[T], most: u32) -> impl Iterator<Item = Vec<T>> {
    let base = items.len();
    (0..=most).flat_map(move |len| {
        let sequence = move |number: usize| {
            (0..len).map(move |place| items[number / base.pow(place) % base].clone())
        };
        (0..base.pow(len)).map(move |number| sequence(number).collect())
    })
}

/// Every file of at most `most` of the texts, with each terminator, with and without a BOM.
fn files(texts: &[&str], most: u32) -> Vec<Version> {
    let lines: Vec<String> =
        texts.iter().flat_map(|text| [format!("{text}\n"), format!("{text}\r\n")]).collect();
    let mut sources: Vec<String> = sequences(&lines, most).map(|lines| lines.concat()).collect();
    for above in sequences(&lines, most - 1) {
        sources.extend(texts.iter().map(|last| above.concat() + last));
    }
    sources.extend(sources.clone().iter().map(|source| format!("{BOM}{source}")));
    sources.sort();
    sources.dedup();
    sources.iter().map(|source| Version::new(source)).collect()
}

/// Every range and gap of `file`, with each of the lists of rows, but no insert of nothing.
fn changes(file: &File, rows: &[&[&str]]) -> Vec<Change> {
    let total = file.lines.len();
    let places = (0..=total).flat_map(|start| (start..=total).map(move |end| (start, end)));
    let with_rows = |(start, end)| {
        rows.iter().map(move |rows| Change {
            start,
            end,
            rows: rows.iter().map(|&row| row.into()).collect(),
        })
    };
    places
        .flat_map(with_rows)
        .filter(|change| !change.is_insert() || !change.rows.is_empty())
        .collect()
}

/// Every operation on `file` with each of the lists of rows.
fn operations(file: &File, rows: &[&[&str]]) -> Vec<String> {
    let mut all = Vec::new();
    for change in changes(file, rows) {
        all.push(say::op(&change));
        if change.end == 0 {
            all.extend(
                ["head", "tail"].map(|edge| format!("insert {edge}:\n{}", say::rows(&change.rows))),
            );
        } else if change.rows.is_empty() {
            let range = format!("{}..{}", change.start + 1, change.end);
            all.push(format!("move {range} before 1\n"));
            all.extend((1..=file.lines.len()).map(|line| format!("move {range} after {line}\n")));
        }
    }
    all
}

/// The diff between every two short files, sent back as a patch.
pub fn diffs(size: Size) -> Count {
    let mut count = Count::default();
    let versions = files(&["a", "", "-- a\r", "++ a"][..size.pick(3, 4)], size.pick(2, 3));
    for old in &versions {
        for new in &versions {
            laws::hunks::any_two_files(&old.text, &new.text);
            count.add(old.text != new.text);
        }
    }
    count
}

/// Every patch of up to `most` of `hunks`, on every file of up to `longest` of `lines`.
fn patches(lines: &[&str], longest: u32, hunks: &[Hunk], most: u32) -> Count {
    let mut count = Count::default();
    for lines in sequences(lines, longest) {
        for hunks in sequences(hunks, most).skip(1) {
            count.add(laws::hunks::one_place(&lines, &hunks));
        }
    }
    count
}

/// Hunks among twins: their order, shared context, loose matches, numbers and the pin to the end.
pub fn hunk_order(size: Size) -> Count {
    let rows = ["-a", "-b\n+N", " a\n+N", "+N\n b", " a\n-b", " b\n-a\n+N\n a", " a", " b"];
    let mut hunks = rows.map(Hunk::new).to_vec();
    hunks.extend([
        Hunk { at_end: true, ..Hunk::new("-a\n+M") },
        Hunk { number: Some(2), ..Hunk::new("-a\n+M") },
        Hunk { number: Some(1), ..Hunk::new("+M") },
    ]);
    patches(&["a", "b", "a "], size.pick(4, 6), &hunks, size.pick(2, 3))
}

/// Hunks under anchors: blocks, twin anchors, and an anchor that is repeated as context.
pub fn hunk_anchors(size: Size) -> Count {
    let under = |anchor, rows| Hunk { anchor: Some(anchor), ..Hunk::new(rows) };
    let hunks = [
        under("f", "-  x\n+  N"),
        under("g", "-  x\n+  M"),
        under("f", " f\n+  N"),
        under("g", "+  N"),
        Hunk::new("-g"),
    ];
    patches(&["f", "g", "  x", "  x "], size.pick(4, 7), &hunks, size.pick(2, 3))
}

/// Short runs of the bytes that the text model singles out, read in chunks of 1, 2 and 3 bytes.
pub fn bytes(size: Size) -> Count {
    let mut count = Count::default();
    let pieces: [&[u8]; 7] = [b"a", b"\r", b"\n", BOM.as_bytes(), b"\xC3", b"\xA9", b"\0"];
    for bytes in sequences(&pieces, size.pick(3, 7)).map(|pieces| pieces.concat()) {
        laws::text::round_trip(&bytes);
        for chunk in 1..=3 {
            laws::page::model(&bytes, &Query { offset: 1, limit: 9, search: None }, &[chunk]);
        }
        count.add(File::read(&bytes).is_ok());
    }
    count
}

/// Every placing of matches, with every offset, and small limits, contexts and chunks.
pub fn search(size: Size) -> Count {
    let mut count = Count::default();
    for lines in sequences(&["x\n", "-\r\n"], size.pick(4, 9)) {
        for offset in 1..=lines.len() + 1 {
            for context in 0..=size.pick(2, 4) {
                for &limit in size.pick(&[2, 99][..], &[1, 2, 3, 99]) {
                    let query = Query { offset, limit, search: Some(("x".into(), context)) };
                    for &chunk in size.pick(&[1, 7][..], &[1, 4, 7, 99]) {
                        laws::page::model(lines.concat().as_bytes(), &query, &[chunk]);
                        count.add(offset <= lines.len().max(1));
                    }
                }
            }
        }
    }
    count
}

/// Every file of a few lines, with every batch of up to three edits, in every order.
pub fn batch(size: Size) -> Count {
    let mut count = Count::default();
    let rows: &[&[&str]] = size.pick(&[&[], &["a", ""]], &[&[], &["a"], &["X", ""]]);
    for version in files(size.pick(&["a"], &["a", ""]), size.pick(2, 3)) {
        let file = &version.file;
        if file.lines.is_empty() {
            continue;
        }
        let edits: Vec<_> =
            changes(file, rows).iter().map(|change| say::edit(file, change)).collect();
        for edits in sequences(&edits, if file.bom { size.pick(1, 3) } else { 3 }) {
            let mut request = Request { edits, proof: None };
            let made = laws::batch::model(&version, request.to_json().as_bytes()).is_some();
            if made && request.edits.len() > 1 {
                let written = request.clone();
                request.edits.sort_by_key(|edit| (edit.pos.clone(), edit.after));
                laws::batch::any_order(&version, &written, &request);
            }
            count.add(made);
        }
    }
    count
}

/// Every edit over current, stale and malformed anchors, of any shape, with every short proof.
pub fn proof(size: Size) -> Count {
    let mut count = Count::default();
    let version = Version::new("a\nb\n");
    let anchors = [(1, "a"), (2, "b"), (1, "b"), (2, "z"), (3, "a"), (0, "a")]
        .map(|(line, text)| text::anchor(line, text));
    let mut edits = Vec::new();
    for (op, pos) in ["replace", "delete", "insert", "move"]
        .iter()
        .flat_map(|op| anchors.iter().map(move |pos| (op, pos)))
    {
        for end_pos in anchors.iter().cloned().map(Some).chain([None]) {
            for after in [None, Some(true), Some(false)] {
                for lines in [None, Some(vec![]), Some(vec!["X".to_owned()])] {
                    let (op, pos, end_pos) = (op.to_string(), pos.clone(), end_pos.clone());
                    edits.push(request::Edit { op, pos, end_pos, after, lines });
                }
            }
        }
    }
    let mut check = |edits: &[request::Edit], proof| {
        let request = Request { edits: edits.to_vec(), proof };
        count.add(laws::batch::model(&version, request.to_json().as_bytes()).is_some());
    };
    edits.chunks(1).for_each(|edit| check(edit, None));
    let is_shaped = |edit: &request::Edit| {
        let request = Request { edits: vec![edit.clone()], proof: None };
        crate::model::batch::run(b"a\nb\n", Some(&request))
            .err()
            .is_none_or(|it| it.reply["error"] == "stale")
    };
    edits.retain(is_shaped);
    for edits in sequences(&edits, size.pick(1, 2)) {
        check(&edits, None);
        for anchors in sequences(&anchors, size.pick(2, 3)) {
            check(&edits, Some((text::revision(b"a\nb\n"), anchors)));
        }
    }
    count
}

/// Every file of a few lines, with every one or two operations.
pub fn ops(size: Size) -> Count {
    let mut count = Count::default();
    let rows: &[&[&str]] =
        size.pick(&[&[], &["a"], &["\r", ""]], &[&[], &["a"], &[""], &["\r", "a"], &[BOM]]);
    for version in files(size.pick(&["a"], &["a", "", "\r"]), size.pick(2, 3)) {
        for ops in sequences(&operations(&version.file, rows), 2) {
            count.add(laws::target::model(&version, &Edit::Ops(ops.concat())).is_some());
        }
    }
    count
}

/// Every file of a few lines, with every change, said in all three ways.
pub fn one_edit(size: Size) -> Count {
    let mut count = Count::default();
    let texts = ["a", "", "b\r", BOM];
    let rows: Vec<Vec<&str>> = sequences(&texts, size.pick(1, 2)).collect();
    let rows: Vec<&[&str]> = rows.iter().map(Vec::as_slice).collect();
    for version in files(size.pick(&texts[..2], &texts), size.pick(2, 3)) {
        for change in
            changes(&version.file, &rows).iter().filter(|_| !version.file.lines.is_empty())
        {
            laws::target::one_edit(&version, change);
            count.add(true);
        }
    }
    count
}

/// Every short file, with each of its parts as the old string and every short new string.
pub fn content(size: Size) -> Count {
    let mut count = Count::default();
    let news: Vec<String> =
        sequences(&["a", "\n", "\r"], size.pick(2, 3)).map(|it| it.concat()).collect();
    for source in
        sequences(size.pick(&["a", "\n", "\r\n"][..], &["a", "b", "\n", "\r\n"]), size.pick(3, 6))
    {
        let version = Version::new(&source.concat());
        let view = view(&version.file);
        let parts =
            (0..view.len()).flat_map(|start| (start + 1..=view.len()).map(move |end| start..end));
        let olds: std::collections::BTreeSet<&str> = parts.map(|part| &view[part]).collect();
        for (old, new) in olds.iter().flat_map(|old| news.iter().map(move |new| (old, new))) {
            for all in [false, true] {
                let edit = Edit::Content { old: old.to_string(), new: new.clone(), all };
                count.add(laws::target::model(&version, &edit).is_some());
            }
        }
    }
    count
}

/// Checks each of the `edits` of every snapshot against every live file.
fn drifts(lines: &[&str], most: (u32, u32), edits: impl Fn(&File) -> Vec<String>) -> Count {
    let mut count = Count::default();
    let versions = |most| sequences(lines, most).map(|lines| Version::new(&lines.concat()));
    let lives: Vec<Version> = versions(most.1).collect();
    for snapshot in versions(most.0) {
        let edits: Vec<Edit> = edits(&snapshot.file).into_iter().map(Edit::Ops).collect();
        for live in &lives {
            let drift = Drift::new(&snapshot.file, &live.file);
            for edit in &edits {
                let after = laws::target::recovery(&snapshot, live, &drift, edit);
                if let Some(after) = &after {
                    laws::target::at_most_once_carried(&snapshot, live, edit, after);
                }
                count.add(after.is_some());
            }
        }
    }
    count
}

/// Every short snapshot and live file, with every operation.
pub fn recovery(size: Size) -> Count {
    let rows: &[&[&str]] =
        size.pick(&[&[], &["a"], &["X", "b"]], &[&[], &["a"], &["X"], &["a", "X"], &["X", "b"]]);
    drifts(size.pick(&["a\n", "b\n"], &["a\n", "b\n", "c\n"]), size.pick((3, 3), (4, 5)), |file| {
        operations(file, rows)
    })
}

/// Longer files, with an edit of each line that shows whether it is kept.
pub fn alignment(size: Size) -> Count {
    let each_line =
        |file: &File| (1..=file.lines.len()).map(|line| format!("replace {line}:\n+X")).collect();
    drifts(&["a\n", "b\n"], size.pick((4, 5), (8, 8)), each_line)
}
