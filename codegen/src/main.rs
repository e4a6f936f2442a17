//! `cargo run -p hledit-codegen` writes the files that are made from the engine's requests and
//! results: the MCP tool list, and the types of the Python and TypeScript clients.

mod clients;
#[cfg(test)]
mod contract;
mod mcp;
mod python;
mod record;
mod typescript;

use std::path::{Path, PathBuf};
use std::{fs, io};

fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn generated() -> [(&'static str, String); 3] {
    let records = clients::records();
    [
        ("cli/src/mcp/tools.json", mcp::tools()),
        ("packages/python/hledit/types.py", python::module(&records)),
        ("packages/npm/src/types.ts", typescript::module(&records)),
    ]
}

fn main() -> io::Result<()> {
    for (path, text) in generated() {
        // A file that is written again makes Cargo rebuild what includes it.
        if !fs::read_to_string(in_checkout(path)).is_ok_and(|old| old == text) {
            fs::write(in_checkout(path), text)?;
            println!("wrote {path}");
        }
    }
    Ok(())
}

#[test]
fn no_generated_file_is_stale() {
    for (path, text) in generated() {
        let is_fresh = fs::read_to_string(in_checkout(path)).is_ok_and(|old| old == text);
        assert!(is_fresh, "{path} is stale: run `cargo run -p hledit-codegen`");
    }
}
