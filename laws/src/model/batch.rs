//! `batch`: checks 2 to 12, the new bytes and the whole reply.

use serde_json::{Value, json};

use super::page::{WINDOW_BYTES, row, size, window};
use super::request::{Edit, Request};
use super::splice::{self, Change};
use super::text::{self, ALPHABET, File};
use super::{CUT_MARK, Code};

/// A refused batch.
#[derive(Debug)]
pub struct Refusal {
    /// The reply, without its `message`.
    pub reply: Value,
    /// Words that the message must contain.
    pub says: String,
}

/// A batch that is made.
#[derive(Debug)]
pub struct Success {
    /// The reply of the real run.
    pub reply: Value,
    /// The file afterwards.
    pub after: String,
    /// The edits, as written.
    pub changes: Vec<Change>,
}

#[derive(Clone)]
struct Anchor {
    line: usize,
    hash: String,
}

impl Anchor {
    fn parse(written: &str) -> Option<Self> {
        let (digits, hash) = written.split_once('#')?;
        let line: i64 = digits.parse().ok()?;
        let well_formed = digits.chars().all(|digit| digit.is_ascii_digit())
            && line >= 1
            && hash.len() == 3
            && hash.chars().all(|digit| ALPHABET.contains(digit));
        well_formed.then(|| Self { line: line as usize, hash: hash.to_owned() })
    }

    fn written(&self) -> String {
        format!("{}#{}", self.line, self.hash)
    }

    fn is_stale(&self, file: &File) -> bool {
        file.anchor(self.line) != Some(self.written())
    }

    /// `batch-moved`: the one line that has this hash, whatever its number.
    fn moved_to(&self, file: &File) -> Option<usize> {
        let has_hash = |&line: &usize| file.anchor(line).is_some_and(|it| it.ends_with(&self.hash));
        match (1..=file.lines.len()).filter(has_hash).collect::<Vec<_>>()[..] {
            [line] if text::is_significant(&file.lines[line - 1].text) => Some(line),
            _ => None,
        }
    }
}

/// An edit that passed check 6.
struct Shaped {
    /// `pos`, and `end_pos` if it was given.
    anchors: Vec<Anchor>,
    change: Change,
}

impl Shaped {
    fn lines(&self) -> std::ops::RangeInclusive<usize> {
        self.anchors[0].line..=self.anchors[self.anchors.len() - 1].line
    }
}

fn refusal(code: Code, failed: i64, says: &str) -> Refusal {
    Refusal { reply: json!({"ok": false, "error": code, "failed": failed}), says: says.to_owned() }
}

fn with_revision(mut refusal: Refusal, file: &File) -> Refusal {
    refusal.reply["currentRevision"] = text::revision(file.render().as_bytes()).into();
    refusal
}

/// `batch-shape`. The error is what the message must say.
fn shape(edit: &Edit) -> Result<Shaped, String> {
    let mut anchors = vec![Anchor::parse(&edit.pos).ok_or("invalid anchor")?];
    if let Some(end) = &edit.end_pos {
        anchors.push(Anchor::parse(end).ok_or("invalid end anchor")?);
    }
    let (first, last) = (anchors[0].line, anchors[anchors.len() - 1].line);
    let rows = edit.lines.clone().unwrap_or_default();
    let (start, end) = match edit.op.as_str() {
        op @ ("replace" | "delete") => {
            if edit.lines.is_some() != (op == "replace") || edit.after.is_some() {
                return Err(String::new());
            }
            if first > last {
                return Err(format!("start line {first} > end line {last}"));
            }
            (first - 1, last)
        }
        "insert" if edit.end_pos.is_some() => return Err("insert does not accept end_pos".into()),
        "insert" if rows.is_empty() => return Err("insert requires non-empty content".into()),
        "insert" => match edit.after {
            None => (first - 1, first - 1),
            Some(true) => (first, first),
            Some(false) => return Err(String::new()),
        },
        _ => return Err("unknown op".into()),
    };
    Ok(Shaped { anchors, change: Change { start, end, rows } })
}

/// `batch-stale`.
fn stale(file: &File, anchors: &[Anchor], failed: i64, first: usize, last: usize) -> Refusal {
    let mut refusal = with_revision(refusal("stale", failed, ""), file);
    let remap = |anchor: &Anchor| json!({"requested": anchor.written(), "current": file.anchor(anchor.line).unwrap_or_default()});
    refusal.reply["remaps"] = anchors.iter().filter(|it| it.is_stale(file)).map(remap).collect();
    let (first, last) = (first.min(file.lines.len()), last.min(file.lines.len()));
    refusal.reply["currentAnchors"] = window(file, first, last - first + 1);
    refusal
}

/// Checks 7 to 10.
fn check_proof(file: &File, edits: &[Shaped], written: &[String]) -> Result<(), Refusal> {
    let unread =
        |failed: usize| with_revision(refusal("insufficient_read_proof", failed as i64, ""), file);
    if written.is_empty() {
        return Err(unread(0));
    }
    let anchors: Option<Vec<Anchor>> = written.iter().map(|it| Anchor::parse(it)).collect();
    let anchors = anchors
        .filter(|anchors| anchors.is_sorted_by(|a, b| a.line < b.line))
        .ok_or_else(|| refusal("invalid", -1, ""))?;
    if let Some(&Anchor { line, .. }) = anchors.iter().find(|anchor| anchor.is_stale(file)) {
        let failed = edits.iter().position(|edit| edit.lines().contains(&line));
        return Err(stale(file, &anchors, failed.map_or(-1, |index| index as i64), line, line));
    }
    let was_read = |line| anchors.iter().any(|anchor| anchor.line == line);
    edits
        .iter()
        .position(|edit| !edit.lines().all(was_read))
        .map_or(Ok(()), |index| Err(unread(index)))
}

