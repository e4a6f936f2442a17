//! The runner, tried on small shell scripts that are right or wrong in one way each.
#![cfg(unix)]

use std::{fs, os::unix::fs::PermissionsExt, process::Command, sync::Mutex};

use serde_json::Value;

/// The whole of this case: `read-range f`, on a file that is not UTF-8, refuses with `encoding`.
const CASE: &str = "text-only/latin-1";
const REFUSE: &str = r#"echo '{"ok":false,"error":"encoding","message":"<not UTF-8>"}'"#;

struct Run {
    exit: i32,
    stdout: String,
    json: Value,
    junit: String,
}

fn run(script: &str, known_failures: &str, flags: &[&str]) -> Run {
    // A script cannot be run while a child that another thread forked still has it open for writing.
    static WRITING: Mutex<()> = Mutex::new(());
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    let guard = WRITING.lock().unwrap();
    fs::write(at("editor"), format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(at("editor"), fs::Permissions::from_mode(0o755)).unwrap();
    fs::write(at("known"), known_failures).unwrap();
    let child = Command::new(env!("CARGO_BIN_EXE_hledit-conformance"))
        .current_dir(folder.path())
        .args("--bin editor --known-failures known --json json --junit junit".split(' '))
        .args(flags)
        .stdout(fs::File::create(at("stdout")).unwrap())
        .spawn();
    drop(guard);
    let exit = child.unwrap().wait().unwrap().code().unwrap();
    let read = |name| fs::read_to_string(at(name)).unwrap();
    Run {
        exit,
        stdout: read("stdout"),
        json: serde_json::from_str(&read("json")).unwrap(),
        junit: read("junit"),
    }
}

fn assert_fails(script: &str, flags: &[&str], why: &str) {
    let Run { exit, stdout, .. } = run(script, "", &[&["--filter", CASE], flags].concat());
    assert!(exit == 1 && stdout.ends_with("0 passed, 1 failed\n"), "{stdout}");
    assert!(stdout.contains(why), "{stdout}");
}

#[test]
fn a_right_answer_passes() {
    let run = run(REFUSE, "", &["--filter", CASE]);
    assert_eq!((run.exit, run.stdout.as_str()), (0, "1 passed, 0 failed\n"));
    assert_eq!(run.json["cases"][0]["status"], "passed");
}

#[test]
fn a_program_that_prints_nothing_passes_no_case() {
    for status in 0..=2 {
        let run = run(&format!("exit {status}"), "", &[]);
        assert_eq!((run.exit, run.json["passed"].as_u64()), (1, Some(0)));
        assert!(run.json["failed"].as_u64() >= Some(300));
    }
}

#[test]
fn a_crash_is_not_a_refusal() {
    assert_fails(&format!("{REFUSE}; kill -KILL $$"), &[], "crashed");
    assert_fails(&format!("{REFUSE}; exit 101"), &[], "exit status 101, expected 0");
}

/// A Go program that panics exits 2 with nothing on standard output, as misuse does.
#[test]
fn a_crash_is_not_misuse() {
    let run = run("echo 'panic: index out of range' >&2; exit 2", "", &["--filter", "misuse/"]);
    assert_eq!((run.exit, run.json["passed"].as_u64()), (1, Some(0)));
}

#[test]
fn a_hang_is_not_a_refusal() {
    assert_fails(&format!("{REFUSE}; exec sleep 600"), &["--timeout", "1"], "hung");
}

#[test]
fn a_refusal_must_leave_the_project_alone() {
    assert_fails(&format!("{REFUSE}; printf '\\r' >> f"), &[], "+␍");
    assert_fails(&format!("{REFUSE}; rm f"), &[], "\"f\" is missing");
    assert_fails(&format!("{REFUSE}; chmod +x f"), &[], "other permissions");
    assert_fails(&format!("{REFUSE}; touch .f.lock"), &[], "\".f.lock\" should not exist");
}

#[test]
fn a_reply_must_be_one_line_that_fits_its_schema() {
    assert_fails(&format!("{REFUSE}; echo"), &[], "not one line of JSON");
    assert_fails(&REFUSE.replace('}', r#","hint":1}"#), &[], "does not fit its schema");
}

#[test]
fn a_failure_gives_the_rule_its_line_and_a_diff() {
    let run = run(&REFUSE.replace("encoding", "io"), "", &["--filter", CASE]);
    let line = run.json["cases"][0]["line"].as_u64().unwrap();
    assert!(
        include_str!("../../SPEC.md").lines().nth(line as usize - 1).unwrap().contains("Latin-1")
    );
    for part in [
        &format!("(rule text-only, SPEC.md:{line})"),
        r#"-  "error": "encoding""#,
        r#"+  "error": "io""#,
    ] {
        assert!(run.stdout.contains(part), "{}", run.stdout);
    }
    for part in [r#"tests="1" failures="1""#, "<failure ", "&lt;not UTF-8&gt;"] {
        assert!(run.junit.contains(part), "{}", run.junit);
    }
}

#[test]
fn known_failures_are_forgiven_and_reported_when_they_pass() {
    let known = format!(
        "# a comment\n{CASE}  # another\ntext-only/folder-and-missing-file\nno/such-case\n"
    );
    let run = run(REFUSE, &known, &["--filter", CASE, "--filter", "text-only/folder"]);
    let expected = format!(
        "known failure now passes: {CASE}\nknown failure names no case: no/such-case\n\
         known failures: 1\n1 passed, 0 failed\n"
    );
    assert_eq!((run.exit, run.stdout), (0, expected));
}

#[test]
fn levels_and_the_parser_flag_choose_cases() {
    let chosen = |flags: &str| {
        let flags = format!("--filter lock --filter bom {flags}");
        let run = run("", "", &flags.split_whitespace().collect::<Vec<_>>());
        let cases = run.json["cases"].as_array().unwrap();
        let has = |rule| cases.iter().any(|case| case["rule"] == rule);
        ["bom", "reads-back", "unknown-language", "block"].map(has)
    };
    assert_eq!(chosen(""), [true; 4]);
    assert_eq!(chosen("--level compatible,strict"), [true, true, false, false]);
    assert_eq!(chosen("--level tag --no-parser"), [false, false, true, false]);
}

#[test]
fn choosing_no_case_is_not_a_success() {
    assert_eq!(run(REFUSE, "", &["--filter", "no such case"]).exit, 1);
}
