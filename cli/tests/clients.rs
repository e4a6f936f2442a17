//! What the Python and TypeScript clients count on.

mod support;

use support::Project;

#[test]
fn each_option_of_the_clients_is_a_flag_of_its_verb() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../packages/python/hledit/types.py");
    let (types, project) = (std::fs::read_to_string(path).unwrap(), Project::new());
    let classes = types.split("\nclass ").filter_map(|class| class.split_once("Options("));
    let mut checked = 0;
    for (name, body) in classes {
        let verb = name.to_lowercase().replace("patch", "apply-patch");
        let help = |flag: &str| project.run(&[&verb, flag, "--help"], "");
        let fields = body.lines().filter(|line| !line.contains("\"\"\""));
        for (key, annotation) in fields.filter_map(|line| line.trim().split_once(": ")) {
            let value = if annotation == "bool" { "" } else { "=1" };
            let output = help(&format!("--{}{value}", key.replace('_', "-")));
            let error = String::from_utf8_lossy(&output.stderr);
            // A flag that takes only some words refuses the value, which shows that it exists.
            assert!(output.status.success() || error.contains("for '--"), "{verb} {key}: {error}");
            checked += 1;
        }
        assert!(!help("--no-such-flag").status.success(), "{verb}");
    }
    assert!(checked > 20);
}
