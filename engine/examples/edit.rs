//! Reads a file, edits it after another writer has changed it, and undoes the edit.
//!
//! Run it with `cargo run -p hledit-engine --example edit`.

use hledit_engine::{Fs, Store, ToText, WriteRequest};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let project = tempfile::tempdir()?;
    let fs = Fs::new().cwd(project.path()).store(Store::memory());
    let source = "fn main() {\n    println!(\"hi\");\n}\n";
    fs.write(WriteRequest::new("main.rs", source))?;

    let read = fs.read("main.rs")?;
    println!("{}", read.to_text());

    // The tag is stale from here on, and the edit still lands on the lines that were read.
    std::fs::write(project.path().join("main.rs"), format!("//! Greets.\n\n{source}"))?;
    let results = fs.edit(serde_json::json!({"targets": [{
        "path": "main.rs",
        "file_hash": read[0].file_hash,
        "ops": "replace 2:\n+    greet();\ninsert tail:\n+\n+fn greet() {\n+    println!(\"hello\");\n+}",
    }]}))?;
    println!("{}\n{}", results.to_text(), results[0].diff.as_deref().unwrap_or("no change"));

    println!("{}", fs.rollback("main.rs")?.to_text());
    Ok(())
}
