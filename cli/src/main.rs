//! The `hledit` command.

fn main() {}
