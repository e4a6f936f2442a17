//! SPEC.md, the committed suite, the schemas and the repository's tests agree with each other.

use std::{collections::BTreeSet, fs, path::Path};

use serde_json::Value;

fn read(path: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path);
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn json(path: &str) -> Value {
    serde_json::from_str(&read(path)).unwrap()
}

fn elements(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().unwrap().iter()
}

/// The codes that the table in SPEC.md gives to a protocol.
fn codes(protocol: &str) -> BTreeSet<String> {
    let spec = read("SPEC.md");
    let section = spec.split("\n## ").find(|section| section.starts_with("Error codes")).unwrap();
    let rows = section.lines().filter_map(|row| row.strip_prefix("| `")?.split_once("` |"));
    rows.filter(|(_, rest)| rest.split('|').next().unwrap().contains(protocol))
        .map(|(code, _)| code.to_owned())
        .collect()
}

/// Extraction also fails for a rule with neither an example nor a test.
#[test]
fn the_suite_and_the_rules_are_up_to_date() {
    let fresh =
        hledit_conformance::extract(&read("SPEC.md")).unwrap_or_else(|error| panic!("{error}"));
    assert!(
        fresh == read("conformance/suite.json")
            && hledit_conformance::rules(&read("SPEC.md")) == read("RULES.md"),
        "SPEC.md has changed; run: cargo run -p hledit-conformance --example extract"
    );
}

#[test]
fn every_error_code_has_a_case_in_each_of_its_protocols() {
    let suite = json("conformance/suite.json");
    for protocol in ["anchor", "tag"] {
        let mut seen: BTreeSet<_> = elements(&suite["cases"])
            .filter(|case| (case["level"] == "tag") == (protocol == "tag"))
            .flat_map(|case| elements(&case["steps"]))
            .filter_map(|step| step["reply"][0]["error"].as_str().map(String::from))
            .collect();
        // It takes a race, so the rule `recheck` names a test instead.
        seen.insert("source_changed_before_commit".into());
        assert_eq!(seen, codes(protocol), "{protocol}");
    }
}

#[test]
fn the_schemas_have_the_error_codes_of_the_spec() {
    let common = json("conformance/schemas/common.json");
    for protocol in ["anchor", "tag"] {
        let listed = elements(&common["$defs"][format!("{protocol}Code")]["enum"]);
        let listed: BTreeSet<_> = listed.map(|code| code.as_str().unwrap().to_owned()).collect();
        assert_eq!(listed, codes(protocol), "{protocol}");
    }
}

#[test]
fn every_link_within_the_spec_leads_to_a_heading() {
    let spec = read("SPEC.md");
    let fragment = |heading: &str| {
        heading.to_lowercase().replace(['`', '(', ')', ',', '\''], "").replace(' ', "-")
    };
    let headings = spec.lines().filter(|line| line.starts_with("##"));
    let fragments: BTreeSet<_> =
        headings.map(|line| fragment(line.trim_start_matches(['#', ' ']))).collect();
    let links = spec.split("](#").skip(1).map(|rest| rest.split_once(')').unwrap().0);
    let broken: Vec<_> = links.filter(|link| !fragments.contains(*link)).collect();
    assert!(broken.is_empty(), "{broken:?}");
}

#[test]

fn every_test_that_a_rule_names_exists() {
    let suite = json("conformance/suite.json");
    let named = elements(&suite["rules"]).flat_map(|rule| elements(&rule["tests"]));
    let named: Vec<_> =
        named.map(|test| test.as_str().unwrap().split_once("::").unwrap()).collect();
    assert!(!named.is_empty());
    for (path, function) in named {
        assert!(read(path).contains(&format!("fn {function}(")), "{path} has no {function}");
    }
}
