//! The examples in the guide and the README, run as written, and the codes in SPEC.md.
#![cfg(all(unix, feature = "syntax"))]

mod support;

use std::collections::BTreeSet;

use hledit_engine::Code;
use support::{Project, without_call_ids};

/// The first fenced block of `kind`.
fn block<'a>(page: &'a str, kind: &str) -> &'a str {
    page.split_once(&format!("```{kind}\n")).and_then(|(_, rest)| rest.split_once("```")).unwrap().0
}

#[test]
fn the_guide_is_short_and_its_example_runs() {
    let project = Project::new();
    let guide = project.stdout(&["guide"], "");
    assert!(guide.len() < 2500, "{} bytes", guide.len());
    let output = project.shell(block(&guide, "sh"), "");
    assert!(
        output.status.success() && !String::from_utf8_lossy(&output.stdout).contains("warning"),
        "{output:?}"
    );
    assert_eq!(project.text("app.py"), "import os\nimport sys\n\n");
    assert_eq!(
        project.text("lib/greet.py"),
        "\"\"\"Greetings.\"\"\"\ndef hail(name):\n    print(name)\n"
    );
}

#[test]
fn the_readme_session_prints_what_it_shows() {
    run_session("README.md");
}

#[test]
fn the_session_on_patches_prints_what_it_shows() {
    run_session("docs/patches.md");
}

#[test]
fn the_tables_of_the_spec_have_every_code_and_no_other() {
    let spec = read("SPEC.md");
    let tables = spec.split("\n\n").filter(|block| block.starts_with("| Code |"));
    let cells = tables.flat_map(str::lines).filter_map(|row| row.split('|').nth(1));
    let listed = BTreeSet::from_iter(cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)));
    assert_eq!(listed, Code::ALL.iter().map(|code| code.as_str()).collect());
}

fn read(page: &str) -> String {
    std::fs::read_to_string(format!("{}/../{page}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn run_session(page: &str) {
    let page = read(page);
    let project = Project::new();
    let steps: Vec<_> = block(&page, "console").split("$ ").skip(1).collect();
    assert!(steps.len() > 1);
    for step in steps {
        let command_end =
            step.find("\nEOF\n").map_or_else(|| step.find('\n').unwrap() + 1, |at| at + 5);
        let (command, shown) = step.split_at(command_end);
        let printed = String::from_utf8(project.shell(command, "").stdout).unwrap();
        assert_eq!(without_call_ids(&printed), without_call_ids(shown));
    }
}
