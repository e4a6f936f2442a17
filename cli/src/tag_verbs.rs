//! The verbs of the tag protocol: each turns its arguments into one call of `Fs`.

use std::ffi::OsString;

use clap::CommandFactory;
use hledit_engine::{EditBatchError, Fs, MAX_FILE_BYTES, caller_from_environment};

use crate::args::shared::LspFlag;
use crate::args::{self, Cli, Verb};
use crate::output::{self, Format, Results};
use crate::{host_verbs, patch_verbs};

/// What `hledit guide` prints.
const GUIDE: &str = include_str!("guide.md");

/// The exit status.
pub fn run(args: Vec<OsString>) -> u8 {
    args::parse(args)
        .and_then(|cli| dispatch(cli).map_err(|(verb, fault)| args::misuse(verb, &fault)))
        .unwrap_or_else(|status| status)
}

/// A fault in the command line that its grammar cannot catch, with the verb that it is in.
type Misuse = (Option<&'static str>, String);

fn dispatch(
    Cli { verb, json, root, deny, encoding, in_place, caller, anywhere }: Cli,
) -> Result<u8, Misuse> {
    let (format, encoding) = (if json { Format::Json } else { Format::Text }, encoding.as_deref());
    let fs = root.as_ref().map_or_else(|| Fs::new().unconfined(), |root| Fs::new().cwd(root));
    let fs = fs.deny(&deny).in_place(in_place).anywhere(anywhere).terms(output::as_flag);
    let fs = fs.caller(caller.clone().unwrap_or_else(caller_from_environment));
    let Some(verb) = verb else {
        return Ok(output::finish(&Cli::command().render_help().to_string(), 0));
    };
    Ok(match verb {
        Verb::Read(args) => {
            format.reply(fs.read(args.request().encoding(encoding)).map(Results::of))
        }
        Verb::Grep(args) => format.reply(fs.grep(args.request().encoding(encoding))),
        Verb::Edit(args) => {
            let request = args.request().map_err(|fault| (Some("edit"), fault))?;
            format.reply(request.and_then(|request| {
                with_lsp(fs, &args.lsp).apply(args.with_flags(request, encoding)).map(Results::of)
            }))
        }
        Verb::ApplyPatch { patch, flags } => {
            let options = patch_verbs::Options { dry_run: flags.dry_run, encoding, format };
            patch_verbs::apply_patch(&with_lsp(fs, &flags.lsp), patch, &options)
                .map_err(|fault| (Some("apply-patch"), fault))?
        }
        Verb::TextEditor(flags) => {
            let options = patch_verbs::Options { dry_run: flags.dry_run, encoding, format };
            patch_verbs::text_editor(&with_lsp(fs, &flags.lsp), &options)
                .map_err(|fault| (Some("text-editor"), fault))?
        }
        Verb::Write(args) => {
            let content =
                output::read_stdin(MAX_FILE_BYTES).map_err(|fault| (Some("write"), fault))?;
            let request = args.request(content).map_err(EditBatchError::from);
            let result = request.and_then(|request| fs.write(request.encoding(encoding)));
            format.reply(result.map(Results::one))
        }
        Verb::Undo(args) => format.reply(fs.undo(args.request()).map(Results::of)),
        Verb::History { path: Some(path) } => format.reply(fs.history(&path)),
        Verb::History { path: None } => {
            format.reply(caller.map_or_else(|| fs.calls(), |caller| fs.calls_by(&caller)))
        }
        Verb::Diff(args) => format.diff(fs.diff(args.request())),
        Verb::Forget { path, .. } => {
            format.reply(path.map_or_else(|| fs.forget_all(), |path| fs.forget(&path)))
        }
        Verb::Rollback(args) => {
            format.reply(fs.rollback(args.request().encoding(encoding)).map(Results::one))
        }
        #[cfg(feature = "mcp")]
        Verb::Mcp { .. } if encoding.is_some() => {
            return Err((Some("mcp"), "over MCP, each call names its own encoding".to_owned()));
        }
        #[cfg(feature = "mcp")]
        Verb::Mcp { tools, lsp } => {
            let fs = Fs::new()
                .cwd(root.clone().unwrap_or_else(|| ".".into()))
                .deny(&deny)
                .in_place(in_place);
            // A process serves one connection.
            let fs = fs.caller(caller.unwrap_or_else(|| hledit_engine::unique_caller("mcp")));
            crate::mcp::serve(with_lsp(fs, &lsp), root.as_deref(), tools)
        }
        Verb::Setup(args) => host_verbs::setup(&args, GUIDE, format)
            .map_err(|fault| (Some("setup"), fault.into()))?,
        Verb::Hook { host } => host_verbs::hook(host.as_deref()),
        Verb::Guide => output::finish(GUIDE, 0),
        Verb::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "hledit", &mut script);
            output::finish(&String::from_utf8_lossy(&script), 0)
        }
        Verb::Anchor(_) => {
            return Err((
                None,
                "the hledit 3.2 verbs take no --json, --root, --deny, --encoding or --in-place"
                    .to_owned(),
            ));
        }
    })
}

#[cfg_attr(not(feature = "lsp"), expect(unused_variables))]
fn with_lsp(fs: Fs, flag: &LspFlag) -> Fs {
    #[cfg(feature = "lsp")]
    if flag.lsp {
        return fs.with_lsp(hledit_engine::Lsp::new());
    }
    fs
}
