//! The dispatcher: JSON arguments, in the shapes that real clients send, become typed requests.

mod fields;
mod foreign;
mod json;

use hledit_core::Header;
use serde_json::Value;

use fields::{Fields, is_blank};
use json::request_text;

use crate::api::request::{
    AstEdit, EditRequest, GrepRequest, Part, ReadRequest, RollbackRequest, Search, Target,
    TextEdit, UndoRequest, WriteRequest,
};
use crate::diagnostic::argument_error::ArgumentError;
use crate::diagnostic::error::Error;
use crate::diagnostic::kind::ErrorKind;

impl EditRequest {
    /// Reads JSON arguments: one of `targets`, `edits`, `replace` and `ast`, with `dry_run`, `atomic`,
    /// `verbatim`, `in_place` and `encoding` beside it.
    pub fn from_json(arguments: Value) -> Result<Self, Error> {
        let mut fields = Fields::of("arguments", arguments)?;
        let (dry_run, atomic, verbatim) =
            (fields.flag("dry_run")?, fields.flag("atomic")?, fields.flag("verbatim")?);
        let (in_place, encoding) = (fields.flag("in_place")?, fields.optional_text("encoding")?);
        let request = match (
            fields.list("targets")?,
            fields.list("edits")?,
            fields.decoded("replace")?,
            fields.decoded("ast")?,
        ) {
            (Some(targets), None, None, None) => Self::new(each("targets", targets, ops_target)?),
            (None, Some(edits), None, None) => Self::new(each("edits", edits, content_target)?),
            (None, None, Some(edit), None) => {
                Self::replace(Fields::of("replace", edit)?.read(text_edit)?)
            }
            (None, None, None, Some(ast)) => Self::ast(Fields::of("ast", ast)?.read(ast_edit)?),
            (None, None, None, None) => flat(&mut fields)?,
            _ => return Err(ArgumentError::Mode.into()),
        };
        fields.finish()?;
        let request = Self { in_place, ..request };
        Ok(request.dry_run(dry_run).atomic(atomic).verbatim(verbatim).encoding(encoding.as_deref()))
    }

    /// Reads what `hledit edit` takes on stdin: JSON arguments, or a patch.
    pub fn parse(input: &[u8]) -> Result<Self, Error> {
        let text = request_text(input)?;
        let start = text.trim_ascii_start();
        // A header such as `[id].ts#TAG` starts as JSON does, but no line of JSON ends in a tag.
        let is_header =
            || start.lines().next().is_some_and(|line| Header::parse(line).tag.is_some());
        if start.starts_with(['{', '[']) && !is_header() {
            Self::from_json(json::parse(text)?)
        } else {
            Self::from_patch(text)
        }
    }

    /// Reads a patch whose first header, `path#TAG` or `path`, is given apart from it.
    pub fn parse_under(header: &str, input: &[u8]) -> Result<Self, Error> {
        Ok(Self::from_target(Target::ops("", request_text(input)?).at_header(header))?)
    }
}

/// One target, edit or rewrite, with its keys at the top level.
fn flat(fields: &mut Fields) -> Result<EditRequest, ErrorKind> {
    let filled = |key| fields.peek(key).is_some_and(|value| !is_blank(value));
    let present = |key| fields.peek(key).is_some_and(|value| !value.is_null());
    match (
        filled("ops"),
        filled("old_string") || filled("new_string"),
        filled("pat") || fields.peek("ops").is_some_and(Value::is_array) && filled("paths"),
    ) {
        (_, false, true) => Ok(EditRequest::ast(ast_edit(fields)?)),
        (false, true, false) if filled("paths") => Ok(EditRequest::replace(text_edit(fields)?)),
        (false, true, false) => Ok(EditRequest::new([content_target(fields)?])),
        (_, false, false) if present("ops") => Ok(EditRequest::from_target(ops_target(fields)?)?),
        (false, false, false) if present("old_string") && filled("path") => {
            Ok(EditRequest::new([content_target(fields)?]))
        }
        _ => Err(ArgumentError::Mode.into()),
    }
}

fn each<T>(
    key: &'static str,
    items: Vec<Value>,
    read: fn(&mut Fields) -> Result<T, ErrorKind>,
) -> Result<Vec<T>, ErrorKind> {
    items.into_iter().map(|item| Fields::of(key, item)?.read(read)).collect()
}

fn ops_target(fields: &mut Fields) -> Result<Target, ErrorKind> {
    let has_pattern = |value: &Value| {
        value.get("pat").is_some() || value.get(0).is_some_and(|op| op.get("pat").is_some())
    };
    if ["pat", "out"].iter().any(|key| fields.peek(key).is_some_and(|value| !is_blank(value)))
        || fields.peek("ops").is_some_and(has_pattern)
    {
        return Err(ArgumentError::PatternInTargets.into());
    }
    let target = Target::ops(fields.text("path")?, fields.text("ops")?);
    Ok(Target { file_hash: fields.optional_text("file_hash")?, ..target })
}

fn content_target(fields: &mut Fields) -> Result<Target, ErrorKind> {
    let (path, old, new) =
        (fields.text("path")?, fields.text("old_string")?, fields.text("new_string")?);
    let target = if fields.flag("replace_all")? {
        Target::replace_all(path, old, new)
    } else {
        Target::replace(path, old, new)
    };
    Ok(Target { file_hash: fields.optional_text("file_hash")?, ..target })
}

