//! The JSON of an edit, which has one of four modes.

use hledit_core::{Header, Matches};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::edit::{AstEdit, EditRequest, Pair, Rewrite, Target, TextEdit, Work};
use crate::api::json::{self, request_text};
use crate::api::lenient::{Arguments, decode, is_blank, is_unused_in, keys, nest};
use crate::diagnostic::{ArgumentError, Error, ErrorKind};

/// One of `targets`, `edits`, `replace` and `ast`, with options.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Modes {
    targets: Option<Vec<OpsTarget>>,
    edits: Option<Vec<ContentTarget>>,
    replace: Option<TextEdit>,
    ast: Option<AstEdit>,
}

/// Line operations on one file. Only a new file needs no `file_hash`.
#[derive(Deserialize, JsonSchema)]
struct OpsTarget {
    path: String,
    ops: String,
    #[schemars(extend("mcp" = "The latest TAG"))]
    file_hash: Option<String>,
}

/// Old and new text in one file.
#[derive(Deserialize, JsonSchema)]
struct ContentTarget {
    path: String,
    old_string: String,
    new_string: String,
    #[serde(default)]
    replace_all: bool,
    file_hash: Option<String>,
}

impl From<OpsTarget> for Target {
    fn from(OpsTarget { path, ops, file_hash }: OpsTarget) -> Self {
        Self { file_hash, ..Self::ops(path, ops) }
    }
}

impl From<ContentTarget> for Target {
    fn from(edit: ContentTarget) -> Self {
        let matches = if edit.replace_all { Matches::All } else { Matches::Only };
        let target = Self::content(edit.path, edit.old_string, edit.new_string, matches);
        Self { file_hash: edit.file_hash, ..target }
    }
}

/// Reads the arguments of any request. Clients that fill in a whole schema send the fields of the
/// modes that they do not use, blank.
pub(super) fn read<T>(
    arguments: Value,
    read: impl FnOnce(&mut Arguments) -> Result<T, ErrorKind>,
) -> Result<T, ErrorKind> {
    let is_unused = |key: &str, value: &Value| {
        is_unused_in::<OpsTarget>(key, value)
            || is_unused_in::<ContentTarget>(key, value)
            || is_unused_in::<TextEdit>(key, value)
            || is_unused_in::<AstEdit>(key, value)
            || is_unused_in::<Rewrite>(key, value)
    };
    Arguments::read(arguments, is_unused, read)
}

/// Reads arguments that have only the keys of `T`.
pub(super) fn read_struct<T: DeserializeOwned>(arguments: Value) -> Result<T, Error> {
    Ok(read(arguments, |arguments| Ok(arguments.take()?))?)
}

impl EditRequest {
    /// Reads JSON arguments: one of `targets`, `edits`, `replace` and `ast`, with options beside it.
    pub fn from_json(arguments: Value) -> Result<Self, Error> {
        Ok(read(arguments, |arguments| {
            let options = arguments.take()?;
            Ok(Self { work: work(arguments)?, ..options })
        })?)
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

fn work(arguments: &mut Arguments) -> Result<Work, ErrorKind> {
    keys::<Modes>().into_iter().try_for_each(|mode| decode(&mut arguments.rest, mode))?;
    for (mode, value) in &mut arguments.rest {
        match (&**mode, value) {
            ("replace", Value::Object(edit)) => nest::<Pair>(edit, "pairs")?,
            ("ast", Value::Object(edit)) => nest::<Rewrite>(edit, "ops")?,
            ("targets", targets) => refuse_patterns(targets)?,
            _ => {}
        }
    }
    let Modes { targets, edits, replace, ast } = arguments.take()?;
    let mut given = [
        targets.map(|list| Work::Targets(list.into_iter().map(Into::into).collect())),
        edits.map(|list| Work::Targets(list.into_iter().map(Into::into).collect())),
        replace.map(Work::Replace),
        ast.map(Work::Ast),
    ]
    .into_iter()
    .flatten();
    match (given.next(), given.next()) {
        (Some(work), None) => Ok(work),
        (None, _) => flat(arguments),
        _ => Err(ArgumentError::Mode.into()),
    }
}

/// One target, edit or rewrite, with its keys at the top level.
fn flat(arguments: &mut Arguments) -> Result<Work, ErrorKind> {
    let [ops, old, new, pat, path, paths] =
        ["ops", "old_string", "new_string", "pat", "path", "paths"]
            .map(|key| arguments.is_filled(key));
    let is_ast = pat || paths && arguments.rest.get("ops").is_some_and(Value::is_array);
    let is_text = old
        || new
        || !is_ast && !arguments.has("ops") && arguments.has("old_string") && (path || paths);
    Ok(match (ops, is_text, is_ast) {
        (_, false, true) => {
            nest::<Rewrite>(&mut arguments.rest, "ops")?;
            Work::Ast(arguments.take()?)
        }
        (false, true, false) if paths => {
            nest::<Pair>(&mut arguments.rest, "pairs")?;
            Work::Replace(arguments.take()?)
        }
        (false, true, false) => Work::Targets(vec![arguments.take::<ContentTarget>()?.into()]),
        (_, false, false) if arguments.has("ops") => {
            arguments.rest.get("ops").map(refuse_patterns).transpose()?;
            EditRequest::from_target(arguments.take::<OpsTarget>()?.into())?.work
        }
        _ => return Err(ArgumentError::Mode.into()),
    })
}

/// A rewrite among the targets gets a message that says where it belongs.
fn refuse_patterns(value: &Value) -> Result<(), ArgumentError> {
    let is_filled = |key| value.get(key).is_some_and(|value| !is_blank(value));
    match value {
        Value::Array(items) => items.iter().try_for_each(refuse_patterns),
        _ if is_filled("pat") || is_filled("out") => Err(ArgumentError::PatternInTargets),
        _ => value.get("ops").map_or(Ok(()), refuse_patterns),
    }
}
