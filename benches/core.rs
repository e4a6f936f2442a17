//! Criterion benchmarks of the core, on about 1 MB of this project's own source.
#![allow(missing_docs, reason = "criterion's macro defines a public function")]

use std::hint::black_box;
use std::rc::Rc;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use hledit_core::plan::{Edit, File, Request, Target, Utf8, Version, plan};
use hledit_core::{
    Anchor, BatchRequest, Case, FileHash, LineNumber, Matches, Ops, PageScan, Pattern,
    PatternSyntax, Revision, Text, replace_content,
};
use serde_json::json;

const SAMPLE: &str = include_str!("../core/src/edit/rewrite.rs");

/// Copies of the sample, each with names of its own, so that they do not align with each other.
fn source() -> String {
    (0..(1 << 20) / SAMPLE.len())
        .map(|copy| SAMPLE.replace("text", &format!("text{copy}")))
        .collect()
}

/// Plans one call of `edits`, each written against `read`, on a file that is `live` by now.
fn planning(read: &Rc<Utf8>, live: &Rc<Utf8>, edits: Vec<Edit<Utf8>>) -> impl Fn() + use<> {
    let files = [File::new("f", live.clone()).with_snapshot(read.clone())];
    let tag = Some(FileHash::Revision(read.revision()));
    let targets = Vec::from_iter(edits.into_iter().map(|edit| Target::new(0, tag, edit)));
    move || assert!(black_box(plan(&Request::new(&files, &targets))).refusal.is_none())
}

fn benchmarks(criterion: &mut Criterion) {
    let raw = source();
    let text = Text::new(raw.as_str()).unwrap();
    let lines = || (0..).map(LineNumber::of).zip(text.lines(0..text.line_count()));
    let scattered = || lines().step_by(text.line_count() / 199).take(200);
    let ops_text: String =
        scattered().map(|(number, _)| format!("replace {number}:\n+    changed();\n")).collect();
    let edits: Vec<_> = scattered().map(|(number, line)| json!({"op": "replace", "pos": Anchor::of(number, line), "lines": ["changed();"]})).collect();
    let batch = json!({"edits": edits}).to_string();
    let drifted: String = lines()
        .map(
            |(number, line)| {
                if number.get() % 97 == 0 { "drift();\n".to_owned() } else { format!("{line}\n") }
            },
        )
        .collect();
    let (read, live) = (Utf8::new(&raw).unwrap(), Utf8::new(&drifted).unwrap());
    let ops = |source: &str| Edit::Ops(Ops::parse(source));
    let (pattern, revision) = (
        Pattern::new(r"\w+_lines\(", PatternSyntax::Re2, Case::Sensitive).unwrap(),
        Revision::of(&raw),
    );
    let page = |mut scan: PageScan| {
        raw.as_bytes().chunks(128 << 10).for_each(|chunk| scan.feed(chunk).unwrap());
        scan.finish(revision).unwrap()
    };

    let mut group = criterion.benchmark_group("core");
    let mut measure = |name: &str, bytes: usize, work: &dyn Fn()| {
        group
            .throughput(Throughput::Bytes(bytes as u64))
            .bench_function(name, |bencher| bencher.iter(work));
    };
    measure("index", raw.len(), &|| _ = black_box(Text::new(raw.as_str())));
    measure("scan a page", raw.len(), &|| {
        _ = black_box(page(PageScan::range(LineNumber::of(0), 160)))
    });
    measure("scan with a pattern", raw.len(), &|| {
        _ = black_box(page(PageScan::search(LineNumber::of(0), 100, &pattern, 0)))
    });
    measure("hash the file", raw.len(), &|| _ = black_box(Revision::of(&raw)));
    measure("hash each line", raw.len(), &|| {
        lines().for_each(|(number, line)| _ = black_box(Anchor::of(number, line)))
    });
    measure("parse 200 ops", ops_text.len(), &|| _ = black_box(Ops::parse(&ops_text)));
    measure("validate a batch of 200", batch.len(), &|| {
        _ = black_box(
            BatchRequest::parse(batch.as_bytes()).unwrap().lower(&text, || revision).unwrap(),
        )
    });
    measure("plan 200 ops", raw.len(), &planning(&read, &read, vec![ops(&ops_text)]));
    let one_op_each = scattered().take(20).map(|(number, _)| ops(&format!("delete {number}")));
    measure("plan 20 targets", raw.len(), &planning(&read, &read, one_op_each.collect()));
    let all = Edit::Content { old: "let ".into(), new: "var ".into(), matches: Matches::All };
    measure("plan a replace of all", raw.len(), &planning(&read, &read, vec![all]));
    let one_op = ops("replace 1:\n+//! Changed.");
    measure("plan a stale edit", raw.len(), &planning(&read, &live, vec![one_op]));
    measure("near match", raw.len(), &|| {
        _ = black_box(
            replace_content(&text, "let mut runs = Vec::neww();", "", Matches::Only).unwrap_err(),
        )
    });
}

criterion_group!(benches, benchmarks);
criterion_main!(benches);
