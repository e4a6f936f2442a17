//! Every example of SPEC.md, run on our binary.

use hledit_conformance::{Level, Options, list, run};

fn options() -> Options {
    let mut options = Options::new(env!("CARGO_BIN_EXE_hledit"));
    options.parser = cfg!(feature = "syntax");
    options.without.extend((!cfg!(feature = "mcp")).then(|| "mcp".into()));
    options
}

fn passes(level: Level) {
    let mut options = options();
    options.levels = vec![level];
    options.without.insert("large".into());
    let report = run(&options);
    assert!(report.is_success(), "{report}");
}

#[test]
fn compatible() {
    passes(Level::Compatible);
}

#[test]
fn strict() {
    passes(Level::Strict);
}

#[test]
fn tag() {
    passes(Level::Tag);
}

#[test]
fn patch() {
    passes(Level::Patch);
}

#[test]
#[ignore = "takes gigabytes of memory; .ci/run runs it"]
fn large() {
    let mut small = options();
    small.without.insert("large".into());
    let (small, mut options) = (list(&small), options());
    options.run = list(&options).into_iter().filter(|name| !small.contains(name)).collect();
    options.jobs = 1;
    let report = run(&options);
    assert!(report.is_success(), "{report}");
}
