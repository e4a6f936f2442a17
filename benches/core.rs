//! Criterion benchmarks of the core, on about 1 MB of this project's own source.
#![allow(missing_docs, reason = "criterion's macro defines a public function")]

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use hledit_core::{
    Anchor, BatchRequest, Case, FileEvent, LineNumber, LowerError, Matches, Ops, PageScan, Pattern,
    PatternSyntax, Revision, Splices, Text, replace_content,
};
use serde_json::json;

const SAMPLE: &str = include_str!("../core/src/edit/rewrite.rs");

/// Copies of the sample, each with names of its own, so that they do not align with each other.
fn source() -> String {
    (0..(1 << 20) / SAMPLE.len())
        .map(|copy| SAMPLE.replace("text", &format!("text{copy}")))
        .collect()
}

fn lower<'t>(ops: &Ops, text: &'t Text) -> Splices<'t> {
    ops.lower(text, |line| Ok::<_, LowerError>(line.index()..line.index() + 1)).unwrap()
}

fn benchmarks(criterion: &mut Criterion) {
    let raw = source();
    let text = Text::new(raw.as_str()).unwrap();
    let lines = || (0..).map(LineNumber::of).zip(text.lines(0..text.line_count()));
    let scattered = || lines().step_by(text.line_count() / 199).take(200);
    let ops_text: String =
        scattered().map(|(number, _)| format!("replace {number}:\n+    changed();\n")).collect();
    let ops = Ops::parse(&ops_text).unwrap();
    let edits: Vec<_> = scattered().map(|(number, line)| json!({"op": "replace", "pos": Anchor::of(number, line), "lines": ["changed();"]})).collect();
    let batch = json!({"edits": edits}).to_string();
    let drifted: String = lines()
        .map(
            |(number, line)| {
                if number.get() % 97 == 0 { "drift();\n".to_owned() } else { format!("{line}\n") }
            },
        )
        .collect();
    let (live, one_op) =
        (Text::new(drifted).unwrap(), Ops::parse("replace 1:\n+//! Changed.").unwrap());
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
    measure("apply 200 ops, with the diff", raw.len(), &|| {
        let rewrite = lower(&ops, &text).apply();
        black_box((rewrite.to_text(), rewrite.unified_diff("f", FileEvent::Modified)));
    });
    measure("recover", raw.len(), &|| _ = black_box(lower(&one_op, &text).rebase(&live).unwrap()));
    measure("near match", raw.len(), &|| {
        _ = black_box(
            replace_content(&text, "let mut runs = Vec::neww();", "", Matches::Only).unwrap_err(),
        )
    });
}

criterion_group!(benches, benchmarks);
criterion_main!(benches);
