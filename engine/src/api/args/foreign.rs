//! The JSON of other editors' tools: `apply_patch`, and Anthropic's text editor.

use hledit_core::{FileSection, parse_patch};
use serde_json::Value;

use super::fields::{Fields, is_blank, must_be};
use super::json::{self, request_text};
use crate::api::request::{
    EditRequest, EditorCall, EditorCommand, MAX_REQUEST_BYTES, PatchInput, PatchRequest,
    TextEditorRequest, Work, within,
};
use crate::diagnostic::error::Error;
use crate::diagnostic::kind::ErrorKind;

impl PatchRequest {
    /// Reads what `hledit apply-patch` takes: JSON, or the text of a patch.
    pub fn parse(input: &[u8]) -> Result<Self, Error> {
        let text = request_text(input)?;
        Ok(if Self::is_json(input) { json::parse(text)?.into() } else { text.into() })
    }

    /// Whether [`Self::parse`] takes `input` for JSON, which is to be answered with a
    /// [`PatchAnswer`](crate::PatchAnswer).
    pub fn is_json(input: &[u8]) -> bool {
        let input = input.strip_prefix("\u{feff}".as_bytes()).unwrap_or(input);
        input.trim_ascii_start().starts_with(b"{")
    }
}

impl PatchInput {
    pub(crate) fn read(self) -> Result<EditRequest, ErrorKind> {
        let arguments = match self {
            Self::Text(patch) => return Ok(EditRequest::of(Work::Sections(sections(&patch)?))),
            Self::Json(mut call) if call["type"] == "apply_patch_call" => call["operation"].take(),
            Self::Json(arguments) => arguments,
        };
        Fields::of("arguments", arguments)?.read(|fields| {
            let sections = match ["type", "patch"].map(|key| fields.peek(key).is_some()) {
                [true, _] => vec![operation(fields)?],
                [_, true] => sections(&fields.text("patch")?)?,
                _ => sections(&fields.text("input")?)?,
            };
            let request =
                EditRequest::of(Work::Sections(sections)).dry_run(fields.flag("dry_run")?);
            let request = EditRequest { in_place: fields.flag("in_place")?, ..request };
            Ok(request.encoding(fields.optional_text("encoding")?.as_deref()))
        })
    }
}

fn sections(patch: &str) -> Result<Vec<FileSection>, ErrorKind> {
    within(patch.len(), MAX_REQUEST_BYTES, "bytes in one request")?;
    Ok(parse_patch(patch)?)
}

/// One operation of the Responses API.
fn operation(fields: &mut Fields) -> Result<FileSection, ErrorKind> {
    let (kind, path) = (fields.text("type")?, fields.text("path")?);
    match (&*kind, fields.optional_text("move_to")?) {
        ("update_file", move_to) => {
            let diff = fields.optional_text("diff")?.unwrap_or_default();
            Ok(FileSection::update(path, &diff, move_to)?)
        }
        ("create_file", None) => Ok(FileSection::create(path, &fields.text("diff")?)?),
        ("delete_file", None) => fields.optional_text("diff").map(|_| FileSection::delete(path)),
        (_, None) => must_be("type", "create_file, update_file or delete_file"),
        (_, Some(_)) => must_be("type", "update_file, to go with `move_to`"),
    }
}

impl TextEditorRequest {
    /// Reads what `hledit text-editor` takes: the call as JSON text.
    pub fn parse(input: &[u8]) -> Result<Self, Error> {
        Ok(json::parse(request_text(input)?)?.into())
    }
}

impl EditorCall {
    pub(crate) fn from_json(arguments: Value) -> Result<Self, ErrorKind> {
        Fields::of("arguments", arguments)?.read(|fields| {
            let command = editor_command(fields)?;
            let path = fields.text("path")?;
            // Models and strict clients fill in the keys of other commands too.
            fields.pass_over(&[
                "view_range",
                "file_text",
                "old_str",
                "new_str",
                "insert_line",
                "insert_text",
            ]);
            let (dry_run, encoding) = (fields.flag("dry_run")?, fields.optional_text("encoding")?);
            Ok(Self { path, command, dry_run, in_place: fields.flag("in_place")?, encoding })
        })
    }
}

fn editor_command(fields: &mut Fields) -> Result<EditorCommand, ErrorKind> {
    let filled = |key| fields.peek(key).is_some_and(|value| !is_blank(value));
    let [file_text, new_str, insert_text] = ["file_text", "new_str", "insert_text"].map(filled);
    Ok(match &*fields.text("command")? {
        "view" => view(fields)?,
        // Going by the key that is blank would throw the text away.
        "create" if !file_text && (new_str || insert_text) => must_be("file_text", NEW_TEXT)?,
        "str_replace" if !new_str && (file_text || insert_text) => must_be("new_str", NEW_TEXT)?,
        "insert" if file_text && !(new_str || insert_text) => must_be("insert_text", NEW_TEXT)?,
        "create" => EditorCommand::Create(fields.text("file_text")?),
        "str_replace" => EditorCommand::Replace {
            old: fields.text("old_str")?,
            new: fields.optional_text("new_str")?.unwrap_or_default(),
        },
        "insert" => {
            let Some(after) = fields.number("insert_line")? else {
                return must_be("insert_line", "given: the line to insert after, or 0 for the top");
            };
            let is_older =
                fields.peek("insert_text").is_none_or(Value::is_null) || !insert_text && new_str;
            // The editors that take `new_str` always end it with a line break of their own.
            let text = match fields.peek("new_str").filter(|_| is_older) {
                Some(_) => fields.text("new_str")? + "\n",
                None => fields.text("insert_text")?,
            };
            EditorCommand::Insert { after, text: if text.is_empty() { "\n".into() } else { text } }
        }
        _ => must_be("command", "view, create, str_replace or insert")?,
    })
}

const NEW_TEXT: &str = "the key of this command's new text";

fn view(fields: &mut Fields) -> Result<EditorCommand, ErrorKind> {
    let range = fields.decoded("view_range")?.map(serde_json::from_value::<[i64; 2]>);
    match range.unwrap_or(Ok([1, -1])) {
        Ok([first, last]) if first >= 0 && (last == -1 || last >= first.max(1)) => {
            Ok(EditorCommand::View {
                first: first.max(1).cast_unsigned(),
                last: last.try_into().unwrap_or(u64::MAX),
            })
        }
        _ => must_be("view_range", "[first, last], from 1, with last not below first or else -1"),
    }
}
