//! Links a release build for Linux with glibc as a static, position-independent program with packed
//! relocations. A small call is mostly start-up, and this saves a third of that.
//!
//! It is done here, and not with `crt-static`, because `cargo install` takes no flags from a package.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let var = |name| env::var(name).unwrap_or_default();
    if var("PROFILE") != "release"
        || var("TARGET") != var("HOST")
        || !var("HOST").ends_with("-linux-gnu")
    {
        return Ok(());
    }
    // rustc asks for these shared libraries by name, and the linker finds these scripts first.
    let folder = PathBuf::from(var("OUT_DIR"));
    for library in ["libc.so", "libm.so", "libgcc_s.so"] {
        fs::write(folder.join(library), "GROUP(-l:libc.a -l:libm.a -lgcc -lgcc_eh)")?;
    }
    let search = format!("-L{}", folder.display());
    let arguments = [&search, "-static-pie", "-Wl,-z,pack-relative-relocs"];

    // It takes glibc 2.36 and its static archive. Without them the usual link is right, only slower.
    let trial = folder.join("trial");
    fs::write(trial.with_extension("rs"), "fn main() {}")?;
    let mut rustc = Command::new(var("RUSTC"));
    rustc.arg(trial.with_extension("rs")).arg("-o").arg(&trial);
    rustc.args(arguments.map(|argument| format!("-Clink-arg={argument}")));
    if rustc.output()?.status.success() && Command::new(trial).output()?.status.success() {
        arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    }
    Ok(())
}
