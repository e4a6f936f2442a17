//! A call of Anthropic's text editor tool. It is read when it is run, as a patch is.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::define::request;
use super::modes::read;
use crate::api::json::{self, request_text};
use crate::api::lenient::{Arguments, decode};
use crate::diagnostic::{ArgumentError, Error, ErrorKind};

request! {
    /// A request for [`Fs::text_editor`](crate::Fs::text_editor), made from the JSON of one tool call.
    /// The JSON may also have the options, which hold unless they are set here.
    pub struct TextEditorRequest {
        #[serde(skip)]
        arguments: Value,
    }
    options {
        /// Whether to give the real run's answer and write nothing.
        dry_run: bool,
        /// Whether to write into the file itself, instead of renaming a new one over it.
        #[mcp = "Only if a refusal names it"]
        in_place: bool,
        /// The WHATWG label of the files' encoding.
        encoding: Option<String>,
    }
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Command {
    command: CommandName,
    path: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum CommandName {
    View,
    Create,
    StrReplace,
    Insert,
    UndoEdit,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct View {
    #[schemars(extend("mcp" = "view: [first, last], from 1; -1 is the end"))]
    view_range: Option<Vec<i64>>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Create {
    #[schemars(extend("mcp" = "create: the whole content"))]
    file_text: String,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct StrReplace {
    #[schemars(extend("mcp" = "str_replace: the exact text"))]
    old_str: String,
    #[schemars(extend("mcp" = "str_replace: what takes its place"))]
    new_str: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Insert {
    #[schemars(extend("mcp" = "insert: the line to insert after, as last seen; 0 is the top"))]
    insert_line: i64,
    #[schemars(extend("mcp" = "insert: the new lines"))]
    insert_text: String,
}

/// A call of the text editor tool, once it is read.
pub(crate) struct EditorCall {
    pub path: String,
    pub command: EditorCommand,
    pub dry_run: bool,
    pub in_place: bool,
    pub encoding: Option<String>,
}

pub(crate) enum EditorCommand {
    /// The numbers are from 1, and `last` is not below `first`.
    View {
        first: u64,
        last: u64,
    },
    Create(String),
    Replace {
        old: String,
        new: String,
    },
    /// `text` is one or more lines. `u64::MAX` stands for the last line.
    Insert {
        after: u64,
        text: String,
    },
    Undo,
}

impl From<Value> for TextEditorRequest {
    fn from(arguments: Value) -> Self {
        Self { arguments, ..Self::default() }
    }
}

impl TextEditorRequest {
    /// Reads what `hledit text-editor` takes: the call as JSON text.
    pub fn parse(input: &[u8]) -> Result<Self, Error> {
        Ok(json::parse(request_text(input)?)?.into())
    }

    pub(crate) fn into_call(self) -> Result<EditorCall, ErrorKind> {
        read(self.arguments, |arguments| {
            let Command { command, path } = arguments.take()?;
            let command = editor_command(command, arguments)?;
            // Models and strict clients fill in the keys of other commands too.
            arguments.pass_over::<View>();
            arguments.pass_over::<Create>();
            arguments.pass_over::<StrReplace>();
            arguments.pass_over::<Insert>();
            let given: Self = arguments.take()?;
            let dry_run = self.dry_run || given.dry_run;
            let in_place = self.in_place || given.in_place;
            let encoding = self.encoding.or(given.encoding);
            Ok(EditorCall { path, command, dry_run, in_place, encoding })
        })
    }
}

fn editor_command(
    name: CommandName,
    arguments: &mut Arguments,
) -> Result<EditorCommand, ErrorKind> {
    let [file_text, new_str, insert_text] =
        ["file_text", "new_str", "insert_text"].map(|key| arguments.is_filled(key));
    // Going by the key that is blank would throw the text away.
    let misplaced =
        |key| ArgumentError::Value { key, wanted: "the key of this command's new text" };
    Ok(match name {
        CommandName::Create if !file_text && (new_str || insert_text) => {
            Err(misplaced("file_text"))?
        }
        CommandName::StrReplace if !new_str && (file_text || insert_text) => {
            Err(misplaced("new_str"))?
        }
        CommandName::Insert if file_text && !(new_str || insert_text) => {
            Err(misplaced("insert_text"))?
        }
        CommandName::UndoEdit => EditorCommand::Undo,
        CommandName::View => view(arguments)?,
        CommandName::Create => EditorCommand::Create(arguments.take::<Create>()?.file_text),
        CommandName::StrReplace => {
            let StrReplace { old_str, new_str } = arguments.take()?;
            EditorCommand::Replace { old: old_str, new: new_str.unwrap_or_default() }
        }
        CommandName::Insert => {
            // Older editors take `new_str`, and always end it with a line break of their own.
            if (!arguments.has("insert_text") || !insert_text && new_str)
                && let Some(Value::String(text)) = arguments.rest.remove("new_str")
            {
                arguments.rest.insert("insert_text".into(), (text + "\n").into());
            }
            let Insert { insert_line, insert_text: text } = arguments.take()?;
            let wanted = "the line to insert after, 0 for the top or -1 for the end";
            let after = if insert_line == -1 { Ok(u64::MAX) } else { insert_line.try_into() };
            let after = after.map_err(|_| ArgumentError::Value { key: "insert_line", wanted })?;
            EditorCommand::Insert { after, text: if text.is_empty() { "\n".into() } else { text } }
        }
    })
}

fn view(arguments: &mut Arguments) -> Result<EditorCommand, ErrorKind> {
    decode(&mut arguments.rest, "view_range")?;
    match *arguments.take::<View>()?.view_range.as_deref().unwrap_or(&[1, -1]) {
        [first, last] if first >= 0 && (last == -1 || last >= first.max(1)) => {
            let last = last.try_into().unwrap_or(u64::MAX);
            Ok(EditorCommand::View { first: first.max(1).cast_unsigned(), last })
        }
        _ => {
            let wanted = "[first, last], from 1, with last not below first or else -1";
            Err(ArgumentError::Value { key: "view_range", wanted }.into())
        }
    }
}
