//! The `hledit` command: arguments in, text out. All editing is in `hledit-engine`.

mod anchor_verbs;
mod args;
mod host_verbs;
#[cfg(feature = "mcp")]
mod mcp;
mod output;
mod patch_verbs;
mod tag_verbs;

use std::env;
use std::process::ExitCode;

fn main() -> ExitCode {
    let args = patch_verbs::with_implied_verb(env::args_os().collect());
    let words = args.get(1..).unwrap_or_default();
    let status = host_verbs::try_hook(words).or_else(|| anchor_verbs::run(words));
    ExitCode::from(status.unwrap_or_else(|| tag_verbs::run(args)))
}