/// Check 11.
fn check_anchors(file: &File, edits: &[Shaped]) -> Result<(), Refusal> {
    let has_stale = |edit: &Shaped| edit.anchors.iter().any(|anchor| anchor.is_stale(file));
    let Some(failed) = edits.iter().position(has_stale) else { return Ok(()) };
    let all: Vec<Anchor> = edits.iter().flat_map(|edit| edit.anchors.clone()).collect();
    let (first, last) = edits[failed].lines().into_inner();
    let mut refusal = stale(file, &all, failed as i64, first, last);
    let moved: Option<Vec<usize>> =
        edits[failed].anchors.iter().map(|it| it.moved_to(file)).collect();
    if let Some(moved) = moved
        && moved[0] + (last - first) == moved[moved.len() - 1]
    {
        refusal.says = format!("moved to line {}", moved[0]);
    }
    Err(refusal)
}

/// Check 12, and `batch-cut-row`.
fn check_changes(file: &File, changes: &[Change]) -> Result<(), Refusal> {
    for (i, a) in changes.iter().enumerate() {
        for (j, b) in changes.iter().enumerate().skip(i + 1) {
            if a.collides(b) || (a.is_insert() && b.is_insert() && a.start == b.start) {
                return Err(refusal("invalid", j as i64, "overlaps"));
            }
        }
    }
    let writes_cut_row = |change: &Change| {
        change.rows.iter().any(|text| text.ends_with(CUT_MARK))
            && (change.start..change.end).any(|at| size(&row(file, at + 1)) > WINDOW_BYTES)
    };
    changes
        .iter()
        .position(writes_cut_row)
        .map_or(Ok(()), |at| Err(refusal("invalid", at as i64, "")))
}

/// `batch-result`.
fn result(file: &File, changes: Vec<Change>) -> Success {
    let after = splice::apply(file, &changes);
    let (mut added, mut deleted) = (0, 0);
    let (mut first, mut last) = (usize::MAX, 0);
    let mut deltas = Vec::new();
    for Change { start, end, rows } in splice::in_order(&changes) {
        let new_start = start + 1 + added - deleted;
        first = first.min(new_start);
        last = last.max(new_start + rows.len().max(end - start) - 1);
        added += rows.len();
        deleted += end - start;
        let delta = rows.len() as i64 - (end - start) as i64;
        deltas.push(json!({"oldStart": start + 1, "oldEnd": end, "delta": delta}));
    }
    let mut reply = json!({
        "ok": true,
        "revision": text::revision(after.as_bytes()),
        "contentChanged": after != file.render(),
        "editsApplied": changes.len(),
        "linesAdded": added,
        "linesDeleted": deleted,
        "firstChangedLine": first,
        "lastChangedLine": last,
    });
    reply["editDeltas"] = deltas.into();
    reply["updatedAnchors"] = window(&File::new(&after), first, added.max(last - first + 1));
    Success { reply, after, changes }
}

/// What `batch` does with a file and a request, which is `None` if it failed check 1.
pub fn run(bytes: &[u8], request: Option<&Request>) -> Result<Success, Refusal> {
    let request = request.ok_or_else(|| refusal("invalid", -1, "invalid batch request"))?;
    if request.edits.is_empty() {
        return Err(refusal("invalid", -1, "batch request contains no edits"));
    }
    let file = File::read(bytes).map_err(|code| Refusal {
        reply: json!({"ok": false, "error": code}),
        says: String::new(),
    })?;
    if let Some((revision, _)) = &request.proof {
        let hex = revision.strip_prefix("sha256:").unwrap_or("");
        if hex.len() != 64 || !hex.chars().all(|digit| "0123456789abcdef".contains(digit)) {
            return Err(refusal("invalid", -1, ""));
        }
        if *revision != text::revision(bytes) {
            return Err(with_revision(refusal("stale", 0, ""), &file));
        }
    }
    let mut edits = Vec::new();
    for (index, edit) in request.edits.iter().enumerate() {
        edits.push(shape(edit).map_err(|says| refusal("invalid", index as i64, &says))?);
    }
    if let Some((_, anchors)) = &request.proof {
        check_proof(&file, &edits, anchors)?;
    }
    check_anchors(&file, &edits)?;
    let changes: Vec<Change> = edits.into_iter().map(|edit| edit.change).collect();
    check_changes(&file, &changes)?;
    Ok(result(&file, changes))
}

/// `batch-check`: the reply of `--check`, given that of the real run.
pub fn checked(bytes: &[u8], real: &Value) -> Value {
    let mut reply = real.clone();
    reply["checked"] = true.into();
    reply["revision"] = text::revision(bytes).into();
    reply.as_object_mut().expect("an object").remove("updatedAnchors");
    reply
}
