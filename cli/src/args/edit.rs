//! `hledit edit`.

use clap::Args;
use hledit_engine::{AstEdit, EditBatchError, EditRequest, Header, MAX_REQUEST_BYTES, TextEdit};

use super::shared::{LspFlag, Walk};
use crate::output;

#[derive(Args)]
pub struct Edit {
    /// Files, folders or globs with --old or --pat; one PATH#TAG with --old, or with ops on stdin
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// The exact text to replace; it must occur once in all the files. Pairs may be repeated
    #[arg(long, value_name = "TEXT", group = "form", requires_all = ["new", "paths"], allow_hyphen_values = true)]
    old: Vec<String>,
    /// What replaces it
    #[arg(
        long,
        value_name = "TEXT",
        requires = "old",
        conflicts_with = "pat",
        allow_hyphen_values = true
    )]
    new: Vec<String>,
    /// Replace every occurrence
    #[arg(long, requires = "old", conflicts_with = "pat")]
    all: bool,
    /// Replace whole words only
    #[arg(long, short, requires = "old", conflicts_with = "pat")]
    word: bool,
    /// Take --old as an RE2 pattern; --new may name its groups as $1, and has $$ for a dollar sign
    #[arg(long, requires = "old", conflicts_with = "pat")]
    regex: bool,
    /// An ast-grep pattern, such as 'log($A)'
    #[arg(long, value_name = "PATTERN", group = "form", requires_all = ["out", "paths"], allow_hyphen_values = true)]
    pat: Option<String>,
    /// What each match becomes, such as 'trace($A)'
    #[arg(
        long,
        value_name = "TEMPLATE",
        requires = "pat",
        conflicts_with = "old",
        allow_hyphen_values = true
    )]
    out: Option<String>,
    /// Refuse if the paths hold more source files than this [default: 1000]
    #[arg(long, value_name = "N", requires = "pat", conflicts_with = "old")]
    max_files: Option<usize>,
    #[command(flatten)]
    walk: Walk,
    /// Show the diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Change all files or none
    #[arg(long)]
    atomic: bool,
    /// Take rows as they are: no repair, and no check for pasted labels
    #[arg(long)]
    verbatim: bool,
    #[command(flatten)]
    pub lsp: LspFlag,
}

impl Edit {
    /// The outer error is misuse, and the inner a refusal.
    pub fn request(&self) -> Result<Result<EditRequest, EditBatchError>, String> {
        if !self.old.is_empty() {
            return self.text_edit().map(|edit| Ok(EditRequest::replace(edit)));
        }
        if let Some(op) = self.pat.as_ref().zip(self.out.as_ref()) {
            let edit =
                AstEdit::new([op], &self.paths).globs(self.walk.globs()).hidden(self.walk.hidden);
            return Ok(Ok(EditRequest::ast(edit.max_files(self.max_files))));
        }
        let request = match &self.paths[..] {
            [] => EditRequest::parse(&output::read_stdin(MAX_REQUEST_BYTES)?),
            [header] => EditRequest::parse_under(header, &output::read_stdin(MAX_REQUEST_BYTES)?),
            _ => return Err("ops on stdin go with one PATH#TAG".to_owned()),
        };
        Ok(request.map_err(Into::into))
    }

    fn text_edit(&self) -> Result<TextEdit, String> {
        if self.old.len() != self.new.len() {
            return Err("each --old takes one --new".to_owned());
        }
        let headers = Vec::from_iter(self.paths.iter().map(|path| Header::parse(path)));
        let tag = headers.iter().find_map(|header| header.tag).map(|tag| tag.to_string());
        if tag.is_some() && headers.len() > 1 {
            return Err("--old takes one PATH#TAG, or several paths with no tags".to_owned());
        }
        let paths = headers.into_iter().map(|header| header.path);
        let edit = TextEdit::new(self.old.iter().zip(&self.new), paths).file_hash(tag.as_deref());
        let edit = edit.replace_all(self.all).word(self.word).regex(self.regex);
        Ok(edit.globs(self.walk.globs()).hidden(self.walk.hidden))
    }

    /// A flag turns its option on, and never turns off what the JSON asked for.
    pub fn with_flags(&self, request: EditRequest, encoding: Option<&str>) -> EditRequest {
        let request = if self.dry_run { request.dry_run(true) } else { request };
        let request = if self.atomic { request.atomic(true) } else { request };
        let request = if self.verbatim { request.verbatim(true) } else { request };
        if encoding.is_some() { request.encoding(encoding) } else { request }
    }
}
