//! The suite's schemas are a contract of their own, written by hand. Ours must keep it.

use hledit_engine::schema;
use serde_json::Value;

use crate::in_checkout;
use crate::record::{Definitions, Record, Type, items};

fn suite(name: &str) -> Value {
    let path = in_checkout(&format!("conformance/schemas/{name}.json"));
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

/// `schema`, and all that it refers to or offers as an alternative.
fn expanded<'a>(schema: &'a Value, defs: &'a Value) -> Vec<&'a Value> {
    let target = schema["$ref"].as_str().map(|it| &defs[it.rsplit('/').next().unwrap()]);
    let others = target.into_iter().chain(items(&schema["anyOf"]));
    [schema].into_iter().chain(others.flat_map(|it| expanded(it, defs))).collect()
}

fn admits(schemas: &[&Value], sample: &Value, kind: &str) -> bool {
    schemas.iter().any(|it| {
        it["type"] == kind
            || items(&it["type"]).contains(&kind.into())
            || items(&it["enum"]).contains(sample)
            || it.get("const") == Some(sample)
    })
}

struct Comparison<'a> {
    ours: Definitions,
    defs: &'a Value,
    is_request: bool,
    faults: Vec<String>,
}

impl Comparison<'_> {
    /// We have each key of theirs, with a type that they admit. A request needs no key that they
    /// let it go without, and a reply always has each key that they require.
    fn records(&mut self, parts: &[&str], theirs: &[&Value]) {
        let Record { name, fields, .. } = Record::merged(parts[0], parts, &self.ours);
        let required = Vec::from_iter(theirs.iter().flat_map(|it| items(&it["required"])));
        let is_required = |key: &str| required.iter().any(|it| *it == key);
        let properties = theirs.iter().filter_map(|it| it["properties"].as_object()).flatten();
        let properties = Vec::from_iter(properties.filter(|(key, _)| *key != "ok"));
        assert!(!properties.is_empty(), "the suite says nothing of {name}");
        for (key, schema) in properties {
            let schemas = expanded(schema, self.defs);
            let agrees = fields.iter().find(|field| field.name == *key).is_some_and(|field| {
                let is_null_fine =
                    !(field.required && field.nullable) || admits(&schemas, &Value::Null, "null");
                let is_given = self.is_request || field.required || !is_required(key);
                self.types(&field.r#type, &schemas) && is_null_fine && is_given
            });
            self.faults.extend((!agrees).then(|| format!("{name}.{key}")));
        }
        let needless =
            fields.iter().filter(|it| self.is_request && it.required && !is_required(&it.name));
        self.faults.extend(needless.map(|field| format!("{name}.{}", field.name)));
    }

    fn types(&mut self, ours: &Type, theirs: &[&Value]) -> bool {
        let choices = || theirs.iter().flat_map(|it| items(&it["enum"]));
        match ours {
            Type::Scalar("string") if choices().next().is_some() => choices().all(Value::is_string),
            Type::Scalar(kind) => admits(theirs, &(*kind == "boolean").into(), kind),
            Type::Choice(ours) => choices().all(|it| ours.iter().any(|value| it == value)),
            Type::List(item) => (theirs.iter().find_map(|it| it.get("items")))
                .is_some_and(|schema| self.types(item, &expanded(schema, self.defs))),
            Type::Record(name) => {
                self.records(&[name], theirs);
                true
            }
            Type::Any => false,
        }
    }
}

fn request_faults(request: &Value) -> Vec<String> {
    let (ours, defs) = (schema::requests(), &request["$defs"]);
    let mut comparison = Comparison { ours, defs, is_request: true, faults: Vec::new() };
    // The first four alternatives are the modes; the others are their flat forms.
    let theirs = Vec::from_iter([request].into_iter().chain(&items(&request["oneOf"])[..4]));
    comparison.records(&["EditRequest", "Modes"], &theirs);
    comparison.faults
}

fn reply_faults(defs: &Value) -> Vec<String> {
    let ours = schema::results();
    let mut comparison = Comparison { ours, defs, is_request: false, faults: Vec::new() };
    comparison.records(&["RefusalReply"], &[&defs["tagRefusal"]]);
    comparison.records(&["GrepResult"], &[&suite("grep-response")["then"]]);
    comparison.records(&["History", "Calls"], &[&suite("history-response")["then"]]);
    comparison.records(&["Diff"], &[&suite("diff-response")["then"]]);
    comparison.records(&["Forgotten"], &[&suite("forget-response")["then"]]);
    comparison.faults
}

#[test]
fn our_schemas_keep_the_suites() {
    assert_eq!(request_faults(&suite("edit-request")), [""; 0]);
    assert_eq!(reply_faults(&suite("common")["$defs"]), [""; 0]);
}

#[test]
fn a_key_a_type_or_a_requirement_that_differs_is_found() {
    let mut request = suite("edit-request");
    request["$defs"]["target"]["required"] = ["path"].into();
    request["$defs"]["rewrite"]["properties"]["kind"] = serde_json::json!({"type": "string"});
    assert_eq!(request_faults(&request), ["OpsTarget.ops", "Rewrite.kind"]);

    let mut defs = suite("common")["$defs"].take();
    defs["readResult"]["properties"]["total_lines"]["type"] = "string".into();
    defs["editResult"]["required"] = ["call_id"].into();
    assert_eq!(reply_faults(&defs), ["EditResult.call_id", "ReadResult.total_lines"]);
}
