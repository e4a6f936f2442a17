//! The verbs of the tag protocol: each turns its arguments into one call of `Fs`.

use std::ffi::OsString;

use clap::CommandFactory;
use hledit_engine::{
    AstEdit, EditBatchError, EditRequest, Fs, GrepRequest, Header, MAX_FILE_BYTES,
    MAX_REQUEST_BYTES, Part, ReadRequest, RollbackRequest, Search, TextEdit, UndoRequest,
    WriteRequest,
};

use crate::args::{self, Cli, LspFlag, Verb};
use crate::output::{self, Format};
use crate::patch_verbs;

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

fn dispatch(Cli { verb, json, root, encoding, in_place }: Cli) -> Result<u8, Misuse> {
    let (format, encoding) = (if json { Format::Json } else { Format::Text }, encoding.as_deref());
    let fs = root.as_ref().map_or_else(|| Fs::new().unconfined(), |root| Fs::new().cwd(root));
    let fs = fs.in_place(in_place).terms(output::as_flag);
    let Some(verb) = verb else {
        return Ok(output::finish(&Cli::command().render_help().to_string(), 0));
    };
    Ok(match verb {
        Verb::Read(args) => format.reply(fs.read(read_request(args).encoding(encoding))),
        Verb::Grep(args) => format.reply(fs.grep(grep_request(args).encoding(encoding))),
        Verb::Edit(args) => {
            let request = edit_request(&args).map_err(|fault| (Some("edit"), fault))?;
            format.reply(request.and_then(|request| {
                with_lsp(fs, &args.lsp).apply(with_flags(request, &args, encoding))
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
        Verb::Write { path, tag, verbatim } => {
            let content =
                output::read_stdin(MAX_FILE_BYTES).map_err(|fault| (Some("write"), fault))?;
            let request = WriteRequest::from_bytes(path, content).map_err(EditBatchError::from);
            let request = request
                .map(|it| it.file_hash(tag.as_deref()).verbatim(verbatim).encoding(encoding));
            format.reply(request.and_then(|request| fs.write(request)).map(|result| vec![result]))
        }
        Verb::Undo { call_id, dry_run } => {
            let request = call_id.map_or_else(UndoRequest::last, UndoRequest::new);
            format.reply(fs.undo(request.dry_run(dry_run)))
        }
        Verb::History { path: Some(path) } => format.reply(fs.history(&path)),
        Verb::History { path: None } => format.reply(fs.calls()),
        Verb::Rollback { path, to, tag } => {
            let request = RollbackRequest::new(path).to(to.as_deref()).file_hash(tag.as_deref());
            format.reply(fs.rollback(request.encoding(encoding)).map(|result| vec![result]))
        }
        #[cfg(feature = "mcp")]
        Verb::Mcp { .. } if encoding.is_some() => {
            return Err((Some("mcp"), "over MCP, each call names its own encoding".to_owned()));
        }
        #[cfg(feature = "mcp")]
        Verb::Mcp { tools, lsp } => {
            let fs = Fs::new().cwd(root.clone().unwrap_or_else(|| ".".into())).in_place(in_place);
            crate::mcp::serve(with_lsp(fs, &lsp), root.as_deref(), tools)
        }
        Verb::Guide => output::finish(GUIDE, 0),
        Verb::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "hledit", &mut script);
            output::finish(&String::from_utf8_lossy(&script), 0)
        }
        Verb::Anchor(_) => {
            return Err((
                None,
                "the hledit 3.2 verbs take no --json, --root, --encoding or --in-place".to_owned(),
            ));
        }
    })
}

fn read_request(
    args::Read { paths, offset, limit, block, symbol, outline }: args::Read,
) -> ReadRequest {
    let part =
        block.map(Part::Block).or(symbol.map(Part::Symbol)).or(outline.then_some(Part::Outline));
    ReadRequest::new(paths).offset(offset).limit(limit).part(part.unwrap_or_default())
}

fn grep_request(args: args::Grep) -> GrepRequest {
    let (mut patterns, mut paths) = (args.regexp, args.paths);
    // With `-e` or `--files`, the first argument is a path like the others.
    if patterns.is_empty() && !args.files {
        patterns.extend(args.pattern);
    } else {
        paths.splice(..0, args.pattern);
    }
    let search = Search::any_of(patterns)
        .literal(args.literal)
        .word(args.word)
        .ignore_case(args.ignore_case)
        .context(args.context);
    let request = if args.files { GrepRequest::files() } else { GrepRequest::new(search) };
    request
        .paths(paths)
        .globs(args.walk.globs())
        .hidden(args.walk.hidden)
        .headers_only(args.files_with_matches)
        .before(args.before)
        .after(args.after)
        .limit(args.limit)
        .skip(args.skip)
}

/// The outer error is misuse, and the inner a refusal.
fn edit_request(args: &args::Edit) -> Result<Result<EditRequest, EditBatchError>, String> {
    if !args.old.is_empty() {
        return text_edit(args).map(|edit| Ok(EditRequest::replace(edit)));
    }
    if let Some(op) = args.pat.as_ref().zip(args.out.as_ref()) {
        let edit =
            AstEdit::new([op], &args.paths).globs(args.walk.globs()).hidden(args.walk.hidden);
        return Ok(Ok(EditRequest::ast(args.max_files.into_iter().fold(edit, AstEdit::max_files))));
    }
    let request = match &args.paths[..] {
        [] => EditRequest::parse(&output::read_stdin(MAX_REQUEST_BYTES)?),
        [header] => EditRequest::parse_under(header, &output::read_stdin(MAX_REQUEST_BYTES)?),
        _ => return Err("ops on stdin go with one PATH#TAG".to_owned()),
    };
    Ok(request.map_err(Into::into))
}

fn text_edit(args: &args::Edit) -> Result<TextEdit, String> {
    if args.old.len() != args.new.len() {
        return Err("each --old takes one --new".to_owned());
    }
    let headers = Vec::from_iter(args.paths.iter().map(|path| Header::parse(path)));
    let tag = headers.iter().find_map(|header| header.tag).map(|tag| tag.to_string());
    if tag.is_some() && headers.len() > 1 {
        return Err("--old takes one PATH#TAG, or several paths with no tags".to_owned());
    }
    let paths = headers.into_iter().map(|header| header.path);
    let edit = TextEdit::new(args.old.iter().zip(&args.new), paths).file_hash(tag.as_deref());
    Ok(edit.replace_all(args.all).globs(args.walk.globs()).hidden(args.walk.hidden))
}

/// A flag turns its option on, and never turns off what the JSON asked for.
fn with_flags(request: EditRequest, args: &args::Edit, encoding: Option<&str>) -> EditRequest {
    let request = if args.dry_run { request.dry_run(true) } else { request };
    let request = if args.atomic { request.atomic(true) } else { request };
    let request = if args.verbatim { request.verbatim(true) } else { request };
    if encoding.is_some() { request.encoding(encoding) } else { request }
}

#[cfg(feature = "lsp")]
fn with_lsp(fs: Fs, flag: &LspFlag) -> Fs {
    if flag.lsp { fs.with_lsp(hledit_engine::Lsp::new()) } else { fs }
}

#[cfg(not(feature = "lsp"))]
fn with_lsp(fs: Fs, _: &LspFlag) -> Fs {
    fs
}
