//! The command line's grammar and help. A verb's flags stand beside the request that they make.
//! The clients pass an option as the flag of the same name, so a flag named otherwise has an alias.

mod edit;
mod grep;
mod read;
pub mod shared;
mod whole;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::error::{ContextKind, ErrorKind};
use clap::{Args, CommandFactory, Parser, Subcommand};

use crate::output::MISUSED;
use shared::LspFlag;

/// The file editor that a coding agent can trust: read lines with a tag, then edit against that tag.
#[derive(Parser)]
#[command(
    name = "hledit",
    bin_name = "hledit",
    after_help = "`hledit guide` prints all that an agent needs; `hledit help VERB` has an example of each verb."
)]
pub struct Cli {
    #[command(subcommand)]
    pub verb: Option<Verb>,
    /// Print one JSON object instead of text
    #[arg(long, global = true)]
    pub json: bool,
    /// Start relative paths in DIR, and reach nothing outside it
    #[arg(long, global = true, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// Neither read nor write what GLOB matches, in .gitignore syntax; '!GLOB' lifts a default
    #[arg(long, global = true, value_name = "GLOB")]
    pub deny: Vec<String>,
    /// The files' encoding, such as windows-1252; UTF-16 is known by its BOM
    #[arg(long, global = true, value_name = "LABEL")]
    pub encoding: Option<String>,
    /// Write into the file itself: for a hard link, a bind mount, another user's file or an open log
    #[arg(long, global = true)]
    pub in_place: bool,
    /// Who makes the call; by default $HLEDIT_CALLER, or the conversation of a known agent host
    #[arg(long, global = true, value_name = "NAME")]
    pub caller: Option<String>,
    /// Let undo, diff and recovery from a crash reach recorded paths outside the working tree, or protected ones
    #[arg(long, global = true)]
    pub anywhere: bool,
}

#[derive(Subcommand)]
pub enum Verb {
    /// Print numbered lines under the header that an edit needs
    #[command(after_help = "Example:\n  hledit read src/main.rs --offset 40 --limit 20")]
    Read(read::Read),
    /// Search files and folders; each file gets a header
    #[command(after_help = "Example:\n  hledit grep 'fn \\w+_error' src --context 2")]
    Grep(grep::Grep),
    /// Change files: a patch or JSON on stdin, --old and --new, or --pat and --out
    #[command(
        after_help = "Examples:\n  hledit edit <<'EOF'\n  ¶greet.py#5D41402A\n  replace 2:\n  +    print(\"hello\")\n  EOF\n  hledit edit greet.py#5D41402A --old '\"hi\"' --new '\"hello\"'\n  hledit edit --pat 'log($A)' --out 'trace($A)' src"
    )]
    Edit(edit::Edit),
    /// Apply an apply_patch envelope, a unified diff or a Responses API operation, all or none
    #[command(after_help = "Example:\n  git diff main topic | hledit apply-patch")]
    ApplyPatch {
        /// The patch; by default it is read from stdin
        #[arg(allow_hyphen_values = true, value_parser = not_a_flag)]
        patch: Option<String>,
        #[command(flatten)]
        flags: ToolFlags,
    },
    /// Run one call of Anthropic's text editor tool, given as JSON on stdin
    #[command(
        after_help = "Example:\n  echo '{\"command\":\"view\",\"path\":\"greet.py\"}' | hledit text-editor"
    )]
    TextEditor(ToolFlags),
    /// Create a file from stdin, or overwrite one whose tag is given
    #[command(after_help = "Example:\n  echo 'target/' | hledit write .gitignore")]
    Write(whole::Write),
    /// Take back whole calls, and keep what anyone has done since
    #[command(
        after_help = "Examples:\n  hledit undo\n  hledit undo 3fa9c01b7e\n  hledit undo --since 3fa9c01b7e"
    )]
    Undo(whole::Undo),
    /// Show the net change of your calls, without what others wrote
    #[command(after_help = "Examples:\n  hledit diff\n  hledit diff --since 3fa9c01b7e src")]
    Diff(whole::Diff),
    /// List the recent calls, or the versions of a file that rollback can restore
    #[command(after_help = "Examples:\n  hledit history\n  hledit history greet.py")]
    History { path: Option<String> },
    /// Undo the last edit of a file, or restore a version
    #[command(after_help = "Example:\n  hledit rollback greet.py")]
    Rollback(whole::Rollback),
    /// Remove the stored versions of a file, or empty the store
    #[command(after_help = "Example:\n  hledit forget config/token.txt")]
    Forget {
        #[arg(required_unless_present = "all")]
        path: Option<String>,
        /// Remove every version and every call, of all folders
        #[arg(long, conflicts_with = "path")]
        all: bool,
    },
    /// Serve these verbs over MCP on stdio, confined to --root or the current folder
    #[cfg(feature = "mcp")]
    #[command(after_help = "Example:\n  hledit mcp --root ~/project")]
    Mcp {
        /// Which tools to offer
        #[arg(long, value_enum, default_value_t, value_name = "SET")]
        tools: crate::mcp::ToolSet,
        #[command(flatten)]
        lsp: LspFlag,
    },
    /// Guard the editor that an agent host already has
    #[command(
        after_help = "Examples:\n  hledit setup\n  hledit setup claude\n  hledit setup codex --dry-run"
    )]
    Setup(crate::host_verbs::SetupArgs),
    /// Answer the event on stdin; a host runs this once it is set up
    #[command(after_help = "Example:\n  hledit hook claude < event.json")]
    Hook { host: Option<String> },
    /// Print the instructions to give an agent
    #[command(after_help = "Example:\n  hledit guide >> AGENTS.md")]
    Guide,
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(hledit completions bash)")]
    Completions { shell: clap_complete::Shell },
    #[command(flatten)]
    Anchor(AnchorVerb),
}

