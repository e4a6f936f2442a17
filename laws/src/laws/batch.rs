//! The laws of `batch`.

use hledit_core::{BatchMode, BatchReport, BatchRequest, Revision, Text, response_line};
use serde_json::Value;

use super::page::{forget_cut, parse_reply};
use super::{Input, Version, rewrite};
use crate::model::batch::{self, Refusal, Success};
use crate::model::page::{REPLY_BYTES, WINDOW_BYTES, size};
use crate::model::request::Request;
use crate::model::text::File;

/// The core's reply, and the bytes afterwards. `expected` lets the rewrite itself be checked.
fn run(version: &Version, request: &[u8], expected: Option<&Success>) -> (String, Option<String>) {
    let text: &Text = &version.text;
    let revision = || Revision::of(text.as_str());
    let splices = match BatchRequest::parse(request).and_then(|it| it.lower(text, revision)) {
        Ok(splices) => splices,
        Err(error) => return (error.response(), None),
    };
    let made = splices.apply();
    let report = |mode, revision| response_line(&BatchReport::new(&splices, &made, mode, revision));
    if let Some(Success { reply, after, changes }) = expected {
        rewrite::all(&version.file, changes, after, &made);
        let checked = parse_reply(&report(BatchMode::Check, revision()));
        assert_eq!(checked, batch::checked(text.as_str().as_bytes(), reply), "preview");
    }
    (report(BatchMode::Apply, Revision::of_pieces(made.pieces())), Some(made.to_text()))
}

/// `model` and `preview`, with the laws of every rewrite. Returns the bytes if the batch is made.
pub fn model(version: &Version, request: &[u8]) -> Option<String> {
    let _input = Input((version, String::from_utf8_lossy(request)));
    let expected = batch::run(version.text.as_str().as_bytes(), Request::parse(request).as_ref());
    let (reply, after) = run(version, request, expected.as_ref().ok());
    same_reply(&version.file, &reply, &expected);
    after
}

/// The whole reply to a batch on `before` is the model's.
pub fn same_reply(before: &File, line: &str, expected: &Result<Success, Refusal>) {
    let mut reply = parse_reply(line);
    let forget_window_cut = |window: Option<&mut Value>, file: &File| {
        let Some(rows) = window.map(|window| &mut window["lines"]) else { return };
        let bytes = size(&rows[0]);
        // The next character, which did not fit, takes at most 6 bytes.
        assert!(!forget_cut(rows, file) || (WINDOW_BYTES - 5..=WINDOW_BYTES).contains(&bytes));
    };
    match expected {
        Ok(success) => {
            forget_window_cut(reply.get_mut("updatedAnchors"), &File::new(&success.after));
            assert_eq!(reply, success.reply, "model");
        }
        Err(Refusal { reply: expected, says }) => {
            forget_window_cut(reply.get_mut("currentAnchors"), before);
            let message = reply.as_object_mut().and_then(|fields| fields.remove("message"));
            let mut expected = expected.clone();
            let remaps = expected.get_mut("remaps").and_then(Value::as_array_mut);
            if let Some((remaps, shown)) = remaps.zip(reply["remaps"].as_array()) {
                let next = remaps.get(shown.len());
                assert!(
                    next.is_none_or(|next| line.len() + 1 + size(next) > REPLY_BYTES),
                    "a remap is missing"
                );
                remaps.truncate(shown.len());
            }
            assert_eq!(reply, expected, "model: {message:?}");
            let message =
                message.as_ref().and_then(Value::as_str).expect("a refusal has a message");
            assert!(message.contains(says), "{message:?} does not say {says:?}");
        }
    }
}

/// `any-order`: `reordered` has the edits of `request` in another order.
pub fn any_order(version: &Version, request: &Request, reordered: &Request) {
    let _input = Input((version, request, reordered));
    let [first, second] =
        [request, reordered].map(|it| run(version, it.to_json().as_bytes(), None));
    assert_eq!(first.1, second.1, "any-order");
    // A refusal names edits by their places, so only its bytes are the same.
    assert!(first.1.is_none() || first.0 == second.0, "any-order");
}
