use serde_json::{Value, json};

use super::{line, numbered, text};
use crate::anchor::wire::MAX_RESPONSE_BYTES;
use crate::*;

fn respond(raw: &str, request: &str, mode: BatchMode) -> String {
    let file = text(raw);
    let report = BatchRequest::parse(request.as_bytes()).and_then(|request| {
        let splices = request.lower(&file, || Revision::of(raw))?;
        let rewrite = splices.apply();
        Ok(BatchReport::new(&splices, &rewrite, mode, Revision::of(rewrite.to_text())))
    });
    report.map_or_else(|error| error.response(), |report| response_line(&report))
}

fn run(raw: &str, request: Value) -> Value {
    serde_json::from_str(&respond(raw, &request.to_string(), BatchMode::Apply)).unwrap()
}

/// The anchor of line `number` of a numbered file.
fn at(number: u64) -> String {
    Anchor::of(line(number), &number.to_string()).to_string()
}

fn delete(first: u64, last: u64) -> Value {
    json!({"op": "delete", "pos": at(first), "end_pos": at(last)})
}

fn insert(number: u64, lines: impl serde::Serialize) -> Value {
    json!({"op": "insert", "pos": at(number), "lines": lines})
}

fn assert_refused(response: &Value, code: &str, failed: i64, fragment: &str) {
    assert_eq!(
        (&response["ok"], &response["error"], &response["failed"]),
        (&json!(false), &json!(code), &json!(failed)),
        "{response}"
    );
    assert!(response["message"].as_str().unwrap().contains(fragment), "{response}");
}

fn window(window: &Value) -> Value {
    json!([window["offset"], window["limit"], window["desiredLimit"], window["truncated"]])
}

#[test]
fn responses_on_the_wire() {
    let edits = json!({"edits": [delete(5, 7), {"op": "insert", "pos": at(2), "after": true, "lines": ["a", "b"]}, {"op": "replace", "pos": at(3), "lines": ["c"]}]});
    let stale =
        json!({"edits": [delete(1, 1), {"op": "delete", "pos": "02#AAA", "end_pos": "10#AAA"}]});
    insta::assert_snapshot!(
        [(&edits, BatchMode::Apply), (&edits, BatchMode::Check), (&stale, BatchMode::Apply)]
            .map(|(request, mode)| respond(&numbered(9), &request.to_string(), mode))
            .concat()
    );
}

#[test]
fn the_request_is_one_exact_object() {
    for request in [
        "",
        "[[]]",
        "{} {}",
        r#"{"edits":null}"#,
        r#"{"edits":[["delete"]]}"#,
        r#"{"edits":[],"edits":[]}"#,
        r#"{"Edits":[]}"#,
        r#"{"edits":[{"end_pos":null}]}"#,
        r#"{"proof":null}"#,
        r#"{"edits":[{"lines":["a\nb"]}]}"#,
        r#"{"edits":[{"lines":["\u0000"]}]}"#,
    ] {
        assert_refused(
            &serde_json::from_str(&respond("", request, BatchMode::Apply)).unwrap(),
            "invalid",
            -1,
            "invalid batch request",
        );
    }
    assert_refused(&run("", json!([])), "invalid", -1, "expected an object");
    assert_refused(&run("", json!({"edit": 1})), "invalid", -1, "unknown field \"edit\"");
    assert_refused(&run("", json!({})), "invalid", -1, "batch request contains no edits");
}

#[test]
fn each_limit_is_exact() {
    let parses = |request: String| BatchRequest::parse(request.as_bytes()).is_ok();
    let edits = |edits: Vec<Value>| json!({"edits": edits}).to_string();
    for over in [0, 1] {
        let one = edits(vec![delete(1, 1)]);
        assert_eq!(
            parses(one.clone() + &" ".repeat(MAX_BATCH_BYTES - one.len() + over)),
            over == 0
        );
        assert_eq!(parses(edits(vec![delete(1, 1); 200 + over])), over == 0);
        assert_eq!(
            parses(edits(vec![insert(1, vec![""; 19_999]), insert(2, vec![""; 1 + over])])),
            over == 0
        );
        assert_eq!(
            parses(edits(vec![
                insert(1, ["a", "b", "c"]),
                insert(2, ["x".repeat(1_048_571 + over)])
            ])),
            over == 0
        );
    }
}

#[test]
fn the_shape_of_an_edit() {
    for (edit, fragment) in [
        (json!({"op": "zap", "pos": "1"}), "invalid anchor"),
        (json!({"op": "zap", "pos": at(1), "end_pos": ""}), "invalid end anchor"),
        (delete(3, 2), "start line 3 > end line 2"),
        (json!({"op": "delete", "pos": at(1), "after": true}), "after"),
        (json!({"op": "insert", "pos": at(1), "after": false, "lines": ["a"]}), "after"),
        (json!({"op": "replace", "pos": at(1)}), "needs lines"),
        (json!({"op": "delete", "pos": at(1), "lines": []}), "takes no lines"),
        (json!({"op": "insert", "pos": at(2), "end_pos": at(1)}), "insert does not accept end_pos"),
        (json!({"op": "insert", "pos": at(1), "lines": []}), "insert requires non-empty content"),
        (json!({"pos": at(1)}), "unknown op"),
        (insert(5, ["a"]), "overlaps edit 0"),
    ] {
        assert_refused(
            &run(&numbered(9), json!({"edits": [delete(4, 5), edit]})),
            "invalid",
            1,
            fragment,
        );
    }
}