#[derive(Args)]
pub struct ToolFlags {
    /// Show the diff, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub lsp: LspFlag,
}

/// A unified diff starts with hyphens as a mistyped flag does, but has several lines.
fn not_a_flag(argument: &str) -> Result<String, &'static str> {
    match argument.starts_with("--") && !argument.contains('\n') {
        true => Err("this is no flag of this verb, and no patch"),
        false => Ok(argument.to_owned()),
    }
}

/// Here for help and completions; `anchor_verbs` reads their arguments.
#[derive(Subcommand)]
pub enum AnchorVerb {
    /// hledit 3.2: read lines with their anchors, as JSON
    #[command(override_usage = "hledit read-range FILE [--offset N] [--limit M]", help_template = ANCHOR_HELP, after_help = "Example:\n  hledit read-range main.go --offset 40 --limit 20")]
    ReadRange,
    /// hledit 3.2: search one file by an RE2 pattern, as JSON
    #[command(override_usage = "hledit search FILE PATTERN [--offset N] [--limit M] [--context N] [--literal] [--ignore-case]", help_template = ANCHOR_HELP, after_help = "Example:\n  hledit search main.go 'func\\s+main' --context 2")]
    Search,
    /// hledit 3.2: apply the anchored edits on stdin, all or none
    #[command(override_usage = "hledit batch [--check] FILE", help_template = ANCHOR_HELP, after_help = "Example:\n  echo '{\"edits\":[{\"op\":\"replace\",\"pos\":\"12#aB3\",\"lines\":[\"x := 1\"]}]}' | hledit batch main.go")]
    Batch,
    /// hledit 3.2: list the protocol's features, as JSON
    #[command(override_usage = "hledit capabilities", help_template = ANCHOR_HELP, after_help = "Example:\n  hledit capabilities")]
    Capabilities,
    /// Print the version
    #[command(override_usage = "hledit version", help_template = ANCHOR_HELP, after_help = "Example:\n  hledit version")]
    Version,
}

/// Leaves out the global flags, which these verbs do not take.
const ANCHOR_HELP: &str = "{about}\n\n{usage-heading} {usage}{after-help}";

/// The arguments, or the exit status once help or a usage error has been printed.
pub fn parse(args: Vec<OsString>) -> Result<Cli, u8> {
    let verb = args.get(1).and_then(|verb| verb.to_str()).map(str::to_owned);
    let parsed = Cli::try_parse_from(&args).map(|cli| with_every_deny(cli, &args));
    parsed.map_err(|error| match error.get(ContextKind::InvalidSubcommand) {
        Some(name) if error.kind() == ErrorKind::InvalidSubcommand => {
            misuse(None, &format!("unknown verb {:?}", name.to_string()))
        }
        // clap leaves the usage out for a bad value.
        _ if error.use_stderr() && error.get(ContextKind::Usage).is_none() => misuse(
            verb.as_deref(),
            error.to_string().trim_start_matches("error: ").lines().next().unwrap_or_default(),
        ),
        _ => {
            _ = error.print();
            if error.use_stderr() { MISUSED } else { 0 }
        }
    })
}

/// Reports a fault in the command line, with the usage of `verb`, and gives the exit status.
pub fn misuse(verb: Option<&str>, fault: &str) -> u8 {
    let mut command = Cli::command();
    command.build();
    let usage = match verb.and_then(|verb| command.find_subcommand_mut(verb)) {
        Some(verb) => verb.render_usage(),
        None => command.render_help(),
    };
    _ = writeln!(io::stderr(), "error: {fault}\n\n{usage}");
    MISUSED
}

/// clap lets the values of a flag after the verb replace those before it, which would drop a guard.
fn with_every_deny(mut cli: Cli, args: &[OsString]) -> Cli {
    if !cli.deny.is_empty() && args[1].as_encoded_bytes().starts_with(b"-") {
        let starts = (2..args.len()).filter_map(|end| Cli::try_parse_from(&args[..end]).ok());
        let before_verb = starts.take_while(|start| start.verb.is_none()).last();
        cli.deny.splice(..0, before_verb.into_iter().flat_map(|start| start.deny));
    }
    cli
}
