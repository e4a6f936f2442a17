//! LSP notes from the real servers of the built-in table. `.ci/lsp` installs them and runs this.

#![cfg(unix)]

#[path = "lsp/project.rs"]
mod project;

use std::fs;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use hledit_engine::Lsp;

use project::{Project, assert_ended, processes};

/// The tests take turns, so that each child of this process belongs to the one that runs.
static TURN: Mutex<()> = Mutex::new(());

struct Case {
    /// Files that make the folder a project.
    manifest: &'static [(&'static str, &'static str)],
    /// Defines `answer`, whose type is where `TYPE` stands.
    library: (&'static str, &'static str),
    /// Stores `answer` on its line 3, in a variable whose type is where `TYPE` stands.
    user: (&'static str, &'static str),
    types: [&'static str; 2],
}

fn servers() -> Vec<u64> {
    let me = u64::from(std::process::id());
    let leaders =
        processes().into_iter().filter(|&[id, parent, group]| parent == me && id == group);
    leaders.map(|[id, ..]| id).collect()
}

fn check(Case { manifest, library, user, types: [first, second] }: Case) {
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let folder = tempfile::Builder::new().prefix("a b#c%41é").tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    manifest.iter().for_each(|(name, text)| write(name, text));
    write(library.0, &library.1.replace("TYPE", first));
    write(user.0, &user.1.replace("TYPE", first));
    let project = Project::new(folder.path(), Lsp::new().budget(Duration::from_secs(120)));
    let errors_with = |name| project.errors_after(user.0, &user.1.replace("TYPE", name));

    assert_eq!(errors_with(second), [3], "the edit makes a type error");
    let warm = servers();
    assert_eq!(warm.len(), 1);
    assert_eq!(errors_with(first), [0; 0], "the next edit clears it");
    write(library.0, &library.1.replace("TYPE", second));
    assert_eq!(errors_with(second), [0; 0], "the library was changed on disk to fit");
    project.edit(library.0, &library.1.replace("TYPE", first)).unwrap();
    write(library.0, &library.1.replace("TYPE", second));
    assert_eq!(errors_with(first), [3], "the disk also overrules an earlier edit");
    assert_eq!(servers(), warm);

    drop(project);
    assert_ended(&warm);
}

#[test]
#[ignore = "needs clangd"]
fn clangd() {
    check(Case {
        manifest: &[],
        library: ("library.hpp", "TYPE answer();\n"),
        user: ("user.cpp", "#include \"library.hpp\"\n\nTYPE kept = answer();\n"),
        types: ["int", "char *"],
    });
}

#[test]
#[ignore = "needs pyright"]
fn pyright() {
    check(Case {
        manifest: &[],
        library: ("library.py", "def answer() -> TYPE: ...\n"),
        user: ("user.py", "from library import answer\n\nkept: TYPE = answer()\n"),
        types: ["int", "str"],
    });
}

#[test]
#[ignore = "needs TypeScript 7"]
fn typescript() {
    check(Case {
        manifest: &[("tsconfig.json", "{}")],
        library: ("library.ts", "export declare const answer: TYPE;\n"),
        user: (
            "user.ts",
            "import { answer } from './library';\n\nexport const kept: TYPE = answer;\n",
        ),
        types: ["number", "string"],
    });
}

#[test]
#[ignore = "needs gopls and go"]
fn gopls() {
    check(Case {
        manifest: &[("go.mod", "module example\n\ngo 1.20\n")],
        library: ("library.go", "package example\n\nvar answer TYPE\n"),
        user: ("user.go", "package example\n\nvar Kept TYPE = answer\n"),
        types: ["int", "string"],
    });
}

#[test]
#[ignore = "needs rust-analyzer"]
fn rust_analyzer() {
    check(Case {
        manifest: &[(
            "Cargo.toml",
            "[package]\nname = 'a'\nedition = '2021'\n[lib]\npath = 'user.rs'\n",
        )],
        library: ("library.rs", "pub fn answer() -> TYPE { loop {} }\n"),
        user: ("user.rs", "mod library;\n\npub fn kept() -> TYPE { library::answer() }\n"),
        types: ["u8", "bool"],
    });
}
