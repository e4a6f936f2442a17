//! The JSON Schemas under `schemas/`, compiled once.

use std::{collections::HashMap, sync::LazyLock};

use boon::{Compiler, SchemaIndex, Schemas};
use serde_json::Value;

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../schemas/", $name, ".json")))),*] };
}

static COMPILED: LazyLock<(Schemas, HashMap<&str, SchemaIndex>)> = LazyLock::new(|| {
    let sources = sources![
        "common",
        "case",
        "batch-request",
        "edit-request",
        "capabilities-response",
        "read-range-response",
        "search-response",
        "batch-response",
        "read-response",
        "grep-response",
        "edit-response",
        "history-response",
        "diff-response",
        "forget-response"
    ];
    let url = |name| format!("hledit:///{name}.json");
    let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
    for (name, source) in sources {
        let json = serde_json::from_str(source).expect("a schema is JSON");
        compiler.add_resource(&url(name), json).expect("a schema has a name of its own");
    }
    let indices = sources.map(|(name, _)| {
        (name, compiler.compile(&url(name), &mut schemas).expect("a schema is valid"))
    });
    (schemas, indices.into())
});

/// The error says where `value` departs from `schemas/NAME.json`.
pub(crate) fn validate(name: &str, value: &Value) -> Result<(), String> {
    let (schemas, indices) = &*COMPILED;
    schemas.validate(value, indices[name]).map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{
        suite::{Step, Suite},
        text::Kept,
    };

    #[test]
    fn every_case_fits_its_schema() {
        let suite: Value = serde_json::from_str(include_str!("../suite.json")).unwrap();
        let cases = suite["cases"].as_array().unwrap();
        for case in cases {
            assert_eq!(validate("case", case), Ok(()), "{}", case["name"]);
        }
        let mut spoilt = cases[0].clone();
        spoilt["steps"][0]["contents"] = json!("");
        assert!(validate("case", &spoilt).is_err());
    }

    /// Each JSON request of the suite: its case's rule and name, its schema, and the refusal, if any.
    fn requests() -> Vec<(String, String, Value, Value)> {
        let mut requests = Vec::new();
        for case in Suite::embedded().cases {
            for step in &case.steps {
                let Step::Run(run) = step else { continue };
                let (Some(schema), Ok(stdin)) = (&run.schema, run.stdin.bytes(&Kept::new())) else {
                    continue;
                };
                // What `write` reads is a file's content, even where that is JSON.
                if !run
                    .args
                    .iter()
                    .any(|arg| arg.bytes(&Kept::new()).is_ok_and(|arg| arg == b"write"))
                    && let Ok(request) = serde_json::from_slice(&stdin)
                {
                    let schema = schema.replace("response", "request");
                    requests.push((
                        case.name.clone(),
                        schema,
                        request,
                        run.reply[0]["error"].clone(),
                    ));
                }
            }
        }
        requests
    }

    #[test]
    fn every_request_that_succeeds_fits_its_schema() {
        let good: Vec<_> = requests().into_iter().filter(|(.., error)| error.is_null()).collect();
        assert!(good.len() > 100);
        for (name, schema, request, _) in good {
            assert_eq!(validate(&schema, &request), Ok(()), "{name}");
        }
    }

    #[test]
    fn malformed_requests_do_not_fit() {
        let rules = ["batch-request/", "batch-shape/", "batch-exact/", "arguments/"];
        let fitting: Vec<_> = requests()
            .into_iter()
            .filter(|(name, .., error)| {
                error == "invalid" && rules.iter().any(|rule| name.starts_with(rule))
            })
            .filter(|(_, schema, request, _)| validate(schema, request).is_ok())
            .map(|(name, ..)| name)
            .collect();
        // Sizes, arithmetic and repeated keys are beyond a schema.
        let beyond = [
            "batch-request/over-8-mib",
            "batch-request/joining-lf-passes-1-mib",
            "batch-request/one-byte-over-8-mib",
            "batch-request/20001-lines-in-two-edits",
            "batch-request/over-1-mib-in-two-edits",
            "batch-request/over-1-mib-in-bytes",
            "batch-exact/repeated-key",
            "batch-exact/repeated-key-at-the-top",
            "batch-exact/repeated-key-with-one-value",
            "batch-exact/repeated-key-in-the-proof",
            "batch-shape/line-past-63-bits",
            "batch-shape/reversed",
            "batch-shape/line-past-64-bits",
            "batch-shape/reversed-from-10-to-9",
            "arguments/repeated-key",
            "arguments/repeated-key-in-a-target",
            "arguments/repeated-key-that-was-null",
        ];
        assert_eq!(fitting, beyond);
    }

    #[test]
    fn no_reply_may_lose_a_field_and_only_a_tag_reply_may_gain_one() {
        let refusal = json!({"ok": false, "error": "io", "message": "m"});
        assert_eq!(validate("search-response", &refusal), Ok(()));
        assert!(validate("edit-response", &refusal).is_err());
        let extended = json!({"ok": false, "error": "io", "message": "m", "hint": "h"});
        assert!(validate("search-response", &extended).is_err());
        let extended = json!({"ok": true, "results": [], "hint": "h"});
        assert_eq!(validate("edit-response", &extended), Ok(()));
    }
}
