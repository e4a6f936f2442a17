//! LSP notes against mock servers.

#[path = "lsp/complete.rs"]
mod complete;
#[path = "lsp/mock.rs"]
mod mock;
#[path = "lsp/project.rs"]
mod project;
#[path = "lsp/settings.rs"]
mod settings;

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, thread};

use hledit_engine::{Fs, Lsp, LspNotes, Store};
use libtest_mimic::{Arguments, Trial};
use serde_json::{Value, json};
use tempfile::TempDir;

use project::{Project, assert_ended};

/// For calls that should end by themselves.
const AMPLE: Duration = Duration::from_secs(120);
/// For calls that only the budget can end.
const SHORT: Duration = Duration::from_secs(2);

macro_rules! trials {
    ($($(#[$only:meta])? $test:path),* $(,)?) => {
        vec![$($(#[$only])? Trial::test(stringify!($test), || {
            $test();
            Ok(())
        })),*]
    };
}

fn main() {
    let arguments: Vec<_> = env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--mock", mode, log] => mock::serve(mode, Path::new(log)),
        ["--hang"] => mock::hang(),
        ["--edit", name] => return settings::edit_in_working_folder(name),
        _ => {}
    }
    let trials = trials![
        diagnostics_arrive_however_they_are_sent,
        older_diagnostics_are_only_counted,
        a_failing_server_costs_a_note,
        a_slow_server_costs_only_its_own_files,
        a_server_that_stays_silent_is_replaced,
        a_late_answer_is_not_taken_for_the_new_text,
        a_crashed_server_is_restarted,
        a_warm_server_hears_of_changes_on_disk,
        the_servers_requests_are_answered,
        notes_are_bounded,
        one_edit_shows_a_server_only_so_much,
        odd_paths_survive_as_uris,
        threads_share_one_server,
        only_a_real_edit_inside_the_root_starts_a_server,
        dropping_the_pool_ends_servers_and_their_children,
        complete::a_project_that_did_not_load_is_not_clean,
        complete::a_file_that_the_server_passed_over_is_not_clean,
        complete::pushed_and_pulled_diagnostics_are_joined,
        complete::every_source_of_pulled_diagnostics_is_asked,
        complete::checks_that_run_on_a_save_are_awaited,
        complete::a_lone_cr_does_not_shift_lines,
        complete::a_program_that_does_not_start_is_quoted,
        complete::gopls_is_told_not_to_delay,
        complete::rust_analyzer_gets_each_crates_folder_and_no_blame_for_out_dir,
        settings::the_users_settings_choose_the_server,
        settings::a_server_is_told_of_the_virtual_environment,
        settings::bad_settings_cost_a_note,
        settings::the_project_supplies_no_settings,
        #[cfg(unix)]
        settings::the_project_supplies_no_program,
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

/// A project folder and, beside it, the log of its mock servers.
struct Scene(TempDir);

impl Scene {
    fn new() -> Self {
        let scene = Self(TempDir::new().unwrap());
        fs::create_dir(scene.root()).unwrap();
        scene
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    fn root(&self) -> PathBuf {
        self.path("project")
    }

    fn command(&self, mode: &str) -> [String; 4] {
        let text = |path: PathBuf| path.to_str().unwrap().to_owned();
        [text(env::current_exe().unwrap()), "--mock".into(), mode.into(), text(self.path("log"))]
    }

    /// The project, with `.x` files served in `mode`.
    fn project(&self, mode: &str, budget: Duration) -> Project {
        Project::new(&self.root(), Lsp::new().server(["x"], self.command(mode)).budget(budget))
    }

    fn log(&self) -> Vec<Value> {
        mock::entries(&self.path("log"))
    }

    fn started(&self) -> Vec<u64> {
        self.log().iter().filter_map(|entry| entry["pid"].as_u64()).collect()
    }

    fn params_of(&self, method: &str) -> Vec<Value> {
        let calls = self.log().into_iter().filter(|entry| entry["method"] == method);
        calls.map(|mut call| call["params"].take()).collect()
    }
}

fn diagnostics_arrive_however_they_are_sent() {
    for mode in ["push", "unversioned", "pull", "registering", "cancelling", "loading"] {
        let scene = Scene::new();
        let project = scene.project(mode, AMPLE);
        let notes = project.edit("a.x", "fine\nBAD one\nODD\nHINT\nBAD two\n").unwrap();
        let note = |line, text| json!({"path":"a.x", "line":line, "message":text, "source":"mock"});
        let errors = [note(2, "BAD one"), note(5, "BAD two")];
        assert_eq!(
            json!(notes),
            json!({"errors": errors, "warnings": [note(3, "ODD")], "older": 0}),
            "{mode}"
        );
        assert_eq!(project.edit("a.x", "fine\n"), Ok(LspNotes::default()), "{mode}");
        assert_eq!(project.errors_after("a.x", "BAD\n"), [1], "{mode}");
        assert_eq!(scene.started().len(), 1, "{mode} stays warm");
    }
}

fn older_diagnostics_are_only_counted() {
    for mode in ["push", "unversioned", "pull"] {
        let scene = Scene::new();
        let project = scene.project(mode, AMPLE);
        assert_eq!(project.errors_after("a.x", "BAD\nfine\nODD\nBAD twice\n"), [1, 4], "{mode}");
        let notes = project.edit("a.x", "top\nBAD\nBAD twice\nfine\nODD\nBAD twice\n").unwrap();
        let lines = Vec::from_iter(notes.errors.iter().map(|note| note.line));
        assert_eq!((lines, notes.warnings.len(), notes.older), (vec![3], 0, 3), "{mode}");
    }
}

/// `Project::edit` itself checks that the edit succeeded and reached the disk.
fn a_failing_server_costs_a_note() {
    // More than a pipe holds, so that writing to a server that does not read would block.
    let text = format!("BAD\n{}\n", "long ".repeat(100_000));
    for (mode, budget, why) in [
        ("stillborn", AMPLE, "exited before it answered"),
        ("unwilling", AMPLE, "refused: no licence"),
        ("refusing", AMPLE, r#"refused: no project, after "no compiler""#),
        ("banner", AMPLE, "not LSP"),
        ("not-json", AMPLE, "not LSP"),
        ("malformed", AMPLE, "not LSP"),
        ("endless-header", AMPLE, "not LSP"),
        ("oversized", AMPLE, "99999999999 bytes"),
        ("pestering", AMPLE, "stopped reading its input"),
        ("mute", SHORT, "did not answer in time"),
        ("slow", SHORT, "did not answer in time"),
        ("deaf", SHORT, "did not answer in time"),
        ("flooding", SHORT, "did not answer in time"),
    ] {
        let scene = Scene::new();
        let note = scene.project(mode, budget).edit("a.x", &text).unwrap_err();
        assert!(note.contains(why), "{mode}: {note}");
        assert_eq!(scene.started().len(), 1, "{mode}");
        assert_ended(&scene.started());
    }

    let scene = Scene::new();
    let lsp = Lsp::new().server(["x"], ["hledit-absent-server"]).server(["c"], [""; 0]);
    let project = Project::new(&scene.root(), lsp);
    assert!(project.edit("a.x", "1\n").unwrap_err().contains("hledit-absent-server was not found"));
    for name in ["a.unheard-of", "no-extension", "turned-off.c"] {
        assert!(project.edit(name, "1\n").unwrap_err().contains("no language server"), "{name}");
    }
}

fn a_slow_server_costs_only_its_own_files() {
    let scene = Scene::new();
    let lsp = Lsp::new().server(["x"], scene.command("push")).server(["y"], scene.command("mute"));
    let project = Project::new(&scene.root(), lsp.budget(SHORT));
    let outcomes = project.edit_all(&[("a.y", "BAD\n"), ("b.x", "BAD\n"), ("c.x", "WITHHOLD\n")]);
    assert!(outcomes[0].as_ref().unwrap_err().contains("in time"));
    assert_eq!(outcomes[1].as_ref().unwrap().errors[0].path, "b.x");
    assert!(outcomes[2].as_ref().unwrap_err().contains("in time"));
}

fn a_server_that_stays_silent_is_replaced() {
    let scene = Scene::new();
    let project = scene.project("mute", SHORT);
    for (text, started) in [("1\n", 1), ("2\n", 1), ("3\n", 2)] {
        project.edit("a.x", text).unwrap_err();
        assert_eq!(scene.started().len(), started);
    }
    assert_ended(&scene.started()[..1]);
}

fn a_late_answer_is_not_taken_for_the_new_text() {
    let scene = Scene::new();
    let project = scene.project("push", SHORT);
    project.edit("a.x", "BAD WITHHOLD\n").unwrap_err();
    assert!(project.edit("a.x", "fine\n").unwrap_err().contains("in time"));
    assert_eq!(project.errors_after("a.x", "fine\nBAD\n"), [2]);
    assert_eq!(scene.started().len(), 1);

    // Without versions, only a new server can be believed.
    let scene = Scene::new();
    let project = scene.project("unversioned", SHORT);
    project.edit("a.x", "BAD WITHHOLD\n").unwrap_err();
    assert_eq!(project.errors_after("a.x", "fine\nBAD\n"), [2]);
    assert_eq!(scene.started().len(), 2);
}

fn a_crashed_server_is_restarted() {
    let scene = Scene::new();
    let project = scene.project("push", AMPLE);
    assert_eq!(project.errors_after("a.x", "BAD\n"), [1]);
    assert!(project.edit("a.x", "CRASH\n").unwrap_err().contains("exited"));
    assert_eq!(project.errors_after("a.x", "fine\nBAD\n"), [2]);
}

fn a_warm_server_hears_of_changes_on_disk() {
    let scene = Scene::new();
    let write = |name, text| fs::write(scene.root().join(name), text).unwrap();
    for name in ["changed", "deleted", "untouched"] {
        write(name, "1");
    }
    let project = scene.project("push", AMPLE);
    project.edit("a.x", "1\n").unwrap();
    write("changed", "22");
    write("created", "1");
    fs::remove_file(scene.root().join("deleted")).unwrap();
    project.edit("a.x", "22\n").unwrap();

    let [told] = &scene.params_of("workspace/didChangeWatchedFiles")[..] else { panic!() };
    let events = told["changes"].as_array().unwrap().iter().map(|event| {
        format!("{} {}", event["uri"].as_str().unwrap().rsplit('/').next().unwrap(), event["type"])
    });
    let mut events: Vec<_> = events.collect();
    events.sort();
    assert_eq!(events, ["a.x 2", "changed 2", "created 1", "deleted 3"]);
}

fn the_servers_requests_are_answered() {
    let scene = Scene::new();
    let project = scene.project("inquisitive", AMPLE);
    assert_eq!(project.errors_after("a.x", "BAD\n"), [1]);
    let answers: Vec<_> = scene.log().into_iter().filter(|m| m["method"].is_null()).collect();
    let answer = |id: Value| answers.iter().find(|answer| answer["id"] == id).unwrap();
    assert_eq!(answer(json!(1))["result"], json!([null, null]));
    assert_eq!(answer(json!("edit"))["result"], json!({"applied": false}));
    assert_eq!(answer(json!("new"))["error"]["code"], -32601);
}

fn notes_are_bounded() {
    let scene = Scene::new();
    let text = format!("BAD{}\n{}ODD EOF\n", "é".repeat(5000), "BAD\n".repeat(99));
    let notes = scene.project("push", AMPLE).edit("a.x", &text).unwrap();
    assert_eq!(notes.errors[0].message, format!("BAD{}…", "é".repeat(496)));
    let [rest] = &notes.errors[20..] else { panic!("{} errors", notes.errors.len()) };
    assert_eq!((rest.line, rest.message.as_str()), (21, "80 more from this line on"));
    assert_eq!(notes.warnings[0].line, 101);
}

fn one_edit_shows_a_server_only_so_much() {
    let scene = Scene::new();
    let names: Vec<_> = (0..51).map(|number| format!("{number:02}.x")).collect();
    let files: Vec<_> = names.iter().map(|name| (name.as_str(), "BAD\n")).collect();
    let outcomes = scene.project("pull", AMPLE).edit_all(&files);
    for (name, outcome) in names.iter().zip(&outcomes).take(50) {
        assert_eq!(&outcome.as_ref().unwrap().errors[0].path, name);
    }
    assert!(outcomes[50].as_ref().unwrap_err().contains("at most 50 files"));
}

fn odd_paths_survive_as_uris() {
    let scene = Scene::new();
    assert_eq!(scene.project("respelling", AMPLE).errors_after("a b#c%41é.x", "BAD\n"), [1]);
    let opened = &scene.params_of("textDocument/didOpen")[0]["textDocument"];
    assert!(opened["uri"].as_str().unwrap().ends_with("/project/a%20b%23c%2541%C3%A9.x"));
}

fn threads_share_one_server() {
    let scene = Scene::new();
    let project = &scene.project("push", AMPLE);
    thread::scope(|scope| {
        for line in 1..=4 {
            let (name, text) = (format!("{line}.x"), "fine\n".repeat(line - 1) + "BAD\n");
            scope.spawn(move || assert_eq!(project.errors_after(&name, &text), [line]));
        }
    });
    assert_eq!(scene.started().len(), 1);
}

fn only_a_real_edit_inside_the_root_starts_a_server() {
    let scene = Scene::new();
    let lsp = Lsp::new().server(["x"], scene.command("push")).budget(AMPLE);
    let editor = Fs::new().cwd(scene.root()).unconfined().store(Store::memory()).with_lsp(lsp);
    let edit = |name: &str, dry_run: bool| {
        fs::write(scene.root().join(name), "fine\n").unwrap();
        let tag = editor.read(name).unwrap()[0].file_hash;
        let target = json!({"path": name, "file_hash": tag, "ops": "replace 1:\n+BAD"});
        editor.edit(json!({"targets": [target], "dry_run": dry_run})).unwrap().remove(0)
    };
    assert_eq!(edit("a.x", true).lsp_notes, None);
    assert_eq!(edit("../a.x", false).warnings, ["no LSP notes: the file is outside the root"]);
    assert!(scene.started().is_empty());
    assert_eq!(edit("a.x", false).lsp_notes.unwrap().errors.len(), 1);
}

fn dropping_the_pool_ends_servers_and_their_children() {
    let scene = Scene::new();
    let project = scene.project(if cfg!(unix) { "parent" } else { "push" }, AMPLE);
    project.edit("a.x", "fine\n").unwrap();
    let started = scene.started();
    let running = project::processes().into_iter().filter(|[id, ..]| started.contains(id));
    assert_eq!(running.count(), if cfg!(unix) { 2 } else { 0 });
    drop(project);
    assert_ended(&started);
}
