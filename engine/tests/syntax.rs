//! Edits that know the language, through the library and on real files.

#![cfg(feature = "syntax")]

use hledit_engine::{EditBatchError, EditResult, Fs, Part, ReadRequest, Store};
use serde_json::{Value, json};
use tempfile::TempDir;

struct Project {
    folder: TempDir,
    fs: Fs,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let project = Self { fs: Fs::new().cwd(folder.path()).store(Store::memory()), folder };
        files.iter().for_each(|(name, text)| project.put(name, text));
        project
    }

    fn put(&self, name: &str, text: &str) {
        std::fs::write(self.folder.path().join(name), text).unwrap();
    }

    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    /// `arguments`, with the path and the current tag of the file `name`.
    fn tagged(&self, name: &str, mut arguments: Value) -> Value {
        arguments["path"] = json!(name);
        arguments["file_hash"] = json!(self.fs.read(name).unwrap()[0].file_hash);
        arguments
    }

    fn warnings(&self, arguments: Value) -> String {
        self.fs.edit(arguments).unwrap()[0].warnings.join("\n")
    }

    fn rewrite(&self, pat: &str, out: &str) -> Result<Vec<EditResult>, EditBatchError> {
        self.fs.edit(json!({"ast": {"ops": [{"pat": pat, "out": out}], "paths": ["."]}}))
    }
}

#[test]
fn a_block_is_found_in_the_tagged_version_and_carried() {
    let project = Project::new(&[("a.py", "def f():\n    return 1\nx = 2\n")]);
    let arguments = project.tagged("a.py", json!({"ops": "delete block 1"}));
    project.put("a.py", "import os\ndef f():\n    return 1\nx = 2\n");
    let warnings = project.warnings(arguments);
    assert!(warnings.contains("recovered") && warnings.contains("1..2"), "{warnings}");
    assert_eq!(project.text("a.py"), "import os\nx = 2\n");
}

#[test]
fn only_ops_that_are_not_verbatim_are_repaired() {
    let (ops, as_written) = ("replace 2:\n+2\n+]", "[\n2\n]\n]\n");
    for (arguments, says, want) in [
        (json!({"ops": ops}), "repaired", "[\n2\n]\n"),
        (json!({"ops": ops, "verbatim": true}), "syntax error", as_written),
        (json!({"old_string": "1", "new_string": "2\n]"}), "syntax error", as_written),
    ] {
        let project = Project::new(&[("a.json", "[\n1\n]\n")]);
        let warnings = project.warnings(project.tagged("a.json", arguments));
        assert!(warnings.contains(says), "{warnings}");
        assert_eq!(project.text("a.json"), want);
    }
}

#[test]
fn a_dry_run_is_probed() {
    let project = Project::new(&[("a.js", "a();\nb();\n")]);
    let arguments = project.tagged("a.js", json!({"ops": "replace 2:\n+b(;", "dry_run": true}));
    assert!(project.warnings(arguments).contains("introduced a syntax error near line 2"));
    assert_eq!(project.text("a.js"), "a();\nb();\n");
}

#[test]
fn a_rewrite_changes_code_in_each_language_and_rolls_back() {
    let script = "f(1);\r\n// f(2)\r\n";
    let project = Project::new(&[("a.js", script), ("b.py", "f(3)"), ("c.md", "f(4)\n")]);
    assert_eq!(project.rewrite("f($A)", "g(\n  $A)").unwrap().len(), 2);
    assert_eq!(project.text("a.js"), "g(\r\n  1);\r\n// f(2)\r\n");
    assert_eq!(project.text("b.py"), "g(\n  3)");
    assert_eq!(project.text("c.md"), "f(4)\n");
    project.fs.rollback("a.js").unwrap();
    assert_eq!(project.text("a.js"), script);
}

#[test]
fn a_rewrite_that_breaks_the_file_warns() {
    let project = Project::new(&[("a.js", "f(1);\n")]);
    let results = project.rewrite("f($A)", "g($A").unwrap();
    assert!(results[0].warnings.concat().contains("introduced a syntax error"));
}

#[test]
fn users_of_a_name_are_sought_in_the_whole_working_tree() {
    let project = Project::new(&[(".git", ""), ("b.ts", "import { f } from './lib/a'\n")]);
    std::fs::create_dir(project.folder.path().join("lib")).unwrap();
    project.put("lib/a.ts", "export let f\n");
    let below = project.fs.clone().cwd(project.folder.path().join("lib")).unconfined();
    let edit = json!({"paths": ["a.ts"], "old_string": "let f", "new_string": "let g"});
    assert!(below.edit(edit).unwrap()[0].warnings.concat().contains("b.ts:1"));
}

#[test]
fn a_part_that_does_not_parse_is_named() {
    let project = Project::new(&[("a.js", "function f() {}\nlet a = {{ (\n1,\nfunction g() {\n")]);
    for path in [".", "a.js"] {
        let results = project.fs.read(ReadRequest::new([path]).part(Part::Outline)).unwrap();
        assert!(results[0].notices[0].message.ends_with("does not parse: a.js"), "{results:?}");
    }
}

#[test]
fn a_call_with_no_list_of_arguments_is_named() {
    for (name, other) in [("a.py", "f(x for x in y)"), ("a.rb", "f 1"), ("a.lua", "f'x'")] {
        let project = Project::new(&[(name, &format!("f(1)\nh(f)\n{other}\n"))]);
        let warnings = project.rewrite("f($A)", "print($A)").unwrap()[0].warnings.concat();
        assert!(warnings.ends_with("in parentheses, at line 3"), "{name}: {warnings}");
    }
}
