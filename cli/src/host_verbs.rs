//! `hledit setup` and `hledit hook`.

use std::ffi::OsString;
use std::fmt::Write as _;
use std::io::{self, Read, Write};

use clap::Args;
use clap::builder::PossibleValuesParser;
use hledit_hosts::{Action, HOSTS, Outcome, Setup, SetupError, State};
use serde_json::{Value, json};

use crate::output::{self, FAILED, Format};

#[derive(Args)]
pub struct SetupArgs {
    /// With none, lists the hosts that are found, and the state of each
    #[arg(value_parser = PossibleValuesParser::new(HOSTS.map(|host| host.name)))]
    host: Option<String>,
    /// Show the diff, and write nothing
    #[arg(long, requires = "host")]
    dry_run: bool,
    /// Write nothing, and exit 1 unless the guard would run
    #[arg(long, conflicts_with_all = ["dry_run", "remove"])]
    check: bool,
    /// Take out what the setup added
    #[arg(long, requires = "host")]
    remove: bool,
    /// Register the MCP server too. It is never approved for you
    #[arg(long, requires = "host", conflicts_with = "check")]
    mcp: bool,
    /// For headless use of Codex: record that you trust the hooks
    #[arg(long, requires = "host", conflicts_with = "check")]
    trust: bool,
}

/// Answers a hook, unless `args` are another verb or ask for help. The parser of the other verbs
/// is kept out of this, since its exit status for a slip would make the host block the edit.
pub fn try_hook(args: &[OsString]) -> Option<u8> {
    let (verb, rest) = args.split_first()?;
    let wants_help = rest.iter().any(|it| it == "--help" || it == "-h");
    (verb == "hook" && !wants_help).then(|| hook(rest.first().and_then(|it| it.to_str())))
}

pub fn hook(host: Option<&str>) -> u8 {
    let Some(host) = host.and_then(hledit_hosts::named) else {
        let names = HOSTS.map(|host| host.name).join(", ");
        _ = writeln!(io::stderr(), "hledit hook: expected one of {names}");
        return 0;
    };
    let mut input = Vec::new();
    let answer =
        io::stdin().read_to_end(&mut input).ok().and_then(|_| hledit_hosts::answer(host, &input));
    answer.into_iter().for_each(|answer| _ = output::write(&(answer + "\n")));
    0
}

/// What to print as text and as JSON, and whether all is well.
type Report = (String, Value, bool);

/// The exit status, or what is wrong with the command line.
pub fn setup(args: &SetupArgs, guide: &str, format: Format) -> Result<u8, &'static str> {
    if args.mcp && !cfg!(feature = "mcp") {
        return Err("this build has no MCP server");
    }
    let report = match args.host.as_deref().and_then(hledit_hosts::named) {
        Some(host) if !args.check => {
            Setup::new(host, guide).and_then(|it| change(args, host.name, &it))
        }
        _ => states(args, guide),
    };
    let (text, mut fields, ok) = report.unwrap_or_else(|error| {
        let fields = json!({"error": "invalid", "message": error.to_string()});
        (format!("error[invalid]: {error}\n"), fields, false)
    });
    fields["ok"] = ok.into();
    let text = if matches!(format, Format::Json) { format!("{fields}\n") } else { text };
    Ok(output::finish(&output::safe_for(&io::stdout(), text), if ok { 0 } else { FAILED }))
}

fn states(args: &SetupArgs, guide: &str) -> Result<Report, SetupError> {
    let (mut text, mut hosts) = (String::new(), Vec::new());
    for host in HOSTS {
        let (name, setup) = (host.name, Setup::new(host, guide)?);
        if !args.host.as_ref().map_or_else(|| setup.is_found(), |named| named == name) {
            continue;
        }
        let (state, reasons) = match setup.state() {
            Ok(State::Guarded) => ("guarded", Vec::new()),
            Ok(State::NotSetUp) => ("not set up", vec![format!("run `hledit setup {name}`")]),
            Ok(State::Hindered(reasons)) => ("not guarded", reasons),
            Err(error) => ("not guarded", vec![error.to_string()]),
        };
        let colon = if reasons.is_empty() { "" } else { ": " };
        _ = writeln!(text, "{name:9} {state}{colon}{}", reasons.join("; "));
        hosts.push(json!({"host": name, "guarded": reasons.is_empty(), "reasons": reasons}));
    }
    if hosts.is_empty() {
        text = format!("No host was found. hledit knows {}.\n", HOSTS.map(|it| it.name).join(", "));
    }
    let are_guarded = !hosts.is_empty() && hosts.iter().all(|host| host["guarded"] == true);
    Ok((text, json!({"hosts": hosts}), are_guarded || !args.check))
}

fn change(args: &SetupArgs, name: &str, setup: &Setup) -> Result<Report, SetupError> {
    let outcome = if args.remove { setup.remove() } else { setup.install(args.mcp, args.trust) }?;
    if !args.dry_run {
        outcome.apply()?;
    }
    let Outcome { changes, obstacles, notes, .. } = &outcome;
    let mut text = String::new();
    for change in changes {
        let action = match change.action() {
            Action::Created => "created",
            Action::Changed => "changed",
            Action::Removed => "removed",
        };
        text += &if args.dry_run {
            change.diff()
        } else {
            format!("{action} {}\n", change.path.display())
        };
    }
    notes.iter().for_each(|note| _ = writeln!(text, "note: {note}"));
    obstacles.iter().for_each(|it| _ = writeln!(text, "warning: the guard will not run yet. {it}"));
    if changes.is_empty() {
        text += "Nothing to change.\n";
    } else if args.dry_run {
        text += "This was a dry run. Nothing was written.\n";
    } else if !args.remove && obstacles.is_empty() {
        _ = writeln!(text, "hledit guards {name}'s editor from its next start.");
    }
    let changes = changes.iter().map(|it| {
        json!({"path": it.path.to_string_lossy(), "action": it.action(), "diff": args.dry_run.then(|| it.diff())})
    });
    let fields =
        json!({"changes": Vec::from_iter(changes), "obstacles": obstacles, "notes": notes});
    Ok((text, fields, true))
}
