//! The verbs of hledit 3.2. Their arguments follow that protocol, not clap's conventions: flags
//! take one dash or two, and any other argument that starts with a dash is a positional.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use hledit_engine::Search;
use hledit_engine::anchor::{self, BatchMode};

use crate::args;
use crate::output::{self, FAILED};

/// The exit status, if `args` start with one of these verbs.
pub fn run(args: &[OsString]) -> Option<u8> {
    let (verb, rest) = args.split_first()?;
    let verb = verb.to_str()?;
    let response = match verb {
        "version" | "--version" | "-v" => Ok(format!("hledit {}\n", env!("CARGO_PKG_VERSION"))),
        "capabilities" => Ok(anchor::CAPABILITIES.to_owned()),
        // The protocol takes this for a file's name, so it asks for help only if there is no such file.
        _ if rest == ["--help"] && !Path::new("--help").exists() => return None,
        "read-range" => read_range(rest),
        "search" => search(rest),
        "batch" => batch(rest),
        _ => return None,
    };
    Some(match response {
        Ok(response) => output::write(&response).map_or(FAILED, |()| 0),
        Err(fault) => args::misuse(Some(verb), &fault),
    })
}

fn read_range(args: &[OsString]) -> Result<String, String> {
    let (flags, [file]) = parse(args, &["offset", "limit"])?;
    Ok(anchor::read_range(Path::new(file), flags.offset, flags.limit))
}

fn search(args: &[OsString]) -> Result<String, String> {
    let (flags, [file, pattern]) =
        parse(args, &["offset", "limit", "context", "literal", "ignore-case"])?;
    let search = Search::new(pattern.to_str().ok_or("the pattern is not UTF-8")?);
    let search =
        search.literal(flags.literal).ignore_case(flags.ignore_case).context(flags.context);
    Ok(anchor::search(Path::new(file), &search, flags.offset, flags.limit))
}

fn batch(args: &[OsString]) -> Result<String, String> {
    let (flags, [file]) = parse(args, &["check"])?;
    let request = output::read_stdin(anchor::MAX_BATCH_BYTES)?;
    let mode = if flags.check { BatchMode::Check } else { BatchMode::Apply };
    Ok(anchor::batch(Path::new(file), &request, mode))
}

/// A number below 0 means what 0 does.
#[derive(Default)]
struct Flags {
    offset: u64,
    limit: usize,
    context: usize,
    literal: bool,
    ignore_case: bool,
    check: bool,
}

fn parse<'a, const N: usize>(
    args: &'a [OsString],
    allowed: &[&str],
) -> Result<(Flags, [&'a OsStr; N]), String> {
    let (mut flags, mut positionals, mut args) =
        (Flags::default(), Vec::new(), args.iter().map(OsString::as_os_str));
    while let Some(arg) = args.next() {
        if arg == "--" {
            positionals.extend(args.by_ref());
            break;
        }
        let flag = arg
            .to_str()
            .and_then(|arg| arg.strip_prefix("--").or(arg.strip_prefix('-')))
            .unwrap_or_default();
        let (name, attached) =
            flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        let mut number = || {
            let number = attached
                .or_else(|| args.next()?.to_str())
                .and_then(|value| value.parse::<i64>().ok());
            number
                .map(|number| number.max(0).unsigned_abs())
                .ok_or(format!("--{name} needs a whole number"))
        };
        let count = |number: u64| usize::try_from(number).unwrap_or(usize::MAX);
        match (name, attached) {
            ("offset", _) => flags.offset = number()?,
            ("limit", _) => flags.limit = count(number()?),
            ("context", _) => flags.context = count(number()?),
            ("literal", None) => flags.literal = true,
            ("ignore-case", None) => flags.ignore_case = true,
            ("check", None) => flags.check = true,
            _ => {
                positionals.push(arg);
                continue;
            }
        }
        if !allowed.contains(&name) {
            return Err(format!("--{name} is not a flag of this verb"));
        }
    }
    let found = positionals.len();
    Ok((
        flags,
        positionals
            .try_into()
            .map_err(|_| format!("this verb takes {N} positional arguments, not {found}"))?,
    ))
}