#[test]
fn proofs() {
    let raw = numbered(9);
    let (revision, edits) =
        (Revision::of(&raw).to_string(), json!([insert(1, ["a"]), delete(4, 6)]));
    let prove = |revision: &str, anchors: &[String]| {
        run(&raw, json!({"edits": edits, "proof": {"revision": revision, "anchors": anchors}}))
    };
    assert_eq!(prove(&revision, &[1, 3, 4, 5, 6, 7].map(at))["ok"], true);
    assert_refused(&prove("sha256:", &[]), "invalid", -1, "revision");
    assert_refused(&prove(&Revision::of("").to_string(), &[]), "stale", 0, "changed");
    assert_eq!(prove(&Revision::of("").to_string(), &[])["currentRevision"], revision);
    assert_refused(&prove(&revision, &[]), "insufficient_read_proof", 0, "");
    assert_refused(&prove(&revision, &[1, 3, 4, 6, 7].map(at)), "insufficient_read_proof", 1, "");
    assert_refused(&prove(&revision, &[2, 4, 5, 6].map(at)), "insufficient_read_proof", 0, "");
    for anchors in [[at(1), at(1)], [at(2), at(1)], [at(1), "2".into()]] {
        assert_refused(&prove(&revision, &anchors), "invalid", -1, "ascend");
    }
    let stale = prove(&revision, &[at(1), "5#AAA".into(), "7#AAA".into()]);
    assert_refused(&stale, "stale", 1, "");
    assert_eq!(
        (stale["remaps"].as_array().unwrap().len(), window(&stale["currentAnchors"])),
        (2, json!([3, 5, 5, true]))
    );
    assert_refused(&prove(&revision, &["7#AAA".into()]), "stale", -1, "");
    let raced: Value = serde_json::from_str(
        &BatchError::SourceChanged { current: Revision::parse(&revision) }.response(),
    )
    .unwrap();
    assert_refused(&raced, "source_changed_before_commit", -1, "");
    assert_eq!(raced["currentRevision"], revision);
}

#[test]
fn remaps_fill_a_response_and_no_more() {
    let raw = numbered(1);
    for first in [1, 10, 100, 1000].into_iter().flat_map(|first| first..first + 9) {
        let anchors: Vec<_> = (first..first + 1500).map(|number| format!("{number}#AAA")).collect();
        let request = json!({"edits": [delete(1, 1)], "proof": {"revision": Revision::of(&raw), "anchors": anchors}});
        let spare =
            MAX_RESPONSE_BYTES - respond(&raw, &request.to_string(), BatchMode::Apply).len();
        assert!(spare < r#"{"requested":"1000#AAA","current":""},"#.len());
    }
}

#[test]
fn a_stale_anchor_is_said_to_have_moved_only_when_the_hashes_tell() {
    let brace = Anchor::of(line(4), "}").to_string();
    for (raw, end, moved) in [
        ("x\ny\nz\n2\n3\n}\n", None, true),
        ("x\ny\nz\n2\n3\n}\n", Some(brace.clone()), true),
        ("x\ny\nz\n2\n3\n]\n", Some(brace), false),
        ("x\ny\nz\n2\n2\n", None, false),
        ("x\n2\nz\n", Some(at(3)), false),
    ] {
        let mut edit = json!({"op": "delete", "pos": at(2)});
        end.into_iter().for_each(|end| edit["end_pos"] = end.into());
        let response = run(raw, json!({"edits": [edit]}));
        assert_refused(
            &response,
            "stale",
            0,
            if moved { "moved to line 4" } else { "an anchor is stale;" },
        );
    }
}

#[test]
fn windows() {
    let after =
        |raw: &str, edits: Value| window(&run(raw, json!({"edits": edits}))["updatedAnchors"]);
    assert_eq!(after(&numbered(3), json!([delete(1, 3)])), json!([1, 0, 0, false]));
    assert_eq!(after(&numbered(9), json!([delete(5, 9)])), json!([3, 2, 9, false]));
    assert_eq!(after(&numbered(8), json!([delete(5, 5)])), json!([3, 5, 5, false]));
    assert_eq!(after(&numbered(9), json!([delete(5, 5)])), json!([3, 5, 5, true]));
    assert_eq!(after(&numbered(1), json!([insert(1, vec!["a"; 18])])), json!([1, 19, 20, false]));
    assert_eq!(after(&numbered(1), json!([insert(1, vec!["a"; 19])])), json!([1, 20, 21, true]));
    let envelope = r#"{"line":1,"anchor":"1#AAA","text":""}"#.len();
    let wide = |extra: usize| json!([insert(1, ["x".repeat(4096 - 2 * envelope - 2 + extra)])]);
    assert_eq!(
        [after("1\n", wide(0)), after("1\n", wide(1))],
        [json!([1, 2, 3, false]), json!([1, 1, 3, true])]
    );
    let cut = run(
        "1\n",
        json!({"edits": [{"op": "replace", "pos": at(1), "lines": ["x".repeat(5000)]}]}),
    );
    assert_eq!(
        (window(&cut["updatedAnchors"]), cut["updatedAnchors"]["lines"][0].to_string().len()),
        (json!([1, 1, 3, true]), 4096)
    );
}

#[test]
fn a_cut_row_is_not_written_back() {
    let envelope = r#"{"line":1,"anchor":"1#AAA","text":""}"#.len();
    for (width, row, ok) in
        [(4097, "x… [truncated]", false), (4096, "x… [truncated]", true), (4097, "x", true)]
    {
        let long = "x".repeat(width - envelope);
        let response = run(
            &long,
            json!({"edits": [{"op": "replace", "pos": Anchor::of(line(1), &long), "lines": [row]}]}),
        );
        assert_eq!(response["ok"], ok, "{width} {row}");
    }
}
