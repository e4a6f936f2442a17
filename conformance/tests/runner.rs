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
        .envs([("HLEDIT_CALLER", "outer"), ("CLAUDE_CODE_SESSION_ID", "outer")])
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
    assert_case_fails(CASE, script, flags, why);
}

fn assert_case_fails(case: &str, script: &str, flags: &[&str], why: &str) {
    let Run { exit, stdout, .. } = run(script, "", &[&["--run", case], flags].concat());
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
        let run = run(&format!("exit {status}"), "", &["--without", "large"]);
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
    assert_fails(&format!("{REFUSE}; mkdir d"), &[], "folder \"d\" should not exist");
    assert_fails(&format!("{REFUSE}; touch ../g"), &[], "\"../g\" should not exist");
    assert_fails(&format!("{REFUSE}; cp f g; cat g > f; rm g"), &[], "should be untouched");
    assert_fails(&format!("{REFUSE}; cp -p f g; mv g f"), &[], "should be untouched");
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

/// Prints the reply of a batch that has replaced the only line of `f` by `X`.
const REPLACED: &str = r#"echo '{"ok":true,"revision":"sha256:7058299627365fc7a3dd7840fd3d56f29306cd30c0f2c13cb500fe79617290ff","contentChanged":true,"editsApplied":1,"linesAdded":1,"linesDeleted":1,"firstChangedLine":1,"lastChangedLine":1,"editDeltas":[{"oldStart":1,"oldEnd":1,"delta":0}],"updatedAnchors":{"lines":[],"offset":1,"limit":0,"desiredLimit":0,"truncated":false}}'"#;

#[test]
fn a_careless_write_is_seen() {
    let case = "commit/replaced-and-not-rewritten";
    let (renames, rewrites) = ("echo X > g; mv g f", "echo X > f");
    assert_eq!(run(&format!("{renames}; {REPLACED}"), "", &["--run", case]).exit, 0);
    assert_case_fails(case, &format!("{rewrites}; {REPLACED}"), &[], "rewritten in place");
    let script = format!("echo X > g; chmod 755 g; mv g f; {REPLACED}");
    assert_case_fails("metadata/set-user-id*", &script, &[], "mode 755");
    let script = format!("{renames}; {}", REPLACED.replace("sha256:7058", "sha256:0000"));
    assert_case_fails(case, &script, &[], "law fresh-read");
}

#[test]
fn an_acknowledged_edit_must_not_be_lost() {
    assert_case_fails("lock/parallel-batches", REPLACED, &[], "lacks the lines of a call");
    let refuse = REFUSE.replace("encoding", "source_changed_before_commit");
    assert_case_fails("lock/parallel-batches", &refuse, &[], "every copy");
}

#[test]
fn a_race_that_is_lost_in_a_later_round_fails_the_case() {
    let refuse = REFUSE.replace("encoding", "source_changed_before_commit");
    // The first copy to start wins its round, but in one round it writes nothing.
    let loses_in = |round: usize| {
        format!(
            r#"mkdir "$HLEDIT_STATE_DIR" || {{ {refuse}; exit; }}
            echo >> "$0.rounds"
            [ $(wc -l < "$0.rounds") -eq {round} ] || echo "$(sed 's/.*\["//; s/".*//')" >> f
            {REPLACED}"#
        )
    };
    let case = "lock/parallel-batches";
    assert_eq!(run(&loses_in(0), "", &["--run", case]).exit, 0);
    assert_case_fails(case, &loses_in(3), &[], "lacks the lines of a call");
}

#[test]
fn the_runners_own_caller_is_not_passed_on() {
    let script = format!(r#"[ -z "${{HLEDIT_CALLER+set}}$CLAUDE_CODE_SESSION_ID" ] && {REFUSE}"#);
    assert_eq!(run(&script, "", &["--filter", CASE]).exit, 0);
}

#[test]
fn a_diff_is_applied_though_the_case_does_not_quote_it() {
    let script = |hunk| {
        format!(
            r#"echo X > f; printf '%s\n' '{{"ok":true,"results":[{{"path":"f","file_hash":"70582996","header":"¶f#70582996","first_changed_line":1,"warnings":[],"diff":"--- a/f\n+++ b/f\n{hunk}\n-hello\n+X\n"}}]}}'"#
        )
    };
    let case = "file-hash/lower-case";
    assert_eq!(run(&script("@@ -1 +1 @@"), "", &["--run", case]).exit, 0);
    assert_case_fails(case, &script("@@ -1 +2 @@"), &[], "law diff-applies");
}

#[test]
fn a_server_must_answer_each_request() {
    let hello = r#"read line; echo '{"jsonrpc":"2.0","id":1,"result":{}}'; read line; read line"#;
    let case = "mcp/confined-with-no-flag";
    assert_case_fails(case, hello, &[], "request 2 got no answer");
    let answer = r#"echo '{"jsonrpc":"2.0","id":2,"result":{"content":[{"type":"text","text":"error[denied]: no"}]}}'"#;
    assert_case_fails(case, &format!("{hello}; {answer}"), &[], "request 2 should fail");
    let answer = answer.replace("]}}", r#"],"isError":true}}"#);
    assert_eq!(run(&format!("{hello}; {answer}"), "", &["--run", case]).exit, 0);
}

#[test]
fn a_failure_shows_the_files_the_status_and_the_end_of_stderr() {
    let Run { stdout, json, .. } = run("seq 100 >&2; exit 7", "", &["--run", CASE]);
    let version = format!("suite {}\n", json["suite_version"].as_str().unwrap());
    for part in ["file \"f\" na‹xEF›ve⏎", "stderr: 100\n", "status: 7", &version, "0  text-only"]
    {
        assert!(stdout.contains(part), "{stdout}");
    }
    assert!(!stdout.contains("stderr: 1\n"), "{stdout}");
    assert_eq!(json["rules"][0]["failed"], 1);
}

#[test]
fn a_missing_feature_skips_its_cases() {
    let run = run(REFUSE, "", &["--run", CASE, "--run", "guide", "--without", "guide"]);
    assert_eq!((run.exit, &*run.stdout), (0, "skipped (needs guide): 1\n1 passed, 0 failed\n"));
}

#[test]
fn a_run_can_stop_at_its_first_failure() {
    assert_eq!(run("", "", &["--fail-fast", "--jobs", "1"]).json["failed"], 1);
}

/// The exit status and the output of a command line, in which `runner` is the runner.
fn shell(folder: &std::path::Path, line: &str) -> (i32, String) {
    let line = line.replace("runner", r#""$0""#);
    let mut command = Command::new("sh");
    command.current_dir(folder).args(["-c", &line, env!("CARGO_BIN_EXE_hledit-conformance")]);
    let output = command.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn globs_choose_and_skip_cases() {
    let listed = shell(".".as_ref(), "runner --list --run bom --skip '*/[!i]*'");
    assert!(listed.1.starts_with("bom/insert-at-the-top\n"), "{listed:?}");
    assert!(listed.1.lines().all(|name| name.starts_with("bom/i")), "{listed:?}");
    let for_windows = shell(".".as_ref(), "runner --list --run special-files -- sh editor.exe");
    assert_eq!(for_windows, (1, String::new()));
    assert_eq!(shell(".".as_ref(), "runner --list --without stroe").0, 2);
}

#[test]
fn a_command_may_have_arguments() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("my editor"), REFUSE).unwrap();
    for command in [r#"--bin "sh 'my editor'""#, "-- sh 'my editor'"] {
        let ran = shell(folder.path(), &format!("runner --run {CASE} {command}"));
        assert_eq!(ran, (0, "1 passed, 0 failed\n".into()));
    }
}

#[test]
fn a_reproduction_replays_the_case_with_no_runner() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("editor"), r#"echo "$@"; cat; echo Y > f"#).unwrap();
    let case = "commit/replaced-and-not-rewritten";
    assert_eq!(shell(folder.path(), &format!("runner --reproduce {case} -- sh editor")).0, 1);
    let (_, replayed) = shell(folder.path(), "sh commit.replaced-and-not-rewritten/replay.sh");
    for part in ["batch f\n", r#""pos":"1#Cks""#, "exit status 0, expected 0", "-X\n+Y\n"] {
        assert!(replayed.contains(part), "{replayed}");
    }
}