fn text_edit(fields: &mut Fields) -> Result<TextEdit, ErrorKind> {
    let pair = |fields: &mut Fields| Ok((fields.text("old_string")?, fields.text("new_string")?));
    let pairs = match fields.list("pairs")? {
        Some(pairs) => each("pairs", pairs, pair)?,
        None => vec![pair(fields)?],
    };
    Ok(TextEdit::new(pairs, fields.texts("paths")?)
        .replace_all(fields.flag("replace_all")?)
        .globs(fields.texts("glob")?)
        .hidden(fields.flag("hidden")?)
        .file_hash(fields.optional_text("file_hash")?.as_deref()))
}

fn ast_edit(fields: &mut Fields) -> Result<AstEdit, ErrorKind> {
    let op = |fields: &mut Fields| Ok((fields.text("pat")?, fields.text("out")?));
    let ops = match fields.list("ops")? {
        Some(ops) => each("ops", ops, op)?,
        None => vec![op(fields)?],
    };
    let edit = AstEdit::new(ops, fields.texts("paths")?)
        .globs(fields.texts("glob")?)
        .hidden(fields.flag("hidden")?);
    let max_files = fields.number("max_files")?.unwrap_or(edit.max_files);
    Ok(edit.max_files(max_files))
}

impl ReadRequest {
    /// Reads JSON arguments: `path`, with `offset`, `limit`, `encoding`, and one of `block`,
    /// `symbol` and `outline`.
    pub fn from_json(arguments: Value) -> Result<Self, Error> {
        Ok(Fields::of("arguments", arguments)?.read(|fields| {
            let request = Self::new([fields.text("path")?])
                .offset(fields.number("offset")?)
                .limit(fields.number("limit")?);
            let part = match (
                fields.number("block")?,
                fields.optional_text("symbol")?,
                fields.flag("outline")?,
            ) {
                (None, None, false) => Part::Whole,
                (Some(line), None, false) => Part::Block(line),
                (None, Some(name), false) => Part::Symbol(name),
                (None, None, true) => Part::Outline,
                _ => return Err(ArgumentError::Parts.into()),
            };
            Ok(request.part(part).encoding(fields.optional_text("encoding")?.as_deref()))
        })?)
    }
}

impl GrepRequest {
    /// Reads JSON arguments: `pattern`, with `paths`, `glob`, `hidden`, `literal`, `word`,
    /// `ignore_case`, `context`, `before`, `after`, `files_only`, `limit`, `skip` and `encoding`.
    /// `files_only` gives the headers of the files that match, or with an empty pattern all paths.
    pub fn from_json(arguments: Value) -> Result<Self, Error> {
        Ok(Fields::of("arguments", arguments)?.read(|fields| {
            let (pattern, files_only) = (fields.text("pattern")?, fields.flag("files_only")?);
            let lists_all = files_only && pattern.is_empty();
            let search = Search::new(pattern)
                .literal(fields.flag("literal")?)
                .word(fields.flag("word")?)
                .ignore_case(fields.flag("ignore_case")?)
                .context(fields.number("context")?.unwrap_or(0));
            let request = if lists_all { Self::files() } else { Self::new(search) };
            Ok(request
                .headers_only(files_only)
                .paths(fields.texts("paths")?)
                .globs(fields.texts("glob")?)
                .hidden(fields.flag("hidden")?)
                .before(fields.number("before")?)
                .after(fields.number("after")?)
                .limit(fields.number("limit")?)
                .skip(fields.number("skip")?.unwrap_or(0))
                .encoding(fields.optional_text("encoding")?.as_deref()))
        })?)
    }
}

impl WriteRequest {
    /// Reads JSON arguments: `path` and `content`, with `file_hash`, `verbatim`, `in_place` and
    /// `encoding`.
    pub fn from_json(arguments: Value) -> Result<Self, Error> {
        Ok(Fields::of("arguments", arguments)?.read(|fields| {
            let request = Self::new(fields.text("path")?, fields.text("content")?);
            Ok(Self { in_place: fields.flag("in_place")?, ..request }
                .file_hash(fields.optional_text("file_hash")?.as_deref())
                .verbatim(fields.flag("verbatim")?)
                .encoding(fields.optional_text("encoding")?.as_deref()))
        })?)
    }
}

impl RollbackRequest {
    /// Reads JSON arguments: `path` and `file_hash`, with `to`, `in_place` and `encoding`. The
    /// current tag is required here, since a model cannot know that the last edit was its own.
    pub fn from_json(arguments: Value) -> Result<Self, Error> {
        Ok(Fields::of("arguments", arguments)?.read(|fields| {
            let request =
                Self::new(fields.text("path")?).file_hash(Some(&fields.text("file_hash")?));
            Ok(Self { in_place: fields.flag("in_place")?, ..request }
                .to(fields.optional_text("to")?.as_deref())
                .encoding(fields.optional_text("encoding")?.as_deref()))
        })?)
    }
}

impl UndoRequest {
    /// Reads JSON arguments: `call_id`, with `dry_run` and `in_place`. The ID is required here, since
    /// a model cannot know that the last call was its own.
    pub fn from_json(arguments: Value) -> Result<Self, Error> {
        Ok(Fields::of("arguments", arguments)?.read(|fields| {
            let request = Self::new(fields.text("call_id")?).dry_run(fields.flag("dry_run")?);
            Ok(Self { in_place: fields.flag("in_place")?, ..request })
        })?)
    }
}
